"""The options of an audit."""

from collections.abc import Sequence
from typing import Annotated

from advisor.options import PaceKeywords, RecordKeywords
from advisor.settings import Option, texts


class AuditKeywords(RecordKeywords, PaceKeywords, total=False):
    bettor: Annotated[
        str | Sequence[str] | None,
        Option("Report on this bettor only.", "NAME", texts, repeats=True),
    ]
