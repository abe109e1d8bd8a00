"""Prepare a record with faults for the tests of fairness."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from advisor import reports
from advisor.errors import DataError
from advisor.execution.sources import Sample
from advisor.game.cards import NO_CARD
from advisor.game.rounds import WINNER_ONLY, Rounds
from advisor.game.rules import most_rounds
from advisor.jobs.shoes import RecordedShoes, sample_of
from advisor.options import TableKeywords
from advisor.records.checks import Checked, check
from advisor.records.faults import Implausible, Reshuffled
from advisor.records.playable import errors_in_words
from advisor.records.schema import NO_RESULT, conform
from advisor.settings import picked, setting
from advisor.tables.load import choose_table


def prepare_record(
    shoes: RecordedShoes, options: Mapping[str, object], *, winners_only: bool
) -> tuple[Sample, str, tuple[str, ...]]:
    """The sample that can be tested, its errors in words, and the notes to act on."""
    checked = shoes.checked_for(choose_table(picked(options, TableKeywords), shoes.table))
    errors, shoes = checked.errors, replace(shoes, checked=checked)
    faults = f"There are errors in {errors_in_words(errors)}." if len(errors) else ""
    if winners_only:
        # A round with no winner has nothing to give, so it need not stop the job.
        on_problem = "skip-round" if shoes.on_problem == "fail" else shoes.on_problem
        shoes = replace(shoes, checked=_winners_alone(checked), on_problem=on_problem)
    try:
        sample = sample_of(shoes, options)
    except DataError as error:
        if not shoes.checked.rounds_with_cards:
            raise
        way_on = f"Or use {setting('winners_only', True)}, which takes every winner as recorded."
        raise DataError(f"{error} {way_on}") from None

    table, rounds, advice = sample.table, sample.source.rounds(sample.table), list(checked.notes)
    if any(isinstance(note, Reshuffled) for note in sample.notes):
        table = replace(table, shuffle="round")
        advice.append(reports.patterns.SEEMS_RESHUFFLED)
    if faults and not winners_only:
        faults = f"Skipped {errors_in_words(errors, sample.skipped_rounds)}."
        advice += [reports.patterns.SKIPPING_CAN_MISLEAD] if checked.rounds_with_cards else []
    if copies := int((shoes.checked.problems["kind"] == "duplicate").sum()):
        advice.append(reports.patterns.copies_counted(copies))
    joined = np.isin(rounds.shoe, rounds.shoe[rounds.number > most_rounds(table.decks)])
    if rounds.has_cards[joined].any() and not table.reshuffles:
        advice.append(reports.patterns.JOINED_SHOES)
        rounds = _without_cards(rounds, joined)
    # The tests and the advice say more than the reader's warnings that the record is implausible.
    notes = tuple(note for note in sample.notes if not isinstance(note, Implausible))
    source = replace(sample.source, recorded=rounds)
    return replace(sample, table=table, source=source, notes=notes), faults, tuple(advice)


def _winners_alone(checked: Checked) -> Checked:
    """The same record as a score card, so that faults in its cards no longer count."""
    recording = checked.recording
    winner = pl.Series("winner", checked.winners).replace(NO_RESULT, None)
    frame = conform(recording.frame.select("line", "shoe", "round", "number").with_columns(winner))
    return check(replace(recording, frame=frame), checked.decks, reshuffles=checked.reshuffles)


def _without_cards(rounds: Rounds, rows: np.ndarray) -> Rounds:
    still_shown = ~rows[rounds.shown_before]
    return replace(
        rounds,
        cards=np.where(rows[:, None], np.uint8(NO_CARD), rounds.cards),
        result=np.where(rows, WINNER_ONLY + rounds.winner.astype(np.int16), rounds.result),
        shown_before=rounds.shown_before[still_shown],
        shown_card=rounds.shown_card[still_shown],
    )
