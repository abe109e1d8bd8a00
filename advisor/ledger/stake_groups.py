"""Rounds grouped by their stakes, which is all that measuring luck needs.

The groups take constant memory, and can be added across batches and workers.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from advisor.arrays import Floats, Integers, Records
from advisor.jit import Compiled
from advisor.ledger.bettor import Played
from advisor.ledger.priced import RoundPricer

# Columns of `StakeGroups.sums`. One for each bet's total stake follows them.
ROUNDS, EXPECTED, VARIANCE, FIRST_STAKE = range(4)

_MOST_GROUPS = 400
_SLOTS, _MOST_PROBES = 2048, 16
_PRIME = 2**31 - 1
# Stakes that agree in their first six binary digits, and so to within 3%, share a group.
_STAKE_DIGITS = 64


@dataclass(frozen=True, eq=False)
class StakeGroups:
    """Sums by group, in hundredths. Past a limit, the groups of least variance are dropped."""

    keys: Integers
    sums: Floats  # one row per group

    @classmethod
    def none(cls, bets: int) -> Self:
        return cls(np.zeros(0, np.int64), np.zeros((0, FIRST_STAKE + bets)))

    @classmethod
    def of(cls, pricer: RoundPricer, played: Played) -> Self:
        keys, sums = np.zeros(_SLOTS, np.int64), np.zeros((_SLOTS, FIRST_STAKE + len(pricer.bets)))
        group = (
            _COMPILED_GROUP
            if _COMPILED_GROUP.repays(pricer.job_rounds)
            else _COMPILED_GROUP.timing(_add_to_groups)
        )
        group(played.entries, played.rounds, keys, sums)
        return cls.none(len(pricer.bets)) + cls(keys[keys > 0], sums[keys > 0])

    def __add__(self, other: Self) -> Self:
        keys, place = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        sums = np.zeros((len(keys), self.sums.shape[1]))
        np.add.at(sums, place, np.vstack([self.sums, other.sums]))
        kept = np.argsort(-sums[:, VARIANCE], kind="stable")[:_MOST_GROUPS]
        return type(self)(keys[kept], sums[kept])

    def stakes(self, group: int) -> Integers:
        """The group's mean stake on each bet."""
        sums = self.sums[group]
        return np.asarray(np.rint(sums[FIRST_STAKE:] / sums[ROUNDS]), np.int64)


def _add_to_groups(entries: Records, log: Records, keys: Integers, sums: Floats) -> None:
    """Add each round to the slot of its stakes, in a hash table whose empty slots have key 0."""
    first, key = 0, 0
    for at in range(len(entries)):
        row, stake, halvings = entries[at]["row"], entries[at]["stake"], 0
        while stake >= _STAKE_DIGITS:
            stake, halvings = stake >> 1, halvings + 1
        rounded = (entries[at]["bet"] * 64 + halvings) * _STAKE_DIGITS + stake
        key = (key + rounded) * 48271 % _PRIME + 1
        if at + 1 < len(entries) and entries[at + 1]["row"] == row:
            continue
        for probe in range(_MOST_PROBES):
            slot = (key + probe) % _SLOTS
            if keys[slot] == 0 or keys[slot] == key:
                keys[slot] = key
                sums[slot, ROUNDS] += 1
                sums[slot, EXPECTED] += log[row]["expected"]
                sums[slot, VARIANCE] += log[row]["variance"]
                for entry in range(first, at + 1):
                    sums[slot, FIRST_STAKE + entries[entry]["bet"]] += entries[entry]["stake"]
                break
        first, key = at + 1, 0


# Its unit of work is one round.
_COMPILED_GROUP = Compiled(
    _add_to_groups, compile_seconds=0.4, saves_microseconds=5, allocates=False
)
