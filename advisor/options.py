"""The options that several jobs share. A job's own are in its `options.py`.

Each key is both a keyword of the API and, with dashes, an option of the command.
"""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypedDict

from advisor.game.money import exact_number, parse_bankroll, parse_money, parse_percent
from advisor.settings import Number, Option, true_or_false, whole

if TYPE_CHECKING:
    from advisor.tables.load import TableSource

FilePath = str | os.PathLike[str]
Files = FilePath | Sequence[FilePath]

MAX_WORKERS = 61  # the most that Windows allows
ROUNDS_PER_HOUR = 80  # the usual pace of a mini-baccarat table
KELLY_FRACTION = 0.5
WHEN_SHORT = ("stop", "all-in", "reset")
shoe_count = whole(1, 10**9)

strategy_option = partial(Option, metavar="SPEC", offers="advisor.strategy.library:strategy_names")
_table = partial(Option, panel="Table")
_reading = partial(Option, panel="Reading files (only when asked for)")
_money = partial(Option, panel="Money")
_count = partial(Option, panel="Count")


class TermKeywords(TypedDict, total=False):
    """A table, and changes to its terms. The table's schema checks those that have no parser."""

    table: Annotated[
        "TableSource | None",
        _table(
            "A built-in table (default standard) or a .toml file.",
            "NAME|FILE",
            offers="advisor.tables.load:built_in_names",
        ),
    ]
    decks: Annotated[
        int | str | None,
        _table("1 to 16. Default: the table's (8).", "N", "advisor.tables.load:parse_decks"),
    ]
    shuffle: Annotated[
        str | None,
        _table(
            "How often the cards are shuffled. Software games often do so every round.",
            choices=("shoe", "round"),
        ),
    ]
    pays: Annotated[
        Mapping[str, Number] | Sequence[str] | None,
        _table(
            "Change a payout, as in tie=9.",
            "BET=N",
            "advisor.tables.load:parse_payouts",
            repeats=True,
        ),
    ]
    commission: Annotated[Number | None, _table("On Banker wins. Default: 5.", "PERCENT")]
    rebate: Annotated[
        Number | None, _table("Given back on each stake, not on a trip's loss.", "PERCENT")
    ]
    rebate_on: Annotated[
        str | None,
        _table(
            "Which stakes earn it. With lost, every lost bet does, even in a winning trip; for a "
            "trip's net loss see --loss-rebate.",
            choices=("staked", "resolved", "lost"),
        ),
    ]


class TableKeywords(TermKeywords, total=False):
    """The terms, and the cut card, which matters only to a job that deals."""

    cut: Annotated[
        int | None,
        _table("Cut card, in cards from the end. Default: the table's (14).", "K", whole(0, 9999)),
    ]


class ReadingKeywords(TypedDict, total=False):
    """What a user can say about a file when the file itself does not."""

    column: Annotated[
        Mapping[str, str | int | None] | Sequence[str] | None,
        _reading(
            "Name a column or a JSON path, as in winner=Result.",
            "ROLE=NAME",
            "advisor.records.options:parse_columns",
            repeats=True,
        ),
    ]
    codes: Annotated[
        Mapping[int, str] | Mapping[str, str] | str | None,
        _reading(
            "Which side each code or word means, as in 0=player,1=banker,2=tie.",
            "CODE=SIDE,…",
            "advisor.records.options:parse_codes",
        ),
    ]
    burn: Annotated[
        str | int | None,
        _reading(
            "How a stream of cards starts.", "shown|none|N", "advisor.records.options:parse_burn"
        ),
    ]
    order: Annotated[
        str | None,
        _reading("Order of rounds.", choices=("oldest-first", "newest-first", "down-columns")),
    ]
    first_hand: Annotated[
        str | None,
        _reading("Whose the first of two unnamed hands is.", choices=("player", "banker")),
    ]
    shoe_per: Annotated[
        str | None,
        _reading("Where shoes end; blank lines end a block.", choices=("line", "block", "file")),
    ]
    decimal: Annotated[
        str | None,
        _reading("The decimal mark in amounts such as 1.250.", choices=("point", "comma")),
    ]
    encoding: Annotated[
        str | None,
        _reading(
            "Of text that is not Unicode, as in gbk.",
            "NAME",
            "advisor.records.options:parse_encoding",
        ),
    ]
    sheet: Annotated[
        str | None, _reading("Read only this sheet, or this SQLite table.", "NAME", str)
    ]


