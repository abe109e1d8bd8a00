"""A backtest's outline and notes. Its first screen is in `backtest_answers`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from advisor.game.money import format_percent
from advisor.game.table import Table
from advisor.jobs.backtest.result import Backtest, BacktestCharts, ShownShoe
from advisor.text import counted, listed

from . import backtest_charts as draw
from . import style
from .backtest_answers import (
    EXPECTED_MEANS,
    Aside,
    of_one,
    of_several,
    ranking_on_one_screen,
    ranking_rows,
)
from .backtest_charts import Drawn
from .backtest_figures import FURTHER, HEADLINE, explained, metric_rows
from .outline import Chart, Outline, Section, Switch, strategy_group
from .rounds_shown import shown_sections
from .wording import INTERVALS, amount, money, rough_share

_MOST_STAKES_LISTED = 8
_WIDEST_HEADING, _WIDEST_IN_A_LEGEND = 26, 22
_TERMS = explained("luck", "desirability_index", "score", "n0")


def outline(
    result: Backtest, charts: BacktestCharts | None = None, first_shoe: ShownShoe | None = None
) -> Outline:
    """A page adds `charts`, and the `first_shoe` of its systems unless another was asked for."""
    everyone = list(_everyone(charts)) if charts else []
    columns = [drawn.figures for drawn in everyone] or result.strategies
    colours, notes = [drawn.colour for drawn in everyone], list(result.notes)
    drawn = [strategy for strategy in everyone[: len(result.strategies)] if strategy.figures.bets]
    if len(drawn) > len(style.STRATEGIES):
        drawn = drawn[: len(style.STRATEGIES)]
        notes.append(f"Charts show the first {len(drawn)} strategies that bet; tables show all.")
    ranked = sorted(result.strategies, key=lambda found: (not found.bets, -found.expected_profit))
    ranking = ranking_rows("Strategy", [found.name for found in ranked], ranked)
    sections = [Section("In short", EXPECTED_MEANS, ranking, main=True)]
    sections += [_against_expected(result, drawn)] if drawn else []
    names = style.shortened([found.name for found in columns], _WIDEST_HEADING)
    headline, further = (metric_rows([*paths], names, columns) for paths in (HEADLINE, FURTHER))
    about = f"{INTERVALS} A rate has none where the shoes are too few to give one."
    about += f" An hour is {result.rounds_per_hour} rounds."
    if len(columns) > len(result.strategies):
        about += " The baseline has the same bankroll, goal and stops as the others."
    sections.append(Section("Side by side", about, headline, colours))
    if shown := result.shown_shoe or first_shoe:
        sections += shown_sections(shown, was_asked=shown is result.shown_shoe)
    if charts and drawn:
        sections += _trips(result, drawn) if drawn[0].series else []
        sections += [_drawdown(drawn), _stakes(drawn, charts)]
    if charts and charts.depth:
        sections.append(_depth(charts))
    sections.append(Section("More figures", _TERMS, further, colours, folded=True))
    if len(ranked) > 1:
        verdicts = [" ".join([f"{one.name}:", one.verdict, *one.remarks]) for one in ranked]
        sections.insert(1 + bool(drawn), Section("Each strategy", lines=verdicts))
    else:
        notes += [remark for remark in ranked[0].remarks if isinstance(remark, Aside)]
    answers = list(of_several(result) if len(ranked) > 1 else of_one(result))
    whole = Outline("Backtest", _subtitle(result), answers, notes, sections)
    return ranking_on_one_screen(whole, keep_rows=charts is not None)


def _everyone(charts: BacktestCharts) -> Iterator[Drawn]:
    labels = style.labels([one.figures.name for one in charts.strategies], _WIDEST_IN_A_LEGEND)
    for place, (strategy, label) in enumerate(zip(charts.strategies, labels, strict=True)):
        figures, colour = strategy.figures, style.BASELINE
        if strategy.is_baseline:
            figures = replace(figures, name="flat Banker (baseline)")
        elif place < len(style.STRATEGIES):
            colour = style.STRATEGIES[place]
        yield Drawn(figures, strategy.course, strategy.trips, label, colour, strategy_group(place))


def _against_expected(result: Backtest, drawn: Sequence[Drawn]) -> Section:
    prices = "" if result.prices == "exact" else ", at full-shoe prices"
    about = (
        f"The dashed line is what the stakes were worth{prices}. The grey band is the reach of "
        "luck: about 19 players in 20 who stake so are inside it."
    )
    if any(strategy.figures.loss_rebate for strategy in drawn):
        about += " The loss rebate is not drawn."
    return Section(
        "Real against expected",
        about,
        charts=[strategy.own_chart(partial(draw.course, strategy, result)) for strategy in drawn],
        switches=[Switch(strategy.name, strategy.colour, strategy.group) for strategy in drawn],
    )


def _trips(result: Backtest, drawn: Sequence[Drawn]) -> list[Section]:
    trips = result.strategies[0].trips
    assert trips is not None
    about = f"Percentiles of the bankroll over {counted(trips.count, 'trip')}."
    if (fan_trips := drawn[0].trips.fan_trips) < trips.count:
        about += f" Before their end, they are drawn from the first {fan_trips:,}."
    endings = [Chart("Final bankrolls", partial(draw.final_bankrolls, drawn, result.bankroll))]
    if any(strategy.figures.ruined for strategy in drawn):
        endings.append(Chart("Ruin over time", partial(draw.ruin, drawn)))
    return [
        Section(
            "How a trip ends",
            "The rarest half percent of bankrolls at each end is counted in the outermost step.",
            charts=endings,
        ),
        Section(
            "How a trip goes",
            about,
            charts=[strategy.own_chart(partial(draw.fan, strategy)) for strategy in drawn],
            folded=True,
        ),
    ]


def _drawdown(drawn: Sequence[Drawn]) -> Section:
    if drawn[0].series:
        about = "The share of trips in which the bankroll fell at least so far below its peak."
        charts = [Chart("Worst fall in a trip", partial(draw.drawdowns_of_trips, drawn))]
    else:
        about = "How far the bankroll stood below its peak, at its worst in each stretch of rounds."
        charts = [strategy.own_chart(partial(draw.drawdown, strategy)) for strategy in drawn]
    return Section("Drawdown", about, charts=charts, folded=True)


def _stakes(drawn: Sequence[Drawn], charts: BacktestCharts) -> Section:
    return Section(
        "Stakes, and profit by bet",
        "Dots are the largest stake in each stretch of rounds, and dotted lines the table's "
        "maximum. Bars are real profit, and diamonds are expected profit.",
        charts=[
            Chart("Stakes against limits", partial(draw.stakes, drawn, charts.maximums)),
            Chart("Profit by bet", partial(draw.by_bet, drawn, charts.bet_names)),
        ],
        folded=True,
    )


def _depth(charts: BacktestCharts) -> Section:
    about = (
        f"The exact edge before each round, over {counted(charts.depth_shoes, 'shoe')}. Above "
        "zero, the bet wins in the long run."
    )
    if charts.depth_shoes > 1:
        about += " Late rounds that few shoes reach are left out."
    drawn = [
        Chart(
            f"{charts.bet_names[bet]}: positive on {edge.positive:.2%} of rounds"
            + (f"; closed after round {edge.closes_after}" if edge.closes_after else ""),
            partial(draw.edge_by_round, edge, style.bet_colour(bet)),
            style.bet_colour(bet),
        )
        for bet, edge in charts.depth.items()
    ]
    return Section("Edge by depth in the shoe", about, charts=drawn, folded=True)


def _subtitle(result: Backtest) -> str:
    size = f"{counted(result.shoes, 'shoe')}, {counted(result.rounds, 'round')}"
    trips = "One trip"
    if (several := result.strategies[0].trips) and result.trip_shoes:
        trips = f"{counted(several.count, 'trip')} of {counted(result.trip_shoes, 'shoe')}"
    terms = f"bankroll {amount(result.bankroll)}, unit {amount(result.unit)}"
    leaving = [
        *([f"{amount(result.win_goal)} up"] if result.win_goal else []),
        *([f"{amount(result.stop_loss)} down"] if result.stop_loss else []),
        *([f"round {result.trip_rounds:,}"] if result.trip_rounds else []),
    ]
    terms += f", leaving at {listed(leaving, 'or')}" if leaving else ""
    return f"{size} ({result.data}), table {result.table}. {trips}: {terms}."


_ADJUSTMENTS = {
    "capped_at_maximum": "capped at the bet's maximum",
    "rounded_to_step": "rounded down to the table's step",
    "capped_at_share_of_main": "capped at a share of the main bet",
    "capped_at_table_maximum": "capped at the table's maximum",
    "below_minimum": "not placed, being under the bet's minimum",
    "below_table_minimum": "not placed, being under the table's minimum",
    "no_main_bet": "refused for want of a main bet (add main=banker to a built-in strategy)",
    "closed": "refused after the bet closed",
    "both_sides": "refused, as the table takes Banker or Player but not both",
    "all_in": "cut to the money left",
    "progression_reset": "sent back to the progression's start for want of money",
    "not_settled": "handed back, as the record could not settle them",
    "not_worth_main_bet": "not placed, as the compulsory main bet would have eaten the gain",
}


def stakes_adjusted(reason: str, stakes: int, minimum: float | None) -> str:
    """`minimum` is the least that the table takes, if the stakes were under it."""
    said = f"{counted(stakes, 'stake')} {_ADJUSTMENTS[reason]}."
    if minimum is None:
        return said
    return f"{said} The least that the table takes is {minimum:,.12g}; raise --unit."


def stopped_early(
    because: str,  # as `stopped_because`
    where: str,
    bankroll: float,
    peak: float,
    unpaid_stake: float | None,
    losses: int,  # in a row, at the end
    lost_stakes: Sequence[float],  # of those, or of the latest of them
) -> str:
    if not unpaid_stake:
        why = {
            "stop_loss": "its stop-loss ended the trip",
            "last_step": "it ran past its last step",
            "rounds": "it had played its rounds",
        }.get(because, "it reached its win goal")
        return f"Stopped at {where}: {why}."
    said = f"Stopped at {where}: {money(bankroll)} could not pay a stake of {money(unpaid_stake)}."
    if 2 * sum(lost_stakes) < peak - bankroll:
        said += f" It had sunk bit by bit from {amount(peak)}."
    if losses > 1:
        least, most = amount(min(lost_stakes)), amount(max(lost_stakes))
        stakes = listed(map(amount, lost_stakes))
        if least == most or losses > _MOST_STAKES_LISTED:
            stakes = f"{least} each time" if least == most else f"from {least} to {most}"
        said += f" It had just lost {losses:,} times in a row, staking {stakes}."
    return said


_TRIP_ENDINGS = {
    "ruined": "ended in ruin",
    "short_but_ahead": "could not pay a stake though not behind",
    "stop_loss": "hit the stop-loss",
    "win_goal": "reached the win goal",
    "last_step": "ran past the system's last step",
}


def trips_ended(trips: int, counts: Mapping[str, int]) -> str:
    endings = {how: counts[why] for why, how in _TRIP_ENDINGS.items()}
    endings["played to the end"] = trips - sum(endings.values())
    said = [f"{n:,} {how} ({rough_share(n / trips)})" for how, n in endings.items() if n]
    return Aside(f"Of {counted(trips, 'trip')}, {', '.join(said)}.")


def small_sample() -> str:
    return Aside("The sample is small, so real profit says little. Go by expected profit.")


def trips_too_short(rounds: int, wanted: int) -> str:
    return f"A trip's shoes hold about {rounds:,} rounds. To play {wanted:,}, raise --trip-shoes."


def short_last_trip(shoes: int) -> str:
    return Aside(f"The last trip has only {counted(shoes, 'shoe')}.")


def no_cards() -> str:
    return Aside("The record has no cards, so expected profit uses full-shoe prices.")


def no_card_matters() -> str:
    return "This table reshuffles every round, so the cards already dealt change no price."


def some_cards_unknown(rounds: int) -> str:
    return Aside(
        f"The cards of {counted(rounds, 'round')} are not in any known hand; "
        "those not recorded count as unseen."
    )


def bets_left_out(bets: tuple[str, ...]) -> str:
    return f"The record says too little to settle these bets, so none was made: {', '.join(bets)}."


def rebate_notes(table: Table) -> list[str]:
    if not (table.rebate.rate and table.rebate.on == "lost"):
        return []
    return [
        f"This rebate of {format_percent(table.rebate.rate)} is paid on every lost bet, even in a "
        "trip that wins. For a rebate on a trip's net loss, use --loss-rebate or baccarat rebate."
    ]
