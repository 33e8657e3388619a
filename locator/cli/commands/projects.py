import click

from locator.cli.common import json_option, note, open_project, show, show_answer, show_json
from locator.errors import LocatorError
from locator.render.projects import render_moved, render_stores
from locator.store.projects import list_stores


@click.group("projects")
def command() -> None:
    """See the stores on this machine, and choose this checkout's."""


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List every store with its checkouts, size and last use. A star marks this checkout's."""
    try:
        project = open_project()
    except LocatorError:
        project = None  # It may be asked from anywhere, such as the home.
    answer = project.projects() if project else list_stores(None)
    if as_json:
        show_json(answer)
    elif answer.projects:
        show(render_stores(answer))
    if not answer.projects:
        note("No store yet. A project gets one when locator is first used in it.")
        raise SystemExit(1)


@command.command("adopt")
@click.argument("id")
@json_option
def adopt(id: str, as_json: bool) -> None:
    """Make this checkout use the store whose id starts so. Nothing is merged or deleted."""
    show_answer(open_project().adopt_project(id), as_json, render_moved)


@command.command("detach")
@json_option
def detach(as_json: bool) -> None:
    """Give this checkout a new store of its own. Nothing is deleted."""
    show_answer(open_project().detach_project(), as_json, render_moved)
