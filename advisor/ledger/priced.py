"""Rounds with their prices: computed once, and shared by every strategy of a run."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Indices, Integers, Mask
from advisor.game.bets import Bet
from advisor.game.limits import limit_records
from advisor.game.rounds import Rounds
from advisor.game.settlement import line_records, settle
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.batch import BatchPricer, ChancesByGroup
from advisor.odds.groups import BetGroup

_MOST_PROFITS = 200


@dataclass(frozen=True, eq=False)
class PricedRounds:
    """One row per round, whole shoes only. Columns of `ev` and `decided` follow
    `RoundPricer.bets`.
    """

    bets: tuple[str, ...]
    rounds: Rounds
    shoe: Integers
    number: Integers
    winner: NDArray[np.int8]
    states: States
    offered: Mask
    decided: NDArray[np.int8]  # the line that settled each bet
    pricer: BatchPricer
    chances: ChancesByGroup = field(default_factory=dict)  # of groups computed for every round
    ready_ev: Floats | None = None  # set if `ev` was computed in advance

    def __len__(self) -> int:
        return len(self.shoe)

    @cached_property
    def ev(self) -> Floats:
        """The ev by round and bet. For a few rounds, `ev_of` is cheaper."""
        return self.pricer.ev(self.states, self.chances) if self.ready_ev is None else self.ready_ev

    def ev_of(self, rows: Indices) -> Floats:
        """The ev by bet in these rounds only."""
        if self.ready_ev is not None or self.chances:
            return self.ev[rows]
        return self.pricer.ev(self.states[rows])

    @cached_property
    def shoe_starts(self) -> Indices:
        return np.flatnonzero(np.diff(self.shoe, prepend=-1))


class RoundPricer:
    """The bets that some strategies may make at a table, ready to price and to settle."""

    def __init__(
        self,
        table: Table,
        bets: Collection[str],
        *,
        thresholds: Iterable[float] = (),
        left_out: Iterable[str] = (),
        reads_prices: bool = True,
        bets_seldom: bool = False,
        job_rounds: int = 0,
    ) -> None:
        """Prices are exact at zero and at each threshold. Bets `left_out` are never offered.

        `reads_prices` has every round priced beforehand, for strategies that depend on the prices.
        `bets_seldom` says that most rounds will have no stake, and so need no chances to value it.
        `job_rounds` is how many rounds the whole job plays. A long job may use compiled loops.
        """
        self._reads_prices, self._bets_seldom = reads_prices, bets_seldom
        self.table, self.left_out, self.job_rounds = table, frozenset(left_out), job_rounds
        self.bets: list[Bet] = [bet for bet in table.bets.values() if bet.id in bets]
        self.ids = tuple(bet.id for bet in self.bets)
        self.pricer = BatchPricer(table, self.bets, thresholds, job_rounds=job_rounds)
        self.limits, self.lines = limit_records(table, self.bets), line_records(table, self.bets)
        self._full_shoe = States.full_shoe(table.decks)
        self._full_shoe_chances: dict[BetGroup, Floats] = {}

    def price(self, rounds: Rounds) -> PricedRounds:
        states = States.before(rounds, self.table.decks, suits=self.pricer.needs_suits)
        chances = {
            tuple(group.columns): group.chances(states)
            for group in self.pricer.groups(states)
            if self._is_worth_keeping(group, len(states))
        }
        ev = self.pricer.ev(states, chances) if self._reads_prices else None
        offered = np.ones((len(rounds), len(self.bets)), dtype=bool)
        for column, bet in enumerate(self.bets):
            if bet.id in self.left_out:
                offered[:, column] = False
            elif bet.needs in ("ranks", "suits"):
                # Once a shoe has been entered without ranks or suits, the next round will be too.
                known = states.suits_known if bet.needs == "suits" else states.ranks_known
                offered[:, column] = known
        bare = self.without_prices(rounds)
        return replace(bare, states=states, offered=offered, chances=chances, ready_ev=ev)

    def _is_worth_keeping(self, group: BetGroup, rounds: int) -> bool:
        """Whether to compute a group's chances for every round now, for all strategies to share."""
        if len(group.pieces(rounds)) > 1:
            return False
        if self._reads_prices:
            return group.shortcut() is None  # then the prices need them anyway
        return not self._bets_seldom

    def without_prices(self, rounds: Rounds) -> PricedRounds:
        """Rounds that can be played and settled, for strategies that never look at the cards."""
        decided = np.stack([bet.deciding_lines(rounds) for bet in self.bets], axis=1)
        return PricedRounds(
            self.ids,
            rounds,
            rounds.shoe,
            rounds.number,
            rounds.winner,
            self._full_shoe[:0],
            np.ones(decided.shape, dtype=bool),
            decided,
            self.pricer,
        )

    def full_shoe_profits(self, stakes: Integers) -> tuple[Floats, Floats]:
        """The distribution of the total profit of these stakes from a full shoe: profits and
        chances.

        Many bets can give thousands of distinct profits. Close ones are then merged into their
        mean.
        """
        profits, chances = np.zeros(1), np.ones(1)
        for joint, parts in self.pricer.joint_groups_with_parts(self._full_shoe):
            if not (staked := [part for part in parts if stakes[part.columns].any()]):
                continue
            group = staked[0] if len(staked) == 1 else joint
            made = np.zeros(len(group.cases.lines))
            for column, lines in zip(group.columns, group.cases.lines.T, strict=True):
                if stake := int(stakes[column]):
                    terms = self.lines[column, : len(self.bets[column].payouts)]
                    made += np.array([settle(stake, line)[0] for line in terms])[lines]
            if group not in self._full_shoe_chances:
                self._full_shoe_chances[group] = group.chances(self._full_shoe)[0]
            both = np.outer(chances, self._full_shoe_chances[group]).ravel()
            profits, place = np.unique(np.add.outer(profits, made), return_inverse=True)
            chances = np.asarray(np.bincount(place.ravel(), both), np.float64)
            profits, chances = _merge_close_profits(profits[chances > 0], chances[chances > 0])
        return profits, chances


def _merge_close_profits(profits: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """Merge close profits into bands that widen with the amount, so small losses stay distinct."""
    if len(profits) <= _MOST_PROFITS:
        return profits, chances
    scaled = np.arcsinh(profits / (chances @ np.abs(profits)))
    band = ((scaled - scaled.min()) / np.ptp(scaled) * (_MOST_PROFITS - 1)).astype(np.intp)
    total, weighted = np.bincount(band, chances), np.bincount(band, chances * profits)
    return weighted[total > 0] / total[total > 0], np.asarray(total[total > 0], np.float64)
