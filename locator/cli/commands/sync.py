import sys
from typing import Any

import click

from locator.cli.common import json_option, note, open_project, progress_bars, show, show_json, yes_option
from locator.cli.failures import PartlyDone
from locator.cli.remote import remote_from_here
from locator.render.sync import held_back_lines, render_exchange, render_outgoing, render_status
from locator.share.results import Outgoing


@click.command("sync")
@click.argument("remote", required=False)
@click.option("--name", metavar="NAME", help="What to call the remote. By default, the end of its address.")
@click.option(
    "--conversations",
    type=click.Choice(["none", "cited", "all"]),
    help="Which of your turns go there: none (at first), those that `why` cites for pushed commits, or all.",
)
@click.option(
    "--vectors/--no-vectors",
    default=None,
    help="Whether vectors travel too. At first they do, except to a folder inside the repository.",
)
@click.option(
    "--background/--no-background", default=None, help="Whether hooks may sync with it. Off at first."
)
@click.option("--pull", is_flag=True, help="Only pull. Nothing is written to the remote.")
@click.option("--status", is_flag=True, help="Only say: in step, ahead, behind, both or no remote.")
@click.option("--unbind", is_flag=True, help="Stop syncing with REMOTE. Nothing is deleted.")
@yes_option
@json_option
def command(
    remote: str | None, pull: bool, status: bool, unbind: bool, yes: bool, as_json: bool, **choices: Any
) -> None:
    """Share one memory across machines and with a team.

    REMOTE is a folder, s3://BUCKET/PREFIX, hf://datasets/OWNER/NAME, or the name of one that is bound. Give
    it once; it is kept with its options, and plain `locator sync` then pulls from and pushes to every
    remote. The first push shows what would go, and asks.
    """
    if pull + status + unbind > 1 or ((status or unbind) and set(choices.values()) != {None}):
        raise click.UsageError("--status and --unbind go with no other option.")
    project = open_project()
    remote = None if remote is None else remote_from_here(project, remote)
    if status:
        standing = project.sync_status(remote)
        show_json(standing) if as_json else show(render_status(standing))
        return
    if unbind:
        if remote is None:
            raise click.UsageError("Say which remote to unbind. `locator status` lists them.")
        gone = project.unbind(remote)
        show_json(gone) if as_json else show(f"{gone.name} is unbound. {gone.url} was left as it is.")
        return

    def approve(outgoing: Outgoing) -> bool:
        note(*render_outgoing(outgoing).split("\n"))
        question = "Push the old turns too?" if outgoing.newly_cited else "Push?"
        return yes or (sys.stdin.isatty() and click.confirm(question, err=True))

    with progress_bars() as progress:
        synced = project.sync(remote, push=not pull, approve=approve, progress=progress, **choices)
    waiting = [one.remote.name for one in synced.remotes if one.waiting]
    fails = bool(waiting) and not sys.stdin.isatty()
    if not as_json:
        show("\n".join(map(render_exchange, synced.remotes)))
    elif not fails:
        show_json(synced)
    note(*(line for one in synced.remotes for line in held_back_lines(one.held_back)), *synced.notes)
    if waiting:
        unsent = f"Nothing was pushed to {', '.join(waiting)}."
        if fails:
            raise PartlyDone(
                f"{unsent} There is no terminal to ask at: add --yes to push, or --pull not to.", synced
            )
        note(unsent)
        raise SystemExit(1)
