import sys
from collections import Counter

import click

from locator.cli.commands.remember import show_saved
from locator.cli.common import confirm, json_option, note, open_project, show_json, styled, yes_option
from locator.errors import LocatorError
from locator.memory.results import Review
from locator.render.memory import render_proposal, render_proposals

all_option = click.option(
    "--all", "every", is_flag=True, help="Every proposal that waits. Conflicts and rivals are left."
)


@click.group("review", invoke_without_command=True)
@json_option
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Accept or reject what agents propose.

    With no word after it, goes through the proposals one by one.
    """
    if ctx.invoked_subcommand:
        ctx.default_map = {ctx.invoked_subcommand: {"as_json": as_json}}
        return
    project = open_project()
    review = project.review()
    if as_json or not review.proposals or not sys.stdin.isatty():
        show_review(review, as_json)
        return
    for number, proposal in enumerate(review.proposals, 1):
        click.echo(f"\n{render_proposal(proposal, style=styled)}\n")
        question = f"[{number}/{len(review.proposals)}] accept, reject, edit and accept, skip or quit?"
        answer = click.prompt(question, type=click.Choice(list("aresq")), default="s", err=True)
        try:
            if answer == "q":
                return
            if answer in "ar":
                show_saved((project.accept if answer == "a" else project.reject)(proposal.id), False)
            elif answer == "e" and (text := click.edit(proposal.memory.text)) is not None:
                show_saved(project.edit_memory(proposal.id, text=text), False)
        except LocatorError as error:
            note(str(error))


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the proposals and conflicting edits that wait."""
    show_review(open_project().review(), as_json)


@command.command("accept")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@all_option
@yes_option
@json_option
def accept(ids: tuple[str, ...], every: bool, yes: bool, as_json: bool) -> None:
    """Accept proposals. An agent runs this only to pass on the user's answer, and is logged."""
    _decide("accept", ids, every, yes, as_json)


@command.command("reject")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@all_option
@yes_option
@json_option
def reject(ids: tuple[str, ...], every: bool, yes: bool, as_json: bool) -> None:
    """Reject proposals. They stay among a memory's versions; `forget` removes them."""
    _decide("reject", ids, every, yes, as_json)


def show_review(review: Review, as_json: bool, nothing: str = "Nothing waits for review.") -> None:
    if as_json:
        show_json(review)
    elif review.proposals:
        click.echo(render_proposals(review.proposals, style=styled))
    note(*review.notes, "Answer with `locator review accept|reject ID`." if review.proposals else nothing)


def _decide(verdict: str, ids: tuple[str, ...], every: bool, yes: bool, as_json: bool) -> None:
    if bool(ids) == every:
        raise LocatorError(
            f"Name the proposals to {verdict}, or give --all. `locator review list` shows them."
        )
    project = open_project()
    if every:
        waiting = [one for one in project.review().proposals if one.change != "conflict"]
        rivals = Counter(one.memory.id for one in waiting)
        ids = tuple(one.id for one in waiting if verdict == "reject" or rivals[one.memory.id] == 1)
        if left := len(waiting) - len(ids):
            note(f"{left} proposals are rival changes to one memory, and are left for you to choose among.")
        confirm(f"{verdict.capitalize()} all {len(ids):,} proposals?", yes or not ids)
    for id in ids:
        project.memory(id)  # A mistyped id stops all, before any is answered.
    for id in dict.fromkeys(ids):
        show_saved((project.accept if verdict == "accept" else project.reject)(id), as_json)
