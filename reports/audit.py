"""An audit's outline and sentences. They are about a person, so none claims more than it can."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from advisor.jobs.audit.result import (
    ALARM_LEVEL,
    GIVEN_IN_FULL,
    AuditResult,
    BettorAudit,
    FittedRule,
    Payouts,
    StakeFigures,
    Timing,
    WrongPayout,
)
from advisor.ledger.luck import BEYOND_LUCK
from advisor.text import counted, listed

from . import audit_charts as charts
from . import style
from .outline import Answer, Chart, Outline, Rows, Section
from .verdict import luck_sentence
from .wording import (
    NOTHING,
    RAREST_IN_WORDS,
    capitalised,
    money,
    one_in,
    signed_money,
    signed_share,
    whole,
)

if TYPE_CHECKING:
    pass


def outline(result: AuditResult) -> Outline:
    """The audit's outline, led by the bettor of most concern and any finding about the others."""
    in_full, several = featured(result), len(result.bettors) > 1
    lead = [
        answer._replace(name=f"{bettor.name}, {answer.name.lower()}") if several else answer
        for bettor in in_full
        for answer in answers(result, bettor).values()
        if bettor is in_full[0] or answer.tone == "alarm"
    ]
    sections = []
    if several:
        about = "Those with a finding come first. The timing p-value is the least of their bets'."
        sections.append(Section("All bettors", about, bettor_rows(result), main=True))
    for bettor in in_full:
        is_first = bettor is in_full[0]
        own = _sections(result, bettor, with_answers=not is_first)
        sections += own if is_first else (replace(part, folded=True, main=False) for part in own)
    return Outline("Audit of bets", subtitle(result), lead, notes(result), sections)


def _sections(result: AuditResult, bettor: BettorAudit, *, with_answers: bool) -> Iterator[Section]:
    said = {
        topic: " ".join([answer.text, *answer.remarks])
        for topic, answer in answers(result, bettor).items()
    }

    def title(text: str) -> str:
        return f"{bettor.name}: {text}" if len(result.bettors) > 1 else capitalised(text)

    about = "Expected profit is each stake times the exact edge of its round. The rest is luck."
    if with_answers:
        about = " ".join(
            text for topic, text in said.items() if topic != "timing" or not bettor.timing
        )
    curve = (
        [Chart("", partial(charts.profit, bettor.curve))] if bettor.curve and bettor.bets else []
    )
    yield Section(title("the result"), about, result_rows(result, bettor), charts=curve, main=True)
    if bettor.timing:
        about = (
            "The edge is what a unit staked is expected to make, given the cards left. The p-value "
            "is the share of records in which stakes chosen without regard to the cards follow it "
            f"as closely. It counts as a finding at {ALARM_LEVEL:g} or less."
        )
        about = said["timing"] if with_answers else about
        yield Section(title("the timing"), about, timing_rows(result, bettor))
    for bet, chart in bettor.charts.items():
        shown, shoes = len(chart.shoes), bettor.timing[bet].shoes
        some = (
            f" Of {counted(shoes, 'shoe')}, {shown} in a row can be seen here."
            if shown < shoes
            else ""
        )
        drawn = [
            Chart("Through one shoe", partial(charts.through_a_shoe, chart, style.bet_colour(bet))),
            Chart(
                "Mean stake, from the worst rounds to the best",
                partial(charts.stake_by_edge, chart, style.bet_colour(bet)),
            ),
        ]
        if shown > 1:
            drawn.append(
                Chart(
                    "Shoe by shoe: a dot is a stake",
                    partial(charts.every_shoe, chart, bettor.timing[bet].usual_edge),
                )
            )
        yield Section(
            title(f"{result.bet_names[bet]} stakes against the edge"),
            f"Stakes that follow the edge rise with it, whatever the round.{some}",
            charts=drawn,
        )
    if bettor.payouts.wrong:
        yield Section(
            title("payouts that differ"),
            "Due is the round's profit by the table's terms. Recorded is the profit that the "
            "payout or the balance implies.",
            wrong_payout_rows(result, bettor, _MOST_PAYOUTS),
            main=True,
        )


_MOST_PAYOUTS = 100
_MOST_LISTED = 50
_LONGEST_NAME = 20


def subtitle(result: AuditResult) -> str:
    bettors = f", {counted(len(result.bettors), 'bettor')}" if len(result.bettors) > 1 else ""
    size = f"{counted(result.shoes, 'shoe')}, {counted(result.rounds, 'round')}{bettors}"
    return f"{result.data}: {size}; table {result.table}"


