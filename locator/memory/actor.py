"""Who is writing."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from locator.agent_table import AGENTS
from locator.errors import LocatorError

_NAME = re.compile(r"[\w.-]{0,64}")


@dataclass(frozen=True)
class Actor:
    """`Actor()` is the person at this machine. `Actor("codex")` is an agent, whose claims are gated."""

    agent: str = ""
    person: str = ""
    """Whose name the records carry. By default git's user.name."""
    session: str = ""
    """The agent's own id for the conversation."""

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.agent):
            raise LocatorError(
                f"{self.agent!r} is not an agent's name. Use letters, digits, '.', '_' and '-'."
            )

    @property
    def name(self) -> str:
        """As sources and the write log spell it."""
        return f"agent:{self.agent}" if self.agent else "user"

    @classmethod
    def from_environment(cls) -> Actor:
        """The agent whose shell this process runs in, or else the person."""
        session = os.environ.get("LOCATOR_SESSION_ID", "")
        for agent in sorted(AGENTS.values(), key=lambda agent: -agent.precedence):
            if any(map(os.environ.get, agent.signs)):
                return cls(agent.name, session=os.environ.get(agent.session_variable) or session)
        if other := os.environ.get("LOCATOR_AGENT") or os.environ.get("AI_AGENT"):
            return cls(re.split(r"[^A-Za-z0-9]", other)[0][:64].lower() or "unknown", session=session)
        return cls("unknown", session=session) if session else cls()


TIDY = Actor("tidy")
