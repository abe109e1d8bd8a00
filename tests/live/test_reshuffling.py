"""A table that deals every round from a full shoe."""

import pytest

from advisor import Shoe, load_table, price
from tests.live.helpers import live_screen, shown
from tests.live.test_play import play_screen

RESHUFFLED = load_table(decks=1, shuffle="round")
OPTIONS = ("--decks", 1, "--shuffle", "round", "--record", "j.jsonl")


def test_every_price_is_the_full_shoes_and_the_journal_remembers_it(states, baccarat):
    full = price(Shoe(1), RESHUFFLED).bets["banker"].ev
    items = "burn K ? missed" + " take 9 K K 8" * 20
    lines = [*states(items, *OPTIONS, "--strategy", "flat"), *states("K K", "--resume")]
    assert {(line["error"], line["bets"]["banker"]["ev"]) for line in lines} == {(None, full)}
    assert all("no card matters" in line["notice"] for line in lines)
    audited = baccarat("audit", "--json").json["bettors"][0]
    for account in (lines[-1]["own"], lines[-1]["strategy"], audited):
        assert account["expected_profit"] == pytest.approx(200 * full, abs=0.005)


def test_the_round_in_progress_still_depends_on_its_own_cards(states):
    first = states("9 K K", "--decks", 1)[-1]["round_chances"]
    assert states("8 8 8 8 2 2 9 K K", *OPTIONS)[0]["error"] is None
    assert states("new 9 K K 8 9 K K", *OPTIONS)[-1]["round_chances"] == first
    assert "All 4 cards of rank K" in states("new K K K K 2 K", *OPTIONS)[-1]["error"]


def test_it_is_said_that_no_card_matters(live, baccarat):
    assert live("9 K K 8 " * 3, *OPTIONS).out.count("no card matters") == 1
    assert "no card matters" in shown(live_screen(RESHUFFLED), "9kk8" * 15)
    screen = play_screen(RESHUFFLED)
    assert "no card matters" in shown(screen)
    assert "Round 31" in shown(screen, "bd", "r" * 29)
    assert screen.practice.position.shoe == Shoe(1)
    refused = baccarat("play", "--drill", "--shuffle", "round")
    assert (refused.code, "no card matters" in refused.err) == (2, True)
