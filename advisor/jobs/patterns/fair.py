"""The fair chances of Banker, Player and Tie: from a full shoe, and round by round."""

from dataclasses import dataclass
from functools import cache, lru_cache

from advisor.arrays import Floats
from advisor.game.roads import BANKER
from advisor.game.rules import WINNERS
from advisor.game.shoe import Shoe
from advisor.game.states import States
from advisor.game.table import Table
from advisor.jobs.patterns.winner_tally import TIE
from advisor.odds.batch import BatchPricer
from advisor.odds.prices import price
from advisor.tables.load import load_table

# Any payout would work. This one keeps evs away from zero, where they are recomputed slowly.
_PAYS = 999


@dataclass(frozen=True)
class FairChances:
    of_round: tuple[float, ...]  # by WINNERS

    @property
    def banker(self) -> float:
        """Banker's share of decisions."""
        return self.of_round[BANKER] / (1 - self.of_round[TIE])

    @property
    def chop(self) -> float:
        """The chance that two decisions in a row go to different sides."""
        return 2 * self.banker * (1 - self.banker)


@cache
def fair_chances(decks: int) -> FairChances:
    chances = price(Shoe(decks), _plain_bets(decks)).probabilities
    return FairChances(tuple(float(chances[winner]) for winner in WINNERS))


def exact_chances(states: States, *, job_rounds: int) -> tuple[Floats, Floats]:
    """The chance of a Banker win, and of a tie, in each state."""
    chances = (_pricer(states.decks, job_rounds).ev(states) + 1) / (_PAYS + 1)
    banker, tie = chances.clip(0, 1).T
    return banker, tie


@cache
def _plain_bets(decks: int) -> Table:
    """A bet on Banker and one on a tie that never push, so that their evs give their chances."""
    bets = {
        f"{winner}_wins": {"lines": [{"winner": winner, "pays": _PAYS}]}
        for winner in ("banker", "tie")
    }
    return load_table({"name": "chances", "decks": decks, "bets": bets})


@lru_cache(maxsize=4)
def _pricer(decks: int, job_rounds: int) -> BatchPricer:
    table = _plain_bets(decks)
    return BatchPricer(table, list(table.bets.values()), job_rounds=job_rounds)
