"""Accept entries, save them in the journal, and confirm them to the user."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple

from advisor.errors import AdvisorError, UsageError
from advisor.game.entries import CORRECTIONS, Entry, parse_entry, winners_of
from advisor.game.position import Changes, Position, Stakes, changes
from advisor.game.rules import WINNERS
from advisor.game.stakes import refusal
from advisor.game.tracker import Tracker
from advisor.live.journals import JournalWriter
from advisor.live.outlook import Adviser
from advisor.live.wording import cards_text, result_text
from advisor.pricing.summary import stakes_text
from advisor.text import counted, listed, quoted

EntryMode = Literal["dealing order", "any order", "winners only"]


class Entered(NamedTuple):
    entry: Entry
    before: Position
    after: Position

    @property
    def changes(self) -> Changes:
        """What this entry changed, if it is a correction."""
        return changes(self.before, self.after, self.entry)


@dataclass
class Scorekeeper:
    """A tracker with its journal. Every entry goes through it."""

    tracker: Tracker
    journal: JournalWriter | None = None
    chosen_mode: EntryMode = "dealing order"
    adviser: Adviser | None = None  # whose advice `take` stakes

    @property
    def position(self) -> Position:
        return self.tracker.position

    @property
    def mode(self) -> EntryMode:
        """A round is finished in the mode in which it was begun."""
        if self.position.in_round:
            return "any order" if self.position.loose else "dealing order"
        return self.chosen_mode

    def choose_mode(self, mode: EntryMode) -> None:
        self.chosen_mode = mode
        if self.journal:
            settings = {key: text for key, text in self.journal.settings.items() if key != "mode"}
            with suppress(AdvisorError):  # the next entry will report a full disk
                self.journal.save_settings(settings | mode_setting(mode))

    def enter(self, *items: str) -> list[Entered]:
        """Enter all the items or none, since one missing card would misplace every later one.

        Raises AdvisorError, having changed nothing, if an item is refused or cannot be saved.
        """
        trial, entered, steps = self._tried(items)
        if self.journal and steps:
            self.journal.record(steps)
        self.tracker = trial
        return entered

    def preview(self, item: str) -> Entered:
        """The effect that entering this item would have, without entering it."""
        return self._tried([item])[1][0]

    def take_warning(self) -> str | None:
        return self.journal.take_warning() if self.journal else None

    def journal_news(self) -> str | None:
        """Check the journal's file between entries, and return any warning or error."""
        try:
            if self.journal:
                self.journal.check_file()
        except AdvisorError as error:
            return str(error)
        return self.take_warning()

    def _tried(self, items: Sequence[str]) -> tuple[Tracker, list[Entered], list[Entry]]:
        trial, entered, steps = replace(self, tracker=self.tracker.copy()), [], []
        for done, item in enumerate(items, 1):
            try:
                before, entry = trial.position, trial._read(item)
                for step in trial._steps_of(entry):
                    trial.tracker.enter(step)
                    steps.append(step)
            except UsageError as error:
                if len(items) == 1:
                    raise
                raise UsageError(f"Nothing taken. Item {done} of {len(items)}: {error}") from None
            entered.append(Entered(entry, before, trial.position))
        return trial.tracker, entered, steps

    def _steps_of(self, entry: Entry) -> list[Entry]:
        """What the tracker and the journal get for this entry."""
        if entry.kind == "result":
            return [Entry("result", winners=(winner,)) for winner in entry.winners]
        if entry.kind == "restart" and not (self.adviser and self.adviser.followed.follower):
            raise UsageError("No strategy is followed. Start with --strategy, as in martingale.")
        if entry.kind == "take" and self.adviser:
            return stakes_changed(
                self.position.coming_stakes, self.adviser.advised_stakes(self.position)
            )
        return [] if entry.kind == "show" else [entry]

    def _read(self, item: str) -> Entry:
        if self.mode != "winners only":
            return parse_entry(item, any_order=self.mode == "any order")
        if board := winners_of(item[0] if item.lower() in WINNERS else item):
            return Entry("result", winners=board)
        entry = parse_entry(item)
        if entry.kind == "card":
            raise UsageError(f"{quoted(item)} is a card, and only winners are kept: B, P or T.")
        return entry


