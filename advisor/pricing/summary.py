"""Prices and Kelly advice as results and as sentences, the same wherever they are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from advisor.game.money import format_money
from advisor.game.stakes import is_open, refusal, side_backed
from advisor.game.table import Table
from advisor.pricing.kelly import Advice
from advisor.pricing.prices import Prices
from advisor.results import Result
from advisor.text import counted


@dataclass(frozen=True, kw_only=True)
class BetPrice(Result):
    """Per unit staked, with pushes counted as staked."""

    ev: float  # expected profit; the house edge is its negative
    ev_exact: str  # the same as a fraction, such as "-49466/4826809"
    win_probability: float
    variance: float


@dataclass(frozen=True, kw_only=True)
class StakeAdvice(Result):
    stakes: Mapping[str, float]  # money, by bet
    expected_profit: float
    reason: str | None  # why there is no bet, if there is none


@dataclass(frozen=True, kw_only=True)
class RoundPrices(Result):
    unseen: int | None  # cards not seen; None for an infinite shoe
    probabilities: Mapping[str, float]  # that `banker` wins, that `player` does, and of a `tie`
    bets: Mapping[str, BetPrice]
    alerts: Sequence[str]  # open bets whose ev is above the alert level, best first


def percent(ev: float, places: int = 2) -> str:
    """A signed percentage, with more decimals where fewer would hide a value behind 0.00."""
    while ev and abs(ev) * 100 < 0.5 * 10**-places and places < 6:
        places += 1
    return f"{ev:{'+' if ev else ''}.{places}%}"


def round_prices(prices: Prices, alerts: Sequence[str]) -> RoundPrices:
    return RoundPrices(
        unseen=prices.unseen,
        probabilities={name: float(chance) for name, chance in prices.probabilities.items()},
        bets={
            bet: BetPrice(
                ev=bet_price.ev,
                ev_exact="{}/{}".format(*bet_price.ev_exact.as_integer_ratio()),
                win_probability=bet_price.win_probability,
                variance=bet_price.variance,
            )
            for bet, bet_price in prices.bets.items()
        },
        alerts=tuple(alerts),
    )


def stake_advice(advice: Advice) -> StakeAdvice:
    return StakeAdvice(
        stakes={bet: stake / 100 for bet, stake in advice.stakes.items()},
        expected_profit=advice.expected_profit / 100,
        reason=advice.reason,
    )


def headline(table: Table, prices: Prices, alerts: Sequence[str]) -> str:
    """The positive bets, a positive tie first, or "No bet" and what the cheapest costs."""
    if not alerts:
        best = max(prices.bets, key=lambda bet: prices.bets[bet].ev)
        name, ev = table.bets[best].name, prices.bets[best].ev
        if ev > 0:
            return f"No bet. The best, {name} at {percent(ev)}, is closed or under the alert level."
        return f"No bet. The cheapest, {name}, costs {percent(-ev).lstrip('+')} of the stake."
    phrases = []
    if "tie" in alerts and prices.bets["tie"].ev > 0:
        tie = percent(prices.bets["tie"].ev)
        phrases.append(f"TIE IS POSITIVE: {tie} at {table.bets['tie'].payout_text}")
        alerts = [bet for bet in alerts if bet != "tie"]
    if alerts:
        positive = all(prices.bets[bet].ev > 0 for bet in alerts)
        listed = ", ".join(f"{table.bets[b].name} {percent(prices.bets[b].ev)}" for b in alerts[:4])
        listed += f" and {len(alerts) - 4} more" if len(alerts) > 4 else ""
        phrases.append(f"{'POSITIVE' if positive else 'Above the alert level'}: {listed}")
    return ". ".join(phrases)


def stakes_text(table: Table, stakes: Mapping[str, int]) -> str:
    return ", ".join(
        f"{format_money(stake)} on {table.bets[bet].name}" for bet, stake in stakes.items()
    )


def advice_text(
    table: Table, advice: Advice, prices: Prices | None, label: str = "Kelly", width: int = 10_000
) -> str:
    """The advice after `label`, with as much explanation as fits in `width` characters."""
    if not advice.stakes:
        words = f"{label}: no bet; {advice.reason}."
        return words if len(words) <= width else f"No bet: {advice.reason}."
    losing = [bet for bet in advice.stakes if prices and prices.bets[bet].ev < 0]
    explained = ", ".join(
        stakes_text(table, {bet: stake})
        + (f" ({_why_staked(table, advice, bet, losing)})" if bet in losing else "")
        for bet, stake in advice.stakes.items()
    )
    in_all = f"{counted(len(advice.stakes), 'stake')}, {format_money(sum(advice.stakes.values()))}"
    backed = {side_backed(table.bets[bet]) for bet in advice.stakes} - {0}
    sides = f" {sides_assumed(table)}" if len(backed) == (2 if table.both_sides else 1) else ""
    plain = stakes_text(table, advice.stakes)
    expected = format_money(advice.expected_profit, signed=True)
    for stakes, end in ((explained, sides), (plain, sides), (plain, ""), (f"{in_all} in all", "")):
        words = f"{label}: {stakes}; expected profit {expected}.{end}"
        if len(words) <= width:
            break
    return words


def sides_assumed(table: Table) -> str:
    if not table.both_sides:
        return "Kelly keeps to Banker or Player, as this table takes one side only."
    return (
        "Kelly assumes that Banker and Player may be bet together; if not, put both_sides = false "
        "in the table file."
    )


def _why_staked(table: Table, advice: Advice, bet: str, losing: Sequence[str]) -> str:
    """Why a losing bet is advised: the table requires it, or it hedges the others."""
    # Losing bets on both sides do the work of one main bet, so they are judged together.
    side = side_backed(table.bets[bet])
    judged = [bet, *(other for other in losing if side * side_backed(table.bets[other]) < 0)]
    others = {other: stake for other, stake in advice.stakes.items() if other not in judged}
    if not refusal(table, others, 1):
        return "a losing bet, as a hedge"
    less = {**advice.stakes, bet: advice.stakes[bet] - table.step}
    hedge = "" if refusal(table, less, 1) else ", raised as a hedge"
    has_main = any(table.bets[other].is_main for other in others)
    needs_main = any(table.bets[other].needs_main_bet for other in others)
    if table.bets[bet].is_main and needs_main and not has_main:
        return f"the compulsory main bet{hedge}"
    return f"a losing bet that the table's limits call for{hedge}"


def open_bets(table: Table, bets: Sequence[str], number: int) -> list[str]:
    """The subset of these bets that can still be placed in round `number`."""
    return [bet for bet in bets if is_open(table.bets[bet].last_round, number)]
