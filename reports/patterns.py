"""The outline and sentences of a test of fairness."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

from advisor.jobs.patterns.result import (
    ALARM_LEVEL,
    POWER,
    RANGE_SHARE,
    CardFindings,
    Comparison,
    HiddenShare,
    PatternsResult,
)
from advisor.text import counted

from . import style
from .outline import Answer, Chart, Outline, Rows, Section
from .wording import NOTHING, one_in

if TYPE_CHECKING:
    import plotly.graph_objects as go


_PATTERN_LENGTH_DRAWN = 3


def outline(result: PatternsResult) -> Outline:
    sections = [
        Section("Who won", key(result), winner_rows(result), main=True),
        *_streak_sections(result),
        _after_section(result),
        Section(
            "What followed each road's colour",
            "How often a derived road's next mark had the colour of its last. In fair shoes that "
            "is about half the time, whatever the road shows.",
            road_rows(result),
        ),
        *(_card_sections(result.cards) if result.cards else []),
        Section(
            "The tests",
            "A p-value is the share of fair records that look at least as odd. The overall one "
            f"allows for the number of tests, and raises the alarm below {ALARM_LEVEL:g}.",
            test_rows(result),
            folded=True,
        ),
    ]
    tone: Literal["plain", "alarm"] = "plain" if result.fair else "alarm"
    answer = Answer(result.verdict, remarks=[could_miss(result)], tone=tone)
    return Outline("Is this game fair?", subtitle(result), [answer], result.notes, sections)


def _streak_sections(result: PatternsResult) -> list[Section]:
    table = streak_rows(result)
    lengths = [row[0] for row in table.rows]
    charts = [
        Chart(
            side.title(),
            partial(_streak_chart, lengths, counts, style.SIDES[side]),
            style.SIDES[side],
        )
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
            long_streak_rows(result),
            folded=True,
        ),
    ]


def _after_section(result: PatternsResult) -> Section:
    drawn = {
        pattern: count
        for pattern, count in result.banker_after.items()
        if count.out_of and (len(pattern) == _PATTERN_LENGTH_DRAWN or pattern in result.asked)
    }
    return Section(
        "What followed each pattern",
        "Patterns read oldest first. Expected and range are for Banker's wins, given how many of "
        "the rounds were decisions.",
        after_rows(result),
        charts=[Chart("", partial(_after_chart, drawn))] if drawn else [],
        main=True,
        table_title="The counts" if drawn else "",
    )


def _after_chart(counts: Mapping[str, Comparison]) -> go.Figure:
    chart = style.figure("After", "Banker's share of decisions", y_format=".1%", legend=True)
    scales = [1 / (count.out_of or 1) for count in counts.values()]
    _against_chance(chart, counts, style.SIDES["banker"], ".1%", scales=scales)
    return chart


def _rank_chart(cards: CardFindings) -> go.Figure:
    chart = style.figure("Rank", "Cards more or fewer than expected", y_format="+,", legend=True)
    centres = [count.expected for count in cards.ranks.values()]
    _against_chance(chart, cards.ranks, style.ACCENT, "+,.1f", centres=centres)
    return chart


def _card_sections(cards: CardFindings) -> list[Section]:
    return [
        Section(
            "Ranks",
            "A shoe dealt nearly to its end shows nearly every card, so the ranges are narrow and "
            "missing cards stand out.",
            rank_rows(cards),
            charts=[Chart("", partial(_rank_chart, cards))],
            table_title="The counts",
        ),
        Section(
            "Naturals, pairs and results",
            "Each is set against its exact chance in every round, from the cards not yet seen. "
            "The cards are in favour of a result when they make it likelier than a full shoe does.",
            hand_rows(cards),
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
        text=[format(value, number_format) for value in seen],
        hovertemplate="%{text}",
        cliponaxis=False,
    )
    chart.update_xaxes(type="category")


_SMALLEST_P_SHOWN = 1e-9

TEST_HINTS = {
    "Banker against Player": "Banker's share of decisions",
    "Ties": "their share of rounds",
    "Chops": "how often the winner changed",
    "Streak lengths": "how often a streak went on, at each length",
    "Short patterns": "what followed each of the 16 patterns of four decisions",
    "Ranks": "the rank that is farthest from its share",
    "Ranks, shoe by shoe": "the worst shortage of a rank in any one shoe",
    "Exact chances": "results against the cards left before each round",
}


def subtitle(result: PatternsResult) -> str:
    size = f"{counted(result.shoes, 'shoe')}, {counted(result.rounds, 'round')}"
    if result.cards is None:
        cards = "without cards"
    else:
        is_whole = result.cards.rounds == result.rounds
        cards = "with cards" if is_whole else f"{result.cards.rounds:,} with cards"
    return f"{size}, {cards} ({result.data}), against fair {result.decks}-deck shoes"


def could_miss(result: PatternsResult) -> str:
    missed = result.could_miss
    if missed.banker.is_any:
        return "This much data could have missed a bias of any size towards either side."
    shares = (
        f"Banker winning {_span(missed.banker, 'decisions')}",
        f"repeats making {_span(missed.repeats, 'them')}",
        f"ties making {_span(missed.tie, 'rounds')}",
    )
    sentences = [f"This much data could have missed {', '.join(shares[:2])}, or {shares[2]}."]
    if missed.cards_of_a_rank:
        short = counted(missed.cards_of_a_rank, "card")
        sentences.append(f"It could also have missed {short} of one rank taken from every shoe.")
    sentences.append(f"A larger bias is caught at least {POWER * 10:g} times in 10.")
    if missed.cards_of_a_rank == 0:
        sentences.append("So is one card of one rank taken from every shoe.")
    return " ".join(sentences)


def _span(share: HiddenShare, whole: str) -> str:
    places = 1 if share.high - share.low > 0.01 else 2
    low, high, fair = (f"{value:.{places}%}" for value in (share.low, share.high, share.fair))
    return f"{low} to {high} of {whole} (fair is {fair})"


def key(result: PatternsResult) -> str:
    return (
        "A decision is a round that is no tie; streaks, chops and patterns skip ties. A count "
        f"marked * is outside the range that holds {RANGE_SHARE:.0%} of fair records. Chance alone "
        f"marks up to 1 count in {1 / (1 - RANGE_SHARE):.0f}, so go by the overall answer, which "
        "allows for all that was looked at."
    )


def winner_rows(result: PatternsResult) -> Rows:
    counts = *result.winners.values(), result.banker_share, result.chops, result.longest_streak
    return _rows("Results", counts)


def streak_rows(result: PatternsResult) -> Rows:
    by_length = list(zip(*result.streaks.values(), strict=True))
    return Rows(
        ("Streak", "Banker", "Expected", "Range", "Player", "Expected", "Range"),
        [
            (
                f"{length}+" if length == len(by_length) else str(length),
                *(cell for side in sides for cell in _cells(side)),
            )
            for length, sides in enumerate(by_length, 1)
        ],
    )


def long_streak_rows(result: PatternsResult) -> Rows:
    return _rows("Long streaks", [*result.shoes_with_streak.values(), result.longest_streak])


def after_rows(result: PatternsResult) -> Rows:
    """The patterns asked for, and then the short ones."""
    rows = []
    for pattern in dict.fromkeys([*result.asked, *result.after]):
        followed = result.after[pattern]
        others = (f"{times:,}" for times in (followed.times, followed.tie, followed.player))
        rows.append((pattern, *others, *_cells(result.banker_after[pattern])))
    return Rows(("After", "Rounds", "Tie", "Player", "Banker", "Expected", "Range"), rows)


def road_rows(result: PatternsResult) -> Rows:
    return _rows(
        "Roads", (comparison for road in result.roads.values() for comparison in road.values())
    )


def rank_rows(cards: CardFindings) -> Rows:
    rows = [(rank.name, *_cells(rank)) for rank in cards.ranks.values()]
    return Rows(("Ranks", "Seen", "Expected", "Range"), rows)


def hand_rows(cards: CardFindings) -> Rows:
    counts = *cards.naturals.values(), *cards.pairs.values(), *cards.results.values()
    return _rows("Hands", counts)


def test_rows(result: PatternsResult) -> Rows:
    tests = [(test.name, test.p_value) for test in result.tests]
    rows = [(name, _p_value(p)) for name, p in [*tests, ("All taken together", result.p_value)]]
    return Rows(("Test", "p-value"), rows, TEST_HINTS)


def _p_value(p_value: float) -> str:
    if p_value < _SMALLEST_P_SHOWN:
        return f"under {_SMALLEST_P_SHOWN:.9f}"
    return f"{p_value:.2f}" if p_value >= 0.1 else f"{float(f'{p_value:.2g}'):.10f}".rstrip("0")


def _rows(title: str, counts: Iterable[Comparison]) -> Rows:
    rows = [
        (count.name, NOTHING if count.out_of is None else f"{count.out_of:,}", *_cells(count))
        for count in counts
    ]
    return Rows((title, "Of", "Seen", "Expected", "Range"), rows)


def _cells(count: Comparison) -> tuple[str, str, str]:
    mark = "*" if count.is_outside else ""
    expected = f"{count.expected:,.{1 if count.expected < 1000 else 0}f}"
    return f"{mark}{count.observed:,}", expected, count.allowed


def _how_often(p_value: float) -> str:
    return "more often than not" if p_value > 0.5 else f"in {one_in(p_value, 'record')}"


def no_sign_of_bias(p_value: float) -> str:
    return (
        f"No sign of bias. Fair shoes look at least this odd {_how_often(p_value)}. "
        "That is not proof of a fair game: a small bias would look the same."
    )


def too_short_to_judge() -> str:
    return (
        "No sign of bias, but the record is too short to show one: even a side that won every "
        "round could be luck."
    )


def somewhat_odd(p_value: float, standout: Comparison) -> str:
    return (
        f"No clear sign of bias, but one thing is unusual. {standout} Fair shoes look at "
        f"least this odd {_how_often(p_value)}, and the alarm is set at 1 in "
        f"{1 / ALARM_LEVEL:,.0f}. If it is real, it will show again in new shoes."
    )


def not_like_fair_shoes(
    p_value: float,
    standouts: tuple[Comparison, ...],  # the plainest first
    skipped_rounds: int,  # if they are enough to be the cause; otherwise 0
) -> str:
    found = " ".join(map(str, standouts))
    skipped = (
        f" The {skipped_rounds:,} rounds skipped for errors may be the whole cause."
        if skipped_rounds
        else ""
    )
    return (
        "This record does not look like fair shoes, which are this odd "
        f"{_how_often(p_value)}. {found}{skipped} An odd record is more often mistyped "
        "than rigged: look first for rounds left out or entered twice, swapped codes, a wrong "
        "number of decks, or shoes kept because they were remarkable."
    )


def only_ties_missing(expected: Comparison) -> str:
    return (
        f"This record has no ties, where fair shoes would have {expected.allowed}. Score "
        "cards often leave them out. If this one does, the rest of it shows no clear sign of "
        "bias, which is not proof of a fair game."
    )


def rounds_were_skipped() -> str:
    return (
        "Faulty rounds are seldom a random sample, so leaving out many can itself look like "
        "bias. --winners-only keeps every recorded winner."
    )


def copies_counted(copies: int) -> str:
    return (
        f"What seem to be copies of other shoes or rounds ({copies:,}) are counted too, "
        "which can make chance look like bias. `baccarat check` lists them."
    )


def joined_shoes_without_cards() -> str:
    return (
        "Where several shoes run together, only their winners are used, since cards can be "
        "judged only shoe by shoe."
    )


def cards_set_aside() -> str:
    return "Any cards were set aside, and the winners taken as recorded."


def patterns_chosen_in_advance() -> str:
    return (
        "The overall answer takes each --after pattern as chosen before seeing these shoes. "
        "One that was spotted in them must be tried on new shoes."
    )
