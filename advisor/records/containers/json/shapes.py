"""What a JSON value looks like: a round, a holder of rounds, a run of winners, or none."""

import re
from itertools import groupby
from typing import Any

from advisor.records.containers.header_row import STREAK
from advisor.records.containers.json.cells import (
    Cells,
    cell_text,
    cells_of_object,
    is_card_object,
    is_hand,
    is_pair,
)
from advisor.records.containers.json.copies import tokens_or_letters
from advisor.records.containers.json.tables import as_rows
from advisor.records.schema import SIDES
from advisor.records.words.column_roles import role_of
from advisor.records.words.lines import tokens_of
from advisor.records.words.spellings import is_cards, is_marker, read_winner, whole_number
from advisor.records.words.stake_words import stake_roles_of
from advisor.records.words.winner_runs import is_run

_LONGEST_WINDOW = 20
_NOT_ROUNDS = re.compile(r"(?i)road|stat(?:s|istics)|summary|config|settings")


def is_winner(text: Any) -> bool:
    return isinstance(text, str) and read_winner(text) is not None


def states_result(cells: Cells, node: dict[str, Any]) -> bool:
    """Whether an object is beyond doubt one round, so that its lists need no search."""
    if not _has_winner_or_hands(cells):
        return False
    is_flat = not any(isinstance(value, list | dict) for value in node.values())
    return is_flat or not (_holds_rounds(node) or as_rows(node))


def is_window(item: Any) -> bool:
    """Whether an object is one winner beside the last few, which are then no shoe."""
    cells = cells_of_object(item) if isinstance(item, dict) else {}
    named = {name: text for name, text in cells.items() if isinstance(name, str) and text}
    windows = [name for name, text in named.items() if len(text) < 200 and is_run(text, {})]
    is_short = all(len(tokens_or_letters(named[name])) <= _LONGEST_WINDOW for name in windows)
    is_one_winner = any(map(is_winner, named.values()))
    return bool(windows) and is_short and is_one_winner and "winner" not in map(role_of, windows)


def _has_winner_or_hands(cells: Cells) -> bool:
    by_role = {role_of(name): text for name, text in cells.items() if isinstance(name, str)}
    return is_winner(by_role.get("winner")) or all(is_hand(by_role.get(side)) for side in SIDES)


def _may_be_round(value: Any) -> bool:
    if isinstance(value, dict):
        return _has_winner_or_hands(cells_of_object(value))
    return is_pair(value)


def _holds_rounds(node: dict[str, Any]) -> bool:
    """A shoe may name a winner too: the side that won most of its rounds."""
    return are_keyed_rounds(node) or any(
        _holds_rounds(value) if isinstance(value, dict) else _lists_rounds(key, value[0])
        for key, value in node.items()
        if isinstance(value, list | dict) and value and not _is_aside(key)
    )


def _lists_rounds(key: str, first: Any) -> bool:
    if isinstance(first, dict) and role_of(key) not in SIDES:
        return _holds_rounds(first) or _may_be_round(first)
    return role_of(key) == "winner" or is_pair(first)


def _is_aside(key: str) -> bool:
    """Bets, predictions and roads repeat the winners without being rounds."""
    is_suspect = role_of(key) in ("burn", "wager") or bool(_NOT_ROUNDS.search(key))
    return is_suspect and not re.search("(?i)shoes?$", key)


def is_round_list(item: Any) -> bool:
    """Two hands; or a short row with one winner among other things; or one round's cards."""
    if not isinstance(item, list) or not 2 <= len(item) <= 14:
        return False
    if is_pair(item):
        return True
    if any(isinstance(each, list | dict) for each in item):
        return False
    texts = [text for each in item if (text := cell_text(each))]
    winners = sum(is_winner(text) for text in texts if text.upper() != "T")
    cards = sum(is_cards(text, 1, 1) for text in texts)
    if winners == 0 and len(item) <= 6 and set(texts) - set("0123"):
        return cards >= 4 or (cards > 1 and "T" in texts)
    return winners == 1 and any(not is_winner(text) for text in texts)


