"""What `--conversations cited` sends, when the turns that `why` cites are not those that were agreed to."""

import json
from datetime import timedelta

import pytest

from tests.support.machines import Machine
from tests.support.repo import Repo
from tests.support.talk import START, files_holding

CODE = "def pause_between_attempts(attempt):\n    return random.uniform(0, 2**attempt)\n"
REASON = "A fixed pause between attempts fails, because the workers stay in step."
LATER = "Ledger rows must balance before the export"


def work(ann, name, request, path, code, start):
    talk = ann.talk(name, start=start).user(request)
    talk.agent(REASON if code == CODE else "Writing it.").edit(path, "", code)
    ann.repo.commit(f"Add {path}", {path: code}, when=(start + timedelta(minutes=5)).isoformat())
    ann.repo.git("push", "-q", "origin", "main")
    return talk


@pytest.fixture
def ann(repo, tmp_path):
    Repo(tmp_path).git("init", "-q", "--bare", "-b", "main", "origin.git")
    repo.git("remote", "add", "origin", tmp_path / "origin.git")
    repo.commit("Start", {"README.md": "Shop\n"}, when="2025-01-01T09:00:00Z")
    return Machine.of(repo, tmp_path / "ann-home")


@pytest.fixture
def upgraded(ann, drive):
    """She agreed under an earlier chooser, which cited all but the reason."""
    ann.push(drive, conversations="cited", background=True)
    work(ann, "one", "Retries hammer the server", "net.py", CODE, START)
    cited = [id for id, text in ann.turns().items() if text != REASON]
    sha, committed = ann.repo.git("log", "-1", "--format=%H %ct").split()
    with ann.project() as project, project._services.stores.records.writing() as db:
        db.execute("DELETE FROM meta WHERE name LIKE 'cited turns agreed%'")
        db.execute("INSERT INTO cited VALUES (?, ?, ?)", (sha, int(committed), json.dumps(cited)))
    return ann


def test_old_turns_that_are_newly_cited_wait_for_a_yes(upgraded, drive):
    code = "def balance_ledger(rows):\n    return sum(row.debit - row.credit for row in rows) == 0\n"
    work(upgraded, "two", LATER, "ledger.py", code, START + timedelta(days=3))
    with upgraded.project() as project:
        assert "held back" in project._services.share.sync_if_allowed().notes[0]
    assert files_holding("hammer the server", drive) and files_holding(LATER, drive)
    assert "did not cite 1 old turn" in upgraded.cli("sync").stderr
    assert not files_holding(REASON, drive)

    asked = []
    upgraded.sync(approve=lambda outgoing: asked.append(outgoing.newly_cited) or True)
    assert asked == [1] and files_holding(REASON, drive)
    assert not upgraded.sync(approve=lambda outgoing: pytest.fail("asked twice")).notes


def test_a_question_adds_nothing_to_what_is_sent(ann, drive):
    talk = work(ann, "one", "Retries hammer the server", "net.py", CODE, START)
    talk.user("Thanks").agent("A semaphore was no option, as the hosts share nothing.")
    assert "semaphore" in repr(ann.why("net.py:2", "why not a semaphore?").commits)
    ann.push(drive, conversations="cited")
    assert files_holding(REASON, drive) and not files_holding("semaphore", drive)
