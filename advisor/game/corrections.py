"""Corrections: how they rewrite a shoe's entries, and what changes as a result."""

from collections import Counter
from dataclasses import dataclass

from advisor.errors import UsageError
from advisor.game.cards import Card
from advisor.game.entries import Entry
from advisor.game.position import Position
from advisor.game.rules import Round

_NOT_PART_OF_A_ROUND = ("burn", "?", "join", "bet")


def corrected(position: Position, correction: Entry) -> list[Entry]:
    """The shoe's entries with this correction made. All others keep their order."""
    numbered, number = position.entries, correction.number
    entries = [e._replace(number=n) if e.kind == "bet" else e for n, e in numbered]
    if number == 0 and not correction.bet:
        return _with_burn(entries, correction)
    of_round = [at for at, (n, entry) in enumerate(numbered) if n == number]
    played = [at for at in of_round if entries[at].kind not in _NOT_PART_OF_A_ROUND]
    may_be_empty = number == position.number and (correction.kind == "insert" or correction.bet)
    if not (played or may_be_empty):
        raise UsageError(f"This shoe has no round {number}. Check the numbers.")
    start = played[0] if played else len(entries)
    if correction.bet:
        same_bet = [at for at in of_round if entries[at].bet == correction.bet]
        stake = Entry("bet", number=number, bet=correction.bet, stake=correction.stake)
        return _spliced(entries, same_bet, start, [stake])
    cards = [at for at in played if entries[at].cards]
    if correction.place or correction.kind == "edit":
        return _with_cards(entries, cards, start, correction)
    if correction.kind == "delete":
        return _spliced(entries, played, start, [])
    if correction.kind == "insert":
        # Insert before this round's stakes, so that they stay with its cards.
        stakes = [at for at in of_round if entries[at].kind == "bet"]
        start = stakes[0] if stakes and _only_stakes_between(entries, stakes[0], start) else start
        return _spliced(entries, [], start, _whole_round(correction, may_be_unfinished=False))
    whole = _whole_round(correction, may_be_unfinished=number == position.number)
    return _spliced(entries, played, start, whole)


def _only_stakes_between(entries: list[Entry], first: int, second: int) -> bool:
    return all(entry.kind in ("bet", "?") for entry in entries[first:second])


def _spliced(entries: list[Entry], removed: list[int], at: int, added: list[Entry]) -> list[Entry]:
    before = [entry for index, entry in enumerate(entries[:at]) if index not in removed]
    later = [entry for index, entry in enumerate(entries[at:], at) if index not in removed]
    return before + added + later


def _with_burn(entries: list[Entry], correction: Entry) -> list[Entry]:
    others = [entry for entry in entries if entry.kind != "burn"]
    if correction.kind == "delete" and len(others) < len(entries):
        return others
    if len(correction.cards) != 1:
        raise UsageError("Round 0 is the burn. Give its one card, as in fix 0=K.")
    return [Entry("burn", correction.cards), *others]


def _with_cards(entries: list[Entry], cards: list[int], start: int, change: Entry) -> list[Entry]:
    """Apply a correction to single cards. `cards` and `start` are the indices in `entries` of the
    round's cards and of its first entry.
    """
    kind = entries[cards[0]].kind if cards else "card"
    added = [Entry(kind, (card,)) for card in change.cards]
    if change.kind == "edit":
        # The new cards also replace an entry of a winner alone, or of "missed".
        return _spliced(entries, cards or [start], start, added)
    if change.kind == "insert" and change.place == len(cards) + 1:
        return _spliced(entries, [], cards[-1] + 1 if cards else start, added)
    if change.place > len(cards):
        raise UsageError(
            f"This shoe has no card {change.place} in round {change.number}. Check the numbers."
        )
    at = cards[change.place - 1]
    return _spliced(entries, [] if change.kind == "insert" else [at], at, added)


def _whole_round(correction: Entry, *, may_be_unfinished: bool) -> list[Entry]:
    if correction.winners:
        return [Entry("result", winners=correction.winners)]
    if not correction.cards:
        return [Entry("missed")]
    hands = Round.of(correction.cards)
    if hands.dealt != correction.cards or (hands.next_card and not may_be_unfinished):
        raise UsageError("Those cards are not one whole round. Give them in dealing order.")
    return [Entry("card", (card,)) for card in correction.cards]


def cards_entered(position: Position, number: int) -> tuple[Card, ...]:
    """A round's cards in the order of their entry. Round 0 is the burn."""
    return tuple(
        card
        for entry_round, entry in position.entries
        if (0 if entry.kind == "burn" else entry_round) == number
        for card in entry.cards
    )


@dataclass(frozen=True)
class Changes:
    """What a correction did. Round numbers are those from before it."""

    round: int  # the one corrected
    later_rounds: tuple[int, ...]  # later rounds whose cards changed, or that are gone
    winners: tuple[int, ...]  # rounds that had a winner, and now have another or none
    renumbered_by: int  # 1 or -1 if a whole round was inserted or deleted ahead of others
    moved_stakes: tuple[int, ...]  # rounds that now have other stakes
    dropped: tuple[Card, ...]  # no longer counted as seen
    instead: Entry | None  # an insertion that gives the same round, and drops nothing


def changes(before: Position, after: Position, correction: Entry) -> Changes:
    number = correction.number
    shift = 0
    if number and not correction.place and after.number != before.number:
        shift = {"insert": 1, "delete": -1}.get(correction.kind, 0)
    # Each round as it was numbered, with its number now. A deleted round has none.
    numbers = range(1, before.number + 2)
    now = {n: n + shift if n >= number else n for n in numbers}
    if shift < 0:
        del now[number]
    was_played, is_played = rounds_entered(before), rounds_entered(after)
    was_won, is_won = (
        {r.number: r.winner for r in position.rounds} for position in (before, after)
    )
    later = [n for n in now if n > number and n in was_played]
    dropped = _cards(before) - _cards(after)
    stakes_now = {n: after.stakes.get(now[n], {}) for n in now}
    restaked = [n for n in numbers if before.stakes.get(n, {}) != stakes_now.get(n, {})]
    return Changes(
        number,
        tuple(n for n in later if was_played[n] != is_played.get(now[n])),
        tuple(n for n in now if n in was_won and was_won[n] != is_won.get(now[n])),
        shift if later or (shift > 0 and number in was_played) else 0,
        tuple(restaked),
        tuple(dropped.elements()),
        _insertion_for(cards_entered(before, number), correction) if dropped else None,
    )


def rounds_entered(position: Position) -> dict[int, list[Entry]]:
    """The entries that make up each round, by its number."""
    rounds: dict[int, list[Entry]] = {}
    for number, entry in position.entries:
        if entry.kind not in _NOT_PART_OF_A_ROUND:
            rounds.setdefault(number, []).append(entry)
    return rounds


def _cards(position: Position) -> Counter[Card]:
    return Counter(card for _, entry in position.entries for card in entry.cards)


def _insertion_for(entered: tuple[Card, ...], correction: Entry) -> Entry | None:
    """The insertion that the user probably meant by retyping a round with one more card.

    Retyping drops the round's old last cards, which really began the next round.
    """
    if correction.kind != "fix" or correction.place or not correction.number:
        return None
    typed = correction.cards
    for at, card in enumerate(typed[:-1]):
        if typed[:at] + typed[at + 1 :] == entered[: len(typed) - 1]:
            return Entry("insert", (card,), correction.number, at + 1)
    return None
