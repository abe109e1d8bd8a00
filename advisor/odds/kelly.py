"""Stakes by fractional Kelly, over all of a table's bets at once.

The stakes maximise the expected logarithm of `fraction × bankroll` plus the round's profit. Bets
within a group have their exact joint chances; the groups are taken to be independent.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import prod

import numpy as np

from advisor.arrays import Floats, Integers, Mask
from advisor.errors import UsageError
from advisor.game import limits, settlement
from advisor.game.bets import Bet
from advisor.game.limits import is_open, least_stake, limit_records
from advisor.game.money import exact_number, format_amount
from advisor.game.settlement import line_records, profits
from advisor.game.shoe import Shoe
from advisor.game.states import States
from advisor.game.table import Table
from advisor.jit import Compiled
from advisor.odds import kelly_cases, kelly_limits, kelly_rounding, kelly_solver, vectors
from advisor.odds.groups import joint_groups
from advisor.odds.kelly_cases import TableCases
from advisor.odds.kelly_search import RoundsToSize, Search, size_stakes
from advisor.odds.prices import Prices

# A limit on memory: the number of bets × the number of joint cases.
MOST_JOINT_RETURNS = 30_000_000

# Its unit of work is one bet in one round to be sized.
_COMPILED_SIZE_STAKES = Compiled(
    size_stakes,
    *(kelly_cases, kelly_limits, kelly_rounding, kelly_solver, vectors, limits, settlement),
    compile_seconds=15,
    saves_microseconds=50,
    allocates=False,
)


def parse_fraction(given: object) -> float:
    fraction = exact_number(given)
    if not 0 < fraction <= 1:
        raise UsageError(f"{given} is out of range. Use above 0 and up to 1; 0.5 is half Kelly.")
    return float(fraction)


@dataclass(frozen=True)
class Advice:
    """Stakes in hundredths by bet or, when there are none, the reason."""

    stakes: Mapping[str, int] = field(default_factory=dict)
    expected_profit: float = 0.0
    reason: str | None = None


class Kelly:
    """Computes Kelly stakes for some bets of a table."""

    def __init__(self, table: Table, bets: Sequence[Bet], *, job_rounds: int = 0) -> None:
        self.table, self.bets = table, bets
        self._groups = joint_groups(table, bets, job_rounds=job_rounds)
        sizes = [len(group.cases.lines) for group in self._groups]
        if prod(sizes) * len(bets) > MOST_JOINT_RETURNS:
            raise UsageError(
                f"Kelly weighs all of a table's bets together, and a round can end in "
                f"{prod(sizes):,} ways for the {len(bets)} of table {table.name}. Ways × bets may "
                f"be up to {MOST_JOINT_RETURNS:,}. Use a table file with fewer bets."
            )
        self._limits, self._lines = limit_records(table, bets), line_records(table, bets)
        group_of_case = np.repeat(np.arange(len(sizes)), sizes)
        self.cases = cases = TableCases(
            np.zeros(len(bets), np.int64),
            group_of_case,
            self._limits["lines"].copy(),
            np.zeros((len(bets), sum(sizes)), np.int64),
            np.zeros((len(bets), sum(sizes))),
        )
        for index, group in enumerate(self._groups):
            own = np.ix_(group.columns, group_of_case == index)
            cases.group_of_bet[group.columns] = index
            cases.lines[own], cases.returns[own] = group.cases.lines.T, group.returns.T

    def chances(self, states: States) -> Floats:
        """The chances by state and case."""
        chances = np.hstack([group.chances(states) for group in self._groups])
        return np.asarray(np.maximum(chances, 0))  # subtraction can give a tiny negative

    def pieces(self, states: int) -> list[slice]:
        """Slices of this many states, each small enough for its chances to fit in memory."""
        return max((group.pieces(states) for group in self._groups), key=len)

    def sizer(
        self,
        chances: Floats,
        ev: Floats,
        offered: Mask,
        number: Integers,
        row: Integers,
        stakes: Integers,
        *,
        job_rounds: int = 0,
    ) -> Callable[[int, float], None]:
        """Return a function that writes one round's stakes. The arguments are as in `RoundsToSize`.

        The function takes the round's index and the wealth to use: `fraction × bankroll`.
        """
        arrays = (
            np.require(array, requirements=["C", "W"])
            for array in (chances, ev, offered, number, row)
        )
        rounds = RoundsToSize._make((*arrays, stakes))
        search = Search.of(self.cases, self._limits, self._lines)
        if _COMPILED_SIZE_STAKES.repays(job_rounds * len(self.bets)):
            return _COMPILED_SIZE_STAKES.bind(search, rounds, then=(0, 0.0))
        return _COMPILED_SIZE_STAKES.timing(partial(size_stakes, search, rounds))

    def advise(self, shoe: Shoe, ev: Floats, wealth: float, number: int) -> Advice:
        usable = is_open(self._limits["last_round"], number)
        if not (ev[usable] > 0).any():
            which = "open bet" if (ev > 0).any() else "bet"
            return Advice(reason=f"no {which} has a positive expectation")
        exact = (group.cases.ways(shoe) for group in self._groups)
        chances = np.array([count / out_of for ways, out_of in exact for count in ways.tolist()])
        stakes, first = np.zeros(len(ev), np.int64), np.zeros(1, np.int64)
        self.sizer(chances[None], ev[None], usable[None], first + number, first, stakes[None])(
            0, wealth
        )
        if not stakes.any():
            return Advice(reason=self._why_not(ev, usable))
        placed, expected = {}, 0.0
        for column in np.flatnonzero(stakes).tolist():
            bet, own = (
                self.bets[column],
                self.cases.group_of_case == self.cases.group_of_bet[column],
            )
            placed[bet.id] = int(stakes[column])
            by_line = np.array(profits(self.table, bet, placed[bet.id]), np.float64)
            expected += float(chances[own] @ by_line[self.cases.lines[column, own]])
        return Advice(placed, expected)

    def _why_not(self, ev: Floats, usable: Mask) -> str:
        best = self.bets[int(np.where(usable, ev, -1).argmax())]
        positive = f"{best.name} is positive"
        if not best.needs_main_bet:
            least = least_stake(self.table, best, alone=True)
            return f"{positive}, but the minimum stake of {format_amount(least)} eats the gain"
        if (usable & (self._limits["is_main"] == 1)).any():
            return f"{positive}, but the compulsory main bet eats the gain"
        return f"{positive}, but no main bet can go with it"


@lru_cache(maxsize=8)
def _for_all_bets(table: Table) -> Kelly:
    return Kelly(table, list(table.bets.values()))


def advise(
    shoe: Shoe, table: Table, prices: Prices, bankroll: int, fraction: float, number: int = 1
) -> Advice:
    """Stakes for round `number` from this shoe, whose prices are `prices`."""
    ev = np.array([bet_price.ev for bet_price in prices.bets.values()])
    return _for_all_bets(table).advise(shoe, ev, bankroll * fraction, number)
