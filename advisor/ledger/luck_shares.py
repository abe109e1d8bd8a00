"""Luck as people understand it: how many players do as well, or as badly."""

from dataclasses import dataclass

# A result rarer than this is not put down to luck.
BEYOND_LUCK = 1e-5


@dataclass(frozen=True)
class Luck:
    worse: float  # the share of players who do no better
    better: float  # the share who do at least as well; those who do the same are in both
    beyond_luck: bool
    # How many players were simulated to find those shares. With none, they were worked out for
    # players who place the very same stakes.
    players: int = 0
