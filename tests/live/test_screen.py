import re
import signal
import sys
from pathlib import Path

import pytest
from textual import events
from textual._xterm_parser import XTermParser

from advisor import Shoe, load_table
from advisor.game.cards import CARDS
from advisor.live import keys
from advisor.live.panels import _tie_chart
from advisor.records.dealer import deal
from benchmarks.screen import terminal
from tests.live.helpers import (
    ONE_DECK,
    STANDARD,
    TO_A_POSITIVE_TIE,
    dealt_rounds,
    in_textual,
    key_event,
    live_screen,
    painted,
    shown,
)
from tests.shoes import table_of

ENTER = ["enter"]
needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")


def test_no_key_has_two_meanings():
    live = [*keys.CARD_KEYS, *"shdc", *(key for command in keys.LIVE for key in command.keys)]
    play = [key for command in keys.PLAY for key in command.keys]
    assert (len(set(live)), len(set(play))) == (len(live), len(play))


@pytest.mark.parametrize(
    ("pressed", "seen", "words"),
    [
        (["9"], "9", "▶ BANKER"),
        (["900"], "9 0 0", "Now: Banker 0%"),
        (["9hk0d8"], "9h K Td 8", "Round 1: Player wins 9 to 8"),
        (["*01.-+"], "0 A", "3% dealt"),
        (["*-9"], "9", "Provisional"),
        (["/9-"], "", "Took back 9"),
        (["9008n"], "", "Shoe 2"),
        (["g23", ENTER], "", "Round 23"),
        (["9008f"], "9 0 0 8", "1 9 0       0 8      P 9–8"),
        (["9008f1.4*9", ENTER], "9 0 0 9", "Tie on 9"),
        (["9008f1=2 2 3 2 k", ENTER], "2 2 3 2 K", "Player wins 5 to 4"),
        (["9008f7.1=2", ENTER], "9 0 0 8", "no round 7"),
        (["9f1", ["escape"], "2"], "9 2", "▶ PLAYER 9"),
        (["o8090", ENTER], "8 0 9 0", "Who won?"),
        (["o8090", ENTER, "2"], "8 0 9 0", "Round 1: Banker wins"),
        (["o000000", ENTER], "0 0 0 0 0 0", "Round 1: Tie"),
        (["z"], "", "'z' is no card"),
        (["k" * 33], "K " * 32, "All 32 cards of rank K"),
    ],
)
def test_keys(pressed, seen, words):
    screen = live_screen()
    assert words in shown(screen, *pressed)
    assert screen.keeper.position.shoe == Shoe(8).without(seen)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_a_positive_tie_is_said_in_words_and_rings_once(size):
    screen = live_screen(ONE_DECK, strategy="flat", bell=True)
    text = shown(screen, TO_A_POSITIVE_TIE, size=size)
    assert screen.rings
    parts = ["TIE IS POSITIVE", "Kelly on", "bet; 6-and-7 rule agrees", "history only", "flat"]
    assert [part for part in [*parts, "Cockroach pig", "^c quit"] if part not in text] == []
    assert shown(screen, size=size) == text
    assert not screen.rings
    assert "POSITIVE" not in shown(screen, "0", size=size)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_nothing_moves_when_a_stake_is_entered(size):
    screen = live_screen(strategy="flat")
    before = shown(screen, "9kk8", size=size).split("\n")
    after = shown(screen, "v", size=size).split("\n")
    changed = [row.split()[0] for row, was in zip(after, before, strict=True) if row != was]
    assert changed == ["You:", "Round"]
    assert not any("6-and-7" in row for row in after)


@pytest.mark.parametrize("seed", range(4))
def test_the_banner_says_first_that_the_shoe_should_be_over_when_the_dealer_would_stop(seed):
    table = table_of("decks = 1\ncut_card = 25")
    screen, shoe = live_screen(table), deal(table, seed, 0, 1)
    screen.keeper.enter(f"burn {CARDS[shoe.shown_card[0]]}")
    for cards in dealt_rounds(table, seed):
        assert "should be over" not in shown(screen)
        screen.keeper.enter(*cards)
    assert "The shoe should be over. " in shown(screen).split("\n")[1][:30]


def test_every_bet_of_a_long_list_can_be_reached_at_any_size():
    screen = live_screen(load_table("all"))
    names = [bet.name for bet in screen.adviser.table.bets.values()]
    assert shown(screen, size=(140, 60)).count("%       –") == len(names)
    assert "Tiger Tie" not in shown(screen)
    assert any("Tiger Tie" in shown(screen, ["pagedown"]) for _ in names)
    for width, height in ((0, 0), (20, 5), (60, 16), (80, 24), (120, 36), (300, 90)):
        assert all(
            len(row) <= width for row in shown(screen, "9", size=(width, height)).split("\n")
        )


