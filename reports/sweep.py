"""The page of a sweep."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from advisor.jobs.sweep.result import SweepFindings, SweptFigures, setting_text
from reports import style
from reports.page import Answer, Chart, Section, render
from reports.sweep_words import sweep_rows, sweep_subtitle, winner_rows

_ROWS_SHOWN = 50
_CELLS_WITH_TEXT = 60


def sweep_page(result: SweepFindings, ran: Mapping[str, str]) -> str:
    keys = list(result.winner.settings)
    sections = [
        Section(
            "The winner, on shoes it had not seen",
            "The best of many tries is flattered by its own shoes. Go by the right-hand column.",
            winner_rows(result),
        )
    ]
    if len(keys) > 1:
        rest = " Other settings are the winner's." if len(keys) > 2 else ""
        about = f"{_measure(result)} for each pair of settings; the winner is outlined.{rest}"
        sections.append(Section("The grid", about, charts=[Chart("", _heat_map(result, keys[:2]))]))
    sections += [
        Section(
            "One setting at a time",
            "The other settings are the winner's. Bars are 95% intervals.",
            charts=[Chart(key, _curve(result, key)) for key in keys],
        ),
        Section(
            "Ranking" if len(result.results) <= _ROWS_SHOWN else f"The best {_ROWS_SHOWN}",
            "Expected profit is each stake times its exact edge. The desirability index is 1000 × "
            "expected profit a round over its standard deviation.",
            sweep_rows(result, _ROWS_SHOWN),
            folded=len(result.results) > 12,
        ),
    ]
    answer = Answer(result.verdict, result.winner.name)
    return render(
        "Sweep", sweep_subtitle(result), [answer], list(map(str, result.notes)), sections, ran
    )


def _measure(result: SweepFindings) -> str:
    return str(result.by).replace("_", " ").capitalize()


def _through_winner(result: SweepFindings, free: Sequence[str]) -> list[SweptFigures]:
    fixed = {key: value for key, value in result.winner.settings.items() if key not in free}
    return [each for each in result.results if fixed.items() <= each.settings.items()]


def _tick(found: SweptFigures, key: str) -> str:
    return style.label(setting_text(found.settings[key]))


def _heat_map(result: SweepFindings, keys: Sequence[str]) -> go.Figure:
    cells = _through_winner(result, keys)
    across, down = (list(dict.fromkeys(_tick(each, key) for each in cells)) for key in keys)
    value = {
        (_tick(each, keys[0]), _tick(each, keys[1])): getattr(each, result.by) for each in cells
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


def _curve(result: SweepFindings, key: str) -> go.Figure:
    cells = _through_winner(result, [key])
    chart = style.figure(style.label(key), "Units a shoe", y_format=".3~f", legend=True)
    numeric = not any(isinstance(each.settings[key], str) for each in cells)
    if numeric:
        cells.sort(key=lambda each: float(each.settings[key]))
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
            found.interval[1] - found if (found := getattr(each, figure)) and found.interval else 0
            for each in points
        ]
        chart.add_scatter(
            x=[each.settings[key] if numeric else _tick(each, key) for each in points],
            y=[getattr(each, figure) for each in points],
            error_y={"array": reach, "color": marker["color"], "thickness": 1, "width": 3},
            name=name,
            hovertemplate="%{y:+,.3f}",
            mode="lines+markers" if numeric and name == "Expected" else "markers",
            marker=marker,
        )
    return chart.update_xaxes(type="linear" if numeric else "category")
