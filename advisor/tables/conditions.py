"""The conditions of one pay line, from a table file."""

from collections.abc import Mapping
from typing import Any

from advisor.errors import InvalidCardError, did_you_mean
from advisor.game.cards import Card
from advisor.game.conditions import CardsDealt, Condition, Tests
from advisor.game.facts import (
    ANY_RANK,
    CARD_FACTS,
    HAND_FACTS,
    HANDS,
    OUTCOME_FACTS,
    SAME_RANK_FACT,
    SUIT_FACTS,
    Fact,
    Value,
)
from advisor.game.rules import ROUND_CARDS
from advisor.tables.schema import TableKeyError
from advisor.text import quoted

_KEYS = ("pays", *OUTCOME_FACTS, *CARD_FACTS, *HANDS, "same_rank", "dealt", "sets")
_DEALT_EXAMPLE = 'dealt = { ranks = ["J", "Q", "K"], count = [5, 6] }'
_SUITS_OF_LATER_CARDS = (
    "Only the first four cards can be told apart by suit: whole rounds are counted by rank, and by "
    "suit too the table for an exact price would be two thousand times as large."
)


def parse_condition(line: Mapping[str, Any], place: str) -> Condition:
    for key in line:
        if key in HAND_FACTS:
            fix = f"Say whose hand, as in player = {{ {key} = … }}, or banker, either or both."
            raise TableKeyError(f"{place}.{key}", fix)
        if key not in _KEYS:
            raise TableKeyError(f"{place}.{key}", f"no such key. {did_you_mean(key, _KEYS)}")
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
        if key not in HAND_FACTS:
            raise TableKeyError(f"{place}.{key}", f"no such key. {did_you_mean(key, HAND_FACTS)}")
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
        if key not in ("ranks", "count"):
            hint = did_you_mean(key, ("ranks", "count"))
            raise TableKeyError(f"{place}.{key}", f"no such key. {hint}")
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
