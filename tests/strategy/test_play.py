"""What each key does, on shoes short enough to work by hand."""

import io
import shutil
from pathlib import Path

import pytest

import advisor
from advisor.game.rules import WINNERS

FORMATS = Path(__file__).parents[1] / "formats"
STEPS = """[steps]
one = { stake = 1, win = "ride", loss = "two" }
ride = { stake = 2, win = "one", loss = "two" }
two = { stake = 3, win = "one", loss = "one" }"""
SIDES = """[steps]
one = { side = "P", stake = 1, win = "one", loss = "two" }
two = { side = "B", stake = 2, win = "one", loss = "rest" }
rest = { side = "B", paper = true, win = "one", loss = "rest" }"""


@pytest.mark.parametrize(
    ("text", "shoes", "expected"),
    [
        ('[pick] | after = { BBB = "P", PPP = "B" }', "BBTBBPPPB", "P1 P1 B1"),
        ('[pick] | after = { BB = "P" }', "PB BBT BP", "P1"),
        ('[pick] | after = { B = "B", PBB = "P", BB = "T" }', "BBPBBBP", "B1 T1 B1 P1 T1"),
        ('[pick] | after = { B = "B", BBB = "none" }', "BBBBPBP", "B1 B1 B1"),
        ('[pick] | after = { BP = "chop", BB = "follow" }', "BBPB", "B1 B1"),
        ('[pick] | repeat = "BBP"', "BTPPBB PP", "B1 B1 B1 P1 B1 B1 B1 B1"),
        ('[pick] | side = "tie"', "BP", "T1 T1"),
        ('[pick] | side = "P" | wait_for_wins = 2', "PTPPBPP PB", "P1 P1"),
        ('[pick] | side = "P" | wait_for_wins = 2 | wait_for_losses = 1', "BPPBP", "P1 P1 P1"),
        ('[pick] | side = "B" | when = { player_lead = 2 }', "PPTBPB PB", "B1 B1 B1"),
        ('[pick] | side = "P" | [shoe] | trailing_stop = 2', "PPPBPBBP BBP", "P1 " * 8 + "P1"),
        (
            '[stake] | progression = "martingale" | factor = 2.5',
            "PPPBP",
            "B1 B2.5 B6.25 B15.625 B1",
        ),
        ("[stake] | ladder = [1, 4, 8, 2] | max_units = 3", "PPPP", "B1 B3 B3 B2"),
        (SIDES, "BPTPPBPB", "P1 B2 P1 P1"),
        (f"[stake] | max_units = 1.5 | {SIDES}", "BB", "P1 B1.5"),
        ('[pick] | side = "follow" | wait_for_losses = 2', "BPTBPBBPBP BPB", "B1 P1 B1 B1"),
        ('[pick] | after = { B = "B" } | wait_for_losses = 1', "BPPPBBB", "B1"),
        (
            '[pick] | side = "B" | switch_after_losses = 2',
            "PBPTPBBB PB",
            "B1 " * 5 + "P1 P1 B1 B1 B1",
        ),
        ('[pick] | side = "follow" | switch_after_wins = 1', "BBBPP", "B1 P1 P1 P1"),
        ("[pick] | bets = { banker = 2, tie = 0.25 }", "B", "B2 T0.25"),
        (
            "[pick] | bets = { B = 5, T = 1 } | [stake] | ladder = [1, 2]",
            "PTB",
            "B5 T1 B10 T2 B5 T1",
        ),
        ("[stake] | ladder = [1, 2, 4]", "PTPPPBP", "B1 B2 B2 B4 B1 B2 B1"),
        ('[stake] | ladder = [1, 2] | at_end = "stay"', "PPPBP", "B1 B2 B2 B2 B1"),
        ('[stake] | ladder = [1, 2] | at_end = "stop"', "PPP BB", "B1 B2"),
        (
            '[stake] | ladder = [1, 2] | at_end = "stop" | [shoe] | restart = true',
            "PPP B",
            "B1 B2 B1",
        ),
        ('[stake] | ladder = [1, 2, 3, 4] | on_win = "back 2"', "PPPBBB", "B1 B2 B3 B4 B2 B1"),
        (
            '[stake] | ladder = [1, 2.5] | on_win = "next" | on_loss = "back"',
            "PBPB",
            "B1 B1 B2.5 B1",
        ),
        ('[stake] | ladder = [1, 2, 3] | on_win = "stay" | on_loss = "next 2"', "PBP", "B1 B3 B3"),
        ("[stake] | ladder = [1, 2, 4]", "P P P", "B1 B2 B4"),
        ("[stake] | ladder = [1, 2, 4] | [shoe] | restart = true", "PP P", "B1 B2 B1"),
        (
            '[stake] | progression = "labouchere" | list = [1, 3] | [shoe] | restart = true',
            "PP P",
            "B4 B5 B4",
        ),
        ("[stake] | ride = 2", "BTBBBP", "B1 B1.95 B1.95 B3.8025 B1 B1.95"),
        ('[pick] | side = "tie" | [stake] | ride = 1', "TTB", "T1 T9 T1"),
        ("[pick] | bets = { P = 3, T = 1 } | [stake] | ride = 1", "PP", "P3 T1 P4.5 T1.5"),
        ("[stake] | double = 2", "BBBB", "B1 B2 B4 B1"),
        (STEPS, "BTBPPBPB", "B1 B2 B2 B1 B3 B1 B2 B3"),
        ('[pick] | side = "P" | [shoe] | stop_win = 2', "PBPPPB PP", "P1 " * 5 + "P1"),
        ("[shoe] | stop_win = 2", "BBBB", "B1 B1 B1"),
        ("[shoe] | stop_loss = 2", "PPBB P", "B1 B1 B1"),
        ("[stake] | ladder = [1, 2, 4] | [shoe] | stop_loss = 3", "PPPP PB", "B1 B2 B4"),
        (
            '[pick] | side = "B" | wait_for_losses = 1 | [stake] | ladder = [1, 2, 4] '
            '| on_win = "stay" | [shoe] | stop_loss = 2',
            "PPBPPP",
            "B1 B2 B2 B4",
        ),
        ('[pick] | side = "B" | when = { from_round = 2, to_round = 3 }', "PPPP P", "B1 B1"),
        ('[pick] | side = "chop" | when = { streak = 2 }', "BBTPPPB", "P1 P1 B1 B1"),
        ('[pick] | side = "tie" | when = { tie = true }', "TBT BP", "T1"),
        ('[pick] | side = "P" | when = { big_eye_boy = "blue" }', "BPPPB", "P1"),
        (
            '[[pick.rules]] | side = "follow" | when = { tie = false } '
            '| [[pick.rules]] | side = "T"',
            "PTB",
            "T1 P1 T1",
        ),
    ],
)
def test_stakes(system, bets, text, shoes, expected):
    assert bets(system(text), shoes) == expected


