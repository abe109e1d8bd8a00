"""The parts that the live screen and the practice table share."""

from collections.abc import Sequence

from rich.cells import set_cell_size
from rich.text import Text

from advisor.game.cards import RANKS, SUIT_GLYPHS, TEN, Card
from advisor.game.position import Position
from advisor.game.rules import Round, total
from advisor.game.shoe import Shoe
from advisor.live import wording
from advisor.live.frame import Frame
from advisor.live.outlook import Outlook

COLOURS = {"banker": "red", "player": "bright_blue", "tie": "green"}
REFUSAL = "bold reverse red"
BARS = " ▁▂▃▄▅▆▇█"


def draw_title(frame: Frame, position: Position, extra: str) -> None:
    place = f" Shoe {position.shoe_index + 1} · Round {position.number}"
    frame.row(0, Text.assemble((place, "bold"), f" · {extra} · ", (position.table.name, "dim")))


def depth_bar(position: Position, width: int) -> str:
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
        bankroll = outlook.bankroll or 0
        advice = wording.kelly_text(outlook, outlook.advice, bankroll, frame.width - 1)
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


def result_line(number: int, words: str, winner: str) -> Text:
    return Text(f"Round {number}: {words}", f"bold {COLOURS[winner]}")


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


def section_heading(words: str, width: int) -> Text:
    return Text(set_cell_size(f"─ {words} {'─' * width}", max(width, 0)), "dim")
