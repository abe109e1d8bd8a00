"""The outline of one round's prices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from advisor.pricing.summary import percent
from advisor.text import counted

from .outline import Answer, Outline, Rows, Section

if TYPE_CHECKING:
    from advisor.jobs.odds.api import Odds
    from advisor.pricing.prices import Price
    from advisor.pricing.summary import BetPrice


def outline(result: Odds) -> Outline:
    size = f"{counted(result.decks, 'deck')}, {result.unseen} cards unseen"
    title = f"Table {result.table}: {size if result.unseen else 'infinite shoe'}"
    title += f", next {result.next_cards}" if result.next_cards else ""
    rows = price_rows(result.bets, result.bet_names, result.payouts)
    advice = [result.advice_text] if result.advice_text else []
    answer = Answer(result.headline, remarks=advice, tone="good" if result.alerts else "plain")
    return Outline(title, "", [answer], result.notes or (), [Section("", table=rows, main=True)])


def price_rows(
    prices: Mapping[str, Price | BetPrice], names: Mapping[str, str], payouts: Mapping[str, str]
) -> Rows:
    rows = [
        (names[bet], payouts[bet], f"{price.win_probability:.4%}", percent(price.ev, 4))
        for bet, price in prices.items()
    ]
    positive = [place for place, price in enumerate(prices.values()) if price.ev > 0]
    return Rows(("Bet", "Pays", "Chance", "Your edge"), rows, highlighted=positive)
