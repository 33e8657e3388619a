import click

from locator.agents.installer import uninstall
from locator.cli.commands.install import dry_run_option, layouts, report, scope_option
from locator.cli.common import json_option


@click.command("uninstall")
@click.argument("names", metavar="AGENT...", nargs=-1, required=True)
@scope_option
@dry_run_option
@json_option
def command(names: tuple[str, ...], scope: str, dry_run: bool, as_json: bool) -> None:
    """Take out of an agent what `install` put in.

    The index, conversations and memories stay.
    """
    outcomes = [uninstall(layout, dry_run=dry_run) for layout in layouts(names, scope)]
    report(outcomes, adding=False, dry_run=dry_run, as_json=as_json)
