"""`--remote`, for the commands that can answer from a published memory."""

import os

import click

from locator import Project
from locator.cli.common import open_project

remote_option = click.option(
    "--remote",
    metavar="REMOTE",
    help="Answer from a published memory, by name or address, without merging it. Cached for offline use.",
)


def project_or_remote(remote: str | None) -> Project:
    project = open_project()
    return project if remote is None else project.remote(remote_from_here(project, remote))


def remote_from_here(project: Project, remote: str) -> str:
    """A folder that was typed in a subfolder, in full. A name or any other address is kept."""
    if ":" in remote or not remote or any(one.name == remote for one in project.remotes()):
        return remote
    is_path = os.path.isdir(remote) or any(sign in remote for sign in "/\\.~")
    return os.path.abspath(os.path.expanduser(remote)) if is_path else remote
