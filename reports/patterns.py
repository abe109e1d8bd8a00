"""The page of a record's patterns."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from advisor.jobs.patterns.result import ALARM_LEVEL, CardFindings, Comparison, PatternFindings
from reports import patterns_words as words
from reports import style
from reports.page import Answer, Chart, Section, render

_PATTERN_LENGTH_DRAWN = 3


def patterns_page(result: PatternFindings, ran: Mapping[str, str]) -> str:
    sections = [
        Section("Who won", words.key(result), words.winner_rows(result)),
        *_streak_sections(result),
        _after_section(result),
        Section(
            "What followed each road's colour",
            "How often a derived road's next mark had the colour of its last. In fair shoes that "
            "is about half the time, whatever the road shows.",
            words.road_rows(result),
        ),
        *(_card_sections(result.cards) if result.cards else []),
        Section(
            "The tests",
            "A p-value is the share of fair records that look at least as odd. The overall one "
            f"allows for the number of tests, and raises the alarm below {ALARM_LEVEL:g}.",
            words.test_rows(result),
            folded=True,
        ),
    ]
    answer = Answer(str(result.verdict), remarks=[words.could_miss(result)])
    notes = list(map(str, result.notes))
    return render("Is this game fair?", words.subtitle(result), [answer], notes, sections, ran)


def _streak_sections(result: PatternFindings) -> list[Section]:
    table = words.streak_rows(result)
    lengths = [row[0] for row in table.rows]
    charts = [
        Chart(side.title(), _streak_chart(lengths, counts, style.SIDES[side]), style.SIDES[side])
        for side, counts in result.streaks.items()
    ]
    return [
        Section(
            "Streaks",
            "In fair shoes each length is about half as common as the one before. A streak ends "
            "with its shoe.",
            table,
            charts=charts,
            table_title="The counts",
        ),
        Section(
            "Long streaks",
            "They are commoner than they feel: about one full shoe in four has a streak of 8.",
            words.long_streak_rows(result),
            folded=True,
        ),
    ]


def _after_section(result: PatternFindings) -> Section:
    drawn = {
        pattern: count
        for pattern, count in result.banker_after.items()
        if count.out_of and (len(pattern) == _PATTERN_LENGTH_DRAWN or pattern in result.asked)
    }
    chart = style.figure("After", "Banker's share of decisions", y_format=".1%", legend=True)
    scales = [1 / (count.out_of or 1) for count in drawn.values()]
    _against_chance(chart, drawn, style.SIDES["banker"], ".1%", scales=scales)
    return Section(
        "What followed each pattern",
        "Patterns read oldest first. Expected and range are for Banker's wins, given how many of "
        "the rounds were decisions.",
        words.after_rows(result),
        charts=[Chart("", chart)] if drawn else [],
        table_title="The counts" if drawn else "",
    )


def _card_sections(cards: CardFindings) -> list[Section]:
    chart = style.figure("Rank", "Cards more or fewer than expected", y_format="+,", legend=True)
    centres = [count.expected for count in cards.ranks.values()]
    _against_chance(chart, cards.ranks, style.ACCENT, "+,.1f", centres=centres)
    return [
        Section(
            "Ranks",
            "A shoe dealt nearly to its end shows nearly every card, so the ranges are narrow and "
            "missing cards stand out.",
            words.rank_rows(cards),
            charts=[Chart("", chart)],
            table_title="The counts",
        ),
        Section(
            "Naturals, pairs and results",
            "Each is set against its exact chance in every round, from the cards not yet seen. "
            "The cards are in favour of a result when they make it likelier than a full shoe does.",
            words.hand_rows(cards),
        ),
    ]


def _streak_chart(lengths: Sequence[str], counts: Sequence[Comparison], colour: str) -> go.Figure:
    chart = style.figure("Length", "Streaks", legend=True)
    _against_chance(chart, dict(zip(lengths, counts, strict=True)), colour, ",.0f")
    return chart.update_yaxes(rangemode="tozero")


def _against_chance(
    chart: go.Figure,
    counts: Mapping[str, Comparison],
    colour: str,
    number_format: str,
    *,
    centres: Sequence[float] = (),
    scales: Sequence[float] = (),
) -> None:
    """A dot for each count, on a bar for its range. Each is drawn as (count − centre) × scale."""
    size = len(counts)
    terms = list(zip(counts.values(), centres or [0] * size, scales or [1] * size, strict=True))
    low, high, seen = (
        [(getattr(count, name) - centre) * scale for count, centre, scale in terms]
        for name in ("low", "high", "observed")
    )
    chart.add_bar(
        x=list(counts),
        base=low,
        y=[top - bottom for bottom, top in zip(low, high, strict=True)],
        text=[
            f"{a:{number_format}} to {b:{number_format}}" for a, b in zip(low, high, strict=True)
        ],
        textposition="none",
        width=0.5,
        name="Chance allows",
        marker_color=style.faded(style.BASELINE, 0.3),
        hovertemplate="%{text}",
    )
    chart.add_scatter(
        x=list(counts),
        y=seen,
        name="This record",
        mode="markers",
        marker={"color": colour, "size": 9},
        text=[format(each, number_format) for each in seen],
        hovertemplate="%{text}",
        cliponaxis=False,
    )
    chart.update_xaxes(type="category")
