import sys
from collections import Counter
from textwrap import indent

import click

from locator import Project
from locator.cli.commands.remember import show_saved
from locator.cli.common import confirm, json_option, note, open_project, show_json, styled, yes_option
from locator.errors import LocatorError
from locator.memory.results import Proposal, Review
from locator.memory.storing.version_check import VersionChanged
from locator.render.memory import render_proposal, render_proposals
from locator.render.plain import inert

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
        if not _ask(project, proposal, f"[{number}/{len(review.proposals)}]"):
            return


def _ask(project: Project, proposal: Proposal, position: str) -> bool:
    """Whether to go on. An answer counts only for what was shown: if that has changed, it asks again."""
    typed = None
    while True:
        click.echo(f"\n{render_proposal(proposal, style=styled)}\n")
        question = f"{position} accept, reject, edit and accept, skip or quit?"
        answer = click.prompt(question, type=click.Choice(list("aresq")), default="s", err=True)
        try:
            if answer in "ar":
                decide = project.accept if answer == "a" else project.reject
                show_saved(decide(proposal.id, version=proposal.version), False)
            elif answer == "e":
                # A text that is kept from an earlier try may be closed without saving.
                typed = click.edit(typed or proposal.memory.text, require_save=not typed)
                if typed is not None:
                    show_saved(project.edit_memory(proposal.id, text=typed, version=proposal.version), False)
            return answer != "q"
        except LocatorError as error:
            click.echo(with_unsaved(error, typed), err=True)
            successor = error.successor if isinstance(error, VersionChanged) else ""
            if not (waiting := [one for one in project.review().proposals if one.id == successor]):
                return True
            proposal = waiting[0]


def with_unsaved(error: LocatorError, typed: str | None) -> str:
    """The message, with what was typed in an editor, whose file is gone."""
    kept = f"\nYour text, which is not saved:\n{indent(typed.strip(), '  ')}" if typed else ""
    return inert(f"{error}{kept}")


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
    project, versions = open_project(), {}
    if every:
        waiting = [one for one in project.review().proposals if one.change != "conflict"]
        versions = {one.id: one.version for one in waiting}
        rivals = Counter(one.memory.id for one in waiting)
        ids = tuple(one.id for one in waiting if verdict == "reject" or rivals[one.memory.id] == 1)
        if left := len(waiting) - len(ids):
            note(f"{left} proposals are rival changes to one memory, and are left for you to choose among.")
        confirm(f"{verdict.capitalize()} all {len(ids):,} proposals?", yes or not ids)
    for id in ids:
        project.memory(id)  # A mistyped id stops all, before any is answered.
    decide = project.accept if verdict == "accept" else project.reject
    for id in dict.fromkeys(ids):
        show_saved(decide(id, version=versions.get(id)), as_json)
