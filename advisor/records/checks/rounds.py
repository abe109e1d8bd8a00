"""The faults of some whole shoes, each judged on its own."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import CODE_OF, NO_CARD, RANK_OF_CODE, SOME_TEN, parse_cards
from advisor.game.rounds import TOTALS_ONLY, WINNER_OF_RESULT, WINNER_ONLY
from advisor.records.checks.overfull import overfull_shoes
from advisor.records.containers.column import LONGEST_HAND_TEXT
from advisor.records.judge import Flags, judge
from advisor.records.schema import NO_RESULT, SIDES, card_matrix, shoe_spans
from advisor.records.words.spellings import BAD_CARD, read_hand

# Two shoes this long with the same winners are no coincidence.
_SAME_SHOE_ROUNDS = 40


class CheckedPiece(NamedTuple):
    """Rows count from the piece's first. The first five are as in `Checked`."""

    result: NDArray[np.int16]
    winners: NDArray[np.int8]
    shown_before: NDArray[np.int64]
    shown_card: NDArray[np.uint8]
    problems: pl.DataFrame
    rounds_with_cards: int
    digests: pl.DataFrame  # of long shoes: the first row, the shoe, and what a copy would share


def check_piece(frame: pl.DataFrame, decks: int) -> CheckedPiece:
    cards = card_matrix(frame)
    judged = judge(cards)
    stated, player, banker = (
        frame[name].fill_null(NO_RESULT).to_numpy().astype(np.int16)
        for name in ("winner", "player_total", "banker_total")
    )
    has_totals = (player >= 0) & (banker >= 0)
    result = np.where(stated >= 0, WINNER_ONLY + stated, NO_RESULT)
    result = np.where(has_totals, TOTALS_ONLY + 10 * player + banker, result)
    as_dealt = TOTALS_ONLY + 10 * judged.totals[:, 0].astype(np.int16) + judged.totals[:, 1]
    result = np.where(judged.legal, judged.outcome, np.where(judged.complete, as_dealt, result))

    has_text = frame.select(pl.any_horizontal(pl.col("player_text", "banker_text").is_not_null()))
    bad_card = _has_bad_card(frame["player_text"]) | _has_bad_card(frame["banker_text"])
    any_card = (cards[:, 0] != NO_CARD) | (cards[:, 3] != NO_CARD) | has_text.to_series().to_numpy()
    contradicted = (stated >= 0) & (stated != WINNER_OF_RESULT[result])
    wrong_totals = (player != judged.totals[:, 0]) | (banker != judged.totals[:, 1])
    unreadable = frame["winner_text"].is_not_null().to_numpy()
    faults = {
        "bad_card": bad_card,
        "drawing_rule": any_card & ~judged.legal & ~bad_card,
        "winner_mismatch": contradicted,
        "total_mismatch": judged.legal & has_totals & wrong_totals & ~contradicted,
        "no_result": ((result == NO_RESULT) & ~bad_card) | unreadable,
    }
    shown_before, shown_card = _shown(frame["burn"])
    parts = [problem_rows(kind, np.flatnonzero(flags)) for kind, flags in faults.items()]
    shoe = frame["shoe"].to_numpy()
    overfull = list(overfull_shoes(shoe - shoe[0], cards, shown_before, shown_card, decks))
    parts.append(problem_rows("too_many_cards", *np.array(overfull, np.int64).reshape(-1, 2).T))
    parts += _faults_of_numbering(frame)
    parts += [problem_rows("pair_mismatch", *_against_flags(frame, cards, at)) for at in (0, 1)]
    held = [
        (cards[:, 3 * at] != NO_CARD) | frame[f"{side}_text"].is_not_null().to_numpy()
        for at, side in enumerate(SIDES)
    ]
    return CheckedPiece(
        result.astype(np.int16),
        _as_recorded(stated, result),
        shown_before,
        shown_card,
        pl.concat(parts),
        int((held[0] & held[1]).sum()),
        _digests(frame, result),
    )


def _as_recorded(stated: NDArray[Any], result: NDArray[Any]) -> NDArray[np.int8]:
    known = np.where(result == NO_RESULT, np.int8(NO_RESULT), WINNER_OF_RESULT[result])
    return np.where(stated == NO_RESULT, known, stated).astype(np.int8)


def _against_flags(frame: pl.DataFrame, cards: NDArray[np.uint8], side: int) -> tuple[Any, Any]:
    """The rows where this side's pair flag contradicts its cards, and the side for each."""
    flags = frame[f"{SIDES[side]}_pair"]
    rows = flags.is_not_null().arg_true().to_numpy()
    first, second = RANK_OF_CODE[cards[rows, 3 * side : 3 * side + 2]].T
    are_known = (first != SOME_TEN) & (second != SOME_TEN)
    rows = rows[are_known & ((first == second) != flags.drop_nulls().to_numpy())]
    return rows, np.full(len(rows), side)


def problem_rows(kind: str, rows: Any, detail: Any = None) -> pl.DataFrame:
    """`detail` is a number for each row, whose meaning goes with the kind."""
    frame = pl.Series("row", rows, pl.Int64).to_frame()
    details = pl.lit(0, pl.Int64) if detail is None else pl.Series(detail, dtype=pl.Int64)
    return frame.with_columns(kind=pl.lit(kind), detail=details)


def is_misspelt(hand: str | None) -> bool:
    """Whether a faulty hand's fault is its spelling. The only other is a card too many."""
    if hand is None:
        return False
    codes = read_hand(hand)
    return BAD_CARD in codes or len(codes) < 4 or len(hand) > LONGEST_HAND_TEXT


def _has_bad_card(texts: pl.Series) -> Flags:
    bad = list(filter(is_misspelt, texts.drop_nulls().unique()))
    return texts.is_in(bad).fill_null(False).to_numpy()


def _shown(burns: pl.Series) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    rows = burns.is_not_null().arg_true()
    texts = burns.gather(rows).to_list()
    codes = {text: [CODE_OF[card] for card in parse_cards(text)] for text in set(texts)}
    before = np.repeat(rows.to_numpy().astype(np.int64), [len(codes[text]) for text in texts])
    return before, np.array([code for text in texts for code in codes[text]], np.uint8)


def _faults_of_numbering(frame: pl.DataFrame) -> list[pl.DataFrame]:
    rows = frame.select("shoe", "round", "number").with_row_index("row")
    steps = rows.with_columns(gap=pl.col("number").diff() - 1, step=pl.col("round").diff())
    steps = steps.filter(pl.col("shoe").diff() == 0)
    gaps = steps.filter(pl.col("gap") > 0)
    going_back = steps.filter(pl.col("step") <= 0)["shoe"]
    disordered = rows.filter(pl.col("shoe").is_in(going_back.implode()))
    repeats = disordered.filter(~pl.struct("shoe", "round").is_first_distinct())
    return [
        problem_rows("missing_round", gaps["row"], gaps["gap"]),
        problem_rows("duplicate", repeats["row"], [-1] * len(repeats)),
    ]


def _digests(frame: pl.DataFrame, result: NDArray[Any]) -> pl.DataFrame:
    starts, sizes = shoe_spans(frame["shoe"])
    place = np.arange(len(frame)) - np.repeat(starts, sizes)
    hashes = frame.select("p1", "b1", result=pl.Series(result), place=pl.Series(place)).hash_rows()
    digests = {"row": starts, "shoe": frame["shoe"].gather(starts), "size": sizes}
    shoes = pl.DataFrame(digests | {"digest": np.add.reduceat(hashes.to_numpy(), starts)})
    return shoes.filter(pl.col("size") >= _SAME_SHOE_ROUNDS)
