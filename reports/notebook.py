"""Draw an outline for a Python prompt or a notebook: its answers and main tables."""

from collections.abc import Sequence
from html import escape

from .outline import Outline, Rows


def _sentences(outline: Outline) -> list[str]:
    answers = (" ".join([str(answer), *answer.remarks]) for answer in outline.answers)
    return [*answers, *outline.notes]


def as_text(outline: Outline) -> str:
    return "\n".join([outline.heading, *_sentences(outline)])


def as_html(outline: Outline) -> str:
    parts = [f"<p><b>{escape(outline.heading)}</b></p>"]
    parts += (f"<p>{escape(sentence)}</p>" for sentence in _sentences(outline))
    parts += (_table(part.table) for part in outline.sections if part.main and part.table)
    # The class stops Jupyter from reading dollar signs in users' text as formulas.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table(table: Rows) -> str:
    alignments = table.alignments()

    def row(tag: str, cells: Sequence[str]) -> str:
        aligned = (
            f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, alignments, strict=False)
        )
        return f"<tr>{''.join(aligned)}</tr>"

    body = "".join(row("td", cells) for cells in table.rows)
    return f"<table><thead>{row('th', table.headings)}</thead>{body}</table>"
