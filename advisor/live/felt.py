"""The practice table's betting areas, one of which has the focus."""

from rich.text import Text

from advisor.game.money import format_amount, format_money
from advisor.live import panels
from advisor.live.frame import Box, Frame, fitted
from advisor.live.outlook import Outlook
from advisor.live.practice import Practice
from advisor.odds.summary import percent
from advisor.tables.describe import bet_conditions, limits_text


class Felt:
    def __init__(self, practice: Practice) -> None:
        self._practice, self._bets = practice, list(practice.table.bets)
        self._focus, self._columns, self._first_row = 0, 1, 0

    @property
    def focused(self) -> str:
        return self._bets[self._focus]

    def focus(self, bet: str) -> None:
        if bet in self._bets:
            self._focus = self._bets.index(bet)

    def move(self, way: str) -> None:
        step = {"next": 1, "previous": -1, "down": self._columns, "up": -self._columns}[way]
        self._focus = min(max(self._focus + step, 0), len(self._bets) - 1)

    def draw(self, frame: Frame, felt: Box, outlook: Outlook | None) -> None:
        """Each bet gets a box if all fit; otherwise a line, scrolled to keep the focus in view."""
        columns = max(min(felt.width // 16, len(self._bets), 5), 1)
        boxed = -(-len(self._bets) // columns) * 4 <= felt.height
        if boxed:
            height = min(felt.height // -(-len(self._bets) // columns), 11)
        else:
            columns, height = max(felt.width // 35, 1), 1
        rows, row = max(felt.height // height, 1), self._focus // columns
        self._columns, width = columns, felt.width // columns
        self._first_row = 0 if boxed else min(max(self._first_row, row - rows + 1), row)
        first = self._first_row * columns
        for place, bet in enumerate(self._bets[first : first + rows * columns]):
            down, across = divmod(place, columns)
            box = Box(across * width, felt.y + down * height, width, height)
            frame.target(box, f"bet:{bet}")
            self._draw_area(frame, box, bet, outlook)

    def _draw_area(self, frame: Frame, box: Box, bet: str, outlook: Outlook | None) -> None:
        practice, terms = self._practice, self._practice.table.bets[bet]
        focused, money = bet == self.focused, Text()
        if practice.settled and bet in practice.settled.profits:
            won = practice.settled.profits[bet]
            words = format_money(won, signed=True) if won else "push"
            money = Text(words, "bold green" if won > 0 else "bold red" if won else "bold")
        elif bet in practice.stakes:
            money = Text(f"● {format_amount(practice.stakes[bet])}", "bold yellow")
        edge = Text()
        if outlook and outlook.prices:
            edge = Text(percent(outlook.prices.bets[bet].ev), "dim")
            if bet in outlook.alerts:
                edge = Text(f"★{edge.plain}", "bold green")
        if box.height == 1:
            name = Text(fitted(terms.name, box.width - 19), "reverse" if focused else "")
            edge.align("right", 9)
            frame.put(box, [Text.assemble("▶" if focused else " ", name, edge, " ", money)])
            return
        colour = panels.COLOURS.get(bet, "default")
        inside = frame.panel(box, terms.name, f"{colour} reverse" if focused else colour)
        lines = [Text(f"pays {terms.payout_text}"), edge, Text(), money]
        if inside.height < 4:
            terms_shown = lines[:2] if edge else lines[:1]
            lines = [*terms_shown[-max(inside.height - 1, 1) :], money]
        lines = [Text()] * ((inside.height - len(lines)) // 2) + lines
        for line in lines:
            line.align("center", inside.width)
        frame.put(inside, lines)

    def terms(self) -> Text:
        table = self._practice.table
        bet = table.bets[self.focused]
        terms = [
            f"limits {limits_text(bet)}",
            f"pays {bet.payout_text}",
            *bet_conditions(table, bet),
        ]
        place = f" ({self._focus + 1} of {len(self._bets)})"
        return Text.assemble((f" ▶ {bet.name}: ", "bold"), ", ".join(terms), (place, "dim"))
