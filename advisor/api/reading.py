"""The keywords for reading shoe files, and the first steps of every job that reads them."""

import codecs
import os
import re
from collections.abc import Sequence

from advisor.api.keywords import Files, ReadingKeywords, TableKeywords
from advisor.api.tables import choose_table
from advisor.errors import UsageError, did_you_mean
from advisor.game.table import Table
from advisor.records.checks.faults import Checked, check
from advisor.records.options import ReadOptions
from advisor.records.read import read_files
from advisor.records.words.column_roles import ROLES
from advisor.records.words.spellings import code_key, read_winner
from advisor.settings import setting
from advisor.text import quoted


def read_and_check(
    files: Files, reading: ReadingKeywords, terms: TableKeywords
) -> tuple[Checked, Table]:
    """The checked rounds, and their table: a journal's own, unless another is named."""
    decks = choose_table({"table": terms.get("table"), "decks": terms.get("decks")}).decks
    names = [files] if isinstance(files, str | os.PathLike) else files
    recording = read_files([os.fspath(name) for name in names], _options(reading, decks))
    recorded = recording.tables[0] if recording.tables else None
    if terms.get("table") is None and any(
        each.document != recording.tables[0].document for each in recording.tables
    ):
        raise UsageError(
            f"These journals are of different tables. Choose one with {setting('table')}."
        )
    table = choose_table(terms, recorded)
    return check(recording, table.decks), table


def _options(given: ReadingKeywords, decks: int) -> ReadOptions:
    codes, burn, encoding = given.get("codes"), given.get("burn"), given.get("encoding")
    return ReadOptions(
        decks,
        _columns(given.get("column") or []),
        _codes(codes) if codes is not None else {},
        _burn(str(burn)) if burn is not None else None,
        given.get("order"),
        given.get("first_hand"),
        given.get("shoe_per"),
        _encoding(encoding) if encoding is not None else None,
        given.get("sheet"),
    )


def _columns(given: Sequence[str]) -> dict[str, str]:
    columns = {}
    for each in given:
        role, _, name = (text.strip() for text in each.partition("="))
        role = role.lower().replace("-", "_")
        if role not in ROLES or not name:
            hint = did_you_mean(role, ROLES) if role not in ROLES else ""
            raise UsageError(f"{setting('column')}: write ROLE=NAME, not {quoted(each)}. {hint}")
        columns[role] = name
    return columns


def _codes(given: str) -> dict[str, int]:
    codes = {}
    for each in re.split(r"[,;\s]+", re.sub(r"\s*=\s*", "=", given).strip()):
        code, _, name = each.partition("=")
        if read_winner(name) is None:
            code, name = name, code
        winner = read_winner(name)
        if winner is None or not code or code_key(code) in codes:
            raise UsageError(
                f"{setting('codes')}: cannot use {quoted(each)}. Write 0=player,1=banker,2=tie."
            )
        codes[code_key(code)] = winner
    return codes


def _burn(given: str) -> str | int:
    word = {"yes": "shown", "no": "0", "none": "0"}.get(given.lower(), given.lower())
    if word != "shown" and not re.fullmatch("[0-9]{1,2}", word):
        raise UsageError(
            f"{setting('burn')}: use shown, none or a number of cards, not {quoted(given)}."
        )
    return word if word == "shown" else int(word)


def _encoding(given: str) -> str:
    try:
        b"a\0".decode(given, errors="ignore")
        return codecs.lookup(given).name
    except (LookupError, ValueError):
        raise UsageError(
            f"{setting('encoding')}: {quoted(given)} is unknown. Try cp1252, gbk or big5."
        ) from None
