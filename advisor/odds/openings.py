"""Chances for bets on the first four cards, in closed form.

Two-card hands are sorted into cells. With n[a] unseen copies of card a, let R[c, a] count the
partners that put a in cell c, and H[c] = Σ n[a]·R[c, a] the hands in that cell. By inclusion and
exclusion over the cards that two hands would share, Player holds c and Banker d in

    H[c]·H[d] − 4·Σ n[a]·R[c, a]·R[d, a] + 2·H[c]·[c = d]

ways. A card known in part thins its rank, or the ten-value cards, evenly; cells are then split by
rank, and each count is scaled by the chance that its cards were not among those taken.
"""

from functools import cached_property, lru_cache
from math import lcm, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import TEN
from advisor.game.cases import OpeningCases, distinct
from advisor.game.shoe import Shoe
from advisor.game.states import States
from advisor.odds.counting import sequences

Array = NDArray[Any]

_FIRST_TEN = TEN - 1
_TENS, _UNTHINNED = 13, 14  # rows of the thinning table that follow the 13 ranks
_DRAWN = np.arange(4)
_NUMBERS_AT_ONCE = 200_000


class _Cells:
    """Every hand but those of the commonest type, whose share follows by subtraction."""

    def __init__(self, cases: OpeningCases, *, by_rank: bool) -> None:
        hand_type = cases.hand_type if cases.uses_suits else cases.hand_type[::4, ::4]
        rank = np.arange(len(hand_type)) * 13 // len(hand_type)
        low, high = np.minimum.outer(rank, rank), np.maximum.outer(rank, rank)
        cell_of, examples = distinct([hand_type, low, high] if by_rank else [hand_type])
        rest = np.bincount(hand_type.ravel()).argmax()
        kept = np.flatnonzero(hand_type.ravel()[examples] != rest)
        types = hand_type.ravel()[examples[kept]]
        member = (cell_of == kept[:, None, None]).astype(np.float64)
        self.shape = member.shape[:2]
        self.partners = np.ascontiguousarray(member.reshape(-1, len(rank)).T)
        self.own_partner = np.einsum("caa->ca", member)
        self.ranks = np.stack([low.ravel()[examples[kept]], high.ravel()[examples[kept]]], axis=1)

        case = (cases.case_of[:, :, None] == np.arange(len(cases.lines))).astype(np.float64)
        self.base = case[rest, rest]
        player, banker = case[types, rest] - self.base, case[rest, types] - self.base
        self.one_hand = player + banker
        both = case[np.ix_(types, types)] - player[:, None] - banker - self.base
        self.two_hands = both.reshape(-1, len(self.base)) if both.any() else None

    def count(self, pool: Array, *, infinite: bool = False) -> tuple[Array, Array | None]:
        """Ways for one hand by cell, and for two by pair of cells. `pool` has a row a state."""
        partners = (pool @ self.partners).reshape(len(pool), *self.shape)
        if not infinite:
            partners -= self.own_partner
        hands = np.einsum("sca,sa->sc", partners, pool)
        if self.two_hands is None:
            return hands, None
        both = (hands[:, :, None] * hands[:, None, :]).reshape(len(pool), -1)
        if not infinite:
            shared = (partners * pool[:, None, :]) @ partners.transpose(0, 2, 1)
            both -= 4 * shared.reshape(both.shape)
            both[:, :: self.shape[0] + 1] += 2 * hands
        return hands, both

    @cached_property
    def one_hand_thinning(self) -> Array:
        return _thinning_index(self.ranks)

    @cached_property
    def two_hand_thinning(self) -> Array:
        cells = len(self.ranks)
        pairs = np.hstack([self.ranks.repeat(cells, axis=0), np.tile(self.ranks, (cells, 1))])
        return _thinning_index(pairs)


@lru_cache(maxsize=256)
def _cells(cases: OpeningCases, by_rank: bool) -> _Cells:
    return _Cells(cases, by_rank=by_rank)


def _thinning_index(ranks: Array) -> Array:
    """Where to find, in the flat thinning table, the two factors for each card of these draws."""
    place = np.arange(ranks.shape[1])
    earlier = place[:, None] > place
    same_rank_before = ((ranks[:, :, None] == ranks[:, None, :]) & earlier).sum(axis=2)
    # Tens are counted first, so every draw has the same denominator at this level.
    tens = (ranks >= _FIRST_TEN).sum(axis=1, keepdims=True)
    by_value = np.where(place < tens, _TENS, _UNTHINNED) * 4 + place
    return np.hstack([ranks * 4 + same_rank_before, by_value]).T


