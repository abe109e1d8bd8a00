"""Each Python example of the library against a strategy that is written another way."""

from pathlib import Path

import pytest

import advisor
import strategies

EXAMPLES = Path(strategies.__file__).parent / "examples"
TWINS = {
    "against_streak.py": ("{}", "against-three"),
    "dragon_count.py": ("{}", "count:bet=dragon7"),
    "up_and_down.py": ("against-three:size={}", "against-three:size=dalembert"),
}


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_equals_its_twin_stake_for_stake(name):
    spec, twin = TWINS[name]
    shoes = advisor.simulate_shoes(6, seed=4, table="ez")
    played = advisor.run_backtest(shoes, [spec.format(EXAMPLES / name), twin], bankroll=10**5)
    example, other = (part.drop("strategy") for part in played.ledger.partition_by("strategy"))
    assert len(example) > 10
    assert example.equals(other)


def test_the_view_is_the_one_that_advisor_exports():
    assert (strategies.View, strategies.LastBet) == (advisor.View, advisor.LastBet)
