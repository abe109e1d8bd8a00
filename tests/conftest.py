import gc
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from tempfile import mkdtemp

import pytest
from hypothesis import settings

from advisor.cli.main import run
from advisor.execution.workers import OBJECTS_BETWEEN_COLLECTIONS
from advisor.jit import can_compile

# Tests already run side by side, and idle BLAS threads would spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as in a command

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# As `job_rounds`, this makes every loop worth compiling.
LONG_JOB = 10**12

# The real program, without the working directory on its path.
PROGRAM = [sys.executable, "-P", "-c", "from advisor.cli.main import run; run()"]


@pytest.fixture(autouse=True)
def _own_journal_folder(monkeypatch, tmp_path_factory):
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setenv("BACCARAT_HOME", mkdtemp(dir=tmp_path_factory.getbasetemp()))


@pytest.fixture
def always_compiled(monkeypatch):
    """Even a short job uses the compiled loops."""
    monkeypatch.setattr("advisor.jit.Compiled.repays", lambda _, work: work and can_compile())


def screen_lines(text):
    """How many lines this output takes on a terminal of 80 columns."""
    return sum(
        len(textwrap.wrap(line, 80, break_on_hyphens=False)) or 1 for line in text.splitlines()
    )


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture
def baccarat(capsys, monkeypatch, tmp_path):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        return Result(stopped.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture
def baccarat_process(tmp_path):
    """Run a command as a process of its own, in an empty folder."""

    def call(*arguments, **settings):
        done = subprocess.run(
            [*PROGRAM, *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **settings,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    return call