def test_a_paste_is_taken_whole_or_not_at_all_and_stays_text():
    screen = live_screen(table_of('name = "[red]mine"'))
    screen.paste("9 K \x1b[2J 8")
    text = shown(screen)
    assert "Nothing taken. Item 3 of 4" in text
    assert "416 unseen" in text
    assert "[red]mine" in text
    assert "\x1b" not in text
    screen.paste("burn 2\r9,K,K,8")
    assert "411 unseen" in shown(screen)


def test_a_burst_of_keys_with_undos_is_applied_in_order():
    cards = [rank for _ in range(32) for rank in "A23456789TJQK"]
    cards = [cards[place * 157 % 416] for place in range(416)]
    screen, steady = live_screen(), live_screen()
    steady.keeper.enter(*cards)

    async def script(app, pilot):
        for place, card in enumerate(cards):
            slip = [card, "backspace", card, "ctrl+z", "+"] if place % 7 == 0 else [card]
            for key in slip:
                app.post_message(events.Paste(key) if place == 200 else key_event(key))
        await pilot.pause()
        await pilot.pause()
        assert " 0 unseen" in painted(app)

    in_textual(screen, script)
    assert screen.keeper.position.entries == steady.keeper.position.entries


@needs_pty
@pytest.mark.parametrize("ending", ["SIGHUP", "SIGTERM"])
def test_a_screen_closed_before_any_entry_leaves_no_journal(ending, tmp_path):
    with terminal(["live"], {"BACCARAT_HOME": str(tmp_path)}) as screen:
        screen.wait_for("416 unseen")
        screen.type("z")
        screen.wait_for("is no card")
        assert list(tmp_path.glob("*.jsonl"))
        screen.process.send_signal(getattr(signal, ending))
        if ending == "SIGTERM":
            screen.wait_for("\x1b[?1049l")
        assert screen.process.wait(60) == {"SIGTERM": 143, "SIGHUP": -signal.SIGHUP}[ending]
    assert not list(tmp_path.glob("*.jsonl"))


@needs_pty
def test_killed_mid_shoe_it_resumes_with_all_that_was_shown():
    cards = [card[0] for cards in dealt_rounds(STANDARD, 3)[:40] for card in cards]
    unseen = f" {416 - len(cards)} unseen"
    with terminal(["live"], {}) as screen:
        screen.wait_for("416 unseen")
        screen.type("5-".join(cards))
        screen.wait_for(unseen)
        screen.process.kill()
    variables = {"NO_COLOR": "1", "PYTHONPROFILEIMPORTTIME": "1"}
    with terminal(["live", "--resume", "--strategy", "flat"], variables) as screen:
        written = screen.wait_for("quit")
        screen.type("\x03")
        screen.wait_for("Saved in")
    assert "Round 41" in written
    assert unseen in written
    assert not re.search(r"\x1b\[([0-9;]*;)?(3[0-8]|4[0-8]|9[0-7])[;m]", written)
    assert re.search(r"\| +textual", written)
    assert not re.search(r"\| +(numba|polars)", written)


@needs_pty
def test_the_screen_shows_when_standard_error_goes_to_a_file(tmp_path):
    with (
        (tmp_path / "log").open("wb") as log,
        terminal(["live"], {}, stderr=log.fileno()) as screen,
    ):
        screen.wait_for("416 unseen")
        screen.type("9")
        screen.wait_for("415 unseen")
        screen.type("\x03")
        screen.wait_for("Saved in")
    assert not (tmp_path / "log").read_bytes()


def test_a_lone_modifier_is_not_a_key(monkeypatch):
    screen, pressed = live_screen(), []
    monkeypatch.setattr(screen, "press", pressed.append)
    # As a kitty-protocol terminal sends them: Shift, Alt, AltGr, Shift with Caps Lock, and then 9.
    sent = "\x1b[57441;2u\x1b[57443;3u\x1b[57453u\x1b[57358;2u9"

    async def script(app, pilot):
        for event in XTermParser().feed(sent):
            app.post_message(event)
        await pilot.pause()

    in_textual(screen, script)
    assert pressed == ["9"]


SLIPPED = "2t82jkq4a88297"


