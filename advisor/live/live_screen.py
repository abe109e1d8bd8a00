"""The live screen: its lists, its layout and its input."""

from collections.abc import Sequence

from rich.text import Text

from advisor.errors import UsageError
from advisor.game.entries import Entry
from advisor.game.money import format_amount
from advisor.game.position import Position, Stakes, cards_entered, rounds_entered
from advisor.game.rounds import SeenRound
from advisor.game.rules import WINNERS, Round
from advisor.live import keys, panels, wording
from advisor.live.app import Box, Frame, fitted
from advisor.live.keypad import Keypad, RoundEditor, RoundPicker, initials, listed_rounds
from advisor.live.outlook import Adviser, Outlook
from advisor.live.scorekeeper import Scorekeeper, changes_text
from advisor.pricing.summary import percent

# --- The live screen's two lists: bets with their prices, and this shoe's rounds

_FIGURES_WIDTH = 24


def bet_heading(outlook: Outlook, width: int) -> Text:
    name = "Next round" if outlook.position.betting_open else "Provisional"
    figures = f"{'Chance':>7}{'Edge':>9}{'Stake':>8}"
    return Text(fitted(name, width - _FIGURES_WIDTH) + figures, "bold")


def bet_rows(outlook: Outlook, width: int, room: int) -> list[Text]:
    """The bets in the table's order if all fit; otherwise the main three, then the best."""
    if outlook.prices is None:
        return []
    prices, stakes = outlook.prices.bets, outlook.advice.stakes if outlook.advice else {}
    order = list(prices)
    if len(order) > room:
        order.sort(key=lambda bet: (0, 0.0) if bet in WINNERS else (1, -prices[bet].ev))
    rows = []
    for bet in order:
        price, alerted = prices[bet], bet in outlook.alerts
        name = f"{'★' if alerted else ''}{outlook.table.bets[bet].name}"
        stake = format_amount(stakes[bet]) if bet in stakes else "–"
        style = "bold green" if alerted else "" if outlook.position.betting_open else "dim"
        figures = f"{price.win_probability:7.2%} {percent(price.ev):>8} {stake:>7}"
        rows.append(Text(fitted(name, width - _FIGURES_WIDTH) + figures, style))
    return rows


ROUND_HEADING = f"  # {'Player':<9} {'Banker':<8} {'Won':<6} Yours"


def round_rows(position: Position) -> dict[int, Text]:
    """The rows of rounds by number, latest first: the hands, the winner and the user's stakes."""
    finished = {seen.number: seen for seen in position.rounds}
    entered, rows = rounds_entered(position), {}
    for number in listed_rounds(position):
        seen = finished.get(number)
        if number == 0:
            cards = f"burn {wording.cards_text(cards_entered(position, 0))}"
        else:
            cards = _cards_cell(entered[number], seen.hands if seen else None)
        row = rows[number] = Text(f"{number:>3} {cards:<18} ")
        row.append(f"{_result_cell(seen):<6} ", panels.COLOURS[seen.winner] if seen else None)
        row.append(_stakes_cell(position.stakes.get(number, {})), "yellow")
        row.rstrip()
    return rows


def _cards_cell(entries: Sequence[Entry], hands: Round | None) -> str:
    cards = [card for entry in entries for card in entry.cards]
    if entries[-1].kind == "card":
        hands = hands or Round.of(cards)
        return f"{wording.cards_text(hands.player):<9} {wording.cards_text(hands.banker)}"
    if cards:
        return f"({wording.cards_text(cards)})"
    return "not seen" if entries[-1].kind == "missed" else f"{'–':<9} –"


def _result_cell(seen: SeenRound | None) -> str:
    if seen is None:
        return ""
    if not seen.hands.player:
        return seen.winner.title()
    low, high = sorted(seen.hands.outcome[:2])
    return f"{seen.winner[0].upper()} {high}–{low}"


def _stakes_cell(stakes: Stakes) -> str:
    return " ".join(f"{initials(bet).upper()} {format_amount(s)}" for bet, s in stakes.items())


# --- The layout and input handling of the live screen

_CARD_HINTS = (("0-9 ATJQK", "card"),)
_WINNER_HINTS = (("b", "Banker"), ("p", "Player"), ("t", "Tie"), ("w", "cards"))
_NOT_WITH_WINNERS = ("burn", "face down", "winners", "order")
_WIDEST_LIST = 48
_LEGEND_ROWS = 2


