"""The `baccarat` command."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from advisor.cli import running
from advisor.errors import AdvisorError, UsageError
from advisor.text import printable, tolerate_any_encoding

# Each is a module here with a function of the same name.
COMMANDS = (
    "demo",
    "odds",
    "live",
    "play",
    "backtest",
    "sweep",
    "study",
    "shoe",
    "check",
    "convert",
    "simulate",
    "tables",
    "strategies",
)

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


def run(arguments: list[str] | None = None) -> None:
    """Run a command, and turn whatever stops it into one message and an exit code."""
    tolerate_any_encoding(sys.stdout)
    tolerate_any_encoding(sys.stderr)
    # Work is shared out by process; threads inside BLAS would only compete with that.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    running.arguments[:] = sys.argv[1:] if arguments is None else arguments
    try:
        try:
            app(arguments, prog_name="baccarat")
        finally:
            sys.stdout.flush()
    except AdvisorError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        # Python flushes once more as it exits; give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(141)
        place = printable(str(error.filename or "output"))[:200]
        print(f"Error: {place}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(2)
