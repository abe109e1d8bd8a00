from pathlib import Path

import polars as pl
import pytest

import advisor
from advisor import reports
from tests.conftest import screen_lines


@pytest.fixture(scope="module")
def dealt():
    return advisor.simulate_shoes(12, seed=2).rounds


def saved(frame, path="shoes.csv"):
    frame.write_csv(path)
    return path


def test_the_command_prints_the_apis_json_and_writes_a_page(baccarat, dealt):
    file = saved(dealt)
    found = baccarat("patterns", file, "--after", "b-b-p-p-b", "--json").json
    result = advisor.run_patterns(file, after="BBPPB")
    assert found == result.to_json()
    assert found["fair"] is True
    assert {"name": "After BBPPB", "p_value": result.banker_after["BBPPB"].p_value} in found[
        "tests"
    ]
    assert result.summary["name"].to_list() == [test["name"] for test in found["tests"]]
    assert (
        result.counts.filter(name="Ties")["observed"].item() == found["winners"]["tie"]["observed"]
    )

    shown = baccarat("patterns", file)
    page = Path("patterns.html").read_text(encoding="utf-8")
    for text in (shown.out, page, repr(result), result._repr_html_()):
        assert "not proof of a fair game" in text
        assert "A small bias could hide here, with Banker winning" in text


def test_a_file_gives_what_its_shoes_do_when_simulated(baccarat, dealt):
    from_file = baccarat("patterns", saved(dealt), "--json").json
    simulated = baccarat("patterns", "--simulate", 12, "--seed", 2, "--json").json
    assert from_file | {"data": "", "seed": 2} == simulated | {"data": ""}


def test_an_odd_record_is_first_suspected_of_being_mistyped(baccarat):
    Path("odd.txt").write_text("BBBBBBPBBBTBBBBPBBBB" * 4)
    done = baccarat("patterns", "odd.txt", "--no-report")
    assert done.code == 0
    assert "Banker wins, ties aside: 68 of 76" in done.out
    assert "more often mistyped than rigged" in done.out


def test_a_score_card_without_ties_is_told_so(dealt):
    result = advisor.run_patterns(dealt.select("shoe", "winner").filter(pl.col("winner") != "tie"))
    assert not result.fair
    allowed = result.winners["tie"].allowed
    assert result.verdict.startswith(
        f"This record has no ties, where fair shoes would have {allowed}."
    )


@pytest.mark.parametrize("winners", ["B", "T", "BPB", "TBT"])
def test_the_shortest_records_claim_nothing(winners, tmp_path):
    result = advisor.run_patterns(pl.DataFrame({"winner": list(winners)}))
    assert result.fair
    assert "the record is too short to show one" in result.verdict
    assert "any size" in result.report(tmp_path / "page.html").read_text(encoding="utf-8")


def test_one_endless_streak_is_no_trouble():
    result = advisor.run_patterns(pl.DataFrame({"winner": ["banker"] * 20_000}))
    assert (result.fair, result.p_value, result.longest_streak.observed) == (False, 0, 20_000)


def test_faulty_rounds_get_two_ways_on(baccarat, dealt):
    # A tracker that loses Banker's third card.
    file = saved(dealt.with_columns(pl.col("banker").str.slice(0, 5)))
    refused = baccarat("patterns", file)
    assert refused.code != 0
    assert "--on-problem skip-round" in refused.err
    assert "--winners-only" in refused.err

    skipping = advisor.run_patterns(file, on_problem="skip-round")
    assert skipping.rounds + skipping.skipped_rounds == len(dealt)
    assert f"The {skipping.skipped_rounds} rounds skipped for errors may be" in skipping.verdict
    assert reports.patterns.SKIPPING_CAN_MISLEAD in skipping.notes

    winners = advisor.run_patterns(file, winners_only=True)
    assert (winners.fair, winners.cards) == (True, None)
    assert winners.after == advisor.run_patterns(dealt).after


def test_the_cards_of_shoes_run_together_are_not_judged(dealt):
    now_and_then = pl.when(pl.int_range(pl.len()) % 20 == 0).then(pl.col("player", "banker"))
    result = advisor.run_patterns(dealt.select(now_and_then, "winner"), on_problem="skip-round")
    assert (result.fair, result.cards) == (True, None)
    assert reports.patterns.JOINED_SHOES in result.notes


def test_shoes_entered_twice_are_pointed_out(dealt):
    twice = pl.concat([dealt, dealt.with_columns(pl.col("shoe") + 100)])
    assert reports.patterns.copies_counted(12) in advisor.run_patterns(twice).notes


def test_tens_without_their_rank_are_counted_together(dealt):
    hands = pl.col("player", "banker", "burn")
    whole = advisor.run_patterns(dealt).cards
    result = advisor.run_patterns(dealt.with_columns(hands.str.replace_all("[TJQK].", "0")))
    assert result.fair
    assert list(result.cards.ranks) == list("A234567890")
    tens = [whole.ranks[rank] for rank in "TJQK"]
    assert result.cards.ranks["0"].observed == sum(ten.observed for ten in tens)
    assert result.cards.ranks["0"].expected == pytest.approx(4 * tens[0].expected)
    low_pairs = result.cards.pairs["player"]
    hand = dealt["player"].str
    is_low_pair = (hand.slice(0, 1) == hand.slice(3, 1)) & hand.contains("^[A2-9]")
    assert low_pairs.observed == is_low_pair.sum()
    assert low_pairs.expected == pytest.approx(whole.pairs["player"].expected * 9 / 13, rel=0.05)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--after", "BTB"], "leave T out"),
        (["--after", "BB,PP"], "not one pattern"),
        (["--after", ""], "not one pattern"),
        (["--after", "B" * 31], "at most 30 letters"),
        (["--after", "B"] * 51, "at most 50 patterns"),
        (["--simulate", 400_001], "at most 400,000"),
    ],
)
def test_refusals(baccarat, arguments, words):
    done = baccarat("patterns", "--simulate", 1, *arguments)
    assert done.code == 2
    assert words in done.err


