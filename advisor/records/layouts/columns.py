"""Assign a role to each column: by the user's choice, then by heading, then by content."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from advisor.errors import UsageError, did_you_mean
from advisor.game.cards import NO_CARD
from advisor.records.containers.grid import (
    LONGEST_HAND_TEXT,
    MISSING,
    MOSTLY,
    Column,
    Grid,
    read_count,
)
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
from advisor.records.notes import (
    AmbiguousFileError,
    ColumnsUsed,
    MissingStakes,
    Offer,
    with_offers,
)
from advisor.records.options import NO_COLUMN, ReadOptions
from advisor.records.schema import OWN_COLUMNS, SIDES, STAKE_ON
from advisor.records.stakes import StatedResult
from advisor.records.survey import Field, code_offers, unknown_words
from advisor.records.vocabulary import (
    alphanumeric,
    code_key,
    is_cards,
    is_date,
    name_key,
    read_amount,
    read_flag,
    read_hand,
    read_tick,
    read_winner,
    whole_number,
)
from advisor.results import Caution
from advisor.settings import setting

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
        for index, heading in enumerate(grid.headings):
            if index not in self.found.values() and self.columns[index].series.count():
                self.suggested[self._confirmed_role(role_of(heading), self.columns[index])].append(
                    index
                )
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
        return any(
            role in self for role in ("winner", "player", "p1", "player_total", "player_mark")
        )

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

    def describe(self) -> ColumnsUsed:
        used = {index: role for role, index in self.found.items() if not re.match(r"card\d", role)}
        return ColumnsUsed(
            {used[index]: self.grid.title(index) for index in sorted(used)},
            tuple(self.grid.title(at) for at in self.free() if at not in self.suggested["decks"]),
        )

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
            under = [at for at, name in enumerate(self.grid.headings) if role_of(name) == side]
            under = [at for at in under if at not in self.found.values()]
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
            return _holds_flags(column) and "T" not in column.sample and yes >= fewest

        return [at for at in indices if not are_flags(self.columns[at])]

    def _confirmed_role(self, role: str | None, column: Column) -> str | None:
        """The role that a heading suggests, corrected or rejected by the column's cells."""
        if self.is_own:
            return role
        if role in SIDES:
            return self._role_under_side(str(role), column)
        if role == "round":
            has_shoe = "shoe" in map(role_of, self.grid.headings)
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


def _amount_or_zero(text: str) -> int:
    return read_amount(text) or 0


def _has_a_card(text: str) -> bool:
    """Whether the text has a card, or a date: a spreadsheet turns a hand like 3-5 into one."""
    return is_date(text) or any(code < NO_CARD for code in read_hand(text[:LONGEST_HAND_TEXT]))


def index_of(grid: Grid, role: str, name: str) -> int:
    """The column that the user means by a heading or a number."""
    headings = list(map(name_key, grid.headings))
    if name_key(name) in headings:
        return (
            grid.headings.index(name) if name in grid.headings else headings.index(name_key(name))
        )
    if re.fullmatch("[0-9]{1,4}", name) and 1 <= int(name) <= len(headings):
        return int(name) - 1
    hint = did_you_mean(name, filter(None, headings)) if any(headings) else "Give its number."
    raise UsageError(f"{setting('column', {role: name})}: there is no such column. {hint}")


def ambiguous(grid: Grid, role: str, indices: list[int]) -> AmbiguousFileError:
    titles = " and ".join(map(grid.title, indices[-4:]))
    fields = [grid.field_at(at) for at in indices[-4:]]
    offered = [field for field in fields if not (role == "winner" and field.is_forecast)]
    return AmbiguousFileError(
        f"{titles} could each be the {role.replace('_', ' ')}.",
        [field.offer(role) for field in offered or fields],
        otherwise="Remove all but one.",
    )


# --- Columns about stakes. A heading counts only if the cells fit it ---

ColumnTest = Callable[[Column], bool]


