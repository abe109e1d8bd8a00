"""The outline and sentences of one shoe's report."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from advisor.jobs.shoe import BetInShoe, ShoeReport, ShoeRound
from advisor.text import counted, listed

from . import style
from .outline import Answer, Chart, Outline, Rows, Section
from .wording import signed_share, whole

if TYPE_CHECKING:
    import plotly.graph_objects as go


_BETS_IN_VIEW = 6
_SHARE_OF_A_DECK = np.array([4] + [1] * 9) / 13
_BACKDROP = {"type": "rect", "layer": "below", "line": {"width": 0}}


def outline(result: ShoeReport) -> Outline:
    played, notes, sections = result.by_round, list(result.notes), []
    if len(played) < result.rounds:
        notes.append(f"Only the first {len(played)} rounds are shown. Are the shoes' ends marked?")
    if result.has_cards:
        charts = [
            Chart(f"{bet.name} {bet.pays}", partial(_edge, played, key), style.bet_colour(key))
            for key, bet in _best_first(result).items()
        ]
        sections += [
            Section(
                "Each bet's edge, round by round",
                "The exact edge before each round. Positive stretches are shaded; point at a round "
                "for its cards.",
                _bet_rows(result),
                charts=charts[:_BETS_IN_VIEW],
            ),
            Section(
                "The shoe as it drains",
                "How dense each value is among the unseen cards, against a full shoe. Purple is "
                "rich and orange is poor.",
                charts=[Chart("", partial(_composition, played))],
            ),
        ]
    about = "Hiresult only: roads predict nothing. A green number counts ties."
    sections.append(Section("Roads", about, roads=result.roads))
    about = "The hands in the order dealt, and the bets that were positive before them."
    sections.append(Section("Every round", about if result.has_cards else "", _round_rows(result)))
    if result.has_cards and len(charts) > _BETS_IN_VIEW:
        sections.append(Section("The other bets", charts=charts[_BETS_IN_VIEW:], folded=True))
    results = f"Banker {result.banker:,}, Player {result.player:,}, Tie {result.tie:,}"
    place = (
        f"Number {result.place:,} of {result.shoes:,} in the record. " if result.shoes > 1 else ""
    )
    subtitle = f"{place}{counted(result.rounds, 'round')}: {results}; table {result.table}"
    title = result.shoe if result.shoe.lower().startswith("shoe") else f"Shoe {result.shoe}"
    return Outline(title, subtitle, [Answer(_verdict(result))], notes, sections)


def _edge(played: Sequence[ShoeRound], bet: str) -> go.Figure:
    chart, colour = style.figure("Round", "Your edge", y_format=".2~%"), style.bet_colour(bet)
    chart.add_scatter(
        x=[row.round for row in played],
        y=[row.ev[bet] for row in played],
        text=[_cards(row) for row in played],
        mode="lines+markers",
        line={"color": colour, "width": 1.6},
        marker_size=[7 if row.offers_edge(bet) else 3 for row in played],
        marker_line_width=0,
        hovertemplate="%{y:+.2%}<br>%{text}<extra></extra>",
    )
    stretches = [list(run) for up, run in groupby(played, lambda row: row.offers_edge(bet)) if up]
    shade = {"yref": "paper", "y0": 0, "y1": 1, "fillcolor": style.HIGHLIGHT, "opacity": 0.5}
    spans = [{"x0": run[0].round - 0.5, "x1": run[-1].round + 0.5} for run in stretches]
    chart.update_layout(shapes=[_BACKDROP | shade | span for span in spans])
    if closed := [row.round for row in played if bet in row.closed]:
        style.level(chart, f"closed after round {closed[0] - 1}", x=closed[0] - 0.5)
        chart.layout.annotations[-1].update(xanchor="right")
    return chart.update_yaxes(rangemode="tozero", zerolinecolor=style.INK)


def _cards(played: ShoeRound) -> str:
    hands = {"Player": played.player, "Banker": played.banker}
    dealt = [f"{side} {' '.join(cards)}" for side, cards in hands.items() if cards]
    ending = "Tie" if played.winner == "tie" else f"{played.winner.title()} won"
    return "<br>".join([*dealt, ending])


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
    chart.update_layout(hovermode="closest")
    return chart.update_yaxes(type="category", showgrid=False, dtick=1)


def _verdict(result: ShoeReport) -> str:
    if not result.has_cards:
        return "This shoe was recorded without cards, so every price stays that of a full shoe."
    best, *_ = _best_first(result).values()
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


def _bet_rows(result: ShoeReport) -> Rows:
    rows = [
        [
            bet.name,
            bet.pays,
            whole(bet.positive_rounds),
            signed_share(bet.best_ev),
            whole(bet.best_round),
        ]
        for bet in _best_first(result).values()
    ]
    return Rows(["Bet", "Pays", "Rounds positive", "Best edge", "Before round"], rows)


def _round_rows(result: ShoeReport) -> Rows:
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
    named = [f"{result.bets[bet].name} {signed_share(played.ev[bet])}" for bet in bets]
    return listed(named, most=2)


def _best_first(result: ShoeReport) -> dict[str, BetInShoe]:
    """In this order, the chart of the bet that the answer names is in view."""
    best = {key: -inf if bet.best_ev is None else bet.best_ev for key, bet in result.bets.items()}
    return dict(sorted(result.bets.items(), key=lambda item: -best[item[0]]))
