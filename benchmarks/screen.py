"""How fast the live screen is, on the real program in a pseudo-terminal (not on Windows).

python -m benchmarks.screen [STRATEGY…]

Repaints and undos are given at the 95th percentile.
"""

import os
import select
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

from advisor import load_table
from advisor.game.cards import CARDS
from advisor.live.journals import JournalWriter
from advisor.live.session import scorekeeper
from advisor.records.dealer import deal

_PROGRAM = [sys.executable, "-P", "-c", "from advisor.cli.main import run; run()"]
_PATIENCE = 60
_BETWEEN_KEYS = 0.04
_RICH = {"bankroll": "1000000000"}  # so that the strategy plays to the end


class Terminal:
    def __init__(self, process: subprocess.Popen[bytes], descriptor: int) -> None:
        self.process, self._descriptor = process, descriptor

    def type(self, keys: str) -> None:
        os.write(self._descriptor, keys.encode())

    def wait_for(self, words: str) -> str:
        """All that is written from now until these words are."""
        written, deadline = b"", time.monotonic() + _PATIENCE
        while words.encode() not in written:
            if not select.select([self._descriptor], [], [], max(deadline - time.monotonic(), 0))[
                0
            ]:
                raise TimeoutError(
                    f"{words!r} never showed; the last output was {written[-999:]!r}"
                )
            written += os.read(self._descriptor, 65536)
        return written.decode(errors="replace")

    def time_to_show(self, key: str, words: str) -> float:
        self.pause(_BETWEEN_KEYS)
        began = time.perf_counter()
        self.type(key)
        self.wait_for(words)
        return time.perf_counter() - began

    def pause(self, seconds: float) -> None:
        """Until nothing has been written for this long."""
        while select.select([self._descriptor], [], [], seconds)[0]:
            os.read(self._descriptor, 65536)


@contextmanager
def terminal(
    arguments: Sequence[str],
    variables: Mapping[str, str],
    size: tuple[int, int] = (80, 24),
    stderr: int | None = None,
) -> Iterator[Terminal]:
    """`baccarat` with these arguments. It is killed on leaving, if it still runs."""
    import fcntl
    import pty
    import termios

    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    shape = {"TERM": "xterm-256color", "COLUMNS": str(size[0]), "LINES": str(size[1])}
    process = subprocess.Popen(
        [*_PROGRAM, *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs if stderr is None else stderr,
        env={**os.environ, **shape, **variables},
        start_new_session=True,
    )
    os.close(theirs)
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        os.close(ours)
        process.wait()


def measure(*options: str) -> tuple[float, float]:
    """Seconds to the first frame (the median of three), and key to repaint at the 95th
    percentile in milliseconds, over a whole shoe at 140×40 with the journal on disk."""
    shoe = deal(load_table(), 1, 0, 1)
    keys = [str(card)[0] for row in range(len(shoe)) for card in shoe.hands(row).dealt]
    starts, repaints = [], []
    with tempfile.TemporaryDirectory() as home:
        for to_type in ([], [], keys):
            began = time.perf_counter()
            with terminal(["live", *options], {"BACCARAT_HOME": home}, (140, 40)) as screen:
                screen.wait_for("416 unseen")
                starts.append(time.perf_counter() - began)
                for done, key in enumerate(to_type, 1):
                    repaints.append(screen.time_to_show(key, f" {416 - done} unseen"))
    return median(starts), 1000 * quantiles(repaints, n=20)[-1]


def write_long_journal(path: Path, strategy: str, shoes: int = 200) -> list[str]:
    """With a stake on every round. Gives the items of its last shoe."""
    table = load_table("ez")
    items: list[str] = []
    with closing(JournalWriter(path)) as journal:
        keeper = scorekeeper(table, journal, "dealing order", {"strategy": strategy, **_RICH})
        for index in range(shoes):
            shoe = deal(table, 1, index, 1)
            items = [f"burn {CARDS[code]}" for code in shoe.shown_card]
            for row in range(len(shoe)):
                items += ["bet banker 25", *map(str, shoe.hands(row).dealt)]
            keeper.enter(*(["new"] if index else []), *items)
    return items


def measure_long_journal(strategy: str = "martingale") -> tuple[float, float]:
    """In a journal of 200 shoes with a strategy and a stake on every round: seconds to resume it
    (the median of three), and undo to repaint at the 95th percentile in milliseconds."""
    resumes, undos = [], []
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, BACCARAT_HOME=home):
        items = write_long_journal(Path(home) / "long.jsonl", strategy)
        unseen = 416 - sum(not item.startswith("bet") for item in items)
        for to_undo in ([], [], items[:-200:-1]):
            began = time.perf_counter()
            with terminal(["live", "--resume"], {}, (140, 40)) as screen:
                screen.wait_for(f" {unseen} unseen")
                resumes.append(time.perf_counter() - began)
                for item in to_undo:
                    undos.append(screen.time_to_show("-", f"Took back {item}."))
                    screen.time_to_show("z", "is no card")  # so that the next message is new
    return median(resumes), 1000 * quantiles(undos, n=20)[-1]


if __name__ == "__main__":
    for name in ("standard", "all"):
        first_frame, repaint = measure("--table", name)
        print(f"Table {name}: first frame {first_frame:.2f} s; repaint {repaint:.0f} ms")
    for spec in sys.argv[1:] or ["martingale"]:
        resume, undo = measure_long_journal(spec)
        print(f"200 shoes with {spec}: resume {resume:.2f} s; undo {undo:.0f} ms")
