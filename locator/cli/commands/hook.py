import click

from locator.agents.hook import main


@click.command("hook")
@click.argument("agent")
def command(agent: str) -> None:
    """Handle one of an agent's events, read as JSON from stdin.

    `locator install` registers this; you do not run it yourself. It stores finished turns in the
    background, prints any project memory that the agent should see, and always exits 0.
    """
    main([agent])
