"""An audit's outline and sentences. They are about a person, so none claims more than it can."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import dropwhile

import numpy as np

from advisor.game.detail import how_to_settle
from advisor.game.table import Bet, Table
from advisor.jobs.audit.bettors import BettorAccounts, StakedRecord
from advisor.jobs.audit.result import (
    ALARM_LEVEL,
    AuditResult,
    BettorAudit,
    FittedRule,
    Foresight,
    StakeFigures,
    Timing,
    Together,
)
from advisor.ledger.luck import BEYOND_LUCK
from advisor.text import counted, listed

from . import audit_charts as charts
from . import style
from .outline import Answer, Chart, Outline, Rows, Section, on_one_screen
from .verdict import luck_sentence
from .wording import (
    NOTHING,
    RAREST_IN_WORDS,
    capitalised,
    money,
    one_in,
    signed_money,
    signed_share,
    two_digits,
    whole,
    with_its_interval,
)

# --- The outline: one screen, and then the details

_ROWS_IN_BRIEF, _MOST_LISTED, _MOST_PAYOUTS, _LONGEST_NAME = 5, 50, 100, 20
_GIVEN_IN_FULL, _MOST_BETS_DRAWN, _SHOES_ON_A_PAGE = 4, 6, 240
_FINDINGS = {  # by topic, gravest first
    "foresight": "follows a card",
    "timing": "follows the edge",
    "payouts": "wrong payouts",
    "result": "beyond luck",
    "limits": "outside limits",
}
_AS_ONE = "All bettors as one"
_TESTS_EXPLAINED = (
    "The edge is what a unit staked is expected to make, given the cards left. The p-value is the "
    "share of records in which stakes chosen without regard to the cards follow it as closely. "
    f"It counts as a finding at {ALARM_LEVEL:g} or less."
)


def outline(result: AuditResult) -> Outline:
    """A small table and the answers. What would overflow one screen waits in the details."""
    full = page_outline(result, with_charts=False)
    brief = Section("In brief", table=_rows_in_brief(result), main=True)
    return on_one_screen(
        replace(full, sections=[brief, *full.sections]),
        essential=1 + sum(one.tone == "alarm" for one in full.answers),  # the total and findings
        pointer=lambda moved: f"The details have {counted(moved, 'more remark')}.",
    )


def page_outline(result: AuditResult, *, with_charts: bool = True) -> Outline:
    bettors, sections, details = _by_concern(result), [], []
    if together := result.together:
        lead = list(_answers_for_all(bettors, together))
        about = "Findings come first. Each p is the share of innocent records that look as odd."
        sections.append(Section("All bettors", about, _bettor_rows(bettors[:_MOST_LISTED])))
        if together.timing:
            rows = _timing_rows(bettors[0], together.timing)
            said = _timing_answer(bettors[0], together.timing).remarks
            sections.append(Section(_AS_ONE, _TESTS_EXPLAINED, rows, lines=said))
    else:
        lead = sorted(_topics(bettors[0]).values(), key=lambda one: one.tone != "alarm")
    drawn = _bets_to_draw(bettors[:_GIVEN_IN_FULL]) if with_charts else []
    for bettor in bettors[:_GIVEN_IN_FULL]:
        shown = (_charts(own, bet, len(drawn)) for own, bet in drawn if own is bettor)
        for part in (*_sections(bettor, several=bool(together)), *shown):
            title = f"{bettor.name}: {part.title}" if together else capitalised(part.title)
            sections.append(replace(part, title=title, folded=bettor is not bettors[0]))
    if len(bettors) > _GIVEN_IN_FULL:
        details.append(
            f"Of {len(bettors):,} bettors, {_GIVEN_IN_FULL} are given in full: those with a "
            "finding first, and then by money staked. --bettor NAME gives another, and --json all."
        )
    if result.timing_tests > 1:
        details.append(
            f"Each bettor's timing p-value allows for all {result.timing_tests:,} pairs of a "
            "bettor and a bet in the record, since more tests give more chances of a fluke."
        )
    size = f"{counted(result.shoes, 'shoe')}, {counted(result.rounds, 'round')}"
    lead = [one._replace(remarks=()) for one in lead if one.text]
    subtitle = f"{result.data}: {size}; table {result.table}"
    return Outline("Audit", subtitle, lead, result.notes, sections, details)


def _by_concern(result: AuditResult) -> list[BettorAudit]:
    def concern(own: BettorAudit) -> tuple[float, ...]:
        findings = own.foresight.found, own.follows_edge, own.beyond_luck, own.wrong_payouts > 0
        return *findings, own.wagered

    return sorted(result.bettors, key=concern, reverse=True)


def _sections(bettor: BettorAudit, *, several: bool) -> Iterator[Section]:
    topics = _topics(bettor)

    def lines(*names: str) -> list[str]:
        """A lone bettor's answers lead the outline, so only their remarks are left to say."""
        answers = (topics[name] for name in names)
        said = (" ".join([one.text if several else "", *one.remarks]).strip() for one in answers)
        return list(filter(None, said))

    about = "Expected profit is each stake times the exact edge of its round."
    drawn = [Chart("", partial(charts.profit, bettor._accounts))] if bettor.bets else []
    said = lines("result", "payouts", "limits")
    yield Section("the result", about, _result_rows(bettor), charts=drawn, lines=said)
    rows, said = _timing_rows(bettor, bettor.timing), lines("timing", "foresight")
    if rows.rows or said:
        about = _TESTS_EXPLAINED if rows.rows else ""
        yield Section("the timing", about, rows if rows.rows else None, lines=said)
    if bettor.payouts.wrong:
        about = (
            "Due is the round's profit by the table's terms. Recorded is the profit that the "
            "payout or the balance implies."
        )
        yield Section("payouts that differ", about, _wrong_payout_rows(bettor))


