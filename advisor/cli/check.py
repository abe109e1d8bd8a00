"""`baccarat check`"""

from typing import Annotated

import typer

from advisor.cli.options import Json, TableOptions, option, with_groups
from advisor.cli.reading import FileOptions, Files, read_and_check, report


@with_groups
def check(
    files: Files,
    reading: FileOptions,
    terms: TableOptions,
    show_all: Annotated[bool, option("--all", help="List every problem.")] = False,
    as_json: Json = False,
) -> None:
    """Say how shoe files are read, count their rounds and find their faults."""
    checked, _ = read_and_check(files, reading, terms)
    report(checked, as_json=as_json, show_all=show_all)
    raise typer.Exit(1 if len(checked.errors) else 0)
