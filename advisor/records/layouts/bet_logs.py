"""Read the stakes in a table. A slip is one row of the log: one bettor on one round."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Integers, Mask
from advisor.game.cards import NO_CARD
from advisor.game.money import MAX_STAKE
from advisor.game.rules import WINNERS
from advisor.records.amounts import DECIMAL_MARKS, decimal_marks, read_amount
from advisor.records.containers.grid import MISSING, Column
from advisor.records.headings import UNKNOWN_BET, is_no_bet, read_bet, read_result, split_stake
from advisor.records.layouts.columns import Roles
from advisor.records.layouts.shoe_ends import ID_COLUMNS
from advisor.records.layouts.stake_columns import unread_money, unread_stakes
from advisor.records.limits import MAX_NAME_LENGTH, check_memory
from advisor.records.notes import MissingStakes, Notes, Offer, left_out, with_offers
from advisor.records.options import ReadOptions
from advisor.records.schema import CARD_COLUMNS, SIDES, SOURCE_ROW, STAKE_ON, Winners, stake_frame
from advisor.records.stakes import NOT_RECORDED, StatedResult
from advisor.records.vocabulary import code_key, is_empty, read_flag, read_id
from advisor.results import Caution
from advisor.text import counted, printable, quoted

_UNREADABLE = NOT_RECORDED + 1


def read_slips(roles: Roles, is_round: Mask, winners: Winners, notes: Notes) -> pl.DataFrame | None:
    """The stakes as in `schema.STAKES`, with table rows for `slip` and `row`. None if none."""
    by_bet = [role for role in roles.found if role.startswith(STAKE_ON)]
    amounts = [roles[role] for role in by_bet]
    if "bet" in roles:
        beside = Column(roles["bet"].mapped(lambda text: split_stake(text)[1] or None))
        amounts.append(beside if "stake" not in roles.found else roles["stake"])
    if not by_bet and not (amounts and ("stake" in roles or amounts[0].sample)):
        notes += unread_stakes(roles, winners)
        return stake_frame() if "bet" in roles else None
    if (mark := _decimal_mark(roles, amounts, notes)) is None:
        return stake_frame()
    notes += unread_money(roles)
    check_memory(600 * len(is_round))
    roles.options.applied.add("decimal")
    bets = [pl.lit(role.removeprefix(STAKE_ON)) for role in by_bet]
    bets += [_bets_named(roles)] if "bet" in roles else []
    stakes = pl.concat(
        _stakes(bet, column, mark, roles["bet"] if at == len(by_bet) else None)
        for at, (bet, column) in enumerate(zip(bets, amounts, strict=True))
    )
    names = _bettors(roles)  # a row that names nobody is the same person's as the row above
    slips = pl.DataFrame(
        {
            "slip": np.arange(len(is_round)),
            "line": roles.grid.cells["line"],
            "bettor": names.fill_null(strategy="forward").fill_null(""),
            "is_named": names.fill_null("") != "",
            "stated_result": stated_results(roles, winners),
            **{role: _money(roles, role, mark, is_round, notes) for role in ("payout", "balance")},
        }
    ).filter(is_round)
    slips = slips.join(stakes, on="slip", how="left").sort("slip", "bet", maintain_order=True)
    has_money = pl.any_horizontal(pl.col("bet", "balance").is_not_null(), pl.col("payout") != 0)
    # A line that only names a bettor still shows who was at the table.
    slips = slips.filter(has_money | pl.col("is_named"))
    return stake_frame(slips.with_columns(row="slip"))


def attach_to_rounds(
    slips: pl.DataFrame, source_rows: pl.Series, options: ReadOptions
) -> pl.DataFrame:
    """Point each stake's `row` at its round, now that the rounds are sorted into shoes."""
    places = source_rows.cast(pl.Int64).alias(SOURCE_ROW).to_frame().with_row_index("row")
    slips = slips.rename({"row": SOURCE_ROW}).join(places, on=SOURCE_ROW)
    if options.order == "newest-first":
        slips = slips.with_columns(slip=pl.col("slip").max() - pl.col("slip"))
    return stake_frame(slips.sort("row", "slip", "bet"))


