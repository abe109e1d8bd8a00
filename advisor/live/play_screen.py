"""The practice table's screen: the felt, the chips and the buttons."""

from rich.text import Text

from advisor.errors import AdvisorError
from advisor.game.money import format_amount, format_money
from advisor.game.rules import Round
from advisor.live import keys, panels, road_panel, wording
from advisor.live.frame import Box, Frame, fitted
from advisor.live.outlook import Adviser, Outlook
from advisor.live.practice import Practice
from advisor.odds.summary import percent
from advisor.tables.describe import bet_conditions, limits_text

_HINTS = (("1-9", "value"), ("b p t", "bet"), ("←→", "area"))
_BETTING = (("clear", "c", "CLEAR"), ("deal", "⏎", "DEAL"))
_SETTLED = (("new game", "n", "NEW GAME"), ("rebet", "r", "REBET & DEAL"))


class PlayScreen:
    def __init__(self, practice: Practice, adviser: Adviser, *, advised: bool = True) -> None:
        self.practice, self._adviser, self._advised = practice, adviser, advised
        self.finished = self.rings = False
        self._bets = list(practice.table.bets)
        self._focus, self._columns, self._first_row, self._refusal = 0, 1, 0, ""

    def press(self, key: str) -> None:
        if action := keys.action_of(keys.PLAY, key):
            self.point(action, clicked=True)

    def paste(self, text: str) -> None:
        """Nothing here can be pasted."""

    def point(self, target: str, *, clicked: bool) -> None:
        action, _, which = target.partition(":")
        if action == "bet" and which in self._bets:
            self._focus = self._bets.index(which)
        if clicked:
            self._refusal = ""
            try:
                self._act(action, which)
            except AdvisorError as error:
                self._refusal = str(error)

    def _act(self, action: str, which: str) -> None:
        practice = self.practice
        moves = {"next": 1, "previous": -1, "down": self._columns, "up": -self._columns}
        match action:
            case "bet" | "chip":
                practice.add_chip(which or self._bets[self._focus])
            case "value" if int(which) < len(practice.table.chips):
                practice.chip = practice.table.chips[int(which)]
            case "take back":
                practice.take_back()
            case "clear":
                practice.clear()
            case "new game" if practice.settled:
                practice.clear()
            case "deal" if not practice.settled:
                practice.deal()
            case "deal" | "rebet":
                practice.rebet_and_deal()
            case "advisor":
                self._advised = not self._advised
            case "quit":
                self.finished = True
            case _ if action in moves:
                self._focus = min(max(self._focus + moves[action], 0), len(self._bets) - 1)

    def draw(self, frame: Frame) -> None:
        practice, position = self.practice, self.practice.position
        self._adviser.bankroll = practice.bankroll
        outlook = self._adviser.outlook(position) if self._advised else None
        purse = format_money(practice.bankroll - sum(practice.stakes.values()))
        panels.title(frame, position, f"Bankroll {purse} · Limits {limits_text(practice.table)}")
        if outlook:
            panels.banner(frame, outlook)
        else:
            frame.row(
                1 + frame.roomy, Text(" The advisor is hidden. Press a to check yourself.", "dim")
            )
        top = self._draw_cards(frame, outlook)
        bottom = frame.height - 1
        frame.row(bottom, keys.legend(keys.PLAY, _HINTS, frame.width)[0])
        if frame.height >= 24:
            bottom -= road_panel.HEIGHT
            road_panel.draw_roads(frame, bottom, [seen.winner for seen in position.rounds])
        self._draw_felt(frame, Box(0, top, frame.width, bottom - 3 - top), outlook)
        frame.row(bottom - 3, self._terms())
        self._draw_controls(frame, bottom - 2)
        frame.message(bottom - 1, *self._message())

    def _draw_cards(self, frame: Frame, outlook: Outlook | None) -> int:
        """Gives the first row that is left free."""
        shown, caption, position = Round(), Text(), self.practice.position
        if settled := self.practice.settled:
            seen, shown = settled.seen, settled.seen.hands
            caption = panels.result(seen.number, wording.result_text(seen), seen.winner)
        hands = panels.hands(shown, None, caption, large=frame.roomy)
        history = self._adviser.tie_history(position) if outlook else []
        if not frame.roomy:
            frame.put(Box(1, 3, 35, 3), hands)
            if outlook:
                spark = Text.assemble("Tie edge ", panels.sparkline(history, 34, 1)[0])
                lines = [*panels.unseen(position.shoe, 2), spark, panels.six_seven(outlook)]
                frame.put(Box(37, 3, frame.width - 37, 4), lines)
            return 7
        name = f"Cards · {panels.depth(position, 20)}"
        frame.put(frame.panel(Box(0, 4, frame.width - 60, 7), name), hands)
        if outlook:
            ranks = frame.panel(Box(frame.width - 60, 4, 60, 12), "Unseen cards")
            frame.put(ranks, panels.unseen(position.shoe, ranks.height))
            panels.tie_panel(frame, Box(0, 11, frame.width - 60, 5), outlook, history)
        return 16

    def _draw_felt(self, frame: Frame, felt: Box, outlook: Outlook | None) -> None:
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
        practice, terms = self.practice, self.practice.table.bets[bet]
        focused, money = bet == self._bets[self._focus], Text()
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
            name = Text(fitted(terms.name, box.width - 19), "reverse" * focused)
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

    def _terms(self) -> Text:
        table = self.practice.table
        bet = table.bets[self._bets[self._focus]]
        terms = [
            f"limits {limits_text(bet)}",
            f"pays {bet.payout_text}",
            *bet_conditions(table, bet),
        ]
        place = f" ({self._focus + 1} of {len(self._bets)})"
        return Text.assemble((f" ▶ {bet.name}: ", "bold"), ", ".join(terms), (place, "dim"))

    def _draw_controls(self, frame: Frame, y: int) -> None:
        practice, x = self.practice, 7
        frame.put(Box(1, y, 5, 1), [Text("Chips")])
        buttons = [
            (action, Text(f" {key} {label} ", "bold reverse cyan"))
            for action, key, label in (_SETTLED if practice.settled else _BETTING)
        ]
        chips = []
        for place, chip in enumerate(practice.table.chips):
            amount, chosen = format_amount(chip), chip == practice.chip
            label = (f"[{amount}]", "bold reverse yellow") if chosen else (f"({amount})", "yellow")
            chips.append((f"value:{place}", Text(*label)))
        # Buttons keep to the right edge, so that many chips cannot push them off the screen.
        edge = min(frame.width, 100) - sum(len(text) + 1 for _, text in buttons)
        for controls, end in ((chips, edge), (buttons, frame.width)):
            for target, text in controls:
                if x + len(text) <= end:
                    frame.put(Box(x, y, len(text), 1), [text])
                    frame.target(Box(x, y, len(text), 1), target)
                x += len(text) + 1
            x = max(edge, 0)

    def _message(self) -> tuple[str, str]:
        settled, staked = self.practice.settled, sum(self.practice.stakes.values())
        if self._refusal:
            return self._refusal, panels.REFUSAL
        if settled is None:
            words = f"On the table: {format_amount(staked)}."
            return words if staked else "Place your bets, or DEAL to watch a round.", ""
        staked, won = sum(settled.stakes.values()), sum(settled.profits.values())
        words = f"Staked {format_amount(staked)}, returned {format_money(staked + won)}."
        words = words if staked else "No bet."
        return words + " Cut card: the next round is from a new shoe." * settled.ended_shoe, "bold"
