"""Logs of bets: their stakes, their winners, and what `convert` keeps of them."""

import random
from pathlib import Path

import polars as pl
import pytest

import advisor
from advisor.jobs.shoes import sample_of
from advisor.records.amounts import read_amount
from advisor.records.stakes import NOT_RECORDED, StatedResult
from tests.records.samples import Read, journal, read, write

# Three rounds, won by Banker, Player and Tie. Each stake is a row, a bet and hundredths.
STAKES = [(0, "banker", 2500), (0, "tie", 500), (1, "banker", 100_050), (2, "player", 1000)]
LOGS = {
    "a row a stake": "round,winner,bet_side,bet_amount\n"
    "1,B,banker,25\n1,B,tie,5\n2,P,banker,1000.5\n3,T,player,10\n",
    "currency": "Hand,BetType,wager,Result\n"
    '1,Banco,$25,B\n1,TIE,$5.00,B\n2,B,"$1,000.50",P\n3,P,$10,T',
    "decimal commas": "Coup;CHOICE;unit_size;Winner\n"
    "1;B;25 €;B\n1;T;5;B\n2;B;1.000,50;P\n3;P;10,0;T",
    "rounds left blank": "round,winner,bet,stake\n1,B,B,25\n,,tie,5\n2,P,B,1000.5\n3,T,P,10\n",
    "rounds by id": "game_id,side,amount,status\n"
    "a-1,banker,25,won\na-1,tie,5,lost\nb-7,banker,1000.5,lost\nc-2,player,10,push\n",
    "rounds by cards": "player,banker,bet,stake\n"
    "K K,9 K,B,25\nK K,9 K,T,5\n9 K,K 8,B,1000.5\n4 4,8 K,P,10\n",
    "in one cell": "hand,bet,winner\n1,Banker 25,B\n1,5 on tie,B\n2,B $1000.50,P\n3,P10,T\n",
    "a column a bet": "winner,banker_bet,Player stake,bet_tie\nB,25,0,5\nP,1000.5,,\nT,-,10,0\n",
    "under the sides": "Result,Banker,Player,Tie\nB,25,,5\nP,1000.5,,\nT,0,10,0\n",
    "own columns": "shoe,round,player,banker,winner,stake_banker,stake_player,stake_tie\n"
    "1,1,,,banker,25,,5\n1,2,,,player,1000.50,,\n1,3,,,tie,,10,\n",
    "an object of bets": [
        {"winner": "banker", "bets": {"banker": 25, "tie": 5}},
        {"winner": "player", "bets": {"banker": 1000.5}},
        {"winner": "tie", "bets": {"player": 10}},
    ],
    "lists of bets": [
        {"winner": "B", "bets": [{"betOn": "banko", "amount": 25}, {"betOn": "T", "amount": 5}]},
        {"winner": "P", "bets": [{"betOn": "banko", "amount": 1000.5}]},
        {"winner": "T", "bets": [{"betOn": "punto", "amount": 10}]},
    ],
}


def stakes_of(shoes, **options):
    return sample_of(shoes, options).stakes


def listed(stakes):
    bets = [stakes.bets[index] for index in stakes.bet]
    return list(zip(stakes.row.tolist(), bets, stakes.amount.tolist(), strict=True))


@pytest.mark.parametrize("name", LOGS)
def test_stakes_are_read_and_survive_conversion(name):
    found = read(LOGS[name])
    again = Read(found.shoes.write("out.csv"))
    for read_back in (found, again):
        assert (read_back.winners, read_back.faults, listed(stakes_of(read_back.shoes))) == (
            "BPT",
            [],
            STAKES,
        )


@pytest.mark.parametrize(
    ("text", "winners"),
    [
        ("bet_side,bet_amount,result\nBANKER,20,LOSE\nPLAYER,20,WIN\nB,5,PUSH\nTIE,1,WIN", "PPTT"),
        ("trade_date,bet_side,bet_amount,result\n03/01/2025,B,20,LOSE\n03/01/2025,B,20,WIN", "PB"),
        ("bet,stake,won\nB,10,true\nP,10,false\n", "BB"),
        ("side,stake,profit\nB,10,9.5\nP,10,-10\nB,10,0\n", "BBT"),
        ("banker_bet,player_bet,result\n10,,W\n,10,L\n,10,W\n", "BBP"),
        ("prediction,result\nB,WIN\nP,LOSE\n", "BB"),
        ("bet,stake,result\nB,10,W\nskip,0,\nB,10,L\n", "BP"),
        ("bet,stake,result\nB,10,W\ntie,10,L\n", "B?"),
        ("bet,stake,last_result,result\nB,10,B,L\nB,10,P,W\n", "PB"),
        ({"bets": [{"side": "banker", "amount": 10, "result": "lose"}]}, "P"),
    ],
)
def test_the_winner_follows_from_the_bet_and_how_it_ended(text, winners):
    assert read(text).winners == winners


