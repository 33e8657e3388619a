import json
from datetime import timedelta

import pytest

from locator import Project
from locator.errors import LocatorError
from locator.render.sessions import render_passage, render_recalled, render_session, render_sessions
from locator.sessions.results import CommandRun
from tests.support.samples import install_sample
from tests.support.talk import START, Talk


@pytest.fixture
def talk(repo):
    talk = Talk(repo.root).user("hi").user("Make fetch() retry.").agent("First the client.")
    talk.edit("client.py", "once", "retry").edit("typo.py", "a", "b", ok=False).run("ls")
    talk.run("make build", ok=False).run("make build").user("Now document it.").edit(
        "README.md", "", "Retries"
    )
    return talk.run("pytest -q", "1 failed", ok=False).agent(
        "It retries. I did not add a cap. Shall I commit?"
    )


def test_a_digest_needs_no_model(talk, repo):
    digest = Project(repo.root).session(talk.id[:6], limit=0).digest
    assert digest.request == "Make fetch() retry."
    assert digest.outcome.startswith("It retries.")
    assert digest.files == ("client.py", "README.md")
    assert digest.commands == (CommandRun("make build", 2, 1, True), CommandRun("pytest -q", 1, 1, False))
    assert digest.left_open == ("Failed when last run: pytest -q", "I did not add a cap.", "Shall I commit?")
    talk.user("Yes, and push.")
    assert Project(repo.root).session(talk.id).digest.left_open[0] == "Not answered: Yes, and push."


def test_pages_join_up_and_get_knows_a_turns_place(talk, repo):
    project = Project(repo.root)
    whole = project.session(talk.id).turns
    pages = [project.session(talk.id, offset=offset, limit=5) for offset in range(0, 25, 5)]
    assert [turn for page in pages for turn in page.turns] == whole
    assert {page.total for page in pages} == {len(whole)} == {talk.count}
    assert [project.get(turn.id[:8]).offset for turn in whole] == list(range(len(whole)))
    assert project.get(whole[1].id, around=1).turns == tuple(whole[:3])
    assert project.get(whole[1].id, around=0).turns == (whole[1],)
    assert project.get(talk.id).kind == "session"


def test_a_files_timeline_has_the_request_and_remark_behind_each_edit(talk, repo):
    turns = Project(repo.root).session(talk.id, file="client.py").turns
    assert [turn.blocks[0].text for turn in turns] == ["Make fetch() retry.", "First the client.", "retry"]


def test_listing_filters_and_pages(talk, repo):
    later = Talk(repo.root, "later", start=START + timedelta(days=9)).user("Something else entirely.")
    project = Project(repo.root)

    def ids(**options):
        return [session.id for session in project.sessions(**options).sessions]

    assert ids() == [later.id, talk.id]
    assert ids(file="client.py") == ids(offset=1) == [talk.id]
    assert ids(since="2025-03-08") == ids(limit=1) == [later.id]
    assert ids(agents=["pi"]) == []
    with pytest.raises(LocatorError, match="offset must be"):
        ids(offset=-1)


def test_ids_that_begin_with_a_time_are_shown_long_enough(home, repo):
    install_sample("codex", home, repo.root)
    project = Project(repo.root)
    sessions = project.sessions().sessions
    assert [project.session(s.short_id).session for s in sessions] == sessions
    with pytest.raises(LocatorError, match="several ids") as refusal:
        project.session("01a2ac8f")
    assert sum(session.id in str(refusal.value) for session in sessions) == 2


def test_two_agents_may_use_one_id(repo, tmp_path):
    lines = [{"agent": agent, "session": "s1", "role": "user", "text": agent} for agent in ("aider", "goose")]
    (tmp_path / "both.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    project = Project(repo.root)
    project.import_sessions(tmp_path / "both.jsonl")
    with pytest.raises(LocatorError, match="goose:s1"):
        project.session("s1")
    assert [project.session(s.short_id).digest.request for s in project.sessions().sessions] == [
        "aider",
        "goose",
    ]
    assert project.recall("goose", agents=["goose"]).results[0].session == "s1"


@pytest.mark.slow
def test_the_commands(talk, cli):
    assert "Make fetch() retry." in cli("sessions", "list").stdout
    replay = cli("sessions", "show", talk.id[:8]).stdout
    for expected in ("make build  (failed 1 of 2 runs, then passed)", "typo.py (failed)", "-once", "+retry"):
        assert expected in replay
    assert "+retry" not in cli("sessions", "show", talk.id, "--digest").stdout
    assert "--offset 2" in cli("sessions", "show", talk.id, "--limit", "2").stderr
    assert cli.json("sessions", "show", talk.id, "--file", "README.md")["total"] == 2
    cli("sessions", "show", talk.id, "--file", "other.py", code=1)
    assert "No session has" in cli("sessions", "show", "ffffffff", code=2).stderr


def test_stored_text_cannot_steer_a_terminal(repo):
    evil = "pelican \x1b]0;title\x07\x1b[2J\u202e"
    talk = (
        Talk(repo.root)
        .user(evil, gitBranch=evil)
        .run(evil, evil)
        .edit(evil, evil, evil + "!")
        .agent(evil + "?")
    )
    project = Project(repo.root)
    found = project.recall("pelican")
    shown = [render_recalled(found), render_passage(project.get(found.results[0].id))]
    shown += [render_sessions(project.sessions()), render_session(project.session(talk.id))]
    for text in shown:
        assert "pelican" in text
        assert not set(text) & set("\x1b\x07\u202e")