def by_concern(result: AuditResult) -> list[BettorAudit]:
    return sorted(result.bettors, key=lambda bettor: bettor.concern, reverse=True)


def featured(result: AuditResult) -> list[BettorAudit]:
    """The bettors who are reported in full."""
    return by_concern(result)[:GIVEN_IN_FULL]


def notes(result: AuditResult) -> list[str]:
    said = list(result.notes)
    if (bettors := len(result.bettors)) > GIVEN_IN_FULL:
        shown = f", and {_MOST_LISTED} are listed" if bettors > _MOST_LISTED else ""
        said.append(
            f"Of {bettors:,} bettors, {GIVEN_IN_FULL} are given in full{shown}: those with a "
            "finding first, and then by money staked. --bettor NAME gives another, and --json all."
        )
    if result.timing_tests > 1:
        said.append(
            f"Each timing p-value allows for all {result.timing_tests:,} pairs of a bettor and a "
            "bet in the record."
        )
    return said


def answers(result: AuditResult, bettor: BettorAudit) -> dict[str, Answer]:
    """By topic."""
    names = result.bet_names
    rules = [rule_answer(names[bet], t.count) for bet, t in bettor.timing.items() if t.count]
    odd_bets = [
        f"The result on {names[bet]} alone is beyond luck. Check how those stakes were recorded."
        for bet, figures in bettor.by_bet.items()
        if figures.beyond_luck and not bettor.beyond_luck
    ]
    read_as = [" ".join(bettor.payouts.read_as)] if bettor.payouts.read_as else []
    topics = {
        "result": (bettor.answers.result, bettor.beyond_luck, odd_bets),
        "timing": (bettor.answers.timing, bettor.follows_edge, rules),
        "payouts": (bettor.answers.payouts, bettor.wrong_payouts > 0, read_as),
    }
    if bettor.limit_breaches:
        text = (
            f"The table should have refused the stakes of {counted(bettor.outside_limits, 'round')}"
            ". They are settled as recorded."
        )
        breaches = [
            f"{breach.reason} ({counted(breach.rounds, 'round')}, "
            f"first in shoe {breach.first_shoe}, round {breach.first_round})"
            for breach in bettor.limit_breaches
        ]
        topics["limits"] = text, False, breaches
    return {
        topic: Answer(text, topic.title(), style.SECOND, remarks, "alarm")
        if stands_out
        else Answer(text, topic.title(), remarks=remarks)
        for topic, (text, stands_out, remarks) in topics.items()
    }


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
    """Two significant digits, never with an exponent."""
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


def bettor_rows(result: AuditResult) -> Rows:
    rows = []
    for bettor in by_concern(result)[:_MOST_LISTED]:
        closest = min(
            bettor.timing.values(), key=lambda t: (t.p_value, not t.stakes_vary), default=None
        )
        answers = _luck(bettor), p_value(closest), _wrong(bettor, bettor)
        rows.append([_short(bettor.name), *_money_cells(bettor)[2:], *answers])
    return Rows(["Bettor", *_MONEY_HEADINGS[2:], "Luck", "Timing p", "Wrong payouts"], rows)


def _wrong(bettor: BettorAudit, figures: StakeFigures) -> str:
    return whole(figures.wrong_payouts) if bettor.payouts.checked else NOTHING


def _bets_and_all(result: AuditResult, bettor: BettorAudit) -> list[tuple[str, str, StakeFigures]]:
    """The id, name and figures of each bet, and of all together if there are several."""
    bets = [(bet, result.bet_names[bet], figures) for bet, figures in bettor.by_bet.items()]
    return [*bets, ("", "All", bettor)] if len(bets) > 1 else bets


def result_rows(result: AuditResult, bettor: BettorAudit) -> Rows:
    rows = [
        [
            name,
            *_money_cells(figures),
            signed_money(round(figures.expected_per_hour, 2)),
            f"{figures.wins:,} / {figures.losses:,} / {figures.pushes:,}",
            _luck(figures),
            _wrong(bettor, figures),
        ]
        for _, name, figures in _bets_and_all(result, bettor)
    ]
    more = ("Expected an hour", "Won / lost / pushed", "Luck", "Wrong payouts")
    return Rows(["Bet", *_MONEY_HEADINGS, *more], rows)


