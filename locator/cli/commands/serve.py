from __future__ import annotations

from typing import TYPE_CHECKING

import click

from locator.cli.common import json_option, note, open_project, show, show_json

if TYPE_CHECKING:
    from locator.viewer.tokens import Token, Tokens

DEFAULT_PORT = 7437


@click.group("serve", invoke_without_command=True)
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Any but loopback needs tokens."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    metavar="N",
    help=f"The port ({DEFAULT_PORT}).",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A host name by which clients reach the server, such as a proxy's. Needs tokens.",
)
@click.pass_context
def command(context: click.Context, host: str, port: int, names: tuple[str, ...]) -> None:
    """Serve this project to a team: MCP over HTTP, a JSON API and read-only pages.

    Once a token exists, every request needs one, on loopback too.
    """
    if context.invoked_subcommand:
        return
    from locator.viewer.access import TeamAccess, is_loopback
    from locator.viewer.app import build_app
    from locator.viewer.links import API, MCP
    from locator.viewer.running import address_of, listen, run
    from locator.viewer.tokens import Tokens

    project = open_project()
    access = TeamAccess(Tokens(project.workspace.data_dir), host, names)
    app = build_app(project, access, for_programs=True)
    with listen(host, port) as listener:
        address = address_of(listener)
        show(address)
        note(f"MCP is at {address}{MCP}, and the JSON API at {address}{API}. Ctrl+C stops the server.")
        if not access.needs_token:
            note("Every user of this machine can reach it. `locator serve token add NAME` requires tokens.")
        if not is_loopback(host):
            note("Traffic is not encrypted. Outside a trusted network, put a TLS proxy in front.")
        run(app, listener)


@command.group("token")
def token() -> None:
    """Add, list and revoke people's tokens. A running server follows at once."""


@token.command("add")
@click.argument("person")
@click.option("--write", is_flag=True, help="It may also save memories, which go through review.")
@json_option
def add(person: str, write: bool, as_json: bool) -> None:
    """Make a token for PERSON, and print it this once."""
    added, secret = _tokens().add(person, write=write)
    if as_json:
        show_json({**vars(added), "token": secret})
    else:
        show(secret)
    note(f"Added {added.access} token {added.id} for {added.person}. Only its hash is stored.")


@token.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the tokens, without their secrets."""
    tokens = _tokens().all()
    _show(tokens, as_json)
    if not tokens:
        note("There are no tokens. `locator serve token add NAME` makes one.")


@token.command("revoke")
@click.argument("which", metavar="ID|PERSON")
@json_option
def revoke(which: str, as_json: bool) -> None:
    """Revoke one token, or all of a person's."""
    _show(_tokens().revoke(which), as_json)
    note("Revoked.")


def _tokens() -> Tokens:
    from locator.viewer.tokens import Tokens

    return Tokens(open_project().workspace.data_dir)


def _show(tokens: list[Token], as_json: bool) -> None:
    if as_json:
        show_json({"tokens": tokens})
        return
    for one in tokens:
        show(f"{one.id}  {one.access:5}  {one.created[:10]}  {one.person}")
