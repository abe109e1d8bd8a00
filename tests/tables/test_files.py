import json
from pathlib import Path

import pytest

from advisor import DataError, Shoe, load_table, price
from advisor.tables.load import table_from_document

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
        (OWN + "[{ cards = 4, both = { pair = true }, pays = 8 }]", "mixes a condition"),
        (OWN + "[{ cards = 4, pays = 1 }, { same_rank = true, pays = 8 }]", "mixes a condition"),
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
    text = 'extends = "ez" # égalité\r\n[bets.tie]\r\npays = 9\r\n'
    (path := tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    bets = price(Shoe(), load_table(path)).bets
    assert [round(-100 * bets[bet].ev, 4) for bet in ("banker", "tie")] == [1.0183, 4.8440]


def test_commission_asked_for_is_charged_on_any_banker_bet():
    table = load_table("ez", commission=2)
    assert price(Shoe(), table).bets["banker"].ev == pytest.approx(
        -0.010183 - 0.02 * 0.436064, abs=1e-6
    )


def test_a_table_survives_as_json():
    table = load_table(Path(__file__).parents[1] / "formats" / "table-1.toml")
    again = table_from_document(json.loads(json.dumps(table.document)), "journal")
    assert vars(again) == vars(table)