def _decimal_mark(roles: Roles, stakes: list[Column], notes: Notes) -> str | None:
    """The decimal mark, or None if an amount such as 1.250 is ambiguous and no other settles it."""
    if roles.options.decimal or roles.is_own:
        return DECIMAL_MARKS[roles.options.decimal or "point"]
    columns = stakes + [roles[role] for role in ("payout", "balance") if role in roles]
    shown, open_ones = decimal_marks(text for column in columns for text in column.distinct)
    if len(shown) == 1 or not open_ones:
        return min(shown, default=".")
    if not shown and not any("." in text for text in open_ones):
        return "."  # nobody writes three decimals after a comma
    staked = [text for column in stakes for text in column.distinct if read_amount(text)]
    if not shown and len({"." in text for text in staked}) == 2:
        return ","  # as in 500 and 1.000
    cause = f"the mark in {quoted(open_ones[0])} may stand before decimals or thousands"
    offers = (Offer("decimal", name) for name in DECIMAL_MARKS)
    notes.append(MissingStakes(with_offers(f"The stakes are not read: {cause}.", offers)))
    return None


def _amounts(column: Column, mark: str) -> Integers:
    def read(text: str) -> int:
        if (amount := read_amount(text, mark)) is not None:
            return amount
        return NOT_RECORDED if is_no_bet(text) and not text.startswith("#") else _UNREADABLE

    return column.read(read, np.int64)


def _bets_named(roles: Roles) -> pl.Expr:
    def read(text: str) -> str | None:
        known = read_bet(text, roles.options.bets, roles.options.codes)
        return known or (None if is_no_bet(text) else UNKNOWN_BET)

    return pl.lit(roles["bet"].mapped(read).cast(pl.String))


def _stakes(bet: pl.Expr, column: Column, mark: str, names: Column | None) -> pl.DataFrame:
    """The stakes in one column. An unreadable one is kept as text, so that it can be reported."""
    amount = pl.col("amount")
    is_sound = amount.is_between(1, MAX_STAKE * 100) & (pl.col("bet") != UNKNOWN_BET)
    text = pl.col("text").cast(pl.String)
    if names is not None:
        name = pl.lit(names.series).cast(pl.String)
        text = pl.when(pl.col("bet") == UNKNOWN_BET).then(name + ": " + text).otherwise(text)
    text = text.str.strip_prefix("'").str.head(MAX_NAME_LENGTH)
    cells = {"amount": _amounts(column, mark), "text": column.series}
    return (
        pl.DataFrame(cells)
        .with_columns(bet=bet, slip=pl.int_range(pl.len()))
        .with_columns(unreadable=pl.when(~is_sound).then(text))
        .filter(pl.col("bet").is_not_null(), ~amount.is_in([0, NOT_RECORDED]))
        .select("slip", "bet", "unreadable", amount=pl.when(is_sound).then(amount))
    )


def _money(roles: Roles, role: str, mark: str, is_round: Mask, notes: Notes) -> pl.Series | None:
    if role not in roles:
        return None
    amounts = _amounts(roles[role], mark)
    lines = roles.grid.cells["line"].filter((amounts == _UNREADABLE) & is_round)
    notes += (MissingStakes(str(note)) for note in left_out(f"unreadable {role}", lines))
    return pl.Series(amounts).replace([NOT_RECORDED, _UNREADABLE], None)


def _bettors(roles: Roles) -> pl.Series:
    if "bettor" not in roles:
        return pl.repeat("", len(roles.grid.cells), eager=True)

    def read(text: str) -> str | None:
        name = printable(" ".join((read_id(text) or "").split()))[:MAX_NAME_LENGTH]
        is_name = roles.is_own or (name.isalpha() and len(name) == 1) or not is_empty(name)
        return name if is_name else None

    names = roles["bettor"].mapped(read).cast(pl.String).alias("name")
    # "ann" is the Ann of an earlier row.
    alike = pl.col("name").str.normalize("NFKC").str.to_lowercase()
    first_spellings = names.to_frame().select(pl.first("name").over(alike)).to_series()
    return names if roles.is_own else first_spellings


# --- How each bet ended, and what that shows about the round

_BANKER, _PLAYER, _TIE = map(WINNERS.index, ("banker", "player", "tie"))
# By the side that was bet, and then by a StatedResult, of which NOT_STATED is the last.
_WINNER_AFTER = np.full((len(WINNERS) + 1, len(StatedResult)), MISSING, np.int8)
_WINNER_AFTER[_BANKER, :3] = _PLAYER, _TIE, _BANKER
_WINNER_AFTER[_PLAYER, :3] = _BANKER, _TIE, _PLAYER
_WINNER_AFTER[_TIE, StatedResult.WON] = _TIE


