"""Cards and winners, in the many ways that people write them."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from advisor.errors import InvalidCardError
from advisor.game.cards import CODE_OF, NO_CARD, Card
from advisor.game.rules import WINNERS

BAD_CARD = NO_CARD + 1

_NOTHING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "-", "--", "–", "—", "x"}
_NOTHING |= {".", "_", "\\n", "[]", "−"}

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
_BESIDE = {"win", "wins", "won", "winner", "natural", "nat", "super", "six", "lucky", "dragon"}
_BESIDE |= {"panda", "hand", "game", "the", "by", "with", "a", "on", "over", "to", "승", "승리"}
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

_MARKER = re.compile(
    r"[\W_]*(?:(?:new|next|start|end|begin)(?:[\W_]*of)?(?:[\W_]*(?:the )?shoe)?(?:[\W_]*\d+)?"
    r"|shoe(?:[\W_]*(?:start|end|change|begin)(?:ed)?|[\W_]*(?:no|id)?[\W_]*\w{0,3}\d+\b.*|\W+\w\W*)?"
    r"|(?:re)?shuffle[d]?|新靴|换靴|換靴|洗牌|第.+靴)[\W_]*|[\s:]*[-=*_~]{3,}[\s:]*",
    re.IGNORECASE,
)


def plain(text: str) -> str:
    """Lower case and ordinary width, without Latin accents or invisible characters."""
    if text.isascii():
        return text.strip().lower()
    letters = re.sub(
        "[\u0300-\u036f\u200b-\u200f\ufe0e\ufe0f\ufeff]", "", unicodedata.normalize("NFKD", text)
    )
    return unicodedata.normalize("NFC", letters).strip().casefold()


def is_nothing(text: str | None) -> bool:
    return text is None or plain(text) in _NOTHING


def is_marker(text: str) -> bool:
    """Whether the text stands between shoes, as do `New shoe`, `Shoe 12` and `-----`."""
    return len(text) <= 200 and bool(_MARKER.fullmatch(text))


def whole_number(text: str) -> int | None:
    """Also from `9.0`, `9,0` and `9.0E+00`, as spreadsheets write them."""
    word = plain(text)
    if re.fullmatch(r"\+?[0-9]{1,15}([.,]0+|\.[0-9]{1,15}e[+-]?[01]?[0-9]|e\+?[01]?[0-9])?", word):
        number = float(word.replace(",", "."))
        return int(number) if number.is_integer() and number < 2**53 else None
    return None


def code_key(text: str) -> str:
    """`1.0` is the code 1, but `001` is three codes."""
    word, number = plain(text), whole_number(text)
    return word if number is None or word.isdigit() else str(number)


_WINNER_OF = {
    plain(word): WINNERS.index(name)
    for name, words in WINNER_WORDS.items()
    for word in words.split()
}


def read_winner(text: str, codes: Mapping[str, int] | None = None) -> int | None:
    """An index into WINNERS."""
    if codes and code_key(text) in codes:
        return codes[code_key(text)]
    return _winner_in_words(text) if len(text) < 60 else None


@lru_cache(maxsize=4096)
def _winner_in_words(text: str) -> int | None:
    if (whole := re.sub(r"[\W_]", "", plain(text))) in _WINNER_OF:
        return _WINNER_OF[whole]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    spaced = re.sub(r"(?i)(?<=banker|player)(?=[a-z]{3})", " ", spaced)
    words = [_VICTORY.sub("", word) for word in re.findall(r"[^\W\d_]+", plain(spaced))]
    named = [word for word in words if word not in _BESIDE]
    # A lone letter with a number is a run, as in B3, and not one round.
    if len(named) != 1 or (len(named[0]) == 1 and re.search(r"\d", text)):
        return None
    return _WINNER_OF.get(named[0])


@lru_cache(maxsize=4096)
def read_card(text: str) -> int:
    """A card's code, NO_CARD or BAD_CARD."""
    word = plain(text)
    if word in _NOTHING or word in ("-1", "-1.0"):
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
    if not text.isascii() or _LONG_WORD.search(text):
        text = _SUIT_WORDS.sub(lambda found: found[1][0], plain(text))
        text = (_SUIT_BEHIND if text[:1].isalnum() else _SUIT_AHEAD).sub(r"\1\2", text)
    if "-1" in text:
        text = _MINUS_ONE.sub("x", text)
    tokens = _SEPARATORS.findall(text)
    codes = [read_card(token) for token in tokens]
    if max(codes, default=0) < NO_CARD:
        return codes
    if is_nothing(text):
        return []
    codes = [code for token in tokens for code in _run_together(token)]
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
