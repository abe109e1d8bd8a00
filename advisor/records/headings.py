"""What a column heading means, and which row of a table is the header."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from advisor.game.rules import WINNERS
from advisor.game.table import Bet
from advisor.records.amounts import CURRENCY_SIGN, CURRENCY_WORD, DOLLAR_COUNTRY
from advisor.records.lines import is_comment, is_run, split_label
from advisor.records.schema import SIDES
from advisor.records.stakes import StatedResult
from advisor.records.vocabulary import (
    SHOE_WORD,
    WINNER_OF_WORD,
    WINNER_WORDS,
    alphanumeric,
    code_key,
    is_cards,
    is_empty,
    is_marker,
    is_winner,
    name_key,
    plain,
)
from advisor.tables.load import catalogue

# --- Headings and cells in a log of bets

# Stands for the id of a bet that is neither in the catalogue nor on the table.
UNKNOWN_BET = "unknown"

_STAKE = "(?:bets?|wagers?|wagered|stakes?|staked|下注|投注|押注|베팅|배팅|ベット)"
_AMOUNT = "(?:amount|amt|金额|金額|额|額|금액)"
_MONEY = f"(?:in)?(?:{CURRENCY_WORD}|hk|us|nt)?"  # currency signs are already removed
_PREFIX = f"(?:my|our|main|current|actual)?{_STAKE}*"
_WIN_OR_LOSS = "(?:wins?|won)(?:or)?lo(?:sses|ss|se|st)"
_FUNDS = "(?:balance|bankroll|bal|wallet|funds|credits?|capital|equity|saldo|solde|余额|餘額|잔액)"

# Each role's headings, the most specific first: `bet_amount` is the stake even beside `bet_size`.
_STAKE_HEADINGS = {
    "bet": (
        f"{_PREFIX}{_STAKE}(?:side|type|on|choice|position|target|name|area|spot|option|selection"
        "|hand|placed|kind|方向|区域|區域)",
        f"{_PREFIX}(?:side|choice|pick|selection|chosen(?:side)?|placedon|on|type|position|spot)"
        f"|(?:player|user)s?(?:choice|pick|{_STAKE})|{_PREFIX}{_STAKE}|apuesta|aposta|wette",
    ),
    "stake": (
        f"{_PREFIX}(?:{_STAKE}{_AMOUNT}|{_AMOUNT}{_STAKE})",
        f"(?:{_PREFIX}{_STAKE}(?:value|sum)?|einsatz|mise|apuesta|aposta|注码|注碼)",
        f"{_PREFIX}(?:{_AMOUNT}|betrag|montant|monto|importe)|{_PREFIX}{_STAKE}size"
        f"|(?:total|player|user)s?{_STAKE}{_AMOUNT}?",
        f"{_PREFIX}(?:units?(?:size|bet|staked)?|size|chips)",
    ),
    "bet_result": (
        f"{_PREFIX}(?:(?:is|did|has)?(?:win|won)|{_WIN_OR_LOSS}|wl|correct|hit|success)"
        f"|{_PREFIX}{_STAKE}(?:result|outcome|status)",
    ),
    "payout": (
        f"{_PREFIX}(?:round|hand|player|user)?(?:net(?:profit|win|result|pl|gain)?|profit(?:loss)?|pnl|pl"
        f"|{_WIN_OR_LOSS}|gain(?:loss)?|gewinn|delta|盈亏|盈虧|输赢|輸贏){_AMOUNT}?",
        f"{_PREFIX}(?:(?:player|user)?(?:pay(?:out|off)|paid|returns?|returned|winnings|派彩){_AMOUNT}?"
        f"|(?:win|won){_AMOUNT}|{_AMOUNT}(?:won|paid|{_WIN_OR_LOSS}))",
        f"{_PREFIX}(?:win|won|result|outcome|wl)",
    ),
    "balance": (
        f"{_PREFIX}(?:(?:final|new|end|ending|closing|after){_FUNDS}|{_FUNDS}(?:after|end))",
        f"{_PREFIX}(?:running|account|player)?{_FUNDS}",
    ),
    "bettor": (
        f"{_PREFIX}(?:bettor|better|gambler|patron|customer|client|user|member|guest|account"
        "|会员|會員|玩家|用户)(?:name|id|no|number)?|player(?:name|id)",
        f"{_PREFIX}(?:player|punter|name|nickname|who|person)",
        f"{_PREFIX}seat(?:no|number|id)?",
    ),
}
_AROUND = dict.fromkeys(("stake", "payout", "balance"), _MONEY)
_STAKE_PATTERNS = {
    role: [re.compile("{0}(?:{1}){0}".format(_AROUND.get(role, ""), text)) for text in patterns]
    for role, patterns in _STAKE_HEADINGS.items()
}
STAKE_ROLES = tuple(_STAKE_HEADINGS)

_BET_IN_HEADING = (
    re.compile(f"(?:my|side|main)?(?:{_STAKE}{_AMOUNT}?|{_AMOUNT})(?:on)?(.+?){_AMOUNT}?"),
    re.compile(
        f"(?:my|side|main)?{_STAKE}?(.+?)(?:side)?(?:{_STAKE}(?:{_AMOUNT}|size)?|{_AMOUNT})"
    ),
)
_BET_WITH_AMOUNT = (
    re.compile(
        rf"(?P<bet>[^\W\d]\D*?)[\s:=x×]*(?P<amount>{CURRENCY_SIGN}?\s?\d[\d.,]*\s?\D{{0,5}})"
    ),
    re.compile(
        rf"(?P<amount>{CURRENCY_SIGN}?\d[\d.,]*(?:{CURRENCY_SIGN}|[uk])?)"
        r"\s+(?:on\s+)?(?P<bet>[^\W\d].*)"
    ),
)
# Bets whose names end in a number that must not be taken for an amount.
_NUMBERED_BET = re.compile(r"(?:\w*(?:dragon|panda|lucky|super|natural|over|tiger)|tie(?:on)?)\d")
_SHORT_NAMES = {
    "player_pair": "pp ppair pairplayer puntopair 闲对 閒對 閑對",
    "banker_pair": "bp bpair pairbanker bancopair 庄对 莊對",
    "either_pair": "anypair",
}
_NO_BET = re.compile(r"no(?:bet|ne)?|nb|skip(?:ped)?|pass(?:ed)?|wait|s[ia]tout|0+|false|观望|觀望")
_RESULT_WORDS = {
    StatedResult.WON: "w win wins won winner gagne gewonnen ganada 赢 贏 胜 勝 승 勝ち",
    StatedResult.LOST: "l lose loses loss lost loose loser perdu verloren perdida "
    "输 輸 负 負 패 負け",
    StatedResult.PUSHED: "push pushed tie t draw standoff returned refund refunded 和 退",
}
_RESULT_OF = {
    alphanumeric(w): result for result, words in _RESULT_WORDS.items() for w in words.split()
}


@lru_cache(maxsize=4096)
def stake_roles_of(heading: str) -> dict[str, int]:
    """The stake roles that a heading suggests, each with a rank: 0 is the best match."""
    name = _without_signs(heading)
    return {
        role: rank
        for role, patterns in _STAKE_PATTERNS.items()
        for rank, pattern in reversed(list(enumerate(patterns)))
        if name and pattern.fullmatch(name)
    }


def _without_signs(heading: str) -> str:
    return alphanumeric(re.sub(rf"(?<![a-z]){DOLLAR_COUNTRY}\$", "", plain(heading[:80])))


def bets_by_name(on_table: Iterable[Bet] = ()) -> dict[str, str]:
    """The ids of the catalogue's bets and a table's own, by each name that a log may use."""
    names = {word: bet for bet, words in _SHORT_NAMES.items() for word in words.split()}
    named = [(bet, str(entry["name"])) for bet, entry in catalogue().items()]
    for bet, name in (*named, *((bet.id, bet.name) for bet in on_table)):
        names |= {alphanumeric(name): bet, alphanumeric(bet): bet}
    return names


def bet_of_name(text: str, bets: Mapping[str, str]) -> str | None:
    """A bet's id. Only a side on its own means the main bet: "Banker Dragon" does not."""
    name = re.sub(f"^{_STAKE}(?:on)?|{_STAKE}$", "", alphanumeric(text[:80]))
    return WINNERS[WINNER_OF_WORD[name]] if name in WINNER_OF_WORD else bets.get(name)


