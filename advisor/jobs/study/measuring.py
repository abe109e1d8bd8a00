"""What both kinds of study share: the request, the dealt shoes, and the sums taken over them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Mask
from advisor.errors import UsageError
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments, Sums, desirability, share_of
from advisor.execution.workers import Workers
from advisor.game.counts import Count, CountKind
from advisor.game.rounds import States
from advisor.game.stakes import is_open
from advisor.game.table import Bet, Table
from advisor.jobs.base import Progress
from advisor.jobs.study.result import Play
from advisor.pricing.prices import BatchPricer
from advisor.records.dealer import RESHUFFLED_ROUNDS, deal_with_depth, shuffle
from advisor.results import Estimate
from advisor.settings import setting

# --- A study's parsed settings. Stakes are in hundredths.

_USUAL_SHUFFLE_MINUTES = 5.0
_USUAL_WORTH_PER_HOUR = 50.0


@dataclass(frozen=True)
class OrdinaryStakes:
    """What a group of non-counting players stake on one bet in an average round."""

    bet: str
    players: float
    stake: float  # of each


@dataclass(frozen=True, kw_only=True)
class StudyRequest:
    table: Table
    bet: str | None  # None studies the whole table

    # The count: either given in full, or searched for with these tags and this kind.
    count: Count | None
    tags: tuple[float, ...] | None
    count_kind: CountKind | None
    level: int  # the largest tag to derive

    stake: int | None
    main_stake: int | None
    seats: int
    rounds_per_hour: int
    shuffle_minutes: float | None

    worth_per_hour: float | None
    worth: float | None  # the same level for one bet, in units a shoe
    action: tuple[OrdinaryStakes, ...]
    attacked: float  # the share of hours with the attackers at the table

    @property
    def money_of_hundredths(self) -> float:
        """The factor from one seat's hundredths to the money of all the seats."""
        return self.seats / 100

    @property
    def least_per_hour(self) -> float:
        """The money below which an attack is not worth making."""
        return self.worth_per_hour or _USUAL_WORTH_PER_HOUR

    def minutes(self, rounds_per_shoe: float) -> tuple[float, float]:
        """The time of a shuffle and of a round, given the rounds up to the table's own cut card."""
        minutes_a_shoe = 60 * rounds_per_shoe / self.rounds_per_hour
        shuffle = self.shuffle_minutes
        if shuffle is None:
            shuffle = min(_USUAL_SHUFFLE_MINUTES, minutes_a_shoe / 2)
        return shuffle, max(minutes_a_shoe - shuffle, 0) / rounds_per_shoe

    def check_clock(self, rounds_per_shoe: float) -> None:
        if self.minutes(rounds_per_shoe)[1] == 0:
            raise UsageError(
                f"{setting('shuffle_minutes')}: at {self.rounds_per_hour:g} rounds an hour a whole "
                f"shoe takes {60 * rounds_per_shoe / self.rounds_per_hour:.1f} minutes, its "
                f"shuffle included. Give fewer minutes, or lower {setting('rounds_per_hour')}."
            )


# --- Shoes dealt for a study, and the sums that are taken over them


