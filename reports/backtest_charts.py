"""The charts of a backtest's page."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from advisor.arrays import Floats
from advisor.jobs.backtest.result import Backtest, Course, EdgeByRound, StrategyFigures, TripSeries
from advisor.text import counted

from . import style
from .outline import Chart
from .wording import money

if TYPE_CHECKING:
    import plotly.graph_objects as go


_LUCK_REACH = 1.96  # standard deviations that hold 19 players in 20
_STOPS = {
    "short": ("Could not pay", "x", style.SIDES["banker"]),
    "stop_loss": ("Hit the stop-loss", "triangle-down", style.SECOND),
    "win_goal": ("Reached the win goal", "star", style.SIDES["tie"]),
    "last_step": ("Ran past its last step", "square", style.MUTED),
    "rounds": ("Played its rounds", "square", style.MUTED),
}


class Drawn(NamedTuple):
    """One strategy, with everything that its charts need."""

    figures: StrategyFigures
    course: Course
    series: TripSeries | None  # None for one trip
    label: str  # its name as a chart may show it, distinct from the others'
    colour: str
    group: str

    @property
    def name(self) -> str:
        return self.figures.name

    @property
    def trips(self) -> TripSeries:
        assert self.series is not None
        return self.series

    def own_chart(self, draw: Callable[[], go.Figure]) -> Chart:
        return Chart(self.name, draw, self.colour, self.group)

    def line(self, chart: go.Figure, x: object, y: object, **look: object) -> None:
        """The strategy's line in a chart shared with the other strategies."""
        style.line(chart, x, y, self.label, self.colour, **look)
        chart.data[-1].legendgroup = self.group


def course(drawn: Drawn, result: Backtest) -> go.Figure:
    start, what = (0, "Profit, all trips") if drawn.figures.trips else (result.bankroll, "Bankroll")
    chart, path = style.figure("Rounds played", what, legend=True), drawn.course
    rounds, expected, (low, high) = path.round, start + path.expected, _reach_of_luck(drawn)
    style.band(chart, rounds, start + low, start + high, "Luck", style.faded(style.BASELINE, 0.16))
    if (path.low != path.high).any():
        faint = style.faded(drawn.colour, 0.4)
        style.band(chart, rounds, start + path.low, start + path.high, "Low to high", faint)
        chart.update_traces(showlegend=False, legendgroup="Real", selector={"name": "Low to high"})
    style.line(chart, rounds, start + path.profit, "Real", drawn.colour, width=1.4)
    style.line(chart, rounds, expected, "Expected", style.INK, dash="dash", width=1.4)
    # Room at the end, so that a fall in the last rounds is not lost against the edge.
    chart.update_xaxes(range=[0, 1.02 * rounds[-1]])
    if drawn.figures.stopped_at:
        _mark_stop(chart, drawn, start, result.rounds)
    return chart


def _reach_of_luck(drawn: Drawn) -> Floats:
    path, verdict = drawn.course, drawn.figures.judgement
    if verdict.others:
        return verdict.others.band
    spread = path.spread
    if verdict.luck_of_these_stakes:
        # Other players would meet their large stakes at other times, so spread those evenly.
        spread = spread[-1] * np.sqrt(path.round / path.round[-1])
    return path.expected + np.outer((-_LUCK_REACH, _LUCK_REACH), spread)


def _mark_stop(chart: go.Figure, drawn: Drawn, start: float, dealt: int) -> None:
    """A mark where the trip ended, and beside it some of the rounds that it never played."""
    stop, played = drawn.figures.stopped_at, drawn.figures.rounds_played
    assert stop is not None
    bankroll = start + drawn.course.profit[-1]
    why, symbol, colour = _STOPS[drawn.figures.stopped_because or ""]
    why += f" {money(stop.unpaid_stake)}" if stop.unpaid_stake else ""
    said = f"<b>{why}</b><br>shoe {style.label(stop.shoe, 10)}, round {stop.round}"
    if dealt > played:
        said += f"; {counted(dealt - played, 'round')} unplayed"
    chart.add_scatter(
        x=[played],
        y=[bankroll],
        name="Stopped",
        mode="markers",
        marker={"symbol": symbol, "size": 12, "color": colour},
        hoverinfo="skip",  # or it would answer for the rounds near it
        showlegend=False,
        cliponaxis=False,
    )
    end = min(dealt, 2 * played)
    chart.add_vrect(played, end, fillcolor=style.PANEL, opacity=1, line_width=0, layer="below")
    top_right = {"xref": "paper", "x": 1, "xanchor": "right", "yref": "paper", "y": 1}
    chart.add_annotation(
        top_right, yanchor="bottom", text=said, align="right", showarrow=False, font_color=style.INK
    )
    # The words go between the legend and the plot, where they cover no line.
    chart.update_layout(legend_y=1.22)
    chart.update_xaxes(range=[0, 1.02 * end])


def drawdown(drawn: Drawn) -> go.Figure:
    chart = style.figure("Rounds played", "Below the peak")
    path = drawn.course
    style.line(chart, path.round, path.drawdown, "Below the peak", drawn.colour, width=0.8)
    chart.update_traces(
        fill="tozeroy", fillcolor=style.faded(drawn.colour, 0.3), hovertemplate="%{y:,.2f}"
    )
    return chart.update_yaxes(autorange="reversed")


