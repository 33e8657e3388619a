import click

from locator.cli.common import (
    answer_stdin,
    from_here,
    json_option,
    note,
    show,
    show_json,
    stdin_option,
)
from locator.cli.remote import project_or_remote, remote_option
from locator.render.why import render_why, render_why_markdown


@click.command("why")
@click.argument("target", required=False)
@click.argument("question", default="", metavar="[QUESTION]")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "agent-trace"]),
    default="text",
    help="Markdown suits a pull request. agent-trace prints the links as Agent Trace records, one a line.",
)
@click.option(
    "-k",
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Show at most N commits. By default 8 of a story, 100 of a range and 3 for a question.",
)
@remote_option
@json_option
@stdin_option
def command(
    target: str | None,
    question: str,
    form: str,
    limit: int | None,
    remote: str | None,
    as_json: bool,
    from_stdin: bool,
) -> None:
    """Show the commits and the conversations behind a piece of code.

    TARGET is PATH:LINE, PATH:LINE-LINE, a path, a symbol (also one that has been removed), a commit,
    or a range such as main..HEAD. Commits that only moved or reformatted the code are looked through.

    A QUESTION in quotes, such as "why not a mutex?", picks the commits and passages that answer it.
    """
    if from_stdin == (target is not None):
        raise click.UsageError("Give one TARGET, such as client.py:10, or --stdin.")
    if form != "text" and (as_json or from_stdin):
        raise click.UsageError("--json and --stdin print JSON, so they do not go with --format.")
    project = project_or_remote(remote)
    if target is None:
        empty: dict[str, list[object]] = {"commits": [], "memories": []}
        answer_stdin(lambda line: project.why(from_here(project, line.strip()), limit=limit), empty)
        return
    answer = project.why(from_here(project, target), question, limit=limit)
    note(*answer.notes)
    if as_json:
        show_json(answer)
    elif form == "agent-trace":
        from locator.history.evidence.agent_trace import records  # noqa: PLC0415

        for record in (found := records(answer)):
            show_json(record)
        if not found:
            note("No lines there come from a known conversation.")
            raise SystemExit(1)
    else:
        show(render_why_markdown(answer) if form == "markdown" else render_why(answer))
    if not answer.commits:
        raise SystemExit(1)