def timing_rows(result: AuditResult, bettor: BettorAudit) -> Rows:
    rows = [
        [
            result.bet_names[bet],
            signed_share(timing.mean_edge),
            signed_share(timing.usual_edge),
            p_value(timing),
            _finding(timing),
        ]
        for bet, timing in bettor.timing.items()
    ]
    return Rows(["Bet", "Edge on the money staked", "Usual edge", "p-value", "Finding"], rows)


def _finding(timing: Timing) -> str:
    if timing.follows_edge:
        return "follows the edge"
    if not timing.stakes_vary:
        return "nothing to test"
    return "none" if timing.enough_shoes else "too few shoes"


def wrong_payout_rows(result: AuditResult, bettor: BettorAudit, most: int) -> Rows:
    def row(payout: WrongPayout) -> list[str]:
        return [
            f"Shoe {_short(payout.shoe)}, round {payout.round}",
            " + ".join(result.bet_names[bet] for bet in payout.bets) or "no bet",
            money(payout.staked),
            signed_money(payout.table_profit),
            signed_money(payout.recorded_profit),
            payout.seen_in,
        ]

    rows = [row(payout) for payout in bettor.payouts.wrong[:most]]
    if (rest := len(bettor.payouts.wrong) - most) > 0:
        rows.append([f"{rest:,} more", "see --json", "", "", "", ""])
    return Rows(["Where", "Bet", "Staked", "Due", "Recorded", "Seen in"], rows)


# The test finds a steady counter nearly always in this many shoes, and often misses one in half.
SHOES_TO_FIND_A_COUNTER = 20


def _all(rounds: int) -> str:
    return "the one round" if rounds == 1 else f"all {rounds:,} rounds"


def result_answer(figures: StakeFigures, rounds_per_hour: int) -> str:
    own = figures
    if not own.bets:
        return "The record does not say enough to settle any stake."
    real = f"{'Won' if own.profit > 0 else 'Lost'} {abs(own.profit):,.2f}"
    due = f"{'win' if own.expected_profit > 0 else 'lose'} {abs(own.expected_profit):,.2f}"
    hourly = "earn" if own.expected_per_hour > 0 else "cost"
    return (
        f"{real if own.profit else 'Broke even'} on {counted(own.bets, 'stake')} that "
        f"{'was' if own.bets == 1 else 'were'} expected to {due}. {_luck_in_words(own)} "
        f"On average such stakes {hourly} {abs(own.expected_per_hour):,.2f} an hour, at "
        f"{counted(rounds_per_hour, 'round')} an hour."
    )


def _luck_in_words(own: StakeFigures) -> str:
    did_well = own.profit > own.expected_profit
    if not own.beyond_luck:
        said = luck_sentence(own.luck, did_well=did_well, same_stakes_only=True)
        if min(own.luck.better, own.luck.worse) >= BEYOND_LUCK:
            return said
        return (
            f"{said} That is not yet beyond luck, since stakes that follow results, or one "
            "bettor among several, get there more often."
        )
    return (
        f"That is beyond luck: on fair shoes fewer than 1 player in {1 / BEYOND_LUCK:,.0f} "
        f"does this {'well' if did_well else 'badly'}, counting or not. Before concluding "
        "anything about a person, check the record for slips, missing stakes, copied rounds "
        "or swapped sides, and for stakes written beside the wrong round."
    )


def timing_answer(
    timing: Mapping[str, Timing],  # by the bet's name
    tests: int,  # in the whole record
) -> str:
    if not timing:
        return "Without the cards, the record cannot show whether the stakes followed the edge."
    if following := {name: result for name, result in timing.items() if result.follows_edge}:
        found = " ".join(_found(name, bet_timing, tests) for name, bet_timing in following.items())
        return (
            f"{found} This is evidence of what the stakes did, not of how they were chosen or "
            "by whom, and it holds only if the record is complete and was not picked for "
            "looking odd."
        )
    tested = [bet_timing for bet_timing in timing.values() if bet_timing.stakes_vary]
    if not tested:
        return "The stakes were flat, or alike in every shoe, so there is no timing to test."
    if not any(test.enough_shoes for test in tested):
        return f"Too few shoes to tell whether the stakes followed the edge{_among(tests)}."
    return f"{_not_found(timing)} {_could_miss(max(test.shoes for test in tested))}"


def _among(tests: int) -> str:
    return f", allowing for {tests:,} tests" if tests > 1 else ""


