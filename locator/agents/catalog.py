"""The agents that locator can be installed in."""

from locator import agent_table
from locator.agent_table import Agent
from locator.errors import LocatorError

AGENTS = {name: agent for name, agent in agent_table.AGENTS.items() if agent.program}


def agent_named(name: str) -> Agent:
    for agent in AGENTS.values():
        if name.lower().replace(" ", "-") in (agent.name, agent.title.lower().replace(" ", "-")):
            return agent
    raise LocatorError(
        f"There is no agent {name!r}. Choose from {', '.join(AGENTS)}. "
        "For any other MCP client, `locator install --print` gives the entry."
    )
