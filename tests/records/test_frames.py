"""`read_shoes` as an analyst calls it."""

import polars as pl
import pytest

import advisor
from advisor.jobs.shoe_files import run_check
from tests.records.samples import OWN, write


def test_rounds_round_trip_through_a_frame():
    dealt = advisor.simulate_shoes(3, seed=1).rounds
    assert advisor.read_shoes(dealt).rounds.equals(dealt.cast({"shoe": pl.String}))
    text = (
        "shoe,player,banker,bet,stake,balance\n=a,9 K,K 8,B,2.5,7\n=a,=Z 2,2 2,,,7\nb,2 3,K 7,T,1,6"
    )
    first = advisor.read_shoes(write(text))
    again = advisor.read_shoes(first.rounds.lazy())
    assert again.rounds.equals(first.rounds)
    assert again.stakes.rows() == [("=a", 1, "", "banker", 2.5), ("b", 1, "", "tie", 1)]
    assert (
        [problem.kind for problem in again.problems]
        == [problem.kind for problem in first.problems]
        != []
    )


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Shoe": [1, 1, 2], "Result": ["B", "P", "T"]}, {}),
        ({"shoe": [b"\xff", b"\xff", b"a"], "winner": ["B", "P", "T"]}, {}),
        ({"results": ["BP", "T"]}, {}),
        ({"results": [["B", "P"], ["T"]]}, {}),
        ({"column_1": ["B", "T"], "column_2": ["P", None]}, {"shoe_per": "line"}),
        (
            {"s": [1, 1, 2], "y": [1, 0, 2]},
            {"column": {"winner": "y", "shoe": 1}, "codes": {0: "player", 1: "banker", 2: "tie"}},
        ),
        (
            {
                "shoe": [1, 1, 2],
                "player": [[1, 7], [9, 13], [4, 4]],
                "banker": [[4, 5], [10, 8], [8, 12]],
            },
            {},
        ),
        ({"shoe": [2, 1, 1], "winner": ["T", "P", "B"]}, {"order": "newest_first"}),
    ],
)
def test_a_frame_may_have_any_layout(columns, options):
    rounds = advisor.read_shoes(pl.DataFrame(columns), **options).rounds
    assert rounds.select("round", "winner").rows() == [(1, "banker"), (2, "player"), (1, "tie")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": {"winer": "x"}}, "column: .* Did you mean 'winner'"),
        ({"column": {"winner": "x"}}, 'column={"winner": "x"}: there is no such column'),
        ({"codes": {0: "nobody"}}, "codes: cannot use '0=nobody'"),
        ({"order": "backwards"}, "order: 'backwards'"),
        ({"shoe_per": 3}, "shoe_per: '3'"),
        ({"first_hand": "dealer"}, "first_hand: 'dealer'"),
        ({"decimal": "x"}, "decimal: 'x'"),
    ],
)
def test_keywords_are_checked_and_named_as_keywords(options, message):
    with pytest.raises(advisor.UsageError, match=message):
        advisor.read_shoes(write(OWN), **options)


@pytest.mark.parametrize(
    "given",
    [
        *([], 7, None, b"x", "a\0b", "x" * 5000),
        [pl.DataFrame({"winner": ["B"]})],
        pl.DataFrame(),
        pl.LazyFrame({"winner": ["B"]}).select("missing"),
    ],
    ids=lambda given: type(given).__name__,
)
def test_what_is_no_source_of_shoes(given):
    with pytest.raises(advisor.AdvisorError):
        advisor.read_shoes(given)


def test_problems_and_notes_are_typed(baccarat):
    shoes = advisor.read_shoes(write("player,banker,mood\n9 K,K 8,ok\n2 3,K 7,ok\n"))
    (problem,) = shoes.problems
    assert (problem.line, problem.round, problem.kind) == (3, 2, "drawing_rule")
    assert problem == shoes.problems[-1]
    assert problem.message == "Player 2 3, Banker K 7: Player must draw on 5."
    assert "A row a round: player, banker. Not used: 'mood'." in shoes.read_as["shoes.txt"]
    assert run_check("shoes.txt").to_json() == baccarat("check", "shoes.txt", "--json").json


@pytest.mark.parametrize("value", [7.5, object(), [[]], b"\xff"], ids=lambda v: type(v).__name__)
@pytest.mark.parametrize("option", ["column", "codes", "burn", "order", "encoding", "on_problem"])
def test_a_wrong_option_is_an_advisor_error(option, value):
    with pytest.raises(advisor.AdvisorError):
        advisor.read_shoes(write("winner\nB\n"), **{option: value})


def test_the_advice_for_a_pandas_frame_works_without_pyarrow():
    class DataFrame:
        def to_csv(self, index):
            return ",winner\n0,B\n" if index else "winner\nB\n"

    with pytest.raises(advisor.UsageError) as raised:
        advisor.read_shoes(DataFrame())
    advice = str(raised.value).split(" use ")[1].removesuffix(".")
    frame = eval(advice, {"polars": pl, "frame": DataFrame()})
    assert advisor.read_shoes(frame).rounds["winner"].to_list() == ["banker"]
