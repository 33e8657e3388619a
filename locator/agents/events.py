"""One shape for the hook payloads of all agents. Nothing slow is imported here."""

import json
import os

from locator.editor_paths import native

START, PROMPT, TOOL, TURN, COMPACT, END = "start", "prompt", "tool", "turn", "compact", "end"

_KINDS = {
    "sessionstart": START,
    "userpromptsubmit": PROMPT,
    "beforeagent": PROMPT,
    "posttooluse": TOOL,
    "aftertool": TOOL,
    "stop": TURN,
    "afteragent": TURN,
    "precompact": COMPACT,
    "precompress": COMPACT,
    "sessionend": END,
    "tool_result": TOOL,
    "agent_end": TURN,
    "agent_abort": TURN,
}


class Event:
    def __init__(self, payload: dict[str, object]) -> None:
        self.starts_late = "hookName" in payload
        """Cline takes no context before its first tool call."""
        self._payload = payload = _from_cline(payload) if self.starts_late else payload
        self.name = self._text("hook_event_name")
        self.kind = _KINDS.get(self.name.lower(), "")
        self.session = self._text("session_id") or self._text("conversation_id")
        self.subagent = self._text("agent_id")
        self.source = self._text("source")
        self.prompt = self._text("prompt")
        self.tool = self._text("tool_name")
        arguments, roots = payload.get("tool_input"), payload.get("workspace_roots")
        self.arguments: dict[str, object] = arguments if isinstance(arguments, dict) else {"patch": arguments}
        root = str(roots[0]) if isinstance(roots, list) and roots else ""
        self.folder = native(self._text("cwd") or root)

    @classmethod
    def parse(cls, data: bytes) -> "Event":
        payload = json.loads(data.decode("utf-8-sig", "replace"))
        return cls(payload if isinstance(payload, dict) else {})

    def reply(self, context: str, agent: str = "") -> str:
        """What to print so that the agent adds `context`."""
        if self.starts_late:
            return json.dumps({"contextModification": context})
        # Told by the payload and not by the agent's name, since Cursor also runs Claude Code's hooks.
        if "conversation_id" in self._payload:
            return json.dumps({"additional_context": context})
        # Copilot reads the outer one in its CLI, and the inner one in VS Code.
        outer = {"additionalContext": context} if agent == "copilot" else {}
        inner = {"hookEventName": self.name, "additionalContext": context}
        return json.dumps({**outer, "hookSpecificOutput": inner})

    def _text(self, name: str) -> str:
        value = self._payload.get(name)
        return value if isinstance(value, str) else ""


def _from_cline(payload: dict[str, object]) -> dict[str, object]:
    def within(name: str, key: str) -> object:
        return holder.get(key) if isinstance(holder := payload.get(name), dict) else None

    return {
        "hook_event_name": payload["hookName"],
        "session_id": within("sessionContext", "rootSessionId") or payload.get("taskId"),
        "agent_id": payload.get("parent_agent_id") and payload.get("agent_id"),
        "workspace_roots": payload.get("workspaceRoots"),
        "tool_name": within("tool_result", "name"),
        "tool_input": within("tool_result", "input"),
    }


def in_known_project(folder: str) -> bool:
    """Whether a folder is in a git repository, or in a project that locator has been used in."""
    home = os.path.realpath(os.path.expanduser("~"))
    path = os.path.realpath(folder) if os.path.isabs(folder) and os.path.isdir(folder) else home
    # A home that is itself a repository, for its dot files, does not make all below it one project.
    while path not in (home, parent := os.path.dirname(path)):
        git = os.path.join(path, ".git")
        if os.path.isfile(git) or os.path.exists(os.path.join(git, "HEAD")):
            return True
        if os.path.isdir(os.path.join(path, ".locator")) or os.path.isfile(
            os.path.join(path, ".locator.toml")
        ):
            return True
        path = parent
    return False
