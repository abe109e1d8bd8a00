from contextlib import closing
from pathlib import Path

import pytest

from advisor import UsageError, load_table
from advisor.game.tracker import Tracker
from advisor.live.journals import JournalWriter
from advisor.live.play_screen import PlayScreen
from advisor.live.practice import Practice
from advisor.live.scorekeeper import Scorekeeper
from advisor.live.session import practice_keeper
from tests.live.helpers import STANDARD, adviser_of, in_textual, painted, shown
from tests.shoes import table_of

STRICT = table_of("[bets.banker]\nminimum = 25\n[bets.tie]\nneeds_main_bet = true\nmaximum = 50")


def play_screen(table=STANDARD, bankroll=1000_00, **settings):
    practice = Practice(Scorekeeper(Tracker(table)), 1, bankroll)
    return PlayScreen(practice, adviser_of(table, **settings))


def test_chips_are_added_taken_back_and_cleared():
    screen = play_screen()
    assert "Bankroll 944.00" in shown(screen, "t3bb2", ["right"], "  -")
    assert screen.practice.stakes == {"tie": 1_00, "banker": 50_00, "player": 5_00}
    assert "Bankroll 1,000.00" in shown(screen, "c")


def test_a_round_is_dealt_and_then_rebet_or_begun_anew():
    screen = play_screen()
    assert "REBET & DEAL" in shown(screen, "3bd")
    assert "Staked 25" in shown(screen, "r")
    assert "CLEAR" in shown(screen, "n")
    assert (screen.practice.rounds, screen.practice.totals.wagered) == (2, 50_00)


@pytest.mark.parametrize(
    ("pressed", "reason"),
    [
        ("t", "Tie needs a main bet"),
        ("3bttt", "Tie takes 1 to 50"),
        ("2bd", "Banker takes 25 to 10,000"),
        ("5bbb", "That takes 1,500, and you have 1,000"),
        ("3br", "There are chips on the table"),
    ],
)
def test_a_stake_the_table_would_not_take_is_refused_with_the_reason(pressed, reason):
    screen = play_screen(STRICT)
    assert reason in shown(screen, pressed)
    assert screen.practice.rounds == 0


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_the_advisor_can_be_hidden(size):
    screen = play_screen()
    assert "-14." in shown(screen, size=size)
    hidden = shown(screen, "a", size=size)
    assert [word for word in ("-14.", "cheapest", "6-and-7", "Unseen") if word in hidden] == []
    assert "Limits 1 to 20,000" in hidden


def test_the_focus_stays_in_view_on_a_long_table():
    screen = play_screen(load_table("all"))
    assert "Tie on 9" not in shown(screen)
    assert "▶Tie on 9" in shown(screen, ["right"] * list(screen.practice.table.bets).index("tie_9"))
    for width, height in ((0, 0), (20, 5), (60, 16), (120, 36), (300, 90)):
        assert shown(screen, "d", size=(width, height)).count("\n") == max(height - 1, 0)


def test_two_shoes_win_and_expect_what_a_backtest_of_the_seed_does(baccarat):
    screen = play_screen(bankroll=5000_00)
    shown(screen, "2bbd")
    while screen.practice.position.shoe_index < 2:
        screen.press("r")
    assert "new shoe" in shown(screen)
    options = ("--simulate", 2, "--seed", 1, "--strategy", "flat", "--bankroll", 5000, "--json")
    flat = baccarat("backtest", *options).json["strategies"][0]
    won, expected = flat["profit"], flat["expected_profit"]
    outcome = f"lost {-won:,.2f}" if won < 0 else f"won {won:,.2f}"
    assert f"{outcome} and were expected to lose {-expected:,.2f}" in screen.practice.summary()


def test_the_mouse_shows_limits_and_places_chips():
    screen = play_screen()

    async def script(app, pilot):
        def where(words):
            rows = painted(app).split("\n")
            return next((row.index(words), y) for y, row in enumerate(rows) if words in row)

        await pilot.hover(offset=where("Player Pair"))
        await pilot.pause()
        assert "Player Pair: limits 1 to 1,000" in painted(app)
        for words in ("(25)", "Player Pair", "Player Pair", "⏎ DEAL"):
            await pilot.click(offset=where(words))
        await pilot.press("q")

    in_textual(screen, script)
    assert (screen.practice.settled.stakes, screen.finished) == ({"player_pair": 50_00}, True)


def test_it_needs_a_terminal(baccarat):
    result = baccarat("play")
    assert (result.code, "needs a terminal" in result.err) == (2, True)


def test_rebet_and_double_lay_chips_without_dealing():
    screen = play_screen()
    assert "no stake to repeat" in shown(screen, "e")
    assert "q quit" in shown(screen, "3b1tde")
    assert (screen.practice.stakes, screen.practice.rounds) == ({"banker": 25_00, "tie": 1_00}, 1)
    shown(screen, "xcx")
    assert (screen.practice.stakes, screen.practice.rounds) == ({"banker": 50_00, "tie": 2_00}, 1)
    assert "Bet less" in shown(screen, "xxxxx")


def test_following_the_prompt_wins_what_a_backtest_does_and_the_journal_keeps_it(baccarat):
    with closing(JournalWriter(Path("practice.jsonl"))) as journal:
        practice = Practice(practice_keeper(STANDARD, journal), 1, 9000_00)
        screen = PlayScreen(practice, adviser_of(STANDARD, strategy="paroli", bankroll="9000"))
        assert "paroli: 10.00 on Banker (s stakes it)" in shown(screen)
        while practice.position.shoe_index < 1:
            screen.press("s")
            screen.press("d")
    options = ("--simulate", 1, "--seed", 1, "--strategy", "paroli", "--bankroll", 9000, "--json")
    paroli = baccarat("backtest", *options).json["strategies"][0]
    won, expected = paroli["profit"], paroli["expected_profit"]
    assert f"Profit {won:+,.2f}, expected {expected:+,.2f}" in shown(screen)
    (kept,) = baccarat("journals", "--json").json["journals"]
    assert (kept["practice"], kept["latest"], kept["profit"]) == (True, False, won)
    assert kept["expected_profit"] == pytest.approx(expected, abs=0.005)
    with closing(JournalWriter(Path("practice.jsonl"))) as journal, pytest.raises(UsageError):
        practice_keeper(STANDARD, journal)
