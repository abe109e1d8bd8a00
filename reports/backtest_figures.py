"""The tables of a backtest's figures, with a line of explanation for each."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from advisor.jobs.backtest.result import StrategyFigures

from .outline import Rows
from .wording import Format, formatted, money, share, signed_money, whole, with_its_interval


class Metric(NamedTuple):
    label: str
    form: Format
    hint: str
    over_trips: str = ""  # how it is summed up over several trips, where a reader may wonder


def _percentiles(finals: Mapping[str, float]) -> str:
    return " / ".join(whole(finals[at]) for at in ("5", "50", "95"))


_rate, _index = formatted("+,.3f"), formatted("+,.2f")
_tenths, _return = formatted(".1%"), formatted("+.2%")

# Each metric is listed under its path in `StrategyFigures`.
HEADLINE = {
    "profit": Metric("Profit", signed_money, "What was really won or lost.", "sum"),
    "expected_profit": Metric(
        "Expected profit", signed_money, "Each stake times its exact edge: the average.", "sum"
    ),
    "loss_rebate": Metric("Loss rebate", money, "In the profit, but not the expected.", "sum"),
    "wagered": Metric("Wagered", money, "All stakes added up.", "sum"),
    "final_bankroll": Metric("Final bankroll", money, "At a trip's end.", "mean"),
    "max_drawdown": Metric("Worst drawdown", money, "The largest fall from a peak within a trip."),
    "largest_stake": Metric("Largest stake", money, "On one bet."),
    "expected_return_on_staked": Metric("Expected return", _return, "As a share of money wagered."),
    "expected_units_per_shoe": Metric("Expected units a shoe", _rate, "A unit is the basic stake."),
    "expected_units_per_hour": Metric("Expected units an hour", _rate, "At the pace of play."),
    "trips.mean_profit": Metric("Profit a trip", signed_money, "Really won or lost.", "mean"),
    "trips.ahead": Metric("Trips ending ahead", _tenths, "With more than they began with."),
    "trips.risk_of_ruin": Metric("Risk of ruin", share, "Trips that ran short, and were behind."),
    "trips.stopped.stop_loss": Metric("Hit the stop-loss", share, "Share of trips."),
    "trips.stopped.win_goal": Metric("Reached the win goal", share, "Share of trips."),
    "trips.stopped.last_step": Metric("Ran past its last step", share, "Share of trips."),
    "trips.final_bankroll_percentiles": Metric(
        "Final 5% / 50% / 95%", _percentiles, "Percentiles of a trip's final bankroll."
    ),
    "trips.bankroll_needed": Metric("Bankroll needed", whole, "For the risk given by --risk."),
    "as_trips.mean_expected_profit": Metric("One-shoe trips: expected", signed_money, "A trip."),
    "as_trips.risk_of_ruin": Metric("One-shoe trips: ruin", share, "Share of those trips."),
    "as_trips.bankroll_needed": Metric("One-shoe trips: bankroll", whole, "Needed for --risk."),
}
FURTHER = {
    "bets": Metric("Bets", whole, "Stakes placed, pushes included.", "sum"),
    "wins": Metric("Won", whole, "Stakes that won.", "sum"),
    "losses": Metric("Lost", whole, "Stakes that lost.", "sum"),
    "pushes": Metric("Pushed", whole, "Stakes that were handed back.", "sum"),
    "luck": Metric("Luck", _index, "Profit less expected profit, in standard deviations."),
    "chance_of_worse": Metric("Players who do no better", _tenths, "Staking so; approximate."),
    "return_on_staked": Metric("Return on stakes", _return, "Profit over money wagered."),
    "units_per_shoe": Metric("Units a shoe", _rate, "Profit a shoe played, in units."),
    "units_per_hour": Metric("Units an hour", _rate, "Profit at the pace of play, in units."),
    "rounds_played": Metric("Rounds played", whole, "With or without a bet.", "sum"),
    "bet_frequency": Metric("How often it bets", share, "Share of those rounds with a stake."),
    "longest_losing_run": Metric("Longest losing run", whole, "In a row, pushes aside."),
    "commission": Metric("Commission", money, "Paid on wins; already in the profit.", "sum"),
    "rebate": Metric("Rebate", money, "Given back on stakes; already in the profit.", "sum"),
    "desirability_index": Metric(
        "Desirability index", _index, "1000 × expected profit a round over its standard deviation."
    ),
    "score": Metric("SCORE", money, "That index squared, where it is positive."),
    "n0": Metric("N0", whole, "Rounds until the expected result equals one standard deviation."),
}
_LEFT_OUT_IF_ZERO = ("loss_rebate", "rebate", "trips.stopped.")


def metric_rows(
    paths: Sequence[str], headings: Sequence[str], columns: Sequence[StrategyFigures]
) -> Rows:
    """A row for each of these metrics that has anything to say."""
    rows, hints = [], {}
    for path in paths:
        label, form, hint, over_trips = (HEADLINE | FURTHER)[path]
        values = [_value(found, path) for found in columns]
        if any(values) or (0 in values and not path.startswith(_LEFT_OUT_IF_ZERO)):
            label += f" ({over_trips})" if over_trips and columns[0].trips else ""
            rows.append([label, *(with_its_interval(value, form) for value in values)])
            hints[label] = hint
    return Rows(["", *headings], rows, hints, splits=True)


def explained(*paths: str) -> str:
    """The hints of these metrics as sentences, for a terminal."""
    metrics = HEADLINE | FURTHER
    return " ".join(f"{metrics[path].label}: {metrics[path].hint}" for path in paths)


def _value(found: Any, path: str) -> Any:
    for name in path.split("."):
        found = found[name] if isinstance(found, Mapping) else found and getattr(found, name)
    return found
