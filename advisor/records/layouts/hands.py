"""Read a table's cards. Without headings, the drawing rules decide which cards are Player's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Mask
from advisor.game.cards import CODE_OF, NO_CARD, RANK_OF_CODE, SOME_TEN, TEN, Card
from advisor.records.containers.grid import LONGEST_HAND_TEXT, MISSING, cards_of_list, hand_of_cells
from advisor.records.layouts.columns import CARD_ROLES, Roles
from advisor.records.notes import AmbiguousFileError, Notes, Offer
from advisor.records.options import NO_COLUMN
from advisor.records.schema import CARD_COLUMNS, SIDES, judge
from advisor.records.vocabulary import BAD_CARD, WHAT_A_CARD_IS, is_marker, read_card

Codes = NDArray[np.uint8]

_IN_TURN = ((0, 2, 4), (1, 3, 5))
_SIX_COLUMN_ORDERS = {
    "Player's three, then Banker's": ((0, 1, 2), (3, 4, 5)),
    "Banker's three, then Player's": ((3, 4, 5), (0, 1, 2)),
    "Player and Banker in turn": _IN_TURN,
    "two each, then the third cards": ((0, 1, 4), (2, 3, 5)),
}
_WITHOUT_CARDS = Offer("column", {"player": "none"}, "to do without the cards")


class HandColumns(NamedTuple):
    cards: Codes  # Player's three and Banker's; a faulty hand is all NO_CARD
    faults: dict[str, pl.Series]  # the text of faulty hands, by schema column


class _HandLayout(NamedTuple):
    """One way to read the cards: for each side, its columns and four card codes for each round."""

    name: str
    columns: list[list[int]]
    codes: list[Codes]
    is_as_dealt: bool = False  # the fifth card is then Banker's if Player stands

    @property
    def cards(self) -> Codes:
        return np.minimum(np.hstack([codes[:, :3] for codes in self.codes]), NO_CARD)


def read_hands(roles: Roles, stated: NDArray[np.int8] | None, notes: Notes) -> HandColumns | None:
    """The hands, or None if the table has no cards. `stated` winners help to find their order."""
    named = roles.options.columns
    try:
        hands = None if NO_COLUMN in map(named.get, SIDES) else _hands(roles, stated, notes)
    except AmbiguousFileError:
        # The user has said where the results are, so doubts about other columns stop nothing.
        if not roles.options.named("winner") or any(role in named for role in CARD_ROLES):
            raise
        hands = None
    for role in CARD_ROLES if hands is None else ():
        roles.found.pop(role, None)
    return hands


def _hands(roles: Roles, stated: NDArray[np.int8] | None, notes: Notes) -> HandColumns | None:
    columns = [_named_columns(roles, side) for side in SIDES]
    if any(columns) and not all(columns):
        missing = SIDES[not columns[1]]
        fields = map(roles.grid.field_at, roles.card_lists(2, 3))
        offers = [*(field.offer(missing, "if they are there") for field in fields), _WITHOUT_CARDS]
        cause = f"no column holds {missing.title()}'s cards."
        raise AmbiguousFileError(cause, offers, is_damage=True)
    reading = _hand_layout(roles, "", columns) if all(columns) else _guess(roles, stated, notes)
    if reading is None:
        return None
    faults = {}
    for side, indices, codes in zip(SIDES, reading.columns, reading.codes, strict=True):
        for place, index in enumerate(indices, start=1):
            roles.found[side if len(indices) == 1 else f"{side[0]}{place}"] = index
        faulty = codes[:, 3] != NO_CARD
        for place in range(3):
            faulty |= codes[:, place] == BAD_CARD
        is_mostly_faulty = faulty.sum() > max(1, 0.8 * (codes[:, 0] != NO_CARD).sum())
        if is_mostly_faulty and not roles.has_own_headings:
            cause = f"most of {roles.grid.field_at(indices[0])} is not cards. {WHAT_A_CARD_IS}"
            raise AmbiguousFileError(cause, [_WITHOUT_CARDS], otherwise="", is_damage=True)
        if faulty.any():
            faults[f"{side}_text"] = _text_where(roles, indices, faulty)
            codes[faulty] = NO_CARD
    if reading.columns[0] == reading.columns[1]:
        del roles.found["player"]
        roles.found["both hands"] = roles.found.pop("banker")
    cards = reading.cards
    if not roles.is_own:
        notes += settle_zeros(cards)
    if not roles.has_own_headings:  # under our headings, 10 is the ten
        notes += pool_tens(cards)
    return HandColumns(cards, faults)


def _named_columns(roles: Roles, side: str) -> list[int]:
    numbered = [roles.found[role] for n in "1234" if (role := side[0] + n) in roles]
    if f"{side[0]}1" in roles and f"{side[0]}2" in roles and side not in roles.options.columns:
        return numbered
    return [roles.found[side]] if side in roles else []


def _hand_layout(roles: Roles, name: str, columns: list[list[int]]) -> _HandLayout:
    hands = [[roles.columns[at] for at in indices] for indices in columns]
    codes = [cards_of_list(hand[0]) if len(hand) == 1 else hand_of_cells(hand) for hand in hands]
    return _HandLayout(name, columns, codes)


def _text_where(roles: Roles, indices: list[int], faulty: Mask) -> pl.Series:
    cells = [pl.nth(at).cast(pl.String).str.strip_chars().replace("", None) for at in indices]
    whole = pl.concat_str([cell.fill_null("x") for cell in cells], separator=" ")
    text = whole.str.replace("( x)+$", "") if len(cells) > 1 else whole
    kept = pl.when(pl.Series(faulty)).then(text.str.head(LONGEST_HAND_TEXT + 1))
    return roles.grid.cells.select(kept).to_series()


def _guess(roles: Roles, stated: NDArray[np.int8] | None, notes: Notes) -> _HandLayout | None:
    if roles.is_own:
        return None
    pair = list(_two_lists(roles))
    if not (readings := pair or [*_six_columns(roles), *_one_list(roles)]):
        return None
    settled = [reading.cards for reading in readings]
    for cards in settled:
        settle_zeros(cards)
    faults = [_count_faults(cards, stated) for cards in settled]
    best = int(np.argmin(faults))
    # Numbers that fit the rules in no order are not hands: they may be a stream, or anything.
    rounds = (settled[best][:, 0] != NO_CARD).sum()
    rivals = [n for n, c in zip(faults, settled, strict=True) if (c != settled[best]).any()]
    is_clear = all(count > 2 * faults[best] for count in rivals)
    if pair and faults[best] > 0.5 * rounds and not roles.options.first_hand:
        return None
    if not pair and "card1" not in roles:
        may_be_stream = stated is None and not roles.grid.has_header
        most_faults = 0.15 if may_be_stream else 0.4
        if faults[best] > most_faults * rounds or (may_be_stream and not is_clear):
            return None
    if not is_clear:
        close = (one for one, n in zip(readings, faults, strict=True) if n <= 2 * faults[best])
        cause = "nothing says which cards are Player's, and the drawing rules do not tell."
        raise AmbiguousFileError(cause, [_offer_for(roles, r) for r in close if not r.is_as_dealt])
    reason = ", as the drawing rules show" if rivals else ""
    notes.append(f"Order of the cards: {readings[best].name}{reason}.")
    roles.options.applied.add("first_hand")
    return readings[best]


def _offer_for(roles: Roles, reading: _HandLayout) -> Offer:
    player, banker = reading.columns
    if len(player) == 1:
        first = SIDES[player > banker]
        return Offer("first_hand", first, f"if {first.title()}'s hand is on the left")
    names = (roles.grid.field_at(at).name for at in player + banker)
    return Offer("column", dict(zip(CARD_COLUMNS, names, strict=True)), f"for {reading.name}")


def _count_faults(cards: Codes, stated: NDArray[np.int8] | None) -> int:
    judged = judge(cards)
    contradicted = False if stated is None else (stated != MISSING) & (stated != judged.winner)
    return int(((cards != NO_CARD).any(axis=1) & (~judged.legal | contradicted)).sum())


def _two_lists(roles: Roles) -> Iterator[_HandLayout]:
    if len(lists := roles.card_lists(2, 3)) == 2:
        for side, order in zip(SIDES, (lists, lists[::-1]), strict=True):
            if roles.options.first_hand in (None, side):
                yield _hand_layout(roles, f"{side.title()}'s hand first", [[at] for at in order])


def _one_list(roles: Roles) -> Iterator[_HandLayout]:
    for at in roles.card_lists(4, 6):
        codes = cards_of_list(roles.columns[at], 7)
        yield _as_dealt([[at], [at]], *(codes[:, [*places, 6]] for places in _IN_TURN))


def _six_columns(roles: Roles) -> Iterator[_HandLayout]:
    for six in _six_card_runs(roles):
        for name, order in _SIX_COLUMN_ORDERS.items():
            if roles.options.first_hand in (None, "banker" if order[0][0] else "player"):
                reading = _hand_layout(roles, name, [[six[at] for at in hand] for hand in order])
                yield reading
                if order == _IN_TURN:
                    yield _as_dealt(reading.columns, *reading.codes)


def _six_card_runs(roles: Roles) -> list[list[int]]:
    """Each six neighbouring columns of single cards; a third card's may be empty."""
    if len(named := [roles.found[role] for n in "123456" if (role := f"card{n}") in roles]) > 3:
        six = [*named, *range(named[-1] + 1, len(roles.columns))][:6]
        return [six] if len(six) == 6 else []
    taken = roles.found.values()
    shares = [
        0 if at in taken else column.share(lambda t: read_card(t) != BAD_CARD or is_marker(t))
        for at, column in enumerate(roles.columns[:40])
    ]
    fits = [share > 0.8 or not roles.columns[at].sample for at, share in enumerate(shares)]
    return [
        list(range(at, at + 6))
        for at in range(len(fits) - 5)
        if all(fits[at : at + 6]) and shares[at] and sum(map(bool, shares[at : at + 6])) >= 4
    ]


