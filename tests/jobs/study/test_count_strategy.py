"""The `count` strategy in backtests, against counts kept card by card."""

import numpy as np
import pytest

import advisor
from advisor.execution.sources import Source
from advisor.game.counts import Count
from advisor.game.rounds import States
from advisor.pricing.prices import BatchPricer
from advisor.strategy.kelly import known_from_tags
from tests.jobs.study.by_hand import DRAGON, HOW_BY_RANK, played, text


def backtest(spec, shoes=12):
    return advisor.run_backtest(
        advisor.simulate_shoes(shoes, seed=3, table="ez"), [spec], bankroll=10**6, unit=10
    )


@pytest.mark.parametrize(
    ("settings", "tags", "kind", "steps"),
    [
        ("ramp=2-4-6", DRAGON, "true", (2, 4, 6)),
        ("trigger=1,ramp=3-5", DRAGON, "true", (1, 3, 5)),
        (f"tags={text(HOW_BY_RANK)},trigger=9", HOW_BY_RANK, "true", (9,)),
        (f"tags={text(HOW_BY_RANK)},count=running,ramp=20-30", HOW_BY_RANK, "running", (20, 30)),
    ],
)
def test_stakes_follow_the_count(settings, tags, kind, steps):
    units = [dealt.units(tags, kind, steps) for shoe in played("ez", 12, 3) for dealt in shoe]
    stakes = backtest(f"count:bet=dragon7,{settings}").ledger["stake"].to_list()
    assert stakes == [10 * unit for unit in units if unit]
    assert len(set(stakes)) == len(steps)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("count=running", "which is a true count"),
        ("ramp=4-6,size=kelly", "Leave out ramp"),
        ("ramp=4-6,trigger=5", "below the trigger"),
    ],
)
def test_refusals(settings, said):
    with pytest.raises(advisor.UsageError, match=said):
        backtest(f"count:{settings}")


@pytest.mark.parametrize("tags", [DRAGON, HOW_BY_RANK, (1, -1, 1, -1, 1, -1, 0, 1, -1, 0)])
def test_what_a_count_knows_is_right_on_average(tags):
    table = advisor.load_table("ez")
    states = States.before(Source(0, 600, 5).rounds(table), table)
    pricer = BatchPricer(table, [table.bets["dragon7"]])
    exact, known = pricer.ev(states)[:, 0], known_from_tags(tags, pricer.ev, states)[:, 0]
    full = advisor.price(advisor.Shoe(8), table).bets["dragon7"].ev
    moved, believed = exact - full, known - full
    # What it does not know is unrelated to what it does.
    assert abs(np.corrcoef(moved - believed, believed)[0, 1]) < 0.1
    assert believed.std() > 0


def test_kelly_goes_by_what_the_count_knows():
    nonsense = "tags=1,-1,1,-1,1,-1,0,1,-1,0,trigger=-99"
    specs = [f"count:size=kelly,{nonsense}", "count:size=kelly,trigger=0", "kelly:bet=dragon7"]
    shoes = advisor.simulate_shoes(60, seed=3, table="ez")
    result = advisor.run_backtest(shoes, specs, bankroll=100_000)
    blind, counter, perfect = (strategy.expected_profit for strategy in result.strategies)
    assert abs(blind) < perfect / 50
    assert perfect / 2 < counter < 0.95 * perfect


def test_kelly_stakes_the_counts_edge_over_the_payout():
    table = advisor.load_table("ez")
    states = States.before(Source(0, 3, 3).rounds(table), table)
    ev = known_from_tags(DRAGON, BatchPricer(table, [table.bets["dragon7"]]).ev, states)[:, 0]
    first = int(np.argmax(ev > 0.01))
    shoes = advisor.simulate_shoes(3, seed=3, table="ez")
    trigger = Count(DRAGON, 0).value(states)[first]
    spec = f"count:size=kelly,fraction=1,trigger={trigger}"
    stake = advisor.run_backtest(shoes, [spec], bankroll=100_000).ledger["stake"][0]
    assert stake == pytest.approx(100_000 * ev[first] / 40, abs=0.02)
