"""Print the error rates in docs/reference/verdicts.md: `python -m benchmarks.verdicts [SEEDS]`."""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from advisor import View, load_table, run_backtest
from advisor.jobs.backtest import other_players
from advisor.jobs.backtest.result import StrategyFigures
from advisor.text import counted

_SIZES = (1, 5, 20, 100)
_EZ = load_table("ez")
# Banker at this rebate loses a hair under nothing: the hardest case to tell from an edge.
_BREAK_EVEN = load_table(rebate="1.146", rebate_on="staked")
_ONE_BET = {"trip_shoes": 1, "stop_loss": 10, "win_goal": 10}
_SHORT_TRIPS = {"trip_shoes": 1, "unit": 100, "stop_loss": 295, "win_goal": 280}
_DRAGON_TAGS = "tags=0,0,0,-1,-1,-1,-1,2,2,0"


def blind_dragon(view: View) -> dict[str, float] | None:
    return {"dragon7": view.unit} if view.round == 75 else None


def counter_who_lapses(view: View) -> dict[str, float] | None:
    """Gains 0.69 units a shoe, and gives it all back in one shoe out of ten."""
    if view.round == 1 and view.random.random() < 0.1:
        return {"dragon7": 92 * view.unit}
    return {"dragon7": view.unit} if view.ev["dragon7"] > 0 else None


def counter(view: View) -> dict[str, float] | None:
    return {"dragon7": view.unit} if view.ev["dragon7"] > 0 else None


class Case(NamedTuple):
    label: str
    strategy: str | Callable[[View], Any]
    options: Mapping[str, Any]


NO_EDGE = (
    Case("The 6-and-7 rule at 8:1", "six-seven", {}),
    Case("Python: Dragon 7 blindly in round 75", blind_dragon, {"table": _EZ}),
    Case("Python: a counter who lapses, and breaks even", counter_who_lapses, {"table": _EZ}),
    Case("A count whose trigger is too low", f"count:{_DRAGON_TAGS},trigger=-0.5", {"table": _EZ}),
    Case("Follow, with a rebate just short of even", "flat:bet=follow", {"table": _BREAK_EVEN}),
    Case("Paroli on the tie at 9:1", "paroli:bet=tie", {"pays": {"tie": 9}}),
    Case("One tie bet a trip, 15% of a loss back", "flat:bet=tie", _ONE_BET | {"loss_rebate": 15}),
    Case(
        "One bet at 225:1 a trip, 9% of a loss back",
        "flat:bet=tie_2",
        _ONE_BET | {"loss_rebate": 9, "table": load_table("egalite")},
    ),
    Case("Short Banker trips, 7% of a loss back", "flat", _SHORT_TRIPS | {"loss_rebate": 7}),
)
EDGE = (
    Case("The Dragon 7 count", "count", {"table": _EZ}),
    Case("Python: Dragon 7 when it is positive", counter, {"table": _EZ}),
    Case("`positive-ev` on `ez`", "positive-ev", {"table": _EZ}),
    Case("Follow, with a 1.2% rebate", "flat:bet=follow", {"rebate": 1.2, "rebate_on": "staked"}),
    Case("Short Banker trips, 20% of a loss back", "flat", _SHORT_TRIPS | {"loss_rebate": 20}),
)
# Each has rare large stakes, wins or edges, which a small sample lacks.
SKEWED = ("flat:bet=tie_2", "positive-ev:bet=tie", "count:bet=dragon7", "martingale", "labouchere")
RIVALS = ("flat", "flat:bet=follow", "against-three", "paroli:bet=player", "martingale")
LUCK = (
    Case("Flat Banker", "flat", {}),
    Case("Flat, a tie on 2 at 225:1", "flat:bet=tie_2", {"table": "egalite"}),
    Case("Martingale, 100 units", "martingale", {"bankroll": 1000}),
    Case("Martingale, no end of money", "martingale", {}),
    Case("Labouchere, 100 units", "labouchere", {"bankroll": 1000}),
    Case("The Dragon 7 count", "count", {"table": _EZ}),
)


def runs(case: Case, shoes: int, seeds: int) -> Iterator[StrategyFigures]:
    options = {"bankroll": 10**9, "charts": False, **case.options}
    for seed in range(seeds):
        yield from run_backtest(
            None, case.strategy, simulate=shoes, seed=seed, **options
        ).strategies


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _edges(title: str, cases: tuple[Case, ...], seeds: int) -> None:
    print()
    _row(title, *(counted(shoes, "shoe") for shoes in _SIZES))
    _row(*["---"] * (1 + len(_SIZES)))
    for case in cases:
        called = (sum(figures.has_edge for figures in runs(case, shoes, seeds)) for shoes in _SIZES)
        _row(case.label, *(f"{edges / seeds:.1%}" for edges in called))


def _luck(seeds: int) -> None:
    print()
    _row("Two shoes", "Worse than 5%", "Better than 5%", "Beyond luck")
    _row(*["---"] * 4)
    for case in LUCK:
        lucks = [figures.judgement.luck for figures in runs(case, 2, seeds)]
        tails = sum(x.worse <= 0.05 for x in lucks), sum(x.better <= 0.05 for x in lucks)
        _row(case.label, *(f"{n / seeds:.1%}" for n in tails), sum(x.beyond_luck for x in lucks))


def _best_of_several(seeds: int) -> None:
    print()
    results = (run_backtest(None, RIVALS, simulate=1, seed=s, charts=False) for s in range(seeds))
    chances = [result.comparison.chance_of_such_a_best or 0 for result in results]
    _row("Chance of such a best", "at most 5%", "at most 25%", "at most 50%")
    _row(*["---"] * 4)
    _row(
        "Runs", *(f"{sum(c <= level for c in chances) / seeds:.1%}" for level in (0.05, 0.25, 0.5))
    )


def _coverage(seeds: int, sizes: tuple[int, ...] = (20, 60, 600)) -> None:
    """Of the intervals given for real and for expected units a shoe, how many hold the truth."""
    options: dict[str, Any] = {
        "table": load_table("all"),
        "bankroll": 10**9,
        "trip_shoes": 1,
        "charts": False,
    }

    def play(shoes: int, seed: int) -> tuple[StrategyFigures, ...]:
        return run_backtest(None, SKEWED, simulate=shoes, seed=seed, **options).strategies

    def covered(intervals: list[Any], truth: float) -> str:
        held = [low <= truth <= high for low, high in filter(None, intervals)]
        return f"{sum(held) / len(held):.0%}" if held else "none"

    samples = [[play(shoes, seed) for seed in range(seeds)] for shoes in sizes]
    print()
    _row("Covered: real, expected", *(counted(shoes, "shoe") for shoes in sizes))
    _row(*["---"] * (1 + len(sizes)))
    for place, long_run in enumerate(play(200_000, seeds)):
        truth = long_run.expected_units_per_shoe or 0
        cells = (
            ", ".join(
                covered([run[place].intervals[rate] for run in sample], truth)
                for rate in ("units_per_shoe", "expected_units_per_shoe")
            )
            for sample in samples
        )
        _row(f"`{long_run.name}`", *cells)


if __name__ == "__main__":
    _seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    _luck(_seeds)
    _best_of_several(_seeds)
    other_players._HORIZON = 0  # other players are simulated only for luck, so the edge needs none
    _edges("No edge; called one", NO_EDGE, _seeds)
    _edges("An edge; called one", EDGE, _seeds)
    _coverage(_seeds // 2)
