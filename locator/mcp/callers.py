"""Who is behind a tool call."""

import os
import re
from dataclasses import dataclass, replace
from typing import Any

from mcp.server.mcpserver import Context

from locator.agent_table import AGENTS
from locator.memory.actor import Actor

_LONGEST_NAME = 40


@dataclass(frozen=True)
class Caller:
    agent: str = "mcp"
    person: str = ""
    """Whose name the records carry. By default git's user.name."""
    session: str = ""
    may_write: bool = True

    @property
    def actor(self) -> Actor:
        """Always an agent, so that nothing saved over MCP gets round the review."""
        return Actor(self.agent or "mcp", self.person, self.session)


def client_caller(context: Context[Any, Any]) -> Caller:
    """As the client describes itself in the protocol."""
    params, meta = context.session.client_params, context.request_context.meta or {}
    words = re.findall("[a-z0-9]+", params.client_info.name.lower() if params else "")
    agent = next((word for word in words if word in AGENTS), "-".join(words)[:_LONGEST_NAME])
    thread = meta.get("threadId")  # Codex's.
    return Caller(agent, session=thread if isinstance(thread, str) else "")


def local_caller(context: Context[Any, Any]) -> Caller:
    """For a server that the agent started itself, and whose environment is therefore the agent's."""
    caller = client_caller(context)
    if caller.agent == "claude":
        return replace(caller, session=os.environ.get(AGENTS["claude"].session_variable, ""))
    if caller.agent not in AGENTS and (named := os.environ.get("LOCATOR_AGENT")):
        return replace(caller, agent=named)
    return caller
