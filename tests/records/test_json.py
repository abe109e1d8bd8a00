import json

import pytest

from advisor.errors import DataError
from tests.records.samples import HANDS, ROUNDS, TWO_SHOES, by_shoe, read

KEYS = ["shoe", "round", "player", "banker", "player_total", "banker_total", "winner"]
FLAT = [dict(zip(KEYS, row, strict=True)) for row in ROUNDS]
OBJECTS = by_shoe(lambda p, b, w: {"playerCards": p, "bankerCards": b, "result": w})
PAIRS = by_shoe(lambda p, b, w: [p, b])


def cards(hand):
    return [{"rank": rank, "value": 0} for rank in hand]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


WITH_CARDS = {
    "flat": FLAT,
    "lines": lines(FLAT),
    "a shoe a line": lines({"id": at, "rounds": shoe} for at, shoe in enumerate(OBJECTS)),
    "deep": {"data": {"export": {"version": 2, "items": FLAT}}},
    "wrapped": [{"type": "round", "data": row} for row in FLAT],
    "lists of shoes": OBJECTS,
    "keyed by shoe": {"shoe_1": OBJECTS[0], "shoe_2": OBJECTS[1]},
    "keyed by name": {"monday": OBJECTS[0], "tuesday": OBJECTS[1]},
    "keyed by round": {str(10 - at): FLAT[5 - at] for at in range(6)},
    "keyed by id": {f"-N{'qwerty'[at]}": row for at, row in enumerate(FLAT)},
    "shoes in a session": {"id": 7, "days": [{"hands": shoe} for shoe in OBJECTS]},
    "shoes with a tally": [{"winner": "player", "banker": 1, "rounds": s} for s in OBJECTS],
    "a tally beside": {"rounds": FLAT, "counts": [{"winner": "banker", "n": 2}]},
    "by column": {key: [row[key] for row in FLAT] for key in KEYS},
    "by column and index": {key: dict(enumerate(row[key] for row in FLAT)) for key in KEYS},
    "columns and data": {"columns": KEYS, "data": ROUNDS},
    "header row": [KEYS, *ROUNDS],
    "rows without a header": [[*row[:4], row[6]] for row in ROUNDS],
    "pairs": PAIRS,
    "the last shoe and this one": {"last_shoe": OBJECTS[0], "this_shoe": OBJECTS[1]},
    "cards as dealt": by_shoe(lambda p, b, w: {"cards": [p[0], b[0], p[1], b[1], *p[2:], *b[2:]]}),
    "pairs, Banker first": by_shoe(lambda p, b, w: [b, p, w]),
    "pairs of text": by_shoe(lambda p, b, w: ["-".join(p), "-".join(b)]),
    "pair in an object": by_shoe(lambda p, b, w: {"hands": [p, b]}),
    "six in a list": by_shoe(lambda p, b, w: [*[*p, None][:3], *[*b, None][:3]]),
    "null for no card": by_shoe(lambda p, b, w: {"p": [*p, None][:3], "b": [*b, None][:3]}),
    "nested hands": by_shoe(lambda p, b, w: {"player": {"cards": p}, "banker": {"cards": b}}),
    "hands by side": by_shoe(lambda p, b, w: {"hands": {"banker": b, "player": p}, "win": w}),
    "a list of sides": by_shoe(
        lambda p, b, w: {"hands": [{"side": "Banker", "cards": b}, {"side": "Player", "cards": p}]}
    ),
    "card objects": by_shoe(lambda p, b, w: {"player": cards(p), "banker": {"hand": cards(b)}}),
    "bets beside": by_shoe(
        lambda p, b, w: {
            "player": p,
            "banker": b,
            "pairs": {"player": False, "banker": True},
            "bets": [{"on": "tie", "result": "lost"}],
            "history": ["B", "P"],
            "result": {"winner": w},
        }
    ),
    "events": [{"event": "start"}, *OBJECTS[0], {"event": "new_shoe"}, *OBJECTS[1], {"tip": 5}],
    "marker text": [*OBJECTS[0], "shuffle", *OBJECTS[1]],
}


@pytest.mark.parametrize("name", WITH_CARDS)
def test_rounds_are_found(name):
    found = read(WITH_CARDS[name])
    assert (found.winners, found.hands, found.faults) == (TWO_SHOES, HANDS, [])


