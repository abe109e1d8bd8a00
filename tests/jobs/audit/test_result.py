"""The first answer, and stakes outside the limits."""

import re
from collections import Counter
from itertools import product
from math import comb, perm, prod

import numpy as np
import pytest

import advisor
from advisor import reports
from advisor.errors import DataError, UsageError
from advisor.ledger.priced import RoundPricer
from advisor.tables.load import load_table
from tests import oracle
from tests.jobs.audit.logs import RANKS, dealt, true_count, write

BANKER_WINS, PLAYER_WINS = 0.458597, 0.446247
BANKER_EDGE, PLAYER_EDGE, TIE_EDGE = -0.010579, -0.012351, -0.143596


def audit_of(tmp_path, text, **options):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    return advisor.run_audit(tmp_path / "log.csv", **options)


def hand(text):
    return [(RANKS.index(card[0]) + 1, "shdc".index(card[1])) for card in text.split()]


def test_a_score_card_is_settled_and_valued_from_a_full_shoe(tmp_path):
    log = "winner,stake_banker,stake_tie\nB,100,\nP,200,10\nT,50,10\nB,,\n"
    result = audit_of(tmp_path, log, rounds_per_hour=60)
    (own,) = result.bettors
    expected = 350 * BANKER_EDGE + 20 * TIE_EDGE
    assert (own.bets, own.wins, own.losses, own.pushes) == (5, 2, 2, 1)
    assert (own.wagered, own.profit) == (370, 95 - 200 - 10 + 80)
    assert own.expected_profit == pytest.approx(expected, abs=1e-3)
    assert own.expected_per_hour == pytest.approx(expected * 60 / 4, abs=1e-2)
    assert {bet: figures.profit for bet, figures in own.by_bet.items()} == {
        "banker": -105,
        "tie": 70,
    }
    assert own.timing == {}
    assert "cannot show" in own.verdict
    assert "cost 98.62 an hour" in own.verdict


def test_every_stake_is_settled_as_the_oracle_does_and_valued_at_its_rounds_price(tmp_path):
    rounds = dealt(70, seed=3, table="ez")  # more than one batch

    def stakes(row):
        return {"stake_banker": 20, "stake_dragon7": 5 if row["round"] > 70 else 0}

    result = advisor.run_audit(path := write(tmp_path / "log.csv", rounds, stakes), table="ez")
    prices = advisor.price_rounds(advisor.read_shoes(path), table="ez").to_dicts()
    profit, expected = Counter(), Counter()
    for row, price in zip(rounds, prices, strict=True):
        made = oracle.profits(hand(row["player"]), hand(row["banker"]))
        for bet, name in (("banker", "banker_ez"), ("dragon7", "dragon7")):
            profit[bet] += stakes(row)[f"stake_{bet}"] * made[name]
            expected[bet] += stakes(row)[f"stake_{bet}"] * price[bet]
    (own,) = result.bettors
    assert {bet: figures.profit for bet, figures in own.by_bet.items()} == profit
    assert {b: figures.expected_profit for b, figures in own.by_bet.items()} == pytest.approx(
        expected
    )
    assert own.profit == profit.total() == result.ledger["profit"].sum()
    assert result.ledger["expected_profit"].sum() == pytest.approx(expected.total())
    assert own.timing["dragon7"].mean_edge == pytest.approx(
        expected["dragon7"] / own.by_bet["dragon7"].wagered
    )
    assert reports.audit_charts.profit(own._accounts).data[0].y[-1] == own.profit


def test_luck_is_the_exact_share_of_players(tmp_path):
    (own,) = audit_of(tmp_path, "winner,stake_tie\nT,5\nT,5\n" + "B,5\nP,5\n" * 4).bettors
    tie = 1 - BANKER_WINS - PLAYER_WINS
    fewer = sum(comb(10, wins) * tie**wins * (1 - tie) ** (10 - wins) for wins in (0, 1))
    assert own.chance_of_better == pytest.approx(1 - fewer, abs=1e-3)
    assert not own.beyond_luck


