"""A write that names the version that was shown acts on no other."""

import os
import subprocess
import sys

import pytest

from locator import Project
from locator.memory.actor import Actor
from locator.memory.storing.version_check import Difference, VersionChanged
from locator.store.records import Records
from tests.support import needs
from tests.support.cli import LOCATOR

AGENT = Actor("codex")


@pytest.mark.parametrize("write", ["edit_memory", "verify_memory", "finish_memory"])
def test_a_change_just_before_the_transaction_is_caught(project, monkeypatch, write):
    shown, real = project.remember("fact", "Waits last thirty seconds").memory, Records.writing

    def overtaken(records):
        monkeypatch.setattr(Records, "writing", real)
        Project(project.root).edit_memory(shown.id, text="Waits last a minute")
        return real(records)

    monkeypatch.setattr(Records, "writing", overtaken)
    with pytest.raises(VersionChanged) as raised:
        getattr(project, write)(shown.id, version=shown.version, **{"why": "Mine"} if "edit" in write else {})
    assert raised.value.differences == [Difference("text", shown.text, "Waits last a minute")]
    assert len(project.memory(shown.id).versions) == 2


def test_a_proposal_is_not_accepted_over_a_version_that_was_not_shown(project):
    id = project.remember("fact", "Waits last thirty seconds").memory.id
    project.edit_memory(id, text="Waits last a minute", actor=AGENT)
    [shown] = project.review().proposals
    project.edit_memory(id, text="Waits last ten seconds")
    with pytest.raises(VersionChanged, match="text now: Waits last ten seconds"):
        project.accept(shown.id, version=shown.version)
    [again] = project.review().proposals
    assert project.accept(again.id, version=again.version).memory.text == "Waits last a minute"


def test_an_edit_does_not_revive_a_proposal_that_was_rejected_meanwhile(project):
    project.remember("fact", "Waits last a minute", actor=AGENT)
    [shown] = project.review().proposals
    project.reject(shown.id)
    with pytest.raises(VersionChanged, match="rejected already"):
        project.edit_memory(shown.id, text="Waits are long", version=shown.version)
    assert not project.memories().memories


def test_a_memorys_version_does_not_accept_the_next_proposal(project):
    shown = project.remember("fact", "Waits last a minute", actor=AGENT).memory
    project.accept(shown.id, version=shown.version)
    project.edit_memory(shown.id, text="Waits never end", actor=AGENT)
    with pytest.raises(VersionChanged, match="accepted already"):
        project.accept(shown.id, version=shown.version)


def at_a_terminal(project, tmp_path, keys, meanwhile, *args):
    """Runs a command whose editor types a text, while the first time someone else runs `meanwhile`."""
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import os, subprocess, sys\n"
        "if 'typed' not in open(sys.argv[1]).read():\n"
        f"    subprocess.run({meanwhile!r}, check=True)\n"
        "    open(sys.argv[1], 'w').write('What I typed')\n"
        "    os.utime(sys.argv[1], (0, 0))\n"
    )
    keyboard, terminal = needs.terminal()
    os.write(keyboard, keys)
    env = os.environ | {"EDITOR": f"{sys.executable} {editor}"}
    options = {"cwd": project.root, "env": env, "capture_output": True, "text": True, "timeout": 600}
    try:
        return subprocess.run([LOCATOR, *args], stdin=terminal, **options)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_review_asks_again_when_a_proposal_changes_under_the_editor(project, tmp_path):
    id = project.remember("fact", "Waits last a minute", actor=AGENT).memory.id
    meanwhile = ["env", "LOCATOR_AGENT=codex", LOCATOR, "memory", "edit", id, "--pin"]
    done = at_a_terminal(project, tmp_path, b"e\ne\n", meanwhile, "review")
    assert "pinned now: yes" in done.stderr and done.stderr.count("accept, reject") == 2
    assert project.memory(id).memory.text == "What I typed"


def test_an_edit_in_the_editor_does_not_undo_another(project, tmp_path):
    id = project.remember("fact", "Waits last a minute").memory.id
    meanwhile = [LOCATOR, "memory", "edit", id, "Waits end"]
    done = at_a_terminal(project, tmp_path, b"", meanwhile, "memory", "edit", id)
    assert done.returncode == 2 and "text now: Waits end" in done.stderr and "What I typed" in done.stderr
    assert project.memory(id).memory.text == "Waits end"
