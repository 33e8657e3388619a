import click

from locator.cli.common import json_option, note, open_project, progress_bars, show, show_json
from locator.render.sync import render_counts


@click.command("import")
@click.argument("file", type=click.Path())
@click.option("--any-project", is_flag=True, help="Merge it even if it was exported from another project.")
@click.option("--mine", is_flag=True, help="It is your own backup: restore it as yours, deletions included.")
@json_option
def command(file: str, any_project: bool, mine: bool, as_json: bool) -> None:
    """Merge a file that `locator export` wrote.

    Twice is the same as once. What was forgotten there is forgotten here too, but someone else's export
    deletes nothing of yours. For an agent's transcripts, use `locator sessions import`.
    """
    with progress_bars() as progress:
        merged = open_project().import_(file, any_project=any_project, mine=mine, progress=progress)
    if as_json:
        show_json(merged)
    else:
        show(f"Imported {render_counts(merged.counts)}" + ("." if merged.counts else " new."))
    note(*merged.notes)
