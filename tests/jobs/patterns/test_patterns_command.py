from pathlib import Path

import polars as pl
import pytest

import advisor
from advisor import reports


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
        assert "could have missed" in text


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
    assert result.verdict == reports.patterns.only_ties_missing(result.winners["tie"])


@pytest.mark.parametrize("winners", ["B", "T", "BPB", "TBT"])
def test_the_shortest_records_claim_nothing(winners, tmp_path):
    result = advisor.run_patterns(pl.DataFrame({"winner": list(winners)}))
    assert result.fair
    assert result.verdict == reports.patterns.too_short_to_judge()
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
    assert reports.patterns.rounds_were_skipped() in skipping.notes

    winners = advisor.run_patterns(file, winners_only=True)
    assert (winners.fair, winners.cards) == (True, None)
    assert winners.after == advisor.run_patterns(dealt).after


def test_the_cards_of_shoes_run_together_are_not_judged(dealt):
    now_and_then = pl.when(pl.int_range(pl.len()) % 20 == 0).then(pl.col("player", "banker"))
    result = advisor.run_patterns(dealt.select(now_and_then, "winner"), on_problem="skip-round")
    assert (result.fair, result.cards) == (True, None)
    assert reports.patterns.joined_shoes_without_cards() in result.notes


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
