"""Draw an outline as one HTML page that works offline."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from . import style
from .outline import Outline, Rows

# About how many characters of a table fit across a phone.
_ACROSS_A_PHONE = 46
_MOST_ROWS_TO_STACK = 25


def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"prose": _prose, "themed": style.themed, "phone_layout": _phone_layout}
    templates.globals["style"] = style
    return templates


def render(outline: Outline, ran: Mapping[str, str]) -> str:
    """`ran` says what was run, by heading."""
    charts = [chart for section in outline.sections for chart in section.charts]
    template = environment().get_template("page.html")
    return template.render(
        **vars(outline),
        ran=ran,
        figures=[json.loads(chart.draw().to_json()) for chart in charts],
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
