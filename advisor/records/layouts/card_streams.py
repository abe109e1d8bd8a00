"""The layout that lists cards in dealing order, with or without the burn."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.errors import DataError
from advisor.game.cards import CARDS, NO_CARD, VALUE_OF_CODE
from advisor.game.rules import CARDS_USED, ROUND_CARDS, Round, cards_burnt
from advisor.records.dealer import hands_at, outcome_from_each_card
from advisor.records.layouts.hands import pool_tens
from advisor.records.layouts.shoe_ends import shoes_as_marked
from advisor.records.lines import TextLine, split_label, tokens_of, without_comments
from advisor.records.notes import AmbiguousFileError, Notes, Offer, titles_left_out
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes, card_columns
from advisor.records.vocabulary import BAD_CARD, is_marker, read_card, read_hand
from advisor.settings import setting
from advisor.text import counted, quoted

_FEWEST_TO_COUNT_TENS = 100


class _CardLine(NamedTuple):
    line: TextLine
    codes: list[int]


def read_stream(lines: Sequence[TextLine], options: ReadOptions) -> FoundShoes | None:
    """Read a stream of cards. Return None if the lines are not mostly cards."""
    notes: Notes = ["A stream of cards in dealing order."]
    if not (blocks := _blocks(without_comments(lines, notes), notes)):
        return None
    if options.order == "newest-first":
        raise DataError(f"a stream of cards is in dealing order. Leave out {setting('order')}.")
    rows = [row for block in blocks for row in block]
    if options.burn is None and not _has_usual_share_of_tens(rows):
        return None
    burn = _burn(rows, options, notes)
    cards = np.array([code for row in rows for code in row.codes] + [NO_CARD] * 6, np.uint8)
    line_of_card = np.repeat([row.line.number for row in rows], [len(row.codes) for row in rows])
    notes += pool_tens(cards)
    outcome = outcome_from_each_card(VALUE_OF_CODE[cards])
    sizes, names = zip(*_shoe_sizes(blocks, 52 * options.decks, options.shoe_per), strict=True)
    starts = _deal(cards, CARDS_USED[outcome].tolist(), sizes, burn, options, notes)
    at = starts["at"].to_numpy()
    columns = {"line": line_of_card[at], **card_columns(hands_at(cards, at, outcome[at]))}
    return shoes_as_marked(starts.hstack(pl.DataFrame(columns)), names, options, notes)


def _burn(rows: list[_CardLine], options: ReadOptions, notes: Notes) -> str | int:
    if options.burn is not None:
        return options.burn
    if len(rows) > 2 and all(_is_one_round(row.codes) for row in rows):
        notes.append("Each line is one whole round, so there is no burn.")
        return 0
    shown = Offer("burn", "shown", "if the first card sets the burn and the burnt cards follow it")
    cause = "this is a stream of cards, and nothing says whether it starts with the burn."
    offers = [shown, Offer("burn", "none", "if the first card is Player's")]
    raise AmbiguousFileError(cause, offers, otherwise="It is too short for a round.")


def _has_usual_share_of_tens(rows: list[_CardLine]) -> bool:
    """Four cards in 13 are worth zero. Small numbers without that share are totals or stakes."""
    codes = [code for row in rows[:1000] for code in row.codes]
    return len(codes) < _FEWEST_TO_COUNT_TENS or 0.14 < (VALUE_OF_CODE[codes] == 0).mean() < 0.55


def _is_one_round(codes: list[int]) -> bool:
    hands = Round.of([CARDS[code] for code in codes[:7]])
    return hands.next_card is None and len(hands.dealt) == len(codes)


def _deal(
    cards: NDArray[np.uint8],
    used: list[int],
    sizes: Sequence[int],
    burn: str | int,
    options: ReadOptions,
    notes: Notes,
) -> pl.DataFrame:
    """Each round's first card, shoe and burn. `used` is the size of a round from each card."""
    starts, first, left_over = [], 0, 0
    for shoe, size in enumerate(sizes):
        end = first + size
        shown = CARDS[cards[first]] if burn == "shown" else None
        at = first + (1 + cards_burnt(shown.value) if shown else int(burn))
        # A whole shoe is dealt while six cards remain; a partial one, to its last full round.
        last_start = end - (ROUND_CARDS if size == 52 * options.decks else 1)
        while at <= last_start and at + used[at] <= end:
            starts.append((at, shoe, str(shown) if shown else None))
            at, shown = at + used[at], None
        first, left_over = end, left_over + max(end - at, 0)
    if not starts:
        raise DataError("the stream has too few cards for one whole round.")
    if left_over:
        notes.append(f"Left over after the last whole round: {counted(left_over, 'card')}.")
    return pl.DataFrame(starts, {"at": pl.Int64, "shoe": pl.Int64, "burn": pl.String}, orient="row")


