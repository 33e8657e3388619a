"""Which agents are on this machine, and what state our registration with each is in."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from locator.agent_table import Agent
from locator.agents.catalog import AGENTS
from locator.agents.installer import install, is_installed
from locator.agents.launcher import launcher
from locator.agents.layouts import Layout, layout_of
from locator.agents.receipt import Receipt
from locator.programs import find_program


@dataclass(frozen=True)
class Presence:
    agent: str
    title: str
    found: bool
    installed: list[str]
    """The scopes at which locator is installed."""
    out_of_date: list[str]
    """Those of them that `install` would change."""


def survey(root: Path | None) -> list[Presence]:
    presences = []
    for agent in AGENTS.values():
        layouts = list(installed_layouts(agent, root))
        stale = [layout.scope for layout in layouts if install(layout, dry_run=True).changed]
        has_run = agent.home.is_dir() if agent.user_folder else agent.may_have_run([])
        found = bool(find_program(agent.program) or has_run or layouts)
        presences.append(
            Presence(agent.name, agent.title, found, [layout.scope for layout in layouts], stale)
        )
    return presences


def installed_layouts(agent: Agent, root: Path | None) -> Iterator[Layout]:
    for scope in [None, root] if root and root / agent.project_folder != agent.home else [None]:
        layout = layout_of(agent, scope, launcher())
        # Twins have one receipt, which does not say whose it is.
        if (not layout.twin and Receipt.load(layout.folder).command) or is_installed(layout):
            yield layout
