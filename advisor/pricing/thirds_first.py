"""Count all outcomes in one pass: draw the third cards first, then the first four from the rest.

With n[a] unseen cards of value a, and all sums of values taken modulo 10:

    partners[t, a]   cards that make total t with one given card of value a
    hands[t]         two-card hands of total t, in order
    openings         pairs of hands with totals p and b that share no card
    using[c]         those of the openings that use one given card of value c

A fifth card of value c then leaves `openings − using[c]`. A fifth and a sixth, c and e, leave
`openings − using[c] − using[e]` plus the openings that use both, which were taken out twice.

The loop is only useful when compiled. `BlockCounter` gives the same numbers without numba.
"""

from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.game.rules import CARDS_USED, OUTCOME_AFTER
from advisor.jit import Compiled
from advisor.pricing.multisets import aligned, in_whole_blocks

# Each term is a short loop over a block of states, so longer blocks spread its setup cost.
_STATES_PER_BLOCK = 128

# The loop keeps all its numbers in one array, one row per quantity and one column per state.
_LEFT = 0  # + 4 × value + copies taken: the cards of that value then left
_PARTNERS = 40  # + 10 × total + value
_HANDS = 140  # + total
_USING = 150  # + value
_OPENINGS = 160
_OPENINGS_AND_SHARED = 161  # plus those with both third cards in one hand
_UNUSED_SIXTH = 162  # the cards that can follow a round of five
_UNUSED_TWO = 163  # the pairs of cards that can follow a round of four
_WAYS = 164  # + case

# The precomputed plan for each pair of opening totals.
_OPENING = np.dtype(
    [
        ("player", "u4"),
        ("banker", "u4"),
        ("case", "u4"),  # if the round ends here, and else 0
        ("five_cards", "u4", 10),  # the case if a fifth card of each value ends it, and else 0
        ("draws", "u4"),  # whether any later card leads to a case that is counted
        ("first_pair", "u4"),  # its pairs of third cards, in the list of them
        ("stop_pair", "u4"),
    ]
)
# The plan for each pair of third cards. Both orders of the two have the same ways.
_THIRDS = np.dtype(
    [
        ("low", "u4"),  # their values
        ("high", "u4"),
        ("left", "u4", 6),  # rows for the two cards, and for their partners in each arrangement
        ("in_player", "u4"),  # whether the two could make Player's opening total, or Banker's
        ("in_banker", "u4"),
        ("case", "u4"),
        ("orders", "u4"),  # how many of the two orders end in that case
        ("other_case", "u4"),  # that of the other order, or 0
    ]
)


class ThirdsFirstCounter:
    """Counts the cases of outcomes, all but case 0."""

    def __init__(self, case_of_outcome: NDArray[Any]) -> None:
        self._cases = int(case_of_outcome.max()) + 1
        openings, thirds = [], list[tuple[Any, ...]]()
        for player, banker in product(range(10), repeat=2):
            outcome, first = OUTCOME_AFTER[player, banker], len(thirds)
            four, five, six = (
                np.where(CARDS_USED[outcome] == cards, case_of_outcome[outcome], 0).tolist()
                for cards in (4, 5, 6)
            )
            for low, high in combinations_with_replacement(range(10), 2):
                orders = {(low, high), (high, low)}
                if cases := sorted(filter(None, (six[fifth][sixth] for fifth, sixth in orders))):
                    thirds.append(_plan_thirds(player, banker, low, high, cases))
            five_cards = [row[0] for row in five]
            draws = any(five_cards) or len(thirds) > first
            if draws or four[0][0]:
                openings.append((player, banker, four[0][0], five_cards, draws, first, len(thirds)))
        self._plan = np.array(openings, _OPENING), np.array(thirds, _THIRDS)
        self.terms = len(thirds)  # for rounds of six cards, which are most of the work

    def compiled_ways(self, counts: NDArray[Any]) -> Floats:
        """Ways by case from 1 on and by state, from unseen cards by value and state."""
        padded = in_whole_blocks(counts, _STATES_PER_BLOCK)
        ways = np.empty((self._cases - 1, padded.shape[1]))
        COMPILED_COUNT(padded, *self._plan, aligned(_WAYS + self._cases, _STATES_PER_BLOCK), ways)
        return ways[:, : counts.shape[1]]


def _plan_thirds(
    player: int, banker: int, low: int, high: int, cases: list[int]
) -> tuple[Any, ...]:
    def left(value: int, *taken: int) -> int:
        return _LEFT + 4 * value + taken.count(value)

    rows = [left(low), left(high, low)]
    for with_player, with_banker in ((low, high), (high, low)):
        first, second = (player - with_player) % 10, (banker - with_banker) % 10
        rows += [left(first, low, high), left(second, low, high, first)]
    total, alike = (low + high) % 10, cases[0] == cases[-1]
    landing = cases[0], len(cases) if alike else 1, 0 if alike else cases[1]
    return low, high, rows, total == player, total == banker, *landing


def _count(counts: Any, openings: Any, thirds: Any, rows: Any, ways: Any) -> None:
    for start in range(0, counts.shape[1], _STATES_PER_BLOCK):
        _start_block(counts[:, start:], rows)
        for place in range(len(openings)):
            opening = openings[place]
            _count_openings(opening, rows)
            if opening["draws"]:
                _count_five_cards(opening, rows)
                for pair in range(opening["first_pair"], opening["stop_pair"]):
                    _count_six_cards(opening, thirds[pair], rows)
        for case in range(len(ways)):
            found, own = ways[case, start:], rows[_WAYS + 1 + case]
            for state in range(_STATES_PER_BLOCK):
                found[state] = own[state]


