"""Test whether the side or the size of a bettor's stakes followed a card not yet shown.

Given the cards that a round used, every order of them that the drawing rules allow is equally
likely, whatever else is in the shoe. The test looks only at that order, so counting cannot fool it.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers
from advisor.game.cards import NO_CARD, RANK_OF_CODE, VALUE_OF_CODE
from advisor.game.rounds import DEALING_ORDER, Rounds
from advisor.game.rules import CARDS_USED, OUTCOME_AFTER, ROUND_CARDS, WINNERS
from advisor.game.table import Bet, Table
from advisor.jobs.audit.result import LEAST_P_VALUE, Foresight
from advisor.records.dealer import deal

_NOT_DEALT = 10  # in place of a point value
_DECKS_DEALT = 32_000  # to learn what each card is worth to each bet
# The first card is the one that leaks most often, so it gets half of the false alarms allowed.
_SHARE_BY_PLACE = np.array([0.5, 0.1, 0.1, 0.1, 0.1, 0.1])
# The test is sharpest for evidence of this many standard deviations: about what a finding needs.
_TUNED_FOR = 4.5


class ForesightTest:
    def __init__(self, table: Table, bets: list[Bet], rounds: Rounds) -> None:
        self._values = _values_in_dealing_order(rounds)
        self._hands_are_sorted = _hands_are_sorted(rounds)
        sequence = np.ravel_multi_index(tuple(self._values % 10), (10,) * ROUND_CARDS)
        self._card_set = _card_sets()[0][sequence]
        fair = deal(replace(table, cut_card=0, shuffle="shoe"), 0, 0, _DECKS_DEALT // table.decks)
        values, player_won = _values_in_dealing_order(fair), fair.winner == WINNERS.index("player")
        returns = [np.array(bet.payouts, np.float64)[bet.deciding_lines(fair)] for bet in bets]
        self._worth = np.array([_worth_by_card(values, made) for made in returns])
        lead = 1.0 * player_won - (fair.winner == WINNERS.index("banker"))
        self._side_favoured = np.sign(_worth_by_card(values, lead))
        self._is_main = np.array([bet.is_main for bet in bets])
        self._side = np.sign([made[player_won].mean() for made in returns]) * self._is_main

    def of(self, rows: Integers, stakes: dict[int, Integers], among: int = 1) -> Foresight:
        """`stakes` gives each bet's stake in the `rows`, by its index. `among` counts bettors."""
        bets, size = np.array(list(stakes)), np.sqrt(np.column_stack(list(stakes.values())))
        is_main, worth = self._is_main[bets], self._worth[bets]
        main = size[:, is_main]
        usual = np.cumsum(main.sum(axis=1)) / np.cumsum((main > 0).sum(axis=1)).clip(1)
        choices = [
            ("side", np.sign(size @ self._side[bets])[:, None], self._side_favoured[None]),
            ("size", (main - usual[:, None]) * (main > 0), worth[is_main]),
            *(("size", size[:, [at]], worth[[at]]) for at in np.flatnonzero(~is_main)),
        ]
        tested = [
            (kind, self._log_evidence(rows, unusual, scores))
            for kind, choice, scores in choices
            if (unusual := np.round(choice - _mean_so_far(choice), 6)).any()
        ]
        if not tested or self._hands_are_sorted:
            return Foresight()
        evidence = np.array([by_place for _, by_place in tested])
        best, place = np.unravel_index(evidence.argmax(), evidence.shape)
        ratio = float((np.exp(evidence.clip(-100, 100)) @ _SHARE_BY_PLACE).mean())
        p_value = min(max(among / ratio, LEAST_P_VALUE), 1.0)
        return Foresight(
            p_value=p_value, card=int(place) + 1, follows=tested[best][0], rounds=len(rows)
        )

    def _log_evidence(self, rows: Integers, choices: Floats, scores: Floats) -> list[float]:
        """By place: the log of how much likelier the cards are if they suit the choices.

        Each round's factor is fixed before its cards are ordered, and averages 1. So however the
        stakes follow earlier rounds, the product reaches 1 / p with a chance of at most p.
        """
        evidence = []
        for place in range(ROUND_CARDS):
            chances = _card_sets()[1][place, self._card_set[rows]]
            gain = (choices @ scores[:, place]).astype(np.float32)  # by round and point value
            gain -= np.einsum("rv,rv->r", gain, chances)[:, None]
            variance = _mean_so_far(np.einsum("rv,rv,rv->r", gain, gain, chances)[:, None])
            gain *= (chances > 0) * _TUNED_FOR / np.sqrt(len(rows) * variance + 1e-6)
            seen = gain[np.arange(len(rows)), self._values[place, rows]]
            average = np.einsum("rv,rv->r", np.exp(gain), chances)
            evidence.append(float((seen - np.log(average)).sum(dtype=np.float64)))
        return evidence


def _hands_are_sorted(rounds: Rounds) -> bool:
    """Whether the record lists each hand's first two cards by rank or value, and not as dealt."""
    keys = (key[rounds.cards].astype(np.int8) for key in (RANK_OF_CODE, VALUE_OF_CODE))
    rises = (np.sign(key[:, [1, 4]] - key[:, [0, 3]]) for key in keys)
    return any(abs(rise.sum()) > 0.6 * np.count_nonzero(rise) for rise in rises)


def _mean_so_far(by_round: Floats) -> Floats:
    return np.cumsum(by_round, axis=0, dtype=np.float64) / np.arange(1, len(by_round) + 1)[:, None]


def _values_in_dealing_order(rounds: Rounds) -> NDArray[np.uint8]:
    """The point values, by place and round."""
    cards = rounds.cards.T[DEALING_ORDER]
    cards[4:] = np.where(cards[4] == NO_CARD, cards[[5, 4]], cards[4:])
    return np.where(cards == NO_CARD, np.uint8(_NOT_DEALT), VALUE_OF_CODE[cards])


def _worth_by_card(values: NDArray[np.uint8], made: Floats) -> Floats:
    """By place and point value: how much more than usual is made when that card comes there."""
    excess, kinds = made - made.mean(), _NOT_DEALT + 1
    sums = np.array([np.bincount(cards, excess, kinds) for cards in values])
    return np.asarray(
        sums / np.array([np.bincount(cards, None, kinds) for cards in values]).clip(1)
    )


@cache
def _card_sets() -> tuple[Integers, NDArray[np.float32]]:
    """For each six point values in order, an index of the unordered set that their round uses; and
    by place, set and value, the chance of that value in that place.
    """
    values = np.indices((10,) * ROUND_CARDS, np.uint8).reshape(ROUND_CARDS, -1)
    player, banker = (values[:2] + values[2:4]) % 10
    used = CARDS_USED[OUTCOME_AFTER[player, banker, values[4], values[5]]]
    values[np.arange(ROUND_CARDS)[:, None] >= used] = _NOT_DEALT
    # A value comes at most six times, so a set is a number in base 7.
    kinds = _NOT_DEALT + 1
    card_set = np.unique((7 ** np.arange(kinds))[values].sum(axis=0), return_inverse=True)[1]
    orders = np.bincount(card_set)
    counts = [np.bincount(card_set * kinds + cards, None, len(orders) * kinds) for cards in values]
    chances = np.reshape(counts, (ROUND_CARDS, -1, kinds)) / orders[:, None]
    return card_set, chances.astype(np.float32)
