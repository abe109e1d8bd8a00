"""How people write cards, winners, empty cells, flags, amounts and shoe markers.

Every reader takes its words from here, so a spelling works in all layouts or in none.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from advisor.errors import InvalidCardError
from advisor.game.cards import CODE_OF, NO_CARD, Card
from advisor.game.rules import WINNERS
from advisor.records.limits import check_rounds
from advisor.records.notes import Notes, left_out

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


# --- Amounts of money, such as $1,250.50, 1.250,50 €, (20) and 2k ---

DECIMAL_MARKS = {"point": ".", "comma": ","}

_SIMPLE_AMOUNT = re.compile(r"(-?[0-9]{1,15})(?:\.([0-9]{1,2}))?")
CURRENCY_SIGN = "[$¢-¥֏؋৳฿៛₠-⃀﷼]"
# ISO 4217 without ALL, BOB and TOP, which are common words; then coins, and names of currencies.
_CURRENCIES = """
aed afn amd ang aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd brl bsd btn bwp byn bzd
cad cdf chf clp cnh cny cop crc cup cve czk djf dkk dop dzd egp ern etb eur fjd fkp gbp gel
ghs gip gmd gnf gtq gyd hkd hnl htg huf idr ils inr iqd irr isk jmd jod jpy kes kgs khr kmf
kpw krw kwd kyd kzt lak lbp lkr lrd lsl lyd mad mdl mga mkd mmk mnt mop mru mur mvr mwk mxn
myr mzn nad ngn nio nok npr nzd omr pab pen pgk php pkr pln pyg qar ron rsd rub rwf sar sbd
scr sdg sek sgd shp sle sos srd ssp stn syp szl thb tjs tmt tnd try ttd twd tzs uah ugx usd
uyu uzs ves vnd vuv wst xaf xcd xof xpf yer zar zmw btc eth ltc doge sol trx xrp usdt usdc
rmb ntd rm rp rs kr zł euro dollar pound franc peso rupee rupiah ruble ringgit naira rand
lira reais dong yuan yen baht unit chip 元 円 원 港币 港幣 港元 美元 人民币 руб บาท
"""
CURRENCY_WORD = rf"(?:(?:{'|'.join(sorted(_CURRENCIES.split(), key=len, reverse=True))})s?)"
DOLLAR_COUNTRY = "(?:hk|us|au?|ca?|nt|nz|sg?|mop|r)"  # as in HK$
_CURRENCY = re.compile(rf"{DOLLAR_COUNTRY}?{CURRENCY_SIGN}|(?:r[ps]|kr)\.|{CURRENCY_WORD}|u$")
_NUMBER = re.compile(r"([-+]?)([0-9.,]{1,40})(e[-+]?[0-9]{1,2})?([k万萬]?)(-?)")
_SCALES = {"": 1, "k": 1000, "万": 10_000, "萬": 10_000}
# One mark before three digits: 1.250 is a thousand times more in Germany than in Britain.
_AMBIGUOUS_AMOUNT = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
# A typed number that prints so gets a fourth decimal, and then cannot be taken for thousands.
THREE_DECIMALS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
_MAX_HUNDREDTHS = 10**17


def number_text(printed: str) -> str:
    """The text for a number that its container stores as a number."""
    return f"{printed}0" if re.match(THREE_DECIMALS, printed) else printed


def read_amount(text: str, decimal_mark: str = ".") -> int | None:
    """An amount in hundredths. `decimal_mark` is used only if the text is ambiguous."""
    if simple := _SIMPLE_AMOUNT.fullmatch(text):
        return int(simple[1] + (simple[2] or "").ljust(2, "0"))
    if not (found := _split_amount(text)):
        return None
    sign, digits, exponent, scale, sign_behind = found.groups("")
    mark = _own_decimal_mark(digits) or decimal_mark
    whole, _, fraction = digits.partition(mark)
    grouping = re.escape("," if mark == "." else ".")
    is_grouped = re.fullmatch(
        f"[0-9]*|[0-9]{{1,3}}(?:{grouping}[0-9]{{2,3}})*{grouping}[0-9]{{3}}", whole
    )
    if not is_grouped or not re.fullmatch("[0-9]*", fraction) or not whole + fraction:
        return None
    number = Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction or 0}{exponent}") * _SCALES[scale]
    hundredths = int((number * 100).to_integral_value(ROUND_HALF_UP))
    if hundredths >= _MAX_HUNDREDTHS:
        return None
    return -hundredths if "-" in (sign, sign_behind) else hundredths


def decimal_marks(texts: Iterable[str]) -> tuple[set[str], list[str]]:
    """The decimal marks that these amounts show, and the amounts that could be read either way."""
    shown, ambiguous_amounts = set(), []
    for text in texts:
        if ("." in text or "," in text) and (found := _split_amount(text)):
            if mark := _own_decimal_mark(found[2]):
                shown.add(mark)
            else:
                ambiguous_amounts.append(text)
    return shown, ambiguous_amounts


def _split_amount(text: str) -> re.Match[str] | None:
    word = _CURRENCY.sub("", plain(text[:60]).replace("−", "-").replace("–", "-").lstrip("'"))
    # Inside a number, a space or an apostrophe is allowed only as a thousands separator.
    word = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<!\d)\s+|\s+(?!\d)|[.,]-$", "", word)
    return _NUMBER.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", word))


def _own_decimal_mark(digits: str) -> str | None:
    marks = re.findall("[.,]", digits)
    if not marks or _AMBIGUOUS_AMOUNT.fullmatch(digits):
        return None
    if marks.count(marks[-1]) > 1:  # a repeated mark can only separate thousands
        return "," if marks[-1] == "." else "."
    return str(marks[-1])


# --- Lines of text, for the layouts without fixed columns ---

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
COMMENT = r"^\s*(?:#|//|```)"
_TOKEN = re.compile(r"[^\s,;|:'\"\[\]()>→、，]+")
_LABEL = re.compile(
    r"""\s*( (?:shoe|table|靴) \s?\#?\s? \w+ \s?[:,;\t]  # Shoe 3,
           | (?:shoe|table|靴) (?:\ number|\ no\.?)? \s?\#?\s? \d+ [\s,;]  # Shoe number 3
           | [^,;:]{1,40} :(?!\d)                        # Monday:
           | \d+[.)]\s )                                 # 3.""",
    re.IGNORECASE | re.VERBOSE,
)


