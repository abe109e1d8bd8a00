"""Every option that a message offers, typed as shown, leads to a right reading of that file."""

import json
import random
import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import advisor
from advisor.errors import AdvisorError
from advisor.records.loading import read_parts, try_offers
from advisor.records.notes import AmbiguousFileError, Offer
from advisor.records.options import ReadOptions
from advisor.settings import spelt_as_options
from tests import oracle
from tests.records.samples import Read, workbook, write

OFFERED = re.compile(r"""--([a-z-]+)(?: ("[^"]*"|'[^']*'|\S+?))?(?=[,.;]?(?: |$))""")
SWAPPED = str.maketrans("BP", "PB")
RANKS = "A23456789TJQK"


class Night:
    """A few rounds dealt by the oracle, and bets on them."""

    def __init__(self, seed):
        chance = random.Random(seed)
        deck = [(rank, suit) for rank in range(1, 14) for suit in range(4)] * 8
        self.hands = [oracle.play(chance.sample(deck, 6)) for _ in range(30)]
        self.winners = "".join(oracle.winner(*hands)[0].upper() for hands in self.hands)
        self.bets = "".join(chance.choices("BP", k=30))
        self.ends = [
            "PUSH" if won == "T" else "WIN" if won == bet else "LOSE"
            for bet, won in zip(self.bets, self.winners, strict=True)
        ]

    def table(self, header, *columns):
        rows = [",".join(map(str, row)) for row in zip(*columns, strict=False)]
        return "\n".join([header, *rows]).strip() + "\n"

    def spelt(self, words):
        return [words["BPT".index(winner)] for winner in self.winners]

    def cards(self, side, spell=lambda rank, suit: RANKS[rank - 1]):
        return [" ".join(spell(*card) for card in hands[side]) for hands in self.hands]


def two_tables(night):
    with closing(sqlite3.connect("two.db")) as database, database:
        for name, sides in (("last night", night.winners), ("guesses", night.bets)):
            database.execute(f'CREATE TABLE "{name}" (winner)')
            database.executemany(f'INSERT INTO "{name}" VALUES (?)', sides)
    return Path("two.db").read_bytes()


def cases(n):
    """A file, and its reading under each answer that could be true of it. The first is true."""
    w, ten = n.winners, [10] * 30
    windows = [w[at : at + 5] for at in range(25)]
    dealt = [
        RANKS[hand[at][0] - 1]
        for hands in n.hands
        for at in range(3)
        for hand in hands
        if hand[at:]
    ]
    by_number = [n.cards(side, lambda rank, suit: str(13 * suit + rank)) for side in (0, 1)]
    return {
        "codes": (n.table("result", n.spelt("102")), [w, w.translate(SWAPPED)]),
        "codes with spaces": (
            n.table("result", n.spelt(["red dot", "blue dot", "green dot"])),
            [w, w.translate(SWAPPED)],
        ),
        "two winners": (n.table("who won it,my idea", w, n.bets), [w, n.bets]),
        "bets and no winner": (n.table("Call,Amt,W/L", n.bets, ten, n.ends), [w]),
        "bets and no header": (n.table("", n.bets, ten, n.ends), [w]),
        "bets beside winners": (n.table("", n.bets, w, ten), [w, n.bets]),
        "window and next": (n.table("window,next", windows, w[5:]), [w[5:]]),
        "windows and no header": (n.table("", windows, w[5:]), [w[5:]]),
        "windows in cells": (n.table("r1,r2,r3,next", w, w[1:], w[2:], w[3:]), [w[3:]]),
        "windows in JSON": (
            json.dumps([{"history": a, "next": b} for a, b in zip(windows, w[5:], strict=True)]),
            [w[5:]],
        ),
        "big road": ("\n".join(re.findall("B[BT]*|P[PT]*", "BBPPBBPP" * 2)), ["BBPPBBPP" * 2]),
        "backwards": (n.table("round,winner", range(30, 0, -1), w[::-1]), [w, w[::-1]]),
        "numbered cards": (n.table("player,banker,winner", *by_number, w), [w]),
        "one hand": (n.table("player,winner", n.cards(0), w), [w]),
        "one hand unnamed": (n.table("player,other,winner", n.cards(0), n.cards(1), w), [w]),
        "a faulty sheet": (
            Path(
                workbook(**{"May 1": n.table("winner", w), "Sums": "round,player\n1,9 K"})
            ).read_bytes(),
            [w],
        ),
        "two tables": (two_tables(n), [w, n.bets]),
        "a stream": (" ".join(dealt), [w, None]),  # after a burn, other rounds are dealt
    }


