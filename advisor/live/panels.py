"""The parts that the live screen and the practice table share."""

from collections.abc import Sequence
from itertools import pairwise

from rich.cells import set_cell_size
from rich.text import Text

from advisor.game.cards import RANKS, SUIT_GLYPHS, TEN, Card
from advisor.game.position import Position
from advisor.game.rules import Round, total
from advisor.game.shoe import Shoe
from advisor.live import wording
from advisor.live.frame import Box, Frame
from advisor.live.outlook import Outlook
from advisor.odds.summary import percent

COLOURS = {"banker": "red", "player": "bright_blue", "tie": "green"}
REFUSAL = "bold reverse red"
_BARS = " ▁▂▃▄▅▆▇█"


def title(frame: Frame, position: Position, extra: str) -> None:
    place = f" Shoe {position.shoe_index + 1} · Round {position.number}"
    frame.row(0, Text.assemble((place, "bold"), f" · {extra} · ", (position.table.name, "dim")))


def depth(position: Position, width: int) -> str:
    dealt = 1 - position.likely_left / (52 * position.table.decks)
    done = round(dealt * width)
    return f"{'━' * done}{'┈' * (width - done)} {dealt:.0%} dealt"


def banner(frame: Frame, outlook: Outlook) -> None:
    """From row 1: three rows when there is room, else two."""
    words, style = wording.verdict(outlook, frame.width - 3), "bold"
    if outlook.tie_alert:
        style = "bold reverse green"
    elif outlook.alerts:
        style = "bold yellow"
    elif outlook.position.in_round:
        style = "dim"
    advice = ""
    if outlook.advice and outlook.position.betting_open and outlook.alerts:
        bankroll = outlook.bankroll or 0
        advice = wording.kelly_text(outlook.table, outlook.advice, bankroll, frame.width - 1)
    edge = "★ " * (frame.width // 2) if outlook.tie_alert else ""
    words = f"★ {words}" if outlook.tie_alert else words
    for y, line in enumerate([edge, words, advice] if frame.roomy else [words, advice], 1):
        line = line.center(frame.width) if frame.roomy else f" {line}"
        frame.row(y, Text(line.ljust(frame.width), style))


def face(card: Card) -> Text:
    if card.suit is None:
        return Text(f"{card} ", "bold")
    return Text(
        f"{Card(card.rank)}{SUIT_GLYPHS[card.suit]}", "bold" + " red" * (card.suit in (1, 2))
    )


def hands(dealt: Round, next_card: str | None, caption: Text, *, large: bool) -> list[Text]:
    """Three rows, or five when large. An arrow marks the hand that is due a card."""
    lines, width = [Text() for _ in range(4 if large else 2)], 26 if large else 18
    for side, cards in (("player", dealt.player), ("banker", dealt.banker)):
        due = side == next_card
        name = f"{'▶' if due else ' '} {side.upper()} {total(cards) if cards else ''} "
        rows = [Text(name, f"bold {COLOURS[side]}" + " reverse" * due)]
        faces = [face(card) for card in cards]
        faces += [Text("__", "dim")] * due
        if large:
            middle = Text().join(Text.assemble("│ ", each, " │") for each in faces)
            rows += [Text("╭────╮" * len(faces)), middle, Text("╰────╯" * len(faces))]
        else:
            rows.append(Text(" ").join(Text.assemble("[", each, "]") for each in faces))
        for line, row in zip(lines, rows, strict=True):
            line.append_text(row)
            line.append(" " * (width - len(row)) * (side == "player"))
    return [*lines, caption]


def result(number: int, words: str, winner: str) -> Text:
    return Text(f"Round {number}: {words}", f"bold {COLOURS[winner]}")


def unseen(shoe: Shoe, height: int) -> list[Text]:
    """Counts by rank, with bars if there is room. `0` is all ten-value cards together."""
    tens = shoe.ranks[TEN - 1 :]
    pooled = sum(tens) != shoe.values[0]
    # Once a ten is entered as 0, nobody knows which of the four ranks is short.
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
        "".join(_BARS[min(max(each - 8 * row, 0), 8)] for each in eighths)
        for row in reversed(range(height))
    ]


def sparkline(evs: Sequence[float], width: int, height: int) -> list[Text]:
    """The top is break-even until the edge passes it. Squeezed rounds show their best."""
    if not evs or width < 1:
        return [Text() for _ in range(height)]
    if len(evs) > width:
        edges = [len(evs) * place // width for place in range(width + 1)]
        evs = [max(evs[start:stop]) for start, stop in pairwise(edges)]
    low, high = min(min(evs), 0) - 0.02, max(max(evs), 0)
    shares = [max((ev - low) / (high - low), 1 / (8 * height)) for ev in evs]
    lines = [Text(row, "bright_black") for row in _bars(shares, height)]
    for line in lines:
        for place in (place for place, ev in enumerate(evs) if ev > 0):
            line.stylize("green", place, place + 1)
    return lines


def six_seven(outlook: Outlook) -> Text:
    if outlook.tie_ev is None:
        return Text()
    rule = ("BET TIE", "bold yellow") if outlook.six_seven else "no"
    positive = outlook.tie_ev > 0
    exact = f"{'yes' if positive else 'no'}, {percent(outlook.tie_ev)}"
    return Text.assemble("6-and-7 rule: ", rule, " · exact: ", (exact, "bold green" * positive))


def tie_panel(frame: Frame, box: Box, outlook: Outlook, history: Sequence[float]) -> None:
    best = f" (best {percent(max(history))})" if history else ""
    inside = frame.panel(box, f"Tie's edge so far{best}")
    frame.put(inside, [*sparkline(history, inside.width, inside.height - 1), six_seven(outlook)])


def heading(words: str, width: int) -> Text:
    return Text(set_cell_size(f"─ {words} {'─' * width}", max(width, 0)), "dim")