def find_stake_columns(roles: Roles) -> None:
    """Add the stake columns to `roles`. Run first, so that no bet is taken for a winner."""
    if roles.is_own:
        _assign_own_columns(roles)
        return
    _assign_bare_bet_names(roles)
    _assign(roles, "bet_result", _holds_flags)
    _assign_results_by_content(roles)
    sides = _best_columns(roles, "bet", lambda column: _holds_bets(column, roles))
    if not sides and roles.is_open("bet") and "bet_result" in roles:
        sides = _forecasts(roles)
    if sides or "bet" in roles:
        _assign_sides_and_amounts(roles, sides)
    if "stake" not in roles:
        _assign_column_per_bet(roles)
    if roles.has_stakes or _best_columns(roles, "stake", _holds_amounts):
        _assign(roles, "payout", _holds_payouts)
    if roles.has_stakes:
        _assign(roles, "balance", _holds_amounts)
        # Every row may also name whoever exported the log, so take the most varied column.
        if names := _best_columns(
            roles, "bettor", lambda column: column.share(_is_bettor_name) >= MOSTLY
        ):
            roles.found["bettor"] = max(names, key=lambda at: len(roles.columns[at].sample))


def _assign_sides_and_amounts(roles: Roles, sides: list[int]) -> None:
    """Assign the bet and stake columns. Sides with no amount or result may be the winners."""
    amounts = _best_columns(roles, "stake", _holds_amounts)
    in_one_cell = (roles.columns[at].share(lambda text: split_stake(text)[1]) for at in sides)
    has_amounts = amounts or "stake" in roles or max(in_one_cell, default=0) >= MOSTLY
    if not has_amounts and not _says_how_bets_ended(roles):
        return
    for role, found in (("bet", sides), ("stake", amounts)):
        if len(found) == 1:
            roles.found[role] = found[0]


def _assign_own_columns(roles: Roles) -> None:
    for at, heading in enumerate(roles.grid.headings):
        is_ours = heading in ("bettor", "payout", "balance", "bet_result")
        if (is_ours or heading.startswith(STAKE_ON)) and roles.is_open(heading):
            roles.found[heading] = at


def _says_how_bets_ended(roles: Roles) -> bool:
    return (
        "bet_result" in roles
        or "payout" in roles
        or bool(_best_columns(roles, "payout", _holds_payouts))
    )


def _best_columns(roles: Roles, role: str, fits: ColumnTest) -> list[int]:
    """The free columns whose heading best matches this role. Identical columns count once."""
    if not roles.is_open(role):
        return []
    ranks = {
        at: rank
        for at in roles.free()
        if (rank := stake_roles_of(roles.grid.headings[at]).get(role)) is not None
        if fits(roles.columns[at]) and not (role == "payout" and _is_one_sides(roles.grid, at))
    }
    best = [at for at in ranks if ranks[at] == min(ranks.values())]
    first = roles.columns[best[0]].series if best else None
    return [at for at in best if at == best[0] or not roles.columns[at].series.equals(first)]  # type: ignore[arg-type]


def _is_one_sides(grid: Grid, index: int) -> bool:
    """Whether "player" in a heading means the side, since another heading has "banker" there."""
    names = list(map(alphanumeric, grid.headings))
    return "player" in names[index] and names[index].replace("player", "banker") in names


def _assign(roles: Roles, role: str, fits: ColumnTest) -> None:
    if found := _best_columns(roles, role, fits):
        roles.found[role] = found[0]


def _assign_results_by_content(roles: Roles) -> None:
    """A column of WIN and LOSE holds bet results, whatever its heading."""
    for at in roles.free() if roles.is_open("bet_result") else []:
        column, heading = roles.columns[at], roles.grid.headings[at]
        said = {
            read_result(text) for text in column.sample if code_key(text) not in roles.options.codes
        }
        is_expected = at in roles.suggested["winner"] or "bet_result" in stake_roles_of(heading)
        is_telling = StatedResult.LOST in said or (is_expected and StatedResult.WON in said)
        if is_telling and column.share(_is_bet_result) >= MOSTLY:
            roles.found["bet_result"] = at
            return


def _forecasts(roles: Roles) -> list[int]:
    """Columns of predictions. Next to a result, a prediction is a bet without an amount."""
    named = [at for at in roles.free() if roles.grid.field_at(at).is_forecast]
    return [at for at in named if _holds_bets(roles.columns[at], roles)]


