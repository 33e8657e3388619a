"""Files that earlier readers misread, files that are huge, and files that no reader understands."""

import json
import os
import time

import pytest

from locator import Project
from locator.sessions.readers import claude, codex
from locator.sessions.storing import intake
from tests.support.reading import jsonl, rollout, said_by
from tests.support.talk import Talk, files_holding


def as_if_read_by_earlier_readers(project):
    with project._services.stores.records.writing() as db:
        db.execute("UPDATE sources SET stamp = substr(stamp, instr(stamp, ' ') + 1)")


def voices(project, session):
    return {turn.id: (turn.role, turn.blocks[0].text) for turn in project.session(session).turns}


@pytest.mark.parametrize("folder", [".codex/sessions", "imported"])
def test_misread_turns_are_corrected_in_place(repo, home, monkeypatch, folder):
    said = [("user", "<goal_context>Hurry</goal_context>"), ("user", "Add retries"), ("assistant", "A zebra")]
    file, project = home / folder / "rollout.jsonl", Project(repo.root)
    file.parent.mkdir(parents=True)
    file.write_bytes(jsonl(*rollout(*(said_by(*one) for one in said), cwd=str(repo.root))))
    gone = Talk(repo.root).user("Its file will be purged")
    with monkeypatch.context() as earlier:
        earlier.setattr(codex, "is_one_element", lambda text: False)
        if folder == "imported":
            project.import_sessions(file)
        before = voices(project, "thread")
    assert list(before.values()) == said
    nudge, request, reply = before
    project.forget([reply])
    gone.file.unlink()
    as_if_read_by_earlier_readers(project)

    assert voices(project, "thread") == {nudge: ("tool", said[0][1]), request: said[1]}
    assert project.session(gone.id).total == 1
    assert files_holding("zebra", project.workspace.data_dir) == []
    assert project.update_sessions().sessions_read == 0


def test_a_queued_message_that_was_stored_late_is_not_stored_twice(repo, monkeypatch):
    project, talk = Project(repo.root), Talk(repo.root).user("Add retries")

    def queue(operation, content=None):
        with talk.file.open("ab") as out:
            out.write(jsonl({"type": "queue-operation", "operation": operation, "content": content}))

    queue("enqueue", task := '{"task_id":"b1"}')
    queue("enqueue", "Use jitter")
    queue("remove")
    talk.user("Now the docs")
    queue("remove")
    with monkeypatch.context() as earlier:
        earlier.setattr(claude, "_TASK", "\0")
        before = voices(project, talk.id)
    as_if_read_by_earlier_readers(project)
    assert ("user", task) in before.values()
    assert voices(project, talk.id) == {
        id: ("tool" if text == task else "user", text) for id, (_, text) in before.items()
    }


def test_turns_without_times_that_were_forgotten_as_old_stay_forgotten(repo, home):
    name = str(repo.root).strip("/").replace("/", "-")
    file, project = home / ".cursor/projects" / name / "agent-transcripts/chat.jsonl", Project(repo.root)
    file.parent.mkdir(parents=True)
    old, new = ({"role": "user", "message": {"content": text}} for text in ("A zebra", "Add retries"))
    file.write_bytes(jsonl(old))
    os.utime(file, (1e9, 1e9))
    project.update_sessions()
    assert project.forget(before="2020-01-01").turns == 1
    file.write_bytes(jsonl(old, new))
    as_if_read_by_earlier_readers(project)
    assert list(voices(project, "chat").values()) == [("user", "Add retries")]


def test_an_interrupted_run_keeps_the_steps_that_it_finished(repo, monkeypatch):
    project, talk, store, stored = Project(repo.root), Talk(repo.root), intake.store_transcript, []
    for number in range(10):
        talk.user(f"Task {number}").edit("a.py", "x", "y", ok=False)

    def interrupted(db, transcript, *rest):
        if len(stored) == 3:
            raise KeyboardInterrupt
        stored.append(len(transcript.turns))
        return store(db, transcript, *rest)

    monkeypatch.setattr(intake, "STEP_BYTES", 1000)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(intake, "store_transcript", interrupted)
        project.update_sessions()
    assert 0 < project._services.transcripts.report().turns == sum(stored) < 30
    assert project.update_sessions().turns == 30
    assert {b.ok for turn in project.session(talk.id).turns for b in turn.blocks if b.kind == "edit"} == {
        False
    }


def warnings(project):
    return [check.detail for check in project._services.transcripts.checks() if not check.ok]


def test_doctor_warns_when_unknown_records_become_many(repo):
    project, talk = Project(repo.root), Talk(repo.root).user("Add retries")
    for count, expected in ((3, 0), (30, 1)):
        with talk.file.open("ab") as out:
            out.write(jsonl(*[{"type": "utterance"}] * count))
        assert len(warnings(project)) == expected
    (check,) = (check for check in project.doctor() if check.name == "transcripts")
    assert not check.ok and "33 unknown or broken records (of the types 'utterance')" in check.detail


@pytest.mark.parametrize("name", ["new.jsonl", "new.jsonl.br"])
def test_doctor_warns_when_a_folder_grows_and_the_store_does_not(repo, name):
    project, talk = Project(repo.root), Talk(repo.root).user("Add retries")
    file = talk.file.with_name(name)
    file.write_text(json.dumps({"type": "system", "said": "words " * 5000}) + "\n")
    os.utime(file, (talk.time.timestamp(),) * 2)
    assert warnings(project) == []
    os.utime(file, (time.time(),) * 2)
    assert [str(file) in warning for warning in warnings(project)] == [True]
