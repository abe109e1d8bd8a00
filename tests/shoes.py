"""Small shoes and tables for tests."""

import tomllib
from collections import Counter

from hypothesis import strategies as st

from advisor import Card, Shoe
from advisor.tables.load import table_from_layer

DECK = [(rank, suit) for rank in range(1, 14) for suit in range(4)]


def shoe_of(cards, decks=8):
    """The shoe in which just these (rank, suit) cards are left."""
    gone = Counter(DECK * decks) - Counter(cards)
    return Shoe(decks).without(Card(*card) for card in gone.elements())


def small_shoes(most=8):
    """Six cards or a few more, from few ranks, so that pairs and suited hands are common."""
    ranks = st.lists(st.integers(1, 13), min_size=1, max_size=6, unique=True)
    return ranks.flatmap(
        lambda chosen: st.lists(
            st.tuples(st.sampled_from(chosen), st.integers(0, 2)), min_size=6, max_size=most
        )
    )


def table_of(text, extends="standard"):
    return table_from_layer({"extends": extends, **tomllib.loads(text)}, "test.toml")
