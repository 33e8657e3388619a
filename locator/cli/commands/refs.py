import os

import click

from locator.cli.common import from_here, json_option, note, open_project, progress_bars, show_json, styled
from locator.paths import seen_from
from locator.render.references import render_references


@click.command("refs")
@click.argument("target")
@click.option("--calls", is_flag=True, help="Show what TARGET uses instead, each with its definition.")
@click.option(
    "--tests", is_flag=True, help="Show only the tests that reach it, directly or through one caller."
)
@json_option
def command(target: str, calls: bool, tests: bool, as_json: bool) -> None:
    """Show the places that use a symbol, and what a change to it would touch.

    TARGET is a symbol such as Client.fetch, or PATH:LINE for the symbol that a line defines or is in.
    PATH:LINE:COLUMN takes the name at that column. Uses that may be a namesake's come last.
    """
    project = open_project()
    with progress_bars() as progress:
        answer = project.refs(from_here(project, target), calls=calls, tests=tests, progress=progress)
    note(*answer.notes)
    if as_json:
        show_json(answer)
    else:
        here, root = os.getcwd(), project.root
        click.echo(
            render_references(answer, path=lambda path: seen_from(here, str(root / path)), style=styled)
        )
    if not answer.results:
        raise SystemExit(1)
