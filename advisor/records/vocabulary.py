"""How people write cards, winners, empty cells, flags and shoe markers.

Every reader takes its words from here, so a spelling works in all layouts or in none.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from advisor.errors import InvalidCardError
from advisor.game.cards import CODE_OF, NO_CARD, Card
from advisor.game.rules import WINNERS

BAD_CARD = NO_CARD + 1

WHAT_A_CARD_IS = "A card is A, 2 to 10, J, Q or K, or 1 to 13, with or without a suit, as in 9h."

_EMPTY_CELLS = {"", "na", "n/a", "#n/a", "<na>", "n.a.", "nan", "nat", "null", "none", "nil", "\\n"}
_EMPTY_CELLS |= {"undefined", "(null)", "(blank)", "(empty)", "[]", "{}"}
_EMPTY_CELLS |= {"-", "--", "–", "—", "−", ".", "_"}
# A cross is a tick in a column of ticks, and an empty cell anywhere else.
_CROSS = "x"
_TICKS = {_CROSS, "o", "●", "b", "p", "banker", "player"}

WINNER_WORDS = {
    "banker": "b banker bankers bank banco banko banca banque banquier bankier banqueiro dealer "
    "庄 莊 庄家 莊家 뱅커 뱅 バンカー",
    "player": "p player players punto ponto ponte punta punter joueur jugador jogador spieler "
    "闲 閒 閑 闲家 閒家 閑家 플레이어 플 プレイヤー プレーヤー プレイヤ",
    "tie": "t e tie ties tied draw drawn push standoff egalite egalitee egalitie egality egalit "
    "egal egalitaire equalite igualdad empate pareggio unentschieden "
    "和 和局 打和 平 平局 타이 무 무승부 タイ 引き分け 引分 引分け",
}
# Words that may stand beside a winner without changing it. "pair" and "loses" are not among them.
_NEUTRAL_WORDS = {"win", "wins", "won", "winner", "natural", "nat", "super", "six", "승", "승리"}
_NEUTRAL_WORDS |= {"lucky", "dragon", "panda", "hand", "game", "the", "by", "with", "a", "on"}
_NEUTRAL_WORDS |= {"over", "to"}
# A sentence such as "It is a tie!" allows more words. Without a verb, "Player points" is a heading.
_VERBS = {"is", "its", "it", "was", "has", "wins", "won", "ends", "ended", "goes", "takes"}
_SENTENCE_WORDS = _VERBS | {"s", "this", "that", "round", "coup", "result", "outcome", "in", "of"}
_SENTENCE_WORDS |= {"point", "points", "total", "score", "side", "at", "against", "vs", "again"}
_ANNOUNCED = re.compile(r"(?i)^\s*(?:result|outcome)\s*[:=]")
_VICTORY = re.compile(r"(?<=.)(の?勝ち|の?勝利|[赢贏胜勝]|승리|(?<!무)승)$")

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_SUIT_WORDS = re.compile(r"[\s_-]{0,3}(?:of[\s_-]?)?(spade|heart|diamond|club)s?")
_SEPARATORS = re.compile(r"[^\s,;|/+\[\](){}'\"、，_:&-]+")
_SUIT = "[shdc♠♥♦♣♤♡♢♧]"
_RANK = "(?:10|[0-9atjqk])"
_MINUS_ONE = re.compile(r"(?<![^\s,;\[(])-1(?![\w-])")  # no card, and not a dash before an ace
_LONG_WORD = re.compile("[A-Za-z]{4}")
_SUIT_AHEAD = re.compile(r"(?<!\w)([♠♥♦♣♤♡♢♧]) (\w)")
_SUIT_BEHIND = re.compile(r"(\w) ([♠♥♦♣♤♡♢♧])(?!\w)")
_RUN_TOGETHER = (re.compile(f"{_RANK}{_SUIT}?"), re.compile(f"{_SUIT}{_RANK}"))

_FLAGS = dict.fromkeys(("1", "true", "t", "y", "yes", "✓", "✔", "是"), True)
_FLAGS |= dict.fromkeys(("0", "false", "f", "n", "no", "否"), False)

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"""\s*(?: (?:19|20)\d\d [-/.年] \d\d? [-/.月] \d\d?          # 2025-03-01
             | \d\d? [-/.] \d\d? [-/.] (?:(?:19|20)\d\d|1[4-9]|[23]\d)\b  # 03/01/2025, 3/1/25
             | \d\d? [-/. ] {_MONTH} | {_MONTH} [-/. ] \d           # 5-Mar
             | \d\d? 月 \d
             | \d\d? : [0-5]\d : [0-5]\d\b                         # 10:03:05
             | [34]\d{{4}} (?:\.0)? \s*$ )                          # a spreadsheet's count of days
    """,
    re.IGNORECASE | re.VERBOSE,
)

SHOE_WORD = "(?:shoe|sabot|zapato|schlitten|牌?靴|슈|シュー)"
_NUMBER_WORD = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|twenty"
    "|first|second|third|\\w{3,9}th|last|final|\\d+(?:st|nd|rd|th))"
)
_MARKER = re.compile(
    rf"""[\W_]*(?:
        (?:new|next|start(?:ing)?|end|begin(?:ning)?) (?:[\W_]*of)?         # Start of shoe 2
            (?:[\W_]*(?:the\ |a\ )?(?:new\ )?{SHOE_WORD} (?:[\W_]*(?:number|no))?)? (?:[\W_]*\d+)?
      | (?:table[\W_]*\w+[\W_]+)? {SHOE_WORD} (?:
            [\W_]*(?:start|end|change|begin)(?:ed|s)?                       # Shoe ended
          | [\W_]*(?:number|numero|num|nr|no|id|n°)?[\W_]*\w{{0,3}}\d+\b.*  # Shoe number 2, Monday
          | \W+(?:number\W+)?(?:\w|{_NUMBER_WORD})\W*                          # Shoe A, Shoe two
        )?
      | (?:the\ )?{_NUMBER_WORD}\W+{SHOE_WORD}                                     # Second shoe
      | (?:cards\ )?(?:re)?shuffl(?:ed?|ing) | 新靴|换靴|換靴|洗牌|第.+靴
    )[\W_]* | [\s:]*[-=*_~]{{3,}}[\s:]*""",
    re.IGNORECASE | re.VERBOSE,
)


def plain(text: str) -> str:
    """Lower case and ordinary width, without Latin accents or invisible characters."""
    if text.isascii():
        return text.strip().lower()
    letters = re.sub(
        "[\u0300-\u036f\u200b-\u200f\ufe0e\ufe0f\ufeff]", "", unicodedata.normalize("NFKD", text)
    )
    return unicodedata.normalize("NFC", letters).strip().casefold()


def alphanumeric(text: str) -> str:
    """Like `plain`, but keeping only letters and digits."""
    return re.sub(r"[\W_]", "", plain(text))


def is_date(text: str) -> bool:
    """Whether the text starts with a date or a time of day, whose numbers could pass for cards."""
    return bool(_DATE.match(text))


def read_flag(text: str) -> bool | None:
    """Yes or no, as in `true`, `1` and `N`."""
    return _FLAGS.get(code_key(text))


def read_tick(text: str) -> bool | None:
    """A flag, or a mark such as `x` or a side's initial that stands for yes."""
    return True if plain(text) in _TICKS else read_flag(text)


