"""The options of `odds`."""

import re
from collections.abc import Sequence
from typing import Annotated

from advisor.errors import UsageError
from advisor.game.money import parse_bankroll
from advisor.options import AdviceKeywords, TermKeywords
from advisor.settings import Number, Option, texts, whole
from advisor.text import quoted


def _counts_by_rank(given: object) -> dict[str, int]:
    counts: dict[str, int] = {}
    for entry in re.split(r"[\s,;]+", re.sub(r"\s*=\s*", "=", str(given)).strip(" ,;")):
        rank, _, count = entry.partition("=")
        if not count.isdecimal() or len(count) > 9:
            raise UsageError(f"write RANK=COUNT, as in A=4,2=4, not {quoted(entry)}.")
        if rank in counts:
            raise UsageError(f"rank {rank} is given twice. Give each rank once.")
        counts[rank] = int(count)
    return counts


class OddsKeywords(TermKeywords, AdviceKeywords, total=False):
    seen: Annotated[
        str | Sequence[str] | None,
        Option('Cards already out, as in "K 9h 0".', "CARDS", texts, repeats=True),
    ]
    remaining: Annotated[
        str | None, Option("The cards left; other ranks have none.", "A=4,2=4,…", _counts_by_rank)
    ]
    next: Annotated[
        str | Sequence[str] | None,
        Option(
            'Up to six next cards, not yet seen: each a card, ? or a range, as in "9 ? 6-9".',
            "CARDS",
            "advisor.pricing.next_cards:parse_next_cards",
            repeats=True,
        ),
    ]
    bankroll: Annotated[
        Number | None,
        Option("Advise Kelly stakes for this bankroll.", "AMOUNT", parse_bankroll, panel="Money"),
    ]
    round: Annotated[
        int | None, Option("The round's number, for bets that close early.", "N", whole(1, 1000), 1)
    ]
