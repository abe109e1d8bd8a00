"""The entry point: whatever stops a command becomes one message and an exit code."""

import os
import sys
from typing import NoReturn

from advisor.errors import AdvisorError, UsageError
from advisor.settings import spelt_as_options
from advisor.text import printable, tolerate_any_encoding


def run(arguments: list[str] | None = None) -> None:
    tolerate_any_encoding(sys.stdout)
    tolerate_any_encoding(sys.stderr)
    # Work is shared out by process; threads inside BLAS would only compete with that.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        from advisor.cli import running
        from advisor.cli.app import app

        running.arguments[:] = sys.argv[1:] if arguments is None else arguments
        try:
            with spelt_as_options():
                app(arguments, prog_name="baccarat")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BaseException as error:
        if _stems_from(error, KeyboardInterrupt):
            _leave(130, "Interrupted.")
        if _stems_from(error, BrokenPipeError) and not isinstance(error, AdvisorError):
            _discard_output()
            sys.exit(141)
        if isinstance(error, AdvisorError):
            _leave(2 if isinstance(error, UsageError) else 1, f"Error: {error}")
        if isinstance(error, MemoryError):
            _leave(1, "Error: out of memory. Use fewer files, strategies or workers.")
        if isinstance(error, OSError):
            _discard_output()
            _leave(2, f"Error: {str(error.filename or 'output')[:200]}: {error.strerror or error}.")
        raise


def _stems_from(error: BaseException | None, cause: type[BaseException]) -> bool:
    """Libraries turn Ctrl-C and a closed pipe into exits and errors of their own."""
    while error is not None and not isinstance(error, cause):
        error = error.__cause__ or error.__context__
    return error is not None


def _discard_output() -> None:
    """Python flushes once more as it exits; give that somewhere to go."""
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115


def _leave(code: int, message: str) -> NoReturn:
    print(printable(message), file=sys.stderr)
    sys.exit(code)
