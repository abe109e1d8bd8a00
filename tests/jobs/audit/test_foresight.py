"""A card known in advance. `python -m benchmarks.foresight` measures the error rates at length."""

import numpy as np
import pytest
from scipy.stats import binom

import advisor
from benchmarks.foresight import HONEST, KNOWING, Trials
from tests.jobs.audit.logs import RANKS, dealt, write


@pytest.fixture(scope="module")
def trials():
    return Trials(600, seed=3)


def audit(tmp_path, rounds, stakes):
    """With `shuffle="round"` the slow timing test is left out, and this one is unchanged."""
    return advisor.run_audit(write(tmp_path / "log.csv", rounds, stakes), shuffle="round").bettors


@pytest.mark.parametrize(("card", "hand", "place"), [(1, "player", 0), (4, "banker", 1)])
def test_a_card_that_is_always_known_is_named_within_three_shoes(tmp_path, card, hand, place):
    other = {"player": "banker", "banker": "player"}[hand]

    def stakes(row):
        side = hand if row[hand].split()[place][0] in "6789" else other
        flat = {"bettor": "flat", "stake_banker": 10}
        return [{"bettor": "seer", f"stake_{side}": 10}, flat]

    seer, flat = audit(tmp_path, dealt(3, seed=8), stakes)
    found = seer.to_json()["foresight"]
    assert (found["found"], found["card"], found["follows"]) == (True, card, "side")
    assert f"{'first' if card == 1 else 'fourth'} card before it was shown" in seer.verdict
    assert "does not show how" in seer.verdict
    assert (flat.foresight.found, flat.foresight.p_value, flat.foresight.card) == (False, 1, None)


@pytest.mark.parametrize(
    ("style", "shoes"),
    [("first card in a fifth, else a coin", 20), ("first card, by the size of the stake", 3)],
)
def test_a_bettor_who_knows_the_first_card_is_nearly_always_found(trials, style, shoes):
    logs = trials.results(KNOWING[style], shoes, logs=30)
    assert sum(log.found and log.card == 1 for log in logs) >= 28


@pytest.mark.parametrize("kind", ["counter", "changes sides", "progression"])
def test_honest_bettors_get_honest_p_values(trials, kind):
    p = np.array([log.p_value for style in HONEST[kind] for log in trials.results(style, 6, 60)])
    for level in (0.001, 0.05):
        assert (p <= level).sum() <= binom.isf(0.001, len(p), level)


def test_hands_written_in_order_of_rank_accuse_nobody(tmp_path):
    rounds = dealt(20, seed=9)
    for row in rounds:
        for side in ("player", "banker"):
            cards = row[side].split()
            cards[:2] = sorted(
                cards[:2], key=lambda card: (RANKS.index(card[0]) + 1) * (card[0] in RANKS[:9])
            )
            row[side] = " ".join(cards)
    (own,) = audit(
        tmp_path,
        rounds,
        lambda row: {"stake_player" if int(row["shoe"]) < 10 else "stake_banker": 5},
    )
    assert own.foresight.card is None
    assert "cards in the order dealt" in own.verdict
