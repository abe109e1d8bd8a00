"""Mini-baccarat for play money. The shoes are those that `baccarat simulate` deals."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from advisor.errors import UsageError
from advisor.game.cards import CARDS
from advisor.game.entries import Entry
from advisor.game.limits import refusal
from advisor.game.money import format_amount, format_money
from advisor.game.position import Position, Stakes
from advisor.game.rounds import Rounds, SeenRound
from advisor.ledger.given import Totals, settle_round
from advisor.ledger.priced import RoundPricer
from advisor.live import wording
from advisor.live.scorekeeper import Scorekeeper
from advisor.records.dealer import deal
from advisor.text import counted

Chips = list[tuple[str, int]]  # each bet and amount, in the order in which they were placed


class SettledRound(NamedTuple):
    seen: SeenRound
    stakes: Stakes
    profits: Stakes
    ended_shoe: bool


class Practice:
    """Money is in hundredths. `bankroll` includes the chips on the table.

    Stakes and cards go to the scorekeeper as a person would enter them, and so into any journal.
    """

    def __init__(self, keeper: Scorekeeper, seed: int, bankroll: int) -> None:
        self.keeper, self.table = keeper, keeper.position.table
        self.seed, self._bought_in, self.chip = seed, bankroll, self.table.chips[0]
        self.settled: SettledRound | None = None  # the round on show, until a new game
        self.rounds, self.totals = 0, Totals()
        self._chips: Chips = []
        self._last_chips: Chips = []
        self._pricer = RoundPricer(self.table, self.table.bets)
        shoe = deal(self.table, seed, 0, 1)
        keeper.enter(*_burn(shoe))
        self._shoe, self._priced = shoe, self._pricer.price(shoe)

    @property
    def position(self) -> Position:
        return self.keeper.position

    @property
    def bankroll(self) -> int:
        return self._bought_in + self.totals.profit

    @property
    def stakes(self) -> dict[str, int]:
        return _summed(self._chips)

    def add_chip(self, bet: str) -> None:
        self._lay([*self._chips, (bet, self.chip)])

    def place(self, stakes: Stakes) -> None:
        """These stakes, in place of any on the table."""
        self._lay(list(stakes.items()))

    def rebet(self) -> None:
        self._lay(self._earlier_chips("repeat"))

    def double(self) -> None:
        self._lay(2 * (self._chips or self._earlier_chips("double")))

    def take_back(self) -> None:
        del self._chips[-1:]

    def clear(self) -> None:
        self._chips, self.settled = [], None

    def rebet_and_deal(self) -> None:
        if self._chips:
            raise UsageError("There are chips on the table. DEAL, or CLEAR them first.")
        watched = self.settled is not None and not self.settled.stakes
        self._play([] if watched else self._last_chips)

    def deal(self) -> None:
        self._play(self._chips)

    def _earlier_chips(self, verb: str) -> Chips:
        if not self._last_chips:
            raise UsageError(f"There is no stake to {verb} yet. Place one.")
        return list(self._last_chips)

    def _lay(self, chips: Chips) -> None:
        """Put chips on the table. Minimums wait for the deal, so that stakes can build up."""
        stakes, lenient = _summed(chips), replace(self.table, minimum=0, step=1)
        raised = {bet: max(stake, self.table.bet(bet).minimum) for bet, stake in stakes.items()}
        self._check(stakes, refusal(lenient, raised, self.position.number))
        self._chips, self.settled = chips, None

    def _check(self, stakes: Stakes, refused: str | None) -> None:
        if refused:
            raise UsageError(refused)
        if (needed := sum(stakes.values())) > self.bankroll:
            have = format_amount(self.bankroll)
            raise UsageError(f"That takes {format_amount(needed)}, and you have {have}. Bet less.")

    def _play(self, chips: Chips) -> None:
        stakes, position = _summed(chips), self.position
        self._check(stakes, refusal(self.table, stakes, position.number))
        row = position.number - 1
        played = settle_round(self._pricer, self._priced, row, stakes)
        items = [str(Entry("bet", bet=bet, stake=stake)) for bet, stake in stakes.items()]
        items += map(str, self._shoe.hands(row).dealt)
        ends_shoe = row + 1 == len(self._shoe)
        fresh = deal(self.table, self.seed, position.shoe_index + 1, 1) if ends_shoe else None
        # Record first, so that nothing else has changed if the journal cannot save the round.
        entered = self.keeper.enter(*items, *(["new", *_burn(fresh)] if fresh else []))
        won = {self._pricer.ids[entry["bet"]]: int(entry["profit"]) for entry in played.entries}
        self.settled = SettledRound(
            entered[len(items) - 1].after.rounds[-1], stakes, won, ends_shoe
        )
        self.rounds, self.totals = self.rounds + 1, self.totals.after(played)
        self._chips, self._last_chips = [], chips or self._last_chips
        if fresh:
            self._shoe, self._priced = fresh, self._pricer.price(fresh)

    def summary(self) -> str:
        return (
            f"{counted(self.rounds, 'round')}, {wording.parting_text(self.totals)}\n"
            f"Bankroll {format_money(self.bankroll)}. Repeat these shoes with --seed {self.seed}."
        )


def _burn(shoe: Rounds) -> list[str]:
    return [f"burn {CARDS[code]}" for code in shoe.shown_card]


def _summed(chips: Chips) -> dict[str, int]:
    stakes: Counter[str] = Counter()
    for bet, chip in chips:
        stakes[bet] += chip
    return dict(stakes)
