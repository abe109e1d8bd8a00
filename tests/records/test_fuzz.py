"""Damaged files of every kind end in a result or in one of our own errors."""

import json
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

from advisor.errors import AdvisorError
from advisor.records.playable import playable
from tests.records import test_json, test_stakes, test_tables
from tests.records.samples import OWN, Read, rows, workbook, write

CASES = int(os.environ.get("BACCARAT_FUZZ_CASES", "50"))
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t\n\r []{}:#-0\x00\xff"),
    *(b"\n\n", b"null", b"9" * 30, b"1e999", b"shoe", b"winner", b"B3", b"T", b"burn", b"time"),
    *(text.encode() for text in ("庄", "²", "٣", "\\ud800", "\u2028")),
]
OPTIONS = [{}] * 6 + [
    {"codes": "0=P,1=B,2=T"},
    {"burn": "shown"},
    {"order": "newest-first"},
    {"shoe_per": "line"},
    {"shoe_per": "block"},
    {"shoe_per": "file"},
    {"first_hand": "banker"},
    {"encoding": "cp1252"},
    {"column": ["winner=2"]},
    {"column": ["player=1", "banker=2", "round=3"]},
    {"column": ["burn=2", "time=1", "shoe=none"]},
    {"column": ["bet=3", "stake=4", "bettor=1", "bet_result=2"]},
    {"column": ["stake_tie=2", "payout=3", "player_pair=1", "cards_left=4"]},
]
VALUES = [None, True, 0, -1.5, "", "B", "K", "9 K", "BPP", [], {}, [[]], ["B"], {"rank": []}]


def damaged(raw, chance):
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randint(0, len(raw)), chance.randint(0, len(raw))
        raw = chance.choice(
            [
                raw[:at],
                raw[at:],
                raw[:at] + raw[other:],
                raw[:at] + chance.choice(PIECES) + raw[at:],
                raw[:at] + chance.choice(PIECES) + raw[at + 1 :],
                raw.replace(raw[at : at + 1] or b",", chance.choice(PIECES)),
            ]
        )
    return raw


def reshaped(value, chance):
    if chance.random() < 0.06:
        return chance.choice(VALUES)
    if isinstance(value, dict):
        return {key: reshaped(item, chance) for key, item in value.items()}
    return [reshaped(item, chance) for item in value] if isinstance(value, list | tuple) else value


def some_table(chance):
    texts = [*test_tables.WITH_CARDS.values(), *test_tables.WINNERS_ONLY.values()]
    texts.append(rows("{shoe},{round},{player},{banker},{w},K", OWN.split()[0] + ",burn"))
    return damaged(chance.choice(texts).encode(), chance)


def some_stakes(chance):
    log = chance.choice(list(test_stakes.LOGS.values()))
    if isinstance(log, str):
        return damaged(log.encode(), chance)
    return json.dumps(reshaped(log, chance))


def some_lines(chance):
    texts = ["1,B,P,T\n2,P,P", "B3 P2 T\nShoe 2: BPPT", "0,1,2,1\n", "shoe,results\n1,BPP\n2,PT"]
    return damaged(chance.choice([*texts, rows("{dealt}")]).encode(), chance)


def some_json(chance):
    text = json.dumps(reshaped(chance.choice(list(test_json.WITH_CARDS.values())), chance))
    return damaged(text.encode(), chance) if chance.random() < 0.2 else text


def some_binary(chance):
    parquet = Path(__file__).parents[1] / "formats" / "shoes-1.parquet"
    raw = bytearray(chance.choice([parquet, Path(workbook(Sheet=OWN))]).read_bytes())
    raw[chance.randrange(len(raw))] = chance.randrange(256)
    return bytes(raw) if chance.random() < 0.8 else damaged(bytes(raw), chance)


@pytest.mark.parametrize("make", [some_table, some_stakes, some_lines, some_json, some_binary])
def test_no_traceback(make):
    failures, read = {}, 0
    for seed in range(CASES):
        chance = random.Random(seed)
        content, options = make(chance), chance.choice(OPTIONS)
        try:
            with suppress(AdvisorError):
                found = Read(write(content), **options)
                assert len(found.shoes.rounds) == len(found.frame)
                playable(found.checked, "skip-round")
                read += 1
        except Exception as error:
            failures.setdefault(repr(error)[:200], (seed, content[:200], options))
    assert failures == {}
    assert read > CASES / 10, "the damage is too heavy to reach the readers"
