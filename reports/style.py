"""Colours, and the look that every chart shares."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from itertools import takewhile
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import plotly.graph_objects as go

PAPER, PANEL, NOTICE = "#ffffff", "#f6f7f9", "#fff8e5"
INK, MUTED, RULE, GRID, BASELINE = "#1c2128", "#59636e", "#aab1b9", "#e6e8eb", "#6e7781"
SIDES = {"banker": "#c62828", "player": "#1f5fbf", "tie": "#1b8046"}
_SIDE_BET = "#3d4f5c"
# These differ in lightness as well as hue, and avoid the sides' red, blue and green.
STRATEGIES = ("#5b2a86", "#d98200", "#2aa7c9", "#cc6fa5", INK, "#8c6d31", "#b5b000", "#9a8fe0")
ACCENT, SECOND = STRATEGIES[:2]
HIGHLIGHT = "#ffd966"
LOW_TO_HIGH = ((0, SECOND), (0.5, PANEL), (1, ACCENT))
FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, sans-serif'

# What each colour becomes in dark mode. Any other reads well on both grounds.
IN_THE_DARK = {
    PAPER: "#14181d",
    PANEL: "#1f252d",
    NOTICE: "#332b14",
    INK: "#e6e9ed",
    MUTED: "#a2acb8",
    RULE: "#5d6773",
    GRID: "#2e353e",
    BASELINE: "#939daa",
    SIDES["banker"]: "#f06a6a",
    SIDES["player"]: "#6aa4f8",
    SIDES["tie"]: "#4cc382",
    _SIDE_BET: "#a9bfce",
    ACCENT: "#b784e8",
    STRATEGIES[5]: "#c4a264",
    HIGHLIGHT: "#7a6210",
}


def themed(colour: str) -> str:
    """For CSS, which then follows the reader's choice of light or dark."""
    return f"light-dark({colour}, {IN_THE_DARK.get(colour, colour)})"


def dark_chart_colours() -> dict[str, str]:
    """Each colour as a chart may spell it, solid or faded, with its spelling in dark mode."""
    faint = {_before_opacity(light): _before_opacity(dark) for light, dark in IN_THE_DARK.items()}
    return IN_THE_DARK | faint


def bet_colour(bet: str) -> str:
    return SIDES.get(bet, _SIDE_BET)


def faded(colour: str, opacity: float) -> str:
    return f"{_before_opacity(colour)}{opacity})"


def _before_opacity(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},"


def label(text: str, most: int = 34) -> str:
    """A user's text for a chart, which would otherwise read tags in it."""
    return labels([text], most)[0]


def labels(names: Sequence[str], most: int = 34) -> list[str]:
    """As `label`, for names that must stay distinct."""
    return [escape(name, quote=False) for name in shortened(names, most)]


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Names cut short. Each keeps its start, and what tells it from the most similar name."""

    def cut(name: str) -> str:
        alike = max((_shared_start(name, other) for other in names if other != name), default=0)
        if len(name) <= most or alike < most - 2:
            return name if len(name) <= most else name[: most - 1] + "…"
        head, room = name[: most // 2 - 1], most - most // 2
        tail = name[min(alike - 2, len(name) - room) :]
        return f"{head}…{tail if len(tail) <= room else tail[: room - 1] + '…'}"

    short = list(map(cut, names))
    if len(set(short)) < len(set(names)):
        return [f"{place}. {name}" for place, name in enumerate(short, 1)]
    return short


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def figure(x_title: str, y_title: str, *, y_format: str = ",", legend: bool = False) -> go.Figure:
    import plotly.graph_objects as go

    axis = {
        "gridcolor": GRID,
        "zerolinecolor": RULE,
        "automargin": True,
        "title_standoff": 8,
        # Plain numbers: by default 0.615 would be "615m".
        "exponentformat": "none",
        "separatethousands": True,
    }
    return go.Figure(
        layout={
            "template": "none",
            "font": {"family": FONT, "size": 12, "color": MUTED},
            "paper_bgcolor": PAPER,
            "plot_bgcolor": PAPER,
            "margin": {"l": 10, "r": 14, "t": 10, "b": 10},
            "xaxis": {
                **axis,
                "title_text": x_title,
                "showgrid": False,
                "zeroline": False,
                "ticks": "outside",
                "tickcolor": GRID,
                "hoverformat": ",.2~f",
            },
            "yaxis": {
                **axis,
                "title_text": y_title,
                "tickformat": y_format,
                "hoverformat": ",.2~f" if y_format == "," else y_format,
            },
            "showlegend": legend,
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.02,
                "yanchor": "bottom",
                "traceorder": "normal",
                "itemdoubleclick": False,
            },
            "hovermode": "x unified",
            "hoverlabel": {"namelength": -1, "bgcolor": PAPER, "font_color": INK},
        }
    )


def line(chart: go.Figure, x: Any, y: Any, name: str, colour: str, **style: Any) -> None:
    """A line that is hidden together with any band of the same name."""
    chart.add_scatter(
        x=x,
        y=y,
        name=name,
        legendgroup=name,
        mode="lines" if len(x) > 2 else "lines+markers",
        line={"color": colour, "width": 1.8, **style},
    )


def band(chart: go.Figure, x: Any, low: Any, high: Any, name: str, fill: str) -> None:
    """The area between two curves. Pointing at it gives both ends."""
    edge = {"mode": "lines", "line": {"width": 0, "color": fill}, "legendgroup": name, "name": name}
    form = chart.layout.yaxis.hoverformat
    chart.add_scatter(x=x, y=low, showlegend=False, hoverinfo="skip", **edge)
    chart.add_scatter(
        x=x,
        y=high,
        customdata=low,
        hovertemplate=f"%{{customdata:{form}}} to %{{y:{form}}}",
        fill="tonexty",
        fillcolor=fill,
        **edge,
    )


def level(chart: go.Figure, text: str, *, x: float | None = None, y: float | None = None) -> None:
    """A labelled dotted line across the chart."""
    style = {"line": {"color": MUTED, "width": 1, "dash": "dot"}, "annotation_text": text}
    if x is None:
        chart.add_hline(y, annotation_position="top left", **style)
    else:
        chart.add_vline(x, annotation_position="top right", **style)
