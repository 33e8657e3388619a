"""The coding agents that locator knows. Each row has a reader of its name in `sessions/readers/`."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Agent(NamedTuple):
    name: str
    title: str
    user_folder: str
    """Below the home, unless `variable` moves it."""
    variable: str = ""
    below_variable: str = ""
    program: str = ""
    """Empty for an agent that locator reads but cannot be installed in."""
    project_folder: str = ""
    signs: tuple[str, ...] = ()
    """Variables that it sets for its shell commands."""
    session_variable: str = ""
    precedence: int = 0
    """An agent that another started has the signs of both. The higher one is taken for the writer."""
    traces: Callable[[Sequence[Path]], Iterable[Path]] | None = None
    """Places of which one exists once it has run. Till then its reader is not loaded."""

    def may_have_run(self, roots: Sequence[Path]) -> bool:
        return self.traces is None or any(map(os.path.exists, self.traces(roots)))

    @property
    def home(self) -> Path:
        if moved := os.environ.get(self.variable):
            return Path(os.path.expanduser(moved)).absolute() / self.below_variable
        return Path.home() / self.user_folder


# fmt: off
AGENTS = {agent.name: agent for agent in (
    Agent("claude", "Claude Code", ".claude", "CLAUDE_CONFIG_DIR", program="claude", project_folder=".claude",
          signs=("CLAUDECODE",), session_variable="CLAUDE_CODE_SESSION_ID", precedence=-1),
    Agent("codex", "Codex", ".codex", "CODEX_HOME", program="codex", project_folder=".codex",
          signs=("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_CI"),
          session_variable="CODEX_THREAD_ID", precedence=2),
    Agent("opencode", "OpenCode", ".config/opencode", "XDG_CONFIG_HOME", "opencode", program="opencode",
          project_folder=".opencode", signs=("OPENCODE",)),
    Agent("pi", "pi", ".pi/agent", "PI_CODING_AGENT_DIR", program="pi", project_folder=".pi",
          signs=("PI_CODING_AGENT",), session_variable="PI_SESSION_ID"),
    Agent("gemini", "Gemini CLI", ".gemini", "GEMINI_CLI_HOME", ".gemini", program="gemini",
          project_folder=".gemini", signs=("GEMINI_CLI",), precedence=1),
    Agent("hermes", "Hermes", ".hermes", "HERMES_HOME", program="hermes", project_folder=".hermes",
          signs=("HERMES_SESSION_ID",), session_variable="HERMES_SESSION_ID"),
    Agent("cursor", "Cursor", ".cursor", program="cursor-agent", project_folder=".cursor",
          signs=("CURSOR_AGENT", "CURSOR_CONVERSATION_ID"), session_variable="CURSOR_CONVERSATION_ID"),
)}
# fmt: on
