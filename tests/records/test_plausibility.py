import random

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

import advisor
from advisor.records.dealer import deal
from advisor.records.faults import Reshuffled
from advisor.records.plausibility import FALSE_ALARMS, judge_counts, reshuffle_evidence
from tests import oracle
from tests.records.samples import Read, read, write

FAIR = "BPBBPTPBPPBBPBTPBPPBB"


def test_too_many_bankers_is_a_warning_that_a_backtest_repeats(baccarat):
    name = write("\n".join("B" * (46 + n) + "PT" * 7 for n in range(6)))
    result = baccarat("check", name, "--json")
    (problem,) = result.json["problems"]
    assert (result.code, problem["kind"], problem["severity"]) == (0, "implausible", "warning")
    notes = advisor.run_backtest(name, ["flat"]).notes
    assert notes.count(problem["message"]) == 1
    assert "Banker 291, Player 42, Tie 42: Banker won 87.4%" in problem["message"]


def test_ties_that_were_never_written_down():
    (problem,) = read("winner\n" + "B\nP\n" * 100).problems
    assert (problem.fault.odd, "not written down" in problem.message) == ("ties", True)


def test_one_odd_file_among_fair_ones_is_named():
    found = Read(write(FAIR * 200, "fair.txt"), write("B" * 40, "odd.txt"))
    assert [(problem.file, problem.fault.banker) for problem in found.problems] == [("odd.txt", 40)]


@pytest.mark.parametrize("decks", [1, 8, 16])
@pytest.mark.parametrize("rounds", [10, 30, 80, 150])
def test_the_exact_chance_of_a_false_alarm_is_below_the_stated_one(decks, rounds):
    prices = advisor.price(advisor.Shoe(decks), advisor.load_table("standard", decks=decks)).bets
    banker, tie = prices["banker"].win_probability, prices["tie"].win_probability
    chance = 0
    for ties in range(rounds + 1):
        decided = rounds - ties
        alarms = [b for b in range(decided + 1) if judge_counts((b, decided - b, ties))]
        chance += (
            binom.pmf(ties, rounds, tie) * binom.pmf(alarms, decided, banker / (1 - tie)).sum()
        )
    assert 0 < chance < FALSE_ALARMS


def test_a_long_fair_record_passes_and_a_small_bias_in_it_does_not():
    chance = np.random.default_rng(1)
    for size in (10**4, 10**6, 3 * 10**7):
        counts = chance.multinomial(size, [0.458597, 0.446247, 0.095156], 500).tolist()
        assert not any(judge_counts(tuple(count)) for count in counts)
    assert judge_counts((470_000, 435_000, 95_000)).odd == "sides"


def fresh_rounds(shoes, rounds, seed=1):
    """Each round is dealt by the oracle from a full shoe."""
    chance, deck = random.Random(seed), [(rank, 0) for rank in range(1, 14)] * 32
    lines = ["shoe,player,banker"]
    for at in range(shoes * rounds):
        hands = oracle.play(chance.sample(deck, 6))
        cards = [" ".join(str(rank) for rank, _ in hand) for hand in hands]
        lines.append(",".join([str(at // rounds), *cards]))
    return "\n".join(lines)


def test_cards_that_do_not_run_down_are_a_warning_and_give_no_edge():
    found = read(fresh_rounds(60, 40))
    warnings = [problem.kind for problem in found.problems if problem.severity == "warning"]
    assert warnings == ["reshuffled"]
    result = advisor.run_backtest(
        "shoes.txt", ["positive-ev"], table="egalite", bankroll=100_000, on_problem="skip-shoe"
    )
    assert str(Reshuffled()) in result.notes
    assert not result.strategies[0].has_edge


def test_a_reshuffled_file_among_fair_ones_is_named():
    fair = advisor.simulate_shoes(30, seed=1).write("fair.csv")
    found = Read(fair, write(fresh_rounds(60, 40), "online.csv"))
    assert found.checked.implausible == (Reshuffled("online.csv"),)


@pytest.mark.parametrize("decks", [1, 8])
def test_the_evidence_for_a_reshuffle_is_a_fair_bet_on_shoes_that_run_down(decks):
    rounds = deal(advisor.load_table("standard", decks=decks, cut_card=14), 1, 0, 2000)
    kept = rounds.number <= 3 * decks
    evidence = reshuffle_evidence(rounds.cards[kept], rounds.shoe[kept], rounds.number[kept], decks)
    assert 0.8 < np.exp(evidence).mean() < 1.1
    assert evidence.reshape(-1, 20).sum(axis=1).max() < -np.log(FALSE_ALARMS)


def test_a_few_shoes_run_together_are_not_called_reshuffled():
    rounds = advisor.simulate_shoes(6, seed=1).rounds
    joined = rounds.select("player", "banker", shoe=pl.col("shoe").cast(int) // 2)
    kinds = {problem.kind for problem in advisor.read_shoes(joined).problems}
    assert kinds == {"too_many_cards"}


def test_a_table_that_reshuffles_never_has_too_many_cards():
    name = write(fresh_rounds(1, 150))
    (problem,) = Read(name).problems
    assert (problem.kind, "--shuffle round" in problem.message) == ("too_many_cards", True)
    found = Read(name, shuffle="round")
    assert (found.problems, "more than a shoe holds" in found.notes) == ([], False)
    for shoes, options in ((found.shoes, {}), (advisor.read_shoes(name), {"shuffle": "round"})):
        assert advisor.run_backtest(shoes, ["flat"], **options).to_json()["rounds"] == 150