def stakes_changed(placed: Stakes, wanted: Stakes) -> list[Entry]:
    """The entries that replace the stakes placed on a round by those wanted."""
    stakes = {**dict.fromkeys(placed, 0), **wanted}
    return [
        Entry("bet", bet=b, stake=stake) for b, stake in stakes.items() if stake != placed.get(b)
    ]


def mode_setting(mode: EntryMode) -> dict[str, str]:
    """The setting that a journal saves so that winners-only mode is resumed."""
    return {"mode": mode} if mode == "winners only" else {}


# --- The confirmation of an accepted entry, shared by line mode and the screen

STAKING_KINDS = ("bet", "repeat", "double", "take")


def receipts_for(entered: Sequence[Entered]) -> list[str]:
    """The receipts of these entries. Of consecutive stakes, the last receipt covers them all."""
    following = [*entered[1:], None]
    told = [
        receipt(step)
        for step, then in zip(entered, following, strict=False)
        if not (step.entry.bet and then and then.entry.bet)
    ]
    return [words for words in told if words]


def receipt(entered: Entered) -> str:
    entry, before, after = entered
    if entry.kind in STAKING_KINDS:
        return _stakes_receipt(after, after.coming_round)
    if entry.bet:
        return f"Corrected. {_stakes_receipt(after, entry.number)}"
    if entry.kind in CORRECTIONS:
        return f"Corrected. {changes_text(entered)}"
    if entry.kind == "restart":
        return f"The strategy starts afresh in round {after.coming_round}. Your own money stays."
    if entry.kind == "new" and before.coming_stakes:
        return "Your stakes on a round that was never dealt are taken off."
    if (
        entry.kind in ("missed", "end")
        and after.stakes.get(before.number)
        and not after.just_finished
    ):
        return f"Your stakes on round {before.number} wait until a fix gives its winner or cards."
    return ""


def _stakes_receipt(position: Position, number: int) -> str:
    stakes = position.stakes.get(number, {})
    words = f"Round {number}: you stake {stakes_text(position.table, stakes) or 'nothing'}."
    if position.in_round and number > position.number:
        words += f" Round {position.number} is still being dealt."
    if stakes and (outside := refusal(position.table, stakes, number)):
        words += f" Kept as entered, but: {outside}"
    return words


def changes_text(entered: Entered) -> str:
    return " ".join(_change_sentences(entered))


def _change_sentences(entered: Entered) -> Iterator[str]:
    (entry, before, after), changes = entered, entered.changes
    now = next((seen for seen in after.rounds if seen.number == changes.round), None)
    if now and (entry.kind != "delete" or entry.place):
        yield f"Round {now.number}: {result_text(now)}."
    if changes.renumbered_by:
        way = "up" if changes.renumbered_by > 0 else "down"
        yield f"Later rounds have their numbers moved {way} by one."
    if changes.later_rounds:
        yield f"Later cards fall differently in {_rounds_text(changes.later_rounds)}."
    elif not changes.renumbered_by:
        yield "No later round changed."
    if changes.winners:
        yield f"The winner changed in {_rounds_text(changes.winners)}."
    if changes.moved_stakes:
        yield f"Your stakes changed in {_rounds_text(changes.moved_stakes)}."
    yield f"Dropped: {cards_text(changes.dropped)}." if changes.dropped else "No card dropped."
    if changes.instead:
        yield f"If the dropped cards began the next round, undo and enter: {changes.instead}"
    elif after.in_round and (changes.later_rounds or not before.in_round):
        cards = counted(len(after.hands.dealt + after.loose), "card")
        yield f"Round {after.number} has {cards} so far."


def _rounds_text(numbers: Sequence[int]) -> str:
    """As in "rounds 2 to 5, 7 and 8"."""
    parts = []
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in group]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return f"round{'' if len(numbers) == 1 else 's'} {listed(parts)}"
