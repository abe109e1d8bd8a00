"""The outline and count sheet of one bet's study, and what a table's study shares with it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from advisor.game.cards import RANKS
from advisor.game.counts import Count, is_balanced, tags_by_rank
from advisor.jobs.study.counts import Effects
from advisor.jobs.study.measuring import StudyRequest
from advisor.jobs.study.result import BetStudy, CountNetProfit, CountPlay, SixSevenRule, Study
from advisor.jobs.study.wagers import Wager
from advisor.results import Estimate
from advisor.text import counted, listed

from . import study_charts as charts
from . import style
from .outline import Answer, Chart, CountCard, Outline, Rows, Section
from .wording import (
    NOTHING,
    Format,
    amount,
    formatted,
    money,
    plain,
    share,
    signed_money,
    signed_share,
    units,
    whole,
    with_interval,
)

# --- What both kinds of study say

ERROR_BARS = (
    "The ev is a bet's expected profit for each 1 staked, and is exact in each round; ± is one "
    "standard error from the sample of shoes."
)
DESIRABILITY = "The desirability index weighs profit against its swings: higher is steadier."
PERFECT_PLAY = "perfect play (a computer that follows every card)"
NO_CARD_MATTERS = "Every round comes from a full shoe, so no card matters and no count can help."
_FEW_SHOES = 1000


def roughly(figure: float) -> str:
    return money(figure) if 0 < abs(figure) < 10 else whole(figure)


def times(estimate: Estimate, factor: float) -> Estimate:
    return Estimate(estimate * factor, estimate.error and estimate.error * factor)


def with_error(estimate: float | None, form: Format) -> str:
    error = estimate.error if isinstance(estimate, Estimate) else None
    return form(estimate) + (f" ± {form(error).lstrip('+')}" if error else "")


def heading(result: Study) -> str:
    shuffle = "no cut card" if result.shuffle == "round" else f"cut card at {result.cut_card}"
    return (
        f"{counted(result.shoes, 'simulated shoe')} (seed {result.seed}), "
        f"{counted(result.decks, 'deck')}, {shuffle}, {result.rounds_per_hour:g} rounds an hour."
    )


def for_seats(result: Study) -> str:
    return f" for {result.seats} seats" if result.seats > 1 else ""


def footing(result: Study, has_main_bet: bool) -> str:
    """What the money assumes."""
    may = "may" if result.both_sides else "cannot"
    sides = f"This assumes that Banker and Player {may} be bet together."
    return f"The cost of the compulsory main bet is included. {sides}" if has_main_bet else sides


def notes(result: Study, per_hour: Estimate, least: float) -> list[str]:
    """The study's own notes, and a warning if more shoes might change its answer."""
    said, error = list(result.notes), per_hour.error or 0
    is_rough = result.shoes < _FEW_SHOES and not 0 < error < per_hour / 10
    if result.interrupted:
        said.append("The study was interrupted; these are the figures so far.")
    if result.shuffle == "shoe" and (is_rough or abs(per_hour - least) < 2 * error):
        said.append("These shoes are too few to be sure: deal more with --shoes.")
    return said


# --- The answer for one bet


def outline(result: BetStudy) -> Outline:
    answers = [
        _can_it_be_beaten(result),
        _what_a_count_wins(result),
        _edge_of_a_full_shoe(result) or _what_stops_it(result),
    ]
    per_hour = result.net.perfect.profit_per_hour
    return Outline(
        f"Study of {result.name} at {result.pays}, table {result.table}",
        heading(result),
        [Answer(text) for text in answers if text],
        [*result.count_warnings, *notes(result, per_hour, result.least_per_hour)],
        list(_sections(result)),
        [] if result.has_count or result.shuffle == "round" else [result.count_origin],
    )


def _can_it_be_beaten(result: BetStudy) -> str:
    wins = f"{roughly(result.net.perfect.profit_per_hour)} an hour{for_seats(result)}"
    staking = f"staking {amount(result.net.top_stake)} when it has the edge"
    if result.worth_attacking:
        return f"Yes, {result.name} can be beaten: {PERFECT_PLAY} wins about {wins}, {staking}."
    if result.perfect.frequency:
        return (
            f"No, {result.name} is not worth attacking: even {PERFECT_PLAY}, {staking}, wins only "
            f"about {wins}, where {amount(result.least_per_hour)} would be worth the trouble."
        )
    no = f"No, {result.name} cannot be beaten"
    if result.shuffle == "round":
        return f"{no}: it loses {-100 * result.full_shoe_ev:.2f} of every 100 staked, in any round."
    return f"{no}, as far as these shoes show: it never had the edge."


