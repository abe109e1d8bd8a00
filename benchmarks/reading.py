"""Time and memory of `baccarat check` on simulated shoes: `python -m benchmarks.reading [N]`."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

# The command itself, which reports its own peak memory in bytes as it exits.
_PROGRAM = """
import atexit, sys
from advisor.cli.main import run

def report_peak():
    if sys.platform != "win32":
        import resource
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(peak if sys.platform == "darwin" else peak * 1024, file=sys.stderr)

atexit.register(report_peak)
run()
"""


def measure(shoes: int = 25_000) -> tuple[int, float, float]:
    """Rounds, wall seconds and peak MB. The peak is NaN on Windows, which has no `getrusage`."""
    with TemporaryDirectory() as folder:
        file = str(Path(folder) / "shoes.csv")
        _baccarat("simulate", "--shoes", str(shoes), "--seed", "1", "-o", file)
        start = time.perf_counter()
        done = _baccarat("check", file, "--json")
        seconds = time.perf_counter() - start
    peak = float("nan") if sys.platform == "win32" else int(done.stderr.split()[-1]) / 1e6
    return json.loads(done.stdout)["rounds"], seconds, peak


def _baccarat(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", _PROGRAM, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True)


if __name__ == "__main__":
    rounds, seconds, peak = measure(*map(int, sys.argv[1:2]))
    print(f"{rounds:,} rounds read and checked in {seconds:.1f} s, peak {peak:,.0f} MB")
