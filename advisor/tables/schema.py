"""Validate the document of a table file, and build a Table from it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError

from advisor.errors import AdvisorError, InvalidCardError, did_you_mean
from advisor.game.cards import Card
from advisor.game.cases import Cases
from advisor.game.conditions import (
    ANY_RANK,
    CARD_FACTS,
    HAND_FACTS,
    HANDS,
    OUTCOME_FACTS,
    SAME_RANK_FACT,
    SUIT_FACTS,
    CardsDealt,
    Condition,
    Fact,
    Tests,
    Value,
)
from advisor.game.money import format_amount, parse_money, parse_percent, parse_ratio
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import MAX_DECKS
from advisor.game.table import (
    LOSE,
    PUSH,
    Bet,
    Commission,
    PayLine,
    Rebate,
    RebateBasis,
    Rounding,
    Table,
)
from advisor.pricing.families import family_of
from advisor.text import printable, quoted

# --- The keys of a table file, and messages for those that are wrong

FORMAT = 1
MAX_BETS = 124
MAX_LINES = 40


class TableKeyError(Exception):
    """An error at one key of a table file. The loader adds the file's name."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key, self.problem = key, problem


def _burn(given: object) -> str | int:
    if given in ("shown", "none"):
        return "shown" if given == "shown" else 0
    if type(given) is int and 0 <= given <= 52:
        return given
    raise ValueError('Use "shown", "none", or the number of cards burnt face down (0 to 52).')


def _money(**limits: Any) -> PlainValidator:
    return PlainValidator(lambda given: parse_money(given, **limits))


_USUAL_CHIPS = [1_00, 5_00, 25_00, 100_00, 500_00]
Money = Annotated[int, _money()]
Percent = Annotated[Fraction, PlainValidator(parse_percent)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class CommissionKeys(_Section):
    percent: Percent = Fraction(5, 100)
    minimum: Annotated[int, _money(most=10_000, allow_zero=True)] = 0
    round_to: Annotated[int, _money(most=10_000)] = 1
    rounding: Rounding = "up"


class RebateKeys(_Section):
    percent: Percent = Fraction(0)
    on: RebateBasis | None = None


class LimitKeys(_Section):
    minimum: Money = 1_00
    maximum: Money = 20_000_00


class SideBetKeys(_Section):
    """Terms that `[side_bets]` sets for every side bet, and that a bet may set for itself."""

    minimum: Money | None = None
    maximum: Money | None = None
    needs_main_bet: bool | None = None
    max_share_of_main: Annotated[Fraction, PlainValidator(parse_ratio)] | None = None
    closes_after_round: Annotated[int, Field(ge=1, le=1000)] | None = None


class BetKeys(SideBetKeys):
    name: Annotated[str, Field(min_length=1, max_length=60)] | None = None
    like: str | None = None
    lines: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=MAX_LINES)] | None = None
    pays: Any = None
    main: bool = False
    commission: bool = False


class TableKeys(_Section):
    format: Literal[1] = 1
    extends: str | None = None
    name: Annotated[str, Field(min_length=1, max_length=100)] = "custom"
    description: Annotated[str, Field(max_length=500)] = ""
    decks: Annotated[int, Field(ge=1, le=MAX_DECKS)] = 8
    burn: Annotated[Literal["shown"] | int, PlainValidator(_burn)] = "shown"
    cut_card: Annotated[int, Field(ge=0)] = 14
    shuffle: Literal["shoe", "round"] = "shoe"
    both_sides: bool = True
    chips: Annotated[list[Money], Field(min_length=1, max_length=9)] = _USUAL_CHIPS
    step: Money = 1
    limits: LimitKeys = LimitKeys()
    commission: CommissionKeys = CommissionKeys()
    rebate: RebateKeys = RebateKeys()
    side_bets: SideBetKeys = SideBetKeys()
    remove: list[str] = []
    bets: Annotated[dict[str, BetKeys], Field(max_length=MAX_BETS)] = {}


