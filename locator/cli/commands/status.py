import click

from locator.cli.common import json_option, open_project, show_reports


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show what is indexed, what was skipped and why, and disk use."""
    show_reports(open_project().status(), as_json)
