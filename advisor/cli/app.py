"""The commands, gathered into one program."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from advisor.cli.help import Command, Program

# The commands under their headings in the help. Each is a module here with a function of its name.
_JOBS = {
    "Start here. For example: baccarat demo --open": ("demo",),
    "Follow a shoe. For example: baccarat live --pays tie=9": (
        "live",
        "odds",
        "play",
        "journals",
        "shoe",
    ),
    "Test my system. For example: baccarat backtest --simulate 1000 --strategy martingale": (
        "backtest",
        "sweep",
        "strategies",
        "simulate",
    ),
    "Check a record. For example: baccarat patterns shoes.csv": (
        "check",
        "patterns",
        "audit",
        "convert",
    ),
    "Judge a bet or a table. For example: baccarat study dragon7": ("study", "rebate", "tables"),
}
COMMANDS = tuple(name for names in _JOBS.values() for name in names)


def program(arguments: Sequence[str] = ()) -> typer.Typer:
    """With just the command that these arguments name, if any: setting up each one takes time."""
    app = typer.Typer(
        cls=Program,
        help="Exact baccarat odds from the cards still in the shoe, and honest backtests. "
        "Baccarat nearly always loses; this shows when it does not.",
        epilog="For a command's options and an example: baccarat COMMAND --help",
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    wanted = arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS
    for job, names in _JOBS.items():
        for name in (each for each in names if each in wanted):
            function = getattr(import_module(f"advisor.cli.{name}"), name)
            app.command(name, cls=Command, rich_help_panel=job)(function)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"baccarat-advisor {version('baccarat-advisor')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass
