"""The first steps of every job on recorded shoes: read the files, choose the table, check.

A container turns a file's bytes into cells or lines, and a layout turns those into rounds. A
file's content decides its container; its name does not.
"""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from advisor.errors import AdvisorError, DataError, UsageError
from advisor.game.cards import NO_CARD
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.options import Files, ReadingKeywords, TableKeywords
from advisor.records.checks import Checked, check
from advisor.records.containers import typed_tables
from advisor.records.containers.grid import Content
from advisor.records.containers.text import read_text_file
from advisor.records.containers.workbooks import is_workbook, read_workbook
from advisor.records.headings import bets_by_name
from advisor.records.journal import is_journal, replay, torn_line_text
from advisor.records.layouts.choose import lack_of_evidence, read_content
from advisor.records.layouts.shoe_ends import unique_names
from advisor.records.limits import MAX_FILE_BYTES, MAX_FILES, check_memory, check_rounds, check_size
from advisor.records.notes import AmbiguousFileError, MissingStakes, Notes, Offer, TornLine
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes, Recording, frame_of, stake_frame
from advisor.records.survey import general_offers
from advisor.settings import setting
from advisor.tables.load import choose_table
from advisor.text import counted, printable, quoted

# The shoes of one file, by the name of their sheet or table. Other files have one part, named "".
Parts = dict[str, FoundShoes]
Reader = Callable[[ReadOptions], Parts]

_STDIN = "-"
_FRAME = "the frame"
_SUFFIXES = {".csv", ".tsv", ".tab", ".psv", ".txt", ".log", ".dat", ".json", ".jsonl", ".ndjson"}
_SUFFIXES |= {".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".sqlite", ".sqlite3"}
# Trying each offer on a larger file would keep the user waiting too long for an error.
_MAX_BYTES_TO_TRY = 2_000_000
# One answer may lead to another question, as a sheet's name may to its winner codes.
_MAX_QUESTIONS = 3
_MOST_FIELDS = 15  # shown of a file that cannot be read


def read_and_check(
    files: Files | pl.DataFrame, reading: ReadingKeywords, terms: TableKeywords
) -> tuple[Checked, Table]:
    """The checked rounds and their table. A table that the caller names overrides a file's."""
    named = choose_table({"table": terms.get("table"), "decks": terms.get("decks")})
    is_chosen = terms.get("table") is not None or terms.get("decks") is not None
    options = ReadOptions(named.decks, is_chosen, bets_by_name(named.bets.values()))
    recording = _read(files, options := options.with_keywords(reading))
    idle = [key for key in reading if reading.get(key) is not None and key not in options.applied]
    recording = replace(recording, idle_options=idle)

    recorded = recording.tables[0] if recording.tables else None
    are_alike = all(table.document == recording.tables[0].document for table in recording.tables)
    if terms.get("table") is None and not are_alike:
        raise UsageError(f"These journals are of different tables: choose a {setting('table')}.")
    stated = set(recording.decks.values())
    all_agree = len(stated) == 1 and len(recording.decks) == len(recording.notes)
    if all_agree and not is_chosen and not recorded:
        terms = terms | {"decks": stated.pop()}
    table = choose_table(terms, recorded)
    return check(recording, table.decks, reshuffles=table.reshuffles), table


def _read(source: object, options: ReadOptions) -> Recording:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return _combine([(_FRAME, _read_frame(source, options))], is_one_file=True)
    files = _expand(_path_names(source))
    labels = ["standard input" if name == _STDIN else printable(name) for name in files]
    inputs = zip(labels, map(partial(_read_file, options=options), files, labels), strict=True)
    return replace(_combine(inputs, is_one_file=len(files) == 1), paths=list(map(Path, files)))


# --- From names to files


def _path_names(source: object) -> list[str]:
    if type(source).__name__ == "DataFrame":
        # polars.from_pandas would need pyarrow for columns of text.
        raise UsageError(
            "Give a polars frame. To make one of a pandas frame, use "
            "polars.read_csv(frame.to_csv(index=False).encode())."
        )
    names = []
    is_one = isinstance(source, str | bytes)
    for path in source if isinstance(source, Iterable) and not is_one else [source]:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(
                f"Shoes are read from paths or one polars frame, not from a {type(path).__name__}."
            )
        names.append(os.fsdecode(path))
    if not names:
        raise UsageError("There are no files to read. Give at least one path.")
    return names


def _expand(names: Sequence[str]) -> list[str]:
    """The files that these names, folders and patterns stand for, each once."""
    found: dict[Path, str] = {}
    for name in names:
        try:
            for file in [_STDIN] if name == _STDIN else _files_named(name):
                found.setdefault(Path(file).resolve(), file)
        except AdvisorError:
            raise
        except (OSError, ValueError):  # too long, or with a character that no path can hold
            raise UsageError(f"{quoted(name)} is not a usable path. Check it.") from None
        if len(found) > MAX_FILES:
            raise UsageError(f"{name}: over the limit of {MAX_FILES:,} files. Read fewer at once.")
    return list(found.values())


def _files_named(name: str) -> list[str]:
    """In natural order: 9 comes before 10."""
    path = Path(name)
    is_folder = bool(name) and path.is_dir()
    if is_folder:
        files = [str(file) for file in path.rglob("*") if _may_hold_shoes(file, path)]
    elif name and path.exists():
        return [name]
    else:
        files = [file for file in glob.glob(name, recursive=True) if Path(file).is_file()]  # noqa: PTH207
    if not files:
        problem = "no shoe files in this folder" if is_folder else "no such file"
        raise UsageError(f"{name}: {problem}. Check the path.")
    return sorted(
        files, key=lambda file: re.sub(r"\d+", lambda run: run[0].zfill(20), file.lower())
    )


def _may_hold_shoes(file: Path, folder: Path) -> bool:
    if any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts):
        return False
    if file.suffix.lower() == ".db":  # Windows gives this ending to files of another kind too
        return typed_tables.is_database(file)
    return file.suffix.lower() in _SUFFIXES and file.is_file()


