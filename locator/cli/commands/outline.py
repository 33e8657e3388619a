import click

from locator.cli.common import (
    from_here,
    json_option,
    open_project,
    progress_bars,
    show_styled,
)
from locator.render.outline import render_outlined


@click.command("outline")
@click.argument("path", default=".")
@click.option(
    "--budget", type=int, metavar="TOKENS", help="The size of the answer (2,000; for a file, 10,000)."
)
@click.option("--query", default="", metavar="TASK", help="Lean towards the code that this is about.")
@json_option
def command(path: str, budget: int | None, query: str, as_json: bool) -> None:
    """List a file's symbols, or map what matters most in a folder.

    PATH is the current folder unless it is given. Paths in the answer start at the project's root.
    """
    project = open_project()
    with progress_bars() as progress:
        answer = project.outline(from_here(project, path), budget=budget, query=query, progress=progress)
    show_styled(answer, as_json, render_outlined)
    if not answer.results:
        raise SystemExit(1)
