import numpy as np
import pytest

from advisor import Shoe, UsageError
from advisor.execution.sources import Source
from advisor.game.counts import (
    Count,
    is_balanced,
    make_count,
    parse_count_kind,
    parse_ramp,
    parse_tags,
)
from advisor.game.rounds import States
from advisor.tables.load import load_table

BY_RANK = (1, 0, -1, -1, -1, 0, 0, -1, 2, 0, 0, 1, 1)
BY_VALUE = (1, 0, 0, -1, -1, -1, -1, 2, 2, 0)


def test_running_count_is_the_sum_of_the_tags_seen():
    shoe = Shoe(8).without("A 9 9 3 T Q K K")
    assert Count(BY_RANK, 0, "running").value(shoe) == 1 + 2 + 2 - 1 + 0 + 1 + 1 + 1
    assert Count(BY_VALUE, 0, "running").value(shoe) == 5
    assert Count(BY_RANK, 0).value(shoe) == pytest.approx(7 * 52 / 408)
    assert Count(BY_RANK, 0).running(shoe) == 7


def test_a_ten_of_unknown_rank_adds_the_average_of_the_four_tags():
    assert Count(BY_RANK, 0, "running").value(Shoe(8).without("0 0 0 K")) == 3 * 0.5 + 1


def test_a_ramp_adds_a_unit_at_each_count():
    count = make_count(BY_VALUE, ramp=parse_ramp("4-6-8"))
    assert count.units_at([3.99, 4, 5.99, 6, 8, 50]).tolist() == [0, 1, 1, 2, 3, 3]
    assert count == make_count(BY_VALUE, 4, ramp=(6, 8)) == make_count(BY_VALUE, 4, ramp=(4, 6, 8))


def test_fractional_tags_fire_exactly_at_the_trigger():
    count = Count((0.1, 0.7, *[0] * 8), 0.8, "running")
    assert count.units(Shoe(8).without("A 2")) == 1


@pytest.mark.parametrize("kind", ["true", "running"])
def test_many_states_agree_with_one_at_a_time(kind):
    states = States.before(Source(0, 2, 1).rounds(load_table("ez")), load_table("ez"))
    count = Count(BY_RANK, 2, kind, (5, 9))
    one_by_one = [count.units(states.shoe(row)) for row in range(len(states))]
    assert count.units(states).tolist() == one_by_one
    assert len(set(one_by_one)) == 4


def test_balance_counts_all_four_tens():
    assert is_balanced((1, 1, -2, -2, -2, -1, -1, -2, 4, 1))
    assert not is_balanced(BY_VALUE)


def test_spellings():
    assert parse_tags("[1, 0, 0, −1, −1, −1, −1, +2, 2, 0]") == BY_VALUE
    assert parse_tags(np.array(BY_RANK)) == BY_RANK
    assert parse_ramp("-4--2-0-1.5") == parse_ramp("-4, -2, 0, 1.5") == (-4, -2, 0, 1.5)
    assert parse_ramp(4) == (4,)
    assert parse_count_kind("Running") == "running"


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: parse_tags("1,2,3"), "thirteen"),
        (lambda: parse_tags([0] * 13), "cannot all be 0"),
        (lambda: parse_ramp("6-4"), "above the one before"),
        (lambda: parse_count_kind("runing"), "Did you mean 'running'"),
        (lambda: make_count(BY_VALUE, 5, ramp=(4, 6)), "below the trigger"),
        (lambda: make_count(BY_VALUE), "give a trigger"),
    ],
)
def test_refusals(call, said):
    with pytest.raises(UsageError, match=said):
        call()
