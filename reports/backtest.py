"""The page of a backtest: the verdicts, then what was won against what was due, then the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from advisor.jobs.backtest.result import BacktestFindings
from advisor.jobs.backtest.series import BacktestCharts, TripAxes
from advisor.text import counted
from reports import backtest_charts as draw
from reports import style
from reports.backtest_charts import Drawn
from reports.backtest_words import backtest_subtitle, money_terms, strategy_rows
from reports.page import Answer, Chart, Section, Switch, render, strategy_group


def backtest_page(
    result: BacktestFindings,
    charts: BacktestCharts,
    ran: Mapping[str, str],
    more: Sequence[Section] = (),
) -> str:
    """`more` are sections that the user asked for, which go above the folded ones."""
    everyone = list(_everyone(charts))
    asked, notes = everyone[: len(result.strategies)], list(map(str, result.notes))
    drawn = [each for each in asked if each.figures.bets]
    if len(drawn) > len(style.STRATEGIES):
        drawn = drawn[: len(style.STRATEGIES)]
        notes.append(f"Charts show the first {len(drawn)} strategies that bet; tables show all.")
    columns, colours = [each.figures for each in everyone], [each.colour for each in everyone]
    sections = [_against_expected(result, drawn)] if drawn else []
    headline = strategy_rows(result, columns, headline=True)
    sections.append(Section("Side by side", "Brackets hold 95% intervals.", headline, colours))
    sections += more
    if drawn and charts.trip_axes:
        sections += _trips(result, drawn, charts.trip_axes)
    if drawn:
        sections += [_drawdown(drawn, charts.trip_axes), _stakes(drawn, charts)]
    if charts.depth:
        sections.append(_depth(charts))
    further = strategy_rows(result, columns, headline=False)
    sections.append(Section("More figures", "", further, colours, folded=True))
    answers = [
        Answer(each.figures.verdict, each.name, each.colour, list(map(str, each.figures.remarks)))
        for each in asked
    ]
    subtitle = f"{backtest_subtitle(result)}. {money_terms(result)}"
    return render("Backtest", subtitle, answers, notes, sections, ran)


def _everyone(charts: BacktestCharts) -> Iterator[Drawn]:
    for place, each in enumerate(charts.strategies):
        figures, has_colour = each.figures, place < len(style.STRATEGIES) and not each.is_baseline
        if each.is_baseline:
            figures = replace(figures, name="flat Banker (baseline)")
        colour = style.STRATEGIES[place] if has_colour else style.BASELINE
        yield Drawn(figures, each.course, each.trips, colour, strategy_group(place))


def _against_expected(result: BacktestFindings, drawn: Sequence[Drawn]) -> Section:
    about = "The dashed line is what the stakes were worth"
    about += "." if result.prices == "exact" else ", at full-shoe prices."
    about += " The grey band is roughly the reach of luck: two standard deviations either way."
    if any(each.figures.loss_rebate for each in drawn):
        about += " The loss rebate is not drawn."
    return Section(
        "Real against expected",
        about,
        charts=[each.own_chart(draw.course(each, result)) for each in drawn],
        switches=[Switch(each.name, each.colour, each.group) for each in drawn],
    )


def _trips(result: BacktestFindings, drawn: Sequence[Drawn], axes: TripAxes) -> list[Section]:
    trips = result.strategies[0].trips
    assert trips is not None
    about = f"Percentiles of the bankroll over {counted(trips.count, 'trip')}."
    if axes.fan_trips < trips.count:
        about += f" Before their end, they are drawn from the first {axes.fan_trips:,}."
    endings = [Chart("Final bankrolls", draw.final_bankrolls(drawn, axes, result.bankroll))]
    if any(each.figures.ruined for each in drawn):
        endings.append(Chart("Ruin over time", draw.ruin(drawn, axes)))
    return [
        Section(
            "How a trip ends",
            "The rarest half percent of bankrolls at each end is counted in the outermost step.",
            charts=endings,
        ),
        Section(
            "How a trip goes",
            about,
            charts=[each.own_chart(draw.fan(each, axes)) for each in drawn],
            folded=True,
        ),
    ]


def _drawdown(drawn: Sequence[Drawn], axes: TripAxes | None) -> Section:
    if axes:
        about = "The share of trips in which the bankroll fell at least so far below its peak."
        charts = [Chart("Worst fall in a trip", draw.drawdowns_of_trips(drawn, axes))]
    else:
        about = "How far the bankroll stood below its peak, at its worst in each stretch of rounds."
        charts = [each.own_chart(draw.drawdown(each)) for each in drawn]
    return Section("Drawdown", about, charts=charts, folded=True)


def _stakes(drawn: Sequence[Drawn], charts: BacktestCharts) -> Section:
    return Section(
        "Stakes, and profit by bet",
        "Dots are the largest stake in each stretch of rounds, and dotted lines the table's "
        "maximum. Bars are real profit, and diamonds are expected profit.",
        charts=[
            Chart("Stakes against limits", draw.stakes(drawn, charts.maximums)),
            Chart("Profit by bet", draw.by_bet(drawn, charts.bet_names)),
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
            f"{charts.bet_names[bet]}: positive on {edge.positive:.2%} of rounds",
            draw.edge_by_round(edge, style.bet_colour(bet)),
            style.bet_colour(bet),
        )
        for bet, edge in charts.depth.items()
    ]
    return Section("Edge by depth in the shoe", about, charts=drawn, folded=True)
