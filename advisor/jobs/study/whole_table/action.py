"""What the house wins from ordinary players, who bet without counting."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.errors import UsageError
from advisor.game.limits import is_open
from advisor.game.money import exact_number, format_amount, parse_money
from advisor.game.table import Table
from advisor.jobs.study.request import OrdinaryStakes
from advisor.odds.prices import full_shoe_ev
from advisor.text import quoted

_MOST_PLAYERS = 1_000_000


def parse_action(table: Table, given: object) -> tuple[OrdinaryStakes, ...]:
    """Parse `BET=AMOUNT` or `BET=PLAYERSxSTAKE`: one item, a list of them, or a dict by bet."""
    return tuple(_stakes(table, bet.strip().lower(), text) for bet, text in _entries(given))


def _entries(given: object) -> Iterator[tuple[str, str]]:
    if isinstance(given, Mapping):
        for bet, amounts in given.items():
            for amount in amounts if isinstance(amounts, list | tuple) else [amounts]:
                yield str(bet), str(amount)
        return
    for words in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        for entry in re.split(r",(?=[^,]*=)", str(words)):
            bet, equals, amount = entry.partition("=")
            if not equals:
                raise UsageError(
                    "name the bet and what is staked on it in a round, as in banker=500 or "
                    f"dragon7=4x10, not {quoted(entry)}."
                )
            yield bet, amount


def _stakes(table: Table, bet_id: str, text: str) -> OrdinaryStakes:
    bet = table.bet(bet_id)
    *players, amount = re.split(r"[x×*]", text.lower(), maxsplit=1)
    stake = parse_money(amount, allow_zero=True)
    if not players:  # as few equal stakes as the maximum allows
        fewest = max(ceil(stake / bet.maximum), 1)
        return OrdinaryStakes(bet.id, fewest, stake / fewest)
    if not 0 < (number := exact_number(players[0])) <= _MOST_PLAYERS:
        raise UsageError(f"{bet.id}: the number of players is above 0, up to {_MOST_PLAYERS:,}.")
    if stake > bet.maximum:
        raise UsageError(f"{bet.name} takes at most {format_amount(bet.maximum)} from a player.")
    return OrdinaryStakes(bet.id, float(number), stake)


def win_per_round(table: Table, action: Sequence[OrdinaryStakes]) -> dict[str, float]:
    """The house's win on each bet while it is open, in hundredths.

    A stake above the maximum is reduced to it, and the excess is not moved to another bet.
    """
    staked: dict[str, float] = {}
    for ordinary in action:
        stake = min(ordinary.stake, table.bets[ordinary.bet].maximum)
        staked[ordinary.bet] = staked.get(ordinary.bet, 0) + ordinary.players * stake
    return {bet: -full_shoe_ev(table, table.bets[bet]) * total for bet, total in staked.items()}


def win_by_round(table: Table, wins: Mapping[str, float], number: NDArray[Any]) -> Floats:
    """The sum of `wins` over the bets that are open in each of these rounds."""
    total = np.zeros(len(number))
    for bet, win in wins.items():
        total += win * is_open(table.bets[bet].last_round, number)
    return total
