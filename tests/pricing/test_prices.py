import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor import Card, Shoe, UsageError, load_table, price, price_batch
from advisor.game.rounds import Rounds, SeenRound, States
from advisor.game.rules import Round
from advisor.game.stakes import profits
from advisor.pricing.prices import BatchPricer, round_chances
from advisor.records.dealer import deal
from tests import oracle
from tests.conftest import LONG_JOB
from tests.shoes import DECK, shoe_of, small_shoes, table_of

ALL = load_table("all")
OWN = table_of("""
    [bets.own]
    lines = [
        { both = { colour = "red" }, same_rank = true, pays = 90 },
        { player = { suit = "hearts" }, banker = { has_rank = ["K", 9] }, pays = 7 },
        { both = { same_colour = false }, pays = "push" },
        { either = { ranks_in = ["J", "Q", "K"], pair = false }, pays = "3:2" },
    ]
""")


def own_profit(player, banker):
    four = [*player, *banker]
    if len({rank for rank, _ in four}) == 1 and all(suit in (1, 2) for _, suit in four):
        return 90
    if all(suit == 1 for _, suit in player) and any(rank in (9, 13) for rank, _ in banker):
        return 7
    if all((hand[0][1] in (1, 2)) != (hand[1][1] in (1, 2)) for hand in (player, banker)):
        return 0
    faces = any(10 < min(hand)[0] != max(hand)[0] for hand in (player, banker))
    return Fraction(3, 2) if faces else -1


def exact_evs(shoe, table=ALL):
    return {bet: bet_price.ev_exact for bet, bet_price in price(shoe, table).bets.items()}


@settings(max_examples=15)
@given(small_shoes(7))
def test_every_price_equals_the_oracle(cards):
    assert exact_evs(shoe_of(cards)) == oracle.evs(cards)


@pytest.mark.parametrize(("decks", "size"), [(1, 6), (2, 13), (8, 30), (9, 460), (16, 832)])
def test_main_chances_equal_the_oracle_at_any_depth(decks, size):
    cards = random.Random(size).sample(DECK * decks, size)
    by_value = [(min(rank, 10), 0) for rank, _ in cards]
    assert price(shoe_of(cards, decks)).probabilities == oracle.chances(by_value)


@settings(max_examples=15)
@given(small_shoes(7))
def test_price_is_settlement_averaged_over_all_deals(cards):
    deals = list(oracle.deals(cards))
    hands = [Round(*(tuple(Card(*card) for card in hand) for hand in dealt[:2])) for dealt in deals]
    rounds = Rounds.of([SeenRound(0, 1, hand) for hand in hands])
    for bet_id, priced in price(shoe_of(cards), ALL).bets.items():
        bet, chance_of = ALL.bets[bet_id], Counter()
        for line, (*_, chance) in zip(bet.deciding_lines(rounds).tolist(), deals, strict=True):
            chance_of[line] += chance
        paid = [Fraction(profit, 100) for profit in profits(ALL, bet, 100)]
        mean = sum(chance * paid[line] for line, chance in chance_of.items())
        assert priced.ev_exact == mean
        assert priced.variance == float(
            sum(c * (paid[n] - mean) ** 2 for n, c in chance_of.items())
        )
        assert priced.win_probability == float(sum(c for n, c in chance_of.items() if paid[n] > 0))


@pytest.mark.parametrize("seed", range(8))
def test_partial_knowledge_equals_enumeration_of_the_possibilities(seed):
    rng = random.Random(seed)
    pool = [(9, 1), (9, 1), (9, 2), (12, 1), (13, 1), (13, 1), (13, 0)]
    pool += rng.sample([(rank, suit) for rank in (9, 11, 12, 13) for suit in range(4)], 3)
    ranks_seen, zeros = rng.sample([9, 13, 13], seed % 3), 2 - seed % 2
    possible = []
    for by_rank in product(*([i for i, c in enumerate(pool) if c[0] == r] for r in ranks_seen)):
        if len(set(by_rank)) == len(by_rank):
            tens = [i for i, card in enumerate(pool) if card[0] >= 10 and i not in by_rank]
            for gone in combinations(tens, zeros):
                possible.append(
                    tuple(sorted(c for i, c in enumerate(pool) if i not in by_rank + gone))
                )
    expected = Counter()
    for left, times in Counter(possible).items():
        evs = oracle.opening_evs(
            left, lambda p, b: oracle.opening_profits(p, b) | {"own": own_profit(p, b)}
        )
        for bet, ev in evs.items():
            expected[bet] += ev * Fraction(times, len(possible))
    # The vaguest cards come first: the order in which cards are seen must not matter.
    shoe = shoe_of(pool).without([Card(0)] * zeros + [Card(rank) for rank in ranks_seen])
    found = exact_evs(shoe) | exact_evs(shoe, OWN)
    assert {bet: found[bet] for bet in expected} == dict(expected)
    assert price_batch([shoe], OWN)["own"][0] == pytest.approx(float(expected["own"]), abs=1e-12)


