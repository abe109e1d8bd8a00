"""The parts of a page, and the one template that lays them out."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from advisor.jobs.shoe.result import RoadMark
from reports import style
from reports.wording import Rows

# About how many characters of a table fit across a phone.
_ACROSS_A_PHONE = 46
_MOST_ROWS_TO_STACK = 25


class Chart(NamedTuple):
    title: str
    figure: go.Figure
    colour: str | None = None
    group: str = ""  # from `strategy_group`, if the chart is of one strategy and hides with it


class Switch(NamedTuple):
    """A box to tick that shows or hides a strategy in every chart."""

    name: str
    colour: str
    group: str


class CountCard(NamedTuple):
    title: str
    tags: Sequence[tuple[str, str]]  # each card, with its tag
    rule: str
    small_print: str
    by_round: Rows | None  # None for a running count, whose trigger never changes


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
    count_card: CountCard | None = None
    roads: Mapping[str, Sequence[RoadMark]] | None = None
    switches: Sequence[Switch] = ()
    table_title: str = ""  # if given, the table is folded away under it
    folded: bool = False  # for the specialist: closed until it is clicked


def strategy_group(place: int) -> str:
    """The legend group of all that is drawn of one strategy. page.js knows this form."""
    return f"strategy-{place}"


def environment() -> Environment:
    made = Environment(
        # The package has another name when a user's own reports.py has taken this one.
        loader=PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {"prose": _prose, "themed": style.themed, "phone_layout": _phone_layout}
    made.globals["style"] = style
    return made


def render(
    title: str,
    subtitle: str,
    answers: Sequence[Answer],
    notes: Sequence[str],
    sections: Sequence[Section],
    ran: Mapping[str, str],
) -> str:
    charts = [chart for section in sections for chart in section.charts]
    template = environment().get_template("page.html")
    return template.render(
        title=title,
        subtitle=subtitle,
        answers=answers,
        notes=notes,
        sections=sections,
        ran=ran,
        figures=[json.loads(chart.figure.to_json()) for chart in charts],
        plotly=get_plotlyjs() if charts else "",
    )


def _prose(text: object) -> Markup:
    """A sentence that the terminal shows too, with its `commands` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _phone_layout(table: Rows) -> str:
    """The class that lays it out on a phone, with no word or number broken. See page.css."""
    columns = zip(table.headings, *table.rows, strict=False)
    widths = (max(map(len, " ".join(column).split()), default=0) + 2 for column in columns)
    if sum(widths) <= _ACROSS_A_PHONE:
        return "narrow"
    return "wide" if len(table.rows) <= _MOST_ROWS_TO_STACK else "long"
