"""Assign a role to each column: by the user's choice, then by heading, then by content."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np

from advisor.errors import UsageError, did_you_mean
from advisor.records.amounts import read_amount
from advisor.records.containers.grid import MISSING, MOSTLY, Column, Grid
from advisor.records.headings import role_of
from advisor.records.notes import AmbiguousFileError
from advisor.records.options import NO_COLUMN, ReadOptions
from advisor.records.schema import OWN_COLUMNS, SIDES, STAKE_ON
from advisor.records.vocabulary import (
    is_cards,
    name_key,
    read_count,
    read_flag,
    read_tick,
    whole_number,
)
from advisor.settings import setting
from advisor.text import listed

# Headings that only suggest a role. The content decides.
_WEAK_ROLES = (None, "winner", "wager", "counter", "decks", "pair", "player_pair", "banker_pair")
CARD_ROLES = (*SIDES, *(side[0] + place for side in SIDES for place in "1234"))
# The most that three cards add up to, if a ten counts as 10.
HIGHEST_SUM = 30
# A column of only 1 and 0 with this many ones holds flags, and not aces and tens.
_ACES_BEYOND_CHANCE = 3


class Roles:
    """`found` maps each role to a column index. `suggested` lists the columns for each role."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.options, self.columns = grid, options, grid.columns
        # The project's own format is taken literally, and needs no evidence.
        self.is_own = tuple(grid.headings[: len(OWN_COLUMNS)]) == OWN_COLUMNS
        self.has_own_headings = tuple(grid.headings[:5]) == OWN_COLUMNS[:5]
        self.found: dict[str, int] = {}
        self.suggested: defaultdict[str | None, list[int]] = defaultdict(list)
        self._assign_chosen()
        self.chosen = set(self.found.values())
        for at, (heading, column) in enumerate(zip(grid.headings, self.columns, strict=True)):
            if at not in self.chosen and column.series.count():
                self.suggested[self._confirmed_role(role_of(heading), column)].append(at)
        self._assign_by_heading()

    def __contains__(self, role: str) -> bool:
        return role in self.found

    def __getitem__(self, role: str) -> Column:
        return self.columns[self.found[role]]

    def free(self) -> list[int]:
        """The columns that are not empty and have no role yet."""
        taken = self.found.values()
        return [at for at, column in enumerate(self.columns) if at not in taken and column.sample]

    def is_open(self, role: str) -> bool:
        """Whether the role has no column yet, and the user has not said that it has none."""
        return role not in self.found and role not in self.options.columns

    @property
    def has_results(self) -> bool:
        """Whether a column gives the results. If not, they can only follow from the bets."""
        return bool(self.found.keys() & {"winner", "player", "p1", "player_total", "player_mark"})

    @property
    def has_stakes(self) -> bool:
        return any(role == "bet" or role.startswith(STAKE_ON) for role in self.found)

    def card_lists(self, fewest: int, most: int) -> list[int]:
        """The columns without a role whose cells each list this many cards."""

        def is_list(text: str) -> bool:
            return not text.strip().isdigit() and is_cards(text, fewest, most)

        unnamed = [at for at in self.free() if at in self.suggested[None]]
        return [at for at in unnamed if self.columns[at].share(is_list) >= MOSTLY]

    def find_counters(self) -> None:
        """Find unlabelled round and shoe columns: one counts up, and one rarely changes."""
        unnamed = [at for at in self.free() if not self.grid.headings[at]]
        results = [at for role, at in self.found.items() if role in ("winner", "player", "p1")]
        leading = [at for at in unnamed if at < min(results, default=0)]
        for index in self.suggested["counter"] if self.grid.has_header else leading[:4]:
            column = self.columns[index]
            if self.is_open("shoe") and column.looks_like_shoe_ids():
                self.found["shoe"] = index
            elif self.is_open("round") and column.looks_like_counter():
                self.found["round"] = index

    def describe(self) -> str:
        used = {index: role for role, index in self.found.items() if not re.match(r"card\d", role)}
        parts = []
        for index in sorted(used):
            name, title = used[index].replace("_", " "), self.grid.title(index)
            is_plain = title.lower().replace("_", " ") == repr(name)
            parts.append(name if is_plain else f"{name} = {title}")
        unused = list(map(self.grid.title, self.unused()))
        rest = f" Not used: {listed(unused, most=8)}." if unused else ""
        return f"A row a round: {', '.join(parts)}.{rest}"

    def unused(self) -> list[int]:
        return [at for at in self.free() if at not in self.suggested["decks"]]

    def _assign_chosen(self) -> None:
        for role, name in self.options.columns.items():
            if name != NO_COLUMN:
                index = index_of(self.grid, role, name)
                is_total = role in SIDES and _holds_totals(self.columns[index])
                self.found[f"{role}_total" if is_total else role] = index

    def _assign_by_heading(self) -> None:
        tables = self.suggested["table"]
        if len(tables) > 1 and not self.suggested["shoe"]:  # such as a table and a session at it
            self.suggested["shoe"].append(tables.pop())
        for role, indices in self.suggested.items():
            if re.fullmatch(r"[pb]\d(_value)?|card\d", role or ""):
                indices = self._single_cards(str(role), indices)
            if role and role not in _WEAK_ROLES and indices and self.is_open(role):
                self.found[role] = self._choose_among(role, indices)
        if self.has_own_headings and self.is_open("winner") and self.suggested["winner"]:
            self.found["winner"] = self.suggested["winner"][0]
        # If one side has cards, the other side's heading is trusted whatever its cells hold.
        for side, other in (SIDES, SIDES[::-1]):
            under = [at for at in self.grid.headed(side) if at not in self.found.values()]
            if other in self and self.is_open(side) and len(under) == 1:
                self.found[side] = under[0]
        # A card's points stand in for the card only when its rank is not given too.
        for role in [role for role in self.found if role.endswith("_value")]:
            self.found.setdefault(role.removesuffix("_value"), self.found.pop(role))

    def _single_cards(self, role: str, indices: list[int]) -> list[int]:
        """The columns for one card, without flags, which only say whether it was drawn."""
        if any(side[0] == role[0] and self.options.named(side) for side in SIDES):
            return []  # the user has named the whole hand
        fewest = 0 if len(indices) > 1 else _ACES_BEYOND_CHANCE

        def are_flags(column: Column) -> bool:
            yes = sum(n for text, n in column.sample.items() if read_flag(text))
            return column.holds_flags and "T" not in column.sample and yes >= fewest

        return [at for at in indices if not are_flags(self.columns[at])]

    def _confirmed_role(self, role: str | None, column: Column) -> str | None:
        """The role that a heading suggests, corrected or rejected by the column's cells."""
        if self.is_own:
            return role
        if role in SIDES:
            return self._role_under_side(str(role), column)
        if role == "round":
            has_shoe = self.grid.headed("shoe")
            if not has_shoe and len(column.series) > 3 and column.looks_like_shoe_ids():
                return "shoe"  # some people call a shoe a game
            return role if column.share(lambda t: read_count(t) is not None) >= MOSTLY else None
        if role in ("player_total", "banker_total") and _is_tally(column):
            return None
        if role in ("player_mark", "banker_mark") and column.numbers.min() > 1:
            return None  # a count of wins in every row, and no tick
        if role == "cards_left" and not _counts_cards(column):
            return None
        if role == "burn" and column.share(lambda text: is_cards(text, 1)) < MOSTLY:
            return None
        return role

    def _role_under_side(self, side: str, column: Column) -> str | None:
        """A heading such as "Player" may stand over ticks, totals, cards, a tally or a name."""
        if all(read_tick(text) is not None for text in column.sample):
            return f"{side}_mark"
        if self._sides_hold_stakes:
            return f"{STAKE_ON}{side}"
        if _is_tally(column):
            return None
        if _holds_totals(column):
            return f"{side}_total"
        if self.grid.headed("tie_mark") and column.share(str.isdigit) == 1:
            return None
        return side if self.has_own_headings or column.has_cards else None

    @cached_property
    def _sides_hold_stakes(self) -> bool:
        """Whether "Player" and "Banker" stand over amounts, seldom both in one row."""
        under = [self.columns[at] for side in SIDES for at in self.grid.headed(side)]
        if len(under) != 2 or any(c.sample and c.share(_is_amount) < 0.9 for c in under):
            return False
        player, banker = (column.first_amounts for column in under)
        either, both = (player > 0) | (banker > 0), (player > 0) & (banker > 0)
        return bool(both.sum() <= 0.3 * either.sum() and max(player.max(), banker.max()) > 900)

    def _choose_among(self, role: str, indices: list[int]) -> int:
        if role == "time":  # given a date and a time, the time is the later column
            return indices[-1]
        if role == "round":  # of several round counters, the in-shoe one is smallest
            steps = {at: (abs(np.diff(self.columns[at].numbers)) == 1).sum() for at in indices}
            counting = [at for at in indices if steps[at] * 2 >= max(steps.values())]
            return min(counting, key=lambda at: self.columns[at].numbers.max())
        first = self.columns[indices[0]].series
        if role == "table" or all(self.columns[at].series.equals(first) for at in indices[1:]):
            return indices[0]
        raise ambiguous(self.grid, role, indices)


