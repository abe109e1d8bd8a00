"""Pay lines from a table file. They are data: nothing in them is evaluated."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from advisor.errors import AdvisorError
from advisor.families import family_of
from advisor.game.bets import LOSE, PUSH, Bet, PayLine
from advisor.game.cases import Cases
from advisor.game.conditions import Condition
from advisor.game.facts import SUIT_FACTS
from advisor.game.money import parse_ratio
from advisor.tables.conditions import parse_condition
from advisor.tables.schema import TableKeyError


def parse_lines(lines: Sequence[Mapping[str, Any]], place: str) -> tuple[PayLine, ...]:
    places = _places(place, len(lines))
    return tuple(
        PayLine(parse_condition(line, at), parse_pays(line.get("pays"), f"{at}.pays"))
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


def family_for(lines: Sequence[PayLine], place: str) -> type[Cases]:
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


def check_lines(bet: Bet, place: str) -> None:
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
