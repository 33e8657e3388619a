import os
import subprocess

import pytest

from tests.support import needs
from tests.support.cli import LOCATOR
from tests.support.memory import CLIENT, CODEX, texts

AGENT = {"CODEX_THREAD_ID": "thread"}


@pytest.mark.slow
def test_from_an_agents_proposal_to_a_stale_decision(project, repo, cli):
    asked = ("decision", "Use full jitter", "--why", "a herd", "--at", "backoff_delay", "--tag", "net")
    assert "Proposed decision" in cli("remember", *asked, env=AGENT).stdout
    cli("memory", "list", code=1)
    (proposal,) = cli.json("review", "list")["proposals"]
    assert "why: a herd" in cli("review").stdout
    cli("review", "accept", proposal["id"], "ffffffff", code=2)
    assert "Accepted decision" in cli("review", "accept", proposal["id"][:8], env=AGENT).stdout
    assert "Use full jitter" in cli("context", "--budget", "200").stdout

    repo.write("client.py", CLIENT.replace("cap=30", "cap=60"))
    assert cli.json("why", "client.py:6")["memories"][0]["stale"]
    assert "STALE" in cli("memory", "list", "--stale", "--tag", "net").stdout
    shown = cli("memory", "show", proposal["id"]).stdout
    assert "cap=60" in shown and "passed on by agent:codex" in shown
    assert "waits" in cli("memory", "verify", proposal["id"], env=AGENT).stdout
    assert "cap=60" in cli("review", "list").stdout
    assert "--yes" in cli("review", "accept", "--all", code=2).stderr
    cli("review", "accept", "--all", "--yes")
    assert project.memories(stale=True).total == 0


@pytest.mark.slow
def test_text_comes_from_stdin_and_cannot_steer_the_terminal(project, cli):
    id = cli.json("remember", "procedure", input="1. Tag\r\n2. Push \x1b[2J\r\n")["memory"]["id"]
    assert texts(project.memories()) == ["1. Tag\n2. Push \x1b[2J"]
    assert (
        "\x1b" not in cli("memory", "list").stdout + cli("memory", "show", id).stdout + cli("context").stdout
    )
    memory = cli.json("memory", "edit", id, "-", "--tag", "a", "--pin", input="Just push")["memory"]
    assert (memory["text"], memory["tags"], memory["pinned"]) == ("Just push", ["a"], True)
    assert cli.json("memory", "edit", id, "--clear", "tags")["memory"]["tags"] == []
    assert "Retired" in cli("memory", "done", id).stdout
    assert "No memory has an id" in cli("memory", "show", "abcdef", code=2).stderr


def test_review_goes_one_by_one_at_a_terminal(project):
    for text in ("Use UTC", "Use tabs", "Use Redis"):
        project.remember("decision", text, actor=CODEX)
    keyboard, terminal = needs.terminal()
    os.write(keyboard, b"a\nr\n\n")
    subprocess.run([LOCATOR, "review"], cwd=project.root, stdin=terminal, check=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    statuses = {one.text: one.status for one in project.memories(status="all").memories}
    assert statuses == {"Use UTC": "accepted", "Use tabs": "rejected", "Use Redis": "proposed"}


def test_render_writes_only_where_asked_and_keeps_a_persons_file(project, repo, cli):
    project.edit_memory(project.remember("decision", "Use Redis").memory.id, text="Use <b>Valkey</b> | fast")
    project.remember("fact", "Unreviewed", actor=CODEX)
    assert "## Decisions" in cli("memory", "render").stdout
    assert repo.git("status", "--porcelain") == ""
    page = repo.write("notes/PROJECT.md", "Mine")
    cli("memory", "render", "notes", code=2)
    assert page.read_text() == "Mine"
    cli("memory", "render", "notes", "--yes")
    ledger = (repo.root / "notes/LEDGER.md").read_text()
    assert "Use &lt;b>Valkey" in page.read_text() and "Redis" not in page.read_text()
    assert "Use Redis" in ledger and "\\| fast" in ledger and "Unreviewed" not in ledger


def test_documents_by_command(project, repo, cli):
    repo.write("docs/guide.md", "# Rollback\n\nRestore the snapshot.\n")
    assert "docs/guide.md  (1 section)" in cli("-C", "docs", "doc", "add", "guide.md").stdout
    assert "Restore the snapshot" in cli("recall", "snapshot").stdout
    cli("doc", "remove", "docs/guide.md")
    cli("doc", "list", code=1)
