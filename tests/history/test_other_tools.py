"""What git-ai, Entire, Agent Trace and trailers have left in a repository."""

import json

import pytest

from tests.support.repo import Repo

CODE = "".join(f"GENERATED_VALUE_{n} = {n}\n" for n in range(1, 7))


def add_note(repo, sha, attributions, about):
    repo.git("notes", "--ref=ai", "add", "-m", f"{attributions}\n---\n{json.dumps(about)}", sha)


def sessions(project, target):
    return [session.id for session in project.why(target).commits[0].sessions]


def test_git_ai_gives_each_line_its_conversation(repo, agent, commit, project):
    held = agent().asked("Generate the table of values")
    sha = commit("Values", {"my values.py": CODE})
    records = {"s_1": {"agent_id": {"tool": "claude", "id": held.id}}, "s_2": {"agent_id": {"id": "absent"}}}
    lines = '"my values.py"\n  s_1::t_1 1,3-4\n  s_2::t_2 5\n  h_1 2\n  s_9::t_9 6'
    add_note(repo, sha, lines, {"sessions": records, "humans": {"h_1": {}}})
    assert [sessions(project, f"my values.py:{n}") for n in (1, 2, 4, 5, 6)] == [
        [held.id],
        [],
        [held.id],
        [],
        [],
    ]
    (session,) = project.why("my values.py:1").commits[0].sessions
    assert "git-ai note" in session.evidence
    assert session.turns[0].text == "Generate the table of values"
    assert [pointer.id for pointer in project.why("my values.py:5").commits[0].pointers] == ["absent"]
    assert project.why("my values.py:1").commits[0].pointers == ()


def test_an_early_git_ai_note_holds_the_words(repo, commit, project):
    sha = commit("Values", {"values.py": CODE})
    said = [
        {"type": "user", "text": "Generate the table"},
        {"type": "tool_use"},
        {"type": "assistant", "text": "Done."},
    ]
    record = {"agent_id": {"tool": "cursor", "id": "c-1"}, "messages": said}
    add_note(repo, sha, "values.py\n  abc1234 1-6", {"prompts": {"abc1234": record}})
    (session,) = project.why("values.py:2").commits[0].sessions
    assert (session.agent, [turn.text for turn in session.turns]) == (
        "cursor",
        ["Generate the table", "Done."],
    )


@pytest.mark.parametrize(
    "note", ["no divider", "a.py\n  k 1-\n---\n[1]", 'a.py\n  k 9-1\n---\n{"prompts": {"k": 3}}']
)
def test_a_broken_note_is_passed_over(repo, commit, project, note):
    repo.git("notes", "--ref=ai", "add", "-m", note, sha := commit("Values", {"a.py": CODE}))
    (story,) = project.why("a.py:1").commits
    assert (story.sha, story.sessions, story.pointers) == (sha, (), ())


@pytest.fixture
def checkpoint(repo, agent, commit, tmp_path):
    """A teammate's commit, with a function that puts its checkpoint under a ref."""
    theirs = Repo.create(tmp_path / "theirs")
    teammate = agent(theirs).asked("Generate the table of values").writes("values.py", CODE)

    def place(id, ref, folder):
        commit(f"Values\n\nEntire-Checkpoint: {id}", {"values.py": CODE})
        (theirs.root / "values.py").unlink()
        session = {"metadata": f"/{folder}0/metadata.json", "transcript": f"/{folder}0/full.jsonl"}
        first, *rest = teammate.file.read_text().splitlines(keepends=True)
        files = {
            "metadata.json": json.dumps({"sessions": [session, {"metadata": "/nowhere"}]}),
            "0/metadata.json": json.dumps({"session_id": f"2025-03-03-{teammate.id}"}),
            "0/full.jsonl": first,
            "0/full.jsonl.001": "".join(rest),
        }
        theirs.commit("Checkpoint", {folder + name: text for name, text in files.items()})
        if ref:
            repo.git("fetch", "-q", theirs.root, f"main:{ref}")
        return teammate

    return place


