"""Check that recorded shoes have the detail that the strategies need."""

from collections.abc import Sequence
from typing import NamedTuple

from advisor import reports
from advisor.errors import DataError
from advisor.game.bets import Bet
from advisor.game.cards import NO_CARD
from advisor.game.cases import UNSETTLED
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.settings import setting
from advisor.strategy.protocol import Strategy
from advisor.text import counted


class Coverage(NamedTuple):
    has_cards: bool
    left_out: frozenset[str]  # bets withheld from strategies that choose their own
    notes: tuple[str, ...]


def coverage(rounds: Rounds, table: Table, strategies: Sequence[Strategy]) -> Coverage:
    """Find the bets that the record cannot settle. Refuse a strategy that needs more data."""
    without_cards = int((~rounds.has_cards).sum())
    has_cards = rounds.tracks_cards
    for strategy in strategies:
        if strategy.traits.reads_cards and not has_cards:
            raise DataError(
                f"{strategy.spec} goes by the cards left in the shoe, and these shoes were "
                "recorded without cards. Use a progression, a file with cards, or "
                f"{setting('simulate')}."
            )
        if need := strategy.pick.unmet_need(rounds):
            raise DataError(
                f"{strategy.spec} goes by {need}, which these shoes do not always give. "
                f"Use a fuller record, or {setting('simulate')}."
            )
        for bet in map(table.bet, strategy.pick.named_bets):
            if lacking := _unsettled(bet, rounds):
                raise DataError(
                    f"{strategy.spec}: {bet.name} cannot be settled without {bet.needs}, which "
                    f"{lacking:,} of {counted(len(rounds), 'round')} lack. Choose another bet, or "
                    "a fuller record."
                )
    notes: list[str] = []
    if not has_cards:
        notes.append(reports.backtest.no_cards())
    elif without_cards:
        notes.append(reports.backtest.some_cards_unknown(without_cards))
    left_out = frozenset(bet.id for bet in table.bets.values() if _is_left_out(bet, rounds))
    # A user's code gets an error if it stakes such a bet; other strategies skip the bet.
    if left_out and any(not s.pick.named_bets and not s.traits.runs_user_code for s in strategies):
        ids = tuple(bet for bet in table.bets if bet in left_out)
        if len(left_out) == len(table.bets):
            listed = ", ".join(ids)
            raise DataError(f"The record says too little to settle any of these bets: {listed}.")
        notes.append(reports.backtest.bets_left_out(ids))
    return Coverage(has_cards, left_out, tuple(notes))


def _unsettled(bet: Bet, rounds: Rounds) -> int:
    return int((bet.deciding_lines(rounds) == UNSETTLED).sum())


def _is_left_out(bet: Bet, rounds: Rounds) -> bool:
    """Whether to leave a bet out of the whole run. If only some cards lack rank or suit, the ledger
    decides shoe by shoe instead, as it does live.
    """
    if not rounds.has_cards.all():
        return _unsettled(bet, rounds) > 0
    dealt = rounds.cards[rounds.cards != NO_CARD]
    return bet.needs == "suits" and bool(dealt.min() >= 52)
