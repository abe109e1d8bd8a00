"""The confirmation of an accepted entry, shared by line mode and the screen."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from advisor.game.corrections import Changes
from advisor.game.entries import CORRECTIONS
from advisor.game.limits import refusal
from advisor.game.position import Position
from advisor.live.scorekeeper import Entered
from advisor.live.wording import cards_text, result_text
from advisor.odds.summary import stakes_text
from advisor.text import counted, listed

STAKING_KINDS = ("bet", "repeat", "double")


def receipts_for(entered: Sequence[Entered]) -> list[str]:
    """The receipts of these entries. Of consecutive stakes, the last receipt covers them all."""
    following = [*entered[1:], None]
    told = [
        receipt(step)
        for step, then in zip(entered, following, strict=False)
        if not (step.entry.bet and then and then.entry.bet)
    ]
    return [words for words in told if words]


def receipt(entered: Entered) -> str:
    entry, before, after = entered
    if entry.kind in STAKING_KINDS:
        return _stakes_receipt(after, after.coming_round)
    if entry.bet:
        return f"Corrected. {_stakes_receipt(after, entry.number)}"
    if entry.kind in CORRECTIONS:
        return f"Corrected. {changes_text(entered)}"
    if entry.kind == "new" and before.coming_stakes:
        return "Your stakes on a round that was never dealt are taken off."
    if (
        entry.kind in ("missed", "end")
        and after.stakes.get(before.number)
        and not after.just_finished
    ):
        return f"Your stakes on round {before.number} wait until a fix gives its winner or cards."
    return ""


def _stakes_receipt(position: Position, number: int) -> str:
    stakes = position.stakes.get(number, {})
    words = f"Round {number}: you stake {stakes_text(position.table, stakes) or 'nothing'}."
    if position.in_round and number > position.number:
        words += f" Round {position.number} is still being dealt."
    if stakes and (outside := refusal(position.table, stakes, number)):
        words += f" Kept as entered, but: {outside}"
    return words


def changes_text(entered: Entered) -> str:
    return " ".join(_change_sentences(entered, entered.changes))


def _change_sentences(entered: Entered, changes: Changes) -> Iterator[str]:
    entry, before, after = entered
    now = next((seen for seen in after.rounds if seen.number == changes.round), None)
    if now and (entry.kind != "delete" or entry.place):
        yield f"Round {now.number}: {result_text(now)}."
    if changes.renumbered_by:
        way = "up" if changes.renumbered_by > 0 else "down"
        yield f"Later rounds have their numbers moved {way} by one."
    if changes.later_rounds:
        yield f"Later cards fall differently in {_rounds_text(changes.later_rounds)}."
    elif not changes.renumbered_by:
        yield "No later round changed."
    if changes.winners:
        yield f"The winner changed in {_rounds_text(changes.winners)}."
    if changes.moved_stakes:
        yield f"Your stakes changed in {_rounds_text(changes.moved_stakes)}."
    yield f"Dropped: {cards_text(changes.dropped)}." if changes.dropped else "No card dropped."
    if changes.instead:
        yield f"If the dropped cards began the next round, undo and enter: {changes.instead}"
    elif after.in_round and (changes.later_rounds or not before.in_round):
        cards = counted(len(after.hands.dealt + after.loose), "card")
        yield f"Round {after.number} has {cards} so far."


def _rounds_text(numbers: Sequence[int]) -> str:
    """As in "rounds 2 to 5, 7 and 8"."""
    parts = []
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in group]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run

    return f"round{'' if len(numbers) == 1 else 's'} {listed(parts)}"
