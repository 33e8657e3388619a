from typing import Any

import click

from locator.cli.common import answer_stdin, json_option, note, show_json, stdin_option, styled
from locator.cli.conversations import agent_option, file_option, path_option, since_option
from locator.cli.remote import project_or_remote, remote_option
from locator.render.sessions import render_recalled


@click.command("recall")
@click.argument("query", nargs=-1)
@click.option("-k", "--limit", "k", type=int, default=10, metavar="N", help="How many results (10).")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="K",
    help="Only this kind: turn (or just user, assistant or tool), commit, or a kind of memory.",
)
@agent_option
@since_option
@file_option
@path_option
@remote_option
@json_option
@stdin_option
def command(
    query: tuple[str, ...], remote: str | None, as_json: bool, from_stdin: bool, **options: Any
) -> None:
    """Find what was said and decided, in conversations, commits and memories.

    --kind, --agent and --path may be repeated. Put -- before a query that starts with a dash.
    """
    if bool(query) == from_stdin:
        raise click.UsageError(
            'Give either a query or --stdin, as in: locator recall "why did we add jitter"'
        )
    project = project_or_remote(remote)
    if from_stdin:
        answer_stdin(lambda line: project.recall(line, **options), {"results": []})
        return
    answer = project.recall(" ".join(query), **options)
    if as_json:
        show_json(answer)
    elif answer.results:
        click.echo(render_recalled(answer, style=styled))
        if remote:
            note("To open a hit, give `locator get` the same --remote.")
    note(*answer.notes)
    if not answer.results:
        note("Nothing that is stored answers this.")
        raise SystemExit(1)
