"""A strategy's figures in plain sentences. Only expected profit can show an edge."""

from advisor.backtest.metrics import Figures
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.ledger.specs import Plan
from advisor.odds.prices import price
from advisor.text import counted

ENOUGH_SHOES = 1000
_ENOUGH_WINS = 30

_ADJUSTMENTS = {
    "capped_at_maximum": "capped at the bet's maximum",
    "rounded_to_step": "rounded down to the table's step",
    "capped_at_share_of_main": "capped at a share of the main bet",
    "capped_at_table_maximum": "capped at the table's maximum",
    "below_minimum": "not placed, being under the bet's minimum "
    "(a progression moves on all the same; raise --unit)",
    "below_table_minimum": "not placed, being under the table's minimum",
    "no_main_bet": "refused for want of a main bet (add main=banker to a built-in strategy)",
    "closed": "refused after the bet closed",
    "all_in": "cut to the money left",
    "progression_reset": "sent back to the progression's start for want of money",
    "not_settled": "handed back, as the record could not settle them",
}


def verdict(found: Figures, plan: Plan, table: Table, positive_stakes: int) -> tuple[str, bool]:
    """The sentence, and whether the strategy has an edge."""
    profit, expected = found["profit"], round(found["expected_profit"], 2)
    if not found["bets"]:
        stopped, refused = found["stopped_because"], found["adjusted_stakes"]
        why = "the table refused every stake" if refused else "its moment never came"
        return f"Made no bet: {'the bankroll could not pay the first' if stopped else why}.", False
    real = f"{'Won' if profit > 0 else 'Lost'} {abs(profit):,.2f}" if profit else "Broke even"
    joint = "but" if (profit > 0) != (expected > 0) or not profit else "and"
    due = f"{'win' if expected > 0 else 'lose'} {abs(expected):,.2f}" if expected else "break even"
    facts = f"{real}, {joint} was expected to {due}"
    if expected <= 0:
        luck = found["luck"] or 0
        help_ = ", with bad luck" if luck < -1 else ", softened by luck" if luck > 1 else ""
        return (
            f"{facts}: {'luck' if profit >= 0 or not expected else 'the house edge' + help_}.",
            False,
        )
    if plan.file is None and not plan.reads_cards:
        off_the_top = price(Shoe(table.decks), table).bets
        if all(off_the_top[bet].ev > 0 for bet in plan.named_bets):
            return f"{facts}: the table's terms give the edge, not the staking.", True
        return f"{facts} on these cards: an accident of timing, not an edge.", False
    interval = found["intervals"]["expected_units_per_shoe"]
    if positive_stakes < found["bets"] and not (interval and interval[0] > 0):
        return f"{facts} on these cards: too few shoes to call it an edge.", False
    size = f"{found['expected_units_per_shoe']:.2g} units a shoe"
    return f"{facts}: a real edge of about {size}{', hidden by bad luck' * (profit <= 0)}.", True


def remarks(found: Figures, shoes: int, rounds: int) -> list[str]:
    """What else a reader must know of this strategy's run."""
    said = [
        f"{counted(count, 'stake')} {_ADJUSTMENTS[reason]}."
        for reason, count in found["adjusted_stakes"].items()
    ]
    if stop := found["stopped_at"]:
        at, why = (
            found["rounds_played"],
            f"it reached its {found['stopped_because'].replace('_', ' ')}",
        )
        if stop["unpaid_stake"]:
            at += 1
            why = (
                f"{found['final_bankroll']:,.2f} could not pay a stake of "
                f"{stop['unpaid_stake']:,.2f}"
            )
        fix = " To use all the shoes, add --trip-shoes 1: a fresh bankroll for each shoe."
        where = f"round {at:,} of {rounds:,} (shoe {stop['shoe']}, round {stop['round']})"
        said.insert(0, f"Stopped at {where}: {why}.{fix * (shoes > 1 and 1 < at < rounds)}")
    if found["bets"] and shoes >= ENOUGH_SHOES and is_small_sample(found):
        basis = f"{counted(found['shoes_played'], 'shoe')} played, {counted(found['wins'], 'win')}"
        said.append(f"The sample is small ({basis}), so its intervals are rough.")
    return said


def is_small_sample(found: Figures) -> bool:
    return bool(found["shoes_played"] < ENOUGH_SHOES or found["wins"] < _ENOUGH_WINS)