def _assign_column_per_bet(roles: Roles) -> None:
    for at in roles.free():
        heading = roles.grid.headings[at]
        bet = bet_in_heading(heading, roles.options.bets)
        if roles.has_own_headings and heading.startswith(STAKE_ON) and not stake_roles_of(heading):
            bet = bet or heading.removeprefix(STAKE_ON)  # perhaps of a table that is named later
        if bet and roles.is_open(STAKE_ON + bet) and _holds_amounts(roles.columns[at]):
            roles.found[STAKE_ON + bet] = at


def _assign_bare_bet_names(roles: Roles) -> None:
    """If the columns "Player" and "Banker" hold stakes, so do "Tie" and other names of bets."""
    if not any(roles.suggested[STAKE_ON + side] for side in ("player", "banker")):
        return
    for at in (*roles.free(), *([roles.found["tie_mark"]] if "tie_mark" in roles else [])):
        bet, column = bet_of_name(roles.grid.headings[at], roles.options.bets), roles.columns[at]
        if (
            bet
            and roles.is_open(STAKE_ON + bet)
            and _holds_amounts(column)
            and not _holds_flags(column)
        ):
            roles.found = {role: other for role, other in roles.found.items() if other != at}
            roles.found[STAKE_ON + bet] = at


def _holds_bets(column: Column, roles: Roles) -> bool:
    named = column.share(lambda text: read_bet(text, roles.options.bets, roles.options.codes))
    return named > 0 and named >= 0.5 * (1 - column.share(is_no_bet))


def _holds_amounts(column: Column) -> bool:
    return column.share(lambda text: read_amount(text) is not None or is_no_bet(text)) >= MOSTLY


def _holds_payouts(column: Column) -> bool:
    """Under "Result", 0, 1 and 2 are more likely the codes of winners."""
    codes = {"0", "1", "2", "3", "10", "00", "20"}
    is_coded = all(
        alphanumeric(text) in codes and abs(read_amount(text) or 0) <= 300 for text in column.sample
    )
    return _holds_amounts(column) and not is_coded


def _holds_flags(column: Column) -> bool:
    return column.share(lambda text: read_flag(text) is not None) == 1


def _is_bet_result(text: str) -> bool:
    return read_result(text) != StatedResult.NOT_STATED or is_no_bet(text)


def _is_bettor_name(text: str) -> bool:
    return len(text) < 2 or read_winner(text) is None or any(map(str.isdigit, text))


# --- Columns that look like cards, stakes or payouts, but were not read ---

_ABOUT_MONEY = re.compile(r"pay|paid|profit|pnl|gain|return|winnings|\bnet")
_ABOUT_STAKES = re.compile(r"bet(?![a-z])|wager|stake")
# By chance, this many bets in a row all win about once in a hundred logs.
_WINS_BEYOND_CHANCE = 6


def copies_winners(roles: Roles, index: int, winners: NDArray[np.int8], fewest: int = 1) -> bool:
    """Whether a column names the winner in every round, and so is no record of bets."""
    codes = roles.options.codes
    named = roles.columns[index].read(
        lambda text: MISSING if (side := read_winner(text, codes)) is None else side, np.int8
    )
    known = winners != MISSING
    return known.sum() >= fewest and bool((named == winners)[known].all())


def drop_copied_bet(roles: Roles, winners: NDArray[np.int8]) -> None:
    """A guessed bet that always wins is the winner again, unless the winners follow from it."""
    is_guess = "bet" in roles and roles.found["bet"] not in roles.chosen and roles.has_results
    if is_guess and copies_winners(roles, roles.found["bet"], winners, _WINS_BEYOND_CHANCE):
        del roles.found["bet"]
        roles.found.pop("stake", None)


