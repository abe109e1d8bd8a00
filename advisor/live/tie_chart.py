"""The tie's edge through the shoe, compared with the 6-and-7 rule."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

from rich.text import Text

from advisor.live.frame import Box, Frame
from advisor.live.outlook import Outlook
from advisor.live.panels import BARS
from advisor.odds.summary import percent

_ZERO_LINE = "_"
_RULE_BESIDE = {
    (False, False): "agrees",
    (False, True): "would bet",
    (True, False): "misses it",
    (True, True): "agrees",
}


def _tie_chart(
    evs: Sequence[float], width: int, height: int, name: Sequence[str] = ()
) -> list[Text]:
    """A bar chart of at least two rows. Its scale gives the edge at the bottom of each row.

    `name` goes beside the scale, one word per row. Rounds that share a column show their best edge.
    """
    if not evs or height < 2:
        return []
    percents = [100 * ev for ev in evs]
    step, below_zero = min(
        (_percent_per_row(percents, rows, height - rows), rows) for rows in range(1, height)
    )
    feet = [(row - below_zero) * step for row in reversed(range(height))]
    scale = [f"{foot:+}%" if foot else "0%" for foot in feet]
    words = [*name, *[""] * height][:height]
    left, right = max(map(len, words)), max(map(len, scale))
    labels = [f"{word:<{left}} {mark:>{right}} " for word, mark in zip(words, scale, strict=True)]
    columns = max(width - len(labels[0]), 1)
    if len(percents) > columns:
        edges = [len(percents) * place // columns for place in range(columns + 1)]
        percents = [max(percents[start:stop]) for start, stop in pairwise(edges)]
    lines = []
    for label, foot in zip(labels, feet, strict=True):
        eighths = [min(max(ceil(8 * (edge - foot) / step), 0), 8) for edge in percents]
        bars = "".join(BARS[level] for level in eighths).ljust(columns)
        line = Text.assemble(
            label, (bars if foot else bars.replace(" ", _ZERO_LINE), "bright_black")
        )
        for place, edge in enumerate(percents, len(label)):
            if edge > 0:
                line.stylize("green", place, place + 1)
        lines.append(line)
    return lines


def _percent_per_row(percents: Sequence[float], rows_below: int, rows_above: int) -> int:
    """The smallest whole percentage per row at which every bar fits and is visible."""
    needed = max((1 - min(percents)) / rows_below, max(percents) / rows_above)
    return max(ceil(needed), 1)


def _tie_verdict(outlook: Outlook) -> Text:
    if outlook.tie_ev is None:
        return Text()
    edge = f"Tie {percent(outlook.tie_ev)}"
    if not outlook.position.betting_open:
        return Text(f"{edge} for the next round, so far", "dim")
    exact = (f"{edge}: bet", "bold green") if outlook.tie_alert else f"{edge}: no bet"
    return Text.assemble(
        exact, "; 6-and-7 rule ", _RULE_BESIDE[outlook.tie_alert, outlook.six_seven]
    )


def tie_lines(outlook: Outlook, history: Sequence[float], width: int, height: int) -> list[Text]:
    """The chart, if there is room for it, over the verdict."""
    return [*_tie_chart(history, width, height - 1, ("Tie", "edge")), _tie_verdict(outlook)]


def draw_tie_panel(frame: Frame, box: Box, outlook: Outlook, history: Sequence[float]) -> None:
    best = f" (best {percent(max(history))})" if history else ""
    inside = frame.panel(box, f"Tie's edge so far{best}")
    frame.put(
        inside, [*_tie_chart(history, inside.width, inside.height - 1), _tie_verdict(outlook)]
    )
