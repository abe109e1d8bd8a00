"""Every way of counting gives the same ways, and valuation follows from them."""

import random
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from advisor import Card, Shoe, load_table, price, price_batch
from advisor.game.cases import UNSETTLED
from advisor.game.conditions import BY_VALUE, all_deals
from advisor.game.rounds import Rounds, SeenRound, States
from advisor.game.rules import OUTCOMES, Round
from advisor.jit import can_compile
from advisor.ledger.bettor import settle_stakes
from advisor.ledger.priced import RoundPricer
from advisor.pricing.families import AnyCardCases
from advisor.pricing.multisets import BlockCounter, SparseCounter, counting_table, multisets
from advisor.pricing.prices import BatchPricer
from advisor.pricing.thirds_first import ThirdsFirstCounter
from advisor.records.dealer import deal
from tests import oracle
from tests.conftest import LONG_JOB
from tests.shoes import shoe_of, table_of

ALL = load_table("all")
MIXED = table_of("""
    [bets.mixed]
    lines = [
        { winner = "tie", either = { pair = true }, banker_third = ["K", 2], pays = 50 },
        { player_opening_total = [0, 2], player_third = 0, total_sum = [2, 4, 6], pays = 9 },
        { same_rank = true, natural = false, pays = "push" },
        { sets = [], banker = { has_rank = "Q" }, pays = 3 },
        { dealt = { ranks = ["T", "K"], count = [3, 4] }, banker_opening_total = 0, pays = 2 },
    ]
    [bets.lucky_match]
    [bets.monkey6]
    [bets.grand_monkey]
""")


def mixed_profit(player, banker):
    p, b = ([rank for rank, _ in hand] for hand in (player, banker))
    totals = oracle.points(player), oracle.points(banker)
    if totals[0] == totals[1] and (p[0] == p[1] or b[0] == b[1]) and b[2:] in ([13], [2]):
        return 50
    if (
        oracle.points(player[:2]) in (0, 2)
        and max(p[2:], default=0) > 9
        and sum(totals) in (2, 4, 6)
    ):
        return 9
    if len({*p[:2], *b[:2]}) == 1 and oracle.points(player[:2]) < 8:
        return 0
    if len({*p, *b}) == len(p + b) and 12 in b[:2]:
        return 3
    tens = sum(rank in (10, 13) for rank in p + b)
    return 2 if tens in (3, 4) and oracle.points(banker[:2]) == 0 else -1


def any_card_profits(player, banker):
    found = oracle.any_card_profits(player, banker) | {"mixed": mixed_profit(player, banker)}
    return {bet: profit for bet, profit in found.items() if bet in MIXED.bets}


@pytest.mark.skipif(not can_compile(), reason="needs numba")
def test_the_methods_count_every_outcome_alike():
    rng = np.random.default_rng(1)
    counts = np.hstack([rng.integers(0, most, (10, 30)) for most in (3, 8, 33)])
    counts[0] = rng.integers(6, 129, counts.shape[1])
    sets, deals = multisets(BY_VALUE), all_deals(BY_VALUE)
    table = counting_table(deals, deals.outcome + 1)[1:]
    exact = np.stack([table @ sets.exact_ways(tuple(column)) for column in counts.T], axis=1)
    assert exact.any(axis=1).all()
    thirds_first = ThirdsFirstCounter(np.arange(len(OUTCOMES)) + 1)
    assert (thirds_first.compiled_ways(counts) == exact).all()
    for counter in (BlockCounter(sets, table.toarray()), SparseCounter(sets, table)):
        for job_rounds in (0, LONG_JOB):
            assert (counter.ways(counts, None, job_rounds) == exact).all()