def test_partial_knowledge_stays_exact_in_the_largest_shoe():
    full, expected = Shoe(16), Counter()
    for king, ten in product("shdc", product("TJQK", "shdc")):
        copies = 16 - (ten == ("K", king))
        for bet, ev in exact_evs(full.without(["K" + king, "".join(ten)])).items():
            expected[bet] += ev * Fraction(copies, 4 * 255)
    assert exact_evs(full.without("K 0")) == dict(expected)


def test_infinite_pairs():
    evs = exact_evs(Shoe.infinite())
    assert evs["player_pair"] == Fraction(12, 13) - 1
    assert evs["perfect_pair"] == 26 * (1 - Fraction(51, 52) ** 2) - 1


def test_exactly_zero_is_not_positive():
    # Two of the 30 ordered hands are a pair, and 14:1 is their fair price.
    shoe = Shoe.remaining({"A": 2, "2": 1, "3": 1, "4": 1, "5": 1})
    table = load_table(pays={"player_pair": 14})
    assert price(shoe, table).bets["player_pair"].ev_exact == 0
    assert "player_pair" not in price(shoe, table).alerts()
    assert "player_pair" in price(shoe, table).alerts("-0.000000000000000000000001")
    assert price_batch([shoe], table)["player_pair"][0] == 0


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("decks", [1, 8, 9, 16])
def test_batches_equal_single_states(decks, compiled):
    table = load_table("all", decks=decks, cut_card=0)
    states = States.before(deal(table, decks, 0, 6), table, suits=True)
    pricer = BatchPricer(table, list(table.bets.values()), job_rounds=LONG_JOB if compiled else 0)
    evs = pricer.ev(states)
    rows = {*range(0, len(states), 23), *np.flatnonzero(states.unseen < 12)}
    for row in rows:
        exact = [bet.ev for bet in price(states.shoe(row), table).bets.values()]
        assert evs[row] == pytest.approx(exact, abs=1e-12)
        assert (np.sign(evs[row]) == np.sign(exact)).all()


@given(st.lists(st.lists(st.integers(0, 2), min_size=13, max_size=13), min_size=1, max_size=5))
def test_batch_of_rank_counts(rows):
    rows = [row for row in rows if sum(row) >= 6]
    found = price_batch(np.array(rows, dtype=int), ALL)
    for index, row in enumerate(rows):
        exact = price(Shoe.remaining(dict(zip("A23456789TJQK", row, strict=True))), ALL).bets
        for bet, bet_price in exact.items():
            assert found[bet][index] == pytest.approx(bet_price.ev, abs=1e-12)
            assert np.sign(found[bet][index]) == np.sign(bet_price.ev)


@pytest.mark.parametrize(
    "rows", [[[1] * 12], [[-1] + [4] * 12], [[33] * 13], [[0] * 13], [[1.5] * 13]]
)
def test_batch_refuses_what_is_no_shoe(rows):
    with pytest.raises(UsageError):
        price_batch(rows)


@pytest.mark.parametrize("dealt", range(1, 6))
def test_chances_within_a_round(dealt):
    cards = [(2, 0), (13, 0), (3, 0), (4, 0), (6, 0), *random.Random(dealt).sample(DECK, 8)]
    hands = Round.of([Card(*card) for card in cards[:dealt]])
    assert round_chances(shoe_of(cards[dealt:]), hands) == oracle.chances(
        cards[dealt:], cards[:dealt]
    )