def test_bets_that_cancel_are_not_taken_as_independent(tmp_path):
    (own,) = audit_of(tmp_path, "winner,stake_banker,stake_player\n" + "P,20,20\n" * 3).bettors
    assert own.chance_of_better == pytest.approx((1 - BANKER_WINS) ** 3, abs=1e-3)
    assert own.by_bet["player"].chance_of_better == pytest.approx(PLAYER_WINS**3, abs=1e-3)


def test_a_pair_and_a_tie_on_the_same_cards_are_one_piece_of_luck(tmp_path):
    log = "player,banker,stake_tiger_pair,stake_tie_8\n4 4,4 4,10,10\n"
    (own,) = audit_of(tmp_path, log, table="all", shuffle="round").bettors
    # Both bets win only if four cards of one rank open the round.
    chance = 0
    for rank, fifth, sixth in product(range(1, 14), repeat=3):
        cards = [rank] * 4 + [fifth, sixth]
        ways = prod(32 - cards[:place].count(card) for place, card in enumerate(cards))
        made = oracle.profits(*oracle.play([(card, 0) for card in cards]))
        chance += ways / perm(416, 6) * (made["tie_8"] > 0)
    assert 1 / 17_100 < own.chance_of_better == pytest.approx(chance, rel=1e-3)
    assert not own.beyond_luck


def test_bets_on_suits_and_on_totals_have_their_joint_chances():
    table, ids = load_table("all", decks=1), ["player_match", "tiger_pair", "player_natural9"]
    pricer = RoundPricer(table, ids)
    profits, chances = pricer.full_shoe_profits(
        np.array([100 * (bet != "tiger_pair") for bet in pricer.ids])
    )
    # Player's two cards decide both bets: suited nines are A-8, 2-7, 3-6, 4-5 and 9 with a ten.
    assert (profits[-1], profits[-2]) == (2400, 1150)
    assert chances[-2] == pytest.approx(4 * 8 / comb(52, 2))
    assert chances[-1] == pytest.approx(4 / comb(52, 2))


def test_a_game_that_reshuffles_is_valued_from_a_full_shoe_even_unasked(tmp_path):
    rounds = dealt(30, seed=1, shuffle="round")
    # Without suits, and in runs of 50 rounds, no card comes up more often than a shoe holds it.
    for row in rounds:
        row |= {side: re.sub("[shdc]", "", row[side]) for side in ("player", "banker")}
    kept = [row for row in rounds if row["round"] <= 50]
    log = write(tmp_path / "log.csv", kept, lambda row: {"stake_tie": 10 * (true_count(row) > 0)})
    told, untold = (advisor.run_audit(log, **options) for options in ({"shuffle": "round"}, {}))
    for (own,) in (told.bettors, untold.bettors):
        assert own.expected_profit == pytest.approx(own.wagered * TIE_EDGE, rel=1e-5)
        assert own.timing == {}
        assert "counting cards cannot help" in own.verdict
    assert "do not run down" in untold.notes[0]
    assert not told.notes


def test_a_record_that_cannot_be_true_is_beyond_luck_and_blames_nobody(tmp_path):
    log = write(tmp_path / "log.csv", dealt(1, 4), lambda r: {f"stake_{r['winner']}": 5}, False)
    (own,) = advisor.run_audit(log).bettors
    assert own.beyond_luck
    assert "check the record" in own.verdict


def test_beyond_luck_allows_for_the_number_of_bettors(tmp_path):
    lucky = "shoe,round,winner,bettor,stake_player\n"
    lucky += "".join(f"1,{number},P,lucky,10\n" for number in range(1, 17))
    assert audit_of(tmp_path, lucky).bettors[0].beyond_luck
    crowd = "".join(f"1,16,P,seat {seat},10\n" for seat in range(9))
    own = audit_of(tmp_path, lucky + crowd).bettors[0]
    assert not own.beyond_luck
    assert "not yet beyond luck" in own.verdict