class DealtShoes:
    """Shoes dealt to the very end, so that one pass serves every position of the cut card.

    Its arrays, and those that its methods take, have one row per round.
    """

    def __init__(self, table: Table, batch: Source, *, suits: bool) -> None:
        assert batch.seed is not None
        self.cards, self.shoes = 52 * table.decks, len(batch)
        if table.reshuffles:
            rounds = batch.rounds(table)
            self._last_cut = np.full(len(rounds), self.cards)  # no cut card ends such a shoe
        else:
            shuffled = shuffle(table.decks, batch.seed, batch.first, len(batch))
            rounds, cards_left = deal_with_depth(replace(table, cut_card=0), shuffled)
            # A round is dealt if the one before it began with more cards than are cut off.
            self._last_cut = np.where(rounds.number == 1, self.cards, np.roll(cards_left, 1) - 1)
        self._most_rounds = max(self.cards // 4, RESHUFFLED_ROUNDS)  # four cards or more a round
        self.shoe, self.number, self._starts = rounds.shoe, rounds.number, rounds.starts
        self.states = States.before(rounds, table, suits=suits)
        self.is_dealt = self._last_cut >= table.cut_card  # with the table's own cut card

    def per_shoe(self, values: Any) -> Floats:
        """Each shoe's sum, up to the table's own cut card."""
        return np.add.reduceat(np.where(self.is_dealt, values, 0.0), self._starts)

    def shoes_and_rounds(self) -> dict[str, Floats]:
        """The denominators of figures per shoe and per round."""
        return {"shoes": np.ones(self.shoes), "rounds": self.per_shoe(1.0)}

    def is_worth_betting(self, bet: Bet, ev: Floats) -> Mask:
        """The rounds in which perfect play makes this bet, considered alone."""
        return np.asarray(is_open(bet.last_round, self.number) & (ev > 0))

    def mean_squares(self, pricer: BatchPricer, wanted: Mask) -> Floats:
        """The mean square of one unit's profit on the pricer's one bet; 0 where not wanted."""
        squares = np.zeros(len(wanted))
        if wanted.any():
            squares[wanted] = pricer.square(self.states[wanted])[:, 0]
        return squares

    def play_columns(self, units: NDArray[Any], ev: Floats, squares: Floats) -> dict[str, Floats]:
        """Each shoe's sums from staking these units."""
        bets = self.per_shoe(units > 0)
        return self.shoes_and_rounds() | {
            "bets": bets,
            "staked": self.per_shoe(units),
            "shoes_with_a_bet": np.minimum(bets, 1),
            "ev": self.per_shoe(ev * units),
            "squares": self.per_shoe(squares * units * units),
        }

    def by_cut(self, values: Floats) -> "SumsBySetting":
        """The sums a shoe for every position of the cut card, from 0 cards to all of them."""
        sums = self._running_sums(self.cards - self._last_cut, values, self.cards + 1)
        return SumsBySetting.of(sums[:, ::-1], self.per_shoe(values))

    def total_by_cut(self, values: Floats | None = None) -> Floats:
        """As `by_cut`, for all the shoes together. Without values, it counts the rounds."""
        by_depth = np.bincount(self.cards - self._last_cut, values, self.cards + 1)
        return np.cumsum(by_depth, dtype=np.float64)[::-1]

    def by_last_round(self, values: Floats) -> Floats:
        """Each shoe's sum up to round 0, 1, 2…, and never past the table's own cut card."""
        return self._running_sums(self.number, values * self.is_dealt, self._most_rounds + 1)

    def total_by_number(self) -> Floats:
        """How many of the shoes deal a round 0, 1, 2… with the table's own cut card."""
        return np.asarray(np.bincount(self.number, self.is_dealt, self._most_rounds + 1), float)

    def _running_sums(self, column: NDArray[Any], values: Floats, width: int) -> Floats:
        rows = np.flatnonzero(values)
        place = self.shoe[rows] * width + column[rows]
        sums = np.bincount(place, values[rows], self.shoes * width).astype(np.float64, copy=False)
        return sums.reshape(-1, width).cumsum(axis=1)


@dataclass(frozen=True)
class SumsBySetting:
    """A per-shoe sum at each of several settings, paired with the sum at the table's own setting.

    Every setting uses the same shoes, so differences are much more precise than either value.
    """

    shoes: int
    sums: Floats  # by setting: of the value, of its square, and of its product with the present one
    present: Floats  # of the present value, and of its square

    @classmethod
    def of(cls, by_shoe_and_setting: Floats, present: Floats) -> Self:
        values = by_shoe_and_setting
        sums = [values.sum(axis=0), np.einsum("sc,sc->c", values, values), present @ values]
        return cls(len(values), np.array(sums), np.array([present.sum(), present @ present]))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.shoes + other.shoes, self.sums + other.sums, self.present + other.present
        )

    @property
    def means(self) -> Floats:
        return np.asarray(self.sums[0] / self.shoes)

    @property
    def errors(self) -> Floats:
        variance = np.maximum(self.sums[1] / self.shoes - self.means**2, 0)
        return np.asarray(np.sqrt(variance / max(self.shoes - 1, 1)))

    def at(self, setting: int) -> Moments:
        """The sums named "shoes", "present" and "changed", for this setting."""
        (changed, squares, cross), (present, present_squares) = self.sums[:, setting], self.present
        of_ones = [self.shoes, self.shoes, present, changed]
        products = [
            of_ones,
            of_ones,
            [present, present, present_squares, cross],
            [changed, changed, cross, squares],
        ]
        return Moments(("shoes", "present", "changed"), np.array(products))

    def mean(self, setting: int, times: float = 1.0) -> Estimate:
        return mean_per_shoe(self.at(setting), "changed", times)


def mean_per_shoe(moments: Moments, name: str, times: float = 1.0) -> Estimate:
    return always_defined(moments, lambda sums: times * sums[name] / sums["shoes"])


def mean_per_round(moments: Moments, name: str, times: float = 1.0) -> Estimate:
    return always_defined(moments, lambda sums: times * sums[name] / sums["rounds"])


