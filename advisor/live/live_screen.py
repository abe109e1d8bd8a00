"""The live screen: what goes where."""

from rich.text import Text

from advisor.game.money import format_amount
from advisor.live import keys, lists, panels, road_panel, wording
from advisor.live.frame import Box, Frame
from advisor.live.keypad import QUESTIONS, Keypad
from advisor.live.outlook import Adviser, Outlook
from advisor.live.session import Session

_CARD_HINTS = (("0-9 ATJQK", "card"), ("shdc", "suit"))
_SCROLLS = {"up": -1, "down": 1, "page up": -6, "page down": 6}
_WIDEST_LIST = 48


class LiveScreen:
    def __init__(
        self, session: Session, adviser: Adviser, *, bell: bool = False, note: str = ""
    ) -> None:
        self.session, self.adviser, self.keypad = session, adviser, Keypad(session, note)
        self.finished = self.rings = self._lists_rounds = False
        self._bell, self._scroll = bell, 0
        self._alerted: tuple[int, int] | None = None

    def press(self, key: str) -> None:
        action, question = keys.action_of(keys.LIVE, key), self.keypad.question
        if action == "quit":
            self.finished = True
        elif action in _SCROLLS:
            self._scroll = max(self._scroll + _SCROLLS[action], 0)
        elif action == "list" and not question:
            self._lists_rounds, self._scroll = not self._lists_rounds, 0
        else:
            self.keypad.press(key)
            if "fix" in {question} ^ {self.keypad.question}:
                self._scroll = 0

    def paste(self, text: str) -> None:
        self.keypad.paste(text)

    def point(self, target: str, *, clicked: bool) -> None:
        """Nothing here can be clicked."""

    def draw(self, frame: Frame) -> None:
        position = self.session.position
        outlook = self.adviser.outlook(position)
        alerted = (position.shoe_index, position.number) if outlook.tie_alert else None
        self.rings = self._bell and alerted not in (None, self._alerted)
        self._alerted = alerted
        bar = panels.depth(position, 20 if frame.roomy else 0).strip()
        panels.title(frame, position, f"{wording.depth_text(position)} · {bar}")
        panels.banner(frame, outlook)
        legend = keys.legend(keys.LIVE, _CARD_HINTS, frame.width)[:3]
        message_row = bottom = frame.height - len(legend) - 1
        frame.put(Box(0, message_row + 1, frame.width, len(legend)), legend)
        if frame.height >= 23:
            bottom -= road_panel.HEIGHT
            road_panel.draw_roads(frame, bottom, [seen.winner for seen in position.rounds])
        top = 4 if frame.roomy else 3
        if outlook.standing:
            words = wording.standing_text(outlook.table, outlook.standing)
            frame.row(top, Text(f" {words}", "bold magenta"))
            top += 1
        body = Box(0, top, frame.width, bottom - top)
        (self._draw_roomy if frame.roomy else self._draw_tight)(frame, body, outlook)
        frame.message(message_row, *self._message(outlook))

    def _draw_tight(self, frame: Frame, body: Box, outlook: Outlook) -> None:
        position, width = outlook.position, 43
        history = self.adviser.tie_history(position)
        spark = panels.sparkline(history, width - 9, min(max(body.height - 7, 1), 3))
        labels = ["Tie edge "] + [" " * 9] * (len(spark) - 1)
        left = [
            *self._hands(outlook, large=False),
            panels.heading("Unseen cards", width),
            *panels.unseen(position.shoe, 2),
            *(Text.assemble(*parts) for parts in zip(labels, spark, strict=True)),
            panels.six_seven(outlook),
        ]
        frame.put(body._replace(width=width), left)
        frame.put(body._replace(x=width, width=1), [Text("│", "dim")] * body.height)
        right = Box(width + 1, body.y, min(body.width - width - 1, _WIDEST_LIST), body.height)
        self._draw_list(frame, right, outlook, rounds=self._shows_rounds)

    def _draw_roomy(self, frame: Frame, body: Box, outlook: Outlook) -> None:
        position, width, y = outlook.position, 60, body.y
        cards = frame.panel(Box(0, y, width, 7), "Cards")
        frame.put(cards, self._hands(outlook, large=True))
        half = (body.height - 7) // 2
        ranks = frame.panel(Box(0, y + 7, width, half), "Unseen cards")
        frame.put(ranks, panels.unseen(position.shoe, ranks.height))
        below = Box(0, y + 7 + half, width, body.height - 7 - half)
        panels.tie_panel(frame, below, outlook, self.adviser.tie_history(position))
        right = Box(width, y, body.width - width, body.height)
        if not self._shows_rounds:
            needed = len(outlook.table.bets) + 3
            height = needed if needed + 5 <= body.height else body.height
            name = (
                f"Bets, with Kelly stakes for a bankroll of {format_amount(outlook.bankroll or 0)}"
            )
            inside = frame.panel(right._replace(height=height), name)
            self._draw_list(frame, inside, outlook, rounds=False)
            right = right._replace(y=y + height, height=body.height - height)
        if right.height:
            self._draw_list(frame, frame.panel(right, "Rounds"), outlook, rounds=True)

    @property
    def _shows_rounds(self) -> bool:
        return self._lists_rounds or self.keypad.question == "fix"

    def _draw_list(self, frame: Frame, box: Box, outlook: Outlook, *, rounds: bool) -> None:
        """Under a heading, in two columns if one is too short, and scrolled if both are."""
        each = max(box.height - 1, 2)
        count = len(outlook.table.bets)
        rows = lists.round_rows(outlook.position) if rounds else []
        columns = 2 if box.width >= 76 and (len(rows) if rounds else count) > each else 1
        width, room = min((box.width + 2) // columns - 2, _WIDEST_LIST), each * columns
        if rounds:
            heading = Text("  #  Cards as entered  Result", "bold")
        else:
            heading, rows = lists.bet_heading(outlook, width), lists.bet_rows(outlook, width, room)
        if len(rows) > room:
            first = self._scroll = min(self._scroll, len(rows) - room + 1)
            more = Text(f"↑↓ {first + 1} to {first + room - 1} of {len(rows)}", "dim")
            rows = [*rows[first : first + room - 1], more]
        for column in range(columns):
            place = box._replace(x=box.x + column * (width + 2), width=width)
            frame.put(place, [heading, *rows[column * each : (column + 1) * each]])

    def _hands(self, outlook: Outlook, *, large: bool) -> list[Text]:
        position, last = outlook.position, outlook.position.just_finished
        caption, shown, due = Text(), position.hands, position.hands.next_card
        if outlook.chances:
            chances = wording.chances_text(outlook.chances)
            caption = Text(f"This round: {chances}" if large else f"Now: {chances}")
        elif last and not position.in_round:
            caption = panels.result(last.number, wording.result_text(last), last.winner)
            # An arrow on the finished hands would read as their winner.
            shown, due = last.hands, None
            caption.append("" if self.session.any_order else " ▶ next: Player", "not bold default")
        if self.session.any_order:
            cards = Text(" ").join(Text.assemble("[", panels.face(c), "]") for c in position.loose)
            return [Text("▶ ANY ORDER: the cards, then Enter", "bold reverse"), cards, caption]
        return panels.hands(shown, due, caption, large=large)

    def _message(self, outlook: Outlook) -> tuple[str, str]:
        keypad, position = self.keypad, outlook.position
        if keypad.question:
            typed = f" {keypad.answer}▏" if keypad.question in ("join", "fix") else ""
            words = f"{keypad.message} {QUESTIONS[keypad.question]}{typed}".strip()
            return words, panels.REFUSAL if keypad.refused else "bold reverse"
        if keypad.refused:
            return keypad.message, panels.REFUSAL
        if outlook.standing and outlook.standing.error:
            return f"{keypad.message} {outlook.standing.error}".strip(), "bold red"
        if said := keypad.message or wording.notice(position):
            return said, "yellow"
        if position.last_link is None:
            return "Enter the burn or the first card. 1 is an ace, 0 any ten-value card.", "dim"
        return "", ""
