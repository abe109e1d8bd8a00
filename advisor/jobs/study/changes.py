"""Changes that protect a table, and the ordinary players' action that they put at risk."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.errors import UsageError
from advisor.game.money import exact_number, format_amount, parse_money
from advisor.game.stakes import is_open, least_stake
from advisor.game.table import Bet, Table
from advisor.jobs.study.measuring import OrdinaryStakes
from advisor.jobs.study.result import ProtectionKind
from advisor.jobs.study.wagers import largest_wager
from advisor.pricing.prices import full_shoe_ev
from advisor.tables.load import load_table
from advisor.text import quoted

# --- What the house wins from ordinary players, who bet without counting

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


# --- The changes to a table's limits and payouts that are tried as protections

_SHARES_OF_MAXIMUM = (0.5, 0.25, 0.1)
_SHARE_OF_PAYOUT = Fraction(9, 10)
_ROUND_PAYOUTS_FROM = 5
# As shares of the rounds of a shoe. Eight decks give 75, 70, 65, 60, 50 and 40.
_CLOSING_POINTS = (0.92, 0.86, 0.8, 0.74, 0.615, 0.49)
_CLOSING_POINT_OF_ONE_BET = 0.74


@dataclass(frozen=True)
class Change:
    kind: ProtectionKind
    bet: Bet | None  # None for all side bets at once
    setting: float | str  # as in `Protection`
    table: Table  # as changed
    changed_bets: tuple[str, ...]


def side_bets(table: Table) -> list[Bet]:
    return [bet for bet in table.bets.values() if not bet.is_main]


def closing_rounds(rounds_per_shoe: float) -> set[int]:
    """The closing rounds to try for all side bets at once."""
    return {_round_at(share, rounds_per_shoe) for share in _CLOSING_POINTS}


def _round_at(share: float, rounds_per_shoe: float) -> int:
    in_fives = 5 if rounds_per_shoe > 50 else 1
    return max(round(share * rounds_per_shoe / in_fives) * in_fives, 1)


def changes_to_try(table: Table, richest: Sequence[Bet], rounds_per_shoe: float) -> list[Change]:
    """Lower maximums for all side bets, three changes to each rich bet, and reshuffling."""
    tried = [lower_maximums(table, None, share) for share in _SHARES_OF_MAXIMUM]
    last_round = _round_at(_CLOSING_POINT_OF_ONE_BET, rounds_per_shoe)
    for bet in richest:
        tried.append(lower_maximums(table, bet, _SHARES_OF_MAXIMUM[0]))
        if not bet.is_main:
            tried += [close_after(table, bet, last_round), lower_payout(table, bet)]
    reshuffled = replace(table, shuffle="round")
    tried.append(Change("shuffle", None, "round", reshuffled, tuple(table.bets)))
    return [change for change in tried if change.changed_bets]


def _with_bets(
    kind: ProtectionKind, table: Table, bet: Bet | None, setting: float, changed: list[Bet]
) -> Change:
    bets = {**table.bets, **{new.id: new for new in changed}}
    return Change(kind, bet, setting, replace(table, bets=bets), tuple(b.id for b in changed))


def close_after(table: Table, bet: Bet | None, last_round: int) -> Change:
    still_open = [b for b in ([bet] if bet else side_bets(table)) if b.last_round > last_round]
    closed = [replace(side_bet, closes_after_round=last_round) for side_bet in still_open]
    return _with_bets("closing_round", table, bet, last_round, closed)


def lower_maximums(table: Table, bet: Bet | None, share: float) -> Change:
    """Lower maximums to this share of the largest stake now possible, but not below the minimum."""
    lowered = []
    for target in [bet] if bet else side_bets(table):
        if now := largest_wager(table, target):
            maximum = max(
                int(now.stake * share) // table.step * table.step,
                least_stake(table, target, alone=target.is_main),
            )
            if maximum < now.stake:
                lowered.append(replace(target, maximum=maximum))
    return _with_bets("maximum", table, bet, share, lowered)


def lower_payout(table: Table, bet: Bet) -> Change:
    """Lower the payout of every winning line by about a tenth."""

    def lowered(pays: Fraction) -> str:
        exact = pays * _SHARE_OF_PAYOUT
        rounded = Fraction(round(exact)) if pays >= _ROUND_PAYOUTS_FROM else exact
        short = rounded.limit_denominator(1000) or pays
        return f"{short.numerator}:{short.denominator}"

    payouts: Any = [lowered(line.pays) for line in bet.lines if line.pays > 0]
    changed = load_table(table, pays={bet.id: payouts})
    return Change("payout", bet, changed.bets[bet.id].payout_text, changed, (bet.id,))
