"""Find the faults in recorded rounds, and describe each with its place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, overload

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Integers, Mask
from advisor.game.cards import CARDS, CODE_OF, NO_CARD, RANK_OF_CODE, SOME_TEN, parse_cards
from advisor.game.rounds import TOTALS_ONLY, WINNER_OF_RESULT, WINNER_ONLY
from advisor.game.rules import OUTCOMES, WINNERS, Winner, is_natural, most_rounds, total
from advisor.records.containers.grid import LONGEST_HAND_TEXT
from advisor.records.faults import ERRORS, WARNINGS, Implausible, Problem
from advisor.records.notes import Offer, TornLine
from advisor.records.plausibility import implausible_findings, reshuffle_evidence
from advisor.records.schema import (
    CARD_COLUMNS,
    EXTRA_CELL,
    NO_RESULT,
    SIDES,
    Judged,
    Recording,
    card_matrix,
    judge,
    shoe_spans,
)
from advisor.records.vocabulary import BAD_CARD, WHAT_A_CARD_IS, is_date, read_hand
from advisor.results import Note
from advisor.settings import flag
from advisor.text import counted, printable, quoted

# Checking takes about 150 bytes per round, so a long record is checked in batches.
_ROUNDS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class Checked:
    recording: Recording
    decks: int
    reshuffles: bool  # whether the table deals every round from a full shoe
    result: NDArray[np.int16]  # the fullest result known, coded as in Rounds; or NO_RESULT
    winners: NDArray[np.int8]  # as recorded: the stated one where there is one; or NO_RESULT
    shown_before: Integers
    shown_card: NDArray[np.uint8]
    implausible: tuple[Implausible, ...]
    problems: pl.DataFrame  # row, kind, and a detail that depends on the kind

    @cached_property
    def cards(self) -> NDArray[np.uint8]:
        return card_matrix(self.recording.frame)

    @property
    def errors(self) -> pl.DataFrame:
        return self.problems.filter(~pl.col("kind").is_in(list(WARNINGS)))

    @property
    def rounds_with_cards(self) -> int:
        return int(np.logical_and(*_hands_given(self.recording.frame)).sum())

    @property
    def notes(self) -> list[str]:
        """Notes on the files together: other decks, idle options and overlong shoes."""
        files = {decks: file for file, decks in reversed(self.recording.decks.items())}
        notes = [
            f"{file} says that the shoe has {counted(decks, 'deck')}, but the table has "
            f"{self.decks}. To go by the file, use --decks {decks}."
            for decks, file in files.items()
            if decks != self.decks
        ]
        for name in self.recording.idle_options:
            notes.append(f"{flag(name)} had no effect: it does not apply to this kind of file.")
        sizes = shoe_spans(self.recording.frame["shoe"])[1]
        if not self.reshuffles and (long := np.flatnonzero(sizes > most_rounds(self.decks))).size:
            others = f" (the first of {len(long):,} such shoes)" if len(long) > 1 else ""
            notes.append(
                f"Shoe {self.recording.shoe_names[long[0]]} has {sizes[long[0]]:,} rounds, more "
                f"than a shoe holds{others}. If a column tells shoes apart, use --column shoe=NAME."
            )
        return notes

    def wins_of(self, winner: Winner) -> int:
        return int(np.count_nonzero(self.winners == WINNERS.index(winner)))


def check(recording: Recording, decks: int, *, reshuffles: bool = False) -> Checked:
    frame = recording.frame
    starts, _ = shoe_spans(frame["shoe"])
    firsts = starts[np.unique(starts // _ROUNDS_AT_ONCE, return_index=True)[1]].tolist()
    spans = pairwise([*firsts, len(frame)])
    batches = [_check_batch(frame[at:stop], at, decks, reshuffles=reshuffles) for at, stop in spans]
    results, faults, digests, evidence = zip(*batches, strict=True)
    result, stated = np.concatenate(results), frame["winner"].fill_null(NO_RESULT).to_numpy()
    known = np.where(result == NO_RESULT, np.int8(NO_RESULT), WINNER_OF_RESULT[result])
    winners = np.where(stated == NO_RESULT, known, stated).astype(np.int8)
    implausible = implausible_findings(recording, winners, np.concatenate(evidence))
    unreadable = recording.stakes["unreadable"].is_not_null().arg_true()
    last_shoes = {file: shoe for shoe, file in enumerate(recording.shoe_files)}
    torn = [
        last_shoes[file]
        for file, notes in recording.notes.items()
        if any(isinstance(note, TornLine) for note in notes)
    ]
    problems = [
        *faults,
        _copied_shoes(pl.concat(digests)),
        _problem_rows("bad_stake", recording.stakes["row"].gather(unreadable), unreadable),
        _problem_rows("torn_line", np.append(starts, len(frame))[1:][torn] - 1, torn),
        *(_problem_rows(fault.kind, [row], [at]) for at, (row, fault) in enumerate(implausible)),
    ]
    return Checked(
        recording,
        decks,
        reshuffles,
        result,
        winners,
        *_shown_cards(frame["burn"]),
        implausible=tuple(fault for _, fault in implausible),
        problems=pl.concat(problems).sort("row", maintain_order=True),
    )


def _copied_shoes(digests: pl.DataFrame) -> pl.DataFrame:
    shoes = digests.with_columns(original=pl.col("shoe").first().over("size", "digest"))
    copies = shoes.filter(pl.col("original") != pl.col("shoe"))
    return _problem_rows("duplicate", copies["row"], copies["original"])


# --- Faults within a shoe

# Two shoes this long with the same winners are no coincidence.
_SAME_SHOE_ROUNDS = 40


class _CheckedBatch(NamedTuple):
    """What is found in a batch of whole shoes."""

    result: NDArray[np.int16]
    problems: pl.DataFrame
    digests: pl.DataFrame  # of long shoes: the first row, the shoe, and what a copy would share
    reshuffle_evidence: NDArray[np.float64]  # by shoe


def _check_batch(frame: pl.DataFrame, first: int, decks: int, *, reshuffles: bool) -> _CheckedBatch:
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

    bad_card = _has_bad_card(frame["player_text"]) | _has_bad_card(frame["banker_text"])
    any_card = np.logical_or(*_hands_given(frame))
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
    parts = [_problem_rows(kind, np.flatnonzero(flags)) for kind, flags in faults.items()]
    shoe = frame["shoe"].to_numpy() - frame["shoe"][0]
    evidence = np.zeros(shoe[-1] + 1)
    if not reshuffles and any_card.any():
        evidence = reshuffle_evidence(cards, shoe, frame["number"].to_numpy(), decks)
    if not reshuffles:
        overfull = list(_overfull_shoes(shoe, cards, *_shown_cards(frame["burn"]), decks))
        parts.append(_problem_rows("too_many_cards", *np.array(overfull, int).reshape(-1, 2).T))
    parts += _faults_of_numbering(frame)
    parts += [_problem_rows("pair_mismatch", *_pair_mismatches(frame, cards, at)) for at in (0, 1)]
    problems = pl.concat(parts).with_columns(pl.col("row") + first)
    digests = _digests(frame, result).with_columns(pl.col("row") + first)
    return _CheckedBatch(result.astype(np.int16), problems, digests, evidence)


def _hands_given(frame: pl.DataFrame) -> Iterator[Mask]:
    """For each side, the rounds that record its hand, even if wrongly."""
    for side in SIDES:
        yield ((frame[f"{side[0]}1"] != NO_CARD) | frame[f"{side}_text"].is_not_null()).to_numpy()


def _pair_mismatches(frame: pl.DataFrame, cards: NDArray[np.uint8], side: int) -> tuple[Any, Any]:
    """The rows where this side's pair flag contradicts its cards, and the side for each."""
    flags = frame[f"{SIDES[side]}_pair"]
    rows = flags.is_not_null().arg_true().to_numpy()
    first, second = RANK_OF_CODE[cards[rows, 3 * side : 3 * side + 2]].T
    are_known = (first != SOME_TEN) & (second != SOME_TEN)
    rows = rows[are_known & ((first == second) != flags.drop_nulls().to_numpy())]
    return rows, np.full(len(rows), side)


