"""A system's pick: rules that are tried in order, of which the first to apply decides."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.roads import BANKER, NOBODY, PLAYER
from advisor.game.rounds import Rounds
from advisor.game.settlement import Integers
from advisor.ledger.priced import PricedRounds
from advisor.strategy.composed import Pick
from advisor.strategy.history import FOLLOWERS
from advisor.strategy.picks import bets_behind, history_of
from advisor.strategy.protocol import Picks, Traits
from advisor.strategy.systems.conditions import Condition
from advisor.strategy.systems.machines import NO_ANSWER, Machine, switch_machine

Places = NDArray[np.intp]

_SIDES = {"banker": BANKER, "player": PLAYER}
_OTHER_SIDE = {"banker": "player", "player": "banker"}


class Choice(NamedTuple):
    """One thing that a rule can do."""

    key: str  # where it stands in the system
    label: str  # its name beside a round that it decided
    # By a bet's id or a follower: hundredths of the stake. With none, it sits the round out.
    shares: dict[str, int]
    pattern: str | None = None

    @property
    def follower(self) -> str | None:
        return next((word for word in self.shares if word in FOLLOWERS), None)

    def shares_backing(self, side: str) -> dict[str, int]:
        """By bet, when its follower is on this side."""
        shares: dict[str, int] = {}
        for word, share in self.shares.items():
            bet = side if word in FOLLOWERS else word
            shares[bet] = shares.get(bet, 0) + share
        return shares


@dataclass(frozen=True)
class Rule:
    key: str
    source: str  # one of keys.SOURCES
    choices: tuple[Choice, ...]
    machine: Machine | None  # answers with a place in `choices`; None if there is only one
    conditions: tuple[Condition, ...]

    def options(self, priced: PricedRounds) -> Places:
        """Before each round: twice the place of its choice, plus the side that the choice's
        follower is on. Negative where the rule does not apply."""
        history = history_of(priced)
        places = self.machine.run(history) if self.machine else np.zeros(len(priced), np.intp)
        options = 2 * places
        for word in {choice.follower for choice in self.choices} - {None}:
            side = history.backed_by(FOLLOWERS[str(word)])
            uses = np.array([*(choice.follower == word for choice in self.choices), False])
            followed = np.where(side == NOBODY, NO_ANSWER, options + side)
            options = np.where(uses.take(places), followed, options) if self.machine else followed
        if self.conditions:
            met = np.logical_and.reduce([each.met(priced) for each in self.conditions])
            return np.where(met, options, NO_ANSWER)
        return options


@dataclass(frozen=True)
class RulePick(Pick):
    rules: tuple[Rule, ...]
    switch_after_losses: int | None = None
    switch_after_wins: int | None = None

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        return tuple(choice for rule in self.rules for choice in rule.choices)

    @property
    def switches(self) -> bool:
        return bool(self.switch_after_losses or self.switch_after_wins)

    @property
    def traits(self) -> Traits:  # type: ignore[override]
        each = (condition.traits for rule in self.rules for condition in rule.conditions)
        return reduce(or_, each, Traits())

    @property
    def named_bets(self) -> tuple[str, ...]:
        bets = [bet for each in self.choices for word in each.shares for bet in bets_behind(word)]
        return tuple(dict.fromkeys([*bets, *(_SIDES if self.switches else ())]))

    @cached_property
    def parts(self) -> int:  # type: ignore[override]
        shares = (share for choice in self.choices for share in choice.shares.values())
        return 100 if any(share % 100 for share in shares) else 1

    def unmet_need(self, rounds: Rounds) -> str | None:
        needs = (each.unmet_need(rounds) for rule in self.rules for each in rule.conditions)
        return next(filter(None, needs), None)

    def units(self, priced: PricedRounds) -> Integers:
        table = np.zeros((len(self._shares), len(priced.bets)), np.int64)
        for option, shares in enumerate(self._shares):
            for bet, share in shares.items():
                table[option, priced.bets.index(bet)] = share * self.parts // 100
        return table.take(self._options(priced), axis=0)

    def explained(self, priced: PricedRounds) -> Picks:
        labels = [None, *(choice.label for choice in self.choices for _ in _SIDES)]
        labels += [label and f"{label}, switched" for label in labels]
        rules = [labels[option] for option in self._options(priced).tolist()]
        return Picks(self.units(priced), self.parts, rules)

    @cached_property
    def _shares(self) -> list[dict[str, int]]:
        """By option: none; each choice with its follower on each side; then all those switched."""
        shares = [{}, *(choice.shares_backing(side) for choice in self.choices for side in _SIDES)]
        if self.switches:
            shares += [{_OTHER_SIDE.get(b, b): n for b, n in each.items()} for each in shares]
        return shares

    def _options(self, priced: PricedRounds) -> Places:
        """Before each round, an index into `_shares`."""
        options, first = None, 1
        for rule in self.rules:
            own = rule.options(priced)
            own = np.where(own < 0, 0, own + first)
            options = own if options is None else np.where(options, options, own)
            first += 2 * len(rule.choices)
        assert options is not None
        if not self.switches:
            return options
        history = history_of(priced)
        side = self._side_of_option.take(options)
        has_won = (side == history.decisions).astype(np.int8)
        has_won[(side == NOBODY) | (history.decisions == NOBODY)] = -1
        return options + first * self._switch.run(history, has_won)

    @cached_property
    def _side_of_option(self) -> NDArray[np.int8]:
        """The side with more on it."""
        leads = np.array([each.get("banker", 0) - each.get("player", 0) for each in self._shares])
        return np.select([leads > 0, leads < 0], [BANKER, PLAYER], NOBODY).astype(np.int8)

    @cached_property
    def _switch(self) -> Machine:
        return switch_machine(self.switch_after_losses, self.switch_after_wins)
