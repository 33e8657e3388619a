from __future__ import annotations

import re
import threading
from typing import TYPE_CHECKING

import click

from locator.cli.common import from_here, note, open_project, show

if TYPE_CHECKING:
    from locator import Project


@click.command("view")
@click.argument("target", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port (any free one)."
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def command(target: str | None, port: int, no_browser: bool) -> None:
    """Browse code with its reasons, replay conversations and review memory.

    TARGET is what to open first: a PATH, PATH:LINE, an id, or else words to search for.
    The pages are served on loopback, to whoever has the link that this launch prints.
    """
    import webbrowser

    from locator.viewer.access import LaunchAccess
    from locator.viewer.app import build_app
    from locator.viewer.running import address_of, listen, run

    project, access = open_project(), LaunchAccess()
    page = _first_page(project, target) if target else "/"
    app = build_app(project, access)
    with listen("127.0.0.1", port) as listener:
        show(address_of(listener) + access.link(page))
        note("Keep this link to yourself. Ctrl+C stops the viewer.")
        if not no_browser:
            link = address_of(listener) + access.link(page, once=True)
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        run(app, listener)


def _first_page(project: Project, target: str) -> str:
    import os

    from locator.errors import LocatorError
    from locator.viewer.links import Links

    place = re.fullmatch(r"(.*?)(?::([0-9]{1,9})(?:-([0-9]{1,9}))?)?", from_here(project, target), re.S)
    if place and os.path.exists(project.root / place[1]):
        path = project.workspace.relative(place[1])
        return Links().code("" if path == "." else path, int(place[2] or 0), int(place[3] or 0))
    try:
        return Links().record(project.get(target, around=0).id)
    except LocatorError:
        return Links().page("/", q=target)
