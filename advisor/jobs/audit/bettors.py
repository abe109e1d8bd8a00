"""A record's bettors: their stakes, their results, and any breaches of the table's limits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Integers, Mask
from advisor.errors import DataError
from advisor.execution.sources import Sample
from advisor.game.detail import detail_levels, undecided_levels
from advisor.game.rounds import Rounds
from advisor.game.rules import USUAL_CARDS
from advisor.game.stakes import LOST, PUSHED, WON, is_open, refusal
from advisor.game.table import Bet, Table
from advisor.jobs.audit.result import LimitBreach, StakeFigures
from advisor.ledger.bettor import Played, Totals, settle_stakes
from advisor.ledger.luck import BEYOND_LUCK, StakeGroups, luck_of
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.records.faults import Reshuffled
from advisor.records.stakes import RecordedStakes
from advisor.settings import setting
from advisor.text import quoted

# --- A record's stakes, grouped by bettor

MAX_BETTORS = 2_000
MAX_PRICES = 50_000_000  # rounds × bets staked on
# Shoes with under this share of the rounds that the table deals are short. A cut card two decks
# from the end of eight leaves more.
_SHORT_SHOE = 0.7


@dataclass(frozen=True, eq=False)
class RecordedBettor:
    """One bettor. `row`, `bet` and `amount` have one element per stake, sorted by round and bet."""

    name: str
    slips: Integers  # indices into the record's slips
    shoes: Integers  # those in which the bettor was at the table
    rounds_at_table: int
    row: Integers
    bet: Integers  # an index into `StakedRecord.bets`
    amount: Integers

    @property
    def bets(self) -> list[int]:
        return [int(column) for column in np.unique(self.bet)]

    def stakes_in(self, rows: Integers, bet: int) -> Integers:
        """The stake on this bet in each of these rounds, which are in order; 0 for none."""
        own = (self.bet == bet) & np.isin(self.row, rows)
        places = np.searchsorted(rows, self.row[own])
        return np.bincount(places, self.amount[own], len(rows)).astype(np.int64)

    @classmethod
    def pooled(cls, bettors: list[Self]) -> Self:
        """All their stakes, unsorted, as one bettor's. It serves for `stakes_in` only."""
        slips, shoes, row, bet, amount = (
            np.concatenate([getattr(bettor, name) for bettor in bettors])
            for name in ("slips", "shoes", "row", "bet", "amount")
        )
        return cls("", slips, np.unique(shoes), 0, row, bet, amount)


