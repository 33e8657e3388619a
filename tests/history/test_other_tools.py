"""What git-ai, Entire, Agent Trace and trailers have left in a repository."""

import json

import pytest

from locator import Project
from tests.support.repo import Repo
from tests.support.talk import files_holding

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
        {"type": "assistant", "text": "A loop fills the table of values."},
    ]
    record = {"agent_id": {"tool": "cursor", "id": "c-1"}, "messages": said}
    add_note(repo, sha, "values.py\n  abc1234 1-6", {"prompts": {"abc1234": record}})
    (session,) = project.why("values.py:2").commits[0].sessions
    assert (session.agent, [turn.text for turn in session.turns]) == (
        "cursor",
        ["Generate the table", "A loop fills the table of values."],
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


@pytest.mark.parametrize("by_the_user", [False, True])
def test_only_the_users_own_checkpoint_is_pushed(checkpoint, repo, tmp_path, by_the_user):
    repo.git("config", "user.name", "Ann"), repo.git("config", "user.email", "ann@shop.example")
    checkpoint("a1b2c3d4e5f6", "refs/heads/entire/checkpoints/v1", "a1/b2c3d4e5f6/")
    author = "Ann <ann@shop.example>" if by_the_user else "Bo <bo@shop.example>"
    repo.git("commit", "--amend", "--no-edit", "--author", author)
    project = Project(repo.root)
    assert sessions(project, "values.py:2")
    (drive := tmp_path / "drive").mkdir()
    project.sync(drive, conversations="all", approve=lambda outgoing: True)
    assert bool(files_holding("Generate the table", drive)) == by_the_user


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


def trace(repo, session, revision, time, path="values.py", lines=(1, 6)):
    ranges = [{"start_line": lines[0], "end_line": lines[1]}]
    conversation = {
        "url": f"file://C:\\logs\\{session}.jsonl",
        "contributor": {"type": "ai"},
        "ranges": ranges,
    }
    files = [{"path": path, "conversations": [conversation]}]
    record = {"version": "0.1.0", "timestamp": time, "vcs": {"revision": revision}, "files": files}
    repo.write(".agent-trace/traces.jsonl", json.dumps(record) + "\r\n")


@pytest.mark.parametrize("path", ["lib/values.py", "lib\\values.py", "C:\\work\\shop\\lib\\values.py"])
def test_a_record_of_an_edit_belongs_to_the_commit_that_took_it(repo, agent, commit, clock, project, path):
    held, head = agent().asked("Generate the table of values"), commit("Start", {"lib/values.py": "X = 0\n"})
    edited = clock.tick(600)
    other = commit("Something else", {"notes.md": "Later\n"})
    taking = commit("Values", {"lib/values.py": CODE})
    later = commit("By hand", {"lib/values.py": CODE.replace("= 1", "= 7")})
    trace(repo, held.id, head, edited, path)
    assert [sessions(project, sha) for sha in (head, other, taking, later)] == [[], [], [held.id], []]


def test_a_record_that_is_made_long_after_its_commit_is_that_commits(repo, agent, commit, clock, project):
    held, sha = agent().asked("Generate the table of values"), commit("Values", {"values.py": CODE})
    later = commit("By hand", {"values.py": CODE + "MORE = 1\n"})
    trace(repo, held.id, sha, clock.tick(86_400))
    assert (sessions(project, sha), sessions(project, later)) == ([held.id], [])


@pytest.mark.parametrize(
    ("kinds", "typed"),
    [
        ("user tool_use tool_use user user assistant user", [0, 6]),
        ("user tool_use assistant tool_use user assistant tool_use assistant", [0, 4]),
    ],
)
def test_tool_output_in_a_git_ai_note_is_not_the_users(repo, commit, project, kinds, typed):
    sha = commit("Values", {"lib/values.py": CODE})
    said = [{"type": kind, "text": f"Message {n}"} for n, kind in enumerate(kinds.split())]
    record = {"agent_id": {"tool": "claude", "id": "c-1"}, "messages": said}
    add_note(repo, sha, "lib\\values.py\n  abc1234 1-6", {"prompts": {"abc1234": record}})
    assert sessions(project, "lib/values.py:2") == ["c-1"]
    turns = project.session("c-1").turns
    assert [turn.blocks[0].text for turn in turns if turn.role == "user"] == [f"Message {n}" for n in typed]


@pytest.mark.parametrize("prefix", ["", "     1\t"])
def test_a_commit_whose_output_arrives_later(agent, commit, clock, project, prefix):
    maker, onlooker = agent().asked("Commit it"), agent().asked("Look at the log")
    maker.calls("Bash", {"command": "git commit -F message.txt"}, "Command running in background with ID: b1")
    clock.tick(900)
    sha = commit("Values", {"values.py": CODE})
    for one in (maker, onlooker):
        one.calls("TaskOutput", {"task_id": "b1"}, f"{prefix}[main {sha[:7]}] Values")
    (session,) = project.why(sha).commits[0].sessions
    assert (session.id, session.evidence) == (maker.id, "made this commit")


def test_a_script_writes_as_a_command_does(repo, agent, commit, project):
    one = agent().asked("Generate the table of values")
    for path, text in (("values.py", CODE), (".env", "COLOUR=zebra")):
        one.calls("execute_code", {"code": f'write_file("{path}", """\n{text}""")'})
    commit("Values", {"values.py": CODE})
    assert sessions(project, "values.py:2") == [one.id]
    assert "zebra" not in repr(project.session(one.id))


def test_a_squashed_commit_that_only_deletes(repo, agent, commit, clock, project):
    start, subject = commit("Start", {"values.py": CODE}), "Remove the table of values"
    (repo.root / "values.py").unlink()
    (one := agent().asked("Remove it")).commits(subject)
    repo.git("reset", "--soft", start)
    clock.tick(900)
    assert sessions(project, commit(f"{subject} (#7)")) == [one.id]


@pytest.mark.parametrize(("wait", "is_linked"), [(600, True), (86_400, False)])
def test_a_small_part_of_a_commit_counts_if_it_was_just_written(
    agent, commit, clock, project, wait, is_linked
):
    one = agent().asked("Generate the table of values").writes("values.py", CODE)
    clock.tick(wait)
    sha = commit("Values", {"more.py": "".join(f"TYPED_BY_HAND_{n} = {n}\n" for n in range(100))})
    assert sessions(project, sha) == [one.id] * is_linked
