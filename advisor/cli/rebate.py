"""`baccarat rebate`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, option, with_groups
from advisor.cli.running import PageOptions
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.jobs.rebate.result import RebateFindings


@with_groups
def rebate(
    percent: Annotated[
        str, typer.Argument(metavar="PERCENT", help="The share of a trip's loss given back, as 15.")
    ],
    *,
    bet: Annotated[str, option("--bet", metavar="BET", help="The bet to make.")] = "banker",
    stake: Annotated[
        str | None,
        option(metavar="AMOUNT", help="On every round. Default: 1, or the table's minimum."),
    ] = None,
    min_rounds: Annotated[
        int, option(metavar="N", help="Rounds that must be played to earn the rebate.")
    ] = 0,
    page: PageOptions,
    as_json: Json = False,
    terms: TableOptions,
) -> None:
    """Find when to quit, and what a trip gains, if the house gives back part of a trip's loss.

    For example: baccarat rebate 15 --stake 100 --min-rounds 20
    """
    from advisor.api.rebate import run_rebate

    path = page.path("rebate", as_json=as_json)
    result = run_rebate(percent, bet=bet, stake=stake, min_rounds=min_rounds, **terms.keywords())
    with page.reporting(path, result):
        output.print_json(result.to_json()) if as_json else _show(result)


def _show(result: RebateFindings) -> None:
    from reports import rebate_words as words

    output.say(words.subtitle(result), "bold")
    output.say(words.answer(result), "bold green" if result.gain > 0 else "bold")
    for sentence in [*words.remarks(result), *result.notes]:
        output.say(str(sentence))
    for rows in words.tables(result):
        output.show_rows(rows)
    output.show_notes(["", "This assumes:", *(f"- {each}" for each in result.assumptions)])
    if result.backtest_command:
        output.say("\nTo play it on dealt shoes:")
        # Not wrapped, so that it can be pasted.
        output.console().print(printable(result.backtest_command), soft_wrap=True)
