"""What a pay line may ask about: the outcome, a hand's first two cards, or any card dealt."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Mask
from advisor.game.cards import RANK_OF_CODE, RANKS
from advisor.game.deals import among
from advisor.game.rules import WINNERS, Outcome, is_natural

Value = int | str | bool

YES_NO = (True, False)
ANY_RANK = tuple(RANKS)
_TOTALS = tuple(range(10))
_SUIT_NAMES = ("spades", "hearts", "diamonds", "clubs")


class Fact(NamedTuple):
    """A property of a round: its test, its allowed values, and the phrase that describes it."""

    test: Callable[..., Any]
    allowed: tuple[Value, ...]
    phrase: str  # `{}` takes the values; a yes-or-no fact has `yes|no`


def rank_numbers(symbols: tuple[Value, ...]) -> list[int]:
    return [ANY_RANK.index(symbol) + 1 for symbol in symbols]


def _player_natural(outcome: Outcome) -> bool:
    return outcome.player_cards == 2 and is_natural(outcome.player_total)


def _banker_natural(outcome: Outcome) -> bool:
    return outcome.banker_cards == 2 and is_natural(outcome.banker_total)


def _cards_of(outcome: Outcome, *, winning: bool) -> int | None:
    if outcome.winner == "tie":
        return None
    return outcome.player_cards if (outcome.winner == "player") == winning else outcome.banker_cards


# Each test takes an Outcome and returns the fact's value.
OUTCOME_FACTS = {
    "winner": Fact(lambda o: o.winner, WINNERS, "{}"),
    "player_total": Fact(lambda o: o.player_total, _TOTALS, "Player has {}"),
    "banker_total": Fact(lambda o: o.banker_total, _TOTALS, "Banker has {}"),
    "winning_total": Fact(
        lambda o: max(o.player_total, o.banker_total), _TOTALS, "the higher total is {}"
    ),
    "losing_total": Fact(
        lambda o: min(o.player_total, o.banker_total), _TOTALS, "the lower total is {}"
    ),
    "margin": Fact(lambda o: abs(o.player_total - o.banker_total), _TOTALS, "by {}"),
    "total_sum": Fact(
        lambda o: o.player_total + o.banker_total, tuple(range(19)), "the totals add to {}"
    ),
    "player_cards": Fact(lambda o: o.player_cards, (2, 3), "Player holds {} cards"),
    "banker_cards": Fact(lambda o: o.banker_cards, (2, 3), "Banker holds {} cards"),
    "winning_cards": Fact(
        lambda o: _cards_of(o, winning=True), (2, 3), "the winner holds {} cards"
    ),
    "losing_cards": Fact(lambda o: _cards_of(o, winning=False), (2, 3), "the loser holds {} cards"),
    "cards": Fact(lambda o: o.player_cards + o.banker_cards, (4, 5, 6), "{} cards are dealt"),
    "player_natural": Fact(_player_natural, YES_NO, "Player has a natural|Player has no natural"),
    "banker_natural": Fact(_banker_natural, YES_NO, "Banker has a natural|Banker has no natural"),
    "natural": Fact(
        lambda o: _player_natural(o) or _banker_natural(o), YES_NO, "with a natural|with no natural"
    ),
}

# Each test takes Deals and the values wanted, and gives a mask over the deals.
CARD_FACTS = {
    "player_opening_total": Fact(
        lambda deals, wanted: among(deals.player_opening_total, wanted),
        _TOTALS,
        "Player's first two cards total {}",
    ),
    "banker_opening_total": Fact(
        lambda deals, wanted: among(deals.banker_opening_total, wanted),
        _TOTALS,
        "Banker's first two cards total {}",
    ),
    "player_third": Fact(
        lambda deals, wanted: among(deals.player_third, rank_numbers(wanted)),
        ANY_RANK,
        "Player draws {}",
    ),
    "banker_third": Fact(
        lambda deals, wanted: among(deals.banker_third, rank_numbers(wanted)),
        ANY_RANK,
        "Banker draws {}",
    ),
}

_RANK = np.array(ANY_RANK)[RANK_OF_CODE[:52] - 1]
_SUIT = np.array(_SUIT_NAMES * 13)
_COLOUR = np.array(("black", "red", "red", "black") * 13)


def _match(trait: NDArray[np.str_]) -> Callable[..., Mask]:
    return lambda wanted: np.isin(np.equal.outer(trait, trait), wanted)


def _both_in(trait: NDArray[np.str_]) -> Callable[..., Mask]:
    return lambda wanted: np.isin(trait, wanted)[:, None] & np.isin(trait, wanted)


def _exactly(wanted: tuple[str, ...]) -> Mask:
    in_order = np.outer(np.isin(_RANK, wanted[0]), np.isin(_RANK, wanted[1]))
    return in_order | in_order.T


# Each test takes the values wanted, and gives a 52 × 52 mask over a hand's first two cards.
SUIT_FACTS = {
    "suited": Fact(_match(_SUIT), YES_NO, "of one suit|of two suits"),
    "same_colour": Fact(_match(_COLOUR), YES_NO, "of one colour|of two colours"),
    "suit": Fact(_both_in(_SUIT), _SUIT_NAMES, "both {}"),
    "colour": Fact(_both_in(_COLOUR), ("red", "black"), "both {}"),
}
HAND_FACTS = {
    "pair": Fact(_match(_RANK), YES_NO, "a pair|no pair"),
    "ranks": Fact(_exactly, ANY_RANK, "{}"),
    "ranks_in": Fact(_both_in(_RANK), ANY_RANK, "each {}"),
    "has_rank": Fact(
        lambda wanted: np.isin(_RANK, wanted)[:, None] | np.isin(_RANK, wanted),
        ANY_RANK,
        "with at least one {}",
    ),
    **SUIT_FACTS,
}
HANDS = {
    "player": "Player's first two cards",
    "banker": "Banker's first two cards",
    "either": "either hand's first two cards",
    "both": "each hand's first two cards",
}
SAME_RANK_FACT = Fact(bool, YES_NO, "all four of one rank|not all four of one rank")
