"""The second answer. `python -m benchmarks.audit` measures its error rates at length."""

import random
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

import advisor
from advisor.jobs.audit.timing import chance_of_at_least
from benchmarks import audit_bettors as bettors
from benchmarks.audit import Trials
from tests.jobs.audit.logs import RANKS, dealt, running_count, true_count, write

TABLE = {"extends": "ez", "bets": {"player_pair": {}}}


@pytest.fixture(scope="module")
def trials():
    return Trials(2400, seed=11, bets=("dragon7", "player_pair"))


def dragon_counter(row, chance):
    return 10 if true_count(row) >= 4 and chance.random() < 0.8 else 0


def test_the_tail_is_the_count_of_all_draws():
    observed, others = np.array([3.0, 0, 5]), np.array([[0.0, 1, 9], [2, 2, -4], [1, 0, 7]])
    sums = [sum(draws) for draws in product(*np.column_stack([observed, others]))]
    assert chance_of_at_least(observed, others, 0.5) == np.mean(np.array(sums) >= 8)
    assert chance_of_at_least(observed, others, 2.5) == np.mean(np.array(sums) >= 6)


def test_the_far_tail_keeps_its_precision():
    observed = np.arange(400) < 90
    others = np.where(observed[:, None], np.zeros(9), np.arange(9) == 0)
    found = chance_of_at_least(observed * 1.0, others)
    assert found == pytest.approx(binom.sf(89, 400, 0.1), rel=1e-9, abs=0)


@pytest.mark.parametrize(("shoes", "power"), [(20, 0.9), (30, 0.99)])
def test_a_counter_who_skips_a_fifth_is_found(trials, shoes, power):
    assert np.mean(trials.p_values(bettors.counter, "dragon7", shoes, logs=80) <= 0.001) >= power


@pytest.mark.parametrize(
    ("bettor", "bet"),
    [
        (bettors.late_by_round, "dragon7"),
        (bettors.martingale, "dragon7"),
        (bettors.on_banker_streaks, "dragon7"),
        (bettors.after_a_win, "player_pair"),
    ],
)
def test_innocent_bettors_get_honest_p_values_from_one_shoe_up(trials, bettor, bet):
    p = np.concatenate([trials.p_values(bettor, bet, n, logs) for n, logs in ((1, 200), (4, 100))])
    for level in (0.001, 0.05, 0.25):
        assert (p <= level).sum() <= binom.isf(0.001, len(p), level)
    assert np.mean(p <= 0.25) > 0.12


@pytest.mark.parametrize("bettor", [bettors.when_due, bettors.martingale, bettors.last_five])
def test_what_the_scoreboard_foretells_does_not_add_up_over_a_long_log(trials, bettor):
    assert trials.p_values(bettor, "dragon7", 2400, logs=1)[0] > 0.2


def test_p_values_hold_far_into_the_tail(trials):
    found = dict(trials.far_tail("dragon7", 4, 1_000_000))
    assert list(found) == [1e-3, 1e-4, 1e-5]
    assert all(real / 2 < p < real * 5 for real, p in found.items())


