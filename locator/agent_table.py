"""The coding agents that locator knows. Each row has a reader of its name in `sessions/readers/`."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from locator.editor_folders import VS_CODE, in_editors

Traces = Callable[["Agent", Sequence[Path]], list[Path]]


class Agent(NamedTuple):
    name: str
    title: str
    user_folder: str = ""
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
    is_timed: bool = True
    """Whether its transcripts say when an edit was made."""
    traces: Traces | None = None
    """Where its transcripts are, by a project's roots. Its reader is loaded only if one exists.

    By default they are somewhere in its folder.
    """
    windows_folder: str = ""
    """Below LOCALAPPDATA, for an agent that does not use `user_folder` on Windows."""

    def places(self, roots: Sequence[Path]) -> list[Path]:
        return self.traces(self, roots) if self.traces else [self.home]

    def may_have_run(self, roots: Sequence[Path]) -> bool:
        return any(map(os.path.exists, self.places(roots)))

    @property
    def home(self) -> Path:
        if moved := os.environ.get(self.variable):
            return Path(os.path.expanduser(moved)).absolute() / self.below_variable
        if self.windows_folder and sys.platform == "win32":
            return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / self.windows_folder
        return Path.home() / self.user_folder


def _in_home(name: str, variable: str = "") -> Traces:
    """`variable` stands for the agent's folder, for transcripts alone."""
    return lambda agent, roots: [Path(os.environ.get(variable) or agent.home).expanduser() / name]


def _in_project(name: str) -> Traces:
    return lambda agent, roots: [root / name for root in roots]


def _of_opencode(agent: Agent, roots: Sequence[Path]) -> list[Path]:
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / "opencode"
    return [data, data / os.environ.get("OPENCODE_DB", "")]


def _of_pi(agent: Agent, roots: Sequence[Path]) -> list[Path]:
    own = agent.home / "sessions"
    return [own, Path(os.environ.get("PI_CODING_AGENT_SESSION_DIR") or own).expanduser()]


def _of_cline(agent: Agent, roots: Sequence[Path]) -> list[Path]:
    data = Path(os.environ.get("CLINE_DATA_DIR") or agent.home / "data")
    sessions = Path(os.environ.get("CLINE_SESSION_DATA_DIR") or data / "sessions")
    return [sessions, *in_editors("globalStorage/saoudrizwan.claude-dev")]


# fmt: off
AGENTS = {agent.name: agent for agent in (
    Agent("claude", "Claude Code", ".claude", "CLAUDE_CONFIG_DIR", program="claude", project_folder=".claude",
          signs=("CLAUDECODE",), session_variable="CLAUDE_CODE_SESSION_ID", precedence=-1,
          traces=_in_home("projects")),
    Agent("codex", "Codex", ".codex", "CODEX_HOME", program="codex", project_folder=".codex",
          signs=("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_CI"),
          session_variable="CODEX_THREAD_ID", precedence=2),
    Agent("opencode", "OpenCode", ".config/opencode", "XDG_CONFIG_HOME", "opencode", program="opencode",
          project_folder=".opencode", signs=("OPENCODE",), traces=_of_opencode),
    Agent("pi", "pi", ".pi/agent", "PI_CODING_AGENT_DIR", program="pi", project_folder=".pi",
          signs=("PI_CODING_AGENT",), session_variable="PI_SESSION_ID", traces=_of_pi),
    Agent("gemini", "Gemini CLI", ".gemini", "GEMINI_CLI_HOME", ".gemini", program="gemini",
          project_folder=".gemini", signs=("GEMINI_CLI",), precedence=1, traces=_in_home("tmp")),
    Agent("hermes", "Hermes", ".hermes", "HERMES_HOME", program="hermes", project_folder=".hermes",
          signs=("HERMES_SESSION_ID",), session_variable="HERMES_SESSION_ID", windows_folder="hermes"),
    Agent("cursor", "Cursor", ".cursor", program="cursor-agent", project_folder=".cursor",
          signs=("CURSOR_AGENT", "CURSOR_CONVERSATION_ID"), session_variable="CURSOR_CONVERSATION_ID",
          is_timed=False, traces=_in_home("projects", "CURSOR_DATA_DIR")),
    Agent("copilot", "Copilot CLI", ".copilot", "COPILOT_HOME", program="copilot", project_folder=".github",
          signs=("COPILOT_CLI",), session_variable="COPILOT_AGENT_SESSION_ID",
          traces=_in_home("session-state")),
    Agent("copilot-vscode", "Copilot in VS Code", program="code", project_folder=".vscode",
          signs=("COPILOT_AGENT",), precedence=-2,
          traces=lambda agent, roots: in_editors("workspaceStorage", VS_CODE)),
    # Before Cline, whose tasks differ from its own only by what they lack.
    Agent("roo", "Roo Code", signs=("ROO_ACTIVE", "ROO_CLI_RUNTIME"),
          traces=lambda agent, roots: in_editors("globalStorage/rooveterinaryinc.roo-cline")),
    Agent("cline", "Cline", ".cline", "CLINE_DIR", program="cline", project_folder=".cline",
          signs=("CLINE_ACTIVE",), traces=_of_cline),
    Agent("qwen", "Qwen Code", ".qwen", "QWEN_HOME", program="qwen", project_folder=".qwen",
          signs=("QWEN_CODE",), session_variable="QWEN_CODE_SESSION_ID",
          traces=_in_home("projects", "QWEN_RUNTIME_DIR")),
    Agent("droid", "Factory Droid", ".factory", "FACTORY_HOME_OVERRIDE", ".factory",
          traces=_in_home("sessions")),
    Agent("aider", "Aider", traces=_in_project(".aider.chat.history.md")),
    # Last, so that the sessions that it copies are read first.
    Agent("specstory", "SpecStory", traces=_in_project(".specstory/history")),
)}
# fmt: on
