import os
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from tests.support.cli import LOCATOR


class Session:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, *, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        [content] = result.content
        assert bool(result.is_error) == fails, content.text
        assert result.structured_content is None
        return content.text


@pytest.fixture
def connect(repo):
    """Starts the installed `locator mcp` and talks to it through its pipes."""

    @asynccontextmanager
    async def connect(*, cwd=repo.root, env=None, **options):
        environment = {**os.environ, "LOCATOR_AGENTS_ANSWER_TIMEOUT": "120", **(env or {})}
        server = StdioServerParameters(command=LOCATOR, args=["mcp"], cwd=cwd, env=environment)
        async with Client(server, **options) as client:
            yield Session(client)

    return connect
