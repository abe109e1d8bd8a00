"""Worker processes, and a real Dask cluster on the loopback address."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from tests.conftest import PROGRAM

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs process groups")
OWN = (
    "import random\ndef strategy(view): return {'tie': random.randint(1, 3)} if view.round "
    "== 9 else None"
)
COMMANDS = {
    "one trip": "backtest --simulate 700 --bankroll 1e6 --strategy oscar --strategy strategies.py",
    "many trips": "backtest --simulate 700 --trip-shoes 7 --strategy flat --strategy strategies.py",
    "study": "study dragon7 --shoes 700 --tags 0,0,0,-1,-1,-1,-1,2,2,0 --trigger 4",
    "sweep": "sweep --simulate 600 --strategy positive-ev:bet=tie --vary pays.tie=8,9",
}


def wait_until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("it never happened")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_any_number_of_workers_gives_the_same(baccarat, baccarat_process, tmp_path, command):
    (tmp_path / "strategies.py").write_text(OWN)
    words = (*command.split(), "--seed", 3, "--json")
    assert baccarat_process(*words, "--workers", 2).json == baccarat(*words).json


def test_an_error_on_a_worker_is_reported(baccarat_process, tmp_path):
    (tmp_path / "bad.py").write_text("def strategy(view): return view.results[200]")
    done = baccarat_process(
        "backtest", "--simulate", 600, "--trip-shoes", 1, "--strategy", "bad.py", "--workers", 2
    )
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert "bad.py, line 1, at shoe 1, round 1: IndexError" in done.err


@posix_only
def test_ctrl_c_leaves_no_worker_and_no_half_written_file(tmp_path):
    words = "backtest --simulate 9000000 --bankroll 1e9 --strategy flat --workers 2 --ledger l.csv"
    with subprocess.Popen(
        [*PROGRAM, *words.split()], cwd=tmp_path, start_new_session=True, stderr=subprocess.PIPE
    ) as process:
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.iterdir()))
        os.killpg(process.pid, signal.SIGINT)
        # The pipe ends only when every process that holds it has gone.
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())


@posix_only
def test_cluster_gives_the_same_even_when_a_worker_is_killed(baccarat, baccarat_process, tmp_path):
    distributed = pytest.importorskip("distributed")
    address, quiet = f"tcp://127.0.0.1:{(port := free_port())}", {"stderr": subprocess.DEVNULL}
    dask = [sys.executable, "-P", "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *local, "--no-nanny", "--nthreads", "1"]
    started = [subprocess.Popen([*dask, "scheduler", "--port", str(port), *local], **quiet)]
    started += [subprocess.Popen(worker, **quiet) for _ in range(2)]
    # The first worker to reach round 9 once the trap is set takes it, and dies.
    (tmp_path / "strategies.py").write_text(f"""import os
def strategy(view):
    if view.round == 9 and view.results[0] == view.results[1] == "tie":
        try:
            os.remove({str(tmp_path / "trap")!r})
            os.kill(os.getpid(), 9)
        except FileNotFoundError:
            return {{"tie": 1}}
""")
    try:
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        for name in ("study", "sweep", "many trips"):
            words = (*COMMANDS[name].split(), "--seed", 3, "--json")
            expected = baccarat(*words).json
            if name == "many trips":
                (tmp_path / "trap").touch()
            assert json.loads(baccarat_process(*words, "--scheduler", address).out) == expected
        assert sorted(str(each.poll()) for each in started[1:]) == ["-9", "None"]
    finally:
        for each in started:
            each.kill()
            each.wait()


def test_unreachable_scheduler(baccarat, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("advisor.execution.cluster._PATIENCE_SECONDS", 0.3)
    done = baccarat("study", "tie", "--scheduler", f"tcp://127.0.0.1:{free_port()}")
    assert done.code == 2
    assert "no Dask scheduler answers" in done.err
