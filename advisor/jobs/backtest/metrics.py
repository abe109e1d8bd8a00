"""A strategy's figures. The terminal, the JSON and the page all show these same ones."""

from collections.abc import Iterator
from functools import partial
from itertools import repeat
from math import sqrt

import numpy as np

from advisor import reports
from advisor.execution.sources import Sample
from advisor.execution.statistics import desirability, quantile_ranks, share_of
from advisor.jobs.backtest.intervals import expected_rate, real_rate
from advisor.jobs.backtest.other_players import other_players
from advisor.jobs.backtest.result import BetTotals, StoppedAt, StrategyFigures, Trips, Verdict
from advisor.jobs.backtest.run import Contender, Job, Tallied
from advisor.jobs.backtest.tally import Tally
from advisor.jobs.backtest.verdict import judge
from advisor.ledger.bettor import RecordFacts
from advisor.ledger.kernel import NO_LIMIT, OUT_OF_ROUNDS, REASONS, STOPS
from advisor.results import Estimate

PERCENTILES = (5, 25, 50, 75, 95)
# With fewer than these, real profit says little.
_ENOUGH_SHOES, _ENOUGH_WINS = 1000, 30


def strategy_figures(
    job: Job, sample: Sample, tallied: Tallied, *, replay: bool = True
) -> list[StrategyFigures]:
    """`sample` holds the shoes that were played. `replay` simulates other players."""
    pricer, tallies, dealt = job.pricer(), tallied.tallies, tallied.rounds
    everyone = other_players(job, sample.source, tallies, dealt) if replay else repeat(None)
    return [
        _figures(job, contender, tally, judge(contender, tally, pricer, others, sample), dealt)
        for contender, tally, others in zip(job.contenders, tallies, everyone, strict=False)
    ]


def _figures(
    job: Job, contender: Contender, tally: Tally, verdict: Verdict, dealt: int
) -> StrategyFigures:
    """`dealt` is how many rounds were open to the strategy, played or not."""
    (strategy, staking), moments, counts = contender, tally.moments, tally.counts
    from_stakes, expected, trips = tally.total("profit"), moments["expected"], counts["trips"]
    profit = from_stakes + counts["loss_rebate"]
    rounds, spread = int(moments["rounds"]), sqrt(moments["variance"])
    squares, luck = moments["variance"] + tally.expected_squares, verdict.luck
    index = float(desirability(expected, squares, rounds)) if spread else None
    hourly = job.rounds_per_hour / staking.unit
    stop, adjustments = _stopped_at(tally, job.record), tuple(_adjustments(job, contender, tally))
    real = partial(real_rate, moments, variance=moments["variance"])
    worth = partial(expected_rate, contender, tally, "expected")
    return StrategyFigures(
        name=strategy.spec,
        parameters=dict(strategy.parameters),
        bets=tally.total("bets"),
        wins=counts["won"],
        losses=counts["lost"],
        pushes=counts["pushed"],
        wagered=tally.total("wagered") / 100,
        profit=profit / 100,
        expected_profit=expected / 100,
        final_bankroll=(staking.bankroll * trips + profit) / (100 * trips),
        max_drawdown=tally.most["max_drawdown"] / 100,
        rounds_played=rounds,
        shoes_played=int(moments["shoes"]),
        stopped_because=STOPS[tally.last_account["stopped"]] if trips == 1 else None,
        stopped_at=stop,
        ruined=counts["ruined"] > 0,
        standard_deviation=spread / 100,
        luck=(from_stakes - expected) / spread if spread else None,
        chance_of_worse=share_of(round(luck.worse * luck.players), luck.players)
        if luck.players
        else Estimate(luck.worse),
        bet_frequency=counts["rounds_bet"] / rounds if rounds else 0.0,
        largest_stake=tally.most["stake"] / 100,
        longest_losing_run=tally.most["longest_losing_run"],
        commission=counts["commission"] / 100,
        rebate=counts["rebate"] / 100,
        loss_rebate=counts["loss_rebate"] / 100,
        adjusted_stakes={reason: counts[reason] for reason in REASONS if counts[reason]},
        return_on_staked=real("staked", 1.0),
        expected_return_on_staked=worth("staked", 1.0),
        units_per_shoe=real("shoes", 1 / staking.unit),
        expected_units_per_shoe=worth("shoes", 1 / staking.unit),
        units_per_hour=real("rounds", hourly),
        expected_units_per_hour=worth("rounds", hourly),
        interval_unit="trip" if tally.detail.by_trip else "shoe",
        desirability_index=index,
        score=index**2 if index is not None and index > 0 else None,
        n0=(1000 / index) ** 2 if index is not None and abs(index) > 1e-9 else None,
        by_bet=_by_bet(tally),
        trips=trip_figures(tally, job.risk) if trips > 1 else None,
        small_sample=moments["shoes"] < _ENOUGH_SHOES or counts["won"] < _ENOUGH_WINS,
        remarks=(*_endings(tally, stop, dealt), *adjustments),
        adjustments=adjustments,
        judgement=verdict,
    )


