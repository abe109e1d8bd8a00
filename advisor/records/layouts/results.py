"""Read the results in a table: cards, winners, totals and pair flags."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.rules import WINNERS
from advisor.records.containers.grid import MISSING, MOSTLY, UNKNOWN_WINNER, Column, nullable
from advisor.records.headings import role_of
from advisor.records.layouts.bet_logs import winners_by_bets
from advisor.records.layouts.columns import HIGHEST_SUM, Roles, ambiguous
from advisor.records.layouts.hands import read_hands
from advisor.records.notes import AmbiguousFileError, Notes
from advisor.records.schema import SIDES, WINNER_BY_TOTALS, Judged, Winners, card_columns, judge
from advisor.records.survey import ask_for_codes, unknown_words
from advisor.records.vocabulary import (
    WINNER_WORDS,
    alphanumeric,
    code_key,
    is_empty,
    plain,
    read_flag,
    read_tick,
    read_winner,
    whole_number,
)
from advisor.results import Caution

_MIN_AGREEMENT = 0.8
# Headings over the winners of other rounds, such as `last` or the series `r1`, `r2`.
_OTHER_ROUND_HEADING = re.compile(r"(?i)prev|last|\d\s*$")


def read_results(roles: Roles, notes: Notes) -> tuple[dict[str, Any], Winners]:
    """The schema's columns for cards, totals and winners, and each row's winner or MISSING."""
    columns: dict[str, Any] = {}
    shown = np.full(len(roles.grid.cells), MISSING, np.int8)
    hands = read_hands(roles, _unambiguous_winners(roles), notes)
    judged = judge(hands.cards) if hands else None
    if (totals := _read_totals(roles, judged, notes)) is not None:
        columns |= {f"{side}_total": nullable(totals[:, at]) for at, side in enumerate(SIDES)}
        known = (totals != MISSING).all(axis=1)
        shown[known] = WINNER_BY_TOTALS[totals[known, 0], totals[known, 1]]
    if hands and judged:
        columns |= card_columns(hands.cards) | hands.faults
        shown = np.where(judged.complete, judged.winner, shown)
    by_bets, how = None, Notes()
    if (shown == MISSING).all():
        by_bets = winners_by_bets(roles, how)
    winners = _read_winners(roles, shown if by_bets is None else by_bets, notes)
    if winners is None:
        winners = by_bets
        notes += how
    if winners is None:
        return columns, shown
    columns["winner"] = nullable(winners)
    if (unreadable := winners == UNKNOWN_WINNER).any():
        text = roles["winner"].mapped(lambda text: text[:200])
        columns["winner_text"] = pl.select(pl.when(pl.Series(unreadable)).then(text)).to_series()
    return columns, np.where(winners >= 0, winners, shown)


def _unambiguous_winners(roles: Roles) -> Winners | None:
    """The winners, if one column gives them beyond doubt."""
    found = [roles.found["winner"]] if "winner" in roles else _winner_candidates(roles)
    if len(found) != 1 or found[0] in roles.suggested["wager"]:
        return None
    return np.maximum(roles.columns[found[0]].winners(roles.options.codes), MISSING)


def _read_winners(roles: Roles, shown: Winners, notes: Notes) -> Winners | None:
    """The stated winners. `shown`, the winners by cards or totals, helps to choose the column."""
    if roles.is_open("winner") and (index := _choose_winner_column(roles, shown)) is not None:
        roles.found["winner"] = index
    if "winner" not in roles:
        return _ticked_winners(roles)
    for winner in WINNERS:
        roles.found.pop(f"{winner}_mark", None)
    column, codes = roles["winner"], roles.options.codes
    field = roles.grid.field_at(roles.found["winner"])
    is_coded = column.share(_is_number) >= MOSTLY or unknown_words(field)
    if is_coded and not roles.is_own and column.share_of_winners(codes) < MOSTLY:
        if not (codes := _codes_by_evidence(column, shown)):
            as_result = [field.offer("bet_result", "if it says whether the bet won")]
            raise ask_for_codes(field.title, field.values, *as_result * ("bet" in roles))
        listed = ", ".join(f"{code} {WINNERS[winner]}" for code, winner in sorted(codes.items()))
        notes.append(f"Winner codes, as the hands show: {listed}.")
        codes = {**codes, **roles.options.codes}
    winners = column.winners(codes)
    is_guess = roles.found["winner"] in roles.suggested[None] and (shown == MISSING).all()
    if is_guess and roles.grid.has_header and WINNERS.index("tie") not in winners:
        doubt = "has no tie. If it holds tips or bets, these results are wrong."
        notes.append(Caution(f"{field.title} is taken for the winners, but {doubt}"))
    return winners


def _winner_candidates(roles: Roles) -> list[int]:
    """The free columns that hold winners. If some have a winner heading, only those."""
    free, codes = roles.free(), roles.options.codes
    named = [at for at in roles.suggested["winner"] if at in free]
    if found := [at for at in named if roles.columns[at].share_of_winners(codes) >= 0.3]:
        return found
    codes = roles.options.word_codes if roles.grid.has_header else codes
    found = [at for at in free if roles.columns[at].share_of_winners(codes) >= MOSTLY]
    found = [at for at in found if not _has_only_ties(roles, at)]
    return [at for at in found if not _OTHER_ROUND_HEADING.search(roles.grid.headings[at])] or found


def _has_only_ties(roles: Roles, index: int) -> bool:
    """Whether a column has no Banker or Player. Its T may then mean a ten, or true."""
    winners = {read_winner(text, roles.options.codes) for text in roles.columns[index].sample}
    return winners <= {WINNERS.index("tie"), None} and len(roles.free()) > 1


def _choose_winner_column(roles: Roles, shown: Winners) -> int | None:
    candidates = _winner_candidates(roles)
    named = [at for at in roles.suggested["winner"] if at in roles.free()]
    coded = [at for at in named if _looks_coded(roles.columns[at])]
    if coded and not set(candidates) & set(named):
        if len(coded) > 1:
            raise ambiguous(roles.grid, "winner", coded)
        return coded[0]
    stated = {at: roles.columns[at].winners(roles.options.codes) for at in candidates}
    if (shown != MISSING).any():
        agreeing = [at for at in candidates if _agreement(stated[at], shown) >= _MIN_AGREEMENT]
        headed = (at for at in candidates if at in named or not roles.grid.headings[at])
        candidates = agreeing or list(headed)
    if any(not np.array_equal(stated[at], stated[candidates[0]]) for at in candidates):
        raise ambiguous(roles.grid, "winner", candidates)
    candidates.sort(key=roles.suggested["wager"].__contains__)
    if candidates and candidates[0] not in named and (shown == MISSING).all():
        _refuse_possible_bet(roles, candidates[0])
    return candidates[0] if candidates else None


def _refuse_possible_bet(roles: Roles, index: int) -> None:
    """Refuse to take sides without a winner heading for winners, if there are signs of bets."""
    field = roles.grid.field_at(index)
    offers = [field.offer("winner", "if it is the winner")]
    if "bet" not in roles and any(role in roles for role in ("bet_result", "payout")):
        has_ties = WINNERS.index("tie") in map(read_winner, roles.columns[index].sample)
        as_bet = field.offer("bet", "if it is the side that was bet")
        offers = [as_bet, *offers] if has_ties else [as_bet]
    elif index not in roles.suggested["wager"]:
        return
    cause = f"{field.title} may hold bets or tips, and not what won."
    raise AmbiguousFileError(cause, offers)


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
    """The meaning of each code. Empty unless each nearly always goes with one winner."""
    keys = sorted(set(map(code_key, column.sample)))
    if len(keys) > 4:
        return {}
    place = {key: at for at, key in enumerate(keys)}
    places = column.read(lambda text: place.get(code_key(text), MISSING), np.int8)
    codes = {}
    for key, at in place.items():
        seen = np.bincount(shown[(places == at) & (shown != MISSING)], minlength=len(WINNERS))
        if seen.max() <= _MIN_AGREEMENT * seen.sum():
            return {}
        codes[key] = int(seen.argmax())
    return codes


def _is_ticked(text: str) -> bool:
    """On a score card, any mark that does not say no is a tick."""
    tick = read_tick(text)
    return not is_empty(text) if tick is None else tick


def _ticked_winners(roles: Roles) -> Winners | None:
    """A score card with a column for each result, and a tick in one of them."""
    marks = [f"{winner}_mark" for winner in WINNERS]
    if "player_mark" not in roles and "banker_mark" not in roles:
        return None
    ticks = np.zeros((len(marks), len(roles.grid.cells)), dtype=bool)
    for at, role in enumerate(marks):
        if role in roles:
            ticks[at] = roles[role].read(_is_ticked, bool)
    return np.where(ticks.sum(axis=0) == 1, ticks.argmax(axis=0), MISSING).astype(np.int8)


# --- Totals

# If totals are plain sums, a third or more are above 9. A far smaller share means typos.
_FEWEST_SUMS = 0.05


def _read_totals(roles: Roles, judged: Judged | None, notes: Notes) -> NDArray[np.int8] | None:
    """Player's and Banker's for each row, or MISSING. Columns that hold none lose their role."""
    names = [f"{side}_total" for side in SIDES]
    found = {name: roles.found.pop(name) for name in names if name in roles}
    if len(found) < len(names):
        return None
    numbers = np.stack([roles.columns[at].numbers for at in found.values()], axis=1)
    given, too_high = (numbers >= 0).sum(), (numbers > HIGHEST_SUM).sum()
    sums = (numbers > 9).sum() - too_high
    is_guess = not roles.is_own and found[names[0]] not in roles.chosen
    if too_high > 0.2 * given and is_guess:  # they count something else
        return None
    most = HIGHEST_SUM if judged or sums >= _FEWEST_SUMS * given else 9
    totals = np.where((numbers >= 0) & (numbers <= most), numbers % 10, MISSING).astype(np.int8)
    if judged and is_guess:
        both = judged.legal & (totals != MISSING).all(axis=1)
        if both.sum() >= 10 and (totals == judged.totals).all(axis=1)[both].mean() < 0.6:
            notes.append("The totals are not those of the finished hands, and are left out.")
            return None
    if sums and most > 9:
        notes.append("Totals above 9 count by their last digit: 15 is 5.")
    if (typos := np.flatnonzero((numbers > most).any(axis=1))).size:
        line = roles.grid.cells["line"][int(typos[0])]
        notes.append(f"Totals above {most} count as not given, the first on line {line}.")
    roles.found |= found
    return totals


# --- Pair flags

_PAIR_ROLES = [f"{side}_pair" for side in SIDES]
_PAIR = "pairs?|对子?|對子?"
# These are not among the known headings, because PP and BP are also runs of winners.
_SHORT_HEADINGS = {"pp": "player_pair", "bp": "banker_pair"}
_PAIR_MARKS = {"pp", "bp", "pair", "playerpair", "bankerpair"}
_SIDES_NAMED = {
    plain(word): {side} for side in SIDES for word in (*WINNER_WORDS[side].split(), f"{side[0]}p")
}
_SIDES_NAMED |= {"both": set(SIDES), "pb": set(SIDES), "and": set(), "pair": set()}


def read_pair_flags(roles: Roles) -> dict[str, pl.Series]:
    """The schema's columns: from one for each side, or one that says who had a pair."""
    flags = {}
    for role in _PAIR_ROLES:
        at = _pair_column(roles, role)
        if at is not None and (role in roles or _holds_pair_flags(roles.columns[at])):
            roles.found[role] = at
            flags[role] = _pair_flags(roles.columns[at], blank_is_no=not roles.is_own)
    are_filled = flags and all(roles[role].sample for role in flags)
    if are_filled or any(column.any() for column in flags.values()):
        return flags
    for role in flags:  # wholly empty columns were never filled in
        del roles.found[role]
    if (at := _pair_column(roles, "pair")) is None:
        return {}
    column = roles.columns[at]
    if "pair" not in roles and column.share(_sides_with_pair) < 0.9:
        return {}
    roles.found["pair"] = at
    paired = column.read(lambda text: _sides_with_pair(text) or [MISSING] * 2, np.int8)
    return {role: nullable(paired[:, at]).cast(pl.Boolean) for at, role in enumerate(_PAIR_ROLES)}


