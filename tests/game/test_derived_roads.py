from itertools import groupby

import numpy as np

from advisor.game.roads import BANKER, BLUE, NO_COLOUR, NOBODY, PLAYER, RED, derived_roads

TIE = 2


def drawn_by_hand(winners, back):
    """The rule as scoreboards state it, with columns and rows counted from 1."""
    length = [None, *(len(list(run)) for _, run in groupby(w for w in winners if w != TIE))]
    colours = []
    for column in range(1, len(length)):
        for row in range(1, length[column] + 1):
            if row == 1 and column >= back + 2:
                colours.append(RED if length[column - 1] == length[column - 1 - back] else BLUE)
            elif row >= 2 and column >= back + 1:
                colours.append(BLUE if length[column - back] == row - 1 else RED)
    return colours


def added_by_hand(past, winner, back):
    new = drawn_by_hand([*past, winner], back)[len(drawn_by_hand(past, back)) :]
    return new[0] if new else NO_COLOUR


def test_each_round_sees_the_roads_of_its_own_shoe_so_far():
    random = np.random.default_rng(1)
    shoes = [random.integers(3, size=size).tolist() for size in random.integers(1, 30, 40)]
    shoes += [[TIE, TIE], [BANKER] * 9, [PLAYER]]
    winner = np.concatenate(shoes).astype(np.int8)
    roads = derived_roads(winner, np.repeat(np.arange(len(shoes)) % 2, list(map(len, shoes))))
    added, repeating = roads.added_by(winner), roads.side_adding(roads.last)
    rounds = [(shoe[:at], shoe[at]) for shoe in shoes for at in range(len(shoe))]
    for row, (past, won) in enumerate(rounds):
        for road, back in enumerate((1, 2, 3)):
            last = [NO_COLOUR, *drawn_by_hand(past, back)][-1]
            sides = {added_by_hand(past, side, back): side for side in (BANKER, PLAYER)}
            assert roads.last[row, road] == last
            assert roads.if_banker[row, road] == added_by_hand(past, BANKER, back)
            assert added[row, road] == added_by_hand(past, won, back)
            assert repeating[row, road] == (NOBODY if last == NO_COLOUR else sides[last])


def test_rounds_without_a_decision_leave_the_roads_empty():
    for winners in ([], [TIE], [NOBODY, TIE]):
        roads = derived_roads(np.array(winners, np.int8), np.zeros(len(winners), np.int64))
        assert roads.last.shape == (len(winners), 3)
        assert (roads.side_adding(RED) == NOBODY).all()