def _problem_rows(kind: str, rows: Any, detail: Any = None) -> pl.DataFrame:
    """`detail` is a number for each row, whose meaning goes with the kind."""
    frame = pl.Series("row", rows, pl.Int64).to_frame()
    details = pl.lit(0, pl.Int64) if detail is None else pl.Series(detail, dtype=pl.Int64)
    return frame.with_columns(kind=pl.lit(kind), detail=details)


def _is_misspelt(hand: str | None) -> bool:
    """Whether a faulty hand is misspelt. Otherwise it has a card too many."""
    if hand is None:
        return False
    codes = read_hand(hand)
    return BAD_CARD in codes or len(codes) < 4 or len(hand) > LONGEST_HAND_TEXT


def _has_bad_card(texts: pl.Series) -> Mask:
    bad = list(filter(_is_misspelt, texts.drop_nulls().unique()))
    return texts.is_in(bad).fill_null(False).to_numpy()


def _shown_cards(burn_cards: pl.Series) -> tuple[Integers, NDArray[np.uint8]]:
    rows = burn_cards.is_not_null().arg_true()
    texts = burn_cards.gather(rows).to_list()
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
        _problem_rows("missing_round", gaps["row"], gaps["gap"]),
        _problem_rows("duplicate", repeats["row"], [-1] * len(repeats)),
    ]


