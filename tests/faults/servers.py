import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.support.cli import LOCATOR


@asynccontextmanager
async def mcp_server(root):
    """Yields a function that calls a tool of the installed `locator mcp`, and returns its text."""
    environment = {**os.environ, "LOCATOR_AGENTS_ANSWER_TIMEOUT": "120"}
    async with Client(
        StdioServerParameters(command=LOCATOR, args=["mcp"], cwd=root, env=environment)
    ) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content[0].text
            return result.content[0].text

        yield call
