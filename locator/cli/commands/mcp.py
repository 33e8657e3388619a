import click


@click.command("mcp")
def command() -> None:
    """Serve this project to a coding agent over MCP, on stdin and stdout.

    `locator install` registers it. `locator install --print` gives the entry for any other client.
    """
    from locator.mcp.stdio import serve  # noqa: PLC0415

    serve()
