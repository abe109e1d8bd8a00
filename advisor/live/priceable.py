"""A live table's rounds as the ledger takes them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from advisor.game.position import ShoeRecord
from advisor.game.rounds import Rounds, SeenRound
from advisor.game.rules import ROUND_CARDS
from advisor.game.table import Table

Shoes = tuple[ShoeRecord, ...]

_SHOES_AT_ONCE = 12
_LATEST_SINGLY = 2


class Priceable(NamedTuple):
    """Without the rounds begun with too few unseen cards to have a price."""

    seen: list[SeenRound]
    arrays: Rounds


def priceable(shoes: Iterable[Sequence[SeenRound]], table: Table) -> Priceable:
    kept = []
    for rounds in shoes:
        unseen = 52 * table.decks
        for seen in rounds:
            unseen -= len(seen.shown)
            if unseen >= ROUND_CARDS:
                kept.append(seen)
            unseen -= len(seen.hands.player) + len(seen.hands.banker)
    return Priceable(kept, Rounds.of(kept))


@lru_cache(64)
def priceable_batch(batch: Shoes, table: Table) -> Priceable:
    """Worked out once, for both a strategy and the user's own stakes."""
    return priceable((shoe.rounds for shoe in batch), table)


def batches(shoes: Shoes, done: int) -> Iterator[Shoes]:
    """The shoes after the first `done`. Many at once are played faster, but undo can only go back
    to the end of a batch, so the latest come singly."""
    while done < len(shoes):
        size = min(max(len(shoes) - done - _LATEST_SINGLY, 1), _SHOES_AT_ONCE)
        yield shoes[done : done + size]
        done += size
