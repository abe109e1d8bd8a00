"""The journals that `baccarat live` writes."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from advisor.errors import DataError
from advisor.game.rounds import Rounds
from advisor.records import journal
from advisor.records.containers.content import Container, Content, File
from advisor.records.notes import StakesWithoutResult, Step
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes, frame_of, stake_frame
from advisor.results import Note


def _open(file: File, options: ReadOptions) -> Iterator[Content]:
    position = journal.replay(file.raw, file.name).tracker.position
    if not (seen := position.all_rounds):
        raise DataError("this journal has no finished round yet.")
    rounds = Rounds.of(seen)
    names = [str(number + 1) for number in range(rounds.shoe_count)]
    own = position.own_stakes()
    notes: list[Note] = [StakesWithoutResult(own.without_result)] if own.without_result else []
    stakes, table = _stakes(own.by_bet), position.table
    shoes = FoundShoes(frame_of(rounds), names, notes, stakes, is_labelled=True, table=table)
    yield Content(shoes=shoes, notes=[Step.JOURNAL(table=table.name)])


def _stakes(by_bet: Mapping[str, Sequence[int]]) -> pl.DataFrame:
    """Each round is one slip."""
    rows = [
        (row, row, "", bet, amount)
        for bet, amounts in by_bet.items()
        for row, amount in enumerate(amounts)
        if amount
    ]
    columns = ["slip", "row", "bettor", "bet", "amount"]
    return stake_frame(pl.DataFrame(sorted(rows), schema=columns, orient="row"))


JOURNAL = Container(journal.is_journal, _open)
