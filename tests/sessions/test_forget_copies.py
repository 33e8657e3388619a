"""Forgetting removes each copy, or names it with the command that does."""

import json
import os
import shlex
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from locator import Project
from locator.memory.actor import Actor
from tests.support.repo import Repo
from tests.support.samples import MADE_UP, SAMPLES, install_sample
from tests.support.talk import START, Talk, files_holding

SAID = "The okapi takeover is announced on Friday"
RULE = "No, never mention the okapi takeover in a changelog."
AGENT = Actor(agent="codex")


@pytest.fixture
def project(repo):
    return Project(repo.root)


def stored(project):
    return files_holding("okapi", project.workspace.data_dir.parent.parent)


def kept(answer):
    return [copy for copy in answer.copies if copy.command]


def obey(project, answer):
    for copy in kept(answer):
        project.forget(shlex.split(copy.command)[2:])


def fork(talk, name, *, linked=True, new_ids=True, later=0):
    copy = Talk(talk.cwd, name, start=talk.time + timedelta(hours=1))
    lines = []
    for record in [json.loads(line) for line in talk.file.read_text().splitlines() if "uuid" in line]:
        origin = {"forkedFrom": {"sessionId": talk.id, "messageUuid": record["uuid"]}} if linked else {}
        time = datetime.fromisoformat(record["timestamp"]) + timedelta(seconds=later)
        id = str(uuid.uuid5(uuid.UUID(copy.id), record["uuid"])) if new_ids else record["uuid"]
        lines.append(record | origin | {"sessionId": copy.id, "uuid": id, "timestamp": time.isoformat()})
    lines.append({"type": "ai-title", "sessionId": copy.id, "aiTitle": "Okapi news"})
    copy.file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return copy.user(f"Next, the zebu ledger of {name}")


@pytest.mark.parametrize("how", ["session", "turn", "before", "text"])
@pytest.mark.parametrize(
    "made", [{"new_ids": False, "linked": False}, {"new_ids": False}, {}, {"later": 600}], ids=str
)
def test_forks_lose_it_and_their_files_are_named(how, made, project, repo):
    talk = Talk(repo.root).user(SAID).agent("Noted.")
    first = fork(talk, "first", **made)
    second = fork(first, "second", **made)
    unrelated = Talk(repo.root, "unrelated", start=START + timedelta(days=9)).user("Noted.")
    turn = project.session(talk.id).turns[0].id
    what = {
        "session": {"ids": [talk.id]},
        "turn": {"ids": [turn]},
        "before": {"before": START + timedelta(seconds=30)},
        "text": {"text": "kapi"},
    }[how]
    trial, answer = project.forget(**what, dry_run=True), project.forget(**what)
    assert (trial.copies, trial.turns, trial.agent_files) == (answer.copies, answer.turns, answer.agent_files)
    assert answer.agent_files == sorted(str(one.file) for one in (talk, first, second))
    assert not kept(answer) and not stored(project)
    assert project.recall("zebu").results and project.session(unrelated.id).turns


@pytest.mark.parametrize("agent", [*SAMPLES, *MADE_UP])
def test_in_each_agents_own_transcripts_every_holder_is_named(agent, project, repo, home):
    files = install_sample(agent, home, repo.root)
    sessions = project.sessions().sessions
    first = min(sessions, key=lambda one: (bool(one.forked_from), -one.turns))
    request = project.session(first.id).digest.request[:40]
    answer = project.forget(first.id)
    named = set(answer.agent_files)
    for copy in kept(answer):
        named.update(project.forget(shlex.split(copy.command)[2:]).agent_files)
    holders = {str(file) for file in files if request.encode() in file.read_bytes()}
    assert holders and holders <= named
    assert not files_holding(request, project.workspace.data_dir)


def test_a_fork_that_is_made_afterwards_does_not_bring_it_back(project, repo):
    talk = Talk(repo.root).user(SAID)
    project.forget(talk.id)
    later = fork(talk, "later")
    assert [turn.blocks[0].text for turn in project.session(later.id).turns] == [
        "Next, the zebu ledger of later"
    ]


@pytest.mark.parametrize("new_ids", [False, True])
def test_forgetting_a_fork_names_its_parent_and_leaves_it_whole(new_ids, project, repo):
    talk = Talk(repo.root).user(SAID)
    answer = project.forget(fork(talk, "fork", new_ids=new_ids).id)
    assert [copy.id for copy in kept(answer)] == [talk.id]
    assert project.recall("okapi").results and not project.recall("zebu").results
    obey(project, answer)
    assert not stored(project)


