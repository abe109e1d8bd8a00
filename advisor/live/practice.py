"""The practice table's game, and the counting drill."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from advisor.errors import UsageError
from advisor.game.cards import CARDS, RANKS
from advisor.game.counts import parse_number, tags_by_rank
from advisor.game.entries import Entry
from advisor.game.money import MAX_STAKE, format_amount, format_money
from advisor.game.position import Position, Stakes
from advisor.game.rounds import Rounds, SeenRound
from advisor.game.stakes import least_main_stake, limit_records, refusal
from advisor.ledger.bettor import Totals, settle_stakes
from advisor.ledger.priced import RoundPricer
from advisor.live import wording
from advisor.live.outlook import CountReading, KeptCount, within_limits
from advisor.live.scorekeeper import Scorekeeper
from advisor.pricing.prices import exact_prices
from advisor.records.dealer import deal
from advisor.text import counted, quoted

# --- Mini-baccarat for play money. The shoes are those that `baccarat simulate` deals.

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
        placed = np.zeros(self._priced.decided.shape, np.int64)
        placed[row] = [stakes.get(bet, 0) for bet in self._pricer.ids]
        played = settle_stakes(self._pricer, self._priced, placed, range(row, row + 1))
        items = [str(Entry("bet", bet=bet, stake=stake)) for bet, stake in stakes.items()]
        items += map(str, self._shoe.hands(row).dealt)
        ends_shoe = row + 1 == len(self._shoe)
        fresh = deal(self.table, self.seed, position.shoe_index + 1, 1) if ends_shoe else None
        # Record first, so that nothing else has changed if the journal cannot save the round.
        entered = self.keeper.enter(*items, *(["new", *_burn(fresh)] if fresh else []))
        won = {self._pricer.ids[entry["bet"]]: int(entry["profit"]) for entry in played.entries}
        seen = entered[len(items) - 1].after.rounds[-1]
        self.settled = SettledRound(seen, stakes, won, ends_shoe)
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


# --- Practice at keeping a count: a question now and then, and what the mistakes cost

Asked = Literal["count", "decision"]

_CHANCE_OF_A_QUESTION = 1 / 5
# A count says "no bet" in most rounds. Asking more often when it says "bet" keeps that answer
# from being a safe guess.
_CHANCE_WHEN_IT_BETS = 1 / 2
_FEWEST_ROUNDS_BETWEEN = 2
_UNITS_OF_WORD = {"n": 0, "no": 0, "y": 1, "yes": 1}


@dataclass(frozen=True)
class DrillAnswer:
    asked: Asked
    is_right: bool
    cost: float  # expected hundredths lost on that round; below 0 if the mistake happened to help


class Drill:
    def __init__(self, kept: KeptCount, unit: int, seed: int) -> None:
        self.kept, self._unit, self._random = kept, unit, random.Random(seed)
        self.asked: Asked | None = None
        self.answers: list[DrillAnswer] = []
        self._rounds_since = 0

    def introduction(self, position: Position) -> str:
        count, name = self.kept.count, position.table.bets[self.kept.bet].name
        steps = ", one more at ".join(f"{step:g}" for step in count.steps)
        burn = wording.burn_text(position)
        return f"Count every card. Bet a unit on {name} at a {count.kind} count of {steps}.{burn}"

    def tags_text(self) -> str:
        """As in "Tags: 4567 -1, 89 +2"."""
        ranks: dict[float, str] = {}
        for rank, tag in zip(RANKS, tags_by_rank(self.kept.count.tags), strict=True):
            ranks[tag] = ranks.get(tag, "") + rank
        return f"Tags: {', '.join(f'{ranks[tag]} {tag:+g}' for tag in sorted(ranks) if tag)}"

    def after_round(self, position: Position) -> None:
        """Decide at random whether to ask a question about the next round."""
        self._rounds_since += 1
        reading = self.kept.read(position)
        if not position.rounds or self._rounds_since < _FEWEST_ROUNDS_BETWEEN:
            return
        chance = _CHANCE_WHEN_IT_BETS if reading.units else _CHANCE_OF_A_QUESTION
        if self._random.random() < chance:
            for_decision = reading.is_open and self._random.random() < 1 / 2
            self.asked, self._rounds_since = "decision" if for_decision else "count", 0

    def question(self, position: Position) -> str:
        if self.asked == "count":
            return "What is the running count? Type it, then Enter:"
        name = position.table.bets[self.kept.bet].name
        decks = f"With {position.shoe.unseen / 52:.1f} decks unseen"
        if self.kept.count.ramp:
            return f"{decks}, how many units on {name}? Type 0 or more, then Enter:"
        return f"{decks}, does the count bet {name} now? y or n:"

    def answer(self, text: str, position: Position) -> str:
        """Grade the answer and return the feedback. Raises UsageError if it cannot be parsed."""
        assert self.asked is not None
        reading = self.kept.read(position)
        if self.asked == "count":
            running = parse_number(text)
            is_right = abs(running - reading.running) < 0.005
            units = reading.units if is_right else self._units_for(running, reading, position)
        else:
            units = self._units_said(text)
            is_right = units == reading.units
        cost = 0.0
        if units != reading.units:
            cost = self._worth(reading.units, position) - self._worth(units, position)
        self.answers.append(DrillAnswer(self.asked, is_right, cost))
        self.asked = None
        truth = f"{wording.counts_text(reading)}, so {wording.units_text(reading.units)}"
        return f"Right: {truth}." if is_right else f"Wrong: {truth}. {_cost_text(cost)}"

    def _units_said(self, text: str) -> int:
        word = text.strip().lower()
        if word in _UNITS_OF_WORD:
            return _UNITS_OF_WORD[word]
        if not (word.isascii() and word.isdigit()):
            raise UsageError(f"{quoted(word)} is no number of units.")
        return int(word)

    def _units_for(self, running: float, reading: CountReading, position: Position) -> int:
        """The units that a player would bet who believed this running count."""
        value = running * 52 / position.shoe.unseen if reading.kind == "true" else running
        return int(self.kept.count.units_at(value)) if reading.is_open else 0

    def _worth(self, units: int, position: Position) -> float:
        """The expected profit of these units, within the limits and with any main bet they need."""
        table = position.table
        prices = exact_prices(position.shoe, table).bets
        mains = [bet for bet in table.bets.values() if bet.is_main and bet.id != self.kept.bet]
        stakes = {self.kept.bet: (stake := min(units * self._unit, MAX_STAKE * 100))}
        if units and mains:
            main = max(mains, key=lambda bet: prices[bet.id].ev)
            limits = limit_records(table, [table.bets[self.kept.bet], main])
            stakes[main.id] = least_main_stake(stake, limits[0], limits[1])
        placed = within_limits(table, stakes, position.number)
        return sum(stake * prices[bet].ev for bet, stake in placed.items())

    def score(self) -> str:
        right = sum(answer.is_right for answer in self.answers)
        return f"Drill: {right} of {len(self.answers)} right"

    def summary(self) -> str:
        if not self.answers:
            return "Drill: no question was answered."
        parts = []
        for asked in ("count", "decision"):
            if marks := [answer.is_right for answer in self.answers if answer.asked == asked]:
                parts.append(f"{sum(marks)} of {counted(len(marks), asked)}")
        share = sum(answer.is_right for answer in self.answers) / len(self.answers)
        words = f"{self.score()} ({share:.0%}): {' and '.join(parts)}."
        if share == 1:
            return words
        cost = sum(answer.cost for answer in self.answers)
        verb = "cost" if cost >= 0 else "happened to gain"
        return (
            f"{words}\nAt {format_amount(self._unit)} a unit, the mistakes {verb} "
            f"{format_money(abs(cost))} of expected profit in the rounds that were asked about."
        )


def _cost_text(cost: float) -> str:
    if not round(cost):
        return "It cost nothing here."
    return f"It {'cost' if cost > 0 else 'happened to gain'} {format_money(abs(cost))} expected."
