"""The outline and sentences of a test of fairness."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from advisor.jobs.patterns.result import (
    ALARM_LEVEL,
    POWER,
    RANGE_SHARE,
    CardFindings,
    Comparison,
    HiddenShare,
    PatternsResult,
    Repeat,
)
from advisor.text import counted

from . import style
from .outline import Answer, Chart, Outline, Rows, Section, on_one_screen
from .wording import NOTHING, one_in, two_digits

if TYPE_CHECKING:
    import plotly.graph_objects as go


_PATTERN_LENGTH_DRAWN = 3
_MOST_REPEATS_LISTED = 100
# Below this p-value, but above the alarm level, the most extreme count is mentioned.
_MENTION_LEVEL = 0.02
_SMALLEST_P_SHOWN = 1e-9


def outline(result: PatternsResult) -> Outline:
    return on_one_screen(
        page_outline(result),
        essential=2 if result.faults else 1,
        pointer=lambda moved: f"Patterns come most unusual first; the details have {moved} more.",
    )


def page_outline(result: PatternsResult) -> Outline:
    # Where there is more to say than the verdict, the sentences take the table's room.
    has_room = not (result.faults or result.asked or result.repeats or result.advice)
    counts = *result.winners.values(), result.banker_share, result.chops, result.longest_streak
    key = [_STAR] if any(count.is_outside for count in counts) else []
    sections = [
        *([_repeats_section(result.repeats)] if result.repeats else []),
        Section("Who won", _KEY, _rows("Results", counts), lines=key, main=has_room),
        *_streak_sections(result),
        _after_section(result),
        Section(
            "What followed each road's colour",
            "How often a derived road's next mark had the colour of its last. In fair shoes that "
            "is about half the time, whatever the road shows.",
            _rows("Roads", (count for road in result.roads.values() for count in road.values())),
        ),
        *(_card_sections(result.cards) if result.cards else []),
        Section(
            "The tests",
            "A p-value is the share of fair records that look at least as odd. The overall one "
            f"allows for the number of tests, and raises the alarm below {ALARM_LEVEL:g}.",
            _test_rows(result),
            lines=[could_miss(result)],
            folded=True,
        ),
    ]
    banker = result.could_miss.banker
    limit = f"A small bias could hide here, with Banker winning {_span(banker, 'non-ties')}."
    remarks = [limit] if result.fair and not banker.is_any else []
    oddest_first = sorted(result.asked, key=lambda pattern: result.banker_after[pattern].p_value)
    answers = [
        Answer(result.verdict, remarks=remarks, tone="plain" if result.fair else "alarm"),
        *(Answer(_what_followed(result, pattern)) for pattern in oddest_first),
    ]
    if result.faults:
        answers.insert(0, Answer(f"The record is faulty. {result.faults}", tone="alarm"))
    details = [note for note in result.notes if note not in (result.faults, *result.advice)]
    return Outline(
        "Is this game fair?", _subtitle(result), answers, result.advice, sections, details
    )


def _repeats_section(repeats: Sequence[Repeat]) -> Section:
    rows = [
        (*_places(repeat), f"{repeat.rounds:,}", f"{repeat.cards:,}")
        for repeat in repeats[:_MOST_REPEATS_LISTED]
    ]
    return Section(
        "Cards that recur",
        f"Runs too long to be chance, longest first, up to {_MOST_REPEATS_LISTED}. Cards are "
        "compared in dealing order, so after a new cut they may fall into other hands.",
        Rows(("First at", "Again at", "Rounds", "Cards"), rows),
    )


def _streak_sections(result: PatternsResult) -> list[Section]:
    table = _streak_rows(result)
    lengths = [row[0] for row in table.rows]
    charts = [
        Chart(side.title(), partial(_streak_chart, lengths, counts, side), style.SIDES[side])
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
            _rows("Long streaks", [*result.shoes_with_streak.values(), result.longest_streak]),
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
        _after_rows(result),
        charts=[Chart("", partial(_after_chart, drawn))] if drawn else [],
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
    ranks = [(rank.name, *_cells(rank)) for rank in cards.ranks.values()]
    hands = *cards.naturals.values(), *cards.pairs.values(), *cards.results.values()
    return [
        Section(
            "Ranks",
            "The more of a shoe is dealt before the next shuffle, the narrower the ranges are, and "
            "the sooner missing cards stand out.",
            Rows(("Ranks", "Seen", "Expected", "Range"), ranks),
            charts=[Chart("", partial(_rank_chart, cards))],
            table_title="The counts",
        ),
        Section(
            "Naturals, pairs and results",
            "Each is set against its exact chance in every round, from the cards not yet seen. "
            "The cards are in favour of a result when they make it likelier than a full shoe does.",
            _rows("Hands", hands),
        ),
    ]


def _streak_chart(lengths: Sequence[str], counts: Sequence[Comparison], side: str) -> go.Figure:
    chart = style.figure("Length", "Streaks", legend=True)
    _against_chance(chart, dict(zip(lengths, counts, strict=True)), style.SIDES[side], ",.0f")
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
        name="Usual range",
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


_TEST_HINTS = {
    "Banker against Player": "Banker's share of decisions",
    "Ties": "their share of rounds",
    "Chops": "how often the winner changed",
    "Streak lengths": "how often a streak went on, at each length",
    "Short patterns": "what followed each of the 16 patterns of four decisions",
    "Ranks": "the rank that is farthest from its share",
    "Ranks, shoe by shoe": "the worst shortage of a rank in any one shoe",
    "Exact chances": "results against the cards left before each round",
}


def _subtitle(result: PatternsResult) -> str:
    size = f"{counted(result.shoes, 'shoe')}, {counted(result.rounds, 'round')}"
    if result.cards is None:
        cards = "winners only"
    else:
        is_whole = result.cards.rounds == result.rounds
        cards = "with cards" if is_whole else f"{result.cards.rounds:,} with cards"
    shuffle = ", reshuffled every round" if result.shuffle == "round" else ""
    return f"{size}, {cards} ({result.data}), against fair {result.decks}-deck shoes{shuffle}"


def could_miss(result: PatternsResult) -> str:
    missed = result.could_miss
    if missed.banker.is_any:
        return "This much data could have missed a bias of any size towards either side."
    shares = (
        f"Banker winning {_span(missed.banker, 'decisions')}",
        f"the last winner winning {_span(missed.repeats, 'them')}",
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


_KEY = (
    "A decision is a round that is no tie, and a chop is one that goes against the last; streaks "
    f"and patterns skip ties. A count marked * is outside the range that holds {RANGE_SHARE:.0%} "
    f"of fair records. Chance alone marks up to 1 count in {1 / (1 - RANGE_SHARE):.0f}, so go by "
    "the overall answer, which allows for all that was looked at."
)
_STAR = "* Outside the usual range, as about 1 count in 20 is by chance."


def _streak_rows(result: PatternsResult) -> Rows:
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


def _after_rows(result: PatternsResult) -> Rows:
    """The patterns asked for, and then the short ones."""
    rows = []
    for pattern in dict.fromkeys([*result.asked, *result.after]):
        followed = result.after[pattern]
        others = (f"{times:,}" for times in (followed.times, followed.tie, followed.player))
        rows.append((pattern, *others, *_cells(result.banker_after[pattern])))
    return Rows(("After", "Rounds", "Tie", "Player", "Banker", "Expected", "Range"), rows)


def _test_rows(result: PatternsResult) -> Rows:
    tests = [(test.name, test.p_value) for test in result.tests]
    tests += [("Cards that recur", result.repeats[0].p_value)] if result.repeats else []
    rows = [(name, _p_value(p)) for name, p in [*tests, ("All taken together", result.p_value)]]
    return Rows(("Test", "p-value"), rows, _TEST_HINTS)


def _p_value(p_value: float) -> str:
    if p_value < _SMALLEST_P_SHOWN:
        return f"under {_SMALLEST_P_SHOWN:.9f}"
    return f"{p_value:.2f}" if p_value >= 0.1 else two_digits(p_value)


def _rows(title: str, counts: Iterable[Comparison]) -> Rows:
    rows = [
        (count.name, NOTHING if count.out_of is None else f"{count.out_of:,}", *_cells(count))
        for count in counts
    ]
    return Rows((title, "Of", "Seen", "Expected", "Usual range"), rows)


def _cells(count: Comparison) -> tuple[str, str, str]:
    mark = "*" if count.is_outside else ""
    expected = f"{count.expected:,.{1 if count.expected < 1000 else 0}f}"
    return f"{mark}{count.observed:,}", expected, count.allowed


def _how_often(p_value: float) -> str:
    return "more often than not" if p_value > 0.5 else f"in {one_in(p_value, 'record')}"


def _what_followed(result: PatternsResult, pattern: str) -> str:
    followed, count = result.after[pattern], result.banker_after[pattern]
    if not followed.times:
        return f"{pattern} never occurred with a round after it, so nothing can be said of it."
    seen = f"After {pattern}, Banker won {followed.banker:,} and Player {followed.player:,}"
    if (count.low, count.high) == (0, count.out_of):
        return f"{seen}: too few rounds to tell anything."
    if not count.is_outside:
        return f"{seen}: no more than chance."
    if count.p_value < result.alarm_level:
        return f"{seen}: more than chance explains, unless you spotted it in these shoes."
    return (
        f"{seen}: unusual, but chance does that {_how_often(count.p_value)}. It is no sign "
        "of a pattern unless new shoes show it too."
    )


def _places(repeat: Repeat) -> list[str]:
    places = (repeat.shoe, repeat.round), (repeat.again_in_shoe, repeat.again_at_round)
    return [f"shoe {shoe}, round {number}" for shoe, number in places]


def verdict(result: PatternsResult) -> str:
    oddest = min(result.tests, key=lambda test: test.p_value).standout
    failed = [test.standout for test in result.tests if test.p_value < result.alarm_level]
    how_often, ties = _how_often(result.p_value), result.winners["tie"]
    if result.repeats:
        return _cards_recur(result.repeats) + (f" Also odd: {oddest}" if failed else "")
    if failed == [ties] and not ties.observed:
        return (
            f"This record has no ties, where fair shoes would have {ties.allowed}. Score "
            "cards often leave them out. If this one does, the rest of it shows no clear sign of "
            "bias, which is not proof of a fair game."
        )
    if failed:
        found = list(dict.fromkeys(map(str, [*failed[:2], oddest, *failed])))[:3]
        # Leaving out n rounds moves a count by at most n, and its range is about this wide.
        if (skipped := result.skipped_rounds) > ties.high - ties.low:
            found.append(f"The {skipped:,} rounds skipped for errors may be the whole cause.")
        return (
            f"This record does not look like fair shoes, which are this odd {how_often}. "
            f"{' '.join(found)} An odd record is more often mistyped "
            "than rigged: look first for rounds left out or entered twice, swapped codes, a wrong "
            "number of decks, or shoes kept because they were remarkable."
        )
    if result.p_value < _MENTION_LEVEL:
        return (
            f"No clear sign of bias, but one thing is unusual. {oddest} Fair shoes look at "
            f"least this odd {how_often}, and the alarm is set at 1 in "
            f"{1 / ALARM_LEVEL:,.0f}. If it is real, it will show again in new shoes."
        )
    if result.could_miss.banker.is_any:
        return (
            "No sign of bias, but the record is too short to show one: even a side that won every "
            "round could be luck."
        )
    return (
        f"No sign of bias. Fair shoes look at least this odd {how_often}. "
        "That is not proof of a fair game: a small bias would look the same."
    )


def _cards_recur(repeats: Sequence[Repeat]) -> str:
    longest, (first, again) = repeats[0], _places(repeats[0])
    others = f" It is the longest of {len(repeats):,} such runs." if len(repeats) > 1 else ""
    return (
        f"Cards recur: {longest.cards:,} cards dealt from {first} come again in the same order "
        f"from {again}, for {counted(longest.rounds, 'round')}. Fair shoes do that "
        f"{_how_often(longest.p_value)}.{others} A copied record is a commoner cause than a false "
        "shuffle, so look first for rounds entered twice."
    )


def copies_counted(copies: int) -> str:
    return (
        f"What seem to be copies of other shoes or rounds ({copies:,}) are counted too, "
        "which can make chance look like bias. `baccarat check` lists them."
    )


SEEMS_RESHUFFLED = (
    "The cards do not run down as a shoe's would, so the game is tested as one that reshuffles "
    "every round (--shuffle round). If it does not, check --decks and where shoes end."
)
SKIPPING_CAN_MISLEAD = (
    "Leaving out faulty rounds can itself look like bias. --winners-only keeps every winner."
)
JOINED_SHOES = "Where several shoes run together, only their winners are used."
CHOSEN_IN_ADVANCE = (
    "The overall answer takes each --after pattern as chosen before seeing these shoes. "
    "One that was spotted in them must be tried on new shoes."
)
