"""Which of a live shoe's rounds the ledger can take."""

from collections.abc import Iterable

from advisor.game.rounds import SeenRound
from advisor.game.rules import ROUND_CARDS
from advisor.game.table import Table


def priceable(shoe: Iterable[SeenRound], table: Table) -> list[SeenRound]:
    """Without the rounds begun with too few unseen cards to have a price."""
    kept, unseen = [], 52 * table.decks
    for seen in shoe:
        unseen -= len(seen.shown)
        if unseen >= ROUND_CARDS:
            kept.append(seen)
        unseen -= len(seen.hands.player) + len(seen.hands.banker)
    return kept
