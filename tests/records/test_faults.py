from itertools import product

import numpy as np
import pytest

from advisor.errors import DataError
from advisor.game.cards import CODE_OF, NO_CARD, Card
from advisor.records.playable import playable
from advisor.records.schema import judge
from tests import oracle
from tests.conftest import screen_lines
from tests.records.samples import OWN, read, write

HEADER = "shoe,round,player,banker,winner\n"


@pytest.mark.parametrize(
    ("row", "kind", "message"),
    [
        ("9 K 2,K 3,banker", "drawing_rule", "a natural 9 ends the round, but Player drew"),
        ("2 3,K 7,banker", "drawing_rule", "Player must draw on 5"),
        ("K 6 A,K 6,player", "drawing_rule", "Player must stand on 6"),
        ("2 3 8,K 3 4,banker", "drawing_rule", "Banker must stand on 3 against a third card of 8"),
        ("K 7,K 5,player", "drawing_rule", "Banker must draw on 5 when Player stands"),
        ("2 3 K 4,K 7,player", "drawing_rule", "Player has 4 cards"),
        ("9 K,8,player", "drawing_rule", "Banker has 1 card"),
        ("9 K,K 8,banker", "winner_mismatch", "Player 9 against Banker 8 makes it player"),
        ("9 K,K Z,player", "bad_card", "Banker's hand 'K Z'"),
        ("2 3 K 4,K Z,player", "bad_card", "Banker's hand 'K Z'"),
        (",,", "no_result", "no winner is given"),
        (",,void", "no_result", "'void' is no winner"),
    ],
)
def test_each_fault_has_its_place_and_cause(baccarat, row, kind, message):
    result = baccarat("check", write(f"{OWN}2,4,{row}\n"), "--json")
    (problem,) = result.json["problems"]
    assert message in problem.pop("message")
    place = {"file": "shoes.txt", "line": 8, "shoe": "2", "round": 4}
    assert (result.code, problem) == (1, {**place, "severity": "error", "kind": kind})


def test_counts_are_as_recorded(baccarat):
    found = baccarat("check", write(OWN + "2,4,9 K,K 8,tie\n2,5,,,banker\n"), "--json").json
    counts = {"shoes": 2, "rounds": 8, "banker": 3, "player": 3, "tie": 2, "rounds_with_cards": 7}
    assert counts.items() <= found.items()


def test_legal_rounds_are_those_the_oracle_would_deal():
    ranks, rounds, expected = range(1, 11), [], []
    for first, second, *thirds in product(ranks, ranks, [None, *ranks], [None, *ranks]):
        hands = [
            [(rank, 0) for rank in (start, 13, third) if rank]
            for start, third in zip((first, second), thirds, strict=True)
        ]
        dealt = [hand[at] for at in range(3) for hand in hands if at < len(hand)]
        expected.append(list(oracle.play([*dealt, (5, 1), (5, 1)])) == hands)
        rounds.append([([CODE_OF[Card(*c)] for c in hand] + [NO_CARD])[:3] for hand in hands])
    assert judge(np.array(rounds, np.uint8).reshape(-1, 6)).legal.tolist() == expected


def test_totals_that_contradict_the_cards():
    found = read("player,banker,player_total,banker_total\n9 K,K 8,19,8\n9 K,K 8,9,7\n")
    assert found.faults == [("total_mismatch", 3)]


@pytest.mark.parametrize(
    ("hands", "line", "what"),
    [
        (["9h K,Q 8", "9h 0,J 7"], 3, "9h cards"),
        (["9 K,9 Q", "9 J,9 T", "9 K,8 Q", "9 K,8 Q"], 4, "cards of rank 9"),
        (["0 0 0,0 0 0"] * 2 + ["0 0 0,0 0 K"], 4, "ten-value cards"),
    ],
)
def test_an_overfull_shoe_is_one_fault_at_the_card_too_many(hands, line, what):
    text = HEADER + "".join(f"1,{at},{hand},\n" for at, hand in enumerate(hands, start=1))
    found = read(text, decks="1")
    assert found.faults == [("too_many_cards", line)]
    assert what in found.problems[0].message
    assert read(text, decks="2").faults == []


def test_a_shown_burn_card_counts_towards_the_shoe():
    found = read("player,banker,burn\n9h K,Q 8,9h\n", decks="1")
    assert found.faults == [("too_many_cards", 2)]


def test_warnings_stop_nothing(baccarat):
    text = "shoe,round,winner\n1,1,B\n1,2,P\n1,2,P\n1,5,T\n"
    assert read(text).faults == [("duplicate", 4), ("missing_round", 5)]
    assert baccarat("check", write(text)).code == 0
    assert len(playable(read(text).checked, "fail").rounds) == 4


def test_a_copied_shoe_is_a_duplicate_and_a_reordered_one_is_not():
    assert read(
        "\n".join(5 * letters for letters in ("BPBPTBBPPB", "BPPBBTPBPB", "BPBPTBBPPB"))
    ).faults == [("duplicate", 3)]