def test_a_stake_that_the_table_refuses_does_not_move(system, bets):
    table = {"bets": {"banker": {}, "tie": {"closes_after_round": 1}}}
    mine = system('[pick] | side = "tie" | [stake] | ladder = [1, 2, 3, 4]')
    assert bets(mine, "BBB B", table=table) == "T1 T2"


def test_a_compulsory_main_bet_neither_moves_the_stake_nor_rides(system, bets):
    table = {"bets": {"banker": {"minimum": 50}, "tie": {"needs_main_bet": True}}}
    mine = system('[pick] | side = "tie" | main = "banker" | [stake] | ladder = [1, 2] | ride = 1')
    assert bets(mine, "BTB", table=table, unit=10) == "B5 T1 B5 T2 B5 T18"


def test_a_reset_takes_the_first_steps_side(system, bets):
    money = {"unit": 10, "bankroll": 25, "when_short": "reset"}
    assert bets(system(SIDES), "BP", **money) == "P1 P1"


def test_a_reset_to_a_step_on_paper_waits_and_still_runs_short(system, bets):
    mine = system(
        '[steps] | a = { paper = true, win = "a", loss = "b" } '
        '| b = { stake = 1, win = "a", loss = "c" } | c = { stake = 5, win = "a", loss = "a" }'
    )
    money = {"unit": 10, "bankroll": 25, "when_short": "reset"}
    assert bets(mine, "PPBPPPPPP", **money) == "B1 B1"
    (played,) = advisor.run_backtest("shoes.csv", mine, **money).strategies
    assert (played.stopped_because, played.rounds_played) == ("short", 6)


def test_joined_rounds_move_no_step_on_paper(system, baccarat, monkeypatch):
    mine = system(
        '[steps] | a = { paper = true, win = "a", loss = "b" } '
        '| b = { stake = 1, win = "a", loss = "a" }'
    )
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"join PPP\nb p b\n")))
    assert baccarat("live", "--winners-only", "--record", "j.jsonl").code == 0
    assert advisor.run_backtest("j.jsonl", mine).ledger["round"].to_list() == [6]


def test_a_step_that_bets_what_the_record_cannot_settle_is_refused(system, bets):
    with pytest.raises(advisor.DataError, match="Player Pair cannot be settled"):
        bets(system(SIDES.replace('"P"', '"player_pair"')), "BP")


