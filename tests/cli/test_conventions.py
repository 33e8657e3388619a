"""What users may expect of every command."""

import json

import click
import pytest

from locator import Project
from locator.memory.actor import Actor
from tests.support import reference


def test_a_number_of_results_has_the_same_flags_everywhere():
    flags = {
        tuple(option.opts)
        for _, command in reference.commands()
        for option in command.params
        if isinstance(option, click.Option) and {"-k", "-n", "--limit"} & set(option.opts)
    }
    assert flags == {("-k", "--limit")}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["locat", "x"], "Did you mean `locator locate`?"),
        (["export", "-"], "Give it a name"),
        (["forget", "--text", "secret"], "pipe it in"),
        (["-C", "nowhere", "status"], "Cannot change to nowhere"),
    ],
)
def test_a_slip_is_answered_with_its_fix(cli, args, message):
    assert message in cli(*args, code=2).stderr


def test_text_needs_no_quotes(cli):
    assert cli.json("remember", "fact", "We", "use", "postgres")["memory"]["text"] == "We use postgres"


def test_json_may_come_before_the_subcommand(cli):
    assert json.loads(cli("review", "--json", "list").stdout)["proposals"] == []


def test_accepting_all_leaves_rival_changes(repo, cli):
    project = Project(repo.root)
    id = project.remember("decision", "Use full jitter").memory.id
    for agent, text in (("codex", "Use no jitter"), ("pi", "Use equal jitter")):
        project.edit_memory(id, text=text, actor=Actor(agent))
    assert "rival" in cli("review", "accept", "--all", "--yes").stderr
    assert project.memory(id).memory.text == "Use full jitter"


def test_the_first_push_shows_what_memories_say_now(repo, cli, tmp_path):
    repo.commit("Start")
    project = Project(repo.root)
    project.edit_memory(project.remember("decision", "Use full jitter").memory.id, text="Never retry")
    for topic in ("carts", "taxes", "refunds", "coupons", "stock", "labels"):
        project.remember("task", f"Test {topic}")
    run = cli("sync", tmp_path / "drive", "--yes", "--no-vectors")
    shown = run.stdout + run.stderr
    assert "decision: Never retry" in shown and "and 2 more" in shown
