"""Each agent's own cases, and its older formats."""

import hashlib
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from locator.sessions.readers import Source, detect, discover, read, read_bytes
from tests.support.reading import blocks, jsonl, read_path, read_project, read_records, turns, typed
from tests.support.samples import FIXTURES, RECORDED_ROOT, install_sample

ROOT = Path(RECORDED_ROOT)


def line(kind, uuid, content, **more):
    return {"type": kind, "uuid": uuid, "sessionId": "s", "message": {"content": content}, **more}


def queue(operation, **more):
    return {"type": "queue-operation", "operation": operation, "sessionId": "s", **more}


def edits(reading):
    return [(b.path, b.old_text, b.text) for b in blocks(reading) if b.kind == "edit"]


PATCH = (
    "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def f():\n keep\n-x\n+y\n@@\n+z\n"
    "*** Add File: c.py\n+c\n*** Delete File: d.py\n*** End Patch\n"
)
PATCHED = [("b.py", "keep\nx\n", "keep\ny\n"), ("b.py", "", "z\n"), ("c.py", "", "c\n"), ("d.py", "", "")]
DIFF = "--- a/a.sql\n+++ b/a.sql\n@@ -1 +1 @@\n--- old\n+new\n--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+b\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        (
            "MultiEdit",
            {"file_path": "a", "edits": [{"old_string": "1", "new_string": n} for n in ("2", "")]},
            [("a", "1", "2"), ("a", "1", "")],
        ),
        ("NotebookEdit", {"notebook_path": "a.ipynb", "new_source": "x"}, [("a.ipynb", "", "x")]),
        ("Write", {"file_path": "empty.py", "content": ""}, [("empty.py", "", "")]),
        ("apply_patch", {"patchText": PATCH}, PATCHED),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}EOF"}, PATCHED),
        ("patch", {"patch": DIFF}, [("a.sql", "-- old\n", "new\n"), ("b.py", "", "b\n")]),
        ("TodoWrite", {"todos": [{"content": "x"}]}, []),
    ],
)
def test_every_kind_of_edit(tool, arguments, expected):
    call = {"type": "tool_use", "id": "1", "name": tool, "input": arguments}
    assert edits(read_records(line("assistant", "a", [call]))) == expected


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<system-reminder>a</system-reminder>\nfix it", ["fix it"]),
        ("fix <locator-context>a <system-reminder>b</system-reminder></locator-context>it", ["fix it"]),
        ("what is <system-reminder>?<system-reminder>a</system-reminder>", ["what is <system-reminder>?"]),
        ("<ide_opened_file>a.py</ide_opened_file>", []),
        ("[Request interrupted by user]", []),
        ("<agent-notification>done</agent-notification>", []),
        ("Implement the following plan:\n\n# Plan", []),
        ("half an emoji \ud83d", ["half an emoji ?"]),
    ],
)
def test_only_typed_words_count_as_the_users(text, kept):
    assert typed(read_records(line("user", "u", text))) == kept


def test_a_message_queued_mid_turn_is_kept_once(tmp_path):
    attachment = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "use jitter"}}
    source, first = Source("claude", tmp_path / "s.jsonl"), line("user", "u", "add retries")
    before = jsonl(first, queue("enqueue", content="taken back"), queue("popAll"))
    before += jsonl(queue("enqueue", content="use jitter"), queue("enqueue", content="then commit"))
    source.path.write_bytes(before)
    cursor = read(source).cursor
    source.path.write_bytes(
        before + jsonl(queue("remove"), queue("dequeue"), line("user", "v", "then commit"))
    )
    later = read(source, cursor)

    assert "jitter" not in cursor
    assert typed(later) == ["use jitter", "then commit"]
    assert typed(later, read_records(first, attachment)) == ["use jitter", "then commit", "add retries"]


def test_the_reason_for_refusing_a_tool_is_the_users():
    refusal = "The user doesn't want to proceed with this tool use. So the user said:\nkeep the cap"
    result = {"type": "tool_result", "tool_use_id": "1", "content": refusal, "is_error": True}
    reading = read_records(line("user", "u", [result]))
    assert (blocks(reading)[0].ok, typed(reading)) == (False, ["keep the cap"])


def test_a_subagent_that_survives_only_in_its_parents_file():
    call = {"type": "tool_use", "id": "1", "name": "Write", "input": {"file_path": "a", "content": "x"}}
    data = {"type": "agent_progress", "agentId": "a1", "message": line("assistant", "own", [call])}
    reading = read_records(line("user", "u", "go"), {"type": "progress", "uuid": "wrapper", "data": data})
    assert (turns(reading)["own"].subagent, edits(reading)) == ("a1", [("a", "", "x")])


def test_broken_half_written_and_unknown_records_are_counted():
    data = (
        jsonl(line("user", "u", "one"), {"what": 1})
        + b"{oops\n\n"
        + jsonl(line("user", "v", "two"))
        + b'{"ty'
    )
    reading = read_bytes(data)
    assert typed(reading) == ["one", "two"]
    assert reading.skipped == {"broken record": 1, "unknown record": 1, "half-written record": 1}


def older_codex():
    (path,) = FIXTURES.glob("codex/**/*e51f*.jsonl")
    return [json.loads(text) for text in path.read_text().splitlines() if "item_completed" not in text]


def test_codex_without_completed_items():
    reading = read_records(*older_codex())
    assert [text[:9] for text in typed(reading)] == ["Add retry"]
    assert [path for path, _, _ in edits(reading)] == ["client.py", "test_client.py"]
    results = [block for block in blocks(reading) if block.kind == "result"]
    assert [block.ok for block in results] == [True] * 4
    assert results[-1].text.startswith("[main 5345dc7]")