def test_stakes_that_the_record_cannot_settle_do_not_count_as_losses(tmp_path):
    log = "winner,stake_player,stake_dragon7\nP,10,5\nB,10,5\nP,10,5\n"
    result = audit_of(tmp_path, log, table="ez")
    (own,) = result.bettors
    assert (own.bets, own.profit, own.unsettled) == (3, 10, 3)
    assert result.ledger["profit"].null_count() == 3
    assert "leaves out 3 stakes on Dragon 7" in str(result.notes[0])
    assert "To settle Dragon 7, enter the cards" in str(result.notes[0])


def test_rounds_without_cards_do_not_cost_a_bet_its_other_rounds(tmp_path):
    log = "player,banker,winner,stake_player_pair\n9 9,K 2,P,1\n,,B,1\n9 K,K 2,P,1\n"
    (own,) = audit_of(tmp_path, log).bettors
    assert (own.bets, own.profit, own.unsettled) == (2, 10, 1)


def test_stakes_outside_the_limits_are_pointed_out_and_stand(tmp_path):
    table = {
        "extends": "standard",
        "side_bets": {"needs_main_bet": True, "closes_after_round": 3},
        "bets": {"player": {"minimum": 25, "maximum": 500}},
    }
    log = "winner,stake_player,stake_tie\nP,25,5\nP,900,\nT,,5\nP,25,5\nP,5,\nP,500,\n"
    result = audit_of(tmp_path, log, table=table)
    (own,) = result.bettors
    assert own.profit == 20 + 900 + 40 + 20 + 5 + 500
    assert own.outside_limits == 4
    assert {
        breach.reason: (breach.rounds, breach.first_round) for breach in own.limit_breaches
    } == {
        "Player takes 25 to 500.": (2, 2),
        "Tie needs a main bet beside it.": (1, 3),
        "Tie closes after round 3.": (1, 4),
    }
    assert result.ledger.filter("outside_limits")["round"].to_list() == [2, 3, 4, 4, 5]


def test_each_bettor_pays_for_their_own_time_at_the_table(tmp_path):
    def stakes(row):
        visits = int(row["shoe"]) in (1, 3) and row["round"] in (11, 20)
        return [{"bettor": "all night", "stake_player": 10}] + (
            [{"bettor": "visitor", "stake_player": 100}] if visits else []
        )

    rounds = dealt(3, 1)
    log = write(tmp_path / "log.csv", rounds, stakes, cards=False)
    regular, visitor = advisor.run_audit(log).bettors
    assert (regular.rounds, regular.shoes) == (len(rounds), 3)
    assert (visitor.rounds, visitor.shoes) == (20, 2)
    assert visitor.expected_per_hour == pytest.approx(400 * PLAYER_EDGE * 80 / 20, rel=1e-4)
    assert [bettor.name for bettor in advisor.run_audit(log, bettor="visitor").bettors] == [
        "visitor"
    ]
    with pytest.raises(UsageError, match=r"bettor: nobody called 'visiter'.*visitor"):
        advisor.run_audit(log, bettor="visiter")


def test_two_stakes_on_one_spot_are_one_and_the_audit_says_so(tmp_path):
    result = audit_of(tmp_path, "shoe,round,winner,bet,stake\n1,1,B,banker,20\n1,1,B,banker,40\n")
    assert (result.bettors[0].bets, result.bettors[0].profit) == (1, 57)
    assert "same bettor, bet and round" in str(result.notes[0])


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("winner\nB\nP\n", "no stakes to audit in log.csv"),
        ("winner,stake_banker\nB,0\nP,\n", "no stakes to audit"),
        ("winner,stake_dragon7\nB,5\n", "'dragon7', which table standard does not offer.*table="),
    ],
)
def test_what_cannot_be_audited_is_refused_with_the_cause(tmp_path, log, message):
    with pytest.raises(DataError, match=message):
        audit_of(tmp_path, log)


def test_too_many_bettors_are_refused(tmp_path):
    lines = "".join(f"1,1,B,seat {seat},5\n" for seat in range(2001))
    with pytest.raises(DataError, match="at most 2,000"):
        audit_of(tmp_path, f"shoe,round,winner,bettor,stake_banker\n{lines}")