@pytest.mark.parametrize(
    ("text", "hundredths"),
    [
        *[(written, 125_050) for written in ("1,250.50", "1.250,50", "1 250,5", "HK$1'250.50")],
        *[(written, -2000) for written in ("-20", "(20.00)", "−$20", "$-20", "20-", "-20 EUR")],
        ("1,00,000", 10_000_000),
        ("1.000.000", 100_000_000),
        ("2.5k", 250_000),
        ("1.0E+03", 100_000),
        ("0.475", 48),
        ("9.499999999", 950),
        ("3 units", 300),
        *[
            (written, None)
            for written in ("ten", "1,2,3", "5m", "1 2", "12.3.4", "2025-03-01", "5%")
        ],
    ],
)
def test_amounts(text, hundredths):
    assert read_amount(text) == hundredths


@pytest.mark.parametrize(
    ("amounts", "hundredths"),
    [
        (["1,000", "2,000"], [100_000, 200_000]),
        (["1.000", "500"], [100_000, 50_000]),
        (["1.000", "2,50"], [100_000, 250]),
        (["1.000", "2.50"], [100, 250]),
    ],
)
def test_other_amounts_show_what_a_mark_means(amounts, hundredths):
    found = read("bet;stake;winner\n" + "".join(f"B;{amount};B\n" for amount in amounts))
    assert stakes_of(found.shoes).amount.tolist() == hundredths


def test_a_mark_that_could_be_either_is_asked_about_and_stops_no_backtest():
    text = "bet,stake,winner\nB,10.000,B\nP,25.000,B\n"
    sample = sample_of(write(text), {})
    assert (len(sample.source.recorded), sample.stakes) == (2, None)
    assert str(sample.stake_notes[0]).endswith("Use --decimal point, or --decimal comma.")
    assert stakes_of("shoes.txt", decimal="point").amount.tolist() == [1000, 2500]
    assert stakes_of("shoes.txt", decimal="comma").amount.tolist() == [1_000_000, 2_500_000]


def test_columns_that_no_heading_explains_can_be_named():
    text = "a1,who2,x,y,z,q\nB,Ann,tie,5,-5,95\n"
    named = dict(
        zip(["winner", "bettor", "bet", "stake", "payout", "balance"], range(1, 7), strict=True)
    )
    stakes = stakes_of(write(text), column=named | {"winner": "a1"})
    assert (stakes.bettors, listed(stakes)) == (("Ann",), [(0, "tie", 500)])
    assert (stakes.slips.payout.tolist(), stakes.slips.balance.tolist()) == ([-500], [9500])
    stakes = stakes_of(write("winner,d7\nB,5\n"), column={"stake_dragon7": "d7"})
    assert listed(stakes) == [(0, "dragon7", 500)]


def test_a_stake_that_cannot_be_read_is_pointed_out_and_kept_by_convert():
    text = "bet,stake,winner,balance\nB,ten,B,1\nMoon,5,B,2\nP,-5,P,3\nB,10,T,4\n"
    for found in (read(text), Read(read(text).shoes.write("out.csv"))):
        assert found.faults == [("bad_stake", 2), ("bad_stake", 3), ("bad_stake", 4)]
        assert [problem.message.split("'")[1] for problem in found.problems] == [
            "ten",
            "Moon: 5",
            "-5",
        ]
        sample = sample_of(found.shoes, {})
        assert listed(sample.stakes) == [(3, "banker", 1000)]
        assert sample.stake_notes == (
            "The figures leave out 3 stakes (3 cannot be read); `baccarat check` says why.",
        )
        assert not sample.stakes.slips.follows_on.any()


