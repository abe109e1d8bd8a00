"""The page of a rebate on a trip's loss."""

from collections.abc import Mapping

import plotly.graph_objects as go

from advisor.jobs.rebate.result import RebateFindings
from reports import rebate_words as words
from reports import style
from reports.page import Answer, Chart, Section, render


def rebate_page(result: RebateFindings, ran: Mapping[str, str]) -> str:
    sections = []
    if result.rounds:
        about = (
            "The stakes lose to the house edge, as ever. Any gain is the rebate: a win is kept "
            "whole, while part of a loss comes back."
        )
        sections.append(Section("One trip", about, words.trip_rows(result)))
    if result.stops_paying_at != 0:
        sections += [
            Section(
                "When to quit",
                "Playing on is worth most when level, and nothing at the quit points, where the "
                "house edge catches up with the rebate.",
                charts=[Chart("", _playing_on(result))],
            ),
            Section(
                "A minimum number of rounds",
                "The house edge grows with the rounds, and the rebate only with their square "
                "root, so a long enough minimum ends any offer.",
                words.minimum_rows(result),
                charts=[Chart("", _by_minimum(result))],
            ),
        ]
    sections.append(Section("What this assumes", " ".join(result.assumptions)))
    if result.backtest_command:
        ran = {**ran, "Backtest": result.backtest_command}
    answer = Answer(words.answer(result), remarks=words.remarks(result))
    notes = list(map(str, result.notes))
    return render("Loss rebate", words.subtitle(result), [answer], notes, sections, ran)


def _playing_on(result: RebateFindings) -> go.Figure:
    chart = style.figure("Profit so far", "Worth of playing on", y_format=",.4~f")
    profits = [each.profit for each in result.by_profit]
    worth = [each.worth_of_playing_on for each in result.by_profit]
    style.line(chart, profits, worth, "Worth of playing on", style.ACCENT)
    style.level(chart, "Quit", x=-result.quit_at_loss)
    style.level(chart, "Quit", x=result.quit_at_win)
    margin = (result.quit_at_loss + result.quit_at_win) / 8
    reach = [-result.quit_at_loss - margin, result.quit_at_win + margin]
    return chart.update_xaxes(range=reach, tickformat=",.2~f").update_traces(showlegend=False)


def _by_minimum(result: RebateFindings) -> go.Figure:
    chart = style.figure("Rounds demanded", "Gain a trip", y_format=",.4~f", legend=True)
    rounds = [each.min_rounds for each in result.by_minimum]
    for (key, name), colour in zip(words.TERMS.items(), style.STRATEGIES, strict=False):
        style.line(chart, rounds, [getattr(each, key) for each in result.by_minimum], name, colour)
    if result.min_rounds:
        style.level(chart, "This offer", x=result.min_rounds)
    return chart.update_xaxes(tickformat=",")
