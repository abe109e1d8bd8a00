"""At a table that reshuffles every round, every kind of strategy sees a full shoe."""

from pathlib import Path

import pytest

import advisor

TAGS = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]  # any card that counted as seen would raise this count


@pytest.mark.parametrize("winners_only", [False, True])
def test_the_view_is_of_a_full_shoe(winners_only):
    def strategy(view):
        assert view.unseen == [128, *[32] * 9] and set(view.ranks.values()) == {32}
        assert view.true_count(TAGS) == 0
        assert view.ev["tie"] == pytest.approx(-0.143596, abs=1e-6)
        assert view.ev["player_pair"] == pytest.approx(12 * 31 / 415 - 1)
        seen.append(len(view.results))

    seen = []
    Path("winners.txt").write_text("BPT" * 20)
    shoes = "winners.txt" if winners_only else advisor.simulate_shoes(1, seed=1)
    advisor.run_backtest(shoes, [strategy, "kelly"], shuffle="round")
    assert seen[:60] == [*range(60)]


def test_no_count_or_price_ever_moves():
    count = {"tags": TAGS, "kind": "running", "trigger": 1}
    in_a_file = {"pick": {"side": "tie", "when": {"count": count}}}
    specs = ["count", "count:size=kelly", "positive-ev", "kelly", "six-seven", in_a_file]
    options = {"simulate": 12, "seed": 1, "table": "egalite", "decks": 1, "cut": 6}
    usual, reshuffled = (
        advisor.run_backtest(None, specs, bankroll=10**5, shuffle=way, **options)
        for way in ("shoe", "round")
    )
    assert all(played.bets for played in usual.strategies)
    assert not any(played.bets for played in reshuffled.strategies)


def test_a_late_round_is_within_reach():
    assert not advisor.explain_strategy("flat:from_round=200", shuffle="round").notes