class RecordKeywords(TableKeywords, ReadingKeywords, total=False):
    """For shoes that were recorded."""

    on_problem: Annotated[
        str | None,
        Option(
            "What to do about faulty rounds.",
            default="fail",
            choices=("fail", "skip-round", "skip-shoe"),
        ),
    ]


class DealingKeywords(TableKeywords, total=False):
    """For shoes that are to be dealt."""

    seed: Annotated[
        int | None, Option("Repeat a shuffle. Default: a new one.", "S", whole(0, 2**63 - 1))
    ]


class ShoeKeywords(RecordKeywords, DealingKeywords, total=False):
    """For shoes of either kind."""

    simulate: Annotated[int | None, Option("Deal N shoes in place of files.", "N", shoe_count)]


class WorkerKeywords(TypedDict, total=False):
    workers: Annotated[
        int | None,
        Option("Processes to use. Default: all cores for long work.", "N", whole(1, MAX_WORKERS)),
    ]
    scheduler: Annotated[
        str | None, Option("Run on this Dask scheduler's workers.", "ADDRESS", str)
    ]


class PaceKeywords(TypedDict, total=False):
    rounds_per_hour: Annotated[
        int | None,
        Option("The pace of play, shuffles included.", "N", whole(1, 1000), ROUNDS_PER_HOUR),
    ]


class MoneyKeywords(TypedDict, total=False):
    """A bettor's own terms, live and in a backtest. Each is a field of `Staking`."""

    bankroll: Annotated[
        Number | None, _money("Money at the start.", "AMOUNT", parse_bankroll, 1000)
    ]
    unit: Annotated[
        Number | None,
        _money("The stake that a strategy calls one unit.", "AMOUNT", parse_money, 10),
    ]
    when_short: Annotated[
        str | None,
        _money("When the next stake cannot be paid.", default="stop", choices=WHEN_SHORT),
    ]
    stop_loss: Annotated[
        Number | None,
        _money("End a trip, or warn live, once this much is lost.", "AMOUNT", parse_bankroll),
    ]
    win_goal: Annotated[
        Number | None,
        _money("End a trip, or warn live, once this much is won.", "AMOUNT", parse_bankroll),
    ]
    strict_stop_loss: Annotated[
        bool | None,
        _money(
            "Place no stake that could pass the stop-loss.", "", true_or_false, needs="stop_loss"
        ),
    ]
    trip_rounds: Annotated[int | None, _money("End a trip after N rounds.", "N", whole(1, 10**12))]


class StakingKeywords(MoneyKeywords, total=False):
    """All the fields of `Staking`, with those that only a backtest has."""

    loss_rebate: Annotated[
        Number | None,
        _money("Pay back this share of each losing trip's net loss.", "PERCENT", parse_percent, 0),
    ]


class AdviceKeywords(TypedDict, total=False):
    """For alerts and Kelly stakes."""

    min_ev: Annotated[
        Number | None,
        Option("Alert above this ev, as a fraction: 0.02 is 2%.", "X", exact_number, 0),
    ]
    kelly_fraction: Annotated[
        Number | None,
        _money(
            "Share of the full Kelly stake to advise.",
            "F",
            "advisor.pricing.kelly:parse_fraction",
            KELLY_FRACTION,
            needs="bankroll",
        ),
    ]


class CountKeywords(TypedDict, total=False):
    """A card count, to study or to keep at the table."""

    tags: Annotated[
        str | Sequence[Number] | None,
        _count(
            "10 or 13 tags from the ace, with commas.", "TAGS", "advisor.game.counts:parse_tags"
        ),
    ]
    trigger: Annotated[
        Number | None, _count("The count to bet at.", "N", "advisor.game.counts:parse_number")
    ]
    ramp: Annotated[
        str | Sequence[Number] | None,
        _count(
            "Add a unit at each of these counts, as in 4-6-8.",
            "N-N-N",
            "advisor.game.counts:parse_ramp",
        ),
    ]
    count: Annotated[
        str | None,
        _count(
            "Which count the trigger is compared with. Default: true.",
            "running|true",
            "advisor.game.counts:parse_count_kind",
        ),
    ]