def always_defined(moments: Moments, formula: Callable[[Sums], Any]) -> Estimate:
    """An estimate whose formula divides by nothing but shoes or rounds, which are never 0."""
    estimate = moments.estimate(formula)
    assert estimate is not None
    return estimate


@dataclass(frozen=True)
class Measured:
    """All the sums over some shoes. Two of these can be added."""

    moments: Mapping[str, Moments]
    curves: Mapping[str, SumsBySetting]
    totals: Mapping[str, Floats]  # sums that need no error bar

    def __add__(self, other: Self) -> Self:
        return type(self)(
            {name: sums + other.moments[name] for name, sums in self.moments.items()},
            {name: curve + other.curves[name] for name, curve in self.curves.items()},
            {name: total + other.totals[name] for name, total in self.totals.items()},
        )

    @property
    def shoes(self) -> int:
        return next(iter(self.moments.values())).units

    @property
    def rounds_per_shoe(self) -> float:
        return next(iter(self.moments.values()))["rounds"] / self.shoes


# --- The cut-card positions that a study reports, and their effect on the table's pace


class Pace:
    """Rounds per shoe and shoes an hour, for every position of the cut card."""

    def __init__(self, request: StudyRequest, measured: Measured) -> None:
        self._table = request.table
        shuffle, a_round = request.minutes(measured.rounds_per_shoe)
        self.rounds: Floats = measured.totals["rounds_by_cut"] / measured.shoes
        # A shorter shoe takes less time but the same shuffle, so it deals fewer rounds an hour.
        self.shoes_an_hour: Floats = 60 / (shuffle + self.rounds * a_round)
        self.shoes_an_hour_now = float(self.shoes_an_hour[request.table.cut_card])

    def charted_cuts(self, *also: int | None) -> list[int]:
        table = self._table
        cuts = {*range(6, 26, 4), *range(26, 52 * table.decks * 3 // 4 + 1, 13), table.cut_card}
        return sorted(cut for cut in {*cuts, *also} if cut is not None and cut <= table.deepest_cut)

    def rounds_lost(self, cut: int) -> float:
        """The rounds lost at this cut, as a share of those dealt with the table's own cut card."""
        return max(float(1 - self.rounds[cut] / self.rounds[self._table.cut_card]), 0.0)

    def first_cut_under(self, level: float, by_cut: Floats) -> int | None:
        """The smallest cut (in cards from the end) at which `by_cut` is below the level."""
        under = np.flatnonzero(by_cut[: self._table.deepest_cut + 1] < level)
        return int(under[0]) if len(under) else None


# --- The expected units that a way of betting earns. No bet is settled, so there is no luck.


def play_of(moments: Moments) -> Play:
    """The figures of a play, from the moments of `DealtShoes.play_columns`."""
    return Play(
        frequency=mean_per_round(moments, "bets"),
        average_ev=moments.ratio("ev", "staked"),
        units_per_shoe=mean_per_shoe(moments, "ev"),
        units_per_100_rounds=mean_per_round(moments, "ev", 100),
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
        positive = dealt.is_worth_betting(bet, pricer.ev(dealt.states)[:, 0])
        found += int(np.count_nonzero(dealt.per_shoe(positive)))
    return share_of(found, len(source))


# --- Run the measurements of either kind of study on the workers

# Builds, on a worker, the function that measures one batch of shoes. Building may be slow.
MakeMeasurer = Callable[[], Callable[[Source], Measured]]


def measure_part(make: MakeMeasurer, part: Source) -> Measured:
    return reduce(add, map(make(), part.pieces()))


def measure_all(
    make: MakeMeasurer, parts: Iterable[Source], shoes: int, workers: Workers, progress: Progress
) -> Measured:
    """Measure all the parts. Ctrl-C returns the sums so far, if there are any."""
    measured: Measured | None = None
    try:
        for part in workers.map(measure_part, ((make, part) for part in parts)):
            measured = measured + part if measured else part
            progress(measured.shoes, shoes)
    except KeyboardInterrupt:
        if measured is None:
            raise
    assert measured is not None
    return measured


def common_fields(request: StudyRequest, source: Source, measured: Measured) -> dict[str, Any]:
    """The fields of `Study`."""
    return {
        "table": request.table.name,
        "decks": request.table.decks,
        "cut_card": request.table.cut_card,
        "shuffle": request.table.shuffle,
        "both_sides": request.table.both_sides,
        "shoes": measured.shoes,
        "seed": source.seed,
        "interrupted": measured.shoes < len(source),
        "rounds_per_shoe": measured.rounds_per_shoe,
        "rounds_per_hour": request.rounds_per_hour,
        "shuffle_minutes": request.minutes(measured.rounds_per_shoe)[0],
        "seats": request.seats,
    }
