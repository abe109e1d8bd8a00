"""Wrong arguments to the pricing API raise AdvisorError, with the fix in the message."""

import numpy as np
import pytest

from advisor import AdvisorError, Card, Shoe, load_table, price, price_batch

FULL = Shoe()


def test_remaining_takes_ranks_as_numbers():
    assert Shoe.remaining({0: 10, 2: 5}).values == (10, 0, 5, 0, 0, 0, 0, 0, 0, 0)
    assert Shoe.remaining({1: 3, np.int64(13): 4}) == Shoe.remaining({"A": 3, "K": 4})


@pytest.mark.parametrize("whole", [np.int64, np.uint8, np.int8])
def test_decks_may_be_any_whole_number(whole):
    assert Shoe(whole(16)) == Shoe(16)  # its 256 tens would overflow a byte
    assert Shoe.remaining({0: whole(9)}, whole(16)) == Shoe.remaining({0: 9}, 16)
    assert load_table(decks=whole(6)).decks == 6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Card("K"), "Use Card.parse"),
        (lambda: Card(1.0), "Use Card.parse"),
        (lambda: Card(0, 1), "Use Card.parse"),
        (lambda: Card(np.arange(2)), "Use Card.parse"),
        (lambda: Card.parse(None), "None is not a card. Give text"),
        (lambda: Shoe("8"), "1 to 16 decks"),
        (lambda: Shoe(8.5), "as a whole number"),
        (lambda: Shoe(True), "as a whole number"),
        (lambda: Shoe(np.int64(0)), "1 to 16 decks"),
        (lambda: Shoe.remaining([1, 2]), "dict of counts"),
        (lambda: Shoe.remaining({14: 1}), "not a card"),
        (lambda: Shoe.remaining({2: 1, "2": 1}), "given twice"),
        (lambda: Shoe.remaining({"K": 2.0}), "holds 0 to 32"),
        (lambda: Shoe.remaining({}, "8"), "1 to 16 decks"),
        (lambda: FULL.without(None), "Give cards as a list"),
        (lambda: FULL.without(b"AK"), "Give cards as a list"),
        (lambda: FULL.without([None]), "not a card"),
        (lambda: price("standard"), "Give a shoe"),
        (lambda: price(FULL, None), "give a name, a path or a dict"),
        (lambda: price_batch(FULL), "list of shoes"),
        (lambda: price_batch([FULL, None]), "list of shoes"),
        (lambda: price_batch([[1, 2], [1]]), "list of shoes"),
        (lambda: price_batch([FULL], bets=5), "by its id"),
        (lambda: price_batch([FULL], bets=[["tie"]]), "by its id"),
        (lambda: load_table(pays="tie=9"), "give a dict"),
        (lambda: load_table(pays={5: 9}), "by its id"),
    ],
)
def test_wrong_argument(call, message):
    with pytest.raises(AdvisorError, match=message):
        call()
