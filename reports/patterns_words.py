"""A record's patterns as sentences and tables, for the terminal and the page alike."""

from collections.abc import Iterable

from advisor.jobs.patterns.result import (
    POWER,
    RANGE_SHARE,
    CardFindings,
    Comparison,
    HiddenShare,
    PatternFindings,
)
from advisor.text import counted
from reports.wording import NOTHING, Rows

_LONGEST_PATTERN_IN_A_TERMINAL = 3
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


def subtitle(result: PatternFindings) -> str:
    size = f"{counted(result.shoes, 'shoe')}, {counted(result.rounds, 'round')}"
    if result.cards is None:
        cards = "without cards"
    else:
        is_whole = result.cards.rounds == result.rounds
        cards = "with cards" if is_whole else f"{result.cards.rounds:,} with cards"
    return f"{size}, {cards} ({result.data}), against fair {result.decks}-deck shoes"


def could_miss(result: PatternFindings) -> str:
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
    low, high, fair = (f"{each:.{places}%}" for each in (share.low, share.high, share.fair))
    return f"{low} to {high} of {whole} (fair is {fair})"


def key(result: PatternFindings) -> str:
    return (
        "A decision is a round that is no tie; streaks, chops and patterns skip ties. A count "
        f"marked * is outside the range that holds {RANGE_SHARE:.0%} of fair records. Chance alone "
        f"marks up to 1 count in {1 / (1 - RANGE_SHARE):.0f}, so go by the overall answer, which "
        "allows for all that was looked at."
    )


def terminal_tables(result: PatternFindings) -> list[Rows]:
    tables = [
        winner_rows(result),
        streak_rows(result),
        after_rows(result, _LONGEST_PATTERN_IN_A_TERMINAL),
        road_rows(result),
    ]
    return tables + ([rank_rows(result.cards), hand_rows(result.cards)] if result.cards else [])


def winner_rows(result: PatternFindings) -> Rows:
    counts = *result.winners.values(), result.banker_share, result.chops, result.longest_streak
    return _rows("Results", counts)


def streak_rows(result: PatternFindings) -> Rows:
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


def long_streak_rows(result: PatternFindings) -> Rows:
    return _rows("Long streaks", [*result.shoes_with_streak.values(), result.longest_streak])


def after_rows(result: PatternFindings, longest: int | None = None) -> Rows:
    """The patterns asked for, and then the short ones."""
    short = (each for each in result.after if longest is None or len(each) <= longest)
    rows = []
    for pattern in dict.fromkeys([*result.asked, *short]):
        followed = result.after[pattern]
        others = (f"{each:,}" for each in (followed.times, followed.tie, followed.player))
        rows.append((pattern, *others, *_cells(result.banker_after[pattern])))
    return Rows(("After", "Rounds", "Tie", "Player", "Banker", "Expected", "Range"), rows)


def road_rows(result: PatternFindings) -> Rows:
    return _rows("Roads", (each for road in result.roads.values() for each in road.values()))


def rank_rows(cards: CardFindings) -> Rows:
    rows = [(each.name, *_cells(each)) for each in cards.ranks.values()]
    return Rows(("Ranks", "Seen", "Expected", "Range"), rows)


def hand_rows(cards: CardFindings) -> Rows:
    counts = *cards.naturals.values(), *cards.pairs.values(), *cards.results.values()
    return _rows("Hands", counts)


def test_rows(result: PatternFindings) -> Rows:
    tests = [(test.name, test.p_value) for test in result.tests]
    rows = [(name, _p_value(p)) for name, p in [*tests, ("All taken together", result.p_value)]]
    return Rows(("Test", "p-value"), rows, TEST_HINTS)


def _p_value(p_value: float) -> str:
    if p_value < _SMALLEST_P_SHOWN:
        return f"under {_SMALLEST_P_SHOWN:.9f}"
    return f"{p_value:.2f}" if p_value >= 0.1 else f"{float(f'{p_value:.2g}'):.10f}".rstrip("0")


def _rows(title: str, counts: Iterable[Comparison]) -> Rows:
    rows = [
        (each.name, NOTHING if each.out_of is None else f"{each.out_of:,}", *_cells(each))
        for each in counts
    ]
    return Rows((title, "Of", "Seen", "Expected", "Range"), rows)


def _cells(count: Comparison) -> tuple[str, str, str]:
    mark = "*" if count.is_outside else ""
    expected = f"{count.expected:,.{1 if count.expected < 1000 else 0}f}"
    return f"{mark}{count.observed:,}", expected, count.allowed
