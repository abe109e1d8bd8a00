"""From a system's keys to a strategy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from advisor.errors import UsageError, did_you_mean
from advisor.game.rules import most_rounds
from advisor.game.table import Table
from advisor.ledger.staker import ShoeRules, Staker
from advisor.results import Note
from advisor.strategy.catalogue import SIZES, main_said
from advisor.strategy.composed import Composed, Pick, Size, as_in_a_spec
from advisor.strategy.protocol import Said, Seating, Traits
from advisor.strategy.systems import keys, words
from advisor.strategy.systems.document import Written, found, leaves
from advisor.strategy.systems.keys import Section, SystemKeyError, whole
from advisor.strategy.systems.ladder import read_ladder
from advisor.strategy.systems.reach import unreachable_rules, unreachable_steps
from advisor.strategy.systems.read_pick import check_bets, read_pick
from advisor.strategy.systems.steps import STOPPED, Steps, read_steps
from advisor.text import quoted


@dataclass(frozen=True)
class System(Composed):
    shoe: ShoeRules
    title: str
    description: str
    unreachable: tuple[Note, ...]
    keys: Mapping[str, Any] | None  # as a file would hold them; None if no file could

    @property
    def traits(self) -> Traits:
        shoe = self.shoe
        is_selective = bool(shoe.wait_for_losses or shoe.stop_win or shoe.stop_loss)
        return super().traits | Traits(follows_results=is_selective)

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.unreachable

    def staker(self, seating: Seating) -> Staker:
        staker = super().staker(seating)
        staker.sizing = replace(staker.sizing, system=self.shoe)
        return staker


class FromElsewhere(NamedTuple):
    """A pick or a size that is built in or in Python, in place of the system's own."""

    part: Pick | Size
    said: str
    parameters: Mapping[str, Any]


def progression_keys(document: Mapping[str, Any]) -> list[str]:
    """The further keys of `[stake]` that its progression takes."""
    recipe = SIZES.get(str(found(document, "stake", "progression")).strip().lower())
    return list(recipe.defaults) if recipe else []


def check_keys(document: Mapping[str, Any], table: Table) -> None:
    """Raise SystemKeyError for any fault, but for a bet that the table lacks."""
    top = _top(document)
    if not any(top.raw(section) for section in keys.SECTIONS):
        raise SystemKeyError(
            "", 'holds no system. Start with [pick], and below it a line such as side = "follow".'
        )
    pick = top.section("pick", keys.PICK)
    if "pick" in top and not pick.one_of((*keys.SOURCES, "rules")):
        raise SystemKeyError("pick", f"give one of {keys.listed(keys.SOURCES, 'or')}.")
    read_pick(pick)
    _size(top, document, table)
    _shoe_rules(top)


def build_system(
    spec: str,
    written: Written,
    table: Table,
    other_pick: FromElsewhere | None = None,
    other_size: FromElsewhere | None = None,
) -> System:
    top = _top(written.keys)
    section, notes = top.section("pick", keys.PICK), list[Note]()
    if other_pick:
        _refuse_any(section, (*keys.SOURCES, "rules", "when", *keys.SWITCHES), "pick")
        pick, pick_said = other_pick.part, [other_pick.said]
    else:
        pick = rules = read_pick(section)
        check_bets(rules, table)
        pick_said = list(words.pick_said(rules, table))
        notes += unreachable_rules(written.origin, rules, most_rounds(table.decks))
    if other_size:
        _refuse_any(top, ("stake", "steps"), "size")
        size, size_said = other_size.part, [other_size.said]
    else:
        size, size_said = _size(top, written.keys, table)
    assert isinstance(pick, Pick) and isinstance(size, Size)
    may_stop = isinstance(size, Steps) and STOPPED in size.reached
    if isinstance(size, Steps):
        notes += unreachable_steps(written.origin, size)
    shoe, main = _shoe_rules(top), section.read("main", lambda given: keys.text(given).lower())
    pick_said += [
        *words.waiting_said(shoe),
        *section.read("main", lambda _: main_said(main, table), []),
    ]
    stake_moves = size.traits.follows_results and not size.traits.runs_user_code
    if stake_moves:
        size_said.append("The stake moves only on a real bet that wins or loses.")
    shoe_said = list(words.shoe_said(shoe, stake_moves=stake_moves, may_stop=may_stop))
    parameters = {".".join(place): _plain(value) for place, value in leaves(written.keys)}
    for other in filter(None, (other_pick, other_size)):
        parameters |= other.parameters
    return System(
        spec,
        {key: value for key, value in parameters.items() if key not in ("format", "description")},
        pick,
        size,
        main,
        Said(pick_said, size_said, shoe_said),
        shoe,
        top.read("name", _NAME, ""),
        top.read("description", _DESCRIPTION, ""),
        tuple(notes),
        None if other_pick or other_size else written.keys,
    )


_NAME, _DESCRIPTION = keys.text_up_to(100), keys.text_up_to(1000)


def _plain(value: Any) -> Any:
    """As JSON can hold it, whatever kind of number a caller gave."""
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if hasattr(value, "item"):
        return value.item()
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _top(document: Mapping[str, Any]) -> Section:
    # A later format may have keys that this one lacks, so its number is looked at first.
    version = found(document, "format")
    if version is not None and keys.at("format", whole(1, 10**6), version) != keys.FORMAT:
        raise SystemKeyError(
            "format", f"this version reads format {keys.FORMAT}. Upgrade baccarat-advisor."
        )
    top = Section(document, "", keys.TOP)
    top.read("name", _NAME)
    top.read("description", _DESCRIPTION)
    return top


def _refuse_any(section: Section, unwanted: tuple[str, ...], part: str) -> None:
    for key in unwanted:
        if section.raw(key):
            raise section.error(key, f"cannot go with a {part} that is built in or in Python.")


def _size(top: Section, document: Mapping[str, Any], table: Table) -> tuple[Size, list[str]]:
    if name := found(document, "stake", "progression"):
        keys.at("stake.progression", _progression, name)
    stake = top.section("stake", (*keys.STAKE, *progression_keys(document)))
    if "steps" in top:
        for key in keys.STAKE:
            if key in stake:
                raise stake.error(key, "cannot go with [steps], which say all. Keep one of them.")
        steps = read_steps(top.raw("steps"))
        return steps, list(words.steps_said(steps))
    if "progression" not in stake:
        ladder = read_ladder(stake)
        return ladder.steps(), list(words.ladder_said(ladder))
    for key in keys.LADDER:
        stake.one_of(("progression", key))
    recipe = SIZES[stake.read("progression", _progression)]
    values = {
        each.name: stake.read(each.name, lambda v, p=each: p.read(as_in_a_spec(v)), each.default)  # type: ignore[misc]
        for each in recipe.parameters
    }
    return recipe.build(values, table), [recipe.said(values)]


def _progression(given: object) -> str:
    if (name := keys.text(given).lower()) not in SIZES:
        raise UsageError(f"there is no progression {quoted(name)}. {did_you_mean(name, SIZES)}")
    return name


def _shoe_rules(top: Section) -> ShoeRules:
    shoe, pick = top.section("shoe", keys.SHOE), top.section("pick", keys.PICK)
    return ShoeRules(
        pick.read("wait_for_losses", whole(0, keys.LONGEST_RUN), 0),
        shoe.read("restart", keys.yes_or_no, False),
        shoe.read("stop_win", keys.hundredths),
        shoe.read("stop_loss", keys.hundredths),
    )
