"""What each agent needs, and where: entries in its settings, and files of our own."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from locator.agent_table import AGENTS, Agent
from locator.agents import bundled
from locator.agents.entries import Entry, Hooks, Listed, Server
from locator.agents.launcher import shell_line
from locator.editor_folders import applications_folder
from locator.editor_paths import WORKSPACE_FOLDER
from locator.settings import SECTIONS

TRUST_CODEX_HOOKS = "Trust the hooks with /hooks in Codex. Until then it skips them without a word."
_HOOK_SECONDS = 10
_CLAUDE_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    # Codex reads files through Bash, and edits them through apply_patch.
    "PostToolUse": "Read|Edit|MultiEdit|Write|Bash|apply_patch",
    "Stop": "",
    "PreCompact": "",
    "SessionEnd": "",
}
_GEMINI_EVENTS = {
    # Not SessionStart: what it adds is put in front of a headless prompt, which breaks slash commands.
    "BeforeAgent": "",
    "AfterTool": "read_file|replace|write_file",
    "AfterAgent": "",
    # "auto" fires before every model call, and the transcript keeps what is compressed.
    "PreCompress": "manual",
    "SessionEnd": "",
}
_CURSOR_EVENTS = dict.fromkeys(("sessionStart", "postToolUse", "stop", "preCompact", "sessionEnd"), "")
_QWEN_EVENTS = _CLAUDE_EVENTS | {"PostToolUse": "read_file|edit|write_file|run_shell_command"}
_COPILOT_EVENTS = dict.fromkeys(_CLAUDE_EVENTS, "")  # VS Code heeds no matcher.
# It does not wait for what the hooks of a start or a prompt say.
_CLINE_EVENTS = ("PostToolUse", "TaskComplete", "TaskCancel")
# These move our stores, the model cache or the transcripts. Codex and Hermes hide them from a server.
_VARIABLES = (
    "LOCATOR_DATA_DIR",
    "LOCATOR_CACHE_DIR",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "HF_HOME",
    "HF_HUB_OFFLINE",
    *(agent.variable for agent in AGENTS.values() if agent.variable),
)


@dataclass
class Layout:
    agent: Agent
    root: Path | None
    """The project, at project scope."""
    command: Sequence[str]
    entries: dict[Path, list[Entry]] = field(default_factory=dict)
    files: dict[Path, str] = field(default_factory=dict)
    todo: list[str] = field(default_factory=list)
    """What is left for the user."""
    host: Agent | None = None
    """The agent whose folder of skills and hooks it reads, if that is not its own."""
    twin: tuple[Path, Server] | None = None
    """The server entry of another agent that uses these skills and hooks. While it is there, they stay."""

    @property
    def scope(self) -> str:
        return "project" if self.root else "user"

    @property
    def folder(self) -> Path:
        host = self.host or self.agent
        return self.root / host.project_folder if self.root else host.home

    @property
    def hook_command(self) -> list[str]:
        return [*self.command, "hook", (self.host or self.agent).name]

    def register(self, file: Path, *entries: Entry) -> None:
        self.entries.setdefault(file, []).extend(entries)

    def server(self, table: str, *options: str, **more: object) -> Server:
        return Server(
            table, {"command": self.command[0], "args": [*self.command[1:], *options, "mcp"], **more}
        )

    def hooks(self, events: dict[str, str], timeout: int = _HOOK_SECONDS, *, flat: bool = False) -> Hooks:
        return Hooks(shell_line(self.hook_command), events, timeout, flat)

    def copy(self, source: str, target: str) -> None:
        self.files[self.folder / target] = bundled.plugin_file(f"{self.agent.name}/{source}", self.command)


def layout_of(agent: Agent, root: Path | None, command: Sequence[str]) -> Layout:
    layout = Layout(agent, root, command)
    _FILLERS[agent.name](layout)
    layout.files |= {layout.folder / "skills" / name: text for name, text in bundled.skills(command).items()}
    return layout


def _claude(layout: Layout) -> None:
    beside = layout.folder if os.environ.get(layout.agent.variable) else Path.home()
    servers = layout.root / ".mcp.json" if layout.root else beside / ".claude.json"
    layout.register(servers, layout.server("mcpServers", type="stdio"))
    # The local file, since the hooks hold a path of this machine.
    settings = "settings.local.json" if layout.root else "settings.json"
    layout.register(layout.folder / settings, layout.hooks(_CLAUDE_EVENTS))
    if layout.root:
        layout.todo.append("Approve the server `locator` when Claude Code next starts here.")


def _codex(layout: Layout) -> None:
    passed_on = list(dict.fromkeys([*_VARIABLES, *_own_variables()]))
    layout.register(layout.folder / "config.toml", layout.server("mcp_servers", env_vars=passed_on))
    layout.register(layout.folder / "hooks.json", layout.hooks(_CLAUDE_EVENTS))
    layout.files |= {layout.folder / "skills" / name: text for name, text in bundled.codex_policies().items()}
    layout.todo.append(TRUST_CODEX_HOOKS)
    _needs_trust(layout)


def _opencode(layout: Layout) -> None:
    folder = layout.root or layout.folder
    settings = folder / ("opencode.jsonc" if _opencode_prefers_jsonc(folder) else "opencode.json")
    layout.register(settings, Server("mcp", {"type": "local", "command": [*layout.command, "mcp"]}))
    layout.copy("locator.js", "plugins/locator.js")


def _opencode_prefers_jsonc(folder: Path) -> bool:
    """It reads both files, so stay with the one that we are in."""
    plain = folder / "opencode.json"
    return (folder / "opencode.jsonc").exists() and not (
        plain.is_file() and b'"locator"' in plain.read_bytes()
    )


def _pi(layout: Layout) -> None:
    layout.register(layout.folder / "mcp.json", layout.server("mcpServers", exposure="direct"))
    layout.copy("locator.js", "extensions/locator.js")
    _needs_trust(layout)


def _gemini(layout: Layout) -> None:
    hooks = layout.hooks(_GEMINI_EVENTS, _HOOK_SECONDS * 1000)
    layout.register(layout.folder / "settings.json", layout.server("mcpServers"), hooks)
    _needs_trust(layout)


def _hermes(layout: Layout) -> None:
    for name in ("plugin.yaml", "__init__.py"):
        layout.copy(name, f"plugins/locator/{name}")
    if layout.root:
        layout.todo.append(
            "Hermes has no settings for one project: start it with HERMES_ENABLE_PROJECT_PLUGINS=true, "
            "and run `hermes plugins enable locator` once."
        )
        return
    # By value: Hermes passes on a reference to an unset variable as it is written.
    passed_on = {name: value for name in [*_VARIABLES, *_own_variables()] if (value := os.environ.get(name))}
    # It does not name itself in the protocol.
    server = layout.server("mcp_servers", env={"LOCATOR_AGENT": "hermes", **passed_on})
    layout.register(layout.folder / "config.yaml", server, Listed(("plugins", "enabled"), "plugin"))


def _cursor(layout: Layout) -> None:
    # Cursor does not start a server in the project's folder.
    layout.register(layout.folder / "mcp.json", layout.server("mcpServers", "-C", WORKSPACE_FOLDER))
    layout.register(layout.folder / "hooks.json", layout.hooks(_CURSOR_EVENTS, flat=True))
    layout.todo.append("Turn the server `locator` on in Cursor's MCP settings, if it asks.")


def _copilot(layout: Layout) -> None:
    layout.register(*_copilot_server(layout))
    _copilot_hooks(layout)
    layout.twin = _vscode_server(layout)
    _needs_trust(layout)


def _copilot_vscode(layout: Layout) -> None:
    layout.host = AGENTS["copilot"]
    layout.register(*_vscode_server(layout))
    _copilot_hooks(layout)
    layout.twin = _copilot_server(layout)
    layout.todo.append("Trust the server `locator` when VS Code asks.")


def _copilot_server(layout: Layout) -> tuple[Path, Server]:
    file = layout.folder / ("mcp.json" if layout.root else "mcp-config.json")
    return file, layout.server("mcpServers", type="stdio", tools=["*"])


def _vscode_server(layout: Layout) -> tuple[Path, Server]:
    folder = layout.root / ".vscode" if layout.root else applications_folder() / "Code/User"
    named = {"LOCATOR_AGENT": "copilot-vscode"}  # In the protocol it has the editor's name.
    return folder / "mcp.json", layout.server("servers", "-C", WORKSPACE_FOLDER, type="stdio", env=named)


def _copilot_hooks(layout: Layout) -> None:
    hooks = replace(layout.hooks(_COPILOT_EVENTS, flat=True), typed=True)
    layout.register(layout.folder / "hooks/locator.json", hooks)


def _cline(layout: Layout) -> None:
    script = f"#!/usr/bin/env bash\n# {bundled.MARK}\nexec {shell_line(layout.hook_command)}\n"
    # It runs each file of an event's name. This ending leaves the usual ones to the user.
    layout.files |= {layout.folder / "hooks" / f"{event}.bash": script for event in _CLINE_EVENTS}
    layout.copy("locator.js", "plugins/locator.js")


def _qwen(layout: Layout) -> None:
    # Or the model would have to search for our tools before it could call one.
    server = layout.server("mcpServers", alwaysLoadTools=True)
    layout.register(layout.folder / "settings.json", server, layout.hooks(_QWEN_EVENTS))
    _needs_trust(layout)


def _needs_trust(layout: Layout) -> None:
    if layout.root:
        layout.todo.append(
            f"Trust this folder in {layout.agent.title}, or it ignores the project's settings."
        )


def _own_variables() -> list[str]:
    """The settings that the user has made in the environment."""
    prefixes = tuple(f"LOCATOR_{section.upper()}_" for section in SECTIONS)
    return sorted(name for name in os.environ if name.startswith(prefixes))


_FILLERS: dict[str, Callable[[Layout], None]] = {
    "claude": _claude,
    "codex": _codex,
    "opencode": _opencode,
    "pi": _pi,
    "gemini": _gemini,
    "hermes": _hermes,
    "cursor": _cursor,
    "copilot": _copilot,
    "copilot-vscode": _copilot_vscode,
    "cline": _cline,
    "qwen": _qwen,
}
