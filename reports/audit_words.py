"""An audit as sentences and tables, for the terminal, the page and a notebook."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from advisor.jobs.audit.answers import RAREST_IN_WORDS, RuleAnswer
from advisor.jobs.audit.result import (
    GIVEN_IN_FULL,
    AuditFindings,
    BettorAudit,
    StakeFigures,
    Timing,
    WrongPayout,
)
from advisor.ledger.luck_shares import BEYOND_LUCK
from advisor.text import counted
from reports.wording import NOTHING, Rows, money, signed_money, signed_share, whole

PAYOUTS_IN_A_TERMINAL, PAYOUTS_ON_A_PAGE = 10, 100
_MOST_LISTED = 50
_LONGEST_NAME = 20


class Said(NamedTuple):
    label: str
    text: str
    stands_out: bool
    remarks: Sequence[str] = ()


def subtitle(result: AuditFindings) -> str:
    bettors = f", {counted(len(result.bettors), 'bettor')}" if len(result.bettors) > 1 else ""
    size = f"{counted(result.shoes, 'shoe')}, {counted(result.rounds, 'round')}{bettors}"
    return f"{result.data}: {size}; table {result.table}"


def by_concern(result: AuditFindings) -> list[BettorAudit]:
    return sorted(result.bettors, key=lambda each: each.concern, reverse=True)


def featured(result: AuditFindings) -> list[BettorAudit]:
    """Those who are written about in full."""
    return by_concern(result)[:GIVEN_IN_FULL]


def notes(result: AuditFindings) -> list[str]:
    said = [str(note) for note in result.notes]
    if (bettors := len(result.bettors)) > GIVEN_IN_FULL:
        listed = f", and {_MOST_LISTED} are listed" if bettors > _MOST_LISTED else ""
        said.append(
            f"Of {bettors:,} bettors, {GIVEN_IN_FULL} are given in full{listed}: those with a "
            "finding first, and then by money staked. --bettor NAME gives another, and --json all."
        )
    if result.timing_tests > 1:
        said.append(
            f"Each timing p-value allows for all {result.timing_tests:,} pairs of a bettor and a "
            "bet in the record."
        )
    return said


def heading(bettor: BettorAudit) -> str:
    at_table = f"{counted(bettor.rounds, 'round')} in {counted(bettor.shoes, 'shoe')}"
    return f"{bettor.name}: {at_table}"


def answers(result: AuditFindings, bettor: BettorAudit) -> list[Said]:
    names = result.bet_names
    rules = [str(RuleAnswer(names[bet], t.count)) for bet, t in bettor.timing.items() if t.count]
    odd_bets = [
        f"The result on {names[bet]} alone is beyond luck. Check how those stakes were recorded."
        for bet, each in bettor.by_bet.items()
        if each.beyond_luck and not bettor.beyond_luck
    ]
    read_as = [" ".join(map(str, bettor.payouts.read_as))] if bettor.payouts.read_as else []
    said = [
        Said("Result", str(bettor.answers.result), bettor.beyond_luck, odd_bets),
        Said("Timing", str(bettor.answers.timing), bettor.follows_edge, rules),
        Said("Payouts", str(bettor.answers.payouts), bettor.wrong_payouts > 0, read_as),
    ]
    if bettor.limit_breaches:
        text = (
            f"The table should have refused the stakes of {counted(bettor.outside_limits, 'round')}"
            ". They are settled as recorded."
        )
        breaches = [
            f"{each.reason} ({counted(each.rounds, 'round')}, first in shoe {each.first_shoe}, "
            f"round {each.first_round})"
            for each in bettor.limit_breaches
        ]
        said.append(Said("Limits", text, False, breaches))
    return said


def p_value(timing: Timing | None) -> str:
    if timing is None or not timing.stakes_vary:
        return NOTHING
    if timing.p_value < RAREST_IN_WORDS:
        return f"< {RAREST_IN_WORDS:f}"
    return _two_digits(timing.p_value)


def _luck(figures: StakeFigures) -> str:
    """Where the result stands among those of all players with these stakes, as in "top 3%"."""
    if not figures.bets:
        return NOTHING
    if figures.beyond_luck:
        return "beyond luck"
    did_well = figures.profit > figures.expected_profit
    share = figures.chance_of_better if did_well else figures.chance_of_worse
    if share >= 0.55:
        return "usual"
    return f"{'top' if did_well else 'bottom'} {_two_digits(100 * max(share, BEYOND_LUCK))}%"


def _two_digits(number: float) -> str:
    """Never with an exponent."""
    return format(Decimal(f"{number:.2g}"), "f")


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _money_cells(figures: StakeFigures) -> list[str]:
    return [
        whole(figures.bets),
        money(figures.wagered),
        signed_money(figures.profit),
        signed_money(round(figures.expected_profit, 2)),
    ]


_MONEY_HEADINGS = ("Stakes", "Wagered", "Profit", "Expected")


def bettor_rows(result: AuditFindings) -> Rows:
    rows = []
    for each in by_concern(result)[:_MOST_LISTED]:
        closest = min(
            each.timing.values(), key=lambda t: (t.p_value, not t.stakes_vary), default=None
        )
        answers = _luck(each), p_value(closest), _wrong(each, each)
        rows.append([_short(each.name), *_money_cells(each)[2:], *answers])
    return Rows(["Bettor", *_MONEY_HEADINGS[2:], "Luck", "Timing p", "Wrong payouts"], rows)


def _wrong(bettor: BettorAudit, figures: StakeFigures) -> str:
    return whole(figures.wrong_payouts) if bettor.payouts.checked else NOTHING


def _bets_and_all(
    result: AuditFindings, bettor: BettorAudit
) -> list[tuple[str, str, StakeFigures]]:
    """The id, name and figures of each bet, and of all together if there are several."""
    bets = [(bet, result.bet_names[bet], each) for bet, each in bettor.by_bet.items()]
    return [*bets, ("", "All", bettor)] if len(bets) > 1 else bets


def terminal_rows(result: AuditFindings, bettor: BettorAudit) -> Rows:
    """A column a bet would not fit a terminal, so this has the main figures in a row a bet."""
    rows = [
        [name, *_money_cells(each), _luck(each), p_value(bettor.timing.get(bet))]
        for bet, name, each in _bets_and_all(result, bettor)
    ]
    return Rows(["Bet", *_MONEY_HEADINGS, "Luck", "Timing p"], rows)


def result_rows(result: AuditFindings, bettor: BettorAudit) -> Rows:
    rows = [
        [
            name,
            *_money_cells(each),
            signed_money(round(each.expected_per_hour, 2)),
            f"{each.wins:,} / {each.losses:,} / {each.pushes:,}",
            _luck(each),
            _wrong(bettor, each),
        ]
        for _, name, each in _bets_and_all(result, bettor)
    ]
    more = ("Expected an hour", "Won / lost / pushed", "Luck", "Wrong payouts")
    return Rows(["Bet", *_MONEY_HEADINGS, *more], rows)


def timing_rows(result: AuditFindings, bettor: BettorAudit) -> Rows:
    rows = [
        [
            result.bet_names[bet],
            signed_share(each.mean_edge),
            signed_share(each.usual_edge),
            p_value(each),
            _finding(each),
        ]
        for bet, each in bettor.timing.items()
    ]
    return Rows(["Bet", "Edge on the money staked", "Usual edge", "p-value", "Finding"], rows)


def _finding(timing: Timing) -> str:
    if timing.follows_edge:
        return "follows the edge"
    if not timing.stakes_vary:
        return "nothing to test"
    return "none" if timing.enough_shoes else "too few shoes"


def wrong_payout_rows(result: AuditFindings, bettor: BettorAudit, most: int) -> Rows:
    def row(each: WrongPayout) -> list[str]:
        return [
            f"Shoe {_short(each.shoe)}, round {each.round}",
            " + ".join(result.bet_names[bet] for bet in each.bets) or "no bet",
            money(each.staked),
            signed_money(each.table_profit),
            signed_money(each.recorded_profit),
            each.seen_in,
        ]

    rows = [row(each) for each in bettor.payouts.wrong[:most]]
    if (rest := len(bettor.payouts.wrong) - most) > 0:
        rows.append([f"{rest:,} more", "see --json", "", "", "", ""])
    return Rows(["Where", "Bet", "Staked", "Due", "Recorded", "Seen in"], rows)