def _digests(frame: pl.DataFrame, result: NDArray[Any]) -> pl.DataFrame:
    starts, sizes = shoe_spans(frame["shoe"])
    place = np.arange(len(frame)) - np.repeat(starts, sizes)
    hashes = frame.select("p1", "b1", result=pl.Series(result), place=pl.Series(place)).hash_rows()
    digests = {"row": starts, "shoe": frame["shoe"].gather(starts), "size": sizes}
    shoes = pl.DataFrame(digests | {"digest": np.add.reduceat(hashes.to_numpy(), starts)})
    return shoes.filter(pl.col("size") >= _SAME_SHOE_ROUNDS)


# --- Shoes that show more of some card than their decks hold

_SHOES_AT_ONCE = 5000

# Each count that a shoe must not exceed: its name, and the most there are in a deck.
_CARD_LIMITS = [(f"{card} cards", 1) for card in CARDS[:52]]
_CARD_LIMITS += [(f"cards of rank {card}", 4) for card in CARDS[52:65]] + [("ten-value cards", 16)]
_COUNTS_TOWARDS = np.array(
    [
        [card == other for other in CARDS[:52]]
        + [card.rank == other.rank for other in CARDS[52:65]]
        + [card.value == SOME_TEN]
        for card in CARDS
    ]
    + [[False] * len(_CARD_LIMITS)],
    np.float32,
)


def _overfull_shoes(
    shoe: NDArray[Any],
    cards: NDArray[np.uint8],
    shown_before: Integers,
    shown_card: NDArray[np.uint8],
    decks: int,
) -> Iterator[tuple[int, int]]:
    """For each overfull shoe, the first row with a card too many, and the limit it breaks.

    `shoe` counts from 0. The limit is an index into _CARD_LIMITS.
    """
    most, width = decks * np.array([limit for _, limit in _CARD_LIMITS]), NO_CARD + 1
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
            # A shoe with more dealt rounds than it has cards is certainly overfull.
            stop = min(stop, dealt[52 * decks] + 1) if len(dealt) > 52 * decks else stop
            excess = tally(start, stop, np.arange(stop - start)).cumsum(axis=0) > most
            row, limit = divmod(int(excess.argmax()), len(_CARD_LIMITS))
            yield int(start + row), limit


