"""Who is behind a tool call."""

import os
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import Context

from locator.agents.catalog import AGENTS


@dataclass(frozen=True)
class Caller:
    agent: str
    """Such as "codex". Whatever is saved over MCP counts as an agent's, and goes through review."""
    session: str | None = None
    may_write: bool = True


def client_caller(context: Context[Any, Any]) -> Caller:
    """As the client describes itself in the protocol."""
    params, meta = context.session.client_params, context.request_context.meta or {}
    client = params.client_info.name.lower() if params else ""
    words = "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in client).split()
    agent = next((word for word in words if word in AGENTS), "-".join(words)[:40] or "mcp")
    thread = meta.get("threadId")  # Codex's.
    return Caller(agent, thread if isinstance(thread, str) else None)


def local_caller(context: Context[Any, Any]) -> Caller:
    """For a server that the agent started itself, and whose environment is therefore the agent's."""
    caller = client_caller(context)
    if caller.agent == "claude":
        return Caller(caller.agent, os.environ.get("CLAUDE_CODE_SESSION_ID"))
    return caller
