"""The third answer, in each way that logs record money."""

import pytest

import advisor

WINNERS = "BPTBBPTPBP"
STAKES = (20, 40, 10, 60, 20, 100, 30, 20, 80, 40)
PAYOUTS = {
    "the profit": lambda stake, profit: profit,
    "the winnings, 0": lambda stake, profit: max(profit, 0),
    "stake returned": lambda stake, profit: stake + profit,
    "without a sign": lambda stake, profit: abs(profit),
}
BALANCES = {
    "after the round": lambda before, stake, profit: before + profit,
    "before the stake": lambda before, stake, profit: before,
    "after the stake": lambda before, stake, profit: before - stake,
}


def banker_log(payout=None, balance=None, overpaid=None):
    """Rows of stakes on Banker. `overpaid` gives the error in some rounds, by number."""
    rows, before = [], 1000
    for number, (winner, stake) in enumerate(zip(WINNERS, STAKES, strict=True), 1):
        profit = {"B": stake * 19 / 20, "P": -stake, "T": 0}[winner]
        profit += (overpaid or {}).get(number, 0)
        rows.append({"shoe": 1, "round": number, "winner": winner, "stake_banker": stake})
        if payout:
            rows[-1]["payout"] = PAYOUTS[payout](stake, profit)
        if balance:
            rows[-1]["balance"] = BALANCES[balance](before, stake, profit)
        before += profit
    return rows


@pytest.fixture
def audit(tmp_path):
    def run(*logs, **options):
        paths = [tmp_path / f"log{number}.csv" for number in range(len(logs))]
        for path, rows in zip(paths, logs, strict=True):
            lines = [rows[0], *(row.values() for row in rows)]
            path.write_text("\n".join(",".join(map(str, line)) for line in lines))
        return advisor.run_audit(paths, **options)

    return run


def wrong(bettor):
    return [(payout.round, payout.difference) for payout in bettor.payouts.wrong]


@pytest.mark.parametrize(
    ("payout", "balance"),
    [
        *((meaning, None) for meaning in PAYOUTS),
        *((None, meaning) for meaning in BALANCES),
        *(("the winnings, 0", meaning) for meaning in BALANCES),
    ],
)
def test_each_convention_is_recognised_and_an_error_counted_once(audit, payout, balance):
    (right,) = audit(banker_log(payout, balance)).bettors
    assert (right.wrong_payouts, right.payouts.checked) == (0, 10 if payout else 9)
    said = " ".join(map(str, right.payouts.read_as))
    assert all(meaning in said for meaning in (payout, balance) if meaning)

    (own,) = audit(banker_log(payout, balance, overpaid={4: 3, 9: -16})).bettors
    assert wrong(own) == [(4, 3), (9, -16)]
    assert (own.wrong_payouts, own.by_bet["banker"].wrong_payouts) == (2, 2)
    first = own.payouts.wrong[0]
    assert (first.line, first.staked, first.table_profit, first.recorded_profit) == (5, 60, 57, 60)
    assert own.profit == right.profit
    assert "13.00 less than was due" in own.verdict


def test_winnings_may_be_written_net_of_the_rounds_lost_stakes(audit):
    paid = {"B": 19 - 5, "P": 0, "T": 40}
    rows = [
        {"shoe": 1, "winner": winner, "stake_banker": 20, "stake_tie": 5, "payout": paid[winner]}
        for winner in WINNERS
    ]
    assert wrong(audit(rows).bettors[0]) == []
    rows[3]["payout"] += 2
    assert wrong(audit(rows).bettors[0]) == [(4, 2)]


def test_stakes_taken_on_ties_show_in_the_next_balance(audit):
    rows = banker_log("the winnings, 0", "after the stake", overpaid={3: -10, 7: -30})
    result = audit(rows)
    assert wrong(result.bettors[0]) == [(3, -10), (7, -30)]
    assert result.wrong_payouts["seen_in"].to_list() == ["balance", "balance"]