class LiveScreen:
    def __init__(
        self, keeper: Scorekeeper, adviser: Adviser, *, bell: bool = False, note: str = ""
    ) -> None:
        self.keeper, self.adviser, self.keypad = keeper, adviser, Keypad(keeper, note)
        self.finished = self.rings = self._lists_rounds = False
        self._bell, self._scroll, self._help = bell, 0, keys.HelpScreen(keys.LIVE_HELP)
        self._alerted: tuple[int, int] | None = None

    def press(self, key: str) -> None:
        action, was_editing = keys.action_of(keys.LIVE, key), self._editing
        if action == "quit":
            self.finished = True
        elif self._help.is_open:
            self._help.press(key)
        elif action == "help":
            self._help.open()
        elif key in keys.SCROLLS and not was_editing:
            self._scroll = max(self._scroll + keys.SCROLLS[key], 0)
        elif action == "list" and not self.keypad.prompt:
            self._lists_rounds, self._scroll = not self._lists_rounds, 0
        else:
            self.keypad.press(key)
            if bool(was_editing) != bool(self._editing):
                self._scroll = 0

    def paste(self, text: str) -> None:
        self._help.is_open = False
        self.keypad.paste(text)

    def point(self, target: str, *, clicked: bool) -> None:
        """Only the listed rounds can be clicked."""
        if clicked:
            self.keypad.edit_round(int(target))

    def watch(self) -> bool:
        return self.keypad.check_journal()

    @property
    def _editing(self) -> RoundPicker | RoundEditor | None:
        prompt = self.keypad.prompt
        return prompt if isinstance(prompt, RoundPicker | RoundEditor) else None

    def draw(self, frame: Frame) -> None:
        if self._help.is_open:
            self.rings = False
            self._help.draw(frame)
            return
        position = self.keeper.position
        outlook = self.adviser.outlook(position)
        alerted = (position.shoe_index, position.number) if outlook.tie_alert else None
        self.rings = self._bell and alerted not in (None, self._alerted)
        self._alerted = alerted
        bar = panels.depth_bar(position, 20 if frame.roomy else 0).strip()
        panels.draw_title(
            frame, position, outlook.balance, f"{position.shoe.unseen} unseen · {bar}"
        )
        panels.draw_banner(frame, outlook)
        legend = keys.legend(self._hints(), frame.width)[:_LEGEND_ROWS]
        message_row = bottom = frame.height - _LEGEND_ROWS - 1
        frame.put(Box(0, message_row + 1, frame.width, _LEGEND_ROWS), legend)
        if frame.height >= 23:
            bottom -= panels.ROADS_HEIGHT
            panels.draw_roads(frame, bottom, position)
        top, status = 4 if frame.roomy else 3, self._status(outlook, frame.width - 1)
        frame.put(Box(1, top, frame.width - 1, len(status)), status)
        body = Box(0, top + len(status), frame.width, bottom - top - len(status))
        (self._draw_roomy if frame.roomy else self._draw_compact)(frame, body, outlook)
        frame.message(message_row, *self._message(outlook))

    def _hints(self) -> Sequence[tuple[str, str]]:
        if isinstance(editor := self._editing, RoundEditor):
            return keys.WINNER_EDITOR_HINTS if editor.by_winner else keys.CARD_EDITOR_HINTS
        if self._editing:
            return keys.PICKER_HINTS
        if self.keeper.mode == "winners only":
            useful = [command for command in keys.LIVE if command.action not in _NOT_WITH_WINNERS]
            return (*_WINNER_HINTS, *keys.hints(useful))
        return (*_CARD_HINTS, *keys.hints(keys.LIVE))

    def _status(self, outlook: Outlook, width: int) -> list[Text]:
        """The same number of lines all evening, so that nothing below them moves."""
        lines = [Text("You: no stakes yet.", "dim")]
        if outlook.own:
            lines = [Text(wording.own_text(outlook.position, outlook.own), "bold yellow")]
        if outlook.standing:
            words = wording.standing_text(outlook.table, outlook.standing, "! restarts", width)
            lines.append(Text(words, "magenta"))
        if outlook.count:
            lines.append(Text(wording.count_text(outlook, outlook.count), "cyan"))
        return lines

    def _draw_compact(self, frame: Frame, body: Box, outlook: Outlook) -> None:
        position, width = outlook.position, 43
        left = self._hands(outlook, large=False)
        if self.keeper.mode == "winners only":  # there are no cards to show
            left += [Text(ROUND_HEADING, "bold"), *round_rows(position).values()]
        else:
            if body.height != 8:  # at that height, omitting the heading lets the tie's chart fit
                left.append(Text("─ Unseen cards ".ljust(width, "─"), "dim"))
            left += panels.unseen_lines(position.shoe, 2)
            history = self.adviser.tie_history(position)
            left += panels.tie_lines(outlook, history, width, min(body.height - len(left), 5))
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
        frame.put(ranks, panels.unseen_lines(position.shoe, ranks.height))
        below = Box(0, y + 7 + half, width, body.height - 7 - half)
        panels.draw_tie_panel(frame, below, outlook, self.adviser.tie_history(position))
        right = Box(width, y, body.width - width, body.height)
        if not self._shows_rounds:
            needed = len(outlook.table.bets) + 3
            height = needed if needed + 5 <= body.height else body.height
            inside = frame.panel(right._replace(height=height), "Bets, with Kelly stakes")
            self._draw_list(frame, inside, outlook, rounds=False)
            right = right._replace(y=y + height, height=body.height - height)
        if right.height:
            self._draw_list(frame, frame.panel(right, "Rounds"), outlook, rounds=True)

    @property
    def _shows_rounds(self) -> bool:
        return self._lists_rounds or self._editing is not None

    def _draw_list(self, frame: Frame, box: Box, outlook: Outlook, *, rounds: bool) -> None:
        """Draw a list: in two columns if one is too short, and scrolled if both are."""
        per_column = max(box.height - 1, 2)
        by_number = round_rows(outlook.position) if rounds else {}
        count = len(by_number if rounds else outlook.table.bets)
        columns = 2 if box.width >= 76 and count > per_column else 1
        width, room = min((box.width + 2) // columns - 2, _WIDEST_LIST), per_column * columns
        if rounds:
            heading, rows = Text(ROUND_HEADING, "bold"), list(by_number.values())
        else:
            heading, rows = bet_heading(outlook, width), bet_rows(outlook, width, room)
        numbers = list(by_number)
        if self._editing and self._editing.number in by_number:
            picked = numbers.index(self._editing.number)
            rows[picked] = Text(f"▶{rows[picked].plain[1:]}".ljust(width), "bold reverse")
            self._scroll = min(max(self._scroll, picked - room + 2), picked)
        if len(rows) > room:
            first = self._scroll = min(self._scroll, len(rows) - room + 1)
            more = Text(f"↑↓ {first + 1} to {first + room - 1} of {len(rows)}", "dim")
            rows, numbers = [*rows[first : first + room - 1], more], numbers[first:][: room - 1]
        for column in range(columns):
            place = box._replace(x=box.x + column * (width + 2), width=width)
            shown = slice(column * per_column, (column + 1) * per_column)
            frame.put(place, [heading, *rows[shown]])
            for y, number in enumerate(numbers[shown], box.y + 1):
                frame.target(place._replace(y=y, height=1), str(number))

    def _hands(self, outlook: Outlook, *, large: bool) -> list[Text]:
        if isinstance(editor := self._editing, RoundEditor):
            return _edited(editor, large=large)
        position, last = outlook.position, outlook.position.just_finished
        caption, shown, due = Text(), position.hands, position.hands.next_card
        if outlook.chances:
            chances = wording.chances_text(outlook.chances)
            caption = Text(f"This round: {chances}" if large else f"Now: {chances}")
        elif last and not position.in_round:
            caption = panels.result_line(last)
            if last.hands.player:  # an arrow on the finished hands would read as their winner
                shown, due = last.hands, None
        if self.keeper.mode == "winners only":
            note = Text("No cards are counted, so no price moves.", "dim")
            return [Text("WINNERS ONLY: b, p or t for each round", "bold reverse"), note, caption]
        if self.keeper.mode == "any order":
            cards = Text(" ").join(
                Text.assemble("[", panels.card_face(c), "]") for c in position.loose
            )
            return [Text("▶ ANY ORDER: the cards, then Enter", "bold reverse"), cards, caption]
        return panels.hand_lines(shown, due, caption, large=large)

    def _message(self, outlook: Outlook) -> tuple[str, str]:
        keypad, position = self.keypad, outlook.position
        if keypad.prompt:
            words = f"{keypad.message} {keypad.prompt.words()}".strip()
            if keypad.refused:
                return words, panels.REFUSAL
            return self._preview_text() or words, "bold reverse"
        if keypad.refused:
            return keypad.message, panels.REFUSAL
        if outlook.standing and outlook.standing.error:
            return f"{keypad.message} {outlook.standing.error}".strip(), "bold red"
        if warnings := list(wording.warnings(outlook)):
            return " ".join([keypad.message, *warnings]).strip(), "bold reverse yellow"
        if said := keypad.message or " ".join(wording.notices(outlook)):
            return said, "yellow"
        if position.last_link is None and self.keeper.mode == "winners only":
            return "Enter each round's winner, or press g to take the board so far.", "dim"
        if position.last_link is None:
            return "Enter the burn or the first card. 1 is an ace, 0 any ten-value card.", "dim"
        return "", ""

    def _preview_text(self) -> str:
        """A preview of what saving the edited round would change."""
        editor = self._editing
        if not (isinstance(editor, RoundEditor) and editor.item):
            return ""
        try:
            trial = self.keeper.preview(editor.item)
        except UsageError as error:
            return f"Not yet: {error}"
        return f"With Enter: {changes_text(trial)}"


def _edited(editor: RoundEditor, *, large: bool) -> list[Text]:
    """The editor's lines: the hands that the cards now make, above the cards and the cursor."""
    name = f"{'New round' if editor.inserting else 'Round'} {editor.number}"
    if editor.by_winner:
        return [Text(f"{name}: who won?", "bold reverse"), Text(), Text()]
    cards = [str(card) for card in editor.cards]
    before, after = " ".join(cards[: editor.cursor]), " ".join(cards[editor.cursor :])
    label = f"{name} as dealt: " if editor.number else "The burn card: "
    line = Text.assemble((label, "bold"), before, ("│", "bold reverse yellow"), after)
    hands = Round.of(editor.cards if editor.number else ())
    return panels.hand_lines(hands, None, line, large=large)
