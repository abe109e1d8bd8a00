import re
import signal
import sys

import pytest
from textual import events

from advisor import Shoe, load_table
from advisor.live import keys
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
    live = [*keys.CARD_KEYS, *"shdc", *(key for each in keys.LIVE for key in each.keys)]
    play = [key for each in keys.PLAY for key in each.keys]
    assert (len(set(live)), len(set(play))) == (len(live), len(play))


@pytest.mark.parametrize(
    ("pressed", "seen", "words"),
    [
        (["9"], "9", "▶ BANKER"),
        (["900"], "9 0 0", "Now: Banker 0%"),
        (["9hk0d8"], "9h K Td 8", "Round 1: Player wins 9 to 8"),
        (["*01.-+"], "0 A", "403 in the shoe"),
        (["*-9"], "9", "Provisional"),
        (["/9-"], "", "Took back 9"),
        (["9008n"], "", "Shoe 2"),
        (["g23", ENTER], "", "Round 23"),
        (["9008f"], "9 0 0 8", "1 9 0      0 8      P 9–8"),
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
        screen.process.wait(60)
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
