"""The tables of each kind of result, with a line of explanation for each figure."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reports.wording import (
    Figures,
    Format,
    Rows,
    formatted,
    money,
    plain,
    plural,
    settings_text,
    share,
    signed_money,
    signed_share,
    whole,
    with_interval,
)


class Metric(NamedTuple):
    label: str
    text: Callable[[Figures], str]
    hint: str
    headline: bool = False


def _figure(key: str, form: Format) -> Callable[[Figures], str]:
    return lambda found: with_interval(found[key], found["intervals"].get(key), form)


def _of_trips(key: str, form: Format) -> Callable[[Figures], str]:
    return lambda found: with_interval(found["trips"][key], found["trips"][f"{key}_interval"], form)


def _percentiles(found: Figures) -> str:
    return " / ".join(
        whole(found["trips"]["final_bankroll_percentiles"][at]) for at in ("5", "50", "95")
    )


_rate = formatted("+,.3f")

METRICS = (
    Metric("Profit", _figure("profit", signed_money), "What was really won or lost.", True),
    Metric(
        "Expected profit",
        _figure("expected_profit", signed_money),
        "Each stake times its exact edge, summed.",
        True,
    ),
    Metric(
        "Luck",
        _figure("luck", formatted("+.2f")),
        "Profit less expected profit, in standard deviations.",
        True,
    ),
    Metric("Bets", _figure("bets", whole), "Stakes placed, pushes included.", True),
    Metric("Wagered", _figure("wagered", money), "All stakes added up.", True),
    Metric(
        "Final bankroll", _figure("final_bankroll", money), "Over several trips, the mean.", True
    ),
    Metric(
        "Worst drawdown",
        _figure("max_drawdown", money),
        "The largest fall from a peak within a trip.",
        True,
    ),
    Metric("Largest stake", _figure("largest_stake", money), "On one bet.", True),
    Metric(
        "Return on stakes", _figure("return_on_staked", signed_share), "Profit over money wagered."
    ),
    Metric(
        "Expected return",
        _figure("expected_return_on_staked", signed_share),
        "Expected profit over money wagered.",
        True,
    ),
    Metric("Units a shoe", _figure("units_per_shoe", _rate), "Profit a shoe played, in units."),
    Metric(
        "Expected units a shoe",
        _figure("expected_units_per_shoe", _rate),
        "Expected profit a shoe played, in units.",
        True,
    ),
    Metric(
        "Units an hour", _figure("units_per_hour", _rate), "Profit at the pace of play, in units."
    ),
    Metric(
        "Expected units an hour",
        _figure("expected_units_per_hour", _rate),
        "Expected profit at that pace, in units.",
    ),
    Metric(
        "Rounds played", _figure("rounds_played", whole), "Rounds watched, with or without a bet."
    ),
    Metric(
        "How often it bets", _figure("bet_frequency", share), "Share of those rounds with a stake."
    ),
    Metric(
        "Longest losing run",
        _figure("longest_losing_run", whole),
        "Lost rounds in a row, pushes aside.",
    ),
    Metric("Commission", _figure("commission", money), "Paid on wins; already in the profit."),
    Metric("Rebate", _figure("rebate", money), "Given back; already in the profit."),
    Metric(
        "Desirability index",
        _figure("desirability_index", formatted("+,.2f")),
        "1000 × expected profit a round over its standard deviation.",
    ),
    Metric("SCORE", _figure("score", plain), "That index squared; shown only with an edge."),
    Metric(
        "N0",
        _figure("n0", whole),
        "Rounds until the expected result equals one standard deviation.",
    ),
)
TRIP_METRICS = (
    Metric(
        "Trips ending ahead",
        _of_trips("ahead", formatted(".1%")),
        "With more than they began with.",
        True,
    ),
    Metric(
        "Risk of ruin",
        _of_trips("risk_of_ruin", share),
        "Trips that could not pay a stake, and were behind.",
        True,
    ),
    Metric("Final 5% / 50% / 95%", _percentiles, "Percentiles of a trip's final bankroll.", True),
    Metric(
        "Bankroll needed",
        _of_trips("bankroll_needed", whole),
        "To run short in no more than the chosen share of trips.",
        True,
    ),
)


def strategy_rows(strategies: Sequence[Figures], *, headline: bool) -> Rows:
    """A column a strategy: either the headline figures or the rest."""
    trips = strategies[0]["trips"]
    metrics = [each for each in METRICS + TRIP_METRICS * bool(trips) if each.headline == headline]
    if trips and headline:
        metrics[-1] = metrics[-1]._replace(label=f"Bankroll for {trips['risk'] * 100:g}% risk")
    rows = [[metric.label, *map(metric.text, strategies)] for metric in metrics]
    return Rows(
        ["", *(each["name"] for each in strategies)], rows, {m.label: m.hint for m in metrics}
    )


_SWEPT = ("Profit", "Expected profit", "Bets", "Expected units a shoe", "Desirability index")


def sweep_rows(result: Figures, most: int) -> Rows:
    """The best settings first."""
    metrics, by = [each for each in METRICS if each.label in _SWEPT], result["by"]
    ranked = sorted(result["results"], key=lambda each: (each[by] is None, -(each[by] or 0)))
    rows = [
        [settings_text(each["settings"]), *(m.text(each) for m in metrics)]
        for each in ranked[:most]
    ]
    return Rows(["Settings", *(metric.label for metric in metrics)], rows)


def winner_rows(result: Figures) -> Rows:
    sides = result["winner"], result["winner_on_unseen"]
    metrics = [each for each in METRICS if each.label in (*_SWEPT, "Luck", "Units a shoe")]
    headings = [
        "",
        f"Chosen on ({plural(result['shoes'], 'shoe')})",
        f"Unseen ({plural(result['unseen_shoes'], 'shoe')})",
    ]
    rows = [[metric.label, *map(metric.text, sides)] for metric in metrics]
    return Rows(headings, rows, {metric.label: metric.hint for metric in metrics})


def shoe_rows(story: Figures) -> Rows:
    bets = sorted(story["bets"].values(), key=lambda bet: -bet["best_ev"])
    rows = [
        [
            bet["name"],
            bet["pays"],
            whole(bet["positive_rounds"]),
            signed_share(bet["best_ev"]),
            str(bet["best_round"]),
        ]
        for bet in bets
    ]
    return Rows(["Bet", "Pays", "Rounds positive", "Best edge", "Before round"], rows)
