import os

import click

from locator.cli.common import confirm, json_option, open_project, show, show_json, yes_option
from locator.render.sync import render_counts


@click.command("export")
@click.argument("file", type=click.Path())
@yes_option
@json_option
def command(file: str, yes: bool, as_json: bool) -> None:
    """Back up conversations, memories and all else that cannot be rebuilt.

    FILE is versioned JSON Lines, which `locator import` merges back.
    """
    if file == "-":
        raise click.UsageError("An export is written to a file that only you can read. Give it a name.")
    project = open_project()
    if os.path.isfile(file) and os.path.getsize(file):
        confirm(f"{file} exists. Replace it?", yes)
    written = project.export(file)
    if as_json:
        show_json(written)
    else:
        show(f"Exported {render_counts(written.counts)} to {file}")