def stated_results(roles: Roles, winners: Winners | None = None) -> NDArray[np.int8]:
    """A StatedResult for each row. With the `winners`, "not won" on a tie is left open."""
    if "bet_result" not in roles:
        return np.full(len(roles.grid.cells), StatedResult.NOT_STATED, np.int8)
    column = roles["bet_result"]
    if "-1" in map(code_key, column.sample):
        return column.read(_by_sign, np.int8)
    if column.share(lambda text: read_flag(text) is not None) < 0.9:
        return column.read(read_result, np.int8)
    results = {True: StatedResult.WON, False: StatedResult.LOST, None: StatedResult.NOT_STATED}
    stated = column.read(lambda text: results[read_flag(text)], np.int8)
    if winners is not None:
        stated[(winners == _TIE) & (stated == StatedResult.LOST)] = StatedResult.NOT_STATED
    return stated


def winners_by_bets(roles: Roles, notes: Notes) -> NDArray[np.int8] | None:
    """Infer winners from the side bet on and a WIN, LOSE or profit. None if the log lacks those."""
    results = stated_results(roles)
    if "bet_result" not in roles and "payout" in roles:
        results = roles["payout"].read(_by_sign, np.int8)
        if StatedResult.LOST not in results:  # then a loss is 0, which may also be a push
            return None
    winners: Winners = _WINNER_AFTER[_sides_bet(roles), results]
    if (winners == MISSING).all():
        return None
    notes.append("Each winner follows from the side that was bet and how the bet ended.")
    if StatedResult.PUSHED not in results:
        notes.append("No bet is a push, so any tie was left out or counts for the other side.")
    return winners


def rows_sat_out(roles: Roles) -> Mask:
    """The rows without a bet, in a log whose winners are known only from its bets."""
    if "bet" not in roles or roles.has_results:
        return np.zeros(len(roles.grid.cells), bool)
    no_bet = roles["bet"].read(is_no_bet, bool)
    if "stake" in roles:
        no_bet |= roles["stake"].read(lambda text: read_amount(text) == 0, bool)
    return np.asarray(no_bet & (stated_results(roles) == StatedResult.NOT_STATED))


def _by_sign(text: str) -> StatedResult:
    amount = read_amount(text)
    return StatedResult.NOT_STATED if amount is None else StatedResult(np.sign(amount) + 1)


def _sides_bet(roles: Roles) -> NDArray[np.int8]:
    """An index into WINNERS for each row that has one bet, and that on a winner; else MISSING."""

    def side(text: str) -> int:
        bet = read_bet(text, roles.options.bets, roles.options.codes)
        return WINNERS.index(bet) if bet in WINNERS else MISSING

    def is_staked(role: str) -> Mask:
        return roles[role].read(lambda text: bool(read_amount(text)), bool)

    if "bet" in roles:
        needs_stake = "stake" in roles and "bet_result" not in roles
        sides = roles["bet"].read(side, np.int8)
        return np.where(is_staked("stake"), sides, MISSING) if needs_stake else sides
    sides = np.full(len(roles.grid.cells), MISSING, np.int8)
    bets = np.zeros_like(sides)
    for role in filter(lambda role: role.startswith(STAKE_ON), roles.found):
        sides[staked := is_staked(role)] = side(role.removeprefix(STAKE_ON))
        bets += staked
    return np.where(bets == 1, sides, MISSING)


def with_bet_results(frame: pl.DataFrame, slips: pl.DataFrame) -> pl.DataFrame:
    """Fill in pair flags from the results of pair bets."""
    alone = slips.filter(
        pl.col("bet").is_in([f"{side}_pair" for side in SIDES]),
        pl.col("stated_result").is_in([StatedResult.WON, StatedResult.LOST]),
        ~pl.col("slip").is_duplicated(),
    )
    for (name,), stakes in alone.group_by("bet") if "p1" not in frame.columns else ():
        if name not in frame.columns:
            flags = pl.repeat(None, len(frame), dtype=pl.Boolean, eager=True)
            won = stakes["stated_result"] == StatedResult.WON
            frame = frame.with_columns(flags.scatter(stakes["slip"], won).alias(name))
    return frame


# --- Logs in which several rows belong to one round

# Rows of one round have the same winner, apart from typos. Unrelated rows agree 42% of the time.
_MIN_AGREEMENT = 0.9
_FIRST_GIVEN = ("winner", "player_total", "banker_total", "player_pair", "banker_pair", "burn")


