import click

from locator.cli.common import json_option, open_project, show_answer


@click.command("context")
@click.argument("query", nargs=-1)
@click.option(
    "--budget", type=click.IntRange(0), default=1000, metavar="TOKENS", help="The most to print (1000)."
)
@json_option
def command(query: tuple[str, ...], budget: int, as_json: bool) -> None:
    """Print what a session should know, within a budget.

    That is pinned memories, the project's profile, lessons and recent sessions, in this order. With a QUERY,
    it is what is pinned and what bears on the query. Prints nothing when there is nothing.
    """
    answer = open_project().context(" ".join(query), budget=budget)
    show_answer(answer, as_json, lambda answer: answer.text)