def _bets_to_draw(bettors: list[BettorAudit]) -> list[tuple[BettorAudit, str]]:
    """Findings come first. Flat stakes make a dull chart, drawn only if there is no other."""
    bets = [(own, bet) for own in bettors for bet in own.timing]
    bets.sort(key=lambda pair: -pair[0].by_bet[pair[1]].wagered)
    bets.sort(key=lambda pair: not pair[0].timing[pair[1]].follows_edge)
    varying = [(own, bet) for own, bet in bets if own.timing[bet].stakes_vary]
    return varying[:_MOST_BETS_DRAWN] or bets[:1]


def _charts(bettor: BettorAudit, bet: str, bets_drawn: int) -> Section:
    shoes, most, colour = bettor._traces(bet), _SHOES_ON_A_PAGE // bets_drawn, style.bet_colour(bet)
    shown, about = shoes, "Stakes that follow the edge rise with it, whatever the round."
    if len(shoes) > most:
        shown = list(dropwhile(lambda shoe: not shoe.stakes.any(), shoes))[:most]
        about += f" Of {counted(len(shoes), 'shoe')}, {len(shown)} in a row can be seen here."
    by_edge = partial(charts.stake_by_edge, shoes, colour)
    drawn = [
        Chart("Through one shoe", partial(charts.through_a_shoe, shown, colour)),
        Chart("Mean stake, from the worst rounds to the best", by_edge),
    ]
    if len(shown) > 1:
        every_shoe = partial(charts.every_shoe, shown, bettor.timing[bet].usual_edge)
        drawn.append(Chart("Shoe by shoe: a dot is a stake", every_shoe))
    return Section(f"{bettor._table.bets[bet].name} stakes against the edge", about, charts=drawn)


# --- Tables

_short = partial(style.shortened, most=_LONGEST_NAME)


def _profit_heading(bettors: Sequence[BettorAudit]) -> str:
    return "Profit due" if any(bettor.payouts.difference for bettor in bettors) else "Profit"


