"""Compiling on demand: whatever state the cache or numba is in, the answer is right."""

import errno
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

from advisor import jit
from advisor.events import COMPILING
from advisor.jit import Compiled, can_compile
from tests.conftest import PROGRAM

needs_numba = pytest.mark.skipif(not can_compile(), reason="needs numba")

SOURCES = {
    "jit_constants": "import numpy as np\nBONUS = 100\nWEIGHTS = np.array([1, 2, 3])\nUNUSED = 1\n",
    "jit_helpers": """from typing import NamedTuple
import jit_constants
from advisor.jit import in_numpy
from jit_constants import WEIGHTS

class Pair(NamedTuple):
    value: int
    weight: int

@in_numpy(abs)
def size(number):
    return number if number > 0 else -number

def weighed(values, place, times=1):
    pair = Pair(size(values[place]), WEIGHTS[place])
    return pair.value * pair.weight * times + jit_constants.BONUS
""",
    "jit_entry": """import jit_helpers

def total(values, stop):
    found = 0
    for place in range(stop):
        found += jit_helpers.weighed(values, place)
    return found
""",
}
VALUES, TOTAL = np.array([5, 6, 7]), 5 * 1 + 6 * 2 + 7 * 3 + 3 * 100


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load the three modules afresh, as a new process would, after an optional edit."""

    def call(old="", new=""):
        for name, source in SOURCES.items():
            (path := tmp_path / f"{name}.py").write_text(source.replace(old, new))
            module = importlib.util.module_from_spec(
                importlib.util.spec_from_file_location(name, path)
            )
            monkeypatch.setitem(sys.modules, name, module)
            exec(compile(path.read_text(), str(path), "exec"), vars(module))
        costs = {"compile_seconds": 10, "saves_microseconds": 1_000_000}
        return Compiled(module.total, sys.modules["jit_helpers"], allocates=False, **costs)

    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(jit, "_PACKAGE", tmp_path)
    monkeypatch.setattr(jit, "_cache_folder", jit._cache_folder.__wrapped__)
    return call


def run_and_listen(loop):
    heard = []
    with COMPILING.heard_by(lambda: heard.append("compiling")):
        return loop(VALUES, 3), heard


@needs_numba
def test_it_compiles_once_and_says_so_without_printing(load, capfd):
    assert run_and_listen(load()) == (TOTAL, ["compiling"])
    assert run_and_listen(load()) == (TOTAL, [])
    assert capfd.readouterr() == ("", "")


@needs_numba
def test_a_constant_changed_in_another_module_is_compiled_in(load, tmp_path):
    assert load()(VALUES, 3) == TOTAL
    assert load("BONUS = 100", "BONUS = 101")(VALUES, 3) == TOTAL + 3
    assert len(list(tmp_path.glob("__pycache__/compiled-*"))) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[1, 2, 3]", "[1, 2, 4]"),
        ("[1, 2, 3]", "[[1, 2, 3]]"),
        ("BONUS = 100", "BONUS = 100.0"),
        ("times=1", "times=2"),
        ("* times +", "* times -"),
        ("value: int\n    weight: int", "weight: int\n    value: int"),
        ("else -number", "else 0"),
    ],
)
def test_the_cache_folder_changes_with_all_that_is_compiled_in(load, tmp_path, old, new):
    before = load()._folder
    (tmp_path / "cli").mkdir()
    (tmp_path / "cli" / "main.py").write_text("UNUSED = 2")
    assert load()._folder == before
    assert load(old, new)._folder != before


@needs_numba
def test_a_loop_is_used_when_it_saves_more_than_it_costs(load, monkeypatch):
    loop = load()  # it takes ten seconds to compile, and saves one for each unit of work
    assert [loop.repays(work) for work in (0, 9, 11)] == [False, False, True]
    loop(VALUES, 3)
    assert [loop.repays(work) for work in (0, 0.001)] == [False, True]
    monkeypatch.delitem(sys.modules, "numba")  # as in a new process, which finds it cached
    assert [load().repays(work) for work in (0.1, 1)] == [False, True]


@needs_numba
def test_short_jobs_add_up_to_a_long_one(load, monkeypatch):
    loop, clock = load(), iter([0, 15, 15, 30])
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    assert (loop.timing(abs)(-1), loop.repays(1)) == (1, False)
    assert (loop.timing(abs)(-1), loop.repays(1), loop.repays(0)) == (1, True, False)


@needs_numba
def test_processes_that_start_together_compile_once_whatever_their_hash_seeds(tmp_path):
    (tmp_path / "script.py").write_text("""
from advisor.events import COMPILING
from advisor.jit import Compiled
def double(number): return 2 * number
flags = {"contract", "reassoc", "nnan", "ninf", "nsz"}
loop = Compiled(double, compile_seconds=1, saves_microseconds=1, fastmath=flags)
with COMPILING.heard_by(lambda: print("compiling")):
    print(loop(2.0), flags)
