"""The parts of a page, and the one template that lays them out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from advisor.results.shoe import RoadMark
from reports import style
from reports.wording import Rows


class Chart(NamedTuple):
    title: str
    figure: go.Figure
    colour: str | None = None


class Answer(NamedTuple):
    text: str
    name: str = ""
    colour: str | None = None
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    title: str
    about: str = ""
    table: Rows | None = None
    colours: Sequence[str] = ()  # of the table's columns
    charts: Sequence[Chart] = ()
    count_card: Mapping[str, Any] | None = None
    roads: Mapping[str, Sequence[RoadMark]] | None = None


def render(
    title: str,
    subtitle: str,
    answers: Sequence[Answer],
    notes: Sequence[str],
    sections: Sequence[Section],
    ran: Mapping[str, str],
) -> str:
    environment = Environment(
        # The package has another name when a user's own reports.py has taken this one.
        loader=PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    charts = [chart for section in sections for chart in section.charts]
    return environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        answers=answers,
        notes=notes,
        sections=sections,
        ran=ran,
        style=style,
        figures=[json.loads(chart.figure.to_json()) for chart in charts],
        plotly=get_plotlyjs() if charts else "",
    )
