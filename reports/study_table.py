"""The page of a whole table's study."""

from collections.abc import Iterator, Mapping

import plotly.graph_objects as go

from advisor.jobs.study.table_result import TableStudyFindings
from reports import study_table_words as words
from reports import style
from reports.page import Answer, Chart, Section, render
from reports.study import CUT_AXIS, draw_cut_curves, page_notes, without_dividing
from reports.study_sheet import table_card
from reports.study_words import ERROR_BARS, heading

_MOST_BARS = 10


def table_page(result: TableStudyFindings, ran: Mapping[str, str]) -> str:
    answers = list(map(Answer, words.verdict(result)))
    title, sections = words.table_title(result), list(_sections(result))
    return render(title, heading(result), answers, page_notes(result), sections, ran)


def _sections(result: TableStudyFindings) -> Iterator[Section]:
    card = table_card(result) if result.has_count else None
    if card:
        about = "It was chosen on other shoes than those scored here."
        yield Section("The one count", about, count_card=card)
    bets = len(result.ranking)
    cut_short = f"The {_MOST_BARS} richest of {bets} bets" if bets > _MOST_BARS else ""
    yield Section(
        "What each bet can lose",
        f"Perfect play on each bet alone, and on all with one main bet. {ERROR_BARS}",
        words.money_rows(result),
        charts=[Chart(cut_short, _ranking(result))],
    )
    if whole := [each for each in result.protections if each.bet is None]:
        yield Section(
            "Protecting the table",
            words.assumptions(result),
            words.protection_rows(result, whole),
            charts=list(_cut_charts(result)),
        )
    if single := [each for each in result.protections if each.bet]:
        about = "The richest bets, each changed alone. Figures are for the whole table."
        yield Section("Protecting one bet", about, words.protection_rows(result, single))
    if card and card.by_round:
        yield without_dividing(card)
    about = (
        "Staking one unit whenever the bet is positive, whatever the limits. The desirability "
        "index weighs profit against its swings."
    )
    yield Section("The bets in units", about, words.ranking_rows(result))


def _ranking(result: TableStudyFindings) -> go.Figure:
    best = result.by_money[:_MOST_BARS][::-1]
    chart = style.figure("Money a shoe with perfect play", "")
    chart.add_bar(
        x=[float(each.money_per_shoe) for each in best],
        y=list(range(len(best))),
        error_x={"array": [each.standard_error for each in best], "thickness": 1},
        marker_color=[style.bet_colour(each.bet) for each in best],
        orientation="h",
        hovertemplate="%{x:,.2f} a shoe<extra></extra>",
    )
    chart.update_yaxes(
        tickvals=list(range(len(best))),
        ticktext=[style.label(each.name, 22) for each in best],
        showgrid=False,
        zeroline=False,
        ticksuffix=" ",
    )
    return chart.update_xaxes(showgrid=True, tickformat=",").update_layout(hovermode="closest")


def _cut_charts(result: TableStudyFindings) -> Iterator[Chart]:
    yield Chart("What an attack takes", _by_cut(result))
    if result.ordinary_win_per_hour is not None:
        yield Chart("What moving the cut card saves and costs", _saved_and_lost(result))


def _by_cut(result: TableStudyFindings) -> go.Figure:
    points = result.cut_card_curve
    cuts = [each.cut_card for each in points]
    chart = style.figure(CUT_AXIS, "Money an hour", y_format=",.2~f", legend=True)
    curves = {"Perfect play takes": [each.perfect for each in points]}
    if result.has_count:
        curves["One count takes"] = [each.count for each in points]
    draw_cut_curves(chart, cuts, curves, result.cut_card, result.not_worth_from_cut)
    return chart


def _saved_and_lost(result: TableStudyFindings) -> go.Figure:
    points = [each for each in result.cut_card_curve if each.cut_card >= result.cut_card]
    saved = [result.attacked * (points[0].perfect - each.perfect) for each in points]
    # The cost goes on rising, and would dwarf the place where the two lines cross.
    shown = sum((each.cost_per_hour or 0) <= 2 * max(saved) for each in points) + 1
    cuts, costs = [e.cut_card for e in points[:shown]], [e.cost_per_hour for e in points[:shown]]
    chart = style.figure(CUT_AXIS, "Money an hour", y_format=",.2~f", legend=True)
    style.line(chart, cuts, saved[:shown], "Saved from attackers", style.ACCENT)
    style.line(chart, cuts, costs, "Ordinary win lost", style.SECOND, dash="dash")
    return chart
