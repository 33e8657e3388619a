import sys
from typing import Any

import click

from locator.cli.common import (
    from_here,
    json_option,
    open_project,
    show_answer,
    stdin_text,
)
from locator.errors import LocatorError
from locator.memory.results import Saved
from locator.render.memory import render_saved

at_option = click.option(
    "--at", multiple=True, metavar="PLACE", help="Tie it to PATH:LINE, PATH:LINE-LINE, a path or a symbol."
)
tag_option = click.option("--tag", "tags", multiple=True, metavar="TAG", help="Label it. May be repeated.")
trigger_option = click.option(
    "--trigger", "triggers", multiple=True, metavar="WORD", help="Bring it up whenever a query has this word."
)


@click.command("remember")
@click.argument("kind")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--why", default="", metavar="TEXT", help="The reason behind it.")
@click.option("--key", default="", metavar="NAME", help="Name it: a later one with this key replaces it.")
@at_option
@tag_option
@trigger_option
@click.option("--pin", is_flag=True, help="Put it first in every session's context.")
@click.option("--global", "everywhere", is_flag=True, help="Keep it in the machine-wide store.")
@click.option("--ok/--failed", default=None, help="For a command: count a run that ended so.")
@json_option
def command(
    kind: str, words: tuple[str, ...], at: tuple[str, ...], everywhere: bool, as_json: bool, **options: Any
) -> None:
    """Record a decision, fact, lesson or task.

    KIND is fact, decision, lesson, procedure, task, note or command; or one of the pinned narratives state,
    architecture, goal, role and soul. Without TEXT, or with -, it is read from stdin.

    What an agent claims waits for `locator review`. Its tasks, notes and commands go straight in.
    """
    project = open_project()
    if not words and sys.stdin.isatty():
        raise LocatorError('Give the kind and then the text, as in: locator remember decision "Use UTC".')
    places, scope = [from_here(project, place) for place in at], "global" if everywhere else "project"
    show_saved(
        project.remember(kind, given_text(" ".join(words or "-")), at=places, scope=scope, **options),
        as_json,
    )


def given_text(text: str) -> str:
    if text != "-":
        return text
    return stdin_text("The text on stdin is over 1 MB. Add it as a file with `locator doc add`.")


def show_saved(saved: Saved, as_json: bool) -> None:
    show_answer(saved, as_json, render_saved)
