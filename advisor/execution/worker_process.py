"""A worker process on this machine: it takes tasks on standard input until that is closed."""

import os
import pickle
import shutil
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, NamedTuple, NoReturn

from advisor.events import COMPILING
from advisor.execution.packing import Finished, run_task

# Precedes the first reply. Whatever Python's start-up printed before it is skipped.
READY = b"baccarat worker ready\n"
# Replies. Any other is a packed `Finished`.
IS_COMPILING, SPOOLED = "compiling", "spooled"


class Request(NamedTuple):
    task: bytes
    spool: Path | None  # where to leave the result: a file is several times faster than a pipe


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C
    incoming, replies = _private_pipes()
    requests: SimpleQueue[Request] = SimpleQueue()
    listener = threading.Thread(target=_listen, args=(incoming, requests), daemon=True)
    listener.start()
    with suppress(BrokenPipeError), COMPILING.heard_by(lambda: send(replies, IS_COMPILING)):
        replies.write(READY)
        while True:
            task, spool = requests.get()
            finished = run_task(task)
            with suppress(OSError, AttributeError):
                sys.stdout.flush()
            send(replies, SPOOLED if spool and _spooled(finished, spool) else finished.packed())
    listener.join()  # the main process has gone, so it is clearing up


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes out of reach of a strategy's `print` and `input`."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    return pipes


def _listen(incoming: IO[bytes], requests: SimpleQueue[Request]) -> NoReturn:
    """The pipe closes if the main process is killed outright. Leave then, even in mid-task."""
    spool = None
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            request = pickle.load(incoming)
            spool = request.spool
            requests.put(request)
    if spool:
        shutil.rmtree(spool.parent, ignore_errors=True)
    os._exit(1)


def _spooled(finished: Finished, spool: Path) -> bool:
    """False if the temporary folder is full or gone. The result then takes the pipe."""
    try:
        with spool.open("wb") as file:
            finished.write(file)
    except OSError:
        with suppress(OSError):
            spool.unlink()
        return False
    return True
