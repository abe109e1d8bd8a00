"""Which column is which: by the user's word, then by heading, then by content."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np

from advisor.errors import UsageError, did_you_mean
from advisor.game.cards import NO_CARD
from advisor.records.containers.column import LONGEST_HAND_TEXT, MISSING, MOSTLY, Column, read_count
from advisor.records.containers.grid import Grid
from advisor.records.doubts import Doubt, Offer
from advisor.records.notes import ColumnsUsed
from advisor.records.options import ReadOptions
from advisor.records.schema import OWN_COLUMNS, SIDES
from advisor.records.words.amounts import read_amount
from advisor.records.words.column_roles import role_of
from advisor.records.words.spellings import (
    is_cards,
    is_date,
    plain,
    read_hand,
    whole_number,
)
from advisor.records.words.stake_words import STAKE_ON
from advisor.settings import setting

_TICKS = {"0", "1", "0.0", "1.0", "true", "false", "y", "yes", "n", "no", "o", "✓", "✔", "●"}
_TICKS |= {"b", "p", "banker", "player"}
# Headings that only suggest a role. The content decides.
_HINTS = (None, "winner", "wager", "counter", "decks", "pair", "player_pair", "banker_pair")
# The most that three cards add up to, if a ten counts as 10.
HIGHEST_SUM = 30


class Roles:
    """`found` maps a role to a column's index; `hinted` lists the columns by what they suggest."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.options, self.columns = grid, options, grid.columns
        # What we wrote ourselves means just what it says, and needs no evidence.
        self.is_own = tuple(grid.headings[: len(OWN_COLUMNS)]) == OWN_COLUMNS
        self.has_own_headings = tuple(grid.headings[:5]) == OWN_COLUMNS[:5]
        self.found: dict[str, int] = {}
        self.hinted: defaultdict[str | None, list[int]] = defaultdict(list)
        self._take_the_users()
        for index, heading in enumerate(grid.headings):
            if index not in self.found.values() and self.columns[index].series.count():
                self.hinted[self._refined(role_of(heading), self.columns[index])].append(index)
        self._take_the_headings()

    def __contains__(self, role: str) -> bool:
        return role in self.found

    def __getitem__(self, role: str) -> Column:
        return self.columns[self.found[role]]

    def free(self) -> list[int]:
        """Columns that hold something and have no role yet."""
        taken = self.found.values()
        return [at for at, column in enumerate(self.columns) if at not in taken and column.sample]

    def is_open(self, role: str) -> bool:
        """Whether the role has no column yet, and the user has not said that it has none."""
        return role not in self.found and role not in self.options.columns

    def find_counters(self) -> None:
        """Where no heading tells: a column that mostly counts up, and one that mostly stays."""
        unnamed = [at for at in self.free() if not self.grid.headings[at]]
        results = [at for role, at in self.found.items() if role in ("winner", "player", "p1")]
        leading = [at for at in unnamed if at < min(results, default=0)]
        for index in self.hinted["counter"] if self.grid.has_header else leading[:4]:
            column = self.columns[index]
            if self.is_open("shoe") and column.mostly_stays():
                self.found["shoe"] = index
            elif self.is_open("round") and column.mostly_counts():
                self.found["round"] = index

    def describe(self) -> ColumnsUsed:
        used = {index: role for role, index in self.found.items() if not re.match(r"card\d", role)}
        return ColumnsUsed(
            {used[index]: self.grid.title(index) for index in sorted(used)},
            tuple(self.grid.title(at) for at in self.free() if at not in self.hinted["decks"]),
        )

    def _take_the_users(self) -> None:
        for role, name in self.options.columns.items():
            if name.lower() != "none":
                index = index_of(self.grid, role, name)
                is_total = role in SIDES and _holds_totals(self.columns[index])
                self.found[f"{role}_total" if is_total else role] = index

    def _take_the_headings(self) -> None:
        tables = self.hinted["table"]
        if len(tables) > 1 and not self.hinted["shoe"]:  # such as a table and a session at it
            self.hinted["shoe"].append(tables.pop())
        for role, indices in self.hinted.items():
            if role and role not in _HINTS and indices and self.is_open(role):
                self.found[role] = self._only(role, indices)
        if self.has_own_headings and self.is_open("winner") and self.hinted["winner"]:
            self.found["winner"] = self.hinted["winner"][0]
        # Where one side has cards, the other's heading is believed, whatever stands under it.
        for side, other in (SIDES, SIDES[::-1]):
            under = [at for at, name in enumerate(self.grid.headings) if role_of(name) == side]
            under = [at for at in under if at not in self.found.values()]
            if other in self and self.is_open(side) and len(under) == 1:
                self.found[side] = under[0]
        # A card's points stand in for the card only when its rank is not given too.
        for role in [role for role in self.found if role.endswith("_value")]:
            self.found.setdefault(role.removesuffix("_value"), self.found.pop(role))

    def _refined(self, role: str | None, column: Column) -> str | None:
        """The role that the content bears out."""
        if self.is_own:
            return role
        if role in SIDES:
            return self._under_a_side(str(role), column)
        if role == "round":
            has_shoe = "shoe" in map(role_of, self.grid.headings)
            if not has_shoe and len(column.series) > 3 and column.mostly_stays():
                return "shoe"  # some people call a shoe a game
            return role if column.share(lambda t: read_count(t) is not None) >= MOSTLY else None
        if role in ("player_total", "banker_total") and _is_tally(column):
            return None
        if role == "cards_left" and not _counts_cards(column):
            return None
        if role == "burn" and column.share(lambda text: is_cards(text, 1)) < MOSTLY:
            return None
        return role

    def _under_a_side(self, side: str, column: Column) -> str | None:
        """A heading such as "Player" may stand over ticks, totals, cards, a tally or a name."""
        if {plain(text) for text in column.sample} <= _TICKS:
            return f"{side}_mark"
        if self._sides_hold_stakes:
            return f"{STAKE_ON}{side}"
        if _is_tally(column):
            return None
        if _holds_totals(column):
            return f"{side}_total"
        if "tie_mark" in map(role_of, self.grid.headings) and column.share(str.isdigit) == 1:
            return None
        return side if self.has_own_headings or column.share(_has_a_card) >= 0.3 else None

    @cached_property
    def _sides_hold_stakes(self) -> bool:
        """Whether "Player" and "Banker" stand over amounts, seldom both in one row."""
        under = [
            column
            for side in SIDES
            for column, heading in zip(self.columns, self.grid.headings, strict=True)
            if role_of(heading) == side
        ]
        if len(under) != 2 or any(c.sample and c.share(_is_amount) < 0.9 for c in under):
            return False
        player, banker = (
            Column(c.series.head(2000)).read(_amount_or_zero, np.int64) for c in under
        )
        either, both = (player > 0) | (banker > 0), (player > 0) & (banker > 0)
        return bool(both.sum() <= 0.3 * either.sum() and max(player.max(), banker.max()) > 900)

    def _only(self, role: str, indices: list[int]) -> int:
        if role == "time":  # of a date and a time of day, the time comes last
            return indices[-1]
        if role == "round":  # of those that count rounds, the number in the shoe is the smallest
            steps = {at: (abs(np.diff(self.columns[at].numbers)) == 1).sum() for at in indices}
            counting = [at for at in indices if steps[at] * 2 >= max(steps.values())]
            return min(counting, key=lambda at: self.columns[at].numbers.max())
        first = self.columns[indices[0]].series
        if role == "table" or all(self.columns[at].series.equals(first) for at in indices[1:]):
            return indices[0]
        raise ambiguous(self.grid, role, indices)