def _thinning(values: Array, ranks: Array, pool: Array) -> tuple[Array, Array]:
    """For the first to fourth card drawn from each rank, and from the tens: unseen, and out of."""
    left, out_of = np.empty((2, len(pool), _UNTHINNED + 1, 4), np.int64)
    left[:, :_TENS] = ranks[:, :, None] - _DRAWN
    left[:, _TENS] = values[:, :1] - _DRAWN
    out_of[:, :_TENS] = _drawn_from(pool.reshape(len(pool), 13, -1))
    out_of[:, _TENS:] = left[:, _UNTHINNED:] = _drawn_from(ranks[:, None, _FIRST_TEN:])
    return left.reshape(len(pool), -1), out_of.reshape(len(pool), -1)


def _drawn_from(groups: Array) -> Array:
    sizes: Array = np.maximum(groups.sum(axis=2, keepdims=True) - _DRAWN, 1)
    return sizes


def opening_ways(cases: OpeningCases, shoe: Shoe) -> tuple[Array, int]:
    """Exact ways for each case, and how many there are in all."""
    counts = shoe.cards if cases.uses_suits else shoe.ranks
    unseen, infinite = shoe.unseen, shoe.is_infinite
    out_of = sequences(unseen, 4, infinite=infinite)
    other_hand = out_of // sequences(unseen, 2, infinite=infinite)
    if sum(counts) == unseen:
        cells = _cells(cases, False)
        hands, both = cells.count(np.array([counts], np.float64), infinite=infinite)
        ways = cells.base * out_of + hands[0] @ cells.one_hand * other_hand
        if both is not None:
            ways += both[0] @ cells.two_hands
        return ways.astype(np.int64), out_of

    # A draw's factors fit 64 bits. Their sums do not, so these arrays hold Python integers.
    left, tens = _exact_thinning(shoe.values, shoe.ranks, counts)
    base, parts, scale = _unthinned(cases, counts)
    out_of *= scale * prod(tens)
    ways = base * out_of
    for (index, by_case), times in zip(parts, (other_hand * prod(tens[2:]), 1), strict=False):
        ways += left[index].prod(axis=0) @ by_case * times
    return ways, out_of


@lru_cache(maxsize=4)
def _exact_thinning(*levels: tuple[int, ...]) -> tuple[Array, list[int]]:
    """The thinning table's numerators, and the denominators of its row for the tens."""
    (left,), (out_of,) = _thinning(*(np.array([level]) for level in levels))
    return left, out_of.reshape(-1, 4)[_TENS].tolist()


@lru_cache(maxsize=32)
def _unthinned(
    cases: OpeningCases, counts: tuple[int, ...]
) -> tuple[Array, list[tuple[Array, Array]], int]:
    """Each draw's ways over its ranks' denominators, times a scale that makes them all whole.

    Kept, because in a shoe entered without suits these never change.
    """
    cells, pool = _cells(cases, True), np.array([counts])
    hands, both = cells.count(pool.astype(np.float64))
    parts = [(cells.one_hand_thinning, hands.T * cells.one_hand)]
    if both is not None:
        parts.append((cells.two_hand_thinning, both.T * cells.two_hands))
    in_rank = _drawn_from(pool.reshape(1, 13, -1)).ravel()
    out_of = [in_rank[index[: len(index) // 2]].prod(axis=0) for index, _ in parts]
    scale = lcm(*np.unique(np.concatenate(out_of)).tolist())
    scaled = [
        (index, _whole(ways) * (scale // _whole(each))[:, None])
        for (index, ways), each in zip(parts, out_of, strict=True)
    ]
    return _whole(cells.base), scaled, scale


def _whole(numbers: Array) -> Array:
    return numbers.astype(np.int64).astype(object)


def opening_chances(cases: OpeningCases, states: States) -> NDArray[np.float64]:
    """The chance of each case, a row a state."""
    pool = states.ranks
    if cases.uses_suits:
        pool = np.full((len(states), 52), states.decks) if states.cards is None else states.cards
    unseen = states.unseen.astype(np.float64)[:, None]
    partial = bool(pool.sum() != unseen.sum())
    cells = _cells(cases, partial)
    chances = np.empty((len(states), len(cells.base)))
    per_state = cells.shape[0] * (cells.shape[1] + cells.shape[0] * (cells.two_hands is not None))
    at_once = _NUMBERS_AT_ONCE // (per_state + cells.shape[1]) + 1
    for start in range(0, len(states), at_once):
        rows = slice(start, start + at_once)
        hands, both = cells.count(pool[rows].astype(np.float64))
        if partial:
            factor = np.divide(*_thinning(states.values[rows], states.ranks[rows], pool[rows]))
            hands *= factor[:, cells.one_hand_thinning].prod(axis=1)
            if both is not None:
                both *= factor[:, cells.two_hand_thinning].prod(axis=1)
        size = unseen[rows]
        ways = hands @ cells.one_hand
        if both is not None:
            ways += both @ cells.two_hands / ((size - 2) * (size - 3))
        chances[rows] = cells.base + ways / (size * (size - 1))
    return chances