def test_thousands_of_faults_fit_a_screen(baccarat):
    faults = ["2 3,K 7,banker", "9 K 2,K 3,banker", "9 K,K 8,tie", "9 K,K Z,tie", ",,"]
    rows = [f"{at // 5},{at % 5 + 1},{faults[at % 5]}\n" for at in range(3000)]
    name = write(HEADER + "".join(rows))
    out = baccarat("check", name).out
    assert screen_lines(out) <= 23
    assert out.splitlines()[1].startswith("3,000 errors in 3,000 rounds")
    assert "600 where Player stood but should draw" in out
    assert baccarat("check", name, "--all").out.count("  line ") == 3000


def test_check_shows_the_first_rounds_as_read_with_their_stakes(baccarat):
    text = "punto,banco,bet,stake\n9 K,K 8,B,25\n" + "4 4,K 9,,\n" * 7
    rows = [line.split() for line in baccarat("check", write(text)).out.splitlines()]
    assert ["1", "1", "9", "K", "K", "8", "player", "25.00", "on", "banker"] in rows
    assert ["1", "5", "4", "4", "K", "9", "banker"] in rows
    late = baccarat("check", write(text.replace("B,25", ",") + "K 9,9 K,T,5\n"), "--json").json
    assert [played["round"] for played in late["first_rounds"]] == [1, 2, 3, 4, 9]
    assert late["first_rounds"][-1]["stakes"] == [{"bettor": "", "bet": "tie", "stake": 5}]


@pytest.mark.parametrize("command", [["check"], ["convert", "-o", "out.csv"]])
def test_many_files_with_long_names_and_many_kinds_of_fault_fit_a_screen(baccarat, command):
    rows = ["2 3,K 7,B", "9 K 2,K 3,B", "K 7,K 5,P", "9 K,K 8,T", "9 K,K Z,T", ",,", "9 K,8,P"]
    names = [
        write(
            f"shoe,player,banker,winner,name,bet,stake,{'x' * at}\n"
            + "".join(f"{'s' * 90},{row},{'n' * 90},B,{at}\n" for row in rows),
            f"{'long' * 20}{at}.csv",
        )
        for at in range(1, 7)
    ]
    done = baccarat(*command, *names)
    assert screen_lines(done.out + done.err) <= 23
    counts = [int(line.split()[0]) for line in done.out.split("\n\n")[0].splitlines()[2:]]
    assert counts[0] == sum(counts[1:]) > 40


def test_another_job_names_the_faults_first_in_figures_that_add_up():
    text = OWN + "2,4,2 3,K 7,tie\n2,5,2 3,K 7,banker\n2,6,9 K,K 8,tie\n"
    words = "errors in 3 rounds: 2 against the drawing rules; 1 with a winner that"
    with pytest.raises(DataError, match=f"^There are {words}"):
        playable(read(text).checked, "fail")


def test_text_from_a_file_cannot_steer_the_terminal(baccarat):
    result = baccarat("check", write("shoe,winner,\x1b[2J\n\x1b[31m,B,1\n\x1b[31m,\x1b]0;x,2\n"))
    assert "without a readable result" in result.out
    assert "\x1b" not in result.out + result.err


FAULTY = OWN.replace("2 3 K,2 2,player", "2 3,2 2,player")


def test_faulty_data_is_refused_by_default():
    with pytest.raises(DataError, match=r"line 3, shoe 1, round 2: .*on_problem=.skip-round"):
        playable(read(FAULTY).checked, "fail")


def test_skipping_a_round_keeps_the_places_of_the_rest():
    found = playable(read(FAULTY).checked, "skip-round")
    assert found.rounds.number.tolist() == [1, 3, 1, 2, 3]
    assert (found.skipped_rounds, found.skipped_shoes) == (1, 0)
    assert found.notes == ("Skipped 1 round: 1 against the drawing rules.",)


def test_skipping_a_shoe():
    found = playable(read(FAULTY).checked, "skip-shoe")
    assert (found.shoe_names, found.rounds.shoe.tolist()) == (("2",), [0, 0, 0])
    assert (found.skipped_rounds, found.skipped_shoes) == (3, 1)
    with pytest.raises(DataError, match="Every round was skipped"):
        playable(read(FAULTY, shoe_per="file").checked, "skip-shoe")


def test_a_burn_before_a_skipped_round_is_still_seen():
    text = "player,banker,burn\n2 3,2 2,Kh\n9 K,K 8,\n"
    rounds = playable(read(text).checked, "skip-round").rounds
    assert rounds.shown_before.tolist() == [0]
    assert rounds.shown_card.tolist() == [CODE_OF[Card.parse("Kh")]]


def test_nothing_after_a_card_too_many_is_played():
    text = "player,banker\n9h K,Q 8\n9h K,Q 8\n4 4,5 2\n"
    assert len(playable(read(text, decks="1").checked, "skip-round").rounds) == 1
