"""Each system of the library against a Python strategy that was written apart from it."""

import tomllib
from pathlib import Path

import pytest

import advisor
from advisor.strategy.document import library_files
from tests.strategy import by_hand

NAMES = list(library_files())
STAKES = ("shoe", "round", "bet", "stake", "profit", "bankroll")


@pytest.fixture(scope="module")
def ledgers():
    """Enough shoes for the compiled ledger, in trips that carry a stake from shoe to shoe."""
    functions = [getattr(by_hand, n.replace("31", "thirty_one").replace("-", "_")) for n in NAMES]
    shoes = advisor.simulate_shoes(90, seed=16)
    played = advisor.run_backtest(
        shoes, [*NAMES, *functions], unit=7, bankroll=10**6, trip_shoes=30, workers=1, ledger=None
    )
    by_name = played.ledger.partition_by("strategy", as_dict=True)
    return {
        name: [by_name[spec,].select(STAKES) for spec in (name, function.__name__)]
        for name, function in zip(NAMES, functions, strict=True)
    }


@pytest.mark.parametrize("name", NAMES)
def test_equals_python_stake_for_stake(ledgers, name):
    of_file, of_python = ledgers[name]
    assert len(of_file) > 500
    assert of_file.equals(of_python)


def test_31_by_its_published_figures(bets):
    def gain(results):
        stakes = [float(placed[1:]) for placed in bets("31", results).split()]
        return sum(s if won == "B" else -s for s, won in zip(stakes, results, strict=True))

    assert [gain("P" * losses + "BB") for losses in range(9)] == [3, 2, 1, 3, 1, 5, 1, 9, 1]
    assert gain("P" * 9) == -31


def test_guetting_makes_282_in_twenty_wins(bets):
    assert sum(float(placed[1:]) for placed in bets("guetting", "B" * 20).split()) == 282
    assert bets("guetting", "B" * 10 + "BPPPP").endswith("B12 B12 B12 B3 B2")


def test_listed_copied_and_said_back(baccarat):
    listed = baccarat("strategies", "--json").json["strategies"]
    assert {"reverse-labouchere", "hollandish", "whittaker", *NAMES} <= listed.keys()
    for name in NAMES:
        copied = baccarat("strategies", name, "--copy", f"{name}.toml", "--json")
        assert Path(f"{name}.toml").read_text() == Path(listed[name]["file"]).read_text()
        assert copied.json == baccarat("strategies", f"{name}.toml", "--json").json
        assert copied.json["pick"] and not copied.json["notes"]
    again = baccarat("strategies", "31", "--copy", "guetting.toml")
    assert (again.code, "Guetting" in Path("guetting.toml").read_text()) == (2, True)


@pytest.mark.parametrize(
    "spec",
    [
        "labouchere:list=2-3,bet=chop",
        "hollandish",
        "1-2-4:after=BB-P/PP-B,stop_win=2.5,restart=true,tie=false",
        "pattern-table:size=guetting,ladder.2=5",
    ],
)
def test_a_copied_spec_plays_the_same(baccarat, bets, spec):
    assert baccarat("strategies", spec, "--copy", "copy.toml").code == 0
    shoes = "BBPPBPBPPBBTPPPBBBB PPBBPBPPPTBB"
    assert bets("copy.toml", shoes) == bets(spec, shoes) != ""


def test_a_copy_has_numbers_as_numbers_and_text_as_text(baccarat):
    spec = 'flat:name=2.5,description=a "b" \\ c,stop_win=2.5,restart=true,wait_for_losses=2'
    assert baccarat("strategies", spec, "--copy", "copy.toml").code == 0
    assert tomllib.loads(Path("copy.toml").read_text(encoding="utf-8")) == {
        "format": 1,
        "name": "2.5",
        "description": 'a "b" \\ c',
        "pick": {"wait_for_losses": 2, "side": "banker"},
        "shoe": {"stop_win": 2.5, "restart": True},
    }
    assert advisor.explain_strategy("copy.toml").pick
