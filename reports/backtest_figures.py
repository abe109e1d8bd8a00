"""The tables of a backtest's figures, with a line of explanation for each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from advisor.jobs.backtest.result import Backtest, StrategyFigures, Trips

from .outline import Rows
from .wording import (
    Format,
    formatted,
    money,
    plain,
    share,
    signed_money,
    signed_share,
    whole,
    with_its_interval,
)


class Metric(NamedTuple):
    label: str
    text: Callable[[StrategyFigures], str]
    hint: str
    over_trips: str = ""  # how it is summed up over several trips, where a reader may wonder


def _figure(name: str, form: Format) -> Callable[[StrategyFigures], str]:
    return lambda found: with_its_interval(getattr(found, name), form)


def _of_trips(text: Callable[[Trips], str]) -> Callable[[StrategyFigures], str]:
    return lambda found: "" if found.trips is None else text(found.trips)


def _percentiles(trips: Trips) -> str:
    finals = trips.final_bankroll_percentiles or {}
    return " / ".join(whole(finals.get(at)) for at in ("5", "50", "95"))


def _stopped(reason: str) -> Callable[[StrategyFigures], str]:
    return _of_trips(lambda trips: share(trips.stopped[reason]))


_rate = formatted("+,.3f")

PROFIT = Metric("Profit", _figure("profit", signed_money), "What was really won or lost.", "sum")
EXPECTED_PROFIT = Metric(
    "Expected profit",
    _figure("expected_profit", signed_money),
    "Each stake times its exact edge: what these stakes win on average.",
    "sum",
)
BETS = Metric("Bets", _figure("bets", whole), "Stakes placed, pushes included.", "sum")
LUCK = Metric(
    "Luck",
    _figure("luck", formatted("+.2f")),
    "Profit less expected profit, in standard deviations.",
)
UNITS_A_SHOE = Metric(
    "Units a shoe", _figure("units_per_shoe", _rate), "Profit a shoe played, in units."
)
EXPECTED_UNITS_A_SHOE = Metric(
    "Expected units a shoe",
    _figure("expected_units_per_shoe", _rate),
    "Expected profit a shoe played, in units.",
)
DESIRABILITY = Metric(
    "Desirability index",
    _figure("desirability_index", formatted("+,.2f")),
    "1000 × expected profit a round over its standard deviation.",
)
_LOSS_REBATE = Metric(
    "Loss rebate",
    _figure("loss_rebate", money),
    "Paid back on losing trips. It is in the profit, but not in the expected profit.",
    "sum",
)


def _headline(result: Backtest) -> list[Metric]:
    metrics = [PROFIT, EXPECTED_PROFIT]
    if any(strategy.loss_rebate for strategy in result.strategies):
        metrics.append(_LOSS_REBATE)
    metrics += [
        Metric(
            "Won / lost / pushed",
            lambda found: " / ".join(map(whole, (found.wins, found.losses, found.pushes))),
            "How the stakes ended. A push gives the stake back.",
        ),
        Metric("Wagered", _figure("wagered", money), "All stakes added up.", "sum"),
        Metric("Final bankroll", _figure("final_bankroll", money), "At a trip's end.", "mean"),
        Metric(
            "Worst drawdown",
            _figure("max_drawdown", money),
            "The largest fall from a peak within a trip.",
        ),
        Metric("Largest stake", _figure("largest_stake", money), "On one bet."),
        Metric(
            "Expected return",
            _figure("expected_return_on_staked", signed_share),
            "Expected profit over money wagered.",
        ),
        EXPECTED_UNITS_A_SHOE,
        Metric(
            f"Expected units an hour ({result.rounds_per_hour} rounds)",
            _figure("expected_units_per_hour", _rate),
            "Expected profit at that pace of play, in units.",
        ),
    ]
    trips = [strategy.trips for strategy in result.strategies if strategy.trips]
    return metrics + _trip_metrics(trips) if trips else metrics


def _trip_metrics(everyone: Sequence[Trips]) -> list[Metric]:
    endings = {
        "stop_loss": Metric("Hit the stop-loss", _stopped("stop_loss"), "Share of trips."),
        "win_goal": Metric("Reached the win goal", _stopped("win_goal"), "Share of trips."),
        "last_step": Metric("Ran past its last step", _stopped("last_step"), "Share of trips."),
    }
    return [
        Metric(
            "Profit a trip",
            _of_trips(lambda trips: with_its_interval(trips.mean_profit, signed_money)),
            "What was really won or lost.",
            "mean",
        ),
        Metric(
            "Trips ending ahead",
            _of_trips(lambda trips: with_its_interval(trips.ahead, formatted(".1%"))),
            "With more than they began with.",
        ),
        Metric(
            "Risk of ruin",
            _of_trips(lambda trips: with_its_interval(trips.risk_of_ruin, share)),
            "Trips that could not pay a stake, and were behind.",
        ),
        *(
            ending
            for why, ending in endings.items()
            if any(trips.stopped[why] for trips in everyone)
        ),
        Metric(
            "Final 5% / 50% / 95%",
            _of_trips(_percentiles),
            "Percentiles of a trip's final bankroll.",
        ),
        Metric(
            f"Bankroll for {everyone[0].risk * 100:g}% risk",
            _of_trips(lambda trips: with_its_interval(trips.bankroll_needed, whole)),
            "To run short in no more than that share of trips.",
        ),
    ]


_FURTHER = (
    BETS,
    LUCK,
    Metric(
        "Players who do no better",
        _figure("chance_of_worse", formatted(".1%")),
        "Of those who stake in the same way; approximate.",
    ),
    Metric(
        "Return on stakes", _figure("return_on_staked", signed_share), "Profit over money wagered."
    ),
    UNITS_A_SHOE,
    Metric(
        "Units an hour", _figure("units_per_hour", _rate), "Profit at the pace of play, in units."
    ),
    Metric(
        "Rounds played",
        _figure("rounds_played", whole),
        "Rounds watched, with or without a bet.",
        "sum",
    ),
    Metric(
        "How often it bets", _figure("bet_frequency", share), "Share of those rounds with a stake."
    ),
    Metric(
        "Longest losing run",
        _figure("longest_losing_run", whole),
        "Lost rounds in a row, pushes aside.",
    ),
    Metric(
        "Commission", _figure("commission", money), "Paid on wins; already in the profit.", "sum"
    ),
    Metric(
        "Rebate", _figure("rebate", money), "Given back on stakes; already in the profit.", "sum"
    ),
    DESIRABILITY,
    Metric("SCORE", _figure("score", plain), "That index squared, where it is positive."),
    Metric(
        "N0",
        _figure("n0", whole),
        "Rounds until the expected result equals one standard deviation.",
    ),
)


def label_of(metric: Metric, found: StrategyFigures) -> str:
    has_note = found.trips and metric.over_trips
    return f"{metric.label} ({metric.over_trips})" if has_note else metric.label


def metric_rows(
    metrics: Sequence[Metric], headings: Sequence[str], columns: Sequence[StrategyFigures]
) -> Rows:
    labels = [label_of(metric, columns[0]) for metric in metrics]
    rows = [
        [label, *map(metric.text, columns)] for label, metric in zip(labels, metrics, strict=True)
    ]
    hints = {label: metric.hint for label, metric in zip(labels, metrics, strict=True)}
    return Rows(["", *headings], rows, hints, splits=True)


def strategy_rows(
    result: Backtest, strategies: Sequence[StrategyFigures], *, headline: bool
) -> Rows:
    """A column a strategy: either the headline figures or the rest."""
    metrics = _headline(result) if headline else _FURTHER
    return metric_rows(metrics, [strategy.name for strategy in strategies], strategies)
