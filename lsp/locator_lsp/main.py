"""The server's process: its streams, its features and its end."""

import logging
import os
import signal
import sys
from contextlib import suppress
from typing import BinaryIO, NoReturn

from locator_lsp import actions, hints, hover, lenses, lifecycle, requests, symbols
from locator_lsp.server import Server


def serve() -> NoReturn:
    reading, writing = _take_streams()
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # It warns of ordinary events, such as a cancellation that came after the answer.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    server = Server()
    for feature in (lifecycle, symbols, hover, lenses, hints, actions, requests):
        feature.register(server)

    def leave(code: int) -> NoReturn:
        server.page_files.clear()
        with suppress(OSError):
            sys.stderr.flush()
        # Threads may be in the middle of long work. Every store survives being cut off.
        os._exit(code)

    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, frame: leave(128 + number))
    server.start_io(reading, writing)
    leave(0 if server.was_shut_down else 1)


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps stdin and stdout for the protocol alone: libraries and children get nothing and stderr."""
    reading, writing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return reading, writing
