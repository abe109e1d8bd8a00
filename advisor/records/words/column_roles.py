"""What a column's heading says that it holds."""

import re
from functools import lru_cache

from advisor.records.schema import SIDES
from advisor.records.words.spellings import WINNER_WORDS, plain
from advisor.records.words.stake_words import STAKE_ROLES

ROLES = (
    *("shoe", "table", "round", "time", "winner", "burn", "player", "banker"),
    *("player_total", "banker_total", "p1", "p2", "p3", "b1", "b2", "b3"),
    *("player_pair", "banker_pair", "pair", "cards_left", *STAKE_ROLES),
)

_ID = "(?:id|no|nr|num|number|index|idx|name|uuid|code|count|counter|编号|編號|号|號|数|數)?"
_NAMED = {
    "shoe": f"(?:shoe|shuffle|sabot|zapato|靴|牌靴|슈|シュー){_ID}",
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
# Sides under such a heading are what somebody expected, or the winners of other rounds.
FORECAST = "bet|wager|pick|predict|guess|advice|side|choice|signal"
_WAGER = f"{FORECAST}|prev|last|next"
_CARD = "(?:cards?|c|hand|draw|牌|카드|カード)"
_HAND = "(?:hands?|手)?(?:cards?|牌|카드|カード)?"
_TOTAL = "(?:final|hand)?(?:total|score|points?|pts|value|val|sum|点数?|點數?|점수)"
_ORDINALS = {"first": "1", "1st": "1", "second": "2", "2nd": "2", "third": "3", "3rd": "3"}


def _beside(side: str, rest: str) -> re.Pattern[str]:
    """A side's name in any language, before or after the rest."""
    names = "|".join(plain(word) for word in WINNER_WORDS[side].split())
    return re.compile(f"(?:{names})s?{rest}|{rest}(?:{names})")


_PLAIN_ROLES = {role: re.compile(pattern) for role, pattern in _NAMED.items()} | {
    side + suffix: _beside(side, rest)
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
    side[0] + suffix: _beside(side, rest)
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
    return role or ("wager" if re.search(_WAGER, name) else None)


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
