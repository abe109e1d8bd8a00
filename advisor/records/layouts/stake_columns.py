"""Find a table's columns about stakes, and point out any cards or money that go unread."""

import re
from collections.abc import Iterator

import numpy as np

from advisor.game.rules import WINNERS
from advisor.records.amounts import read_amount
from advisor.records.containers.grid import MISSING, MOSTLY, Grid
from advisor.records.headings import (
    bet_in_heading,
    bet_of_name,
    is_no_bet,
    read_bet,
    read_result,
    role_of,
    split_stake,
    stake_roles_of,
    words_of,
)
from advisor.records.layouts.columns import CARD_ROLES, Roles
from advisor.records.notes import MissingStakes, Notes, Offer, with_offers
from advisor.records.options import NO_COLUMN
from advisor.records.schema import SIDES, STAKE_ON, Winners
from advisor.records.stakes import StatedResult
from advisor.records.survey import code_offers, unknown_words
from advisor.records.vocabulary import alphanumeric, code_key, is_cards, is_winner
from advisor.results import Caution


def find_stake_columns(roles: Roles) -> None:
    """Add the stake columns to `roles`. Run first, so that no bet is taken for a winner."""
    if roles.is_own:
        for at, heading in enumerate(roles.grid.headings):
            is_ours = heading in ("bettor", "payout", "balance", "bet_result")
            if (is_ours or heading.startswith(STAKE_ON)) and roles.is_open(heading):
                roles.found[heading] = at
        return
    _assign_bare_bet_names(roles)
    _assign(roles, "bet_result", _best_columns(roles, "bet_result") or _result_columns(roles))
    _assign_sides_and_amounts(roles)
    if "stake" not in roles:
        _assign_column_per_bet(roles)
    if roles.has_stakes or _best_columns(roles, "stake"):
        _assign(roles, "payout", _best_columns(roles, "payout"))
    if roles.has_stakes:
        _assign(roles, "balance", _best_columns(roles, "balance"))
        # Every row may also name whoever exported the log, so take the most varied column.
        names = _best_columns(roles, "bettor")
        _assign(roles, "bettor", sorted(names, key=lambda at: -len(roles.columns[at].sample)))


def _assign(roles: Roles, role: str, candidates: list[int]) -> None:
    if candidates and roles.is_open(role):
        roles.found[role] = candidates[0]


def _assign_sides_and_amounts(roles: Roles) -> None:
    """Assign the bet and stake columns. Sides with no amount or result may be the winners."""
    sides, amounts = _best_columns(roles, "bet"), _best_columns(roles, "stake")
    if not sides and roles.is_open("bet") and "bet_result" in roles:
        # Next to a result, a prediction is a bet without an amount.
        forecasts = (at for at in roles.free() if roles.grid.field_at(at).is_forecast)
        sides = [at for at in forecasts if _fits(roles, "bet", at)]
    in_one_cell = (roles.columns[at].share(lambda text: split_stake(text)[1]) for at in sides)
    has_amounts = amounts or "stake" in roles or max(in_one_cell, default=0) >= MOSTLY
    has_endings = "bet_result" in roles or "payout" in roles or _best_columns(roles, "payout")
    if (sides or "bet" in roles) and (has_amounts or has_endings):
        for role, found in (("bet", sides), ("stake", amounts)):
            _assign(roles, role, found if len(found) == 1 else [])


def _best_columns(roles: Roles, role: str) -> list[int]:
    """The free columns whose heading best matches this role. Identical columns count once."""
    ranks = {
        at: rank
        for at in (roles.free() if roles.is_open(role) else ())
        if (rank := stake_roles_of(roles.grid.headings[at]).get(role)) is not None
        if _fits(roles, role, at)
    }
    best = [at for at in ranks if ranks[at] == min(ranks.values())]
    cells = [roles.columns[at].series for at in best]
    return best[:1] + [at for at, own in zip(best, cells, strict=True) if not own.equals(cells[0])]


def _fits(roles: Roles, role: str, index: int) -> bool:
    """Whether a column's cells suit a role. A heading counts only if they do."""
    column = roles.columns[index]
    if role == "bet":
        named = column.share(lambda text: read_bet(text, roles.options.bets, roles.options.codes))
        return named > 0 and named >= 0.5 * (1 - column.share(is_no_bet))
    if role == "bet_result":
        return column.holds_flags
    if role == "bettor":
        return column.share(_is_bettor_name) >= MOSTLY
    if role == "payout" and (all(map(_is_code, column.sample)) or _is_one_sides(roles.grid, index)):
        return False
    return column.share(lambda text: read_amount(text) is not None or is_no_bet(text)) >= MOSTLY


