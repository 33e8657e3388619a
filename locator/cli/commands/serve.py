from pathlib import Path

import click

from locator import Project
from locator.cli.common import json_option, note, open_project, show, show_json
from locator.errors import LocatorError
from locator.viewer.access import TeamAccess, is_loopback
from locator.viewer.links import API, MCP
from locator.viewer.tokens import Token, Tokens

DEFAULT_PORT = 7437
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_CLOSED = "No token is left, so the server lets nobody in. `locator serve token add NAME` makes one."
_UNENCRYPTED = (
    "Warning: traffic is not encrypted, so tokens and conversations can be read on the network. "
    "Give --cert and --key, or listen on loopback behind a TLS proxy."
)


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
@click.option(
    "--cert", type=_FILE, metavar="FILE", help="Speak HTTPS, with this PEM certificate and its chain."
)
@click.option("--key", type=_FILE, metavar="FILE", help="Its private key, unless that is in the same file.")
@click.pass_context
def command(
    context: click.Context, host: str, port: int, names: tuple[str, ...], cert: Path | None, key: Path | None
) -> None:
    """Serve this project to a team: MCP over HTTP, a JSON API and read-only pages.

    Once it has had a token, every request needs one, on loopback too.
    """
    if context.invoked_subcommand:
        return
    # A gate: `serve token` and `--help` need no web server.
    from locator.viewer.app import build_app  # noqa: PLC0415
    from locator.viewer.running import address_of, listen, run  # noqa: PLC0415
    from locator.viewer.tls import Certificate  # noqa: PLC0415
    from locator.viewer.workers import with_workers  # noqa: PLC0415

    if key and not cert:
        raise LocatorError("--key goes with a certificate. Give that with --cert.")
    if certificate := Certificate(cert, key) if cert else None:
        certificate.check()
    project = open_project()
    tokens = _tokens(project)
    access, usable = TeamAccess(tokens, host, names), tokens.all()
    if not (is_loopback(host) or certificate):
        click.secho(_UNENCRYPTED, err=True, fg="yellow")
    with with_workers(project) as shared, listen(host, port) as listener:
        app = build_app(shared, access, for_programs=True)
        address = address_of(listener, certificate)
        show(address)
        note(f"MCP is at {address}{MCP}, and the JSON API at {address}{API}. Ctrl+C stops the server.")
        if not access.needs_token:
            note("Every user of this machine can reach it. `locator serve token add NAME` requires tokens.")
        elif not usable:
            note(_CLOSED)
        run(app, listener, certificate)


@command.group("token")
def token() -> None:
    """Add, list and revoke people's tokens. A running server follows at once."""


@token.command("add")
@click.argument("person")
@click.option("--write", is_flag=True, help="It may also save memories, which go through review.")
@json_option
def add(person: str, write: bool, as_json: bool) -> None:
    """Make a token for PERSON, and print it this once."""
    added, secret = _tokens(open_project()).add(person, write=write)
    if as_json:
        show_json({**vars(added), "token": secret})
    else:
        show(secret)
    note(f"Added {added.access} token {added.id} for {added.person}. Only its hash is stored.")


@token.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the tokens, without their secrets."""
    tokens = _tokens(open_project())
    _show(usable := tokens.all(), as_json)
    if not usable:
        note(
            _CLOSED
            if tokens.are_required()
            else "There are no tokens. `locator serve token add NAME` makes one."
        )


@token.command("revoke")
@click.argument("which", metavar="ID|PERSON")
@json_option
def revoke(which: str, as_json: bool) -> None:
    """Revoke one token, or all of a person's."""
    tokens = _tokens(open_project())
    _show(tokens.revoke(which), as_json)
    note("Revoked." if tokens.all() else f"Revoked. {_CLOSED}")


def _tokens(project: Project) -> Tokens:
    return Tokens(project.workspace.data_dir, project.root)


def _show(tokens: list[Token], as_json: bool) -> None:
    if as_json:
        show_json({"tokens": tokens})
        return
    for one in tokens:
        show(f"{one.id}  {one.access:5}  {one.created[:10]}  {one.person}")
