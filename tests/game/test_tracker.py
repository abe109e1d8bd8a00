import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor import Shoe, UsageError, load_table
from advisor.game.entries import parse_entry, split_items
from advisor.game.tracker import Tracker

TABLE = load_table()


def tracked(text, table=TABLE):
    tracker = Tracker(table)
    for item in split_items([text]):
        tracker.enter(parse_entry(item))
    return tracker


def facts(text):
    at = tracked(text).position
    return at.shoe, at.number, at.hands, at.rounds, at.most_left, at.shown


@pytest.mark.parametrize(
    ("text", "unseen", "left", "number"),
    [
        ("burn K", 415, 405, 1),
        ("burn 3 ?", 415, 411, 1),
        ("9 K K 8 missed", 412, 408, 3),
        ("2 2 missed", 414, 412, 2),
        ("join 11", 416, 376, 11),
        ("9 K K 8 new", 416, 416, 1),
        ("seen 2 seen 2 seen 3 seen 2 seen K seen 5 end", 410, 410, 2),
    ],
)
def test_what_is_not_seen_stays_in_the_pool(text, unseen, left, number):
    position = tracked(text).position
    assert (position.shoe.unseen, position.most_left, position.number) == (unseen, left, number)


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("9 K K 8 2 fix 1.4=9", "9 K K 9 2"),
        ("9 K K 8 2 3 fix 1.1=4 fix 1.4=2", "4 K K 2 2 3"),
        ("9 K K 8 2 fix 1=2-2-3-2-K", "2 2 3 2 K 2"),
        ("missed 2 fix 1=9-K-K-8", "9 K K 8 2"),
        ("9 K K 8 2 fix 1=missed", "missed 2"),
        ("burn K 9 fix 0=2", "burn 2 9"),
        ("9 fix 0=2", "burn 2 9"),
        ("9 K K 8 fix 1.4=9 undo", "9 K K 8"),
        ("9 K K 8 new undo", "9 K K 8"),
        ("9 K K 8 suit h suit d", "9 K K 8d"),
        ("9 0 suit h", "9 Th"),
        ("9 K suit h undo", "9"),
        ("9 K suit h undo redo", "9 Kh"),
    ],
)
def test_a_correction_is_as_if_entered_so(text, same_as):
    assert facts(text) == facts(same_as)


@pytest.mark.parametrize(
    ("text", "item", "reason"),
    [
        ("K " * 32, "K", "All 32"),
        ("K " * 32 + "2", "fix 1.1=K fix 6.3=K", "correction fails in round 6"),
        ("", "undo", "nothing to undo"),
        ("9 undo 8", "redo", "nothing to redo"),
        ("9", "burn K", "before the first round"),
        ("missed", "suit h", "follows its card"),
        ("9 K K 8", "fix 1.5=2", "no card 5"),
        ("9 K K 8", "fix 1=9-K", "not one whole round"),
        ("9 K K 8", "fix 1=-", "Write it as"),
        ("9 K K 8", "join 2", "already round 2"),
        ("", "join 200", "416 cards left"),
        ("seen 9 seen K seen K seen K", "tie", "No order"),
        ("seen 2 seen 2 seen 2 seen 2", "end", "whole round"),
        ("", "mised", "Did you mean 'missed'"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(text, item, reason):
    tracker = tracked(text)
    *accepted, refused = split_items([item])
    for typed in accepted:
        tracker.enter(parse_entry(typed))
    before = tracker.position
    with pytest.raises(UsageError, match=reason):
        tracker.enter(parse_entry(refused))
    assert tracker.position is before


def test_betting_closes_by_the_cards_physically_left():
    deck = load_table(decks=1)
    assert tracked("? " * 46, deck).position.betting_open
    assert not tracked("? " * 47, deck).position.betting_open


@given(st.lists(st.sampled_from([*"A23456789TJQK0?", "missed", "new"]), max_size=30))
def test_undo_and_redo_go_to_any_depth(items):
    text, undos = " ".join(items), " undo" * len(items)
    assert tracked(text + undos).position.shoe == Shoe(8)
    assert facts(text + undos + " redo" * len(items)) == facts(text)


def test_items_may_be_split_anywhere():
    pieces = ["bu", "rn\nK,1", "0 9h  burn un", "do"]
    assert list(split_items(pieces)) == ["burn K", "10", "9h", "burn", "undo"]
