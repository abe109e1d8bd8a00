"""Rounds whose stakes the table should have refused. They are pointed out, and stand as placed."""

import numpy as np

from advisor.arrays import Mask
from advisor.game.limits import is_open, refusal
from advisor.jobs.audit.bettors import RecordedBettor, StakedRecord
from advisor.jobs.audit.result import LimitBreach


def limit_breaches(
    record: StakedRecord, bettor: RecordedBettor
) -> tuple[tuple[LimitBreach, ...], Mask]:
    """The breaches, most common first, and for each stake whether its round is among them."""
    bets = [record.bets[column] for column in bettor.bets]
    rows, round_of_stake = np.unique(bettor.row, return_inverse=True)
    number = record.rounds.number[rows]
    # Rounds with the same stakes, and as many of the bets still open, get the same answer.
    cases = np.zeros((len(rows), len(bets) + 1), np.int64)
    cases[round_of_stake, np.searchsorted(bettor.bets, bettor.bet)] = bettor.amount
    cases[:, -1] = sum(is_open(bet.last_round, number) for bet in bets)
    _, examples, case_of = np.unique(cases, axis=0, return_index=True, return_inverse=True)
    reasons: dict[str | None, int] = {None: 0}
    reason_of_case = []
    for example in examples:
        placed = zip(bets, cases[example, :-1].tolist(), strict=True)
        stakes = {bet.id: amount for bet, amount in placed if amount}
        why = refusal(record.table, stakes, int(number[example]))
        reason_of_case.append(reasons.setdefault(why, len(reasons)))
    reason_of_round = np.array(reason_of_case)[case_of.ravel()]
    breaches = []
    for reason, code in reasons.items():
        if reason is not None:
            broken = rows[reason_of_round == code]
            shoe, first = record.place(broken[0])
            breaches.append(
                LimitBreach(reason=reason, rounds=len(broken), first_shoe=shoe, first_round=first)
            )
    breaches.sort(key=lambda breach: -breach.rounds)
    return tuple(breaches), reason_of_round[round_of_stake] > 0