def correct_shoe_role(roles: Roles, winners: Winners) -> None:
    """A repeating round number was taken for a shoe id. Undo that if the winner repeats too."""
    at = roles.found.get("shoe")
    if at is None or at in roles.chosen or at in roles.grid.headed("shoe"):
        return
    may_be_round_id = roles.has_stakes or roles.grid.has_header
    if may_be_round_id and _goes_with_winners(roles.columns[at].ids, winners):
        roles.found.setdefault("round", roles.found.pop("shoe"))


def repeated_messages(roles: Roles, winners: Winners) -> Mask:
    """The rows that only repeat the row above, id and all, as a feed's messages do.

    A round that the file's own counter numbers twice is left to the `duplicate` warning.
    """
    cells = roles.grid.cells
    named = [at for at in roles.grid.headed("round", "counter") if at not in roles.chosen]
    is_told = roles.options.named("round") and not roles.has_stakes
    if is_told and _is_id_of_messages(roles["round"], winners):
        named = [roles.found["round"]]
    elif "round" in roles or _has_further_stakes(cells):
        return np.zeros(len(cells), bool)
    # Two stakes on one round may differ in any column.
    used = {at for role, at in roles.found.items() if role != "time"}
    copies = _same_as_above(cells, range(len(roles.columns)) if roles.has_stakes else used)
    for ids in (roles.columns[at].series for at in named):
        if _goes_with_winners(ids, winners):
            same_id = (ids == ids.shift()).fill_null(False).to_numpy()
            # Where some rounds have several stakes, two stakes may well be alike.
            return np.asarray(copies & same_id & (not roles.has_stakes or copies[same_id].all()))
    # Without ids, only JSON's cards can show it: chance repeats a deal about once in 10,000.
    is_feed = "group" in cells and "player" in roles and copies.sum() > max(1, len(copies) / 5)
    return copies & (is_feed and not copies[1:].all())


def unread_round_ids(roles: Roles, winners: Winners) -> Iterator[Caution]:
    """A caution for a column whose heading is unknown, if it suggests that rounds are repeated."""
    found = (at for at in roles.free() if _is_id_of_messages(roles.columns[at], winners))
    for field in map(roles.grid.field_at, islice(found, 1)):
        cause = f"Rows with the same {field.title} have the same winner, and may be one round."
        yield Caution(with_offers(cause, [field.offer("round", "if so")]))


def _is_id_of_messages(column: Column, winners: Winners) -> bool:
    """Whether many rows repeat the id and the winner above them, and no id comes back later."""
    ids = column.series.head(2000)
    repeats_often = len(ids) - max(5, len(ids) / 5) > len(ids.rle()) == ids.n_unique()
    return repeats_often and _goes_with_winners(ids, winners[:2000])


def _same_as_above(cells: pl.DataFrame, columns: Iterable[int]) -> Mask:
    same = pl.all_horizontal(cell.eq_missing(cell.shift()) for cell in map(pl.nth, columns))
    return cells.select(same).to_series().to_numpy()


def _has_further_stakes(cells: pl.DataFrame) -> bool:
    return "further_stake" in cells and cells["further_stake"].any()