def test_stakes_stay_with_their_rounds_when_others_are_skipped():
    text = "winner,bet,stake,balance\nB,B,1,11\n?!,B,2,12\nP,,0,13\nT,tie,4,\n"
    sample = sample_of([write(text), write(text, "again.txt")], {"on_problem": "skip-round"})
    stakes, slips = sample.stakes, sample.stakes.slips
    assert listed(stakes) == [
        (0, "banker", 100),
        (2, "tie", 400),
        (3, "banker", 100),
        (5, "tie", 400),
    ]
    assert slips.balance.tolist() == [1100, 1300, NOT_RECORDED] * 2
    assert slips.follows_on.tolist() == [False, False, True] * 2
    assert (slips.line.tolist(), slips.file.tolist()) == ([2, 4, 5] * 2, [0, 0, 0, 1, 1, 1])
    assert sample.stake_notes == (
        "The figures leave out 2 stakes (2 on skipped rounds); `baccarat check` says why.",
    )


def test_stakes_follow_their_rounds_when_the_newest_comes_first():
    text = "time,bet,stake,winner\n10:03,B,3,B\n10:02,P,2,P\n10:01,T,1,P\n"
    stakes = stakes_of(write(text), order="newest-first")
    assert listed(stakes) == [(0, "tie", 100), (1, "player", 200), (2, "banker", 300)]
    assert stakes.slips.follows_on.tolist() == [False, True, True]


def test_not_having_won_a_tie_is_not_having_lost_it():
    results = stakes_of(write("bet,stake,winner,is_win\nB,1,T,false\nB,1,P,false\n")).slips
    assert results.stated_result.tolist() == [StatedResult.NOT_STATED, StatedResult.LOST]
    results = stakes_of(write("bet,stake,winner,result\nB,1,T,LOSE\n")).slips
    assert results.stated_result.tolist() == [StatedResult.LOST]


def test_a_row_entered_twice_is_a_duplicate_and_so_is_one_with_another_winner():
    assert read("round,bet,stake,winner\n1,B,5,B\n1,B,5,B\n2,B,5,P\n").faults == [("duplicate", 3)]
    text = "shoe,round,bet,stake,winner\n1,1,B,5,B\n1,1,T,5,B\n1,1,P,5,P\n"
    assert (read(text).winners, read(text).faults) == ("BP", [("duplicate", 4)])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_several_bettors_on_one_round_round_trip(seed, ending):
    chance, rows = random.Random(seed), []
    for shoe, number in [(shoe, number) for shoe in (1, 2) for number in range(1, 9)]:
        winner = chance.choice(["banker", "player", "tie"])
        for bettor in chance.choices(["Ann", "=Bob", "Cy, Jr"], k=chance.randint(1, 4)):
            bet = chance.choice(["banker", "player", "dragon7", "player_pair"])
            money = [chance.randint(1, 9999), chance.randint(-9999, 9999), chance.randint(0, 9999)]
            rows.append((shoe, number, winner, bettor, bet, *money))
    names = ["shoe", "round", "winner", "name", "bet_type", "amount", "payout", "balance"]
    log = pl.DataFrame(rows, schema=names, orient="row")
    log = log.sort("name", maintain_order=True) if seed % 2 else log
    log.with_columns(pl.col(names[5:]) / 100).write_csv("log.csv")
    converted = advisor.read_shoes("log.csv").write(f"out.{ending}")
    for source in ("log.csv", converted):
        sample = sample_of(source, {})
        stakes, rounds, slips = sample.stakes, sample.source.recorded, sample.stakes.slips
        assert len(rounds) == 16
        kept = [
            (
                rounds.shoe[row] + 1,
                rounds.number[row],
                ["banker", "player", "tie"][rounds.winner[row]],
                stakes.bettors[slips.bettor[slip]],
                stakes.bets[bet],
                amount,
                slips.payout[slip],
                slips.balance[slip],
            )
            for row, slip, bet, amount in zip(
                stakes.row, stakes.slip, stakes.bet, stakes.amount, strict=True
            )
        ]
        assert sorted(kept) == sorted(rows)


def test_a_bettor_who_only_watches_a_round_has_a_slip_for_it():
    shoes = read("round,name,bet,stake,winner\n1,Ann,B,5,B\n1,Bob,,0,B\n2,,,,P\n").shoes
    for stakes in (stakes_of(shoes), stakes_of(shoes.write("out.csv"))):
        assert (stakes.bettors, stakes.slips.row.tolist(), len(stakes)) == (
            ("Ann", "Bob"),
            [0, 0],
            1,
        )


