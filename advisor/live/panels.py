"""The panels that the live screen and the practice table share."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from math import ceil

from rich.text import Text

from advisor.game.cards import RANKS, SUIT_GLYPHS, TEN, Card
from advisor.game.money import format_amount, format_money
from advisor.game.position import Position
from advisor.game.roads import ROWS, Mark, all_roads, next_colours
from advisor.game.rounds import SeenRound
from advisor.game.rules import WINNERS, Round, total
from advisor.game.shoe import Shoe
from advisor.live import wording
from advisor.live.app import Box, Frame
from advisor.live.outlook import Outlook, in_whole_chips
from advisor.pricing.summary import advice_text, percent

COLOURS = {"banker": "red", "player": "bright_blue", "tie": "green"}
REFUSAL = "bold reverse red"
BARS = " ▁▂▃▄▅▆▇█"


def draw_title(frame: Frame, position: Position, bankroll: int, more: str) -> None:
    extra = f"Bankroll {format_money(bankroll)} · {more}"
    place = f" Shoe {position.shoe_index + 1} · Round {position.number}"
    frame.row(0, Text.assemble((place, "bold"), f" · {extra} · ", (position.table.name, "dim")))


def depth_bar(position: Position, width: int) -> str:
    if position.table.reshuffles:
        return "reshuffled"
    dealt = 1 - position.likely_left / (52 * position.table.decks)
    done = round(dealt * width)
    return f"{'━' * done}{'┈' * (width - done)} {dealt:.0%} dealt"


def draw_banner(frame: Frame, outlook: Outlook) -> None:
    """Draw the verdict and the advice from row 1: three rows if there is room, else two."""
    words, style = wording.verdict(outlook, frame.width - 3), "bold"
    if outlook.tie_alert:
        style = "bold reverse green"
    elif outlook.alerts:
        style = "bold yellow"
    elif outlook.position.in_round:
        style = "dim"
    advice = ""
    if outlook.advice and outlook.position.betting_open and outlook.alerts:
        table, label = in_whole_chips(outlook.table), f"Kelly on {format_amount(outlook.bankroll)}"
        advice = advice_text(table, outlook.advice, outlook.prices, label, frame.width - 1)
    edge = "★ " * (frame.width // 2) if outlook.tie_alert else ""
    words = f"★ {words}" if outlook.tie_alert else words
    for y, line in enumerate([edge, words, advice] if frame.roomy else [words, advice], 1):
        line = line.center(frame.width) if frame.roomy else f" {line}"
        frame.row(y, Text(line.ljust(frame.width), style))


def card_face(card: Card) -> Text:
    if card.suit is None:
        return Text(f"{card} ", "bold")
    glyph = SUIT_GLYPHS[card.suit]
    return Text(f"{Card(card.rank)}{glyph}", "bold red" if glyph in "♥♦" else "bold")


def hand_lines(dealt: Round, next_card: str | None, caption: Text, *, large: bool) -> list[Text]:
    """The two hands, in three rows or five if `large`. An arrow marks the hand due a card."""
    lines, width = [Text() for _ in range(4 if large else 2)], 26 if large else 18
    for side, cards in (("player", dealt.player), ("banker", dealt.banker)):
        due = side == next_card
        name = f"{'▶' if due else ' '} {side.upper()} {total(cards) if cards else ''} "
        rows = [Text(name, f"bold {'reverse ' if due else ''}{COLOURS[side]}")]
        faces = [card_face(card) for card in cards]
        if due:
            faces.append(Text("__", "dim"))
        if large:
            middle = Text().join(Text.assemble("│ ", shown, " │") for shown in faces)
            rows += [Text("╭────╮" * len(faces)), middle, Text("╰────╯" * len(faces))]
        else:
            rows.append(Text(" ").join(Text.assemble("[", shown, "]") for shown in faces))
        for line, row in zip(lines, rows, strict=True):
            line.append_text(row)
            if side == "player":
                line.append(" " * (width - len(row)))
    return [*lines, caption]


def result_line(seen: SeenRound) -> Text:
    return Text(f"Round {seen.number}: {wording.result_text(seen)}", f"bold {COLOURS[seen.winner]}")


def unseen_lines(shoe: Shoe, height: int) -> list[Text]:
    """Counts by rank, with bars if there is room. `0` is all ten-value cards together."""
    tens = shoe.ranks[TEN - 1 :]
    pooled = sum(tens) != shoe.values[0]
    # Once a ten-value card is entered as 0, the counts of T, J, Q and K are unknown.
    counts = [*shoe.ranks[: TEN - 1], *([None] * 4 if pooled else tens)]
    width = 3 if height <= 2 else 4
    names = "".join(rank.rjust(width) for rank in RANKS) + "   0"
    figures = "".join(str("?" if n is None else n).rjust(width) for n in counts)
    levels = [shoe.values[0] / 4 if n is None else n for n in counts]
    rows = _bars([n / (max(levels) or 1) for n in levels], height - 2)
    bars = [Text("".join(f"  {bar * 2}" for bar in row), "cyan") for row in rows]
    return [*bars, Text(names, "bold"), Text(f"{figures}{shoe.values[0]:4}")]


def _bars(shares: Sequence[float], height: int) -> list[str]:
    eighths = [round(share * height * 8) for share in shares]
    return [
        "".join(BARS[min(max(level - 8 * row, 0), 8)] for level in eighths)
        for row in reversed(range(height))
    ]


# --- The tie's edge through the shoe, compared with the 6-and-7 rule

_ZERO_LINE = "_"
_RULE_BESIDE = {
    (False, False): "",
    (False, True): "; 6-and-7 rule would bet",
    (True, False): "; 6-and-7 rule misses it",
    (True, True): "; 6-and-7 rule agrees",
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
    return Text.assemble(exact, _RULE_BESIDE[outlook.tie_alert, outlook.six_seven])


def tie_lines(outlook: Outlook, history: Sequence[float], width: int, height: int) -> list[Text]:
    """The chart, if there is room for it, over the verdict."""
    return [*_tie_chart(history, width, height - 1, ("Tie", "edge")), _tie_verdict(outlook)]


def draw_tie_panel(frame: Frame, box: Box, outlook: Outlook, history: Sequence[float]) -> None:
    best = f" (best {percent(max(history))})" if history else ""
    inside = frame.panel(box, f"Tie's edge so far{best}")
    frame.put(
        inside, [*_tie_chart(history, inside.width, inside.height - 1), _tie_verdict(outlook)]
    )


# --- The five roads side by side. Letters and shapes tell them apart without colour.

ROADS_HEIGHT = ROWS + 2
_ROAD_WIDTHS = (15, 25, 13, 13, 14)  # of 80 columns
_DERIVED = {"red": ("●", "red"), "blue": ("○", "bright_blue")}


def draw_roads(frame: Frame, y: int, position: Position) -> None:
    winners = tuple(seen.winner for seen in position.rounds)
    heading, roads = _road_lines(winners, frame.width, frame.roomy)
    frame.row(y, heading)
    x = 1
    for width, lines in roads:
        frame.put(Box(x, y + 1, width, ROWS + 1), lines)
        x += width + 1


@lru_cache(2)  # the roads stay the same while a round is dealt
def _road_lines(
    winners: tuple[str, ...], full_width: int, roomy: bool
) -> tuple[Text, list[tuple[int, list[Text]]]]:
    roads = []
    for (name, marks), share in zip(all_roads(winners).items(), _ROAD_WIDTHS, strict=True):
        width = full_width * share // 80 - 1
        if name == "Big road":
            grid = _big_road(marks, winners, width, 2 if roomy else 1)
        else:
            grid = _grid(marks, width, 1)
        roads.append((width, [Text(name, "dim"), *grid]))
    return _roads_heading(winners, full_width, roomy), roads


def _roads_heading(winners: Sequence[str], width: int, roomy: bool) -> Text:
    """The tally, and the marks that the three derived roads would add for each winner."""
    caution = "Roads: history only, they predict nothing" if roomy else "Roads, history only"
    tally = [(f"{winner.title()} {winners.count(winner)}", COLOURS[winner]) for winner in WINNERS]
    left = Text.assemble((f"─ {caution} · ", "dim"), Text(" ").join(Text(*t) for t in tally), " ")
    right = Text()
    for side in ("banker", "player"):
        right.append(f" if {side.title() if roomy else side[0].upper()} ", "dim")
        for colour in next_colours(winners, side).values():
            right.append(*_DERIVED[colour] if colour else ("·", "dim"))
    rule = "─" * (width - len(left) - len(right) - 2)
    return Text.assemble(left, (rule, "dim"), right, (" ─", "dim"))


def _big_road(marks: Sequence[Mark], winners: Sequence[str], width: int, cell: int) -> list[Text]:
    """The big road's lines. Ties before the first decision have no cell, so they go before it."""
    opening = len(list(takewhile(lambda winner: winner == "tie", winners)))
    ahead = f"T{opening if opening > 1 else ''} " if opening else ""
    marks = [mark._replace(ties=mark.ties - opening) for mark in marks[:1]] + list(marks[1:])
    if max((mark.column + 1 for mark in marks), default=0) * cell + len(ahead) > width:
        ahead = ""  # they have scrolled out of view
    first, *others = _grid(marks, (width - len(ahead)) // cell, cell)
    return [
        Text.assemble((ahead, COLOURS["tie"]), first),
        *(Text.assemble(" " * len(ahead), line) for line in others),
    ]


def _grid(marks: Sequence[Mark], columns: int, cell: int) -> list[Text]:
    """The latest columns that fit."""
    first = max(max((mark.column for mark in marks), default=0) + 1 - columns, 0)
    lines = [Text() for _ in range(ROWS)]
    for mark in sorted(mark for mark in marks if mark.column >= first):
        line = lines[mark.row]
        line.append(" " * ((mark.column - first) * cell - len(line)))
        if mark.kind in _DERIVED:
            line.append(*_DERIVED[mark.kind])
        elif mark.ties and cell == 1:
            line.append(mark.kind[0], f"underline {COLOURS[mark.kind]}")
        else:
            line.append(mark.kind[0].upper(), COLOURS[mark.kind])
            line.append(f"{min(mark.ties, 9) or ''}", COLOURS["tie"])
    return lines
