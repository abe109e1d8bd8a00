"""Runs of cards that recur, planted in shuffled shoes before they are dealt."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import advisor
from advisor.game.cards import RANK_OF_CODE
from advisor.jobs.patterns.repeats import find_repeats
from advisor.records.dealer import deal_with_depth, shuffle
from advisor.tables.load import load_table
from benchmarks.patterns import TABLE, repeat_p_values, sample


def planted(seed, source, target, length):
    """Three shoes in which the cards at one (shoe, place) lie again at another."""
    cards = shuffle(8, seed, 0, 3)
    (shoe, start), (again_shoe, again) = source, target
    cards[again_shoe, again : again + length] = cards[shoe, start : start + length]
    return cards


@pytest.mark.parametrize("again_shoe", [0, 2])
@pytest.mark.parametrize("cut", range(6))
def test_a_run_is_found_and_placed_wherever_the_cut_falls(again_shoe, cut):
    start, again, length = 50, 200 + cut, 40
    cards = planted(cut, (0, start), (again_shoe, again), length)
    rounds, depth = deal_with_depth(TABLE, cards)
    (repeat,) = find_repeats(sample(rounds), tens_apart=True)

    first, second = RANK_OF_CODE[cards[[0, again_shoe]]]
    while first[start - 1] == second[again - 1]:
        start, again, length = start - 1, again - 1, length + 1
    while first[start + length] == second[again + length]:
        length += 1
    begins, begins_again = (416 - depth[rounds.shoe == shoe] for shoe in (0, again_shoe))
    inside = np.flatnonzero((begins_again >= again) & (begins_again <= again + length))
    assert (repeat.shoe, repeat.again_in_shoe, repeat.cards) == ("1", str(again_shoe + 1), length)
    assert (repeat.again_at_round, repeat.rounds) == (inside[0] + 1, len(inside) - 1)
    assert repeat.round == np.sum(begins <= begins_again[inside[0]] - again + start)


@pytest.mark.parametrize("tens", ["[TJQK].", "none"])
def test_copied_rounds_are_the_answer_and_say_where(baccarat, tens):
    dealt = advisor.simulate_shoes(3, seed=4).rounds.select("shoe", "round", "player", "banker")
    dealt = dealt.with_columns(pl.col("player", "banker").str.replace_all(tens, "0"))
    copy = dealt.filter(shoe=1)[20:30].with_columns(pl.col("shoe") + 2, pl.col("round") - 15)
    record = dealt.filter(pl.col("round") <= 40).update(copy, on=["shoe", "round"])
    record.write_csv("shoes.csv")
    found = baccarat("patterns", "shoes.csv", "--json").json
    (repeat,) = found["repeats"]
    where = {"shoe": "1", "round": 21, "again_in_shoe": "3", "again_at_round": 6, "rounds": 10}
    assert where.items() <= repeat.items()
    assert (found["fair"], found["p_value"]) == (False, repeat["p_value"])
    shown = baccarat("patterns", "shoes.csv").out
    for text in (shown, Path("patterns.html").read_text(encoding="utf-8")):
        assert "shoe 1, round 21 come again in the same order from shoe 3, round 6" in text
        assert "A copied record is a commoner cause" in text


def test_many_copies_of_a_shoe_give_one_run_each():
    rounds, _ = deal_with_depth(TABLE, np.repeat(shuffle(8, 1, 0, 1), 200, axis=0))
    repeats = find_repeats(sample(rounds), tens_apart=True)
    assert [(run.shoe, run.again_in_shoe) for run in repeats] == [
        ("1", str(shoe)) for shoe in range(2, 201)
    ]


@pytest.mark.parametrize(
    ("shoes", "decks", "tens_apart"), [(2, 8, True), (20, 8, False), (50, 1, True)]
)
def test_fair_shoes_hold_runs_no_more_often_than_stated(shoes, decks, tens_apart):
    p_values = repeat_p_values(shoes, range(300), load_table(decks=decks), tens_apart=tens_apart)
    assert 0 < np.mean(p_values < 0.3) < 0.3
    assert p_values.min() > 1e-4
