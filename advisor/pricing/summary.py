"""Prices and Kelly advice as results and as sentences, the same wherever they are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from advisor.game.money import format_money
from advisor.game.stakes import is_open, refusal
from advisor.game.table import Table
from advisor.pricing.kelly import Advice
from advisor.pricing.prices import Prices
from advisor.results import Result

# --- The prices of one round, and the stakes advised on them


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


# --- Prices in words and as results, the same wherever they are shown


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


def advice_text(table: Table, advice: Advice, prices: Prices | None, label: str = "Kelly") -> str:
    """The advice as a sentence that starts with `label`. With `prices`, it explains losing bets."""
    if not advice.stakes:
        return f"{label}: no bet; {advice.reason}."
    expected = format_money(advice.expected_profit, signed=True)
    stakes = ", ".join(
        stakes_text(table, {bet: stake})
        + (f" ({_why_staked(table, advice, bet)})" if prices and prices.bets[bet].ev < 0 else "")
        for bet, stake in advice.stakes.items()
    )
    return f"{label}: {stakes}; expected profit {expected}."


def _why_staked(table: Table, advice: Advice, losing: str) -> str:
    """Why a losing bet is advised: the table requires it, or it hedges the others."""
    others = {bet: stake for bet, stake in advice.stakes.items() if bet != losing}
    if not refusal(table, others, 1):
        return "a losing bet, as a hedge"
    less = {**others, losing: advice.stakes[losing] - table.step}
    hedge = "" if refusal(table, less, 1) else ", raised as a hedge"
    has_main = any(table.bets[bet].is_main for bet in others)
    needs_main = any(table.bets[bet].needs_main_bet for bet in others)
    if table.bets[losing].is_main and needs_main and not has_main:
        return f"the compulsory main bet{hedge}"
    return f"a losing bet that the table's limits call for{hedge}"


def open_bets(table: Table, bets: Sequence[str], number: int) -> list[str]:
    """The subset of these bets that can still be placed in round `number`."""
    return [bet for bet in bets if is_open(table.bets[bet].last_round, number)]
