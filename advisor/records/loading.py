"""The first steps of every job on recorded shoes: read them, choose their table, check them."""

import os
from collections.abc import Iterable
from typing import Any

import polars as pl

from advisor.errors import UsageError
from advisor.game.table import Table
from advisor.options import Files, ReadingKeywords, TableKeywords
from advisor.records.checks.faults import Checked, check
from advisor.records.options import ReadOptions
from advisor.records.read import Recording, read_files, read_frame
from advisor.records.words.stake_words import bets_by_name
from advisor.settings import setting
from advisor.tables.choose import choose_table


def read_and_check(
    files: Files | pl.DataFrame, reading: ReadingKeywords, terms: TableKeywords
) -> tuple[Checked, Table]:
    """The checked rounds, and their table. What a file says of that counts unless one is named."""
    named = choose_table({"table": terms.get("table"), "decks": terms.get("decks")})
    is_chosen = terms.get("table") is not None or terms.get("decks") is not None
    options = ReadOptions(named.decks, is_chosen, bets_by_name(named.bets.values()))
    recording = _read(files, options.with_keywords(reading))
    recorded = recording.tables[0] if recording.tables else None
    if terms.get("table") is None and any(
        each.document != recording.tables[0].document for each in recording.tables
    ):
        raise UsageError(
            f"These journals are of different tables. Choose one with {setting('table')}."
        )
    stated = set(recording.decks.values())
    if (
        not is_chosen
        and not recorded
        and len(stated) == 1
        and len(recording.decks) == len(recording.notes)
    ):
        terms = terms | {"decks": stated.pop()}
    table = choose_table(terms, recorded)
    return check(recording, table.decks), table


def _read(files: object, options: ReadOptions) -> Recording:
    if isinstance(files, pl.DataFrame | pl.LazyFrame):
        return read_frame(files if isinstance(files, pl.DataFrame) else files.collect(), options)
    if type(files).__name__ == "DataFrame":
        raise UsageError("Give a polars frame: polars.from_pandas makes one of a pandas frame.")
    names: list[Any] = [files]
    if isinstance(files, Iterable) and not isinstance(files, str | bytes):
        names = list(files)
    if not names:
        raise UsageError("There are no files to read. Give at least one path.")
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise UsageError(
                f"Shoes are read from paths or one polars frame, not from a {type(name).__name__}."
            )
    return read_files([os.fspath(name) for name in names], options)
