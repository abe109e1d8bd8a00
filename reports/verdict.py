"""A strategy's verdict in words, and luck as the share of players who do as well."""

from __future__ import annotations

from advisor.jobs.backtest.result import Ruling, Verdict
from advisor.ledger.luck import BEYOND_LUCK, Luck

from .wording import capitalised, one_in, rough_share

# A result with fewer than this share of players beyond it is called lucky or unlucky.
_NOTABLE = 0.16
# With at least this share, it is what such staking commonly brings.
_COMMON = 0.4


_WHY_NO_BET = {
    Ruling.COULD_NOT_PAY: "the bankroll could not pay the first stake",
    Ruling.REFUSED: "every stake was refused",
    Ruling.NEVER_BET: "its moment never came",
}


def in_words(verdict: Verdict) -> str:
    if verdict.ruling in _WHY_NO_BET:
        return f"Made no bet: {_WHY_NO_BET[verdict.ruling]}."
    if verdict.ruling is Ruling.BEYOND_LUCK:
        return f"{_facts(verdict)}: beyond luck. {_what_to_check(verdict)}"
    if verdict.ruling is Ruling.DOUBTFUL_RECORD:
        return f"{_facts(verdict)}, on a record that fair shoes do not give. Check it first."
    return f"{_facts(verdict)}{cause(verdict)}. {_how_usual(verdict)}"


def _how_usual(verdict: Verdict) -> str:
    if verdict.trips > 1:
        return f"{rough_share(verdict.trips_ahead / verdict.trips)} of trips ended ahead."
    if verdict.also_bust >= _COMMON:
        return f"On so many shoes, {_in_ten(verdict.also_bust)} go bust with this staking."
    return luck_sentence(
        verdict.luck, did_well=_did_well(verdict), same_stakes_only=verdict.luck_of_these_stakes
    )


def _in_ten(share: float) -> str:
    return "nearly all players" if share >= 0.95 else f"about {round(share * 10)} players in 10"


def _did_well(verdict: Verdict) -> bool:
    return verdict.profit - verdict.loss_rebate > verdict.expected_profit


def _facts(verdict: Verdict) -> str:
    profit, expected = (
        verdict.profit / verdict.trips,
        round(verdict.expected_profit / verdict.trips, 2),
    )
    real = f"{'Won' if profit > 0 else 'Lost'} {abs(profit):,.2f}" if profit else "Broke even"
    real += " a trip" if verdict.trips > 1 else ""
    if verdict.is_doubtful and expected > 0:
        return real
    due = f"{'win' if expected > 0 else 'lose'} {abs(expected):,.2f}"
    due = due if expected else "break even"
    if verdict.loss_rebate:
        rebate = f"{verdict.loss_rebate / verdict.trips:,.2f} of loss rebate"
        return f"{real} with {rebate}; its stakes alone were expected to {due}"
    agree = profit * expected > 0 or profit == expected
    return f"{real}, {'and' if agree else 'but'} was expected to {due}"


def cause(verdict: Verdict) -> str:
    hidden = ", hidden by bad luck" if verdict.profit <= 0 else ""
    match verdict.ruling:
        case Ruling.EDGE:
            return f": a real edge{_size(verdict, 'a shoe')}{hidden}"
        case Ruling.EDGE_IN_LOSS_REBATE:
            return f": the rebate gives a real edge{_size(verdict, 'a trip')}{hidden}"
        case Ruling.EDGE_IN_TERMS:
            unusual = " on these cards" if verdict.expected_profit <= 0 else ""
            return f"{unusual}: the table's terms give the edge, not the staking"
        case Ruling.UNPROVEN if verdict.loss_rebate and verdict.expected_profit <= 0:
            return ": too few trips to show that the rebate makes up for that"
        case Ruling.UNPROVEN:
            return " on these cards: too few shoes to call it an edge"
        case Ruling.ACCIDENT:
            return " on these cards: an accident of timing, not an edge"
    lost, due = verdict.loss_rebate - verdict.profit, -round(verdict.expected_profit, 2)
    if lost <= 0 or (lost < due / 2 and verdict.loss_rebate == 0):
        return ": luck" if lost <= 0 else ": the house edge, softened by luck"
    if lost > 2 * due:
        if verdict.luck.players and max(verdict.luck.worse, verdict.also_bust) >= _COMMON:
            return ": the staking's doing, not bad luck"
        return ": mostly bad luck, on top of the house edge" if due else ": bad luck"
    if _did_well(verdict):
        return f": the house edge{', softened by luck' if verdict.luck.better < _NOTABLE else ''}"
    is_unlucky = max(verdict.luck.worse, verdict.also_bust) < _NOTABLE
    return f": the house edge{', with bad luck' if is_unlucky else ''}"


def _size(verdict: Verdict, unit: str) -> str:
    low, high = verdict.edge.interval if verdict.edge and verdict.edge.interval else (None, None)
    if verdict.edge is None or low is None or high is None or low <= 0:
        return " (too few shoes to say how large)"
    return f" of about {verdict.edge:,.2f} {unit} ({low:,.2f} to {high:,.2f})"


def _what_to_check(verdict: Verdict) -> str:
    checks = []
    if verdict.is_recorded:
        checks.append(
            "the record for slips, copied rounds or swapped sides (baccarat patterns can help)"
        )
    if verdict.runs_user_code:
        checks.append("that the strategy cannot see a result before it bets")
    how = "well" if _did_well(verdict) else "badly"
    return (
        f"On fair shoes fewer than 1 player in {1 / BEYOND_LUCK:,.0f} does this {how}. "
        f"Check {', and '.join(checks or ['whether it happens again with another seed'])}."
    )


def luck_sentence(luck: Luck, *, did_well: bool, same_stakes_only: bool = False) -> str:
    """`same_stakes_only` is for play whose stakes would have differed with other results."""
    share, how = (luck.better, "well") if did_well else (luck.worse, "badly")
    if share >= 0.55:
        said = f"{_in_ten(share)} do at least this {how}"
    elif share < BEYOND_LUCK:
        said = f"fewer than 1 player in {1 / BEYOND_LUCK:,.0f} does this {how}"
    else:
        said = f"{one_in(share, 'player')} does this {how}"
    if luck.players and share >= _COMMON:
        return f"That is common with this staking: {said}."
    if same_stakes_only and not luck.players:
        return f"With these same stakes, {said}."
    return f"{capitalised(said)}."
