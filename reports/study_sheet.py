"""A count as one page to print: its tags, and the running count to bet at in each round."""

from collections.abc import Sequence

from advisor.jobs.study.result import BetStudyFindings, CountNetProfit, CountPlay, StudyFindings
from advisor.jobs.study.table_result import TableStudyFindings
from advisor.text import counted
from reports import study_table_words, study_words
from reports.page import CountCard, environment
from reports.study_words import RANKS, amount
from reports.wording import Rows, formatted, signed_money

_MOST_STEPS_BY_ROUND = 3


def _tags(tags: Sequence[float]) -> list[tuple[str, str]]:
    return list(zip(RANKS, map(formatted("+g"), tags), strict=False))


def _how_to_count(tags: Sequence[float], kind: str) -> str:
    tens = "; T is any ten-value card" if len(tags) == 10 else ""
    true = " True count = running count × 52 / unseen cards." if kind == "true" else ""
    return f"Start each shoe at 0 and add the tag of every card seen{tens}.{true}"


def bet_cards(result: BetStudyFindings) -> list[CountCard]:
    def card(count: CountPlay, net: CountNetProfit) -> CountCard:
        expected = f"{count.units_per_shoe_by_round:+.2f} units a shoe by the running count"
        if result.net.main_stake:
            expected += ", before the main bet,"
        return CountCard(
            f"{count.kind.capitalize()} count for {result.name} at {result.pays}",
            _tags(count.tags),
            study_words.rule(count, net),
            f"{_how_to_count(count.tags, count.kind)} Expect {expected} with "
            f"{counted(result.decks, 'deck')} and the cut card at {result.cut_card}.",
            _every_round_rows(count) if count.kind == "true" else None,
        )

    return [card(*each) for each in study_words.counts_of(result)]


def _every_round_rows(count: CountPlay) -> Rows:
    """Ten rounds to a row. A long ramp would not fit, so gets a row a step for some rounds."""
    if len(count.ramp) >= _MOST_STEPS_BY_ROUND:
        return study_words.every_tenth_round_rows(count)
    cells = ["/".join(f"{each:g}" for each in steps) for steps in count.running_count_by_round]
    rows = [
        [f"{first + 1} to {min(first + 10, len(cells))}", *(cells[first:] + [""] * 9)[:10]]
        for first in range(0, len(cells), 10)
    ]
    return Rows(["Rounds", *map(str, range(1, 11))], rows)


def table_card(result: TableStudyFindings, most_rounds: int = 10) -> CountCard:
    count = result.together.count
    assert count.tags is not None
    stakes = ", ".join(f"{each.name} {amount(each.stake)}" for each in count.triggers)
    return CountCard(
        f"One {count.kind} count for table {result.table}",
        _tags(count.tags),
        " ".join(study_table_words.rules(result)),
        f"{_how_to_count(count.tags, count.kind)} Expect {signed_money(count.money_per_shoe)} a "
        f"shoe{study_words.for_seats(result)}, staking {stakes}.",
        study_table_words.by_round_rows(result, most_rounds) if count.kind == "true" else None,
    )


def bet_sheet(result: BetStudyFindings) -> str:
    return _sheet(result, bet_cards(result))


def table_sheet(result: TableStudyFindings) -> str:
    return _sheet(result, [table_card(result, most_rounds=18)])


def _sheet(result: StudyFindings, cards: Sequence[CountCard]) -> str:
    basis = f"Table {result.table}. From {study_words.heading(result)}."
    return environment().get_template("count_sheet.html").render(cards=cards, basis=basis)
