"""Test whether a bettor's larger stakes fell on the better rounds, against simulated shoes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers
from advisor.execution.sources import SHOES_A_BATCH
from advisor.game.cards import CARDS, CODE_OF, NO_CARD, RANK_OF_CODE, SOME_TEN, TEN, Card
from advisor.game.rounds import Rounds, States
from advisor.game.rules import WINNERS
from advisor.game.table import Bet, Table
from advisor.jobs.audit.result import LEAST_P_VALUE, OTHER_SHOES
from advisor.pricing.prices import BatchPricer
from advisor.records.dealer import deal

# --- The exact edge of some bets before each round, and what a scoreboard had shown by then


@dataclass(frozen=True, eq=False)
class Edges:
    rounds: Rounds
    ev: dict[str, NDArray[np.float32]]  # by bet id, then by round
    unseen: NDArray[np.int16]  # cards, by round

    @classmethod
    def of(cls, rounds: Rounds, table: Table, bets: Sequence[Bet]) -> Self:
        pricer = BatchPricer(table, bets, job_rounds=len(rounds))
        ev = np.empty((len(bets), len(rounds)), np.float32)
        unseen, done = np.empty(len(rounds), np.int16), 0
        for first in range(0, rounds.shoe_count, SHOES_A_BATCH):
            batch = rounds.shoes(first, first + SHOES_A_BATCH)
            states = States.before(batch, table, suits=pricer.needs_suits)
            rows = slice(done, done := done + len(batch))
            ev[:, rows], unseen[rows] = pricer.ev(states).T, states.unseen
        return cls(
            rounds, {bet.id: by_round for bet, by_round in zip(bets, ev, strict=True)}, unseen
        )

    @cached_property
    def starts(self) -> Integers:
        """The first row of each shoe, followed by the number of rows."""
        return np.append(self.rounds.starts, len(self.rounds))

    @cached_property
    def rounds_seen(self) -> NDArray[np.int16]:
        """How many of its shoe's earlier rounds showed their cards."""
        return self._so_far(self.rounds.has_cards)

    def scoreboard(self, bet: Bet) -> NDArray[np.float32]:
        """What a player can see without counting, with one row per round.

        The columns are 1, the cards left, and the shoe's Banker wins, ties, pairs and wins of this
        bet so far. Rounds without cards are left out of them, as they are of the edge.
        """
        wins = np.array([pays > 0 for pays in bet.payouts])[bet.deciding_lines(self.rounds)]
        own = self._so_far(wins & self.rounds.has_cards)
        return np.column_stack([*self._common_columns, own]).astype(np.float32)

    @cached_property
    def _common_columns(self) -> list[NDArray[np.int16]]:
        rounds = self.rounds
        winner = np.where(rounds.has_cards, rounds.winner, -1)
        first, second = RANK_OF_CODE[rounds.cards[:, [0, 3]]], RANK_OF_CODE[rounds.cards[:, [1, 4]]]
        is_pair = (first == second) & (first != SOME_TEN)
        return [
            np.ones(len(rounds), np.int16),
            self.unseen,
            self._so_far(winner == WINNERS.index("banker")),
            self._so_far(winner == WINNERS.index("tie")),
            self._so_far(is_pair.sum(axis=1)),
        ]

    def _so_far(self, by_round: NDArray[Any]) -> NDArray[np.int16]:
        """In 16 bits, since the simulated shoes have many rounds."""
        return self.rounds.so_far(by_round).astype(np.int16)


# --- Simulated fair shoes, against which a bettor's stakes are compared
#
# They come from one fixed seed, so an audit gives the same answer every time.

_SEED = 7_000_000_019
# A score is cut off at this many standard deviations, so that no one round decides a test.
_FURTHEST_SCORE = 3.0
_SMOOTHING = np.ones(5)  # over about one round's cards

Scores = NDArray[np.float32]

# What each card code becomes in a record that gives no suits, and in one that gives only points.
_AS_RANK = np.array([*(CODE_OF[Card(card.rank)] for card in CARDS), NO_CARD], np.uint8)
_AS_VALUE = np.array(
    [*(CODE_OF[Card(SOME_TEN if card.rank >= TEN else card.rank)] for card in CARDS), NO_CARD],
    np.uint8,
)
_CODES_BY_DETAIL = (_AS_VALUE, _AS_RANK, np.arange(NO_CARD + 1, dtype=np.uint8))


@dataclass(frozen=True)
class _ShoesKey:
    """A cache key: equal for all requests that give the same shoes and prices."""

    decks: int
    shows_burn: bool
    detail: int  # an index into _CODES_BY_DETAIL
    terms: tuple[object, ...]
    table: Table = field(compare=False)
    bets: Sequence[Bet] = field(compare=False)


def other_shoes(table: Table, bets: Sequence[Bet], like: Rounds) -> "OtherShoes":
    """Fair shoes dealt to the last card, with no more detail than the record `like` has."""
    codes = np.flatnonzero(np.bincount(like.cards.ravel()))
    detail = next(at for at, to in enumerate(_CODES_BY_DETAIL) if (to[codes] == codes).all())
    terms = tuple((bet, table.returns(bet)) for bet in bets)
    shows_burn = len(like.shown_card) > 0
    return _other_shoes(_ShoesKey(table.decks, shows_burn, detail, terms, table, bets))


