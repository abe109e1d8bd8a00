"""Kelly by brute force: try every set of stakes that a small table takes."""

import random
from collections import Counter
from dataclasses import dataclass

import numpy as np

from advisor.jobs.odds.api import run_odds
from tests import oracle

SIDE_BETS = ("dragon7", "panda8", "lucky6", "tie_6", "tie_7", "player_bonus", "small", "big")
MOST_CHIPS = 30  # in a random bankroll


@dataclass
class Game:
    ranks: dict[int, int]  # the cards left, by rank from 1 to 10
    table: dict  # as in a table file, with Banker and Player first
    bankroll: int

    def advised(self):
        remaining = ",".join(f"{rank % 10}={count}" for rank, count in self.ranks.items())
        odds = run_odds(
            table=self.table, remaining=remaining, bankroll=self.bankroll, kelly_fraction=1
        )
        return np.array([odds.advice.stakes.get(bet, 0) for bet in self.table["bets"]])

    def growths(self) -> tuple[float, float]:
        """The growth of the advised stakes, and the best that any stakes have."""
        cards = [(rank, 0) for rank, count in self.ranks.items() for _ in range(count)]
        joint, bets = Counter(), self.table["bets"]
        for player, banker, chance in oracle.deals(cards):
            paid = oracle.profits(player, banker)
            paid["tie"] = bets["tie"]["pays"] if paid["tie"] > 0 else -1
            joint[tuple(float(paid[bet]) for bet in bets)] += float(chance)
        chips = self.bankroll // self.table["step"]
        every = np.indices([chips + 1] * len(bets), np.int16).reshape(len(bets), -1).T
        every = every[every.sum(axis=1) <= chips] * self.table["step"]
        stakes = np.vstack([self.advised(), every[self._takes(every)]])
        assert self._takes(stakes[:1]).all(), f"{stakes[0]} is refused in {self}"
        wealth = np.maximum(1 + stakes @ np.array(list(joint)).T / self.bankroll, 1e-300)
        growth = np.log(wealth) @ np.array(list(joint.values()))
        return growth[0], growth[1:].max()

    def _takes(self, stakes):
        table, total, mains = self.table, stakes.sum(axis=1), stakes[:, :2].sum(axis=1)
        taken = (total == 0) | (total >= table["limits"]["minimum"])
        taken &= total <= table["limits"].get("maximum", self.bankroll)
        taken &= table.get("both_sides", True) | (stakes[:, :2] == 0).any(axis=1)
        for own, terms in zip(stakes.T, table["bets"].values(), strict=True):
            fits = (own >= terms["minimum"]) & (own <= terms.get("maximum", self.bankroll))
            if terms.get("needs_main_bet"):
                fits &= (mains > 0) & (own <= mains * terms.get("max_share_of_main", MOST_CHIPS))
            taken &= (fits & (own % table["step"] == 0)) | (own == 0)
        return taken


def random_game(seed: int) -> Game:
    """A short shoe at a table whose chips, minimums and conditions all matter."""
    rng = random.Random(seed)
    ranks = {rank: rng.randint(3, 8) for rank in rng.sample(range(1, 11), rng.randint(3, 4))}
    step, bets = rng.choice([1, 5, 25]), {}
    beside_main = rng.choice([{}, {}, {"needs_main_bet": True}])
    if beside_main and rng.random() < 0.6:
        beside_main["max_share_of_main"] = rng.choice([0.25, 0.5, 1])
    for bet in ("banker", "player", "tie", *rng.sample(SIDE_BETS, rng.randint(0, 1))):
        bets[bet] = {"minimum": step * rng.choice([1, 1, 2, 3])}
        bets[bet] |= rng.choice([{}, {}, {"maximum": step * rng.randint(3, 6)}])
        bets[bet] |= {} if bet in ("banker", "player") else beside_main
    bets["tie"]["pays"] = rng.choice([8, 9, 12])
    limits = {"minimum": step * rng.choice([1, 2, 3, 5])}
    limits |= rng.choice([{}, {}, {"maximum": step * rng.randint(5, 9)}])
    table = {"step": step, "limits": limits, "both_sides": rng.random() < 0.6, "bets": bets}
    return Game(ranks, table, step * rng.randint(12, MOST_CHIPS))
