"""What else a reader must know of a backtest or a sweep."""

from dataclasses import dataclass

from advisor.results import Note
from advisor.text import counted

# With fewer than these, intervals are rough.
ENOUGH_SHOES, ENOUGH_WINS = 1000, 30

_ADJUSTMENTS = {
    "capped_at_maximum": "capped at the bet's maximum",
    "rounded_to_step": "rounded down to the table's step",
    "capped_at_share_of_main": "capped at a share of the main bet",
    "capped_at_table_maximum": "capped at the table's maximum",
    "below_minimum": "not placed, being under the bet's minimum",
    "below_table_minimum": "not placed, being under the table's minimum",
    "no_main_bet": "refused for want of a main bet (add main=banker to a built-in strategy)",
    "closed": "refused after the bet closed",
    "all_in": "cut to the money left",
    "progression_reset": "sent back to the progression's start for want of money",
    "not_settled": "handed back, as the record could not settle them",
    "not_worth_main_bet": "not placed, as the compulsory main bet would have eaten the gain",
}


@dataclass(frozen=True)
class StakesAdjusted(Note):
    reason: str  # a key of `adjusted_stakes`
    stakes: int
    minimum: float | None = None  # the least that is taken on any of its bets, if that is why

    def __str__(self) -> str:
        said = f"{counted(self.stakes, 'stake')} {_ADJUSTMENTS[self.reason]}."
        if self.minimum is None:
            return said
        return f"{said} The least that the table takes is {self.minimum:,.12g}; raise --unit."


@dataclass(frozen=True)
class StoppedEarly(Note):
    because: str  # as `stopped_because`
    at: int  # among all the rounds
    rounds: int
    shoe: str
    round: int  # in that shoe
    bankroll: float
    unpaid_stake: float | None
    more_shoes: bool  # whether shoes that it never reached are left

    def __str__(self) -> str:
        why = f"it reached its {self.because.replace('_', ' ')}"
        if self.because == "last_step":
            why = "it ran past its last step"
        if self.unpaid_stake:
            why = f"{self.bankroll:,.2f} could not pay a stake of {self.unpaid_stake:,.2f}"
        fix = " To use all the shoes, add --trip-shoes 1: a fresh bankroll for each shoe."
        where = f"round {self.at:,} of {self.rounds:,} (shoe {self.shoe}, round {self.round})"
        return f"Stopped at {where}: {why}.{fix if self.more_shoes else ''}"


@dataclass(frozen=True)
class TripsEnded(Note):
    trips: int
    ruined: int
    short_but_ahead: int  # or level: they could not pay a stake, and had lost nothing
    stop_loss: int
    win_goal: int
    last_step: int

    def __str__(self) -> str:
        endings = {
            "ended in ruin": self.ruined,
            "could not pay a stake though not behind": self.short_but_ahead,
            "hit the stop-loss": self.stop_loss,
            "reached the win goal": self.win_goal,
            "ran past the system's last step": self.last_step,
        }
        endings["played to the end"] = self.trips - sum(endings.values())
        said = [f"{n:,} {how} ({self._share(n)})" for how, n in endings.items() if n]
        return f"Of {counted(self.trips, 'trip')}, {', '.join(said)}."

    def _share(self, trips: int) -> str:
        share = trips / self.trips
        return f"{share:.0%}" if 0.01 <= share <= 0.99 or share == 1 else f"{share:.2%}"


@dataclass(frozen=True)
class SmallSample(Note):
    shoes: int  # those played
    wins: int | None = None  # of one strategy; None where the note is about them all

    def __str__(self) -> str:
        if self.wins is None:
            size, enough = counted(self.shoes, "shoe"), f"{ENOUGH_SHOES:,}"
        else:
            size = f"it rests on {counted(self.shoes, 'shoe')} and {counted(self.wins, 'win')}"
            enough = f"{ENOUGH_SHOES:,} shoes and {ENOUGH_WINS} wins"
        return (
            f"The sample is small: {size}, where intervals need about {enough}. "
            "Real profit says little; go by expected profit."
        )


@dataclass(frozen=True)
class ShortLastTrip(Note):
    shoes: int

    def __str__(self) -> str:
        return f"The last trip has only {counted(self.shoes, 'shoe')}."


@dataclass(frozen=True)
class NoCards(Note):
    def __str__(self) -> str:
        return "The record has no cards, so expected profit uses full-shoe prices."


@dataclass(frozen=True)
class SomeCardsUnknown(Note):
    rounds: int

    def __str__(self) -> str:
        return (
            f"The cards of {counted(self.rounds, 'round')} are not in any known hand; "
            "those not recorded count as unseen."
        )


@dataclass(frozen=True)
class BetsLeftOut(Note):
    bets: tuple[str, ...]

    def __str__(self) -> str:
        listed = ", ".join(self.bets)
        return f"The record says too little to settle these bets, so none was made: {listed}."


@dataclass(frozen=True)
class RebateOnEveryLostBet(Note):
    percent: float

    def __str__(self) -> str:
        return (
            f"This rebate of {self.percent:g}% is paid on every lost bet, even in a trip that "
            "wins. For a rebate on a trip's net loss, use --loss-rebate or baccarat rebate."
        )


@dataclass(frozen=True)
class SettingsRuined(Note):
    ruined: int
    settings: int

    def __str__(self) -> str:
        return f"In {self.ruined} of {self.settings} settings some trip ran out of money."


@dataclass(frozen=True)
class SettingsWithoutBets(Note):
    idle: int
    settings: int

    def __str__(self) -> str:
        return f"{self.idle} of {self.settings} settings made no bet, and cannot be the best."


@dataclass(frozen=True)
class RoughRanking(Note):
    def __str__(self) -> str:
        return "The sample is small, so the ranking and the intervals are rough."
