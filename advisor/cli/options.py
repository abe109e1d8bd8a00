"""Options that several commands share. Numbers arrive as text, to be read exactly."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

import typer

from advisor.cli.completion import COMPLETERS
from advisor.cli.output import warn
from advisor.settings import MAX_SEED, whole_number

if TYPE_CHECKING:
    from advisor.game.table import Table


def option(*names: str, panel: str | None = None, **settings: Any) -> Any:
    if "min" in settings:
        settings["callback"] = _within(settings.pop("min"), settings.pop("max"))
    completer = COMPLETERS.get(settings.get("metavar"))
    return typer.Option(*names, rich_help_panel=panel, autocompletion=completer, **settings)


def _within(least: int, most: int) -> Callable[..., int | None]:
    """A check of a whole number, in the same words that a Python caller gets."""

    def check(param: typer.CallbackParam, value: int | None) -> int | None:
        name = param.opts[-1].lstrip("-")
        return None if value is None else whole_number(name, value, least, most)

    return check


def given(*groups: object) -> Any:
    """The options of these groups that have a value, as keywords for the API."""
    return {key: value for each in groups for key, value in vars(each).items() if value is not None}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each dataclass parameter of a command into options, so commands can share them."""
    hints = get_type_hints(command, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if hasattr(hint, "__dataclass_fields__")}
    spread = []
    for name, parameter in signature(command).parameters.items():
        if name not in groups:
            spread.append(parameter.replace(annotation=hints[name], kind=Parameter.KEYWORD_ONLY))
            continue
        inner = get_type_hints(groups[name], include_extras=True)
        spread += [
            Parameter(f.name, Parameter.KEYWORD_ONLY, default=f.default, annotation=inner[f.name])
            for f in fields(groups[name])
        ]

    @wraps(command)
    def gathered(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{f.name: given.pop(f.name) for f in fields(group)})
        command(**given)

    gathered.__signature__ = signature(command).replace(parameters=spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered


Json = Annotated[bool, option("--json", help="Print JSON, and nothing else, on standard output.")]
Output = Annotated[Path, option("-o", "--output", metavar="FILE", help="Ends in .csv or .parquet.")]
Seed = Annotated[
    int | None,
    option(
        "--seed", min=0, max=MAX_SEED, metavar="S", help="Repeat a shuffle. Default: a new one."
    ),
]
Cut = Annotated[
    int | None,
    option(
        "--cut", metavar="K", help="Cut card, in cards from the end. Default: the table's (14)."
    ),
]
MinEv = Annotated[
    str, option("--min-ev", metavar="X", help="Alert above this ev, as a fraction: 0.02 is 2%.")
]
KellyFraction = Annotated[
    str, option("--kelly-fraction", metavar="F", help="Share of the full Kelly stake to advise.")
]


def _table_option(name: str, metavar: str, text: str) -> Any:
    return option(name, panel="Table", metavar=metavar, help=text, show_default=False)


@dataclass(frozen=True)
class TableOptions:
    table: Annotated[
        str | None,
        _table_option(
            "--table", "NAME|FILE", "A built-in table (default standard) or a .toml file."
        ),
    ] = None
    decks: Annotated[
        str | None, _table_option("--decks", "N", "1 to 16. Default: the table's (8).")
    ] = None
    pays: Annotated[
        list[str] | None, _table_option("--pays", "BET=N", "Change a payout, as in tie=9. Repeats.")
    ] = None
    commission: Annotated[
        str | None, _table_option("--commission", "PERCENT", "On Banker wins. Default: 5.")
    ] = None
    rebate: Annotated[
        str | None,
        _table_option("--rebate", "PERCENT", "Given back on each stake, not on a trip's loss."),
    ] = None
    rebate_on: Annotated[
        str | None,
        _table_option(
            "--rebate-on",
            "staked|resolved|lost",
            "Which stakes earn it. With lost, every lost bet does, even in a winning trip; "
            "for a trip's net loss see --loss-rebate.",
        ),
    ] = None

    def keywords(self) -> Any:
        """These options, as the API takes them."""
        if re.fullmatch(r"0*\.0*[1-9][0-9]*%?", self.commission or ""):
            warn(f"--commission is in percent, so this is {self.commission}%. The usual one is 5.")
        return given(self)

    def load(self, *, recorded: Table | None = None, cut: int | None = None) -> Table:
        """The table asked for. `recorded`, a journal's own, stands in when none is named."""
        from advisor.tables.choose import choose_table

        return choose_table(self.keywords() | {"cut": cut}, recorded)
