"""Draw an outline for a Python prompt or a notebook: its answers and main tables."""

from collections.abc import Sequence
from html import escape

from .outline import Outline


def _sentences(outline: Outline) -> list[str]:
    answers = (
        " ".join([f"{answer.name}: {answer.text}" if answer.name else answer.text, *answer.remarks])
        for answer in outline.answers
    )
    return [*answers, *outline.notes]


def as_text(outline: Outline) -> str:
    return "\n".join([outline.heading, *_sentences(outline)])


def as_html(outline: Outline) -> str:
    parts = [f"<p><b>{escape(outline.heading)}</b></p>"]
    parts += (f"<p>{escape(sentence)}</p>" for sentence in _sentences(outline))
    for section in outline.sections:
        if section.main and (table := section.table):
            body = "".join(_row("td", row) for row in table.rows)
            parts.append(f"<table><thead>{_row('th', table.headings)}</thead>{body}</table>")
    # The class stops Jupyter from reading dollar signs in users' text as formulas.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