def _rows_in_brief(result: AuditResult) -> Rows:
    bettors = _by_concern(result)
    profit = _profit_heading(bettors)
    if len(bettors) == 1:
        bets = sorted(bettors[0].by_bet.items(), key=lambda bet: -bet[1].wagered)
        names = _short([bettors[0]._table.bets[bet].name for bet, _ in bets])
        rows = [[name, *_money(own)] for name, (_, own) in zip(names, bets, strict=True)]
        headings = ["Bet", "Stakes", "Wagered", profit, "Expected"]
        return _capped(Rows(headings, rows), _ROWS_IN_BRIEF, len(rows))
    rows = []
    for name, bettor in _named(bettors[:_MOST_LISTED]):
        topics = _topics(bettor)
        found = (words for topic, words in _FINDINGS.items() if topics[topic].tone == "alarm")
        rows.append([name, next(found, NOTHING), *_money(bettor)[2:]])
    table = Rows(["Bettor", "Finding", profit, "Expected"], rows)
    return _capped(table, _ROWS_IN_BRIEF, len(bettors))


def _capped(table: Rows, most: int, total: int) -> Rows:
    """At most this many rows, of which the last counts the rest."""
    rest = [f"{total - most + 1:,} more", *[""] * (len(table.headings) - 1)]
    return table if total <= most else table._replace(rows=[*table.rows[: most - 1], rest])


def _named(bettors: list[BettorAudit]) -> Iterator[tuple[str, BettorAudit]]:
    """With short names. Only those listed are shortened, since that compares every pair."""
    names = [bettor.name for bettor in bettors]
    return zip([*_short(names[:_MOST_LISTED]), *names[_MOST_LISTED:]], bettors, strict=True)


def _money(own: StakeFigures) -> list[str]:
    expected = signed_money(round(own.expected_profit, 2))
    return [whole(own.bets), money(own.wagered), signed_money(own.profit), expected]


def _bettor_rows(bettors: list[BettorAudit]) -> Rows:
    rows = []
    for name, own in _named(bettors):
        least = min((bet.p_value for bet in own.timing.values() if bet.stakes_vary), default=None)
        card = own.foresight.p_value if own.foresight.card else None
        tests = _luck(own), _p_value(least), _p_value(card), _wrong(own, own)
        rows.append([name, *_money(own)[2:], *tests])
    headings = ["Profit", "Expected", "Luck", "Timing p", "Known card p", "Wrong payouts"]
    return Rows(["Bettor", *headings], rows)


def _result_rows(bettor: BettorAudit) -> Rows:
    bets = [(bettor._table.bets[bet].name, own) for bet, own in bettor.by_bet.items()]
    rows = [
        [
            name,
            *_money(own),
            signed_money(round(own.expected_per_hour, 2)),
            f"{own.wins:,} / {own.losses:,} / {own.pushes:,}",
            _luck(own),
            _wrong(bettor, own),
        ]
        for name, own in ([*bets, ("All", bettor)] if len(bets) > 1 else bets)
    ]
    more = ("Expected an hour", "Won / lost / pushed", "Luck", "Wrong payouts")
    profit = _profit_heading([bettor])
    return Rows(["Bet", "Stakes", "Wagered", profit, "Expected", *more], rows, splits=True)


def _timing_rows(bettor: BettorAudit, timing: Mapping[str, Timing]) -> Rows:
    rows = []
    for bet, own in timing.items():
        edges = signed_share(own.mean_edge), signed_share(own.usual_edge)
        finding = "none" if own.enough_shoes else "too few shoes"
        tested = _p_value(own.p_value), _FINDINGS["timing"] if own.follows_edge else finding
        tested = tested if own.stakes_vary else (NOTHING, "nothing to test")
        rows.append([bettor._table.bets[bet].name, *edges, *tested])
    return Rows(["Bet", "Edge on the money staked", "Usual edge", "p-value", "Finding"], rows)


