"""The page of a backtest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from advisor.results.backtest import BacktestFindings, StrategyFigures
from advisor.results.backtest_charts import BacktestCharts, Course, TripAxes, TripSeries
from advisor.text import counted
from reports import style
from reports.backtest_words import backtest_subtitle, money_terms, strategy_rows
from reports.page import Answer, Chart, Section, render

_LUCK_REACH = 1.96


class _Run(NamedTuple):
    """One strategy, with everything that its charts need."""

    name: str
    colour: str
    figures: StrategyFigures
    curve: Course
    trips: TripSeries | None


def backtest_page(result: BacktestFindings, series: BacktestCharts, ran: Mapping[str, str]) -> str:
    asked = result.strategies
    everyone = [
        replace(each.figures, name="flat Banker (baseline)") if each.is_baseline else each.figures
        for each in series.strategies
    ]
    colours = [*style.STRATEGIES[: len(asked)], *[style.BASELINE] * len(everyone)][: len(everyone)]
    runs = [
        _Run(each.name, colour, each, charted.course, charted.trips)
        for each, colour, charted in zip(everyone, colours, series.strategies, strict=True)
    ]
    notes, drawn = list(map(str, result.notes)), [run for run in runs if run.figures.bets]
    if len(drawn) > len(style.STRATEGIES):
        drawn = drawn[: len(style.STRATEGIES)]
        notes.append(f"Charts show the first {len(drawn)} strategies that bet; tables show all.")
    sections = [
        Section(
            "Side by side",
            f"{money_terms(result)} Brackets hold 95% intervals.",
            strategy_rows(result, everyone, headline=True),
            colours,
        )
    ]
    if drawn:
        sections += _course(result, drawn, series)
        if series.trip_axes:
            sections += _trip_sections(result, drawn, series.trip_axes)
    if series.depth:
        sections.append(_depth(series))
    sections.append(
        Section("More figures", "", strategy_rows(result, everyone, headline=False), colours)
    )
    answers = [
        Answer(r.figures.verdict, r.name, r.colour, list(map(str, r.figures.remarks)))
        for r in runs[: len(asked)]
    ]
    return render(
        "Backtest",
        backtest_subtitle(result),
        answers,
        notes,
        sections,
        ran,
    )


def _course(
    result: BacktestFindings, runs: Sequence[_Run], series: BacktestCharts
) -> list[Section]:
    one_trip = series.trip_axes is None
    start, what = (result.bankroll, "Bankroll") if one_trip else (0, "Profit over all trips")
    limits = {series.maximums[bet] for run in runs for bet in run.figures.by_bet}
    full_shoe = " It uses full-shoe prices." * (result.prices != "exact")
    return [
        Section(
            f"{what}: real against expected",
            f"The dashed line is what the stakes were worth.{full_shoe} The band is the reach of "
            "luck, about two standard deviations either way.",
            charts=[Chart(run.name, _bankroll(run, start, what), run.colour) for run in runs],
        ),
        Section(
            "Risk along the way",
            "How far each bankroll stood below its peak, and the largest stake in each stretch.",
            charts=[
                Chart("Drawdown", _drawdown(runs)),
                Chart("Stakes against limits", _stakes(runs, limits)),
            ],
        ),
        Section(
            "Profit by bet",
            "Bars are real profit; diamonds are expected profit.",
            charts=[Chart("", _by_bet(runs, series.bet_names))],
        ),
    ]


def _bankroll(run: _Run, start: float, what: str) -> go.Figure:
    curve, chart = run.curve, style.figure("Rounds played", f"{what} (money)", legend=True)
    rounds, expected, reach = (
        curve.round,
        start + curve.expected,
        _LUCK_REACH * curve.spread,
    )
    style.band(chart, rounds, expected - reach, expected + reach, "Luck", "rgba(110,119,129,0.14)")
    if (curve.low != curve.high).any():
        low, high = start + curve.low, start + curve.high
        style.band(chart, rounds, low, high, "Highs and lows", style.faded(run.colour, 0.4))
        chart.data[-1].showlegend = False
    style.line(chart, rounds, start + curve.profit, "Real", run.colour, width=1.4)
    style.line(chart, rounds, expected, "Expected", style.INK, dash="dash", width=1.4)
    # Room at the end, so that a fall in the last rounds is not lost against the edge.
    return chart.update_xaxes(range=[0, 1.02 * rounds[-1]]).update_yaxes(hoverformat=",.2f")


def _drawdown(runs: Sequence[_Run]) -> go.Figure:
    chart = style.figure("Rounds played", "Below the peak (money)", legend=True)
    for run in runs:
        style.line(
            chart,
            run.curve.round,
            -run.curve.drawdown,
            style.label(run.name),
            run.colour,
            width=1.2,
        )
    return chart


def _stakes(runs: Sequence[_Run], limits: set[float]) -> go.Figure:
    chart = style.figure("Rounds played", "Stake (money, log scale)", legend=True)
    for run in runs:
        placed = run.curve.stake > 0
        marker = {"color": run.colour, "size": 4}
        x, y = run.curve.round[placed], run.curve.stake[placed]
        chart.add_scatter(x=x, y=y, name=style.label(run.name), mode="markers", marker=marker)
    for limit in sorted(limits)[-3:]:
        chart.add_hline(limit, line={"color": style.MUTED, "width": 1, "dash": "dot"})
        where = {
            "xref": "paper",
            "x": 0,
            "y": np.log10(limit),
            "xanchor": "left",
            "yanchor": "bottom",
        }
        chart.add_annotation(text=f"maximum {limit:,.12g}", showarrow=False, **where)
    least = min(run.curve.stake[run.curve.stake > 0].min() for run in runs)
    return chart.update_yaxes(
        type="log", dtick=1, range=[np.log10(least) - 0.3, np.log10(max(limits)) + 0.4]
    )


def _by_bet(runs: Sequence[_Run], names: Mapping[str, str]) -> go.Figure:
    chart = style.figure("", "Profit (money)", legend=True)
    bets = [bet for bet in names if any(bet in run.figures.by_bet for run in runs)]
    for index, run in enumerate(runs):
        sums = run.figures.by_bet
        shared = {"x": [bets.index(bet) for bet in sums], "offsetgroup": str(index)}
        real, expected = (
            [getattr(each, key) for each in sums.values()] for key in ("profit", "expected_profit")
        )
        chart.add_bar(y=real, name=style.label(run.name), marker_color=run.colour, **shared)
        diamond = {
            "symbol": "diamond",
            "size": 10,
            "color": "#fff",
            "line": {"width": 1.5, "color": style.INK},
        }
        chart.add_scatter(
            y=expected, name="expected", mode="markers", marker=diamond, showlegend=False, **shared
        )
    ticks = [style.label(names[bet], 20) for bet in bets]
    chart.update_xaxes(tickvals=list(range(len(bets))), ticktext=ticks).update_yaxes(
        hoverformat=",.2f"
    )
    return chart.update_layout(barmode="group", scattermode="group", bargap=0.4, scattergap=0.4)


def _trip_sections(
    result: BacktestFindings, runs: Sequence[_Run], trips: TripAxes
) -> list[Section]:
    fans = []
    finals = style.figure("Final bankroll (money)", "Share of trips", y_format=".0%", legend=True)
    ruin = style.figure("Rounds into the trip", "Trips ruined so far", y_format=".2~%", legend=True)
    for run in runs:
        assert run.trips
        fan, rounds = (
            style.figure("Rounds into the trip", "Bankroll (money)", legend=True),
            trips.fan_rounds,
        )
        lowest, low, median, high, highest = run.trips.fan
        style.band(fan, rounds, lowest, highest, "5% to 95%", style.faded(run.colour, 0.15))
        style.band(fan, rounds, low, high, "25% to 75%", style.faded(run.colour, 0.3))
        style.line(fan, rounds, median, "Median", run.colour)
        fans.append(Chart(run.name, fan, run.colour))
        edges, name = trips.finals_edges, style.label(run.name)
        style.line(
            finals, (edges[1:] + edges[:-1]) / 2, run.trips.finals, name, run.colour, shape="hvh"
        )
        style.line(ruin, trips.ruin_rounds, run.trips.ruin, name, run.colour, shape="hv")
    style.level(finals, "start", x=result.bankroll)
    worst = max(run.trips.ruin[-1] for run in runs if run.trips)
    ruin.update_yaxes(range=[-0.02 * worst, 1.1 * worst] if worst else [-0.0002, 0.01])
    count = runs[0].figures.trips.count if runs[0].figures.trips else 1
    sampled = f"the first {trips.fan_trips:,} of " * (trips.fan_trips < count)
    return [
        Section(
            "How a trip goes",
            f"Percentiles of the bankroll over {sampled}{counted(count, 'trip')}.",
            charts=fans,
        ),
        Section(
            "How a trip ends",
            "The rarest half percent at each end is counted in the outermost bar.",
            charts=[Chart("Final bankrolls", finals), Chart("Ruin over time", ruin)],
        ),
    ]


def _depth(series: BacktestCharts) -> Section:
    charts = []
    for bet, edge in series.depth.items():
        chart = style.figure("Round in the shoe", "Your edge", y_format=".2~%", legend=True)
        colour, rounds = style.bet_colour(bet), edge.round
        if series.depth_shoes > 1:
            style.band(chart, rounds, edge.p5, edge.p95, "5% to 95%", style.faded(colour, 0.18))
            style.line(chart, rounds, edge.high, "Best", colour, dash="dot", width=1.2)
        style.line(
            chart, rounds, edge.median, "Median" if series.depth_shoes > 1 else "Edge", colour
        )
        chart.update_yaxes(rangemode="tozero", zerolinecolor=style.INK)
        charts.append(
            Chart(
                f"{series.bet_names[bet]}: positive on {edge.positive:.2%} of rounds", chart, colour
            )
        )
    about = (
        f"The exact edge before each round, over {counted(series.depth_shoes, 'shoe')}. "
        "Above zero, the bet wins in the long run."
    )
    return Section("Edge by depth in the shoe", about, charts=charts)