def test_json_survives_counts_at_the_ends_of_their_ranges(baccarat):
    file = saved(pl.DataFrame({"shoe": 1, "winner": ["banker"] * 60}))
    done = baccarat("patterns", file, "--json")
    assert (done.code, done.json["fair"]) == (0, False)
    assert "NaN" not in done.out


@pytest.mark.parametrize(
    "arguments",
    [
        "fair.csv",
        "fair.csv --after BBB --after BPBPBPBPBPBPBPBPBPBP --after PP",
        "biased.csv",
        "twice.csv --after BBB",
        "faulty.csv --winners-only --after BBB",
        "faulty.csv --on-problem skip-round --after BBB",
        "faulty.csv --on-problem skip-round" + "".join(f" --after P{'B' * n}" for n in range(20)),
    ],
)
def test_the_default_is_one_screen_without_statistics(baccarat, dealt, arguments):
    saved(dealt, "fair.csv")
    saved(dealt.select("shoe", "winner").filter(pl.col("winner") != "player"), "biased.csv")
    saved(pl.concat([dealt, dealt.with_columns(pl.col("shoe") + 100)]), "twice.csv")
    saved(dealt.with_columns(pl.col("banker").str.slice(0, 5)), "faulty.csv")
    shown = baccarat("patterns", *arguments.split(), "--no-report").out
    assert 5 < screen_lines(shown) <= 22  # the page's name would share the last line
    assert "p-value" not in shown


def test_faults_come_first_and_add_up(baccarat, dealt):
    row = pl.int_range(pl.len())
    wrong_winner = pl.col("winner").replace({"banker": "player", "player": "tie", "tie": "banker"})
    faulty = dealt.filter(pl.col("round") <= 60).with_columns(
        player=pl.when(row.is_in([5, 100, 200])).then(pl.lit("9 K 2")).otherwise("player"),
        winner=pl.when(row.is_in([7, 300])).then(wrong_winner).otherwise("winner"),
    )
    file, faults = saved(faulty), "5 rounds: 3 against the drawing rules; 2 with a winner that"
    assert faults in baccarat("patterns", file).err.splitlines()[0]
    for way_on in (["--winners-only"], ["--on-problem", "skip-round"]):
        shown = baccarat("patterns", file, *way_on).out
        for text in (shown, Path("patterns.html").read_text(encoding="utf-8")):
            assert text.index(faults) < text.index("sign of bias")
            assert text.count(faults) == 1


def test_each_pattern_asked_for_gets_a_sentence(baccarat):
    Path("card.txt").write_text("BBBPTPBP" * 20)
    asked = [word for pattern in ("BBB", "B", "PPPP") for word in ("--after", pattern)]
    shown = baccarat("patterns", "card.txt", *asked).out
    for text in (shown, Path("patterns.html").read_text(encoding="utf-8")):
        assert "After BBB, Banker won 0 and Player 20: more than chance explains" in text
        assert "After B, Banker won 40 and Player 40: no more than chance." in text
        assert "PPPP never occurred" in text


def test_patterns_that_overflow_the_screen_go_to_the_details_least_unusual_first(baccarat):
    Path("card.txt").write_text("BBBPTPBP" * 20)
    patterns = [*("PPP" + "B" * length for length in range(25)), "BBB"]
    command = "patterns", "card.txt", *(f"--after={pattern}" for pattern in patterns)
    brief, full = baccarat(*command).out, baccarat(*command, "--details").out
    assert screen_lines(brief) <= 22
    assert "After BBB, Banker won 0 and Player 20" in brief
    assert f"the details have {25 - brief.count('never occurred')} more." in brief
    for text in (full, Path("patterns.html").read_text(encoding="utf-8")):
        assert text.count("never occurred") == 25


def test_a_reshuffled_game_is_set_against_full_shoes():
    result = advisor.run_patterns(simulate=300, seed=1, shuffle="round", decks=1)
    assert (result.fair, result.shuffle, result.repeats) == (True, "round", ())
    # In one deck, three of the other 51 cards pair the first.
    assert result.cards.pairs["player"].expected == pytest.approx(300 * 80 * 3 / 51)
    assert "Ranks, shoe by shoe" not in result.summary["name"]


def test_cards_that_do_not_run_down_are_tested_as_reshuffled():
    rounds = advisor.simulate_shoes(100, seed=1, shuffle="round").rounds.filter(
        pl.col("round") < 35
    )
    ranks = rounds.with_columns(pl.col("player", "banker").str.replace_all("[cdhs]", ""))
    told, found = advisor.run_patterns(ranks, shuffle="round"), advisor.run_patterns(ranks)
    assert found.notes == (reports.patterns.SEEMS_RESHUFFLED,)
    assert found.to_json() | {"notes": []} == told.to_json()
    assert found.fair
    assert "do not run down" in repr(found)
