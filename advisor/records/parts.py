"""One file's shoes: from its container's parts, such as sheets, by whichever layout each has."""

from dataclasses import replace

from advisor.errors import AdvisorError, DataError
from advisor.game.cards import NO_CARD
from advisor.records.containers.choose import container_of
from advisor.records.containers.content import Content, File
from advisor.records.doubts import Doubt, Offer
from advisor.records.layouts.choose import read_content
from advisor.records.layouts.no_rounds import why_no_rounds
from advisor.records.notes import ColumnsUsed, Step
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes
from advisor.records.stated_decks import stated_decks

# By the name of the sheet or table. A file without such parts has one, with no name.
Parts = dict[str, FoundShoes]


def read_parts(file: File, options: ReadOptions) -> Parts:
    container = container_of(file.raw)
    contents = list(container.open(file, options))
    filled = [each for each in contents if each.grid or each.lines or each.shoes]
    if len(contents) == 1 and filled:
        return read_alone(contents[0], options)
    found: Parts = {}
    for content in filled:
        try:
            if shoes := _shoes_in(content, options):
                found[content.name] = shoes
        except (Doubt, AdvisorError) as error:
            doubt = error if isinstance(error, Doubt) else Doubt(str(error))
            others = [each.name for each in filled if each is not content]
            raise Doubt(
                f"{container.part} {content.name!r}: {doubt.cause}",
                [*doubt.offers, *(_alone(name, container.part) for name in others[:8])],
                otherwise=doubt.otherwise,
                is_damage=doubt.is_damage or isinstance(error, DataError),
            ) from None
    found = {name: shoes for name, shoes in found.items() if not _is_tally(shoes)} or found
    if not found:
        raise why_no_rounds(filled[0] if filled else Content(), options)
    if len(found) > 1 and not container.parts_add_up:
        raise Doubt(
            f"more than one {container.part} holds rounds, and they may be the same ones.",
            [_alone(name, container.part) for name in found],
        )
    if others := [repr(each.name) for each in contents if each.name not in found]:
        next(iter(found.values())).notes.append(Step.PARTS_LEFT_OUT(names=", ".join(others)))
    return found


def read_alone(content: Content, options: ReadOptions) -> Parts:
    if shoes := _shoes_in(content, options):
        return {content.name: shoes}
    raise why_no_rounds(content, options)


def _shoes_in(content: Content, options: ReadOptions) -> FoundShoes | None:
    decks = stated_decks(content)
    if decks and not options.decks_are_chosen:
        options = replace(options, decks=decks)
    if shoes := content.shoes or read_content(content, options):
        shoes.notes = [*content.notes, *shoes.notes, *([Step.DECKS(decks=decks)] if decks else [])]
        shoes.decks = decks
    return shoes


def _alone(name: str, part: str) -> Offer:
    return Offer("sheet", name, f"to read that {part} alone")


def _is_tally(shoes: FoundShoes) -> bool:
    """Whether a sheet only names each winner once beside a figure, as a summary does."""
    frame = shoes.frame
    once_each = frame["winner"].count() == frame["winner"].drop_nulls().n_unique() == 3
    has_figures = any(isinstance(note, ColumnsUsed) and note.unused for note in shoes.notes)
    return once_each and has_figures and (frame["p1"] == NO_CARD).all()