def _start_block(counts: Any, rows: Any) -> None:
    for row in range(_HANDS, len(rows)):
        cleared = rows[row]
        for state in range(_STATES_PER_BLOCK):
            cleared[state] = 0
    sixth, two = rows[_UNUSED_SIXTH], rows[_UNUSED_TWO]
    for row in range(_PARTNERS):
        left, unseen = rows[_LEFT + row], counts[row // 4]
        for state in range(_STATES_PER_BLOCK):
            left[state] = unseen[state] - row % 4
            sixth[state] += left[state] if row % 4 == 0 else 0
    for state in range(_STATES_PER_BLOCK):
        sixth[state] -= 5
        two[state] = sixth[state] * (sixth[state] + 1)
    for total in range(10):
        for value in range(10):
            other = (total + 10 - value) % 10
            left = rows[_LEFT + 4 * other + (other == value)]
            unseen, hands = rows[_LEFT + 4 * value], rows[_HANDS + total]
            partners = rows[_PARTNERS + 10 * total + value]
            for state in range(_STATES_PER_BLOCK):
                partners[state] = left[state]
                hands[state] += unseen[state] * left[state]


def _count_openings(opening: Any, rows: Any) -> None:
    player, banker = opening["player"], opening["banker"]
    same = 2.0 if player == banker else 0.0
    openings, of_player, of_banker = (
        rows[_OPENINGS],
        rows[_HANDS + player],
        rows[_HANDS + banker],
    )
    for state in range(_STATES_PER_BLOCK):
        openings[state] = of_player[state] * (of_banker[state] + same)
    for value in range(10):
        unseen = rows[_LEFT + 4 * value]
        in_player = rows[_PARTNERS + 10 * player + value]
        in_banker = rows[_PARTNERS + 10 * banker + value]
        for state in range(_STATES_PER_BLOCK):
            openings[state] -= 4 * unseen[state] * in_player[state] * in_banker[state]
    if opening["case"]:
        ways, unused = rows[_WAYS + opening["case"]], rows[_UNUSED_TWO]
        for state in range(_STATES_PER_BLOCK):
            ways[state] += openings[state] * unused[state]


def _count_five_cards(opening: Any, rows: Any) -> None:
    """Count the five-card rounds, and fill in `using` for the six-card rounds."""
    player, banker, five_cards = opening["player"], opening["banker"], opening["five_cards"]
    same = 2.0 if player == banker else 0.0
    of_player, of_banker = rows[_HANDS + player], rows[_HANDS + banker]
    openings, unused = rows[_OPENINGS], rows[_UNUSED_SIXTH]
    for value in range(10):
        using = rows[_USING + value]
        in_player = rows[_PARTNERS + 10 * player + value]
        in_banker = rows[_PARTNERS + 10 * banker + value]
        # The card's partner in one hand cannot be in the other hand either.
        other_in_player = rows[_PARTNERS + 10 * player + (banker + 10 - value) % 10]
        other_in_banker = rows[_PARTNERS + 10 * banker + (player + 10 - value) % 10]
        for state in range(_STATES_PER_BLOCK):
            bankers = of_banker[state] + same - 2 * (in_banker[state] + other_in_banker[state])
            players = of_player[state] + same - 2 * (in_player[state] + other_in_player[state])
            using[state] = 2 * (in_player[state] * bankers + in_banker[state] * players)
        ways, unseen = rows[_WAYS + five_cards[value]], rows[_LEFT + 4 * value]
        if five_cards[value]:
            for state in range(_STATES_PER_BLOCK):
                ways[state] += unseen[state] * (openings[state] - using[state]) * unused[state]


def _count_six_cards(opening: Any, thirds: Any, rows: Any) -> None:
    low, high, openings = thirds["low"], thirds["high"], rows[_OPENINGS]
    same = 2.0 if opening["player"] == opening["banker"] else 0.0
    for side in range(2):
        if thirds["in_banker"] if side else thirds["in_player"]:
            total = opening["player"] if side else opening["banker"]
            hands, shared = rows[_HANDS + total], rows[_OPENINGS_AND_SHARED]
            with_low = rows[_PARTNERS + 10 * total + low]
            with_high = rows[_PARTNERS + 10 * total + high]
            for state in range(_STATES_PER_BLOCK):
                others = hands[state] + same - 2 * (with_low[state] + with_high[state])
                shared[state] = openings[state] + 2 * others
            openings = shared
    left = thirds["left"]
    fifth, sixth = rows[left[0]], rows[left[1]]
    player_low, banker_high = rows[left[2]], rows[left[3]]
    player_high, banker_low = rows[left[4]], rows[left[5]]
    using_low, using_high = rows[_USING + low], rows[_USING + high]
    # Uncounted rounds are added to the row of case 0, which is never read.
    found, other = rows[_WAYS + thirds["case"]], rows[_WAYS + thirds["other_case"]]
    orders = float(thirds["orders"])
    for state in range(_STATES_PER_BLOCK):
        apart = player_low[state] * banker_high[state] + player_high[state] * banker_low[state]
        free = openings[state] - using_low[state] - using_high[state] + 4 * apart
        ways = fifth[state] * sixth[state] * free
        found[state] += orders * ways
        other[state] += ways


# Its unit of work is one case in one state.
COMPILED_COUNT = Compiled(
    _count, compile_seconds=3.3, saves_microseconds=0.6, allocates=False, fastmath={"contract"}
)
