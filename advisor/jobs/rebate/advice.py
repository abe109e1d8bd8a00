"""Compute the findings for a loss rebate on one wager."""

from collections.abc import Sequence
from math import ceil, floor, log10, sqrt

import numpy as np

from advisor import reports
from advisor.arrays import Floats
from advisor.errors import UsageError
from advisor.game.rules import ROUND_CARDS
from advisor.game.table import Table
from advisor.jobs.rebate.minimums import Minimums, minimums
from advisor.jobs.rebate.result import (
    MAX_TRIP_ROUNDS,
    AtMinimum,
    AtProfit,
    PaysUpTo,
    RebateResult,
    Replay,
)
from advisor.jobs.rebate.stopping import QuitRule, best_rule, rough_width
from advisor.jobs.rebate.wager import RoundWager

_POINTS_OF_A_CURVE = 300
# About one trip in 10,000 lasts more than this many times the mean length.
_LONG_TRIP = 8
# A replay gets enough trips for the gain to be this many standard errors, within a limit on shoes.
_STANDARD_ERRORS, _MOST_SHOES = 8, 200_000


def advise(table: Table, wager: RoundWager, share: float, min_rounds: int) -> RebateResult:
    _refuse_endless(table, wager, share)
    rule = best_rule(wager, share)
    by_minimum = minimums(rule, min_rounds)
    trip = by_minimum.asked if min_rounds else rule.prospects(np.zeros(1))
    gain, rounds = trip.gain(wager).item(), trip.rounds.item()
    deviation = sqrt(max(trip.squared_result.item() - gain**2, 0))
    (bet, stake), *main = wager.stakes.items()
    is_on_grid = rule.walk.is_exact and by_minimum.is_exact
    return RebateResult(
        gain=gain / 100,
        quit_at_loss=round(-rule.low * rule.walk.cell) / 100,
        quit_at_win=round(rule.high * rule.walk.cell) / 100,
        rounds=rounds,
        chance_of_win=trip.ends_ahead.item(),
        chance_of_loss=trip.ends_behind.item(),
        expected_rebate=trip.rebate.item() / 100,
        expected_profit=wager.mean * rounds / 100 + 0.0,
        standard_deviation=deviation / 100,
        gain_if_free_to_leave=float(by_minimum.free_to_leave[min_rounds]) / 100,
        stops_paying_at=_first_without_gain(by_minimum.played_out),
        pays_up_to=_pays_up_to(by_minimum),
        percent=round(100 * share, 4),
        min_rounds=min_rounds,
        table=table.name,
        bet=bet,
        bet_name=table.bets[bet].name,
        stake=stake / 100,
        main_stakes={name: amount / 100 for name, amount in main},
        exact=wager.is_exact and is_on_grid,
        notes=_notes(table, wager, is_on_grid),
        replay=_replay(table, rule, gain, deviation) if gain > 0 and not min_rounds else None,
        by_profit=_by_profit(rule),
        by_minimum=_by_minimum(by_minimum, min_rounds),
    )


def _refuse_endless(table: Table, wager: RoundWager, share: float) -> None:
    name = table.bets[next(iter(wager.stakes))].name
    if wager.mean >= 0:
        raise UsageError(
            f"On these terms {name} has no house edge, so there is no best time to quit: more "
            "play never costs. `baccarat odds` gives its edge, and `baccarat backtest` plays it."
        )
    if share == 1:
        raise UsageError(
            "With every loss given back there is no best time to quit. Use a percentage below 100."
        )
    # A Brownian motion takes this long to leave such a range from its middle.
    if rough_width(wager, share) > 2 * wager.deviation * sqrt(MAX_TRIP_ROUNDS):
        raise UsageError(
            f"The house edge on {name} is so small beside this rebate that the best trip would "
            f"last over {MAX_TRIP_ROUNDS:,} rounds, which is the limit. Check the terms."
        )


