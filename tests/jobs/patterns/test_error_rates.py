"""Quick, seeded versions of `benchmarks.patterns`."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from advisor.execution.sources import Sample, Source
from advisor.jobs.patterns.api import count_record, findings
from advisor.records.dealer import deal
from benchmarks.patterns import (
    TABLE,
    fair_p_values,
    sample,
    score_cards,
    share_caught,
    short_of_nines,
)


def examined(shoes):
    return findings(shoes, count_record(shoes))


def test_single_fair_shoes_raise_alarms_about_as_often_as_stated():
    # The tests overlap a little, so at a level as lax as 20% the true rate is about 17%.
    for p_values in fair_p_values(1, range(250)).T:
        assert 0.1 < np.mean(p_values < 0.2) < 0.25
        assert np.mean(p_values < 0.01) < 0.025


def test_each_test_and_each_range_holds_on_fair_shoes():
    p_values, outside = defaultdict(list), defaultdict(list)
    for seed in range(100):
        result = examined(Sample(Source(0, 25, seed), TABLE, ""))
        for test in result.tests:
            p_values[test.name].append(test.p_value)
        for group, count in result.comparisons():
            outside[group].append(count.is_outside)
    assert len(p_values) == 14
    for name, found in p_values.items():
        assert stats.kstest(found, "uniform").statistic < 0.22, name
    assert max(map(np.mean, outside.values())) < 0.1
    for group in ("streaks", "banker_after", "ranks", "roads"):
        assert 0.02 < np.mean(outside[group]) < 0.065, group


@pytest.mark.parametrize(
    ("rounds", "standout"),
    [
        (lambda seed: score_cards(150, seed, repeats=0.55), "Chops"),
        (lambda seed: score_cards(150, seed, repeats=0.45), "Chops"),
        (lambda seed: score_cards(150, seed, banker=0.55), "Banker wins, ties aside"),
        (lambda seed: short_of_nines(3, seed), "Nines"),
        (lambda seed: short_of_nines(300, seed), "Nines"),
    ],
)
def test_a_bias_is_caught_and_named(rounds, standout):
    for seed in range(3):
        result = examined(sample(rounds(seed)))
        assert not result.fair
        assert result.verdict.startswith("This record does not look like fair shoes")
        assert f". {standout}: " in result.verdict


def test_a_single_shoe_short_of_a_quarter_of_its_nines_shows():
    for seed in range(10):
        result = examined(sample(short_of_nines(1, seed)))
        assert result.cards.ranks["9"].is_outside
        assert "Nines" in str(result.verdict)


def test_one_shoe_without_nines_is_found_among_many():
    fair, short = deal(TABLE, 1, 0, 700), short_of_nines(1, 2, missing=24)
    rounds = replace(
        fair,
        shoe=np.append(fair.shoe, short.shoe + 700),
        number=np.append(fair.number, short.number),
        cards=np.vstack([fair.cards, short.cards]),
        result=np.append(fair.result, short.result),
    )
    verdict = examined(sample(rounds)).verdict
    assert ". Nines in shoe 701: " in verdict
    assert verdict.count("where chance allows") == 1


@pytest.mark.parametrize("kind", ["banker", "repeats"])
@pytest.mark.parametrize("end", ["low", "high"])
def test_the_bias_that_could_be_missed_is_caught_nine_times_in_ten(kind, end):
    share = getattr(getattr(examined(sample(score_cards(30, 0))).could_miss, kind), end)
    caught = share_caught(lambda n, seed: score_cards(n, seed, **{kind: share}), 30, 60)
    assert 0.8 <= caught < 1


def test_so_is_one_card_more_than_could_be_missing():
    missing = examined(Sample(Source(0, 6, 1), TABLE, "")).could_miss.cards_of_a_rank
    assert share_caught(lambda n, seed: short_of_nines(n, seed, missing), 6, 30) < 0.9
    assert share_caught(lambda n, seed: short_of_nines(n, seed, missing + 1), 6, 30) >= 0.8
