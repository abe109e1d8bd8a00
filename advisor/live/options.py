"""The options of `live` and `play`."""

from pathlib import Path
from typing import Annotated

from advisor.options import (
    AdviceKeywords,
    CountKeywords,
    DealingKeywords,
    MoneyKeywords,
    TableKeywords,
    strategy_option,
)
from advisor.settings import Option, file_path


class KeptCountKeywords(CountKeywords, total=False):
    count_bet: Annotated[
        str | None,
        Option("Keep a count for this bet: its published one, or --tags.", "BET", panel="Count"),
    ]


class SavedKeywords(MoneyKeywords, KeptCountKeywords, total=False):
    """The options that a journal saves, so that resuming it brings them back."""

    strategy: Annotated[
        str | None, strategy_option("Show what this strategy would stake and have; none drops it.")
    ]


class SeatKeywords(TableKeywords, SavedKeywords, AdviceKeywords, total=False):
    """What the live table and the practice table share."""

    record: Annotated[Path | None, Option("Keep the journal in this file.", "FILE", file_path)]


class LiveKeywords(SeatKeywords, total=False):
    resume: Annotated[bool, Option("Continue the latest journal, with its strategy.")]
    plain: Annotated[bool, Option("Read items by line; no full screen.")]
    any_order: Annotated[bool, Option("Enter each round's cards in any order, then who won.")]
    winners_only: Annotated[
        bool, Option("Enter B, P or T for each round.", flags=["--winners-only/--cards"])
    ]
    bell: Annotated[bool, Option("Ring when the tie is positive.")]


class PracticeKeywords(SeatKeywords, DealingKeywords, total=False):
    drill: Annotated[bool, Option("Be asked for the count or the decision now and then.")]
    hide_advisor: Annotated[bool, Option("Start without prices, to test yourself.")]
