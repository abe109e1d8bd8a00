import random
from dataclasses import replace

import pytest

from advisor import UsageError, load_table
from advisor.game.entries import parse_entry, split_items
from advisor.game.position import changes
from advisor.game.tracker import Tracker
from advisor.records.dealer import deal
from tests.game.test_tracker import TABLE, tracked

# The 8 that was dealt second has been skipped.
SLIPPED = "2 t 8 2 j k q 4 a 8 8 2 9 7"


def facts(position):
    stakes = {number: on_round for number, on_round in position.stakes.items() if on_round}
    return (
        position.shoe,
        position.number,
        position.hands,
        position.rounds,
        position.most_left,
        stakes,
    )


def changed(text, item):
    before = tracked(text).position
    return changes(before, tracked(f"{text} {item}").position, parse_entry(item))


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        (f"{SLIPPED} insert 1.2=8", "2 8 t 8 2 j k q 4 a 8 8 2 9 7"),
        (f"{SLIPPED} edit 1=2-8-t-8-2-j-k", "2 8 t 8 2 j k q 4 a 8 8 2 9 7"),
        ("9 9 K K 8 2 delete 1.1", "9 K K 8 2"),
        ("9 K K 8 insert 1.5=2", "9 K K 8 2"),
        ("9 K K 8 insert 2.1=2", "9 K K 8 2"),
        ("9 K K 8 2 delete 2.1 undo", "9 K K 8 2"),
        ("9 K K 8 9 K K 8 2 delete 1", "9 K K 8 2"),
        ("9 K K 8 insert 1=7-7-K-K", "7 7 K K 9 K K 8"),
        ("9 K K 8 insert 1=missed", "missed 9 K K 8"),
        ("burn K 9 delete 0", "9"),
        ("missed 2 fix 1=tie", "result tie 2"),
        ("result tie 2 edit 1=9-K-K-9", "9 K K 9 2"),
        ("join BPPT delete 2 insert 1=tie fix 4=banker", "join TBPB"),
        ("seen 9 seen 8 insert 1.1=K", "seen K seen 9 seen 8"),
        ("9 K K 8 fix 1.banker=25", "bet banker 25 9 K K 8"),
        ("bet tie 5 9 K fix 1.tie=0", "9 K"),
        ("bet tie 5 result tie insert 1=banker", "result banker bet tie 5 result tie"),
        ("bet tie 5 join 9", "join 9 bet tie 5"),
        ("bet tie 5 join BP fix 1=tie", "join TP bet tie 5"),
        ("bet tie 5 burn 3", "burn 3 bet tie 5"),
        ("9 K bet tie 5 K 8", "9 K K 8 bet tie 5"),
        ("bet tie 5 result tie new bet player 1 repeat", "result tie new bet tie 5"),
        ("bet tie 5 result tie double double", "bet tie 5 result tie bet tie 20"),
        ("bet tie 5 bet banker 1,000 double undo", "bet banker 1000 bet tie 5"),
    ],
)
def test_it_is_as_if_entered_so(text, same_as):
    assert facts(tracked(text).position) == facts(tracked(same_as).position)


def test_a_board_is_as_if_its_winners_were_entered_but_marked_as_joined():
    entered = tracked("result banker result player").position
    marked = replace(entered, rounds=tuple(seen._replace(joined=True) for seen in entered.rounds))
    assert facts(tracked("join BP").position) == facts(marked) != facts(entered)


@pytest.mark.parametrize("seed", range(40))
def test_any_one_slip_is_mended_in_one_step_with_the_stakes_where_they_were(seed):
    shoe, chance = deal(TABLE, seed, 0, 1), random.Random(seed)
    items = []
    for row in range(12):
        items += [f"bet banker {row + 1}", *map(str, shoe.hands(row).dealt)]
    at = chance.choice([at for at, item in enumerate(items[:-8]) if not item.startswith("bet")])
    skipped = seed % 2
    slipped = items[:at] + items[at + 1 :] if skipped else items[: at + 1] + items[at:]
    there = tracked(" ".join(slipped[:at])).position
    place = f"{there.number}.{len(there.hands.dealt) + 1}"
    mend = f"insert {place}={items[at]}" if skipped else f"delete {place}"
    mended, clean = (tracked(" ".join(typed)).position for typed in ([*slipped, mend], items))
    assert facts(mended) == facts(clean)
    assert [seen.hands for seen in mended.rounds] == [shoe.hands(row) for row in range(12)]


def test_a_stake_stays_on_its_round_when_a_correction_shifts_the_cards_under_it():
    position = tracked("9 K K 8 bet tie 5 7 7 K K insert 1.1=9").position
    assert position.stakes == {2: {"tie": 5_00}}