def readings(name, given):
    """Follow each offer, and then those of any further question."""
    try:
        return [Read(name, **given).winners]
    except AdvisorError as error:
        offers = OFFERED.findall(str(error))
        assert offers, f"a dead end with {given}: {error}"
    found = []
    for option, value in offers:
        (word,) = shlex.split(value)
        found += readings(name, given | {option.replace("-", "_"): word})
    return found


@pytest.mark.parametrize("seed", [1, 3])
def test_each_offer_leads_to_a_right_reading(seed):
    night = Night(seed)
    assert 0 < night.winners.count("T") < min(map(night.winners.count, "BP"))
    for case, (content, (truth, *possible)) in cases(night).items():
        with pytest.raises(AdvisorError):
            Read(write(content))
        found = readings("shoes.txt", {})
        assert truth in found, case
        assert None in possible or set(found) <= {truth, *possible}, case


@pytest.mark.parametrize(
    ("text", "offered", "options", "winners"),
    [
        ("BPP\nTB\n", "--shoe-per: line, block or file", {"shoe_per": "file"}, "BPPTB"),
        ("BP\nP\n\nTB\n", "--shoe-per: line, block or file", {"shoe_per": "block"}, "BPP TB"),
        ("winner\nB\nP\n\nT\nB\n", "--shoe-per file", {"shoe_per": "file"}, "BPTB"),
        (
            "day,winner\n" + "Mon,B\nMon,P\n" * 30 + "Tue,P\nTue,T\n" * 30,
            "Not used: 'day'.* --column shoe=NAME",
            {"column": "shoe=day"},
            f"{'BP' * 30} {'PT' * 30}",
        ),
    ],
)
def test_each_option_in_a_note_gives_the_other_reading(text, offered, options, winners):
    first = Read(write(text))
    assert re.search(offered, first.notes)
    assert first.winners != Read("shoes.txt", **options).winners == winners


@pytest.mark.parametrize(
    "text",
    [
        "bet_side,bet_amount\nB,10\nP,10\n",
        "hand,stake,result\n1,10,WIN\n2,10,LOSE\n",
        "name,age\nAnn,31\nBob,45\n",
        "player\n9 K\n",
        "p1,p2,b1,b2\n9,15,13,39\n44,21,26,50\n",
    ],
)
def test_no_option_is_offered_where_none_would_help(baccarat, text):
    result = baccarat("check", write(text))
    assert (result.code, OFFERED.findall(result.err)) == (1, [])


def test_an_offer_that_fails_on_the_file_is_not_shown():
    def read(options):
        if not options.columns:
            raise AmbiguousFileError(
                "Which?", [Offer("column", {"winner": at}) for at in (1, 2, 3)]
            )
        return read_parts(b"x,y\n7,B\n9,P\n5,P\n4,T\n", options)

    with spelt_as_options(), pytest.raises(AdvisorError, match=r"Which\? Use --column winner=2\.$"):
        try_offers(read, ReadOptions(), size=12)


def test_a_python_caller_is_offered_keywords_that_can_be_pasted():
    with pytest.raises(advisor.UsageError) as raised:
        advisor.read_shoes(write("Pattern,Next\nBPB,P\nPPB,B\n"))
    assert 'Use column={"winner": "Next"} if' in str(raised.value)