def test_replies_subagents_and_other_sessions_that_quote_a_turn_are_named(project, repo):
    talk = Talk(repo.root).user(SAID).agent(f'You said: "{SAID.lower()}".')
    talk.call("Task", prompt=f"{SAID}. Draft a note.").user(f"{SAID}. Draft a note.", isSidechain=True)
    other = Talk(repo.root, "other", start=START + timedelta(days=1)).user(f"FYI: {SAID}!").agent("Zebu.")
    answer = project.forget(project.session(talk.id).turns[0].id)
    assert [copy.id for copy in kept(answer)] == [talk.id, other.id]
    obey(project, answer)
    assert not stored(project) and project.recall("zebu").results


def test_a_habit_of_speech_is_no_copy(project, repo):
    days = (START + timedelta(days=n) for n in range(5))
    talks = [Talk(repo.root, str(day), start=day).user("Please commit and push it") for day in days]
    assert project.forget(talks[0].id).copies == []


@pytest.mark.parametrize("fate", ["waiting", "reject", "accept", "by age"])
def test_a_lesson_goes_with_its_turn_unless_a_person_accepted_it(fate, project, repo):
    talk = Talk(repo.root, start=datetime.now(UTC) - timedelta(days=2)).user("Go").agent("Done.").user(RULE)
    (proposal,) = project.tidy().proposals
    if fate in ("accept", "reject"):
        getattr(project, fate)(proposal.id)
    answer = project.forget(before="1d") if fate == "by age" else project.forget(talk.id)
    assert [copy.id for copy in answer.copies] == [proposal.memory.id]
    assert bool(kept(answer)) == bool(stored(project)) == (fate in ("accept", "by age"))
    obey(project, answer)
    assert not stored(project)


def test_memories_and_archived_messages_that_quote_it(project, repo):
    talk = Talk(repo.root).user(SAID)
    own = project.remember("decision", "Freeze the site", why=f"Legal wrote: {SAID}.").memory
    shared = project.remember("fact", SAID, scope="global").memory
    project.remember("note", SAID, actor=Actor(agent="claude-code", session=talk.id))
    project.remember("fact", "Releases are announced on Friday")
    project.archive_messages([("user", SAID), ("assistant", f"So far: {SAID}. Zebu is next.")])
    answer = project.forget(talk.id)
    assert {(copy.kind, bool(copy.command)) for copy in answer.copies} == {
        *[("decision", True), ("fact", True), ("note", False), ("message", False), ("message", True)]
    }
    assert {own.id, shared.id} < {copy.id for copy in kept(answer)}
    obey(project, answer)
    assert not stored(project) and len(project.memories().memories) == 1


@pytest.mark.parametrize("key", ["", "Deal"])
@pytest.mark.parametrize("named", ["project", "global"])
def test_a_promoted_memory_and_its_copy_name_each_other(named, key, project):
    own = project.remember("fact", "Okapi", key=key).memory
    copy = project.promote_memory(own.id).memory
    answer = project.forget(own.id if named == "project" else copy.version)
    assert [one.scope for one in kept(answer)] == [{"project": "global", "global": "project"}[named]]
    assert bool(project.memories().memories) == (named == "global") and stored(project)
    obey(project, answer)
    assert not stored(project)


def test_a_global_memory_leaves_the_pages_that_an_editor_was_given(project):
    id = project.remember("fact", SAID, scope="global").memory.id
    (pages := project.workspace.data_dir / "pages").mkdir()
    (pages / "fact.md").write_text(SAID)
    project.forget(id)
    assert not stored(project)


def test_a_global_memory_takes_the_proposal_that_it_began_as(project):
    project.remember("fact", SAID, scope="global", actor=AGENT)
    accepted = project.accept(project.review().proposals[0].id).memory
    assert not kept(project.forget(accepted.id)) and not stored(project)


@pytest.mark.parametrize("by_text", [False, True])
def test_an_original_in_another_project_is_named(by_text, project, cli, tmp_path):
    (tmp_path / "an annex").mkdir()
    Repo(tmp_path / "an annex").git("init", "-q")
    annex = Project(tmp_path / "an annex")
    copy = annex.promote_memory(annex.remember("fact", SAID).memory.id).memory
    (original,) = kept(project.forget(text="okapi") if by_text else project.forget(copy.id))
    assert stored(project)
    cli(*shlex.split(original.command)[1:], "--yes", input="okapi")
    assert not stored(project)


@pytest.mark.slow
def test_the_command_names_copies_before_and_after(project, repo, cli):
    talk = Talk(repo.root).user(SAID)
    copy = fork(talk, "fork")
    memory = project.remember("fact", SAID).memory.id[:8]
    named = [f"locator forget {memory}", f"session {copy.id[:8]} repeats 1 turn", os.fspath(copy.file)]
    question, trial = cli("forget", talk.id, code=2).stderr, cli("forget", talk.id, "--dry-run").stdout
    assert all(name in question and name in trial for name in named)
    copies = json.loads(cli("forget", talk.id, "--yes", "--json").stdout)["copies"]
    assert [one["command"] for one in copies] == ["", named[0]]
