"""One shoe, round by round."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from advisor.results import NOT_IN_JSON, Findings, Note, Result


@dataclass(frozen=True, kw_only=True)
class ShoeRound(Result):
    round: int
    player: tuple[str, ...]
    banker: tuple[str, ...]
    winner: str
    unseen_by_value: tuple[int, ...]  # before the round, by point value from 0
    ev: Mapping[str, float]  # before the round, by bet
    closed: tuple[str, ...]  # the bets that could no longer be placed

    def offers_edge(self, bet: str) -> bool:
        return self.ev[bet] > 0 and bet not in self.closed


@dataclass(frozen=True, kw_only=True)
class BetInShoe(Result):
    """Its figures are over the rounds in which it could be placed, and None if there were none."""

    name: str
    pays: str
    positive_rounds: int
    best_ev: float | None
    best_round: int | None


@dataclass(frozen=True, kw_only=True)
class RoadMark(Result):
    column: int
    row: int
    kind: str  # a winner; in a derived road, "red" or "blue"
    ties: int


@dataclass(frozen=True, kw_only=True)
class ShoeFindings(Findings):
    shoe: str  # its id
    table: str
    has_cards: bool
    rounds: int
    banker: int  # wins
    player: int
    tie: int
    bets: Mapping[str, BetInShoe]
    by_round: tuple[ShoeRound, ...]
    roads: Mapping[str, tuple[RoadMark, ...]]
    notes: tuple[Note | str, ...]
    place: int = field(metadata=NOT_IN_JSON)  # among the record's shoes, from 1
    shoes: int = field(metadata=NOT_IN_JSON)  # in the record
