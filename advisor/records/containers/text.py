"""Text: JSON, a table with separators, or plain lines."""

from collections.abc import Iterator
from dataclasses import replace

from advisor.errors import DataError
from advisor.records.containers.content import Container, Content, File
from advisor.records.containers.delimited import read_delimited
from advisor.records.containers.encodings import as_utf8
from advisor.records.containers.json.parse import is_json
from advisor.records.containers.json.search import read_json
from advisor.records.containers.sources import check_size
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.records.words.lines import Line, lines_of

_MAX_LINES_BYTES = 100_000_000


def _open(file: File, options: ReadOptions) -> Iterator[Content]:
    text, encoding = as_utf8(file.raw, options.encoding)
    if not text or text.isspace():
        raise DataError("the file is empty.")

    def lines() -> list[Line]:
        check_size(len(text), _MAX_LINES_BYTES, "lines of winners or cards")
        return lines_of(text.decode())

    if is_json(text):
        content = read_json(text, options.headings)
    else:
        content = Content(read_delimited(text, options.headings), lines)
    notes = [] if encoding == "utf-8" else [Step.ENCODING(encoding=encoding)]
    yield replace(content, notes=[*notes, *content.notes])


TEXT = Container(lambda raw: True, _open)
