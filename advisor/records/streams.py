"""The layout that lists cards in dealing order, with or without the burn."""

from functools import cache

import numpy as np
import polars as pl

from advisor.errors import DataError
from advisor.game.cards import CARDS, NO_CARD, VALUE_OF_CODE
from advisor.game.rules import ROUND_CARDS, Round, cards_burnt
from advisor.records.boundaries import split_shoes
from advisor.records.dealer import CARDS_USED, hands_at, outcome_from_each_card
from advisor.records.hands import pool_tens
from advisor.records.options import AmbiguousFileError, ReadOptions
from advisor.records.schema import Shoes, card_columns
from advisor.records.sequences import Lines, is_comment
from advisor.records.spellings import BAD_CARD, MARKER, read_card, read_hand
from advisor.text import counted, quoted

Block = list[tuple[int, list[int]]]  # each line's number and cards


def read_stream(lines: Lines, options: ReadOptions) -> Shoes | None:
    """None if the lines are not mostly cards."""
    notes = ["A stream of cards in dealing order."]
    blocks = _blocks([line for line in lines if not is_comment(line[1])], notes)
    if not blocks:
        return None
    rows = [cards for block in blocks for _, cards in block]
    burn = options.burn
    if burn is None and len(rows) > 2 and all(map(_is_one_round, rows)):
        burn = 0
        notes.append("Each line is one whole round, so there is no burn.")
    if burn is None:
        raise AmbiguousFileError(
            "this is a stream of cards, and nothing says whether it starts with the burn. Use "
            "--burn shown if the first card sets the burn and the burnt cards follow it, or "
            "--burn none if the first card is Player's."
        )
    size = 52 * options.decks
    shoes = _shoes(blocks, size, options.shoe_per)
    cards = np.array([code for shoe in shoes for _, code in shoe] + [NO_CARD] * 6, np.uint8)
    notes += pool_tens(cards)
    outcome = outcome_from_each_card(VALUE_OF_CODE[cards])
    used = CARDS_USED[outcome].tolist()
    dealt, first, left_over = [], 0, 0
    for index, shoe in enumerate(shoes):
        shown = CARDS[cards[first]] if burn == "shown" else None
        at = 1 + cards_burnt(shown.value) if shown else int(burn)
        last_start = len(shoe) - (ROUND_CARDS if len(shoe) == size else 1)
        while at <= last_start and at + used[first + at] <= len(shoe):
            dealt.append((first + at, shoe[at][0], index, shown and str(shown)))
            at, shown = at + used[first + at], None
        first, left_over = first + len(shoe), left_over + max(len(shoe) - at, 0)
    if not dealt:
        raise DataError("the stream has too few cards for one whole round.")
    if left_over:
        notes.append(f"Left over after the last whole round: {counted(left_over, 'card')}.")
    schema = {"at": pl.Int64, "line": pl.Int64, "marked": pl.Int64, "burn": pl.String}
    frame = pl.DataFrame(dealt, schema=schema, orient="row")  # type: ignore[arg-type]
    starts = frame["at"].to_numpy()
    frame = frame.with_columns(**card_columns(hands_at(cards, starts, outcome[starts])))
    found = split_shoes(frame, ReadOptions(), [])
    found.notes = [
        *notes,
        f"Read as {counted(len(found.names), 'shoe')}; --shoe-per says otherwise.",
    ]
    return found


def _is_one_round(codes: list[int]) -> bool:
    hands = Round.of([CARDS[code] for code in codes[:7]])
    return hands.next_card is None and len(hands.dealt) == len(codes)


def _blocks(lines: Lines, notes: list[str]) -> list[Block]:
    """The lines of cards between blank lines and markers."""
    read = cache(read_hand)
    parsed = [(number, text, read(text)) for number, text in lines]
    codes = [code for _, text, line in parsed if not MARKER.fullmatch(text[:200]) for code in line]
    if codes.count(BAD_CARD) > 0.3 * len(codes) or len(codes) < 4:
        return []
    blocks: list[Block] = [[]]
    for number, text, line in parsed:
        if not line or MARKER.fullmatch(text[:200]):
            blocks.append([])
        elif BAD_CARD not in line:
            blocks[-1].append((number, line))
        elif not any(blocks) and line.count(BAD_CARD) * 2 >= len(line):
            notes.append(f"Line {number} is left out as a title.")
        else:
            words = text.replace(",", " ").split()
            word = next((each for each in words if read_card(each) >= NO_CARD), text)
            raise DataError(
                f"line {number}: {quoted(word)} is not a card. Every later round depends on it, "
                "so mend it in the file."
            )
    return [block for block in blocks if block]


def _shoes(blocks: list[Block], size: int, shoe_per: str | None) -> list[list[tuple[int, int]]]:
    """Each shoe's cards, with their lines."""
    lines = [line for block in blocks for line in block]
    total = sum(len(cards) for _, cards in lines)
    if shoe_per is None:
        if total > size and all(len(cards) > size / 2 for _, cards in lines):
            shoe_per = "line"
        elif total == size or len(blocks) == len(lines) > 2:
            shoe_per = "file"
    groups = (
        [[line] for line in lines]
        if shoe_per == "line"
        else [lines]
        if shoe_per == "file"
        else blocks
    )
    shoes = []
    for group in groups:
        cards = [(number, code) for number, codes in group for code in codes]
        step = size if len(cards) % size == 0 else len(cards)
        shoes += [cards[start : start + step] for start in range(0, len(cards), step)]
    return shoes
