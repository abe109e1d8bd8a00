"""How a result compares with all those that the same stakes could have had.

The distribution is built from what each round could pay, so it holds where the normal curve does
not: for a few rounds, for stakes of very different sizes, and for a rare win at 225:1.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from advisor.arrays import Floats, Integers, Records
from advisor.jit import Compiled
from advisor.ledger.bettor import Played
from advisor.ledger.priced import RoundPricer

# A result rarer than this is not put down to luck.
BEYOND_LUCK = 1e-5


@dataclass(frozen=True)
class Luck:
    worse: float  # the share of players who do no better
    better: float  # the share who do at least as well; those who do the same are in both
    beyond_luck: bool
    # The number of players simulated to find those shares. If 0, the shares were computed for
    # players who place exactly the same stakes.
    players: int = 0


# --- Rounds grouped by their stakes, which is all that measuring luck needs
#
# The groups take constant memory, and can be added across batches and workers.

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
        repays = _COMPILED_GROUP.repays(pricer.job_rounds)
        group = _COMPILED_GROUP if repays else _COMPILED_GROUP.timing(_add_to_groups)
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


# --- The distribution of the groups' total profit

_FREQUENCIES = 16384
_NEGLIGIBLE = 1e-13


class _RoundGroup(NamedTuple):
    """A group of rounds with the same stakes."""

    rounds: int
    deviations: Floats  # each profit that one of them can make, less its expected profit
    chances: Floats

    @property
    def variance(self) -> float:
        return self.rounds * float(self.chances @ self.deviations**2)


def luck_of(
    groups: StakeGroups,
    pricer: RoundPricer,
    profit: int,
    expected: float,
    variance: float,
    *,
    stakes_follow_results: bool,
) -> Luck:
    """`profit`, `expected` and `variance` are totals in hundredths over the rounds in `groups`."""
    deviation = profit - expected
    parts = [
        _round_group(groups, pricer, group)
        for group in range(len(groups.keys))
        if groups.sums[group, VARIANCE] > 0
    ]
    if not parts:
        return Luck(worse=1.0, better=1.0, beyond_luck=False)
    # Rounds left out of the groups are many and small, so the normal curve serves for them.
    left_out = variance - float(groups.sums[:, VARIANCE].sum())
    worse, better = _tails(parts, left_out if left_out > 1e-9 * variance else 0.0, deviation)
    beyond = min(worse, better) < BEYOND_LUCK / 2
    if beyond and stakes_follow_results:
        # The tails assume that the stakes were fixed in advance. Stakes that follow results, or a
        # well-timed stop, reach them more often, so such play must also pass a stricter test.
        unexplained = max(variance - sum(part.variance for part in parts), 0.0)
        beyond = _chernoff_bound(parts, unexplained, deviation) < BEYOND_LUCK
    return Luck(worse=worse, better=better, beyond_luck=beyond)


def _round_group(groups: StakeGroups, pricer: RoundPricer, group: int) -> _RoundGroup:
    """One group's distribution: a full shoe's chances, tilted to match its exact mean ev."""
    rounds = int(groups.sums[group, ROUNDS])
    profits, chances = pricer.full_shoe_profits(groups.stakes(group))
    chances = _tilted(profits, chances, groups.sums[group, EXPECTED] / rounds)
    return _RoundGroup(rounds, profits - chances @ profits, chances)


def _tilted(profits: Floats, chances: Floats, mean: float) -> Floats:
    """Exponential tilting: multiply each chance by exp(slope × profit) to reach this mean."""
    scaled = (profits - mean) / max(float(np.ptp(profits)), 1.0)
    for _ in range(50):
        off = float(chances @ scaled)
        spread = float(chances @ scaled**2) - off**2
        if abs(off) < 1e-13 or spread <= 0:
            break
        chances = chances * np.exp(np.clip(-off / spread, -1, 1) * scaled)  # Newton's step, damped
        chances /= chances.sum()
    return chances


def _tails(parts: list[_RoundGroup], normal: float, deviation: float) -> tuple[float, float]:
    """The chances that the total deviation is at most, and at least, this one.

    Characteristic functions multiply over rounds, and a Fourier series turns their product back
    into chances. `normal` is the variance of a further, normally distributed part.
    """
    spread = (sum(part.variance for part in parts) + normal) ** 0.5
    ends = []
    for side in (-1, 1):
        steps = [max(float((side * part.deviations).max()), 0.0) for part in parts]
        furthest = sum(part.rounds * step for part, step in zip(parts, steps, strict=True))
        ends.append(side * min(8 * spread + 4 * max(steps), furthest + 8 * normal**0.5))
    # The series converges only on a slightly smoothed distribution. Going four smoothing widths
    # past the result includes the players who did exactly as well.
    blur = max(ends[1] - ends[0], 1.0) / _FREQUENCIES
    low, period = ends[0] - 16 * blur, (_FREQUENCIES + 32) * blur
    frequency = np.arange(1, _FREQUENCIES + 1) * (2 * np.pi / period)
    product = np.exp(-(normal + blur**2) * frequency**2 / 2).astype(np.complex128)
    for part in parts:
        matters = np.abs(product) > _NEGLIGIBLE
        frequency, product = frequency[matters], product[matters]
        waves = np.exp(1j * np.outer(frequency, part.deviations))
        product *= (waves @ part.chances) ** part.rounds

    def up_to(level: float) -> float:
        level = min(max(level, low), low + period)
        between = (np.exp(-1j * frequency * low) - np.exp(-1j * frequency * level)) / frequency
        return float(np.clip((level - low + 2 * (product @ between).imag) / period, 0, 1))

    return up_to(deviation + 4 * blur), 1 - up_to(deviation - 4 * blur)


def _chernoff_bound(parts: list[_RoundGroup], normal: float, deviation: float) -> float:
    """One over the likelihood ratio of the bias that best explains this deviation.

    For any fixed bias the ratio is a martingale under any staking, so it is rarely large.
    """
    spread = (sum(part.variance for part in parts) + normal) ** 0.5
    slopes = np.sign(deviation) * np.geomspace(0.01, 10_000, 400) / spread
    log_bound = normal * slopes**2 / 2 - slopes * deviation
    for part in parts:
        terms = np.outer(slopes, part.deviations) + np.log(np.maximum(part.chances, 1e-300))
        log_bound += part.rounds * np.logaddexp.reduce(terms, axis=1)
    return float(np.exp(min(log_bound.min(), 0.0)))