def _pair_column(roles: Roles, role: str) -> int | None:
    if not roles.is_open(role):
        return roles.found.get(role)
    meant = (_SHORT_HEADINGS.get(plain(name)) or role_of(name) for name in roles.grid.headings)
    named = [at for at, meaning in enumerate(meant) if meaning == role]
    return named[0] if len(named) == 1 and named[0] not in roles.found.values() else None


def _read_pair_flag(text: str) -> bool | None:
    return True if alphanumeric(text) in _PAIR_MARKS else read_tick(text)


def _holds_pair_flags(column: Column) -> bool:
    """Whether a column holds flags, and not a running count of pairs, which goes above 1."""
    return not column.sample or column.share(lambda text: _read_pair_flag(text) is not None) > 0.95


def _pair_flags(column: Column, *, blank_is_no: bool) -> pl.Series:
    """A blank cell means no pair only if no other cell in the column says no."""
    blank_is_no = blank_is_no and all(_read_pair_flag(text) is not False for text in column.sample)

    def read(text: str) -> int:
        if (flag := _read_pair_flag(text)) is not None:
            return flag
        return 0 if blank_is_no and is_empty(text) else MISSING

    return nullable(column.read(read, np.int8)).cast(pl.Boolean)


def _sides_with_pair(text: str) -> list[bool]:
    """Whether Player and Banker have a pair. Empty if the text does not say."""
    bare = re.sub(_PAIR, " ", plain(text))
    says_no = alphanumeric(bare) in ("none", "neither") or read_flag(alphanumeric(bare)) is False
    if is_empty(text) or says_no:
        return [False, False]
    named = [_SIDES_NAMED.get(word) for word in re.findall(r"[^\W_]+", bare)]
    sides = set().union(*filter(None, named))
    return [side in sides for side in SIDES] if named and None not in named else []
