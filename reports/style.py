"""Colours, and the look that every chart shares."""

from html import escape
from typing import Any

import plotly.graph_objects as go

INK, MUTED, GRID, BASELINE = "#1c2128", "#59636e", "#e6e8eb", "#6e7781"
SIDES = {"banker": "#c62828", "player": "#1f5fbf", "tie": "#1b8046"}
# Apart in lightness as well as hue, and clear of the sides' red, blue and green.
STRATEGIES = (
    "#5b2a86",
    "#d98200",
    "#2aa7c9",
    "#cc6fa5",
    "#1c2128",
    "#8c6d31",
    "#b5b000",
    "#9a8fe0",
)
ACCENT, SECOND = STRATEGIES[:2]
LOW_TO_HIGH = ((0, SECOND), (0.5, "#f7f7f7"), (1, ACCENT))
FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, sans-serif'


def bet_colour(bet: str) -> str:
    return SIDES.get(bet, "#3d4f5c")


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: str, most: int = 34) -> str:
    """A user's text for a chart, which would otherwise read tags in it."""
    return escape(text if len(text) <= most else text[: most - 1] + "…", quote=False)


def figure(x_title: str, y_title: str, *, y_format: str = ",", legend: bool = False) -> go.Figure:
    axis = {"gridcolor": GRID, "zerolinecolor": "#aab1b9", "automargin": True, "title_standoff": 8}
    return go.Figure(
        layout={
            "template": "none",
            "font": {"family": FONT, "size": 12, "color": MUTED},
            "margin": {"l": 10, "r": 14, "t": 10, "b": 10},
            "xaxis": {
                **axis,
                "title_text": x_title,
                "showgrid": False,
                "zeroline": False,
                "ticks": "outside",
                "tickcolor": GRID,
            },
            "yaxis": {**axis, "title_text": y_title, "tickformat": y_format},
            "showlegend": legend,
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.02,
                "yanchor": "bottom",
                "traceorder": "normal",
            },
            "hovermode": "x unified",
            "hoverlabel": {"namelength": -1},
            "dragmode": False,  # so that a finger scrolls the page
        }
    )


def line(chart: go.Figure, x: Any, y: Any, name: str, colour: str, **style: Any) -> None:
    mode = "lines" if len(x) > 2 else "lines+markers"
    chart.add_scatter(x=x, y=y, name=name, mode=mode, line={"color": colour, "width": 1.8, **style})


def band(chart: go.Figure, x: Any, low: Any, high: Any, name: str, fill: str) -> None:
    edge = {"mode": "lines", "line": {"width": 0, "color": fill}, "hoverinfo": "skip"}
    chart.add_scatter(x=x, y=low, showlegend=False, **edge)
    chart.add_scatter(x=x, y=high, name=name, fill="tonexty", fillcolor=fill, **edge)


def level(chart: go.Figure, text: str, *, x: float | None = None, y: float | None = None) -> None:
    """A labelled dotted line across the chart."""
    style = {"line": {"color": MUTED, "width": 1, "dash": "dot"}, "annotation_text": text}
    if x is None:
        chart.add_hline(y, annotation_position="top left", **style)
    else:
        chart.add_vline(x, annotation_position="top right", **style)
