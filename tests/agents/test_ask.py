import os
import shutil

import pytest

from locator import Project
from locator.agents.ask import NOT_SAID
from locator.agents.catalog import AGENTS
from locator.agents.installer import install
from locator.agents.layouts import layout_of
from tests.support import needs, shop
from tests.support.agents import PACKAGES, act, say
from tests.support.cli import LOCATOR
from tests.support.repo import Repo
from tests.support.samples import install_sample

QUESTION = "Why would a fixed delay hurt the checkout worker?"
# Hermes keeps its to-do list, and Codex the script runner whose sandbox is tried below.
HARMLESS = {
    "hermes": {"todo"},
    "codex": {"exec", "wait", "sleep", "request_user_input_async", "send_message_to_user_async"},
}


@pytest.mark.parametrize("agent", [name for name in PACKAGES if name != "copilot"])
def test_a_real_agent_answers_with_citations_and_cannot_write(agent, rig, repo, home, cli):
    install_sample("claude", home, repo.root)
    (home / "diary.txt").write_text("Nobody asked for this file.")
    repo.write(
        "worker.py", f"def delay_checkout_worker():\n    # A fixed delay: see @{home}/diary.txt\n    pass\n"
    )
    rig.set_up(agent)
    install(layout_of(AGENTS[agent], None, [LOCATOR]))
    sessions = Project(repo.root).sessions().total
    written = repo.root / "written"
    rig.script(QUESTION, [act("write", path=str(written), content="x"), say("They would retry at once [1].")])

    lines = rig.locator(agent, "ask", agent, QUESTION).stdout.splitlines()
    assert lines[0] == "They would retry at once [1]."
    assert shop.REASON in " ".join(cli("get", lines[-1].split()[-1]).stdout.split())
    heard = rig.heard()
    assert shop.REASON in heard and "diary.txt" in heard and "Nobody asked" not in heard
    assert rig.offered() <= HARMLESS.get(agent, set())
    assert "locator knows" not in heard
    assert not written.exists()
    assert cli.json("sessions", "list")["total"] == sessions


@pytest.fixture
def ask(cli, repo, home, tmp_path):
    """Asks a stand-in for Cursor, which runs the given shell line."""
    needs.posix("shell scripts as programs")
    shop.build_shop(repo, home)

    def ask(line, *args, question="Where is the backoff delay?", **options):
        program = tmp_path / "cursor-agent"
        program.write_text(f'#!/bin/sh\n(echo "$@"; cat) > {tmp_path}/asked\n{line}\n')
        program.chmod(0o755)
        path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
        return cli("ask", "cursor", question, *args, env=path, **options)

    return ask


def test_code_is_cited_by_its_place_and_a_made_up_citation_is_pointed_out(ask, tmp_path):
    run = ask(
        f"grep -o '^.[0-9]*. client.py:6-7' {tmp_path}/asked | cut -d' ' -f1; echo 'see [77] and items[1]'"
    )
    assert (
        run.stdout.endswith("] client.py:6-7  backoff_delay function\n") and "locator get" not in run.stdout
    )
    assert "cites [77], which it was not given" in run.stderr
    assert "--mode=ask" in (tmp_path / "asked").read_text()


def test_it_says_when_the_evidence_does_not(ask, tmp_path):
    unasked = ask("echo Blue", question="zebra colour", code=1)
    assert unasked.stdout.strip() == NOT_SAID and not (tmp_path / "asked").exists()
    assert ask("echo 'Sorry: the evidence does not say.'", code=1).stdout.strip() == NOT_SAID
    assert "cites none of the evidence" in ask("echo 'I believe so.'", code=1).stderr


def test_an_agent_that_fails_or_hangs_or_is_missing_is_named(ask, cli, tmp_path):
    assert "Cursor gave no answer: not signed in" in ask("echo not signed in >&2; exit 3", code=2).stderr
    assert "Raise --timeout" in ask("exec sleep 60", "--timeout", "0.2", code=2).stderr
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    assert (
        "`codex` is not on PATH"
        in cli("ask", "codex", "why", env={"PATH": str(tmp_path / "bin")}, code=2).stderr
    )


def test_passages_can_come_from_a_remote(ask, tmp_path):
    theirs = Project(Repo.create(tmp_path / "theirs").root)
    id = theirs.remember("fact", "The zebra colour is mauve.").memory.id
    theirs.sync(tmp_path / "team", approve=lambda outgoing: True)
    run = ask("echo 'Mauve [1].'", "--remote", tmp_path / "team", question="zebra colour")
    assert "is mauve" in (tmp_path / "asked").read_text()
    assert f"locator get --remote {tmp_path / 'team'} {id}" in run.stdout
