"""Find our `strategies` and `reports` packages when a user's own files have taken those names.

A `strategies.py` beside a script comes first on Python's path, and is rightly what the script
gets. Our package is then loaded as `advisor._strategies`, and our own `from strategies... import`
statements are sent there. Where no name is taken, nothing here has any effect.
"""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

SIBLINGS = ("strategies", "reports")
# What users may take from our `strategies`, even beside a module of their own with that name.
_PUBLIC = {"LastBet", "View"}
_PREFIX = "advisor._"
_INSTALLED_IN = Path(__file__).parents[1]

_displaced: set[str] = set()
_ordinary_import = builtins.__import__


def give_way() -> None:
    """Leave each name that the user has taken to the user. It is cheap to ask again."""
    global _ordinary_import
    for name in SIBLINGS:
        if name not in _displaced and _is_taken(name):
            if not _displaced:
                _ordinary_import, builtins.__import__ = builtins.__import__, _import
            _displaced.add(name)


def usual_name(module_name: str) -> str | None:
    """What one of the siblings' modules is called when not displaced. None for any other."""
    name = module_name.removeprefix(_PREFIX)
    if (package := name.partition(".")[0]) not in SIBLINGS:
        return None
    file = getattr(sys.modules.get(module_name), "__file__", None)
    return name if file and Path(file).is_relative_to(_INSTALLED_IN / package) else None


def find(module_name: str, qualified_name: str) -> Any:
    """One of the siblings' classes or functions, wherever this process keeps them."""
    give_way()
    found: Any = import_module(_present_name(module_name))
    for part in qualified_name.split("."):
        found = getattr(found, part)
    return found


def _own_file(package: str) -> Path:
    return _INSTALLED_IN / package / "__init__.py"


def _is_taken(package: str) -> bool:
    if package in sys.modules:
        origin = getattr(sys.modules[package], "__file__", None)
    else:
        origin = getattr(find_spec(package), "origin", None)
    own = _own_file(package)
    if origin == str(own) or not own.is_file():  # the second: installed in an archive
        return False
    return origin is None or Path(origin).resolve() != own.resolve()


def _present_name(module_name: str) -> str:
    package = module_name.partition(".")[0]
    if package not in _displaced:
        return module_name
    if (alias := _PREFIX + package) not in sys.modules:
        spec = spec_from_file_location(alias, _own_file(package))
        assert spec and spec.loader
        sys.modules[alias] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[alias])
    return _PREFIX + module_name


def _import(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> ModuleType:
    if fromlist and not level and name.partition(".")[0] in _displaced:
        importer = str((globals or {}).get("__name__"))
        if importer.partition(".")[0] == "advisor" or _asks_for_ours(name, fromlist):
            name = _present_name(name)
    return _ordinary_import(name, globals, locals, fromlist, level)


def _asks_for_ours(name: str, wanted: Sequence[str]) -> bool:
    if name != "strategies" or not _PUBLIC.issuperset(wanted):
        return False
    return not all(hasattr(sys.modules.get(name), each) for each in wanted)