def drawdowns_of_trips(everyone: Sequence[Drawn]) -> go.Figure:
    chart = style.figure("Below the peak", "Share of trips", y_format=".1~%", legend=True)
    for drawn in everyone:
        drawn.line(chart, drawn.trips.drawdown_depths, drawn.trips.drawdowns)
    chart.update_xaxes(unifiedhovertitle={"text": "Fell by %{x:,.2f} or more"})
    return chart.update_yaxes(rangemode="tozero")


def stakes(everyone: Sequence[Drawn], maximums: Mapping[str, float]) -> go.Figure:
    chart = style.figure("Rounds played", "Stake (log scale)", legend=True)
    for drawn in everyone:
        rounds, placed = drawn.course.round, drawn.course.stake > 0
        own = {"name": drawn.label, "legendgroup": drawn.group}
        chart.add_scatter(
            x=rounds[placed],
            y=drawn.course.stake[placed],
            mode="markers",
            marker={"color": drawn.colour, "size": 4},
            hovertemplate="staked %{y:,.2~f}",
            **own,
        )
        most = max(maximums[bet] for bet in drawn.figures.by_bet)
        chart.add_scatter(
            x=rounds[[1, -1]],  # from 0, the first stakes would be headed "Round 0"
            y=[most, most],
            mode="lines",
            line={"color": drawn.colour, "width": 1, "dash": "dot"},
            hovertemplate="maximum %{y:,.2~f}",
            showlegend=False,
            **own,
        )
    chart.update_xaxes(unifiedhovertitle={"text": "Round %{x:,}"})
    return chart.update_yaxes(type="log", dtick=1)


def by_bet(everyone: Sequence[Drawn], names: Mapping[str, str]) -> go.Figure:
    chart = style.figure("", "Profit", legend=True)
    diamond = {
        "symbol": "diamond",
        "size": 10,
        "color": style.PAPER,
        "line": {"width": 1.5, "color": style.INK},
    }
    for drawn in everyone:
        sums, name = drawn.figures.by_bet, drawn.label
        shared = {
            "x": [style.label(names[bet], 60) for bet in sums],
            "offsetgroup": drawn.group,
            "legendgroup": drawn.group,
            "hovertemplate": "%{y:+,.2f}",
        }
        real = [totals.profit for totals in sums.values()]
        chart.add_bar(y=real, name=name, marker_color=drawn.colour, **shared)
        chart.add_scatter(
            y=[totals.expected_profit for totals in sums.values()],
            name=f"{name}, expected",
            mode="markers",
            marker=diamond,
            showlegend=False,
            **shared,
        )
    chart.update_xaxes(type="category")
    return chart.update_layout(barmode="group", scattermode="group", bargap=0.4, scattergap=0.4)


def fan(drawn: Drawn) -> go.Figure:
    chart = style.figure("Rounds into the trip", "Bankroll", legend=True)
    rounds, (lowest, low, median, high, highest) = drawn.trips.fan_rounds, drawn.trips.fan
    style.band(chart, rounds, lowest, highest, "5% to 95%", style.faded(drawn.colour, 0.15))
    style.band(chart, rounds, low, high, "25% to 75%", style.faded(drawn.colour, 0.3))
    style.line(chart, rounds, median, "Median", drawn.colour)
    # The last point stands for the end of every trip, however many rounds it took.
    chart.data[-1].update(text=[""] * (len(rounds) - 1) + [" at the end"])
    chart.data[-1].update(hovertemplate="%{y:,.2~f}%{text}")
    return chart


def final_bankrolls(everyone: Sequence[Drawn], start: float) -> go.Figure:
    chart = style.figure("Final bankroll", "Share of trips", y_format=".1~%", legend=True)
    edges = everyone[0].trips.finals_edges
    for drawn in everyone:
        drawn.line(chart, (edges[1:] + edges[:-1]) / 2, drawn.trips.finals, shape="hvh")
    style.level(chart, "start", x=start)
    about = {"text": f"Ended within {money((edges[1] - edges[0]) / 2)} of %{{x:,.2f}}"}
    return chart.update_xaxes(unifiedhovertitle=about).update_yaxes(rangemode="tozero")


def ruin(everyone: Sequence[Drawn]) -> go.Figure:
    chart = style.figure("Rounds into the trip", "Ruined so far", y_format=".2~%", legend=True)
    for drawn in everyone:
        drawn.line(chart, drawn.trips.ruin_rounds, drawn.trips.ruin, shape="hv")
    return chart.update_yaxes(rangemode="nonnegative")


def edge_by_round(edge: EdgeByRound, colour: str) -> go.Figure:
    chart = style.figure("Round in the shoe", "Your edge", y_format=".2~%", legend=True)
    if np.max(edge.shoes) > 1:
        style.band(chart, edge.round, edge.p5, edge.p95, "5% to 95%", style.faded(colour, 0.18))
        style.line(chart, edge.round, edge.high, "Best", colour, dash="dot", width=1.2)
        style.line(chart, edge.round, edge.median, "Median", colour)
        chart.data[-1].update(
            customdata=edge.shoes, hovertemplate="%{y:.2%}, of %{customdata:,} shoes"
        )
    else:
        style.line(chart, edge.round, edge.median, "Edge", colour)
    return chart.update_yaxes(rangemode="tozero", zerolinecolor=style.INK)