def test_the_stakes_of_a_deleted_round_pass_to_the_next_and_that_is_told():
    text = "bet tie 5 result tie result banker"
    assert tracked(f"{text} delete 1").position.stakes == {1: {"tie": 5_00}}
    assert changed(text, "delete 1").moved_stakes == (1, 2)
    assert changed(text, "insert 1=player").moved_stakes == ()


def test_a_retyped_round_tells_of_the_cards_it_drops_and_of_the_insertion_that_keeps_them():
    found = changed(SLIPPED, "fix 1=2-8-t-8-2")
    assert (list(map(str, found.dropped)), found.later_rounds) == (["J", "K"], ())
    assert str(found.instead) == "insert 1.2=8"


@pytest.mark.parametrize(
    ("text", "item", "later", "winners", "dropped", "renumbered"),
    [
        (SLIPPED, "insert 1.2=8", (2, 3), (2,), "", 0),
        ("9 K K 8 7 7 K K", "fix 1.4=9", (), (1,), "8", 0),
        ("9 9 K K 8 7 7 K K", "delete 1.1", (2,), (1, 2), "9", 0),
        ("join BPT", "delete 2", (), (), "", -1),
        ("join BPT", "insert 3=banker", (), (), "", 1),
        ("join BPT", "delete 3", (), (), "", 0),
        ("9 K K 8 7 7 K K", "fix 1=missed", (), (1,), "9KK8", 0),
    ],
)
def test_a_correction_says_what_it_changed(text, item, later, winners, dropped, renumbered):
    found = changed(text, item)
    assert (found.later_rounds, found.winners, found.renumbered_by) == (later, winners, renumbered)
    assert "".join(map(str, found.dropped)) == dropped


@pytest.mark.parametrize(
    ("text", "item", "reason"),
    [
        ("9 K K 8", "insert 1.6=2", "no card 6"),
        ("9 K K 8", "delete 2.1", "no round 2"),
        ("9 K K 8", "delete 1.1=9", "Write it as in delete 12.3"),
        ("9 K K 8", "insert 1.1", "Write it as in insert"),
        ("9 K K 8", "insert 1=9-K", "not one whole round"),
        ("K " * 32, "insert 1.1=K", "correction fails in round 6: All 32"),
        ("", "bet bankr 5", "Did you mean 'banker'"),
        ("", "bet banker -5", "out of range"),
        ("", "bet banker 0.001", "finer than a hundredth"),
        ("", "bet banker", "Write it as in bet banker 25"),
        ("", "result dealer", "Write it as in result banker"),
        ("", "banker", "or write: result banker"),
        ("", "repeat", "no stake to repeat"),
        ("bet tie 1000000000", "double", "at most"),
        ("", f"join {'B' * 105}", "416 cards left"),
    ],
)
def test_a_refusal_gives_its_reason(text, item, reason):
    with pytest.raises(UsageError, match=reason):
        tracked(text).enter(parse_entry(item))


def test_words_keep_their_arguments_and_amounts_their_thousands():
    text = "result tie bet banker 1,000 9,K bet,tie_7,100 bet banker undo result new"
    expected = ["result tie", "bet banker 1,000", "9", "K", "bet tie_7 100", "bet banker", "undo"]
    assert list(split_items([text])) == [*expected, "result", "new"]


@pytest.mark.parametrize("seed", range(5))
def test_replaying_at_once_equals_entering_one_by_one(seed):
    table, chance = load_table(decks=2), random.Random(seed)
    others = [
        "undo",
        "undo",
        "undo",
        "redo",
        "suit h",
        "?",
        "missed",
        "new",
        "result tie",
        "bet tie 2.5",
        "bet banker 0",
        "repeat",
        "double",
        "insert 2.2=7",
        "delete 1.3",
        "delete 2",
        "fix 3=player",
        "edit 2=5-5-0",
        "fix 1.player=3",
        "join BP",
        "burn 2",
    ]
    tracker, taken = Tracker(table), []
    for _ in range(400):
        item = chance.choice(others if chance.random() < 0.4 else "A23456789TJQK0")
        try:
            tracker.enter(parse_entry(item))
        except UsageError:
            continue
        taken.append(parse_entry(str(parse_entry(item))))
    replayed = Tracker.replayed(table, taken)
    for _ in range(30):
        assert facts(replayed.position) == facts(tracker.position)
        assert replayed.position.own_stakes() == tracker.position.own_stakes()
        for one in (replayed, tracker):
            one.enter(parse_entry("undo"))