def _edge_of_a_full_shoe(result: BetStudy) -> str:
    if result.full_shoe_ev <= 0:
        return ""
    net, edge = result.net, f"{result.full_shoe_ev:+.2%} from a full shoe"
    if net.flat_profit_per_round > 0:
        even = ", even with the main bet" if net.main_stake else ""
        return f"{result.name} pays too much: at {edge}, it wins with no counting{even}."
    return (
        f"By itself {result.name} has {edge}, but {amount(net.stake)} on it takes "
        f"{amount(net.main_stake)} on a main bet, so flat play loses "
        f"{money(-net.flat_profit_per_round)} a round{for_seats(result)}."
    )


class Counter(NamedTuple):
    """A count, with its money an hour when any main bet stays on one side."""

    play: CountPlay
    net: CountNetProfit
    per_hour: Estimate


def _counters(result: BetStudy) -> list[Counter]:
    """The study's counts, the most profitable first."""
    shoes_an_hour = result.rounds_per_hour / result.rounds_per_shoe
    both = (result.count, result.net.count), (result.running_count, result.net.running_count)
    found = (
        Counter(count, net, times(net.with_that_main_bet, shoes_an_hour))
        for count, net in both
        if count and net
    )
    return sorted(found, key=lambda counter: -counter.per_hour)


def _kept_count(result: BetStudy) -> Counter | None:
    """The best count, if it is worth keeping."""
    worth_it = (found for found in _counters(result) if found.per_hour >= result.least_per_hour)
    return next(worth_it, None)


def _what_a_count_wins(result: BetStudy) -> str:
    if result.shuffle == "round":
        return NO_CARD_MATTERS
    if not result.has_count:
        return "No simple count of the cards wins anything." if result.perfect.frequency else ""
    count, _, per_hour = best = _counters(result)[0]
    if not _kept_count(result):
        name = "The best count found" if count.derived else "Your count"
        wins = f"{'loses' if per_hour < 0 else 'wins only'} {roughly(abs(per_hour))} an hour"
        return f"{name} {wins}, so it is not worth keeping."
    ranks = list(zip(RANKS, count.tags, strict=False))
    adds = listed(
        f"{tag:+g} for each {listed((rank for rank, its in ranks if its == tag), 'or')}"
        for tag in sorted(set(count.tags) - {0}, reverse=True)
    )
    true = ", divided by the decks left," if count.kind == "true" else ""
    return (
        f"A person wins about {roughly(per_hour)} an hour by counting {adds}, and betting when "
        f"the shoe's total{true} is {_steps(best)}."
    )


def _steps(counter: Counter) -> str:
    count, main = counter.play, counter.net.main_bet
    said = f"at or above {count.trigger:g}"
    if count.ramp:
        said += f", and raise by a unit at {listed(f'{step:g}' for step in count.ramp)}"
    return said + (f", with the main bet on {main}" if main else "")


def _threshold(result: BetStudy) -> str:
    return f"{amount(result.least_per_hour)} an hour"


def _what_stops_it(result: BetStudy) -> str:
    safe, under = result.safe_cut, f"perfect play under {_threshold(result)}"
    if not result.worth_attacking or result.shuffle == "round":
        return ""
    if safe.cut_card is None:
        return f"No position of the cut card holds {under}."
    return (
        f"The house can hold {under} with the cut card {safe.cut_card} from the end, losing "
        f"{safe.rounds_lost:.0%} of a shoe's rounds."
    )


def _stakes(result: BetStudy) -> str:
    net = result.net
    return amount(net.stake) + (f" to {amount(net.top_stake)}" if net.top_stake > net.stake else "")


def _in_money(result: BetStudy) -> Section:
    net = result.net
    plays = [("Perfect play", amount(net.top_stake), result.perfect, net.perfect.profit_per_hour)]
    if kept := _kept_count(result):
        plays.append(("Counting cards", _stakes(result), kept.play, kept.per_hour))
    rows = [
        [name, stake, share(play.frequency), with_error(per_hour, money)]
        for name, stake, play, per_hour in plays
    ]
    table = Rows(["", "Stake", "Rounds bet", "Wins an hour"], rows)
    said = footing(result, bool(net.main_stake))
    if net.main_stake:
        return Section("In money", table=table, lines=[said], main=True)
    return Section("In money", said, table, main=True)


# --- The details for one bet


