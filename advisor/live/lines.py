"""Line mode: read items, and print a line of JSON or a few lines of text for each."""

import codecs
import json
import sys
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from itertools import chain

from advisor.errors import AdvisorError
from advisor.game.entries import CORRECTIONS, split_items
from advisor.game.money import format_money
from advisor.game.position import Stakes
from advisor.game.rules import WINNERS, Round, total
from advisor.ledger.bettor import Totals
from advisor.live import wording
from advisor.live.accounts import Standing
from advisor.live.outlook import Adviser, Outlook
from advisor.live.scorekeeper import STAKING_KINDS, Entered, EntryMode, Scorekeeper, receipt
from advisor.pricing import summary
from advisor.text import counted, printable

Json = dict[str, object]
_COUNT_KEYS = ("bet", "kind", "running", "value", "trigger", "units")


def _state_json(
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
        "notice": warning or " ".join(wording.notices(outlook)) or None,
        "message": (entered and receipt(entered)) or None,
    }
    if outlook.advice:
        state["advice"] = summary.stake_advice(outlook.advice).to_json()
    if outlook.standing:
        state["strategy"] = _standing_json(outlook.standing)
    if outlook.own:
        money = {"bankroll": outlook.balance / 100, "stakes": _stakes_json(position.coming_stakes)}
        state["own"] = _totals_json(outlook.own) | money
    if outlook.count:
        state["count"] = {key: getattr(outlook.count, key) for key in _COUNT_KEYS}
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


# --- Read items, and answer each


def read_items(stream: BufferedIOBase) -> Iterator[str]:
    """Yield each item as soon as it is complete. Undecodable bytes give an invalid item."""
    pieces = iter(lambda: stream.read1(65536), b"")
    start = b""
    # One byte is never a complete item, so waiting for a second delays nothing.
    while len(start) < 2 and (piece := next(pieces, b"")):
        start += piece
    # Detect UTF-16, which Windows pipes use, by its byte-order mark or a zero byte.
    encoding = json.detect_encoding(start[:2])
    text = codecs.iterdecode(chain([start], pieces), encoding, errors="replace")
    yield from split_items(text)


def run_lines(
    items: Iterator[str],
    keeper: Scorekeeper,
    adviser: Adviser,
    *,
    as_json: bool,
    bell: bool,
    show_prices: Callable[[Outlook], None],
) -> None:
    refused, noticed = 0, set[str]()
    for item in items:
        entered, error = None, None
        try:
            (entered,) = keeper.enter(item)
        except AdvisorError as refusal:
            error, refused = str(refusal), refused + 1
        if warning := keeper.take_warning():
            print(printable(warning), file=sys.stderr, flush=True)
        outlook = adviser.outlook(keeper.position)
        if as_json:
            state = _state_json(outlook, keeper.mode, entered, error, warning)
            print(json.dumps(state, allow_nan=False), flush=True)
        elif entered is None:
            print(printable(f"Refused: {error}"), file=sys.stderr, flush=True)
        else:
            if entered.entry.kind == "show":
                show_prices(outlook)
            notices = list(wording.notices(outlook))
            news, noticed = [words for words in notices if words not in noticed], set(notices)
            print(printable("\n".join([*_text(outlook, entered), *news])), flush=True)
        if bell and entered and outlook.tie_alert:
            print("\a", end="", file=sys.stderr, flush=True)
    if refused and not as_json:
        caution = "If a real card was among them, the rounds after it are misdealt."
        print(f"{counted(refused, 'item')} refused. {caution}", file=sys.stderr)


def _text(outlook: Outlook, entered: Entered) -> Iterator[str]:
    position, kind = outlook.position, entered.entry.kind
    if confirmation := receipt(entered):
        yield confirmation
    if kind in STAKING_KINDS:
        return
    if position.in_round:
        yield _round_so_far(outlook)
        return
    if (last := position.just_finished) and kind != "?":
        hands = f" ({_hands_text(last.hands)})" if last.hands.player else ""
        yield f"Round {last.number}: {wording.result_text(last)}{hands}."
    if outlook.own:
        yield f"{wording.own_text(position, outlook.own)} Bankroll {format_money(outlook.balance)}."
    place = f"Before round {position.number}, {position.shoe.unseen} unseen:"
    verdict, stars = wording.verdict(outlook), "*" * 72
    yield f"{place}\n{stars}\n*** {verdict}\n{stars}" if outlook.tie_alert else f"{place} {verdict}"
    if outlook.advice and (outlook.alerts or outlook.advice.stakes):
        yield summary.advice_text(outlook.table, outlook.advice, outlook.prices)
    if outlook.count:
        yield wording.count_text(outlook, outlook.count)
    if outlook.standing:
        yield wording.standing_text(outlook.table, outlook.standing, "enter restart")


def _hands_text(hands: Round) -> str:
    player, banker = wording.cards_text(hands.player), wording.cards_text(hands.banker)
    return f"Player {player}, Banker {banker or '-'}"


def _round_so_far(outlook: Outlook) -> str:
    position = outlook.position
    if position.loose:
        text = f"  Seen {wording.cards_text(position.loose)}; end with banker, player, tie or end."
    else:
        text = f"  {_hands_text(position.hands)}; next card to {position.hands.next_card}."
    if outlook.chances:
        text += f" This round: {wording.chances_text(outlook.chances)}."
    if outlook.tie_ev is not None:
        text += f" Next tie, provisional: {summary.percent(outlook.tie_ev)}."
    return text
