"""The outlines of `odds` and `tables`: a table's bets and their prices."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from advisor.pricing.summary import advice_text, headline, percent
from advisor.text import counted

from .outline import Answer, Outline, Rows, Section, lines_on_a_screen
from .style import shortened
from .wording import money

if TYPE_CHECKING:
    from advisor.game.table import Table
    from advisor.jobs.odds.api import Odds
    from advisor.jobs.tables import BetDescription, BuiltInTables, TableDescription
    from advisor.pricing.prices import Price, Prices

_LONGEST_CELL, _LONGEST_ADVICE = 23, 380  # in characters
_LINES_FOR_BETS_AND_WORDS = 17  # a screen, less the table's frame and the pointer to the details
_ALWAYS_SHOWN = ("banker", "player", "tie")
_WINNERS = "Banker wins {banker:.2%}, Player {player:.2%}, and {tie:.2%} are ties."
_PRICE_TERMS = (
    "Your edge is the average profit as a share of the stake. Variance is the square of the usual "
    "swing of one bet of 1."
)


def outline(result: Odds) -> Outline:
    table, prices, kelly, notes = result.table, result.prices, result.kelly, result.notes or ()
    size = f"{counted(table.decks, 'deck')}, {result.unseen} cards unseen"
    title = f"Table {table.name}: {size if result.unseen else 'infinite shoe'}"
    title += f", next {result.next_cards}" if result.next_cards else ""
    winners = _WINNERS.format_map(result.probabilities)
    remarks = [f"With these cards, {winners}"] if result.next_cards else []
    remarks += [advice_text(table, kelly, prices, width=_LONGEST_ADVICE)] if kelly else []
    verdict, rows = headline(table, prices, result.alerts), price_rows(table, prices)
    answer = Answer(verdict, remarks=remarks, tone="good" if result.alerts else "plain")
    main = _bets_that_fit(rows, prices.bets, [title, verdict, *remarks, *notes])
    variances = (f"{price.variance:,.2f}" for price in result.bets.values())
    every_bet = rows._replace(
        headings=(*rows.headings, "Variance"),
        rows=[(*row, variance) for row, variance in zip(rows.rows, variances, strict=True)],
    )
    in_full = [winners, advice_text(table, kelly, prices)] if kelly else [winners]
    lines = [line for line in in_full if line not in remarks]
    details = Section("Every bet", _PRICE_TERMS, every_bet, lines=lines)
    return Outline(title, "", [answer], notes, [main, details])


def price_rows(table: Table, prices: Prices) -> Rows:
    priced = [(table.bets[bet], price) for bet, price in prices.bets.items()]
    rows = [
        (bet.name, bet.payout_text, f"{price.win_probability:.4%}", percent(price.ev, 4))
        for bet, price in priced
    ]
    positive = [place for place, (_, price) in enumerate(priced) if price.ev > 0]
    return Rows(("Bet", "Pays", "Chance", "Your edge"), rows, highlighted=positive)


def _bets_that_fit(
    table: Rows, bets: Mapping[str, Price | BetDescription], words: Sequence[str]
) -> Section:
    """The rows of as many bets as fit on one screen beside `words`. The worst are left out."""
    room = _LINES_FOR_BETS_AND_WORDS - sum(map(lines_on_a_screen, words))
    ids, lines = list(bets), []
    places = list(range(len(ids)))
    if len(ids) > room + 1:  # one more fits in place of the line below
        places.sort(key=lambda place: (ids[place] not in _ALWAYS_SHOWN, -bets[ids[place]].ev))
        places = places[: max(room, len(_ALWAYS_SHOWN))]
        lines = [f"The best side bets come first, and {len(ids) - len(places)} more are not shown."]
    labels = shortened([table.rows[place][0] for place in places], _LONGEST_CELL)
    rows = [
        (label, *(shortened([cell], _LONGEST_CELL)[0] for cell in table.rows[place][1:]))
        for label, place in zip(labels, places, strict=True)
    ]
    good = [row for row, place in enumerate(places) if place in table.highlighted]
    return Section("", table=Rows(table.headings, rows, highlighted=good), lines=lines, main=True)


def tables_outline(built_in: BuiltInTables) -> Outline:
    kinds = [(table.name, table.description) for table in built_in.tables]
    bets = [(table.name, ", ".join(table.bets)) for table in built_in.tables]
    sections = [
        Section("", table=Rows(("Table", "What it is"), kinds), main=True),
        Section("Their bets", table=Rows(("Table", "Bets"), bets)),
    ]
    note = "Show one with `baccarat tables NAME`. Your own table is a .toml file."
    return Outline(notes=[note], sections=sections)


def table_outline(table: TableDescription) -> Outline:
    title = ": ".join(filter(None, (table.name, table.description)))
    best = max(table.bets.values(), key=lambda bet: bet.ev)
    answer = (
        f"{best.name} favours the bettor: it gains {money(100 * best.ev)} on every 100 staked."
        if best.ev > 0
        else f"The cheapest bet, {best.name}, costs {money(-100 * best.ev)} of every 100 staked."
    )
    bets, terms = table.bets.items(), " ".join(table.terms)
    rows = [(bet_id, bet.pays, bet.limits, f"{bet.house_edge:.4%}") for bet_id, bet in bets]
    headings = "Bet", "Pays", "Limits", "House edge"
    main = _bets_that_fit(Rows(headings, rows), table.bets, [title, answer, terms])
    rules = [(bet, "\n".join(table.bets[bet].rules), *rest) for bet, _, *rest in rows]
    headings = "Bet", "Rules (the first line met decides)", "Limits", "House edge"
    details = Section("Every bet", table=Rows(headings, rules))
    return Outline(title, "", [Answer(answer)], [terms], [main, details])