def read_bet(text: str, bets: Mapping[str, str], codes: Mapping[str, int]) -> str | None:
    """The id of the bet in a cell, which may also hold its amount."""
    names = text, split_stake(text)[0]
    coded = (WINNERS[codes[key]] for key in map(code_key, names) if key in codes)
    return next(coded, None) or bet_of_name(names[0], bets) or bet_of_name(names[1], bets)


def bet_in_heading(heading: str, bets: Mapping[str, str]) -> str | None:
    """The bet whose stakes stand under a heading such as `bet_tie` or `Banker stake`."""
    name = _without_signs(heading)
    inner = (
        found[1]
        for text in (name, re.sub(f"{_MONEY}$", "", name))
        for pattern in _BET_IN_HEADING
        if (found := pattern.fullmatch(text))
    )
    return next(filter(None, (bet_of_name(text, bets) for text in inner)), None)


def is_no_bet(text: str) -> bool:
    return is_empty(text) or bool(_NO_BET.fullmatch(alphanumeric(text)))


def read_result(text: str) -> StatedResult:
    """How a bet ended, from a word such as WIN or LOSE."""
    return _RESULT_OF.get(alphanumeric(text[:40]).removeprefix("you"), StatedResult.NOT_STATED)


def split_stake(text: str) -> tuple[str, str]:
    """The bet and the amount in one cell, as in `Banker $25` or `25 on B`. Either may be empty."""
    for pattern in _BET_WITH_AMOUNT:
        found = pattern.fullmatch(text.strip()[:80])
        if found and not _NUMBERED_BET.fullmatch(alphanumeric(text)):
            return found["bet"], found["amount"]
    return text, ""