def _first_without_gain(gains: Floats) -> int | None:
    """The first minimum from which the offer no longer pays, or None if the last one still does."""
    paying = np.flatnonzero(gains > 0)
    first = int(paying[-1]) + 1 if len(paying) else 0
    return first if first < len(gains) else None


def _pays_up_to(found: Minimums) -> PaysUpTo:
    played_out, fixed, free_to_leave = (
        None if (first := _first_without_gain(gains)) is None else max(first - 1, 0)
        for gains in (found.played_out, found.fixed, found.free_to_leave)
    )
    return PaysUpTo(played_out=played_out, fixed_rounds=fixed, free_to_leave=free_to_leave)


def _notes(table: Table, wager: RoundWager, is_on_grid: bool) -> tuple[str, ...]:
    bet, *mains = (table.bets[bet_id] for bet_id in wager.stakes)
    notes: list[str] = [
        reports.rebate.main_bet_added(main.name, wager.stakes[main.id] / 100) for main in mains
    ]
    if bet.closes_after_round:
        notes.append(reports.rebate.bet_closes(bet.name, bet.closes_after_round))
    if not wager.is_exact:
        notes.append(reports.rebate.bets_taken_apart())
    if not is_on_grid:
        notes.append(reports.rebate.coarse_grid())
    return tuple(notes)


def _replay(table: Table, rule: QuitRule, gain: float, deviation: float) -> Replay:
    """The settings of a backtest whose trips rarely run out of shoes, and never out of money."""
    last_round = min(table.bets[bet].last_round for bet in rule.wager.stakes)
    rounds_a_shoe = max(min((52 * table.decks - table.cut_card) / ROUND_CARDS, last_round), 1)
    longest_mean = rule.prospects(_profits_inside(rule)).rounds.max()
    trip_shoes = ceil(_LONG_TRIP * longest_mean / rounds_a_shoe)
    trips = min(_rounded_up((_STANDARD_ERRORS * deviation / gain) ** 2), _MOST_SHOES // trip_shoes)
    at_risk = -rule.low * rule.walk.cell + sum(rule.wager.stakes.values())
    return Replay(
        shoes=max(trips, 1) * trip_shoes, trip_shoes=trip_shoes, bankroll=_rounded_up(at_risk / 100)
    )


def _rounded_up(number: float) -> int:
    """Round up to one significant figure."""
    unit = int(10 ** max(floor(log10(number)), 0))
    return ceil(number / unit) * unit


def _thinned(first: int, last: int, *kept: int) -> Sequence[int]:
    """Enough integers from this range to draw a curve, including those in `kept`."""
    spread = np.linspace(first, last, _POINTS_OF_A_CURVE).round().astype(int).tolist()
    return sorted({*spread, *kept})


def _profits_inside(rule: QuitRule) -> Floats:
    return rule.walk.profits(np.array(_thinned(rule.low, rule.high, 0)))


def _by_profit(rule: QuitRule) -> tuple[AtProfit, ...]:
    profits = _profits_inside(rule)
    prospects = rule.prospects(profits)
    lead = prospects.gain(rule.wager) - rule.rebate_at(profits)
    columns = np.array([profits / 100, lead / 100, prospects.ends_ahead, prospects.rounds])
    return tuple(
        AtProfit(profit=profit, worth_of_playing_on=worth, chance_of_win=chance, rounds=rounds)
        for profit, worth, chance, rounds in columns.T.tolist()
    )


def _by_minimum(found: Minimums, asked: int) -> tuple[AtMinimum, ...]:
    last = _first_without_gain(found.free_to_leave)
    return tuple(
        AtMinimum(
            min_rounds=rounds,
            played_out=float(found.played_out[rounds]) / 100,
            fixed_rounds=float(found.fixed[rounds]) / 100,
            free_to_leave=float(found.free_to_leave[rounds]) / 100,
        )
        for rounds in _thinned(0, len(found.fixed) - 1 if last is None else max(last, asked), asked)
    )