def name_key(name: str) -> str:
    """The name of a column or sheet in a form for comparing."""
    return " ".join(plain(name).split())


def is_empty(text: str | None) -> bool:
    return text is None or (word := plain(text)) in _EMPTY_CELLS or word == _CROSS


def is_marker(text: str) -> bool:
    """Whether the text stands between shoes, as do `New shoe`, `Shoe 12` and `-----`."""
    return len(text) <= 200 and bool(_MARKER.fullmatch(text))


def whole_number(text: str) -> int | None:
    """A whole number, also when a spreadsheet wrote it as `9.0`, `9,0` or `9.0E+00`."""
    word = plain(text)
    if re.fullmatch(r"\+?[0-9]{1,15}([.,]0+|\.[0-9]{1,15}e[+-]?[01]?[0-9]|e\+?[01]?[0-9])?", word):
        number = float(word.replace(",", "."))
        return int(number) if number.is_integer() and number < 2**53 else None
    return None


def read_count(text: str) -> int | None:
    """A round or shoe number, which may be written `#12` or `12.`."""
    return whole_number(text.strip().removeprefix("#").removesuffix("."))


def code_key(text: str) -> str:
    """A winner code in a form for comparing. `1.0` is the code 1, but `001` stays as it is."""
    word, number = plain(text), whole_number(text)
    return word if number is None or word.isdigit() else str(number)


