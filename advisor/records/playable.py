"""Select the checked rounds, and the recorded stakes on them, that a job may use."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Indices, Integers, Mask
from advisor.errors import DataError
from advisor.game.cards import NO_CARD
from advisor.game.rounds import Rounds
from advisor.game.rules import ROUND_CARDS
from advisor.records.checks import Checked, Problems
from advisor.records.faults import ERRORS
from advisor.records.notes import MissingStakes, Notes
from advisor.records.schema import SIDES, Recording
from advisor.records.stakes import NOT_RECORDED, RecordedStakes, Slips, StatedResult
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
    notes: tuple[Note | str, ...]
    stakes: RecordedStakes | None
    stake_notes: tuple[Note | str, ...]


def playable(checked: Checked, on_problem: str) -> Playable:
    """The rounds left by `on_problem`. A skipped round takes no bet, and its cards are unseen."""
    frame, errors = checked.recording.frame, checked.errors
    if len(errors) and on_problem == "fail":
        ways = " or ".join(
            setting("on_problem", way) for way in _SKIPS if _rounds_to_keep(checked, way).any()
        )
        cause = f"{Problems(checked, errors)[0]} Mend {'them' if len(errors) > 1 else 'it'}"
        if len(errors) > 1:
            several = f"There are errors in {errors_in_words(errors)}. `baccarat check` lists them."
            cause = f"{several}\nThe first is in {cause}"
        raise DataError(f"{cause}, or use {ways}." if ways else f"{cause}.")
    shoe = frame["shoe"].to_numpy().astype(np.int64)
    keep = _rounds_to_keep(checked, on_problem)
    notes: Notes = [*checked.implausible, *checked.notes]
    if not keep.all():
        notes.insert(0, f"Skipped {errors_in_words(errors, int((~keep).sum()))}.")
    too_late = keep & (_unseen_cards(checked, shoe, keep) < ROUND_CARDS)
    if too_late.any() and not checked.reshuffles:
        keep &= ~too_late
        notes.append(f"Skipped {counted(int(too_late.sum()), 'round')} begun with under six cards.")
    if warnings := len(checked.problems) - len(errors) - len(checked.implausible):
        notes.append(f"The data has {counted(warnings, 'warning')}; `baccarat check` lists them.")
    rows = np.flatnonzero(keep)
    if not len(rows):
        raise DataError("Every round was skipped, so none is left to play. See `baccarat check`.")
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
        frame["joined"].fill_null(False).to_numpy()[rows] if frame["joined"].any() else None,
    )
    names = checked.recording.shoe_names
    kept_names = tuple(names[index] for index in kept_shoes)
    skipped = len(frame) - len(rows), len(names) - len(kept_names)
    return Playable(
        rounds, kept_names, *skipped, tuple(notes), *_playable_stakes(checked.recording, keep)
    )


def errors_in_words(errors: pl.DataFrame, rounds: int = 0) -> str:
    """Each round is counted once, under its first error, so that the figures add up."""
    firsts = errors.unique("row", keep="first")
    rounds = rounds or len(firsts)
    counts = firsts["kind"].value_counts().sort("count", "kind", descending=True).iter_rows()
    causes = [f"{count:,} {ERRORS[kind]}" for kind, count in counts]
    if others := rounds - len(firsts):
        causes.append(f"{others:,} more in the same shoes")
    return f"{counted(rounds, 'round')}: {'; '.join(causes)}"


def _rounds_to_keep(checked: Checked, on_problem: str) -> Mask:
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


def _pair_flags(checked: Checked, rows: Indices) -> NDArray[np.int8] | None:
    """Flags stand in for cards that were not recorded. Beside cards they are not needed."""
    flags = checked.recording.frame.select(f"{side}_pair" for side in SIDES)
    if not any(column.count() for column in flags):
        return None
    known = flags[rows].cast(pl.Int8).fill_null(-1).to_numpy()
    return np.where(checked.cards[rows, :1] == NO_CARD, known, -1).astype(np.int8)


def _unseen_cards(checked: Checked, shoe: np.ndarray, keep: np.ndarray) -> np.ndarray:
    dealt = (checked.cards != NO_CARD).sum(axis=1) * keep
    shown = np.bincount(checked.shown_before, minlength=len(shoe))
    seen = np.cumsum(dealt + shown) - dealt
    return np.asarray(52 * checked.decks - seen + (seen - shown)[np.searchsorted(shoe, shoe)])


def _playable_stakes(
    recording: Recording, keep: Mask
) -> tuple[RecordedStakes | None, tuple[Note | str, ...]]:
    """The stakes on the rounds in `keep`, with notes on any stakes that are missing."""
    how_read = (note for notes in recording.notes.values() for note in notes)
    notes: Notes = [note for note in how_read if isinstance(note, MissingStakes)]
    if recording.stakes.is_empty():
        return None, tuple(notes)
    rows = recording.stakes["row"].to_numpy()
    files = pl.Series(recording.shoe_files).gather(recording.frame["shoe"].gather(rows))
    stakes = recording.stakes.with_columns(
        file=files, is_kept=pl.Series(keep[rows]), row=(np.cumsum(keep) - 1)[rows]
    ).with_columns(
        place_in_log=pl.col("slip").rank("dense").over("file", "bettor").cast(pl.Int64),
        is_whole=pl.col("unreadable").is_null().all().over("slip"),
    )
    unreadable = stakes["unreadable"].count()
    skipped = stakes.filter(~pl.col("is_kept"))["amount"].count()
    if unreadable or skipped:
        counts = {"cannot be read": unreadable, "on skipped rounds": skipped}
        listed = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count)
        missing = counted(unreadable + skipped, "stake")
        notes.append(f"The figures leave out {missing} ({listed}); `baccarat check` says why.")
    # A slip's payout cannot be checked unless all its stakes are known.
    stakes = stakes.filter("is_kept", pl.col("unreadable").is_null()).with_columns(
        pl.when("is_whole").then(pl.col("payout", "balance", "stated_result"))
    )
    return (_as_arrays(stakes) if stakes["amount"].count() else None), tuple(notes)


def _as_arrays(stakes: pl.DataFrame) -> RecordedStakes:
    stakes = stakes.with_columns(pl.col("slip").rle_id())
    slips = stakes.filter(pl.col("slip").is_first_distinct())
    placed = stakes.drop_nulls("amount")
    (bettors, bettor), (files, file) = _indexed(slips["bettor"]), _indexed(slips["file"])
    bets, bet = _indexed(placed["bet"])
    follows_on = (pl.col("place_in_log").diff().over("file", "bettor") == 1).fill_null(False)
    return RecordedStakes(
        bettors,
        bets,
        files,
        Slips(
            row=_as_int64(slips["row"]),
            bettor=bettor,
            payout=_as_int64(slips["payout"].fill_null(NOT_RECORDED)),
            balance=_as_int64(slips["balance"].fill_null(NOT_RECORDED)),
            stated_result=slips["stated_result"].fill_null(StatedResult.NOT_STATED).to_numpy(),
            follows_on=slips.select(follows_on).to_series().to_numpy(),
            file=file,
            line=_as_int64(slips["line"].fill_null(0)),
        ),
        slip=_as_int64(placed["slip"]),
        bet=bet,
        amount=_as_int64(placed["amount"]),
    )


def _indexed(names: pl.Series) -> tuple[tuple[str, ...], Integers]:
    """The distinct names in the order met, and each row's place among them."""
    distinct = tuple(names.unique(maintain_order=True))
    return distinct, _as_int64(names.cast(pl.Enum(distinct)).to_physical())


def _as_int64(numbers: pl.Series) -> Integers:
    return numbers.to_numpy().astype(np.int64)