""")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    started = [
        subprocess.Popen(
            [sys.executable, tmp_path / "script.py"],
            env=environment | {"PYTHONHASHSEED": seed},
            stdout=subprocess.PIPE,
            text=True,
        )
        for seed in "12"
    ]
    printed = "".join(process.communicate(timeout=60)[0] for process in started)
    assert len(set(re.findall(r"4\.0 {.*}", printed))) == 2  # the set came in two orders
    assert [printed.count(text) for text in ("compiling\n", "data saved", "data loaded")] == [1] * 3


@needs_numba
@pytest.mark.parametrize(
    ("ending", "damage"),
    [("nbi", lambda raw: b""), ("nbc", lambda raw: b""), ("nbc", lambda raw: raw[:-100])],
)
def test_a_damaged_cache_heals(load, tmp_path, ending, damage):
    load()(VALUES, 3)
    (stored,) = tmp_path.rglob(f"*.{ending}")
    stored.write_bytes(damage(stored.read_bytes()))
    assert run_and_listen(load()) == (TOTAL, ["compiling"])
    assert run_and_listen(load()) == (TOTAL, [])


@needs_numba
def test_a_failed_cache_write_costs_no_second_compiling(load, monkeypatch, tmp_path):
    def full(*names):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert run_and_listen(load()) == (TOTAL, ["compiling"])
    assert not list(tmp_path.rglob("*.nb*"))


@needs_numba
def test_a_cache_that_cannot_be_used_is_passed_by(load, tmp_path):
    load()(VALUES, 3)
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert load()(VALUES, 3) == TOTAL
    shutil.rmtree(tmp_path / "__pycache__")
    (tmp_path / "__pycache__").touch()
    assert run_and_listen(load()) == (TOTAL, ["compiling"])


@needs_numba
def test_an_error_in_the_loop_is_not_hidden(load):
    import numba

    with pytest.raises(numba.TypingError):
        load("found = 0", "found = None")(VALUES, 3)


@needs_numba
def test_each_kind_of_array_gets_its_own_version(load):
    loop = load()
    assert loop.bind(VALUES, then=(0,))(3) == TOTAL
    assert loop.bind(np.repeat(VALUES, 2)[::2], then=(0,))(3) == TOTAL
    assert loop.bind(VALUES + 0.5, then=(0,))(3) == TOTAL + 3


@needs_numba
def test_it_does_without_numbas_private_names(load, monkeypatch):
    import numba

    njit = numba.njit

    def public_only(**options):
        assert "_nrt" not in options
        return njit(**options)

    monkeypatch.setattr(numba, "njit", public_only)
    monkeypatch.delattr("numba.core.cpu.CPUTargetOptions")
    assert load().bind(VALUES, then=(0,))(3) == TOTAL


def test_without_a_compiler_the_plain_function_runs(load, monkeypatch):
    monkeypatch.setattr(jit, "can_compile", lambda: False)
    assert run_and_listen(load()) == (TOTAL, [])
    assert load().bind(VALUES, then=(0,))(3) == TOTAL


def test_numba_can_be_switched_off():
    script = "from advisor.jit import can_compile; print(can_compile())"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"False"
    )


@pytest.mark.usefixtures("always_compiled")
@pytest.mark.parametrize(
    "command",
    [
        "backtest --simulate 10 --strategy oscar --strategy martingale --bankroll 200",
        "backtest --simulate 100 --table ez --strategy kelly --bankroll 1e7 --trip-shoes 5",
        "study --table ez --shoes 100",
    ],
)
def test_every_figure_is_the_same_without_numba(baccarat, command):
    words = [*command.split(), "--seed", "1", "--json"]
    without = "import sys; sys.modules['numba'] = None; "
    done = subprocess.run(
        [*PROGRAM[:-1], without + PROGRAM[-1], *words], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout) == baccarat(*words).json


def test_a_short_first_run_does_not_wait_for_the_compiler(baccarat_process, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPROFILEIMPORTTIME": "1"}
    words = "backtest --simulate 300 --table ez --strategy kelly --seed 1 --json"
    done = baccarat_process(*words.split(), env=environment)
    assert done.json["rounds"] > 20_000
    assert "numpy" in done.err
    assert not re.search(r"\| +numba", done.err)


def test_numba_is_imported_in_one_place():
    root = Path(jit.__file__).parents[1]
    sources = (path for name in ("advisor", "reports") for path in (root / name).rglob("*.py"))
    importing = re.compile(r"^\s*(import|from) numba", re.MULTILINE)
    assert [source.name for source in sources if importing.search(source.read_text("utf-8"))] == [
        "jit.py"
    ]


@pytest.mark.parametrize(
    ("system", "machine", "kernel", "wanted"),
    [
        ("linux", "x86_64", "#1 SMP PREEMPT_DYNAMIC Debian", True),
        ("linux", "x86_64", "#1-Alpine SMP PREEMPT_DYNAMIC", False),
        ("darwin", "arm64", "Darwin Kernel Version 24", True),
        ("darwin", "x86_64", "Darwin Kernel Version 24", False),
        ("win32", "AMD64", "10.0.26100", True),
    ],
)
def test_numba_is_required_only_where_it_has_wheels(system, machine, kernel, wanted):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    (numba,) = (
        r for r in map(Requirement, project["project"]["dependencies"]) if r.name == "numba"
    )
    here = {"sys_platform": system, "platform_machine": machine, "platform_version": kernel}
    assert numba.marker.evaluate(here) == wanted
