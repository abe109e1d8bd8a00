"""The entry point: whatever stops a command becomes one message and an exit code."""

import errno
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from advisor.cli import output
from advisor.errors import AdvisorError, UsageError
from advisor.execution.workers import OBJECTS_BETWEEN_COLLECTIONS, ONE_BLAS_THREAD
from advisor.settings import spelt_as_options
from advisor.text import tolerate_any_encoding

# --- `kill` and a closed terminal stop a command as Ctrl-C does, so that it clears up after itself

_STOPPING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def stems_from(error: BaseException | None, cause: type[BaseException]) -> bool:
    """Whether the error has this cause. Libraries wrap Ctrl-C and a closed pipe in their own."""
    while error is not None and not isinstance(error, cause):
        error = error.__cause__ or error.__context__
    return error is not None


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """If one of these signals came, this ends with `Stopped`, whatever else was raised."""
    received: list[int] = []
    over = threading.Event()

    def stop(number: int, frame: object) -> None:
        if not received:
            received.append(number)
            threading.Thread(target=repeat, daemon=True).start()
        is_clearing_up = stems_from(sys.exception(), KeyboardInterrupt)
        if not is_clearing_up and not over.is_set():
            raise Stopped(number)

    def repeat() -> None:
        """Python drops an exception raised in a finaliser, or in a callback from the compiler."""
        while not over.wait(1):
            signal.raise_signal(received[0])

    in_main_thread = threading.current_thread() is threading.main_thread()
    # A signal that is ignored, as under `nohup`, stays ignored.
    ours = [n for n in _STOPPING if in_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        over.set()
        if received:
            # The handlers stay, and now do nothing: a closing terminal often signals twice.
            raise Stopped(received[0])
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


# --- Messages and exit codes

_NEARLY_FULL_BYTES = 1_000_000


def run(arguments: list[str] | None = None) -> None:
    tolerate_any_encoding(sys.stdout)
    tolerate_any_encoding(sys.stderr)
    os.environ.update(ONE_BLAS_THREAD)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with stopping_cleanly():
            _run_command(sys.argv[1:] if arguments is None else arguments)
    except BaseException as error:
        if isinstance(error, Stopped):
            _leave(128 + error.number, "Stopped.")
        if stems_from(error, KeyboardInterrupt):
            _leave(130, "Interrupted.")
        if stems_from(error, BrokenPipeError) and not isinstance(error, AdvisorError):
            _discard_output()
            sys.exit(141)
        if isinstance(error, AdvisorError):
            _leave(2 if isinstance(error, UsageError) else 1, f"Error: {error}")
        if isinstance(error, MemoryError):
            _leave(1, "Error: out of memory. Use fewer files, strategies or workers.")
        if isinstance(error, OSError):
            _discard_output()
            _leave(2, f"Error: {_described(error)}")
        raise


def _run_command(arguments: list[str]) -> None:
    from advisor.cli.program import program

    output.arguments[:] = arguments
    if sys.platform == "win32":  # its shells leave `~` to the program
        arguments = [os.path.expanduser(word) for word in arguments]  # noqa: PTH111
    try:
        with spelt_as_options(), output.mentioning_events():
            # On Windows typer would expand `*.csv` itself, and put shoe10 before shoe2.
            program(arguments)(arguments, prog_name="baccarat", windows_expand_args=False)
    finally:
        if sys.stdout:
            sys.stdout.flush()


def _described(error: OSError) -> str:
    """The message for an OS error. A failed write does not name its file."""
    if error.errno == errno.ENOSPC and (folder := _full_temporary_folder()):
        return f"the temporary folder {folder} is full. Free some space, or set TMPDIR to another."
    return f"{str(error.filename or 'output')[:200]}: {error.strerror or error}."


def _full_temporary_folder() -> str | None:
    import shutil
    import tempfile

    with suppress(OSError):
        if shutil.disk_usage(folder := tempfile.gettempdir()).free < _NEARLY_FULL_BYTES:
            return folder
    return None


def _discard_output() -> None:
    """Python flushes once more as it exits; give that somewhere to go."""
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115


def _leave(code: int, message: str) -> NoReturn:
    output.warn_if_possible(message)
    sys.exit(code)
