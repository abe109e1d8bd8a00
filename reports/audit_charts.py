"""The charts of an audit's page."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from advisor.jobs.audit.bettors import BettorAccounts
from advisor.jobs.audit.result import ShoeTrace

from . import style

if TYPE_CHECKING:
    import plotly.graph_objects as go


_MOST_ROWS, _BANDS, _MOST_POINTS = 40, 10, 600
# A main bet's edge may move by under 0.01% in a short record. Trailing zeros are dropped.
_EDGE_TICKS = "+.6~%"


def profit(accounts: BettorAccounts) -> go.Figure:
    made, expected = (
        np.append(0, np.cumsum(amounts[accounts.counted] / 100)).round(2)
        for amounts in (accounts.profit, accounts.expected)
    )
    at = np.unique(np.linspace(0, len(made) - 1, _MOST_POINTS).round().astype(np.int64))
    chart = style.figure("Stakes placed", "Profit so far", y_format=",.2~f", legend=True)
    style.line(chart, at, made[at], "As settled by the table", style.ACCENT)
    style.line(chart, at, expected[at], "Expected", style.BASELINE, dash="dash")
    return chart


def through_a_shoe(shoes: list[ShoeTrace], colour: str) -> go.Figure:
    """The edge as a line and the stakes as bars, with a slider that moves from shoe to shoe."""
    first = next(at for at, shoe in enumerate(shoes) if any(shoe.stakes))
    shoe, most = shoes[first], max(max(shoe.stakes) for shoe in shoes)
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
    if len(shoes) > 1:
        steps = [
            {
                "label": name,
                "method": "restyle",
                "args": [
                    {
                        "x": [shoe.rounds.tolist()] * 2,
                        "y": [shoe.stakes.tolist(), shoe.edges.tolist()],
                    }
                ],
            }
            for name, shoe in zip(_names(shoes), shoes, strict=True)
        ]
        slider = {"currentvalue": {"prefix": "Shoe "}, "pad": {"t": 28}, "minorticklen": 0}
        chart.update_layout(sliders=[{"active": first, "steps": steps, **slider}])
    return chart


def stake_by_edge(shoes: list[ShoeTrace], colour: str) -> go.Figure:
    edges = np.concatenate([shoe.edges for shoe in shoes])
    stakes = np.concatenate([shoe.stakes for shoe in shoes])
    bands = np.array_split(np.argsort(edges), min(_BANDS, len(edges)))
    chart = style.figure("Rounds by edge, in equal groups", "Mean stake", y_format=",.2~f")
    chart.add_bar(
        x=list(range(1, len(bands) + 1)),
        y=[stakes[band].mean() for band in bands],
        text=[f"{len(b):,} rounds, edge {edges[b[0]]:+.2%} to {edges[b[-1]]:+.2%}" for b in bands],
        textposition="none",
        marker_color=colour,
        hovertemplate="Mean stake %{y:,.2f}<br>%{text}<extra></extra>",
    )
    chart.update_xaxes(tickvals=[1, len(bands)], ticktext=["worst", "best"])
    return chart.update_layout(hovermode="closest")


def every_shoe(shoes: list[ShoeTrace], usual_edge: float) -> go.Figure:
    """A row for each of the first shoes, coloured by the edge, with a dot for each stake."""
    shoes = shoes[:_MOST_ROWS]
    most = max(max(shoe.stakes) for shoe in shoes)
    rounds = sorted({number for shoe in shoes for number in shoe.rounds})
    # A few last rounds have huge edges, which would leave all the others without colour.
    reach = np.quantile(abs(np.concatenate([shoe.edges for shoe in shoes]) - usual_edge), 0.95)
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


def _names(shoes: list[ShoeTrace]) -> list[str]:
    return style.labels([shoe.name for shoe in shoes], 12)
