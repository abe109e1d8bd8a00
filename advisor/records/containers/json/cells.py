"""One JSON value as the cells of one row."""

from functools import lru_cache
from typing import Any

from advisor.records.schema import SIDES
from advisor.records.words.column_roles import role_of
from advisor.records.words.spellings import is_cards, plain, read_winner

# A cell's key is its heading or, in a list, its place.
Cells = dict[str | int, str | None]

_RANK_KEYS = ("code", "card", "rank", "face", "r", "name", "value", "v")
_LONGEST_HAND = 6
_LONGEST_LIST = 30  # in one round


def cell_text(value: Any) -> str | None:
    """A hand's list, or a card's object, as the text that a cell would hold."""
    if isinstance(value, list):
        return " ".join(cell_text(each) or "x" for each in value)
    if isinstance(value, dict):
        return _card_text({plain(key): each for key, each in value.items()})
    if value is None or (text := str(value)).isascii():
        return value if value is None else text
    return text.encode(errors="replace").decode()  # JSON can spell half a character


def _card_text(card: dict[str, Any]) -> str:
    ranks = [cell_text(card[key]) or "?" for key in _RANK_KEYS if key in card]
    rank = next((each for each in ranks if is_cards(each, 1, 1)), ranks[0] if ranks else "?")
    suited = rank + (cell_text(card.get("suit", card.get("s"))) or "")[:1]
    # A suit beside 0 would make it the ten, and one given as a number says nothing.
    return suited if rank != "0" and not suited.isdigit() and is_cards(suited, 1, 1) else rank


def is_card_object(value: Any) -> bool:
    return isinstance(value, dict) and any(key.lower() in ("rank", "suit") for key in value)


def is_hand(value: Any) -> bool:
    """Whether this is a few cards, as a list or as text, of which one may be mistyped."""
    if isinstance(value, str):
        return not value.isdigit() and is_cards(value, 2, 4)
    if not isinstance(value, list) or not 0 < len(value) <= _LONGEST_HAND:
        return False
    if any(isinstance(each, list) for each in value):
        return False
    texts = [text for each in value if (text := cell_text(each))]
    if any(len(text) > 1 and is_cards(text, 2) and not is_cards(text, 1, 1) for text in texts):
        return False
    cards = [text for text in texts if is_cards(text, 1, 1)]
    others_win = any(read_winner(text) is not None for text in texts if text not in cards)
    return len(cards) >= max(1, len(texts) - 1) and not others_win


def is_pair(value: Any) -> bool:
    """Whether this is a list that holds two hands, and perhaps a few plain values."""
    if not isinstance(value, list) or not 2 <= len(value) <= 8:
        return False
    others = [each for each in value if not is_hand(each)]
    return len(value) - len(others) == 2 and not any(isinstance(e, list | dict) for e in others)


def cells_of_list(values: list[Any]) -> Cells:
    return {at: cell_text(value) for at, value in enumerate(values)}


def cells_of_object(node: dict[str, Any], prefix: str = "") -> Cells:
    """Nested objects are opened out, so that `player: {cards: …}` is `player cards`."""
    cells: Cells = {}
    nested = []
    for key, value in node.items():
        name = _heading(prefix, key, is_flag=isinstance(value, bool)) if prefix else key
        if isinstance(value, list) and len(value) > _LONGEST_LIST:
            cells[name] = "…"
        elif isinstance(value, list) and (sides := _by_side(value)):
            nested.append(("", sides))
        elif isinstance(value, dict) and not is_card_object(value):
            nested.append((name, value))
        elif isinstance(value, list) and role_of(name) not in (*SIDES, "burn") and is_pair(value):
            cells |= cells_of_list(value)
        else:
            cells[name] = cell_text(value)
    for outer, value in nested:
        for inner, text in cells_of_object(value, outer).items():
            cells[f"{outer}: {inner}" if inner in cells else inner] = text
    return cells


@lru_cache(maxsize=4096)
def _heading(prefix: str, key: str, *, is_flag: bool) -> str:
    """A key keeps the name of its parent unless it says more without it."""
    both = f"{prefix} {key}"
    belongs_to_parent = role_of(prefix) in (*SIDES, "wager") or role_of(key) in (None, "counter")
    return both if role_of(both) or belongs_to_parent or is_flag else key


def _by_side(items: list[Any]) -> dict[str, Any] | None:
    """From `[{side: player, cards: …}, {side: banker, …}]`, the two objects by side."""
    if len(items) != 2 or not all(isinstance(each, dict) for each in items):
        return None
    sides = {}
    for item in items:
        labels = [
            (key, role)
            for key, value in item.items()
            if isinstance(value, str) and role_of(key) != "winner"
            if (role := role_of(value)) in SIDES
        ]
        if len(labels) == 1 and sum(map(is_hand, item.values())) == 1:
            label, side = labels[0]
            sides[str(side)] = {key: value for key, value in item.items() if key != label}
    return sides if len(sides) == 2 else None
