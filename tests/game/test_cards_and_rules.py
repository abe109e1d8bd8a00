from itertools import product

import pytest

from advisor import Card, ImpossibleCardError, InvalidCardError, Shoe, UsageError
from advisor.game.cards import CARDS, parse_cards
from advisor.game.rules import OUTCOME_AFTER, OUTCOMES, Round
from tests import oracle


@pytest.mark.parametrize(
    ("text", "meant"),
    [("10", "T"), ("1", "A"), ("0", "0"), ("0D", "Td"), ("k♠", "Ks"), ("♥️9", "9h"), ("Ｑ", "Q")],
)
def test_spellings(text, meant):
    assert str(Card.parse(text)) == meant


def test_notation_round_trips():
    assert tuple(parse_cards(" ".join(map(str, CARDS)))) == CARDS


@pytest.mark.parametrize("text", ["", "11", "X", "s", "KK", "9hh", "-1"])
def test_no_card(text):
    with pytest.raises(InvalidCardError, match="not a card"):
        Card.parse(text)


@pytest.mark.parametrize("seen", ["K " * 33, "Kh " * 9, "0 " * 128 + "K", "Kh " * 8 + "K " * 25])
def test_one_card_too_many(seen):
    *possible, last = seen.split()
    shoe = Shoe().without(possible)
    with pytest.raises(ImpossibleCardError, match="already out"):
        shoe.without(last)


@pytest.mark.parametrize("counts", [{"K": 33}, {"K": -1}, {"0": 4, "K": 2}, {"T": 1, "10": 1}])
def test_impossible_remainder(counts):
    with pytest.raises(UsageError):
        Shoe.remaining(counts)


def test_drawing_rules_equal_the_oracle():
    for values in product(range(10), repeat=4):
        first, second, fifth, sixth = (value or 10 for value in values)
        ranks = (first, second, 13, 13, fifth, sixth)
        player, banker = oracle.play([(rank, 0) for rank in ranks])
        expected = (oracle.points(player), oracle.points(banker), len(player), len(banker))
        assert Round.of([Card(rank) for rank in ranks]).outcome == expected
        assert OUTCOMES[OUTCOME_AFTER[values]] == expected
