from dataclasses import fields

import numpy as np
import pytest

from advisor.game.cards import CARDS, NO_CARD
from advisor.game.rules import WINNERS
from advisor.records.dealer import deal, shuffle
from advisor.records.playable import playable
from advisor.tables.load import load_table
from tests import oracle
from tests.records.samples import Read, read
from tests.shoes import table_of


def pairs(codes):
    return [(CARDS[code].rank, CARDS[code].suit) for code in codes if code != NO_CARD]


def deal_by_hand(cards, burn, cut):
    """The round that starts with the cut card out is the last; none starts short of six cards."""
    cards = cards[1 + min(cards[0][0], 10) if burn == "shown" else burn :]
    while len(cards) >= 6:
        player, banker = oracle.play(cards)
        yield player, banker, oracle.winner(player, banker)
        if len(cards) <= cut:
            return
        cards = cards[len(player) + len(banker) :]


def as_lists(rounds):
    return {f.name: np.asarray(getattr(rounds, f.name)).tolist() for f in fields(rounds)}


@pytest.mark.parametrize(
    ("decks", "burn", "cut"), [(8, "shown", 14), (1, "shown", 6), (2, 0, 7), (6, 3, 52)]
)
def test_shoes_are_dealt_as_the_oracle_deals_them(decks, burn, cut):
    table = table_of(f"decks = {decks}\nburn = {burn!r}\ncut_card = {cut}")
    rounds, shoes = deal(table, 5, 0, 30), shuffle(decks, 5, 0, 30)
    expected = [
        (shoe, number, *hands)
        for shoe, codes in enumerate(shoes)
        for number, hands in enumerate(deal_by_hand(pairs(codes), burn, cut), start=1)
    ]
    dealt = zip(rounds.shoe, rounds.number, rounds.cards, rounds.winner, strict=True)
    assert [(s, n, pairs(c[:3]), pairs(c[3:]), WINNERS[w]) for s, n, c, w in dealt] == expected
    assert rounds.shown_card.tolist() == (shoes[:, 0].tolist() if burn == "shown" else [])
    assert rounds.shown_before.tolist() == (rounds.starts.tolist() if burn == "shown" else [])


def test_a_shuffle_holds_every_card_and_favours_no_place():
    shoes = shuffle(2, 1, 0, 5200)
    assert (np.sort(shoes, axis=1) == np.repeat(np.arange(52), 2)).all()
    counts = np.array([np.bincount(column, minlength=52) for column in shoes.T])
    chi_squared_per_cell = ((counts - 100) ** 2 / 100).mean()
    assert 0.9 < chi_squared_per_cell < 1.1


def test_a_shoe_depends_only_on_the_seed_and_its_number():
    table = load_table("standard")
    assert as_lists(deal(table, 3, 4, 2)) == as_lists(deal(table, 3, 0, 9).shoes(4, 6))
    assert len({shoe.tobytes() for seed in (3, 4) for shoe in shuffle(8, seed, 0, 5)}) == 10


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_simulated_file_reads_back_as_the_rounds_dealt(baccarat, monkeypatch, ending):
    monkeypatch.setattr("advisor.jobs.shoes._SHOES_A_FRAME", 3)
    name = f"dealt.{ending}"
    result = baccarat("simulate", "--shoes", 7, "--seed", 9, "--cut", 20, "-o", name, "--json")
    dealt = deal(load_table("standard", cut_card=20), 9, 0, 7)
    assert result.json["rounds"] == len(dealt)
    assert as_lists(playable(Read(name).checked, "fail").rounds) == as_lists(dealt)


def test_whole_shoes_in_one_stream_are_dealt_until_under_six_cards_remain():
    shoes = shuffle(8, 2, 0, 3)
    found = read(" ".join(str(CARDS[code]) for code in shoes.ravel()), burn="shown")
    expected = [[dealt[2][0] for dealt in deal_by_hand(pairs(s), "shown", 0)] for s in shoes]
    assert found.winners == " ".join(map("".join, expected)).upper()
