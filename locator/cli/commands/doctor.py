import click

from locator import LocatorError, Project
from locator.agents.checks import agent_checks
from locator.cli.common import json_option, show, show_json
from locator.project.reports import Check


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Try each part for real, and name the fix for what fails."""
    try:
        project = Project()
    except LocatorError as error:
        checks = [Check("project", False, "none here", str(error)), *agent_checks(None)]
    else:
        checks = [*project.doctor(), *agent_checks(project.workspace)]
    if as_json:
        show_json({"checks": checks})
    else:
        for check in checks:
            show(f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.detail}")
            if check.fix:
                show(f"      {check.fix}")
    if not all(check.ok for check in checks):
        raise SystemExit(1)
