"""Files that a reader which accepts anything would get wrong."""

import pytest

import advisor
from advisor.errors import AdvisorError, DataError
from tests.records.samples import HANDS, TWO_SHOES, Read, read, rows, write

ROUNDS = [{"winner": letter} for letter in "BPP"]


@pytest.mark.parametrize(
    ("content", "winners"),
    [
        ("Last_Three,Then\nBPB,P\nPBP,P\nBPP,B\n", "PPB"),
        ("prev1,prev2,prev3,prev4,result\nB,P,B,P,P\nP,B,P,P,B\n", "PB"),
        ([{"input": list(a), "output": b} for a, b in (("BPB", "P"), ("PBP", "B"))], "PB"),
        ("when,who\n3/1/25,B\n03/01/2025,P\n2025-03-01,T\n", "BPT"),
        ({"current": list("BPPTB"), "shoes": [{"shoe": 1, "hands": list("BPPTB")}]}, "BPPTB"),
        ({"recent": "PPTBBP", "shoes": ["BBBPPTBBP"]}, "BBBPPTBBP"),
        ({"current": "BPP", "shoes": ["BPPTB", "PPB"]}, "BPP BPPTB PPB"),
        ({"shoe1": "BPP", "shoe2": "BPP"}, "BPP BPP"),
        ({"current": ROUNDS, "archive": [ROUNDS, ROUNDS[:2]]}, "BPP BP"),
        (
            [{"top": "B", "sequence": "BBP" * 9}, {"top": "P", "sequence": "PPB"}],
            "BBP" * 9 + " PPB",
        ),
        ("prediction,actual,amount\nB,P,10\nB,B,10\n", "PB"),
        ('0["P","P","B"]1["T","B","P"]', TWO_SHOES),
        ("first = [P, P, B], second = [T, B, P]", TWO_SHOES),
        ("Shoe number 1: PPB\nShoe number 2: TBP\n", TWO_SHOES),
        ("Player wins!\nIt is a tie!\nThe Banker has won\nWinner: Player\n", "PTBP"),
        ("Player wins, It's a tie, Banker wins\nBanker, Player, Tie game\n", "PTB BPT"),
        ("game,outcome\nBaccarat,It was a draw.\nBaccarat,Player wins with 8 points\n", "TP"),
        ("PlayerValue,BankerValue\n15,12\n8,19\n9,9\n", "PBT"),
        ("Player,Banker\n15,12\n18,19\n20,10\n", "PBT"),
        (
            "winner,player,banker\n"
            + "".join(f"{'PB'[n % 2]},{n // 2 + 1},{(n + 1) // 2}\n" for n in range(8)),
            "PB" * 4,
        ),
        ("result,cards_left\nB,48\nP,44\nB,38\nT,48\nP,43\n", "BPB TP"),
        ("result,cards_left\nB,400\nP,396\nB,490\nT,386\nP,381\nB,37\nB,372\nP,368\n", "BPBTPBBP"),
    ],
)
def test_read_rightly(content, winners):
    found = read(content)
    assert (found.winners, found.faults, found.checked.rounds_with_cards) == (winners, [], 0)


