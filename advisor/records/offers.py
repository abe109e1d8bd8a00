"""Try each option on the file before a message offers it, so that none is a dead end."""

from collections.abc import Callable

from advisor.errors import AdvisorError
from advisor.records.doubts import Doubt, Offer
from advisor.records.layouts.evidence import weigh
from advisor.records.notes import ColumnsUsed
from advisor.records.options import ReadOptions
from advisor.records.parts import Parts

Read = Callable[[ReadOptions], Parts]

# A larger file would keep the user waiting too long for an error.
_MOST_BYTES_TO_TRY = 2_000_000
# An answer may lead to a further question, as the encoding does to the codes.
_MOST_QUESTIONS = 3


def with_tried_offers(read: Read, options: ReadOptions, size: int) -> Parts:
    try:
        return read(options)
    except Doubt as doubt:
        offers = doubt.offers
        if size <= _MOST_BYTES_TO_TRY:
            offers = _helpful(offers, read, options)
        raise doubt.as_error(offers) from None


def _helpful(offers: list[Offer], read: Read, options: ReadOptions) -> list[Offer]:
    tried = [(offer, _flaws(offer, read, options, _MOST_QUESTIONS)) for offer in offers]
    working = [(offer, flaws) for offer, flaws in tried if flaws is not None]
    fewest = min((flaws for _, flaws in working), default=0)
    # Text is in one encoding only, so one that loses a word which another finds is wrong.
    return [offer for offer, flaws in working if offer.keyword != "encoding" or flaws == fewest]


def _flaws(offer: Offer, read: Read, options: ReadOptions, questions: int) -> int | None:
    """How many rounds and columns are not understood. None if the offer leads to no reading."""
    try:
        options = options.with_keywords({offer.keyword: offer.value})
        parts = read(options).values()
    except Doubt as further:
        offers = further.offers if questions > 1 else []
        tried = (_flaws(each, read, options, questions - 1) for each in offers if each != offer)
        return next((flaws for flaws in tried if flaws is not None), None)
    except AdvisorError:
        return None
    evidence = list(map(weigh, parts))
    if not all(each.is_enough for each in evidence):
        return None
    notes = [note for shoes in parts for note in shoes.notes if isinstance(note, ColumnsUsed)]
    return sum(each.against for each in evidence) + sum(len(note.unused) for note in notes)
