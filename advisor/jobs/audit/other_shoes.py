"""Simulated fair shoes, against which a bettor's stakes are compared.

They come from one fixed seed, so an audit gives the same answer every time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.execution.sources import SHOES_A_BATCH
from advisor.game.bets import Bet
from advisor.game.cards import CARDS, CODE_OF, NO_CARD, SOME_TEN, TEN, Card
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.jobs.audit.edges import Edges
from advisor.jobs.audit.result import OTHER_SHOES
from advisor.records.dealer import deal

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
    blur: int  # an index into _BLURS
    terms: tuple[object, ...]
    table: Table = field(compare=False)
    bets: Sequence[Bet] = field(compare=False)


def other_shoes(table: Table, bets: Sequence[Bet], like: Rounds) -> "OtherShoes":
    """Fair shoes dealt to the last card, with no more detail than the record `like` has."""
    codes = np.flatnonzero(np.bincount(like.cards.ravel()))
    blur = next(at for at, recode in enumerate(_CODES_BY_DETAIL) if (recode[codes] == codes).all())
    terms = tuple((bet, table.returns(bet)) for bet in bets)
    return _other_shoes(_ShoesKey(table.decks, len(like.shown_card) > 0, blur, terms, table, bets))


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
    blur, firsts = _CODES_BY_DETAIL[request.blur], np.flatnonzero(number == 1)[: len(shown)]
    rounds = Rounds(shoe, number, blur[cards], result, firsts, blur[shown])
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
