"""Someone with a fresh clone meets a decision that is committed in the repository."""

import json
import re
import shlex

import pytest

from locator import LocatorError
from locator.memory.actor import Actor
from locator.memory.anchors.prefilter import may_have_anchors
from locator.render.check import render_annotations, render_checked
from locator.render.why import render_why, render_why_markdown
from tests.support.machines import files_in
from tests.support.shop import CLIENT

UNCAPPED = CLIENT.replace("min(cap, base * 2**attempt)", "base * 2**attempt")
RENAMED = UNCAPPED.replace("backoff_delay", "pause")
REMOVED = {"client.py": "def nap():\n    return None\n"}
REASON = "The gateway drops idle workers"


@pytest.fixture
def decision(ann, origin):
    id = ann.remember("decision", "Cap the delay", why=REASON, at=["client.py:6"]).memory.id
    ann.push(".memory")
    ann.repo.commit("Share memory", {".locator.toml": '[sync]\nsource = ".memory"\n'})
    origin.git("pull", "-q", ann.repo.root)
    return id


def merge(origin, contributor):
    contributor.repo.commit("Answer the check")
    origin.git("pull", "-q", "--no-rebase", "--no-edit", contributor.repo.root)


def shared(machine):
    return files_in(machine.repo.root / ".memory")


@pytest.mark.parametrize(
    ("files", "choice", "texts"),
    [
        ({"client.py": UNCAPPED}, "still holds", ["Cap the delay"]),
        ({"client.py": RENAMED}, "has changed", ["NEW TEXT"]),
        (REMOVED, "still holds", ["Cap the delay"]),
        (REMOVED, "no longer applies", []),
    ],
)
def test_the_printed_steps_clear_the_failure(decision, origin, machine, files, choice, texts):
    bob = machine("bob")
    bob.remember("fact", "My salary review is with the wombat team")
    bob.repo.commit("Change the delay", files)
    before, failed = shared(bob), bob.check(index=False)
    for output in (render_checked(failed), render_annotations(failed)):
        assert REASON in output and all(line in output for line in failed.problems[0].advice)

    for line in failed.problems[0].advice:
        if choice in line or line.startswith("Then"):
            program, *args = shlex.split(re.search("`(.+)`", line)[1].replace("PATH:LINE", "client.py:1"))
            {"locator": bob.cli, "git": bob.repo.git}[program](*args)
    bob.repo.git("commit", "-qm", "Answer the check")
    origin.git("pull", "-q", bob.repo.root)

    ci = machine("ci", "--depth=1")
    assert ci.check(index=False).ok
    assert [one.text for one in ci.anchored("client.py")] == texts
    added = {file: data for file, data in shared(bob).items() if before.get(file) != data}
    assert (
        sorted(file.suffix for file in added) == [".json", ".jsonl"] and before.items() <= shared(bob).items()
    )
    (record,) = (json.loads(data) for file, data in added.items() if file.suffix == ".jsonl")
    assert (record["memory"], record["owner"]) == (decision, "Bob")


def test_only_share_writes_and_it_takes_no_private_change_along(decision, machine):
    bob = machine("bob")
    bob.repo.write("client.py", UNCAPPED)
    before = shared(bob)
    assert "--share" in bob.edit_memory(decision[:8], why="Wombats say so").notes[0]
    bob.verify_memory(decision), bob.sync(approve=lambda outgoing: True)
    with pytest.raises(LocatorError, match="Only a person"):
        bob.verify_memory(decision, share=True, actor=Actor("codex"))
    with pytest.raises(LocatorError, match="leave out --share"):
        bob.verify_memory(bob.remember("fact", "Wombats dig").memory.id, share=True)
    assert shared(bob) == before

    assert bob.verify_memory(decision, share=True).memory.why == REASON
    assert b"ombat" not in b"".join(shared(bob).values())
    assert [one.memory.why for one in bob.review().proposals] == ["Wombats say so"]


def test_two_contributors_merge_and_the_maintainer_syncs_on(decision, origin, ann, machine):
    bob, cy = machine("bob"), machine("cy", "--depth=1")
    cy.repo.git("remote", "set-url", "origin", "https://example.com/cy/fork.git")
    bob.repo.write("client.py", UNCAPPED), cy.repo.write("client.py", UNCAPPED)
    for contributor in (bob, cy):
        contributor.verify_memory(decision, share=True)
        merge(origin, contributor)
    ann.repo.git("pull", "-q")
    assert ann.check(index=False).ok and not ann.anchored("client.py")[0].stale
    ann.push()
    assert not ann.review().proposals and len(ann.memory(decision).versions) == 3


def test_a_change_after_the_verification_fails_again(decision, bob):
    bob.repo.git("pull", "-q")
    bob.repo.commit("Drop the cap", {"client.py": UNCAPPED})
    bob.verify_memory(decision, share=True)
    bob.repo.git("add", "."), bob.repo.git("commit", "-q", "--amend", "-m", "Drop the cap, and say so")
    assert bob.check(base="origin/main", index=False).ok
    bob.repo.write("client.py", UNCAPPED.replace("2**", "3**"))
    assert not bob.check(base="origin/main", index=False).ok


def test_committed_decisions_show_without_a_pull(decision, machine):
    bob = machine("bob", "--config=core.autocrlf=true")
    root = str(bob.repo.root)
    assert may_have_anchors("none", root, "client.py") and not may_have_anchors("none", root, "README.md")
    assert [one.why for one in bob.anchored("client.py")] == [REASON]
    assert not list(bob.home.rglob("memory.sqlite"))
    assert [one.id for one in bob.locate("backoff_delay", mode="keyword").results[0].memories] == [decision]
    assert [one.id for one in bob.why("client.py:7").memories] == [decision]
    assert bob.memory(decision[:8]).memory.why == REASON and bob.get(decision[:8])
    assert bob.memories().total == 0 and not bob.repo.git("status", "--porcelain")
    assert "`locator sync --pull`" in bob.memories().notes[0]
    assert all(f"Why: {REASON}" in told(bob.why("client.py:7")) for told in (render_why, render_why_markdown))

    bob.forget(decision)
    assert not bob.memories().notes
    assert bob.anchored("client.py") == []


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folder_that_git_or_an_editor_converted_is_read(decision, machine, codec):
    bob = machine("bob")
    for file in (bob.repo.root / ".memory").rglob("*.json*"):
        file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode(codec))
    assert bob.check(index=False).anchored == 1
    assert [one.id for one in bob.anchored("client.py")] == [decision]


def test_a_damaged_folder_fails_the_check_but_no_query(decision, ann):
    piece = next(ann.repo.root.rglob("*.jsonl"))
    piece.write_bytes(piece.read_bytes().replace(b"Cap the", b"Ban the") + b'{"anchors":[{}]}\n')
    assert [one.text for one in ann.anchored("client.py")] == ["Cap the delay"]
    with pytest.raises(LocatorError, match="bad checksum"):
        ann.check(index=False)


def test_a_memory_from_another_remote_names_that_remote(ann, machine, drive):
    ann.remember("decision", "Cap the delay", at=["client.py:6"]), ann.push(drive)
    ci = machine("ci")
    ci.sync(drive, push=False), ci.repo.write("client.py", UNCAPPED)
    advice = ci.check(index=False).problems[0].advice
    assert f"`locator sync --pull {drive}`" in advice[0] and f"`locator sync {drive}`" in advice[-1]
    assert "--share" not in "".join(advice)