@dataclass(frozen=True, eq=False)
class StakedRecord:
    table: Table
    rounds: Rounds
    shoe_names: tuple[str, ...]
    stakes: RecordedStakes

    @cached_property
    def bets(self) -> list[Bet]:
        """The bets that have a stake, in the table's order."""
        staked = {self.stakes.bets[index] for index in np.unique(self.stakes.bet)}
        if lacking := sorted(staked - set(self.table.bets)):
            raise DataError(
                f"The record has stakes on {', '.join(map(quoted, lacking[:5]))}, which table "
                f"{self.table.name} does not offer. Name the table that was played, as in "
                f"{setting('table', 'ez')}; `baccarat tables` shows what each offers."
            )
        return [bet for bet in self.table.bets.values() if bet.id in staked]

    @cached_property
    def bet_of_stake(self) -> Integers:
        """For each recorded stake, an index into `bets`."""
        column = {bet.id: at for at, bet in enumerate(self.bets)}
        return np.array([column.get(bet_id, -1) for bet_id in self.stakes.bets])[self.stakes.bet]

    @cached_property
    def lines(self) -> NDArray[np.int8]:
        """The pay line that settles each bet, by round and bet."""
        return np.stack([bet.deciding_lines(self.rounds) for bet in self.bets], axis=1)

    @cached_property
    def counts_in_result(self) -> Mask:
        """By round and bet: whether a stake counts, by the rule in `game/detail.py`."""
        return ~undecided_levels(self.rounds, self.bets)[detail_levels(self.rounds)]

    @cached_property
    def starts(self) -> Integers:
        """The first row of each shoe, followed by the number of rows."""
        return np.append(self.rounds.starts, len(self.rounds))

    @cached_property
    def shoe_has_cards(self) -> Mask:
        return np.logical_or.reduceat(self.rounds.has_cards, self.starts[:-1])

    @cached_property
    def first_identical(self) -> Integers:
        """For each shoe, the first shoe with identical cards: itself, unless it is a duplicate."""
        first: dict[bytes, int] = {}
        like = np.arange(self.rounds.shoe_count)
        for shoe in np.flatnonzero(self.shoe_has_cards):
            cards = self.rounds.cards[self.starts[shoe] : self.starts[shoe + 1]]
            like[shoe] = first.setdefault(cards.tobytes(), int(shoe))
        return like

    def rows_of(self, shoes: Integers) -> Integers:
        lengths = np.diff(self.starts)[shoes]
        earlier = np.cumsum(lengths) - lengths
        return np.asarray(
            np.repeat(self.starts[shoes] - earlier, lengths) + np.arange(lengths.sum())
        )

    def rounds_missing(self, bettor: RecordedBettor) -> float:
        """Of the rounds before the bettor's last stake in each shoe, the share without cards."""
        shoe = self.rounds.shoe[bettor.row]
        last = bettor.row[np.diff(shoe, append=-1) != 0]
        dealt = int((self.rounds.number[last] - 1).sum())
        seen = int(self._rounds_seen[last].sum())
        return max(dealt - seen, 0) / max(dealt, 1)

    @cached_property
    def _rounds_seen(self) -> Integers:
        return self.rounds.so_far(self.rounds.has_cards)

    def shoes_are_short(self, bettor: RecordedBettor) -> bool:
        """Whether the bettor's shoes end so soon that rounds may have been left out uncounted."""
        # The record's last shoe is not judged, since the recording may simply have stopped.
        shoes = bettor.shoes[self.shoe_has_cards[bettor.shoes]]
        shoes = shoes[shoes < self.rounds.shoe_count - 1]
        if self.table.reshuffles or not len(shoes):
            return False
        usual = (52 * self.table.decks - self.table.cut_card) / USUAL_CARDS
        return bool(self.rounds.number[self.starts[shoes + 1] - 1].mean() < _SHORT_SHOE * usual)

    def place(self, row: int) -> tuple[str, int]:
        """A round's shoe and number, as the record gives them."""
        return self.shoe_names[self.rounds.shoe[row]], int(self.rounds.number[row])

    @cached_property
    def bettors(self) -> list[RecordedBettor]:
        """The bettors who have a stake. Two stakes on one bet in one round are added together."""
        stakes, names = self.stakes, self.stakes.bettors
        spot = stakes.row * len(self.bets) + self.bet_of_stake
        unnamed = "The bettor" if len(names) == 1 else "(no name)"
        found = []
        for name, slips, own in zip(
            names,
            _indices_by_owner(stakes.slips.bettor, len(names)),
            _indices_by_owner(stakes.bettor, len(names)),
            strict=True,
        ):
            if not len(own):
                continue
            spots, place = np.unique(spot[own], return_inverse=True)
            amount = np.zeros(len(spots), np.int64)
            np.add.at(amount, place, stakes.amount[own])
            shoes, rounds = self._at_table(stakes.slips.row[slips])
            row, bet = np.divmod(spots, len(self.bets))
            found.append(RecordedBettor(name or unnamed, slips, shoes, rounds, row, bet, amount))
        return found

    def _at_table(self, slip_rows: Integers) -> tuple[Integers, int]:
        """The shoes and the number of rounds for which a bettor was there.

        A lone bettor is present throughout. Among several, a sitting runs from a bettor's first
        line to the last one before a whole shoe passes without any.
        """
        if len(self.stakes.bettors) == 1:
            return np.arange(self.rounds.shoe_count), len(self.rounds)
        shoe = self.rounds.shoe[slip_rows]
        away = np.diff(shoe) > 1
        return np.unique(shoe), int(np.where(away, 1, np.diff(slip_rows)).sum()) + 1