def _sections(result: BetStudy) -> Iterator[Section]:
    cards, is_idle = bet_cards(result), _kept_count(result) is None
    if cards:
        yield Section("The count", result.count_origin, count_card=cards[0], folded=is_idle)
    yield _in_money(result)
    if result.shuffle == "shoe":
        yield _by_cut_card(result)
    about = f"A unit is a stake of {amount(result.net.stake)}. {ERROR_BARS} {DESIRABILITY}"
    if (top := _top_units(result)) > 1:
        about += (
            f" Perfect play stakes {top} units, the top of the ramp; with one it would earn "
            f"{with_error(result.perfect.units_per_shoe, units)} a shoe."
        )
    yield Section("What it earns", about, _play_rows(result))
    yield from (Section("The other count", count_card=card, folded=True) for card in cards[1:])
    yield from without_dividing(cards, folded=is_idle)
    if result.shuffle == "shoe":
        yield _which_cards_matter(result)
    if result.six_seven:
        about = "It bets the tie when unseen 6s and 7s are twice as dense as the other ranks."
        rows = _six_seven_rows(result.six_seven)
        yield Section("The 6-and-7 rule against perfect play", about, rows, folded=True)


def _top_units(result: BetStudy) -> int:
    """Perfect play is measured at one unit, and is shown at this many to match a ramp."""
    return 1 + len(result.count.ramp) if result.count else 1


def _by_cut_card(result: BetStudy) -> Section:
    points, top, cut = result.cut_card_curve, _top_units(result), result.safe_cut.cut_card
    in_units = {"Perfect play": [times(point.perfect, top) for point in points]}
    if result.count:
        in_units[_name_of(result.count)] = [at.count for at in points if at.count is not None]
    if nets := [times(point.net, top) for point in points if point.net is not None]:
        in_units["Perfect, net"] = nets
    in_money = {"Perfect play": [point.money_per_hour for point in points]}
    rows = [
        [
            str(point.cut_card),
            f"{point.rounds_per_shoe:.1f}",
            with_error(point.money_per_hour, signed_money),
            *(with_error(curve[place], units) for curve in in_units.values()),
        ]
        for place, point in enumerate(points)
        if point.cut_card in (14, 26, 52, 78, 104, 156, 208, result.cut_card)
    ]
    about = "The fewer cards are cut off, the more an attack earns. Bands are two standard errors."
    if cut is not None:
        reach = with_interval(cut, result.safe_cut.interval, whole)
        about += f" Perfect play falls under {_threshold(result)} at {reach}."
    else:
        about += f" No cut card holds perfect play under {_threshold(result)}."
    if result.worth and (in_units_from := result.not_worth_from_cut) is not None:
        about += f" It falls under {top * result.worth:g} units a shoe at {in_units_from}."
    headings = ["Cut card", "Rounds", "Money an hour", *(f"{name}, units" for name in in_units)]
    drawn = [
        Chart(title, partial(charts.by_cut, result, cut, title, curves))
        for title, curves in (("Money an hour", in_money), ("Units a shoe", in_units))
    ]
    return Section("Profit against the cut card", about, Rows(headings, rows), charts=drawn)


def _which_cards_matter(result: BetStudy) -> Section:
    by_rank = len(set(list(result.effects_by_rank.values())[9:])) > 1
    effects = result.effects_by_rank if by_rank else result.effects_of_removal
    drawn, about = [], []
    if len(set(effects.values())) > 1:
        drawn.append(Chart("Effects of removal", partial(charts.effects, effects)))
        about.append("How the ev moves when one card leaves a full shoe; exact.")
    if result.count and result.count.ev_by_true_count:
        draw = partial(charts.by_count, result.count, style.bet_colour(result.bet))
        drawn.append(Chart(f"Ev against {result.count.kind} count", draw))
        about.append("The mean ev at each count is drawn with one standard deviation either way.")
    row = ["Effect × 10⁶", *(f"{effect * 1e6:+.0f}" for effect in effects.values())]
    table = Rows(["Card", *effects], [row])
    return Section("Which cards matter", " ".join(about), table, charts=drawn)


class Line(NamedTuple):
    """One row of figures: the attribute that it shows, how, and what it means."""

    key: str
    form: Format
    hint: str


PLAY = {
    "Rounds bet": Line("frequency", formatted(".3%"), "Share of all rounds dealt."),
    "Average ev": Line("average_ev", signed_share, "Of each unit staked."),
    "Units a shoe": Line("units_per_shoe", units, "Expected profit, before any main bet."),
    "Units per 100 rounds": Line("units_per_100_rounds", units, "The same, by rounds watched."),
    "Desirability index": Line(
        "desirability_index", plain, "1000 × profit a round over its standard deviation."
    ),
    "Shoes with a bet": Line("shoes_with_a_bet", share, "Shoes that offer at least one."),
}
_OF_COUNTS = {
    "Share of perfect play": Line("share_of_perfect", formatted(".1%"), "Of its units a shoe."),
    "Units a shoe by the sheet": Line(
        "units_per_shoe_by_round", units, "Going by the running count for each round."
    ),
    "Correlation": Line(
        "correlation", formatted(".4f"), "Of the tags with the effects of removal."
    ),
}