def _wrong_payout_rows(bettor: BettorAudit) -> Rows:
    wrong = bettor.payouts.wrong[:_MOST_PAYOUTS]
    rows = [
        [
            f"Shoe {shoe}, round {payout.round}",
            " + ".join(bettor._table.bets[bet].name for bet in payout.bets) or "no bet",
            money(payout.staked),
            signed_money(payout.table_profit),
            signed_money(payout.recorded_profit),
            payout.seen_in,
        ]
        for shoe, payout in zip(_short([payout.shoe for payout in wrong]), wrong, strict=True)
    ]
    table = Rows(["Where", "Bet", "Staked", "Due", "Recorded", "Seen in"], rows)
    return _capped(table, _MOST_PAYOUTS, len(bettor.payouts.wrong))


def _wrong(bettor: BettorAudit, figures: StakeFigures) -> str:
    return whole(figures.wrong_payouts) if bettor.payouts.checked else NOTHING


def _p_value(chance: float | None) -> str:
    if chance is None:
        return NOTHING
    return f"< {RAREST_IN_WORDS:f}" if chance < RAREST_IN_WORDS else two_digits(chance)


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
    return f"{'top' if did_well else 'bottom'} {two_digits(100 * max(share, BEYOND_LUCK))}%"


# --- Answers. The text of each is for the first screen, and its remarks are for the details.

# The timing test nearly always finds a steady counter in this many shoes, dealt this deep.
_SHOES_FOR_A_COUNTER, _ROUNDS_A_DECK = 20, 8
# From this share of missing rounds, the record is too partial to clear anyone.
_PARTIAL = 0.05
_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth")
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_EVIDENCE = (
    "This is evidence of what the stakes did, not of how they were chosen or by whom, and it holds "
    "only if the record is complete and was not picked for looking odd."
)


def _answer(text: str, *remarks: str, found: bool = False) -> Answer:
    answer = Answer(text, remarks=list(filter(None, remarks)))
    return answer._replace(colour=style.SECOND, tone="alarm") if found else answer


def _topics(bettor: BettorAudit) -> dict[str, Answer]:
    return {
        "result": _result_answer(bettor),
        "timing": _timing_answer(bettor, bettor.timing),
        "payouts": _payout_answer(bettor),
        "foresight": _foresight_answer(bettor.foresight),
        "limits": _limits_answer(bettor),
    }


def in_full(bettor: BettorAudit) -> dict[str, str]:
    """The answers that the JSON holds."""
    said = ((topic, answer) for topic, answer in _topics(bettor).items() if topic != "limits")
    return {topic: " ".join([one.text, *one.remarks]).strip() for topic, one in said}


def _answers_for_all(bettors: list[BettorAudit], together: Together) -> Iterator[Answer]:
    """The table's total, each kind of finding for the first bettor with it, and the pooled test."""
    least_seen = max(
        bettors, key=lambda own: (bool(own.timing), _is_partial(own), own.rounds_missing)
    )
    said = [(name, _topics(bettor)) for name, bettor in _named(bettors)]
    yield _answer(_total(bettors, least_seen))
    for topic in _FINDINGS:
        if found := [(name, own[topic]) for name, own in said if own[topic].tone == "alarm"]:
            (name, answer), others = found[0], len(found) - 1
            also = f" Also found for {counted(others, 'other bettor')}." if others else ""
            yield answer._replace(name=name, text=answer.text + also)
    alone = {bet for own in bettors for bet, timing in own.timing.items() if timing.follows_edge}
    rest = {bet: timing for bet, timing in together.timing.items() if bet not in alone}
    pooled = _timing_answer(least_seen, rest)
    if pooled.tone == "alarm":
        yield pooled._replace(name=_AS_ONE, text=f"{pooled.text} No one bettor's stakes show it.")
    elif not alone:
        yield pooled


