"""Options and colours that the commands about conversations share."""

import os
from typing import Any

import click

_STYLES: dict[str, dict[str, Any]] = {
    "place": {"fg": "magenta"},
    "name": {"bold": True},
    "faint": {"dim": True},
}


def _from_here(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    """A path that exists here is meant from here; any other, such as a deleted file's, from the root."""
    return os.path.abspath(path) if path and os.path.exists(path) else path


agent_option = click.option(
    "--agent", "agents", multiple=True, metavar="A", help="Only this agent, such as claude or codex."
)
since_option = click.option(
    "--since", metavar="T", help="Only from this date (2026-03-01) or age (12h, 3d, 2w, 6mo) on."
)
file_option = click.option(
    "--file", metavar="PATH", callback=_from_here, help="Only what concerns this file or folder."
)


def styled(role: str, text: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, **_STYLES[role])
