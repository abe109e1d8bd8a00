"""The practice table's screen."""

from math import ceil

from rich.text import Text

from advisor.errors import AdvisorError, UsageError
from advisor.game.money import format_amount, format_money
from advisor.game.rules import Round
from advisor.game.table import bet_conditions, limits_text
from advisor.live import keys, panels, wording
from advisor.live.app import Box, Frame, fitted
from advisor.live.outlook import Adviser, Outlook
from advisor.live.practice import Drill, Practice
from advisor.live.scorekeeper import receipt
from advisor.pricing.summary import percent

# --- The practice table's betting areas, one of which has the focus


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
        height = min(felt.height // ceil(len(self._bets) / columns), 11)
        if not (boxed := height >= 4):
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
        terms = [f"limits {limits_text(bet)}", f"pays {bet.payout_text}"]
        terms += bet_conditions(table, bet)
        place = f" ({self._focus + 1} of {len(self._bets)})"
        return Text.assemble((f" ▶ {bet.name}: ", "bold"), ", ".join(terms), (place, "dim"))


# --- The practice table's screen: its keys, the cards, the chips and the buttons

_HINTS = (("1-9", "value"), ("b p t", "bet"), ("←→", "area"))
_BETTING = (("clear", "c", "CLEAR"), ("double", "x", "×2"), ("deal", "⏎", "DEAL"))
_SETTLED = (
    ("new game", "n", "NEW GAME"),
    ("double", "x", "×2"),
    ("rebet", "e", "REBET"),
    ("rebet and deal", "r", "REBET & DEAL"),
)
_LONGEST_ANSWER = 8


class PlayScreen:
    def __init__(
        self,
        practice: Practice,
        adviser: Adviser,
        *,
        advised: bool = True,
        drill: Drill | None = None,
        note: str = "",
    ) -> None:
        self.practice, self._adviser, self._advised = practice, adviser, advised
        self.finished = self.rings = False
        practice.keeper.adviser = adviser
        self._felt, self._help = Felt(practice), keys.HelpScreen(keys.PLAY_HELP)
        self._drill, self._typed, self._refusal = drill, "", ""
        note = f"{wording.NO_CARD_MATTERS} {note}" if practice.table.reshuffles else note
        self._said = drill.introduction(practice.position) if drill else note

    @property
    def _asking(self) -> Drill | None:
        return self._drill if self._drill and self._drill.asked else None

    def press(self, key: str) -> None:
        action = keys.action_of(keys.PLAY, key)
        if self._help.is_open and not key.startswith("ctrl+"):
            self._help.press(key)
        elif self._asking and action not in ("quit", "help"):
            self._answer(self._asking, key)
        elif action:
            self._try(action)

    def paste(self, text: str) -> None:
        """Nothing here can be pasted."""

    def point(self, target: str, *, clicked: bool) -> None:
        action, _, which = target.partition(":")
        if action == "bet":
            self._felt.focus(which)
        if clicked and not self._asking:
            self._try(target)

    def watch(self) -> bool:
        news = self.practice.keeper.journal_news()
        self._refusal = news or self._refusal
        return bool(news)

    def _answer(self, drill: Drill, key: str) -> None:
        self._refusal = ""
        if key == "escape":
            drill.asked, self._typed = None, ""
        elif key == "backspace":
            self._typed = self._typed[:-1]
        elif key in tuple("0123456789+-."):
            self._typed = (self._typed + key)[:_LONGEST_ANSWER]
        elif (key == "enter" and self._typed) or (key in ("y", "n") and drill.asked == "decision"):
            text, self._typed = self._typed if key == "enter" else key, ""
            try:
                self._said = drill.answer(text, self.practice.position)
            except UsageError as error:
                self._refusal = str(error)

    def _try(self, target: str) -> None:
        action, _, which = target.partition(":")
        self._refusal = self._said = ""
        rounds = self.practice.rounds
        try:
            self._act(action, which)
        except AdvisorError as error:
            self._refusal = str(error)
        if self._drill and self.practice.rounds > rounds:
            self._drill.after_round(self.practice.position)

    def _act(self, action: str, which: str) -> None:
        practice = self.practice
        match action:
            case "bet" | "chip":
                self._felt.focus(which)
                practice.add_chip(which or self._felt.focused)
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
            case "deal" | "rebet and deal":
                practice.rebet_and_deal()
            case "rebet":
                practice.rebet()
            case "double":
                practice.double()
            case "take":
                practice.place(self._adviser.advised_stakes(practice.position))
            case "restart":
                self._said = receipt(*practice.keeper.enter("restart"))
            case "advisor":
                self._advised = not self._advised
            case "help":
                self._help.open()
            case "quit":
                self.finished = True
            case "next" | "previous" | "down" | "up":
                self._felt.move(action)

    def draw(self, frame: Frame) -> None:
        if self._help.is_open:
            self._help.draw(frame)
            return
        practice, position = self.practice, self.practice.position
        known = self._adviser.outlook(position)
        outlook = known if self._advised and not self._asking else None
        purse = practice.bankroll - sum(practice.stakes.values())
        panels.draw_title(frame, position, purse, f"Limits {limits_text(practice.table)}")
        if outlook:
            panels.draw_banner(frame, outlook)
        else:
            words = " The advisor is hidden. Press a to check yourself."
            frame.row(2 if frame.roomy else 1, Text(words, "dim"))
        status = self._status(known, frame.width - 1, advised=outlook is not None)
        top = self._draw_cards(frame, outlook, len(status))
        frame.put(Box(1, top, frame.width - 1, len(status)), status)
        top, bottom = top + len(status), frame.height - 1
        frame.row(bottom, keys.legend((*_HINTS, *keys.hints(keys.PLAY)), frame.width)[0])
        if frame.height >= 24:
            bottom -= panels.ROADS_HEIGHT
            panels.draw_roads(frame, bottom, position)
        self._felt.draw(frame, Box(0, top, frame.width, bottom - 3 - top), outlook)
        frame.row(bottom - 3, self._felt.terms())
        self._draw_controls(frame, bottom - 2)
        frame.message(bottom - 1, *self._message(known))

    def _status(self, outlook: Outlook, width: int, *, advised: bool) -> list[Text]:
        """The strategy's prompt, and the count. Neither may give away a drill's answer."""
        lines = []
        if outlook.standing:
            words = wording.prompt_text(outlook.table, outlook.standing, width)
            lines.append(Text(words if advised or not self._drill else "", "magenta"))
        if outlook.count and advised:
            lines.append(Text(wording.count_text(outlook, outlook.count), "cyan"))
        elif self._drill:
            lines.append(Text(f"{self._drill.score()}. {self._drill.tags_text()}", "cyan"))
        return lines

    def _draw_cards(self, frame: Frame, outlook: Outlook | None, rows_lent: int) -> int:
        """Draw the cards and return the next free row. A small screen gives up `rows_lent`."""
        practice, position = self.practice, self.practice.position
        shown, caption = Round(), Text()
        if settled := practice.settled:
            shown, caption = settled.seen.hands, panels.result_line(settled.seen)
        hands = panels.hand_lines(shown, None, caption, large=frame.roomy)
        history = self._adviser.tie_history(position) if outlook else []
        won = format_money(practice.totals.profit, signed=True)
        expected = format_money(practice.totals.expected_profit, signed=True)
        profit = Text(f"Profit {won}, expected {expected}", "bold yellow")
        if not frame.roomy:
            height = 4 if rows_lent else 5
            frame.put(Box(1, 3, 35, height), [*hands, profit])
            if outlook:
                box = Box(37, 3, frame.width - 37, height)
                tie = panels.tie_lines(outlook, history, min(box.width, 60), height - 2)
                frame.put(box, [*panels.unseen_lines(position.shoe, 2), *tie])
            return 3 + height
        name = f"Cards · {panels.depth_bar(position, 20)}"
        frame.put(frame.panel(Box(0, 4, frame.width - 60, 7), name), hands)
        if outlook:
            ranks = frame.panel(Box(frame.width - 60, 4, 60, 12), "Unseen cards")
            frame.put(ranks, panels.unseen_lines(position.shoe, ranks.height))
            panels.draw_tie_panel(frame, Box(0, 11, frame.width - 60, 5), outlook, history)
        frame.put(Box(1, 16, frame.width - 1, 1), [profit])
        return 17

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

    def _message(self, outlook: Outlook) -> tuple[str, str]:
        practice, position = self.practice, self.practice.position
        if drill := self._asking:
            words = f"{self._refusal} {drill.question(position)} {self._typed}▏".strip()
            return words, panels.REFUSAL if self._refusal else "bold reverse"
        if self._refusal:
            return self._refusal, panels.REFUSAL
        if self._said:
            return self._said, "bold cyan"
        if warnings := list(wording.warnings(outlook)):
            return " ".join(warnings), "bold reverse yellow"
        burn = wording.burn_text(position)
        if (settled := practice.settled) is None:
            staked = sum(practice.stakes.values())
            words = f"On the table: {format_amount(staked)}."
            return (words if staked else "Place your bets, or DEAL to watch a round.") + burn, ""
        staked, won = sum(settled.stakes.values()), sum(settled.profits.values())
        words = f"Staked {format_amount(staked)}, returned {format_money(staked + won)}."
        words = words if staked else "No bet."
        return f"{words} Next comes a new shoe.{burn}" if settled.ended_shoe else words, "bold"
