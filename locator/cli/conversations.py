"""Options that the commands about conversations share."""

import os

import click


def _from_here(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    """A path that exists here is meant from here; any other, such as a deleted file's, from the root."""
    return os.path.abspath(path) if path and os.path.exists(path) else path


agent_option = click.option(
    "--agent", "agents", multiple=True, metavar="A", help="Only this agent, such as claude or codex."
)
since_option = click.option(
    "--since", metavar="T", help="Only from this date (2026-03-01, 1 Mar 2026) or age (12h, 3d, 2w, 6mo) on."
)
path_option = click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="Only what concerns these paths, as for `locate`."
)
file_option = click.option(
    "--file", metavar="PATH", callback=_from_here, help="Only what concerns this file or folder."
)
