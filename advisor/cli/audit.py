"""`baccarat audit`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, given, option, with_groups
from advisor.cli.reading import FileOptions, OnProblem, OptionalFiles
from advisor.cli.running import PageOptions
from advisor.settings import ROUNDS_PER_HOUR

if TYPE_CHECKING:
    from advisor.jobs.audit.result import AuditFindings


@with_groups
def audit(
    files: OptionalFiles = None,
    *,
    bettor: Annotated[
        list[str] | None, option(metavar="NAME", help="Report on this bettor only. Repeats.")
    ] = None,
    rounds_per_hour: Annotated[
        int, option(metavar="N", help="The pace of play, for the cost of an hour.")
    ] = ROUNDS_PER_HOUR,
    on_problem: OnProblem = "fail",
    page: PageOptions,
    as_json: Json = False,
    terms: TableOptions,
    reading: FileOptions,
) -> None:
    """Judge real bets: luck and cost, whether they followed the edge, and wrong payouts.

    With no file, it takes the latest journal. For example: baccarat audit bets.csv --table ez
    """
    from advisor.api.audit import run_audit

    path = page.path("audit", as_json=as_json)
    with output.progress_bar("Auditing") as progress:
        result = run_audit(
            files or None,
            bettor=bettor,
            rounds_per_hour=rounds_per_hour,
            progress=progress,
            on_problem=on_problem,
            **given(reading),
            **terms.keywords(),
        )
    with page.reporting(path, result):
        output.print_json(result.to_json()) if as_json else _show(result)


def _show(result: AuditFindings) -> None:
    from reports import audit_words as words

    output.say(words.subtitle(result), "bold")
    if len(result.bettors) > 1:
        output.show_rows(words.bettor_rows(result))
    for bettor in words.featured(result):
        output.say(f"\n{words.heading(bettor)}", "bold")
        output.show_rows(words.terminal_rows(result, bettor))
        for answer in words.answers(result, bettor):
            output.say(f"\n{answer.label}: {answer.text}", "bold" if answer.stands_out else None)
            for remark in answer.remarks:
                output.say(remark)
        if bettor.payouts.wrong:
            output.show_rows(words.wrong_payout_rows(result, bettor, words.PAYOUTS_IN_A_TERMINAL))
    if notes := words.notes(result):
        output.say()
        output.show_notes(notes)
