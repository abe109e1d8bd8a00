"""Which container a file is. Its content decides, not its name."""

from advisor.records.containers import frames, journals, sqlite, text, workbooks
from advisor.records.containers.content import Container

# The first that recognises a file opens it.
CONTAINERS = (workbooks.WORKBOOK, frames.PARQUET, sqlite.SQLITE, journals.JOURNAL, text.TEXT)


def container_of(raw: bytes) -> Container:
    return next(each for each in CONTAINERS if each.recognises(raw))
