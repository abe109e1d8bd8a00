"""Price rounds once for every strategy of a run, and value the stakes placed on them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Indices, Integers, Mask, Records
from advisor.game import stakes
from advisor.game.cards import NO_CARD
from advisor.game.cases import Lines, group_into_cases
from advisor.game.conditions import BY_RANK, all_deals
from advisor.game.rounds import Rounds, States
from advisor.game.stakes import limit_records, line_records, settle
from advisor.game.table import Bet, Table
from advisor.jit import Compiled
from advisor.pricing.prices import BatchPricer, BetGroup, ChancesByGroup

_MOST_PROFITS = 200


@dataclass(frozen=True, eq=False)
class PricedRounds:
    """One row per round, whole shoes only. Columns of `ev` and `decided` follow
    `RoundPricer.bets`.
    """

    bets: tuple[str, ...]
    rounds: Rounds
    shoe: Integers
    number: Integers
    winner: NDArray[np.int8]
    states: States
    offered: Mask
    decided: NDArray[np.int8]  # the line that settled each bet
    pricer: BatchPricer
    chances: ChancesByGroup = field(default_factory=dict)  # of groups computed for every round
    ready_ev: Floats | None = None  # set if `ev` was computed in advance

    def __len__(self) -> int:
        return len(self.shoe)

    @cached_property
    def ev(self) -> Floats:
        """The ev by round and bet. For a few rounds, `ev_of` is cheaper."""
        return self.pricer.ev(self.states, self.chances) if self.ready_ev is None else self.ready_ev

    def ev_of(self, rows: Indices) -> Floats:
        """The ev by bet in these rounds only."""
        if self.ready_ev is not None or self.chances:
            return self.ev[rows]
        return self.pricer.ev(self.states[rows])

    @cached_property
    def shoe_starts(self) -> Indices:
        return np.flatnonzero(np.diff(self.shoe, prepend=-1))


class RoundPricer:
    """The bets that some strategies may make at a table, ready to price and to settle."""

    def __init__(
        self,
        table: Table,
        bets: Collection[str],
        *,
        thresholds: Iterable[float] = (),
        left_out: Iterable[str] = (),
        reads_prices: bool = True,
        bets_seldom: bool = False,
        job_rounds: int = 0,
    ) -> None:
        """Prices are exact at zero and at each threshold. Bets `left_out` are never offered.

        `reads_prices` has every round priced beforehand, for strategies that depend on the prices.
        `bets_seldom` says that most rounds will have no stake, and so need no chances to value it.
        `job_rounds` is how many rounds the whole job plays. A long job may use compiled loops.
        """
        self._reads_prices, self._bets_seldom = reads_prices, bets_seldom
        self.table, self.left_out, self.job_rounds = table, frozenset(left_out), job_rounds
        self.bets: list[Bet] = [bet for bet in table.bets.values() if bet.id in bets]
        self.ids = tuple(bet.id for bet in self.bets)
        self.pricer = BatchPricer(table, self.bets, thresholds, job_rounds=job_rounds)
        self.limits, self.lines = limit_records(table, self.bets), line_records(table, self.bets)
        self._full_shoe = States.full_shoe(table.decks)
        self._full_shoe_cases: dict[BetGroup | None, tuple[Lines, Floats]] = {}

    def price(self, rounds: Rounds) -> PricedRounds:
        states = States.before(rounds, self.table, suits=self.pricer.needs_suits)
        chances = {
            tuple(group.columns): group.chances(states)
            for group in self.pricer.groups(states)
            if self._is_worth_keeping(group, len(states))
        }
        ev = self.pricer.ev(states, chances) if self._reads_prices else None
        offered = np.ones((len(rounds), len(self.bets)), dtype=bool)
        for column, bet in enumerate(self.bets):
            if bet.id in self.left_out:
                offered[:, column] = False
            elif bet.needs in ("ranks", "suits"):
                # Once a shoe has been entered without ranks or suits, the next round will be too.
                known = states.suits_known if bet.needs == "suits" else states.ranks_known
                offered[:, column] = known
        bare = self.without_prices(rounds)
        return replace(bare, states=states, offered=offered, chances=chances, ready_ev=ev)

    def _is_worth_keeping(self, group: BetGroup, rounds: int) -> bool:
        """Whether to compute a group's chances for every round now, for all strategies to share."""
        if len(group.pieces(rounds)) > 1:
            return False
        if self._reads_prices:
            return group.shortcut() is None  # then the prices need them anyway
        return not self._bets_seldom

    def without_prices(self, rounds: Rounds) -> PricedRounds:
        """Rounds that can be played and settled, for strategies that never look at the cards."""
        decided = np.stack([bet.deciding_lines(rounds) for bet in self.bets], axis=1)
        return PricedRounds(
            self.ids,
            rounds,
            rounds.shoe,
            rounds.number,
            rounds.winner,
            self._full_shoe[:0],
            np.ones(decided.shape, dtype=bool),
            decided,
            self.pricer,
        )

    def full_shoe_profits(self, stakes: Integers) -> tuple[Floats, Floats]:
        """Each total profit that these stakes can make from a full shoe, and its chance.

        Many bets can give thousands of profits. Close ones are then merged into their mean.
        """
        joints = (joint for joint, _ in self.pricer.joint_groups_with_parts(self._full_shoe))
        groups = (*self.pricer.groups(self._full_shoe), *joints)
        group = next((one for one in groups if not np.delete(stakes, one.columns).any()), None)
        if group not in self._full_shoe_cases:
            self._full_shoe_cases[group] = (
                (group.cases.lines, group.chances(self._full_shoe)[0])
                if group
                else _cases_across_families(self.bets, self.table.decks)
            )
        case_lines, chances = self._full_shoe_cases[group]
        made = np.zeros(len(chances))
        for place, column in enumerate(group.columns if group else range(len(self.bets))):
            if stake := int(stakes[column]):
                terms = self.lines[column, : len(self.bets[column].payouts)]
                made += np.array([settle(stake, line)[0] for line in terms])[case_lines[:, place]]
        profits, profit_of_case = np.unique(made[chances > 0], return_inverse=True)
        summed = np.asarray(np.bincount(profit_of_case, chances[chances > 0]), np.float64)
        return _merge_close_profits(profits, summed)


