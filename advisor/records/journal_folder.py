"""Where journals are kept, and which is the latest.

Beside its journals the folder holds two files: `latest`, with the path of the one last written
to, and `elsewhere`, with a line for each journal that was recorded outside the folder.
"""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_data_path

from advisor.errors import UsageError


def journal_folder() -> Path:
    chosen = os.environ.get("BACCARAT_HOME")
    return Path(chosen) if chosen else user_data_path("baccarat-advisor", appauthor=False)


def new_journal_path() -> Path:
    folder = journal_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"{folder}: cannot keep journals there ({error.strerror}). Use --record FILE."
        ) from None
    return folder / f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.jsonl"


def latest_journal_path(
    advice: str = "Name a file, or keep a journal with `baccarat live`.",
) -> Path:
    """The journal that `live` last wrote to. `advice` ends the error if there is none."""
    latest = noted_as_latest()
    if latest is None:
        raise UsageError(f"There is no journal yet. {advice}")
    if not os.path.isfile(latest):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise UsageError(
            f"The latest journal, {latest}, is gone; `baccarat journals` lists others. {advice}"
        )
    return latest


def noted_as_latest() -> Path | None:
    with suppress(OSError):
        if noted := (journal_folder() / "latest").read_bytes():
            return Path(os.fsdecode(noted))
    return None


def known_journals() -> list[Path]:
    """The folder's, and those recorded elsewhere that are still there."""
    latest = noted_as_latest()
    paths = [*journal_folder().glob("*.jsonl"), *_elsewhere(), *([latest] if latest else [])]
    return sorted({path.resolve() for path in filter(os.path.isfile, paths)})


def note_journal(path: Path, *, as_latest: bool) -> None:
    """So that it can be listed and resumed. The journal itself never depends on this."""
    folder, path = journal_folder(), path.resolve()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if path not in folder.resolve().glob("*.jsonl") and path not in _elsewhere():
            with (folder / "elsewhere").open("ab") as listed:
                listed.write(os.fsencode(path) + b"\n")
        if as_latest:
            draft = folder / f"latest.{os.getpid()}"
            draft.write_bytes(os.fsencode(path))
            draft.replace(folder / "latest")


def _elsewhere() -> list[Path]:
    with suppress(OSError):
        lines = (journal_folder() / "elsewhere").read_bytes().splitlines()
        return [Path(os.fsdecode(line)) for line in lines if line]
    return []
