"""`baccarat shoe`"""

from typing import Annotated

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, option, with_groups
from advisor.cli.reading import FileOptions, Files, OnProblem
from advisor.cli.running import PageOptions, ShoeOptions, provenance
from advisor.errors import UsageError, did_you_mean
from advisor.text import quoted


@with_groups
def shoe(
    files: Files,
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
    """Report on one shoe of a journal or a file: each bet's edge round by round, and the roads."""
    from advisor.backtest.shoe_story import shoe_story
    from advisor.cli.findings import show_shoe

    data, table, inputs = ShoeOptions(on_problem=on_problem).load(files, reading, terms)
    names = data.shoe_names
    if name is None or name in names:
        index = names.index(name) if name else len(names) - 1
    elif (
        name.isdecimal()
        and len(name) < 10
        and 1 <= int(name) <= len(names)
        and not names[0].isdecimal()
    ):
        index = int(name) - 1
    else:
        raise UsageError(
            f"--shoe: there is no shoe {quoted(name)} to show. {did_you_mean(name, names[:20])}"
        )
    path = page.path("shoe", inputs, as_json=as_json)
    story = shoe_story(data.source.part(index, index + 1).rounds(table), table, names[index])
    story["notes"] = list(data.notes)

    def build() -> str:
        from reports.shoe import shoe_page

        facts = {
            "Data": data.described,
            "Skipped": f"{data.skipped_rounds:,} rounds in all the data",
        }
        return shoe_page(story, provenance(table, None, facts))

    with page.publishing(path, build):
        output.print_json(story) if as_json else show_shoe(story, index + 1, len(names))