@pytest.mark.parametrize(
    "layout",
    [
        ("a1b2c3d4e5f6", "refs/heads/entire/checkpoints/v1", "a1/b2c3d4e5f6/"),
        ("a1b2c3d4e5f6", "refs/remotes/origin/entire/checkpoints/v1", "a1/b2c3d4e5f6/"),
        ("01JABCDEFGHJKMNPQRSTVWXYZ0", "refs/entire/checkpoints/Z0/01JABCDEFGHJKMNPQRSTVWXYZ0", ""),
    ],
)
def test_an_entire_checkpoint_brings_its_transcript(checkpoint, project, layout):
    teammate = checkpoint(*layout)
    (session,) = project.why("values.py:2").commits[0].sessions
    assert (session.id, session.evidence) == (
        teammate.id,
        "is named by the commit's Entire checkpoint and wrote this line",
    )
    assert project.get(session.turns[0].id).text == "Generate the table of values"
    assert project.index(vectors=False)["history"].commits == 1
    project.forget([teammate.id])
    assert sessions(project, "values.py:2") == []


def test_adopting_can_be_turned_off(checkpoint, project, monkeypatch):
    monkeypatch.setenv("LOCATOR_HISTORY_ADOPT_TRANSCRIPTS", "false")
    teammate = checkpoint("a1b2c3d4e5f6", "refs/heads/entire/checkpoints/v1", "a1/b2c3d4e5f6/")
    (story,) = project.why("HEAD").commits
    assert (story.sessions, [pointer.id for pointer in story.pointers]) == ((), [teammate.id])


def test_a_missing_checkpoint_names_the_fetch(checkpoint, cli):
    checkpoint("a1b2c3d4e5f6", "", "")
    assert "git fetch origin 'refs/entire/*:refs/entire/*'" in " ".join(cli("why", "HEAD").stdout.split())


def test_a_trailer_names_a_conversation_that_we_hold(agent, commit, project):
    held = agent().asked("Generate the table of values")
    commit(
        f"Values\n\nAgent-Logs-Url: https://example.com/sessions/{held.id}\n\nMore words", {"values.py": CODE}
    )
    (story,) = project.why("HEAD").commits
    assert (story.sessions[0].evidence, story.pointers) == (
        "is named by the commit's Agent-Logs-Url trailer",
        (),
    )


def test_the_reference_hooks_records_precede_their_commit(repo, agent, commit, clock, project):
    parent = commit("Start", {"values.py": "FIRST_VALUE = 0\n"})
    held = agent().asked("Generate the table of values")
    conversation = {
        "url": "file:///t.jsonl",
        "contributor": {"type": "ai"},
        "ranges": [{"start_line": 2, "end_line": 3}],
    }
    record = {
        "version": "1.0",
        "timestamp": clock.tick(),
        "vcs": {"type": "git", "revision": parent},
        "files": [{"path": "values.py", "conversations": [conversation]}],
        "metadata": {"conversation_id": held.id},
    }
    commit(
        "Values",
        {"values.py": "FIRST_VALUE = 0\n" + CODE, ".agent-trace/traces.jsonl": f"{{\n{json.dumps(record)}\n"},
    )
    assert [sessions(project, f"values.py:{n}") for n in (1, 2, 4)] == [[], [held.id], []]


def test_exported_agent_trace_is_read_back(repo, agent, commit, cli, project):
    commit("Start")
    one = agent().asked("Generate the table of values").writes("values.py", CODE)
    sha = one.commits("Values")
    exported = cli("why", "HEAD~1..HEAD", "--format", "agent-trace").stdout
    record = json.loads(exported)
    assert (record["version"], record["vcs"]["revision"], record["files"][0]["path"]) == (
        "0.1.0",
        sha,
        "values.py",
    )
    assert record["files"][0]["conversations"][0]["ranges"] == [{"start_line": 1, "end_line": 6}]
    assert "Generate" not in exported
    repo.write(".agent-trace/traces.jsonl", exported)
    assert "Agent Trace record" in project.why("values.py:3").commits[0].sessions[0].evidence
    assert cli("why", "HEAD~1", "--format", "agent-trace", code=1).stdout == ""
