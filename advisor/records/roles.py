"""Which column is which: by the user's word, then by heading, then by content."""

import re
from collections import defaultdict

from advisor.errors import UsageError, did_you_mean
from advisor.game.cards import NO_CARD
from advisor.records.cells import Column
from advisor.records.grid import Grid
from advisor.records.headings import role_of
from advisor.records.options import AmbiguousFileError, ReadOptions
from advisor.records.spellings import plain, read_card, read_hand, read_winner, whole_number

MOSTLY = 0.6
_MARKS = {"0", "1", "true", "false", "y", "yes", "n", "no", "o", "✓", "✔", "●", "b", "p", "t"}


def is_hand(text: str) -> bool:
    codes = read_hand(text[:200])
    return 2 <= len(codes) <= 4 and max(codes) < NO_CARD


def is_total(text: str) -> bool:
    return whole_number(text) in range(10)


class Roles:
    """`found` maps a role to a column's index."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.options = grid, options
        self.columns = [Column(grid.column(index)) for index in range(len(grid.headings))]
        self.found: dict[str, int] = {}
        for role, name in options.columns.items():
            if name.lower() != "none":
                self.found[role] = self._index_of(role, name)
        self.hinted: defaultdict[str | None, list[int]] = defaultdict(list)
        for index, heading in enumerate(grid.headings):
            if index not in self.found.values() and self.columns[index].series.count():
                self.hinted[self._refined(role_of(heading), self.columns[index])].append(index)
        for role, indices in list(self.hinted.items()):
            if role not in (None, "winner", "wager", "counter", *options.columns):
                self.found[str(role)] = self._only(str(role), indices)
        for role in [role for role in self.found if role.endswith("_value")]:
            self.found.setdefault(role.removesuffix("_value"), self.found.pop(role))

    def __contains__(self, role: str) -> bool:
        return role in self.found

    def __getitem__(self, role: str) -> Column:
        return self.columns[self.found[role]]

    def free(self) -> list[int]:
        """Columns that hold something and have no role yet."""
        taken = self.found.values()
        return [at for at, column in enumerate(self.columns) if at not in taken and column.sample]

    def free_of_cards(self) -> list[int]:
        return [
            at
            for at in self.free()
            if self.columns[at].share(lambda t: read_card(t) < NO_CARD) > 0.9
        ]

    def free_of_winners(self) -> list[int]:
        codes = self.options.codes
        named, any_named = self.hinted["winner"], any(self.grid.headings)
        return [
            at
            for at in self.free()
            if self.columns[at].share(
                lambda text, at=at: (
                    read_winner(text, codes if at in named or not any_named else None) is not None
                )  # type: ignore[misc]
            )
            >= (0.3 if at in named else MOSTLY)
        ]

    def _index_of(self, role: str, name: str) -> int:
        headings = [" ".join(plain(heading).split()) for heading in self.grid.headings]
        if plain(name) in headings:
            return headings.index(plain(name))
        if re.fullmatch("[0-9]{1,4}", name) and 1 <= int(name) <= len(headings):
            return int(name) - 1
        hint = did_you_mean(name, filter(None, headings)) if any(headings) else "Give its number."
        raise UsageError(f"--column {role}={name}: there is no such column. {hint}")

    def _refined(self, role: str | None, column: Column) -> str | None:
        """A heading such as "Player" may stand over cards, totals, ticks or someone's name."""
        if role in ("player", "banker"):
            ticks = {plain(text) for text in column.sample}
            if ticks <= _MARKS and "tie_mark" in map(role_of, self.grid.headings):
                return f"{role}_mark"
            if column.share(is_total) >= MOSTLY:
                return f"{role}_total"
            return (
                role
                if column.share(lambda text: min(read_hand(text[:200]), default=NO_CARD) < NO_CARD)
                >= 0.3
                else None
            )
        if (
            role == "round"
            and column.share(lambda text: whole_number(text.strip().lstrip("#")) is not None)
            < MOSTLY
        ):
            return None
        if (
            role == "burn"
            and column.share(lambda text: max(read_hand(text), default=0) < NO_CARD) < MOSTLY
        ):
            return None
        return role

    def _only(self, role: str, indices: list[int]) -> int:
        first = self.columns[indices[0]].series
        if role in ("time", "table") or all(
            self.columns[at].series.equals(first) for at in indices
        ):
            return indices[-1] if role == "time" else indices[0]
        if role == "round":  # of a round's id and its number in the shoe, the number is the smaller
            return min(indices, key=lambda at: self.columns[at].numbers().max())
        raise self.ambiguous(role, indices)

    def ambiguous(self, role: str, indices: list[int]) -> AmbiguousFileError:
        titles = " and ".join(map(self.grid.title, indices[:4]))
        return AmbiguousFileError(
            f"{titles} could each be the {role.replace('_', ' ')}. "
            f"Choose with --column {role}=NAME, or by number, as in --column {role}={indices[0] + 1}."
        )