def _made(profit: float) -> str:
    return f"{'won' if profit > 0 else 'lost'} {abs(profit):,.2f}" if profit else "broke even"


def _is_partial(own: BettorAudit) -> bool:
    """Whether the stakes were valued by the cards seen, and many of those may be unrecorded."""
    return bool(own.timing) and (own.rounds_missing >= _PARTIAL or own.shoes_are_short)


def _total(bettors: list[BettorAudit], least_seen: BettorAudit) -> str:
    """What the stakes made and were expected to make, with a warning if the record is partial."""
    profit, stakes = round(sum(own.profit for own in bettors), 2), sum(own.bets for own in bettors)
    due = "at the right payouts, " if any(own.payouts.difference for own in bettors) else ""
    who = f"the {len(bettors):,} bettors " if len(bettors) > 1 else ""
    made = capitalised(f"{due}{who}{_made(profit)} on {counted(stakes, 'stake')}")
    amount = sum(own.expected_profit for own in bettors)
    expected = f"expected {'win' if amount > 0 else 'loss'} of {abs(amount):,.2f}"
    if not _is_partial(least_seen):
        return f"{made}, against an {expected}."
    if least_seen.rounds_missing >= _PARTIAL:
        missing = f"{'up to ' if who else ''}{least_seen.rounds_missing:.0%}"
        lacks = f"The record lacks {missing} of the rounds dealt before the stakes."
    else:
        lacks = "The shoes are much shorter than the table deals, so the record may lack rounds."
    return (
        f"{made}. {lacks} The {expected} goes only by the cards recorded: the true figure may be "
        "very different."
    )


def _result_answer(own: BettorAudit) -> Answer:
    if not own.bets:
        return _answer("The record does not say enough to settle any stake.")
    text = _total([own], own)
    did_well, table = own.profit > own.expected_profit, own._table
    if own.beyond_luck:
        text += (
            f" That is beyond luck: fewer than 1 player in {1 / BEYOND_LUCK:,.0f} does this "
            f"{'well' if did_well else 'badly'}. Before judging anyone, check the record."
        )
    elif not _is_partial(own):
        text += f" {luck_sentence(own.luck, did_well=did_well, same_stakes_only=True)}"
    odd_bets = [table.bets[bet].name for bet, figures in own.by_bet.items() if figures.beyond_luck]
    if odd_bets and not own.beyond_luck:
        text += f" On {listed(odd_bets)} alone the result is beyond luck: check the record."
    remarks = [
        f"That play is expected to {'earn' if own.expected_per_hour > 0 else 'cost'} "
        f"{abs(own.expected_per_hour):,.2f} an hour, at {own._rounds_per_hour:,} recorded "
        "rounds an hour."
    ]
    if own.rounds_missing and not (table.reshuffles or _is_partial(own)):
        remarks.append(
            "Expected profit goes only by the cards recorded; with none, it is a full shoe's."
        )
    if odd_bets or own.beyond_luck:
        remarks.append("Look for missing stakes, copied rounds, swapped sides or shifted rows.")
    elif min(own.luck.better, own.luck.worse) < BEYOND_LUCK:
        remarks.append(
            "The result is not yet beyond luck, since stakes that follow results, or one bettor "
            "among several, get there more often."
        )
    return _answer(text, *remarks, found=own.beyond_luck or bool(odd_bets))


