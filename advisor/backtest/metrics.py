"""A strategy's figures. The terminal, the JSON and the page all show these same ones."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from advisor.backtest.run import Contender
from advisor.backtest.tally import Tally
from advisor.execution.statistics import desirability, quantile_ranks, share_of
from advisor.ledger.kernel import NO_LIMIT, REASONS, STOPS
from advisor.ledger.terms import Recorded

Figures = dict[str, Any]

PERCENTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True)
class Pace:
    rounds_an_hour: int = 80
    risk: float = 0.05


def figures(contender: Contender, tally: Tally, record: Recorded, pace: Pace) -> Figures:
    (plan, staking), moments, counts = contender, tally.moments, tally.counts
    profit, expected, trips = tally.total("profit"), moments["expected"], counts["trips"]
    rounds, spread = int(moments["rounds"]), sqrt(moments["variance"])
    found: Figures = {
        "name": plan.spec,
        "parameters": dict(plan.parameters),
        "bets": tally.total("bets"),
        "wagered": tally.total("wagered") / 100,
        "profit": profit / 100,
        "expected_profit": expected / 100,
        "final_bankroll": (staking.bankroll * trips + profit) / (100 * trips),
        "max_drawdown": tally.most["max_drawdown"] / 100,
        "rounds_played": rounds,
        "stopped_because": STOPS[tally.last_account["stopped"]] if trips == 1 else None,
        "ruined": counts["ruined"] > 0,
        "shoes_played": int(moments["shoes"]),
        "wins": tally.total("wins"),
        "standard_deviation": spread / 100,
        "luck": (profit - expected) / spread if spread else None,
        "bet_frequency": counts["rounds_bet"] / rounds if rounds else 0.0,
        "largest_stake": tally.most["stake"] / 100,
        "longest_losing_run": tally.most["longest_losing_run"],
        "commission": counts["commission"] / 100,
        "rebate": counts["rebate"] / 100,
        "adjusted_stakes": {reason: counts[reason] for reason in REASONS if counts[reason]},
        **_rates(tally, staking.unit, pace),
        **_worth(tally),
        "by_bet": _by_bet(tally),
        "stopped_at": _stopped_at(tally, record) if trips == 1 else None,
        "trips": _trips(tally, pace.risk) if trips > 1 else None,
    }
    return found


def _rates(tally: Tally, unit: int, pace: Pace) -> Figures:
    moments, found, intervals = tally.moments, {}, {}
    rates = {
        "return_on_staked": ("staked", 1.0),
        "units_per_shoe": ("shoes", 1 / unit),
        "units_per_hour": ("rounds", pace.rounds_an_hour / unit),
    }
    for name, (per, times) in rates.items():
        real = moments.ratio("profit", per, times)
        if real is not None and real.error is not None:
            # A sample that has not yet met the rare big win or loss understates the spread.
            known = times * sqrt(moments["variance"]) / moments[per]
            real = moments.with_interval(real.value, max(real.error, known))
        for key, estimate in (
            (name, real),
            (f"expected_{name}", moments.ratio("expected", per, times)),
        ):
            found[key], intervals[key] = estimate, None if estimate is None else estimate.interval
    unit_name = "trip" if tally.keeping.trips_are_units else "shoe"
    return {**found, "intervals": intervals, "interval_unit": unit_name}


def _worth(tally: Tally) -> Figures:
    moments = tally.moments
    if not moments["variance"]:
        return dict.fromkeys(("desirability_index", "score", "n0"))
    squares = moments["variance"] + tally.expected_squares
    index = float(desirability(moments["expected"], squares, moments["rounds"]))
    return {
        "desirability_index": index,
        "score": index**2 if index > 0 else None,
        "n0": (1000 / index) ** 2 if abs(index) > 1e-9 else None,
    }


def _by_bet(tally: Tally) -> Figures:
    return {
        bet: {
            "bets": sums["bets"],
            "wagered": sums["wagered"] / 100,
            "profit": sums["profit"] / 100,
            "expected_profit": float(tally.expected_by_bet[column]) / 100,
        }
        for column, bet in enumerate(tally.bets)
        if (sums := tally.of_bet(column))["bets"]
    }


def _stopped_at(tally: Tally, record: Recorded) -> Figures | None:
    account = tally.last_account
    if not account["stopped"]:
        return None
    return {
        "shoe": record.shoe_name(int(account["stopped_in_shoe"])),
        "round": int(account["stopped_at_round"]),
        "unpaid_stake": int(account["unpaid"]) / 100 or None,
    }


def _trips(tally: Tally, risk: float) -> Figures:
    counts, trips = tally.counts, tally.counts["trips"]
    found: Figures = {
        "count": trips,
        "ahead": counts["ahead"] / trips,
        "ahead_interval": share_of(counts["ahead"], trips).interval,
        "risk_of_ruin": counts["ruined"] / trips,
        "risk_of_ruin_interval": share_of(counts["ruined"], trips).interval,
        "stopped": {str(stop): counts[str(stop)] / trips for stop in STOPS[1:]},
    }
    if not tally.trips:
        return found
    each = np.concatenate(tally.trips)
    finals = np.percentile(each["bankroll"], PERCENTILES, method="inverted_cdf") / 100
    needed = np.sort(each["needed"])

    def at(rank: int) -> float | None:
        known = not tally.reads_bankroll and 0 <= rank < trips and needed[rank] < NO_LIMIT
        return int(needed[rank]) / 100 if known and trips * risk >= 1 else None

    middle, low, high = map(at, quantile_ranks(trips, 1 - risk))
    return found | {
        "final_bankroll_percentiles": dict(
            zip(map(str, PERCENTILES), finals.tolist(), strict=True)
        ),
        "risk": risk,
        "bankroll_needed": middle,
        "bankroll_needed_interval": None if middle is None else [low, high],
    }
