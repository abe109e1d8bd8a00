"""Simulated bettors for measuring the audit's timing test. Each gives a stake for every round."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers
from advisor.game.counts import PUBLISHED
from advisor.game.rounds import States
from advisor.game.rules import WINNERS
from advisor.game.table import Table
from advisor.jobs.audit.timing import Edges

BANKER, TIE = WINNERS.index("banker"), WINNERS.index("tie")


class Scene(NamedTuple):
    table: Table
    edges: Edges
    bet: str
    random: np.random.Generator

    @property
    def pays(self) -> NDArray[np.float64]:
        """What a unit on the bet made in each round."""
        bet = self.table.bets[self.bet]
        return np.array(bet.payouts, np.float64)[bet.deciding_lines(self.edges.rounds)]

    def since(self, happened: NDArray[np.bool_], counting: NDArray[np.bool_]) -> Integers:
        """How many of the rounds `counting` have gone by since it happened or the shoe began."""
        total: Integers = np.cumsum(counting) - counting
        afresh = np.roll(happened, 1) | (self.edges.rounds.number == 1)
        return np.asarray(total - np.maximum.accumulate(np.where(afresh, total, 0)))


def counter(scene: Scene) -> Integers:
    """Plays the published count, and lets a fifth of its chances go."""
    fires = PUBLISHED[scene.bet].units(States.before(scene.edges.rounds, scene.table))
    return np.asarray(fires * (scene.random.random(len(fires)) < 0.8))


def late_by_round(scene: Scene) -> Integers:
    """Starts somewhere from round 50 to round 70."""
    rounds = scene.edges.rounds
    return (rounds.number >= scene.random.integers(50, 71, rounds.shoe_count)[rounds.shoe]) * 1


def late_by_depth(scene: Scene) -> Integers:
    """Starts when two decks are left."""
    return (scene.edges.unseen <= 104) * 1


def last_five(scene: Scene) -> Integers:
    rounds = scene.edges.rounds
    return (scene.edges.starts[rounds.shoe + 1] - np.arange(len(rounds)) <= 5) * 1


def at_random(scene: Scene) -> Integers:
    return (scene.random.random(len(scene.edges.rounds)) < 0.1) * 1


def martingale(scene: Scene) -> Integers:
    return np.asarray(2 ** (scene.since(scene.pays > 0, scene.pays < 0) % 10))


def paroli(scene: Scene) -> Integers:
    return np.asarray(2 ** (scene.since(scene.pays < 0, scene.pays > 0) % 3))


def after_a_win(scene: Scene) -> Integers:
    """Backs the bet if it won when last decided: on Banker, follows the streak."""
    return (scene.since(scene.pays < 0, scene.pays > 0) > 0) * 1


def after_a_loss(scene: Scene) -> Integers:
    return (scene.since(scene.pays > 0, scene.pays < 0) > 0) * 1


def when_due(scene: Scene) -> Integers:
    """Bets once the bet has lost 15 times running."""
    return (scene.since(scene.pays > 0, scene.pays < 0) >= 15) * 1


def on_banker_streaks(scene: Scene) -> Integers:
    winner = scene.edges.rounds.winner
    return (scene.since((winner != BANKER) & (winner != TIE), winner == BANKER) >= 3) * 1


def when_ahead(scene: Scene) -> Integers:
    """Bets while the bet has made money in this shoe."""
    made = np.cumsum(scene.pays) - scene.pays
    return (made - made[scene.edges.starts[scene.edges.rounds.shoe]] > 0) * 1


Bettor = Callable[[Scene], Integers]

# Those who know nothing of the cards, by kind, each with the bets that it is tried on.
INNOCENT: dict[str, list[tuple[Bettor, str]]] = {
    "late": [
        (late_by_round, "dragon7"),
        (late_by_round, "tie"),
        (late_by_depth, "dragon7"),
        (late_by_depth, "panda8"),
        (last_five, "dragon7"),
        (last_five, "player_pair"),
    ],
    "progression": [
        (martingale, "banker"),
        (martingale, "player"),
        (martingale, "tie"),
        (martingale, "dragon7"),
        (paroli, "banker"),
    ],
    "streak follower": [
        (after_a_win, "banker"),
        (after_a_win, "player"),
        (after_a_win, "tie"),
        (after_a_win, "player_pair"),
        (after_a_loss, "banker"),
        (on_banker_streaks, "dragon7"),
        (when_due, "dragon7"),
        (when_due, "tie"),
        (when_ahead, "banker"),
        (when_ahead, "player_pair"),
    ],
    "random": [(at_random, "dragon7"), (at_random, "player_pair")],
}
