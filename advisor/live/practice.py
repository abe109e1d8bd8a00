"""Mini-baccarat for play money. The shoes are those that `baccarat simulate` deals."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from advisor.errors import UsageError
from advisor.game.cards import CARDS
from advisor.game.entries import Entry
from advisor.game.limits import refusal
from advisor.game.money import format_amount, format_money
from advisor.game.position import Position
from advisor.game.rounds import SeenRound
from advisor.game.table import Table
from advisor.ledger.given import Totals, settle_round
from advisor.ledger.priced import RoundPricer
from advisor.records.dealer import deal
from advisor.text import counted


class Settled(NamedTuple):
    seen: SeenRound
    stakes: Mapping[str, int]
    profits: Mapping[str, int]
    ended_shoe: bool


class Practice:
    """Money is in hundredths. `bankroll` includes the chips on the table."""

    def __init__(self, table: Table, seed: int, bankroll: int) -> None:
        self.table, self.seed, self._bought_in = table, seed, bankroll
        self.chip = table.chips[0]
        self.settled: Settled | None = None  # the round on show, until a new game
        self.rounds, self.totals = 0, Totals()
        self._chips: list[tuple[str, int]] = []
        self._last_chips: list[tuple[str, int]] = []
        self._pricer = RoundPricer(table, table.bets)
        self._shuffle(0)

    def _shuffle(self, index: int) -> None:
        self._shoe = deal(self.table, self.seed, index, 1)
        self._priced = self._pricer.price(self._shoe)
        self.position = Position.fresh(self.table, index)
        for code in self._shoe.shown_card:
            self.position = self.position.after(Entry("burn", (CARDS[code],)))

    @property
    def bankroll(self) -> int:
        return self._bought_in + self.totals.profit

    @property
    def stakes(self) -> dict[str, int]:
        return _summed(self._chips)

    def add_chip(self, bet: str) -> None:
        """A stake may be built up to its minimum chip by chip; `deal` checks that it got there."""
        chips = [*self._chips, (bet, self.chip)]
        stakes = _summed(chips)
        raised = {each: max(stake, self.table.bet(each).minimum) for each, stake in stakes.items()}
        self._check(stakes, refusal(replace(self.table, minimum=0, step=1), raised, self._number))
        self._chips, self.settled = chips, None

    def take_back(self) -> None:
        del self._chips[-1:]

    def clear(self) -> None:
        self._chips, self.settled = [], None

    def rebet_and_deal(self) -> None:
        if self._chips:
            raise UsageError("There are chips on the table. DEAL, or CLEAR them first.")
        self._play(self._last_chips)

    def deal(self) -> None:
        self._play(self._chips)

    @property
    def _number(self) -> int:
        return self.position.number

    def _check(self, stakes: Mapping[str, int], refused: str | None) -> None:
        if refused:
            raise UsageError(refused)
        if (needed := sum(stakes.values())) > self.bankroll:
            have = format_amount(self.bankroll)
            raise UsageError(f"That takes {format_amount(needed)}, and you have {have}. Bet less.")

    def _play(self, chips: list[tuple[str, int]]) -> None:
        stakes, row = _summed(chips), self._number - 1
        self._check(stakes, refusal(self.table, stakes, self._number))
        played = settle_round(self._pricer, self._priced, row, stakes)
        won = {self._pricer.ids[each["bet"]]: int(each["profit"]) for each in played.entries}
        self.totals = self.totals.after(played)
        for card in self._shoe.hands(row).dealt:
            self.position = self.position.after(Entry("card", (card,)))
        self.rounds += 1
        self._chips, self._last_chips = [], chips
        self.settled = Settled(self.position.rounds[-1], stakes, won, row + 1 == len(self._shoe))
        if self.settled.ended_shoe:
            self._shuffle(self.position.shoe_index + 1)

    def summary(self) -> str:
        totals = self.totals
        won, expected, luck = (
            format_money(amount, signed=True)
            for amount in (
                totals.profit,
                totals.expected_profit,
                totals.profit - round(totals.expected_profit),
            )
        )
        return (
            f"{counted(self.rounds, 'round')}, {counted(totals.bets, 'bet')}, "
            f"{format_money(totals.wagered)} staked. Bankroll {format_money(self.bankroll)}.\n"
            f"Your bets won {won} and were expected to win {expected}. The rest, {luck}, is luck.\n"
            f"Repeat these shoes with --seed {self.seed}."
        )


def _summed(chips: list[tuple[str, int]]) -> dict[str, int]:
    stakes: Counter[str] = Counter()
    for bet, chip in chips:
        stakes[bet] += chip
    return dict(stakes)
