"""`baccarat patterns`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, given, option, with_groups
from advisor.cli.reading import FileOptions, OptionalFiles
from advisor.cli.running import PageOptions, ShoeOptions, WorkerOptions

if TYPE_CHECKING:
    from advisor.jobs.patterns.result import PatternFindings


@with_groups
def patterns(
    files: OptionalFiles = None,
    *,
    after: Annotated[
        list[str] | None,
        option(metavar="PATTERN", help="Test what followed this pattern, as in BBPP. Repeats."),
    ] = None,
    winners_only: Annotated[
        bool, option("--winners-only", help="Set the cards aside; take the winners as recorded.")
    ] = False,
    shoes: ShoeOptions,
    page: PageOptions,
    working: WorkerOptions,
    as_json: Json = False,
    terms: TableOptions,
    reading: FileOptions,
) -> None:
    """Ask whether a record looks fair: streaks, chops, patterns, roads and cards, against chance.

    For example: baccarat patterns shoes.csv --after BBB
    """
    from advisor.api.patterns import run_patterns

    path = page.path("patterns", as_json=as_json)
    with output.progress_bar("Counting") as progress:
        result = run_patterns(
            files or None,
            after=after,
            winners_only=winners_only,
            progress=progress,
            **given(shoes, working, reading) | terms.keywords(),
        )
    with page.reporting(path, result):
        output.print_json(result.to_json()) if as_json else _show(result)


def _show(result: PatternFindings) -> None:
    from reports import patterns_words as words

    output.say(words.subtitle(result), "bold")
    for rows in words.terminal_tables(result):
        output.show_rows(rows)
    output.say()
    output.show_notes([words.key(result), *map(str, result.notes)])
    output.say(f"\n{result.verdict}", "bold" if result.fair else "bold red")
    output.say(words.could_miss(result))
