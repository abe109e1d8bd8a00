"""Which columns of a table are about stakes. The content must bear each heading out."""

import re
from collections.abc import Callable

from advisor.records.containers.column import MOSTLY, Column
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.notes import StakesNotRead
from advisor.records.stakes import StatedResult
from advisor.records.words.amounts import read_amount
from advisor.records.words.column_roles import FORECAST, role_of
from advisor.records.words.spellings import plain, read_flag, read_winner, squeezed
from advisor.records.words.stake_words import (
    STAKE_ON,
    bet_in_heading,
    is_no_bet,
    read_bet,
    read_result,
    split_stake,
    stake_roles_of,
)
from advisor.results import Note

Test = Callable[[Column], bool]


def find_stake_columns(roles: Roles, notes: list[Note]) -> None:
    """Adds to `roles.found`. This comes first, so that no side that was bet passes for a winner."""
    if roles.is_own:
        _take_own(roles)
        return
    if _has_a_column_a_bet(roles):
        _take_bare_names(roles)
    _take(roles, "bet_result", _holds_flags)
    _take_results_by_content(roles)
    sides = _best(roles, "bet", lambda column: _holds_bets(column, roles))
    if not sides and roles.is_open("bet") and "bet_result" in roles:
        sides = _forecasts(roles)
    if sides or "bet" in roles:
        _take_sides_and_amounts(roles, sides, notes)
    if "stake" not in roles:
        _take_a_column_a_bet(roles)
    has_stakes = "bet" in roles or _has_a_column_a_bet(roles)
    if has_stakes or _best(roles, "stake", _holds_amounts):
        _take(roles, "payout", _holds_payouts)
    if has_stakes:
        _take(roles, "balance", _holds_amounts)
        # The one who exported the log may be named on every row too.
        if names := _best(roles, "bettor", lambda column: column.share(_is_name) >= MOSTLY):
            roles.found["bettor"] = max(names, key=lambda at: len(roles.columns[at].sample))


def _take_sides_and_amounts(roles: Roles, sides: list[int], notes: list[Note]) -> None:
    """Sides with no amount and no result beside them may yet be the winners."""
    amounts = _best(roles, "stake", _holds_amounts)
    in_one_cell = (roles.columns[at].share(lambda text: split_stake(text)[1]) for at in sides)
    has_amounts = amounts or "stake" in roles or max(in_one_cell, default=0) >= MOSTLY
    if not has_amounts and not _says_how_bets_ended(roles):
        return
    for role, found in (("bet", sides), ("stake", amounts)):
        if len(found) == 1:
            roles.found[role] = found[0]
        elif found:
            titles = " and ".join(map(roles.grid.title, found))
            cause = f"{titles} could each be the {role}"
            notes.append(StakesNotRead(cause, _remedies(roles, role, found)))


def half_of_a_stake(roles: Roles) -> StakesNotRead | None:
    """For a table with sides but no amounts, or the reverse, once the other roles are taken."""
    if "bet" in roles:
        unnamed = [
            at
            for at in roles.free()
            if not roles.grid.headings[at] or not role_of(roles.grid.headings[at])
        ]
        found = [at for at in unnamed if _holds_amounts(roles.columns[at])]
        return StakesNotRead(
            "no heading says where their amounts are", _remedies(roles, "stake", found)
        )
    if "stake" in roles or _best(roles, "stake", _holds_amounts):
        found = [at for at in roles.free() if _holds_bets(roles.columns[at], roles)]
        return StakesNotRead("no heading says what they were on", _remedies(roles, "bet", found))
    return None


def _take_own(roles: Roles) -> None:
    for at, heading in enumerate(roles.grid.headings):
        is_ours = heading in ("bettor", "payout", "balance", "bet_result")
        if (is_ours or heading.startswith(STAKE_ON)) and roles.is_open(heading):
            roles.found[heading] = at


def _has_a_column_a_bet(roles: Roles) -> bool:
    return any(role.startswith(STAKE_ON) for role in roles.found)


def _says_how_bets_ended(roles: Roles) -> bool:
    return (
        "bet_result" in roles or "payout" in roles or bool(_best(roles, "payout", _holds_payouts))
    )


