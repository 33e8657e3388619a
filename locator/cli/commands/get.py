import click

from locator.cli.common import json_option, note, show_json, styled
from locator.cli.remote import project_or_remote, remote_option
from locator.render.sessions import render_passage


@click.command("get")
@click.argument("id")
@click.option(
    "--around",
    type=click.IntRange(0),
    default=2,
    metavar="N",
    help="How many spoken turns to show on each side of a turn (2).",
)
@remote_option
@json_option
def command(id: str, around: int, remote: str | None, as_json: bool) -> None:
    """Show a turn, commit, memory or document section in full.

    ID comes from `recall` or `why`. Any unique start of one will do.
    """
    passage = project_or_remote(remote).get(id, around=around)
    if as_json:
        show_json(passage)
    else:
        click.echo(render_passage(passage, style=styled))
    note(*passage.notes)