def test_one_mistyped_balance_is_one_difference(audit):
    rows = banker_log(balance="after the round")
    rows[4]["balance"] += 100
    assert wrong(audit(rows).bettors[0]) == [(5, 100)]


def test_a_balance_given_now_and_then_covers_the_rounds_between(audit):
    rows = banker_log(balance="after the round", overpaid={6: 5})
    for row in rows:
        row["balance"] = row["balance"] if row["round"] in (1, 4, 8, 10) else ""
    assert wrong(audit(rows).bettors[0]) == [(8, 5)]


def test_each_file_has_its_own_convention_and_balance(audit):
    first, second = (
        banker_log("the profit", "after the round"),
        banker_log("stake returned", "before the stake"),
    )
    (own,) = audit(first, second).bettors
    assert (own.wrong_payouts, own.payouts.checked, len(own.payouts.read_as)) == (0, 20, 4)


def test_bettors_and_bets_are_told_apart(audit):
    lines = [
        (1, "B", "a", "banker", 20, 19, 119),
        (1, "B", "b", "player", 10, -10, 490),
        (2, "T", "a", "banker", 20, 0, 119),
        (2, "T", "a", "tie", 5, 45, 164),
        (2, "T", "b", "player", 10, 0, 490),
        (3, "P", "a", "banker", 20, -20, 144),
        (3, "P", "b", "player", 10, 10, 500),
    ]
    names = ("round", "winner", "bettor", "bet", "stake", "payout", "balance")
    rows = [{"shoe": 1} | dict(zip(names, line, strict=True)) for line in lines]
    a, b = audit(rows).bettors
    assert (wrong(a), wrong(b)) == ([(2, 5)], [])
    assert {bet: figures.wrong_payouts for bet, figures in a.by_bet.items()} == {
        "banker": 0,
        "tie": 1,
    }
    assert audit(rows, pays={"tie": 9}).bettors[0].wrong_payouts == 0


def test_balances_are_not_compared_across_a_skipped_round(audit):
    rows = banker_log(balance="after the round")
    rows[5]["winner"] = "?"
    assert audit(rows, on_problem="skip-round").bettors[0].wrong_payouts == 0


def test_a_rebate_need_not_be_in_the_payouts(audit):
    assert (
        audit(banker_log("the profit"), rebate=1, rebate_on="staked").bettors[0].wrong_payouts == 0
    )


@pytest.mark.parametrize(("last_tie", "rounds"), [("LOSE", [2]), ("PUSH", [2, 3])])
def test_a_stated_result_is_checked_and_lost_may_mean_not_won(audit, last_tie, rounds):
    stated = ["WIN", "WIN", "LOSE", "WIN", "WIN", "LOSE", last_tie, "LOSE", "WIN", "LOSE"]
    rows = [row | {"bet_result": word} for row, word in zip(banker_log(), stated, strict=True)]
    assert wrong(audit(rows).bettors[0]) == [(number, None) for number in rounds]


def short_paid(heading):
    rows = [("Banker", 90), ("Player", -100), ("Banker", 95), ("Tie", 0)]
    return [
        {"Shoe": 1, "Hand": at, "Winner": winner, "My bet": "Banker", "Amount": 100, heading: paid}
        for at, (winner, paid) in enumerate(rows, 1)
    ]


@pytest.mark.parametrize(
    "heading", ["Won/Lost", "Win/Loss", "Won or lost", "Amount won/lost", "Gain/Loss"]
)
def test_amounts_won_or_lost_are_payouts(audit, heading):
    assert wrong(audit(short_paid(heading)).bettors[0]) == [(1, -5)]


def test_a_payout_under_an_unknown_heading_can_be_named(audit):
    log = short_paid("Settled")
    assert "--column payout=NAME" in str(audit(log).to_json())
    assert wrong(audit(log, column=["payout=Settled"]).bettors[0]) == [(1, -5)]
