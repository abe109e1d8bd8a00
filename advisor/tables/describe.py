"""A table's terms in words."""

from advisor.game.bets import Bet
from advisor.game.money import format_amount
from advisor.game.table import Table
from advisor.text import counted


def limits_text(limited: Bet | Table) -> str:
    return f"{format_amount(limited.minimum)} to {format_amount(limited.maximum)}"


def table_terms(table: Table) -> list[str]:
    burn = "a shown card sets the burn" if table.burn == "shown" else f"{table.burn} cards burnt"
    terms = [
        f"{counted(table.decks, 'deck')}, {burn}, cut card {table.cut_card} from the end.",
        f"Table limits {limits_text(table)}.",
    ]
    if table.step > 1:
        terms.append(f"Stakes in steps of {format_amount(table.step)}.")
    if table.rebate.rate:
        terms.append(f"Rebate of {float(table.rebate.rate * 100):g}% on money {table.rebate.on}.")
    return terms


def bet_conditions(table: Table, bet: Bet) -> list[str]:
    """The bet's terms other than its pay lines, as phrases."""
    conditions = []
    fee = table.commission
    if bet.commission and fee.rate:
        text = f"less {float(fee.rate * 100):g}% commission"
        if fee.minimum:
            text += f", at least {format_amount(fee.minimum)}"
        if fee.round_to > 1:
            way = "to the nearest" if fee.rounding == "nearest" else f"{fee.rounding} to"
            text += f", rounded {way} {format_amount(fee.round_to)}"
        conditions.append(text)
    if bet.max_share_of_main:
        conditions.append(f"at most {float(bet.max_share_of_main * 100):g}% of the main bet")
    elif bet.needs_main_bet:
        conditions.append("needs a main bet")
    if bet.closes_after_round:
        conditions.append(f"closes after round {bet.closes_after_round}")
    return conditions