def _rows(lines: Mapping[str, Line], columns: Sequence[object]) -> list[list[str]]:
    """A column that lacks a line's figure leaves its cell empty."""

    def cell(column: object, line: Line) -> str:
        return with_error(getattr(column, line.key), line.form) if hasattr(column, line.key) else ""

    return [[label, *(cell(column, line) for column in columns)] for label, line in lines.items()]


def _hints(lines: Mapping[str, Line]) -> dict[str, str]:
    return {label: line.hint for label, line in lines.items()}


def _name_of(count: CountPlay) -> str:
    return f"{count.kind.capitalize()} count"


def _money_lines(result: BetStudy) -> dict[str, Line]:
    net, stakes = result.net, _stakes(result)
    main = f", net of {amount(net.main_stake)} on a main bet" if net.main_stake else ""
    terms = "with each round's cheaper main bet" if net.main_stake else "within the limits"
    lines = {
        f"Profit a shoe at {stakes} a bet{main}": Line(
            "profit_per_shoe", signed_money, f"In money{for_seats(result)}, {terms}."
        )
    }
    if net.main_stake:
        lines["…with that main bet every round"] = Line(
            "with_main_bet_every_round", signed_money, "As when sitting out is not allowed."
        )
    if net.main_stake and result.has_count:
        lines["…with the main bet always on one side"] = Line(
            "with_that_main_bet", signed_money, "A counter cannot tell which side is cheaper."
        )
    pace = f"At {result.rounds_per_hour:g} rounds an hour."
    return lines | {"Profit an hour": Line("profit_per_hour", signed_money, pace)}


def _play_rows(result: BetStudy) -> Rows:
    counts = [counter.play for counter in _counters(result)]
    in_money, perfect, top = _money_lines(result), result.perfect, _top_units(result)
    at_the_top = replace(
        perfect,
        units_per_shoe=times(perfect.units_per_shoe, top),
        units_per_100_rounds=times(perfect.units_per_100_rounds, top),
    )
    rows = _rows(in_money, [result.net.perfect, *(counter.net for counter in _counters(result))])
    rows += _rows(PLAY | _OF_COUNTS if counts else PLAY, [at_the_top, *counts])
    hints = _hints(PLAY | _OF_COUNTS | in_money)
    return Rows(["", "Perfect play", *map(_name_of, counts)], rows, hints)


def _six_seven_rows(by_payout: Mapping[str, SixSevenRule]) -> Rows:
    lines = {
        "Fires on": Line("frequency", formatted(".3%"), "Share of all rounds."),
        "False alarms": Line("false_alarms", formatted(".1%"), "Its bets that were not positive."),
        "Misses": Line("misses", formatted(".1%"), "Positive ties that it did not bet."),
        "Average ev": Line("average_ev", signed_share, "Of its bets."),
        "Units a shoe": Line("units_per_shoe", units, "Following the rule."),
        "Perfect play": Line("perfect_units_per_shoe", units, "Units a shoe."),
    }
    headings = ["The 6-and-7 rule", *(f"At {pays}" for pays in by_payout)]
    return Rows(headings, _rows(lines, list(by_payout.values())), _hints(lines))


# --- Counts, as cards for a page and as a sheet to print

_ROUNDS_ACROSS_A_SHEET, _MOST_SPACED_ROUNDS = 15, 18
_MOST_LINES_IN_FULL = 3  # a sheet with more steps or bets fits one page only by skipping rounds


def count_card(
    title: str,
    tags: Sequence[float],
    kind: str,
    rule: str,
    expected: str,
    by_round: Mapping[str, Sequence[float]],  # for each step or bet, the running counts to bet at
) -> CountCard:
    tens = "; T is any ten-value card" if len(tags) == 10 else ""
    how = f"Running count: start each shoe at 0 and add the tag of every card seen{tens}."
    grid = None
    if kind == "true":
        how += " True count: the running count divided by the decks left."
        rounds = max(map(len, by_round.values()))
        rows = [
            [label, *(f"{count:g}" for count in counts), *[NOTHING] * (rounds - len(counts))]
            for label, counts in by_round.items()
        ]
        grid = Rows(["Round", *map(str, range(1, rounds + 1))], rows)
    by_card = list(zip(RANKS, map(formatted("+g"), tags), strict=False))
    return CountCard(title, by_card, rule, f"{how} {expected}", grid)