def _is_code(text: str) -> bool:
    """Under "Result", 0, 1 and 2 are more likely the codes of winners than payouts."""
    is_small = abs(read_amount(text) or 0) <= 300
    return is_small and alphanumeric(text) in ("0", "1", "2", "3", "00", "10", "20")


def _is_one_sides(grid: Grid, index: int) -> bool:
    """Whether "player" in a heading means the side, since another heading has "banker" there."""
    names = list(map(alphanumeric, grid.headings))
    return "player" in names[index] and names[index].replace("player", "banker") in names


def _is_bettor_name(text: str) -> bool:
    return len(text) < 2 or not is_winner(text) or any(map(str.isdigit, text))


def _result_columns(roles: Roles) -> list[int]:
    """The columns of WIN and LOSE, whatever their headings."""

    def holds_results(at: int) -> bool:
        column, heading = roles.columns[at], roles.grid.headings[at]
        said = {read_result(t) for t in column.sample if code_key(t) not in roles.options.codes}
        is_expected = at in roles.suggested["winner"] or "bet_result" in stake_roles_of(heading)
        is_telling = StatedResult.LOST in said or (is_expected and StatedResult.WON in said)
        return is_telling and column.share(_is_bet_result) >= MOSTLY

    return list(filter(holds_results, roles.free()))


def _is_bet_result(text: str) -> bool:
    return read_result(text) != StatedResult.NOT_STATED or is_no_bet(text)


def _assign_column_per_bet(roles: Roles) -> None:
    for at in roles.free():
        heading = roles.grid.headings[at]
        bet = bet_in_heading(heading, roles.options.bets)
        if roles.has_own_headings and heading.startswith(STAKE_ON) and not stake_roles_of(heading):
            bet = bet or heading.removeprefix(STAKE_ON)  # perhaps of a table that is named later
        if bet and _fits(roles, "stake", at):
            _assign(roles, STAKE_ON + bet, [at])


def _assign_bare_bet_names(roles: Roles) -> None:
    """If the columns "Player" and "Banker" hold stakes, so do "Tie" and other names of bets."""
    if not any(roles.suggested[STAKE_ON + side] for side in SIDES):
        return
    for at in (*roles.free(), *([roles.found["tie_mark"]] if "tie_mark" in roles else [])):
        bet = bet_of_name(roles.grid.headings[at], roles.options.bets)
        holds_stakes = _fits(roles, "stake", at) and not roles.columns[at].holds_flags
        if bet and roles.is_open(STAKE_ON + bet) and holds_stakes:
            roles.found = {role: other for role, other in roles.found.items() if other != at}
            roles.found[STAKE_ON + bet] = at


# --- Bets that are only the winners again

# By chance, this many bets in a row all win about once in a hundred logs.
_WINS_BEYOND_CHANCE = 6


def drop_copied_bet(roles: Roles, winners: Winners, notes: Notes) -> None:
    """A guessed bet that always wins is the winner again, unless the winners follow from it."""
    is_guess = "bet" in roles and roles.found["bet"] not in roles.chosen and roles.has_results
    if is_guess and _agreements(roles, roles.found["bet"], winners) >= _WINS_BEYOND_CHANCE:
        title = roles.grid.title(roles.found.pop("bet"))
        notes.append(MissingStakes(f"{title} always equals the winner, so it is taken for a copy."))


def _agreements(roles: Roles, index: int, winners: Winners) -> int:
    """The rounds, if the column names the winner of each, or else 0. A tie is as rare as three."""
    agrees = (roles.columns[index].winners(roles.options.codes) == winners)[winners != MISSING]
    return len(agrees) + 2 * int((winners == WINNERS.index("tie")).sum()) if agrees.all() else 0


# --- Columns that look like cards, stakes or payouts, but are not read

_SCORE = re.compile(r"\d\d?[-:]\d\d?")
# What the main bets win or return for each unit staked.
_PAID = (-1, 0, 0.95, 1, 1.95, 2)
_ABOUT_PAYOUTS = re.compile(r"pay|paid|profit|pnl|gain|return|winnings|\bnet")
_ABOUT_STAKES = re.compile(r"bet(?![a-z])|wager|stake")


