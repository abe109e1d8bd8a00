"""Line mode: read items, and print a line of JSON or a few lines of text for each."""

import codecs
import json
import sys
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from itertools import chain

from advisor.errors import AdvisorError
from advisor.game.entries import split_items
from advisor.game.position import Position
from advisor.game.rules import Round
from advisor.live import receipts, wording
from advisor.live.outlook import Adviser, Outlook
from advisor.live.scorekeeper import Entered, Scorekeeper
from advisor.live.state_json import state_json
from advisor.odds import summary
from advisor.text import counted, printable


def read_items(stream: BufferedIOBase) -> Iterator[str]:
    """Yield each item as soon as it is complete. Undecodable bytes give an invalid item."""
    pieces = iter(lambda: stream.read1(65536), b"")
    start = b""
    # One byte is never a complete item, so waiting for a second delays nothing.
    while len(start) < 2 and (piece := next(pieces, b"")):
        start += piece
    # Detect UTF-16, which Windows pipes use, by its byte-order mark or a zero byte..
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
    refused = 0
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
            state = state_json(outlook, keeper.mode, entered, error, warning)
            print(json.dumps(state, allow_nan=False), flush=True)
        elif entered is None:
            print(printable(f"Refused: {error}"), file=sys.stderr, flush=True)
        else:
            if entered.entry.kind == "show":
                show_prices(outlook)
            print(printable("\n".join(_text(outlook, entered))), flush=True)
        if bell and entered and outlook.tie_alert:
            print("\a", end="", file=sys.stderr, flush=True)
    if refused and not as_json:
        caution = "If a real card was among them, the rounds after it are misdealt."
        print(f"{counted(refused, 'item')} refused. {caution}", file=sys.stderr)


def _text(outlook: Outlook, entered: Entered) -> Iterator[str]:
    position, kind = outlook.position, entered.entry.kind
    if confirmation := receipts.receipt(entered):
        yield confirmation
    if kind in receipts.STAKING_KINDS:
        return
    if position.in_round:
        yield _round_so_far(outlook)
        return
    if (last := position.just_finished) and kind != "?":
        hands = f" ({_hands_text(last.hands)})" if last.hands.player else ""
        yield f"Round {last.number}: {wording.result_text(last)}{hands}."
    if outlook.own:
        yield wording.own_text(position, outlook.own)
    verdict = wording.verdict(outlook)
    if outlook.tie_alert:
        verdict = f"\n{'*' * 72}\n*** {verdict}\n{'*' * 72}"
    yield f"{_place(position)}{'' if outlook.tie_alert else ' '}{verdict}"
    if outlook.advice and (outlook.alerts or outlook.advice.stakes):
        yield summary.advice_text(outlook.table, outlook.advice, outlook.prices)
    if outlook.count:
        yield wording.count_text(outlook, outlook.count)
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
