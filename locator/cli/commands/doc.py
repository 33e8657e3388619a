import os

import click

from locator.cli.commands.remember import show_saved
from locator.cli.common import json_option, note, open_project, show_answer
from locator.render.memory import render_documents


@click.group("doc")
def command() -> None:
    """Make Markdown files part of what `recall` searches."""


@command.command("add")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@json_option
def add(paths: tuple[str, ...], as_json: bool) -> None:
    """Add files, or those in folders, by section. They may lie outside the repository.

    Later edits are followed. One that an agent adds waits for `locator review`.
    """
    answer = open_project().add_documents([os.path.abspath(os.path.expanduser(path)) for path in paths])
    show_answer(answer, as_json, render_documents)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the documents."""
    answer = open_project().documents()
    show_answer(answer, as_json, render_documents)
    if not answer.documents:
        note("No documents yet. `locator doc add PATH` adds one.")
        raise SystemExit(1)


@command.command("remove")
@click.argument("path")
@json_option
def remove(path: str, as_json: bool) -> None:
    """Take a document, by its path or id, out of memory. The file stays."""
    show_saved(
        open_project().remove_document(os.path.abspath(path) if os.path.exists(path) else path), as_json
    )
