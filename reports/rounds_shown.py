"""One shoe round by round, as sections of a backtest's page."""

from advisor.jobs.backtest.shown import ShownShoe
from reports.page import Section
from reports.rounds_shown_words import shown_about, shown_rows, shown_title


def shown_sections(shown: ShownShoe, *, folded: bool) -> list[Section]:
    return [
        Section(shown_title(shown, play), shown_about(play), shown_rows(play), folded=folded)
        for play in shown.strategies
    ]
