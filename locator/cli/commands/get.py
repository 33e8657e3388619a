import click

from locator.cli.common import from_here, json_option, show_styled
from locator.cli.remote import project_or_remote, remote_option
from locator.render.sessions import render_passage


@click.command("get")
@click.argument("id", metavar="TARGET")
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
    """Show code, a commit with its diff, a turn, a memory or a document section in full.

    TARGET is a symbol (Client.fetch), PATH, PATH:LINE-LINE, PATH:LINE for the definition around that line, a
    commit, or any unique start of an id from `recall` or `why`. An id wins over a symbol that looks like one.
    """
    project = project_or_remote(remote)
    show_styled(project.get(from_here(project, id), around=around), as_json, render_passage)
