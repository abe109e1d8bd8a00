"""The outline and sentences of one bet's study, and what a table's study shares with it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from advisor.game.cards import RANKS
from advisor.jobs.study.result import (
    BetStudy,
    CountNetProfit,
    CountPlay,
    SixSevenRule,
    Study,
)
from advisor.results import Estimate
from advisor.text import counted

from . import study_charts as charts
from . import style
from .outline import Answer, Chart, CountCard, Outline, Rows, Section
from .wording import (
    Format,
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

if TYPE_CHECKING:
    pass


def outline(result: BetStudy) -> Outline:
    answers = [Answer(" ".join(earnings(result)))]
    if advice := cut_advice(result):
        answers.append(Answer(" ".join(advice)))
    if not result.count and result.count_note:
        answers.append(Answer(result.count_note))
    title, sections = bet_title(result), list(_sections(result))
    return Outline(title, heading(result), answers, notes(result), sections)


def notes(result: Study) -> list[str]:
    stopped = "The study was interrupted; these are the figures so far."
    return [*([stopped] if result.interrupted else []), *result.notes]


def _sections(result: BetStudy) -> Iterator[Section]:
    cards = bet_cards(result)
    if cards:
        said = result.count_notes if result.count else ()
        yield Section("The count", lines=said, count_card=cards[0], main=True)
    yield Section(
        "Profit against the cut card",
        "The fewer cards are cut off, the more an attack earns. Bands are two standard errors.",
        cut_rows(result),
        charts=[Chart("", partial(charts.bet_by_cut, result))],
        main=True,
    )
    yield Section("What it earns", ERROR_BARS, play_rows(result), main=True)
    if cards and cards[0].by_round:
        yield without_dividing(cards[0])
    for card in cards[1:]:
        about = "Its tags are unbalanced, so that one trigger serves in every round."
        yield Section("A running count", about, count_card=card, main=True)
    yield from _which_cards_matter(result)
    if result.six_seven:
        about = "It bets the tie when unseen 6s and 7s are twice as dense as the other ranks."
        rows = six_seven_rows(result.six_seven)
        yield Section("The 6-and-7 rule against perfect play", about, rows, main=True)


def without_dividing(card: CountCard) -> Section:
    about = "The running count that reaches the trigger, with the usual number of cards unseen."
    return Section("The count without dividing", about, card.by_round)


def _which_cards_matter(result: BetStudy) -> Iterator[Section]:
    by_rank = len(set(list(result.effects_by_rank.values())[9:])) > 1
    effects = result.effects_by_rank if by_rank else result.effects_of_removal
    drawn, about = [], []
    if len(set(effects.values())) > 1:
        drawn.append(Chart("Effects of removal", partial(charts.effects, effects)))
        about.append("How the ev moves when one card leaves a full shoe; exact.")
    if result.count and result.count.ev_by_true_count:
        title = f"Ev against {result.count.kind} count"
        drawn.append(
            Chart(title, partial(charts.by_count, result.count, style.bet_colour(result.bet)))
        )
        about.append("The mean ev at each count is drawn with one standard deviation either way.")
    row = ["Effect × 10⁶", *(f"{effect * 1e6:+.0f}" for effect in effects.values())]
    yield Section(
        "Which cards matter", " ".join(about), Rows(["Card", *effects], [row]), charts=drawn
    )


ERROR_BARS = "Each round's ev is exact; ± is one standard error from the sample of shoes."

amount = formatted(",.12g")
_CUTS_SHOWN = (14, 26, 52, 78, 104, 156, 208)


class Line(NamedTuple):
    """One row of figures: the attribute that it shows, how, and what it means."""

    key: str
    form: Format
    hint: str


def with_error(estimate: Estimate | None, form: Format) -> str:
    error = None if estimate is None else estimate.error
    return form(estimate) + ("" if error is None else f" ± {form(error).lstrip('+')}")


def too_few_shoes(figure: Estimate) -> list[str]:
    """A warning, if advice rests on a figure that is not known to a tenth of its size."""
    if figure.error is not None and figure.error <= abs(figure) / 10:
        return []
    return ["These shoes are too few to rely on: deal more with --shoes."]


def heading(result: Study) -> str:
    stopped = "Interrupted after " if result.interrupted else ""
    return (
        f"{stopped}{counted(result.shoes, 'simulated shoe')} (seed {result.seed}), "
        f"{counted(result.decks, 'deck')}, cut card at {result.cut_card}: "
        f"{result.rounds_per_shoe:.2f} rounds a shoe"
    )


def for_seats(result: Study) -> str:
    return f" for {result.seats} seats" if result.seats > 1 else ""


def bet_title(result: BetStudy) -> str:
    return f"Study of {result.name} at {result.pays}"


def counts_of(result: BetStudy) -> list[tuple[CountPlay, CountNetProfit]]:
    both = (result.count, result.net.count), (result.running_count, result.net.running_count)
    return [(count, net) for count, net in both if count and net]


def _name_of(result: BetStudy, count: CountPlay) -> str:
    return "The count" if count is result.count else "A running count"


def earnings(result: BetStudy) -> list[str]:
    """What perfect play and each count earn. A main bet that must be paid for is counted."""
    perfect, net = result.perfect, result.net
    if not perfect.frequency:
        return [f"{result.name} was never positive in these shoes."]
    said = [
        *_flat_play(result),
        f"{result.name} is positive on {perfect.frequency:.2%} of rounds; perfect play earns "
        f"{with_error(perfect.units_per_shoe, formatted('.4f'))} units a shoe"
        f"{' before the main bet' if net.main_stake else ''}.",
    ]
    if net.main_stake:
        said.append(
            f"Staking {amount(net.top_stake)} and paying for the main bet, it nets "
            f"{with_error(net.perfect.profit_per_shoe, money)} a shoe{for_seats(result)}."
        )
    return said + [_count_earnings(result, *named_count) for named_count in counts_of(result)]


def _flat_play(result: BetStudy) -> list[str]:
    edge, net = f"{result.full_shoe_ev:+.2%}", result.net
    if result.full_shoe_ev <= 0:
        return []
    if net.flat_profit_per_round > 0:
        even = ", even with the main bet" if net.main_stake else ""
        return [f"It pays too much: at {edge} from a full shoe, it wins with no counting{even}."]
    return [
        f"By itself the bet has {edge} from a full shoe, but {amount(net.stake)} on it takes "
        f"{amount(net.main_stake)} on a main bet, so flat play loses "
        f"{money(-net.flat_profit_per_round)} a round{for_seats(result)}."
    ]


def _count_earnings(result: BetStudy, count: CountPlay, net: CountNetProfit) -> str:
    name, profit = _name_of(result, count), net.with_that_main_bet
    pays_main_bet = bool(result.net.main_stake)
    if profit < 0 and pays_main_bet:
        loss = Estimate(-profit, profit.error)
        return f"{name} loses {with_error(loss, money)} a shoe after the main bet."
    if profit <= 0 or net.share_of_perfect is None:
        return f"{name} earns nothing."
    if pays_main_bet:
        return f"{name} nets {with_error(profit, money)}, {net.share_of_perfect:.0%} of that."
    ramp = " if that stakes the top of the ramp" if count.ramp else ""
    return f"{name} gets {net.share_of_perfect:.0%} of that{ramp}."


def threshold(result: BetStudy) -> str:
    if result.worth_per_hour is None:
        return f"{result.worth:g} units a shoe"
    return f"{amount(result.worth_per_hour)} an hour"


def cut_advice(result: BetStudy) -> list[str]:
    if not result.perfect.frequency:
        return []
    return _safe_cut(result) + too_few_shoes(result.perfect.units_per_shoe)


def _safe_cut(result: BetStudy) -> list[str]:
    cut, lost = result.not_worth_from_cut, result.rounds_lost_at_that_cut
    level = threshold(result) + (", net of the main bet" if result.net.main_stake else "")
    if cut is None:
        return [f"No position of the cut card holds it under {level}."]
    if cut == 0:
        return [f"Even dealt to the end it stays under {level}: not worth attacking."]
    reach = with_interval(cut, result.not_worth_from_cut_interval, whole)
    holds = f"A cut card at about {reach} or more from the end holds it under {level}."
    if cut <= result.cut_card:
        return [holds, f"This table's, at {result.cut_card}, already does."]
    return [holds, f"That loses {lost:.0%} of a shoe's rounds."]


def rule(count: CountPlay, net: CountNetProfit) -> str:
    """When to bet, and with which main bet."""
    said = f"Bet at a {count.kind} count of {count.trigger:g} or more"
    if count.ramp:
        said += f", and add a unit at {' and at '.join(f'{step:g}' for step in count.ramp)}"
    return said + (f", with the main bet on {net.main_bet}." if net.main_bet else ".")


def every_tenth_round_rows(count: CountPlay) -> Rows:
    rounds = every_tenth_round(len(count.running_count_by_round))
    rows = [
        [
            f"Running count for {counted(step + 1, 'unit')}" if count.ramp else "Running count",
            *(f"{count.running_count_by_round[number - 1][step]:g}" for number in rounds),
        ]
        for step in range(1 + len(count.ramp))
    ]
    return Rows(["To bet without dividing, in round", *map(str, rounds)], rows)


def every_tenth_round(rounds: int, most: int = 10) -> list[int]:
    """Round 1, and then evenly spaced rounds: every tenth for a shoe of eight decks."""
    step = next(step for step in (1, 2, 5, 10, 20, 50) if rounds // step < most)
    return sorted({1, *range(step, rounds + 1, step)})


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
}


def _rows(lines: Mapping[str, Line], columns: Sequence[object]) -> list[list[str]]:
    """A column that lacks a line's figure leaves its cell empty."""
    return [
        [
            label,
            *(with_error(getattr(c, key), form) if hasattr(c, key) else "" for c in columns),
        ]
        for label, (key, form, _) in lines.items()
    ]


