"""Run the commands and examples of the README and the docs.

In a `console` block, each `$ ` line must succeed and print the lines below it. A block with
`title="name"` is written to that file first. A `pycon` block is a doctest.
"""

import doctest
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUTF8", "1")
    names = {}
    for language, rest, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title := re.search(r'title="(.+)"', rest):
            Path(title[1]).write_text(body, encoding="utf-8")
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        elif language == "console":
            for part in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, *shown = part.splitlines()
                done = subprocess.run(
                    command, shell=True, capture_output=True, encoding="utf-8", check=False
                )
                assert done.returncode == 0, f"{command}\n{done.stderr}"
                for line in shown:
                    assert squeezed(line).strip("…") in squeezed(done.stdout + done.stderr), (
                        done.stdout
                    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
