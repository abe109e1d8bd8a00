"""Error rates of `check`'s tests of a record: `python -m benchmarks.plausibility [SHOES]`."""

import sys
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.execution.sources import Source
from advisor.game.rules import WINNERS
from advisor.records.plausibility import FALSE_ALARMS, judge_counts, reshuffle_evidence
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


def evidence_by_shoe(decks: int, rounds: int, shoes: int, *, reshuffled: bool) -> NDArray[Any]:
    """For shoes of at most this many rounds. A reshuffled round is the first of its own shoe."""
    table = load_table("standard", decks=decks, cut_card=14)
    if reshuffled:
        pieces = Source(0, shoes * rounds, seed=2).pieces(_SHOES_AT_ONCE)
        dealt = (piece.rounds(table) for piece in pieces)
        cards = np.concatenate([part.cards[part.number == 1] for part in dealt])
        shoe, place = np.divmod(np.arange(len(cards)), rounds)
        return reshuffle_evidence(cards, shoe, place + 1, decks)
    parts = []
    for piece in Source(0, shoes, seed=1).pieces(_SHOES_AT_ONCE):
        fair = piece.rounds(table)
        kept = fair.number <= rounds
        shoe = fair.shoe[kept] - piece.first
        parts.append(reshuffle_evidence(fair.cards[kept], shoe, fair.number[kept], decks))
    return np.concatenate(parts)


def reshuffle_rates(shoes: int) -> None:
    for rounds, reshuffled in product((20, 40, 80), (False, True)):
        count = shoes // rounds if reshuffled else shoes
        evidence = evidence_by_shoe(8, rounds, count, reshuffled=reshuffled)
        for size in (size for size in (5, 10, 20, 50, 100) if size <= count):
            sums = evidence[: count // size * size].reshape(-1, size).sum(axis=1)
            label = f"{size} {'reshuffled' if reshuffled else 'fair'} shoes of {rounds} rounds"
            print(f"{label}: {(sums > -np.log(FALSE_ALARMS)).sum()} of {len(sums):,} flagged")


def main(shoes: int = 200_000) -> None:
    for decks, cut in _DECKS_AND_CUTS:
        counts = counts_by_shoe(decks, cut, shoes)
        for size in (size for size in (1, 10, 100, 10_000) if size < shoes):
            records = counts[: shoes // size * size].reshape(-1, size, len(WINNERS)).sum(axis=1)
            _say(f"{decks} decks, records of {size:,}", records)
        _say(f"{decks} decks, all {shoes:,} shoes", counts.sum(axis=0, keepdims=True))
    reshuffle_rates(shoes)


def _say(label: str, records: NDArray[np.int64]) -> None:
    alarms = sum(judge_counts(tuple(record)) is not None for record in records.tolist())
    banker, player, tie = records.sum(axis=0)
    shares = f"Banker {banker / (banker + player):.2%} of decisions, ties {tie / records.sum():.2%}"
    print(f"{label}: {alarms} of {len(records):,} called implausible ({shares})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
