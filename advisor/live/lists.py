"""The live screen's two lists: bets with their prices, and this shoe's rounds."""

from itertools import groupby

from rich.text import Text

from advisor.game.money import format_amount
from advisor.game.position import Position
from advisor.game.rules import WINNERS
from advisor.live import wording
from advisor.live.frame import fitted
from advisor.live.outlook import Outlook
from advisor.live.panels import COLOURS
from advisor.odds.summary import percent

_FIGURES = 24


def bet_heading(outlook: Outlook, width: int) -> Text:
    name = "Next round" if outlook.position.betting_open else "Provisional"
    return Text(f"{fitted(name, width - _FIGURES)}{'Chance':>7}{'Edge':>9}{'Stake':>8}", "bold")


def bet_rows(outlook: Outlook, width: int, room: int) -> list[Text]:
    """In the table's order if all fit. Otherwise the main three, and then the best first."""
    if outlook.prices is None:
        return []
    prices, stakes = outlook.prices.bets, outlook.advice.stakes if outlook.advice else {}
    order = list(prices)
    if len(order) > room:
        order.sort(key=lambda bet: (0, 0.0) if bet in WINNERS else (1, -prices[bet].ev))
    rows = []
    for bet in order:
        each, alerted = prices[bet], bet in outlook.alerts
        name = fitted("★" * alerted + outlook.table.bets[bet].name, width - _FIGURES)
        stake = format_amount(stakes[bet]) if bet in stakes else "–"
        style = "bold green" if alerted else "" if outlook.position.betting_open else "dim"
        rows.append(
            Text(f"{name}{each.win_probability:7.2%} {percent(each.ev):>8} {stake:>7}", style)
        )
    return rows


def round_rows(position: Position) -> list[Text]:
    """Latest first, with the cards as entered: their places are what a correction names."""
    finished = {seen.number: seen for seen in position.rounds}
    rows = []
    for number, group in groupby(position.entries, lambda e: 0 if e[1].kind == "burn" else e[0]):
        entered = " ".join(str(e).removeprefix("seen ") for _, e in group if e.kind not in WINNERS)
        row = Text(f"{number:>3}  {entered:<17} ")
        if seen := finished.get(number):
            row.append(wording.result_text(seen).replace(" wins", ""), COLOURS[seen.winner])
        row.rstrip()
        rows.append(row)
    return rows[::-1]
