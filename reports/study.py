"""The page of one bet's study."""

from collections.abc import Iterator, Mapping, Sequence

import plotly.graph_objects as go

from advisor.jobs.study.result import BetStudyFindings, CountPlay, StudyFindings
from advisor.results import Estimate
from reports import study_words as words
from reports import style
from reports.page import Answer, Chart, CountCard, Section, render
from reports.study_sheet import bet_cards

CUT_AXIS = "Cut card (cards from the end)"


def bet_page(result: BetStudyFindings, ran: Mapping[str, str]) -> str:
    answers = [Answer(" ".join(words.earnings(result)))]
    if advice := words.cut_advice(result):
        answers.append(Answer(" ".join(advice)))
    if not result.count and result.count_note:
        answers.append(Answer(result.count_note))
    title, sections = words.bet_title(result), list(_sections(result))
    return render(title, words.heading(result), answers, page_notes(result), sections, ran)


def page_notes(result: StudyFindings) -> list[str]:
    stopped = "The study was interrupted; these are the figures so far."
    return [*([stopped] if result.interrupted else []), *map(str, result.notes)]


def _sections(result: BetStudyFindings) -> Iterator[Section]:
    cards = bet_cards(result)
    if cards:
        note = result.count_note if result.count else None
        yield Section("The count", note or "", count_card=cards[0])
    yield Section(
        "Profit against the cut card",
        "The fewer cards are cut off, the more an attack earns. Bands are two standard errors.",
        words.cut_rows(result),
        charts=[Chart("", _by_cut(result))],
    )
    yield Section("What it earns", words.ERROR_BARS, words.play_rows(result))
    if cards and cards[0].by_round:
        yield without_dividing(cards[0])
    for card in cards[1:]:
        about = "Its tags are unbalanced, so that one trigger serves in every round."
        yield Section("A running count", about, count_card=card)
    yield from _which_cards_matter(result)
    if result.six_seven:
        about = "It bets the tie when unseen 6s and 7s are twice as dense as the other ranks."
        rows = words.six_seven_rows(result.six_seven)
        yield Section("The 6-and-7 rule against perfect play", about, rows)


def without_dividing(card: CountCard) -> Section:
    about = "The running count that reaches the trigger, with the usual number of cards unseen."
    return Section("The count without dividing", about, card.by_round)


def _which_cards_matter(result: BetStudyFindings) -> Iterator[Section]:
    by_rank = len(set(list(result.effects_by_rank.values())[9:])) > 1
    effects = result.effects_by_rank if by_rank else result.effects_of_removal
    charts, about = [], []
    if len(set(effects.values())) > 1:
        charts.append(Chart("Effects of removal", _effects(effects)))
        about.append("How the ev moves when one card leaves a full shoe; exact.")
    if result.count and result.count.ev_by_true_count:
        title = f"Ev against {result.count.kind} count"
        charts.append(Chart(title, _by_count(result.count, style.bet_colour(result.bet))))
        about.append("The mean ev at each count is drawn with one standard deviation either way.")
    if charts:
        yield Section("Which cards matter", " ".join(about), charts=charts)


def _effects(effects: Mapping[str, float]) -> go.Figure:
    chart = style.figure("Card removed", "Change in ev", y_format=".3~%")
    colours = [style.ACCENT if effect > 0 else style.SECOND for effect in effects.values()]
    chart.add_bar(x=list(effects), y=list(effects.values()), marker_color=colours, name="Effect")
    return chart.update_xaxes(type="category")


def _by_count(count: CountPlay, colour: str) -> go.Figure:
    points = count.ev_by_true_count
    chart = style.figure(f"{count.kind.capitalize()} count", "Your edge", y_format=".2~%")
    counts = [each.count for each in points]
    low, high = ([each.average_ev + side * each.spread for each in points] for side in (-1, 1))
    style.band(chart, counts, low, high, "Spread", style.faded(colour, 0.18))
    style.line(chart, counts, [each.average_ev for each in points], "Mean ev", colour)
    style.level(chart, f"bet from {count.trigger:g}", x=count.trigger)
    return chart.update_xaxes(hoverformat=".1f")


def _by_cut(result: BetStudyFindings) -> go.Figure:
    points = result.cut_card_curve
    if result.worth_per_hour is None:
        chart = style.figure(CUT_AXIS, "Units a shoe", y_format=".3~f", legend=True)
        curves = words.cut_curves(result)
    else:
        chart = style.figure(CUT_AXIS, "Money an hour", y_format=",.2~f", legend=True)
        curves = {"Perfect play": [each.money_per_hour for each in points]}
    cuts = [each.cut_card for each in points]
    draw_cut_curves(chart, cuts, curves, result.cut_card, result.not_worth_from_cut)
    return chart


def draw_cut_curves(
    chart: go.Figure,
    cuts: Sequence[int],
    curves: Mapping[str, Sequence[Estimate]],
    own_cut: int,
    safe_cut: int | None,
) -> None:
    """Each curve with its band, and marks at the table's cut card and at the safe one."""
    for (name, curve), colour in zip(curves.items(), style.STRATEGIES, strict=False):
        low, high = ([each + side * (each.error or 0) for each in curve] for side in (-2, 2))
        style.band(chart, cuts, low, high, name, style.faded(colour, 0.18))
        chart.data[-1].showlegend = False
        style.line(chart, cuts, list(map(float, curve)), name, colour)
    style.level(chart, "this table", x=own_cut)
    if safe_cut:
        style.level(chart, f"safe from {safe_cut}", x=safe_cut)
        chart.layout.annotations[-1].update(y=0.6)
    # The first curve soon flattens; show it to where a hundredth of its height is left.
    first = next(iter(curves.values()))
    telling = [cut for cut, each in zip(cuts, first, strict=True) if each >= first[0] / 100]
    chart.update_xaxes(range=[0, 1.15 * max(*telling, own_cut, safe_cut or 0)])
