"""Parse stakes typed in short form: `b25`, `p10 t5`, `dragon 5`, or a side or an amount alone."""

import re
from collections.abc import Iterator

from advisor.errors import UsageError, did_you_mean
from advisor.game.entries import parse_stake
from advisor.game.position import Stakes
from advisor.game.rules import WINNERS
from advisor.game.table import Table
from advisor.text import quoted

_AMOUNT = r"[0-9.][0-9.,]*"


def read_stakes(text: str, table: Table, usual: Stakes) -> dict[str, int]:
    """Parse stakes, taking an omitted bet or amount from `usual`. An amount of 0 means no bet."""
    words = text.lower().split()
    main = max(usual, key=lambda bet: (table.bets[bet].is_main, usual[bet]), default=None)
    if len(words) == 1 and re.fullmatch(_AMOUNT, words[0]):
        if not (stake := parse_stake(words[0])):
            return {}
        if main is None:
            raise UsageError(f"Name the bet too, as in b{words[0]}.")
        return {main: stake}
    stakes = {}
    for name, amount in _pairs(words, table):
        bet = _bet_named(name, table)
        like = main if main and table.bets[bet].is_main and table.bets[main].is_main else bet
        if not amount and like not in usual:
            raise UsageError(f"How much on {table.bets[bet].name}? Write it as in {name} 25.")
        stakes[bet] = parse_stake(amount) if amount else usual[like]
    return {bet: stake for bet, stake in stakes.items() if stake}


def _pairs(words: list[str], table: Table) -> Iterator[tuple[str, str]]:
    while words:
        word, *words = words
        if re.fullmatch(_AMOUNT, word):
            raise UsageError(f"Which bet is {word} on? Put the bet first, as in b{word}.")
        joined = re.fullmatch(rf"(.*?)({_AMOUNT})", word.rstrip(","))
        if words and re.fullmatch(_AMOUNT, words[0]):
            yield word, words.pop(0).rstrip(",")
        elif joined and word not in table.bets:
            yield joined[1], joined[2]
        else:
            yield word, ""


def _bet_named(name: str, table: Table) -> str:
    """Find a bet by its id, a prefix or its initials (pp, d7). b, p and t are the main three."""
    for fitting in (
        [bet for bet in table.bets if bet == name or (bet in WINNERS and bet.startswith(name))],
        [bet for bet in table.bets if initials(bet) == name],
        [bet for bet in table.bets if bet.startswith(name)],
    ):
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise UsageError(f"{quoted(name)} could be {' or '.join(fitting[:4])}. Type more.")
    raise UsageError(f"There is no bet {quoted(name)}. {did_you_mean(name, table.bets)}")


def initials(bet: str) -> str:
    return "".join(part[0] for part in re.findall(r"[a-z]+|[0-9]", bet))
