"""How a log of bets names its columns, its bets, and how each bet ended."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from advisor.game.bets import Bet
from advisor.game.rules import WINNERS
from advisor.records.stakes import StatedResult
from advisor.records.words.spellings import WINNER_OF_WORD, code_key, is_nothing, squeezed
from advisor.tables.layers import catalogue

# With a bet's id after it, the role of a column that holds the stakes on that bet.
STAKE_ON = "stake_"
# In place of an id, for a stake on a bet that we do not know.
UNKNOWN_BET = "unknown"

_STAKE = "(?:bets?|wagers?|wagered|stakes?|staked|下注|投注|押注|베팅|배팅|ベット)"
_AMOUNT = "(?:amount|amt|金额|金額|额|額|금액)"
_MONEY = "(?:usd|eur|gbp|hkd|rmb|units?|chips)?"
_OF_A_BET = f"(?:my|our|main|current|actual)?{_STAKE}*"
_WIN_OR_LOSS = "(?:wins?|won)(?:or)?lo(?:sses|ss|se|st)"
_FUNDS = "(?:balance|bankroll|bal|wallet|funds|credits?|capital|equity|saldo|solde|余额|餘額|잔액)"

# Each role's headings, the most telling first: `bet_amount` is the stake even beside `bet_size`.
_HEADINGS = {
    "bet": (
        f"{_OF_A_BET}{_STAKE}(?:side|type|on|choice|position|target|name|area|spot|option|selection"
        "|hand|placed|kind|方向|区域|區域)",
        f"{_OF_A_BET}(?:side|choice|pick|selection|chosen(?:side)?|placedon|on|type|position)"
        f"|(?:player|user)s?(?:choice|pick|{_STAKE})|{_OF_A_BET}{_STAKE}|apuesta|aposta|wette",
    ),
    "stake": (
        f"{_OF_A_BET}(?:{_STAKE}{_AMOUNT}|{_AMOUNT}{_STAKE}){_MONEY}",
        f"(?:{_OF_A_BET}{_STAKE}(?:value|sum)?|einsatz|mise|apuesta|aposta|注码|注碼){_MONEY}",
        f"{_OF_A_BET}(?:{_AMOUNT}|betrag|montant|monto|importe){_MONEY}|{_OF_A_BET}{_STAKE}size"
        f"|(?:total|player|user)s?{_STAKE}{_AMOUNT}?",
        f"{_OF_A_BET}(?:units?(?:size|bet|staked)?|size|chips)",
    ),
    "bet_result": (
        f"{_OF_A_BET}(?:(?:is|did|has)?(?:win|won)|{_WIN_OR_LOSS}|wl|correct|hit|success)"
        f"|{_OF_A_BET}{_STAKE}(?:result|outcome|status)",
    ),
    "payout": (
        f"{_OF_A_BET}(?:round|hand)?(?:net(?:profit|win|result|pl|gain)?|profit(?:loss)?|pnl|pl"
        f"|{_WIN_OR_LOSS}|gain(?:loss)?|gewinn|delta|盈亏|盈虧|输赢|輸贏){_AMOUNT}?{_MONEY}",
        f"{_OF_A_BET}(?:(?:pay(?:out|off)|paid|returns?|returned|winnings|派彩){_AMOUNT}?"
        f"|(?:win|won){_AMOUNT}|{_AMOUNT}(?:won|paid|{_WIN_OR_LOSS})){_MONEY}",
        f"{_OF_A_BET}(?:win|won|result|outcome|wl){_MONEY}",
    ),
    "balance": (
        f"{_OF_A_BET}(?:(?:final|new|end|ending|closing|after){_FUNDS}|{_FUNDS}(?:after|end))"
        f"{_MONEY}",
        f"{_OF_A_BET}(?:running|account|player)?{_FUNDS}{_MONEY}",
    ),
    "bettor": (
        f"{_OF_A_BET}(?:bettor|better|gambler|patron|customer|client|user|member|guest|account"
        "|会员|會員|玩家|用户)(?:name|id|no|number)?|player(?:name|id)",
        f"{_OF_A_BET}(?:player|punter|name|nickname|who|person)",
        f"{_OF_A_BET}seat(?:no|number|id)?",
    ),
}
_PATTERNS = {role: list(map(re.compile, each)) for role, each in _HEADINGS.items()}
STAKE_ROLES = tuple(_HEADINGS)

_AROUND_A_BET = (
    re.compile(f"(?:my|side|main)?(?:{_STAKE}{_AMOUNT}?|{_AMOUNT})(?:on)?(.+?){_AMOUNT}?"),
    re.compile(
        f"(?:my|side|main)?{_STAKE}?(.+?)(?:side)?(?:{_STAKE}(?:{_AMOUNT}|size)?|{_AMOUNT})"
    ),
)
_IN_ONE_CELL = (
    re.compile(r"(?P<bet>[^\W\d][^\d$€£¥]*?)[\s:=x×]*(?P<amount>[$€£¥]?\s?\d[\d.,]*\s?\D{0,5})"),
    re.compile(r"(?P<amount>[$€£¥]?\d[\d.,]*[$€£¥uk]?)\s+(?:on\s+)?(?P<bet>[^\W\d].*)"),
)
# Bets whose names end in a number, which is no amount.
_NUMBERED = re.compile(r"(?:\w*(?:dragon|panda|lucky|super|natural|over|tiger)|tie(?:on)?)\d")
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
_RESULT_OF = {squeezed(w): each for each, words in _RESULT_WORDS.items() for w in words.split()}


@lru_cache(maxsize=4096)
def stake_roles_of(heading: str) -> dict[str, int]:
    """The roles that a heading suggests, each with how telling it is: 0 is the most."""
    name = squeezed(heading[:80])
    return {
        role: rank
        for role, patterns in _PATTERNS.items()
        for rank, pattern in reversed(list(enumerate(patterns)))
        if name and pattern.fullmatch(name)
    }


def bets_by_name(on_table: Iterable[Bet] = ()) -> dict[str, str]:
    """The ids of the catalogue's bets and a table's own, by each name that a log may use."""
    names = {word: bet for bet, words in _SHORT_NAMES.items() for word in words.split()}
    named = [(bet, str(entry["name"])) for bet, entry in catalogue().items()]
    for bet, name in (*named, *((bet.id, bet.name) for bet in on_table)):
        names |= {squeezed(name): bet, squeezed(bet): bet}
    return names


def read_bet(text: str, bets: Mapping[str, str], codes: Mapping[str, int]) -> str | None:
    """A bet's id. Only a bare side is the main bet: "Banker Dragon" is some other."""
    name = re.sub(f"^{_STAKE}(?:on)?|{_STAKE}$", "", squeezed(text[:80]))
    if name in bets:
        return bets[name]
    winner = codes.get(code_key(text), WINNER_OF_WORD.get(name))
    return None if winner is None else WINNERS[winner]


def bet_in_heading(heading: str, bets: Mapping[str, str]) -> str | None:
    """The bet whose stakes stand under a heading such as `bet_tie` or `Banker stake`."""
    name = squeezed(heading[:80])
    inner = (found[1] for pattern in _AROUND_A_BET if (found := pattern.fullmatch(name)))
    return next(filter(None, (read_bet(each, bets, {}) for each in inner)), None)


def is_no_bet(text: str) -> bool:
    return is_nothing(text) or bool(_NO_BET.fullmatch(squeezed(text)))


def read_result(text: str) -> StatedResult:
    """How a bet ended, from a word such as WIN or LOSE."""
    return _RESULT_OF.get(squeezed(text[:40]).removeprefix("you"), StatedResult.NOT_STATED)


def split_stake(text: str) -> tuple[str, str]:
    """The bet and the amount in one cell, as in `Banker $25` or `25 on B`. Either may be empty."""
    for pattern in _IN_ONE_CELL:
        if (found := pattern.fullmatch(text.strip()[:80])) and not _NUMBERED.fullmatch(
            squeezed(text)
        ):
            return found["bet"], found["amount"]
    return text, ""
