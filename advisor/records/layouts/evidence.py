"""The rule that every layout is held to: a reading needs more for it than against it."""

from typing import NamedTuple

import numpy as np
import polars as pl

from advisor.game.cards import NO_CARD
from advisor.records.doubts import Doubt
from advisor.records.judge import judge
from advisor.records.notes import LeftOut
from advisor.records.schema import FoundShoes, card_matrix
from advisor.text import counted

_ROUNDS_WEIGHED = 100_000


class Evidence(NamedTuple):
    sound: int  # rounds with a result, and with hands that the rules allow if they have any
    faulty: int
    dropped: int  # lines that were neither rounds nor anything known, such as titles
    first_line: int | None  # of a faulty round

    @property
    def against(self) -> int:
        return self.faulty + self.dropped

    @property
    def is_enough(self) -> bool:
        # One title is ordinary, even over one round.
        return self.sound > self.faulty + max(self.dropped - 1, 0)


def weigh(shoes: FoundShoes) -> Evidence:
    frame = shoes.frame.head(_ROUNDS_WEIGHED)
    cards = card_matrix(frame)
    has_totals = pl.col("player_total").is_not_null() & pl.col("banker_total").is_not_null()
    stated, misspelt = frame.select(
        stated=pl.col("winner").is_not_null() | has_totals,
        misspelt=pl.any_horizontal(pl.col("^.*_text$").is_not_null()),
    )
    sound = np.where((cards != NO_CARD).any(axis=1), judge(cards).legal, stated.to_numpy())
    sound &= ~misspelt.to_numpy()
    titles = [note for note in shoes.notes if isinstance(note, LeftOut) and note.is_unexplained]
    faulty = frame["line"].filter(~sound)
    dropped = sum(note.count for note in titles)
    return Evidence(int(sound.sum()), len(faulty), dropped, faulty[0] if len(faulty) else None)


def borne_out(shoes: FoundShoes) -> FoundShoes:
    """Under telling headings, faults are the data's. Otherwise they may be ours."""
    if shoes.is_labelled or (evidence := weigh(shoes)).is_enough:
        return shoes
    example = f" Line {evidence.first_line}, for one, does not." if evidence.first_line else ""
    items = counted(evidence.sound + evidence.against, "item")
    raise Doubt(
        f"no heading says where the results are, and only {evidence.sound:,} of "
        f"{items} read as rounds of baccarat.{example}",
        otherwise="Put a header over the columns, such as shoe, player, banker and winner.",
    )
