"""The results of backtests, sweeps, studies and single shoes, on a terminal."""

from advisor.cli import output
from advisor.text import printable
from reports import tables
from reports.wording import (
    Figures,
    Rows,
    backtest_subtitle,
    plural,
    shoe_title,
    shoe_verdict,
    study_verdict,
    sweep_subtitle,
    sweep_verdict,
)

_CUTS_SHOWN = (14, 26, 52, 78, 104, 156, 208)


def _show(table: Rows) -> None:
    grid = output.grid(*map(printable, table.headings))
    grid.columns[0].no_wrap = len(table.headings) < 5
    for row in table.rows:
        grid.add_row(*map(printable, row))
    output.console().print("", grid)


def _notes(notes: list[str]) -> None:
    for note in notes:
        output.say(note, "dim")


def show_backtest(result: Figures) -> None:
    output.say(backtest_subtitle(result), "bold")
    strategies, across = result["strategies"], max((output.console().width - 24) // 28, 1)
    for start in range(0, len(strategies), across):
        _show(tables.strategy_rows(strategies[start : start + across], headline=True))
    output.say()
    for each in strategies:
        output.say(
            f"{each['name']}: {each['verdict']}", "bold green" if each["has_edge"] else "bold"
        )
        for remark in each["remarks"]:
            output.say(f"  {remark}")
    _notes([*result["notes"], *["Brackets hold 95% intervals."] * (result["shoes"] > 1)])


def show_sweep(result: Figures) -> None:
    output.say(
        f"{sweep_subtitle(result)}, in trips of {plural(result['trip_shoes'], 'shoe')}", "bold"
    )
    _show(tables.sweep_rows(result, most=12))
    _show(tables.winner_rows(result))
    output.say(f"\n{sweep_verdict(result)}", "bold")
    _notes([*result["notes"], "Brackets hold 95% intervals."])


def show_study(result: Figures) -> None:
    stopped = "Interrupted after " * result["interrupted"]
    output.say(
        f"{stopped}{plural(result['shoes'], 'simulated shoe')} (seed {result['seed']}), "
        f"{plural(result['decks'], 'deck')}, cut card at {result['cut_card']}: "
        f"{result['rounds_per_shoe']:.2f} rounds a shoe",
        "bold",
    )
    if "ranking" in result:
        _show(tables.ranking_rows(result))
    else:
        _show(tables.tag_rows(result))
        if result["count"]:
            output.say(f"Bet at a true count of {result['count']['trigger']:g} or more.")
        if result["count_note"]:
            output.say(result["count_note"])
        _show(tables.play_rows(result))
        _show(tables.cut_rows(result, _CUTS_SHOWN))
        if result["six_seven"]:
            _show(tables.six_seven_rows(result))
    output.say(f"\n{' '.join(study_verdict(result))}", "bold")
    _notes(["Each round's ev is exact; ± is one standard error from the sample of shoes."])


def show_shoe(story: Figures, place: int, shoes: int) -> None:
    output.say(
        f"{shoe_title(story)} ({place:,} of {shoes:,}), {plural(story['rounds'], 'round')}", "bold"
    )
    output.say(shoe_verdict(story))
    _notes(story["notes"])
