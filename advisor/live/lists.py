"""The live screen's two lists: bets with their prices, and this shoe's rounds."""

from collections.abc import Sequence

from rich.text import Text

from advisor.game.corrections import cards_entered, rounds_entered
from advisor.game.entries import Entry
from advisor.game.money import format_amount
from advisor.game.position import Position, Stakes
from advisor.game.rounds import SeenRound
from advisor.game.rules import WINNERS, Round
from advisor.live import wording
from advisor.live.frame import fitted
from advisor.live.outlook import Outlook
from advisor.live.panels import COLOURS
from advisor.live.typed_stakes import initials
from advisor.odds.summary import percent

_FIGURES_WIDTH = 24


def bet_heading(outlook: Outlook, width: int) -> Text:
    name = "Next round" if outlook.position.betting_open else "Provisional"
    return Text(
        f"{fitted(name, width - _FIGURES_WIDTH)}{'Chance':>7}{'Edge':>9}{'Stake':>8}", "bold"
    )


def bet_rows(outlook: Outlook, width: int, room: int) -> list[Text]:
    """The bets in the table's order if all fit; otherwise the main three, then the best."""
    if outlook.prices is None:
        return []
    prices, stakes = outlook.prices.bets, outlook.advice.stakes if outlook.advice else {}
    order = list(prices)
    if len(order) > room:
        order.sort(key=lambda bet: (0, 0.0) if bet in WINNERS else (1, -prices[bet].ev))
    rows = []
    for bet in order:
        price, alerted = prices[bet], bet in outlook.alerts
        name = fitted(
            f"{'★' if alerted else ''}{outlook.table.bets[bet].name}", width - _FIGURES_WIDTH
        )
        stake = format_amount(stakes[bet]) if bet in stakes else "–"
        style = "bold green" if alerted else "" if outlook.position.betting_open else "dim"
        rows.append(
            Text(f"{name}{price.win_probability:7.2%} {percent(price.ev):>8} {stake:>7}", style)
        )
    return rows


def listed_rounds(position: Position) -> list[int]:
    """The rounds of which anything was entered, latest first. Round 0 is the burn."""
    numbers = {0 for _, entry in position.entries if entry.kind == "burn"}
    return sorted(numbers | rounds_entered(position).keys(), reverse=True)


ROUND_HEADING = f"  # {'Player':<9} {'Banker':<8} {'Won':<6} Yours"


def round_rows(position: Position) -> dict[int, Text]:
    """The rows of rounds by number, latest first: the hands, the winner and the user's stakes."""
    finished = {seen.number: seen for seen in position.rounds}
    entered, rows = rounds_entered(position), {}
    for number in listed_rounds(position):
        seen = finished.get(number)
        if number == 0:
            cards = f"burn {wording.cards_text(cards_entered(position, 0))}"
        else:
            cards = _cards_cell(entered[number], seen.hands if seen else None)
        row = rows[number] = Text(f"{number:>3} {cards:<18} ")
        row.append(f"{_result_cell(seen):<6} ", COLOURS[seen.winner] if seen else None)
        row.append(_stakes_cell(position.stakes.get(number, {})), "yellow")
        row.rstrip()
    return rows


def _cards_cell(entries: Sequence[Entry], hands: Round | None) -> str:
    cards = [card for entry in entries for card in entry.cards]
    if entries[-1].kind == "card":
        hands = hands or Round.of(cards)
        return f"{wording.cards_text(hands.player):<9} {wording.cards_text(hands.banker)}"
    if cards:
        return f"({wording.cards_text(cards)})"
    return "not seen" if entries[-1].kind == "missed" else f"{'–':<9} –"


def _result_cell(seen: SeenRound | None) -> str:
    if seen is None:
        return ""
    if not seen.hands.player:
        return seen.winner.title()
    low, high = sorted(seen.hands.outcome[:2])
    return f"{seen.winner[0].upper()} {high}–{low}"


def _stakes_cell(stakes: Stakes) -> str:
    return " ".join(f"{initials(bet).upper()} {format_amount(s)}" for bet, s in stakes.items())
