"""`baccarat study`"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from advisor.cli import output
from advisor.cli.options import Cut, Json, Seed, TableOptions, given, option, with_groups
from advisor.cli.running import PageOptions, WorkerOptions
from advisor.settings import MAX_SHOES

if TYPE_CHECKING:
    from advisor.jobs.study.result import BetStudyFindings
    from advisor.jobs.study.table_result import TableStudyFindings


def _of_count(metavar: str, text: str) -> Any:
    return option(panel="Count", metavar=metavar, help=text)


def _of_money(metavar: str, text: str) -> Any:
    return option(panel="Money and time", metavar=metavar, help=text)


@dataclass(frozen=True)
class StudyOptions:
    tags: Annotated[
        str | None, _of_count("A,2,…,9,T", "10 or 13 tags to score. Default: derive them.")
    ] = None
    trigger: Annotated[str | None, _of_count("N", "The count to bet at. Default: the best.")] = None
    count: Annotated[
        str | None,
        _of_count("running|true", "What the trigger is compared with. Default with one: true."),
    ] = None
    ramp: Annotated[str | None, _of_count("4-6-8", "Add a unit at each of these counts.")] = None
    level: Annotated[int | None, _of_count("N", "Largest derived tag. Default: 2.")] = None
    stake: Annotated[
        str | None, _of_money("AMOUNT", "One unit. Default: the most that the table takes.")
    ] = None
    main_stake: Annotated[
        str | None, _of_money("AMOUNT", "A main bet to pay for. Default: what the table demands.")
    ] = None
    seats: Annotated[
        int | None, _of_money("N", "Players in the team, each up to the limits. Default: 1.")
    ] = None
    rounds_per_hour: Annotated[
        int | None, _of_money("N", "The table's pace, shuffles included. Default: 80.")
    ] = None
    shuffle_minutes: Annotated[
        str | None, _of_money("N", "Time between one shoe and the next. Default: 5.")
    ] = None
    worth: Annotated[
        str | None,
        _of_money("UNITS", "One bet is not worth attacking under this a shoe. Default: 0.1."),
    ] = None
    worth_per_hour: Annotated[
        str | None, _of_money("AMOUNT", "The same, in money an hour. Default for a table: 50.")
    ] = None
    action: Annotated[
        list[str] | None,
        _of_money("BET=AMOUNT", "Ordinary stakes a round: banker=500, dragon7=4x10. Repeats."),
    ] = None
    attacked: Annotated[
        str | None, _of_money("PERCENT", "Hours in which the attackers are there. Default: 100.")
    ] = None


@with_groups
def study(
    bet: Annotated[
        str | None, typer.Argument(metavar="BET", help="A bet's id. With none, the whole table.")
    ] = None,
    *,
    shoes: Annotated[
        int | None,
        option(min=1, max=MAX_SHOES, metavar="N", help="Shoes to deal. Default: 20,000."),
    ] = None,
    seed: Seed = None,
    cut: Cut = None,
    asked: StudyOptions,
    sheet: Annotated[
        Path | None, _of_count("FILE.html", "Also write the count as one page to print.")
    ] = None,
    page: PageOptions,
    working: WorkerOptions,
    as_json: Json = False,
    terms: TableOptions,
) -> None:
    """Find what a bet or a whole table can lose to a counter, and what would protect it.

    Ctrl-C gives the result so far. For example: baccarat study dragon7 --table ez
    """
    from advisor.api.study import BetStudy, check_sheet_path, run_study

    path = page.path("study", as_json=as_json)
    if sheet:
        check_sheet_path(sheet, path)
    keywords = given(asked, working) | terms.keywords()
    with output.progress_bar("Dealing") as progress:
        result = run_study(bet=bet, shoes=shoes, seed=seed, cut=cut, progress=progress, **keywords)
    written = result.write_sheet(sheet) if sheet and result.has_count else None
    with page.reporting(path, result):
        if as_json:
            output.print_json(result.to_json())
        elif isinstance(result, BetStudy):
            _show_bet(result)
        else:
            _show_table(result)
    if sheet:
        output.warn(f"Count sheet: {written}" if written else "No count serves, so no sheet.")
    raise typer.Exit(130 if result.interrupted else 0)


def _show_bet(result: BetStudyFindings) -> None:
    from reports import study_words as words

    output.say(words.heading(result), "bold")
    output.show_rows(words.tag_rows(result))
    for sentence in [*words.rules(result), *map(str, result.count_notes)]:
        output.say(sentence)
    if result.count and result.count.kind == "true":
        output.show_rows(words.every_tenth_round_rows(result.count))
    output.show_rows(words.play_rows(result))
    output.show_rows(words.cut_rows(result))
    if result.six_seven:
        output.show_rows(words.six_seven_rows(result.six_seven))
    output.say(f"\n{' '.join(words.verdict(result))}", "bold")
    output.show_notes([*map(str, result.notes), words.ERROR_BARS])


def _show_table(result: TableStudyFindings) -> None:
    from reports import study_table_words as words
    from reports.study_words import ERROR_BARS, heading

    output.say(heading(result), "bold")
    output.show_rows(words.ranking_rows(result))
    output.show_rows(words.money_rows(result))
    if count_rows := words.count_rows(result):
        output.show_rows(count_rows)
        for sentence in words.rules(result):
            output.say(sentence)
    if result.protections:
        output.show_rows(words.brief_protection_rows(result))
        for sentence in words.protections_shown(result):
            output.say(sentence)
    output.say()
    for sentence in words.verdict(result):
        output.say(sentence, "bold")
    output.show_notes([*map(str, result.notes), words.assumptions(result), ERROR_BARS])
