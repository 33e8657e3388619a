import os
from typing import Any

import click
from click.core import ParameterSource

from locator.cli.common import (
    answer_stdin,
    from_here,
    json_option,
    note,
    open_project,
    progress_bars,
    show,
    show_json,
    stdin_option,
    stdin_text,
    styled,
)
from locator.code.chunking import KINDS
from locator.code.results import LINE_MODES, MAX_LINES, MAX_QUERY_LENGTH, MODES
from locator.render.code import grouped, render_hit, render_vimgrep

_LINES = 1000


@click.command("locate")
@click.argument("query", nargs=-1)
@click.option(
    "-k",
    "--limit",
    "k",
    type=click.IntRange(1, MAX_LINES),
    default=10,
    metavar="N",
    help="How many results (10; of matching lines, 1,000).",
)
@click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="Only these paths; !GLOB leaves some out."
)
@click.option("--lang", "langs", multiple=True, metavar="L", help="Only this language.")
@click.option("--kind", "kinds", multiple=True, metavar="K", help=f"Only this kind: {', '.join(KINDS)}.")
@click.option(
    "--mode",
    type=click.Choice(MODES),
    default=MODES[0],
    help="keyword uses no model. exact and regex give every matching line.",
)
@click.option("--like", metavar="PATH:LINE", help="Find code similar to the code there.")
@click.option(
    "--repo", "repos", multiple=True, metavar="DIR", help="Search these projects instead of this one."
)
@click.option("--explain", is_flag=True, help="Show what each signal adds to the score.")
@click.option("--vimgrep", is_flag=True, help="One PATH:LINE:COLUMN:TEXT line for each result.")
@json_option
@stdin_option
def command(
    query: tuple[str, ...],
    like: str | None,
    repos: tuple[str, ...],
    vimgrep: bool,
    as_json: bool,
    from_stdin: bool,
    **options: Any,
) -> None:
    """Find code by what it does, by name, or from a pasted error, stack trace or bug report.

    A query of - is read whole from stdin, as in: gh issue view 123 | locator locate -

    --path, --lang, --kind and --repo may be repeated. Put -- before a query that starts with a dash.
    """
    if bool(query) + bool(like) + from_stdin != 1:
        raise click.UsageError(
            'Give one of a query, --like and --stdin, as in: locator locate "retry backoff"'
        )
    if vimgrep and (as_json or from_stdin):
        raise click.UsageError("--vimgrep cannot go with --json or --stdin.")
    text = " ".join(query)
    if text == "-":
        text = stdin_text(
            f"The query on stdin is over the limit of {MAX_QUERY_LENGTH:,} characters. Shorten it."
        )
    project = open_project(*repos[:1])
    options["repos"] = repos[1:]
    if (
        options["mode"] in LINE_MODES
        and click.get_current_context().get_parameter_source("k") is ParameterSource.DEFAULT
    ):
        options["k"] = _LINES
    with progress_bars() as progress:
        if from_stdin:
            answer_stdin(lambda line: project.locate(line, progress=progress, **options), {"results": []})
            return
        place = from_here(project, like) if like else None
        answer = project.locate(text, like=place, progress=progress, **options)
    if as_json:
        show_json(answer)
    elif vimgrep:
        for hit in answer.results:
            show(render_vimgrep(hit, os.getcwd()))
    else:
        for hit in grouped(answer):
            click.echo(render_hit(hit, start=os.getcwd(), style=styled))
    note(*answer.notes)
    if not answer.results:
        raise SystemExit(1)
