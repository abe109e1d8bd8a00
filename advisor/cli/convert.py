"""`baccarat convert`"""

import typer

from advisor.cli import output
from advisor.cli.options import Json, Output, TableOptions, given, with_groups
from advisor.cli.reading import FileOptions, Files, show_check


@with_groups
def convert(
    files: Files, path: Output, reading: FileOptions, terms: TableOptions, as_json: Json = False
) -> None:
    """Write shoe files as one CSV or Parquet file, with their stakes and any faulty rounds.

    For example: baccarat convert night.xlsx -o night.csv
    """
    from advisor.api.shoe_files import run_convert

    done = run_convert(files, path, **given(reading), **terms.keywords())
    show_check(done, as_json=as_json)
    if done.loses_table:
        output.warn(
            "A shoe file holds no table: give the journal's table options to later commands."
        )
    output.warn(f"Wrote {done.file}{', faults included' if done.errors else ''}.")
    raise typer.Exit(1 if done.errors else 0)
