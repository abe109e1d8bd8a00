import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import advisor
from advisor.cli.program import COMMANDS, program
from tests.conftest import PROGRAM, screen_lines

SOUND = {
    "odds": "--bankroll 100 --rebate-on lost --rebate 1",
    "backtest": "--simulate 1 --strategy flat --json",
    "sweep": "--simulate 1 --strategy flat --vary unit=1,2 --json",
    "study": "player_pair --shoes 1 --json",
    "simulate": "--shoes 1 -o s.csv",
    "check": "in.csv",
    "convert": "in.csv -o s.csv",
    "shoe": "in.csv --json",
    "tables": "",
    "live": "--plain",
}
# Any text is fit for these, or some of the numbers below are.
MAY_PASS = {"--min-ev", "--trigger", "--sheet", "--record", "--worth"}


def options_of(command):
    parameters = typer.main.get_command(program()).commands[command].params
    return [
        parameter.opts[-1]
        for parameter in parameters
        if parameter.opts[0][0] == "-" and not parameter.is_flag
    ]


@pytest.mark.parametrize("command", SOUND)
def test_nonsense_in_every_option_gets_one_message(baccarat, command, monkeypatch):
    Path("in.csv").write_text("shoe,round,player,banker\n1,1,9 K,K 8\n")
    with Path(os.devnull).open() as nothing:
        monkeypatch.setattr(sys, "stdin", nothing)
        assert baccarat(command, *SOUND[command].split()).code == 0
        # --record goes last, because it makes files of these values.
        options = sorted(options_of(command), key=lambda option: option == "--record")
        for option in (option for option in options if option != "--scheduler"):
            for value in ("nan", "-1", "1e999", "9" * 40, "", "\x1b[2J", "no/such/place.csv"):
                done = baccarat(command, *SOUND[command].split(), f"{option}={value}")
                if option in MAY_PASS or (option in ("--seen", "--next") and not value):
                    assert done.code in (0, 2), (option, value)
                else:
                    assert (done.code, done.out) == (2, ""), (option, value)
                    assert done.err.strip() and "\x1b[2J" not in done.err, (option, value)


@pytest.mark.parametrize("command", COMMANDS)
def test_help(baccarat, command):
    done = baccarat(command, "--help")
    assert done.code == 0
    assert f"For example: baccarat {command}" in done.out
    assert not re.search(r"<[a-z]|<=|`--", done.out)
    assert max(map(len, done.out.splitlines())) <= 100


def test_odds_json_has_the_fixed_keys(baccarat):
    odds = baccarat("odds", "--seen", "K,k 10 0 1 0D", "--min-ev", -0.0125, "--json").json
    assert list(odds) == ["unseen", "probabilities", "bets", "alerts"]
    assert list(odds["bets"]["tie"]) == ["ev", "ev_exact", "win_probability", "variance"]
    assert (odds["unseen"], odds["alerts"]) == (410, ["banker", "player"])


def test_odds_in_words(baccarat):
    assert "No bet. The cheapest, Banker, costs 1.06%" in baccarat("odds").out
    rich = baccarat("odds", "--remaining", "K=6", "--bankroll", 100).out
    assert "TIE IS POSITIVE: +800.00% at 8:1" in rich
    assert "expected profit +550.00" in rich  # half the bankroll, on a certain 11:1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--seen", "K " * 33], "All 32 cards of rank K"),
        (["--seen", "K X"], "'X' is not a card"),
        (["--remaining", "K=5"], "a round needs 6"),
        (["--table", "macao"], "Did you mean 'macau'?"),
        (["--table", "macau", "--pays", "lucky6=12"], "--pays lucky6: this bet has 2 payouts"),
        (["--rebate", "1"], "--rebate-on"),
    ],
)
def test_odds_refusals(baccarat, words, message):
    done = baccarat("odds", *words)
    assert done.code == 2
    assert message in done.err


def test_tables(baccarat):
    assert len(baccarat("tables", "--json").json["tables"]) == 9
    shown = baccarat("tables", "ez", "--details").out
    assert "Banker wins, Banker has 7, Banker holds 3 cards: pays 40:1" in shown
    assert "7.6113%" in shown


def test_demo(baccarat):
    done = baccarat("demo")
    assert "TIE IS POSITIVE" in done.out
    assert "simulated shoe was chosen" in done.out
    first, second = done.out.split("\n2. ")
    assert max(screen_lines(first), screen_lines(second + done.err)) <= 23
    assert "positive-ev is best" in second and "8 times in a row" in second
    assert Path("demo.html").stat().st_size > 4_000_000


def test_open_hands_the_page_to_the_browser(baccarat, monkeypatch):
    asked = []
    monkeypatch.setattr("webbrowser.open", lambda address: asked.append(address) or True)
    baccarat("backtest", "--simulate", 1, "--strategy", "flat", "--open")
    assert asked == [Path("backtest.html").resolve().as_uri()]


def test_json_writes_no_page(baccarat):
    baccarat("backtest", "--simulate", 1, "--strategy", "flat", "--json")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "words", ["tables all", "odds --json", "--help", "backtest --simulate 1 --strategy flat"]
)
def test_closed_pipe(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*PROGRAM, *words.split()], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
    assert (tmp_path / "backtest.html").exists() == words.startswith("backtest")


@pytest.mark.parametrize(
    "words", ["strategies --details", "odds --help", "study tie --shoes 9 --no-report --details"]
)
def test_ascii_locale(baccarat, baccarat_process, words):
    plain = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "ascii",
    }
    done = baccarat_process(*words.split(), env=os.environ | plain)
    assert (done.code, done.err) == (0, "")
    assert done.out.count("?") == baccarat(*words.split()).out.count("?")  # none is a lost sign


def test_help_and_odds_import_only_what_they_need():
    def imported(*words):
        command = [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], *words]
        lines = subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stderr.splitlines()
        return {line.split("|")[-1].strip() for line in lines}

    assert not imported("--help") & {"numpy", "pydantic", "polars"}
    assert not imported("odds") & {"numba", "polars", "textual", "plotly", "scipy.optimize"}


def test_public_api():
    """Adding a name here is a promise to keep it."""
    names = """AdvisorError Card DataError Estimate ImpossibleCardError InvalidCardError LastBet
    Price Prices Shoe Shoes Table UsageError View explain_strategy load_table price price_batch
    price_rounds read_shoes run_audit run_backtest run_patterns run_rebate run_study run_sweep
    simulate_shoes"""
    assert advisor.__all__ == names.split()
    assert all(callable(getattr(advisor, name)) for name in advisor.__all__)


def test_changed_terms_show_in_the_heading(baccarat):
    done = baccarat("odds", "--commission", 0.05, "--pays", "tie=9", "--pays", "player=1")
    assert done.out.startswith("Table standard, tie 9:1, commission 0.05%: 8 decks")
    assert "in percent" in done.err


def test_the_shell_is_offered_strategies_and_tables(baccarat_process):
    def offered(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        asked = os.environ | words | {"_BACCARAT_COMPLETE": "complete_bash"}
        return baccarat_process(env=asked).out.split()

    assert "martingale" in offered("baccarat backtest --strategy mar")
    assert offered("baccarat odds --table e") == ["egalite", "ez"]
