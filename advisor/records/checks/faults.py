"""Find the faults in recorded rounds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.rules import WINNERS, Winner
from advisor.records.checks.plausibility import implausible_counts
from advisor.records.checks.rounds import check_piece, problem_rows
from advisor.records.faults import WARNINGS, Implausible
from advisor.records.notes import DecksDiffer
from advisor.records.read import Recording
from advisor.records.schema import card_matrix, shoe_spans

# Judging takes some 150 bytes a round, so a long record is judged in pieces.
_ROUNDS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class Checked:
    recording: Recording
    decks: int
    result: NDArray[np.int16]  # the most that is known, as Rounds has it, or NO_RESULT
    winners: NDArray[np.int8]  # as recorded: the stated one where there is one; or NO_RESULT
    shown_before: NDArray[np.int64]
    shown_card: NDArray[np.uint8]
    rounds_with_cards: int
    implausible: tuple[Implausible, ...]
    problems: pl.DataFrame  # row, kind and a number whose meaning goes with the kind

    @cached_property
    def cards(self) -> NDArray[np.uint8]:
        return card_matrix(self.recording.frame)

    @property
    def errors(self) -> pl.DataFrame:
        return self.problems.filter(~pl.col("kind").is_in(WARNINGS))

    @property
    def decks_differing(self) -> list[DecksDiffer]:
        """One note for each number of decks that a file states and the table does not have."""
        files = {decks: file for file, decks in reversed(self.recording.decks.items())}
        return [DecksDiffer(file, n, self.decks) for n, file in files.items() if n != self.decks]

    def wins_of(self, winner: Winner) -> int:
        return int(np.count_nonzero(self.winners == WINNERS.index(winner)))


def check(recording: Recording, decks: int) -> Checked:
    frame = recording.frame
    starts, _ = shoe_spans(frame["shoe"])
    firsts = starts[np.unique(starts // _ROUNDS_AT_ONCE, return_index=True)[1]].tolist()
    pieces = {
        first: check_piece(frame[first:stop], decks)
        for first, stop in pairwise([*firsts, len(frame)])
    }
    winners = np.concatenate([piece.winners for piece in pieces.values()])
    implausible = implausible_counts(recording, winners)
    unreadable = recording.stakes["unreadable"].is_not_null().arg_true()
    problems = [
        *(_moved(piece.problems, first) for first, piece in pieces.items()),
        _copied_shoes(pl.concat(_moved(piece.digests, first) for first, piece in pieces.items())),
        problem_rows("bad_stake", recording.stakes["row"].gather(unreadable), unreadable),
        problem_rows("implausible", [row for row, _ in implausible], range(len(implausible))),
    ]
    return Checked(
        recording,
        decks,
        result=np.concatenate([piece.result for piece in pieces.values()]),
        winners=winners,
        shown_before=np.concatenate(
            [piece.shown_before + first for first, piece in pieces.items()]
        ),
        shown_card=np.concatenate([piece.shown_card for piece in pieces.values()]),
        rounds_with_cards=sum(piece.rounds_with_cards for piece in pieces.values()),
        implausible=tuple(fault for _, fault in implausible),
        problems=pl.concat(problems).sort("row", maintain_order=True),
    )


def _moved(rows: pl.DataFrame, first: int) -> pl.DataFrame:
    return rows.with_columns(pl.col("row") + first)


def _copied_shoes(digests: pl.DataFrame) -> pl.DataFrame:
    shoes = digests.with_columns(original=pl.col("shoe").first().over("size", "digest"))
    copies = shoes.filter(pl.col("original") != pl.col("shoe"))
    return problem_rows("duplicate", copies["row"], copies["original"])