def _timing_answer(own: BettorAudit, by_bet: Mapping[str, Timing]) -> Answer:
    """`by_bet` is the timing of this bettor, or of all the bettors as one."""
    table = own._table
    if following := {bet: timing for bet, timing in by_bet.items() if timing.follows_edge}:
        rules = [_rule(table.bets[bet], one.count) for bet, one in following.items() if one.count]
        return _answer(_followed(table, following), _EVIDENCE, *rules, found=True)
    if table.reshuffles:
        return _answer("Every round is valued from a full shoe, so counting cards cannot help.")
    if not by_bet:
        return _answer("Without the cards, the record cannot show whether they were counted.")
    if _is_partial(own):
        return _answer(
            "Without every round of each shoe, the record cannot rule out card counting."
        )
    if not (tested := {bet: timing for bet, timing in by_bet.items() if timing.stakes_vary}):
        return _answer(
            "The stakes were alike in every recorded round or shoe, so card counting cannot be "
            "tested. If the record leaves out rounds without a bet, add them."
        )
    if not any(timing.enough_shoes for timing in tested.values()):
        return _answer("Too few shoes to tell whether the stakes followed the edge.")
    bet, closest = min(tested.items(), key=lambda pair: pair[1].p_value)
    text = "No sign that the stakes followed the edge, as a card counter's do."
    if closest.p_value <= 0.05:
        text = (
            f"The {table.bets[bet].name} stakes leaned towards the better rounds, as happens by "
            f"chance in {one_in(closest.p_value, 'record')}. That is too common to be a finding."
        )
    shoes, length = closest.shoes, closest.rounds / closest.shoes
    if shoes < _SHOES_FOR_A_COUNTER or length < _ROUNDS_A_DECK * table.decks:
        seen = f"{counted(shoes, 'shoe')} of {counted(round(length), 'recorded round')}"
        limit = f"In {seen}, a counter could well be missed."
    else:
        limit = "So many shoes usually show a steady counter, but may miss an occasional one."
    return _answer(f"{text} {limit}")


def _followed(table: Table, following: Mapping[str, Timing]) -> str:
    bet, timing = min(following.items(), key=lambda pair: pair[1].p_value)
    others = f" So did {counted(len(following) - 1, 'other bet')}." if len(following) > 1 else ""
    return (
        f"The {table.bets[bet].name} stakes followed the edge, as a card counter's do: they were "
        f"worth {100 * timing.mean_edge:+.2f} per 100, against the usual "
        f"{100 * timing.usual_edge:+.2f}. Chance does that in {one_in(timing.p_value, 'record')}; "
        f"it does not show how they were chosen.{others}"
    )


def _rule(bet: Bet, rule: FittedRule) -> str:
    if rule.tags is None:
        best = f"an exact edge of {rule.trigger:+.2%} or more, which no count tried matches"
    else:
        tags = ",".join(f"{tag:g}" for tag in rule.tags)
        whose = "the published tags" if rule.is_published else "the tags"
        ranks = "ace to ten" if len(rule.tags) == 10 else "ace to king"
        best = f"a {rule.kind} count of {rule.trigger:g} or more with {whose} {tags} ({ranks})"
    main = ", after the main bet that the table demands" if rule.main_bet_cost else ""
    return (
        f"Best fit for {bet.name}: {best}. The larger stakes came on "
        f"{rule.raised_at_trigger:,} of {counted(rule.rounds_at_trigger, 'such round')}, and "
        f"on {counted(rule.raised_below_trigger, 'other')}. In simulated shoes, betting "
        f"{rule.stake:,.2f} on just those rounds makes "
        f"{with_its_interval(rule.money_per_hour, signed_money)} an hour{main}. Any bracket is the "
        "simulation's 95% interval. Similar counts fit nearly as well, so this does not show "
        "which was used, if any."
    )


def _foresight_answer(own: Foresight) -> Answer:
    if own.card is None:
        needs = "cards in the order dealt, and stakes that vary"
        return _answer("", f"The test for a card known in advance needs {needs}.")
    if not own.found:
        return _answer(
            "",
            f"No sign in {counted(own.rounds, 'round')} that the stakes followed a card before it "
            "was shown. A card that is always known shows in a shoe or two, one known in a fifth "
            "of the rounds in about 20 shoes, and a rarer one may be missed.",
        )
    choice = "choice of Banker or Player" if own.follows == "side" else "size of the stakes"
    at_most = " at most" if own.p_value >= RAREST_IN_WORDS else ""
    return _answer(
        f"The {choice} followed the round's {_PLACES[own.card - 1]} card before it was shown. "
        f"Chance does that in {one_in(own.p_value, 'record')}{at_most}. It does not show how: "
        "stakes logged late or beside the wrong round look the same.",
        f"That rests on {counted(own.rounds, 'round')}. The card named fits best; several cards, "
        f"or the result itself, may have been known instead. {_EVIDENCE}",
        found=True,
    )


