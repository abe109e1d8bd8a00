from collections import Counter
from itertools import product
from math import log

import pytest

from advisor import Shoe, price
from advisor.game.limits import refusal
from advisor.odds.kelly import advise
from advisor.results.odds import MainBetEatsGain, MinimumEatsGain, NoBetIsPositive
from tests import oracle
from tests.shoes import shoe_of, table_of

NO_PAIRS = 'remove = ["player_pair", "banker_pair"]\n'
RICH = Shoe.remaining({"0": 10, "2": 2, "4": 2, "6": 2, "8": 2})


def advice(text, bankroll, fraction=1.0, shoe=RICH, number=1):
    table = table_of(NO_PAIRS + text)
    found = advise(shoe, table, price(shoe, table), bankroll * 100, fraction, number)
    assert not found.stakes or refusal(table, found.stakes, number) is None
    return found


@pytest.mark.parametrize("fraction", [1.0, 0.25])
def test_one_bet_gets_edge_over_odds(fraction):
    assert advice("", 10_000, fraction).stakes == {"tie": pytest.approx(49_969.7 * fraction, abs=1)}


def test_full_shoe_has_no_bet():
    assert advice("", 1000, shoe=Shoe()).reason == NoBetIsPositive()


def test_limits_and_steps():
    assert advice("", 10**6).stakes == {"tie": 1000_00}
    assert advice("step = 15", 1000).stakes == {"tie": 45_00}
    assert advice("[limits]\nmaximum = 30", 1000).stakes == {"tie": 30_00}


def test_minimum_is_staked_only_while_it_still_grows_the_bankroll():
    assert advice("[bets.tie]\nminimum = 80", 1000).stakes == {"tie": 80_00}
    assert advice("[bets.tie]\nminimum = 150", 1000).reason == MinimumEatsGain("Tie", "150")


def test_compulsory_main_bet():
    terms = "side_bets.needs_main_bet = true\nbets.player.minimum = {0}\nbets.banker.minimum = {0}"
    assert advice(terms.format(10), 1000).stakes.keys() == {"tie", "banker"}
    assert advice(terms.format(480), 1000).reason == MainBetEatsGain("Tie")
    shared = advice("[side_bets]\nmax_share_of_main = 0.5", 1000).stakes
    assert shared["tie"] > 20_00
    assert shared.get("banker", 0) + shared.get("player", 0) >= 2 * shared["tie"]


def test_closed_bet_is_not_advised():
    assert advice("[bets.tie]\ncloses_after_round = 50", 1000, number=51).stakes == {}


def test_certain_win_stakes_up_to_the_bankroll():
    assert advice("", 500, shoe=Shoe.remaining({"K": 6})).stakes == {"tie": 500_00}


def test_overlapping_bets_match_a_search_of_every_stake():
    cards = [(13, 0)] * 5 + [(6, 0)] * 3 + [(3, 0), (3, 0), (2, 0), (8, 0)]
    bets, joint = ("tie", "tie_6", "lucky6"), Counter()
    for player, banker, chance in oracle.deals(cards):
        joint[tuple(oracle.profits(player, banker)[bet] for bet in bets)] += float(chance)

    def growth(stakes):
        return sum(
            chance * log(1 + sum(s * x for s, x in zip(stakes, case, strict=True)) / 200)
            for case, chance in joint.items()
        )

    found = advice("step = 1\n[bets.tie_6]\n[bets.lucky6]", 200, shoe=shoe_of(cards)).stakes
    best = max(map(growth, product(range(25), repeat=3)))
    assert len(found) > 1
    assert growth([found.get(bet, 0) / 100 for bet in bets]) == pytest.approx(best, rel=2e-3)
