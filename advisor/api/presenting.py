"""What the result of every job can do: write its page, and show itself in a notebook."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from advisor.errors import UsageError
from advisor.files import atomic_path, check_output
from advisor.game.table import Table
from advisor.options import FilePath
from advisor.results import NOT_IN_JSON, Findings
from advisor.settings import setting
from advisor.tables.describe import bet_conditions, limits_text, table_terms

if TYPE_CHECKING:
    from reports.wording import Rows


@dataclass(frozen=True, kw_only=True, repr=False)
class JobResult(Findings, ABC):
    """Mixed into a job's findings. Declare the mix with `repr=False`, to keep the short repr."""

    job_name: ClassVar[str]  # the command's name, and so the page's

    # Files that were read, which the page must not replace.
    _inputs: tuple[Path, ...] = field(default=(), metadata=NOT_IN_JSON, compare=False)

    def __init_subclass__(cls) -> None:
        # The findings come first among the bases, and their repr lists every figure.
        cls.__repr__ = JobResult.__repr__  # type: ignore[method-assign]

    def report(self, path: FilePath | None = None, *, command: str | None = None) -> Path:
        """Write one HTML page that works offline. `command` is shown as the way to repeat it."""
        target = Path(f"{self.job_name}.html" if path is None else path)
        check_page_path(target, self._inputs)
        page = self._page({**self.provenance, **({"Command": command} if command else {})})
        with atomic_path(target) as draft:
            draft.write_text(page, encoding="utf-8", errors="replace")
        return target

    @abstractmethod
    def _page(self, provenance: Mapping[str, str]) -> str:
        """The page's HTML. Import `reports` inside, since plotly is slow to load."""

    @abstractmethod
    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        """A title and the answer in sentences, and the tables that matter most."""

    def __repr__(self) -> str:
        return "\n".join(self._digest()[0])

    def _repr_html_(self) -> str:
        from reports.notebook import digest_html

        return digest_html(*self._digest())


def check_page_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_output(path, inputs)
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{setting('report')} {path}: the name must end in .html.")


def provenance(table: Table, seed: int | None, facts: Mapping[str, str]) -> dict[str, str]:
    """What was run: a job's own facts, and then those that every page ends with."""
    from importlib.metadata import version

    bets = (
        f"{bet.name} {bet.payout_text} "
        f"({', '.join([limits_text(bet), *bet_conditions(table, bet)])})"
        for bet in table.bets.values()
    )
    return {
        **facts,
        "Table": f"{table.name}. {' '.join(table_terms(table))}",
        "Bets": "; ".join(bets),
        **({} if seed is None else {"Seed": str(seed)}),
        "Version": f"baccarat-advisor {version('baccarat-advisor')}",
    }
