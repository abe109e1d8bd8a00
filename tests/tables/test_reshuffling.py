"""A game that reshuffles before every round."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import chisquare

import advisor
from advisor.game.cards import NO_CARD
from advisor.records.dealer import deal

ONE_DECK = advisor.load_table(decks=1, shuffle="round")


def test_a_round_never_holds_a_card_twice_and_every_card_is_as_likely_in_each_place():
    cards = deal(ONE_DECK, 1, 0, 500).cards
    in_order = np.sort(cards, axis=1)
    assert not ((np.diff(in_order, axis=1) == 0) & (in_order[:, 1:] != NO_CARD)).any()
    for place in (0, 1, 3, 4):
        assert chisquare(np.bincount(cards[:, place], minlength=52)).pvalue > 0.001


def test_winners_come_at_a_full_shoes_chances():
    winners = np.bincount(deal(ONE_DECK, 2, 0, 2000).winner)
    chances = advisor.price(advisor.Shoe(1)).probabilities
    expected = [float(chances[side]) * 160_000 for side in ("banker", "player", "tie")]
    assert chisquare(winners, expected).pvalue > 0.001


def test_a_shoe_is_eighty_rounds_and_depends_on_its_own_number_alone():
    whole, part = deal(ONE_DECK, 3, 0, 5), deal(ONE_DECK, 3, 3, 2)
    assert np.array_equal(whole.cards[240:], part.cards)
    assert part.number.tolist() == [*range(1, 81)] * 2


def test_every_round_has_the_full_shoes_price():
    priced = advisor.price_rounds(simulate=3, seed=1, shuffle="round", bets="tie")
    assert priced.select(pl.col("tie").unique()).item() == pytest.approx(-0.143596, abs=1e-6)


def test_a_backtest_finds_no_positive_bet():
    shoes = advisor.simulate_shoes(30, seed=1, table="egalite", shuffle="round")
    assert advisor.run_backtest(shoes, "positive-ev").strategies[0].bets == 0


def test_the_term_is_shown(baccarat):
    assert "reshuffled before every round" in baccarat("tables", "--shuffle", "round").out
