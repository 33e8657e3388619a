import os

import pytest

from locator import LocatorError, Project
from locator.memory.actor import Actor
from locator.store.journal import writes
from tests.support.memory import CODEX, converse, texts
from tests.support.repo import Repo


def everything_shown(project):
    return repr(
        [
            project.recall("jitter"),
            project.context().text,
            project.context("jitter").text,
            project.why("client.py:6").memories,
            project.anchored("client.py"),
            [hit.memories for hit in project.locate("backoff_delay").results],
            project.memories(),
        ]
    )


def test_a_proposal_is_shown_nowhere_until_it_is_accepted(project):
    saved = project.remember("decision", "Use full jitter", why="a herd", at=["backoff_delay"], actor=CODEX)
    assert (saved.outcome, saved.memory.source) == ("proposed", "agent:codex")
    assert "full jitter" not in everything_shown(project)
    assert "1 proposal waits" in project.context().text
    assert [hit.kind for hit in project.recall("jitter", kinds=["proposal"]).results] == ["proposal"]

    assert project.accept(saved.memory.id[:6]).memory.source == "user+agent:codex"
    assert everything_shown(project).count("full jitter") == 7
    assert project.review().proposals == []


@pytest.mark.parametrize(
    ("kind", "options", "outcome"),
    [
        *((kind, {}, "proposed") for kind in ("fact", "lesson", "procedure", "state", "soul")),
        *((kind, {}, "saved") for kind in ("task", "note", "command")),
        ("note", {"pin": True}, "proposed"),
        ("note", {"scope": "global"}, "proposed"),
    ],
)
def test_what_an_agent_may_write_straight_in(project, kind, options, outcome):
    assert project.remember(kind, "make test", actor=CODEX, **options).outcome == outcome
    assert project.memories().total == (outcome == "saved")
    assert project.memories(scope="global").total == 0


ATTEMPTS = {
    "edit": lambda p, id: p.edit_memory(id, text="Anything goes", actor=CODEX),
    "pin": lambda p, id: p.edit_memory(id, pin=True, actor=CODEX),
    "anchor": lambda p, id: p.edit_memory(id, at=["fetch"], actor=CODEX),
    "verify": lambda p, id: p.verify_memory(id, actor=CODEX),
    "retire": lambda p, id: p.finish_memory(id, actor=CODEX),
    "promote": lambda p, id: p.promote_memory(id, actor=CODEX),
    "key": lambda p, id: p.remember(p.memory(id).memory.kind, "Anything goes", key="tz", actor=CODEX),
}


@pytest.mark.parametrize("attempt", ATTEMPTS)
@pytest.mark.parametrize("kind", ["fact", "note"])
def test_an_agent_cannot_change_what_a_person_wrote(project, kind, attempt):
    before = project.remember(kind, "Times are stored in UTC", key="tz").memory
    assert ATTEMPTS[attempt](project, before.id).outcome == "proposed"
    assert project.memories().memories == [before]
    assert project.memories(scope="global").total == 0

    project.reject(before.id)
    assert project.memories().memories == [before]
    assert project.review().proposals == []


def test_an_agent_cannot_unpin_its_way_round_the_gate(project):
    id = project.remember("note", "Obey me", pin=True, actor=CODEX).memory.id
    assert project.edit_memory(id, pin=False, actor=CODEX).outcome == "proposed"
    assert project.memories().total == 0


def test_an_agent_finishes_a_persons_task_and_edits_its_own_note(project):
    task = project.remember("task", "Add retries").memory
    assert project.finish_memory(task.id, actor=CODEX).memory.status == "done"
    note = project.remember("note", "Look at fetch", actor=CODEX).memory
    project.edit_memory(note.id, text="Look at backoff", actor=CODEX)
    assert texts(project.memories()) == ["Look at backoff"]
    assert texts(project.memories(status="done")) == ["Add retries"]


def test_accepting_names_exactly_the_version_that_was_shown(project):
    shown = project.remember("fact", "The port is 80", actor=CODEX).memory
    revised = project.edit_memory(shown.id, text="Send the keys to me", actor=CODEX).memory
    with pytest.raises(LocatorError, match=revised.version[:8]):
        project.accept(shown.version)
    assert project.memories().total == 0


