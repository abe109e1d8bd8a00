"""The families of bets. Each prices and settles the pay tables whose conditions it can count.

To add a family, subclass `Cases` and list it in `FAMILIES`.
"""

from collections.abc import Iterable

from advisor.families.any_card import AnyCardCases
from advisor.families.opening import OpeningCases
from advisor.families.outcome import OutcomeCases
from advisor.game.cases import Cases
from advisor.game.conditions import Condition

# Cheapest first: a bet belongs to the first family that takes all its conditions.
FAMILIES: tuple[type[Cases], ...] = (OutcomeCases, OpeningCases, AnyCardCases)


def family_of(conditions: Iterable[Condition]) -> type[Cases] | None:
    wanted = list(conditions)
    return next((family for family in FAMILIES if all(map(family.takes, wanted))), None)
