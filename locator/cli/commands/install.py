import json
import os
from pathlib import Path

import click

from locator.agents.catalog import agent_named
from locator.agents.describe import describe_outcome, describe_survey
from locator.agents.events import in_known_project
from locator.agents.hook import hand_off
from locator.agents.installer import Outcome, install
from locator.agents.launcher import launcher
from locator.agents.layouts import Layout, layout_of
from locator.agents.survey import survey
from locator.cli.common import json_option, note, show, show_json
from locator.cli.failures import PartlyDone
from locator.workspace import Workspace

scope_option = click.option(
    "--scope",
    type=click.Choice(["user", "project"]),
    default="user",
    show_default=True,
    help="For all your projects, or in this project's own agent settings.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


@click.command("install")
@click.argument("names", metavar="[AGENT]...", nargs=-1)
@scope_option
@dry_run_option
@click.option("--no-index", is_flag=True, help="Do not start indexing the current project.")
@click.option("--print", "print_entry", is_flag=True, help="Print the server entry for any other MCP client.")
@json_option
def command(
    names: tuple[str, ...], scope: str, dry_run: bool, no_index: bool, print_entry: bool, as_json: bool
) -> None:
    """Give a coding agent locator's tools, skills and hooks.

    AGENT is claude, codex, opencode, pi, gemini, hermes, cursor, copilot, copilot-vscode, cline or qwen.
    With none, list the agents that are found. Run it again after an upgrade, to refresh what it installed.
    """
    if print_entry:
        if names:
            raise click.UsageError("--print takes no agent. To see what an agent would get, use --dry-run.")
        program, *args = launcher()
        show(json.dumps({"mcpServers": {"locator": {"command": program, "args": [*args, "mcp"]}}}, indent=2))
        note('If the client does not start servers in the project, put "-C", "FOLDER" before "mcp".')
        return
    root = _known_root()
    if not names:
        presences = survey(root)
        show_json({"agents": presences}) if as_json else show(describe_survey(presences))
        return
    outcomes = [install(layout, dry_run=dry_run) for layout in layouts(names, scope)]
    if root and not dry_run and not no_index:
        hand_off(str(root), "index")
    report(outcomes, adding=True, dry_run=dry_run, as_json=as_json)
    if root and not dry_run and not no_index:
        note(f"Indexing {root} in the background; `locator status` shows how far it is.")


def layouts(names: tuple[str, ...], scope: str) -> list[Layout]:
    agents = dict.fromkeys(map(agent_named, names))
    root = Workspace.find(Path()).root if scope == "project" else None
    return [layout_of(agent, root, launcher()) for agent in agents]


def report(outcomes: list[Outcome], *, adding: bool, dry_run: bool, as_json: bool) -> None:
    answer = {"results": outcomes, "dry_run": dry_run}
    if not as_json:
        show("\n\n".join(describe_outcome(one, adding=adding, dry_run=dry_run) for one in outcomes))
    if failed := [change.path for one in outcomes for change in one.changes if change.action == "fail"]:
        raise PartlyDone(f"Could not change {', '.join(failed)}. Mend that, then run this again.", answer)
    if as_json:
        show_json(answer)


def _known_root() -> Path | None:
    return Workspace.find(Path()).root if in_known_project(os.getcwd()) else None
