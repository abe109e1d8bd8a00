"""From the rows that have faults to typed problems: where each is, and its facts."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
import polars as pl

from advisor.game.cards import CARDS, NO_CARD
from advisor.game.rounds import TOTALS_ONLY, WINNER_OF_RESULT
from advisor.game.rules import OUTCOMES, WINNERS, is_natural, total
from advisor.records import faults
from advisor.records.checks.faults import Checked
from advisor.records.checks.overfull import LIMITS
from advisor.records.checks.rounds import is_misspelt
from advisor.records.faults import WARNINGS, Fault, Problem
from advisor.records.judge import Judged, judge
from advisor.records.schema import CARD_COLUMNS, SIDES, SPILT, card_matrix
from advisor.records.words.spellings import is_date, read_hand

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
        rounds = recording.frame[self._rows["row"]]
        rounds = rounds.with_columns(_by_the_rules(judge(card_matrix(rounds))))
        rows = rounds.iter_rows(named=True)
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


def _by_the_rules(judged: Judged) -> list[pl.Series]:
    """What the rules make of each round's cards. Of two wrong draws, Player's came first."""
    at_fault = (~judged.wrong[:, 0]).astype(np.intp)
    return [
        pl.Series("is_complete", judged.complete),
        pl.Series("at_fault", at_fault),
        pl.Series("must_draw", judged.due[np.arange(len(at_fault)), at_fault]),
        pl.Series("totals", judged.totals),
    ]


def by_cause(checked: Checked) -> dict[str, Problems]:
    """Problems by kind, errors first, with breaches of the drawing rules split by cause."""
    cards = card_matrix(checked.recording.frame.select(CARD_COLUMNS)[checked.problems["row"]])
    is_complete, side, must_draw, _ = _by_the_rules(judge(cards))
    cause = np.where(is_complete.to_numpy(), (1 + 2 * side + must_draw.cast(int)).to_numpy(), 0)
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
            return _breach(row)
        case "winner_mismatch":
            result = int(checked.result[at])
            totals = (
                OUTCOMES[result][:2] if result < TOTALS_ONLY else divmod(result - TOTALS_ONLY, 10)
            )
            winner = WINNERS[WINNER_OF_RESULT[result]]
            return faults.WinnerMismatch(WINNERS[row["winner"]], totals, winner)
        case "total_mismatch":
            player, banker = row["totals"]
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


def _breach(row: Row) -> Fault:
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
    at_fault = row["at_fault"]
    openings = [total(hand[:2]) for hand in hands]
    return faults.WrongDraw(
        " ".join(map(str, player)),
        " ".join(map(str, banker)),
        SIDES[at_fault],
        must_draw=row["must_draw"],
        total=openings[at_fault],
        natural=max(openings) if is_natural(max(openings)) else None,
        players_third=player[2].value if len(player) == 3 else None,
    )
