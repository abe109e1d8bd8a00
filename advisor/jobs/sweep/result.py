"""What a sweep finds."""

from collections.abc import Mapping
from dataclasses import dataclass

from advisor.jobs.backtest.result import StrategyFigures
from advisor.results import Findings, Note

Setting = str | float


@dataclass(frozen=True, kw_only=True)
class SweptFigures(StrategyFigures):
    """A strategy's figures with one value of each varied setting."""

    settings: Mapping[str, Setting]

    @property
    def settings_text(self) -> str:
        return ", ".join(f"{key}={setting_text(each)}" for key, each in self.settings.items())


def setting_text(value: Setting) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"


def best_first(results: tuple[SweptFigures, ...], by: str) -> list[SweptFigures]:
    """A setting that never bet loses nothing, but it is no way to play, so it comes last."""

    def rank(each: SweptFigures) -> tuple[bool, bool, float]:
        figure = getattr(each, by)
        return not each.bets, figure is None, -(figure or 0)

    return sorted(results, key=rank)


@dataclass(frozen=True, kw_only=True)
class SweepFindings(Findings):
    json_properties = ("verdict",)

    shoes: int  # those that the settings were compared on
    unseen_shoes: int  # those kept back for the winner
    data: str
    seed: int | None
    trip_shoes: int
    by: str  # the figure that the winner has most of
    results: tuple[SweptFigures, ...]  # in the grid's order
    winner: SweptFigures
    winner_on_unseen: SweptFigures
    notes: tuple[Note | str, ...]

    @property
    def verdict(self) -> str:
        if not self.winner.bets:
            return f"No setting is best. {self.winner.verdict}"
        again, by = self.winner_on_unseen, self.by.replace("_", " ")
        lead = f"Best by {by}: {again.settings_text}."
        if not again.has_edge and not any(each.has_edge for each in self.results):
            all_lose = all(each.expected_profit < 0 for each in self.results if each.bets)
            none = "wins: each that bet was expected to lose" if all_lose else "shows an edge"
            lead = f"No setting {none}. First by {by} is {again.settings_text}."
        shoes = f"{self.unseen_shoes:,} unseen shoe{'' if self.unseen_shoes == 1 else 's'}"
        return f"{lead} On {shoes} it {again.verdict[0].lower()}{again.verdict[1:]}"
