"""The outline and sentences of a whole table's study."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from advisor.jobs.study.result import Protection, TableStudy, Trigger
from advisor.text import counted

from . import study_charts as charts
from .outline import Answer, Chart, CountCard, Outline, Rows, Section
from .study import (
    ERROR_BARS,
    PLAY,
    amount,
    every_tenth_round,
    for_seats,
    heading,
    how_to_count,
    notes,
    tags_by_card,
    too_few_shoes,
    with_error,
    without_dividing,
)
from .wording import NOTHING, formatted, money, signed_money, signed_share

if TYPE_CHECKING:
    pass


def outline(result: TableStudy) -> Outline:
    answers = list(map(Answer, verdict(result)))
    title, sections = table_title(result), list(_sections(result))
    return Outline(title, heading(result), answers, notes(result), sections)


def _sections(result: TableStudy) -> Iterator[Section]:
    card = table_card(result) if result.has_count else None
    if card:
        about = "It was chosen on other shoes than those scored here."
        yield Section("The one count", about, count_card=card, main=True)
    bets = len(result.ranking)
    cut_short = f"The {charts.MOST_BARS} richest of {bets} bets" if bets > charts.MOST_BARS else ""
    yield Section(
        "What each bet can lose",
        f"Perfect play on each bet alone, and on all with one main bet. {ERROR_BARS}",
        money_rows(result),
        charts=[Chart(cut_short, partial(charts.ranking, result))],
        main=True,
    )
    if whole := [protection for protection in result.protections if protection.bet is None]:
        yield Section(
            "Protecting the table",
            assumptions(result),
            protection_rows(result, whole),
            charts=list(_cut_charts(result)),
            main=True,
        )
    if single := [protection for protection in result.protections if protection.bet]:
        about = "The richest bets, each changed alone. Figures are for the whole table."
        yield Section("Protecting one bet", about, protection_rows(result, single))
    if card and card.by_round:
        yield without_dividing(card)
    about = (
        "Staking one unit whenever the bet is positive, whatever the limits. The desirability "
        "index weighs profit against its swings."
    )
    yield Section("The bets in units", about, ranking_rows(result))


def _cut_charts(result: TableStudy) -> Iterator[Chart]:
    yield Chart("What an attack takes", partial(charts.table_by_cut, result))
    if result.ordinary_win_per_hour is not None:
        yield Chart(
            "What moving the cut card saves and costs", partial(charts.saved_and_lost, result)
        )


_percent = formatted(".0%")


def table_title(result: TableStudy) -> str:
    return f"Study of table {result.table}"


def verdict(result: TableStudy) -> list[str]:
    return [" ".join(sentences) for sentences in (exposure(result), advice(result)) if sentences]


def exposure(result: TableStudy) -> list[str]:
    best, perfect, count = result.by_money[0], result.together.perfect, result.together.count
    if not any(ranked.perfect.frequency for ranked in result.ranking):
        return ["No bet was ever positive in these shoes."]
    if not perfect.money_per_shoe:
        return ["Within this table's limits, no bet was ever worth making in these shoes."]
    said = [
        f"Perfect play on all bets together earns {with_error(perfect.money_per_shoe, money)} a "
        f"shoe{for_seats(result)}, or {money(perfect.money_per_hour)} an hour."
    ]
    if best.money_per_shoe:
        said.append(
            f"{best.name} is the most beatable in money: "
            f"{with_error(best.money_per_shoe, money)} a shoe at {amount(best.stake)} a bet."
        )
    if count.money_per_shoe > 0:
        taken = with_error(count.money_per_shoe, money)
        return [
            *said,
            f"One count takes {taken} a shoe, {count.share_of_perfect:.0%} of the whole.",
        ]
    return [*said, "No single count earned anything."]


def advice(result: TableStudy) -> list[str]:
    """The mildest protections that are enough, and what the ordinary action says of them."""
    level, exposed = f"{amount(result.worth_per_hour)} an hour", result.together.perfect
    if not exposed.money_per_shoe:
        return []
    if exposed.money_per_hour < result.worth_per_hour:
        said = [f"That is under {level} already: the table is not worth attacking."]
    elif enough := mildest_enough(result):
        ways = "; or ".join(
            f"{_as_advice(protection)} ({_loss(result, protection)})" for protection in enough
        )
        said = [f"To hold perfect play under {level}: {ways}."]
    else:
        said = [f"No single change tried here holds perfect play under {level}."]
    return said + _worth_its_cost(result) + too_few_shoes(exposed.money_per_shoe)


def mildest_enough(result: TableStudy) -> list[Protection]:
    """Of each kind, the protection that is enough and takes least."""
    mildest: dict[str, Protection] = {}
    for protection in sorted(result.protections, key=lambda protection: -protection.money_per_hour):
        if protection.is_enough:
            mildest.setdefault(protection.kind, protection)
    return [
        protection
        for protection in result.protections
        if mildest.get(protection.kind) is protection
    ]


def _weighed(result: TableStudy) -> list[Protection]:
    """All but lower payouts, which always gain on paper since no player is assumed to leave."""
    return [protection for protection in result.protections if protection.kind != "payout"]


def _worth_its_cost(result: TableStudy) -> list[str]:
    if result.ordinary_win_per_hour is None or not result.protections:
        return []
    weighed = _weighed(result)
    losing = [protection for protection in weighed if (protection.net_per_hour or 0) < 0]
    said = [
        f"The ordinary action wins the house {money(result.ordinary_win_per_hour)} an hour. "
        f"Of {counted(len(weighed), 'change')} to the cut card and limits, "
        f"{len(losing)} would cost more than {'it saves' if len(losing) == 1 else 'they save'}."
    ]
    best = max(weighed, key=lambda protection: protection.net_per_hour or 0, default=None)
    if best and best.saves_more_than_it_costs:
        net = with_error(best.net_per_hour, money)
        said.append(f"The best of those is to {_as_advice(best)}, which gains {net} an hour.")
    if len(weighed) < len(result.protections):
        said.append(
            "Lower payouts are not ranked with them: their gain assumes that no player leaves."
        )
    return said


def _as_advice(protection: Protection) -> str:
    bets = protection.bet_name or "all side bets"
    match protection.kind:
        case "cut_card":
            return f"put the cut card at {protection.setting}"
        case "closing_round":
            return f"close {bets} after round {protection.setting}"
        case "payout":
            return f"pay {protection.setting} on {bets}"
    if protection.bet and protection.maximums:
        return f"cap {bets} at {amount(protection.maximums[protection.bet])}"
    return f"cap {bets} at {protection.setting:.0%} of their maximums"


def _label(protection: Protection) -> str:
    bets = protection.bet_name or "Side bets"
    match protection.kind:
        case "cut_card":
            return f"Cut card at {protection.setting}"
        case "closing_round":
            return f"{bets} to round {protection.setting}"
        case "payout":
            return f"{bets} at {protection.setting}"
    if protection.bet and protection.maximums:
        return f"{bets} up to {amount(protection.maximums[protection.bet])}"
    return f"Side maximums at {protection.setting:.0%}"


def _loss(result: TableStudy, protection: Protection) -> str:
    """What the house gives up: in words, and in money if that is known."""
    cost = (
        ""
        if protection.cost_per_hour is None
        else f"; costs {money(protection.cost_per_hour)} an hour"
    )
    match protection.kind:
        case "cut_card":
            slower = 1 - protection.rounds_per_hour / result.rounds_per_hour
            lost = protection.rounds_lost
            return f"loses {lost:.0%} of a shoe's rounds, {slower:.1%} of an hour's{cost}"
        case "closing_round":
            return f"closed for {protection.rounds_lost:.0%} of the rounds now open{cost}"
        case "payout":
            falls = protection.action_may_fall
            may_fall = f"; gains unless {falls:.0%} of its action leaves" if falls else ""
            return f"house edge {protection.house_edge:.1%}{may_fall}"
    return f"turns away larger stakes{cost}"


def assumptions(result: TableStudy) -> str:
    said = (
        f"Money is for {counted(result.seats, 'seat')} at the limits, after any compulsory main "
        f"bet, at {result.rounds_per_hour:g} rounds an hour with {result.shuffle_minutes:.3g} "
        "minutes between shoes. Each protection is one change, set against perfect play."
    )
    if result.ordinary_win_per_hour is None:
        return f"{said} Give the ordinary stakes with --action to see its cost in money."
    return (
        f"{said} The attackers are taken to be there in {result.attacked * 100:g}% of the hours, "
        "bets that --action leaves out to have no ordinary stakes, and stakes that are turned "
        "away to go on no other bet."
    )


def ranking_rows(result: TableStudy) -> Rows:
    labels = ("Rounds bet", "Average ev", "Units a shoe", "Desirability index")
    lines = [PLAY[label] for label in labels]
    rows = [
        [ranked.name, signed_share(ranked.full_shoe_ev)]
        + [with_error(getattr(ranked.perfect, line.key), line.form) for line in lines]
        for ranked in result.ranking
    ]
    return Rows(["Perfect play", "Full-shoe ev", *labels], rows)


def money_rows(result: TableStudy) -> Rows:
    named = [
        (ranked.name, amount(ranked.stake), ranked.main_stake, ranked) for ranked in result.by_money
    ]
    together = result.together
    wholes = [
        ("All together, perfect play", "", 0.0, together.perfect),
        ("All together, one count", "", 0.0, together.count),
    ]
    rows = [
        [
            name,
            stake + (f" (with {amount(main_stake)})" if main_stake else ""),
            with_error(figures.money_per_shoe, signed_money),
            with_error(figures.money_per_hour, signed_money),
        ]
        for name, stake, main_stake, figures in (*named, *wholes)
    ]
    has_main = any(ranked.main_stake for ranked in result.ranking)
    stake_heading = "Stake (main bet)" if has_main else "Stake"
    return Rows([f"In money{for_seats(result)}", stake_heading, "A shoe", "An hour"], rows)


def reaches(trigger: Trigger) -> str:
    return f"{trigger.trigger:g} or {'more' if trigger.direction == 'above' else 'less'}"


def rules(result: TableStudy) -> list[str]:
    count = result.together.count
    bets = ", ".join(f"{trigger.name} at {reaches(trigger)}" for trigger in count.triggers)
    main = [f"Put any compulsory main bet on {count.main_bet}."] if count.main_bet else []
    return [f"By the {count.kind} count, bet {bets}.", *main]


def by_round_rows(result: TableStudy, most_rounds: int = 10) -> Rows:
    """The running count at which to make each bet, for some of the rounds."""
    triggers = result.together.count.triggers
    longest = max(len(trigger.running_count_by_round) for trigger in triggers)
    rounds = every_tenth_round(longest, most_rounds)
    rows = [
        [
            f"{trigger.name}, at or {trigger.direction}",
            *(
                f"{trigger.running_count_by_round[number - 1]:g}"
                if number <= len(trigger.running_count_by_round)
                else NOTHING
                for number in rounds
            ),
        ]
        for trigger in triggers
    ]
    return Rows(["Running count in round", *map(str, rounds)], rows)


def _left(protection: Protection) -> str:
    return money(protection.money_per_hour) + (" (enough)" if protection.is_enough else "")


def protection_rows(result: TableStudy, protections: Sequence[Protection]) -> Rows:
    """The table's rows. Money is per hour; costs are in money only if the action was given."""
    has_action = result.ordinary_win_per_hour is not None
    rows = []
    for protection in protections:
        share = _percent(protection.share_removed)
        removed = f"{with_error(protection.removes_per_hour, money)} ({share})"
        costs = [_short_loss(protection)]
        if has_action:
            loses = " (costs more)" if (protection.net_per_hour or 0) < 0 else ""
            costs += [
                money(protection.cost_per_hour),
                signed_money(protection.net_per_hour) + loses,
            ]
        rows.append([_label(protection), removed, _left(protection), *costs])
    in_money = ["Costs", "Net gain"] if has_action else []
    return Rows(["Protection, an hour", "Removes", "Leaves", "Gives up", *in_money], rows)


def _short_loss(protection: Protection) -> str:
    match protection.kind:
        case "cut_card":
            return f"{protection.rounds_lost:.0%} of a shoe"
        case "closing_round":
            return f"{protection.rounds_lost:.0%} closed"
        case "payout":
            return f"edge {protection.house_edge:.1%}"
    return "larger stakes"


def table_card(result: TableStudy, most_rounds: int = 10) -> CountCard:
    count = result.together.count
    assert count.tags is not None
    stakes = ", ".join(f"{trigger.name} {amount(trigger.stake)}" for trigger in count.triggers)
    return CountCard(
        f"One {count.kind} count for table {result.table}",
        tags_by_card(count.tags),
        " ".join(rules(result)),
        f"{how_to_count(count.tags, count.kind)} Expect {signed_money(count.money_per_shoe)} a "
        f"shoe{for_seats(result)}, staking {stakes}.",
        by_round_rows(result, most_rounds) if count.kind == "true" else None,
    )
