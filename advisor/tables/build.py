"""Build a Table from a merged document, with the checks that span several keys."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from advisor.game.bets import Bet
from advisor.game.money import format_amount
from advisor.game.table import Commission, Rebate, Table
from advisor.tables.pay_lines import check_lines, family_for, parse_lines
from advisor.tables.schema import FORMAT, BetKeys, TableKeyError, TableKeys, validate
from advisor.text import printable

_DEFAULT_MINIMUM = 1_00
_DEFAULT_MAXIMUM = {True: 10_000_00, False: 1_000_00}  # by whether the bet is a main bet


def build(document: Mapping[str, Any]) -> Table:
    keys = validate(TableKeys, document)
    if not keys.bets:
        raise TableKeyError("bets", 'the table has none. Add extends = "standard" at the top.')
    if keys.rebate.percent and keys.rebate.on is None:
        raise TableKeyError(
            "rebate.on", "say what the rebate is paid on: staked, resolved or lost."
        )
    _check_order("limits", keys.limits.minimum, keys.limits.maximum)
    fees = keys.commission
    table = Table(
        name=printable(keys.name),
        description=printable(keys.description),
        decks=keys.decks,
        burn=keys.burn,
        cut_card=keys.cut_card,
        chips=tuple(sorted(set(keys.chips))),
        step=keys.step,
        minimum=keys.limits.minimum,
        maximum=keys.limits.maximum,
        commission=Commission(fees.percent, fees.minimum, fees.round_to, fees.rounding),
        rebate=Rebate(keys.rebate.percent, keys.rebate.on or "staked"),
        bets={bet_id: _bet(bet_id, given, keys) for bet_id, given in keys.bets.items()},
        document={**document, "format": FORMAT},
    )
    if table.cut_card > table.deepest_cut:
        raise TableKeyError(
            "cut_card",
            f"{table.cut_card} cards from the end is too deep for {52 * table.decks} cards. "
            f"Use {max(table.deepest_cut, 0)} or fewer, or a shorter burn.",
        )
    _check_pay_tables(list(table.bets.values()))
    if not any(bet.is_main for bet in table.bets.values()):
        for bet in table.bets.values():
            if bet.needs_main_bet:
                fix = "Add [bets.banker], or set main = true on a bet."
                raise TableKeyError(f"bets.{bet.id}", f"needs a main bet, and there is none. {fix}")
    return table


def _bet(bet_id: str, given: BetKeys, table: TableKeys) -> Bet:
    place = f"bets.{bet_id}"

    def term(key: str) -> Any:
        own = getattr(given, key)
        return own if own is not None or given.main else getattr(table.side_bets, key)

    share = None if term("needs_main_bet") is False else term("max_share_of_main")
    if given.max_share_of_main and share is None:
        raise TableKeyError(place, "a share of the main bet needs one. Set needs_main_bet = true.")
    lines = parse_lines(given.lines or [], place)
    bet = Bet(
        id=bet_id,
        name=printable(given.name or bet_id.replace("_", " ").title()),
        lines=lines,
        family=family_for(lines, place),
        minimum=term("minimum") or _DEFAULT_MINIMUM,
        maximum=term("maximum") or _DEFAULT_MAXIMUM[given.main],
        is_main=given.main,
        commission=given.commission,
        needs_main_bet=bool(term("needs_main_bet") or share),
        max_share_of_main=share,
        closes_after_round=term("closes_after_round"),
    )
    if bet.is_main and bet.needs_main_bet:
        raise TableKeyError(place, "is a main bet, so it cannot need one. Remove that condition.")
    _check_order(place, bet.minimum, min(bet.maximum, table.limits.maximum))
    return bet


def _check_pay_tables(bets: Sequence[Bet]) -> None:
    # Check the number of bets first, because checking their lines builds large tables.
    for family, found in Counter(bet.family for bet in bets).items():
        if family.most_bets is not None and found > family.most_bets:
            raise TableKeyError(
                "bets",
                f"{found} are {family.description}, and a table takes up to {family.most_bets} "
                "of those. Move some to another table file.",
            )
    for bet in bets:
        check_lines(bet, f"bets.{bet.id}")


def _check_order(place: str, minimum: int, maximum: int) -> None:
    if minimum > maximum:
        raise TableKeyError(
            f"{place}.minimum",
            f"{format_amount(minimum)} is above the maximum of {format_amount(maximum)}. "
            "Lower it, or raise the maximum.",
        )
