"""The cards of a table with a row a round. Where headings do not tell, the drawing rules do."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.errors import DataError
from advisor.game.cards import CODE_OF, NO_CARD, RANK_OF_CODE, SOME_TEN, TEN, Card
from advisor.records.cells import MISSING, hand_of_cells, hand_of_list
from advisor.records.judge import judge
from advisor.records.options import AmbiguousFileError
from advisor.records.roles import MOSTLY, Roles, is_hand
from advisor.records.schema import SIDES
from advisor.records.spellings import BAD_CARD

Codes = NDArray[np.uint8]

_ZERO, _BARE_TEN = CODE_OF[Card(SOME_TEN)], CODE_OF[Card(TEN)]
# With this many tens and no face card, chance is ruled out at one in 65,000.
_TENS_WITHOUT_FACES = 8
_SIX_COLUMN_ORDERS = {
    "Player's three, then Banker's": ((0, 1, 2), (3, 4, 5)),
    "Banker's three, then Player's": ((3, 4, 5), (0, 1, 2)),
    "Player and Banker in turn": ((0, 2, 4), (1, 3, 5)),
    "two each, then the third cards": ((0, 1, 4), (2, 3, 5)),
}


@dataclass
class Hands:
    cards: Codes  # Player's three and Banker's; a faulty hand is all NO_CARD
    faults: dict[str, pl.Series]  # the text of faulty hands, by schema column
    notes: list[str]


def read_hands(roles: Roles, stated: NDArray[np.int8] | None) -> Hands | None:
    """`stated` winners, where known, add to the evidence."""
    notes: list[str] = []
    columns = [_named(roles, side) for side in SIDES]
    if all(columns):
        hands = [_codes(roles, each) for each in columns]
    elif any(columns):
        missing = SIDES[not columns[1]]
        raise DataError(f"no column holds {missing.title()}'s cards. Use --column {missing}=NAME.")
    elif found := _unnamed(roles, stated, notes):
        columns, hands = found
    else:
        return None
    faults = {}
    for side, indices, codes in zip(SIDES, columns, hands, strict=True):
        for place, index in enumerate(indices, start=1):
            roles.found[side if len(indices) == 1 else f"{side[0]}{place}"] = index
        faulty = (codes == BAD_CARD).any(axis=1) | (codes[:, 3] != NO_CARD)
        if faulty.any():
            cells = [
                pl.col(roles.columns[at].series.name).cast(pl.String).fill_null("-")
                for at in indices
            ]
            text = pl.when(pl.Series(faulty)).then(
                pl.concat_str(cells, separator=" ").str.head(200)
            )
            faults[f"{side}_text"] = roles.grid.cells.select(text).to_series()
            codes[faulty] = NO_CARD
    cards = np.hstack([codes[:, :3] for codes in hands])
    return Hands(cards, faults, notes + _settle_zeros(cards))


def _named(roles: Roles, side: str) -> list[int]:
    numbered = [roles.found[role] for n in "1234" if (role := side[0] + n) in roles]
    if f"{side[0]}1" in roles and f"{side[0]}2" in roles and side not in roles.options.columns:
        return numbered
    return [roles.found[side]] if side in roles else []


def _codes(roles: Roles, indices: list[int]) -> Codes:
    columns = [roles.columns[index] for index in indices]
    return hand_of_list(columns[0]) if len(columns) == 1 else hand_of_cells(columns)


def _unnamed(
    roles: Roles, stated: NDArray[np.int8] | None, notes: list[str]
) -> tuple[list[list[int]], list[Codes]] | None:
    unnamed = [at for at in roles.free() if at in roles.hinted[None]]
    lists = [
        at
        for at in unnamed
        if roles.columns[at].share(lambda text: is_hand(text) and not text.strip().isdigit())
        >= MOSTLY
    ]
    six = [roles.found[role] for n in "123456" if (role := f"card{n}") in roles]
    if not any(roles.grid.headings):
        six = roles.free_of_cards()[-6:]
    ways: dict[str, list[list[int]]] = {}
    if len(lists) == 2:
        ways = {"player": [lists[:1], lists[1:]], "banker": [lists[1:], lists[:1]]}
        if chosen := roles.options.first_hand:
            ways = {chosen: ways[chosen]}
        ways = {f"{side.title()}'s hand first": order for side, order in ways.items()}
    elif len(six) == 6:
        ways = {
            name: [[six[at] for at in hand] for hand in order]
            for name, order in _SIX_COLUMN_ORDERS.items()
        }
    if not ways:
        return None
    readings = {name: [_codes(roles, hand) for hand in order] for name, order in ways.items()}
    if len(lists) != 2:
        ways["dealing order"] = ways["Player and Banker in turn"]
        readings["dealing order"] = _as_dealt(*readings["Player and Banker in turn"])
    best = _clearly_best(readings, stated)
    if best is None:
        fix = (
            "--first-hand player, or banker"
            if len(lists) == 2
            else "--column p1=1 and so on, to b3"
        )
        raise AmbiguousFileError(
            f"nothing says which cards are Player's, and the drawing rules do not tell. Say it with {fix}."
        )
    notes.append(
        f"Order of the cards: {best}" + (", as the drawing rules show." if len(ways) > 1 else ".")
    )
    return ways[best], readings[best]


def _as_dealt(player: Codes, banker: Codes) -> list[Codes]:
    """In dealing order, the fifth card is Banker's when Player stands."""
    player, banker = player.copy(), banker.copy()
    stands = ~judge(np.minimum(np.hstack([player[:, :3], banker[:, :3]]), NO_CARD)).due[:, 0]
    moved = stands & (banker[:, 2] == NO_CARD)
    banker[moved, 2], player[moved, 2] = player[moved, 2], NO_CARD
    return [player, banker]


