from typing import Any

import click

from locator.cli.common import json_option, note, open_project, progress_bars, show, show_json, styled
from locator.cli.conversations import agent_option, file_option, path_option, since_option
from locator.errors import LocatorError
from locator.render.brief import render_session_brief
from locator.render.sessions import render_session, render_sessions

offset_option = click.option(
    "--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip the first N."
)


@click.group("sessions")
def command() -> None:
    """List, replay and import conversations with agents."""


@command.command("import")
@click.argument("path", type=click.Path())
@json_option
def import_(path: str, as_json: bool) -> None:
    """Adopt the transcripts in a file or folder for this project.

    The format is told from the content. They may have been recorded under another path or on another
    machine. Transcripts in the agents' own places need no import.
    """
    with progress_bars() as progress:
        report = open_project().import_sessions(path, progress=progress)
    if as_json:
        show_json(report)
    elif report.sessions_read or not report.not_understood:
        show("\n".join(report.describe()))
    if report.not_understood and not report.sessions_read:
        problem = (
            f"{report.not_understood[0]} was not understood. Give an agent's own transcript, "
            "or convert it to the generic form in docs/transcripts.md: UTF-8, with one JSON object a line "
            'that has "agent", "session" and a "role" of user, assistant or tool.'
        )
        if not as_json:
            raise LocatorError(problem)
        # The report is the one JSON object.
        click.echo(f"Error: {problem}", err=True)
        raise click.exceptions.Exit(2)


@command.command("list")
@agent_option
@since_option
@file_option
@path_option
@click.option("-k", "--limit", type=click.IntRange(1), default=50, metavar="N", help="How many to list (50).")
@offset_option
@json_option
def list_(as_json: bool, **options: Any) -> None:
    """List conversations, the latest first."""
    answer = open_project().sessions(**options)
    if as_json:
        show_json(answer)
    elif answer.sessions:
        click.echo(render_sessions(answer, style=styled))
    note(*answer.notes)
    if not answer.sessions:
        note("No conversation is stored that fits. `locator sessions import PATH` adds some.")
        raise SystemExit(1)
    _note_rest(options["offset"] + len(answer.sessions), answer.total)


@command.command("show")
@click.argument("id")
@file_option
@click.option("--digest", is_flag=True, help="Only the digest: request, outcome, files, commands, open ends.")
@click.option("--brief", is_flag=True, help="Only what was asked, decided and dropped, in its own words.")
@click.option("--full", is_flag=True, help="Do not fold thinking, tool output and edits.")
@click.option("-k", "--limit", type=click.IntRange(1), metavar="N", help="How many turns to show (all).")
@offset_option
@json_option
def show_(
    id: str, digest: bool, brief: bool, full: bool, limit: int | None, as_json: bool, **options: Any
) -> None:
    """Replay a conversation, after its digest.

    With --file it is a timeline of that file: each read and edit, after the request that led to it.
    """
    if brief:
        if digest or full or limit or any(options.values()):
            raise click.UsageError("--brief tells the whole conversation, so it goes only with --json.")
        _show_brief(id, as_json)
        return
    view = open_project().session(id, limit=0 if digest else limit, **options)
    if as_json:
        show_json(view)
    else:
        click.echo(render_session(view, full=full, style=styled))
    note(*view.notes)
    if not view.total:
        note("This session neither read nor changed that file.")
        raise SystemExit(1)
    if not digest:
        _note_rest(view.offset + len(view.turns), view.total)


def _show_brief(id: str, as_json: bool) -> None:
    told = open_project().session_brief(id)
    if as_json:
        show_json(told)
    else:
        show(render_session_brief(told))
    note(*told.notes)


def _note_rest(shown: int, total: int) -> None:
    if shown < total:
        note(f"{total - shown:,} more: add --offset {shown}.")
