"""A sweep's outline and sentences."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from advisor.jobs.sweep.result import Sweep, SweptFigures, best_first, setting_text
from advisor.text import counted

from . import style
from .backtest_figures import (
    BETS,
    DESIRABILITY,
    EXPECTED_PROFIT,
    EXPECTED_UNITS_A_SHOE,
    LUCK,
    PROFIT,
    UNITS_A_SHOE,
    label_of,
    metric_rows,
)
from .outline import Answer, Chart, Outline, Rows, Section

if TYPE_CHECKING:
    import plotly.graph_objects as go


_ROWS_SHOWN = 50
_CELLS_WITH_TEXT = 60


def outline(result: Sweep) -> Outline:
    keys = list(result.winner.settings)
    sections = [
        Section(
            "The winner, on shoes it had not seen",
            "The best of many tries is flattered by its own shoes. Go by the right-hand column.",
            winner_rows(result),
            main=True,
        )
    ]
    if len(keys) > 1:
        rest = " Other settings are the winner's." if len(keys) > 2 else ""
        about = f"{_measure(result)} for each pair of settings; the winner is outlined.{rest}"
        sections.append(
            Section("The grid", about, charts=[Chart("", partial(_heat_map, result, keys[:2]))])
        )
    sections += [
        Section(
            "One setting at a time",
            "The other settings are the winner's. Bars are 95% intervals.",
            charts=[Chart(key, partial(_curve, result, key)) for key in keys],
        ),
        Section(
            "Ranking" if len(result.results) <= _ROWS_SHOWN else f"The best {_ROWS_SHOWN}",
            "Expected profit is each stake times its exact edge. The desirability index is 1000 × "
            "expected profit a round over its standard deviation.",
            sweep_rows(result, _ROWS_SHOWN),
            folded=len(result.results) > 12,
            main=True,
        ),
    ]
    answer = Answer(result.verdict, result.winner.name)
    return Outline("Sweep", sweep_subtitle(result), [answer], result.notes, sections)


def _measure(result: Sweep) -> str:
    return str(result.by).replace("_", " ").capitalize()


def _through_winner(result: Sweep, free: Sequence[str]) -> list[SweptFigures]:
    fixed = {key: value for key, value in result.winner.settings.items() if key not in free}
    return [row for row in result.results if fixed.items() <= row.settings.items()]


def _tick(found: SweptFigures, key: str) -> str:
    return style.label(setting_text(found.settings[key]))


def _heat_map(result: Sweep, keys: Sequence[str]) -> go.Figure:
    cells = _through_winner(result, keys)
    across, down = (list(dict.fromkeys(_tick(cell, key) for cell in cells)) for key in keys)
    value = {
        (_tick(cell, keys[0]), _tick(cell, keys[1])): getattr(cell, result.by) for cell in cells
    }
    chart = style.figure(style.label(keys[0]), style.label(keys[1]))
    named = ", ".join(
        f"{style.label(key)}=%{{{axis}}}" for key, axis in zip(keys, "xy", strict=True)
    )
    chart.add_heatmap(
        x=across,
        y=down,
        z=[[value.get((x, y)) for x in across] for y in down],
        colorscale=style.LOW_TO_HIGH,
        zmid=0,
        xgap=2,
        ygap=2,
        text=[[_in_a_cell(value.get((x, y))) for x in across] for y in down],
        texttemplate="%{text}" if len(cells) <= _CELLS_WITH_TEXT else "",
        hovertemplate=f"{named}<br>{_measure(result)}: %{{z:,.2f}}<extra></extra>",
        colorbar={"thickness": 10, "outlinewidth": 0, "tickformat": ",.12~g"},
    )
    x, y = (
        ticks.index(_tick(result.winner, key))
        for ticks, key in zip((across, down), keys, strict=True)
    )
    outline = {"color": style.INK, "width": 3}
    chart.add_shape(
        type="rect",
        x0=x - 0.5,
        x1=x + 0.5,
        y0=y - 0.5,
        y1=y + 0.5,
        line=outline,
        fillcolor="rgba(0,0,0,0)",
        opacity=1,
    )
    chart.update_xaxes(type="category").update_yaxes(type="category", showgrid=False, tickformat="")
    return chart.update_layout(hovermode="closest")


def _in_a_cell(value: float | None) -> str:
    return "" if value is None else format(value, ",.0f" if abs(value) >= 100 else ".2f")


def _curve(result: Sweep, key: str) -> go.Figure:
    cells = _through_winner(result, [key])
    chart = style.figure(style.label(key), "Units a shoe", y_format=".3~f", legend=True)
    numeric = not any(isinstance(cell.settings[key], str) for cell in cells)
    if numeric:
        cells.sort(key=lambda cell: float(cell.settings[key]))
    for name, figure, points, marker in (
        ("Real", "units_per_shoe", cells, {"color": style.RULE, "size": 6}),
        ("Expected", "expected_units_per_shoe", cells, {"color": style.ACCENT, "size": 7}),
        (
            "Expected, unseen",
            "expected_units_per_shoe",
            [result.winner_on_unseen],
            {"color": style.SECOND, "size": 11, "symbol": "diamond"},
        ),
    ):
        reach = [
            found.interval[1] - found if (found := getattr(point, figure)) and found.interval else 0
            for point in points
        ]
        chart.add_scatter(
            x=[point.settings[key] if numeric else _tick(point, key) for point in points],
            y=[getattr(point, figure) for point in points],
            error_y={"array": reach, "color": marker["color"], "thickness": 1, "width": 3},
            name=name,
            hovertemplate="%{y:+,.3f}",
            mode="lines+markers" if numeric and name == "Expected" else "markers",
            marker=marker,
        )
    return chart.update_xaxes(type="linear" if numeric else "category")


def sweep_subtitle(result: Sweep) -> str:
    size = f"{counted(len(result.results), 'setting')} on {counted(result.shoes, 'shoe')}"
    return f"{size} ({result.data}), in trips of {counted(result.trip_shoes, 'shoe')}"


def sweep_rows(result: Sweep, most: int) -> Rows:
    """The best settings first."""
    metrics = (PROFIT, EXPECTED_PROFIT, BETS, EXPECTED_UNITS_A_SHOE, DESIRABILITY)
    rows = [
        [row.settings_text, *(metric.text(row) for metric in metrics)]
        for row in best_first(result.results, result.by)[:most]
    ]
    return Rows(["Settings", *(label_of(metric, result.winner) for metric in metrics)], rows)


def winner_rows(result: Sweep) -> Rows:
    metrics = (
        PROFIT,
        EXPECTED_PROFIT,
        LUCK,
        BETS,
        UNITS_A_SHOE,
        EXPECTED_UNITS_A_SHOE,
        DESIRABILITY,
    )
    headings = [
        f"Chosen on ({counted(result.shoes, 'shoe')})",
        f"Unseen ({counted(result.unseen_shoes, 'shoe')})",
    ]
    return metric_rows(metrics, headings, (result.winner, result.winner_on_unseen))


def verdict(result: Sweep) -> str:
    if not result.winner.bets:
        return f"No setting is best. {result.winner.verdict}"
    again, by = result.winner_on_unseen, result.by.replace("_", " ")
    lead = f"Best by {by}: {again.settings_text}."
    if not again.has_edge and not any(row.has_edge for row in result.results):
        all_lose = all(row.expected_profit < 0 for row in result.results if row.bets)
        none = "wins: each that bet was expected to lose" if all_lose else "shows an edge"
        lead = f"No setting {none}. First by {by} is {again.settings_text}."
    shoes = counted(result.unseen_shoes, "unseen shoe")
    return f"{lead} On {shoes} it {again.verdict[0].lower()}{again.verdict[1:]}"


def settings_ruined(ruined: int, settings: int) -> str:
    return f"In {ruined} of {settings} settings some trip ran out of money."


def settings_without_bets(idle: int, settings: int) -> str:
    return f"{idle} of {settings} settings made no bet, and cannot be the best."


def rough_ranking() -> str:
    return "The sample is small, so the ranking and the intervals are rough."