def bet_cards(result: BetStudy) -> list[CountCard]:
    def card(counter: Counter, advice: str) -> CountCard:
        count, by_step = counter.play, zip(*counter.play.running_count_by_round, strict=True)
        expected = (
            f"Expect {signed_money(counter.per_hour)} an hour{for_seats(result)}, staking "
            f"{_stakes(result)}."
        )
        if count.kind == "true":
            expected += (
                f" Without dividing it earns {count.units_per_shoe_by_round:+.3g} units a shoe "
                f"instead of {count.units_per_shoe:+.3g}, before any main bet."
            )
        return count_card(
            f"{_name_of(count)} for {result.name} at {result.pays}{advice}",
            count.tags,
            count.kind,
            f"Bet when the {count.kind} count is {_steps(counter)}.",
            expected,
            {f"Bet {counted(n, 'unit')} at or above": row for n, row in enumerate(by_step, 1)},
        )

    counters = _counters(result)
    advice = [": use this one, it wins more", ": the second best"] if counters[1:] else [""]
    return list(map(card, counters, advice))


def _columns(grid: Rows, rounds: Sequence[int]) -> list[list[str]]:
    """The grid's headings and rows, with only these rounds."""
    return [[row[0], *(row[number] for number in rounds)] for row in (grid.headings, *grid.rows)]


def _spaced_rounds(grid: Rows, most: int) -> list[int]:
    """Round 1, and then evenly spaced rounds."""
    rounds = len(grid.headings) - 1
    step = next(step for step in (1, 2, 5, 10, 20, 50) if rounds // step < most)
    return sorted({1, *range(step, rounds + 1, step)})


def without_dividing(cards: Sequence[CountCard], folded: bool) -> Iterator[Section]:
    about = "The running count to bet at, in place of the true count. --sheet prints more rounds."
    for grid in filter(None, (card.by_round for card in cards)):
        headings, *rows = zip(*_columns(grid, _spaced_rounds(grid, 10)), strict=True)
        table = Rows(headings, rows, splits=True)
        yield Section("The count without dividing", about, table, folded=folded)


def sheet(result: Study, cards: Sequence[CountCard]) -> str:
    from .page import environment  # imports plotly, which the terminal does without

    def blocks(grid: Rows) -> list[list[list[str]]]:
        if len(grid.rows) > _MOST_LINES_IN_FULL:
            return [_columns(grid, _spaced_rounds(grid, _MOST_SPACED_ROUNDS))]
        rounds, across = range(1, len(grid.headings)), _ROUNDS_ACROSS_A_SHEET
        return [_columns(grid, rounds[at : at + across]) for at in range(0, len(rounds), across)]

    basis = f"Table {result.table}. From {heading(result)}"
    template = environment().get_template("count_sheet.html")
    return template.render(cards=cards, basis=basis, blocks=blocks)


# --- Sentences that the result holds

WORTH_IS_FOR_ONE_BET = (
    "--worth is in units of one bet, so was not used. For a table, use --worth-per-hour."
)


def count_origin(request: StudyRequest, count: Count | None, wager: Wager, effects: Effects) -> str:
    """How the count was chosen, or why there is none."""
    if request.table.reshuffles:
        return NO_CARD_MATTERS
    if effects.are_all_alike:
        return (
            "No linear count serves: removing any one card has the same effect. The edge comes "
            "from cards bunching by rank or suit, which takes a separate count of each."
        )
    if count is None:
        tried = "these tags" if request.tags else f"tags up to ±{request.level}"
        after = " after the main bet" if wager.main_stakes else ""
        return f"No linear count serves: with {tried}, no trigger earned anything{after}."
    chosen = "trigger was" if request.tags else "tags and trigger were"
    return "" if request.count else f"The {chosen} chosen on other shoes than those scored here."


def count_warnings(request: StudyRequest, count: Count | None, effects: Effects) -> Iterator[str]:
    if count and len(count.tags) == 10 and effects.tell_tens_apart:
        yield (
            "This bet tells T, J, Q and K apart, and ten tags do not: 13 tags would come closer to "
            "perfect play, so judge the risk by those."
        )
    if count and request.count and request.count_kind is None and not is_balanced(count.tags):
        yield (
            f"These tags add up to {4 * sum(tags_by_rank(count.tags)):+g} over a deck, so their "
            "true count drifts as the shoe is dealt. They may be meant as a running count: try "
            "--count running."
        )
