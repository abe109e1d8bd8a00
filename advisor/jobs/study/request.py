"""A study's parsed settings. Stakes are in hundredths."""

from dataclasses import dataclass

from advisor.errors import UsageError
from advisor.game.counts import Count, CountKind
from advisor.game.table import Table
from advisor.settings import setting

_USUAL_SHUFFLE_MINUTES = 5.0


@dataclass(frozen=True)
class OrdinaryStakes:
    """What a group of non-counting players stake on one bet in an average round."""

    bet: str
    players: float
    stake: float  # of each


@dataclass(frozen=True, kw_only=True)
class StudyRequest:
    table: Table
    bet: str | None = None  # None studies the whole table

    # The count: either given in full, or searched for with these tags and this kind.
    count: Count | None = None
    tags: tuple[float, ...] | None = None
    count_kind: CountKind | None = None
    level: int  # the largest tag to derive

    stake: int | None = None
    main_stake: int | None = None
    seats: int
    rounds_per_hour: int
    shuffle_minutes: float | None = None

    worth: float  # units per shoe; not used if `worth_per_hour` is given
    worth_per_hour: float | None = None
    action: tuple[OrdinaryStakes, ...] = ()
    attacked: float  # the share of hours with the attackers at the table

    @property
    def money_of_hundredths(self) -> float:
        """The factor from one seat's hundredths to the money of all the seats."""
        return self.seats / 100

    def clock(self, rounds_per_shoe: float) -> "Clock":
        """The table's timing, given how many rounds its own cut card leaves in a shoe."""
        minutes_a_shoe = 60 * rounds_per_shoe / self.rounds_per_hour
        shuffle = self.shuffle_minutes
        if shuffle is None:
            shuffle = min(_USUAL_SHUFFLE_MINUTES, minutes_a_shoe / 2)
        return Clock(shuffle, max(minutes_a_shoe - shuffle, 0) / rounds_per_shoe)

    def check_clock(self, rounds_per_shoe: float) -> None:
        if self.clock(rounds_per_shoe).minutes_a_round == 0:
            raise UsageError(
                f"{setting('shuffle_minutes')}: at {self.rounds_per_hour:g} rounds an hour a whole "
                f"shoe takes {60 * rounds_per_shoe / self.rounds_per_hour:.1f} minutes, its "
                f"shuffle included. Give fewer minutes, or lower {setting('rounds_per_hour')}."
            )


@dataclass(frozen=True)
class Clock:
    """A shorter shoe takes less time but the same shuffle, so it deals fewer rounds an hour."""

    shuffle_minutes: float
    minutes_a_round: float

    def shoes_an_hour(self, rounds_per_shoe: float) -> float:
        return 60 / (self.shuffle_minutes + rounds_per_shoe * self.minutes_a_round)