def _as_dealt(columns: list[list[int]], player: Codes, banker: Codes) -> _HandLayout:
    """In dealing order, the fifth card is Banker's when Player stands."""
    player, banker = player.copy(), banker.copy()
    stands = ~judge(_HandLayout("", [], [player, banker]).cards).due[:, 0]
    moved = stands & (banker[:, 2] == NO_CARD)
    banker[moved, 2], player[moved, 2] = player[moved, 2], NO_CARD
    return _HandLayout("as dealt", columns, [player, banker], is_as_dealt=True)


# --- Cards written as numbers

_ZERO, _BARE_TEN = CODE_OF[Card(SOME_TEN)], CODE_OF[Card(TEN)]
# With this many tens, the chance of no face card in a fair record is 1 in 65,000.
_TENS_WITHOUT_FACES = 8


def settle_zeros(cards: NDArray[np.uint8]) -> Notes:
    """Change `cards` so that a third card of 0 means no card, if the file leaves none blank."""
    thirds = cards[:, 2::3]
    if not (zeros := thirds == _ZERO).any():
        return []
    dealt = (cards[:, 0] != NO_CARD) & (cards[:, 3] != NO_CARD)
    tens_have_names = (RANK_OF_CODE[cards] >= TEN).any() and _ZERO not in cards[:, [0, 1, 3, 4]]
    if (thirds[dealt] == NO_CARD).sum() * 10 > zeros.sum():
        return []
    for side in (0, 1):  # Player first, since Banker's draw depends on it
        none = zeros[:, side] & (tens_have_names | ~judge(cards).due[:, side])
        thirds[none, side] = NO_CARD
    if (thirds[zeros] == _ZERO).all():
        return []
    or_ten = "" if tens_have_names else ", or a ten where the rules call for a card"
    return [f"A third card of 0 means no card{or_ten}."]


def pool_tens(cards: NDArray[np.uint8]) -> Notes:
    """Change `cards` so that 10 means any ten-value card, if the file has no face cards."""
    tens = cards == _BARE_TEN
    if tens.sum() < _TENS_WITHOUT_FACES or (RANK_OF_CODE[cards] > TEN).any():
        return []
    cards[tens] = _ZERO
    return ["There is no jack, queen or king, so 10 stands for any ten-value card."]
