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

    def sentence(self, *, did_well: bool, same_stakes_only: bool = False) -> str:
        """`same_stakes_only` is for play whose stakes would have differed with other results."""
        share, how = (self.better, "well") if did_well else (self.worse, "badly")
        if share >= 0.95:
            said = f"nearly every player does at least this {how}"
        elif share >= 0.55:
            said = f"about {round(share * 10)} players in 10 do at least this {how}"
        elif share < BEYOND_LUCK:
            said = f"fewer than 1 player in {1 / BEYOND_LUCK:,.0f} does this {how}"
        else:
            rough = float(f"{1 / share:.{1 if share > 0.1 or share < 0.02 else 2}g}")
            said = f"about 1 player in {rough:,.0f} does this {how}"
        if self.players and share >= 0.4:
            return f"That is common with this staking: {said}."
        if same_stakes_only and not self.players:
            return f"With these same stakes, {said}."
        return f"{said[0].upper()}{said[1:]}."
