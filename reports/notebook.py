"""A result in a notebook's cell: its answer and its main tables, without charts."""

from collections.abc import Sequence
from html import escape

from reports.wording import Rows


def digest_html(sentences: Sequence[str], tables: Sequence[Rows]) -> str:
    """The first sentence is the title."""
    title, *rest = map(escape, sentences)
    parts = [f"<p><b>{title}</b></p>", *(f"<p>{sentence}</p>" for sentence in rest)]
    for table in tables:
        body = "".join(_row("td", row) for row in table.rows)
        parts.append(f"<table><thead>{_row('th', table.headings)}</thead>{body}</table>")
    # The class stops Jupyter from reading dollar signs in users' text as formulas.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