def staked_record(sample: Sample) -> StakedRecord:
    stakes, rounds = sample.stakes, sample.source.recorded
    if stakes is None or rounds is None or not len(stakes):
        why = "".join(f" {note}" for note in sample.stake_notes)
        raise DataError(
            f"There are no stakes to audit in {sample.described}.{why} A log needs a column for "
            "each bet, such as stake_banker, or a side and an amount; name other columns with "
            f"{setting('column')}. In `baccarat live`, enter stakes as in `bet banker 25`."
        )
    if len(stakes.bettors) > MAX_BETTORS:
        raise DataError(
            f"The record names {len(stakes.bettors):,} bettors, and an audit takes at most "
            f"{MAX_BETTORS:,}. Check that the right column was read as the bettor, or split it."
        )
    # Valuing reshuffled cards as if they ran down would show edges that are not there.
    is_reshuffled = any(isinstance(note, Reshuffled) for note in sample.notes)
    table = replace(sample.table, shuffle="round") if is_reshuffled else sample.table
    record = StakedRecord(table, rounds, sample.shoe_names, stakes)
    if len(rounds) * len(record.bets) > MAX_PRICES:
        raise DataError(
            f"With stakes on {len(record.bets)} bets, an audit takes at most "
            f"{MAX_PRICES // len(record.bets):,} rounds. Split the record."
        )
    return record


def _indices_by_owner(owner: Integers, owners: int) -> list[Integers]:
    """The indices that belong to each owner, in order."""
    order = np.argsort(owner, kind="stable")
    return np.split(order, np.searchsorted(owner[order], np.arange(1, owners)))


# --- The result: each bettor's stakes, settled and valued by the ledger

_SHOES_PER_BATCH = 64


class Account:
    """Sums over some of one bettor's stakes. Money is in hundredths."""

    def __init__(self, pricer: RoundPricer) -> None:
        self._pricer, self._groups = pricer, StakeGroups.none(len(pricer.bets))
        self._totals, self._variance = Totals(), 0.0
        self._results = dict.fromkeys((WON, LOST, PUSHED), 0)

    def add(self, played: Played) -> None:
        self._totals = self._totals.after(played)
        self._variance += float(played.rounds["variance"].sum())
        self._groups += StakeGroups.of(self._pricer, played)
        for result in self._results:
            self._results[result] += int((played.entries["result"] == result).sum())

    def figures(self, hours: float, wrong_payouts: int, among: int) -> StakeFigures:
        """The figures. `among` counts the record's results, to allow for multiple tests."""
        totals = self._totals
        luck = luck_of(
            self._groups,
            self._pricer,
            totals.profit,
            totals.expected_profit,
            self._variance,
            stakes_follow_results=True,
        )
        stands_out = min(luck.worse, luck.better) * among < BEYOND_LUCK / 2
        return StakeFigures(
            bets=totals.bets,
            wins=self._results[WON],
            losses=self._results[LOST],
            pushes=self._results[PUSHED],
            wagered=totals.wagered / 100,
            profit=totals.profit / 100,
            expected_profit=totals.expected_profit / 100,
            expected_per_hour=totals.expected_profit / 100 / hours,
            wrong_payouts=wrong_payouts,
            luck=replace(luck, beyond_luck=luck.beyond_luck and stands_out),
        )


