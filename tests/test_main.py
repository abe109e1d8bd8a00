"""What the entry point does around every command."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from advisor.cli import main
from advisor.events import COMPILING

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture
def run_as_command(monkeypatch, capsys):
    def call(body):
        monkeypatch.setattr(
            "advisor.cli.program.program", lambda _: lambda *words, **options: sys.exit(body())
        )
        with pytest.raises(SystemExit):
            main.run([])
        return capsys.readouterr().err

    return call


def test_compiling_is_mentioned_once(run_as_command):
    said = run_as_command(lambda: COMPILING.announce() or COMPILING.announce())
    assert said.count("Compiling") == 1


@pytest.mark.parametrize(("free", "named"), [(0, "the temporary folder"), (10**9, "output")])
def test_a_full_disk_is_named(run_as_command, monkeypatch, free, named):
    def write():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(main, "_discard_output", lambda: None)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free))
    said = run_as_command(write)
    assert said.startswith(f"Error: {named}")
    assert (tempfile.gettempdir() in said) == (not free)


def test_windows_leaves_patterns_to_the_reader(monkeypatch):
    import advisor.cli.program

    given = {}
    monkeypatch.setattr(
        advisor.cli.program,
        "program",
        lambda _: lambda words, **options: given.update(options, words=words),
    )
    monkeypatch.setattr(sys, "argv", ["baccarat", "check", "shoe*.csv", "~/night.csv"])
    monkeypatch.setattr(main, "sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))
    main.run()
    assert given["words"] == ["check", "shoe*.csv", os.path.expanduser("~/night.csv")]  # noqa: PTH111
    assert given["windows_expand_args"] is False


def test_a_command_limits_apples_threads_too(baccarat, monkeypatch):
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "8")
    baccarat("--version")
    assert os.environ["VECLIB_MAXIMUM_THREADS"] == "1"


@posix_only
def test_an_ignored_signal_stays_ignored_and_handlers_are_put_back(run_as_command):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN), signal.getsignal(signal.SIGTERM)
    try:
        assert run_as_command(lambda: signal.raise_signal(signal.SIGHUP)) == ""
        assert signal.getsignal(signal.SIGTERM) == before[1]
    finally:
        signal.signal(signal.SIGHUP, before[0])


@posix_only
def test_a_signal_survives_being_dropped_and_a_second_does_not_cut_clearing_up_short():
    script = """
import signal, time
from advisor.cli.main import Stopped, stopping_cleanly
try:
    with stopping_cleanly():
        try:
            signal.raise_signal(signal.SIGTERM)
        except Stopped:
            pass
        try:
            while True:
                time.sleep(0.01)
        finally:
            signal.raise_signal(signal.SIGHUP)
            print("cleared up")
except Stopped as stopped:
    print(stopped.number)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert done.stdout.split() == [b"cleared", b"up", b"%d" % signal.SIGTERM]


def test_no_script_assumes_that_a_venv_keeps_its_programs_in_bin():
    """On Windows they are in `Scripts`."""
    root = Path(__file__).parents[1]
    for script in (root / "Makefile", *(root / ".ci").glob("[!.]*")):
        for line in script.read_text("utf-8").splitlines():
            assert "/bin" not in line.replace("/usr/bin", "") or "Scripts" in line, script.name
