import sys
from pathlib import Path
from typing import Any

import click

from locator.cli.commands.remember import at_option, given_text, show_saved, tag_option, trigger_option
from locator.cli.commands.review import show_review, with_unsaved
from locator.cli.common import (
    confirm,
    from_here,
    json_option,
    note,
    open_project,
    show,
    show_json,
    show_styled,
    styled,
    yes_option,
)
from locator.errors import LocatorError
from locator.render.memory import GENERATED, ledger_page, project_page, render_memories, render_memory
from locator.store.files import write_atomically

_CLEARED = {"why": "", "at": (), "tags": (), "triggers": ()}

share_option = click.option(
    "--share",
    is_flag=True,
    help="For a memory in the repository's folder: write this change there, to commit.",
)


@click.group("memory")
def command() -> None:
    """List, edit and look after memories."""


@command.command("list")
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help="Only this kind. May be repeated.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only those with this tag.")
@click.option(
    "--status",
    default="accepted",
    metavar="S",
    help="accepted (the default), proposed, done, retired, rejected or all.",
)
@click.option("--stale", is_flag=True, help="Only those that are stale.")
@click.option("--global", "everywhere", is_flag=True, help="Only the machine-wide store.")
@click.option(
    "-k", "--limit", type=click.IntRange(1), default=100, metavar="N", help="How many to list (100)."
)
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip the first N.")
@json_option
def list_(everywhere: bool, as_json: bool, **options: Any) -> None:
    """List memories, the latest first."""
    project = open_project()
    answer = project.memories(scope="global" if everywhere else None, **options)
    if as_json:
        show_json(answer)
    elif answer.memories:
        click.echo(render_memories(answer.memories, style=styled))
    note(*answer.notes)
    if not answer.memories:
        note("No memory fits. `locator remember` adds one, and `locator review` shows what agents propose.")
        raise SystemExit(1)
    if (shown := options["offset"] + len(answer.memories)) < answer.total:
        note(f"{answer.total - shown:,} more: add --offset {shown}.")


@command.command("show")
@click.argument("id")
@json_option
def show_(id: str, as_json: bool) -> None:
    """Show a memory with its versions, what relates to it, and the change that made it stale."""
    show_styled(open_project().memory(id), as_json, render_memory)


@command.command("edit")
@click.argument("id")
@click.argument("text", required=False)
@click.option("--why", metavar="TEXT", help="The reason behind it.")
@at_option
@tag_option
@trigger_option
@click.option("--pin/--unpin", default=None, help="Whether it comes first in every session's context.")
@click.option("--clear", multiple=True, type=click.Choice(list(_CLEARED)), help="Empty this field.")
@share_option
@json_option
def edit(
    id: str, text: str | None, clear: tuple[str, ...], share: bool, as_json: bool, **options: Any
) -> None:
    """Make a new version of a memory. What is given replaces what was there.

    A TEXT of - is read from stdin. With nothing to change, the text opens in your editor.
    """
    project = open_project()
    options["at"] = tuple(from_here(project, place) for place in options["at"])
    changes: dict[str, Any] = {name: _CLEARED[name] for name in clear}
    changes |= {name: value for name, value in options.items() if value not in (None, ())}
    if text is None and not changes and sys.stdin.isatty():
        shown = project.memory(id).memory
        if (text := click.edit(shown.text)) is None:
            note("Nothing was changed.")
            return
        changes["version"] = shown.version
    elif text is not None:
        text = given_text(text)
    try:
        saved = project.edit_memory(id, text=text, share=share, **changes)
    except LocatorError as error:
        raise LocatorError(with_unsaved(error, text if "version" in changes else None)) from None
    show_saved(saved, as_json)


@command.command("verify")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option(
    "--at", multiple=True, metavar="PLACE", help="Where the code is now, if it was not found again."
)
@share_option
@json_option
def verify(ids: tuple[str, ...], at: tuple[str, ...], share: bool, as_json: bool) -> None:
    """Say that memories still hold: their age starts again, and their anchors take the present code."""
    project = open_project()
    places = [from_here(project, place) for place in at]
    for id in ids:
        show_saved(project.verify_memory(id, at=places, share=share), as_json)


@command.command("done")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@share_option
@json_option
def done(ids: tuple[str, ...], share: bool, as_json: bool) -> None:
    """Finish a task, or retire any other memory. `memory edit` brings it back."""
    project = open_project()
    for id in ids:
        show_saved(project.finish_memory(id, share=share), as_json)


@command.command("promote")
@click.argument("id")
@json_option
def promote(id: str, as_json: bool) -> None:
    """Copy a memory to the machine-wide store."""
    show_saved(open_project().promote_memory(id), as_json)


@command.command("global")
@click.argument("choice", type=click.Choice(["on", "off"]))
def global_(choice: str) -> None:
    """Choose whether this project sees the machine-wide store. It is off at first."""
    open_project().use_global(choice == "on")
    show(f"This project {'now uses' if choice == 'on' else 'does not use'} the machine-wide store.")


@command.command("tidy")
@json_option
def tidy(as_json: bool) -> None:
    """Propose decisions, lessons and procedures from your conversations, and merges and retirements."""
    show_review(open_project().tidy(), as_json, "Nothing new to propose.")


@command.command("render")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@yes_option
def render(folder: Path | None, yes: bool) -> None:
    """Write PROJECT.md and LEDGER.md into FOLDER. Without one, print PROJECT.md."""
    project = open_project()
    page = project_page(project.memories(scope="project").memories)
    if folder is None:
        show(page.rstrip("\n"))
        return
    pages = {folder / "PROJECT.md": page, folder / "LEDGER.md": ledger_page(project.memory_ledger().memories)}
    for file in pages:
        if file.is_dir():
            raise LocatorError(f"{file} is a folder. Name another place.")
        if file.exists() and not file.read_bytes().startswith(GENERATED.encode()):
            confirm(f"{file} was not written by locator. Replace it?", yes)
    for file, text in pages.items():
        write_atomically(file, text.encode())
        show(f"Wrote {file}")
