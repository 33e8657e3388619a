"""The ways in which agents edit, and in which they keep their records."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from locator.sessions.readers import UNKNOWN, UNREADABLE, Source, detect, read, recorded_cwd
from tests.support.reading import (
    blocks,
    claude_line,
    jsonl,
    read_path,
    read_records,
    rollout,
    said_by,
    turns,
    typed,
)
from tests.support.samples import FIXTURES, RECORDED_ROOT

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PATCH = "*** Begin Patch\n*** Add File: a.py\n+print('a')\n*** End Patch"


def script(code, call_id="c"):
    return {"type": "custom_tool_call", "name": "exec", "call_id": call_id, "input": code}


def applied(path):
    changes = {path: {"type": "add", "content": "x\n"}}
    return {"type": "patch_apply_end", "call_id": f"exec-{path}", "success": True, "changes": changes}


def shown(*readings):
    return [(block.kind, block.path, block.text) for block in blocks(*readings)]


@pytest.mark.parametrize("literal", [json.dumps(PATCH), f"`{PATCH}`", repr(PATCH)])
def test_a_patch_that_a_codex_script_spells_out(literal):
    reading = read_records(*rollout(script(f"const patch = {literal};\nawait tools.apply_patch(patch);")))
    assert shown(reading) == [("edit", "a.py", "print('a')\n")]


def test_patches_that_a_script_computes_join_its_turn_whenever_they_are_read(tmp_path):
    records = rollout(script("for (const name of names) await tools.apply_patch(make(name));"), applied("a"))
    source = Source("codex", tmp_path / "rollout.jsonl")
    source.path.write_bytes(jsonl(*records))
    first = read(source)
    source.path.write_bytes(jsonl(*records, *rollout(applied("b"))[1:]))
    assert list(turns(later := read(source, first.cursor))) == ["c"]
    assert shown(later) == [("edit", "a", "x\n"), ("edit", "b", "x\n")]


def test_a_command_in_a_codex_script_and_its_output():
    printed = [
        "Script completed\nOutput:\n",
        json.dumps({"exit_code": 0, "output": "[main a066885] Retry\n"}),
    ]
    output = {
        "type": "custom_tool_call_output",
        "call_id": "c",
        "output": [{"text": text} for text in printed],
    }
    call = script("text(await tools.exec_command({cmd: 'git commit -m \"Retry\"', yield_time_ms: 10}));")
    command, result = blocks(read_records(*rollout(call, output)))
    assert (command.shell, command.text) == (True, 'git commit -m "Retry"')
    assert (result.ok, result.text) == (True, "[main a066885] Retry\n")


def test_a_compressed_rollout_has_the_same_turns(tmp_path):
    plain = next(FIXTURES.glob("codex/**/*e51f*.jsonl"))
    packed = tmp_path / "rollout.jsonl.zst"
    packed.write_bytes(zstd.compress(plain.read_bytes()))
    assert turns(*read_path(packed)) == turns(*read_path(plain)) != {}
    assert recorded_cwd(Source("codex", packed)) == RECORDED_ROOT
    packed.write_bytes(packed.read_bytes()[:-20])
    assert read(Source("codex", packed)).skipped == {UNREADABLE: 1}


@pytest.fixture
def opencode_2(tmp_path):
    with closing(sqlite3.connect(tmp_path / "opencode.db", isolation_level=None)) as database:
        database.executescript((FIXTURES / "opencode-2/opencode.sql").read_text())
        yield database, Source("opencode", tmp_path / "opencode.db")


def test_opencode_2_with_a_fork_and_a_subagent(opencode_2):
    database, source = opencode_2
    assert list(detect(source.path)) == [source]
    reading = read(source)
    original, fork = reading.transcripts
    assert (fork.forked_from, reading.skipped) == (original.session, {})
    assert typed(reading) == ["Please spread the retries", "Now ask a helper"]
    edits = [
        (b.path, bool(turn.subagent))
        for turn in turns(reading).values()
        for b in turn.blocks
        if b.kind == "edit"
    ]
    assert edits == [("client.py", False), ("NOTES.md", True)]
    assert [block.text for block in blocks(reading) if block.shell] == ["git commit -am 'Jitter the timeout'"]
    assert {} != turns(*read_path(FIXTURES / "opencode-2/export.json")).keys() <= turns(reading).keys()

    assert read(source, reading.cursor).transcripts == ()
    database.execute(
        "UPDATE session_message SET data = replace(data, 'wrote them', 'is done'),"
        " time_updated = 2000000000000 WHERE data LIKE '%wrote them%'"
    )
    assert shown(later := read(source, reading.cursor)) == [("text", "", "The helper is done.")]
    assert turns(later).keys() <= turns(reading).keys()


def test_what_opencode_2_copied_from_the_old_tables_is_read_once(opencode_2):
    database, source = opencode_2
    database.executescript("""
        CREATE TABLE session AS SELECT * FROM session_v2 LIMIT 1;
        CREATE TABLE message AS SELECT id, session_id, time_created, json_set(data, '$.role', 'user') AS data
            FROM session_message LIMIT 1;
        CREATE TABLE part AS SELECT id, id AS message_id, session_id, time_created AS time_updated,
            json_set(data, '$.type', 'text') AS data FROM message;
        CREATE TABLE session_entry_v3 AS SELECT session_id, data FROM message""")
    reading = read(source)
    assert typed(reading) == ["Please spread the retries", "Now ask a helper"]
    assert reading.unknown_types == {"table session_entry_v3"}


def answer(text):
    return [{"functionResponse": {"response": {"output": text}}}]


def test_every_way_in_which_gemini_updates_its_log(tmp_path):
    calls = [{"id": name, "name": "glob", "status": "executing"} for name in "ab"]
    asked, replied = (
        {"id": "u", "type": "user", "content": "Add retries"},
        {"id": "g", "type": "gemini", "toolCalls": calls},
    )
    updates = [
        {"$set": {"messages": [asked]}},
        replied,
        {"$patch": {"id": "g", "content": [{"text": "Hm", "thought": True}, {"text": "Looking."}]}},
        {"$patch": {"updates": [{"id": "g", "toolCalls": [{"id": "a", "result": answer("a.py")}]}]}},
        {
            "$patch": {
                "updates": [
                    {"id": "g", "toolCalls": [{"id": name, "result": answer("b.py")} for name in "ab"]}
                ]
            }
        },
        {"$set": {"messages": [{**asked, "content": "A summary"}, replied]}},
        {"$patch": {"removeIds": ["u"], "orderIds": ["g"]}},
        {"$rewindTo": "g"},
    ]
    source, readings = Source("gemini", tmp_path / "session.jsonl"), []
    for count in range(len(updates) + 1):
        source.path.write_bytes(jsonl({"sessionId": "s", "projectHash": "h"}, *updates[:count]))
        readings.append(read(source, readings[-1].cursor if readings else ""))
    assert [text for *_, text in shown(*readings) if text] == ["Add retries", "Looking.", "a.py", "b.py"]
    assert shown(whole := read(source)) == shown(*readings) and not whole.skipped


@pytest.mark.parametrize(
    ("record", "not_as"),
    [
        ({"type": "user", "uuid": "u", "sessionId": "s", "message": {"parts": [{"text": "Hi"}]}}, "claude"),
        ({"sessionId": "s", "version": 1, "messages": [{"role": "user", "content": "Hi"}]}, "gemini"),
    ],
)
def test_a_lookalike_is_not_taken_for_another_agents(tmp_path, record, not_as):
    (tmp_path / "file").write_bytes(jsonl(record))
    (source,) = detect(tmp_path / "file")
    assert source.format != not_as
    assert source.format == UNKNOWN or typed(read(source)) == ["Hi"] or read(source).skipped


@pytest.mark.parametrize(
    "records",
    [
        [claude_line("user", "u", "Hi"), {"type": "pr-link"}, {"type": "novel"}],
        [*rollout(said_by("user", "Hi")), {"type": "world_state"}, {"type": "novel"}],
        rollout(said_by("user", "Hi"), {"type": "web_search_call"}, {"type": "novel"}),
        [{"type": "session", "cwd": "/"}, {"type": "label"}, {"type": "novel"}],
        [{"sessionId": "s", "projectHash": "h"}, {"type": "info"}, {"type": "novel"}],
        [{"role": "user", "message": {"content": "Hi"}}, {"type": "turn_ended"}, {"type": "novel"}],
        [{"info": {"id": "s"}, "messages": [{"type": "idle"}, {"type": "novel"}]}],
    ],
)
def test_unknown_types_are_counted_and_bookkeeping_is_not(records):
    reading = read_records(*records)
    assert (reading.skipped, reading.unknown_types) == ({"unknown record": 1}, {"novel"})


def test_what_a_script_of_pi_did():
    calls = [
        {"name": "write", "arguments": {"path": "a.py", "content": "x"}, "status": "ok"},
        {"name": "bash", "arguments": {"command": "git commit"}, "status": "error"},
        {"name": "write", "argumentsBytes": 9000, "status": "ok"},
    ]
    result = {"role": "toolResult", "toolCallId": "1", "content": "", "nestedCalls": {"calls": calls}}
    reading = read_records({"type": "message", "id": "m", "parentId": None, "message": result})
    assert shown(reading) == [("edit", "a.py", "x"), ("call", "", "git commit"), ("result", "", "")]


def test_an_opencode_session_that_was_moved_began_where_it_was(opencode_2):
    database, source = opencode_2
    move = json.dumps({"previous": {"location": {"directory": "/home/dev"}}})
    database.execute("UPDATE session_message SET type = 'location-switched', data = ? WHERE seq = 30", [move])
    fork = read(source).transcripts[1]
    assert (fork.cwd, fork.turns[0].cwd, fork.turns[-1].cwd) == ("/home/dev", "/home/dev", RECORDED_ROOT)
