"""From checked rounds to those that a backtest may bet on."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from advisor.errors import DataError
from advisor.game.cards import NO_CARD
from advisor.game.rounds import Rounds
from advisor.game.rules import ROUND_CARDS, most_rounds
from advisor.records.checks.faults import Checked
from advisor.records.checks.problems import describe
from advisor.text import counted


@dataclass(frozen=True)
class Playable:
    rounds: Rounds
    shoe_names: tuple[str, ...]
    skipped_rounds: int
    skipped_shoes: int
    notes: tuple[str, ...]


def playable(checked: Checked, on_problem: str) -> Playable:
    """A skipped round takes no bet, and its cards count as unseen."""
    frame, errors = checked.recording.frame, checked.errors
    if len(errors) and on_problem == "fail":
        raise DataError(
            f"{next(describe(checked, errors.head(1)))} The data has "
            f"{counted(len(errors), 'error')}; `baccarat check` lists them. Mend them, or use "
            "--on-problem skip-round or skip-shoe."
        )
    shoe = frame["shoe"].to_numpy().astype(np.int64)
    keep = np.ones(len(frame), dtype=bool)
    faulty = errors["row"].to_numpy()
    keep[faulty] = False
    if on_problem == "skip-shoe":
        keep = ~np.isin(shoe, shoe[faulty])
    # Once a shoe has shown a card too many, no later price in it can be trusted.
    for row in errors.filter(pl.col("kind") == "too_many_cards")["row"]:
        keep[row : np.searchsorted(shoe, shoe[row] + 1)] = False
    notes = []
    if not keep.all():
        kinds = ", ".join(
            f"{n:,} {kind}" for kind, n in errors["kind"].value_counts().sort("kind").rows()
        )
        notes.append(f"Skipped {counted(int((~keep).sum()), 'round')} for errors ({kinds}).")
    if (too_late := keep & (_unseen(checked, shoe, keep) < ROUND_CARDS)).any():
        keep &= ~too_late
        notes.append(f"Skipped {counted(int(too_late.sum()), 'round')} begun with under six cards.")
    if warnings := len(checked.problems) - len(errors):
        notes.append(f"The data has {counted(warnings, 'warning')}; `baccarat check` lists them.")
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
    )
    if (longest := int(np.bincount(renumbered).max())) > most_rounds(checked.decks):
        notes.append(
            f"One shoe has {longest:,} rounds, so it is several run together; see `baccarat check`."
        )
    names = checked.recording.shoe_names
    kept_names = tuple(names[index] for index in kept_shoes)
    return Playable(
        rounds, kept_names, len(frame) - len(rows), len(names) - len(kept_names), tuple(notes)
    )


def _unseen(checked: Checked, shoe: np.ndarray, keep: np.ndarray) -> np.ndarray:
    dealt = (checked.cards != NO_CARD).sum(axis=1) * keep
    shown = np.bincount(checked.shown_before, minlength=len(shoe))
    seen = np.cumsum(dealt + shown) - dealt
    return np.asarray(52 * checked.decks - seen + (seen - shown)[np.searchsorted(shoe, shoe)])
