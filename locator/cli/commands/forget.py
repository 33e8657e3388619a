import sys
from functools import partial

import click

from locator.cli.common import (
    confirm,
    json_option,
    note,
    open_project,
    show_answer,
    yes_option,
)
from locator.errors import LocatorError
from locator.render.sessions import render_forgotten
from locator.render.stored_secrets import stored_secret_lines
from locator.text import decode


@click.command("forget")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--before", metavar="DATE", help="Forget turns before this date (2026-03-01) or age (90d). Memories stay."
)
@click.option(
    "--text",
    "read_text",
    is_flag=True,
    help="Forget a string wherever it occurs. It is read from stdin, to keep it out of the shell's history.",
)
@click.option(
    "--secrets", is_flag=True, help="Forget the secrets that `doctor` counts: those that older rules let in."
)
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@yes_option
@json_option
def command(
    ids: tuple[str, ...],
    before: str | None,
    read_text: bool,
    secrets: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Remove sessions, turns, memories or a pasted secret for good.

    It leaves the disk, backups included, and no later import brings it back. Each copy goes too, or is named
    with the command that removes it. The agents' own files are named, but never changed.
    """
    if not (ids or before or read_text or secrets):
        raise click.UsageError("Say what to forget: ids, --before DATE, --text or --secrets.")
    if secrets and (ids or before or read_text):
        raise click.UsageError("--secrets stands alone. Forget the rest with a second command.")
    if read_text and ids:
        raise click.UsageError(
            "--text takes no argument and no ids: type the string when asked, or pipe it in."
        )
    project = open_project()
    if secrets:
        forget = project.forget_secrets
        found = project.stored_secrets()
        note(*stored_secret_lines(found))
        if not (found or as_json):
            return
        yes |= not found
    else:
        forget = partial(project.forget, ids, before=before, text=_secret() if read_text else None)
    if dry_run or not yes:
        answer = forget(dry_run=True)
    if not dry_run:
        if not yes:
            note(*answer.notes)
            confirm(f"{render_forgotten(answer)}\nForget it for good?", yes)
        answer = forget()
    show_answer(answer, as_json, render_forgotten)


def _secret() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Text to forget (not shown)", hide_input=True, err=True))
    if (text := decode(sys.stdin.buffer.read())) is None:
        raise LocatorError("What came from stdin is not text. Pipe in the string to forget.")
    return text.strip()
