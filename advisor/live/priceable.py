"""A live shoe's rounds as the ledger takes them."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from advisor.game.position import ShoeRecord
from advisor.game.rounds import Rounds, SeenRound
from advisor.game.rules import ROUND_CARDS
from advisor.game.table import Table


class Priceable(NamedTuple):
    """Without the rounds begun with too few unseen cards to have a price."""

    seen: list[SeenRound]
    arrays: Rounds


def priceable(shoe: Iterable[SeenRound], table: Table) -> Priceable:
    kept, unseen = [], 52 * table.decks
    for seen in shoe:
        unseen -= len(seen.shown)
        if unseen >= ROUND_CARDS:
            kept.append(seen)
        unseen -= len(seen.hands.player) + len(seen.hands.banker)
    return Priceable(kept, Rounds.of(kept))


_OF_SHOE: WeakKeyDictionary[ShoeRecord, Priceable] = WeakKeyDictionary()


def priceable_shoe(shoe: ShoeRecord, table: Table) -> Priceable:
    """Worked out once, for both a strategy and the user's own stakes."""
    if shoe not in _OF_SHOE:
        _OF_SHOE[shoe] = priceable(shoe.rounds, table)
    return _OF_SHOE[shoe]