@pytest.mark.parametrize(
    "heading",
    [
        "Shoe number 2",
        "Shoe No. 2 (table 3)",
        "Second shoe",
        "== Shoe two ==",
        "Table 3 shoe 2",
        "Sabot 2",
    ],
)
def test_a_heading_in_words_starts_a_shoe(heading):
    template = "{p[0]},{p[1]},{p[2]},{b[0]},{b[1]},{b[2]},{pt},{bt},{w}"
    found = read(f"{heading}\n" + rows(template, none="-", between=heading))
    assert (found.winners, found.hands, found.faults) == (TWO_SHOES, HANDS, [])
    for text in ("{0}\nP P B\n{0}\nT B P\n", "{0}\n1 P\n2 P\n3 B\n{0}\n1 T\n2 B\n3 P\n"):
        assert read(text.format(heading)).winners == TWO_SHOES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("03/01/2025\n03/02/2025\n", "no rounds found"),
        ("shoe,card\n1,9\n1,K\n1,K\n1,8\n1,2\n", "'shoe': 1\n  'card': 9, K"),
        (
            "bet_side,bet_amount,balance\nB,10,100\nP,10,90\n",
            "the winner, or a bet's side and whether it won",
        ),
        ("hand,result\n1,WIN\n2,LOSE\n", "(?s)WIN, LOSE.*a bet's side"),
        ("1: bet Banker, got Player\n2: bet Banker, got Tie\n", "some may be bets"),
        ("BPBP\nPBPP\nBPPB\nPPBB\n", "moved on by a round"),
        ("1 2 3 4 5 6 7 8 9 " * 20, "no rounds found"),
        (
            {"events": [{"raw": [9, 15, 13, 3, 0, 0, -1]}, {"raw": [6, 21, 26, 39, 0, 0, -1]}]},
            "(?s)9, 15.*or 1 to 13",
        ),
        ("9 15 13 39 44 21 3 26 50 1 17\n", "or 1 to 13"),
        ("One\nTwo words\nThree more\nFour\nB\n", "only 1 of 5 items"),
    ],
)
def test_refused_with_the_cause(content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_a_far_longer_list_beside_the_rounds_is_not_dropped():
    with pytest.raises(AdvisorError, match="3 rounds as objects, and 50 winners"):
        read({"history": "BPPTB" * 10, "rounds": ROUNDS})


@pytest.mark.parametrize("date", ["2026-03-05 00:00:00", "5-Mar", "Mar-05", "3/5/2026", "46086"])
def test_a_hand_that_became_a_date(date):
    found = read(f"player,banker\n9-K,K-8\n{date},K-7\n")
    (problem,) = found.problems
    assert problem.message.startswith(f"Player's hand {date!r} is a date")


def test_codes_may_hold_spaces():
    for text in ("result\nred dot\nno winner\nP\n", "red dot,no winner,P\n"):
        assert read(text, codes="Red dot=banker, no winner = tie").winners == "BTP"
    assert read("0,2,1", codes="0=banker 1=player 2=tie").winners == "BTP"


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_our_own_ledger_is_not_taken_for_shoes(baccarat, ending):
    baccarat("backtest", write("BPPTB"), "--strategy", "flat", "--ledger", f"l.{ending}", "--json")
    with pytest.raises(DataError, match="ledger of a backtest"):
        Read(f"l.{ending}")


@pytest.mark.parametrize(
    "content",
    [
        {"decksInShoe": 6, "rounds": ROUNDS},
        {"config": {"num_decks": 6}, "results": "BPP"},
        "winner,decks\nB,6\nP,6\n",
        "# six-deck shoe, cut at 1 deck\n# Decks: 6\nwinner\nB\n",
        "Casino night (6 decks)\nBPP\n",
    ],
)
def test_stated_decks_are_used_or_else_mentioned(content):
    assert read(content).shoes.table.decks == 6
    assert Read(read(content).shoes.write("out.csv")).shoes.table.decks == 6
    named = read(content, table="ez").checked
    note = (
        "shoes.txt says that the shoe has 6 decks, but the table has 8. "
        "To go by the file, use --decks 6."
    )
    assert (named.decks, named.notes) == (8, [note])


def test_a_backtest_mentions_other_decks_and_depth_is_no_count_of_them():
    result = advisor.run_backtest(write("winner,decks\nB,6\n"), ["flat"], decks=8)
    assert any("has 6 decks, but the table has 8" in str(note) for note in result.notes)
    assert read("Penetration: 7 decks\nwinner,note\nB,about 2 decks\n").shoes.table.decks == 8


@pytest.mark.parametrize(
    "content",
    [
        "winner,player_pair,banker_pair\nB,false,false\nP,true,false\nT,false,true\n",
        "winner,PP,BP\nB,,\nP,x,\nT,,x\n",
        "result,Pair\nB,No pair\nP,Player pair\nT,Banker\n",
        [{"winner": w, "isPlayerPair": w == "P", "banker": {"pair": w == "T"}} for w in "BPT"],
    ],
)
def test_pair_flags_settle_pair_bets(content):
    shoes = advisor.read_shoes(read(content).shoes.rounds, table="all")
    bets = [f"flat:bet={bet}_pair" for bet in ("player", "banker", "either")]
    result = advisor.run_backtest(shoes, bets, unit=10)
    assert [strategy.profit for strategy in result.strategies] == [110 - 20, 110 - 20, 2 * 50 - 10]
    with pytest.raises(AdvisorError, match="cannot be settled"):
        advisor.run_backtest(shoes, ["flat:bet=perfect_pair"])


def test_a_missing_flag_settles_nothing_and_cards_outrank_flags():
    with pytest.raises(AdvisorError, match="1 of 2 rounds"):
        advisor.run_backtest(write("winner,player_pair\nB,no\nP,\n"), ["flat:bet=player_pair"])
    found = read("player,banker,player_pair\n4 4,5 2,no\n9 K,K 8,no\n")
    assert found.faults == [("pair_mismatch", 2)]
    result = advisor.run_backtest(found.shoes, ["flat:bet=player_pair"], unit=10)
    assert result.strategies[0].profit == 100
