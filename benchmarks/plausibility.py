"""How often `check` calls fair shoes implausible: `python -m benchmarks.plausibility [SHOES]`."""

import sys

import numpy as np
from numpy.typing import NDArray

from advisor.execution.sources import Source
from advisor.game.rules import WINNERS
from advisor.records.plausibility import judge_counts
from advisor.tables.load import load_table

_DECKS_AND_CUTS = ((8, 14), (6, 52), (1, 6))
_SHOES_AT_ONCE = 4000


def counts_by_shoe(decks: int, cut: int, shoes: int) -> NDArray[np.int64]:
    """Banker, Player and Tie, a row a shoe."""
    table, parts = load_table("standard", decks=decks, cut_card=cut), []
    for piece in Source(0, shoes, seed=1).pieces(_SHOES_AT_ONCE):
        rounds = piece.rounds(table)
        cells = (rounds.shoe - piece.first) * len(WINNERS) + rounds.winner
        parts.append(np.bincount(cells, minlength=len(piece) * len(WINNERS)))
    return np.concatenate(parts).reshape(shoes, len(WINNERS))


def main(shoes: int = 200_000) -> None:
    for decks, cut in _DECKS_AND_CUTS:
        counts = counts_by_shoe(decks, cut, shoes)
        for size in (size for size in (1, 10, 100, 10_000) if size < shoes):
            records = counts[: shoes // size * size].reshape(-1, size, len(WINNERS)).sum(axis=1)
            _say(f"{decks} decks, records of {size:,}", records)
        _say(f"{decks} decks, all {shoes:,} shoes", counts.sum(axis=0, keepdims=True))


def _say(label: str, records: NDArray[np.int64]) -> None:
    alarms = sum(judge_counts(tuple(record)) is not None for record in records.tolist())
    banker, player, tie = records.sum(axis=0)
    shares = f"Banker {banker / (banker + player):.2%} of decisions, ties {tie / records.sum():.2%}"
    print(f"{label}: {alarms} of {len(records):,} called implausible ({shares})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
