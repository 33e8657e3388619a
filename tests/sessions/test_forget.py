import shutil
from datetime import timedelta

import pytest

from locator import Project
from locator.errors import LocatorError
from locator.search.corpus import text_key
from locator.store.records import Records
from tests.support.talk import START, Talk, files_holding

SECRET = "zqxwvuk7plumbat"


@pytest.fixture
def project(repo):
    Talk(repo.root, "other", start=START + timedelta(days=30)).user("Keep the ledger sharded.")
    return Project(repo.root)


def on_disk(project):
    return files_holding(SECRET[2:], project.workspace.data_dir, project.workspace.cache_dir)


@pytest.mark.parametrize("how", ["session", "turn", "before", "text"])
def test_what_is_forgotten_leaves_the_disk_and_stays_out(how, project, repo, home, tmp_path):
    talk = Talk(repo.root).user(f"The door code is {SECRET}, use it.").agent("Understood.")
    with project._services.stores.records.kept_open():
        turn = project.recall(SECRET).results[0].id
        project._services.stores.records.backup("test")
        assert len(on_disk(project)) >= 2
        what = {
            "session": {"ids": [talk.id[:8]]},
            "turn": {"ids": [turn[:8]]},
            "before": {"before": "2025-03-10"},
            "text": {"text": SECRET},
        }[how]
        answer = project.forget(**what)
        assert on_disk(project) == []
    assert answer.agent_files == [str(talk.file)]
    assert (answer.sessions, answer.turns) == ((1, 2) if how in ("session", "before") else (0, 1))

    talk.resumed("resumed").user("And now?")
    shutil.rmtree(home / ".config", ignore_errors=True)
    project.import_sessions(shutil.copy(talk.file, tmp_path))
    project.index(vectors=False, rebuild=True)
    assert project.recall(SECRET).results == []
    assert on_disk(project) == []
    assert project.recall("ledger").results


def test_a_text_goes_from_every_kind_of_block_now_and_later(project, repo):
    def leak(talk):
        talk.user(f"a{SECRET}b").run(f"login {SECRET}", "x " * 528 + SECRET + " y" * 2000)
        return talk.edit(f"{SECRET}.py", SECRET, SECRET).agent("Done.", gitBranch=SECRET)

    talk = leak(Talk(repo.root))
    project.forget(text=SECRET)
    later = leak(Talk(repo.root, "later"))
    for session in (talk, later):
        assert project.session(session.id).digest.request == "a[FORGOTTEN]b"
    assert on_disk(project) == []
    project.import_sessions(talk.file)
    assert on_disk(project) == []


def test_vectors_of_what_is_forgotten_go_in_every_version(project, repo, with_model):
    text = f"The door code is {SECRET}."
    talk = Talk(repo.root).user(text)
    project.index()
    talk.agent("Understood.")
    project.index()
    key = text_key(text).to_bytes(8, "little", signed=True)

    def holding():
        return [
            f
            for f in (project.workspace.data_dir / "vectors").rglob("*")
            if f.is_file() and key in f.read_bytes()
        ]

    assert len(holding()) >= 2
    project.forget(text=SECRET)
    assert holding() == []
    assert project.recall("splitting up the accounts book", kinds=["turn"]).notes == []


def test_a_forget_that_was_cut_short_is_finished_by_the_next_run(project, repo, monkeypatch):
    Talk(repo.root).user(f"It is {SECRET}.")
    project.update_sessions()
    project._services.stores.records.backup("test")
    with monkeypatch.context() as patch:
        patch.setattr(Records, "scrub", lambda self: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            project.forget(text=SECRET)
    assert on_disk(project)
    project.update_sessions()
    assert on_disk(project) == []


def test_a_date_to_come_does_not_keep_out_later_conversations(project, repo):
    assert project.forget(before="2999-01-01").sessions == 1
    Talk(repo.root, start=START.replace(year=2998)).user("A new beginning.")
    assert project.sessions().total == 1


def test_bad_requests_change_nothing(project):
    held = project.sessions().sessions[0].id
    for what, cause in [
        ({}, "Say what to forget"),
        ({"ids": [held, "ffffffff"]}, "No turn"),
        ({"ids": [""]}, "not an id"),
        ({"ids": [held[:2]]}, "too short"),
        ({"text": " a "}, "4 characters"),
        ({"text": "GOTTEN"}, "part of the mark"),
        ({"before": "soon"}, "not a time"),
    ]:
        with pytest.raises(LocatorError, match=cause):
            project.forget(**what)
    assert project.sessions().total == 1


def test_the_command_asks_first_and_reads_the_text_from_stdin(project, repo, cli):
    talk = Talk(repo.root).user(f"It is {SECRET}.")
    assert "--yes" in cli("forget", talk.id, code=2).stderr
    assert "This affects 1 turn" in cli("forget", "--text", "--dry-run", input=SECRET).stdout
    assert on_disk(project)
    run = cli("forget", "--text", "--yes", input=SECRET + "\r\n")
    assert str(talk.file) in run.stdout
    assert SECRET not in run.stdout + run.stderr
    assert on_disk(project) == []
