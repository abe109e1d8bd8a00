"""The line of JSON that `live --json` prints for each item."""

from advisor.game.entries import CORRECTIONS
from advisor.game.position import Stakes
from advisor.game.rules import WINNERS, Round, total
from advisor.ledger.given import Totals
from advisor.live import receipts, wording
from advisor.live.counting import CountReading
from advisor.live.follower import Standing
from advisor.live.outlook import Outlook
from advisor.live.scorekeeper import Entered, EntryMode
from advisor.odds import summary

Json = dict[str, object]


def state_json(
    outlook: Outlook,
    mode: EntryMode,
    entered: Entered | None,
    error: str | None,
    warning: str | None,
) -> Json:
    position, chances = outlook.position, outlook.chances
    state: Json = {"unseen": position.shoe.unseen, "probabilities": {}, "bets": {}, "alerts": []}
    if outlook.prices:
        state = summary.round_prices(outlook.prices, outlook.alerts).to_json()
    last = position.rounds[-1] if position.rounds else None
    winners = [seen.winner for seen in position.rounds]
    state |= {
        "shoe": position.shoe_index + 1,
        "round": position.number,
        "next_card": position.hands.next_card if mode == "dealing order" else None,
        "betting_open": position.betting_open,
        "last_round": last and _hands_json(last.hands) | {"winner": last.winner},
        "hands": _hands_json(position.hands) if position.hands.player else None,
        "round_chances": {k: float(chance) for k, chance in chances.items()} if chances else None,
        "cards_left": position.likely_left,
        "tally": {winner: winners.count(winner) for winner in WINNERS},
        "six_seven": outlook.six_seven,
        "notice": warning or wording.notice(position),
        "message": (entered and receipts.receipt(entered)) or None,
    }
    if outlook.advice:
        state["advice"] = summary.stake_advice(outlook.advice).to_json()
    if outlook.standing:
        state["strategy"] = _standing_json(outlook.standing)
    if outlook.own:
        state["own"] = _totals_json(outlook.own) | {"stakes": _stakes_json(position.coming_stakes)}
    if outlook.count:
        state["count"] = _count_json(outlook.count)
    if entered and entered.entry.kind in CORRECTIONS:
        state["correction"] = _correction_json(entered)
    return state | {"error": error}


def _hands_json(hands: Round) -> Json:
    return {
        "player": list(map(str, hands.player)),
        "banker": list(map(str, hands.banker)),
        "player_total": total(hands.player) if hands.player else None,
        "banker_total": total(hands.banker) if hands.player else None,
    }


def _stakes_json(stakes: Stakes) -> Json:
    return {bet: stake / 100 for bet, stake in stakes.items()}


def _totals_json(totals: Totals) -> Json:
    return {
        "bets": totals.bets,
        "wagered": totals.wagered / 100,
        "profit": totals.profit / 100,
        "expected_profit": totals.expected_profit / 100,
        "not_settled": totals.not_settled,
    }


def _standing_json(standing: Standing) -> Json:
    return {
        "name": standing.name,
        "bankroll": standing.bankroll / 100,
        "stakes": _stakes_json(standing.stakes),
        **_totals_json(standing),
        "max_drawdown": standing.max_drawdown / 100,
        "rounds_played": standing.rounds_played,
        "stopped_because": standing.stopped_because,
        "error": standing.error,
    }


def _count_json(reading: CountReading) -> Json:
    shown = ("bet", "kind", "running", "value", "trigger", "units")
    return {key: getattr(reading, key) for key in shown}


def _correction_json(entered: Entered) -> Json:
    changes = entered.changes
    return {
        "round": changes.round,
        "later_rounds": changes.later_rounds,
        "winners": changes.winners,
        "moved_stakes": changes.moved_stakes,
        "renumbered_by": changes.renumbered_by,
        "dropped": list(map(str, changes.dropped)),
    }
