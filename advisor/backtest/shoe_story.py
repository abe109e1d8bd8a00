"""One shoe, round by round, as its page draws it."""

from typing import Any

import numpy as np

from advisor.game.roads import all_roads
from advisor.game.rounds import Rounds
from advisor.game.rules import WINNERS
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.batch import BatchPricer

# More than any real shoe has; a record without shoe marks can run to millions.
MOST_ROUNDS = 250


def shoe_story(rounds: Rounds, table: Table, name: str) -> dict[str, Any]:
    """`rounds` are those of one shoe. Prices are those that stood before each round."""
    bets = list(table.bets.values())
    pricer = BatchPricer(table, bets)
    states = States.before(rounds, table.decks, suits=pricer.needs_suits)[:MOST_ROUNDS]
    evs, winners = pricer.ev(states), [WINNERS[each] for each in rounds.winner[:MOST_ROUNDS]]
    played = []
    for row, winner in enumerate(winners):
        hands = rounds.hands(row)
        played.append(
            {
                "round": int(rounds.number[row]),
                "player": list(map(str, hands.player)),
                "banker": list(map(str, hands.banker)),
                "winner": winner,
                "unseen_by_value": states.values[row].tolist(),
                "ev": dict(zip(table.bets, evs[row].tolist(), strict=True)),
            }
        )
    return {
        "shoe": name,
        "table": table.name,
        "has_cards": rounds.tracks_cards,
        "rounds": len(rounds),
        **{winner: int((rounds.winner == index).sum()) for index, winner in enumerate(WINNERS)},
        "bets": {
            bet.id: {
                "name": bet.name,
                "pays": bet.payout_text,
                "positive_rounds": int((evs[:, column] > 0).sum()),
                "best_ev": float(evs[:, column].max()),
                "best_round": played[int(np.argmax(evs[:, column]))]["round"],
            }
            for column, bet in enumerate(bets)
        },
        "by_round": played,
        "roads": {
            road: [mark._asdict() for mark in marks] for road, marks in all_roads(winners).items()
        },
    }
