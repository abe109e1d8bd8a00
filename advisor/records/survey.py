"""Show what a file holds, and offer the options that might read it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from advisor.game.rules import WINNERS
from advisor.records.headings import FORECAST, read_result, role_of, words_of
from advisor.records.lines import is_run
from advisor.records.notes import AmbiguousFileError, Offer
from advisor.records.schema import SIDES
from advisor.records.stakes import StatedResult
from advisor.records.vocabulary import code_key, read_flag, read_winner
from advisor.settings import setting
from advisor.text import printable

_MOST_CODES = 4


class Field(NamedTuple):
    """A column or a JSON path, with a sample of its values."""

    title: str
    name: str | int  # as `--column` takes it
    values: Counter[str]

    @property
    def examples(self) -> str:
        first = [text if len(text) < 25 else f"{text[:23]}…" for text in self.values][:4]
        return printable(", ".join(first) + (", …" if len(self.values) > 4 else "")) or "empty"

    @property
    def is_forecast(self) -> bool:
        return bool(re.search(FORECAST, words_of(self.title)))

    @property
    def has_winners(self) -> bool:
        winners = [read_winner(text) for text in self.values.elements()]
        runs = sum(n for text, n in self.values.items() if is_run(text, {}))
        is_mostly = (runs + len(winners) - winners.count(None)) * 2 > len(winners)
        return is_mostly and (runs > 0 or len(set(winners) - {None}) > 1)

    def offer(self, role: str, when: str = "") -> Offer:
        return Offer("column", {role: self.name}, f"{when} ({self.examples})")

    def __str__(self) -> str:
        return f"{self.title} ({self.examples})"


def winner_offers(fields: Iterable[Field]) -> list[Offer]:
    """An offer for each field of winners. A tip or a bet is no result, so it gets none."""
    found = [field for field in fields if field.has_winners and not field.is_forecast]
    return [field.offer("winner", "if those are the winners") for field in found[:4]]


def unknown_words(field: Field) -> bool:
    """Whether a field repeats two to four words that may stand for sides, not all of them known."""
    words = set(map(code_key, field.values))
    return (
        2 <= len(words) <= min(_MOST_CODES, field.values.total() - 1)
        and any(read_winner(word) is None for word in words)
        and all(read_result(word) != StatedResult.LOST for word in words)
        and not all(read_flag(word) is not None for word in words)
    )


def code_offers(values: Counter[str]) -> Iterator[Offer]:
    """Each way to give the unknown words a side. The rarest are taken for ties."""
    spelling = {code_key(text): text.strip() for text in values if not text[-1].isdigit()}
    counts = Counter(spelling.get(key, key) for key in map(code_key, values.elements()))
    known = {WINNERS[at] for word in counts if (at := read_winner(word)) is not None}
    unknown = [word for word, _ in counts.most_common() if read_winner(word) is None]
    open_sides = [side for side in SIDES if side not in known]
    words, ties = sorted(unknown[: len(open_sides)]), unknown[len(open_sides) :]
    for sides in permutations(open_sides, len(words)) if unknown else ():
        meaning = dict(zip(words, sides, strict=True)) | dict.fromkeys(ties, "tie")
        word, side = next(iter(meaning.items()))
        yield Offer("codes", dict(sorted(meaning.items())), f"if {word} is {side.title()}")


def ask_for_codes(where: str, values: Counter[str], *more: Offer) -> AmbiguousFileError:
    codes = sorted(set(map(code_key, values)))
    listed = ", ".join(code[:20] for code in codes[:6])
    are_few = len(codes) <= min(_MOST_CODES, max(len(WINNERS), values.total() - 1))
    return AmbiguousFileError(
        f"{where} gives winners as the codes {listed}, and files differ in what those mean.",
        [*(code_offers(values) if are_few else ()), *more],
        otherwise=f"Say what each means with {setting('codes')}.",
    )


def general_offers(fields: list[Field]) -> list[Offer]:
    """The ways out of any refusal: name the winners, or say what their words mean."""
    offers = winner_offers(fields)
    coded = [f for f in fields if role_of(f.title) in (None, "winner") and unknown_words(f)]
    # The winners' words include those of the bets, and one offer covers both.
    by_words = {frozenset(field.values): field for field in coded}
    for field in [f for own, f in by_words.items() if not any(own < w for w in by_words)][:4]:
        if not any(word.lstrip("-")[:1].isdigit() for word in field.values):
            offers += code_offers(field.values)
        elif role_of(field.title) or "".join(sorted(field.values)) in ("012", "123"):
            offers.append(field.offer("winner", "if those are the codes of winners"))
    return offers
