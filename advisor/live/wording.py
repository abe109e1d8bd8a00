"""The sentences about an outlook, shared by line mode and the screens."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from math import floor
from pathlib import PurePath

from advisor.game.cards import Card
from advisor.game.detail import how_to_settle
from advisor.game.money import format_amount, format_money
from advisor.game.position import Position
from advisor.game.rounds import SeenRound
from advisor.game.rules import ROUND_CARDS
from advisor.game.table import Table
from advisor.ledger.bettor import Totals
from advisor.live.accounts import Account, Standing
from advisor.live.outlook import CountReading, Outlook
from advisor.pricing import summary
from advisor.strategy.specs import split_spec
from advisor.text import counted, listed

NO_CARD_MATTERS = "This table reshuffles before every round, so no card matters."
_LONGEST_NAME = 24
_STOPPED = {
    "short": "cannot pay its next stake",
    "stop_loss": "reached its stop-loss",
    "win_goal": "reached its win goal",
    "last_step": "ran past its last step",
    "rounds": "has played its rounds",
}
_SITS_OUT = {
    "stop_win": "won enough",
    "stop_loss": "lost enough",
    "trailing_stop": "fell too far",
    "last_step": "no step left",
}


def cards_text(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def burn_text(position: Position) -> str:
    """A counter needs the burn card, which is shown before a shoe's first round."""
    return f" Burn card: {cards_text(position.shown)}." if position.shown else ""


def result_text(seen: SeenRound) -> str:
    """As in "Player wins 9 to 8"."""
    verdict = "Tie" if seen.winner == "tie" else f"{seen.winner.title()} wins"
    if not seen.hands.player:
        return verdict
    low, high = sorted(seen.hands.outcome[:2])
    return f"{verdict} on {high}" if low == high else f"{verdict} {high} to {low}"


def chances_text(chances: Mapping[str, Fraction]) -> str:
    return ", ".join(f"{name.title()} {_chance(chance)}" for name, chance in chances.items())


def _chance(chance: Fraction) -> str:
    """Format a chance, showing 0% or 100% only when it is certain."""
    if chance in (0, 1):
        return f"{float(chance):.0%}"
    return f"{min(max(float(chance), 0.001), 0.999):.1%}"


def verdict(outlook: Outlook, width: int = 1000) -> str:
    """What to do now. Fewer bets are named if that makes it fit."""
    if outlook.prices and outlook.position.betting_open:
        alerts = sorted(outlook.alerts, key=lambda bet: not (bet == "tie" and outlook.tie_alert))
        over = "The shoe should be over. " if outlook.position.should_be_over else ""
        words = over + summary.headline(outlook.table, outlook.prices, alerts)
        for named in range(min(len(alerts) - 1, 3), 0, -1):
            if len(words) > width:
                words = over + summary.headline(outlook.table, outlook.prices, alerts[:named])
                words += f" and {len(alerts) - named} more"
        return words
    if outlook.position.in_round:
        return "Betting is closed while the round is dealt."
    return f"The shoe is over: fewer than {ROUND_CARDS} cards are left. Start a new shoe."


def warnings(outlook: Outlook) -> Iterator[str]:
    """What the user should know about their money. Nothing here ever blocks an entry."""
    own, staking = outlook.own or Account(), outlook.staking
    if staking.stop_loss and own.profit <= -staking.stop_loss:
        down, limit = format_money(-own.profit), format_amount(staking.stop_loss)
        yield f"You have reached your stop-loss of {limit}: you are down {down}."
    elif staking.win_goal and own.profit >= staking.win_goal:
        up, goal = format_money(own.profit), format_amount(staking.win_goal)
        yield f"You have reached your win goal of {goal}: you are up {up}."
    if sum(outlook.position.coming_stakes.values()) > max(outlook.balance, 0):
        yield f"Your stakes are more than your bankroll of {format_money(outlook.balance)}."
    if bets := own.lacks_detail | (outlook.standing or own).lacks_detail:
        yield how_to_settle([bet for bet in outlook.table.bets.values() if bet.id in bets])


def notices(outlook: Outlook) -> Iterator[str]:
    position = outlook.position
    yield from warnings(outlook)
    if position.table.reshuffles:
        yield NO_CARD_MATTERS
    if position.past_cut_card and position.most_left >= ROUND_CARDS:
        yield (
            f"The cut card ({position.table.cut_card} from the end) is due. "
            "Go on for as long as the dealer does."
        )