def _by_bet(tally: Tally) -> dict[str, BetTotals]:
    return {
        bet: BetTotals(
            bets=sums["bets"],
            wagered=sums["wagered"] / 100,
            profit=sums["profit"] / 100,
            expected_profit=float(expected) / 100,
        )
        for bet, sums, expected in zip(tally.bets, tally.by_bet, tally.expected_by_bet, strict=True)
        if sums["bets"]
    }


def _stopped_at(tally: Tally, record: RecordFacts) -> StoppedAt | None:
    account = tally.last_account
    if tally.counts["trips"] > 1 or not account["stopped"]:
        return None
    return StoppedAt(
        shoe=record.shoe_name(int(account["stopped_in_shoe"])),
        round=int(account["stopped_at_round"]),
        unpaid_stake=int(account["unpaid"]) / 100 or None,
    )


def trip_figures(tally: Tally, risk: float) -> Trips:
    counts, trips = tally.counts, tally.counts["trips"]
    percentiles = needed = None
    if tally.trips:
        endings = np.concatenate(tally.trips)
        finals = bankroll_percentiles(endings["bankroll"])
        percentiles = dict(zip(map(str, PERCENTILES), finals.tolist(), strict=True))
        if not tally.read_bankroll and trips * risk >= 1:
            needed = _bankroll_needed(np.sort(endings["needed"]), risk)
    # A loss rebate narrows the spread of a trip's result, by at most its own share.
    variance = tally.moments["variance"] * float(1 - tally.staking.loss_rebate) ** 2
    mean_profit = real_rate(tally.trip_moments, "trips", 1 / 100, variance)
    assert mean_profit is not None
    without_goal = trips - counts["win_goal"]
    return Trips(
        count=trips,
        ahead=share_of(counts["ahead"], trips),
        risk_of_ruin=share_of(counts["ruined"], trips),
        stopped={str(stop): counts[str(stop)] / trips for stop in STOPS[1:]},
        mean_profit=mean_profit,
        mean_expected_profit=tally.moments["expected"] / trips / 100,
        mean_profit_without_goal=counts["profit_without_goal"] / without_goal / 100
        if without_goal and tally.staking.win_goal
        else None,
        final_bankroll_percentiles=percentiles,
        risk=risk,
        bankroll_needed=needed,
    )


def bankroll_percentiles(by_trip: np.ndarray) -> np.ndarray:
    """The bankrolls at PERCENTILES, in money. Each is an actual trip's, never interpolated."""
    return np.asarray(np.percentile(by_trip, PERCENTILES, axis=0, method="inverted_cdf") / 100)


def _bankroll_needed(in_order: np.ndarray, risk: float) -> Estimate | None:
    middle, low, high = (
        int(in_order[rank]) / 100
        if 0 <= rank < len(in_order) and in_order[rank] < NO_LIMIT
        else None
        for rank in quantile_ranks(len(in_order), 1 - risk)
    )
    return None if middle is None else Estimate(middle, interval=(low, high))


def _endings(tally: Tally, stop: StoppedAt | None, dealt: int) -> Iterator[str]:
    counts, account = tally.counts, tally.last_account
    if stop:
        # A round whose stake could not be paid was reached, but not played.
        at = int(account["rounds"]) + (stop.unpaid_stake is not None)
        run = int(account["losing_run"])
        yield reports.backtest.stopped_early(
            str(STOPS[account["stopped"]]),
            f"round {at:,} of {dealt:,} (shoe {stop.shoe}, round {stop.round})",
            int(account["bankroll"]) / 100,
            int(account["peak"]) / 100,
            stop.unpaid_stake,
            run,
            [stake / 100 for stake in tally.last_losses[::-1][:run][::-1]],
        )
    elif tally.total("bets") and any(counts[str(stop)] for stop in STOPS[1:OUT_OF_ROUNDS]):
        yield reports.backtest.trips_ended(counts["trips"], counts)


def _adjustments(job: Job, contender: Contender, tally: Tally) -> Iterator[str]:
    table, counts = job.table, tally.counts
    least = min(table.bets[bet].minimum for bet in contender.strategy.bets(table))
    minimums = {"below_table_minimum": table.minimum / 100}
    if contender.staking.unit < least:
        minimums["below_minimum"] = least / 100
    for reason in REASONS:
        if counts[reason]:
            yield reports.backtest.stakes_adjusted(reason, counts[reason], minimums.get(reason))
