"""What all jobs share: a result that shows itself, the record of what was run, and progress."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from advisor import reports
from advisor.errors import UsageError
from advisor.files import atomic_path, check_output
from advisor.game.table import Table, bet_conditions, limits_text, table_terms
from advisor.options import FilePath
from advisor.results import NOT_IN_JSON, Result
from advisor.settings import file_path, parsed, setting

if TYPE_CHECKING:
    import polars as pl

# Called with the work done so far, and the total work.
Progress = Callable[[int, int], None]


@dataclass(frozen=True, kw_only=True, repr=False)
class JobResult(Result, ABC):
    """All that one job found. Declare a subclass with `repr=False`, to keep the short repr."""

    job_name: ClassVar[str]  # the command's name, and so the page's
    # What was run, under headings such as "Data" and "Table": the end of the page.
    provenance: Mapping[str, str] = field(default_factory=dict, metadata=NOT_IN_JSON)
    # Files that were read, which the page must not replace.
    _inputs: tuple[Path, ...] = field(default=(), metadata=NOT_IN_JSON, compare=False)

    @abstractmethod
    def _outline(self) -> reports.outline.Outline:
        """What the terminal, the notebook and the page all draw."""

    def _page_outline(self) -> reports.outline.Outline:
        """Overridden by a job that must do more work for its charts."""
        return self._outline()

    def report(self, path: FilePath | None = None, *, command: str | None = None) -> Path:
        """Write one HTML page that works offline. `command` is shown as the way to repeat it."""
        target = parsed("path", file_path, f"{self.job_name}.html" if path is None else path)
        check_page_path(target, self._inputs)
        ran = {**self.provenance, **({"Command": command} if command else {})}
        return write_page(target, reports.page.render(self._page_outline(), ran))

    def __repr__(self) -> str:
        return reports.notebook.as_text(self._outline())

    def _repr_html_(self) -> str:
        return reports.notebook.as_html(self._outline())


def frame(rows: Iterable[Mapping[str, Any]], **options: Any) -> pl.DataFrame:
    """A result's rows as a frame. polars is slow to import, so it waits until one is wanted."""
    import polars as pl

    return pl.DataFrame(list(rows), infer_schema_length=None, **options)


def check_page_path(path: Path, inputs: Iterable[Path] = (), option: str = "report") -> None:
    check_output(path, inputs)
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{setting(option, keyword='path')} {path}: the name must end in .html.")


def write_page(path: Path, html: str) -> Path:
    with atomic_path(path) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")
    return path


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


def checked_progress(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise UsageError("progress: give a function of the work done and the work in all.")
    return progress or (lambda done, total: None)


def advancing(progress: Progress | None, total: int) -> Callable[[int], None]:
    """A callback that adds up the shoes finished, and reports the sum to `progress`."""
    done, tell = 0, checked_progress(progress)

    def advance(shoes: int) -> None:
        nonlocal done
        done += shoes
        tell(done, total)

    advance(0)
    return advance
