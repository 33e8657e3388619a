"""The agents that locator can be installed in, and where each keeps its settings."""

import os
from dataclasses import dataclass
from pathlib import Path

from locator.errors import LocatorError
from locator.programs import find_program


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    programs: tuple[str, ...]
    user_folder: str
    """Below the home, unless `variable` moves it."""
    project_folder: str
    variable: str = ""
    below_variable: str = ""

    @property
    def home(self) -> Path:
        if moved := os.environ.get(self.variable):
            return Path(moved).expanduser().absolute() / self.below_variable
        return Path.home() / self.user_folder

    @property
    def program(self) -> str | None:
        return next(filter(None, map(find_program, self.programs)), None)


AGENTS = {
    agent.name: agent
    for agent in (
        Agent("claude", "Claude Code", ("claude",), ".claude", ".claude", "CLAUDE_CONFIG_DIR"),
        Agent("codex", "Codex", ("codex",), ".codex", ".codex", "CODEX_HOME"),
        Agent(
            "opencode",
            "OpenCode",
            ("opencode",),
            ".config/opencode",
            ".opencode",
            "XDG_CONFIG_HOME",
            "opencode",
        ),
        Agent("pi", "pi", ("pi",), ".pi/agent", ".pi", "PI_CODING_AGENT_DIR"),
        Agent("gemini", "Gemini CLI", ("gemini",), ".gemini", ".gemini", "GEMINI_CLI_HOME", ".gemini"),
        Agent("hermes", "Hermes", ("hermes",), ".hermes", ".hermes", "HERMES_HOME"),
        Agent("cursor", "Cursor", ("cursor-agent",), ".cursor", ".cursor"),
    )
}


def agent_named(name: str) -> Agent:
    for agent in AGENTS.values():
        if name.lower().replace(" ", "-") in (agent.name, agent.title.lower().replace(" ", "-")):
            return agent
    raise LocatorError(
        f"There is no agent {name!r}. Choose from {', '.join(AGENTS)}. "
        "For any other MCP client, `locator install --print` gives the entry."
    )
