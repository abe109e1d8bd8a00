"""`baccarat check`"""

from typing import Annotated

import typer

from advisor.cli.options import Json, TableOptions, given, option, with_groups
from advisor.cli.reading import FileOptions, Files, show_check


@with_groups
def check(
    files: Files,
    reading: FileOptions,
    terms: TableOptions,
    show_all: Annotated[bool, option("--all", help="List every problem.")] = False,
    as_json: Json = False,
) -> None:
    """Say how shoe files are read, count their rounds and find their faults.

    For example: baccarat check night.csv
    """
    from advisor.api.shoe_files import run_check

    found = run_check(files, **given(reading), **terms.keywords())
    show_check(found, as_json=as_json, show_all=show_all)
    raise typer.Exit(1 if found.errors else 0)