# --- Headings of rounds

ROLES = (
    *("shoe", "table", "round", "time", "winner", "burn", "player", "banker"),
    *("player_total", "banker_total", "p1", "p2", "p3", "b1", "b2", "b3"),
    *("player_pair", "banker_pair", "pair", "cards_left", *STAKE_ROLES),
)

_ID = "(?:id|no|nr|num|number|index|idx|name|uuid|code|count|counter|编号|編號|号|號|数|數)?"
_ROUND_HEADINGS = {
    "shoe": f"(?:{SHOE_WORD}|shuffle){_ID}",
    "table": f"(?:table|session|desk|room|桌|台|테이블|テーブル){_ID}",
    "round": "(?:round|coup|hand|game|deal|play|rnd|ronda|mano|局|회차|라운드|ラウンド)"
    f"s?{_ID}(?:inshoe)?",
    "counter": "#|n|no|nr|num|number|id|index|idx|seq|序号|序號",
    "time": "(?:date|time|datetime|timestamp|ts|(?:played|created|dealt)?at|时间|時間|日期)"
    "(?:utc)?|(?:trade|play|game|bet|round|hand|session)(?:date|time|datetime|timestamp)",
    "cards_left": "(?:shoe|deck|num|n)?(?:cards?(?:left|remaining|remain)|"
    "(?:remaining|unseen)cards)(?:inshoe|count)?|cardsinshoe|remaining|剩余牌数?|剩餘牌數?",
    "decks": "(?:n|num|no|number)?(?:of)?decks(?:inshoe|pershoe|used|count)?|shoedecks"
    "|(?:num|n)deck|deck(?:count|num)",
    "pair": "pairs?(?:outcome|result|type)?|对子|對子",
    "winner": "(?:game|round|hand|actual|final)?(?:winners?|results?|outcomes?|whowon|winningside"
    "|win|won|actual|gagnant|resultat|resultado|ganador|ergebnis|结果|結果|赢家|贏家|勝者|결과|승자)(?:code)?",
    "burn": "burn(?:t|ed)?(?:cards?)?",
    "tie_mark": "(?:t|tie|draw|和)(?:wins?|won)?",
}
# Sides under such a heading are predictions, or the winners of other rounds.
FORECAST = (
    "bet|wager|pick|predi[cz]|guess|advi[cs]|side|choice|signal|recomm?[ae]nd|sugg?e[sr]|forecast"
    "|pro(?:g)?nos|previs|expected|hint|(?<![a-z])tipp?s?(?![a-z])|预测|預測|推荐|推薦|예측|추천|予想"
)
_WAGER = f"{FORECAST}|prev|last|next"
_CARD = "(?:cards?|c|hand|draw|牌|카드|カード)"
_HAND = "(?:hands?|手)?(?:cards?|牌|카드|カード)?"
_TOTAL = "(?:final|hand)?(?:total|score|points?|pts|value|val|sum|点数?|點數?|점수)"
_ORDINALS = {"first": "1", "1st": "1", "second": "2", "2nd": "2", "third": "3", "3rd": "3"}


