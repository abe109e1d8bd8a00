"""From the section `[pick]` to rules."""

import re
from collections.abc import Mapping

from advisor.errors import UsageError, closest, did_you_mean
from advisor.game.table import Table
from advisor.strategy.history import FOLLOWERS
from advisor.strategy.picks import bets_behind
from advisor.strategy.systems import keys
from advisor.strategy.systems.conditions import Condition, read_conditions
from advisor.strategy.systems.keys import Section, SystemKeyError, at, whole
from advisor.strategy.systems.machines import LETTERS, pattern_machine, template_machine
from advisor.strategy.systems.rules import Choice, Rule, RulePick
from advisor.text import quoted

_BET_OF_LETTER = {"b": "banker", "p": "player", "t": "tie"}
_NO_BET = "none"


def read_pick(pick: Section) -> RulePick:
    """With no rule at all it bets on Banker, as a progression does."""
    shared = read_conditions(pick)
    if pick.one_of((*keys.SOURCES, "rules")) == "rules":
        rules = [_rule(each, shared, f"rule {n}") for n, each in enumerate(_listed_rules(pick), 1)]
    else:
        rules = [_rule(pick, shared)]
    switches = (pick.read(key, whole(0, keys.LONGEST_RUN)) or None for key in keys.SWITCHES)
    found = RulePick(tuple(rules), *switches)
    if sum(choice.pattern is not None for choice in found.choices) > keys.MOST_PATTERNS:
        raise pick.error("rules", _too_many_patterns())
    words = {word for choice in found.choices for word in choice.shares}
    if not words:
        raise SystemKeyError(pick.place, "never bets. Give some rule a bet.")
    if found.switches and not words & {"banker", "player", *FOLLOWERS}:
        key = next(key for key in keys.SWITCHES if key in pick)
        raise pick.error(key, "there is no side to switch. Bet on banker or player.")
    return found


def check_bets(pick: RulePick, table: Table) -> None:
    for choice in pick.choices:
        for word in choice.shares:
            for bet in bets_behind(word):
                if bet not in table.bets:
                    raise SystemKeyError(choice.key, _no_such_bet(bet, table))
    for bet in pick.named_bets:
        if bet not in table.bets:
            raise SystemKeyError("pick", _no_such_bet(bet, table))


def _no_such_bet(bet: str, table: Table) -> str:
    from advisor.tables.layers import catalogue

    known = [*table.bets, *FOLLOWERS]
    if bet in catalogue():
        return f"the table {quoted(table.name)} has no bet {quoted(bet)}. Choose one that has it."
    if re.fullmatch("[bp]{2,}", bet):
        return f'there is no bet {quoted(bet)}. Did you mean repeat = "{bet.upper()[:40]}"?'
    hint = did_you_mean(bet, known if closest(bet, known) else [*table.bets, "follow", "chop"])
    return f"there is no bet {quoted(bet)}. {hint}"


def _listed_rules(pick: Section) -> list[Section]:
    given = pick.raw("rules")
    if not isinstance(given, list | tuple) or not given:
        raise pick.error("rules", "start each rule with [[pick.rules]], in double brackets.")
    if len(given) > keys.MOST_RULES:
        raise pick.error("rules", f"over the limit of {keys.MOST_RULES} rules. Merge some.")
    known = ("name", *keys.SOURCES, "when")
    return [Section(each, pick.path(f"rules.{n}"), known) for n, each in enumerate(given, 1)]


