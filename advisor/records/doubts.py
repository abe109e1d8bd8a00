"""How a reader stops when it cannot be sure, and the options that it offers the user.

An offer is data until it is shown, so that `read` can try it on the file first.
"""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from advisor.errors import AdvisorError, DataError, UsageError
from advisor.settings import setting

_SAFE_IN_DOUBLE_QUOTES = re.compile(r'[^"$`!\\%]*')


class Offer(NamedTuple):
    keyword: str
    value: object
    when: str = ""  # the case that it is right for, as in "if it is the winner"

    def __str__(self) -> str:
        spelt = setting(self.keyword, self.value)
        if spelt.startswith("--"):
            option, _, value = spelt.partition(" ")
            spelt = f"{option} {_for_a_shell(value)}"
        return f"{spelt} {self.when}".strip()


def _for_a_shell(value: str) -> str:
    """Double quotes where they will do, since Windows knows no others."""
    if re.fullmatch(r"[\w=,.+-]+", value):
        return value
    return f'"{value}"' if _SAFE_IN_DOUBLE_QUOTES.fullmatch(value) else shlex.quote(value)


class Doubt(Exception):
    """`cause` is whole sentences. `otherwise` is the advice for when no offer helps."""

    def __init__(
        self,
        cause: str,
        offers: Iterable[Offer] = (),
        *,
        otherwise: str = "",
        is_damage: bool = False,  # the data is at fault, though an offer may read round it
    ) -> None:
        super().__init__(cause)
        self.cause, self.offers = cause, list(offers)
        self.otherwise, self.is_damage = otherwise, is_damage

    def as_error(self, offers: list[Offer]) -> AdvisorError:
        if not offers:
            return DataError(f"{self.cause} {self.otherwise}".strip())
        kind = DataError if self.is_damage else UsageError
        return kind(f"{self.cause} Use {', or '.join(map(str, offers))}.")


def ask_for_codes(where: str, counts: Mapping[str, int], *more: Offer) -> Doubt:
    """`counts` says how often each code is used. Of three, the rarest is surely the tie."""
    codes = sorted(counts)
    offers = []
    if 0 < len(codes) <= 3:
        tie = min(codes[::-1], key=counts.__getitem__) if len(codes) == 3 else None
        sides = [code for code in codes if code != tie]
        for order in (("player", "banker"), ("banker", "player")):
            meaning = dict(zip(sides, order, strict=False)) | ({tie: "tie"} if tie else {})
            offers.append(
                Offer(
                    "codes", dict(sorted(meaning.items())), f"if {sides[0]} is {order[0].title()}"
                )
            )
    listed = ", ".join(code[:20] for code in codes[:6])
    cause = f"{where} gives winners as the codes {listed}, and files differ in what those mean."
    if offers:
        return Doubt(cause, [*offers, *more], otherwise="Write banker, player or tie instead.")
    raise UsageError(f"{cause} Say what each means with {setting('codes')}.")
