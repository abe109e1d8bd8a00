"""Luck as a share of players: how many do as well, or as badly."""

from dataclasses import dataclass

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