def _hints(*lines: Mapping[str, Line]) -> dict[str, str]:
    return {label: line.hint for column in lines for label, line in column.items()}


def _money_lines(result: BetStudy) -> dict[str, Line]:
    net, is_ramp = result.net, result.net.top_stake > result.net.stake
    stakes = amount(net.stake) + (f" to {amount(net.top_stake)}" if is_ramp else "")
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


def play_rows(result: BetStudy) -> Rows:
    counts, in_money = counts_of(result), _money_lines(result)
    plays = [result.perfect, *(count for count, _ in counts)]
    rows = _rows(PLAY | _OF_COUNTS if counts else PLAY, plays)
    if counts:
        rows.append(["Correlation", "", *(formatted(".4f")(c.correlation) for c, _ in counts)])
    rows += _rows(in_money, [result.net.perfect, *(net for _, net in counts)])
    hints = _hints(PLAY, _OF_COUNTS, in_money)
    hints["Correlation"] = "Of the tags with the effects of removal, over 13 ranks."
    return Rows(
        ["", "Perfect play", *(_name_of(result, count) for count, _ in counts)], rows, hints
    )


def cut_rows(result: BetStudy) -> Rows:
    curves = charts.cut_curves(result)
    rows = [
        [
            str(point.cut_card),
            f"{point.rounds_per_shoe:.1f}",
            *(with_error(curve[place], units) for curve in curves.values()),
            with_error(point.money_per_hour, signed_money),
        ]
        for place, point in enumerate(result.cut_card_curve)
        if point.cut_card in (*_CUTS_SHOWN, result.cut_card)
    ]
    return Rows(["Units a shoe, by cut card", "Rounds", *curves, "Money an hour"], rows)


