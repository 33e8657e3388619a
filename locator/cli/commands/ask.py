import click

from locator.agents.ask import ask, render_answer
from locator.cli.common import json_option, open_project, show_answer
from locator.cli.remote import project_or_remote, remote_option


@click.command("ask")
@click.argument("agent")
@click.argument("question", metavar="QUESTION", nargs=-1, required=True)
@click.option("--model", metavar="NAME", help="A model, as that agent names it. By default the agent's own.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=180,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for the agent.",
)
@remote_option
@json_option
def command(
    agent: str,
    question: tuple[str, ...],
    model: str | None,
    timeout: float,
    remote: str | None,
    as_json: bool,
) -> None:
    """Have an agent answer from this project's conversations and code, with citations.

    The passages and code that are found go to AGENT's model, on your account with it. The agent runs
    outside the project and cannot write. Exits with 1 if the evidence does not say.
    """
    project = open_project()
    memory = project if remote is None else project_or_remote(remote)
    answer = ask(project, memory, agent, " ".join(question), model=model, timeout=timeout)
    show_answer(answer, as_json, lambda answer: render_answer(answer, remote))
    if not answer.answered:
        raise SystemExit(1)
