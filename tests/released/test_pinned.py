"""Scripts written against a release get the same keys and figures from today's commands.

Keys may be added, and sentences reworded. The files in `outputs` are never edited: a figure that
was wrong has its right value, with the reason, in `corrections/NAME.json`. An interval that is
now null is listed there as `withheld`.
"""

import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.released.commands import COMMANDS, LIVE_ITEMS

HERE = Path(__file__).parent
# The paths of text that is meant for people, or that names a file of the installation.
SENTENCES = re.compile(
    r".*/(verdict|remarks|notes|message|read_as|count_note|summary|reason)"
    r"|.*/(assumptions|answers/\w+|strategies/[\w-]+/file)"
    r"|/0/parameters/\w+"
)
# These come from products of float32 matrices, whose last digits differ between processors.
IN_SINGLE_PRECISION = re.compile(r".*/timing/\w+/p_value(_alone)?")
EXPLAINED = {"/0/pick", "/0/stake", "/0/shoe"}  # sentences where they are lists


def leaves(value, path=""):
    """Every figure by its path. A list also gives its length, and a sentence only its type."""
    if isinstance(value, dict):
        for key, inner in value.items():
            inner_path, is_list = f"{path}/{key}", isinstance(inner, list)
            if SENTENCES.fullmatch(inner_path) or (is_list and inner_path in EXPLAINED):
                yield inner_path, "list" if is_list else "words"
            else:
                yield from leaves(inner, inner_path)
    elif isinstance(value, list):
        yield f"{path}/length", len(value)
        for place, inner in enumerate(value):
            yield from leaves(inner, f"{path}/{place}")
    else:
        yield path, value


def figures(output):
    return dict(leaves([json.loads(line) for line in output.splitlines()]))


def is_same(path, released, today):
    if isinstance(released, float):
        tolerance = 1e-5 if IN_SINGLE_PRECISION.fullmatch(path) else 1e-9
        return today == pytest.approx(released, rel=tolerance, abs=1e-9)
    return today == released


@pytest.mark.parametrize("name", COMMANDS)
def test_output_is_as_released(name, baccarat, monkeypatch):
    for folder in (HERE / "inputs", HERE.parent / "formats"):
        shutil.copytree(folder, Path.cwd(), dirs_exist_ok=True)
    typed = LIVE_ITEMS.get(name, "").encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
    released = figures((HERE / "outputs" / f"{name}.jsonl").read_text(encoding="utf-8"))
    if (corrections := HERE / "corrections" / f"{name}.json").exists():
        for correction in json.loads(corrections.read_text(encoding="utf-8")):
            assert correction["why"] and correction["now"].keys() <= released.keys()
            released |= correction["now"]
            for interval in correction.get("withheld", ()):
                for part in ("length", 0, 1):
                    del released[f"{interval}/{part}"]
                released[interval] = None
    done = baccarat(*shlex.split(COMMANDS[name]), "--json")
    assert done.code == (1 if name in ("check-faulty", "convert") else 0), done.err
    today = figures(done.out)
    changed = {
        path: (value, today.get(path, "missing"))
        for path, value in released.items()
        if not is_same(path, value, today.get(path, "missing"))
    }
    assert not changed
