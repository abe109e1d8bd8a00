"""Prices when some of the next cards are known, and at a table that reshuffles every round."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from math import perm

import pytest

from advisor import Card, Shoe, UsageError, load_table, price, price_batch
from advisor.jobs.odds.api import run_odds
from tests import oracle
from tests.shoes import shoe_of, table_of

ALL, EZ = load_table("all"), load_table("ez")
MAIN = table_of('remove = ["player_pair", "banker_pair"]')
ON_SUITS = {"perfect_pair", "player_match", "banker_match"}
CHANCE_OF_RANK = dict.fromkeys("A23456789", Fraction(1, 13)) | {"0": Fraction(4, 13)}


def hint_about(card, rng):
    """Something true of this card: its text, and a test of any card."""
    points = oracle.points([card])
    low, high = rng.randint(0, points), rng.randint(points, 9)
    return rng.choice(
        [
            ("?", lambda other: True),
            (f"{low}-{high}", lambda other: low <= oracle.points([other]) <= high),
            (str(points), lambda other: oracle.points([other]) == points),
            (str(Card(card[0])), lambda other: other[0] == card[0]),
            (str(Card(*card)), lambda other: other == card),
        ]
    )


@pytest.mark.parametrize("seed", range(24))
def test_every_price_equals_brute_force(seed):
    rng = random.Random(seed)
    ranks = [*rng.sample(range(1, 10), 3), *rng.sample(range(10, 14), 2)]
    cards = [(rng.choice(ranks), rng.randrange(2)) for _ in range(7)]
    words, tests = zip(*(hint_about(card, rng) for card in cards[: 1 + seed % 6]), strict=True)
    # In every third shoe, one ten-value card has been seen without its rank.
    shoe, pools = shoe_of(cards), [cards]
    if seed % 3 == 0:
        cards.append((13, 3))
        shoe = shoe_of(cards).without("0")
        pools = [
            left for left in combinations(cards, 7) if min(Counter(cards) - Counter(left))[0] > 9
        ]
    rounds = Counter(
        tuple(map(tuple, oracle.play(six)))
        for pool in pools
        for six in permutations(pool, 6)
        if all(fits(card) for fits, card in zip(tests, six, strict=False))
    )
    paid, winners = Counter(), Counter()
    for hands, ways in rounds.items():
        paid.update({bet: ways * profit for bet, profit in oracle.profits(*hands).items()})
        winners[oracle.winner(*hands)] += Fraction(ways, rounds.total())
    found = price(shoe, ALL, next_cards=" ".join(words))
    assert found.left_out.keys() == (set() if set(words) == {"?"} else ON_SUITS)
    assert Counter(found.probabilities) == winners
    assert {bet: priced.ev_exact for bet, priced in found.bets.items()} == {
        bet: Fraction(paid[bet], rounds.total()) for bet in ALL.bets.keys() - found.left_out.keys()
    }


@pytest.mark.parametrize("shoe", [Shoe.infinite(), Shoe(16), Shoe(16).without("0 0")])
def test_a_range_that_excludes_nothing_changes_no_price(shoe):
    plain = price(shoe, ALL).bets
    for bet, priced in price(shoe, ALL, next_cards="0-9").bets.items():
        assert (priced.ev_exact, priced.variance) == (plain[bet].ev_exact, plain[bet].variance)


@pytest.mark.parametrize(
    ("place", "edge"),
    [(1, 6.7647), (2, 6.4057), (3, 6.7647), (4, 6.4057), (5, 8.9732), (6, 9.0976)],
)
def test_one_known_card_as_jacobson_published(place, edge):
    found = 0
    for rank, chance in CHANCE_OF_RANK.items():
        bets = price(Shoe(), MAIN, next_cards="? " * (place - 1) + rank).bets
        found += chance * max(bets["banker"].ev, bets["player"].ev, 0)  # no bet if both lose
    assert round(100 * found, 4) == edge


def test_edge_sorting_as_jacobson_published():
    found = 0
    for four in product(("6-9", "0-5"), repeat=4):
        high = four.count("6-9")
        chance = perm(128, high) * perm(288, 4 - high) / perm(416, 4)
        found += chance * max(0, *(bet.ev for bet in price(Shoe(), MAIN, four).bets.values()))
    assert round(100 * found, 4) == 20.9281


def test_published_counts_with_a_nine_first():
    chances = price(Shoe(), MAIN, next_cards="9").probabilities
    counts = [32 * perm(415, 5) * chances[winner] for winner in ("player", "banker", "tie")]
    assert counts == [215_108_869_548_032, 132_334_879_180_800, 37_048_426_309_888]


def test_insurance_as_the_wizard_of_odds_published():
    # Player has 5 and Banker 6, by any cards. The bet pays 3:1 if Player wins, and ties push.
    worth = openings = 0
    for first, second in product(range(10), repeat=2):
        four, ways = (first, second, (5 - first) % 10, (6 - second) % 10), 1
        for place, points in enumerate(four):
            ways *= (32 if points else 128) - four[:place].count(points)
        chances = price(Shoe(), MAIN, next_cards=map(str, four)).probabilities
        worth, openings = (
            worth + ways * (3 * chances["player"] - chances["banker"]),
            openings + ways,
        )
    assert round(float(worth / openings), 6) == 0.084397


def test_odds_prices_known_cards_and_says_what_it_leaves_out(baccarat):
    found = baccarat(
        "odds", "--table", "all", "--seen", "K 4", "--next", "9,?,6 – 9", "--json"
    ).json
    exact = price(Shoe().without("K 4"), ALL, next_cards="9 ? 6-9")
    assert found["unseen"] == 414
    assert {bet: Fraction(priced["ev_exact"]) for bet, priced in found["bets"].items()} == {
        bet: priced.ev_exact for bet, priced in exact.bets.items()
    }
    [note] = found["notes"]
    assert "No price for Perfect Pair, Player Match and Banker Match: suits matter" in note
    assert "next A-5 ?" in baccarat("odds", "--next", "A-5", "--next", "?").out


def test_kelly_stakes_go_by_the_known_cards():
    # With ties pushing, the best share of the bankroll is (wins - losses) / (wins + losses).
    table = {"bets": {"player": {}}}
    found = run_odds(table=table, next="9", bankroll=1000, kelly_fraction=1).advice.stakes
    wins, losses = 215_108_869_548_032, 132_334_879_180_800
    assert found == {"player": pytest.approx(1000 * (wins - losses) / (wins + losses), abs=0.01)}


@pytest.mark.parametrize(
    ("next_cards", "message"),
    [
        ("1 2 3 4 5 6 7", "at most six cards"),
        ("9-6", "range of points from 0 to 9"),
        ("6-10", "range of points from 0 to 9"),
        ("J-K", "range of points from 0 to 9"),
        ("9?", "cannot read '9\\?'"),
        (9, "give a text"),
        ("5", "cards of rank 5 in this 1-deck shoe are already out"),
        ("Kh Kh", "Kh cards in this 1-deck shoe are already out"),
        ("2-8 1-8", "cannot supply"),
    ],
)
def test_next_cards_that_cannot_be_priced(next_cards, message):
    with pytest.raises(UsageError, match=message):
        price(Shoe.remaining({"K": 4, "9": 4, "2": 1}, 1), MAIN, next_cards=next_cards)


def test_a_table_with_only_bets_on_suits_is_refused():
    with pytest.raises(UsageError, match="No price for Perfect Pair"):
        run_odds(table={"bets": {"perfect_pair": {}}}, next="9")


def test_a_reshuffled_game_always_has_the_prices_of_a_full_shoe(baccarat):
    table, late = load_table("ez", shuffle="round"), Shoe.remaining({"K": 4})
    for next_cards in (None, "9"):
        full, found = price(Shoe(), EZ, next_cards), price(late, table, next_cards)
        assert (found.unseen, found.probabilities) == (416, full.probabilities)
    for unseen in ([late], [[4] * 13]):
        assert price_batch(unseen, table)["dragon7"] == pytest.approx([-0.076113], abs=1e-6)
    plain = baccarat("odds", "--bankroll", 1000, "--json").json
    for option, cards in (("--seen", "9 " * 40), ("--remaining", "K=6")):
        words = "odds", "--shuffle", "round", option, cards, "--bankroll", 1000, "--json"
        note = f"{option} has no effect at a table that reshuffles every round."
        assert baccarat(*words).json == plain | {"notes": [note]}
    assert "not a card" in baccarat("odds", "--shuffle", "round", "--seen", "X").err
