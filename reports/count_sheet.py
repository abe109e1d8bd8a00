"""A count as one page to print: its tags, and the running count to bet at in each round."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from advisor.jobs.study.result import BetStudy, Study, TableStudy

from .outline import CountCard
from .page import environment
from .study import bet_cards, heading
from .table_study import table_card

if TYPE_CHECKING:
    pass


def bet_sheet(result: BetStudy) -> str:
    return _sheet(result, bet_cards(result))


def table_sheet(result: TableStudy) -> str:
    return _sheet(result, [table_card(result, most_rounds=18)])


def _sheet(result: Study, cards: Sequence[CountCard]) -> str:
    basis = f"Table {result.table}. From {heading(result)}."
    return environment().get_template("count_sheet.html").render(cards=cards, basis=basis)