@lru_cache(maxsize=2)
def _other_shoes(request: _ShoesKey) -> "OtherShoes":
    table = replace(request.table, cut_card=0, burn="shown" if request.shows_burn else 0)
    batches = [
        deal(table, _SEED, first, min(SHOES_A_BATCH, OTHER_SHOES - first))
        for first in range(0, OTHER_SHOES, SHOES_A_BATCH)
    ]
    shoe, number, cards, result, shown = (
        np.concatenate([getattr(batch, name) for batch in batches])
        for name in ("shoe", "number", "cards", "result", "shown_card")
    )
    recode, firsts = _CODES_BY_DETAIL[request.detail], np.flatnonzero(number == 1)[: len(shown)]
    rounds = Rounds(shoe, number, recode[cards], result, firsts, recode[shown])
    return OtherShoes(Edges.of(rounds, table, request.bets))


@dataclass(frozen=True, eq=False)
class EdgeScorer:
    """Turns a bet's edge into a score: how much better than usual the round was for that bet.

    The score is the edge in standard deviations for its depth, minus the part that the scoreboard
    predicts. Results and depth carry a little information about the cards left. Without that
    subtraction, a long enough log would flag everyone who bets by the scoreboard.
    """

    bet: Bet
    usual: float  # the edge of a full shoe
    spread: Floats  # the edge's standard deviation, by cards unseen
    slopes: Floats  # of the score on the scoreboard's columns, by rounds seen
    scores: Scores  # of the other shoes, by shoe and rounds seen

    @classmethod
    def of(cls, edges: Edges, bet: Bet) -> Self:
        ev, unseen = edges.ev[bet.id].astype(np.float64), edges.unseen
        usual = float(ev[edges.rounds.starts].mean())
        squares, states = (
            np.convolve(np.bincount(unseen, weights), _SMOOTHING, "same")
            for weights in ((ev - usual) ** 2, np.ones(len(ev)))
        )
        spread = np.sqrt(squares / np.maximum(states, 1))
        # A shoe that ends sooner than most repeats its last round.
        places = np.arange(int(np.median(np.diff(edges.starts))))
        rows = np.minimum(edges.starts[:-1, None] + places, edges.starts[1:, None] - 1)
        scores, board = _z_scores(ev - usual, spread[unseen])[rows], edges.scoreboard(bet)
        slopes = np.empty((len(places), board.shape[1]))
        for place in places:
            columns = board[rows[:, place]].astype(np.float64)
            slopes[place] = np.linalg.lstsq(columns, scores[:, place], rcond=1e-9)[0]
            scores[:, place] -= columns @ slopes[place]
        return cls(bet, usual, spread, slopes, scores.astype(np.float32))

    def place(self, edges: Edges) -> NDArray[np.int16]:
        """For each round, the column of `scores` that it is compared with."""
        return np.minimum(edges.rounds_seen, len(self.slopes) - 1)

    def score(self, edges: Edges) -> Scores:
        spread = self.spread.take(edges.unseen, mode="clip")
        scores = _z_scores(edges.ev[self.bet.id] - self.usual, spread)
        place = self.place(edges)
        for slopes, column in zip(self.slopes.T, edges.scoreboard(self.bet).T, strict=True):
            scores -= slopes[place] * column
        return scores.astype(np.float32)


def _z_scores(deviation: NDArray[np.floating], spread: Floats) -> Floats:
    # Below this, a spread is only the rounding of an edge that does not move.
    moves = spread > 1e-7
    scores = np.divide(deviation, spread, out=np.zeros(len(spread)), where=moves)
    return np.asarray(np.clip(scores, -_FURTHEST_SCORE, _FURTHEST_SCORE))


@dataclass(frozen=True, eq=False)
class OtherShoes:
    edges: Edges
    _scorers: dict[str, EdgeScorer] = field(default_factory=dict)

    def scorer(self, bet: Bet) -> EdgeScorer:
        if bet.id not in self._scorers:
            self._scorers[bet.id] = EdgeScorer.of(self.edges, bet)
        return self._scorers[bet.id]


# --- The upper tail of a sum of independent draws, without the normal approximation

# Chances below this are dropped from the ends of a distribution. It is far below any that is shown.
_NEGLIGIBLE = 1e-30
_STEPS_IN_THE_SUM = 200  # grid steps per standard deviation of the sum, for few draws
_STEPS_IN_A_DRAW = 4  # the fewest grid steps per standard deviation of a typical draw


class _Distribution(NamedTuple):
    """The chances of the whole numbers from `least` up."""

    least: int
    chances: Floats

    def plus(self, other: "_Distribution") -> "_Distribution":
        # A direct convolution adds only positive terms, so tiny chances keep their precision.
        chances = np.convolve(self.chances, other.chances)
        kept = np.flatnonzero(chances > _NEGLIGIBLE)
        return _Distribution(
            self.least + other.least + int(kept[0]), chances[kept[0] : kept[-1] + 1]
        )


