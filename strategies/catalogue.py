"""The built-in strategies: each joins a pick (what to bet) to a size (how much)."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from strategies import picks
from strategies import progressions as steps
from strategies.counts import PUBLISHED

Defaults = Mapping[str, Any]


class Pick(NamedTuple):
    summary: str
    marks: Callable[..., picks.Marks]
    defaults: Defaults


class Size(NamedTuple):
    summary: str
    kind: int | None  # None for Kelly, which needs prices and the bankroll
    defaults: Defaults = MappingProxyType({})
    numbers: Callable[..., Sequence[int]] = lambda: ()


EVERY_ROUND = Pick("Bet every round", picks.every_round, {"bet": "banker"})

PICKS = {
    "positive-ev": Pick(
        "Bet each bet whose exact ev is above min_ev",
        picks.positive_ev,
        {"bet": None, "min_ev": 0.0},
    ),
    "count": Pick(
        f"Bet at or above a true count; knows {', '.join(PUBLISHED)}",
        picks.count,
        {"bet": "dragon7", "tags": None, "trigger": None},
    ),
    "six-seven": Pick(
        "Bet the tie when unseen 6s and 7s are twice as dense as other ranks",
        picks.six_seven,
        {"bet": "tie"},
    ),
}

SIZES = {
    "kelly": Size(
        "Stake a share of the Kelly optimum, over all bets at once", None, {"fraction": 0.5}
    ),
    "flat": Size("One unit each time", steps.FLAT),
    "martingale": Size(
        "Double after a loss; back to 1 after a win",
        steps.MARTINGALE,
        {"losses": None},
        lambda losses: (0, losses or 0),
    ),
    "grand-martingale": Size(
        "Double and add one after a loss; back to 1 after a win",
        steps.MARTINGALE,
        {"losses": None},
        lambda losses: (1, losses or 0),
    ),
    "paroli": Size(
        "Double after a win; back to 1 after a loss or a run of wins",
        steps.LADDER,
        {"wins": 3},
        lambda wins: [2**won for won in range(wins)],
    ),
    "fibonacci": Size("1, 1, 2, 3, 5…: one up after a loss, two down after a win", steps.FIBONACCI),
    "dalembert": Size("One more after a loss, one fewer after a win", steps.DALEMBERT),
    "labouchere": Size(
        "First plus last of a list; a win strikes both, a loss adds the stake",
        steps.LABOUCHERE,
        {"list": (1, 2, 3)},
        lambda list: list,
    ),
    "oscar": Size("One more after a win, until the series is one unit up", steps.OSCAR),
    "1-3-2-6": Size(
        "Advance on a win; start again on a loss", steps.LADDER, {}, lambda: (1, 3, 2, 6)
    ),
    "1-3-2-4": Size(
        "Advance on a win; start again on a loss", steps.LADDER, {}, lambda: (1, 3, 2, 4)
    ),
}

NAMES = (*PICKS, *SIZES)

PARAMETERS = {
    "bet": "a bet's id, or follow, chop or before-last; positive-ev and kelly default to all bets",
    "size": "how much: kelly or any progression, with its own parameters",
    "main": "a main bet to add where the table demands one, as in main=banker",
    "min_ev": "the ev to exceed, as a fraction",
    "tags": "ten numbers, ace to ten, as in tags=0,0,0,-1,-1,-1,-1,2,2,0",
    "trigger": "the true count at which to bet",
    "fraction": "the share of full Kelly, above 0 and up to 1",
    "losses": "go back to 1 after this many losses in a row",
    "wins": "go back to 1 after this many wins in a row",
    "list": "the starting list, as in list=1-2-3-4",
}


def parts(name: str, size: str = "flat") -> tuple[Pick, Size, Defaults]:
    """The pick and size that a name stands for, and every parameter with its default."""
    if name in PICKS:
        pick, sized, extra = PICKS[name], SIZES[size], {"size": size}
    else:
        pick, sized, extra = (
            PICKS["positive-ev"] if name == "kelly" else EVERY_ROUND,
            SIZES[name],
            {},
        )
    return pick, sized, {**pick.defaults, **extra, **sized.defaults, "main": None}
