"""`locator mcp`: the server for the project in the current folder, on stdin and stdout."""

import os
import sys
import threading
from contextlib import ExitStack
from typing import TYPE_CHECKING

from locator.mcp.callers import local_caller
from locator.mcp.server import build_server

if TYPE_CHECKING:
    from locator import Project


def serve() -> None:
    folder, lock, watching = os.getcwd(), threading.Lock(), ExitStack()
    opened: list[Project] = []

    def project() -> "Project":
        """Opened at the first call, so that a session which asks nothing creates nothing."""
        from locator import Project  # noqa: PLC0415

        with lock:
            if not opened:
                opened.append(Project(folder))
                watching.enter_context(opened[0].watching())
        return opened[0]

    build_server(project, local_caller).run()
    sys.stdout.flush()
    # The client has gone. An index under way is not waited for: its writes are transactions.
    os._exit(0)
