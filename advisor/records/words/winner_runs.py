"""Several winners in one word: `BPPTB`, `B3`, `3B2P`, `B-P-T`, `庄闲和`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from advisor.errors import DataError
from advisor.game.rules import WINNERS
from advisor.records.schema import MAX_ROUNDS
from advisor.records.words.lines import tokens_of
from advisor.records.words.spellings import plain, read_winner

UNREADABLE = "?"

_LONGEST_RUN = 200
_LETTER_AND_COUNT = re.compile(r"(\D)(?:[x×*]?(\d+))?")
_DIGIT_OF_LETTER = str.maketrans({name[0]: str(at) for at, name in enumerate(WINNERS)})


class Run(NamedTuple):
    winners: str = ""  # a character a round: an index into WINNERS, or UNREADABLE
    faults: tuple[str, ...] = ()  # the text of each unreadable round

    @property
    def readable(self) -> int:
        return len(self.winners) - len(self.faults)

    @property
    def is_all_ties(self) -> bool:
        """Then the Ts are far more likely tens, or the start of a table's name."""
        return not self.winners.strip(f"{WINNERS.index('tie')}{UNREADABLE}")

    @classmethod
    def unreadable(cls, text: str) -> "Run":
        return cls(UNREADABLE, (text.strip()[:40],))


def check_length(rounds: int) -> None:
    if rounds > MAX_ROUNDS:
        raise DataError(f"over the limit of {MAX_ROUNDS:,} rounds. Split it.")


def joined(runs: list[Run]) -> Run:
    winners = [run.winners for run in runs]
    check_length(sum(map(len, winners)))
    return Run("".join(winners), tuple(fault for run in runs for fault in run.faults))


def read_run(token: str, codes: Mapping[str, int]) -> Run:
    if token.isdigit() and not codes:
        return Run.unreadable(token)
    if (winner := read_winner(token, codes)) is not None:
        return Run(str(winner))
    if len(token) > _LONGEST_RUN and not read_run(token[:_LONGEST_RUN], codes).readable:
        return Run.unreadable(token)
    word = plain(token)
    if word and set(word) <= codes.keys():
        return Run("".join(str(codes[letter]) for letter in word))
    if word and set(word) <= set("bpt"):
        return Run(word.translate(_DIGIT_OF_LETTER))
    if len(parts := [part for part in re.split("[-/._]", word) if part]) > 1:
        run = joined([read_run(part, codes) for part in parts])
    else:
        run = _letters(parts[0] if parts else "")
    return run if run.readable >= 0.7 * len(run.winners) > 0 else Run.unreadable(token)


def _letters(word: str) -> Run:
    """Each letter is a round, or as many as the number beside it says."""
    if re.fullmatch(r"(?:\d++[x×*]?[bpt])++", word):
        word = re.sub(r"(\d+)[x×*]?([bpt])", r"\2\1", word)
    if word[:1].isdigit():
        return Run()
    runs = []
    for letter, count in _LETTER_AND_COUNT.findall(word):
        # E is égalité on its own, but inside a word it is too common a letter to trust.
        winner = None if letter == "e" else read_winner(letter)
        length = int(count[:9] or 1)
        if winner is None or not 0 < length <= _LONGEST_RUN:
            runs.append(Run.unreadable(letter + count))
        else:
            runs.append(Run(str(winner) * length))
    return joined(runs)


def is_run(text: str, codes: Mapping[str, int]) -> bool:
    """Whether one cell holds several results."""
    if read_winner(text, codes) is not None:
        return False
    run = joined([read_run(token, codes) for token in tokens_of(text[:300])])
    return run.readable >= max(2, 0.75 * len(run.winners)) and not run.is_all_ties
