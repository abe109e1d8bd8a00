"""Convert a live table's rounds for the ledger."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from advisor.game.position import ShoeRecord
from advisor.game.rounds import Rounds, SeenRound
from advisor.game.rules import ROUND_CARDS
from advisor.game.table import Table

ShoeRecords = tuple[ShoeRecord, ...]

_SHOES_AT_ONCE = 12
_LATEST_SINGLY = 2


class Priceable(NamedTuple):
    """Rounds for the ledger, omitting those that began with too few unseen cards to price."""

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
def priceable_batch(batch: ShoeRecords, table: Table) -> Priceable:
    """`priceable` for finished shoes, cached for a strategy and the user's stakes to share."""
    return priceable((shoe.rounds for shoe in batch), table)


def shoe_batches(shoes: ShoeRecords, done: int) -> Iterator[ShoeRecords]:
    """Batch the shoes after the first `done`. Large batches play faster, but undo can only return
    to the end of a batch, so the latest shoes come one at a time.
    """
    while done < len(shoes):
        size = min(max(len(shoes) - done - _LATEST_SINGLY, 1), _SHOES_AT_ONCE)
        yield shoes[done : done + size]
        done += size
