"""Price the next round of one shoe, and advise stakes."""

import re
from collections.abc import Sequence
from typing import Unpack

from advisor.errors import UsageError
from advisor.game.money import exact_number, parse_bankroll
from advisor.game.shoe import Shoe
from advisor.odds.kelly import DEFAULT_FRACTION, advise, parse_fraction
from advisor.odds.prices import price
from advisor.odds.result import Odds
from advisor.odds.summary import advice_text, headline, open_bets, round_prices, stake_advice
from advisor.options import TableKeywords
from advisor.settings import Number, parsed, refuse_unknown
from advisor.tables.choose import choose_table
from advisor.text import quoted

_INFINITE = ("inf", "infinite", "∞")


def run_odds(
    *,
    seen: Sequence[str] = (),
    remaining: str | None = None,
    min_ev: Number = 0,
    bankroll: Number | None = None,
    kelly_fraction: Number = DEFAULT_FRACTION,
    round_number: int = 1,
    **terms: Unpack[TableKeywords],
) -> Odds:
    """`decks` may also be "inf". The shoe holds what is `remaining`, less what was `seen`."""
    refuse_unknown(terms, TableKeywords)
    infinite = str(terms.get("decks")).lower() in _INFINITE
    table = choose_table({**terms, "decks": None} if infinite else terms)
    if infinite and (seen or remaining):
        raise UsageError("No card changes an infinite shoe. Give a number of decks instead.")
    shoe = Shoe.infinite() if infinite else Shoe(table.decks)
    if remaining is not None:
        shoe = parsed("remaining", lambda text: _remaining(text, table.decks), remaining)
    shoe = parsed("seen", shoe.without, seen if isinstance(seen, str) else " ".join(seen))
    prices = price(shoe, table)
    alerts = open_bets(table, prices.alerts(parsed("min_ev", exact_number, min_ev)), round_number)
    fraction, advice = parsed("kelly_fraction", parse_fraction, kelly_fraction), None
    if bankroll is not None:
        money = parsed("bankroll", parse_bankroll, bankroll)
        advice = advise(shoe, table, prices, money, fraction, round_number)
    found = round_prices(prices, alerts)
    return Odds(
        unseen=None if infinite else found.unseen,
        probabilities=found.probabilities,
        bets=found.bets,
        alerts=found.alerts,
        advice=stake_advice(advice) if advice else None,
        advice_text=advice_text(table, advice, prices) if advice else None,
        table=table.name,
        decks=table.decks,
        bet_names={bet.id: bet.name for bet in table.bets.values()},
        payouts={bet.id: bet.payout_text for bet in table.bets.values()},
        headline=headline(table, prices, alerts),
    )


def _remaining(text: str, decks: int) -> Shoe:
    counts: dict[str, int] = {}
    for entry in re.split(r"[\s,;]+", re.sub(r"\s*=\s*", "=", text).strip(" ,;")):
        rank, _, count = entry.partition("=")
        if not count.isdecimal() or len(count) > 9:
            raise UsageError(f"write RANK=COUNT, as in A=4,2=4, not {quoted(entry)}.")
        if rank in counts:
            raise UsageError(f"rank {rank} is given twice. Give each rank once.")
        counts[rank] = int(count)
    return Shoe.remaining(counts, decks)