@pytest.mark.parametrize(
    "pays", [[250, 100, 30, 15, 6, 4], [2500, 999, 301, 155, 61, 43], [2.1] * 6]
)
def test_compiling_changes_no_bit_of_a_folded_price(pays):
    table = load_table({"bets": {"lucky_match": {"pays": pays}}})
    states, bets = States.before(deal(table, 1, 0, 2), table), list(table.bets.values())
    plain, long = (BatchPricer(table, bets, job_rounds=job).ev(states) for job in (0, LONG_JOB))
    assert plain.tolist() == long.tolist()


@pytest.mark.parametrize(("seed", "unknown"), [(0, 0), (1, 0), (2, 1), (3, 2)])
def test_any_card_with_tens_of_unknown_rank(seed, unknown):
    rng = random.Random(seed)
    tens = [(rank, 0) for rank in (13, 13, 12, 10, *rng.choices([11, 12, 13], k=1 + unknown))]
    others = [(2, 0), (2, 0), (rng.choice([1, 4, 8]), 0)]
    lefts = Counter(tuple(sorted(left)) for left in combinations(tens, len(tens) - unknown))
    expected = Counter()
    for left, times in lefts.items():
        for player, banker, chance in oracle.deals([*left, *others]):
            for bet, profit in any_card_profits(player, banker).items():
                expected[bet] += chance * profit * times / lefts.total()
    shoe = shoe_of(tens + others).without([Card(0)] * unknown)
    prices, batch = price(shoe, MIXED).bets, price_batch([shoe], MIXED)
    assert {bet: prices[bet].ev_exact for bet in expected} == dict(expected)
    assert {bet: batch[bet][0] for bet in expected} == pytest.approx(dict(expected), abs=1e-11)


def test_a_round_with_unknown_tens_is_settled_only_if_every_rank_would_agree():
    rng = random.Random(1)
    hands = [
        oracle.play([(rng.choice([10, 12, 13, 2, 4]), 0) for _ in range(6)]) for _ in range(150)
    ]
    hidden = [
        [[0 if rank > 9 and rng.random() < 0.4 else rank for rank, _ in hand] for hand in both]
        for both in hands
    ]
    seen = [Round(*(tuple(map(Card, hand)) for hand in both)) for both in hidden]
    rounds = Rounds.of([SeenRound(0, 1, dealt) for dealt in seen])
    lines = {bet: MIXED.bets[bet].deciding_lines(rounds) for bet in any_card_profits(*hands[0])}
    for row, (player, banker) in enumerate(hidden):
        fitting = [
            [(candidate, 0) for candidate in ([rank] if rank else range(10, 14))]
            for rank in player + banker
        ]
        possible = [
            any_card_profits(cards[: len(player)], cards[len(player) :])
            for cards in product(*fitting)
        ]
        for bet, line in lines.items():
            profits = {profits[bet] for profits in possible}
            settled = None if line[row] == UNSETTLED else MIXED.bets[bet].payouts[line[row]]
            assert settled == (profits.pop() if len(profits) == 1 else None)
    assert 10 < (lines["lucky_match"] == UNSETTLED).sum() < 140


def test_a_winner_alone_settles_what_it_can():
    rounds = Rounds.of([SeenRound(0, 1, Round(), (), side) for side in ("banker", "tie")])
    assert ALL.bets["low_tie"].deciding_lines(rounds).tolist() == [1, UNSETTLED]
    assert [ALL.bets[bet].needs for bet in ("quik", "low_tie", "monkey6")] == [
        "totals",
        "cards",
        "ranks",
    ]


def test_a_table_without_bets_on_any_card_builds_nothing_for_them(monkeypatch):
    monkeypatch.setattr(AnyCardCases, "__init__", None)
    assert price(Shoe(), table_of("[bets.quik]\n[bets.tiger_pair]")).bets["quik"].ev < 0


def test_the_second_moment_follows_from_the_variance():
    states = States.before(deal(ALL, 2, 0, 1), ALL, suits=True)[[0, 40, 79]]
    squares = BatchPricer(ALL, list(ALL.bets.values())).square(states)
    for row, found in enumerate(squares):
        exact = [bet.variance + bet.ev**2 for bet in price(states.shoe(row), ALL).bets.values()]
        assert found == pytest.approx(exact, rel=1e-9, abs=1e-8)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("reads_prices", "bets_seldom"), [(True, False), (False, True)])
