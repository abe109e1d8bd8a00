"""The outline and sentences of one shoe's report."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from advisor.jobs.shoe import BetInShoe, ShoeReport, ShoeRound
from advisor.text import counted

from . import style
from .outline import Answer, Chart, Outline, Rows, Section
from .wording import signed_share, whole

if TYPE_CHECKING:
    import plotly.graph_objects as go


_BETS_IN_VIEW = 6
_SHARE_OF_A_DECK = np.array([4] + [1] * 9) / 13


def outline(story: ShoeReport) -> Outline:
    played, notes, sections = story.by_round, list(story.notes), []
    if len(played) < story.rounds:
        notes.append(f"Only the first {len(played)} rounds are shown. Are the shoes' ends marked?")
    if story.has_cards:
        # The best come first, so that the bet which the answer names is in view.
        bets = sorted(story.bets, key=lambda bet: _rank(story.bets[bet]))
        charts = [
            Chart(
                f"{story.bets[bet].name} {story.bets[bet].pays}",
                partial(_edge, played, bet),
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
                charts=[Chart("", partial(_composition, played))],
            ),
        ]
    about = "History only: roads predict nothing. A green number counts ties."
    sections.append(Section("Roads", about, roads=story.roads))
    about = "The hands in the order dealt, and the bets that were positive before them."
    sections.append(Section("Every round", about if story.has_cards else "", round_rows(story)))
    if story.has_cards and len(charts) > _BETS_IN_VIEW:
        sections.append(Section("The other bets", charts=charts[_BETS_IN_VIEW:], folded=True))
    results = f"Banker {story.banker:,}, Player {story.player:,}, Tie {story.tie:,}"
    place = f"Number {story.place:,} of {story.shoes:,} in the record. " if story.shoes > 1 else ""
    subtitle = f"{place}{counted(story.rounds, 'round')}: {results}; table {story.table}"
    return Outline(shoe_title(story), subtitle, [Answer(shoe_verdict(story))], notes, sections)


def _edge(played: Sequence[ShoeRound], bet: str) -> go.Figure:
    chart, colour = style.figure("Round", "Your edge", y_format=".2~%"), style.bet_colour(bet)
    chart.add_scatter(
        x=[row.round for row in played],
        y=[row.ev[bet] for row in played],
        text=[_cards(row) for row in played],
        mode="lines+markers",
        line={"color": colour, "width": 1.6},
        marker={
            "size": [7 if row.offers_edge(bet) else 3 for row in played],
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
    stretches = [list(run) for up, run in groupby(played, lambda row: row.offers_edge(bet)) if up]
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
    chart.update_layout(shapes=shapes)
    if closed := [row.round for row in played if bet in row.closed]:
        style.level(chart, f"closed after round {closed[0] - 1}", x=closed[0] - 0.5)
        chart.layout.annotations[-1].update(xanchor="right")
    return chart.update_yaxes(rangemode="tozero", zerolinecolor=style.INK)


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
    unseen = np.array([row.unseen_by_value for row in played])
    density = unseen / unseen.sum(axis=1, keepdims=True) / _SHARE_OF_A_DECK
    chart = style.figure("Round", "Card", y_format="")
    chart.add_heatmap(
        x=[row.round for row in played],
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


def shoe_title(result: ShoeReport) -> str:
    return result.shoe if result.shoe.lower().startswith("shoe") else f"Shoe {result.shoe}"


def shoe_verdict(result: ShoeReport) -> str:
    if not result.has_cards:
        return "This shoe was recorded without cards, so every price stays that of a full shoe."
    best = _best_first(result)[0]
    if result.reshuffles and not best.positive_rounds:
        return "This game reshuffles before every round, so no card matters and no bet is positive."
    if not best.positive_rounds:
        any_closed = any(row.closed for row in result.by_round)
        return f"No bet was ever positive in this shoe{' while it was open' if any_closed else ''}."
    rounds = sum(any(map(row.offers_edge, row.ev)) for row in result.by_round)
    return (
        f"Some bet was positive before {rounds} of {counted(len(result.by_round), 'round')}. "
        f"The best was {best.name}, at {signed_share(best.best_ev)} before round {best.best_round}."
    )


def shoe_rows(result: ShoeReport) -> Rows:
    rows = [
        [
            bet.name,
            bet.pays,
            whole(bet.positive_rounds),
            signed_share(bet.best_ev),
            whole(bet.best_round),
        ]
        for bet in _best_first(result)
    ]
    return Rows(["Bet", "Pays", "Rounds positive", "Best edge", "Before round"], rows)


def round_rows(result: ShoeReport) -> Rows:
    if not result.has_cards:
        return Rows(
            ["Round", "Winner"], [[str(r.round), r.winner.title()] for r in result.by_round]
        )
    rows = [
        [
            str(row.round),
            " ".join(row.player),
            " ".join(row.banker),
            row.winner.title(),
            _positive_bets(result, row),
        ]
        for row in result.by_round
    ]
    return Rows(["Round", "Player", "Banker", "Winner", "Positive"], rows)


def _positive_bets(result: ShoeReport, played: ShoeRound) -> str:
    bets = sorted(filter(played.offers_edge, played.ev), key=lambda bet: -played.ev[bet])
    named = ", ".join(f"{result.bets[bet].name} {signed_share(played.ev[bet])}" for bet in bets[:2])
    return f"{named} and {len(bets) - 2} more" if len(bets) > 2 else named


def _best_first(result: ShoeReport) -> list[BetInShoe]:
    return sorted(result.bets.values(), key=_rank)


def _rank(bet: BetInShoe) -> tuple[bool, float]:
    return bet.best_ev is None, -(bet.best_ev or 0)