def chance_of_at_least(observed: NDArray[Any], others: Floats, less: float = 0) -> float:
    """The chance that one draw from each row of `others` sums to `observed.sum() - less` or more.

    Each observed value is added to its own row. If it is exchangeable with the others, this is an
    exact permutation test, however few the rows. All values are first rounded to the same fine
    grid, which keeps the test exact.
    """
    values = np.column_stack([observed, others])
    spread = float(np.sqrt(values.var(axis=1).sum()))
    if spread == 0:
        return 1.0
    step = spread / max(_STEPS_IN_THE_SUM, _STEPS_IN_A_DRAW * len(values) ** 0.5)
    steps = np.rint(values / step).astype(np.int64)
    laws = [
        _Distribution(int(least), np.bincount(row - least) / len(row))
        for row, least in zip(steps, steps.min(axis=1), strict=True)
    ]
    while len(laws) > 1:
        odd_one = laws[-1:] if len(laws) % 2 else []
        laws = [a.plus(b) for a, b in zip(laws[::2], laws[1::2], strict=False)] + odd_one
    reached = int(steps[:, 0].sum()) - int(less / step)
    return min(float(laws[0].chances[max(reached - laws[0].least, 0) :].sum()), 1.0)


# --- The timing test: were the larger stakes placed on the better rounds, more than chance allows?
#
# Each shoe gives one sum over its rounds: (stake − the bettor's usual stake) × the edge's score.
# The same stakes at the same rounds of other shoes give the distribution of that sum for a player
# who knows nothing about the cards.

# With this many shoes, a bettor's usual stake is known for each round of the shoe.
_SHOES_FOR_A_HABIT = 10
# In a long log, each shoe is compared with fewer others, to bound the time and memory of a test.
_COMPARISONS, _FEWEST_OTHERS = 64_000, 200
# Every audit uses the same simulated shoes, whose extreme tail is slightly too thin for some
# stakes. Counting the recorded shoe among them this many times, instead of once, makes up for that.
_COPIES = 4
# The scorer is itself estimated, so betting by the scoreboard keeps a trace of the edge, which adds
# up over a long log. This many standard deviations per shoe are therefore ignored. A counter shows
# about thirty times as much.
_ALLOWANCE = 0.04


class Tested(NamedTuple):
    p_value: float
    least_possible: float  # the p-value that the strongest evidence in these shoes would give


class TimingTest:
    """The timing test for one bet in one record."""

    def __init__(self, record: Edges, scorer: EdgeScorer) -> None:
        self._shoe, self._others = record.rounds.shoe, scorer.scores
        self._place, self._score = scorer.place(record), scorer.score(record)

    def of(self, rows: Integers, stakes: Integers) -> Tested | None:
        """Test a bettor's stakes. `rows` are all the rounds of their shoes; a stake of 0 is no bet.

        Return None if the stakes never varied from their usual size after cards had been seen.
        """
        informed = self._place[rows] > 0
        rows, stakes = rows[informed], stakes[informed]
        if not len(rows):
            return None
        shoe, place = np.unique(self._shoe[rows], return_inverse=True)[1], self._place[rows]
        weight = above_usual(stakes, place, int(shoe.max()) + 1)
        weights = np.zeros((shoe.max() + 1, self._others.shape[1]), np.float32)
        np.add.at(weights, (shoe, place), weight)
        telling = weights.any(axis=1)
        if not telling.any():
            return None
        observed = np.bincount(shoe, weight * self._score[rows])[telling]
        others = self._in_other_shoes(weights[telling])
        allowance = _ALLOWANCE * float(others.std(axis=1).sum())
        others = np.column_stack([*[observed] * (_COPIES - 1), others])
        p_value = chance_of_at_least(observed, others, allowance)
        least = (_COPIES / (others.shape[1] + 1)) ** len(others)
        return Tested(max(p_value, LEAST_P_VALUE), max(least, LEAST_P_VALUE))

    def _in_other_shoes(self, weights: Floats) -> Floats:
        """The sums that these weights, one row per shoe, make in other shoes: a column each."""
        count = max(_COMPARISONS // len(weights), _FEWEST_OTHERS)
        groups = max(len(self._others) // count, 1)
        size = len(self._others) // groups
        sums = np.empty((len(weights), size))
        for group in range(groups):
            others = self._others[group * size : (group + 1) * size]
            sums[group::groups] = weights[group::groups] @ others.T
        # Scores average 0 over all the other shoes. One group of them does so only nearly.
        return np.asarray(sums - sums.mean(axis=1, keepdims=True))


def above_usual(stakes: Integers, place: NDArray[np.integer], shoes: int) -> Floats:
    """How far each stake is above the usual one. Square roots stop a progression's few huge stakes
    from dominating.
    """
    size = np.sqrt(stakes / max(int(stakes.max()), 1))
    if shoes < _SHOES_FOR_A_HABIT:
        usual = size.mean()
    else:
        usual = (np.bincount(place, size) / np.maximum(np.bincount(place), 1))[place]
    return np.asarray(np.round(size - usual, 9))
