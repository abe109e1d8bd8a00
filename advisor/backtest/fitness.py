"""Whether recorded shoes say enough for some strategies."""

from collections.abc import Sequence
from typing import NamedTuple

from advisor.errors import DataError
from advisor.game.bets import Bet
from advisor.game.cards import NO_CARD
from advisor.game.cases import UNSETTLED
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.ledger.specs import Plan
from advisor.text import counted


class Fitness(NamedTuple):
    has_cards: bool
    left_out: frozenset[str]  # from strategies that are free to choose their bets
    notes: list[str]


def fitness(rounds: Rounds, table: Table, plans: Sequence[Plan]) -> Fitness:
    """Refuses a strategy or a named bet that needs what the record lacks."""
    without_cards = int((~rounds.has_cards).sum())
    has_cards = rounds.tracks_cards
    for plan in plans:
        if plan.reads_cards and not has_cards:
            raise DataError(
                f"{plan.spec} goes by the cards left in the shoe, and these shoes were recorded "
                "without cards. Use a progression, a file with cards, or --simulate."
            )
        for bet in map(table.bet, plan.named_bets):
            if lacking := _unsettled(bet, rounds):
                raise DataError(
                    f"{plan.spec}: {bet.name} cannot be settled without {bet.needs}, which "
                    f"{lacking:,} of {counted(len(rounds), 'round')} lack. Choose another bet, or "
                    "a fuller record."
                )
    notes = []
    if not has_cards:
        notes.append("The record has no cards, so expected profit uses full-shoe prices.")
    elif without_cards:
        notes.append(
            f"The cards of {counted(without_cards, 'round')} are not in any known hand; "
            "those not recorded count as unseen."
        )
    left_out = frozenset(bet.id for bet in table.bets.values() if _never_fit(bet, rounds))
    if left_out and any(plan.file is None and not plan.named_bets for plan in plans):
        listed = ", ".join(bet for bet in table.bets if bet in left_out)
        if len(left_out) == len(table.bets):
            raise DataError(f"The record says too little to settle any of these bets: {listed}.")
        notes.append(
            f"The record says too little to settle these bets, so none was made: {listed}."
        )
    return Fitness(has_cards, left_out, notes)


def _unsettled(bet: Bet, rounds: Rounds) -> int:
    return int((bet.deciding_lines(rounds) == UNSETTLED).sum())


def _never_fit(bet: Bet, rounds: Rounds) -> bool:
    """Where only some cards lack rank or suit, the ledger decides shoe by shoe, as it does live."""
    if not rounds.has_cards.all():
        return _unsettled(bet, rounds) > 0
    dealt = rounds.cards[rounds.cards != NO_CARD]
    return bet.needs == "suits" and bool(dealt.min() >= 52)
