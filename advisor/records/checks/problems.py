"""Faults in words: where each is, and what the rules called for."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from advisor.game.cards import CARDS, NO_CARD
from advisor.game.rounds import TOTALS_ONLY, WINNER_OF_RESULT
from advisor.game.rules import OUTCOMES, WINNERS, is_natural, total
from advisor.records.checks.faults import LIMITS, WARNINGS, Checked, is_misspelt
from advisor.records.schema import CARD_COLUMNS, SIDES, SPILT
from advisor.records.words.spellings import read_hand
from advisor.text import counted, quoted

Row = dict[str, Any]


class Problem(NamedTuple):
    file: str
    line: int | None
    shoe: str
    round: int
    severity: str
    kind: str
    message: str

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        return f"{self.file}{line}, shoe {self.shoe}, round {self.round}: {self.message}"


def describe(checked: Checked, problems: pl.DataFrame) -> Iterator[Problem]:
    recording = checked.recording
    rows = recording.frame[problems["row"]].iter_rows(named=True)
    for (at, kind, detail), row in zip(
        problems.select("row", "kind", "detail").iter_rows(), rows, strict=True
    ):
        yield Problem(
            recording.shoe_files[row["shoe"]],
            row["line"],
            recording.shoe_names[row["shoe"]],
            row["round"],
            "warning" if kind in WARNINGS else "error",
            kind,
            _message(checked, at, row, kind, detail),
        )


def grouped(checked: Checked) -> list[tuple[str, pl.DataFrame]]:
    """Problems by kind, errors first, with breaches of the drawing rules split by cause."""
    judged, rows = checked.judged, checked.problems["row"].to_numpy()
    side = (~judged.wrong[rows, 0]).astype(np.intp)
    cause = np.where(judged.complete[rows], 1 + 2 * side + judged.due[rows, side], 0)
    causes = ["a hand has too few or too many cards"]
    causes += [
        f"{s.title()} {did}"
        for s in SIDES
        for did in ("drew but should stand", "stood but should draw")
    ]
    kind = pl.col("kind")
    title = (
        pl.when(kind == "drawing_rule")
        .then(kind + ": " + pl.Series(causes).gather(cause))
        .otherwise(kind)
    )
    groups = checked.problems.with_columns(title=title).partition_by("title", maintain_order=True)
    groups.sort(key=lambda group: (group["kind"][0] in WARNINGS, -len(group)))
    return [(group["title"][0], group) for group in groups]


def _message(checked: Checked, at: int, row: Row, kind: str, detail: int) -> str:
    match kind:
        case "bad_card":
            side = next(side for side in SIDES if is_misspelt(row[f"{side}_text"]))
            text = quoted(row[f"{side}_text"])
            return f"{side.title()}'s hand {text} is not all cards. Use A, 2 to 10, J, Q or K."
        case "drawing_rule":
            return _breach(checked, at, row)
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
            player, banker = checked.judged.totals[at]
            stated = f"Player {row['player_total']}, Banker {row['banker_total']}"
            return f"the totals are recorded as {stated}, but the cards make {player} and {banker}."
        case "no_result" if (row["winner_text"] or "").startswith(SPILT):
            cell = quoted(row["winner_text"].removeprefix(SPILT))
            return f"the row has more cells than the header ({cell}). Split it, or quote the cell."
        case "no_result" if row["winner_text"]:
            return (
                f"{quoted(row['winner_text'])} is no winner. Use banker, player or tie, or --codes."
            )
        case "no_result":
            return "no winner is given or follows from the hands. Fill it in, or remove the row."
        case "too_many_cards":
            what, per_deck = LIMITS[detail]
            return (
                f"more {what} than the {per_deck * checked.decks} in "
                f"{counted(checked.decks, 'deck')}. Check --decks and where shoes end."
            )
        case "missing_round":
            return (
                f"{counted(detail, 'round')} missing before this one; their cards count as unseen."
            )
        case _ if detail >= 0:
            return (
                f"this shoe repeats shoe {checked.recording.shoe_names[detail]}, round for round."
            )
        case _:
            return "this round number is already used in this shoe. Remove the row if it is a copy."


def _breach(checked: Checked, at: int, row: Row) -> str:
    codes = [row[name] for name in CARD_COLUMNS]
    player, banker = hands = [
        [CARDS[code] for code in codes[s : s + 3] if code != NO_CARD] for s in (0, 3)
    ]
    for side in SIDES:
        if text := row[f"{side}_text"]:
            cards = len(read_hand(text))
            return f"{side.title()} has {cards} cards ({quoted(text)}); a hand has two or three."
    for side, hand in zip(SIDES, hands, strict=True):
        if len(hand) < 2:
            return f"{side.title()} has {counted(len(hand), 'card')}; a hand has two or three."
    shown = f"Player {' '.join(map(str, player))}, Banker {' '.join(map(str, banker))}"
    at_fault = 0 if checked.judged.wrong[at, 0] else 1
    name, two = SIDES[at_fault].title(), [total(hand[:2]) for hand in hands]
    if is_natural(max(two)):
        return f"{shown}: a natural {max(two)} ends the round, but {name} drew."
    against = ""
    if at_fault:
        against = (
            f" against a third card of {player[2].value}"
            if len(player) == 3
            else " when Player stands"
        )
    must = "draw" if checked.judged.due[at, at_fault] else "stand"
    return f"{shown}: {name} must {must} on {two[at_fault]}{against}."
