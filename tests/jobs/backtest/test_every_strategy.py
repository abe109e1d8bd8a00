"""One suite, run on every strategy."""

from dataclasses import replace

import numpy as np
import pytest

from advisor.ledger.bettor import Bettor, RecordFacts, Staking
from advisor.records.dealer import deal, deal_with_depth, shuffle
from advisor.strategy.catalogue import NAMES
from advisor.strategy.protocol import PlayContext, pricer_for
from advisor.strategy.specs import parse_spec
from tests import oracle
from tests.conftest import LONG_JOB
from tests.shoes import table_of

TABLE = table_of("""
    decks = 2
    cut_card = 8
    commission = { minimum = 0.75, round_to = 0.25 }
    rebate = { percent = 0.7, on = "lost" }
    bets.tie.pays = 9
    bets.banker.maximum = 90
    bets.dragon7 = { needs_main_bet = false }
""")
OWN = """import random
def strategy(view):
    stakes = {bet: view.bankroll / 300 for bet, ev in view.ev.items() if ev > -0.0105}
    if view.results[-1:] == ["tie"] or (view.last and view.last.result == "lost"):
        stakes["player"] = random.randint(1, 9)
    return stakes
"""
SPECS = [
    *NAMES,
    "oscar:bet=chop",
    "flat:bet=before-last",
    "count:size=paroli",
    "count:size=kelly",
    "count:ramp=2-4-6",
    "own.py",
    "guetting:bet=big-eye-boy,wait_for_losses=1,stop_win=6",
    "system:bets=follow-2/tie-0.5,natural=false,switch_after_losses=2,ladder=1-2,ride=1",
    "own.py:size=1-2-4",
    "pbppbb:steps.two.side=random,steps.four.paper=true,trailing_stop=4",
]


@pytest.fixture(params=SPECS)
def plan(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(OWN)
    return parse_spec(request.param, TABLE)


def play(plan, rounds, compiled=False, table=TABLE, when_short="reset", batches=1):
    pricer = pricer_for(table, [plan], job_rounds=LONG_JOB if compiled else 0)
    bettor = Bettor(
        plan.staker(PlayContext(pricer, 7_35, RecordFacts())),
        pricer,
        Staking(700_00, 7_35, when_short),
    )
    size = -(-rounds.shoe_count // batches)
    parts = (
        pricer.price(rounds.shoes(first, first + size))
        for first in range(0, rounds.shoe_count, size)
    )
    return pricer, [bettor.play(priced, priced.shoe // 7) for priced in parts]


def test_ledger_balances_to_the_cent(plan):
    rounds = deal(TABLE, 3, 0, 14)
    pricer, (played,) = play(plan, rounds)
    bankrolls = [700_00, 700_00]
    assert len(played.entries)
    for row in np.unique(played.entries["row"]):
        hands = rounds.hands(row)
        per_unit = oracle.profits(
            *([(c.rank, c.suit) for c in hand] for hand in (hands.player, hands.banker))
        )
        stakes, trip = played.entries[played.entries["row"] == row], rounds.shoe[row] // 7
        assert stakes["stake"].sum() <= bankrolls[trip]
        for entry in stakes:
            bet, stake = pricer.ids[entry["bet"]], int(entry["stake"])
            profit = stake * per_unit[bet]
            if profit < 0:
                profit += stake * 7 // 1000
            elif profit and bet == "banker":
                profit = stake - max(75, -(-stake // 500) * 25)
            elif bet == "tie":
                profit = 9 * stake
            assert entry["profit"] == profit
            bankrolls[trip] += profit
        assert played.rounds["bankroll"][row] == bankrolls[trip]
    assert played.accounts["bankroll"].tolist() == bankrolls


def test_later_cards_change_no_earlier_stake(plan):
    shoes = shuffle(2, 3, 0, 14)
    rounds, left = deal_with_depth(TABLE, shoes)
    entries = play(plan, rounds)[1][0].entries
    for row in np.unique(entries["row"][[0, len(entries) // 2, -1]]):
        changed, shoe = shoes.copy(), rounds.shoe[row]
        changed[shoe, -left[row] :] = changed[shoe, -left[row] :][::-1]
        changed[shoe + 1 :] = changed[shoe + 1 :, ::-1]
        again = play(plan, deal_with_depth(TABLE, changed)[0])[1][0].entries
        before, after = (
            ledger[ledger["row"] <= row][["row", "bet", "stake"]] for ledger in (entries, again)
        )
        assert before.tolist() == after.tolist()


@pytest.mark.parametrize(("decks", "when_short"), [(2, "all-in"), (12, "stop")])
def test_compiled_in_batches_equals_plain_in_one(plan, decks, when_short):
    table = replace(TABLE, decks=decks)
    rounds = deal(table, 5, 0, 14 if decks == 2 else 3)
    (plain,) = play(plan, rounds, False, table, when_short)[1]
    batches = play(plan, rounds, True, table, when_short, batches=3)[1]
    compiled = np.concatenate([batch.rounds for batch in batches])
    for name in plain.rounds.dtype.names:
        assert compiled[name] == pytest.approx(plain.rounds[name], rel=1e-9, abs=1e-9)
    assert batches[-1].accounts[-1] == plain.accounts[-1]
    assert sum(batch.reasons for batch in batches).tolist() == plain.reasons.tolist()


def test_a_seed_repeats_the_result(plan, baccarat):
    def backtest(seed):
        table = ("--table", "ez", "--decks", 2, "--cut", 6)
        return baccarat(
            "backtest", "--simulate", 20, "--seed", seed, "--strategy", plan.spec, "--json", *table
        ).json

    first = backtest(1)
    assert first == backtest(1)
    assert first["strategies"] != backtest(2)["strategies"]