def validate(document: object) -> TableKeys:
    try:
        return TableKeys.model_validate(document)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda error: error["type"] != "extra_forbidden")
    place = fault["loc"]
    key = ".".join(map(str, place))
    if fault["type"] == "extra_forbidden":
        raise TableKeyError(key, f"no such key. {_hint(place)}")
    if key == "format" and type(fault["input"]) is int:
        raise TableKeyError(key, f"this version reads format {FORMAT}. Upgrade baccarat-advisor.")
    if key == "bets" and fault["type"] == "too_long":
        counting = "counting those of the table that it extends"
        raise TableKeyError(key, f"a table takes up to {MAX_BETS}, {counting}. Remove some.")
    if fault["type"] == "value_error":
        raise TableKeyError(key, str(fault["ctx"]["error"]))
    if fault["type"] in ("model_type", "dict_type"):
        raise TableKeyError(key, f"should be a section. Write [{key}], with its keys below it.")
    wanted = fault["msg"].removeprefix("Input ")
    if fault["type"] == "literal_error":
        choices = fault["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        raise TableKeyError(key, f"{wanted}. {did_you_mean(str(fault['input']), choices)}")
    raise TableKeyError(key, f"{wanted}, not {str(fault['input'])[:40]!r}.")


def _hint(place: Sequence[int | str]) -> str:
    section: Any = TableKeys
    for part in place[:-1]:
        is_model = hasattr(section, "model_fields")
        section = section.model_fields[part].annotation if is_model else get_args(section)[-1]
    word = str(place[-1])
    if len(place) > 1 and word in TableKeys.model_fields:
        return f"{word!r} belongs at the top of the file, above the first [section]."
    short = {"min": "minimum", "max": "maximum", "payout": "pays", "cut": "cut_card"}
    return did_you_mean(short.get(word, word), section.model_fields)


# --- The conditions of one pay line, from a table file

_KEYS = ("pays", *OUTCOME_FACTS, *CARD_FACTS, *HANDS, "same_rank", "dealt", "sets")
_DEALT_EXAMPLE = 'dealt = { ranks = ["J", "Q", "K"], count = [5, 6] }'
_SUITS_OF_LATER_CARDS = (
    "Only the first four cards can be told apart by suit: whole rounds are counted by rank, and by "
    "suit too the table for an exact price would be two thousand times as large."
)


def _condition(line: Mapping[str, Any], place: str) -> Condition:
    for key in line:
        if key in HAND_FACTS:
            fix = f"Say whose hand, as in player = {{ {key} = … }}, or banker, either or both."
            raise TableKeyError(f"{place}.{key}", fix)
        _check_key(key, _KEYS, place)
    if not line.keys() - {"pays"}:
        raise TableKeyError(place, 'has no condition. Add one, as in winner = "tie".')
    same_rank = None
    if "same_rank" in line:
        same_rank = bool(_value(line["same_rank"], SAME_RANK_FACT.allowed, f"{place}.same_rank"))
    return Condition(
        outcome=_tests(line, OUTCOME_FACTS, place),
        hands=tuple((who, _hand(line[who], f"{place}.{who}")) for who in line if who in HANDS),
        same_rank=same_rank,
        cards=_tests(line, CARD_FACTS, place),
        dealt=_dealt(line["dealt"], f"{place}.dealt") if "dealt" in line else None,
        sets=_sets(line["sets"], f"{place}.sets") if "sets" in line else (),
    )


def _check_key(key: str, known: Collection[str], place: str) -> None:
    if key not in known:
        raise TableKeyError(f"{place}.{key}", f"no such key. {did_you_mean(key, known)}")


def _tests(given: Mapping[str, Any], facts: Mapping[str, Fact], place: str) -> Tests:
    """Parse the keys of `given` that are in `facts` into tests."""
    return tuple(
        (key, _values(wanted, facts[key].allowed, f"{place}.{key}"))
        for key, wanted in given.items()
        if key in facts
    )


def _hand(given: object, place: str) -> Tests:
    if not isinstance(given, dict) or not given:
        raise TableKeyError(place, "should describe a hand, as in { pair = true }.")
    for key in given:
        _check_key(key, HAND_FACTS, place)
    if "ranks" in given:
        ranks = _as_list(given["ranks"])
        if len(ranks) != 2:
            raise TableKeyError(f"{place}.ranks", f'has {len(ranks)} values. Give ["K", "Q"].')
        for rank in ranks:  # here 0 cannot stand for four ranks
            _value(rank, ANY_RANK, f"{place}.ranks")
    return _tests(given, HAND_FACTS, place)


def _dealt(given: object, place: str) -> CardsDealt:
    if not isinstance(given, dict):
        raise TableKeyError(place, f"should give ranks and a count, as in {_DEALT_EXAMPLE}.")
    for key in given:
        if key in SUIT_FACTS or key == "suits":
            raise TableKeyError(f"{place}.{key}", _SUITS_OF_LATER_CARDS)
        _check_key(key, ("ranks", "count"), place)
    for key in ("ranks", "count"):
        if key not in given:
            raise TableKeyError(f"{place}.{key}", f"missing. Write it as in {_DEALT_EXAMPLE}.")
    return CardsDealt(
        _values(given["ranks"], ANY_RANK, f"{place}.ranks"),
        _values(given["count"], tuple(range(ROUND_CARDS + 1)), f"{place}.count"),
    )


def _sets(given: object, place: str) -> tuple[tuple[int, ...], ...]:
    """Parse one list of set sizes, or a list of such lists."""
    lists = _as_list(given)
    if not any(isinstance(values, list) for values in lists):
        lists = [lists]
    for sizes in lists:
        if not isinstance(sizes, list) or any(type(size) is not int or size < 2 for size in sizes):
            raise TableKeyError(
                place,
                "should list the sizes of the sets, each 2 or more, as in [3, 2]. Leave single "
                "cards out. For any of several lists, write [[5], [6]].",
            )
        if sum(sizes) > ROUND_CARDS:
            raise TableKeyError(
                place,
                f"needs {sum(sizes)} cards, and a round has six at most. For one set of either "
                "size, give a list for each, as in [[5], [6]].",
            )
    return tuple(tuple(sorted(sizes, reverse=True)) for sizes in lists)


def _as_list(given: object) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _values(given: object, allowed: tuple[Value, ...], place: str) -> tuple[Value, ...]:
    if not (values := _as_list(given)):
        raise TableKeyError(place, "has 0 values. Give a value or a list of values.")
    found: list[Value] = []
    for value in values:
        is_any_ten = allowed is ANY_RANK and str(value).strip() == "0"
        found += "TJQK" if is_any_ten else [_value(value, allowed, place)]
    return tuple(found)


def _value(given: object, allowed: tuple[Value, ...], place: str) -> Value:
    spelt = {str(value).lower(): value for value in allowed}
    text = str(given).strip().lower()
    if allowed is ANY_RANK and text in ("1", "10"):
        text = str(Card.parse(text)).lower()
    if text in spelt:
        return spelt[text]
    hint = did_you_mean(text, spelt)
    if allowed is ANY_RANK and _names_a_suit(given):
        hint = f"Give ranks alone here. {_SUITS_OF_LATER_CARDS}"
    raise TableKeyError(place, f"cannot be {quoted(str(given))}. {hint}")


def _names_a_suit(given: object) -> bool:
    if isinstance(given, dict):
        return any(key in SUIT_FACTS for key in given)
    try:
        return Card.parse(str(given)).suit is not None
    except InvalidCardError:
        return any(str(given).lower() in fact.allowed for fact in SUIT_FACTS.values())


# --- Pay lines from a table file. They are data: nothing in them is evaluated.


def parse_lines(lines: Sequence[Mapping[str, Any]], place: str) -> tuple[PayLine, ...]:
    places = _places(place, len(lines))
    return tuple(
        PayLine(_condition(line, at), parse_pays(line.get("pays"), f"{at}.pays"))
        for line, at in zip(lines, places, strict=True)
    )


def _places(place: str, lines: int) -> list[str]:
    return [f"{place}.lines[{number}]" for number in range(1, lines + 1)]


def parse_pays(given: object, place: str) -> Fraction:
    if given is None:
        raise TableKeyError(place, 'missing. Give a payout to 1, "push" or "lose".')
    if str(given).lower() in ("push", "lose"):
        return PUSH if str(given).lower() == "push" else LOSE
    try:
        return parse_ratio(given)
    except AdvisorError as error:
        raise TableKeyError(place, str(error)) from None


def _family_for(lines: Sequence[PayLine], place: str) -> type[Cases]:
    """The family that can count these lines."""
    conditions = [line.when for line in lines]
    if family := family_of(conditions):
        return family
    of_hands = (key for when in conditions for _, tests in when.hands for key, _ in tests)
    on_suits = next(key for key in of_hands if key in SUIT_FACTS)
    beyond = next(filter(None, map(_key_past_four_cards, conditions)))
    raise TableKeyError(
        f"{place}.lines",
        f"mixes a condition on suits ({on_suits}) with one that goes beyond the first four cards' "
        f"ranks and suits ({beyond}). Whole rounds are counted by rank only: by suit too, the "
        "table for an exact price would be two thousand times as large. A bet can ask about "
        "suits, or about totals, third cards and the outcome, but not both.",
    )


def _key_past_four_cards(when: Condition) -> str | None:
    keys = [key for key, _ in (*when.outcome, *when.cards)]
    keys += [key for key, asked in (("dealt", when.dealt), ("sets", when.sets)) if asked]
    return keys[0] if keys else None


def _check_lines(bet: Bet, place: str) -> None:
    """Refuse a line that no round can reach, and a bet that can never win."""
    reached = bet.family.of(bet.pay_table).lines
    for index, at in enumerate(_places(place, len(bet.lines))):
        if index not in reached:
            raise TableKeyError(
                at,
                "can never apply: no round meets it, or an earlier line always does first. "
                "Check its conditions, and put narrow lines above wide ones.",
            )
    if not any(line.pays > 0 for line in bet.lines):
        raise TableKeyError(f"{place}.lines", "no line wins. Give one a payout, as in pays = 8.")


# --- Build a Table from a merged document, with the checks that span several keys

_DEFAULT_MINIMUM = 1_00
_DEFAULT_MAXIMUM = {True: 10_000_00, False: 1_000_00}  # by whether the bet is a main bet


def build(document: Mapping[str, Any]) -> Table:
    keys = validate(document)
    if not keys.bets:
        raise TableKeyError("bets", 'the table has none. Add extends = "standard" at the top.')
    if keys.rebate.percent and keys.rebate.on is None:
        raise TableKeyError(
            "rebate.on", "say what the rebate is paid on: staked, resolved or lost."
        )
    _check_order("limits", keys.limits.minimum, keys.limits.maximum)
    fees = keys.commission
    table = Table(
        name=printable(keys.name),
        description=printable(keys.description),
        decks=keys.decks,
        burn=keys.burn,
        cut_card=keys.cut_card,
        shuffle=keys.shuffle,
        both_sides=keys.both_sides,
        chips=tuple(sorted(set(keys.chips))),
        step=keys.step,
        minimum=keys.limits.minimum,
        maximum=keys.limits.maximum,
        commission=Commission(fees.percent, fees.minimum, fees.round_to, fees.rounding),
        rebate=Rebate(keys.rebate.percent, keys.rebate.on or "staked"),
        bets={bet_id: _bet(bet_id, given, keys) for bet_id, given in keys.bets.items()},
        document={**document, "format": FORMAT},
    )
    if table.cut_card > table.deepest_cut:
        raise TableKeyError(
            "cut_card",
            f"{table.cut_card} cards from the end is too deep for {52 * table.decks} cards. "
            f"Use {max(table.deepest_cut, 0)} or fewer, or a shorter burn.",
        )
    _check_pay_tables(list(table.bets.values()))
    for bet in table.bets.values():
        if bet.needs_main_bet and not table.main_bets:
            fix = "Add [bets.banker], or set main = true on a bet."
            raise TableKeyError(f"bets.{bet.id}", f"needs a main bet, and there is none. {fix}")
    return table


def _bet(bet_id: str, given: BetKeys, table: TableKeys) -> Bet:
    place = f"bets.{bet_id}"

    def term(key: str) -> Any:
        own = getattr(given, key)
        return own if own is not None or given.main else getattr(table.side_bets, key)

    share = None if term("needs_main_bet") is False else term("max_share_of_main")
    if given.max_share_of_main and share is None:
        raise TableKeyError(place, "a share of the main bet needs one. Set needs_main_bet = true.")
    lines = parse_lines(given.lines or [], place)
    bet = Bet(
        id=bet_id,
        name=printable(given.name or bet_id.replace("_", " ").title()),
        lines=lines,
        family=_family_for(lines, place),
        minimum=term("minimum") or _DEFAULT_MINIMUM,
        maximum=term("maximum") or _DEFAULT_MAXIMUM[given.main],
        is_main=given.main,
        commission=given.commission,
        needs_main_bet=bool(term("needs_main_bet") or share),
        max_share_of_main=share,
        closes_after_round=term("closes_after_round"),
    )
    if bet.is_main and bet.needs_main_bet:
        raise TableKeyError(place, "is a main bet, so it cannot need one. Remove that condition.")
    _check_order(place, bet.minimum, min(bet.maximum, table.limits.maximum))
    return bet


def _check_pay_tables(bets: Sequence[Bet]) -> None:
    # Check the number of bets first, because checking their lines builds large tables.
    for family, found in Counter(bet.family for bet in bets).items():
        if family.most_bets is not None and found > family.most_bets:
            raise TableKeyError(
                "bets",
                f"{found} are {family.description}, and a table takes up to {family.most_bets} "
                "of those. Move some to another table file.",
            )
    for bet in bets:
        _check_lines(bet, f"bets.{bet.id}")


def _check_order(place: str, minimum: int, maximum: int) -> None:
    if minimum > maximum:
        raise TableKeyError(
            f"{place}.minimum",
            f"{format_amount(minimum)} is above the maximum of {format_amount(maximum)}. "
            "Lower it, or raise the maximum.",
        )
