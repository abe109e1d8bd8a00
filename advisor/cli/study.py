"""`baccarat study`"""

from typing import Annotated, Any

import typer

from advisor.cli import output
from advisor.cli.options import Cut, Json, Seed, TableOptions, option, with_groups
from advisor.cli.running import PageOptions, WorkerOptions, provenance
from advisor.errors import UsageError
from advisor.settings import MAX_SHOES, parsed, seed_or_new


@with_groups
def study(
    bet: Annotated[
        str | None, typer.Argument(metavar="BET", help="A bet's id. With none, all are ranked.")
    ] = None,
    *,
    shoes: Annotated[
        int, option(min=1, max=MAX_SHOES, metavar="N", help="Shoes to deal.")
    ] = 20_000,
    seed: Seed = None,
    cut: Cut = None,
    tags: Annotated[
        str | None, option(metavar="A,2,…,9,T", help="A count to score. Default: derive one.")
    ] = None,
    trigger: Annotated[
        str | None, option(metavar="TC", help="True count to bet at. Default: the best.")
    ] = None,
    level: Annotated[int, option(min=1, max=20, metavar="N", help="Largest derived tag.")] = 2,
    stake: Annotated[
        str | None, option(metavar="AMOUNT", help="For profit in money. Default: the bet's cap.")
    ] = None,
    main_stake: Annotated[
        str | None,
        option(metavar="AMOUNT", help="A main bet to pay for. Default: what the table demands."),
    ] = None,
    worth: Annotated[
        str, option(metavar="UNITS", help="Units a shoe below which an attack is not worth it.")
    ] = "0.1",
    page: PageOptions,
    working: WorkerOptions,
    as_json: Json = False,
    terms: TableOptions,
) -> None:
    """Find whether a bet can be beaten, by how much, with what count and to what cut card.

    Ctrl-C gives the result so far. For example: baccarat study dragon7 --table ez
    """
    from dataclasses import replace

    from advisor.execution.sources import Source
    from advisor.game.counts import parse_number, parse_tags
    from advisor.game.money import parse_money
    from advisor.study import findings
    from advisor.tables.layers import catalogue

    bet = bet and bet.lower()
    table = terms.load(cut=cut) if terms.table is not None or bet is None else None
    if table is None:  # a bet from the catalogue needs no table named
        on_standard = bet not in catalogue() or bet in TableOptions().load().bets
        table = replace(terms, table="standard" if on_standard else "all").load(cut=cut)
    if bet is None and (tags, trigger, stake, main_stake) != (None,) * 4:
        raise UsageError("--tags, --trigger and the stakes go with one bet. Name it.")
    question = findings.Question(
        table,
        bet,
        None if tags is None else parsed("tags", parse_tags, tags),
        None if trigger is None else parsed("trigger", parse_number, trigger),
        level,
        None if stake is None else parsed("stake", parse_money, stake),
        None
        if main_stake is None
        else parsed("main_stake", lambda t: parse_money(t, allow_zero=True), main_stake),
        parsed("worth", parse_number, worth),
    )
    if question.worth <= 0:
        raise UsageError("--worth: use a number above 0, such as 0.1.")
    path, source = page.path("study", [], as_json=as_json), Source(0, shoes, seed_or_new(seed))
    work = shoes * (1 if bet else len(table.bets))
    with working.open(work) as workers, output.progress("Dealing", shoes) as advance:
        result = findings.study(question, source, workers, advance)

    def build() -> str:
        from reports.study import study_page

        facts = {"Data": f"{result['shoes']:,} simulated shoes"}
        return study_page(result, provenance(table, source.seed, facts))

    with page.publishing(path, build):
        output.print_json(result) if as_json else show_study(result)
    raise typer.Exit(130 if result["interrupted"] else 0)


def show_study(result: dict[str, Any]) -> None:
    from reports import study_words as words
    from reports.wording import plural

    stopped = "Interrupted after " * result["interrupted"]
    output.say(
        f"{stopped}{plural(result['shoes'], 'simulated shoe')} (seed {result['seed']}), "
        f"{plural(result['decks'], 'deck')}, cut card at {result['cut_card']}: "
        f"{result['rounds_per_shoe']:.2f} rounds a shoe",
        "bold",
    )
    if "ranking" in result:
        output.show_rows(words.ranking_rows(result))
    else:
        output.show_rows(words.tag_rows(result))
        if result["count"]:
            output.say(f"Bet at a true count of {result['count']['trigger']:g} or more.")
        if result["count_note"]:
            output.say(result["count_note"])
        output.show_rows(words.play_rows(result))
        output.show_rows(words.cut_rows(result, (14, 26, 52, 78, 104, 156, 208)))
        if result["six_seven"]:
            output.show_rows(words.six_seven_rows(result))
    output.say(f"\n{' '.join(words.study_verdict(result))}", "bold")
    output.show_notes(
        ["Each round's ev is exact; ± is one standard error from the sample of shoes."]
    )
