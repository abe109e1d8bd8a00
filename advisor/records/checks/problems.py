"""From the rows that have faults to typed problems: where each is, and its facts."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
import polars as pl

from advisor.game.cards import CARDS, NO_CARD
from advisor.game.rounds import TOTALS_ONLY, WINNER_OF_RESULT
from advisor.game.rules import OUTCOMES, WINNERS, is_natural, total
from advisor.records.checks.faults import LIMITS, Checked, is_misspelt
from advisor.records.schema import CARD_COLUMNS, SIDES, SPILT
from advisor.records.words.spellings import is_date, read_hand
from advisor.results import faults
from advisor.results.faults import WARNINGS, Fault, Problem

Row = dict[str, Any]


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
        rows = recording.frame[self._rows["row"]].iter_rows(named=True)
        found = self._rows.select("row", "kind", "detail").iter_rows()
        for (at, kind, detail), row in zip(found, rows, strict=True):
            yield Problem(
                file=recording.shoe_files[row["shoe"]],
                line=recording.stakes["line"][detail] if kind == "bad_stake" else row["line"],
                shoe=recording.shoe_names[row["shoe"]],
                round=row["round"],
                fault=_fault(self._checked, at, row, kind, detail),
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        more = [f"… and {len(self) - 10:,} more"] if len(self) > 10 else []
        return "\n".join([*map(str, self[:10]), *more]) or "No problems."


def by_cause(checked: Checked) -> dict[str, Problems]:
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
    return {group["title"][0]: Problems(checked, group) for group in groups}


def _fault(checked: Checked, at: int, row: Row, kind: str, detail: int) -> Fault:
    match kind:
        case "bad_card":
            side = next(side for side in SIDES if is_misspelt(row[f"{side}_text"]))
            text = row[f"{side}_text"]
            return (faults.HandIsDate if is_date(text) else faults.MisspeltHand)(side, text)
        case "drawing_rule":
            return _breach(checked, at, row)
        case "winner_mismatch":
            result = int(checked.result[at])
            totals = (
                OUTCOMES[result][:2] if result < TOTALS_ONLY else divmod(result - TOTALS_ONLY, 10)
            )
            winner = WINNERS[WINNER_OF_RESULT[result]]
            return faults.WinnerMismatch(WINNERS[row["winner"]], totals, winner)
        case "total_mismatch":
            player, banker = checked.judged.totals[at].tolist()
            return faults.TotalMismatch(
                (row["player_total"], row["banker_total"]), (player, banker)
            )
        case "no_result" if (row["winner_text"] or "").startswith(SPILT):
            return faults.ExtraCell(row["winner_text"].removeprefix(SPILT))
        case "no_result":
            return (
                faults.UnknownWinner(row["winner_text"])
                if row["winner_text"]
                else faults.NoWinner()
            )
        case "too_many_cards":
            what, per_deck = LIMITS[detail]
            return faults.TooManyCards(what, per_deck * checked.decks, checked.decks)
        case "missing_round":
            return faults.MissingRounds(detail)
        case "pair_mismatch":
            return faults.PairMismatch(SIDES[detail], row[f"{SIDES[detail]}_pair"])
        case "bad_stake":
            return faults.UnreadableStake(checked.recording.stakes["unreadable"][detail])
        case "implausible":
            return checked.implausible[detail]
        case _ if detail >= 0:
            return faults.RepeatedShoe(checked.recording.shoe_names[detail])
        case _:
            return faults.RepeatedRound()


def _breach(checked: Checked, at: int, row: Row) -> Fault:
    codes = [row[name] for name in CARD_COLUMNS]
    player, banker = hands = [
        [CARDS[code] for code in codes[s : s + 3] if code != NO_CARD] for s in (0, 3)
    ]
    for side in SIDES:
        if text := row[f"{side}_text"]:
            return faults.WrongHandSize(side, len(read_hand(text)), text)
    for side, hand in zip(SIDES, hands, strict=True):
        if len(hand) < 2:
            return faults.WrongHandSize(side, len(hand))
    at_fault = 0 if checked.judged.wrong[at, 0] else 1
    openings = [total(hand[:2]) for hand in hands]
    return faults.WrongDraw(
        " ".join(map(str, player)),
        " ".join(map(str, banker)),
        SIDES[at_fault],
        must_draw=bool(checked.judged.due[at, at_fault]),
        total=openings[at_fault],
        natural=max(openings) if is_natural(max(openings)) else None,
        players_third=player[2].value if len(player) == 3 else None,
    )
