import numpy as np
import pytest
from scipy.stats import binom

import advisor
from advisor.records.plausibility import FALSE_ALARMS, judge_counts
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