def _cases_across_families(bets: list[Bet], decks: int) -> tuple[Lines, Floats]:
    """The lines and full-shoe chances of the cases of bets that no one family can count together.

    Bets on suits depend on the first four cards alone. Once the ranks of those are given, they are
    independent of every other bet.
    """
    deals, suit_bets = all_deals(BY_RANK), [bet for bet in bets if bet.needs == "suits"]
    others = [bet for bet in bets if bet not in suit_bets]
    code_of_rank = np.array([NO_CARD, *range(0, 52, 4)], np.uint8)
    cards = [code_of_rank[deals.cards[place]] for place in (0, 1, 4, 2, 3, 5)]
    lines, case = _cases_of(others, cards, deals.outcome)
    ways = _ways([*deals.cards[:4], deals.ranks[:, None], deals.ranks], 4 * decks).ravel()
    if not suit_bets:
        return lines, np.bincount(case, ways) / ways.sum()

    from scipy.sparse import coo_array

    low, high = (codes.astype(np.uint8) for codes in np.triu_indices(52))
    opening = [low[:, None], high[:, None], low, high]
    suit_lines, suit_case = _cases_of(suit_bets, [*opening[:2], NO_CARD, low, high, NO_CARD], 0)
    hand = np.unique(low // 4 * BY_RANK + high // 4, return_inverse=True)[1]
    ranks, suit_ways = np.add.outer(hand * len(deals.low), hand).ravel(), _ways(opening, decks)
    given_ranks = suit_ways.ravel() / np.bincount(ranks, suit_ways.ravel())[ranks]
    by_ranks = coo_array((ways / ways.sum(), (case, np.arange(len(case)) // BY_RANK**2)))
    joint = (by_ranks @ coo_array((given_ranks, (ranks, suit_case)))).tocoo()
    in_order = [(others + suit_bets).index(bet) for bet in bets]
    return np.hstack([lines[joint.row], suit_lines[joint.col]])[:, in_order], joint.data


def _cases_of(bets: list[Bet], cards: list[Any], outcome: Any) -> tuple[Lines, NDArray[np.int32]]:
    """The cases among these rounds, given as arrays that broadcast, and the case of each round."""
    *columns, result = (column.ravel() for column in np.broadcast_arrays(*cards, outcome))
    hands, zeros = np.stack(columns, axis=1).astype(np.uint8), np.zeros(len(result), np.int64)
    rounds = Rounds(zeros, zeros, hands, result, zeros[:0], hands[:0, 0])
    case, lines = group_into_cases([bet.deciding_lines(rounds) for bet in bets])
    return lines, case


def _ways(cards: list[NDArray[Any]], copies: int) -> Floats:
    """The ways to draw these cards, taking each hand's first two in either order."""
    ways = (1.0 + (cards[0] != cards[1])) * (1.0 + (cards[2] != cards[3]))
    for place, card in enumerate(cards):
        ways = ways * (copies - sum(card == earlier for earlier in cards[:place]))
    return np.asarray(ways)


def _merge_close_profits(profits: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """Merge close profits into bands that widen with the amount, so small losses stay distinct."""
    if len(profits) <= _MOST_PROFITS:
        return profits, chances
    scaled = np.arcsinh(profits / (chances @ np.abs(profits)))
    band = ((scaled - scaled.min()) / np.ptp(scaled) * (_MOST_PROFITS - 1)).astype(np.intp)
    total, weighted = np.bincount(band, chances), np.bincount(band, chances * profits)
    return weighted[total > 0] / total[total > 0], np.asarray(total[total > 0], np.float64)


# --- Value placed stakes: the expected profit of each, and the variance of each round
#
# Chances are computed only for the rounds that hold a stake, and jointly only where a round's
# stakes call for it.

_LEFT_OUT = -1


class _ValuationInputs(NamedTuple):
    """The stakes on one group of bets, in some rounds."""

    limits: Records  # by bet, for its number of lines
    lines: Records  # by bet and pay line
    place_of_bet: Integers  # its index in the group, or _LEFT_OUT
    place_of_row: Integers  # by round: its index among the chances, or _LEFT_OUT
    case_lines: Lines  # by index of bet and case
    chances: Floats  # by case and place of round
    last_stake: Integers  # scratch: by bet, the stake that `by_line` was computed for
    by_line: Floats  # scratch: by bet and line, what that stake makes
    by_case: Floats  # scratch: what the round's stakes make together


def add_values(pricer: RoundPricer, priced: PricedRounds, entries: Records, log: Records) -> None:
    """Fill in `expected` in the entries, and `expected` and `variance` in their rounds."""
    if not len(entries):
        return
    for group, place_of_row, chances in _chances_needed(pricer, priced, entries):
        place_of_bet = np.full(len(pricer.bets), _LEFT_OUT)
        place_of_bet[group.columns] = np.arange(len(group.columns))
        inputs = _ValuationInputs(
            pricer.limits,
            pricer.lines,
            place_of_bet,
            place_of_row,
            np.require(group.cases.lines.T, requirements=["C", "W"]),
            np.require(chances.T, requirements=["C", "W"]),
            np.zeros(len(pricer.bets), np.int64),
            np.zeros(pricer.lines.shape),
            np.zeros(chances.shape[1]),
        )
        if _COMPILED_VALUE.repays(pricer.job_rounds * len(group.cases.lines)):
            _COMPILED_VALUE.bind(inputs, entries, log)()
        else:
            _COMPILED_VALUE.timing(_value_in_numpy)(inputs, entries, log)


def _chances_needed(
    pricer: RoundPricer, priced: PricedRounds, entries: Records
) -> Iterator[tuple[BetGroup, Integers, Floats]]:
    """Yield each group needed to value the stakes, with its `place_of_row` and its chances."""
    for joint, parts in pricer.pricer.joint_groups_with_parts(priced.states):
        if len(parts) == 1 and (kept := priced.chances.get(tuple(joint.columns))) is not None:
            yield parts[0], np.arange(len(priced)), kept
            continue
        staked = [_rounds_staked(part, pricer, len(priced), entries) for part in parts]
        mixed = np.sum(staked, axis=0) > 1
        for group, wanted in ((joint, mixed), *zip(parts, staked & ~mixed, strict=True)):
            if not wanted.any():
                continue
            if (kept := priced.chances.get(tuple(group.columns))) is not None:
                yield group, np.where(wanted, np.arange(len(priced)), _LEFT_OUT), kept
                continue
            rows = np.flatnonzero(wanted)
            for piece in group.pieces(len(rows)):
                place_of_row = np.full(len(priced), _LEFT_OUT)
                place_of_row[rows[piece]] = np.arange(len(rows[piece]))
                yield group, place_of_row, group.chances(priced.states[rows[piece]])


def _rounds_staked(group: BetGroup, pricer: RoundPricer, rounds: int, entries: Records) -> Mask:
    in_group, staked = np.zeros(len(pricer.bets), dtype=bool), np.zeros(rounds, dtype=bool)
    in_group[group.columns] = True
    staked[entries["row"][in_group[entries["bet"]]]] = True
    return staked


def _value_in_numpy(inputs: _ValuationInputs, entries: Records, log: Records) -> None:
    """Value stakes with numpy. Variance is exact within a group; groups add as if independent."""
    own = inputs.place_of_row[entries["row"]] != _LEFT_OUT
    own = np.flatnonzero(own & (inputs.place_of_bet[entries["bet"]] != _LEFT_OUT))
    rows, place = np.unique(entries["row"][own], return_inverse=True)
    chances = inputs.chances[:, inputs.place_of_row[rows]]
    together, bet_of = np.zeros(chances.shape), entries["bet"][own]
    for bet in np.unique(bet_of):
        at, columns = own[bet_of == bet], place[bet_of == bet]
        stakes, which = np.unique(entries["stake"][at], return_inverse=True)
        lines = inputs.lines[bet, : inputs.limits[bet]["lines"]]
        by_line = np.array(
            [[settle(stake, line)[0] for stake in stakes.tolist()] for line in lines]
        )
        profits = by_line[:, which][inputs.case_lines[inputs.place_of_bet[bet]]]
        entries["expected"][at] = reduce(np.add, chances[:, columns] * profits)
        together[:, columns] += profits
    # Every sum is taken in the compiled loop's order, so that both round alike.
    mean = np.bincount(place, entries["expected"][own], len(rows))
    square = reduce(np.add, chances * together * together)
    log["expected"][rows] += mean
    log["variance"][rows] += np.maximum(square - mean * mean, 0)


def _value_in_loops(inputs: _ValuationInputs, entries: Records, log: Records) -> None:
    """`_value_in_numpy`, written as loops for numba."""
    by_case, mean, any_stake = inputs.by_case, 0.0, False
    for at in range(len(entries)):
        entry = entries[at]
        row, bet, stake = entry["row"], entry["bet"], entry["stake"]
        if inputs.place_of_row[row] == _LEFT_OUT:
            continue
        chances = inputs.chances[:, inputs.place_of_row[row]]
        if inputs.place_of_bet[bet] != _LEFT_OUT:
            by_line, lines = inputs.by_line[bet], inputs.case_lines[inputs.place_of_bet[bet]]
            if stake != inputs.last_stake[bet]:
                inputs.last_stake[bet] = stake
                for line in range(inputs.limits[bet]["lines"]):
                    by_line[line] = settle(stake, inputs.lines[bet, line])[0]
            expected = 0.0
            for case in range(len(by_case)):
                profit = by_line[np.uint8(lines[case])]
                by_case[case] += profit
                expected += chances[case] * profit
            entry["expected"], mean, any_stake = expected, mean + expected, True
        if any_stake and (at + 1 == len(entries) or entries[at + 1]["row"] != row):
            square = 0.0
            for case in range(len(by_case)):
                square += chances[case] * by_case[case] * by_case[case]
                by_case[case] = 0
            log[row]["expected"] += mean
            log[row]["variance"] += max(square - mean * mean, 0.0)
            mean, any_stake = 0.0, False


# Its unit of work is one case in one round.
_COMPILED_VALUE = Compiled(
    _value_in_loops, stakes, compile_seconds=0.4, saves_microseconds=0.1, allocates=False
)