def _side_pattern(side: str, rest: str) -> re.Pattern[str]:
    """A side's name in any language, before or after the rest."""
    names = "|".join(plain(word) for word in WINNER_WORDS[side].split())
    return re.compile(f"(?:{names})s?{rest}|{rest}(?:{names})")


_PLAIN_ROLES = {role: re.compile(pattern) for role, pattern in _ROUND_HEADINGS.items()} | {
    side + suffix: _side_pattern(side, rest)
    for side in SIDES
    for suffix, rest in (
        ("", _HAND),
        ("_total", _TOTAL),
        ("_mark", "(?:wins?|won)"),
        ("_pair", "(?:is|has)?(?:pair|对子?|對子?|페어|ペア)(?:flag)?"),
    )
}
# Matched with the card's number taken out; it goes where the braces are.
_CARD_ROLES = {
    side[0] + suffix: _side_pattern(side, rest)
    for side in SIDES
    for suffix, rest in (("{}", f"{_CARD}?(?:rank)?"), ("{}_value", f"{_CARD}?val(?:ue)?"))
}


@lru_cache(maxsize=2**17)
def role_of(heading: str) -> str | None:
    """One of ROLES, a weaker hint such as `counter`, `wager` or `card3`, or None."""
    name = re.sub(r"[^\w#]|_", "", plain(heading[:80]))
    name = name.strip("#") or name
    name = re.sub("^(?:is|has)(?=.+pair$)", "", name)
    role = _first_match(_PLAIN_ROLES, name) or _card_role(name)
    return role or ("wager" if re.search(_WAGER, words_of(heading)) else None)


def words_of(heading: str) -> str:
    """A heading in plain form, with a space between the words of `lastTip`."""
    return plain(re.sub("(?<=[a-z])(?=[A-Z])", " ", heading[:200]))


def _card_role(name: str) -> str | None:
    for word, digit in _ORDINALS.items():
        name = name.replace(word, digit)
    found = re.fullmatch("([^0-9]*)([1-6])([^0-9]*)", name)
    if not found or re.fullmatch("[0-9].", name):  # 2c is a card, and 3B a run
        return None
    number, rest = found[2], found[1] + found[3]
    if rest in ("card", "cards", "c"):
        return f"card{number}"
    role = _first_match(_CARD_ROLES, rest)
    return role.format(number) if role and number <= "4" else None


def _first_match(patterns: dict[str, re.Pattern[str]], name: str) -> str | None:
    return next((role for role, pattern in patterns.items() if pattern.fullmatch(name)), None)


# --- Finding the header among titles, comments and data