@pytest.mark.parametrize(
    ("pressed", "same_as"),
    [
        ([SLIPPED, "f", ["down"] * 2, ENTER, ["home", "right"], "8", ENTER], "28t82jkq4a88297"),
        ([SLIPPED, "finsert 1.2=8", ENTER], "28t82jkq4a88297"),
        (["99008f1", ENTER, ["home", "delete"], ENTER], "9008"),
        (["9007f", ENTER, ["backspace"], "8h", ENTER], "9008h"),
        (["9007f", ENTER, "55", ["escape"]], "9007"),
        (["90089008f", ["delete"]], "9008"),
        (["9008f+7700", ENTER], "77009008"),
        (["*59f0", ENTER, "-6", ENTER], "*69"),
        (["/f", ENTER, ["tab"], "t"], "wt"),
        (["wbbpf2", ENTER, "t"], "wbtp"),
        (["wbbpf2", ENTER, ["backspace"]], "wbp"),
        (["wbpf+t"], "wbtp"),
    ],
)
def test_a_slip_is_mended_from_the_list(pressed, same_as):
    mended, clean = live_screen(), live_screen()
    shown(mended, *pressed)
    shown(clean, same_as)
    assert mended.keypad.prompt is None
    assert mended.keeper.position.entries == clean.keeper.position.entries


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
def test_the_editor_shows_two_hands_and_says_what_would_change(size):
    screen = live_screen()
    assert "▶ 1 2 8 J     T 2 K    B 2–0" in shown(screen, SLIPPED, "f1", size=size)
    text = shown(screen, ENTER, ["home", "right"], "8", size=size)
    assert "as dealt: 2 8│T 8 2 J K" in text
    assert "With Enter: Round 1: Banker wins 6 to 4. Later cards fall" in text
    assert "402 unseen" in text
    assert "Corrected." in shown(screen, ENTER, size=size)
    assert "402 unseen" in shown(screen, "-", size=size)


def test_a_board_that_is_joined_gives_the_same_rounds_but_marked():
    joined, played = live_screen(), live_screen()
    shown(joined, "gbp pt", ENTER)
    shown(played, "w2113")
    assert joined.keypad.prompt is None
    marked = tuple(seen._replace(joined=True) for seen in played.keeper.position.rounds)
    assert joined.keeper.position.rounds == marked


def test_the_picked_round_stays_in_view_and_can_be_clicked():
    screen = live_screen()
    assert "▶ 2 " in shown(screen, "w" + "bp" * 20, "f", ["down"] * 38)
    screen.point("7", clicked=True)
    assert "Round 7: who won?" in shown(screen)


def test_stakes_take_few_keys_and_the_profit_runs():
    screen = live_screen(strategy="flat")
    assert "Enter takes 25.00 on Banker, 5.00 on Tie." in shown(screen, "wyb25 t5")
    assert "Next: 25.00 on Banker, 5.00 on Tie" in shown(screen, ENTER)
    text = shown(screen, "b p", "xt", "yp", ENTER, "p")
    # +23.75 - 5, then -25 - 5, then a push and +80, then +50. The published edges give the rest.
    expected = -(100 * 0.010579 + 20 * 0.143596 + 50 * 0.012351)
    assert f"You: +118.75 on 7 bets, expected {expected:.2f}." in text
    assert "flat would have 989.50 (-10.50)" in text
    assert "You: +68.75 on 6 bets" in shown(screen, "fy0", ENTER)


def test_the_board_has_a_tally_opening_ties_and_each_roads_next_mark():
    screen = live_screen()
    assert re.search(r"\n T +T2 *\n", shown(screen, "wtt"))
    text = shown(screen, "bbpbbp")
    assert "Banker 4 Player 2 Tie 2" in text
    assert "T2 BPBP" in text
    # The columns are 2, 1, 2 and 1 long. A second Player is red where the column one, two or three
    # back has a second row.
    assert "if B ○●○ if P ●○●" in text


def test_help_names_every_key_and_any_key_closes_it():
    screen = live_screen()
    text = shown(screen, "?")
    assert [command.help for command in keys.LIVE if command.help not in text] == []
    assert "6-and-7 rule" in shown(screen, ["pagedown"] * 2)
    assert "416 unseen" in shown(screen, "9")


def test_no_hint_reads_as_a_tip_or_names_the_wrong_key():
    screen = live_screen()
    assert "next:" not in shown(screen, "9kk8")
    assert "?" not in shown(screen, "*5").replace("? help", "")
    assert "Took back a card face down." in shown(screen, ".-")


def test_the_ties_chart_has_a_scale_and_a_zero_line():
    rows = [line.plain for line in _tie_chart([-0.14, -0.05, 0.05], 11, 3)]
    assert rows == ["   0% __▅__", "  -8%  ▃█  ", " -16% ▂██  "]


def test_the_guide_shows_the_real_screen():
    guide = Path(__file__).parents[2] / "docs" / "guides" / "follow-a-shoe.md"
    excerpt = guide.read_text(encoding="utf-8").split("```text\n")[1].split("```")[0]
    screen = shown(live_screen(), "*5yb25", ["enter"], "k94k 82q37kk7")
    assert "\n".join(map(str.rstrip, screen.splitlines())).startswith(excerpt)
