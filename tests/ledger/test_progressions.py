"""Each strategy by its sequence of stakes. W, L and T are a Banker win, a loss and a tie."""

import csv
from pathlib import Path

import pytest

from advisor.game.counts import PUBLISHED, six_seven_fires, true_count


@pytest.fixture
def stakes(baccarat):
    def play(spec, results, *options):
        winners = {"W": "banker", "L": "player", "T": "tie"}
        rows = [
            f"{at},{winners[r]}" for at, letters in enumerate(results.split(), 1) for r in letters
        ]
        Path("shoe.csv").write_text("\n".join(["shoe,winner", *rows]))
        money = ("--unit", 1, "--bankroll", 10**6, *options)
        done = baccarat(
            "backtest", "shoe.csv", "--strategy", spec, "--ledger", "l.csv", "--json", *money
        )
        assert done.code == 0, done.err
        with Path("l.csv").open() as file:
            return [(row["bet"], float(row["stake"])) for row in csv.DictReader(file)]

    return play


@pytest.mark.parametrize(
    ("spec", "results", "expected"),
    [
        ("flat", "WLLW", "1 1 1 1"),
        ("martingale", "LLTLWLW", "1 2 4 4 8 1 2"),
        ("martingale:losses=2", "LLLLW", "1 2 1 2 1"),
        ("grand-martingale", "LLLWL", "1 3 7 15 1"),
        ("paroli", "WWWWLWTW", "1 2 4 1 2 1 2 2"),
        ("paroli:wins=2", "WWWW", "1 2 1 2"),
        ("fibonacci", "LLLLLWLWWWW", "1 1 2 3 5 8 3 5 2 1 1"),
        ("dalembert", "LLLWLWWLWWWW", "1 2 3 4 3 4 3 2 3 2 1 1"),
        ("labouchere", "WWW", "4 2 4"),
        ("labouchere", "LLWWWW", "4 5 6 6 3 4"),
        ("labouchere:list=2-5", "WLWW", "7 7 9 5"),
        ("reverse-labouchere", "WLWWLLWL", "5 6 6 8 10 9 4 8"),
        ("reverse-labouchere:list=2-5", "LWLW", "7 7 9 5"),
        ("hollandish", "LWLWWLLLW", "1 1 1 3 3 3 1 1 1"),
        ("hollandish", "LLLLTLWWWWL", "1 1 1 3 3 3 3 5 5 5 1"),
        ("whittaker", "LLLWWW", "1 2 3 5 2 1"),
        ("whittaker", "LLLLLWLW", "1 2 3 5 8 13 5 8"),
        ("oscar", "LLWLWLLWWLLWWW", "1 1 1 2 2 2 2 2 3 1 1 1 2 1"),
        ("1-3-2-6", "WWWWWWLW", "1 3 2 6 1 3 2 1"),
        ("1-3-2-4", "WWTWWW", "1 3 2 2 4 1"),
        ("martingale", "LL LW", "1 2 4 8"),
    ],
)
def test_sequence(stakes, spec, results, expected):
    assert [stake for _, stake in stakes(spec, results)] == list(map(int, expected.split()))


def test_progression_starts_afresh_with_each_trip(stakes):
    assert [stake for _, stake in stakes("martingale", "LL LW", "--trip-shoes", 1)] == [1, 2, 1, 2]


def test_a_long_losing_run_stays_at_the_maximum(stakes):
    for name in ("martingale", "fibonacci", "grand-martingale"):
        played = stakes(name, "L" * 90)
        assert len(played) == 90
        assert played[-1] == ("banker", 10_000)


@pytest.mark.parametrize(
    ("pick", "expected"),
    [
        ("follow", "bbppbp"),
        ("chop", "ppbbpb"),
        ("before-last", "bpp"),
        ("against-before-last", "pbb"),
    ],
)
def test_followers_ignore_ties_and_wait_in_each_shoe(stakes, pick, expected):
    assert "".join(bet[0] for bet, _ in stakes(f"flat:bet={pick}", "TWTLLWW LW")) == expected


def test_true_count_is_not_rounded_and_counts_unseen_cards():
    unseen = [128, 32, 32, 32, 32, 32, 32, 31, 29, 32]
    assert true_count(unseen, 8, PUBLISHED["dragon7"].tags) == pytest.approx(5 * 52 / 412)


@pytest.mark.parametrize(("sixes", "fires"), [(8, True), (7, False)])
def test_six_seven_fires_at_twice_the_average(sixes, fires):
    assert six_seven_fires([16, 4, 4, 4, 4, 4, sixes, 8, 4, 4]) == fires
