"""The reference lists exactly the options and keys that the source declares."""

import re
from dataclasses import fields
from importlib import import_module
from pkgutil import walk_packages

import pytest
from pydantic import BaseModel

import advisor
from advisor.game.conditions import CARD_FACTS, HAND_FACTS, HANDS, OUTCOME_FACTS
from advisor.results import NOT_IN_JSON, Result
from tests import options_page

REFERENCE = options_page.PAGE.parent
# The pages that document the keys which each module declares. The first match counts.
PAGES = {
    "advisor.jobs.audit": "audit",
    "advisor.jobs.backtest": "backtests",
    "advisor.jobs.sweep": "backtests",
    "advisor.jobs.patterns": "patterns",
    "advisor.jobs.rebate": "rebates",
    "advisor.jobs.study": "studies",
    "advisor.jobs.shoe_files": "shoe-files",
    "advisor.jobs.shoe": "reports",
    "advisor.jobs.odds": "tables",
    "advisor.jobs.tables": "tables",
    "advisor.pricing": "tables",
    "advisor.tables": "tables",
    "advisor.records": "shoe-files",
    "advisor.strategy": "systems",
    "advisor.live": "live",
}


def subclasses(base):
    return [kind for child in base.__subclasses__() for kind in (child, *subclasses(child))]


def keys_of(kind):
    if issubclass(kind, BaseModel):
        return {field.alias or name for name, field in kind.model_fields.items()}
    stored = {field.name for field in fields(kind) if field.metadata != NOT_IN_JSON}
    return stored | set(kind.json_properties)


@pytest.fixture(scope="module")
def declared():
    """The keys of JSON results, table files and system files, by the page that should have them."""
    for module in walk_packages(advisor.__path__, "advisor."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    keys = {page: set() for page in PAGES.values()}
    keys["tables"] |= {*OUTCOME_FACTS, *CARD_FACTS, *HANDS, *HAND_FACTS}
    for kind in (*subclasses(Result), *subclasses(BaseModel)):
        # The classes that other results derive from are documented through those results.
        if (
            kind.__module__.count(".") > 1
            and kind.__module__.startswith("advisor")
            and keys_of(kind)
        ):
            page = next(page for name, page in PAGES.items() if kind.__module__.startswith(name))
            keys[page] |= keys_of(kind)
    return keys


def code_words(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))


def read(page):
    return (REFERENCE / f"{page}.md").read_text(encoding="utf-8")


def test_the_page_of_options_is_current():
    assert read("options") == options_page.page_text(), "Run python -m tests.options_page"


@pytest.mark.parametrize("page", sorted(set(PAGES.values())))
def test_every_declared_key_is_documented(page, declared):
    assert not sorted(declared[page] - code_words(read(page)))


@pytest.mark.parametrize("page", sorted(set(PAGES.values())))
def test_every_documented_json_key_is_declared(page, declared):
    tables = re.findall(r"^\| JSON key \|.*\n((?:\|.*\n)+)", read(page), re.MULTILINE)
    assert tables
    first_cells = " ".join(re.findall(r"^\|([^|]*)\|", "".join(tables), re.MULTILINE))
    assert not sorted(code_words(first_cells) - declared[page])


def test_every_option_that_the_manual_names_exists():
    spellings = " ".join(spelling for _, spelling, _ in options_page.commands_by_option())
    known = {*re.findall(r"--[a-z-]+", spellings), "--help", "--version", "--install-completion"}
    of_other_programs = {"--nworkers", "--nthreads", "--excludes", "--scale"}
    root = REFERENCE.parents[1]
    for page in (root / "README.md", *(root / "docs").rglob("*.md")):
        named = set(re.findall(r"(?<![-\w])--[a-z][a-z-]*", page.read_text(encoding="utf-8")))
        assert not named - known - of_other_programs, page.name
