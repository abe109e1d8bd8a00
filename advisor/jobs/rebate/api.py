"""`run_rebate`: the best way to play a rebate on a trip's loss."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, log10, sqrt
from typing import Unpack

import numpy as np

from advisor import reports
from advisor.arrays import Floats
from advisor.errors import UsageError
from advisor.game.money import parse_percent
from advisor.game.rules import ROUND_CARDS
from advisor.game.stakes import least_stake
from advisor.game.table import Table
from advisor.jobs.base import provenance
from advisor.jobs.rebate.options import MAX_ROUNDS, RebateKeywords
from advisor.jobs.rebate.result import (
    MAX_TRIP_ROUNDS,
    AtMinimum,
    AtProfit,
    BetGain,
    PaysUpTo,
    RebateResult,
    Replay,
)
from advisor.jobs.rebate.stopping import (
    Prospects,
    QuitRule,
    RoundWager,
    Walk,
    best_rule,
    place_wager,
    rough_width,
)
from advisor.options import TableKeywords
from advisor.records.dealer import RESHUFFLED_ROUNDS
from advisor.settings import Number, Settings, command_line, flag, parsed, picked
from advisor.tables.load import choose_table

# --- What an offer is worth when it demands a minimum number of rounds

# An offer rarely still pays with a minimum of this many times its best trip's mean length.
_FIRST_HORIZON = 9
# Bounds on the size of the grid, and on its cells × moves × rounds.
_MOST_CELLS = 200_000
_MOST_WORK = 1e9


@dataclass(frozen=True, eq=False)
class Minimums:
    """The gain per trip in hundredths, for each minimum from 0 until none pays or MAX_ROUNDS."""

    gains: Mapping[str, Floats]  # on each of the terms of `PaysUpTo`, by its name
    is_exact: bool


def minimums(rule: QuitRule, asked: int) -> Minimums:
    usual = whole_trip(rule, 0).rounds.item()
    horizon = min(max(round(_FIRST_HORIZON * (usual + 1)), asked), MAX_ROUNDS)
    while (found := _up_to(rule, horizon)).gains["free_to_leave"][-1] > 0 and horizon < MAX_ROUNDS:
        horizon = min(2 * horizon, MAX_ROUNDS)
    return found


def _up_to(rule: QuitRule, horizon: int) -> Minimums:
    walk = _affordable_walk(rule, horizon)
    low, high = walk.reach(horizon)
    profits = walk.profits(np.arange(low, high + 1))
    # The future gain once the minimum is played: by following the quit points, or by quitting.
    to_come = np.array([rule.prospects(profits).gain(rule.wager), rule.rebate_at(profits)])

    chances, best = (profits == 0).astype(float), to_come[0]
    gains, free_to_leave = np.empty((horizon + 1, 2)), np.empty(horizon + 1)
    for rounds in range(horizon + 1):
        gains[rounds] = to_come @ chances + rounds * rule.wager.mean
        free_to_leave[rounds] = best[-low]
        chances = walk.moved(chances)
        # `best` is the future gain with this many rounds still required. Leaving now gains 0.
        best = np.maximum(walk.averaged(best) + rule.wager.mean, 0)
    by_terms = {"played_out": gains[:, 0], "fixed_rounds": gains[:, 1]}
    return Minimums(by_terms | {"free_to_leave": free_to_leave}, walk.is_exact)


def whole_trip(rule: QuitRule, min_rounds: int) -> Prospects:
    """The prospects of a trip that plays out the minimum and then follows the quit points."""
    if not min_rounds:
        return rule.prospects(np.zeros(1))
    walk = _affordable_walk(rule, min_rounds)
    low, high = walk.reach(min_rounds)
    cells, (steps, chances) = np.arange(low, high + 1), zip(*walk.moves, strict=True)
    # Many rounds are a power of one round's Fourier transform, on cells that wrap around.
    one_round = np.fft.rfft(np.bincount(np.mod(steps, len(cells)), chances, len(cells)))
    reached = np.fft.irfft(one_round**min_rounds, len(cells))[cells].clip(0)
    trip = Prospects(*(np.array(rule.prospects(walk.profits(cells))) @ reached)[:, None])
    return trip._replace(rounds=trip.rounds + min_rounds)


def _affordable_walk(rule: QuitRule, horizon: int) -> Walk:
    exact = Walk.of(rule.wager)
    low, high = exact.reach(horizon)
    cells = min(_MOST_CELLS, _MOST_WORK / (horizon * len(exact.moves)))
    if high - low <= cells:
        return exact
    # A coarser grid has twice the moves, so it gets half the cells.
    return Walk.of(rule.wager, 2 * (high - low) * exact.cell / cells)


# --- Compute the findings for a loss rebate on one wager

_POINTS_OF_A_CURVE = 300
# About one trip in 10,000 lasts more than this many times the mean length.
_LONG_TRIP = 8
# A replay gets enough trips for the gain to be this many standard errors, within a limit on shoes.
_STANDARD_ERRORS, _MOST_SHOES = 8, 200_000


def advise(table: Table, wager: RoundWager, share: float, min_rounds: int) -> RebateResult:
    _refuse_endless(table, wager, share)
    rule = best_rule(wager, share)
    by_minimum = minimums(rule, min_rounds)
    trip = whole_trip(rule, min_rounds)
    gain, rounds = trip.gain(wager).item(), trip.rounds.item()
    deviation = sqrt(max(trip.squared_result.item() - gain**2, 0))
    (bet, stake), *main = wager.stakes.items()
    is_on_grid = rule.walk.is_exact and by_minimum.is_exact
    chosen = BetGain(bet=bet, stake=stake / 100, gain=gain / 100, name=table.bets[bet].name)
    others, left_out = _other_bets(table, wager, share, min_rounds)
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
        gain_if_free_to_leave=float(by_minimum.gains["free_to_leave"][min_rounds]) / 100,
        stops_paying_at=_first_without_gain(by_minimum.gains["played_out"]),
        pays_up_to=_pays_up_to(by_minimum),
        percent=round(100 * share, 4),
        min_rounds=min_rounds,
        table=table.name,
        bet=bet,
        bet_name=chosen.name,
        by_bet=tuple(sorted([chosen, *others], key=lambda found: -found.gain)),
        bets_left_out=tuple(left_out),
        stake=stake / 100,
        main_stakes={name: amount / 100 for name, amount in main},
        exact=wager.is_exact and is_on_grid,
        notes=tuple(reports.rebate.notes(table, wager, is_on_grid)),
        replay=_replay(table, rule, gain, deviation) if gain > 0 and not min_rounds else None,
        by_profit=_by_profit(rule),
        by_minimum=_by_minimum(by_minimum, min_rounds),
    )


def _other_bets(
    table: Table, chosen: RoundWager, share: float, min_rounds: int
) -> tuple[list[BetGain], list[str]]:
    """Each other bet's gain at the nearest stake that it takes, and the ids of those refused."""
    (chosen_id, wanted), *_ = chosen.stakes.items()
    gains, left_out = [], []
    for bet in table.bets.values():
        if bet.id == chosen_id:
            continue
        least = least_stake(table, bet, alone=not bet.needs_main_bet)
        stake = min(max(wanted, least), bet.maximum // table.step * table.step)
        try:
            wager = place_wager(table, bet, stake)
            _refuse_endless(table, wager, share)
        except UsageError:
            left_out.append(bet.id)
            continue
        gain = whole_trip(best_rule(wager, share), min_rounds).gain(wager).item() / 100
        gains.append(BetGain(bet=bet.id, stake=stake / 100, gain=gain, name=bet.name))
    return gains, left_out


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
    firsts = {terms: _first_without_gain(gains) for terms, gains in found.gains.items()}
    # The last minimum that pays is the one before the first that does not. 0 and None stay.
    return PaysUpTo(**{terms: first and first - 1 for terms, first in firsts.items()})


def _replay(table: Table, rule: QuitRule, gain: float, deviation: float) -> Replay:
    """The settings of a backtest whose trips rarely run out of shoes, and never out of money."""
    last_round = min(table.bets[bet].last_round for bet in rule.wager.stakes)
    to_cut_card = (52 * table.decks - table.cut_card) / ROUND_CARDS
    rounds_a_shoe = max(min(RESHUFFLED_ROUNDS if table.reshuffles else to_cut_card, last_round), 1)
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
    free_to_leave = found.gains["free_to_leave"]
    last = _first_without_gain(free_to_leave)
    last = len(free_to_leave) - 1 if last is None else max(last, asked)
    return tuple(
        AtMinimum(
            min_rounds=rounds,
            **{terms: float(gains[rounds]) / 100 for terms, gains in found.gains.items()},
        )
        for rounds in _thinned(0, last, asked)
    )


# --- From the options to the advice, and the backtest that plays it


def run_rebate(percent: Number, **options: Unpack[RebateKeywords]) -> RebateResult:
    """When to quit, and what a trip gains, if this percentage of its loss is given back.

    `stake` defaults to 1, or to the least that the table takes if that is more.
    """
    settings, table = Settings(RebateKeywords, options), choose_table(options)
    wager = place_wager(table, parsed("bet", table.bet, settings["bet"].lower()), settings["stake"])
    result = advise(table, wager, float(parse_percent(percent)), settings["min_rounds"])
    return replace(
        result,
        backtest_command=_backtest_command(result, options),
        provenance=provenance(table, None, {"Method": "Optimal stopping; nothing is simulated"}),
    )


def _backtest_command(found: RebateResult, options: Mapping[str, object]) -> str | None:
    """None too if the table was given as an object, which a command cannot name."""
    if not found.replay or not isinstance(options.get("table") or "", str | os.PathLike):
        return None
    mains = "".join(f",main={main}" for main in found.main_stakes)
    settings = {
        "simulate": found.replay.shoes,
        "trip_shoes": found.replay.trip_shoes,
        "strategy": f"flat:bet={found.bet}{mains}",
        "unit": _number(found.stake),
        "bankroll": found.replay.bankroll,
        "stop_loss": _number(found.quit_at_loss),
        "win_goal": _number(found.quit_at_win),
        "loss_rebate": _number(found.percent),
        **dict(sorted(picked(options, TableKeywords).items())),
    }
    words = ["backtest"]
    for name, value in settings.items():
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [flag(name), str(item)]
    return command_line(words)


def _number(value: float) -> str:
    return f"{value:.4f}".rstrip("0").removesuffix(".")
