"""Copilot, Cline, Roo Code, Qwen Code, Droid, Aider and SpecStory: from their samples to an answer."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from locator import Project
from locator.sessions.readers import AGENTS, detect, discover, read, read_bytes
from tests.sessions.test_readers import ODD_VALUES, SUBAGENT, TASK, assert_well_formed, places_in
from tests.support import shop
from tests.support.reading import blocks, jsonl, read_project, read_records, turns, typed
from tests.support.samples import FIXTURES, MORE, MORE_MADE_UP, install_sample

ALL = (*MORE, *MORE_MADE_UP)
WHY = "Why full jitter?"
ALSO_TYPED = {"copilot": [SUBAGENT], "cline": [SUBAGENT], "qwen": [SUBAGENT], "aider": [WHY], "roo": [WHY]}


def edits(*readings):
    return [(b.path, b.old_text, b.text, b.ok) for b in blocks(*readings) if b.kind == "edit"]


@pytest.mark.parametrize("sample", ALL)
def test_the_task_is_read_and_recalled(sample, repo, home):
    agent = sample.removesuffix("-extension")
    install_sample(sample, home, repo.root)
    readings = read_project(repo.root)
    assert not any(reading.skipped for reading in readings)
    assert sorted(typed(*readings)) == sorted([TASK, *ALSO_TYPED.get(sample, [])])
    assert "locator-note" not in repr(readings) and "[prompt removed]" not in repr(readings)
    assert {os.path.basename(path): (old, new) for path, old, new, _ in edits(*readings)} == {
        "client.py": (shop.BEFORE, shop.CLIENT),
        "test_client.py": ("", shop.TEST),
    }

    hit = Project(repo.root).recall("inventory API drops requests").results[0]
    assert (hit.agent, hit.role, hit.text) == (agent, "user", TASK)


@pytest.mark.parametrize("sample", ALL)
def test_a_sample_is_told_by_content_and_read_once(sample, home, tmp_path):
    (tmp_path / "shop").mkdir()
    for path in install_sample(sample, home, tmp_path / "shop"):
        (source,) = detect(path.replace(tmp_path / "copy.txt"))
        assert source.format == sample.removesuffix("-extension")
        first = read(source)
        assert first.transcripts and "jitter" not in first.cursor
        assert read(source, first.cursor).transcripts == ()


@pytest.mark.parametrize("sample", ALL)
def test_importing_an_agents_folder_reports_none_of_its_side_files(sample, repo):
    report = Project(repo.root).import_sessions(FIXTURES / sample)
    assert report.turns and [path for path in report.not_understood if "hooks" not in path] == []


@pytest.mark.parametrize("sample", ["copilot", "cline", "qwen"])
def test_a_subagent_belongs_to_its_top_conversation(sample, home, repo):
    install_sample(sample, home, repo.root)
    found = [(t.session, turn) for r in read_project(repo.root) for t in r.transcripts for turn in t.turns]
    (session,) = {session for session, turn in found if turn.subagent}
    assert SUBAGENT in [turn.blocks[0].text for other, turn in found if other == session]


@pytest.mark.parametrize("sample", ["copilot", "copilot-vscode", "cline", "cline-extension", "roo", "droid"])
def test_another_projects_sessions_stay_out(sample, home, repo):
    install_sample(sample, home, repo.root.with_name(f"{repo.root.name}-old"))
    assert Project(repo.root).sessions().sessions == []


def test_no_reader_is_loaded_for_an_agent_that_never_ran(repo, home):
    (home / ".codex" / "sessions").mkdir(parents=True)
    script = "import sys, pathlib, locator.sessions.readers as r; "
    script += "list(r.discover([pathlib.Path()], r.AGENTS)); "
    script += "print(*(name.rpartition('.')[2] for name in sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, text=True).split()
    assert "codex" in loaded and not {name.replace("-", "_") for name in ALL}.intersection(loaded)


@pytest.mark.parametrize(
    ("sample", "variable", "place"),
    [
        ("copilot", "COPILOT_HOME", ".copilot"),
        ("cline", "CLINE_DIR", ".cline"),
        ("cline", "CLINE_DATA_DIR", ".cline/data"),
        ("qwen", "QWEN_HOME", ".qwen"),
        ("qwen", "QWEN_RUNTIME_DIR", ".qwen"),
        ("droid", "FACTORY_HOME_OVERRIDE", ""),
    ],
)
def test_an_agents_variable_moves_its_place(sample, variable, place, tmp_path, repo, monkeypatch):
    install_sample(sample, tmp_path / "elsewhere", repo.root)
    assert not list(discover([repo.root], AGENTS))
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere" / place))
    assert TASK in typed(*read_project(repo.root))


def event(kind, **data):
    return {"type": kind, "data": data}


def copilot_call(id, tool, output, **arguments):
    return (
        event("tool.execution_start", toolCallId=id, toolName=tool, arguments=arguments),
        event("tool.execution_complete", toolCallId=id, success=True, result={"content": output}),
    )


def test_copilot_has_the_users_answers_and_refusals_but_no_nudges():
    reading = read_records(
        event("session.start", sessionId="s"),
        event("user.message", content="Go on.", isAutopilotContinuation=True),
        event("user.message", content="A skill's body", source="skill-pdf"),
        *copilot_call("a", "ask_user", "User selected: Postgres", question="Which database?"),
        *copilot_call("b", "view", "User selected: nothing", path="log.txt"),
        event(
            "permission.completed",
            result={"kind": "denied-interactively-by-user", "feedback": "Not on main."},
        ),
        event("brand.new"),
    )
    assert typed(reading) == ["Postgres", "Not on main."]
    assert reading.skipped == {"unknown record": 1}


def test_copilots_late_output_belongs_to_its_command():
    reading = read_records(
        event("session.start", sessionId="s"),
        *copilot_call(
            "a", "bash", "<command with shellId: 4 is still running>", command="git commit -m Slow"
        ),
        *copilot_call("b", "read_bash", "[main a066885] Slow", shellId="4"),
    )
    assert [b.call_id for b in blocks(reading) if "a066885" in b.text] == ["a"]


def test_qwen_has_answers_and_interruptions_but_no_wake_ups():
    def line(id, kind, part, **more):
        return {"uuid": id, "sessionId": "s", "type": kind, "message": {"parts": [part]}, **more}

    chosen = {"resultDisplay": {"answers": [{"question": "Which database?", "answer": "Postgres"}]}}
    reading = read_records(
        line("1", "user", {"text": "[While you worked] Use uv."}, subtype="mid_turn_user_message")
        | {"systemPayload": {"displayText": "Use uv."}},
        line("2", "user", {"text": "Check the build."}, subtype="cron", provenance="system"),
        line("3", "tool_result", {"functionResponse": {"id": "a", "response": {}}}, toolCallResult=chosen),
        line("4", "brand_new", {}),
    )
    assert typed(reading) == ["Use uv.", "Postgres"]
    assert reading.skipped == {"unknown record": 1}


def test_droid_has_answers_but_no_attached_files():
    def line(role, *parts):
        return {"type": "message", "message": {"role": role, "content": list(parts)}}

    answer = "1. [question] Which database?\n[answer] Postgres\n"
    reading = read_records(
        {"type": "session_start", "id": "s"},
        line("user", {"text": "Look at @a.py"}, {"text": "Contents of /x/a.py (lines 1-1 of 1):\npass"}),
        line("assistant", {"type": "tool_use", "id": "a", "name": "AskUser", "input": {}}),
        line("user", *({"type": "tool_result", "tool_use_id": id, "content": answer} for id in "ab")),
        {"type": "brand_new"},
    )
    assert typed(reading) == ["Look at @a.py", "Postgres"]
    assert reading.skipped == {"unknown record": 1}


def test_cline_has_answers_but_no_reminders():
    messages = [
        {"role": "user", "content": '<user_input mode="act">Add a table.</user_input>'},
        {"role": "user", "content": "[SYSTEM] This run is not complete."},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "a", "name": "ask_question", "input": {}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "Postgres"}]},
    ]
    assert typed(read_records({"agent": "lead", "sessionId": "s", "messages": messages})) == [
        "Add a table.",
        "Postgres",
    ]


def test_in_a_task_only_the_users_own_tags_count_and_a_refused_edit_fails():
    def said(role, *texts):
        return {"role": role, "content": [{"type": "text", "text": text} for text in texts]}

    refusal = (
        "The user denied this operation and provided the following feedback:\n<feedback>\nNo.\n</feedback>"
    )
    reading = read_records(
        [
            said("user", "<task>\nGo.\n</task>", "<environment_details>Open tabs</environment_details>"),
            said("assistant", "<read_file><path>quiz.xml</path></read_file>"),
            said("user", "[read_file for 'quiz.xml'] Result:", "<answer>42</answer>"),
            said("assistant", "<read_file><path>build.xml</path></read_file>"),
            said("user", "[read_file for 'build.xml'] Result:", "<task>compile</task>"),
            said("assistant", "<ask_followup_question><question>Which?</question></ask_followup_question>"),
            said("user", "[ask_followup_question for 'Which?'] Result:\n<answer>\nPostgres\n</answer>"),
            said("user", "[ERROR] You did not use a tool in your previous response!"),
            said("assistant", "<write_to_file><path>a.py</path><content>pass</content></write_to_file>"),
            said("user", "[write_to_file for 'a.py'] Result:", refusal),
        ]
    )
    assert typed(reading) == ["Go.", "Postgres", "No."]
    assert [b.ok for b in blocks(reading) if b.kind == "result"] == [True, True, True, False]


def test_a_request_in_vs_code_is_read_before_it_has_finished():
    (log,) = FIXTURES.glob("copilot-vscode/**/*.jsonl")
    records = [json.loads(line) for line in log.read_text().splitlines()][:4]
    questions = {
        "questions": [{"id": "q", "message": "Which?"}],
        "data": {"q": {"selectedValue": "Postgres"}},
    }
    records[3]["v"].append({"kind": "questionCarousel", **questions})
    reading = read_records(*records, {"kind": 9})
    assert typed(reading) == [TASK, "Postgres"] and reading.skipped == {"unknown record": 1}
    assert [new for _, _, new, _ in edits(reading)] == [shop.CLIENT, shop.TEST]
    assert any(b.text.startswith("[main a066885]") and b.ok for b in blocks(reading))
    assert not any("```" in b.text for b in blocks(reading))


def aider(*lines):
    marked = (f"{line}  " if line.startswith(("#### ", "> ")) else line for line in lines)
    return "\n".join(["", "# aider chat started at 2026-12-25 09:34:00", "", *marked, ""])


@pytest.mark.parametrize("saved", [str, lambda s: s.replace("\n", "\r\n"), lambda s: s.replace("  \n", "\n")])
@pytest.mark.parametrize(
    ("reply", "old"),
    [
        ("a.py\n```python\nnew\n```", ""),
        ("```diff\n--- a.py\n+++ a.py\n@@ ... @@\n-old\n+new\n```", "old\n"),
        ("```python\na.py\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n```", "old\n"),
    ],
)
def test_aiders_edits_are_read_in_each_format(reply, old, saved):
    report = ("> Commit 1111111 The user's own", "> Applied edit to a.py", "> Commit 2222222 Renew")
    text = aider("#### /add a.py", "", "#### Renew it,", "#### please.", "", "Done.", "", reply, "", *report)
    reading = read_bytes(saved(text).encode())
    assert typed(reading) == ["Renew it,\nplease."]
    assert edits(reading) == [("a.py", old, "new\n", True)]
    assert [b.text for b in blocks(reading) if b.origin != "user" and b.kind in ("text", "result")] == [
        "Done.",
        "[HEAD 2222222] Renew",
    ]


def test_an_architects_plan_is_not_the_users_prompt():
    plan = ("Rename it.", "Then test it.")
    text = aider("#### Go.", "", *plan, "", "> Edit the files? y", "", *(f"#### {line}" for line in plan))
    assert typed(read_bytes(text.encode())) == ["Go."]


WHOLE_FILES = sorted(
    path for name in ALL for path in (FIXTURES / name).rglob("*") if path.suffix in ".md.json"
)
WHOLE_FILES = [path for path in WHOLE_FILES if path.is_file() and turns(read_bytes(path.read_bytes()))]


@settings(deadline=None, max_examples=150, database=None, derandomize=True)
@given(st.sampled_from(WHOLE_FILES), st.randoms(use_true_random=True), st.lists(ODD_VALUES, min_size=1))
def test_no_change_of_shape_crashes_a_reader(path, random, values):
    if path.suffix == ".md":
        lines = path.read_bytes().split(b"\n")
        data = b"\n".join(
            lines[:3] + [line[: random.choice([3, 999, 999])] for line in random.choices(lines, k=60)]
        )
    else:
        document = json.loads(path.read_bytes())
        places = list(places_in(document))
        for holder, key in random.sample(places, len(places) // random.choice([5, 20]) + 1):
            holder[key] = random.choice(values)
        data = jsonl(document)
    assert_well_formed(read_bytes(data))
