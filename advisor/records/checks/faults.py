"""Find the faults in recorded rounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import CARDS, CODE_OF, NO_CARD, RANK_OF_CODE, SOME_TEN, parse_cards
from advisor.game.rounds import TOTALS_ONLY, WINNER_OF_RESULT, WINNER_ONLY
from advisor.game.rules import WINNERS, Winner
from advisor.records.checks.plausibility import implausible_counts
from advisor.records.containers.column import LONGEST_HAND_TEXT
from advisor.records.judge import Flags, Judged, judge
from advisor.records.read import Recording
from advisor.records.schema import SIDES, card_matrix
from advisor.records.words.spellings import BAD_CARD, read_hand
from advisor.results.faults import WARNINGS, Implausible
from advisor.results.reading_notes import DecksDiffer

NO_RESULT = -1

# Two shoes this long with the same winners are no coincidence.
_SAME_SHOE_ROUNDS = 40
_SHOES_AT_ONCE = 5000

# Each count that a shoe must not exceed: its name, and the most there are in a deck.
LIMITS = [(f"{card} cards", 1) for card in CARDS[:52]]
LIMITS += [(f"cards of rank {card}", 4) for card in CARDS[52:65]] + [("ten-value cards", 16)]
_COUNTS_TOWARDS = np.array(
    [
        [card == other for other in CARDS[:52]]
        + [card.rank == other.rank for other in CARDS[52:65]]
        + [card.value == SOME_TEN]
        for card in CARDS
    ]
    + [[False] * len(LIMITS)],
    np.float32,
)


@dataclass(frozen=True, eq=False)
class Checked:
    recording: Recording
    decks: int
    cards: NDArray[np.uint8]
    judged: Judged
    result: NDArray[np.int16]  # the most that is known, as Rounds has it, or NO_RESULT
    winners: NDArray[np.int8]  # as recorded: the stated one where there is one; or NO_RESULT
    shown_before: NDArray[np.int64]
    shown_card: NDArray[np.uint8]
    implausible: tuple[Implausible, ...]
    problems: pl.DataFrame  # row, kind and a number whose meaning goes with the kind

    @property
    def errors(self) -> pl.DataFrame:
        return self.problems.filter(~pl.col("kind").is_in(WARNINGS))

    @property
    def decks_differing(self) -> list[DecksDiffer]:
        """One note for each number of decks that a file states and the table does not have."""
        files = {decks: file for file, decks in reversed(self.recording.decks.items())}
        return [DecksDiffer(file, n, self.decks) for n, file in files.items() if n != self.decks]

    def counts(self) -> dict[str, int]:
        return {"rounds_with_cards": self.rounds_with_cards}

    def wins_of(self, winner: Winner) -> int:
        return int(np.count_nonzero(self.winners == WINNERS.index(winner)))

    @property
    def rounds_with_cards(self) -> int:
        frame = self.recording.frame
        held = [
            (self.cards[:, 3 * at] != NO_CARD) | frame[f"{side}_text"].is_not_null().to_numpy()
            for at, side in enumerate(SIDES)
        ]
        return int((held[0] & held[1]).sum())


def check(recording: Recording, decks: int) -> Checked:
    frame = recording.frame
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
    parts = [_problems(kind, np.flatnonzero(flags)) for kind, flags in faults.items()]
    overfull = _overfull(frame["shoe"].to_numpy(), cards, shown_before, shown_card, decks)
    parts.append(_problems("too_many_cards", *np.array(list(overfull), np.int64).reshape(-1, 2).T))
    winners = _as_recorded(stated, result)
    unreadable_stakes = recording.stakes["unreadable"].is_not_null().arg_true()
    parts += [
        *_warnings(frame, result),
        *(
            _problems("pair_mismatch", *_against_flags(frame, cards, at))
            for at in range(len(SIDES))
        ),
        _problems(
            "bad_stake", recording.stakes["row"].gather(unreadable_stakes), unreadable_stakes
        ),
    ]
    implausible = implausible_counts(recording, winners)
    parts.append(_problems("implausible", [row for row, _ in implausible], range(len(implausible))))
    return Checked(
        recording,
        decks,
        cards,
        judged,
        result.astype(np.int16),
        winners,
        shown_before,
        shown_card,
        tuple(fault for _, fault in implausible),
        pl.concat(parts).sort("row", maintain_order=True),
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


def _problems(kind: str, rows: Any, detail: Any = None) -> pl.DataFrame:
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


def _overfull(
    shoe: NDArray[Any],
    cards: NDArray[np.uint8],
    shown_before: NDArray[np.int64],
    shown_card: NDArray[np.uint8],
    decks: int,
) -> Iterator[tuple[int, int]]:
    """For each overfull shoe, the first row with a card too many, and which of LIMITS it breaks."""
    most, width = decks * np.array([limit for _, limit in LIMITS]), NO_CARD + 1
    starts = np.searchsorted(shoe, np.arange(shoe[-1] + 2))

    def tally(start: int, stop: int, group: NDArray[Any]) -> NDArray[np.float32]:
        shown = slice(*np.searchsorted(shown_before, (start, stop)))
        in_hands = (group[:, None] * width + cards[start:stop]).ravel()
        outside = group[shown_before[shown] - start] * width + shown_card[shown]
        counts = np.bincount(np.append(in_hands, outside), minlength=(group[-1] + 1) * width)
        return counts.reshape(-1, width).astype(np.float32) @ _COUNTS_TOWARDS

    for first in range(0, len(starts) - 1, _SHOES_AT_ONCE):
        start, stop = starts[first], starts[min(first + _SHOES_AT_ONCE, len(starts) - 1)]
        over = (tally(start, stop, shoe[start:stop] - first) > most).any(axis=1)
        for index in np.flatnonzero(over) + first:
            start, stop = starts[index], starts[index + 1]
            dealt = start + np.flatnonzero((cards[start:stop] != NO_CARD).any(axis=1))
            # No shoe survives more rounds with cards than it has cards.
            stop = min(stop, dealt[52 * decks] + 1) if len(dealt) > 52 * decks else stop
            excess = tally(start, stop, np.arange(stop - start)).cumsum(axis=0) > most
            row, limit = divmod(int(excess.argmax()), len(LIMITS))
            yield int(start + row), limit


def _warnings(frame: pl.DataFrame, result: NDArray[Any]) -> list[pl.DataFrame]:
    rows = frame.select(
        "shoe", "round", "number", "p1", "b1", result=pl.Series(result)
    ).with_row_index("row")
    same_shoe = pl.col("shoe").diff() == 0
    steps = rows.with_columns(gap=pl.col("number").diff() - 1, step=pl.col("round").diff()).filter(
        same_shoe
    )
    gaps = steps.filter(pl.col("gap") > 0)
    disordered = rows.filter(
        pl.col("shoe").is_in(steps.filter(pl.col("step") <= 0)["shoe"].implode())
    )
    repeats = disordered.filter(~pl.struct("shoe", "round").is_first_distinct())
    content = pl.struct("result", "p1", "b1", place=pl.col("row") - pl.col("row").first()).hash()
    shoes = rows.group_by("shoe", maintain_order=True).agg(
        pl.col("row").first(), size=pl.len(), content=(content // 2**24).sum()
    )
    copies = (
        shoes.filter(pl.col("size") >= _SAME_SHOE_ROUNDS)
        .with_columns(original=pl.col("shoe").first().over("size", "content"))
        .filter(pl.col("original") != pl.col("shoe"))
    )
    return [
        _problems("missing_round", gaps["row"], gaps["gap"]),
        _problems("duplicate", repeats["row"], [-1] * len(repeats)),
        _problems("duplicate", copies["row"], copies["original"]),
    ]
