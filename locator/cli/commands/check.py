from functools import partial

import click

from locator.cli.common import json_option, note, open_project, show_answer
from locator.render.check import render_annotations, render_checked
from locator.share.results import Checked


@click.command("check")
@click.option("--base", metavar="REF", help="Count only the anchors that went stale since this commit.")
@click.option("--no-index", is_flag=True, help="Check only the memories, which needs no index.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github", "markdown"]),
    default="text",
    help="github prints annotations for GitHub Actions. markdown tells a reviewer what the change touches.",
)
@click.option("--explain", is_flag=True, help="With --json: add what the markdown tells.")
@click.option(
    "--comment", is_flag=True, help="In GitHub Actions: keep the markdown in a pull request's comment."
)
@click.option(
    "--quote",
    type=click.Choice(["committed", "all"]),
    help="committed quotes nothing from this machine's store or a remote. It is the default with --comment.",
)
@click.option("--warn", is_flag=True, help="Report problems as warnings, and exit with 0.")
@json_option
def command(
    base: str | None,
    no_index: bool,
    form: str,
    explain: bool,
    comment: bool,
    quote: str | None,
    warn: bool,
    as_json: bool,
) -> None:
    """For CI: is the index fresh, and do memories still match their code?

    It changes neither. Exits with 1 if the index is missing or stale or an anchored memory is stale, and with
    2 if the folder that the setting sync.source names is missing.
    """
    checked = open_project().check(
        base=base,
        index=not no_index,
        explain=explain or comment or form == "markdown",
        committed_only=quote == "committed" if quote else comment,
    )
    render = render_annotations if form == "github" else render_checked
    show_answer(
        checked, as_json or form == "json", _markdown if form == "markdown" else partial(render, warn=warn)
    )
    if comment:
        from locator.cli.github import publish  # noqa: PLC0415

        note(publish(_markdown(checked), is_news=bool(checked.touched or checked.story)))
    if not (checked.ok or warn):
        raise SystemExit(1)


def _markdown(checked: Checked) -> str:
    from locator.render.comment import render_comment  # noqa: PLC0415

    return render_comment(checked)
