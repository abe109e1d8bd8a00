"""The stated winners of a table with a row a round."""

import numpy as np
from numpy.typing import NDArray

from advisor.game.rules import WINNERS
from advisor.records.cells import MISSING, Column
from advisor.records.options import AmbiguousFileError
from advisor.records.roles import MOSTLY, Roles
from advisor.records.spellings import code_key, is_nothing, plain, read_winner, whole_number

Winners = NDArray[np.int8]

UNREADABLE = -2
_AGREES = 0.8


def ask_for_codes(where: str, codes: set[str]) -> AmbiguousFileError:
    listed = sorted(codes)[:6]
    example = ",".join(
        f"{code}={name}" for code, name in zip(listed, ("player", "banker", "tie"), strict=False)
    )
    return AmbiguousFileError(
        f"{where} gives winners as the codes {', '.join(listed)}, and files differ in what those "
        f"mean. Say it with --codes, as in --codes {example}."
    )


def stated_in(column: Column, codes: dict[str, int] | None) -> Winners:
    def read(text: str) -> int:
        winner = read_winner(text, codes)
        return winner if winner is not None else MISSING if is_nothing(text) else UNREADABLE

    return column.read(read, np.int8)


def plainly_stated(roles: Roles) -> Winners | None:
    """The winners, if one column gives them beyond doubt."""
    found = [roles.found["winner"]] if "winner" in roles else roles.free_of_winners()
    if len(found) != 1 or found[0] in roles.hinted["wager"]:
        return None
    return np.maximum(stated_in(roles.columns[found[0]], dict(roles.options.codes)), MISSING)


def read_winners(roles: Roles, shown: Winners, notes: list[str]) -> Winners | None:
    """`shown` is the winner by cards or totals, or MISSING: the evidence for choosing a column."""
    codes = dict(roles.options.codes)
    if (
        "winner" not in roles.options.columns
        and (index := _choose(roles, shown, codes)) is not None
    ):
        roles.found["winner"] = index
    if "winner" not in roles:
        return _ticked(roles)
    column = roles["winner"]
    if (
        not codes
        and column.share(lambda text: whole_number(text.lstrip("-")) is not None) >= MOSTLY
    ):
        codes = _codes_by_evidence(column, shown)
        if not codes:
            raise ask_for_codes(
                roles.grid.title(roles.found["winner"]), set(map(code_key, column.sample))
            )
        listed = ", ".join(f"{code} {WINNERS[winner]}" for code, winner in sorted(codes.items()))
        notes.append(f"Winner codes, as the cards show: {listed}.")
    return stated_in(column, codes)


def _choose(roles: Roles, shown: Winners, codes: dict[str, int]) -> int | None:
    candidates, named = roles.free_of_winners(), roles.hinted["winner"]
    if any(at in named for at in candidates):
        candidates = [at for at in candidates if at in named]
    elif numeric := [at for at in named if _looks_coded(roles.columns[at])]:
        if len(numeric) > 1:
            raise roles.ambiguous("winner", numeric)
        return numeric[0]
    stated = {at: stated_in(roles.columns[at], codes) for at in candidates}
    if (shown != MISSING).any():
        agreeing = [at for at in candidates if _agreement(stated[at], shown) >= _AGREES]
        candidates = agreeing or [at for at in candidates if at not in roles.hinted["wager"]]
    elif len(candidates) == 1 and candidates[0] in roles.hinted["wager"]:
        raise AmbiguousFileError(
            f"{roles.grid.title(candidates[0])} may hold what was bet and not what won. "
            f"If it is the winner, say so with --column winner={candidates[0] + 1}."
        )
    if any(not np.array_equal(stated[at], stated[candidates[0]]) for at in candidates):
        raise roles.ambiguous("winner", candidates)
    return candidates[0] if candidates else None


def _looks_coded(column: Column) -> bool:
    few = len(set(map(code_key, column.sample))) <= 4
    return few and column.share(lambda text: whole_number(text.lstrip("-")) in range(4)) >= MOSTLY


def _agreement(stated: Winners, shown: Winners) -> float:
    both = (stated >= 0) & (shown != MISSING)
    return float((stated == shown)[both].mean()) if both.any() else 0.0


def _codes_by_evidence(column: Column, shown: Winners) -> dict[str, int]:
    codes = {}
    for code in set(map(code_key, column.sample)):
        rows = column.read(lambda text, code=code: code_key(text) == code, bool)  # type: ignore[misc]
        seen = np.bincount(shown[rows & (shown != MISSING)], minlength=3)
        if seen.max() <= _AGREES * seen.sum() or len(codes) > 3:
            return {}
        codes[code] = int(seen.argmax())
    return codes


def _ticked(roles: Roles) -> Winners | None:
    """A score card with a column for each result, and a tick in one of them."""
    if "player_mark" not in roles or "banker_mark" not in roles:
        return None
    blank = ("", "0", "0.0", "false", "n", "no", "-", "na")
    rows = len(roles["player_mark"].series)
    ticks = np.array(
        [
            roles[role].read(lambda text: plain(text) not in blank, bool)
            if role in roles
            else np.zeros(rows, bool)
            for role in (f"{winner}_mark" for winner in WINNERS)
        ]
    )
    return np.where(ticks.sum(axis=0) == 1, ticks.argmax(axis=0), MISSING).astype(np.int8)
