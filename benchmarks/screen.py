"""How fast the live screen is, on the real program in a pseudo-terminal (not on Windows).

python -m benchmarks.screen
"""

import os
import select
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import median, quantiles

from advisor import load_table
from advisor.records.dealer import deal

_PROGRAM = [sys.executable, "-P", "-c", "from advisor.cli.main import run; run()"]
_PATIENCE = 60
_BETWEEN_KEYS = 0.04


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

    def pause(self, seconds: float) -> None:
        """Until nothing has been written for this long."""
        while select.select([self._descriptor], [], [], seconds)[0]:
            os.read(self._descriptor, 65536)


@contextmanager
def terminal(
    arguments: Sequence[str], variables: Mapping[str, str], size: tuple[int, int] = (80, 24)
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
        stderr=theirs,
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


def measure() -> tuple[float, float]:
    """Seconds to the first frame (the median of three), and key to repaint at the 95th
    percentile in milliseconds, over a whole shoe at 140×40 with the journal on disk."""
    shoe = deal(load_table(), 1, 0, 1)
    keys = [str(card)[0] for row in range(len(shoe)) for card in shoe.hands(row).dealt]
    starts, repaints = [], []
    with tempfile.TemporaryDirectory() as home:
        for to_type in ([], [], keys):
            began = time.perf_counter()
            with terminal(["live"], {"BACCARAT_HOME": home}, (140, 40)) as screen:
                screen.wait_for("416 unseen")
                starts.append(time.perf_counter() - began)
                for done, key in enumerate(to_type, 1):
                    screen.pause(_BETWEEN_KEYS)
                    began = time.perf_counter()
                    screen.type(key)
                    screen.wait_for(f" {416 - done} unseen")
                    repaints.append(time.perf_counter() - began)
    return median(starts), 1000 * quantiles(repaints, n=20)[-1]


if __name__ == "__main__":
    print("First frame {:.2f} s; key to repaint, 95th percentile, {:.1f} ms".format(*measure()))
