"""`price` and `price_batch`: check their arguments, find the table, and price it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from advisor.arrays import Floats
from advisor.errors import UsageError
from advisor.game.cards import Card
from advisor.game.rounds import States
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.pricing.next_cards import parse_next_cards
from advisor.pricing.prices import BatchPricer, Prices, exact_prices
from advisor.settings import parsed
from advisor.tables.load import TableSource, load_table
from advisor.text import described

_STATES_AT_ONCE = 8192

# Prices are cached by table, so a name must give the same table each time.
_built_in = lru_cache(maxsize=8)(load_table)


def _as_table(table: TableSource) -> Table:
    """The table itself, or the one that `load_table` finds."""
    if isinstance(table, Table):
        return table
    is_name = isinstance(table, str) and table.replace("-", "").isalpha()
    return _built_in(str(table)) if is_name else load_table(table)


def price(
    shoe: Shoe,
    table: TableSource = "standard",
    next_cards: str | Iterable[Card | str] | None = None,
) -> Prices:
    """The exact price of every bet on the table for the next round from this shoe.

    `next_cards` gives what is known of up to six next cards, which are among the unseen ones. Each
    is a card, `?` or a range of points, as in "9 ? 6-9". Bets on suits are then `left_out`.
    """
    if not isinstance(shoe, Shoe):
        raise UsageError(f"Give a shoe to price, as in price(Shoe(8)), not {described(shoe)}.")
    known = None if next_cards is None else parsed("next_cards", parse_next_cards, next_cards)
    return exact_prices(shoe, _as_table(table), known)


def price_batch(
    unseen: ArrayLike | Sequence[Shoe],
    table: TableSource = "standard",
    bets: Iterable[str] | None = None,
) -> dict[str, Floats]:
    """Each bet's ev in each state, right to about 1e-15 of its payout and exact in sign.

    `unseen` is a list of shoes, or an array with a row of counts for each state: 13 ranks from
    ace to king, or 52 cards by rank and then suit (spades, hearts, diamonds, clubs).
    """
    table = _as_table(table)
    asked = table.bets if bets is None else bets
    ids = asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]
    chosen = list({bet.id: bet for bet in map(table.bet, ids)}.values())
    states = _states(unseen, table.decks)
    if table.reshuffles:
        states = States.full_shoe(table.decks)[np.zeros(len(states), np.intp)]
    if not chosen:
        return {}
    if len(states) and states.unseen.min() < ROUND_CARDS:
        row = states.unseen.argmin()
        raise UsageError(
            f"State {row} has fewer than six cards, too few for a round. Leave it out."
        )
    pricer = BatchPricer(table, chosen, job_rounds=len(states))
    ev = np.empty((len(states), len(chosen)))
    for start in range(0, len(states), _STATES_AT_ONCE):
        rows = slice(start, start + _STATES_AT_ONCE)
        ev[rows] = pricer.ev(states[rows])
    return {bet.id: ev[:, column] for column, bet in enumerate(chosen)}


def _states(unseen: Any, decks: int) -> States:
    wrong_shape = UsageError("Give a list of shoes, or rows of 13 or 52 whole numbers.")
    try:
        counts = np.asarray(unseen)
    except ValueError:  # rows of different lengths
        raise wrong_shape from None
    if counts.ndim == 0:
        raise wrong_shape
    if len(counts) == 0:
        return States.of_ranks(decks, np.zeros((0, 13), np.int16))
    if all(isinstance(shoe, Shoe) for shoe in counts):
        if any(shoe.is_infinite for shoe in counts):
            raise UsageError("An infinite shoe has one state only. Price it with `price`.")
        levels = zip(*((shoe.values, shoe.ranks, shoe.cards) for shoe in counts), strict=True)
        return States(decks, *(np.array(level, np.int16) for level in levels))
    if counts.ndim != 2 or counts.shape[1] not in (13, 52) or counts.dtype.kind not in "iu":
        raise wrong_shape
    most = decks * 52 // counts.shape[1]
    if counts.min() < 0 or counts.max() > most:
        raise UsageError(f"With {decks} decks each count is 0 to {most}. Check the table's decks.")
    counts = counts.astype(np.int16)
    if counts.shape[1] == 13:
        return States.of_ranks(decks, counts)
    return States.of_ranks(decks, np.einsum("srk->sr", counts.reshape(-1, 13, 4)), cards=counts)