def six_seven_rows(by_payout: Mapping[str, SixSevenRule]) -> Rows:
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


_MOST_STEPS_BY_ROUND = 3


def tags_by_card(tags: Sequence[float]) -> list[tuple[str, str]]:
    return list(zip(RANKS, map(formatted("+g"), tags), strict=False))


def how_to_count(tags: Sequence[float], kind: str) -> str:
    tens = "; T is any ten-value card" if len(tags) == 10 else ""
    true = " True count = running count × 52 / unseen cards." if kind == "true" else ""
    return f"Start each shoe at 0 and add the tag of every card seen{tens}.{true}"


def bet_cards(result: BetStudy) -> list[CountCard]:
    def card(count: CountPlay, net: CountNetProfit) -> CountCard:
        expected = f"{count.units_per_shoe_by_round:+.2f} units a shoe by the running count"
        if result.net.main_stake:
            expected += ", before the main bet,"
        return CountCard(
            f"{count.kind.capitalize()} count for {result.name} at {result.pays}",
            tags_by_card(count.tags),
            rule(count, net),
            f"{how_to_count(count.tags, count.kind)} Expect {expected} with "
            f"{counted(result.decks, 'deck')} and the cut card at {result.cut_card}.",
            _every_round_rows(count) if count.kind == "true" else None,
        )

    return [card(*named_count) for named_count in counts_of(result)]


def _every_round_rows(count: CountPlay) -> Rows:
    """Ten rounds per row. A long ramp would not fit, so it gets one row per step for
    some rounds.
    """
    if len(count.ramp) >= _MOST_STEPS_BY_ROUND:
        return every_tenth_round_rows(count)
    cells = ["/".join(f"{step:g}" for step in steps) for steps in count.running_count_by_round]
    rows = [
        [f"{first + 1} to {min(first + 10, len(cells))}", *(cells[first:] + [""] * 9)[:10]]
        for first in range(0, len(cells), 10)
    ]
    return Rows(["Rounds", *map(str, range(1, 11))], rows)


def every_card_alike() -> str:
    return (
        "No linear count serves: removing any one card has the same effect. The edge comes "
        "from cards bunching by rank or suit, which takes a separate count of each."
    )


def no_trigger_pays(
    level: int | None,  # the largest tag tried; None if the tags were given
    after_main_bet: bool,
) -> str:
    tried = "these tags" if level is None else f"tags up to ±{level}"
    after = " after the main bet" if after_main_bet else ""
    return f"No linear count serves: with {tried}, no trigger earned anything{after}."


def chosen_on_other_shoes(tags_too: bool) -> str:
    chosen = "tags and trigger were" if tags_too else "trigger was"
    return f"The {chosen} chosen on other shoes than those scored here."


def tens_differ() -> str:
    return (
        "This bet tells T, J, Q and K apart, and ten tags do not: 13 tags would come closer "
        "to perfect play, so judge the risk by those."
    )


def unbalanced_true_count(sum_over_a_deck: float) -> str:
    return (
        f"These tags add up to {sum_over_a_deck:+g} over a deck, so their true count "
        "drifts as the shoe is dealt. They may be meant as a running count: try "
        "--count running."
    )


def worth_is_for_one_bet() -> str:
    return "--worth is in units of one bet, so was not used. For a table, use --worth-per-hour."
