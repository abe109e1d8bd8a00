"""`baccarat convert`"""

import typer

from advisor.cli import output
from advisor.cli.options import Json, Output, TableOptions, with_groups
from advisor.cli.reading import FileOptions, Files, read_and_check, report


@with_groups
def convert(
    files: Files, path: Output, reading: FileOptions, terms: TableOptions, as_json: Json = False
) -> None:
    """Write shoe files as one CSV or Parquet file. Faulty rounds are written as recorded."""
    import polars as pl

    from advisor.files import check_output
    from advisor.records.write import as_text, check_ending, frame_writer, own_layout

    check_ending(path)
    check_output(path)
    checked, _ = read_and_check(files, reading, terms)
    recording, frame = checked.recording, checked.recording.frame
    check_output(path, recording.paths)
    names = pl.select(as_text(pl.lit(pl.Series(recording.shoe_names)))).to_series()
    has_totals = frame["player_total"].count() + frame["banker_total"].count() > 0
    with frame_writer(path) as write:
        write(own_layout(frame, names.gather(frame["shoe"]), checked.winners, totals=has_totals))
    report(checked, as_json=as_json)
    if recording.tables:
        output.warn(
            "A shoe file holds no table: give the journal's table options to later commands."
        )
    output.warn(f"Wrote {path}{', faults included' * bool(len(checked.errors))}.")
    raise typer.Exit(1 if len(checked.errors) else 0)
