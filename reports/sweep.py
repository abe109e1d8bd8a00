"""A sweep's outline and sentences."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from advisor.jobs.sweep.result import Setting, Sweep, SweptFigures, best_first, setting_text
from advisor.text import counted, listed

from . import style
from .backtest_answers import EXPECTED_MEANS, ranking_on_one_screen, ranking_rows
from .backtest_figures import explained, metric_rows
from .outline import Answer, Chart, Outline, Rows, Section

if TYPE_CHECKING:
    import plotly.graph_objects as go


_OF_EACH = ("profit", "expected_profit", "bets", "expected_units_per_shoe", "desirability_index")
_TERMS = explained("expected_profit", "desirability_index")
_ROWS_SHOWN = 50
_MOST_LEVEL_NAMED = 4
_CELLS_WITH_TEXT = 60


def outline(result: Sweep, *, is_page: bool = False) -> Outline:
    keys = list(result.winner.settings)
    ranked = best_first(result.results, result.by)[:_ROWS_SHOWN]
    ranking = ranking_rows("Settings", [row.settings_text for row in ranked], ranked)
    title = "Ranking" if len(result.results) <= _ROWS_SHOWN else f"The best {_ROWS_SHOWN}"
    sections = [Section(title, EXPECTED_MEANS, ranking, main=True, folded=len(ranked) > 12)]
    if len(keys) > 1:
        rest = " Other settings are the winner's." if len(keys) > 2 else ""
        about = f"{_measure(result)} for each pair of settings; the winner is outlined.{rest}"
        sections.append(
            Section("The grid", about, charts=[Chart("", partial(_heat_map, result, keys[:2]))])
        )
    sections += [
        Section(
            "One setting at a time",
            "Values in the grey band are level with the winner, whose other settings are kept.",
            charts=[Chart(key, partial(_curve, result, key)) for key in keys],
        ),
        Section(
            "The winner, on shoes it had not seen",
            "The best of many tries is flattered by its own shoes. Go by the right-hand column.",
            _winner_rows(result),
        ),
        Section("More figures", _TERMS, _sweep_rows(ranked), folded=True),
    ]
    answer = Answer(result.verdict, tone="good" if result.winner_on_unseen.has_edge else "plain")
    whole = Outline("Sweep", _subtitle(result), [answer], result.notes, sections)
    return ranking_on_one_screen(whole, keep_rows=is_page)


def _measure(result: Sweep) -> str:
    return str(result.by).replace("_", " ").capitalize()


def _through_winner(result: Sweep, free: Sequence[str]) -> list[SweptFigures]:
    fixed = {key: value for key, value in result.winner.settings.items() if key not in free}
    return [row for row in result.results if fixed.items() <= row.settings.items()]


def _ticks(result: Sweep, key: str) -> dict[Setting, str]:
    values = list(dict.fromkeys(row.settings[key] for row in result.results))
    return dict(zip(values, style.labels(list(map(setting_text, values))), strict=True))


def _heat_map(result: Sweep, keys: Sequence[str]) -> go.Figure:
    cells = _through_winner(result, keys)
    across, down = (_ticks(result, key) for key in keys)
    value = {tuple(map(cell.settings.get, keys)): getattr(cell, result.by) for cell in cells}
    chart = style.figure(style.label(keys[0]), style.label(keys[1]))
    named = ", ".join(
        f"{style.label(key)}=%{{{axis}}}" for key, axis in zip(keys, "xy", strict=True)
    )
    chart.add_heatmap(
        x=list(across.values()),
        y=list(down.values()),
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
        list(ticks).index(result.winner.settings[key])
        for ticks, key in zip((across, down), keys, strict=True)
    )
    around_winner = {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
    line = {"color": style.INK, "width": 3}
    chart.add_shape(around_winner, line=line, fillcolor="rgba(0,0,0,0)", opacity=1)
    chart.update_xaxes(type="category").update_yaxes(type="category", showgrid=False, tickformat="")
    return chart.update_layout(hovermode="closest")


def _in_a_cell(value: float | None) -> str:
    return "" if value is None else format(value, ",.0f" if abs(value) >= 100 else ".2f")


def _curve(result: Sweep, key: str) -> go.Figure:
    """Only the figure that ranks is drawn: real profit varies so much that it hides a peak."""
    cells, ticks = _through_winner(result, [key]), _ticks(result, key)
    summed = "" if result.by == "desirability_index" else ", all trips"
    chart = style.figure(style.label(key), _measure(result) + summed)
    numeric = not any(isinstance(cell.settings[key], str) for cell in cells)
    if numeric:
        cells.sort(key=lambda cell: float(cell.settings[key]))
    sizes = [14 if cell is result.winner else 7 for cell in cells]
    chart.add_scatter(
        x=[cell.settings[key] if numeric else ticks[cell.settings[key]] for cell in cells],
        y=[getattr(cell, result.by) for cell in cells],
        name=_measure(result),
        hovertemplate="%{y:+,.2f}",
        mode="lines+markers" if numeric else "markers",
        marker={"color": style.ACCENT, "size": sizes, "opacity": 1},
    )
    if result.margin:
        best, grey = getattr(result.winner, result.by), style.faded(style.BASELINE, 0.16)
        chart.add_hrect(best - result.margin, best, fillcolor=grey, line_width=0, opacity=1)
    return chart.update_xaxes(type="linear" if numeric else "category")


def _subtitle(result: Sweep) -> str:
    size = f"{counted(len(result.results), 'setting')} on {counted(result.shoes, 'shoe')}"
    trips = f"in trips of {counted(result.trip_shoes, 'shoe')}"
    return f"{size} ({result.data}), {trips}. Ranked first: {result.winner.name}."


def _sweep_rows(ranked: Sequence[SweptFigures]) -> Rows:
    by_metric = metric_rows(_OF_EACH, [row.settings_text for row in ranked], ranked)
    (_, *headings), *rows = zip(by_metric.headings, *by_metric.rows, strict=True)
    return Rows(["Settings", *headings], rows)


def _winner_rows(result: Sweep) -> Rows:
    headings = [
        f"Chosen on ({counted(result.shoes, 'shoe')})",
        f"Unseen ({counted(result.unseen_shoes, 'shoe')})",
    ]
    paths = (*_OF_EACH, "units_per_shoe", "luck")
    return metric_rows(paths, headings, (result.winner, result.winner_on_unseen))


def verdict(result: Sweep) -> str:
    if not result.winner.bets:
        return f"No setting is best. {result.winner.verdict}"
    again, by = result.winner_on_unseen, result.by.replace("_", " ")
    lead = f"Best by {by}: {again.settings_text}."
    if again.judgement.is_doubtful:
        return "No setting can be called best on a record that fair shoes do not give."
    if not again.has_edge and not any(row.has_edge for row in result.results):
        all_lose = all(row.expected_profit < 0 for row in result.results if row.bets)
        none = "wins: each that bet was expected to lose" if all_lose else "shows an edge"
        lead = f"No setting {none}. First by {by} is {again.settings_text}."
    shoes = counted(result.unseen_shoes, "unseen shoe")
    return f"{lead} On {shoes} it {again.verdict[0].lower()}{again.verdict[1:]}{_level(result)}"


def _level(result: Sweep) -> str:
    level = result.level_with_winner
    if not level:
        return ""
    if len(level) > _MOST_LEVEL_NAMED or len(level[0]) > 1:
        others = f"{len(level)} other settings are" if len(level) > 1 else "The next setting is"
        return f" {others} level with the best: too close to tell apart."
    ((key, best),) = result.winner.settings.items()
    values = (row.settings[key] for row in result.results if row.settings in (*level, {key: best}))
    return f" For {key}, {listed(map(setting_text, values))} are level: too close to tell apart."


def rough_ranking() -> str:
    return "The sample is small, so the ranking is rough. More shoes would settle it."
