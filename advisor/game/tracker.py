"""Track a live shoe: apply entries to a position, with undo and redo."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby
from typing import Self

from advisor.errors import UsageError
from advisor.game.cards import TEN, Card
from advisor.game.entries import CORRECTIONS, Entry
from advisor.game.money import MAX_STAKE
from advisor.game.position import (
    FOR_THE_COMING_ROUND,
    Position,
    ShoeRecord,
    Stakes,
    corrected,
    possible_winners,
)
from advisor.game.rounds import SeenRound
from advisor.game.rules import (
    FEWEST_CARDS,
    OUTCOME_AFTER,
    OUTCOMES,
    ROUND_CARDS,
    Round,
    Winner,
    cards_burnt,
)
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.text import counted

# --- What each entry does to a position
#
# Consecutive entries are applied to one mutable `_Deal`, and only the final state becomes a
# `Position`. This lets a journal of hundreds of shoes open quickly.

# These entries need a complete `Position` before them, so they are applied one at a time.
_APPLIED_SINGLY = frozenset(("new", "repeat", "double", "join", *CORRECTIONS))
# Indexed by Player's two-card total, Banker's, and the fifth card's value. The sixth card never
# changes the size of a hand.
_OUTCOME_BY_FIFTH = OUTCOME_AFTER[..., 0].tolist()
_WRONG_MODE = "This round was begun in the other entry mode. Finish it, or undo."


def apply_entries(position: Position, entries: Sequence[Entry]) -> Position:
    """The position after these entries. Raises UsageError if one of them is impossible."""
    for singly, run in groupby(entries, lambda entry: entry.kind in _APPLIED_SINGLY):
        if singly:
            for entry in run:
                position = _apply_one(position, entry)
        else:
            position = _Deal(position).take(list(run))
    return position


def _apply_one(position: Position, entry: Entry) -> Position:
    if entry.kind == "new":
        stakes = {n: staked for n, staked in position.stakes.items() if n < position.coming_round}
        ended = ShoeRecord(position.rounds, stakes, position.restarted_at)
        return Position.fresh(position.table, (*position.earlier_shoes, ended))
    if entry.kind in CORRECTIONS:
        return _replay_shoe(position, corrected(position, entry))
    if entry.kind == "join":
        return _Deal(position).take(_joining(position, entry))
    return _Deal(position).take(_staking_again(position, double=entry.kind == "double"))


def _bets(stakes: Stakes, times: int = 1) -> list[Entry]:
    return [Entry("bet", bet=bet, stake=stake * times) for bet, stake in stakes.items()]


def _joining(position: Position, join: Entry) -> list[Entry]:
    """The entries for joining a shoe midway. Pending stakes move to the joined round.

    A "board" entry stands on each side of the board's rounds, so that corrections keep them joined.
    """
    board = [Entry("result", winners=(winner,)) for winner in join.winners]
    gap = [Entry("board"), *board, Entry("board")] if board else [join]
    return [*_bets(position.coming_stakes, 0), *gap, *_bets(position.coming_stakes)]


def _staking_again(position: Position, *, double: bool) -> list[Entry]:
    waiting = position.coming_stakes
    stakes = waiting if double and waiting else position.last_stakes
    if not stakes:
        raise UsageError(f"There is no stake to {'double' if double else 'repeat'} yet. Enter one.")
    if double and 2 * max(stakes.values()) > MAX_STAKE * 100:
        raise UsageError(f"A stake can be {MAX_STAKE:,} at most.")
    others = {bet: stake for bet, stake in waiting.items() if bet not in stakes}
    return [*_bets(others, 0), *_bets(stakes, 2 if double else 1)]


def _replay_shoe(position: Position, entries: list[Entry]) -> Position:
    start = Position.fresh(position.table, position.earlier_shoes)
    try:
        return _Deal(start).take(entries)
    except UsageError:
        pass  # Replay entry by entry below, to name the failing round.
    for entry in entries:
        try:
            start = _Deal(start).take([entry])
        except UsageError as error:
            raise UsageError(f"That correction fails in round {start.number}: {error}") from None
    return start


class _Deal:
    """A mutable position, with the same attributes as `Position`."""

    def __init__(self, start: Position) -> None:
        self.start, self.number, self.link = start, start.number, start.last_link
        self.dealt, self.loose, self.shown = list(start.hands.dealt), start.loose, start.shown
        self.face_down, self.missed = start.face_down, start.missed
        self.rounds, self.stakes = list(start.rounds), dict(start.stakes)
        self.restarted_at, self._on_board = start.restarted_at, False

    def take(self, entries: Sequence[Entry]) -> Position:
        seen: list[Card] = []
        shoe, reshuffles = self.start.shoe, self.start.table.reshuffles
        for entry in entries:
            number = self.number
            if entry.kind == "card":
                self._deal(entry.cards[0])
            elif entry.kind == "bet":
                number = self._stake(entry)
            elif entry.kind == "restart":
                number = self.restarted_at = self._coming_round(entry)
            else:
                self._take_other(entry)
            seen += entry.cards
            self.link = (number, entry, self.link)
            if reshuffles and not (self.dealt or self.loose):
                shoe.without(seen)  # refuses a round that a full shoe cannot deal
                shoe, seen, self.face_down, self.missed = Shoe(shoe.decks), [], 0, 0
        position = replace(
            self.start,
            shoe=shoe.without(seen),
            number=self.number,
            hands=Round.of(self.dealt),
            loose=self.loose,
            shown=self.shown,
            face_down=self.face_down,
            missed=self.missed,
            rounds=tuple(self.rounds),
            stakes=self.stakes,
            restarted_at=self.restarted_at,
            last_link=self.link,
        )
        if position.most_left < 0:
            left = counted(self.start.most_left, "card")
            raise UsageError(f"The shoe has {left} left. Undo, or start a new shoe.")
        return position

    def _take_other(self, entry: Entry) -> None:
        match entry.kind:
            case "seen":
                self._see(entry.cards[0])
            case "?":
                self.face_down += 1
            case "burn":
                self._burn(entry.cards[0])
            case "board":
                self._on_board = not self._on_board
            case "missed":
                self._skip(1)
            case "result":
                self._record_winner(entry.winners[0])
            case "join":
                if entry.number <= self.number:
                    raise UsageError(f"This is already round {self.number}. Join at a later one.")
                self._skip(entry.number - self.number)
            case _:
                self._end_any_order(entry.kind)

    def _deal(self, card: Card) -> None:
        if self.loose:
            raise UsageError(_WRONG_MODE)
        dealt = self.dealt
        dealt.append(card)
        if len(dealt) < FEWEST_CARDS:
            return
        player, banker = dealt[0].value + dealt[2].value, dealt[1].value + dealt[3].value
        fifth = dealt[4].value if len(dealt) > FEWEST_CARDS else 0
        outcome = OUTCOMES[_OUTCOME_BY_FIFTH[player % 10][banker % 10][fifth]]
        if len(dealt) == outcome.player_cards + outcome.banker_cards:
            hands = Round(
                tuple(dealt[::2][: outcome.player_cards]),
                (dealt[1], dealt[3], card)[: outcome.banker_cards],
            )
            self._finish(hands)
            self.number, self.dealt, self.shown = self.number + 1, [], ()

    def _finish(self, hands: Round, winner: Winner = "tie") -> None:
        place = self.start.shoe_index, self.number
        self.rounds.append(SeenRound(*place, hands, self.shown, winner, self._on_board))

    def _see(self, card: Card) -> None:
        if self.dealt:
            raise UsageError(_WRONG_MODE)
        if len(self.loose) == ROUND_CARDS:
            raise UsageError("A round has six cards at most. Say who won, or undo.")
        self.loose += (card,)

    def _coming_round(self, entry: Entry) -> int:
        """The round that a stake or a restart is for: the first that has not begun.

        A correction can shift the cards so that the entry falls inside the round that it was for,
        which `entry.number` then names. It stays on that round.
        """
        too_late = (self.dealt or self.loose) and entry.number != self.number
        return self.number + 1 if too_late else self.number

    def _stake(self, entry: Entry) -> int:
        """Record a stake, and return its round."""
        self.start.table.bet(entry.bet)
        number = self._coming_round(entry)
        stakes = {**self.stakes.get(number, {}), entry.bet: entry.stake}
        if not entry.stake:
            del stakes[entry.bet]
        self.stakes[number] = stakes
        return number

    def _burn(self, card: Card) -> None:
        discarded, link = 0, self.link
        while link:
            _, earlier, link = link
            if earlier.kind == "?":
                discarded += 1
            elif earlier.kind not in FOR_THE_COMING_ROUND:
                raise UsageError(
                    "The burn comes once, before the first round. Start a new shoe first, "
                    "or enter a card discarded face down."
                )
        self.shown, self.face_down = (card,), discarded + cards_burnt(card.value)

    def _skip(self, rounds: int) -> None:
        """Skip rounds that were missed. Any cards already entered still count as seen."""
        begun = (*self.dealt, *self.loose)
        self.dealt, self.loose, self.shown = [], (), self.shown + begun
        self.face_down += FEWEST_CARDS * rounds - min(len(begun), FEWEST_CARDS)
        self.number += rounds
        self.missed += rounds

    def _record_winner(self, winner: Winner) -> None:
        """Finish a round by its winner. Its cards count as seen from the next round on."""
        self._finish(Round(), winner)
        self.shown = ()
        self._skip(1)

    def _end_any_order(self, word: str) -> None:
        if not self.loose:
            alone = "" if word == "end" else f", or write: result {word}"
            raise UsageError(
                f"{word!r} ends a round entered in any order. Enter its cards first{alone}."
            )
        winners = possible_winners(self.loose)
        possible = [winner for winner in winners if word in (winner, "end")]
        if not possible:
            result = "a whole round" if word == "end" or not winners else f"a {word} result"
            raise UsageError(f"No order of these cards makes {result}. Check them, or undo.")
        if len(possible) == 1:
            self._record_winner(possible[0])
        else:
            self._skip(1)
        self.missed -= 1  # all of its cards were seen


# --- Undo and redo, to any depth

_NOT_STEPS = frozenset(("show", "undo", "redo", "suit"))
# Undo replays from the last checkpoint. One is saved after these entries, which are slow to replay.
_CHECKPOINT_AFTER = frozenset(("new", *CORRECTIONS))


class RefusedEntryError(UsageError):
    """One entry of a sequence is impossible. `index` is its position in the sequence."""

    def __init__(self, index: int, reason: UsageError) -> None:
        super().__init__(str(reason))
        self.index = index


class Tracker:
    def __init__(self, table: Table) -> None:
        self.position = Position.fresh(table)
        self._steps: list[Entry] = []  # those past `_done` have been undone
        self._done = 0
        self._checkpoints = [(0, self.position)]  # each with the number of steps done

    @classmethod
    def replayed(cls, table: Table, entries: Iterable[Entry]) -> Self:
        """A tracker with all these entries applied, skipping those that were undone."""
        tracker = cls(table)
        sources: list[int] = []
        for index, entry in enumerate(entries):
            if entry.kind == "show":
                continue
            try:
                done, step = tracker._move(entry)
            except UsageError as error:
                raise RefusedEntryError(index, error) from None
            tracker._done = done
            if step:
                tracker._steps[done - 1 :] = [step]
                sources[done - 1 :] = [index]
        tracker._deal_steps(sources)
        return tracker

    @property
    def last_entry(self) -> Entry | None:
        """The entry that undo would take back."""
        return self._steps[self._done - 1] if self._done else None

    def copy(self) -> Self:
        duplicate = copy(self)
        duplicate._steps, duplicate._checkpoints = list(self._steps), list(self._checkpoints)
        return duplicate

    def enter(self, entry: Entry) -> None:
        """Apply one entry. If it is impossible, raise UsageError and change nothing."""
        if entry.kind == "show":
            return
        done, step = self._move(entry)
        if entry.kind == "undo":
            position = self._position_after(done)
        else:
            position = apply_entries(
                self._position_after(done - 1), [step or self._steps[done - 1]]
            )
        if step:
            self._steps[done - 1 :] = [step]
        self._arrive(done, position)

    def _move(self, entry: Entry) -> tuple[int, Entry | None]:
        """The number of steps done after this entry, and the new last step if it makes one."""
        if entry.kind not in _NOT_STEPS:
            return self._done + 1, entry
        if entry.kind == "suit":
            # A suit replaces its card's step, so that one undo removes both.
            return self._done, self._with_suit(entry.number)
        done = self._done + (1 if entry.kind == "redo" else -1)
        if not 0 <= done <= len(self._steps):
            raise UsageError(f"There is nothing to {entry.kind}.")
        return done, None

    def _with_suit(self, suit: int) -> Entry:
        last = self.last_entry
        if last is None or last.kind not in ("card", "seen", "burn"):
            raise UsageError("A suit follows its card. Enter the card first.")
        return last._replace(cards=(Card(last.cards[0].rank or TEN, suit),))

    def _position_after(self, steps: int) -> Position:
        if steps == self._done:
            return self.position
        first, start = next(kept for kept in reversed(self._checkpoints) if kept[0] <= steps)
        return apply_entries(start, self._steps[first:steps])

    def _arrive(self, done: int, position: Position) -> None:
        self._done, self.position = done, position
        while self._checkpoints[-1][0] > done:
            self._checkpoints.pop()
        if self._checkpoints[-1][0] < done and self._steps[done - 1].kind in _CHECKPOINT_AFTER:
            self._checkpoints.append((done, position))

    def _deal_steps(self, sources: list[int]) -> None:
        """Compute the position from the steps. `sources` gives each step's index, for errors."""
        steps, first = self._steps[: self._done], 0
        stops = [done for done, step in enumerate(steps, 1) if step.kind in _CHECKPOINT_AFTER]
        for stop in (*stops, len(steps)):
            try:
                self._arrive(stop, apply_entries(self.position, steps[first:stop]))
            except UsageError:
                for at in range(first, stop):
                    try:
                        self._arrive(at + 1, apply_entries(self.position, [steps[at]]))
                    except UsageError as error:
                        raise RefusedEntryError(sources[at], error) from None
            first = stop
