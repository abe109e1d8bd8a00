from advisor import Shoe, load_table
from advisor.game.cards import CARDS
from advisor.game.rounds import States
from advisor.records.dealer import deal


def test_each_state_has_seen_the_shown_burn_card_and_earlier_rounds_only():
    rounds = deal(load_table(decks=2), 1, 0, 3)
    states, burns = States.before(rounds, load_table(decks=2), suits=True), iter(rounds.shown_card)
    for row in range(len(rounds)):
        if rounds.number[row] == 1:
            shoe = Shoe(2).without([CARDS[next(burns)]])
        assert states.shoe(row) == shoe
        shoe = shoe.without(rounds.hands(row).dealt)
