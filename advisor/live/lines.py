"""Line mode: items in, and for each a line of JSON or a few of text out."""

import codecs
import json
import sys
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import Any

from advisor.errors import AdvisorError
from advisor.game.entries import Entry, split_items
from advisor.game.position import Position
from advisor.game.rules import Round, total
from advisor.live import wording
from advisor.live.follower import Standing
from advisor.live.outlook import Adviser, Outlook
from advisor.live.session import Session
from advisor.odds import summary
from advisor.text import counted, printable

_MONEY = ("bankroll", "wagered", "profit", "expected_profit", "max_drawdown")


def read_items(stream: BufferedIOBase) -> Iterator[str]:
    """Each item as soon as it is complete. Bytes that are not UTF-8 make a bad item."""
    pieces = iter(lambda: stream.read1(65536), b"")
    return split_items(codecs.iterdecode(pieces, "utf-8", errors="replace"))


def run_lines(
    items: Iterator[str],
    session: Session,
    adviser: Adviser,
    *,
    as_json: bool,
    bell: bool,
    show_prices: Callable[[Outlook], None],
) -> None:
    refused = 0
    for item in items:
        entry, error = None, None
        try:
            entry = session.enter(item)
        except AdvisorError as refusal:
            error, refused = str(refusal), refused + 1
        outlook = adviser.outlook(session.position)
        if as_json:
            state = state_json(outlook, any_order=session.any_order) | {"error": error}
            print(json.dumps(state, allow_nan=False), flush=True)
        elif entry is None:
            print(printable(f"Refused: {error}"), file=sys.stderr, flush=True)
        else:
            if entry.kind == "show":
                show_prices(outlook)
            print(printable("\n".join(_text(outlook, entry))), flush=True)
        if bell and entry and outlook.tie_alert:
            print("\a", end="", file=sys.stderr, flush=True)
    if refused and not as_json:
        caution = "If a real card was among them, the rounds after it are misdealt."
        print(f"{counted(refused, 'item')} refused. {caution}", file=sys.stderr)


def state_json(outlook: Outlook, *, any_order: bool) -> dict[str, Any]:
    position, chances = outlook.position, outlook.chances
    state = {"unseen": position.shoe.unseen, "probabilities": {}, "bets": {}, "alerts": []}
    if outlook.prices:
        state = summary.prices_json(outlook.prices, outlook.alerts)
    last = position.rounds[-1] if position.rounds else None
    state |= {
        "shoe": position.shoe_index + 1,
        "round": position.number,
        "next_card": None if any_order else position.hands.next_card,
        "betting_open": position.betting_open,
        "last_round": last and _hands_json(last.hands) | {"winner": last.winner},
        "hands": _hands_json(position.hands) if position.hands.player else None,
        "round_chances": {k: float(each) for k, each in chances.items()} if chances else None,
        "cards_left": position.likely_left,
        "six_seven": outlook.six_seven,
        "notice": wording.notice(position),
    }
    if outlook.advice:
        state["advice"] = summary.advice_json(outlook.advice)
    if outlook.standing:
        state["strategy"] = _standing_json(outlook.standing)
    return state


def _hands_json(hands: Round) -> dict[str, Any]:
    return {
        "player": list(map(str, hands.player)),
        "banker": list(map(str, hands.banker)),
        "player_total": total(hands.player) if hands.player else None,
        "banker_total": total(hands.banker) if hands.player else None,
    }


def _standing_json(standing: Standing) -> dict[str, Any]:
    stakes = {bet: stake / 100 for bet, stake in standing.stakes.items()}
    money = {key: getattr(standing, key) / 100 for key in _MONEY}
    return vars(standing) | money | {"stakes": stakes}


def _text(outlook: Outlook, entry: Entry) -> Iterator[str]:
    position = outlook.position
    if position.in_round:
        yield _round_so_far(outlook)
        return
    if (last := position.just_finished) and entry.kind != "?":
        hands = f" ({_hands_text(last.hands)})" if last.hands.player else ""
        yield f"Round {last.number}: {wording.result_text(last)}{hands}."
    verdict = wording.verdict(outlook)
    if outlook.tie_alert:
        verdict = f"\n{'*' * 72}\n*** {verdict}\n{'*' * 72}"
    yield f"{_place(position)}{'' if outlook.tie_alert else ' '}{verdict}"
    if outlook.advice and (outlook.alerts or outlook.advice.stakes):
        yield summary.advice_text(outlook.table, outlook.advice)
    if outlook.standing:
        yield wording.standing_text(outlook.table, outlook.standing)
    if notice := wording.notice(position):
        yield notice


def _place(position: Position) -> str:
    return f"Before round {position.number}, {wording.depth_text(position)}:"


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
