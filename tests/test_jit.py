"""Compiling on demand: whatever state the cache or numba is in, the answer is right."""

import errno
import importlib.util
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

from advisor import jit
from advisor.events import COMPILING
from advisor.jit import Compiled, can_compile
from advisor.jit_cache import Ingredients
from advisor.jobs.backtest.run import ROUNDS_WORTH_COMPILING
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
        return Compiled(module.total, sys.modules["jit_helpers"], allocates=False)

    if can_compile():
        monkeypatch.setattr("numba.config.CACHE_DIR", "")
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
def test_a_constant_changed_in_another_module_is_compiled_in(load):
    assert load()(VALUES, 3) == TOTAL
    assert load("BONUS = 100", "BONUS = 101")(VALUES, 3) == TOTAL + 3


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("[1, 2, 3]", "[1, 2, 4]", True),
        ("[1, 2, 3]", "[[1, 2, 3]]", True),
        ("BONUS = 100", "BONUS = 100.0", True),
        ("times=1", "times=2", True),
        ("* times +", "* times -", True),
        ("value: int\n    weight: int", "weight: int\n    value: int", True),
        ("else -number", "else 0", True),
        ("UNUSED = 1", "UNUSED = 2", False),
    ],
)
def test_the_key_covers_all_that_is_compiled_in(load, old, new, matters):
    def key(*edit):
        load(*edit)
        return Ingredients(sys.modules["jit_entry"].total, {"jit_helpers"}).key()

    assert (key() != key(old, new)) == matters


def flip_the_middle(raw):
    middle = len(raw) // 2
    return raw[:middle] + bytes([raw[middle] ^ 1]) + raw[middle + 1 :]


@needs_numba
@pytest.mark.parametrize(
    ("ending", "damage"),
    [("nbi", lambda raw: b""), ("nbc", lambda raw: b""), ("nbc", flip_the_middle)],
)
def test_a_damaged_cache_heals(load, tmp_path, ending, damage):
    load()(VALUES, 3)
    (stored,) = tmp_path.glob(f"__pycache__/*.{ending}")
    stored.write_bytes(damage(stored.read_bytes()))
    assert run_and_listen(load()) == (TOTAL, ["compiling"])
    assert run_and_listen(load()) == (TOTAL, [])


@needs_numba
def test_a_failed_cache_write_costs_no_second_compiling(load, monkeypatch, tmp_path):
    def full(*names):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert run_and_listen(load()) == (TOTAL, ["compiling"])
    assert not list(tmp_path.glob("__pycache__/*"))


@needs_numba
def test_a_cache_that_cannot_be_cleared_is_passed_by(load, tmp_path):
    load()(VALUES, 3)
    (index,) = tmp_path.glob("__pycache__/*.nbi")
    index.unlink()
    index.mkdir()
    assert load()(VALUES, 3) == TOTAL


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

    def public_only(*signature, **options):
        assert "_nrt" not in options

        def decorate(function):
            dispatcher = njit(*signature, **options)(function)
            return lambda *arguments: dispatcher(*arguments)

        return decorate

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


def test_a_long_run_gives_the_same_without_numba(baccarat):
    words = ["backtest", "--simulate", "260", "--seed", "1", "--strategy", "oscar", "--json"]
    without = "import sys; sys.modules['numba'] = None; "
    done = subprocess.run(
        [*PROGRAM[:-1], without + PROGRAM[-1], *words], capture_output=True, text=True
    )
    assert json.loads(done.stdout)["rounds"] > ROUNDS_WORTH_COMPILING
    assert (done.returncode, done.stderr) == (0, "")
    (plain,), (usual,) = json.loads(done.stdout)["strategies"], baccarat(*words).json["strategies"]
    for figure in ("bets", "wagered", "profit", "expected_profit", "max_drawdown"):
        assert plain[figure] == pytest.approx(usual[figure], rel=1e-12)


def test_numba_is_imported_in_one_place():
    root = Path(jit.__file__).parents[1]
    sources = (path for name in ("advisor", "reports") for path in (root / name).rglob("*.py"))
    importing = re.compile(r"^\s*(import|from) numba", re.MULTILINE)
    assert [each.name for each in sources if importing.search(each.read_text("utf-8"))] == [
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