def are_keyed_rounds(node: dict[str, Any]) -> bool:
    """Whether the keys are rounds' ids, as in `{"1": {"winner": …}}` or `{"1": "B"}`."""
    values = list(node.values())[:200]
    if all(map(str.isdecimal, node)) and sum(map(is_winner, values)) * 2 > len(values):
        return True
    if any(isinstance(value, list) and not is_pair(value) for value in values):
        return False
    return sum(map(_may_be_round, values)) > max(1, len(values) / 2)


def split_stakes(item: Any) -> tuple[Any, list[dict[str, Any]]]:
    """An object without its list of stakes, such as `bets: [{side, amount}]`, and that list."""
    for key, value in item.items() if isinstance(item, dict) else ():
        if isinstance(value, list) and value and all(map(_is_stake, value)):
            return {name: each for name, each in item.items() if name != key}, value
    return item, []


def _is_stake(value: Any) -> bool:
    if not isinstance(value, dict) or _has_winner_or_hands(cells_of_object(value)):
        return False
    return {"bet", "stake"} <= {role for key in value for role in stake_roles_of(key)}


def decks_in(node: dict[str, Any]) -> set[int]:
    """The number of decks that an object states, itself or in its settings."""
    inner = [each for key, each in node.items() if isinstance(each, dict) and _is_aside(key)]
    return {
        number
        for each in (node, *inner)
        for key, value in each.items()
        if isinstance(value, str) and role_of(key) == "decks" and (number := whole_number(value))
    }


def ids_in(node: dict[str, Any]) -> Cells:
    names = [
        cell_text(value)
        for key, value in node.items()
        if isinstance(value, str) and (stake_roles_of(key).get("bettor") == 0 or key == "player")
    ]
    bettor: Cells = {"bettor": names[0]} if names else {}
    return bettor | {
        role: text
        for key, value in node.items()
        if isinstance(value, str) and (role := role_of(key)) in ("shoe", "table", "counter")
        if (text := cell_text(value)) and (role != "shoe" or not as_sequence(value, key))
    }


def keys_to_search(node: dict[str, Any], *, in_bets: bool) -> tuple[list[str], list[str]]:
    """The keys under which rounds may be, and those passed over though they hold some list."""
    runs = {key for key, value in node.items() if as_sequence(value, key)}
    has_named_run = any(role_of(key) == "winner" for key in runs)
    keys, aside = [], []
    for key, value in node.items():
        role, is_nested = role_of(key), isinstance(value, list | dict)
        if role == "burn" or (role in ("table", "counter", "time") and not is_nested):
            continue
        is_log = in_bets and role == "wager" and isinstance(value, list) and key not in runs
        if (_is_aside(key) and not is_log) or (has_named_run and role != "winner"):
            aside += [key] if is_nested or key in runs else []
        else:
            keys.append(key)
    return keys, aside


def as_sequence(value: Any, key: str) -> list[str]:
    """A run of winners or a stream of cards, as a line of text for each shoe in it."""
    is_expected = role_of(key) == "winner" or not key
    if isinstance(value, str):
        return [cell_text(value) or ""] if _is_sequence_text(value, is_expected) else []
    if not isinstance(value, list) or not value:
        return []
    if any(isinstance(e, list) or (isinstance(e, dict) and not is_card_object(e)) for e in value):
        return []
    texts = [cell_text(each) or "?" for each in value]
    start = texts[:200]
    if sum(_is_sequence_text(text, is_expected=False) for text in start) * 2 > len(start):
        return texts
    winners = sum(is_winner(text) or bool(STREAK.fullmatch(text)) for text in start)
    cards = sum(is_cards(text, 1, 1) or text == "-1" for text in start)
    are_winners = winners * 2 > len(start) and (is_expected or not is_hand(value))
    are_cards = cards * 2 > len(start) and (len(value) > 6 or (is_expected and len(value) > 1))
    if not (are_winners or are_cards):
        return []
    return [",".join(shoe) for marks, shoe in groupby(texts, is_marker) if not marks]


def _is_sequence_text(text: str, is_expected: bool) -> bool:
    if STREAK.fullmatch(text) or re.fullmatch("[0-3, ]*", text):  # may well be an id
        return is_expected and len(text) > 2
    return is_run(text, {}) or is_cards(" ".join(tokens_of(text[:100])[:13]), 13)