def test_the_counter_at_a_table_is_found_with_the_count_and_its_published_earnings(tmp_path):
    chance, rounds = random.Random(1), dealt(30, seed=5)

    def stakes(row):
        return [
            {
                "bettor": "counter",
                "stake_dragon7": dragon_counter(row, chance),
                "stake_player_pair": 1,
            },
            {"bettor": "late", "stake_dragon7": 10 if row["round"] > 60 else 0},
            {"bettor": "hunch", "stake_dragon7": chance.choice([0, 0, 10])},
        ]

    log = write(tmp_path / "log.csv", rounds, stakes)
    result = advisor.run_audit(log, table=TABLE)
    timing = {bettor.name: bettor.timing["dragon7"] for bettor in result.bettors}
    counter, late, hunch = timing["counter"], timing["late"], timing["hunch"]
    assert [timing.follows_edge for timing in (counter, late, hunch)] == [True, False, False]
    assert (late.p_value, late.stakes_vary, hunch.count) == (1, False, None)
    assert result.timing_tests == 4
    assert not any(bettor.foresight.found for bettor in result.bettors)
    assert counter.p_value == 4 * counter.p_value_alone < 1e-6
    assert counter.usual_edge == pytest.approx(-0.076113, abs=1e-6)

    rule = counter.count
    assert (rule.kind, rule.tags, rule.trigger) == ("true", (0, 0, 0, -1, -1, -1, -1, 2, 2, 0), 4)
    assert rule.rounds_at_trigger == sum(true_count(row) >= 4 for row in rounds)
    assert rule.raised_at_trigger == result.bettors[0].by_bet["dragon7"].bets
    assert rule.units_per_shoe == pytest.approx(0.597, abs=3 * rule.units_per_shoe.error)
    assert rule.money_per_shoe == pytest.approx(10 * rule.units_per_shoe)
    assert rule.money_per_hour == pytest.approx(rule.money_per_shoe * 80 / 81.27, rel=0.01)
    assert "not of how they were chosen" in result.bettors[0].verdict

    alone = advisor.run_audit(log, table=TABLE, bettor="counter").bettors[0]
    assert alone.timing["dragon7"].p_value == counter.p_value

    with_main = TABLE | {"side_bets": {"needs_main_bet": True}, "limits": {"minimum": 35}}
    costly = advisor.run_audit(log, table=with_main, bettor="counter").bettors[0]
    net = costly.timing["dragon7"].count
    # The count bets 9.15% of 81.27 rounds, each beside 25 on a Banker bet that loses 1.0183%.
    assert net.main_bet_cost == pytest.approx(0.0915 * 81.27 * 25 * 0.010183, rel=0.05)
    assert net.money_per_shoe == pytest.approx(rule.money_per_shoe - net.main_bet_cost)


def test_a_running_count_and_perfect_play_are_told_from_the_published_count(tmp_path):
    tags = (1, 0, 0, -1, -1, -1, -1, 2, 2, 0)
    by_rank = dict(zip(RANKS, (*tags, 0, 0, 0), strict=True))
    shoes, rounds = advisor.simulate_shoes(60, seed=6), dealt(60, seed=6)
    pair_edges = iter(advisor.price_rounds(shoes, table=TABLE)["player_pair"])

    def stakes(row):
        return {
            "stake_dragon7": 25 if running_count(row, by_rank) >= 33 else 5,
            "stake_player_pair": 50 if next(pair_edges) > 0 else 0,
        }

    (own,) = advisor.run_audit(write(tmp_path / "log.csv", rounds, stakes), table=TABLE).bettors
    rule = own.timing["dragon7"].count
    assert (rule.kind, rule.tags, rule.trigger, rule.stake) == ("running", tags, 33, 25)
    assert not rule.is_published
    pairs = own.timing["player_pair"].count
    assert (pairs.kind, pairs.tags, pairs.raised_below_trigger) == ("edge", None, 0)
    assert pairs.units_per_shoe == pytest.approx(0.187, abs=0.03)


def test_a_shoe_recorded_many_times_is_evidence_once(tmp_path):
    shoe = max(
        (dealt(1, seed) for seed in range(5)), key=lambda s: sum(true_count(r) >= 4 for r in s)
    )
    copies = [row | {"shoe": copy} for copy in range(1, 9) for row in shoe]

    def stakes(row):
        return {"stake_dragon7": 10 * (true_count(row) >= 4), "stake_player_pair": 1}

    once, often = (
        advisor.run_audit(write(tmp_path / "log.csv", log, stakes), table=TABLE)
        for log in (shoe, copies)
    )
    assert often.bettors[0].timing == once.bettors[0].timing
    assert any("7 shoes repeat" in str(note) for note in often.notes)


