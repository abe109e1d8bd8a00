"""`baccarat shoe`"""

from typing import Annotated

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, given, option, with_groups
from advisor.cli.reading import FileOptions, OnProblem, OptionalFiles
from advisor.cli.running import PageOptions
from advisor.text import counted


@with_groups
def shoe(
    files: OptionalFiles = None,
    *,
    name: Annotated[
        str | None,
        option("--shoe", metavar="ID", help="Its id, or its place from 1. Default: the last."),
    ] = None,
    on_problem: OnProblem = "fail",
    page: PageOptions,
    as_json: Json = False,
    terms: TableOptions,
    reading: FileOptions,
) -> None:
    """Report on one shoe of a journal or a file: each bet's edge round by round, and the roads.

    With no file, it takes the latest journal. For example: baccarat shoe shoes.csv --shoe 3
    """
    from advisor.api.shoe import run_shoe
    from reports.shoe_words import shoe_title, shoe_verdict

    path = page.path("shoe", as_json=as_json)
    result = run_shoe(
        files or None, name, on_problem=on_problem, **given(reading), **terms.keywords()
    )
    with page.reporting(path, result):
        if as_json:
            output.print_json(result.to_json())
            return
        place = f"({result.place:,} of {result.shoes:,}), {counted(result.rounds, 'round')}"
        output.say(f"{shoe_title(result)} {place}", "bold")
        output.say(shoe_verdict(result))
        output.show_notes(result.notes)