def merge_shared_rounds(
    frame: pl.DataFrame, slips: pl.DataFrame, roles: Roles, winners: Winners, notes: Notes
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Keep the first row of each round, and point the stakes of its other rows at that one."""
    source = frame[SOURCE_ROW].to_numpy()
    rows = frame.with_columns(
        known=pl.Series(winners[source]).replace(MISSING, None),
        has_slip=pl.col(SOURCE_ROW).is_in(slips["slip"].cast(frame[SOURCE_ROW].dtype).implode()),
    )
    first = _first_rows(rows, roles, winners)
    first = _across_bettors(rows.with_columns(first=first), roles)
    if (first == frame[SOURCE_ROW]).all():
        return frame, slips
    filled = [name for name in _FIRST_GIVEN if name in frame.columns]
    rounds = (
        frame.with_columns(first=first)
        .with_columns(pl.col(filled).drop_nulls().first().over("first"))
        .filter(pl.col("first") == pl.col(SOURCE_ROW))
        .drop("first")
    )
    if {"shoe_id", "round"} <= set(frame.columns) and not first.is_sorted():  # a log by bettor
        ids = [name for name in ID_COLUMNS if name in frame.columns]
        rounds = rounds.sort(pl.col(SOURCE_ROW).min().over(ids), "round", maintain_order=True)
    before, after = counted(len(frame), "row"), counted(len(rounds), "round")
    notes.append(f"Some rounds have a row for each stake: {before} make {after}.")
    first_of = np.zeros(len(winners), np.int64)
    first_of[source] = first
    return rounds, slips.with_columns(row=first_of[slips["row"].to_numpy()])


def _goes_with_winners(ids: pl.Series, winners: Winners) -> bool:
    """Whether rows that repeat the id above them also repeat its winner."""
    repeats = (ids == ids.shift()).fill_null(False).to_numpy()[1:]
    repeats = repeats & (winners[1:] != MISSING) & (winners[:-1] != MISSING)
    agreeing = (winners[1:] == winners[:-1])[repeats].sum()
    return ids.drop_nulls().n_unique() > 1 and agreeing >= _MIN_AGREEMENT * repeats.sum()


def _round_ids(roles: Roles, winners: Winners) -> pl.Series | None:
    """The column that tells rounds apart: a number, an id, or a time to the second."""
    if "round" in roles:
        return roles["round"].ids
    named = [at for at in roles.grid.headed("round") if at in roles.free()]
    if "time" in roles and roles["time"].share(lambda text: text.count(":") > 1) > 0.9:
        named.append(roles.found["time"])
    columns = (roles.columns[at].ids for at in named)
    return next((ids for ids in columns if _goes_with_winners(ids, winners)), None)


def _first_rows(rows: pl.DataFrame, roles: Roles, winners: Winners) -> pl.Series:
    """For each row, the first of the neighbouring rows that are its round."""
    cells = roles.grid.cells[rows[SOURCE_ROW]]
    cards = [name for name in CARD_COLUMNS if name in rows.columns]
    has_cards = pl.col("p1") != NO_CARD if cards else pl.lit(False)
    same_cards = pl.all_horizontal(
        True,
        *(pl.col(name) == pl.when(has_cards).then(name).forward_fill().shift() for name in cards),
    )
    is_bare = pl.col("known").is_null() & ~has_cards
    if _has_further_stakes(cells):
        joins = pl.lit(cells["further_stake"])
    elif (ids := _round_ids(roles, winners)) is not None:
        rows = rows.with_columns(id=ids.gather(rows[SOURCE_ROW]).cast(pl.String))
        joins = pl.col("id") == pl.col("id").forward_fill().shift()
        joins = joins | (pl.col("id").is_null() & is_bare & pl.col("has_slip"))
    else:
        joins = has_cards & same_cards
    places = [name for name in (*ID_COLUMNS, "marked") if name in rows.columns]
    joins = pl.all_horizontal(
        joins, *(pl.col(name).eq_missing(pl.col(name).shift()) for name in places)
    ).fill_null(False)
    rows = rows.with_columns(run=(~joins).cum_sum())
    # A row that gives another result is another round, and is then pointed out as a duplicate.
    agrees = (pl.col("known") == pl.col("known").forward_fill().shift().over("run")).fill_null(True)
    joined = rows.select(joins & agrees & (same_cards | ~has_cards).fill_null(True)).to_series()
    is_copy = pl.Series(_same_as_above(cells, range(len(roles.columns))))
    # Our own format may hold two slips that are alike, and JSON says which stakes go together.
    may_repeat = roles.is_own or _has_further_stakes(cells)
    if not may_repeat and not (joined & ~is_copy).any():
        return rows[SOURCE_ROW]  # nothing but rows entered twice
    return rows.select(pl.when(~joined).then(SOURCE_ROW).forward_fill()).to_series()


def _across_bettors(rows: pl.DataFrame, roles: Roles) -> pl.Series:
    """Join a round's rows when they lie apart, as in a log ordered by bettor or by table."""
    may_lie_apart = "bettor" in roles or "table" in roles
    if not may_lie_apart or not {"shoe_id", "round"} <= set(rows.columns):
        return rows["first"]
    key = [name for name in (*ID_COLUMNS, "round") if name in rows.columns]
    earliest = pl.col("first").min().over(key)
    result = pl.col("known").drop_nulls().first().over(key)
    is_apart = (earliest != pl.col("first")) & pl.col("round").is_not_null()
    agrees = (pl.col("known") == result).fill_null(True)
    apart, agreeing = rows.select(is_apart.sum(), agreeing=(is_apart & agrees).sum()).row(0)
    if agreeing < _MIN_AGREEMENT * apart:  # the ids are reused for other shoes
        return rows["first"]
    return rows.select(pl.when(is_apart & agrees).then(earliest).otherwise("first")).to_series()
