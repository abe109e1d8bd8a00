"""The commands, gathered into one program."""

from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

# Each is a module here with a function of the same name.
_PLANNED = (
    "demo",
    "odds",
    "live",
    "play",
    "backtest",
    "sweep",
    "study",
    "rebate",
    "shoe",
    "patterns",
    "audit",
    "journals",
    "check",
    "convert",
    "simulate",
    "tables",
    "strategies",
)
COMMANDS = tuple(name for name in _PLANNED if find_spec(f"advisor.cli.{name}"))

app = typer.Typer(
    help="Exact baccarat odds from the cards still in the shoe, and honest backtests.",
    epilog="Start with `baccarat demo`. Baccarat nearly always loses; this shows when it does not.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"advisor.cli.{_name}"), _name))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"baccarat-advisor {version('baccarat-advisor')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass
