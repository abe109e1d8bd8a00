"""The pick that bets by a card count, and what such a count knows of the chances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from advisor.errors import UsageError
from advisor.game.cases import Floats
from advisor.game.counts import (
    PUBLISHED,
    Count,
    make_count,
    parse_count_kind,
    parse_number,
    parse_ramp,
    parse_tags,
    running_count,
    tags_by_rank,
)
from advisor.game.settlement import Integers
from advisor.game.states import States
from advisor.game.table import Table
from advisor.ledger.priced import PricedRounds
from advisor.strategy.composed import Pick, Recipe
from advisor.strategy.parameters import bet_parameter
from advisor.strategy.picks import EveryRound
from advisor.strategy.protocol import Parameter, Traits


@dataclass(frozen=True)
class CountPick(EveryRound):
    count: Count

    traits = Traits(reads_cards=True)

    @property
    def kept_count(self) -> tuple[str, Count]:
        return self.bet, self.count

    def units(self, priced: PricedRounds) -> Integers:
        units: Integers = super().units(priced) * self.count.units(priced.states)[:, None]
        return units


def known_from_tags(
    tags: Sequence[float], exact: Callable[[States], Floats], states: States
) -> Floats:
    """The best straight-line estimate of `exact(states)` from the count and the cards unseen.

    `exact` gives chances or evs, a row a state. It is asked only about a full shoe and a full shoe
    less one card, never about `states`. With n of N cards unseen, the cards seen have moved each
    figure by about (N − 1) / n times the sum of their effects of removal. The count knows the part
    of each effect that goes with the card's tag, and so tags that follow no effect know nothing.
    """
    decks = states.decks
    # The full shoe, and then that shoe less an ace, less a 2, and so on.
    nearly_full = 4 * decks - np.eye(14, 13, -1, dtype=np.int16)
    figures = exact(States.of_ranks(decks, nearly_full))
    full, effects = figures[0], figures[1:] - figures[0]
    by_rank = np.array(tags_by_rank(tags), np.float64)
    centred = by_rank - by_rank.mean()
    a_point = centred @ effects / (centred @ centred) if np.ptp(by_rank) else np.zeros(len(full))
    cards, unseen = 52 * decks, states.unseen.astype(np.float64)
    running = running_count(states.values, decks, tags, states.ranks)
    above_usual = running - (cards - unseen) * by_rank.mean()
    return np.asarray(full + np.outer(above_usual * (cards - 1) / unseen, a_point))


class _Unchosen(str):
    """The default bet, which gives way to a bet with a published count that the table offers."""


def _build(values: dict[str, Any], table: Table) -> Pick:
    if isinstance(values["bet"], _Unchosen):
        values["bet"] = next((bet for bet in PUBLISHED if bet in table.bets), str(values["bet"]))
    if values["ramp"] and values["size"] == "kelly":
        raise UsageError("kelly sizes its stakes by the count already. Leave out ramp, or size.")
    has_trigger = values["trigger"] is not None or bool(values["ramp"])
    if values["tags"] is None and (published := PUBLISHED.get(values["bet"])):
        values["tags"] = published.tags
        if not has_trigger and values["count"] == published.kind:
            values["trigger"], has_trigger = published.trigger, True
    if values["tags"] is None or not has_trigger:
        raise UsageError(
            f"give both tags and trigger; only {', '.join(PUBLISHED)} have a published count, "
            f"which is a true count. `baccarat study {values['bet']}` derives both kinds."
        )
    count = make_count(values["tags"], values["trigger"], values["count"], values["ramp"])
    return CountPick(values["bet"], count)


COUNT: Recipe[Pick] = Recipe(
    f"Bet at or above a true or running count; knows {', '.join(PUBLISHED)}",
    [
        bet_parameter(_Unchosen("dragon7")),
        Parameter(
            "tags",
            "ten numbers, ace to ten, or 13, ace to king, as in tags=0,0,0,-1,-1,-1,-1,2,2,0",
            parse_tags,
        ),
        Parameter("trigger", "the count at which to bet", parse_number),
        Parameter(
            "count", "running or true: what the trigger is compared with", parse_count_kind, "true"
        ),
        Parameter("ramp", "counts that each add a unit, as in ramp=4-6-8", parse_ramp),
    ],
    _build,
)
