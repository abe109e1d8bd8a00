"""Lists of winners that would pass for shoes and are something else."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from advisor.game.rules import WINNERS
from advisor.records.doubts import Doubt, Offer
from advisor.records.words.lines import Line, tokens_of
from advisor.records.words.spellings import read_winner
from advisor.records.words.winner_runs import UNREADABLE

_TIE = str(WINNERS.index("tie"))
_LISTS_TO_TELL = 200
# With fewer lists than this, their being short or one-sided says little.
_FEWEST_FOR_A_PATTERN = 6
_LONGEST_ROW = 4


def refuse_other_lists(lists: Sequence[str], first: Line, codes: Mapping[str, int]) -> None:
    """`lists` have a digit for each winner. `first` is the line that the first came from."""
    lists = lists[:_LISTS_TO_TELL]
    tokens = tokens_of(first.text)
    columns = [at + 1 for at, each in enumerate(tokens) if read_winner(each, codes) is not None]
    if _are_windows(lists):
        raise Doubt(
            "each list of winners is the one above moved on by a round, so they are not shoes.",
            [Offer("column", {"winner": at}, "to read the last of each") for at in columns[-1:]],
            otherwise="Keep only the last winner of each.",
        )
    sides = [set(each) - {_TIE} for each in lists]
    are_streaks = all(len(each) <= 1 for each in sides) and all(a != b for a, b in pairwise(sides))
    if are_streaks and len(lists) >= _FEWEST_FOR_A_PATTERN:
        raise Doubt(
            "each list of winners is one side's streak, as in the big road, and not a shoe.",
            [Offer("shoe_per", "file", "to read them as one shoe")],
        )
    # A slip in every line is no slip: it is a column that holds something else.
    has_other_cells = len(lists) > 1 and all(UNREADABLE in each for each in lists)
    counts = {len(each) - each.count(UNREADABLE) for each in lists}
    if (
        (has_other_cells or len(lists) >= _FEWEST_FOR_A_PATTERN)
        and len(counts) == 1
        and max(counts) <= _LONGEST_ROW
    ):
        offers = [
            Offer("column", {"winner": at}, f"if column {at} is the winner") for at in columns
        ]
        if len(columns) == len(lists[0]) or not columns:
            offers.append(Offer("shoe_per", "file", "if all are winners, in order"))
        raise Doubt(
            f"each line names {max(counts)} sides, too few for a shoe: some may be bets.",
            offers,
            otherwise="Keep only the winners.",
        )


def _are_windows(lists: Sequence[str]) -> bool:
    """Chance makes one list overlap the next by n winners about once in 2.4 ** n."""
    steps = [(a, b) for a, b in pairwise(lists) if a != b]
    overlaps = [len(b) - 1 for a, b in steps if b[:-1] in (a[1:], a) and len(b) > 1]
    return len(overlaps) >= max(3, 0.8 * len(steps)) and sum(overlaps) >= 9
