"""The conditions of pay lines: what they may test, which rounds meet them, and their text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Indices, Mask
from advisor.game.cards import RANK_OF_CODE, RANKS, TEN
from advisor.game.rules import DREW_THIRD, OUTCOME_AFTER, OUTCOMES, WINNERS, Outcome, is_natural
from advisor.text import listed

# --- Every way to deal a round, by rank, as arrays that broadcast against each other

Ranks = NDArray[np.int8]

# The number of distinct ranks: 10 with T standing for all ten-value cards, or all 13.
BY_VALUE, BY_RANK = 10, 13
NOT_DEALT = 0  # in place of the rank of a third card


class Deals:
    """The four axes are Player's first two cards, Banker's, the fifth card and the sixth.

    A hand's first two cards play alike in either order, so each pair of ranks is listed once.
    Every deal has six cards, though the round may leave the last one or two unused.
    """

    def __init__(self, kinds: int) -> None:
        self.kinds = kinds
        self.ranks: Ranks = np.arange(1, kinds + 1, dtype=np.int8)
        # The lower and the higher rank of each two-card hand.
        self.low, self.high = (self.ranks[indices] for indices in np.triu_indices(kinds))
        self.shape = (len(self.low), len(self.low), kinds, kinds)
        player, banker, fifth, sixth = np.indices(self.shape, sparse=True)
        totals = (_value(self.low) + _value(self.high)) % 10
        self.player_opening_total, self.banker_opening_total = totals[player], totals[banker]
        values = _value(self.ranks)
        after_totals = OUTCOME_AFTER[:, :, values[:, None], values]
        self.outcome: NDArray[np.int16] = after_totals[totals[:, None], totals]

        player_drew = DREW_THIRD[self.outcome[:, :, :1, :1], 0]
        banker_drew = DREW_THIRD[self.outcome[:, :, :, :1], 1]
        next_card = np.where(player_drew, self.ranks[sixth], self.ranks[fifth])
        self.player_third: Ranks = np.where(player_drew, self.ranks[fifth], np.int8(NOT_DEALT))
        self.banker_third: Ranks = np.where(banker_drew, next_card, np.int8(NOT_DEALT))
        opening = [ranks[hand] for hand in (player, banker) for ranks in (self.low, self.high)]
        self.cards: list[Ranks] = [*opening, self.player_third, self.banker_third]

    def count_of(self, ranks: list[int]) -> NDArray[np.int8]:
        """How many of the round's cards have these ranks."""
        return _how_many(among(card, ranks) for card in self.cards)

    def have_sets(self, sets: tuple[int, ...]) -> Mask:
        """Whether the round's cards form exactly these same-rank sets, ignoring single cards."""
        # Among six cards, these two numbers identify the list of sets.
        matches, repeats = self._matches_and_repeats
        wanted_matches = sum(size * (size - 1) // 2 for size in sets)
        return np.asarray((matches == wanted_matches) & (repeats == sum(sets) - len(sets)))

    @cached_property
    def _matches_and_repeats(self) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """How many pairs of cards share a rank, and how many cards repeat an earlier one's."""
        earlier_alike = [
            _how_many((card == earlier) & (card != NOT_DEALT) for earlier in self.cards[:place])
            for place, card in enumerate(self.cards)
        ]
        return reduce(np.add, earlier_alike), _how_many(matches > 0 for matches in earlier_alike)


def among(numbers: NDArray[Any], wanted: Iterable[Any]) -> Mask:
    """`np.isin`, but several times as fast on large arrays of bytes."""
    return np.asarray(reduce(np.logical_or, (numbers == number for number in set(wanted))))


def _how_many(masks: Iterable[Mask]) -> NDArray[np.int8]:
    return np.asarray(reduce(np.add, masks, np.zeros((), np.int8)))


def _value(ranks: Ranks) -> Indices:
    return np.where(ranks < TEN, ranks, 0).astype(np.intp)


@cache
def all_deals(kinds: int) -> Deals:
    return Deals(kinds)


# --- What a pay line may ask about: the outcome, a hand's first two cards, or any card dealt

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


# --- The condition of a pay line: which rounds meet it, and how to say it

# Each test is the key of a fact, and the values that satisfy it.
Tests = tuple[tuple[str, tuple[Value, ...]], ...]

_TEN_VALUE_RANKS = frozenset("TJQK")
_NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


class CardsDealt(NamedTuple):
    """Requires that the number of the round's cards with a rank in `ranks` is in `counts`."""

    ranks: tuple[Value, ...]
    counts: tuple[Value, ...]


@dataclass(frozen=True)
class Condition:
    """Tests of a round, all of which must hold."""

    outcome: Tests = ()  # of OUTCOME_FACTS
    hands: tuple[tuple[str, Tests], ...] = ()  # whose first two cards, and tests of HAND_FACTS
    same_rank: bool | None = None  # whether the first four cards are of one rank
    cards: Tests = ()  # of CARD_FACTS
    dealt: CardsDealt | None = None
    sets: tuple[tuple[int, ...], ...] = ()  # alternative lists of sizes of same-rank sets

    @property
    def asks_of_opening(self) -> bool:
        return bool(self.hands) or self.same_rank is not None

    @property
    def asks_of_any_card(self) -> bool:
        return bool(self.cards or self.dealt or self.sets)

    @property
    def asks_of_suits(self) -> bool:
        return any(key in SUIT_FACTS for _, tests in self.hands for key, _ in tests)

    @property
    def tells_tens_apart(self) -> bool:
        """Whether it may matter which of T, J, Q and K a ten-value card is."""
        of_hands = [test for _, tests in self.hands for test in tests]
        if self.sets or self.same_rank is not None or any(key == "pair" for key, _ in of_hands):
            return True
        lists = [wanted for _, wanted in (*of_hands, *self.cards)]
        lists += [self.dealt.ranks] if self.dealt else []
        return any(0 < len(_TEN_VALUE_RANKS.intersection(values)) < 4 for values in lists)

    def met_by_outcomes(self) -> Mask:
        """A mask of the OUTCOMES that pass the outcome tests."""
        met = np.ones(len(OUTCOMES), dtype=bool)
        for key, wanted in self.outcome:
            met &= _outcome_mask(key, wanted)
        return met

    def hand_masks(self) -> list[Mask]:
        """For each entry of `hands`, the two-card hands that meet it."""
        return [_hand_mask(tests) for _, tests in self.hands]

    def met_by_openings(self, first: Indices, second: Indices) -> Mask:
        """A mask of the openings that pass the tests of the first four cards.

        `first` and `second` list some hands by card code. Rows are Player's, and columns Banker's.
        """
        met = np.ones((len(first), len(first)), dtype=bool)
        for (who, _), hand_mask in zip(self.hands, self.hand_masks(), strict=True):
            banker = hand_mask[first, second]
            player = banker[:, None]
            if who == "either":
                met &= player | banker
            else:
                met &= (player | (who == "banker")) & (banker | (who == "player"))
        if self.same_rank is not None:
            rank = RANK_OF_CODE[first]
            pair = rank == RANK_OF_CODE[second]
            met &= (pair[:, None] & pair & (rank[:, None] == rank)) == self.same_rank
        return met

    def met_by_deals(self, deals: Deals) -> Mask:
        """A mask of the deals that pass every test. No test may use suits, which deals lack."""
        spades = [4 * (ranks.astype(np.intp) - 1) for ranks in (deals.low, deals.high)]
        masks = [self.met_by_openings(*spades)[:, :, None, None]]
        masks += [CARD_FACTS[key].test(deals, wanted) for key, wanted in self.cards]
        if self.outcome:
            masks.append(self.met_by_outcomes()[deals.outcome])
        if self.dealt:
            found = deals.count_of(rank_numbers(self.dealt.ranks))
            masks.append(among(found, self.dealt.counts))
        if self.sets:
            masks.append(reduce(np.logical_or, map(deals.have_sets, self.sets)))
        return np.broadcast_to(reduce(np.logical_and, masks), deals.shape)

    def __str__(self) -> str:
        phrases = [_describe(self.outcome, OUTCOME_FACTS), _describe(self.cards, CARD_FACTS)]
        phrases += [f"{HANDS[who]}: {_describe(tests, HAND_FACTS)}" for who, tests in self.hands]
        if self.same_rank is not None:
            phrases.append(_yes_or_no(SAME_RANK_FACT, self.same_rank))
        if self.dealt:
            counts = _alternatives(self.dealt.counts)
            phrases.append(
                f"the number of cards that are {_ranks_text(self.dealt.ranks)} is {counts}"
            )
        if self.sets:
            phrases.append(f"the round's cards hold just {' or '.join(map(_sets_text, self.sets))}")
        return "; ".join(filter(None, phrases))


@lru_cache(maxsize=4096)
def _outcome_mask(key: str, wanted: tuple[Value, ...]) -> Mask:
    return np.array([OUTCOME_FACTS[key].test(outcome) in wanted for outcome in OUTCOMES])


@lru_cache(maxsize=4096)
def _hand_mask(tests: Tests) -> Mask:
    return np.asarray(
        np.logical_and.reduce([HAND_FACTS[key].test(wanted) for key, wanted in tests])
    )


def _describe(tests: Tests, facts: Mapping[str, Fact]) -> str:
    phrases = []
    for key, wanted in tests:
        fact = facts[key]
        if fact.allowed is YES_NO:
            phrases.append(" or ".join(_yes_or_no(fact, yes) for yes in wanted))
        elif key == "winner":
            ends = ("a tie" if side == "tie" else f"{str(side).title()} wins" for side in wanted)
            phrases.append(" or ".join(ends))
        elif key == "ranks":
            phrases.append("-".join(map(str, wanted)))
        elif facts is CARD_FACTS and fact.allowed is ANY_RANK:
            phrases.append(fact.phrase.format(_ranks_text(wanted)))
        elif key == "total_sum":
            phrases.append(fact.phrase.format(_alternatives(wanted)))
        else:
            phrases.append(fact.phrase.format(" or ".join(map(str, wanted))))
    return ", ".join(phrases)


def _yes_or_no(fact: Fact, answer: object) -> str:
    yes, no = fact.phrase.split("|")
    return yes if answer else no


def _ranks_text(wanted: Sequence[Value]) -> str:
    others = [rank for rank in ANY_RANK if rank not in wanted]
    return f"any rank but {_alternatives(others)}" if 0 < len(others) < 5 else _alternatives(wanted)


def _sets_text(sizes: tuple[int, ...]) -> str:
    """As in `two pairs` or `three of a rank and a pair`."""
    phrases = []
    for size in dict.fromkeys(sizes):
        times = sizes.count(size)
        if size == 2:
            phrases.append("a pair" if times == 1 else f"{_NUMBER_WORDS[times]} pairs")
        else:
            phrases.append(f"{_NUMBER_WORDS[size]} of a rank{' twice' if times > 1 else ''}")
    return " and ".join(phrases) or "single cards"


def _alternatives(values: Sequence[Value]) -> str:
    return listed(map(str, values), last="or")
