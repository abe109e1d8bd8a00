"""The expected units that a way of betting earns. No bet is settled, so there is no luck."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Mask
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments, desirability, share_of
from advisor.game.bets import Bet
from advisor.game.limits import is_open
from advisor.game.states import States
from advisor.game.table import Table
from advisor.jobs.study.dealing import DealtShoes, always_defined, mean_per_shoe
from advisor.odds.batch import BatchPricer
from advisor.results import Estimate


class PlayFigures(TypedDict):
    """The fields of a `Play`."""

    frequency: Estimate
    average_ev: Estimate | None
    units_per_shoe: Estimate
    units_per_100_rounds: Estimate
    desirability_index: Estimate | None
    shoes_with_a_bet: Estimate


def is_worth_betting(bet: Bet, number: NDArray[Any], ev: Floats) -> Mask:
    """The rounds in which perfect play makes this bet, considered alone."""
    worth_it: Mask = is_open(bet.last_round, number) & (ev > 0)
    return worth_it


def mean_squares(pricer: BatchPricer, states: States, wanted: Mask) -> Floats:
    """The mean square of one unit's profit on the pricer's one bet; 0 where it is not wanted."""
    squares = np.zeros(len(states))
    if wanted.any():
        squares[wanted] = pricer.square(states[wanted])[:, 0]
    return squares


def play_columns(
    dealt: DealtShoes, units: NDArray[Any], ev: Floats, squares: Floats
) -> dict[str, Floats]:
    """Each shoe's sums from staking these units."""
    bets = dealt.per_shoe(units > 0)
    return dealt.shoes_and_rounds() | {
        "bets": bets,
        "staked": dealt.per_shoe(units),
        "shoes_with_a_bet": np.minimum(bets, 1),
        "ev": dealt.per_shoe(ev * units),
        "squares": dealt.per_shoe(squares * units * units),
    }


def play_figures(moments: Moments) -> PlayFigures:
    """The figures of a play, from the moments of `play_columns`."""
    return PlayFigures(
        frequency=always_defined(moments, lambda sums: sums["bets"] / sums["rounds"]),
        average_ev=moments.ratio("ev", "staked"),
        units_per_shoe=mean_per_shoe(moments, "ev"),
        units_per_100_rounds=always_defined(
            moments, lambda sums: 100 * sums["ev"] / sums["rounds"]
        ),
        desirability_index=moments.estimate(
            lambda sums: desirability(sums["ev"], sums["squares"], sums["rounds"])
        ),
        shoes_with_a_bet=mean_per_shoe(moments, "shoes_with_a_bet"),
    )


def shoes_with_a_positive(table: Table, bet_id: str, source: Source) -> Estimate:
    """The share of simulated shoes in which this bet is ever positive, without a whole study."""
    bet = table.bet(bet_id)
    pricer, found = BatchPricer(table, [bet]), 0
    for batch in source.pieces():
        dealt = DealtShoes(table, batch, suits=pricer.needs_suits)
        positive = is_worth_betting(bet, dealt.number, pricer.ev(dealt.states)[:, 0])
        found += int(np.count_nonzero(dealt.per_shoe(positive)))
    return share_of(found, len(source))
