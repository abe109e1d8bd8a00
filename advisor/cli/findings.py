"""The results of backtests, sweeps, studies and single shoes, on a terminal."""

from advisor.cli import output
from reports import tables
from reports.wording import (
    Figures,
    backtest_subtitle,
    plural,
    shoe_title,
    shoe_verdict,
    sweep_subtitle,
    sweep_verdict,
)


def show_backtest(result: Figures) -> None:
    output.say(backtest_subtitle(result), "bold")
    strategies, across = result["strategies"], max((output.console().width - 24) // 28, 1)
    for start in range(0, len(strategies), across):
        output.show_rows(tables.strategy_rows(strategies[start : start + across], headline=True))
    output.say()
    for each in strategies:
        output.say(
            f"{each['name']}: {each['verdict']}", "bold green" if each["has_edge"] else "bold"
        )
        for remark in each["remarks"]:
            output.say(f"  {remark}")
    output.show_notes([*result["notes"], *["Brackets hold 95% intervals."] * (result["shoes"] > 1)])


def show_sweep(result: Figures) -> None:
    output.say(
        f"{sweep_subtitle(result)}, in trips of {plural(result['trip_shoes'], 'shoe')}", "bold"
    )
    output.show_rows(tables.sweep_rows(result, most=12))
    output.show_rows(tables.winner_rows(result))
    output.say(f"\n{sweep_verdict(result)}", "bold")
    output.show_notes([*result["notes"], "Brackets hold 95% intervals."])


def show_shoe(story: Figures, place: int, shoes: int) -> None:
    output.say(
        f"{shoe_title(story)} ({place:,} of {shoes:,}), {plural(story['rounds'], 'round')}", "bold"
    )
    output.say(shoe_verdict(story))
    output.show_notes(story["notes"])
