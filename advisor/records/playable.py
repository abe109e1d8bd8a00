"""From checked rounds to those that a backtest may bet on."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.errors import DataError
from advisor.game.cards import NO_CARD
from advisor.game.rounds import Rounds
from advisor.game.rules import ROUND_CARDS, most_rounds
from advisor.records.checks.faults import Checked
from advisor.records.checks.problems import Problems
from advisor.records.notes import (
    HasWarnings,
    ShoesRunTogether,
    SkippedForErrors,
    SkippedForFewCards,
)
from advisor.records.playable_stakes import playable_stakes
from advisor.records.schema import SIDES
from advisor.records.stakes import RecordedStakes
from advisor.results import Note
from advisor.settings import setting
from advisor.text import counted

_SKIPS = ("skip-round", "skip-shoe")


@dataclass(frozen=True)
class Playable:
    rounds: Rounds
    shoe_names: tuple[str, ...]
    skipped_rounds: int
    skipped_shoes: int
    notes: tuple[Note, ...]
    stakes: RecordedStakes | None
    stake_notes: tuple[Note, ...]


def playable(checked: Checked, on_problem: str) -> Playable:
    """A skipped round takes no bet, and its cards count as unseen."""
    frame, errors = checked.recording.frame, checked.errors
    if len(errors) and on_problem == "fail":
        ways = " or ".join(
            setting("on_problem", way) for way in _SKIPS if _kept(checked, way).any()
        )
        raise DataError(
            f"{Problems(checked, errors)[0]} The data has "
            f"{counted(len(errors), 'error')}; `baccarat check` lists them. Mend them"
            f"{', or use ' + ways if ways else ''}."
        )
    shoe = frame["shoe"].to_numpy().astype(np.int64)
    keep = _kept(checked, on_problem)
    notes: list[Note] = [*checked.implausible, *checked.decks_differing]
    if not keep.all():
        kinds = dict(errors["kind"].cast(pl.String).value_counts().sort("kind").iter_rows())
        notes.append(SkippedForErrors(int((~keep).sum()), kinds))
    if (too_late := keep & (_unseen(checked, shoe, keep) < ROUND_CARDS)).any():
        keep &= ~too_late
        notes.append(SkippedForFewCards(int(too_late.sum())))
    if warnings := len(checked.problems) - len(errors) - len(checked.implausible):
        notes.append(HasWarnings(warnings))
    rows = np.flatnonzero(keep)
    if not len(rows):
        raise DataError(
            "Every round was skipped, so nothing is left to play. See `baccarat check`."
        )
    kept_shoes, renumbered = np.unique(shoe[rows], return_inverse=True)
    # A card shown before a skipped round is still seen in the next round of its shoe.
    before = np.searchsorted(rows, checked.shown_before)
    same_shoe = (before < len(rows)) & (
        shoe[rows.take(before, mode="clip")] == shoe[checked.shown_before]
    )
    rounds = Rounds(
        renumbered,
        frame["number"].to_numpy().astype(np.int64)[rows],
        checked.cards[rows],
        checked.result[rows],
        before[same_shoe],
        checked.shown_card[same_shoe],
        _pair_flags(checked, rows),
    )
    if (longest := int(np.bincount(renumbered).max())) > most_rounds(checked.decks):
        notes.append(ShoesRunTogether(longest))
    names = checked.recording.shoe_names
    kept_names = tuple(names[index] for index in kept_shoes)
    skipped = len(frame) - len(rows), len(names) - len(kept_names)
    return Playable(
        rounds, kept_names, *skipped, tuple(notes), *playable_stakes(checked.recording, keep)
    )


def _kept(checked: Checked, on_problem: str) -> NDArray[np.bool_]:
    shoe, errors = checked.recording.frame["shoe"].to_numpy(), checked.errors
    faulty = errors["row"].to_numpy()
    if on_problem == "skip-shoe":
        return ~np.isin(shoe, shoe[faulty])
    keep = np.ones(len(shoe), dtype=bool)
    keep[faulty] = False
    # Once a shoe has shown a card too many, no later price in it can be trusted.
    for row in errors.filter(pl.col("kind") == "too_many_cards")["row"]:
        keep[row : np.searchsorted(shoe, shoe[row] + 1)] = False
    return keep


def _pair_flags(checked: Checked, rows: NDArray[np.intp]) -> NDArray[np.int8] | None:
    """Flags stand in for cards that were not recorded. Beside cards they are not needed."""
    flags = checked.recording.frame.select(f"{side}_pair" for side in SIDES)
    if not any(column.count() for column in flags):
        return None
    known = flags[rows].cast(pl.Int8).fill_null(-1).to_numpy()
    return np.where(checked.cards[rows, :1] == NO_CARD, known, -1).astype(np.int8)


def _unseen(checked: Checked, shoe: np.ndarray, keep: np.ndarray) -> np.ndarray:
    dealt = (checked.cards != NO_CARD).sum(axis=1) * keep
    shown = np.bincount(checked.shown_before, minlength=len(shoe))
    seen = np.cumsum(dealt + shown) - dealt
    return np.asarray(52 * checked.decks - seen + (seen - shown)[np.searchsorted(shoe, shoe)])