@pytest.mark.parametrize(
    "content",
    [
        ["PPB", "TBP"],
        [["P", "P", "B"], ["T", "B", "P"]],
        '["P", "P", "B"]\n["T", "B", "P"]',
        {"a": "PPB", "c": "TBP"},
        {"1": ["player", "player", "banker"], "2": ["tie", "banker", "player"]},
        [{"shoe": 1, "results": "PPB", "banker": 1}, {"shoe": 2, "results": "TBP", "banker": 1}],
        [{"results": list(shoe), "big_road": [["B"]], "mine": "BBP"} for shoe in ("PPB", "TBP")],
        {"shoe": [1, 2], "results": ["PPB", "TBP"]},
        {"shoe": [1, 1, 1, 2, 2, 2], "winner": list("PPBTBP")},
        [{"1": "P", "2": "P", "3": "B"}, {"1": "T", "2": "B", "3": "P"}],
        ["P", "P", "B", "new shoe", "T", "B", "P"],
        [{"shoe": r[0], "score": {"player": r[4], "banker": r[5]}} for r in ROUNDS],
        [[r[0], r[1], r[6]] for r in ROUNDS],
    ],
)
def test_winners_are_found(content):
    found = read(content)
    assert (found.winners, found.faults) == (TWO_SHOES, [])


def test_lists_that_are_passed_over_are_named():
    found = read({"meta": {"tags": ["bp"]}, "results": ["B", "P"], "picks": "PPB"})
    assert found.winners == "BP"
    assert "Not searched for rounds: 'meta', 'picks'." in found.notes


def test_rounds_nested_to_the_limit_are_searched_without_a_blow_up():
    text = '{"a": {"winner": "P"}, "b": ' * 31 + '{"winner": "B"}' + "}" * 31
    assert read(text).winners.replace(" ", "") == "P" * 31 + "B"


def test_suits_and_numbers_in_cards():
    player = [{"rank": "KING", "suit": "HEARTS"}, {"rank": 9, "suit": 0}]
    found = read([{"player": player, "banker": [13, 8.0]}, {"player": [1, 7], "banker": [0, 0]}])
    assert found.hands == ["Kh 9/K 8", "A 7/0 0"]


@pytest.mark.parametrize(
    "content",
    [
        [{"burn": [card], "hands": shoe} for card, shoe in zip(("8C", "0D"), PAIRS, strict=True)],
        [
            {"event": "start", "burn": "8C"},
            *OBJECTS[0],
            {"event": "start", "burn": "0D"},
            *OBJECTS[1],
        ],
    ],
)
def test_a_burn_goes_before_its_shoe(content):
    found = read(content)
    assert found.winners == TWO_SHOES
    assert found.frame["burn"].to_list() == ["8c", None, None, "Td", None, None]


@pytest.mark.parametrize(
    ("faulty", "kind"),
    [
        ({"playerCards": ["9", "Z"], "bankerCards": ["K", "8"], "result": "P"}, "bad_card"),
        ({"playerCards": ["9", None, "K"], "bankerCards": ["K", "8"], "result": "P"}, "bad_card"),
        ({"playerCards": [], "bankerCards": [], "result": None}, "no_result"),
        ({"result": "void"}, "no_result"),
    ],
)
def test_a_faulty_object_is_reported_on_its_line(faulty, kind):
    found = read(lines([*OBJECTS[0], faulty, *OBJECTS[1]]))
    assert (len(found.frame), found.faults) == (7, [(kind, 4)])


def test_a_faulty_pair_is_not_dropped():
    found = read(lines([*PAIRS[0], [["Z", "Y"], ["K", "8"]], *PAIRS[1]]))
    assert (len(found.frame), found.faults) == (7, [("bad_card", 4)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(FLAT)[:-20], "cut short"),
        ('[\n{"winner": B}, {"winner": "P"}]', "line 2 is not valid JSON"),
        ('[{"winner": "B", "winner": "P"}]', "'winner' twice"),
        ("[" * 100_000, "limit of 32 levels"),
        ({"shoe": [1, 1, 1], "winner": ["B", "P"]}, "differ in length"),
        ({"name": "settings", "size": 3}, "no rounds found"),
        ("[]", "no rounds found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_json_is_refused(content, message):
    with pytest.raises(DataError, match=message):
        read(content)
