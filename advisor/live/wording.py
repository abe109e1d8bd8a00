"""An outlook in words, the same in lines and on screen."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from advisor.game.cards import Card
from advisor.game.money import format_amount, format_money
from advisor.game.position import Position
from advisor.game.rounds import SeenRound
from advisor.game.rules import ROUND_CARDS
from advisor.game.table import Table
from advisor.live.follower import Standing
from advisor.live.outlook import Outlook
from advisor.odds import summary
from advisor.odds.kelly import Advice
from advisor.text import counted

_STOPPED = {
    "short": "cannot pay its next stake",
    "stop_loss": "reached its stop-loss",
    "win_goal": "reached its win goal",
}


def cards_text(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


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
    """Only what is certain is rounded to 0% or 100%."""
    if chance in (0, 1):
        return f"{float(chance):.0%}"
    return f"{min(max(float(chance), 0.001), 0.999):.1%}"


def verdict(outlook: Outlook, width: int = 1000) -> str:
    """What to do now. Fewer bets are named if that makes it fit."""
    if outlook.prices and outlook.position.betting_open:
        alerts = sorted(outlook.alerts, key=lambda bet: not (bet == "tie" and outlook.tie_alert))
        words = summary.headline(outlook.table, outlook.prices, alerts)
        for named in range(min(len(alerts) - 1, 3), 0, -1):
            if len(words) > width:
                words = summary.headline(outlook.table, outlook.prices, alerts[:named])
                words += f" and {len(alerts) - named} more"
        return words
    if outlook.position.in_round:
        return "Betting is closed while the round is dealt."
    return f"The shoe is over: fewer than {ROUND_CARDS} cards are left. Start a new shoe."


def kelly_text(table: Table, advice: Advice, bankroll: int, width: int) -> str:
    """With the bankroll it is for, and summed up if it would not fit."""
    prefix = f"Kelly on {format_amount(bankroll)}"
    words = summary.advice_text(table, advice).replace("Kelly", prefix, 1)
    if len(words) <= width:
        return words
    if not advice.stakes:
        return f"No bet: {advice.reason}."
    stakes, in_all = counted(len(advice.stakes), "stake"), format_money(sum(advice.stakes.values()))
    expected = format_money(advice.expected_profit, signed=True)
    return f"{prefix}: {stakes}, {in_all} in all; expected profit {expected}."


def notice(position: Position) -> str | None:
    if position.past_cut_card and position.most_left >= ROUND_CARDS:
        return (
            f"The cut card ({position.table.cut_card} from the end) is due. "
            "Go on for as long as the dealer does."
        )
    return None


def depth_text(position: Position) -> str:
    about = "about " * bool(position.missed)
    return f"{position.shoe.unseen} unseen, {about}{position.likely_left} in the shoe"


def standing_text(table: Table, standing: Standing) -> str:
    if standing.error:
        return f"Strategy failed: {standing.error}"
    if standing.stopped_because:
        now = _STOPPED[standing.stopped_because]
    else:
        now = summary.stakes_text(table, standing.stakes) or "no bet"
    profit = format_money(standing.profit, signed=True)
    # The bankroll comes first, where a long list of stakes cannot push it off a screen.
    text = f"{standing.name}, bankroll {format_money(standing.bankroll)} ({profit}): {now}."
    if standing.not_settled:
        text += f" {counted(standing.not_settled, 'stake')} not settled."
    return text
