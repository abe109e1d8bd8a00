"""Real Dask clusters on the loopback address."""

import logging
import socket
import subprocess
import sys

import pytest

from advisor import AdvisorError, UsageError
from advisor.execution import cluster, cluster_worker
from advisor.execution.workers import open_workers
from tests.execution.test_workers import COMMANDS, posix_only, wait_until

distributed = pytest.importorskip("distributed")

# The `dask` command of a machine that does not have this package.
BARE_DASK = [
    sys.executable,
    "-Pc",
    """import sys
class Hider:
    def find_spec(name, *_):
        if name == "advisor":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Hider)
from dask.__main__ import main
main()""",
]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def results(address, work, *arguments):
    with open_workers(None, address, 1) as workers:
        return list(workers.map(work, [arguments]))


@pytest.fixture
def small_cluster():
    """A scheduler and one worker, inside this process."""
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as local:
        yield local


@posix_only
def test_cluster_gives_the_same_even_when_a_worker_is_killed(baccarat, tmp_path):
    address, quiet = f"tcp://127.0.0.1:{(port := free_port())}", {"stderr": subprocess.DEVNULL}
    dask = [sys.executable, "-P", "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *local, "--no-nanny", "--nthreads", "1"]
    started = [subprocess.Popen([*BARE_DASK, "scheduler", "--port", str(port), *local], **quiet)]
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
            assert baccarat(*words, "--scheduler", address).json == expected
        assert sorted(str(process.poll()) for process in started[1:]) == ["-9", "None"]

        started.append(subprocess.Popen([*BARE_DASK, *worker[len(dask) :]], **quiet))
        with pytest.raises(UsageError, match="does not have baccarat-advisor"):
            wait_until(lambda: results(address, abs, -1) != [1])
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_worker_of_another_version_is_refused_on_connecting(small_cluster, monkeypatch):
    monkeypatch.setattr(cluster._Cluster, "submit", None)
    start = cluster._Cluster.__init__

    def as_another_version(self, *arguments):
        start(self, *arguments)
        self._identity = "baccarat-advisor 9"

    monkeypatch.setattr(cluster._Cluster, "__init__", as_another_version)
    with pytest.raises(UsageError, match=r"at tcp://127.*another version.*has baccarat-advisor 9"):
        results(small_cluster.scheduler_address, abs, -1)


def test_a_worker_that_differs_later_runs_no_task(small_cluster, monkeypatch, tmp_path):
    try:
        with open_workers(None, small_cluster.scheduler_address, 1) as workers:
            monkeypatch.setattr(cluster_worker, "version", lambda name: "9.9")
            cluster_worker.identity.cache_clear()
            with pytest.raises(UsageError, match=r"another version, baccarat-advisor 9\.9"):
                list(workers.map((tmp_path / "ran").touch, [()]))
    finally:
        cluster_worker.identity.cache_clear()
    assert not (tmp_path / "ran").exists()


def test_code_and_data_count_as_the_version_but_line_endings_do_not(tmp_path, monkeypatch):
    def identity(code, data):
        (tmp_path / "advisor" / "data").mkdir(parents=True, exist_ok=True)
        (tmp_path / "advisor" / "rules.py").write_bytes(code)
        (tmp_path / "advisor" / "data" / "bets.toml").write_bytes(data)
        return cluster_worker.identity.__wrapped__()

    monkeypatch.setattr(cluster_worker, "__file__", str(tmp_path / "advisor/execution/here.py"))
    assert identity(b"a\n", b"8") == identity(b"a\r\n", b"8")
    assert len({identity(b"a", b"8"), identity(b"b", b"8"), identity(b"a", b"9")}) == 3


def test_losing_the_last_worker_ends_the_run(small_cluster, monkeypatch):
    monkeypatch.setattr(cluster, "_REPLACEMENT_SECONDS", 0.1)
    with open_workers(None, small_cluster.scheduler_address, 1) as workers:
        small_cluster.scale(0)
        wait_until(lambda: not small_cluster.scheduler.workers)
        with pytest.raises(AdvisorError, match="lost its last worker"):
            list(workers.map(abs, [(-1,)]))


def test_losing_the_scheduler_ends_the_run(small_cluster, monkeypatch):
    with open_workers(None, small_cluster.scheduler_address, 1) as workers:
        monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
        small_cluster.close()
        with pytest.raises(AdvisorError, match=r"scheduler at tcp://127.* stopped answering"):
            list(workers.map(abs, [(-1,)]))


def test_a_tasks_own_error_is_not_taken_for_the_clusters(small_cluster):
    level = logging.getLogger("distributed").level
    with pytest.raises(AttributeError, match="missing"):
        results(small_cluster.scheduler_address, getattr, 1, "missing")
    assert logging.getLogger("distributed").level == level


def test_unreachable_scheduler(baccarat, monkeypatch):
    monkeypatch.setattr("advisor.execution.cluster._CONNECT_SECONDS", 0.3)
    done = baccarat("study", "tie", "--scheduler", f"tcp://127.0.0.1:{free_port()}")
    assert done.code == 2
    assert "no Dask scheduler answers" in done.err
