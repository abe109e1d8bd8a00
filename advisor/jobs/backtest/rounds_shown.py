"""Play one shoe of a backtest again, a round at a time, and note all that a strategy does."""

from collections.abc import Iterator, Sequence

import numpy as np

from advisor.execution.sources import Source
from advisor.game.rules import WINNERS
from advisor.game.stakes import RESULTS
from advisor.jobs.backtest.result import ShownPlay, ShownRound, ShownShoe
from advisor.jobs.backtest.run import Contender, Job
from advisor.ledger.bettor import Bettor
from advisor.ledger.kernel import IN_MONEY, MODES, PAPER, REAL, REASONS, result_of_pick
from advisor.ledger.priced import PricedRounds
from advisor.strategy.history import TOTALS, UNKNOWN, by_result
from advisor.strategy.protocol import PlayContext, Strategy, pricer_for


def replay_shoe(job: Job, source: Source, shoe: int, contenders: Sequence[Contender]) -> ShownShoe:
    """Replay one shoe. Its trip's earlier shoes are played first, for the bankroll and step."""
    first = shoe - (shoe - source.first) % (job.trip_shoes or len(source))
    earlier = source.part(first, shoe)
    work = earlier.estimated_rounds(job.table) * len(contenders)
    strategies = [contender.strategy for contender in job.contenders]
    pricer = pricer_for(job.table, strategies, job.left_out, job_rounds=work)
    bettors = [
        Bettor(strategy.staker(PlayContext(pricer, staking.unit, job.record)), pricer, staking)
        for strategy, staking in contenders
    ]
    for batch in earlier.pieces():
        if all(bettor.account["stopped"] for bettor in bettors):
            break
        priced = pricer.price(batch.rounds(job.table))
        for bettor in bettors:
            bettor.play(priced, np.zeros(len(priced), np.int64), valued=False)
    priced = pricer.price(source.part(shoe, shoe + 1).rounds(job.table))
    plays = (
        ShownPlay(
            name=contender.strategy.spec,
            opening_balance=int(bettor.account["bankroll"]) / 100,
            rounds=tuple(_shown_rounds(contender.strategy, bettor, priced)),
        )
        for contender, bettor in zip(contenders, bettors, strict=True)
    )
    return ShownShoe(shoe=job.record.shoe_name(shoe), strategies=tuple(plays))


def _shown_rounds(strategy: Strategy, bettor: Bettor, priced: PricedRounds) -> Iterator[ShownRound]:
    trip, opening = np.zeros(len(priced), np.int64), int(bettor.account["bankroll"])
    chooser, sizing = strategy.pick, bettor.staker.sizing
    rules, known = chooser.rule_names(priced), None
    # Python's picks, and those of steps, are known only from the stakes requested: perhaps money.
    parts = bettor.staking.unit if sizing.progression == IN_MONEY else sizing.parts
    if not (chooser.traits.runs_user_code or sizing.sides):
        known, parts = chooser.units(priced), chooser.parts
    totals = [by_result(side)[priced.rounds.result].tolist() for side in TOTALS.T]
    for row in range(len(priced)):
        mode, place = bettor.approach(int(priced.shoe[row]))
        mode = PAPER if priced.rounds.joined[row] else mode
        played = bettor.play(priced, trip, range(row, row + 1), valued=False)
        log, balance = played.rounds[row], int(bettor.account["bankroll"])
        stakes = {priced.bets[e["bet"]]: int(e["stake"]) / 100 for e in played.entries}
        step, side = strategy.size.step_at(place)
        picked = played.wanted if known is None else known
        pick = {
            bet: n / parts for bet, n in zip(priced.bets, picked[row].tolist(), strict=True) if n
        }
        result = RESULTS[log["result"]] if stakes else None
        is_in_play = bool(log["age"]) and mode in (REAL, PAPER)
        if is_in_play and mode == PAPER and pick:
            result = RESULTS[result_of_pick(bettor.pricer.lines, picked, priced.decided, row)]
        shown_mode = "no_pick" if is_in_play and not pick else MODES[mode]
        player, banker = (None if side[row] == UNKNOWN else side[row] for side in totals)
        yield ShownRound(
            round=int(priced.number[row]),
            winner=WINNERS[priced.winner[row]],
            player_total=player,
            banker_total=banker,
            pick=pick if is_in_play else {},
            rule=(side or rules[row]) if is_in_play else None,
            step=step if is_in_play else None,
            mode=shown_mode if log["age"] else "trip_over",
            stakes=stakes,
            adjusted=tuple(REASONS[reason] for reason in np.flatnonzero(played.reasons)),
            result=result,
            profit=int(log["profit"]) / 100,
            shoe_profit=(balance - opening) / 100,
            balance=balance / 100,
        )