def _found(name: str, timing: Timing, tests: int) -> str:
    loses = " Even so, they were expected to lose." if timing.mean_edge < 0 else ""
    return (
        f"The {name} stakes followed the exact edge over {counted(timing.shoes, 'shoe')}: it "
        f"averaged {timing.mean_edge:+.2%} on the money staked, against the usual "
        f"{timing.usual_edge:+.2%}. Without regard to the cards, stakes follow it so closely "
        f"in {one_in(timing.p_value, 'record')}{_among(tests)}.{loses}"
    )


def _not_found(timing: Mapping[str, Timing]) -> str:
    name, closest = min(timing.items(), key=lambda result: result[1].p_value)
    if closest.p_value > 0.05:
        return "No sign that the stakes followed the edge."
    return (
        f"The {name} stakes leaned towards the better rounds, as they do by chance in "
        f"{one_in(closest.p_value, 'record')}. That is not a finding: this audit asks for 1 in "
        f"{1 / ALARM_LEVEL:,.0f}."
    )


def _could_miss(shoes: int) -> str:
    if shoes < SHOES_TO_FIND_A_COUNTER:
        return (
            f"With {counted(shoes, 'shoe')} a counter could well be missed; it takes about "
            f"{SHOES_TO_FIND_A_COUNTER}."
        )
    return "So many shoes usually show a steady counter, but may miss an occasional one."


def rule_answer(
    bet: str,  # its name
    rule: FittedRule,
) -> str:
    if rule.tags is None:
        best = f"an exact edge of {rule.trigger:+.2%} or more, which no count tried matches"
    else:
        tags = ",".join(f"{tag:g}" for tag in rule.tags)
        whose = "the published tags" if rule.is_published else "the tags"
        ranks = "ace to ten" if len(rule.tags) == 10 else "ace to king"
        best = f"a {rule.kind} count of {rule.trigger:g} or more with {whose} {tags} ({ranks})"
    main = ", after the main bet that the table demands" if rule.main_bet_cost else ""
    units, hourly = rule.units_per_shoe, rule.money_per_hour
    return (
        f"Best fit for {bet}: {best}. The larger stakes came on "
        f"{rule.raised_at_trigger:,} of {counted(rule.rounds_at_trigger, 'such round')}, and "
        f"on {counted(rule.raised_below_trigger, 'other')}. In simulated shoes, betting just "
        f"those rounds makes {units:+.3f} ± {units.error or 0:.3f} units a shoe: at a stake of "
        f"{rule.stake:,.2f}, {hourly:+,.2f} ± {hourly.error or 0:,.2f} an hour{main}. Similar "
        "counts fit nearly as well, so this does not show which was used, if any."
    )


def payout_answer(payouts: Payouts) -> str:
    checked, wrong = payouts.checked, payouts.wrong
    if not checked:
        return (
            "The record gives no payout or balance to check. If a column holds one, name it "
            "with --column payout=NAME or --column balance=NAME."
        )
    if not wrong:
        return f"The record agrees with the table's payouts in {_all(checked)} checked."
    difference = payouts.difference
    how = f"{abs(difference):,.2f} {'more' if difference > 0 else 'less'} than was due"
    total = f": in all, the bettor got {how}. The result is what was due" if difference else ""
    causes = ["a wrong payment", "a slip in the record", "other terms than this table's"]
    if any(payout.seen_in == "balance" for payout in wrong):
        causes.append("chips bought or cashed")
    return (
        f"The record differs from the table's payouts in {len(wrong):,} of "
        f"{counted(checked, 'round')} checked{total}. The cause may be "
        f"{listed(causes, 'or')}."
    )


def stakes_left_out(
    stakes: int,
    bets: tuple[str, ...],  # names
) -> str:
    return (
        f"The result leaves out {counted(stakes, 'stake')} on {listed(bets)}: "
        "the record gives too little of the cards to settle them all, and counting only those "
        "that it does settle would bias the result."
    )


def stakes_joined(stakes: int) -> str:
    return (
        f"{counted(stakes, 'stake')} had the same bettor, bet and round as another, and "
        "each was added to that one. If they are copies, remove them from the record."
    )


def shoes_repeated(shoes: int) -> str:
    return (
        f"The cards of {counted(shoes, 'shoe')} repeat those of an earlier one. The "
        "timing test counts them once for each bettor, but the result counts every stake."
    )


def priced_from_full_shoe() -> str:
    return "Without cards, expected profit takes every round at a full shoe's edge."
