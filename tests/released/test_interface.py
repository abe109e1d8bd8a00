"""Programs written against release 1.1 find every option, keyword, attribute and column."""

import json
from pathlib import Path

import pytest

import advisor
from tests.released import interface

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "interface-1.1.json").read_text(encoding="utf-8"))


def test_every_public_name_remains():
    assert set(RELEASED["names"]) <= set(advisor.__all__)
    assert all(getattr(advisor, name) for name in RELEASED["names"])


def test_every_option_is_given_as_before():
    today = interface.commands()
    for command, options in RELEASED["commands"].items():
        for spelling, released in options.items():
            now = today[command][spelling]
            assert now["takes_a_value"] == released["takes_a_value"], (command, spelling)
            assert now["repeats"] == released["repeats"], (command, spelling)
        required = {spelling for spelling, now in today[command].items() if now["required"]}
        assert all(options[spelling]["required"] for spelling in required), command


@pytest.mark.parametrize("name", RELEASED["functions"])
def test_every_argument_is_taken_as_before(name):
    released, today = RELEASED["functions"][name], interface.functions()[name]
    assert today["positional"][: len(released["positional"])] == released["positional"]
    assert set(released["keywords"]) <= set(today["keywords"])


def test_every_result_keeps_its_attributes_and_columns():
    for job, result in interface.results(HERE / "inputs" / "bettors.csv").items():
        released = RELEASED["results"][job]
        assert [name for name in released["attributes"] if not hasattr(result, name)] == [], job
        today = interface.frame_columns(result)
        for frame, columns in released["frames"].items():
            assert columns.items() <= today[frame].items(), (job, frame)
