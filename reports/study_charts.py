"""The charts of a study's page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from advisor.jobs.study.result import BetStudy, CountPlay, TableStudy
from advisor.results import Estimate

from . import style

if TYPE_CHECKING:
    import plotly.graph_objects as go

Curves = Mapping[str, Sequence[Estimate]]
CUT_AXIS = "Cut card (cards from the end)"


def effects(effects: Mapping[str, float]) -> go.Figure:
    chart = style.figure("Card removed", "Change in ev", y_format=".3~%")
    colours = [style.ACCENT if effect > 0 else style.SECOND for effect in effects.values()]
    chart.add_bar(x=list(effects), y=list(effects.values()), marker_color=colours, name="Effect")
    return chart.update_xaxes(type="category")


def by_count(count: CountPlay, colour: str) -> go.Figure:
    points = count.ev_by_true_count
    chart = style.figure(f"{count.kind.capitalize()} count", "Your edge", y_format=".2~%")
    counts = [point.count for point in points]
    low, high = ([point.average_ev + side * point.spread for point in points] for side in (-1, 1))
    style.band(chart, counts, low, high, "Spread", style.faded(colour, 0.18))
    style.line(chart, counts, [point.average_ev for point in points], "Mean ev", colour)
    style.level(chart, f"bet from {count.trigger:g}", x=count.trigger)
    return chart.update_xaxes(hoverformat=".1f")


def by_cut(
    result: BetStudy | TableStudy, safe_cut: int | None, y_title: str, curves: Curves
) -> go.Figure:
    """Each curve with its band, and marks at the table's cut card and at the safe one."""
    chart = style.figure(CUT_AXIS, y_title, y_format=",.4~r", legend=True)
    cuts = [point.cut_card for point in result.cut_card_curve]
    for (name, curve), colour in zip(curves.items(), style.STRATEGIES, strict=False):
        low, high = (
            [estimate + side * (estimate.error or 0) for estimate in curve] for side in (-2, 2)
        )
        style.band(chart, cuts, low, high, name, style.faded(colour, 0.18))
        chart.data[-1].showlegend = False
        style.line(chart, cuts, list(map(float, curve)), name, colour)
    style.level(chart, "this table", x=result.cut_card)
    if safe_cut:
        style.level(chart, f"safe from {safe_cut}", x=safe_cut)
        chart.layout.annotations[-1].update(y=0.6)
    # The first curve soon flattens; show it to where a hundredth of its height is left.
    first = next(iter(curves.values()))
    telling = [cut for cut, value in zip(cuts, first, strict=True) if value >= first[0] / 100]
    return chart.update_xaxes(range=[0, 1.15 * max(*telling, result.cut_card, safe_cut or 0)])


MOST_BARS = 10


def ranking(result: TableStudy) -> go.Figure:
    best = result.by_money[:MOST_BARS][::-1]
    chart = style.figure("Money a shoe with perfect play", "")
    chart.add_bar(
        x=[float(ranked.money_per_shoe) for ranked in best],
        y=list(range(len(best))),
        error_x={"array": [ranked.standard_error for ranked in best], "thickness": 1},
        marker_color=[style.bet_colour(ranked.bet) for ranked in best],
        orientation="h",
        hovertemplate="%{x:,.2f} a shoe<extra></extra>",
    )
    chart.update_yaxes(
        tickvals=list(range(len(best))),
        ticktext=style.labels([ranked.name for ranked in best], 22),
        showgrid=False,
        zeroline=False,
        ticksuffix=" ",
    )
    return chart.update_xaxes(showgrid=True, tickformat=",").update_layout(hovermode="closest")


def saved_and_lost(result: TableStudy) -> go.Figure:
    points = [point for point in result.cut_card_curve if point.cut_card >= result.cut_card]
    saved = [result.attacked * (points[0].perfect - point.perfect) for point in points]
    # The cost goes on rising, and would dwarf the place where the two lines cross.
    shown = sum((point.cost_per_hour or 0) <= 2 * max(saved) for point in points) + 1
    cuts = [point.cut_card for point in points[:shown]]
    costs = [point.cost_per_hour for point in points[:shown]]
    chart = style.figure(CUT_AXIS, "Money an hour", y_format=",.2~f", legend=True)
    style.line(chart, cuts, saved[:shown], "Saved from attackers", style.ACCENT)
    style.line(chart, cuts, costs, "Ordinary win lost", style.SECOND, dash="dash")
    return chart