class TextLine(NamedTuple):
    number: int
    text: str
    shoe: str | None = None  # its name, where a column or a key gives one


def lines_of(text: str) -> list[TextLine]:
    """Numbered lines. Of several empty lines in a row, only the first is kept."""
    pairs = enumerate(pairwise(["", *text.split("\n")]), start=1)
    return [TextLine(number, line) for number, (above, line) in pairs if line or above]


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def split_label(text: str) -> tuple[str | None, str]:
    """A name at the start of a line, as in `Shoe 3: …`, and the rest."""
    if named := _LABEL.match(text):
        return named[1].strip(" \t,;:.)\"'"), text[named.end() :]
    return None, text


def is_comment(text: str) -> bool:
    """Whether a line is a comment. One that announces a new shoe counts as a marker instead."""
    if not re.match(COMMENT, text) or _SPREADSHEET_ERROR.match(text):
        return False
    return not (is_marker(text) and any(map(str.isalpha, text)))


def without_comments(lines: Sequence[TextLine], notes: Notes) -> list[TextLine]:
    """Drop the comments. If most lines start like `#12 BPPT`, `#` introduces a shoe number."""
    numbered = sum(bool(re.match(r"\s*#\d", line.text)) for line in lines)
    if numbered * 2 > sum(bool(line.text.strip()) for line in lines):
        lines = [line._replace(text=re.sub(r"^\s*#(?=\d)", "", line.text)) for line in lines]
    comments = [line.number for line in lines if is_comment(line.text)]
    notes += left_out("comment", comments)
    return [line for line in lines if not is_comment(line.text)] if comments else list(lines)


# --- Several winners in one word, such as BPPTB, B3, 3B2P and B-P-T ---

UNREADABLE = "?"

_LONGEST_RUN = 200
_LETTER_AND_COUNT = re.compile(r"(\D)(?:[x×*]?(\d+))?")
_DIGIT_OF_LETTER = str.maketrans({name[0]: str(at) for at, name in enumerate(WINNERS)})


class Run(NamedTuple):
    """The winners of consecutive rounds."""

    winners: str = ""  # a character a round: an index into WINNERS, or UNREADABLE
    faults: tuple[str, ...] = ()  # the text of each unreadable round

    @property
    def readable(self) -> int:
        return len(self.winners) - len(self.faults)

    @property
    def is_all_ties(self) -> bool:
        """Whether there are only ties. The Ts are then far more likely tens, or part of a name."""
        return not self.winners.strip(f"{WINNERS.index('tie')}{UNREADABLE}")

    @classmethod
    def unreadable(cls, text: str) -> "Run":
        return cls(UNREADABLE, (text.strip()[:40],))


def joined(runs: list[Run]) -> Run:
    winners = [run.winners for run in runs]
    check_rounds(sum(map(len, winners)))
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
    """Read each letter as one round, or as the number of rounds written next to it."""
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
