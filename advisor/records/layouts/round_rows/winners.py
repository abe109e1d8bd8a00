"""The stated winners of a table with a row a round."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from advisor.game.rules import WINNERS
from advisor.records.containers.column import MISSING, MOSTLY, Column
from advisor.records.doubts import Doubt, Offer, ask_for_codes
from advisor.records.layouts.round_rows.roles import Roles, ambiguous
from advisor.records.notes import Step
from advisor.records.words.spellings import code_key, is_nothing, plain, read_winner, whole_number
from advisor.results import Note

Winners = NDArray[np.int8]

UNREADABLE = -2
_AGREES = 0.8
# Headings over the winners of other rounds, such as `last` or the series `r1`, `r2`.
_EARLIER = re.compile(r"(?i)prev|last|\d\s*$")
_NO_TICK = ("", "0", "0.0", "false", "n", "no", "-", "na", "nan", "null")


def plainly_stated(roles: Roles) -> Winners | None:
    """The winners, if one column gives them beyond doubt."""
    found = [roles.found["winner"]] if "winner" in roles else _candidates(roles)
    if len(found) != 1 or found[0] in roles.hinted["wager"]:
        return None
    return np.maximum(_stated_in(roles.columns[found[0]], roles.options.codes), MISSING)


def read_winners(roles: Roles, shown: Winners, notes: list[Note]) -> Winners | None:
    """`shown` is the winner by cards or totals, or MISSING: the evidence for choosing a column."""
    if roles.is_open("winner") and (index := _choose(roles, shown)) is not None:
        roles.found["winner"] = index
    if "winner" not in roles:
        return _ticked(roles)
    for winner in WINNERS:
        roles.found.pop(f"{winner}_mark", None)
    column, codes = roles["winner"], roles.options.codes
    if not codes and not roles.is_own and column.share(_is_number) >= MOSTLY:
        if not (codes := _codes_by_evidence(column, shown)):
            title = roles.grid.title(roles.found["winner"])
            raise ask_for_codes(
                title, Counter(map(code_key, column.sample.elements())), *_as_bet_result(roles)
            )
        listed = ", ".join(f"{code} {WINNERS[winner]}" for code, winner in sorted(codes.items()))
        notes.append(Step.CODES_BY_HANDS(codes=listed))
    return _stated_in(column, codes)


def _as_bet_result(roles: Roles) -> list[Offer]:
    """Beside a bet, 1 and 0 may say whether it won."""
    column = {"bet_result": roles.grid.choice(roles.found["winner"])}
    return [Offer("column", column, "if it says whether the bet won")] if "bet" in roles else []


def _stated_in(column: Column, codes: Mapping[str, int]) -> Winners:
    def read(text: str) -> int:
        if (winner := read_winner(text, codes)) is not None:
            return winner
        return MISSING if is_nothing(text) else UNREADABLE

    return column.read(read, np.int8)


def _candidates(roles: Roles) -> list[int]:
    """The free columns that hold winners. Those headed so shut out the rest."""
    free, codes = roles.free(), roles.options.codes
    named = [at for at in roles.hinted["winner"] if at in free]
    if found := [at for at in named if _share_of_winners(roles.columns[at], codes) >= 0.3]:
        return found
    codes = {} if roles.grid.has_header else codes
    found = [
        at
        for at in free
        if _share_of_winners(roles.columns[at], codes) >= MOSTLY
        and not _could_be_other_than_ties(roles, at)
    ]
    return [at for at in found if not _EARLIER.search(roles.grid.headings[at])] or found


def _share_of_winners(column: Column, codes: Mapping[str, int]) -> float:
    return column.share(lambda text: read_winner(text, codes) is not None)


def _could_be_other_than_ties(roles: Roles, index: int) -> bool:
    """Without a Banker or a Player among them, a column's T may be a ten, or true."""
    winners = {read_winner(text, roles.options.codes) for text in roles.columns[index].sample}
    return winners <= {WINNERS.index("tie"), None} and len(roles.free()) > 1


def _choose(roles: Roles, shown: Winners) -> int | None:
    candidates = _candidates(roles)
    named = [at for at in roles.hinted["winner"] if at in roles.free()]
    coded = [at for at in named if _looks_coded(roles.columns[at])]
    if coded and not set(candidates) & set(named):
        if len(coded) > 1:
            raise ambiguous(roles.grid, "winner", coded)
        return coded[0]
    stated = {at: _stated_in(roles.columns[at], roles.options.codes) for at in candidates}
    if (shown != MISSING).any():
        agreeing = [at for at in candidates if _agreement(stated[at], shown) >= _AGREES]
        candidates = agreeing or [
            at for at in candidates if at in named or not roles.grid.headings[at]
        ]
    elif len(candidates) == 1 and candidates[0] not in named:
        _refuse_a_bet(roles, candidates[0])
    if any(not np.array_equal(stated[at], stated[candidates[0]]) for at in candidates):
        raise ambiguous(roles.grid, "winner", candidates)
    return candidates[0] if candidates else None


def _refuse_a_bet(roles: Roles, index: int) -> None:
    """Sides under no telling heading are not taken for winners if there are signs of betting."""
    title, choice = roles.grid.title(index), roles.grid.choice(index)
    offers = [Offer("column", {"winner": choice}, "if it is the winner")]
    if "bet" not in roles and any(role in roles for role in ("bet_result", "payout")):
        has_ties = WINNERS.index("tie") in map(read_winner, roles.columns[index].sample)
        as_bet = Offer("column", {"bet": choice}, "if it is the side that was bet")
        offers = [as_bet, *offers] if has_ties else [as_bet]
    elif index not in roles.hinted["wager"]:
        return
    cause = f"{title} may hold what was bet and not what won."
    raise Doubt(cause, offers, otherwise='If it holds the winners, head it "winner".')


def _is_number(text: str) -> bool:
    return whole_number(text.strip().removeprefix("-")) is not None


def _looks_coded(column: Column) -> bool:
    few = len(set(map(code_key, column.sample))) <= 4
    small = column.share(lambda text: whole_number(text.strip().removeprefix("-")) in range(4))
    return few and small >= MOSTLY


def _agreement(stated: Winners, shown: Winners) -> float:
    both = (stated >= 0) & (shown != MISSING)
    return float((stated == shown)[both].mean()) if both.any() else 0.0


def _codes_by_evidence(column: Column, shown: Winners) -> dict[str, int]:
    """Empty unless each code nearly always goes with one winner."""
    keys = sorted(set(map(code_key, column.sample)))
    if len(keys) > 4:
        return {}
    place = {key: at for at, key in enumerate(keys)}
    places = column.read(lambda text: place.get(code_key(text), MISSING), np.int8)
    codes = {}
    for key, at in place.items():
        seen = np.bincount(shown[(places == at) & (shown != MISSING)], minlength=len(WINNERS))
        if seen.max() <= _AGREES * seen.sum():
            return {}
        codes[key] = int(seen.argmax())
    return codes


def _ticked(roles: Roles) -> Winners | None:
    """A score card with a column for each result, and a tick in one of them."""
    marks = [f"{winner}_mark" for winner in WINNERS]
    if "player_mark" not in roles and "banker_mark" not in roles:
        return None
    ticks = np.zeros((len(marks), len(roles.grid.cells)), dtype=bool)
    for at, role in enumerate(marks):
        if role in roles:
            ticks[at] = roles[role].read(lambda text: plain(text) not in _NO_TICK, bool)
    return np.where(ticks.sum(axis=0) == 1, ticks.argmax(axis=0), MISSING).astype(np.int8)
