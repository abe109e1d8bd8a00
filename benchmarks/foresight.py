"""The audit's test for a card known in advance: its power and its false alarms.

Run with `python -m benchmarks.foresight`. It takes about two minutes on one core.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

from advisor.arrays import Integers
from advisor.execution.workers import one_blas_thread
from advisor.game.cards import VALUE_OF_CODE
from advisor.jobs.audit.foresight import ForesightTest
from advisor.jobs.audit.result import Foresight
from advisor.jobs.audit.timing import Edges
from advisor.records.dealer import deal
from advisor.tables.load import load_table
from benchmarks import audit_bettors as bettors
from benchmarks.audit_bettors import Bettor, Scene

Style = Callable[[Scene], dict[str, Integers]]  # the stakes of every round, by bet


def _sides(on_player: Integers, stake: Integers | int = 1) -> dict[str, Integers]:
    return {"player": on_player * stake, "banker": (1 - on_player) * stake}


def knows_a_card(
    scene: Scene, card: int = 1, share: float = 1, otherwise_on_player: float = 0.5
) -> dict[str, Integers]:
    """In a share of the rounds, backs the hand that gets this card if it is a 6 to 9."""
    rounds = scene.edges.rounds
    is_high = VALUE_OF_CODE[rounds.cards[:, (0, 3, 1, 4)[card - 1]]] >= 6
    knows, guess = scene.random.random((2, len(rounds))) < [[share], [otherwise_on_player]]
    return _sides(np.where(knows, is_high == card % 2, guess) * 1)


def raises_on_the_first_card(scene: Scene) -> dict[str, Integers]:
    """Always on Player, with five times the stake when a 6 to 9 comes first."""
    return {"player": 1 + 4 * (VALUE_OF_CODE[scene.edges.rounds.cards[:, 0]] >= 6)}


def _on(bettor: Bettor, bet: str) -> Style:
    return lambda scene: {bet: bettor(scene._replace(bet=bet))}


def follows_the_winner_and_doubles(scene: Scene) -> dict[str, Integers]:
    return _sides(bettors.after_a_win(scene._replace(bet="player")), bettors.martingale(scene))


def counts_the_main_bets(scene: Scene) -> dict[str, Integers]:
    """Backs the side with the better exact edge, and Dragon 7 by the published count."""
    on_player = scene.edges.ev["player"] > scene.edges.ev["banker"]
    return _sides(on_player * 1) | _on(bettors.counter, "dragon7")(scene)


KNOWING: dict[str, Style] = {
    "first card, always": knows_a_card,
    "fourth card, always": partial(knows_a_card, card=4),
    "first card, by the size of the stake": raises_on_the_first_card,
    "first card in a fifth, else a coin": partial(knows_a_card, share=0.2),
    "first card in a fifth, else Banker": partial(knows_a_card, share=0.2, otherwise_on_player=0),
    "fourth card in a fifth, else a coin": partial(knows_a_card, card=4, share=0.2),
}
HONEST: dict[str, list[Style]] = {
    "counter": [
        _on(bettors.counter, "dragon7"),
        _on(bettors.counter, "panda8"),
        counts_the_main_bets,
    ],
    "changes sides": [partial(knows_a_card, share=0), follows_the_winner_and_doubles],
    **{kind: [_on(*pair) for pair in pairs] for kind, pairs in bettors.INNOCENT.items()},
}


class Trials:
    """Fair shoes, cut into logs that share none."""

    def __init__(self, shoes: int, seed: int) -> None:
        table = load_table({"extends": "ez", "bets": {"player_pair": {}}})
        rounds, bets = deal(table, seed, 0, shoes), list(table.bets.values())
        edges = Edges.of(rounds, table, table.main_bets)
        self._scene = Scene(table, edges, "banker", np.random.default_rng(seed))
        self._test = ForesightTest(table, bets, rounds)

    def results(self, style: Style, shoes: int, logs: int) -> list[Foresight]:
        stakes, ids = style(self._scene), list(self._scene.table.bets)
        ends = self._scene.edges.starts[::shoes][: logs + 1]
        return [
            self._test.of(rows, {ids.index(bet): own[rows] for bet, own in stakes.items()})
            for rows in map(np.arange, ends[:-1], ends[1:])
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoes", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=2)
    given = parser.parse_args()
    trials = Trials(given.shoes, given.seed)
    print("Bettors who know a card: the share found, by the shoes in the log")
    for name, style in KNOWING.items():
        logs = {shoes: trials.results(style, shoes, 300) for shoes in (1, 3, 10, 20)}
        found = (f"{n}: {np.mean([log.found for log in own]):.1%}" for n, own in logs.items())
        print(f"  {name}: {', '.join(found)}", flush=True)
    print("Honest bettors: false alarms, and the share with p <= 0.05")
    for kind, styles in HONEST.items():
        for shoes, most in ((1, 1000), (3, 500), (20, 150), (1000, 2)):
            results = [log for style in styles for log in trials.results(style, shoes, most)]
            alarms = sum(log.found for log in results)
            leaning = np.mean([log.p_value <= 0.05 for log in results])
            print(
                f"  {kind}, {shoes} shoes: {alarms} in {len(results):,}, {leaning:.2%}", flush=True
            )


if __name__ == "__main__":
    with one_blas_thread():
        main()
