"""`run_odds`: price the next round of one shoe, and advise stakes."""

from dataclasses import dataclass, field, replace
from typing import Unpack

from advisor.errors import UsageError
from advisor.game.cards import parse_cards
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.jobs.odds.options import OddsKeywords
from advisor.pricing.kelly import Advice, advise
from advisor.pricing.prices import Prices, exact_prices
from advisor.pricing.summary import RoundPrices, StakeAdvice, open_bets, round_prices, stake_advice
from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON
from advisor.settings import Settings, no_effect, parsed, setting, texts
from advisor.tables.load import choose_table
from advisor.text import listed

_INFINITE = ("inf", "infinite", "∞")


@dataclass(frozen=True, kw_only=True)
class Odds(RoundPrices):
    """What `baccarat odds` finds."""

    advice: StakeAdvice | None = field(metadata=IN_JSON_IF_SET)  # when a bankroll is given
    notes: tuple[str, ...] | None = field(metadata=IN_JSON_IF_SET)
    table: Table = field(metadata=NOT_IN_JSON)
    next_cards: str = field(metadata=NOT_IN_JSON)  # as given
    prices: Prices = field(metadata=NOT_IN_JSON)
    kelly: Advice | None = field(metadata=NOT_IN_JSON)  # `advice`, in hundredths


def run_odds(**options: Unpack[OddsKeywords]) -> Odds:
    """`decks` may also be "inf". The shoe holds what is `remaining`, less what was `seen`."""
    infinite = str(options.get("decks")).lower() in _INFINITE
    settings = Settings(OddsKeywords, {**options, "decks": None} if infinite else options)
    table, seen, number = choose_table(settings.given), settings["seen"] or [], settings["round"]
    if infinite and (seen or "remaining" in settings):
        raise UsageError("No card changes an infinite shoe. Give a number of decks instead.")
    shoe, notes = Shoe.infinite() if infinite else Shoe(table.decks), settings.idle_notes()
    if table.reshuffles:
        parsed("seen", parse_cards, " ".join(seen))
        idle = (name for name in ("seen", "remaining") if name in settings)
        notes += [no_effect(name, "at a table that reshuffles every round") for name in idle]
    else:
        if counts := settings["remaining"]:
            shoe = parsed("remaining", lambda counts: Shoe.remaining(counts, table.decks), counts)
        shoe = parsed("seen", shoe.without, " ".join(seen))
    prices = exact_prices(shoe, table, settings["next"])
    if names := [table.bets[bet].name for bet in prices.left_out]:
        reasons = listed(set(prices.left_out.values()))
        notes.append(f"No price for {listed(names, most=3)}: {reasons}.")
    if not prices.bets:
        raise UsageError(f"{notes[-1]} Leave out {setting('next')}, or use another table.")
    alerts, advice = open_bets(table, prices.alerts(settings["min_ev"]), number), None
    if bankroll := settings["bankroll"]:
        fraction = settings["kelly_fraction"]
        advice = advise(shoe, table, prices, bankroll, fraction, number, settings["next"])
    priced = round_prices(prices, alerts)
    return Odds(
        **vars(replace(priced, unseen=None) if infinite else priced),
        advice=stake_advice(advice) if advice else None,
        notes=tuple(notes) or None,
        table=table,
        next_cards=" ".join(texts(settings.given["next"])) if settings["next"] else "",
        prices=prices,
        kelly=advice,
    )