ROWS_TO_FIND_HEADER = 60
_NAMED_SCORE = 10_000  # of a heading that the user named: more than any guess
SHOE_HEADING = re.compile(r"(?i)\s*shoe[\W_]*\d+\s*")

Row = Sequence[str | None]

STREAK = re.compile(r"(?i)[bpt]\d+")
# A round's row may name this many sides: the winner, a bet and a prediction.
MAX_SIDES_IN_A_ROW = 3
_FIRST_CARDS = {"p1", "p2", "b1", "b2"}
_SIDE_NAMES = {"player", "banker", "tie_mark", "player_mark", "banker_mark"}


class Header(NamedTuple):
    row: int = -1
    headings: Sequence[str] = ()
    score: int = 0  # 0 if there is no header


def find_header(rows: Sequence[Row], chosen: Sequence[str] = ()) -> Header:
    """The row with most of the headings that the user has `chosen`, or else most known ones."""
    best, results_above = Header(), False
    start = [[(cell or "").strip() for cell in row] for row in rows[:ROWS_TO_FIND_HEADER]]
    filled = [(at, row) for at, row in enumerate(start) if any(row)]
    for place, (at, row) in enumerate(filled):
        above = filled[place - 1][1] if place else []
        below = filled[place + 1][1] if place + 1 < len(filled) else []
        is_data = _is_among_results(row, above) or _is_among_results(row, below)
        under_winner = (role_of(heading) == "winner" for heading in best.headings)
        is_data = is_data or any(map(_is_result, compress(row, under_winner)))
        for headings in (row, _join_group_headings(above, row)):
            named = len(set(chosen).intersection(map(name_key, headings))) if chosen else 0
            score = _NAMED_SCORE * named or (0 if is_data else header_score(headings))
            # Below the first result, one known word such as "Shoe" does not make a header.
            if score > max(best.score, results_above):
                best = Header(at, headings, score)
        results_above = results_above or any(map(_is_result, row))
    return best


def table_header(rows: Sequence[Row], chosen: Sequence[str], *, split_at_spaces: bool) -> Header:
    """The header, known or not. `split_at_spaces` warns that a title may look like one."""
    header = find_header(rows, chosen)
    if not split_at_spaces:
        return header if header.score else _unknown_header(rows)
    return Header() if header.score < _NAMED_SCORE and _is_title_of_shoes(header, rows) else header


def _unknown_header(rows: Sequence[Row]) -> Header:
    """A header without any known heading: a word above each cell of the first data row."""
    above = Header()
    for at, row in enumerate(rows[:ROWS_TO_FIND_HEADER]):
        cells = [(cell or "").strip() for cell in row]
        filled = {place for place, cell in enumerate(cells) if cell}
        if not filled or is_comment(cells[min(filled)]):
            continue
        if all(_is_word(cells[place]) for place in filled) and not is_marker(" ".join(cells)):
            above = Header(at, cells, 1)
            continue
        named = {place for place, heading in enumerate(above.headings) if heading}
        if len(named) == 1:  # a title, unless it says that the sides below are forecasts
            warns = re.search(FORECAST, words_of("".join(above.headings)))
            return above if named == filled and warns and _is_result("".join(cells)) else Header()
        return above if len(named & filled) > 1 and filled - {0} <= named else Header()
    return Header()


def _is_title_of_shoes(header: Header, rows: Sequence[Row]) -> bool:
    """Whether a supposed header, split at spaces, is really a title above whole shoes.

    A title may well hold a word that could be a heading, as "Friday at the Star" does.
    """

    def is_shoe(words: list[str]) -> bool:
        label, rest = split_label(" ".join(words))
        if label and is_run(rest, {}):
            return True
        fits = len(words) == len(header.headings)
        return not fits and sum(map(_is_result, words)) > MAX_SIDES_IN_A_ROW and is_run(rest, {})

    below = [words for row in rows[header.row + 1 :] if (words := list(filter(None, row)))]
    with_results = [row for row in below if any(_is_result(w) or is_run(w, {}) for w in row)]
    return sum(map(is_shoe, with_results)) * 2 > len(with_results)