def test_an_older_codex_fork_copies_turns_under_the_same_ids():
    original = older_codex()
    header = {"type": "session_meta", "payload": {"id": "fork", "cwd": RECORDED_ROOT}}
    fork = read_records(header, *({**record, "timestamp": "2027-01-01T00:00:00Z"} for record in original))
    assert fork.transcripts[0].session == "fork"
    assert turns(fork).keys() == turns(read_records(*original)).keys()
    assert not turns(read_records(header, *original[1:])).keys() <= turns(fork).keys()


@pytest.mark.parametrize("indent", [None, 2])
def test_older_gemini_documents_are_found_by_the_hash_of_the_path(indent, home):
    (sample,) = FIXTURES.glob("gemini/**/*ef9e1fc2.jsonl")
    header, *records = map(json.loads, sample.read_text().splitlines())
    messages = list({record["id"]: record for record in records if "id" in record}.values())
    chats = home / ".gemini/tmp" / hashlib.sha256(str(ROOT).encode()).hexdigest() / "chats"
    chats.mkdir(parents=True)
    (chats / "session.json").write_text(json.dumps({**header, "messages": messages}, indent=indent))
    recorded = turns(*read_path(sample))
    assert turns(*read_project(ROOT)) == {id: replace(turn, cwd=str(ROOT)) for id, turn in recorded.items()}
    assert [source.format for source in detect(chats)] == ["gemini"]


def test_a_gemini_command_that_exits_with_an_error_has_failed():
    output = {"functionResponse": {"response": {"output": "Output: no\nExit Code: 2\nProcess Group PGID: 7"}}}
    call = {"id": "1", "name": "run_shell_command", "status": "success", "result": [output]}
    result = blocks(read_records({"id": "m", "type": "gemini", "toolCalls": [call]}))[-1]
    assert (result.ok, result.text) == (False, "no\nExit Code: 2\n")


def test_cursors_time_is_read_with_its_zone():
    assert {turn.time for turn in turns(*read_path(FIXTURES / "cursor")).values()} == {1798191240}


def test_opencode_database_export_and_older_files_hold_the_same_turns(home):
    (path,) = install_sample("opencode", home, ROOT)
    export = json.loads((FIXTURES / "opencode/export.json").read_text())
    session = export["info"]
    files = {f"session/project/{session['id']}": session}
    for message in export["messages"]:
        files[f"message/{session['id']}/{message['info']['id']}"] = message["info"]
        files |= {f"part/{message['info']['id']}/{part['id']}": part for part in message["parts"]}
    for name, record in files.items():
        (path.parent / "storage" / name).parent.mkdir(parents=True, exist_ok=True)
        (path.parent / "storage" / f"{name}.json").write_text(json.dumps(record))

    database, storage = discover([ROOT])
    older = read(storage)
    assert turns(older) == turns(*read_path(FIXTURES / "opencode/export.json")) != {}
    assert turns(older).items() <= turns(read(database)).items()
    assert read(storage, older.cursor).transcripts == ()
    assert list(detect(path.parent)) == [database, storage]


def test_opencode_is_read_while_it_writes_and_after_it_has_closed(home):
    (path,) = install_sample("opencode", home, ROOT)
    source = Source("opencode", path)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        first, stamp = read(source), source.stamp()
        database.execute(
            "UPDATE part SET data = replace(data, 'has the question', 'has the answer'), time_updated = 2e12"
            " WHERE id = (SELECT min(id) FROM part WHERE data LIKE '%has the question%')"
        )
        assert source.stamp() != stamp
        second = read(source, first.cursor)
    assert [block.text for block in blocks(second)] == ["The subagent has the answer."]
    assert turns(first, second) == turns(read(source))
    assert [file.name for file in path.parent.iterdir()] == ["opencode.db"]


@pytest.mark.parametrize("agent", ["opencode", "hermes"])
def test_sessions_that_were_not_wanted_are_read_once_they_are(agent, home):
    source = Source(agent, *install_sample(agent, home, ROOT))
    skipped = read(source, wanted=lambda cwd: cwd != RECORDED_ROOT)
    assert skipped.transcripts == ()
    assert turns(read(source, skipped.cursor)) == turns(read(source)) != {}


def test_hermes_keeps_a_short_answer_that_is_given_twice(home):
    source = Source("hermes", *install_sample("hermes", home, ROOT))
    cursor = read(source).cursor
    said = [("assistant", "Push?"), ("user", "yes"), ("assistant", "Tag?"), ("user", "yes")]
    with closing(sqlite3.connect(source.path)) as database, database:
        database.executemany("INSERT INTO messages (session_id, role, content) VALUES ('task', ?, ?)", said)
    assert [(block.origin, block.text) for block in blocks(read(source, cursor))] == said


def test_the_generic_example_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/transcripts.md").read_text(encoding="utf-8")
    reading = read_bytes(re.search(r"```jsonl\n(.*?)```", manual, re.S)[1].encode())
    assert [(t.agent, t.session, t.cwd) for t in reading.transcripts] == [("mine", "s1", RECORDED_ROOT)]
    assert [block.kind for block in blocks(reading)] == ["text", "text", "edit", "call", "result"]
    assert edits(reading) == [("client.py", "sleep(1)", "sleep(backoff(n))")]
    assert not reading.skipped


def test_generic_turns_with_the_same_id_or_words_are_all_kept():
    turn = {"agent": "a", "role": "user", "text": "yes"}
    numbered = [{**turn, "session": session, "id": 1} for session in "xy"]
    assert typed(read_records(*numbered, *[{**turn, "session": "x"}] * 2)) == ["yes"] * 4
