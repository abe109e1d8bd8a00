"""The page of one shoe."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
import plotly.graph_objects as go

from advisor.jobs.shoe.result import ShoeFindings, ShoeRound
from advisor.text import counted
from reports import style
from reports.page import Answer, Chart, Section, render
from reports.shoe_words import round_rows, shoe_rows, shoe_title, shoe_verdict

_BETS_IN_VIEW = 6
_SHARE_OF_A_DECK = np.array([4] + [1] * 9) / 13


def shoe_page(story: ShoeFindings, ran: Mapping[str, str]) -> str:
    played, notes, sections = story.by_round, list(map(str, story.notes)), []
    if len(played) < story.rounds:
        notes.append(f"Only the first {len(played)} rounds are shown. Are the shoes' ends marked?")
    if story.has_cards:
        bets = sorted(story.bets, key=lambda bet: not story.bets[bet].positive_rounds)
        charts = [
            Chart(
                f"{story.bets[bet].name} {story.bets[bet].pays}",
                _edge(played, bet),
                style.bet_colour(bet),
            )
            for bet in bets
        ]
        sections += [
            Section(
                "Each bet's edge, round by round",
                "The exact edge before each round. Positive stretches are shaded; point at a round "
                "for its cards.",
                shoe_rows(story),
                charts=charts[:_BETS_IN_VIEW],
            ),
            Section(
                "The shoe as it drains",
                "How dense each value is among the unseen cards, against a full shoe. Purple is "
                "rich and orange is poor.",
                charts=[Chart("", _composition(played))],
            ),
        ]
    about = "History only: roads predict nothing. A green number counts ties."
    sections.append(Section("Roads", about, roads=story.roads))
    about = "The hands in the order dealt, and the bets that were positive before them."
    sections.append(Section("Every round", about if story.has_cards else "", round_rows(story)))
    if story.has_cards and len(charts) > _BETS_IN_VIEW:
        sections.append(Section("The other bets", charts=charts[_BETS_IN_VIEW:], folded=True))
    results = f"Banker {story.banker:,}, Player {story.player:,}, Tie {story.tie:,}"
    subtitle = f"{counted(story.rounds, 'round')}: {results}; table {story.table}"
    return render(shoe_title(story), subtitle, [Answer(shoe_verdict(story))], notes, sections, ran)


def _edge(played: Sequence[ShoeRound], bet: str) -> go.Figure:
    chart, colour = style.figure("Round", "Your edge", y_format=".2~%"), style.bet_colour(bet)
    chart.add_scatter(
        x=[each.round for each in played],
        y=[each.ev[bet] for each in played],
        text=[_cards(each) for each in played],
        mode="lines+markers",
        line={"color": colour, "width": 1.6},
        marker={
            "size": [7 if each.offers_edge(bet) else 3 for each in played],
            "line": {"width": 0},
        },
        hovertemplate="%{y:+.2%}<br>%{text}<extra></extra>",
    )
    shade = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"width": 0},
        "layer": "below",
    }
    stretches = [list(run) for up, run in groupby(played, lambda each: each.offers_edge(bet)) if up]
    shapes = [
        {
            **shade,
            "x0": run[0].round - 0.5,
            "x1": run[-1].round + 0.5,
            "fillcolor": style.HIGHLIGHT,
            "opacity": 0.5,
        }
        for run in stretches
    ]
    return chart.update_layout(shapes=shapes).update_yaxes(
        rangemode="tozero", zerolinecolor=style.INK
    )


def _cards(played: ShoeRound) -> str:
    hands = [
        f"{side.title()} {' '.join(getattr(played, side))}"
        for side in ("player", "banker")
        if getattr(played, side)
    ]
    return "<br>".join(
        [*hands, "Tie" if played.winner == "tie" else f"{played.winner.title()} won"]
    )


def _composition(played: Sequence[ShoeRound]) -> go.Figure:
    unseen = np.array([each.unseen_by_value for each in played])
    density = unseen / unseen.sum(axis=1, keepdims=True) / _SHARE_OF_A_DECK
    chart = style.figure("Round", "Card", y_format="")
    chart.add_heatmap(
        x=[each.round for each in played],
        y=list("A23456789T"),
        z=np.roll(density, -1, axis=1).T,
        customdata=np.roll(unseen, -1, axis=1).T,
        zmin=0,
        zmax=2,
        colorscale=style.LOW_TO_HIGH,
        colorbar={"thickness": 10, "outlinewidth": 0, "ticksuffix": "×"},
        hovertemplate="Before round %{x}: %{customdata} of %{y} unseen, %{z:.2f}×<extra></extra>",
    )
    return chart.update_yaxes(type="category", showgrid=False, dtick=1).update_layout(
        hovermode="closest"
    )