def _read_bytes(name: str) -> bytes:
    path = Path(name)
    try:
        if name == _STDIN:
            raw = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
        elif path.is_file():
            check_size(size := path.stat().st_size, MAX_FILE_BYTES, "a shoe file")
            raw = path.read_bytes() if size else b""  # it may be a new database: see `is_database`
        else:
            with path.open("rb") as pipe:
                raw = pipe.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read it ({error.strerror}). Check the path.") from None
    check_size(len(raw), MAX_FILE_BYTES, "a shoe file")
    return raw


# --- From one file to its shoes


def _read_file(name: str, label: str, options: ReadOptions) -> Parts:
    with _errors_about(label):
        if name != _STDIN and typed_tables.is_database(path := Path(name)):
            check_size(size := path.stat().st_size, MAX_FILE_BYTES, "a shoe file")
            return try_offers(partial(_read_database, path), options, size)
        raw = _read_bytes(name)
        if not is_journal(raw):
            return try_offers(partial(read_parts, raw), options, len(raw))
    return {"": _read_journal(raw, label)}  # its errors name the file themselves


def _read_frame(source: pl.DataFrame | pl.LazyFrame, options: ReadOptions) -> Parts:
    with _errors_about(_FRAME):
        try:
            frame = source.lazy().collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise UsageError(f"its query failed: {str(error).splitlines()[0]}") from None
        content = typed_tables.frame_content(frame, "A frame; a line is a row.")
        return try_offers(partial(_read_contents, [content]), options, int(frame.estimated_size()))


@contextmanager
def _errors_about(label: str) -> Iterator[None]:
    try:
        yield
    except AdvisorError as error:
        raise type(error)(f"{label}: {error}") from None


def read_parts(raw: bytes, options: ReadOptions) -> Parts:
    if is_workbook(raw):
        return _read_contents(list(read_workbook(raw, options)), options, "sheet")
    if raw.startswith(typed_tables.SQLITE_START):  # from a pipe, which SQLite cannot open
        with TemporaryDirectory() as folder:
            (copy := Path(folder) / "piped.db").write_bytes(raw)
            return _read_database(copy, options)
    if raw.startswith(b"PAR1"):
        return _read_contents([typed_tables.read_parquet(raw)], options)
    return _read_contents([read_text_file(raw, options)], options)


def _read_database(path: Path, options: ReadOptions) -> Parts:
    parts = _read_contents(list(typed_tables.read_database(path, options)), options, "table")
    # A workbook's sheets are separate nights of play, but tables may well hold the same rounds.
    if len(parts) > 1:
        cause = "more than one table holds rounds, and they may be the same ones."
        raise AmbiguousFileError(cause, _offers_of_parts(parts, "table"))
    return parts


def _read_contents(contents: list[Content], options: ReadOptions, kind: str = "") -> Parts:
    """The shoes of each part that holds rounds. `kind` says whether those are sheets or tables."""
    filled = [content for content in contents if content.grid or content.lines]
    parts: Parts = {}
    for content in filled:
        try:
            if shoes := read_content(content, options):
                parts[content.name] = shoes
        except (AmbiguousFileError, AdvisorError) as error:
            if isinstance(error, AdvisorError) and len(contents) == 1:
                raise
            raise _about_part(error, content, filled, kind) from None
    parts = {name: shoes for name, shoes in parts.items() if not _is_summary(shoes)} or parts
    if not parts:
        offers = general_offers([field for content in filled for field in content.fields()])
        raise AmbiguousFileError("no rounds found.", offers, inventory=_inventory(filled, kind))
    if unread := [repr(content.name) for content in contents if content.name not in parts]:
        note = f"Left out as hidden or without rounds: {', '.join(unread)}."
        next(iter(parts.values())).notes.append(note)
    return parts


def _about_part(error: Exception, part: Content, parts: list[Content], kind: str) -> Exception:
    """The error with what its part holds, and with offers to read another part instead."""
    if not isinstance(error, AmbiguousFileError):
        error = AmbiguousFileError(str(error), otherwise="", is_damage=isinstance(error, DataError))
    error.inventory = _inventory([part], kind)
    if others := [other.name for other in parts if other is not part][:8]:
        error.cause = f"{kind} {part.name!r}: {error.cause}"
        error.offers = [*error.offers, *_offers_of_parts(others, kind)]
    return error