@pytest.mark.parametrize("burn", ["", "burn,"])
@pytest.mark.parametrize("amounts", ["055", "505", "550", "000"])
def test_rows_of_one_round_are_joined_whatever_they_stake(burn, amounts):
    gap = "," if burn else ""
    lines = [
        f"1,{number},{hands},,{gap}{name},{amount}\n"
        for name, amount in zip("ABC", amounts, strict=True)
        for number, hands in ((1, "9 K,K 8"), (2, "K 8,9 Q"))
    ]
    for rows in (lines, sorted(lines)):
        found = read(f"shoe,round,player,banker,winner,{burn}bettor,stake_tie\n" + "".join(rows))
        assert (found.winners, found.faults) == ("PB", [])
        assert len(found.shoes.stakes) == 2 * amounts.count("5")


def test_bettors_are_told_apart_by_the_column_that_varies_and_not_by_case():
    text = "user,player_name,bet,stake,winner\nadmin,Ann,B,5,B\nadmin,Bo,B,5,P\nadmin,ANN,B,5,P\n"
    assert read(text).shoes.stakes["bettor"].to_list() == ["Ann", "Bo", "Ann"]


def test_a_journal_gives_its_stakes():
    items = ["bet banker 25", "bet tie 5", *"9KK8", *"4542", "bet player 10", "result tie"]
    shoes = advisor.read_shoes(journal(*items, "bet banker 1"))
    expected = [(0, "banker", 2500), (0, "tie", 500), (2, "player", 1000)]
    assert listed(stakes_of(shoes)) == listed(stakes_of(shoes.write("out.csv"))) == expected
    (note,) = sample_of(shoes, {}).stake_notes
    assert str(note) == "Left out: 1 stake on missed or unfinished rounds."


def test_check_counts_the_stakes(baccarat):
    found = baccarat("check", write(LOGS["a row a stake"]), "--json").json
    assert found["stakes"] == {"bets": 4, "bettors": 1, "wagered": 1040.5}


def test_the_stored_sample_with_stakes_still_opens():
    shoes = advisor.read_shoes(Path(__file__).parents[1] / "formats" / "shoes-2.csv")
    sample = sample_of(shoes, {})
    stakes, slips = sample.stakes, sample.stakes.slips
    assert (shoes.table.decks, len(sample.source.recorded), stakes.bettors) == (6, 3, ("A", "B"))
    assert listed(stakes) == [
        (0, "banker", 2500),
        (0, "tie", 500),
        (0, "banker", 1050),
        (2, "tie", 100),
    ]
    assert slips.payout.tolist() == [-3000, -1050, 800]
    assert slips.balance.tolist() == [97_000, NOT_RECORDED, 97_800]
    assert slips.stated_result.tolist() == [-1, StatedResult.LOST, StatedResult.WON]
    assert sample.source.recorded.pair_flags.tolist() == [[-1, -1], [1, 0], [0, 0]]


@pytest.mark.parametrize(
    "currency", ["HKD", "CAD", "zł", "HK$", "₱", "元", "in euros", "NGN", "R$", "港币"]
)
def test_any_currency_may_follow_a_heading(currency):
    for header, cells in (
        (f"bet,Stake ({currency})", "banker,25"),
        (f"bet,{currency} stake", "banker,25"),
        (f"Banker stake ({currency})", "25"),
    ):
        stakes = read(f"winner,{header}\nP,{cells}\nB,{cells}\n").shoes.stakes
        assert stakes.select("bet", "stake").rows() == [("banker", 25)] * 2


@pytest.mark.parametrize("command", ["check", "audit"])
def test_a_payout_that_cannot_be_read_is_pointed_out_on_its_own_line(baccarat, command):
    Path("log.csv").write_text(
        "winner,bet,stake,W/L\nP,B,50,-50\nB,B,100,95\nT,B,50,push\nP,P,50,50\nB,P,50,-50\n"
    )
    done = baccarat(command, "log.csv")
    assert "Left out: 1 unreadable payout (line 4)." in (done.out + done.err).splitlines()
    assert "No problems found." not in done.out
