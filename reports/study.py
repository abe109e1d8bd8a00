"""The page of a study."""

from collections.abc import Mapping

import plotly.graph_objects as go

from reports import study_words as words
from reports import style
from reports.page import Answer, Chart, Section, render
from reports.wording import Figures, formatted, plural

_ERRORS = "± is one standard error. Every ev is exact; only the choice of shoes is random."


def study_page(result: Figures, ran: Mapping[str, str]) -> str:
    subtitle = (
        f"{plural(result['shoes'], 'simulated shoe')} of "
        f"{plural(result['decks'], 'deck')}, cut card "
        f"at {result['cut_card']}, {result['rounds_per_shoe']:.2f} rounds a shoe"
    )
    answers = [Answer(" ".join(words.study_verdict(result)))]
    notes = ["The study was interrupted; these are the figures so far."] * result["interrupted"]
    if "ranking" in result:
        about = (
            f"Staking one unit whenever the bet is positive. {_ERRORS} The desirability index "
            "weighs profit against its swings."
        )
        ranking = Section(
            "Ranking of the bets",
            about,
            words.ranking_rows(result),
            charts=[Chart("", _ranking(result))],
        )
        return render(f"Study: table {result['table']}", subtitle, answers, notes, [ranking], ran)
    charts = [Chart("Effects of removal", _effects(result))]
    about = "How the ev moves when one card leaves a full shoe; exact."
    if result["count"]:
        charts.append(Chart("Ev against true count", _by_count(result)))
        about += " Then the mean ev at each true count, with one standard deviation either way."
    sections = [
        Section("What it earns", _ERRORS, words.play_rows(result)),
        Section("Which cards matter", f"{about} {result['count_note'] or ''}", charts=charts),
        Section(
            "Profit against the cut card",
            "The fewer cards are cut off, the more an attack earns. Bands are two standard errors.",
            words.cut_rows(result, (14, 26, 52, 104, 208)),
            charts=[Chart("", _by_cut(result))],
        ),
    ]
    if result["six_seven"]:
        about = "It bets the tie when unseen 6s and 7s are twice as dense as the other ranks."
        sections.append(
            Section("The 6-and-7 rule against perfect play", about, words.six_seven_rows(result))
        )
    if result["count"]:
        sections.append(Section("Count card", count_card=_count_card(result)))
    return render(
        f"Study: {result['name']} at {result['pays']}", subtitle, answers, notes, sections, ran
    )


def _ranking(result: Figures) -> go.Figure:
    best = result["ranking"][:10][::-1]
    chart = style.figure("Units a shoe with perfect play", "")
    chart.add_bar(
        x=[each["perfect"]["units_per_shoe"] for each in best],
        y=list(range(len(best))),
        error_x={"array": [each["perfect"]["standard_error"] for each in best], "thickness": 1},
        marker_color=[style.bet_colour(each["bet"]) for each in best],
        orientation="h",
        hovertemplate="%{x:.4f}<extra></extra>",
    )
    names = [style.label(each["name"], 22) for each in best]
    chart.update_yaxes(
        tickvals=list(range(len(best))),
        ticktext=names,
        showgrid=False,
        zeroline=False,
        ticksuffix=" ",
    )
    return chart.update_xaxes(showgrid=True).update_layout(hovermode="closest")


def _effects(result: Figures) -> go.Figure:
    effects = result["effects_of_removal"]
    chart = style.figure("Card removed", "Change in ev", y_format=".3~%")
    colours = [style.ACCENT if effect > 0 else style.SECOND for effect in effects.values()]
    chart.add_bar(x=list(effects), y=list(effects.values()), marker_color=colours, name="Effect")
    return chart.update_xaxes(type="category")


def _by_count(result: Figures) -> go.Figure:
    points, colour = result["count"]["ev_by_true_count"], style.bet_colour(result["bet"])
    chart = style.figure("True count", "Your edge", y_format=".2~%")
    counts, evs = ([each[key] for each in points] for key in ("true_count", "average_ev"))
    low, high = (
        [each["average_ev"] + side * each["spread"] for each in points] for side in (-1, 1)
    )
    style.band(chart, counts, low, high, "Spread", style.faded(colour, 0.18))
    style.line(chart, counts, evs, "Mean ev", colour)
    style.level(chart, f"bet from {result['count']['trigger']:g}", x=result["count"]["trigger"])
    return chart.update_xaxes(hoverformat=".1f")


def _by_cut(result: Figures) -> go.Figure:
    curve = result["cut_card_curve"]
    chart = style.figure(
        "Cut card (cards from the end)", "Units a shoe", y_format=".3~f", legend=True
    )
    cuts = [each["cut_card"] for each in curve]
    for (key, name), colour in zip(words.CUT_CURVES.items(), style.STRATEGIES, strict=False):
        if key in curve[0]:
            low, high = (
                [e[key] + side * (e["standard_errors"][key] or 0) for e in curve]
                for side in (-2, 2)
            )
            style.band(chart, cuts, low, high, name, style.faded(colour, 0.18))
            chart.data[-1].showlegend = False
            style.line(chart, cuts, [each[key] for each in curve], name, colour)
    style.level(chart, "this table", x=result["cut_card"])
    if cut := result["not_worth_from_cut"]:
        style.level(chart, f"under {result['worth']:g}", x=cut)
        chart.layout.annotations[-1].update(y=0.6)
    # The curve soon flattens; show it to where a hundredth of its height is left.
    telling = [each["cut_card"] for each in curve if each["perfect"] >= curve[0]["perfect"] / 100]
    return chart.update_xaxes(range=[0, 1.05 * max(*telling, result["cut_card"], cut or 0)])


def _count_card(result: Figures) -> Figures:
    count = result["count"]
    return {
        "title": f"{result['name']} at {result['pays']}, {plural(result['decks'], 'deck')}",
        "tags": zip(result["effects_of_removal"], map(formatted("+g"), count["tags"]), strict=True),
        "rule": f"Bet at a true count of {count['trigger']:g} or more.",
        "small_print": "Add the tag of each card seen; T is any ten-value card. True count = "
        f"running count × 52 / unseen cards. Expect {count['units_per_shoe']:+.2f} units a shoe "
        f"with the cut card at {result['cut_card']}.",
    }