def _holds_totals(column: Column) -> bool:
    """Some programs give the sum of the points, such as 15, and not just its last digit."""
    if column.share(lambda text: whole_number(text) in range(10)) >= MOSTLY:
        return True
    return column.share(lambda text: whole_number(text) in range(HIGHEST_SUM + 1)) > 0.9


def _is_tally(column: Column) -> bool:
    """Whether the numbers count a side's wins so far: up by one or none, afresh in each shoe."""
    if column.share(lambda text: text.strip()[:1].isdigit() and " " not in text.strip()) < 0.9:
        return False
    numbers = column.numbers[:2000]
    numbers = numbers[numbers != MISSING]
    steps = np.diff(numbers)
    counts_on = (steps == 0) | (steps == 1) | ((steps < 0) & (numbers[1:] <= 1))
    return len(steps) > 6 and numbers.max() > 1 and counts_on.mean() > 0.95


def _counts_cards(column: Column) -> bool:
    """Whether most steps are the four to six cards of a round."""
    steps = abs(np.diff(column.numbers[column.numbers != MISSING][:2000]))
    return bool(steps.any() and np.isin(steps[steps > 0], (4, 5, 6)).mean() >= 0.5)


def _is_amount(text: str) -> bool:
    """Not `9 K`, which is a hand sooner than nine thousand."""
    return read_amount(text) is not None and not (is_cards(text, 2) and text[-1] in "kK")


def _amount_or_zero(text: str) -> int:
    return read_amount(text) or 0


def _has_a_card(text: str) -> bool:
    """A date counts, since that is what a spreadsheet makes of a hand such as 3-5."""
    return is_date(text) or any(code < NO_CARD for code in read_hand(text[:LONGEST_HAND_TEXT]))


def index_of(grid: Grid, role: str, name: str) -> int:
    """The column that the user means by a heading or a number."""
    headings = [" ".join(plain(heading).split()) for heading in grid.headings]
    if (wanted := " ".join(plain(name).split())) in headings:
        return headings.index(wanted)
    if re.fullmatch("[0-9]{1,4}", name) and 1 <= int(name) <= len(headings):
        return int(name) - 1
    hint = did_you_mean(name, filter(None, headings)) if any(headings) else "Give its number."
    raise UsageError(f"{setting('column', {role: name})}: there is no such column. {hint}")


def ambiguous(grid: Grid, role: str, indices: list[int]) -> Doubt:
    titles = " and ".join(map(grid.title, indices[-4:]))
    return Doubt(
        f"{titles} could each be the {role.replace('_', ' ')}.",
        [
            Offer("column", {role: grid.choice(at)}, f"if it is {grid.title(at)}")
            for at in indices[-4:]
        ],
        otherwise="Remove all but one.",
    )