def _payout_answer(own: BettorAudit) -> Answer:
    payouts, read_as = own.payouts, " ".join(own.payouts.read_as)
    checked = f"{counted(payouts.checked, 'round')} checked"
    if not payouts.checked:
        return _answer(
            "",
            "The record gives no payout or balance to check. If a column holds one, name it "
            "with --column payout=NAME or --column balance=NAME.",
        )
    if not payouts.wrong:
        return _answer(f"The record agrees with the table's payouts in the {checked}.", read_as)
    taken, ties, first = payouts.taken_on_ties, payouts.ties, payouts.wrong[0]
    faults = []
    if taken:
        every = f"all {_NUMBERS[ties - 2] if 2 <= ties <= 10 else whole(ties)} ties"
        which = (
            "the one tie" if ties == 1 else every if taken == ties else f"{taken} of {ties} ties"
        )
        faults.append(f"the stake was taken on {which}")
    if others := len(payouts.wrong) - taken:
        where = "" if taken else f", first in shoe {first.shoe}, round {first.round}"
        rounds = counted(others, "other round") if taken else f"{others:,} of {checked}"
        faults.append(f"the record differs from the table's payouts in {rounds}{where}")
    text, total = listed(faults), ""
    if difference := payouts.difference:
        recorded = _made(round(own.profit + difference, 2))
        due = _made(own.profit) if own.profit else "broken even"
        text = f"{recorded} by the record, but should have {due}: {text}"
        gap = f"{abs(difference):,.2f} {'more' if difference > 0 else 'less'}"
        total = f"The record shows {gap} than was due."
    in_balance = others and any(payout.seen_in == "balance" for payout in payouts.wrong)
    chips = " Chips bought or cashed look the same." if in_balance else ""
    causes = "The cause may be a wrong payment, a slip in the record, or another table's terms."
    return _answer(f"{capitalised(text)}.{chips}", total, causes, read_as, found=True)


def _limits_answer(own: BettorAudit) -> Answer:
    if not own.limit_breaches:
        return _answer("")
    breaches = (
        f"{breach.reason} ({counted(breach.rounds, 'round')}, "
        f"first in shoe {breach.first_shoe}, round {breach.first_round})"
        for breach in own.limit_breaches
    )
    text = f"The table should have refused the stakes of {counted(own.outside_limits, 'round')}."
    return _answer(text, "They are settled as recorded.", *breaches, found=True)


# --- Notes


def notes(record: StakedRecord, accounts: Sequence[BettorAccounts]) -> Iterator[str]:
    left_out = np.concatenate([settled.bettor.bet[~settled.counted] for settled in accounts])
    if bets := [record.bets[column] for column in np.unique(left_out)]:
        yield (
            f"The result leaves out {counted(len(left_out), 'stake')} on "
            f"{listed(bet.name for bet in bets)}, which the record cannot always settle. "
            f"{how_to_settle(bets)}"
        )
    if joined := len(record.stakes) - sum(len(bettor.row) for bettor in record.bettors):
        yield (
            f"{counted(joined, 'stake')} had the same bettor, bet and round as another, and "
            "each was added to that one. If they are copies, remove them from the record."
        )
    if repeated := len(record.first_identical) - len(np.unique(record.first_identical)):
        yield (
            f"The cards of {counted(repeated, 'shoe')} repeat those of an earlier one. The "
            "tests count them once for each bettor, but the result counts every stake."
        )