def _offers_of_parts(names: Iterable[str], kind: str) -> list[Offer]:
    return [Offer("sheet", name, f"to read that {kind} alone") for name in names]


def _inventory(parts: list[Content], kind: str) -> list[str]:
    lines = []
    for part in parts[:_MOST_FIELDS]:
        lines += [f"{kind} {part.name!r}"] if len(parts) > 1 else []
        fields, most = part.fields(), max(_MOST_FIELDS // len(parts), 2)
        lines += [f"  {field.title}: {field.examples}" for field in fields[:most]]
        lines += [f"  …and {len(fields) - most:,} more"] if len(fields) > most else []
    return lines


def _is_summary(shoes: FoundShoes) -> bool:
    """Whether a sheet only names each winner once, beside a figure."""
    frame = shoes.frame
    once_each = frame["winner"].count() == frame["winner"].drop_nulls().n_unique() == 3
    return once_each and shoes.has_unused_columns and (frame["p1"] == NO_CARD).all()


def _read_journal(raw: bytes, label: str) -> FoundShoes:
    found = replay(raw, label)
    position = found.tracker.position
    torn = [torn_line_text(found.torn_end)] if found.torn_end.strip() else []
    if not position.all_rounds:
        raise DataError(" ".join([f"{label}: this journal has no finished round yet.", *torn]))
    rounds, own = Rounds.of(position.all_rounds), position.own_stakes()
    notes: Notes = [f"A live journal, of table {position.table.name}.", *map(TornLine, torn)]
    if own.without_result:
        lost = counted(own.without_result, "stake")
        notes.append(MissingStakes(f"Left out: {lost} on missed or unfinished rounds."))
    rows = sorted(
        (row, row, "", bet, amount)  # each round is one slip
        for bet, amounts in own.by_bet.items()
        for row, amount in enumerate(amounts)
        if amount
    )
    stakes = pl.DataFrame(rows, schema=["slip", "row", "bettor", "bet", "amount"], orient="row")
    names = [str(number + 1) for number in range(rounds.shoe_count)]
    return FoundShoes(frame_of(rounds), names, notes, stake_frame(stakes), table=position.table)


# --- Offers


def try_offers(read: Reader, options: ReadOptions, size: int) -> Parts:
    """Read a file of `size` bytes. If it is ambiguous, offer only the options that work on it."""
    try:
        return read(options)
    except AmbiguousFileError as error:
        offers = error.offers
        if size <= _MAX_BYTES_TO_TRY:
            offers = [offer for offer in offers if _works(offer, read, options, _MAX_QUESTIONS)]
        raise error.as_error(offers) from None


def _works(offer: Offer, read: Reader, options: ReadOptions, questions: int) -> bool:
    """Whether the offered option gives a valid reading, within this many further questions."""
    try:
        options = options.with_keywords({offer.keyword: offer.value})
        return not any(map(lack_of_evidence, read(options).values()))
    except AmbiguousFileError as error:
        further = (other for other in error.offers if other.subject != offer.subject)
        return questions > 1 and any(_works(o, read, options, questions - 1) for o in further)
    except AdvisorError:
        return False


# --- From several files to one recording


def _combine(inputs: Iterable[tuple[str, Parts]], *, is_one_file: bool) -> Recording:
    frames, stakes, tables = [], [stake_frame()], []
    decks: dict[str, int] = {}
    shoe_names: list[str] = []
    shoe_files: list[str] = []
    notes, rounds, slips = {}, 0, 0
    for label, parts in inputs:
        for sheet, shoes in parts.items():
            place = f"{label} [{printable(sheet)}]" if sheet else label
            frames.append(shoes.frame.with_columns(pl.col("shoe") + len(shoe_names)))
            if len(shoes.stakes):
                offsets = pl.col("row") + rounds, pl.col("slip") + slips
                stakes.append(shoes.stakes.with_columns(offsets))
                slips += shoes.stakes.select(pl.col("slip").max() + 1).item()
            # Among other shoes, the name of its file or sheet identifies a shoe better than "1".
            is_unnamed = shoes.names == ["1"] and (len(parts) > 1 or not is_one_file)
            part_name = printable(sheet if len(parts) > 1 else Path(label).stem)
            shoe_names += [part_name] if is_unnamed else shoes.names
            shoe_files += [place] * len(shoes.names)
            notes[place] = [printable(n) if isinstance(n, str) else n for n in shoes.notes]
            decks |= {place: shoes.decks} if shoes.decks else {}
            tables += [shoes.table] if shoes.table else []
            rounds += len(shoes.frame)
        with _errors_about(label):
            check_memory(70 * rounds)
            check_rounds(rounds)
    names = unique_names(shoe_names)
    return Recording(pl.concat(frames), pl.concat(stakes), names, shoe_files, notes, tables, decks)
