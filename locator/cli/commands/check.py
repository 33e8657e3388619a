import click

from locator.cli.common import json_option, open_project, show_answer
from locator.render.check import render_annotations, render_checked


@click.command("check")
@click.option("--base", metavar="REF", help="Count only the anchors that went stale since this commit.")
@click.option("--no-index", is_flag=True, help="Check only the memories, which needs no index.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="github prints annotations for GitHub Actions.",
)
@json_option
def command(base: str | None, no_index: bool, form: str, as_json: bool) -> None:
    """For CI: is the index fresh, and do memories still match their code?

    It changes nothing. Exits with 1 if the index is missing or stale or an anchored memory is stale, and with
    2 if the folder that the setting sync.source names is missing.
    """
    checked = open_project().check(base=base, index=not no_index)
    show_answer(
        checked, as_json or form == "json", render_annotations if form == "github" else render_checked
    )
    if not checked.ok:
        raise SystemExit(1)