def _holds_totals(column: Column) -> bool:
    """Whether a column holds totals. Some programs write the full sum, such as 15 for 5."""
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
    """Whether the text is an amount. `9 K` is more likely a hand than nine thousand."""
    return read_amount(text) is not None and not (is_cards(text, 2) and text[-1] in "kK")


def index_of(grid: Grid, role: str, name: str) -> int:
    """The column that the user means by a heading or a number."""
    headings = list(map(name_key, grid.headings))
    for spelling, known in ((name, grid.headings), (name_key(name), headings)):
        if spelling in known:
            return known.index(spelling)
    if re.fullmatch("[0-9]{1,4}", name) and 1 <= int(name) <= len(headings):
        return int(name) - 1
    hint = did_you_mean(name, filter(None, headings)) if any(headings) else "Give its number."
    raise UsageError(f"{setting('column', {role: name})}: there is no such column. {hint}")


def ambiguous(grid: Grid, role: str, indices: list[int]) -> AmbiguousFileError:
    fields = [grid.field_at(at) for at in indices[-4:]]
    offered = [field for field in fields if not (role == "winner" and field.is_forecast)]
    cause = f"{listed(field.title for field in fields)} could each be the {role.replace('_', ' ')}."
    return AmbiguousFileError(cause, [field.offer(role) for field in offered or fields])
