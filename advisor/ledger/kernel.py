"""The ledger's loop: size the stakes, apply the limits, settle, and keep the account.

It uses numbers, arrays and records only. Live play runs it as it stands; long backtests compile it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game import limits as table_limits
from advisor.game.cases import UNSETTLED
from advisor.game.limits import Counts, apply_limits
from advisor.game.settlement import Record, Records, settle
from advisor.ledger.terms import WHEN_SHORT
from strategies.progressions import LOST, START, WON, next_stake

REASONS = (*table_limits.REASONS, "all_in", "progression_reset", "not_settled")
ALL_IN, RESET, NOT_SETTLED = range(len(table_limits.REASONS), len(REASONS))

STOPS = (None, "short", "stop_loss", "win_goal")
SHORT, STOP_LOSS, WIN_GOAL = 1, 2, 3

_GO_ALL_IN, _GO_BACK = WHEN_SHORT.index("all-in"), WHEN_SHORT.index("reset")
GIVEN = -1  # in place of a progression: the stakes are given in money
NO_LIMIT = 2**61


def _record(whole: str, fractional: str = "") -> np.dtype[np.void]:
    fields = [(name, "i8") for name in whole.split()]
    return np.dtype(fields + [(name, "f8") for name in fractional.split()])


RULES = _record("progression unit most_units main when_short bankroll floor goal")
ACCOUNT = _record(
    "bankroll peak max_drawdown needed units losing_run longest_losing_run rounds stopped "
    "stopped_in_shoe stopped_at_round unpaid"
)
ROUND = _record("age staked profit bankroll drawdown", "expected variance")
ENTRY = _record("row bet stake line profit commission rebate", "expected")


class Terms(NamedTuple):
    """What holds for a whole run."""

    rules: Records
    numbers: Counts  # the progression's settings
    limits: Records
    lines: Records  # by bet and line
    family_of: Counts
    family_starts: Counts
    case_lines: Counts  # by bet and case


class Deal(NamedTuple):
    """A row a round."""

    trip: Counts  # an index into `Book.accounts`
    shoe: Counts
    number: Counts
    chances: NDArray[np.float64]
    decided: NDArray[np.int8]
    wanted: Counts  # by bet: 1 where picked, or the money when stakes are GIVEN


class Book(NamedTuple):
    """What the loop writes."""

    accounts: Records  # one a trip
    rounds: Records  # `age` counts the trip's rounds, and stays 0 in rounds not played
    entries: Records  # one a stake
    reasons: Counts  # row 0 is the tally, row 1 scratch
    memory: Counts  # the progression's
    scratch: Counts  # row 0 holds stakes by bet, row 1 profit by case, row 2 by line


def play(terms: Terms, deal: Deal, book: Book, start: int, stop: int, entries: int) -> int:
    """Play these rows. `entries` is how many are written so far; the new number is returned."""
    rules = terms.rules[0]
    for row in range(start, stop):
        account = book.accounts[deal.trip[row]]
        if account["stopped"]:
            continue
        if account["rounds"] == 0:
            _step(terms, book, account, START)
        staked = _place(terms, deal, book, account, row)
        if account["stopped"]:
            account["stopped_in_shoe"], account["stopped_at_round"] = (
                deal.shoe[row],
                deal.number[row],
            )
            continue
        log = book.rounds[row]
        account["rounds"] += 1
        account["needed"] = max(account["needed"], staked + rules["bankroll"] - account["bankroll"])
        if staked:
            entries = _settle_round(terms, deal, book, account, row, entries)
        log["age"], log["bankroll"] = account["rounds"], account["bankroll"]
        log["drawdown"] = account["peak"] - account["bankroll"]
        _follow_result(terms, deal, book, account, row)
        if not rules["floor"] < account["bankroll"] < rules["goal"]:
            account["stopped"] = WIN_GOAL if account["bankroll"] >= rules["goal"] else STOP_LOSS
            account["stopped_in_shoe"], account["stopped_at_round"] = (
                deal.shoe[row],
                deal.number[row],
            )
    return entries


def _step(terms: Terms, book: Book, account: Record, event: int) -> None:
    kind = terms.rules[0]["progression"]
    if kind != GIVEN:
        account["units"] = next_stake(kind, event, account["units"], book.memory, terms.numbers)


def _follow_result(terms: Terms, deal: Deal, book: Book, account: Record, row: int) -> None:
    """A progression goes by whether its pick won, whatever the table made of the stake."""
    net = 0.0
    for bet in range(len(terms.limits)):
        if deal.wanted[row, bet] and deal.decided[row, bet] != UNSETTLED:
            line = terms.lines[bet, deal.decided[row, bet]]
            net += line["pays"] / line["pays_per"]
    if net:
        _step(terms, book, account, WON if net > 0 else LOST)


def _ask(terms: Terms, deal: Deal, book: Book, account: Record, row: int, purse: int) -> int:
    """Put the strategy's stakes, as the table would take them, in scratch; give their total."""
    rules, stakes = terms.rules[0], book.scratch[0, : len(terms.limits)]
    each = 1
    if rules["progression"] != GIVEN:
        each = min(account["units"], rules["most_units"]) * rules["unit"]
    asked, cover = False, 0
    for bet in range(len(stakes)):
        stakes[bet] = deal.wanted[row, bet] * each
        if stakes[bet]:
            asked, limit = True, terms.limits[bet]
            if limit["needs_main"] and deal.number[row] <= limit["last_round"]:
                side = min(stakes[bet], limit["maximum"]) * limit["share_per"]
                cover = max(cover, -(-side // limit["share"]) if limit["share"] else 1)
    if not asked:
        return -1
    if cover and rules["main"] >= 0:
        main = terms.limits[rules["main"]]
        cover = -(-max(cover, main["minimum"]) // main["step"]) * main["step"]
        stakes[rules["main"]] = max(stakes[rules["main"]], cover)
    for reason in range(len(REASONS)):
        book.reasons[1, reason] = 0
    return apply_limits(stakes, terms.limits, deal.number[row], purse, book.reasons[1])


def _place(terms: Terms, deal: Deal, book: Book, account: Record, row: int) -> int:
    """The total staked. If it cannot be paid, the account is stopped."""
    staked = _ask(terms, deal, book, account, row, NO_LIMIT)
    if staked < 0:
        return 0
    if staked > account["bankroll"]:
        unpaid, when_short = staked, terms.rules[0]["when_short"]
        account["needed"] = NO_LIMIT
        if when_short == _GO_ALL_IN:
            staked = _ask(terms, deal, book, account, row, account["bankroll"])
            book.reasons[1, ALL_IN] += 1
        elif when_short == _GO_BACK:
            _step(terms, book, account, START)
            staked = _ask(terms, deal, book, account, row, NO_LIMIT)
            book.reasons[1, RESET] += 1
        if staked > account["bankroll"] or (staked == 0 and when_short == _GO_ALL_IN):
            account["stopped"], account["unpaid"] = SHORT, max(staked, unpaid * (staked == 0))
            return 0
    for reason in range(len(REASONS)):
        book.reasons[0, reason] += book.reasons[1, reason]
    return staked


def _settle_round(
    terms: Terms, deal: Deal, book: Book, account: Record, row: int, entries: int
) -> int:
    log, by_case, by_line = book.rounds[row], book.scratch[1], book.scratch[2]
    before_rebate = 0
    for case in range(terms.family_starts[-1]):
        by_case[case] = 0
    for bet in range(len(terms.limits)):
        stake, decided = book.scratch[0, bet], deal.decided[row, bet]
        if stake == 0:
            continue
        if decided == UNSETTLED:
            book.reasons[0, NOT_SETTLED] += 1
            continue
        entry = book.entries[entries]
        entries += 1
        for line in range(terms.limits[bet]["lines"]):
            by_line[line], commission, rebate = settle(stake, terms.lines[bet, line])
            if line == decided:
                entry["commission"], entry["rebate"] = commission, rebate
        expected, family = 0.0, terms.family_of[bet]
        for case in range(terms.family_starts[family], terms.family_starts[family + 1]):
            profit = by_line[terms.case_lines[bet, case]]
            by_case[case] += profit
            expected += deal.chances[row, case] * profit
        entry["row"], entry["bet"], entry["stake"], entry["line"] = row, bet, stake, decided
        entry["profit"], entry["expected"] = by_line[decided], expected
        log["staked"] += stake
        log["profit"] += entry["profit"]
        log["expected"] += expected
        before_rebate += entry["profit"] - entry["rebate"]
    log["variance"] = _variance(terms, deal, by_case, row)
    _keep_account(account, log["profit"], before_rebate)
    return entries


def _variance(terms: Terms, deal: Deal, by_case: Counts, row: int) -> float:
    """Of the round's profit: exact within each family, with the families taken as independent."""
    variance = 0.0
    for family in range(len(terms.family_starts) - 1):
        mean = square = 0.0
        for case in range(terms.family_starts[family], terms.family_starts[family + 1]):
            weighted = deal.chances[row, case] * by_case[case]
            mean += weighted
            square += weighted * by_case[case]
        variance += max(square - mean * mean, 0.0)
    return variance


def _keep_account(account: Record, profit: int, before_rebate: int) -> None:
    account["bankroll"] += profit
    account["peak"] = max(account["peak"], account["bankroll"])
    account["max_drawdown"] = max(account["max_drawdown"], account["peak"] - account["bankroll"])
    if before_rebate:
        account["losing_run"] = account["losing_run"] + 1 if before_rebate < 0 else 0
        account["longest_losing_run"] = max(account["longest_losing_run"], account["losing_run"])