def test_running_past_the_last_step_ends_the_trip():
    shoes = advisor.simulate_shoes(3, seed=1)
    (played,) = advisor.run_backtest(shoes, "1-2:at_end=stop", workers=1).strategies
    assert (played.stopped_because, played.shoes_played) == ("last_step", 1)


def _count(view):
    return view.true_count([0, 0, 0, -1, -1, -1, -1, 2, 2, 0])


def _natural(hand, total):
    return len(hand) == 2 and total >= 8


CONDITIONS = {
    "natural=banker": lambda h, _: _natural(h.banker, h.banker_total),
    "natural=false": lambda h, _: not (h.player_natural or h.banker_natural),
    "pair=player": lambda h, _: h.player[0][0] == h.player[1][0],
    "pair=true": lambda h, _: h.player_pair or h.banker_pair,
    "winning_total=6/7": lambda h, v: h.winner != "tie" and max(v.totals[-1]) in (6, 7),
    "winner=player,small_road=red": lambda h, v: (
        h.winner == "player" and v.roads.small_road[-1:] == ["red"]
    ),
    "cockroach_pig=blue": lambda _, v: v.roads.cockroach_pig[-1:] == ["blue"],
    "streak=3": lambda _, v: v.roads.big and v.roads.big[-1][1] >= 3,
    "tags=dragon7,trigger=0.5,below=3": lambda _, v: 0.5 <= _count(v) < 3,
}


@pytest.mark.parametrize("when", CONDITIONS)
def test_conditions_against_the_view(when):
    def by_hand(view):
        return {"tie": 10} if view.hands and CONDITIONS[when](view.hands[-1], view) else None

    shoes = advisor.simulate_shoes(4, seed=2)
    ledger = advisor.run_backtest(shoes, [f"flat:bet=tie,{when}", by_hand], bankroll=10**5).ledger
    first, second = (part.drop("strategy") for part in ledger.partition_by("strategy"))
    assert len(first) > 10
    assert first.select("shoe", "round").equals(second.select("shoe", "round"))


def test_the_view_has_the_roads_of_the_scoreboard():
    from advisor.game.roads import all_roads, next_colours

    def check(view):
        drawn, roads = all_roads(view.results), view.roads
        assert roads.big_eye_boy == [mark.kind for mark in drawn["Big eye boy"]]
        assert [s for s, n in roads.big for _ in range(n)] == [m.kind for m in drawn["Big road"]]
        for side in WINNERS[:2]:
            assert [*roads.next_colours(side).values()] == [
                *next_colours(view.results, side).values()
            ]
        assert [hand.winner for hand in view.hands] == view.results
        checked.append(view.round)

    checked = []
    advisor.run_backtest(advisor.simulate_shoes(2, seed=3), check)
    assert len(checked) > 150


def test_the_view_on_a_record_of_winners_alone(bets):
    seen = []

    def strategy(view):
        seen.append(
            (view.last and view.last.result, view.just_settled and view.just_settled.result)
        )
        assert view.totals == [(None, None)] * len(view.results)
        assert all(hand[1:] == ((), (), *[None] * 6) for hand in view.hands)
        return {"banker": view.unit} if view.round in (1, 4) else None

    bets(strategy, "PBBB BP")
    assert [last for last, _ in seen] == [None, "lost", "lost", "lost", "won", "won"]
    assert [just for _, just in seen] == [None, "lost", None, None, "won", "won"]


@pytest.mark.parametrize("spec", ["follow-natural", "flat:pair=true", "flat:winning_total=7"])
def test_a_record_that_lacks_what_a_system_goes_by_is_refused(bets, spec):
    with pytest.raises(advisor.DataError, match=r"goes by (naturals|pairs|totals)"):
        bets(spec, "BPB")


@pytest.mark.parametrize("name", ["system-1.toml", "system-1-steps.toml"])
def test_format_1_opens_whole(name):
    """The figures are those that the samples gave when the format was made, but for one fix.

    Release 1.1 gave (227, 6699.57, -395.94) for the first: it switched sides by the main bet
    alone, where the manual goes by the net with the bet on Tie.
    """
    shutil.copy(FORMATS / name, name)
    found = advisor.run_backtest(advisor.simulate_shoes(20, seed=1), name, workers=1)
    (played,) = found.strategies
    expected = {
        "system-1.toml": (236, 6920.87, 313.21),
        "system-1-steps.toml": (182, 3555.5, 99.04),
    }
    assert (played.bets, played.wagered, played.profit) == expected[name]
    assert not [note for note in found.notes if "never be reached" in str(note)]