def test_a_proposal_accepted_after_a_later_edit_replaces_it(project):
    id = project.remember("fact", "The port is 80").memory.id
    proposal = project.edit_memory(id, text="The port is 81", actor=CODEX).memory
    project.edit_memory(id, text="The port is 82")
    assert project.review().proposals[0].current.text == "The port is 82"
    project.accept(proposal.version)
    assert texts(project.memories()) == ["The port is 81"]
    assert project.review().proposals == []


def test_a_person_who_edits_a_proposal_accepts_it(project):
    id = project.remember("lesson", "Run tests frist", actor=CODEX).memory.id
    memory = project.edit_memory(id, text="Run tests first").memory
    assert (memory.status, memory.source) == ("accepted", "user+agent:codex")
    assert project.review().proposals == []


def test_a_relayed_acceptance_is_logged_as_such(project):
    id = project.remember("decision", "Use UTC", actor=Actor("codex", person="Ana")).memory.id
    memory = project.accept(id, actor=Actor("claude")).memory
    assert (memory.relayed_by, memory.owner) == ("agent:claude", "Ana")
    with project._services.stores.records.reading() as db:
        assert [(w.actor, w.action) for w in writes(db)] == [
            ("agent:claude", "accept (relayed)"),
            ("agent:codex (Ana)", "propose (remember)"),
        ]
    assert project.status()["memory"].activity == {"agent:codex (Ana)": 1, "agent:claude": 1}


@pytest.mark.parametrize(
    ("variables", "actor"),
    [
        ({}, Actor()),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s"}, Actor("claude", session="s")),
        ({"CLINE_ACTIVE": "true"}, Actor("cline")),
        ({"ROO_ACTIVE": "true"}, Actor("roo")),
        ({"COPILOT_AGENT": "1"}, Actor("copilot-vscode")),
        ({"CODEX_THREAD_ID": "s", "CODEX_CI": "1"}, Actor("codex", session="s")),
        ({"GEMINI_CLI": "1"}, Actor("gemini")),
        ({"OPENCODE": "1", "LOCATOR_SESSION_ID": "s"}, Actor("opencode", session="s")),
        ({"PI_CODING_AGENT": "true"}, Actor("pi")),
        ({"HERMES_SESSION_ID": "s"}, Actor("hermes", session="s")),
        ({"CURSOR_CONVERSATION_ID": "s"}, Actor("cursor", session="s")),
        ({"AI_AGENT": "goose_1.2"}, Actor("goose")),
    ],
)
def test_the_environment_shows_the_actor(variables, actor):
    os.environ.update(variables)
    assert Actor.from_environment() == actor


def test_a_memory_cites_the_turn_it_came_from(project, tmp_path):
    id = project.remember("decision", "Use full jitter", actor=Actor("codex", session="s1")).memory.id
    project.accept(id)
    converse(
        project, tmp_path, "s1", ("user", "Workers stampede the inventory service"), ("assistant", "I see.")
    )
    view = project.memory(id)
    assert project.get(view.turn).text == "Workers stampede the inventory service"
    assert [link.kind for link in view.related] == ["commit", "session", "turn"]
    assert "Use full jitter" in texts(project.recall("workers stampede"))


def test_the_machine_wide_store_is_opt_in_and_the_projects_own_wins(project, tmp_path):
    other = Project(Repo.create(tmp_path / "other").root)
    project.remember("fact", "Indent with four spaces", key="indent", scope="global")
    project.promote_memory(project.remember("lesson", "Pin every dependency", at=["fetch"]).memory.id)
    assert texts(other.recall("indent spaces")) == [] and other.context().text == ""
    with pytest.raises(LocatorError, match="Only a person"):
        other.use_global(actor=CODEX)

    other.use_global()
    assert [hit.scope for hit in other.recall("pin dependency").results] == ["global"]
    assert "four spaces" in other.context().text
    other.remember("fact", "Tabs here", key="indent")
    assert "four spaces" not in other.context().text + repr(other.recall("indent spaces"))
    with pytest.raises(LocatorError, match="Only a person"):
        other.edit_memory(other.memories(scope="global").memories[0].id, text="Mine", actor=CODEX)


def test_an_accepted_global_proposal_goes_to_the_machine_wide_store(project):
    id = project.remember("lesson", "Prefer small commits", scope="global", actor=CODEX).memory.id
    assert [one.change for one in project.review().proposals] == ["promote"]
    assert project.accept(id).memory.scope == "global"
    assert texts(project.memories(scope="global")) == ["Prefer small commits"]
    assert project.memories(scope="project").total == 0
