"""Prepare a record with faults for the tests of fairness."""

from dataclasses import replace

import numpy as np
import polars as pl

from advisor import reports
from advisor.execution.sources import Sample
from advisor.game.cards import NO_CARD
from advisor.game.rounds import WINNER_ONLY, Rounds
from advisor.game.rules import most_rounds
from advisor.records.checks import Checked, check
from advisor.records.faults import ImplausibleCounts
from advisor.records.schema import NO_RESULT, conform


def winners_alone(checked: Checked) -> Checked:
    """The same record as a score card, so that faults in its cards no longer count."""
    recording = checked.recording
    winner = pl.Series("winner", checked.winners).replace(NO_RESULT, None)
    frame = conform(recording.frame.select("line", "shoe", "round", "number").with_columns(winner))
    return check(replace(recording, frame=frame), checked.decks)


def for_patterns(sample: Sample, checked: Checked) -> Sample:
    """The sample without cards that cannot be tested, and with notes on what may look like bias."""
    rounds = sample.source.recorded
    assert rounds is not None
    # The tests themselves say more than the reader's warning of implausible counts.
    notes = [note for note in sample.notes if not isinstance(note, ImplausibleCounts)]
    if sample.skipped_rounds and checked.rounds_with_cards:
        notes.append(reports.patterns.rounds_were_skipped())
    if copies := int((checked.problems["kind"] == "duplicate").sum()):
        notes.append(reports.patterns.copies_counted(copies))
    joined = np.isin(rounds.shoe, rounds.shoe[rounds.number > most_rounds(sample.table.decks)])
    if rounds.has_cards[joined].any():
        notes.append(reports.patterns.joined_shoes_without_cards())
        rounds = _without_cards(rounds, joined)
    return replace(sample, source=replace(sample.source, recorded=rounds), notes=tuple(notes))


def _without_cards(rounds: Rounds, rows: np.ndarray) -> Rounds:
    still_shown = ~rows[rounds.shown_before]
    return replace(
        rounds,
        cards=np.where(rows[:, None], np.uint8(NO_CARD), rounds.cards),
        result=np.where(rows, WINNER_ONLY + rounds.winner.astype(np.int16), rounds.result),
        shown_before=rounds.shown_before[still_shown],
        shown_card=rounds.shown_card[still_shown],
    )