def _clearly_best(readings: dict[str, list[Codes]], stated: NDArray[np.int8] | None) -> str | None:
    faults, cards_of = {}, {}
    for name, hands in readings.items():
        cards = cards_of[name] = np.minimum(np.hstack([codes[:, :3] for codes in hands]), NO_CARD)
        _settle_zeros(cards)
        judged = judge(cards)
        contradicted = False if stated is None else (stated != MISSING) & (stated != judged.winner)
        faults[name] = int((~judged.legal | contradicted).sum())
    best = min(faults, key=faults.__getitem__)
    rivals = [n for name, n in faults.items() if not np.array_equal(cards_of[name], cards_of[best])]
    return best if all(n > 2 * faults[best] for n in rivals) else None


def _settle_zeros(cards: Codes) -> list[str]:
    """Where a third card is never left blank, 0 may stand for none. Changes `cards`."""
    thirds, notes = cards[:, 2::3], []
    dealt = cards[:, 0] != NO_CARD
    if (thirds == _ZERO).any() and not (thirds[dealt] == NO_CARD).any():
        named_tens = (RANK_OF_CODE[cards] >= TEN).any() and not (
            cards[:, [0, 1, 3, 4]] == _ZERO
        ).any()
        for side in (0, 1):
            none = (thirds[:, side] == _ZERO) & (named_tens | ~judge(cards).due[:, side])
            thirds[none, side] = NO_CARD
        if (thirds[dealt] == NO_CARD).any():
            also = "" if named_tens else ", or a ten where the rules call for a card"
            notes.append(f"A third card of 0 means no card{also}.")
    return notes


def pool_tens(cards: Codes) -> list[str]:
    """A record of point values writes every ten-value card as 10. Changes `cards`."""
    tens = cards == _BARE_TEN
    if tens.sum() < _TENS_WITHOUT_FACES or (RANK_OF_CODE[cards] > TEN).any():
        return []
    cards[tens] = _ZERO
    return ["There is no jack, queen or king, so 10 stands for any ten-value card."]
