"""What a column's heading says that it holds."""

import re
from functools import lru_cache

from advisor.records.spellings import WINNER_WORDS, plain

ROLES = (
    *("shoe", "table", "round", "time", "winner", "burn", "player", "banker"),
    *("player_total", "banker_total", "p1", "p2", "p3", "b1", "b2", "b3"),
)

_ID = "(?:id|no|nr|num|number|index|idx|name|uuid|code|count|counter|编号|編號|号|號|数|數)?"
_NAMED = {
    "shoe": f"(?:shoe|sabot|zapato|靴|牌靴|슈|シュー){_ID}",
    "table": f"(?:table|session|desk|room|桌|台|테이블|テーブル){_ID}",
    "round": "(?:round|coup|hand|game|deal|play|rnd|ronda|mano|局|회차|라운드|ラウンド)"
    f"s?{_ID}(?:inshoe)?",
    "counter": "#|n|no|nr|num|number|id|index|idx|seq|序号|序號",
    "time": "(?:date|time|datetime|timestamp|ts|(?:played|created|dealt)?at|时间|時間|日期)"
    "(?:utc)?",
    "winner": "(?:game|round|hand|actual|final)?(?:winners?|results?|outcomes?|whowon|winningside"
    "|win|won|gagnant|resultat|resultado|ganador|ergebnis|结果|結果|赢家|贏家|勝者|결과|승자)(?:code)?",
    "burn": "burn(?:t|ed)?(?:cards?)?",
    "tie_mark": "(?:t|tie|draw|和)(?:wins?|won)?",
}
_WAGER = "bet|wager|pick|predict|guess|advice|side|choice|signal|prev|last|next"
_CARD = "(?:cards?|c|hand|draw|牌|카드|カード)"
_TOTAL = "(?:final|hand)?(?:total|score|points?|pts|value|val|sum|点数?|點數?|점수)"
_ORDINALS = {"first": "1", "1st": "1", "second": "2", "2nd": "2", "third": "3", "3rd": "3"}


def _either_order(side: str, rest: str) -> str:
    names = "|".join(plain(word) for word in WINNER_WORDS[side].split())
    return f"(?:{names})s?{rest}|{rest}(?:{names})"


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str | None:
    """One of ROLES, a weaker hint such as `counter` or `card3`, or None."""
    name = re.sub(r"[^\w#]|_", "", plain(heading[:80]))
    name = name.strip("#") or name
    for role, pattern in _NAMED.items():
        if re.fullmatch(pattern, name):
            return role
    for word, digit in _ORDINALS.items():
        name = name.replace(word, digit)
    digits = re.findall("[0-9]", name)
    rest = re.sub("[0-9]", "", name)
    for side in ("player", "banker"):
        if len(digits) == 1 and digits[0] in "1234" and not re.fullmatch("[0-9].", name):
            if re.fullmatch(_either_order(side, f"{_CARD}?(?:rank)?"), rest):
                return f"{side[0]}{digits[0]}"
            if re.fullmatch(_either_order(side, f"{_CARD}?val(?:ue)?"), rest):
                return f"{side[0]}{digits[0]}_value"
        if re.fullmatch(_either_order(side, "(?:hands?|手)?(?:cards?|牌|카드|カード)?"), name):
            return side
        if re.fullmatch(_either_order(side, _TOTAL), name):
            return f"{side}_total"
        if re.fullmatch(_either_order(side, "(?:wins?|won)"), name):
            return f"{side}_mark"
    if len(digits) == 1 and (rest in ("card", "cards") or name == f"c{digits[0]}"):
        return f"card{digits[0]}"
    return "wager" if re.search(_WAGER, name) else None