def test_stakes_are_valued_with_their_joint_chances(compiled, reads_prices, bets_seldom):
    table = table_of("decks = 1\ncut_card = 0\nburn = 'none'\n[bets.high_tie]\n[bets.lucky_match]")
    rounds = deal(table, 4, 0, 30)
    pricer = RoundPricer(
        table,
        table.bets,
        reads_prices=reads_prices,
        bets_seldom=bets_seldom,
        job_rounds=LONG_JOB if compiled else 0,
    )
    priced = pricer.price(rounds)
    last_rounds = np.flatnonzero(priced.states.unseen == 7)[:4]
    choices = [
        ("banker", "tie"),
        ("tie", "high_tie"),
        ("lucky_match",),
        ("lucky_match", "player_pair"),
    ]
    stakes = np.zeros(priced.decided.shape, np.int64)
    for row, bets in zip(last_rounds, choices, strict=True):
        stakes[row, [pricer.ids.index(bet) for bet in bets]] = 20_00
    log = settle_stakes(pricer, priced, stakes).rounds
    for row, bets in zip(last_rounds, choices, strict=True):
        left = [(rank, 0) for rank, n in enumerate(priced.states.ranks[row], 1) for _ in range(n)]
        made = Counter()
        for player, banker, chance in oracle.deals(left):
            profits = oracle.profits(player, banker)
            made[sum(20_00 * profits[bet] for bet in bets)] += chance
        mean = sum(profit * chance for profit, chance in made.items())
        variance = sum((profit - mean) ** 2 * chance for profit, chance in made.items())
        assert log[row][["expected", "variance"]].item() == pytest.approx(
            (mean, variance), abs=1e-4
        )
    assert not np.delete(log["variance"], last_rounds).any()


def test_many_stakes_keep_their_mean_and_spread_in_few_amounts():
    pricer = RoundPricer(ALL, [bet for bet in ALL.bets if ALL.bets[bet].family is not AnyCardCases])
    stakes = np.random.default_rng(1).integers(1, 50, len(pricer.bets)) * 100
    profits, chances = pricer.full_shoe_profits(stakes)
    exact = price(Shoe(), ALL).bets
    mean = sum(stake * exact[bet].ev for stake, bet in zip(stakes, pricer.ids, strict=True))
    priced = pricer.price(deal(load_table("all", cut_card=0), 1, 0, 1))
    every_round = np.tile(stakes, (len(priced), 1))
    first = settle_stakes(pricer, priced, every_round, range(1)).rounds[0]
    assert len(profits) <= 200
    assert (chances.sum(), chances @ profits) == pytest.approx((1, mean))
    assert chances @ (profits - mean) ** 2 == pytest.approx(first["variance"], rel=0.03)


def test_many_bets_on_suits_are_priced_together_as_they_are_alone():
    rng, ranks = random.Random(1), "A23456789TJQK"
    pairs = list(combinations(ranks, 2))
    bets = {
        f"b{number}": {
            "lines": [
                {
                    "player": {"ranks": list(pair), "suited": True},
                    "banker": {"has_rank": rng.choice(ranks), "colour": "red"},
                    "pays": rng.randrange(1, 99),
                }
                for pair in rng.sample(pairs, 8)
            ]
        }
        for number in range(95)
    }
    table = load_table({"extends": "standard", "bets": bets})
    alone = load_table({"bets": {"b7": bets["b7"]}})
    for shoe in (Shoe().without("Kh 9s 9d"), Shoe().without("Kh 9 0")):
        exact = price(shoe, alone).bets["b7"].ev_exact
        assert price(shoe, table).bets["b7"].ev_exact == exact
        assert price_batch([shoe], table)["b7"][0] == pytest.approx(float(exact), abs=1e-12)
