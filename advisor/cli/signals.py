"""`kill` and a closed terminal stop a command as Ctrl-C does, so that it clears up after itself."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPPING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def stems_from(error: BaseException | None, cause: type[BaseException]) -> bool:
    """Libraries turn Ctrl-C and a closed pipe into exits and errors of their own."""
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
