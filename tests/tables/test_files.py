import json
from dataclasses import astuple
from fractions import Fraction
from pathlib import Path

import pytest

from advisor import DataError, Shoe, load_table, price
from advisor.tables.schema import build

BASE = 'extends = "standard"\n'
OWN = BASE + "[bets.own]\nlines = "


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BASE + "deks = 6", "deks: no such key. Did you mean 'decks'?"),
        (BASE + "[bets.tie]\npayz = 9", "bets.tie.payz: no such key. Did you mean 'pays'?"),
        (BASE + "[bets.tie]\nmax = 9", "Did you mean 'maximum'?"),
        (BASE + "[limits]\ndecks = 6", "belongs at the top"),
        (BASE + "[bets.dragon_7]", "Did you mean 'dragon7'?"),
        (BASE + "[bets.lucky6]\npays = 12", "pays = [12, 20]"),
        (BASE + "decks = 17", "decks: should be less than or equal to 16"),
        (BASE + "decks = true", "decks: should be a valid integer"),
        (BASE + "commission = 4", "commission: should be a section"),
        (BASE + "cut_card = 410", "cut_card"),
        (BASE + "format = 2", "Upgrade"),
        (BASE + 'remove = ["tye"]', "Did you mean 'tie'?"),
        (BASE + "[rebate]\npercent = 1", "rebate.on"),
        (BASE + '[rebate]\non = "loss"', "Did you mean 'lost'?"),
        (BASE + "[commission]\npercent = nan", "not a number"),
        (BASE + "[bets.tie]\nminimum = 2000", "above the maximum of 1,000"),
        ('extends = "macao"', "Did you mean 'macau'?"),
        ("", "bets: the table has none"),
        ("decks = ", "not valid TOML"),
        ("a = " + "[" * 5000, "too deeply"),
        (
            OWN + '[{ winer = "tie", pays = 8 }]',
            "lines[1].winer: no such key. Did you mean 'winner'?",
        ),
        (OWN + '[{ winner = "tye", pays = 8 }]', "Did you mean 'tie'?"),
        (OWN + '[{ winner = "tie" }]', "pays: missing"),
        (OWN + '[{ winner = "tie", pays = "2**3" }]', "not a number"),
        (OWN + '[{ winner = "tie", margin = 2, pays = 8 }]', "can never apply"),
        (OWN + "[{ cards = 4, pays = 1 }, { natural = true, pays = 2 }]", "lines[2]: can never"),
        (OWN + "[{ pair = true, pays = 8 }]", "Say whose hand"),
        (OWN + "[{ either = { piar = true }, pays = 8 }]", "Did you mean 'pair'?"),
        (OWN + "[{ cards = 4, both = { suited = true }, pays = 8 }]", "suits (suited) with"),
        (
            OWN + '[{ sets = [3], pays = 1 }, { player = { colour = "red" }, pays = 8 }]',
            "(sets). Whole rounds are counted by rank only",
        ),
        (OWN + '[{ player_third = "Kh", pays = 8 }]', "Only the first four cards can be told"),
        (OWN + '[{ dealt = { suit = "hearts", count = 4 }, pays = 8 }]', "Only the first four"),
        (OWN + '[{ dealt = { ranks = "K" }, pays = 8 }]', "dealt.count: missing"),
        (OWN + '[{ dealt = { ranks = "K", count = 7 }, pays = 8 }]', "count: cannot be '7'"),
        (OWN + '[{ dealt = { rank = "K", count = 1 }, pays = 8 }]', "Did you mean 'ranks'?"),
        (OWN + "[{ dealt = 3, pays = 8 }]", "should give ranks and a count"),
        (OWN + "[{ sets = [5, 6], pays = 8 }]", "[[5], [6]]"),
        (OWN + "[{ sets = [2, 1], pays = 8 }]", "Leave single cards out"),
        (OWN + "[{ sets = [[2], 3], pays = 8 }]", "should list the sizes"),
        (OWN + "[{ total_sum = 19, pays = 8 }]", "cannot be '19'"),
        (OWN + "[{ player_opening_total = 7, player_third = 2, pays = 8 }]", "can never apply"),
        (OWN + '[{ player = { ranks = [0, "K"] }, pays = 8 }]', "cannot be '0'"),
        (
            BASE + "".join(f'bets.m{n}.like = "monkey6"\n' for n in range(21)),
            "21 are bets on any card, and a table takes up to 20",
        ),
    ],
)
def test_faults_name_the_file_the_key_and_the_fix(tmp_path, text, words):
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(DataError) as raised:
        load_table(path)
    assert str(raised.value).startswith(str(path))
    assert words in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_three_lines_extend_a_table_however_saved(tmp_path, encoding):
    text = 'extends =\xa0"EZ" # égalité\r\n[bets.tie]\r\npays = 9\r\n'
    (path := tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    bets = price(Shoe(), load_table(path)).bets
    assert [round(-100 * bets[bet].ev, 4) for bet in ("banker", "tie")] == [1.0183, 4.8440]


def test_commission_asked_for_is_charged_on_any_banker_bet():
    table = load_table("ez", commission=2)
    assert price(Shoe(), table).bets["banker"].ev == pytest.approx(
        -0.010183 - 0.02 * 0.436064, abs=1e-6
    )


def test_format_1_opens_with_every_term():
    table = load_table(Path(__file__).parents[1] / "formats" / "table-1.toml")
    assert (table.name, table.decks, table.burn, table.cut_card) == ("High limit", 6, 3, 26)
    assert (table.chips, table.step, table.minimum) == ((500, 2500, 10_000), 500, 2500)
    assert astuple(table.commission) == (Fraction(4, 100), 50, 25, "nearest")
    assert astuple(table.rebate) == (Fraction(11, 1000), "lost")
    lucky, bets = table.bets["lucky6"], table.bets
    assert (lucky.payout_text, lucky.max_share_of_main, lucky.closes_after_round) == (
        "12/23:1",
        0.25,
        50,
    )
    assert [bet for bet in bets if not bets[bet].needs_main_bet] == [
        "banker",
        "player",
        "tie",
        "super6",
    ]
    assert bets["close_call"].payouts == (0, -1, 3.5, -1)
    assert (bets["royal"].needs, bets["royal"].maximum, len(bets)) == ("suits", 500_00, 10)


def test_a_file_that_filled_a_releases_limit_of_bets_still_opens():
    # Release 1.1 took 120 bets, and its `all` had 50.
    own = {f"b{number}": {"like": "tie"} for number in range(120 - 50)}
    assert len(load_table({"extends": "all", "bets": own}).bets) == 124
    with pytest.raises(DataError, match="takes up to 124, counting those"):
        load_table({"extends": "all", "bets": own | {f"c{bet}": own[bet] for bet in own}})


def test_a_table_survives_as_json():
    table = load_table(Path(__file__).parents[1] / "formats" / "table-1.toml")
    again = build(json.loads(json.dumps(table.document)))
    assert vars(again) == vars(table)


def test_editing_a_loaded_table_spoils_no_later_one():
    edited = load_table("ez")
    del edited.bets["tie"], edited.document["bets"]["tie"]
    assert "tie" in load_table("ez").bets
    assert "tie" in load_table("ez", decks=6).bets