def standing_text(table: Table, standing: Standing, restart: str, width: int = 1000) -> str:
    """What a strategy would have done. None of its money is real."""
    if standing.error:
        return f"Strategy failed: {standing.error}"
    has = f"{_name(standing)} would have {format_money(standing.bankroll)}"
    now = f"{_next(table, standing, restart)}.{_not_settled(standing)}"
    words = f"{has} ({format_money(standing.profit, signed=True)}): {now}"
    return words if len(words) <= width else f"{has}: {now}"


def prompt_text(table: Table, standing: Standing, width: int) -> str:
    """The strategy's next stake, for the practice table."""
    if standing.error:
        return standing_text(table, standing, "")
    hint = " (s stakes it)" if standing.stakes else ""
    said = f"{_name(standing)}: {_next(table, standing, '! restarts')}{hint}"
    words = f"{said}. It would have made {format_money(standing.profit, signed=True)}."
    return words if len(words) <= width else f"{said}."


def _name(standing: Standing) -> str:
    """The strategy's name, without its folder or parameters if it is long."""
    if len(standing.name) <= _LONGEST_NAME:
        return standing.name
    head, parameters = split_spec(standing.name)
    return f"{PurePath(head).name}{':…' if parameters else ''}"


def _next(table: Table, standing: Standing, restart: str) -> str:
    """`restart` says how to restart the strategy here."""
    if standing.stopped_because:
        return f"{_STOPPED[standing.stopped_because]} ({restart})"
    if standing.mode in _SITS_OUT:
        return f"sits out the shoe ({_SITS_OUT[standing.mode]})"
    if standing.mode == "paper" and standing.picked:
        return f"{listed(table.bets[bet].name for bet in standing.picked)} on paper only"
    return summary.stakes_text(table, standing.stakes) or "no bet"


def _not_settled(totals: Totals) -> str:
    return f" {counted(totals.not_settled, 'stake')} not settled." if totals.not_settled else ""


def own_text(position: Position, own: Totals) -> str:
    """The user's real profit, and the stakes that are on the table."""
    won, expected = (
        format_money(money, signed=True) for money in (own.profit, own.expected_profit)
    )
    words = f"You: {won} on {counted(own.bets, 'bet')}, expected {expected}."
    riding = position.stakes.get(position.number) if position.in_round else None
    for when, stakes in (("This round", riding), ("Next", position.coming_stakes)):
        if stakes:
            words += f" {when}: {summary.stakes_text(position.table, stakes)}."
    return words + _not_settled(own)


def parting_text(own: Totals) -> str:
    """The summary of the user's own bets, shown on exit."""
    if not own.bets:
        return f"No bet of yours was settled.{_not_settled(own)}"
    luck = own.profit - round(own.expected_profit)
    won = f"{'lost' if own.profit < 0 else 'won'} {format_money(abs(own.profit))}"
    to_win = "lose" if own.expected_profit < 0 else "win"
    expected = f"{to_win} {format_money(abs(own.expected_profit))}"
    rest = format_money(luck, signed=True)
    return (
        f"{counted(own.bets, 'bet')}, {format_money(own.wagered)} staked.{_not_settled(own)}\n"
        f"Your bets {won} and were expected to {expected}. The rest, {rest}, is luck."
    )


def _true_count_text(count: float) -> str:
    """Round down to one decimal, so that a count just below its trigger never seems to reach it."""
    tenths = floor(round(count * 10, 6))
    return f"{tenths / 10:+g}" if tenths else "0"


def units_text(units: int) -> str:
    return f"bet {counted(units, 'unit')}" if units else "no bet"


def counts_text(reading: CountReading) -> str:
    running = f"running {reading.running:+g}" if reading.running else "running 0"
    return (
        f"{running}, true {_true_count_text(reading.value)}" if reading.kind == "true" else running
    )


def count_text(outlook: Outlook, reading: CountReading) -> str:
    """The count's advice, followed by the exact edge."""
    words = f"{outlook.table.bets[reading.bet].name} count: {counts_text(reading)}"
    if not (outlook.prices and outlook.position.betting_open):
        return f"{words}."
    if not reading.is_open:
        return f"{words}. The bet has closed."
    ev = outlook.prices.bets[reading.bet].ev
    exact = f"Exact {summary.percent(ev)}"
    # Beside a compulsory main bet, a positive edge is not yet a reason to bet.
    if ev <= 0 or not outlook.table.bets[reading.bet].needs_main_bet:
        exact += ": bet" if ev > 0 else ": no bet"
    return f"{words}: {units_text(reading.units)}. {exact}."