def _is_marker_row(cells: Sequence[str]) -> bool:
    """Whether the cells are a marker such as "Shoe number 2", whole or split at its spaces."""
    if len(cells) == 1:
        return is_marker(cells[0]) and role_of(cells[0]) != "shoe"
    has_number = any(cell.strip("#:.").isdigit() for cell in cells)
    is_in_words = all(len(cell) > 1 and not re.search(r"\d", cell) for cell in cells)
    return (has_number or is_in_words) and is_marker(" ".join(cells))


def _is_word(cell: str) -> bool:
    is_data = _is_data(cell) or _is_result(cell) or is_run(cell, {})
    return not is_data and not cell[0].isdigit()


def header_score(row: Row) -> int:
    """The number of known headings in a row. A row of results, "Banker, Player", scores 0."""
    cells = [cell.strip() for cell in row if cell and cell.strip()]
    if sum(bool(SHOE_HEADING.fullmatch(cell)) for cell in cells) > 1:
        return 2
    is_run_of_letters = any(len(cell) > 2 and not cell.upper().strip("BPT") for cell in cells)
    if is_run_of_letters or _is_marker_row(cells):
        return 0
    roles = {role for cell in cells if (role := role_of(cell)) and role not in ("wager", "decks")}
    about_stakes = [c for c in cells if stake_roles_of(c) and role_of(c) in (None, "wager")]
    if len(about_stakes) > 1:
        roles.update(about_stakes)
    results = [cell for cell in cells if _is_result(cell)]
    data = sum(map(_is_data, cells))
    repeats = len(set(results)) < len(results)
    if any(map(STREAK.fullmatch, results)) and (repeats or not roles >= _FIRST_CARDS):
        return 0
    says_winner = "winner" in map(str.lower, cells)
    is_one_result = is_winner(" ".join(cells)) and not says_winner
    if (repeats and len(results) > 3) or is_one_result:
        return 0
    if roles <= _SIDE_NAMES:
        return 2 if len(roles) > 1 and not data and not repeats else 0
    return len(roles) if data < len(roles) else 0


@lru_cache(maxsize=4096)
def _is_result(cell: str) -> bool:
    return is_winner(cell) or bool(STREAK.fullmatch(cell))


@lru_cache(maxsize=4096)
def _is_data(cell: str) -> bool:
    return role_of(cell) is None and (is_cards(cell[:40], 1) or cell.replace(".", "").isdigit())


def _is_among_results(row: Sequence[str], other: Sequence[str]) -> bool:
    """Whether the row's "Banker" or "Player" has more of the same next to it, and so is data."""
    named = [at for at, cell in enumerate(row) if _is_result(cell)]
    beside = [other[at] for at in named if at < len(other) and other[at]]
    enough = len(beside) >= min(2, len(named)) or sum(map(_is_result, other)) > 1
    return enough and all(map(_is_result, beside)) and any(cell.upper() != "T" for cell in beside)


def _join_group_headings(above: Row, headings: Sequence[str]) -> list[str]:
    """Join headings such as "Card 1" to the "Player" or "Banker" in the row above them."""
    if not {"player", "banker"} <= {role_of(cell) for cell in above if cell}:
        return []
    if is_marker(" ".join(filter(None, headings))) and "123" not in "".join(headings):
        return []  # the row above is then a shoe's winners, not a heading
    joined, group = [], ""
    for at, heading in enumerate(headings):
        over = (above[at] if at < len(above) else None) or ""
        group = over or group
        both = f"{group} {heading}"
        is_side = role_of(group) in ("player", "banker") and heading and role_of(both)
        joined.append(both if is_side else heading or over)
    numbers_cards = "".join(headings).count("123") == 2
    is_header = numbers_cards or not any(_is_data(cell) or _is_result(cell) for cell in headings)
    return joined if is_header else []
