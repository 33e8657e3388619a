"""Sync through a folder: what travels, what stays, and what is asked first."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from locator import LocatorError
from locator.memory.actor import Actor
from locator.sessions import queries
from locator.share.results import Counts
from tests.support import needs, shop
from tests.support.cli import LOCATOR
from tests.support.machines import Machine, files_in
from tests.support.records import merge
from tests.support.repo import Repo
from tests.support.talk import files_holding

JITTER = "Retries use full jitter, so that workers spread out"


def test_a_fresh_clone_runs_one_command_and_gets_why_from_anothers_conversation(repo, tmp_path, drive):
    ann = Machine.of(repo, tmp_path / "ann-home")
    shop.build_shop(repo, ann.home)
    ann.talk("aside").user("An aside about zeppelins, which no commit came of")
    ann.push(drive, conversations="cited")
    assert not files_holding(shop.REQUEST, drive), "the commit has not been pushed"

    Repo(tmp_path).git("init", "-q", "--bare", "-b", "main", "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    repo.git("push", "-q", "origin", "main")
    assert 0 < ann.push().pushed.turns < len(ann.turns()) - 1
    assert not files_holding("zeppelins", drive)

    bob = Machine.cloning(Repo(tmp_path / "origin.git"), tmp_path / "bob", "Bob")
    bob.cli("sync", drive)
    (commit,) = json.loads(bob.cli("why", f"client.py:{shop.JITTER_LINE}", "--json").stdout)["commits"]
    (session,) = commit["sessions"]
    said = " ".join(turn["text"] for turn in session["turns"])
    assert session["id"] == shop.CLAUDE_SESSION
    assert shop.REQUEST in said and shop.REASON in said
    assert bob.recall("inventory API drops requests", kinds=["turn"]).results[0].owner == "Dev"

    ann.push(drive, conversations="all")
    bob.push()
    assert bob.turns() == ann.turns()
    assert [one.title for one in bob.sessions().sessions] == [one.title for one in ann.sessions().sessions]


def test_nothing_leaves_unasked(ann, drive):
    ann.remember("decision", JITTER)
    ann.talk().user("Private words about zeppelins")
    refused = ann.cli("sync", drive, code=2)
    assert JITTER in refused.stderr and "--yes" in refused.stderr
    assert not drive.exists()

    assert "pushed 1 memory" in ann.cli("sync", "--yes").stdout
    assert files_holding(JITTER, drive) and not files_holding("zeppelins", drive)
    assert ann.status()["sync"].sessions_only_here == 1

    ann.remember("note", "The staging database is reset on Sundays")
    assert ann.sync().remotes[0].pushed == Counts(memories=1), "asked only once"

    (widened,) = ann.sync(conversations="all").remotes
    assert widened.waiting.counts.turns == 1 and not files_holding("zeppelins", drive)
    ann.push()
    assert files_holding("zeppelins", drive)
    assert ann.status()["sync"].sessions_only_here == 0


@pytest.mark.parametrize(("answer", "code"), [("n", 1), ("y", 0)])
def test_the_first_push_asks_at_a_terminal(ann, drive, answer, code):
    ann.remember("decision", JITTER)
    ours, theirs = needs.terminal()
    os.write(ours, f"{answer}\n".encode())
    run = subprocess.run(
        [LOCATOR, "sync", drive],
        cwd=ann.repo.root,
        env=os.environ | ann.env,
        stdin=theirs,
        capture_output=True,
    )
    os.close(ours), os.close(theirs)
    assert (run.returncode, drive.exists()) == (code, answer == "y")


def test_status_tells_each_state(ann, bob, drive):
    assert ann.cli("sync", "--status").stdout == "no remote\n"
    ann.push(drive), bob.push(drive)
    assert bob.sync_status().state == "in step"
    ann.remember("decision", JITTER)
    assert ann.sync_status().state == "ahead"
    ann.push()
    assert bob.sync_status().state == "behind"
    bob.remember("task", "Rotate the staging certificates")
    assert "team: both" in bob.cli("sync", "--status").stdout
    bob.push(), ann.push()
    assert ann.sync_status().state == bob.sync_status().state == "in step"


def test_a_sync_with_nothing_new_moves_no_records(ann, bob, drive):
    ann.talk().user("Why jitter?").agent("Because workers would retry together. " * 50)
    ann.push(drive, conversations="all"), bob.push(drive)
    before = files_in(drive)
    for machine in (ann, bob):
        exchange = machine.push()
        assert (exchange.bytes_read, exchange.bytes_written) == (len(before[drive / "locator.json"]), 0)
    assert files_in(drive) == before


def test_each_machine_only_appends_to_its_own_part(ann, bob, drive):
    ann.remember("decision", JITTER), bob.remember("task", "Rotate the staging certificates")
    ann.push(drive)
    before = files_in(drive)
    bob.push(drive)
    after = files_in(drive)
    assert before.items() < after.items()
    assert len({file.parent for file in after.keys() - before.keys()} - {file.parent for file in before}) == 1


def test_two_edits_of_one_memory_are_both_kept_for_review(ann, bob, drive):
    id = ann.remember("decision", JITTER).memory.id
    ann.push(drive), bob.push(drive)
    (
        ann.edit_memory(id, text="Retries use equal jitter"),
        bob.edit_memory(id, text="Retries wait a fixed time"),
    )
    ann.push(), bob.push(), ann.push()
    for machine in (ann, bob):
        (conflict,) = machine.review().proposals
        assert conflict.change == "conflict"
        assert {conflict.memory.text, conflict.current.text} == {
            "Retries use equal jitter",
            "Retries wait a fixed time",
        }


def test_a_proposal_stays_one_and_never_reaches_the_machine_wide_store(ann, bob, drive):
    ann.remember("decision", JITTER, actor=Actor("codex"))
    ann.promote_memory(ann.remember("note", "Invoices are kept").memory.id, actor=Actor("codex"))
    ann.remember("lesson", "Ann likes zeppelins in every project", scope="global", actor=Actor("codex"))
    ann.push(drive), bob.push(drive)
    assert not files_holding("zeppelins", drive)
    assert bob.texts() == {"Invoices are kept"} and len(bob.review().proposals) == 2
    for proposal in bob.review().proposals:
        bob.accept(proposal.id)
    assert bob.texts(scope="project") == {JITTER, "Invoices are kept"} and bob.texts(scope="global") == set()


def test_a_pull_backs_up_first(ann, bob, drive):
    ann.remember("decision", JITTER), ann.push(drive)
    bob.remember("task", "Rotate the staging certificates"), bob.sync(drive, push=False)
    (backup,) = bob.home.rglob("backups/*.sqlite")
    with closing(sqlite3.connect(backup)) as db:
        assert db.execute("SELECT kind FROM memories").fetchall() == [("task",)]


def test_several_remotes_and_a_teammates_turns_are_not_passed_on(ann, bob, drive, tmp_path):
    bob.talk("bobs").user("Bob talks of zeppelins"), bob.push(drive, conversations="all")
    ann.talk("anns").user("Ann talks of submarines"), ann.remember("decision", JITTER)
    ann.push(drive), ann.push(tmp_path / "own", name="private", conversations="all")
    assert [one.name for one in ann.remotes()] == ["team", "private"]
    assert files_holding("submarines", tmp_path / "own") and not files_holding("submarines", drive)
    assert len(ann.turns()) == 2 and not files_holding("zeppelins", tmp_path / "own")

    # A drive that is not mounted is not created anew, and does not hold up the other remote.
    shutil.move(drive, tmp_path / "away")
    ann.remember("note", "The staging database is reset on Sundays")
    with pytest.raises(LocatorError, match=r"no shared memory at .*team(.|\n)*Synced with private"):
        ann.sync()
    assert files_holding("Sundays", tmp_path / "own") and not drive.exists()
    assert "the last sync failed" in ann.cli("status").stdout
    ann.cli("sync", "--unbind", "team")
    assert [one.remote.name for one in ann.sync().remotes] == ["private"]


def test_a_choice_to_share_less_holds_even_if_that_sync_fails(ann, drive):
    ann.remember("decision", JITTER), ann.push(drive, conversations="all")
    shutil.rmtree(drive)
    with pytest.raises(LocatorError):
        ann.sync("team", conversations="none", push=False)
    assert ann.remotes()[0].conversations == "none"


def test_hooks_sync_only_once_allowed(ann, drive):
    assert ann.sync_if_allowed().remotes == []
    ann.push(drive), ann.remember("decision", JITTER)
    assert ann.sync_if_allowed().remotes == [] and not files_holding(JITTER, drive)
    ann.sync(background=True, push=False)
    assert ann.sync_if_allowed().remotes[0].pushed.memories == 1

    ann.talk().user("Private words about zeppelins")
    ann.sync(conversations="all")
    assert ann.sync_if_allowed().remotes[0].waiting and not files_holding("zeppelins", drive)


def test_the_second_scan_holds_a_record_back(ann, drive):
    ann.talk().user("First, the harmless turn").agent("Second, the careless one")
    token = "ghp_" + "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"
    with ann.project() as project:
        project.update_sessions()
        # As if it had been stored under older rules.
        with project._services.stores.records.writing() as db:
            (*_, turn) = queries.turns_where(db, "1")
            blocks = (replace(turn.blocks[0], text=f"Use {token}"),)
            merge(db, turns=[replace(turn, blocks=blocks, version=2)])
    run = ann.cli("sync", drive, "--conversations", "all", "--yes")
    assert f"Held back turn {turn.id}" in run.stderr and token not in run.stderr
    assert files_holding("harmless", drive) and not files_holding(token, drive)
    assert ann.sync_status().state == "in step"


def test_a_tracked_folder_survives_git_and_is_not_code(ann, origin, machine):
    ann.repo.write(".locator.toml", '[sync]\nsource = ".memory"\n')
    ann.repo.write(".gitignore", "*.jsonl\n")
    ann.remember("decision", JITTER, at=["backoff_delay"]), ann.push(".memory")
    base = ann.repo.commit("Share memory")
    # Two branches of one machine add different files, so they merge without a conflict.
    for branch, text in (
        ("one", "The staging database is reset on Sundays"),
        ("two", "Invoices are kept for years"),
    ):
        ann.repo.git("checkout", "-q", "-b", branch, base)
        ann.remember("note", text), ann.push(), ann.repo.commit(f"Share {branch}")
    ann.repo.git("merge", "-q", "one", "-m", "Merge")
    ann.repo.git("rm", "-q", ".memory/.gitattributes"), ann.repo.commit("Lose the attributes")
    origin.git("pull", "-q", ann.repo.root, "two")

    fork = machine("fork", "--depth=1", "-c", "core.autocrlf=true")
    fork.repo.git("remote", "set-url", "origin", "https://example.com/fork/shop.git")
    assert all(
        b"\r\n" in file.read_bytes() for file in fork.repo.root.rglob("*.json*") if ".git" not in file.parts
    )
    fork.remember("task", "Rotate the staging certificates")
    assert fork.push().pulled.memories == 3
    assert fork.repo.git("status", "--porcelain") == "", "a repository's source is only read"
    assert not [path for path in fork.files() if path.startswith(".memory")]


@pytest.mark.parametrize("source", ["../outside", "/etc", "s3://bucket/x", ".git/x", "link"])
def test_a_repository_names_only_a_folder_inside_itself(ann, tmp_path, source):
    needs.link(ann.repo.root / "link", tmp_path)
    ann.repo.write(".locator.toml", f'[sync]\nsource = "{source}"\n')
    for method in (ann.sync, ann.check):
        with pytest.raises(LocatorError, match="inside the repository"):
            method()


def test_bad_arguments_are_named(ann, drive):
    for args, cause in [
        ((), "No remote is bound"),
        (("teem",), "There is no remote 'teem'"),
        (("https://example.com/x",), "s3://BUCKET"),
        (("s3://key:secret@bucket/x",), "Credentials do not go in it"),
        (("hf://datasets/only",), "OWNER/NAME"),
        ((".",), "a folder of its own"),
        ((ann.repo.root.parent,), "holds other files"),
    ]:
        with pytest.raises(LocatorError, match=cause):
            ann.sync(*args)
    with pytest.raises(LocatorError, match="no shared memory"):
        ann.sync(drive, push=False)
    assert ann.remotes() == []


def test_a_published_memory_is_queried_without_merging_and_offline(repo, tmp_path, drive):
    ann = Machine.of(repo, tmp_path / "ann-home")
    shop.build_shop(repo, ann.home)
    ann.remember("decision", JITTER, at=["backoff_delay"]), ann.push(drive, conversations="all")
    bob = Machine.cloning(repo, tmp_path / "bob", "Bob")
    bob.talk("own").user("Bob's own words on the inventory API and jitter")

    for offline in (False, True):
        with bob.project() as project:
            view = project.remote(str(drive))
            found = view.recall("inventory API drops requests")
            assert {hit.session for hit in found.results} == {shop.CLAUDE_SESSION}
            assert any("cached copy" in note for note in found.notes) == offline
            assert view.get(found.results[0].id).text
            why = view.why(f"client.py:{shop.JITTER_LINE}")
            assert why.commits[0].sessions[0].id == shop.CLAUDE_SESSION
            assert [memory.text for memory in why.memories] == [JITTER]
            with pytest.raises(LocatorError, match="can only be read"):
                view.remember("note", "Not here")
        shutil.rmtree(drive, ignore_errors=True)

    assert shop.REQUEST in bob.cli("recall", "inventory API drops requests", "--remote", drive).stdout
    assert len(bob.turns()) == 1 and bob.texts() == set() and bob.remotes() == []
    with pytest.raises(LocatorError, match="There is no remote"):
        bob.remote(str(drive), configured_only=True)
    with pytest.raises(LocatorError, match="no shared memory"):
        bob.remote(str(tmp_path / "never"))