def _blocks(lines: Sequence[TextLine], notes: Notes) -> list[list[_CardLine]]:
    """The lines of cards between blank lines and markers. Empty unless most words are cards."""
    read = cache(read_hand)
    rows = [
        _CardLine(line, [] if is_marker(line.text) else read(line.text))
        for line in _without_labels(lines)
    ]
    bad, total = sum(r.codes.count(BAD_CARD) for r in rows), sum(len(r.codes) for r in rows)
    words = [word for line in lines[:200] for word in tokens_of(line.text[:200])]
    figures = sum(bool(re.fullmatch("1[4-9]|[2-9][0-9]", word)) for word in words)
    if bad > 0.3 * total or total < 4 or figures > 0.3 * len(words):
        return []
    blocks: list[list[_CardLine]] = [[]]
    titles, has_begun = [], False
    for row in rows:
        if not row.codes:
            blocks.append([])
        elif BAD_CARD not in row.codes:
            blocks[-1].append(row)
            has_begun = True
        elif not has_begun and _is_title(row):
            titles.append(row.line.number)
        else:
            words = tokens_of(row.line.text)
            word = next((token for token in words if read_card(token) >= NO_CARD), row.line.text)
            raise DataError(
                f"line {row.line.number}: {quoted(word)} is not a card. Every later round depends "
                "on it, so mend it in the file."
            )
    notes += titles_left_out(titles)
    return [block for block in blocks if block]


def _without_labels(lines: Sequence[TextLine]) -> list[TextLine]:
    """Remove labels and line numbers from the lines, since numbers would pass for cards."""
    written = [line for line in lines if line.text.strip()]
    starts = [re.match(r"\s*([0-9]{1,9})[\s,;|]", line.text) for line in written]
    numbers = [int(start[1]) for start in starts if start]
    is_long = len(numbers) > 3 or all(len(line.text) > 100 for line in written[1:])
    counts_up = len(numbers) >= max(2, len(written) - 1) and set(np.diff(numbers)) == {1}
    named = []
    for line in lines:
        label, text = split_label(line.text)
        if counts_up and is_long and not label:
            text = re.sub(r"^\s*[0-9]+", "", text)
        if label and is_marker(label):
            named.append(TextLine(line.number, text, line.shoe or label))
        elif label and len(tokens_of(text)) < 4:  # a title, such as "Decks: 8"
            named.append(line)
        else:
            named.append(line._replace(text=text))
    return named


def _is_title(row: _CardLine) -> bool:
    """Whether a line has real words, unlike a line of cards with a typo in it."""
    words = [word for word in tokens_of(row.line.text) if len(word) > 3]
    return any(BAD_CARD in read_hand(word) for word in words) and len(row.codes) < 26


def _shoe_sizes(
    blocks: list[list[_CardLine]], size: int, shoe_per: str | None
) -> list[tuple[int, str | None]]:
    """How many cards each shoe has, and its name."""
    rows = [row for block in blocks for row in block]
    lengths = [len(row.codes) for row in rows]
    if shoe_per is None:
        if all(row.line.shoe for row in rows) or (sum(lengths) > size < 2 * min(lengths)):
            shoe_per = "line"
        elif sum(lengths) == size or (len(blocks) == len(rows) > 2 and max(lengths) <= 26):
            shoe_per = "file"  # the blank lines are only spacing
    groups = {"line": [[row] for row in rows], "file": [rows]}.get(shoe_per or "", blocks)
    shoes = []
    for group in groups:
        cards, name = sum(len(row.codes) for row in group), group[0].line.shoe
        shoes += [(size, name)] * (cards // size) if cards % size == 0 else [(cards, name)]
    return shoes
