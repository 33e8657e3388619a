import os
import threading

import click

from locator import Project
from locator.cli.common import from_here, note, open_project, show
from locator.errors import LocatorError
from locator.memory.actor import Actor
from locator.place import Place, parse_place
from locator.viewer.access import LaunchAccess
from locator.viewer.links import Links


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
    # A gate: `locator --help` needs no web server.
    import webbrowser  # noqa: PLC0415

    from locator.viewer.app import build_app  # noqa: PLC0415
    from locator.viewer.running import address_of, listen, run  # noqa: PLC0415

    project = open_project()
    access = LaunchAccess(project.owner, Actor.from_environment().agent)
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
    named = from_here(project, target)
    place = parse_place(named, project.root) or Place(named, 0, 0)
    if os.path.exists(project.root / place.path):
        path = project.workspace.relative(place.path)
        return Links().code("" if path == "." else path, max(place.start, 0), place.end)
    try:
        if gone := project.last_version(place.path):
            return Links().code(gone.path)
        passage = project.get(target, around=0)
    except LocatorError:
        passage = None
    # A word that happens to be a symbol's name is still a search.
    return Links().record(passage.id) if passage and not passage.path else Links().page("/", q=target)
