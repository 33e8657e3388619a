"""Binding a port, and serving on it until the user stops it."""

import errno
import logging
import socket
import threading
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette

from locator import Project
from locator.errors import LocatorError
from locator.viewer.templating import compile_templates
from locator.viewer.tls import Certificate

_SHUTDOWN_SECONDS = 2
_KEEP_ALIVE_SECONDS = 75
"""Longer than clients and proxies keep an idle connection, so that none reuses one as we close it."""


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise LocatorError(f"Port {port} is in use. Choose another with --port.") from None
        raise LocatorError(f"Cannot listen on {host} at port {port}: {error}.") from None
    # Without this, an answer sent in two pieces waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, certificate: Certificate | None = None) -> str:
    host, port = listener.getsockname()[:2]
    scheme = "https" if certificate else "http"
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def server_for(app: Starlette, certificate: Certificate | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,  # The first request's address holds the token.
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        ssl_certfile=certificate.chain if certificate else None,
        ssl_keyfile=certificate.key if certificate else None,
    )
    return uvicorn.Server(config)


def run(app: Starlette, listener: socket.socket, certificate: Certificate | None = None) -> None:
    project: Project = app.state.project
    server = server_for(app, certificate)
    # Requests that Ctrl+C cuts short are no failures.
    logging.getLogger("uvicorn.error").addFilter(lambda record: not (server.should_exit and server.started))
    with suppress(KeyboardInterrupt), project.watching():
        threading.Thread(target=_warm_up, args=[project], daemon=True).start()
        server.run([listener])


def _warm_up(project: Project) -> None:
    """Catches up and loads the model while the browser starts."""
    compile_templates()
    with suppress(Exception):  # A real request meets the same failure, and reports it.
        project.locate("warm up", k=1)
        project.recall("warm up", k=1, kinds=["turn"])
        for latest in project.sessions(limit=1).sessions:
            project.session(latest.id, limit=0)  # Links the commits that are new.