# --- Describing the faults

_Round = dict[str, Any]
_WRONG_DRAWS = ["where a hand has too few or too many cards"] + [
    f"where {side.title()} {did}"
    for side in SIDES
    for did in ("drew but should stand", "stood but should draw")
]


class Problems(Sequence[Problem]):
    """Some rows of `Checked.problems`. There may be millions, so each is made only on demand."""

    def __init__(self, checked: Checked, rows: pl.DataFrame) -> None:
        self._checked, self._rows = checked, rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Problem: ...
    @overload
    def __getitem__(self, index: slice) -> "Problems": ...
    def __getitem__(self, index: int | slice) -> "Problem | Problems":
        if isinstance(index, slice):
            return Problems(self._checked, self._rows[index])
        return next(iter(Problems(self._checked, self._rows.slice(range(len(self))[index], 1))))

    def __iter__(self) -> Iterator[Problem]:
        recording = self._checked.recording
        rounds = recording.frame[self._rows["row"]]
        rounds = rounds.with_columns(_rule_columns(judge(card_matrix(rounds))))
        rows = rounds.iter_rows(named=True)
        found = self._rows.select("row", "kind", "detail").iter_rows()
        for (at, kind, detail), row in zip(found, rows, strict=True):
            yield Problem(
                file=recording.shoe_files[row["shoe"]],
                line=recording.stakes["line"][detail] if kind == "bad_stake" else row["line"],
                shoe=recording.shoe_names[row["shoe"]],
                round=row["round"],
                kind=kind,
                fault=_describe(self._checked, at, row, kind, detail),
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        more = [f"… and {len(self) - 10:,} more"] if len(self) > 10 else []
        return "\n".join([*map(str, self[:10]), *more]) or "No problems."


def _rule_columns(judged: Judged) -> list[pl.Series]:
    """What the drawing rules say of each round. If both hands are wrong, Player is blamed."""
    at_fault = (~judged.wrong[:, 0]).astype(np.intp)
    return [
        pl.Series("is_complete", judged.complete),
        pl.Series("at_fault", at_fault),
        pl.Series("must_draw", judged.due[np.arange(len(at_fault)), at_fault]),
        pl.Series("totals", judged.totals),
    ]


def by_cause(checked: Checked) -> dict[str, Problems]:
    """The problems of single rounds by their cause in words, errors first."""
    kind = pl.col("kind")
    problems = checked.problems.filter(~kind.is_in(["implausible", "reshuffled", "torn_line"]))
    cards = card_matrix(checked.recording.frame.select(CARD_COLUMNS)[problems["row"]])
    is_complete, side, must_draw, _ = _rule_columns(judge(cards))
    cause = np.where(is_complete.to_numpy(), (1 + 2 * side + must_draw.cast(int)).to_numpy(), 0)
    title = (
        pl.when(kind == "drawing_rule")
        .then(pl.Series(_WRONG_DRAWS).gather(cause))
        .otherwise(kind.replace_strict(ERRORS | WARNINGS, return_dtype=pl.String))
    )
    groups = problems.with_columns(title=title).partition_by("title", maintain_order=True)
    groups.sort(key=lambda group: (group["kind"][0] in WARNINGS, -len(group)))
    return {group["title"][0]: Problems(checked, group) for group in groups}


def _describe(checked: Checked, at: int, row: _Round, kind: str, detail: int) -> Note | str:
    """The sentence for a fault of the round in row `at`."""
    recording, winner_text = checked.recording, row["winner_text"] or ""
    match kind:
        case "bad_card":
            side = next(side for side in SIDES if _is_misspelt(row[f"{side}_text"]))
            hand = f"{side.title()}'s hand {quoted(row[f'{side}_text'])}"
            if is_date(row[f"{side}_text"]):
                return (
                    f"{hand} is a date: a spreadsheet turns a hand such as 3-5 into one. "
                    "Format the column as text, and type the hand again."
                )
            return f"{hand} is not all cards. {WHAT_A_CARD_IS}"
        case "drawing_rule":
            return _describe_wrong_draw(row)
        case "winner_mismatch":
            result = int(checked.result[at])
            player, banker = (
                OUTCOMES[result][:2] if result < TOTALS_ONLY else divmod(result - TOTALS_ONLY, 10)
            )
            return (
                f"recorded as {WINNERS[row['winner']]}, but Player {player} against Banker "
                f"{banker} makes it {WINNERS[WINNER_OF_RESULT[result]]}."
            )
        case "total_mismatch":
            player, banker = row["totals"]
            return (
                f"the totals are recorded as Player {row['player_total']}, Banker "
                f"{row['banker_total']}, but the cards make {player} and {banker}."
            )
        case "no_result" if winner_text.startswith(EXTRA_CELL):
            cell = quoted(winner_text.removeprefix(EXTRA_CELL))
            return f"the row has more cells than the header ({cell}). Split it, or quote the cell."
        case "no_result" if winner_text:
            offer = Offer("codes", f"{winner_text[:40]}=SIDE").as_flag
            return (
                f"{quoted(winner_text)} is no winner. Write banker, player or tie in its place, "
                f"or use {printable(offer)}. If it is no round, remove it."
            )
        case "no_result":
            return "no winner is given or follows from the rest. Fill it in, or remove the row."
        case "too_many_cards":
            cards, per_deck = _CARD_LIMITS[detail]
            return (
                f"more {cards} than the {per_deck * checked.decks} in "
                f"{counted(checked.decks, 'deck')}. If the game reshuffles every round, use "
                "--shuffle round; if not, check --decks and where shoes end."
            )
        case "missing_round":
            return f"{counted(detail, 'round')} missing before it; their cards count as unseen."
        case "pair_mismatch":
            side = SIDES[detail]
            marked, dealt = ("a pair", "none") if row[f"{side}_pair"] else ("no pair", "one")
            return (
                f"{side.title()} is marked as having {marked}, but the first two cards are "
                f"{dealt}. Bets are settled by the cards."
            )
        case "bad_stake":
            return (
                f"{quoted(recording.stakes['unreadable'][detail])} is not a bet with its amount, "
                "so this stake is left out. Write the amount as in 25 or 12.50, and "
                "name the bet, or say which side it means with --codes."
            )
        case "torn_line":
            return "what was entered last is left out. Mend the file's last line, or remove it."
        case "duplicate" if detail >= 0:
            return f"this shoe repeats shoe {recording.shoe_names[detail]}, round for round."
        case "duplicate":
            return "this round number is already used in this shoe. Remove the row if it is a copy."
        case _:
            return checked.implausible[detail]


def _describe_wrong_draw(row: _Round) -> str:
    codes = [row[name] for name in CARD_COLUMNS]
    player, banker = hands = [
        [CARDS[code] for code in codes[first : first + 3] if code != NO_CARD] for first in (0, 3)
    ]
    for side in SIDES:
        if text := row[f"{side}_text"]:  # a hand too long to be kept as cards
            held = counted(len(read_hand(text)), "card")
            return f"{side.title()} has {held} ({quoted(text)}); a hand has two or three."
    for side, hand in zip(SIDES, hands, strict=True):
        if len(hand) < 2:
            return f"{side.title()} has {counted(len(hand), 'card')}; a hand has two or three."
    dealt = f"Player {' '.join(map(str, player))}, Banker {' '.join(map(str, banker))}"
    side, totals = SIDES[row["at_fault"]], [total(hand[:2]) for hand in hands]
    if is_natural(max(totals)):
        return f"{dealt}: a natural {max(totals)} ends the round, but {side.title()} drew."
    when = f" against a third card of {player[2].value}" if player[2:] else " when Player stands"
    condition = when if side == "banker" else ""
    action = "draw" if row["must_draw"] else "stand"
    return f"{dealt}: {side.title()} must {action} on {totals[row['at_fault']]}{condition}."
