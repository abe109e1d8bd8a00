"""What a pay line may ask of a round: facts of its outcome, or of its first four cards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import RANK_OF_CODE, RANKS
from advisor.game.rules import OUTCOMES, WINNERS, Outcome, is_natural

Value = int | str | bool
Mask = NDArray[np.bool_]

_TOTALS = tuple(range(10))
_YES_NO = (True, False)
_SUIT_NAMES = ("spades", "hearts", "diamonds", "clubs")


class Fact(NamedTuple):
    """Something to test, the values it may be tested for, and how to say so."""

    test: Callable[..., Any]
    allowed: tuple[Value, ...]
    phrase: str  # `{}` takes the values; a yes-or-no fact has `yes|no`


def _natural(outcome: Outcome, side: int) -> bool:
    return outcome[2 + side] == 2 and is_natural(outcome[side])


def _cards_of(outcome: Outcome, *, winning: bool) -> int | None:
    if outcome.winner == "tie":
        return None
    return outcome.player_cards if (outcome.winner == "player") == winning else outcome.banker_cards


OUTCOME_FACTS = {
    "winner": Fact(lambda o: o.winner, WINNERS, "{}"),
    "player_total": Fact(lambda o: o.player_total, _TOTALS, "Player has {}"),
    "banker_total": Fact(lambda o: o.banker_total, _TOTALS, "Banker has {}"),
    "winning_total": Fact(lambda o: max(o[:2]), _TOTALS, "the higher total is {}"),
    "losing_total": Fact(lambda o: min(o[:2]), _TOTALS, "the lower total is {}"),
    "margin": Fact(lambda o: abs(o.player_total - o.banker_total), _TOTALS, "by {}"),
    "player_cards": Fact(lambda o: o.player_cards, (2, 3), "Player holds {} cards"),
    "banker_cards": Fact(lambda o: o.banker_cards, (2, 3), "Banker holds {} cards"),
    "winning_cards": Fact(
        lambda o: _cards_of(o, winning=True), (2, 3), "the winner holds {} cards"
    ),
    "losing_cards": Fact(lambda o: _cards_of(o, winning=False), (2, 3), "the loser holds {} cards"),
    "cards": Fact(lambda o: o.player_cards + o.banker_cards, (4, 5, 6), "{} cards are dealt"),
    "player_natural": Fact(
        lambda o: _natural(o, 0), _YES_NO, "Player has a natural|Player has no natural"
    ),
    "banker_natural": Fact(
        lambda o: _natural(o, 1), _YES_NO, "Banker has a natural|Banker has no natural"
    ),
    "natural": Fact(
        lambda o: _natural(o, 0) or _natural(o, 1), _YES_NO, "with a natural|with no natural"
    ),
}

_RANK = np.array(list(RANKS))[RANK_OF_CODE[:52] - 1]
_SUIT = np.array(_SUIT_NAMES * 13)
_COLOUR = np.array(("black", "red", "red", "black") * 13)


def _match(trait: NDArray[np.str_]) -> Callable[..., Mask]:
    return lambda wanted: np.isin(np.equal.outer(trait, trait), wanted)


def _both_in(trait: NDArray[np.str_]) -> Callable[..., Mask]:
    return lambda wanted: np.isin(trait, wanted)[:, None] & np.isin(trait, wanted)


def _exactly(wanted: tuple[str, ...]) -> Mask:
    in_order = np.outer(np.isin(_RANK, wanted[0]), np.isin(_RANK, wanted[1]))
    return in_order | in_order.T


# Each test gives a 52 × 52 mask over a hand's first two cards.
HAND_FACTS = {
    "pair": Fact(_match(_RANK), _YES_NO, "a pair|no pair"),
    "suited": Fact(_match(_SUIT), _YES_NO, "of one suit|of two suits"),
    "same_colour": Fact(_match(_COLOUR), _YES_NO, "of one colour|of two colours"),
    "ranks": Fact(_exactly, tuple(RANKS), "{}"),
    "ranks_in": Fact(_both_in(_RANK), tuple(RANKS), "each {}"),
    "has_rank": Fact(
        lambda wanted: np.isin(_RANK, wanted)[:, None] | np.isin(_RANK, wanted),
        tuple(RANKS),
        "with at least one {}",
    ),
    "suit": Fact(_both_in(_SUIT), _SUIT_NAMES, "both {}"),
    "colour": Fact(_both_in(_COLOUR), ("red", "black"), "both {}"),
}
HANDS = {
    "player": "Player's first two cards",
    "banker": "Banker's first two cards",
    "either": "either hand's first two cards",
    "both": "each hand's first two cards",
}
SAME_RANK = "same_rank"
SAME_RANK_FACT = Fact(bool, _YES_NO, "all four of one rank|not all four of one rank")

Tests = tuple[tuple[str, tuple[Value, ...]], ...]


def _describe(tests: Tests, facts: Mapping[str, Fact]) -> str:
    phrases = []
    for key, wanted in tests:
        fact = facts[key]
        if fact.allowed is _YES_NO:
            phrases.append(" or ".join(fact.phrase.split("|")[not yes] for yes in wanted))
        elif key == "winner":
            ends = ("a tie" if side == "tie" else f"{str(side).title()} wins" for side in wanted)
            phrases.append(" or ".join(ends))
        else:
            joint = "-" if key == "ranks" else " or "
            phrases.append(fact.phrase.format(joint.join(map(str, wanted))))
    return ", ".join(phrases)


@dataclass(frozen=True)
class OutcomeCondition:
    """Tests of totals and card counts, all of which must hold."""

    tests: Tests

    def mask(self) -> Mask:
        """Which of OUTCOMES meet it."""
        met = np.ones(len(OUTCOMES), dtype=bool)
        for key, wanted in self.tests:
            met &= _outcome_mask(key, wanted)
        return met

    def __str__(self) -> str:
        return _describe(self.tests, OUTCOME_FACTS)


@cache
def _outcome_mask(key: str, wanted: tuple[Value, ...]) -> Mask:
    return np.array([OUTCOME_FACTS[key].test(outcome) in wanted for outcome in OUTCOMES])


@dataclass(frozen=True)
class OpeningCondition:
    """Tests of the first four cards, all of which must hold."""

    hands: tuple[tuple[str, Tests], ...]
    same_rank: bool | None = None

    def hand_masks(self) -> list[Mask]:
        """For each entry of `hands`, the two-card hands that meet it."""
        return [
            np.logical_and.reduce([HAND_FACTS[key].test(wanted) for key, wanted in tests])
            for _, tests in self.hands
        ]

    def mask(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Mask:
        """Whether it is met with each of these hands as Player's (rows) and as Banker's."""
        met = np.ones((len(first), len(first)), dtype=bool)
        for (who, _), hand_mask in zip(self.hands, self.hand_masks(), strict=True):
            banker = hand_mask[first, second]
            player = banker[:, None]
            met &= {
                "player": player,
                "banker": banker,
                "either": player | banker,
                "both": player & banker,
            }[who]
        if self.same_rank is not None:
            pair = _RANK[first] == _RANK[second]
            alike = pair[:, None] & pair & (_RANK[first][:, None] == _RANK[first])
            met &= alike == self.same_rank
        return met

    def __str__(self) -> str:
        phrases = [f"{HANDS[who]}: {_describe(tests, HAND_FACTS)}" for who, tests in self.hands]
        if self.same_rank is not None:
            phrases.append(SAME_RANK_FACT.phrase.split("|")[not self.same_rank])
        return "; ".join(phrases)


Condition = OutcomeCondition | OpeningCondition