def test_one_shoe_among_many_bettors_is_said_to_be_too_few(tmp_path):
    def stakes(row):
        amount = row["round"] % 3
        return [
            {"bettor": seat, "stake_dragon7": amount, "stake_player_pair": amount}
            for seat in "abcde"
        ]

    log = write(tmp_path / "log.csv", dealt(1, 2), stakes)
    assert "Too few shoes" in advisor.run_audit(log, table=TABLE).bettors[0].verdict


def test_a_few_shoes_let_pass_count_and_a_long_absence_does_not(tmp_path):
    def stakes(row):
        bets = int(row["shoe"]) in (2, 5, 14) and row["round"] == 50
        visit = [{"bettor": "visitor", "stake_dragon7": 5}] if bets else []
        return [{"bettor": "regular", "stake_player_pair": 5}, *visit]

    log = write(tmp_path / "log.csv", dealt(15, 2), stakes)
    (own,) = advisor.run_audit(log, table=TABLE, bettor="visitor").bettors
    assert [shoe.name for shoe in own._traces("dragon7")] == ["2", "3", "4", "5", "14"]


@pytest.mark.parametrize("bets_only", [False, True])
def test_a_partial_record_says_what_it_lacks_and_clears_nobody(tmp_path, bets_only):
    def stakes(row):
        return {"stake_dragon7": 10 * (true_count(row) >= 4), "stake_player_pair": 1}

    rounds = dealt(25, seed=5)
    kept = [row for row in rounds if (true_count(row) >= 4 if bets_only else row["round"] >= 50)]
    (own,) = advisor.run_audit(write(tmp_path / "log.csv", kept, stakes), table=TABLE).bettors
    last = {row["shoe"]: row["round"] for row in kept}
    before = [row for row in rounds if row["round"] < last.get(row["shoe"], 0)]
    missing = sum(row not in kept for row in before) / len(before)
    assert own.rounds_missing == pytest.approx(missing)
    assert f"lacks {missing:.0%} of the rounds" in own.answers.result
    assert "only by the cards recorded" in own.answers.result
    assert "cannot rule out card counting" in own.answers.timing


@pytest.mark.parametrize(
    ("keeps", "cut_card", "is_short"),
    [
        (lambda row: true_count(row) >= 4, 14, True),
        (lambda row: row["round"] >= 50, 14, True),
        (lambda row: row["round"] <= 62, 14, False),  # as with two decks cut off
        (lambda row: row["round"] <= 40, 208, False),
        (
            lambda row: int(row["shoe"]) == 1 or (int(row["shoe"]), row["round"]) == (2, 1),
            14,
            False,
        ),
    ],
)
def test_short_shoes_without_round_numbers_clear_nobody(tmp_path, keeps, cut_card, is_short):
    log = write(tmp_path / "log.csv", filter(keeps, dealt(8, 5)), lambda _: {"stake_dragon7": 10})
    unnumbered = pl.read_csv(log).drop("round")
    (own,) = advisor.run_audit(unnumbered, table=TABLE | {"cut_card": cut_card}).bettors
    assert (own.rounds_missing, own.shoes_are_short) == (0, is_short)
    assert ("only by the cards recorded" in own.answers.result) == is_short
    assert ("cannot rule out card counting" in own.answers.timing) == is_short


def test_counters_who_take_turns_are_found_together(tmp_path):

    def stakes(row):
        bets = true_count(row) >= 4
        visit = [{"bettor": f"visitor {row['shoe']}", "stake_dragon7": 10}] if bets else []
        return [{"bettor": "regular", "stake_player_pair": 1}, *visit]

    rounds = dealt(25, seed=5)
    team = advisor.run_audit(write(tmp_path / "log.csv", rounds, stakes), table=TABLE)
    assert not any(bettor.follows_edge or bettor.rounds_missing for bettor in team.bettors)
    assert team.to_json()["together"]["follows_edge"] is True
    assert "All bettors as one: The Dragon 7 stakes followed" in " ".join(repr(team).split())
    pooled = team.together.timing["dragon7"]
    assert pooled.p_value == 2 * pooled.p_value_alone < 1e-6
    assert pooled.count.raised_at_trigger == sum(true_count(row) >= 4 for row in rounds)
