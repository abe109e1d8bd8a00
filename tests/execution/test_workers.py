"""Worker processes on this machine."""

import gc
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from advisor import AdvisorError, UsageError, run_study
from advisor.events import COMPILING
from advisor.execution import packing
from advisor.execution import workers as workers_module
from advisor.execution.workers import one_blas_thread, open_workers
from advisor.settings import setting, spelt_as_options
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
@pytest.mark.parametrize(
    ("name", "to_all", "ledger"),
    [("SIGINT", True, "l.csv"), ("SIGTERM", False, "l.parquet"), ("SIGHUP", True, "l.csv")],
)
def test_a_signal_leaves_no_worker_and_no_half_written_file(tmp_path, name, to_all, ledger):
    words = "backtest --simulate 9000000 --bankroll 1e9 --strategy flat --workers 2 --ledger"
    number = getattr(signal, name)
    with subprocess.Popen(
        [*PROGRAM, *words.split(), ledger],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        start_new_session=True,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        wait_until(
            lambda: (
                any(tmp_path.glob(".*/*")) or any(p.stat().st_size for p in tmp_path.glob(".l*"))
            )
        )
        (os.killpg if to_all else os.kill)(process.pid, number)
        # The pipe ends only when every process that holds it has gone.
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    assert not list(tmp_path.iterdir())


@posix_only
def test_workers_clear_up_after_a_main_process_that_is_killed_outright(tmp_path):
    script = """
import os, time
from advisor.execution.workers import open_workers
with open_workers(2, None, 1) as workers:
    list(workers.map(lambda: os.kill(os.getppid(), 9) or time.sleep(600), [()]))
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, timeout=60
    )
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (-9, b"", [])


@pytest.fixture(scope="module")
def pool():
    with open_workers(2, None, 1) as workers:
        yield workers


def on_worker(pool, work, *arguments):
    (result,) = pool.map(work, [arguments])
    return result


def test_closures_run_elsewhere_and_come_back_in_order(pool):
    step = 3
    results = list(pool.map(lambda n: (n * step, os.getpid()), [(n,) for n in range(20)]))
    assert [value for value, _ in results] == list(range(0, 60, 3))
    assert os.getpid() not in {process for _, process in results}


def test_printing_and_reading_do_not_disturb_a_worker(pool):
    assert on_worker(pool, lambda: (print("x"), os.write(1, b"y"), sys.stdin.read())[2]) == ""


def test_a_function_taken_from_random_follows_its_seed(pool):
    draw = random.random
    assert on_worker(pool, lambda: (random.seed(5), draw())[1]) == random.Random(5).random()


def test_workers_have_one_thread_each(pool):
    def threads():
        blas = {library["num_threads"] for library in threadpool_info()}
        return blas | {int(os.environ["VECLIB_MAXIMUM_THREADS"])}

    assert on_worker(pool, threads) == {1}


def test_a_worker_spells_settings_as_its_caller_does(pool):
    assert on_worker(pool, setting, "trip_shoes") == "trip_shoes"
    with spelt_as_options():
        assert on_worker(pool, setting, "trip_shoes") == "--trip-shoes"


def test_compiling_on_a_worker_is_heard_here(pool):
    def work():
        from advisor.events import COMPILING

        COMPILING.announce()

    heard = []
    with COMPILING.heard_by(lambda: heard.append(1)):
        on_worker(pool, work)
    assert heard == [1]


def test_an_error_comes_back_with_its_place(pool):
    class Awkward(Exception):
        def __init__(self, first, second):
            super().__init__(first + second)

    def fail():
        raise Awkward("no ", "luck")

    with pytest.raises(ZeroDivisionError) as raised:
        on_worker(pool, lambda: 1 / 0)
    assert "test_workers.py" in str(raised.value.__cause__)
    with pytest.raises(RuntimeError, match="Awkward: no luck"):
        on_worker(pool, fail)


def test_what_cannot_be_sent_is_refused_or_if_nobody_asked_runs_here(pool, monkeypatch):
    lock = threading.Lock()
    with pytest.raises(UsageError, match=r"cannot be sent to workers.*lock.*workers=1"):
        on_worker(pool, lambda: lock.locked())
    monkeypatch.setattr(workers_module, "_cores", lambda: 2)
    with open_workers(None, None, 10**6) as workers:
        assert on_worker(workers, lambda: lock.locked() or os.getpid()) == os.getpid()


def test_a_users_module_travels_with_its_present_values(pool, tmp_path, monkeypatch):
    (tmp_path / "my_system.py").write_text("STAKE = 1\ndef stake(): return STAKE")
    monkeypatch.syspath_prepend(tmp_path)
    import my_system

    my_system.STAKE = 7
    assert on_worker(pool, my_system.stake) == on_worker(pool, lambda: my_system.stake()) == 7
    assert not packing.cloudpickle.list_registry_pickle_by_value()
    my_system.STAKE = threading.Lock()  # it must now be imported, and the pool is too old for that
    with pytest.raises(UsageError, match=r"a worker lacks.*my_system"):
        on_worker(pool, my_system.stake)


def test_a_cached_helper_travels_with_its_present_values(pool, tmp_path, monkeypatch):
    (tmp_path / "my_cache.py").write_text(
        "from functools import cache\nFIRST = 1\n"
        "@cache\ndef stake(n): return stake(n - 1) + stake(n - 2) if n > 1 else FIRST"
    )
    monkeypatch.syspath_prepend(tmp_path)
    import my_cache

    my_cache.FIRST = 7
    # Without its cache, this would take for ever.
    assert on_worker(pool, my_cache.stake, 60) == my_cache.stake(60) == 7 * 2_504_730_781_961


def test_a_script_needs_no_main_guard_and_may_cache_its_helpers(tmp_path):
    (tmp_path / "script.py").write_text("""
from functools import cache
from advisor.execution.workers import open_workers
print("started")
@cache
def stake(): print("on a worker"); return STAKE
STAKE = 7
with open_workers(2, None, 1) as workers:
    print(*workers.map(lambda: stake(), [()]))
""")
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("started\n7\n", "on a worker\n")


@posix_only
def test_results_need_no_disk_space_and_a_dead_worker_is_reported(tmp_path, monkeypatch):
    def fill():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        return np.arange(100_000)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with open_workers(2, None, 1) as workers:
        assert on_worker(workers, fill).sum() == 99_999 * 50_000
        assert not list(tmp_path.iterdir())
        tmp_path.rmdir()
        assert on_worker(workers, abs, -1) == 1
        with pytest.raises(AdvisorError, match=r"A worker died.*workers=1"):
            on_worker(workers, os._exit, 1)


def test_the_callers_settings_are_left_as_they_were():
    def state():
        handlers = [signal.getsignal(number) for number in signal.valid_signals()]
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, []) if os.name == "posix" else None
        return dict(os.environ), handlers, mask, random.getstate(), gc.get_threshold()

    before, threads = state(), set(threading.enumerate())
    with open_workers(2, None, 1) as workers:
        on_worker(workers, abs, -1)
    assert state() == before
    # The thread that feeds loky's queue ends a moment after the pool is shut down.
    wait_until(lambda: set(threading.enumerate()) <= threads)


def test_overlapping_jobs_give_the_threads_back(monkeypatch):
    def threads():
        return {library["num_threads"] for library in threadpool_info()}

    monkeypatch.setattr(workers_module, "_jobs_limiting_blas", 0)
    monkeypatch.setattr(workers_module, "_blas_limit", ExitStack())
    with threadpool_limits(2):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before


@pytest.mark.parametrize(
    ("count", "scheduler", "message"),
    [
        (0, None, "workers: use a whole number from 1 to 61"),
        (62, None, "workers: use"),
        (1.5, None, "workers: use"),
        (True, None, "workers: use"),
        (2, "tcp://127.0.0.1:1", "Give workers or scheduler, not both"),
    ],
)
def test_bad_settings_are_named(count, scheduler, message):
    with pytest.raises(UsageError, match=message):
        run_study("tie", shoes=100, workers=count, scheduler=scheduler)