def read_id(text: str) -> str | None:
    """An id without the `.0` that a spreadsheet adds, or the apostrophe that `as_text` adds."""
    name = unicodedata.normalize("NFC", text).strip().removeprefix("'").strip()
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", name)
    return plain(number[1]) if number else name or None


WINNER_OF_WORD = {
    plain(word): WINNERS.index(name)
    for name, words in WINNER_WORDS.items()
    for word in words.split()
}


def read_winner(text: str, codes: Mapping[str, int] | None = None) -> int | None:
    """The winner that the text names, as an index into WINNERS."""
    if codes and code_key(text) in codes:
        return codes[code_key(text)]
    return _winner_in_words(text) if len(text) < 60 else None


def is_winner(text: object, codes: Mapping[str, int] | None = None) -> bool:
    return isinstance(text, str) and read_winner(text, codes) is not None


@lru_cache(maxsize=4096)
def _winner_in_words(text: str) -> int | None:
    if (whole := alphanumeric(text)) in WINNER_OF_WORD:
        return WINNER_OF_WORD[whole]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _ANNOUNCED.sub("", text))
    spaced = re.sub(r"(?i)(?<=banker|player)(?=[a-z]{3})", " ", spaced)
    words = [_VICTORY.sub("", word) for word in re.findall(r"[^\W\d_]+", plain(spaced))]
    beside = _NEUTRAL_WORDS | _SENTENCE_WORDS if _VERBS.intersection(words) else _NEUTRAL_WORDS
    named = [word for word in words if word not in beside]
    # A lone letter with a number is a run, as in B3, and not one round.
    if len(named) != 1 or (len(named[0]) == 1 and re.search(r"\d", text)):
        return None
    return WINNER_OF_WORD.get(named[0])


@lru_cache(maxsize=4096)
def read_card(text: str) -> int:
    """A card's code, NO_CARD or BAD_CARD."""
    word = plain(text)
    if is_empty(word) or word in ("-1", "-1.0"):
        return NO_CARD
    if (number := whole_number(word)) is not None:
        word = str(number)
    word = re.sub(r"[\s'\"]", "", _SUIT_WORDS.sub(lambda found: found[1][0], word))
    for rank, name in enumerate(_RANK_WORDS.split(), start=1):
        word = word.replace(name, str(rank))
    word = re.sub(r"1[123]", lambda found: "jqk"[int(found[0]) - 11], word)
    try:
        return CODE_OF[Card.parse(word)]
    except InvalidCardError:
        return BAD_CARD


def read_hand(text: str) -> list[int]:
    """The codes of cards written with any separator, or with none, as in `Kh9s`."""
    if is_date(text):
        return [BAD_CARD]
    if not text.isascii() or _LONG_WORD.search(text):
        text = _SUIT_WORDS.sub(lambda found: found[1][0], plain(text))
        text = (_SUIT_BEHIND if text[:1].isalnum() else _SUIT_AHEAD).sub(r"\1\2", text)
    if "-1" in text:
        text = _MINUS_ONE.sub("x", text)
    tokens = _SEPARATORS.findall(text)
    codes = [read_card(token) for token in tokens]
    if max(codes, default=0) < NO_CARD:
        return codes
    if is_empty(text):
        return []
    # If the other cards are separated, a number such as 25 is not two cards run together.
    codes = [
        code
        for token in tokens
        for code in ([read_card(token)] if token.isdigit() and tokens[1:] else _run_together(token))
    ]
    while codes and codes[-1] == NO_CARD:
        codes.pop()
    return [BAD_CARD if code == NO_CARD else code for code in codes]


@lru_cache(maxsize=4096)
def is_cards(text: str, fewest: int, most: int = 1000) -> bool:
    """Whether the text is this many cards and nothing else."""
    codes = read_hand(text) if len(text) <= 1000 else []
    return fewest <= len(codes) <= most and max(codes, default=0) < NO_CARD


def _run_together(token: str) -> list[int]:
    if (code := read_card(token)) != BAD_CARD:
        return [code]
    word = plain(token)
    for pattern in _RUN_TOGETHER:
        if "".join(parts := pattern.findall(word)) == word:
            return [read_card(part) for part in parts]
    return [BAD_CARD]
