"""Pay lines from a table file. They are data: nothing in them is evaluated."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from advisor.errors import AdvisorError, did_you_mean
from advisor.game import cases
from advisor.game.bets import LOSE, PUSH, PayLine
from advisor.game.cards import Card
from advisor.game.conditions import (
    HAND_FACTS,
    HANDS,
    OUTCOME_FACTS,
    SAME_RANK,
    SAME_RANK_FACT,
    Condition,
    Fact,
    OpeningCondition,
    OutcomeCondition,
    Tests,
    Value,
)
from advisor.game.money import parse_ratio
from advisor.tables.schema import TableKeyError
from advisor.text import quoted

_OPENING_KEYS = (*HANDS, SAME_RANK)


def parse_lines(lines: Sequence[Mapping[str, Any]], place: str) -> tuple[PayLine, ...]:
    places = [f"{place}.lines[{number}]" for number in range(1, len(lines) + 1)]
    known = ["pays", *OUTCOME_FACTS, *_OPENING_KEYS]
    for line, at in zip(lines, places, strict=True):
        for key in line:
            if key in HAND_FACTS:
                fix = f"Say whose hand, as in player = {{ {key} = … }}, or banker, either or both."
                raise TableKeyError(f"{at}.{key}", fix)
            if key not in known:
                raise TableKeyError(f"{at}.{key}", f"no such key. {did_you_mean(key, known)}")
    _check_one_family([key for line in lines for key in line], place)
    parsed = tuple(
        PayLine(_condition(line, at), parse_pays(line.get("pays"), f"{at}.pays"))
        for line, at in zip(lines, places, strict=True)
    )
    _check_reachable(parsed, places)
    if not any(line.pays > 0 for line in parsed):
        raise TableKeyError(f"{place}.lines", "no line wins. Give one a payout, as in pays = 8.")
    return parsed


def parse_pays(given: object, place: str) -> Fraction:
    if given is None:
        raise TableKeyError(place, 'missing. Give a payout to 1, "push" or "lose".')
    if str(given).lower() in ("push", "lose"):
        return PUSH if str(given).lower() == "push" else LOSE
    try:
        return parse_ratio(given)
    except AdvisorError as error:
        raise TableKeyError(place, str(error)) from None


def _check_one_family(keys: list[str], place: str) -> None:
    on_outcome = next((key for key in keys if key in OUTCOME_FACTS), None)
    on_opening = next((key for key in keys if key in _OPENING_KEYS), None)
    if on_outcome and on_opening:
        raise TableKeyError(
            f"{place}.lines",
            f"mixes a condition on the outcome ({on_outcome}) with one on the first four cards "
            f"({on_opening}). The two families are counted apart, so such a bet has no exact "
            "price here. Split it into two bets.",
        )


def _check_reachable(lines: tuple[PayLine, ...], places: list[str]) -> None:
    table = (tuple(line.when for line in lines),)
    on_opening = isinstance(lines[0].when, OpeningCondition)
    reached = (cases.opening_cases(table) if on_opening else cases.outcome_cases(table)).lines
    for index, place in enumerate(places):
        if index not in reached:
            raise TableKeyError(
                place,
                "can never apply: no round meets it, or an earlier line always does first. "
                "Check its conditions, and put narrow lines above wide ones.",
            )


def _condition(line: Mapping[str, Any], place: str) -> Condition:
    given = {key: value for key, value in line.items() if key != "pays"}
    if not given:
        raise TableKeyError(place, 'has no condition. Add one, as in winner = "tie".')
    if next(iter(given)) in OUTCOME_FACTS:
        return OutcomeCondition(_tests(given, OUTCOME_FACTS, place))
    same_rank = None
    if SAME_RANK in given:
        same_rank = bool(_value(given.pop(SAME_RANK), SAME_RANK_FACT, f"{place}.{SAME_RANK}"))
    hands = tuple((who, _tests(given[who], HAND_FACTS, f"{place}.{who}")) for who in given)
    return OpeningCondition(hands, same_rank)


def _tests(given: object, facts: Mapping[str, Fact], place: str) -> Tests:
    if not isinstance(given, dict) or not given:
        raise TableKeyError(place, "should describe a hand, as in { pair = true }.")
    tests = []
    for key, wanted in given.items():
        at = f"{place}.{key}"
        if key not in facts:
            raise TableKeyError(at, f"no such key. {did_you_mean(key, facts)}")
        values = wanted if isinstance(wanted, list) else [wanted]
        if not values or (key == "ranks" and len(values) != 2):
            example = '["K", "Q"]' if key == "ranks" else "a value or a list of values"
            raise TableKeyError(at, f"has {len(values)} values. Give {example}.")
        tests.append((key, tuple(_value(value, facts[key], at) for value in values)))
    return tuple(tests)


def _value(given: object, fact: Fact, place: str) -> Value:
    spelt = {str(value).lower(): value for value in fact.allowed}
    text = str(given).strip().lower()
    if text not in spelt and "K" in fact.allowed and text in ("1", "10"):
        text = str(Card.parse(text)).lower()
    if text not in spelt:
        raise TableKeyError(place, f"cannot be {quoted(str(given))}. {did_you_mean(text, spelt)}")
    return spelt[text]