def unread_cards(roles: Roles) -> Iterator[Caution]:
    free, grid = roles.free(), roles.grid
    if NO_COLUMN in map(roles.options.columns.get, SIDES):
        return
    headed = [
        at
        for at in free
        if role_of(grid.headings[at]) in CARD_ROLES
        and roles.columns[at].share(_has_a_card) >= 0.3
        and at not in roles.suggested[None]
    ]
    singles = [
        at for at in free if roles.columns[at].share(lambda text: is_cards(text, 1, 1)) > 0.9
    ]
    has_faces = any(
        not text.isdigit() and text != "T" for at in singles for text in roles.columns[at].sample
    )
    found = sorted(
        {*roles.card_lists(2, 6), *headed, *(singles if has_faces and singles[3:] else ())}
    )
    if fields := [grid.field_at(at) for at in found]:
        names = [field.name for field in fields] if len(fields) == 2 else ["NAME", "NAME"]
        way = (
            Offer("column", dict(zip(SIDES, names, strict=True)), "(or the other way round)")
            if len(fields) < 4
            else Offer("column", {"p1": "NAME", "p2": "NAME"}, "and so on to b3")
        )
        yield Caution(
            with_offers(
                f"These look like cards, but are not read: {', '.join(map(str, fields[:6]))}.",
                [way],
            )
        )


def unread_stakes(roles: Roles, winners: NDArray[np.int8]) -> Iterator[Caution]:
    """For a table whose stakes are not read: what looks like their sides and their amounts."""

    def candidates(role: str, fits: Callable[[int], object]) -> list[Field]:
        found = (
            [roles.found[role]]
            if role in roles
            else filter(fits, roles.free() if roles.is_open(role) else ())
        )
        return [roles.grid.field_at(at) for at in found][:3]

    def is_side(at: int) -> bool:
        return _holds_bets(roles.columns[at], roles) and not copies_winners(roles, at, winners)

    def is_unnamed_amount(at: int) -> bool:
        column, heading = roles.columns[at], roles.grid.headings[at]
        is_other = (
            role_of(heading) not in (None, "wager")
            or column.looks_like_counter()
            or _holds_flags(column)
        )
        return _holds_amounts(column) and not is_other

    headed = _best_columns(roles, "stake", _holds_amounts)
    sides = candidates("bet", is_side)
    amounts = candidates("stake", headed.__contains__)
    if not amounts and (
        "bet" in roles
        or any(side.is_forecast for side in sides)
        or (sides and not roles.grid.has_header)
    ):
        amounts = candidates("stake", is_unnamed_amount)
    offers = [
        Offer(
            "column",
            {"bet": side.name, "stake": amount.name},
            f"({side.examples}; {amount.examples})",
        )
        for side in sides
        for amount in amounts
    ]
    if offers:
        yield MissingStakes(
            with_offers(
                "The stakes are not read: no heading says surely where they are.", offers[:4]
            )
        )
    elif amounts:
        worded = candidates(
            "bet",
            lambda at: (
                unknown_words(roles.grid.field_at(at)) and not _holds_amounts(roles.columns[at])
            ),
        )
        for field in sorted(worded, key=lambda field: not field.is_forecast)[:1]:
            offers = [
                offer._replace(when=f"--column bet={field.name} {offer.when}")
                for offer in code_offers(field.values)
            ]
        offers = offers or [
            amounts[0]
            .offer(f"{STAKE_ON}banker", "if all were on Banker")
            ._replace(when="if all were on Banker")
        ]
        yield MissingStakes(
            with_offers(
                f"The stakes in {amounts[0]} are not read: no column names a known side.",
                offers,
            )
        )
    elif "bet" in roles:
        yield MissingStakes("The stakes are not read: no column holds their amounts.")


def unread_money(roles: Roles) -> Iterator[Caution]:
    """For a table whose stakes are read: what looks like payouts, or stakes on another bet."""
    for at in (at for at in roles.free() if _holds_payouts(roles.columns[at])):
        field, heading = roles.grid.field_at(at), roles.grid.headings[at]
        has_losses = any((read_amount(text) or 0) < 0 for text in field.values)
        if roles.is_open("payout") and (has_losses or _ABOUT_MONEY.search(words_of(heading))):
            offer = Offer("column", {"payout": field.name}, "if it holds the payouts")
        elif (
            _ABOUT_STAKES.search(words_of(heading))
            and not stake_roles_of(heading)
            and role_of(heading) in (None, "wager")
            and not roles.columns[at].looks_like_counter()
        ):
            bet = bet_in_heading(heading, roles.options.bets) or "BET"
            offer = Offer("column", {STAKE_ON + bet: field.name}, "if it holds stakes")
        else:
            continue
        yield MissingStakes(with_offers(f"{field} is not read.", [offer]))
