"""The charts of an audit's page."""

from __future__ import annotations

from statistics import quantiles
from typing import TYPE_CHECKING

from advisor.jobs.audit.result import BetChart, ProfitCurve, ShoeTrace

from . import style

if TYPE_CHECKING:
    import plotly.graph_objects as go


_MOST_ROWS = 40
# A main bet's edge may move by under 0.01% in a short record. Trailing zeros are dropped.
_EDGE_TICKS = "+.6~%"


def profit(curve: ProfitCurve) -> go.Figure:
    chart = style.figure("Stakes placed", "Profit so far", y_format=",.2~f", legend=True)
    style.line(chart, curve.bets, curve.profit, "As settled by the table", style.ACCENT)
    style.line(chart, curve.bets, curve.expected, "Expected", style.BASELINE, dash="dash")
    return chart


def through_a_shoe(drawn: BetChart, colour: str) -> go.Figure:
    """The edge as a line and the stakes as bars, with a slider that moves from shoe to shoe."""
    first = next(at for at, shoe in enumerate(drawn.shoes) if any(shoe.stakes))
    shoe, most = drawn.shoes[first], max(max(shoe.stakes) for shoe in drawn.shoes)
    chart = style.figure("Round", "Stake", y_format=",.2~f", legend=True)
    chart.add_bar(
        x=shoe.rounds, y=shoe.stakes, name="Stake", marker_color=style.faded(colour, 0.45)
    )
    style.line(chart, shoe.rounds, shoe.edges, "Edge", style.ACCENT)
    chart.update_traces(yaxis="y2", selector={"name": "Edge"})
    chart.update_layout(
        yaxis={"range": [0, most * 1.05], "showgrid": False},
        yaxis2={
            "title_text": "Edge",
            "overlaying": "y",
            "side": "right",
            "tickmode": "auto",
            "tickformat": _EDGE_TICKS,
            "hoverformat": "+.2%",
            "automargin": True,
            "gridcolor": style.GRID,
            "zerolinecolor": style.BASELINE,
        },
    )
    if len(drawn.shoes) > 1:
        steps = [
            {
                "label": name,
                "method": "restyle",
                "args": [{"x": [shoe.rounds] * 2, "y": [shoe.stakes, shoe.edges]}],
            }
            for name, shoe in zip(_names(drawn.shoes), drawn.shoes, strict=True)
        ]
        slider = {"currentvalue": {"prefix": "Shoe "}, "pad": {"t": 28}, "minorticklen": 0}
        chart.update_layout(sliders=[{"active": first, "steps": steps, **slider}])
    return chart


def stake_by_edge(drawn: BetChart, colour: str) -> go.Figure:
    chart = style.figure("Rounds by edge, in equal groups", "Mean stake", y_format=",.2~f")
    chart.add_bar(
        x=list(range(1, len(drawn.bands) + 1)),
        y=[band.mean_stake for band in drawn.bands],
        text=[f"{b.rounds:,} rounds, edge {b.low:+.2%} to {b.high:+.2%}" for b in drawn.bands],
        textposition="none",
        marker_color=colour,
        hovertemplate="Mean stake %{y:,.2f}<br>%{text}<extra></extra>",
    )
    chart.update_xaxes(tickvals=[1, len(drawn.bands)], ticktext=["worst", "best"])
    return chart.update_layout(hovermode="closest")


def every_shoe(drawn: BetChart, usual_edge: float) -> go.Figure:
    """A row for each of the first shoes, coloured by the edge, with a dot for each stake."""
    shoes = drawn.shoes[:_MOST_ROWS]
    most = max(max(shoe.stakes) for shoe in shoes)
    rounds = sorted({number for shoe in shoes for number in shoe.rounds})
    # A few last rounds have huge edges, which would leave all the others without colour.
    reach = quantiles((abs(edge - usual_edge) for s in shoes for edge in s.edges), n=20)[-1]
    chart = style.figure("Round", "Shoe")
    chart.add_heatmap(
        x=rounds,
        y=list(range(len(shoes))),
        z=[list(map(dict(zip(s.rounds, s.edges, strict=True)).get, rounds)) for s in shoes],
        zmin=usual_edge - reach,
        zmax=usual_edge + reach,
        colorscale=style.LOW_TO_HIGH,
        opacity=0.7,
        colorbar={"title_text": "Edge", "tickformat": _EDGE_TICKS, "thickness": 10},
        hoverongaps=False,
        hovertemplate="Round %{x}: edge %{z:+.2%}<extra></extra>",
    )
    dots = [
        (number, row, edge, stake)
        for row, shoe in enumerate(shoes)
        for number, edge, stake in zip(shoe.rounds, shoe.edges, shoe.stakes, strict=True)
        if stake
    ]
    chart.add_scatter(
        x=[dot[0] for dot in dots],
        y=[dot[1] for dot in dots],
        customdata=[dot[2:] for dot in dots],
        mode="markers",
        marker={
            "color": style.INK,
            "line_width": 0,
            "size": [round(1.5 + 3.5 * (dot[3] / most) ** 0.5, 1) for dot in dots],
        },
        hovertemplate="Round %{x}: edge %{customdata[0]:+.2%}, stake %{customdata[1]:,.2f}"
        "<extra></extra>",
    )
    step = -(-len(shoes) // 10)
    chart.update_yaxes(
        tickvals=list(range(0, len(shoes), step)),
        ticktext=_names(shoes)[::step],
        range=[len(shoes) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    )
    chart.update_xaxes(range=[rounds[0] - 0.5, rounds[-1] + 0.5])
    return chart.update_layout(hovermode="closest")


def _names(shoes: tuple[ShoeTrace, ...]) -> list[str]:
    return style.labels([shoe.name for shoe in shoes], 12)