def _rule(rule: Section, shared: tuple[Condition, ...], name: str | None = None) -> Rule:
    """`name` is None for the one rule that stands in `[pick]` itself."""
    source, conditions = rule.one_of(keys.SOURCES), shared
    if name:
        if source is None:
            raise SystemKeyError(rule.place, f"give one of {keys.listed(keys.SOURCES, 'or')}.")
        name = rule.read("name", keys.text_up_to(40)) or name
        conditions += read_conditions(rule)
    key, machine = rule.path(source or "side"), None
    if source == "after":
        choices = _after(key, rule.raw("after"))
        machine = pattern_machine([str(choice.pattern) for choice in choices])
    elif source == "repeat":
        template = rule.read("repeat", lambda given: _letters(given, keys.LONGEST_TEMPLATE))
        choices = [
            Choice(key, f"place {place} of {_short(template)}", _shares(key, letter))
            for place, letter in enumerate(template, 1)
        ]
        machine = template_machine(len(template))
    else:
        shares = _several(key, rule.raw("bets")) if source == "bets" else None
        shares = shares or _shares(key, at(key, keys.text, rule.raw("side", "banker")))
        choices = [Choice(key, " and ".join(shares) or "sit out", shares)]
    if name:
        choices = [c._replace(label=f"{name}: {c.label}" if machine else name) for c in choices]
    return Rule(rule.place, source or "side", tuple(choices), machine, conditions)


def _short(template: str) -> str:
    return template if len(template) <= 12 else "the template"


def _too_many_patterns() -> str:
    return f"over the limit of {keys.MOST_PATTERNS:,} patterns. Use fewer, shorter ones."


def _after(key: str, given: object) -> list[Choice]:
    table = at(key, lambda each: keys.pairs(each, "BBB-P/PPP-B"), given)
    if len(table) > keys.MOST_PATTERNS:
        raise SystemKeyError(key, _too_many_patterns())
    choices: dict[str, Choice] = {}
    for written, bet in table:
        place = f"{key}.{written[:60]}"
        if keys.plain_key(written) in keys.HOME:
            raise SystemKeyError(place, f"is no pattern. Move it above [{key}].")
        pattern = at(place, lambda each: _letters(each, keys.LONGEST_PATTERN), written)
        if pattern in choices:
            raise SystemKeyError(place, f"the pattern {pattern} is given twice. Give it once.")
        choices[pattern] = Choice(place, f"after {pattern}", _shares(place, bet), pattern)
    return list(choices.values())


def _letters(given: object, most: int) -> str:
    """Spaces, commas and dashes between the letters are passed over."""
    parts = given if isinstance(given, list | tuple) else [given]
    written = " ".join(map(keys.text, parts)).upper()
    letters = re.sub(r"[\s,_–-]+", "", written.replace("BANKER", "B").replace("PLAYER", "P"))
    if len(letters) > most:
        raise UsageError(f"over the limit of {most} letters. Shorten it.")
    if not letters or set(letters) - set(LETTERS):
        ties = " Ties are skipped; to go by one, use when = { tie = true }."
        raise UsageError(
            f"write B for Banker and P for Player, as in BBPP, not {quoted(written)}."
            f"{ties if 'T' in letters else ''}"
        )
    return letters


def _bet(given: object) -> str:
    word = keys.text(given).lower()
    spelt_with_dashes = keys.plain_key(word).replace("_", "-")
    return spelt_with_dashes if spelt_with_dashes in FOLLOWERS else _BET_OF_LETTER.get(word, word)


def _shares(key: str, given: object) -> dict[str, int]:
    if isinstance(given, Mapping):
        return _several(key, given)
    bet = at(key, _bet, given)
    return {} if bet == _NO_BET else {bet: 100}


def _several(key: str, given: object) -> dict[str, int]:
    shares: dict[str, int] = {}
    for written, share in at(key, lambda each: keys.pairs(each, "banker-5/tie-1"), given):
        place, bet = f"{key}.{written[:60]}", _bet(written)
        if bet in shares:
            raise SystemKeyError(place, f"{bet} is given twice. Give it once.")
        if bet in FOLLOWERS and shares.keys() & FOLLOWERS:
            raise SystemKeyError(place, "only one of the bets may be chosen by the scoreboard.")
        shares[bet] = at(place, lambda each: keys.hundredths(each, keys.MOST_SHARE), share)
    return shares