def _best(roles: Roles, role: str, fits: Test) -> list[int]:
    """The free columns with the most telling heading for this role. Copies count once."""
    if not roles.is_open(role):
        return []
    ranks = {
        at: rank
        for at in roles.free()
        if (rank := stake_roles_of(roles.grid.headings[at]).get(role)) is not None
        if fits(roles.columns[at])
    }
    best = [at for at in ranks if ranks[at] == min(ranks.values())]
    first = roles.columns[best[0]].series if best else None
    return [at for at in best if at == best[0] or not roles.columns[at].series.equals(first)]  # type: ignore[arg-type]


def _take(roles: Roles, role: str, fits: Test) -> None:
    if found := _best(roles, role, fits):
        roles.found[role] = found[0]


def _remedies(roles: Roles, role: str, found: list[int]) -> tuple[str, ...]:
    return tuple(f"--column {role}={roles.grid.choice(at)}" for at in found[:4])


def _take_results_by_content(roles: Roles) -> None:
    """WIN and LOSE speak for themselves, whatever stands over them."""
    for at in roles.free() if roles.is_open("bet_result") else []:
        column, heading = roles.columns[at], roles.grid.headings[at]
        said = set(map(read_result, column.sample))
        is_expected = at in roles.hinted["winner"] or "bet_result" in stake_roles_of(heading)
        is_telling = StatedResult.LOST in said or (is_expected and StatedResult.WON in said)
        if is_telling and column.share(_is_result) >= MOSTLY:
            roles.found["bet_result"] = at
            return


def _forecasts(roles: Roles) -> list[int]:
    """Beside how it ended, a prediction is a bet without money."""
    named = [at for at in roles.free() if re.search(FORECAST, plain(roles.grid.headings[at]))]
    return [at for at in named if _holds_bets(roles.columns[at], roles)]


def _take_a_column_a_bet(roles: Roles) -> None:
    for at in roles.free():
        heading = roles.grid.headings[at]
        bet = bet_in_heading(heading, roles.options.bets)
        if roles.has_own_headings and heading.startswith(STAKE_ON) and not stake_roles_of(heading):
            bet = bet or heading.removeprefix(STAKE_ON)  # perhaps of a table that is named later
        if bet and roles.is_open(STAKE_ON + bet) and _holds_amounts(roles.columns[at]):
            roles.found[STAKE_ON + bet] = at


def _take_bare_names(roles: Roles) -> None:
    """Where "Player" and "Banker" stand over stakes, so does "Tie"."""
    if not any(roles.hinted[STAKE_ON + side] for side in ("player", "banker")):
        return
    for at in (*roles.free(), *([roles.found["tie_mark"]] if "tie_mark" in roles else [])):
        bet, column = read_bet(roles.grid.headings[at], roles.options.bets, {}), roles.columns[at]
        are_flags = column.share(lambda text: read_flag(text) is not None) == 1
        if bet and roles.is_open(STAKE_ON + bet) and _holds_amounts(column) and not are_flags:
            roles.found = {role: other for role, other in roles.found.items() if other != at}
            roles.found[STAKE_ON + bet] = at


def _holds_bets(column: Column, roles: Roles) -> bool:
    def is_bet(text: str) -> bool:
        name = split_stake(text)[0]
        return any(read_bet(each, roles.options.bets, roles.options.codes) for each in (text, name))

    named = column.share(is_bet)
    return named > 0 and named >= 0.5 * (1 - column.share(is_no_bet))


def _holds_amounts(column: Column) -> bool:
    return column.share(lambda text: read_amount(text) is not None or is_no_bet(text)) >= MOSTLY


def _holds_payouts(column: Column) -> bool:
    """Under "Result", 0, 1 and 2 are more likely the codes of winners."""
    codes = {"0", "1", "2", "3", "10", "00", "20"}
    is_coded = all(
        squeezed(text) in codes and abs(read_amount(text) or 0) <= 300 for text in column.sample
    )
    return _holds_amounts(column) and not is_coded


def _holds_flags(column: Column) -> bool:
    return column.share(lambda text: read_flag(text) is not None) == 1


def _is_result(text: str) -> bool:
    return read_result(text) != StatedResult.NOT_STATED or is_no_bet(text)


def _is_name(text: str) -> bool:
    return len(text) < 2 or read_winner(text) is None or any(map(str.isdigit, text))