class BettorAccounts:
    """One bettor's accounts. The arrays have one element per stake."""

    def __init__(self, record: StakedRecord, bettor: RecordedBettor, pricer: RoundPricer) -> None:
        self._record, self.bettor, self._pricer = record, bettor, pricer
        self.by_bet = {bet: Account(pricer) for bet in bettor.bets}
        # Bets in one round are not independent, so the whole needs an account of its own.
        self.whole = Account(pricer) if len(self.by_bet) > 1 else self.by_bet[bettor.bets[0]]
        self.counted = record.counts_in_result[bettor.row, bettor.bet]
        self.breaches, self.outside_limits = _limit_breaches(record, bettor)
        self.profit = np.zeros(len(bettor.row), np.int64)
        self.expected = np.zeros(len(bettor.row))

    def to_settle(self, rows: range) -> Integers:
        """Indices of the stakes to settle in these rounds."""
        first, stop = np.searchsorted(self.bettor.row, (rows.start, rows.stop))
        return int(first) + np.flatnonzero(self.counted[first:stop])

    def add(self, priced: PricedRounds, first_row: int, stakes: Integers) -> None:
        played = self._play(priced, first_row, stakes)
        self.whole.add(played)
        self.profit[stakes] = played.entries["profit"]
        self.expected[stakes] = played.entries["expected"]
        for bet, account in self.by_bet.items():
            own = stakes[self.bettor.bet[stakes] == bet]
            if account is not self.whole and len(own):
                account.add(self._play(priced, first_row, own))

    def ledger(self) -> pl.DataFrame:
        """A row for each stake. Both profits are null for a stake that the result leaves out."""
        record, bettor = self._record, self.bettor
        columns = {
            "row": bettor.row,
            "shoe": pl.Series(record.shoe_names).gather(record.rounds.shoe[bettor.row]),
            "round": record.rounds.number[bettor.row],
            "bettor": pl.repeat(bettor.name, len(bettor.row), eager=True),
            "bet": pl.Series([bet.id for bet in record.bets]).gather(bettor.bet),
            "stake": bettor.amount / 100,
            "profit": np.where(self.counted, self.profit / 100, np.nan),
            "expected_profit": np.where(self.counted, self.expected / 100, np.nan),
            "outside_limits": self.outside_limits,
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def _play(self, priced: PricedRounds, first_row: int, stakes: Integers) -> Played:
        bettor, placed = self.bettor, np.zeros((len(priced), len(self._pricer.bets)), np.int64)
        rows = bettor.row[stakes] - first_row
        placed[rows, bettor.bet[stakes]] = bettor.amount[stakes]
        return settle_stakes(self._pricer, priced, placed, range(rows[0], rows[-1] + 1))


def settle_record(
    record: StakedRecord, bettors: list[RecordedBettor], advance: Callable[[float], None]
) -> list[BettorAccounts]:
    """Settle every bettor's stakes. `advance` is called with each step's share of the work."""
    work = sum((bettor.row[-1] - bettor.row[0]) * (len(bettor.bets) + 1) for bettor in bettors)
    pricer = RoundPricer(record.table, [bet.id for bet in record.bets], job_rounds=int(work))
    settled = [BettorAccounts(record, bettor, pricer) for bettor in bettors]
    shoes = record.rounds.shoe_count
    for first in range(0, shoes, _SHOES_PER_BATCH):
        stop = min(first + _SHOES_PER_BATCH, shoes)
        rows = range(record.starts[first], record.starts[stop])
        due = [
            (accounts, stakes) for accounts in settled if len(stakes := accounts.to_settle(rows))
        ]
        if due:
            priced = pricer.price(record.rounds.shoes(first, stop))
            for accounts, stakes in due:
                accounts.add(priced, rows.start, stakes)
        advance((stop - first) / shoes)
    return settled


# --- Rounds whose stakes the table should have refused. They are pointed out, and stand as placed.


def _limit_breaches(
    record: StakedRecord, bettor: RecordedBettor
) -> tuple[tuple[LimitBreach, ...], Mask]:
    """The breaches, most common first, and for each stake whether its round is among them."""
    bets = [record.bets[column] for column in bettor.bets]
    rows, round_of_stake = np.unique(bettor.row, return_inverse=True)
    number = record.rounds.number[rows]
    # Rounds with the same stakes, and as many of the bets still open, get the same answer.
    cases = np.zeros((len(rows), len(bets) + 1), np.int64)
    cases[round_of_stake, np.searchsorted(bettor.bets, bettor.bet)] = bettor.amount
    cases[:, -1] = sum(is_open(bet.last_round, number) for bet in bets)
    _, examples, case_of = np.unique(cases, axis=0, return_index=True, return_inverse=True)
    reasons = []
    for example in examples:
        placed = zip(bets, cases[example, :-1].tolist(), strict=True)
        stakes = {bet.id: amount for bet, amount in placed if amount}
        reasons.append(refusal(record.table, stakes, int(number[example])))
    reason_of_round, breaches = np.array(reasons, object)[case_of.ravel()], []
    for reason in dict.fromkeys(filter(None, reasons)):
        broken = rows[reason_of_round == reason]
        shoe, first = record.place(broken[0])
        breaches.append(
            LimitBreach(reason=reason, rounds=len(broken), first_shoe=shoe, first_round=first)
        )
    breaches.sort(key=lambda breach: -breach.rounds)
    return tuple(breaches), reason_of_round[round_of_stake].astype(bool)