def unread_cards(roles: Roles) -> Iterator[Caution]:
    free = {at: roles.columns[at] for at in roles.free()}
    headed = (at for role in CARD_ROLES for at in roles.suggested[role] if at in free)
    found = {at for at in headed if free[at].has_cards}
    lists = set(roles.card_lists(2, 6)) - set(roles.grid.headed("round", "counter", "time"))
    found |= {at for at in lists if free[at].share(_SCORE.fullmatch) < 1}
    singles = [at for at in free if free[at].share(lambda text: is_cards(text, 1, 1)) > 0.9]
    if singles[3:] and not all(text.isdigit() for at in singles for text in free[at].sample):
        found.update(singles)
    fields = [roles.grid.field_at(at) for at in sorted(found)][:6]
    if fields and NO_COLUMN not in map(roles.options.columns.get, SIDES):
        names = [field.name for field in fields] if len(fields) == 2 else ["NAME", "NAME"]
        hands = Offer("column", dict(zip(SIDES, names, strict=True)), "for hands, or p1 to b3")
        cause = f"These look like cards, but are not read: {', '.join(map(str, fields))}."
        yield Caution(with_offers(cause, [hands]))


def unread_stakes(roles: Roles, winners: Winners) -> Iterator[Caution]:
    """For a table whose stakes are not read: whatever looks like their sides and their amounts."""
    free = {at: roles.grid.field_at(at) for at in roles.free()}
    sides = [at for at in free if _fits(roles, "bet", at) and not _agreements(roles, at, winners)]
    amounts = [roles.found["stake"]] if "stake" in roles else _best_columns(roles, "stake")
    sides = [roles.found["bet"]] if "bet" in roles else sides
    if sides and not amounts:  # smaller numbers are more likely flags, and larger ones times
        largest = {at: roles.columns[at].first_amounts.max() / 100 for at in _unread_amounts(roles)}
        amounts = [at for at in largest if 5 <= largest[at] < 1e9]
    if NO_COLUMN in map(roles.options.columns.get, ("bet", "stake")):
        return
    offers = [
        Offer("column", {"bet": side.name, "stake": amount.name}, f"for {side} and {amount}")
        for side in map(roles.grid.field_at, sides[:2])
        for amount in map(roles.grid.field_at, amounts[:2])
    ]
    if amounts and not sides:
        words = (free[at] for at in free if not _fits(roles, "stake", at))
        for field in sorted(filter(unknown_words, words), key=lambda f: not f.is_forecast)[:1]:
            named = field.offer("bet")._replace(when="").as_flag
            offers = [o._replace(when=f"{named} {o.when}") for o in code_offers(field.values)]
        amount = roles.grid.field_at(amounts[0])
        offers = offers or [amount.offer(f"{STAKE_ON}banker", "if all were on Banker")]
    if amounts or "bet" in roles:
        missing = "what they were on" if amounts and not sides else "which columns hold them"
        cause = f"The stakes are not read: it is not clear {missing}."
        yield MissingStakes(with_offers(cause, offers))


def unread_money(roles: Roles) -> Iterator[Caution]:
    """For a table whose stakes are read: what looks like payouts, or stakes on another bet."""
    for at in _unread_amounts(roles):
        field, heading = roles.grid.field_at(at), roles.grid.headings[at]
        seems_paid = _ABOUT_PAYOUTS.search(words_of(heading)) or _follows_stakes(roles, at)
        if roles.is_open("payout") and seems_paid:
            offer = field.offer("payout", "if it holds the payouts")
        elif _ABOUT_STAKES.search(words_of(heading)) and not stake_roles_of(heading):
            bet = bet_in_heading(heading, roles.options.bets) or "BET"
            offer = field.offer(STAKE_ON + bet, "if it holds stakes")
        else:
            continue
        yield MissingStakes(with_offers(f"{field.title} is not read.", [offer]))


def _follows_stakes(roles: Roles, index: int) -> bool:
    """Whether most amounts are what their row's stakes would win or return, and not all alike."""
    staked = (role for role in roles.found if role.startswith("stake"))
    amounts = roles.columns[index].first_amounts
    stakes = sum((roles[role].first_amounts for role in staked), np.zeros_like(amounts))
    ratios = (amounts[stakes > 0] / stakes[stakes > 0]).round(2)
    return len(set(ratios)) > 1 and np.isin(ratios, _PAID).mean() >= MOSTLY


def _unread_amounts(roles: Roles) -> list[int]:
    unnamed = (at for at in roles.free() if role_of(roles.grid.headings[at]) in (None, "wager"))
    amounts = (at for at in unnamed if _fits(roles, "stake", at))
    return [at for at in amounts if not roles.columns[at].looks_like_counter()]
