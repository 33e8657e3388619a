"""What the user said is the user's, and nothing else is."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from locator.sessions.readers import Source, read
from tests.support.reading import blocks, claude_line, read_records, rollout, said_by, turns, typed
from tests.support.samples import RECORDED_ROOT, install_sample

QUESTION, ANSWER = "Where do orders wait?", 'In the "outbox" table'
ASKED = {"questions": [{"id": "q", "question": QUESTION, "options": [{"label": "In memory"}]}]}
IN_WORDS = (
    f'User has answered your questions: "{QUESTION}"="{ANSWER}". You can now continue with them in mind.'
)


def gemini_call(name, output):
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"id": "1", "name": name, "args": ASKED, "status": "success", "result": result}
    return [{"id": "m", "type": "gemini", "toolCalls": [call]}]


def codex_question(asked, **header):
    call = {
        "type": "function_call",
        "name": "request_user_input",
        "call_id": "1",
        "arguments": json.dumps(asked),
    }
    output = json.dumps({"answers": {"q": {"answers": [ANSWER]}}})
    return rollout(call, {"type": "function_call_output", "call_id": "1", "output": output}, **header)


def opencode_tool(name, **state):
    part = {"type": "tool", "tool": name, "callID": "1", "state": {"input": ASKED, **state}}
    return [{"info": {"id": "s"}, "messages": [{"info": {"role": "assistant"}, "parts": [part]}]}]


def pi_result(**message):
    return [{"type": "message", "parentId": None, "id": "1", "message": {"role": "toolResult", **message}}]


RESULT = [{"type": "tool_result", "tool_use_id": "1", "content": IN_WORDS}]
LATE = json.dumps([{"question": QUESTION, "answer": ANSWER}])
ANSWERED = {
    "claude": [claude_line("user", "u", RESULT, toolUseResult={**ASKED, "answers": {QUESTION: ANSWER}})],
    "claude, in words only": [claude_line("user", "u", RESULT)],
    "codex": codex_question(ASKED),
    "codex, with items": codex_question(ASKED, history_mode="paginated"),
    "codex, later": rollout(
        said_by("user", f"<send_user_message_question_reply>\n{LATE}\n</send_user_message_question_reply>")
    ),
    "gemini": gemini_call("ask_user", json.dumps({"answers": {"0": ANSWER}})),
    "opencode": opencode_tool(
        "question", status="completed", output=IN_WORDS, metadata={"answers": [[ANSWER]]}
    ),
    "pi": pi_result(toolName="question", details={"question": QUESTION, "answer": ANSWER}),
}


@pytest.mark.parametrize("records", ANSWERED.values(), ids=ANSWERED)
def test_an_answer_is_the_users_and_the_question_the_agents(records):
    said = [(block.origin, block.text) for block in blocks(read_records(*records)) if block.kind == "text"]
    assert said == [("assistant", QUESTION), ("user", ANSWER)]


def test_an_answer_that_codex_asked_for_as_a_secret_is_not_quoted():
    secret = {"questions": [{**ASKED["questions"][0], "isSecret": True}]}
    assert "outbox" not in repr(blocks(read_records(*codex_question(secret))))


def test_the_reason_for_a_refusal_is_the_users():
    error = (
        "The user rejected permission to use this specific tool call with the following feedback: Too slow"
    )
    assert typed(read_records(*opencode_tool("bash", status="error", error=error))) == ["Too slow"]
    rejected = "Plan rejected. User feedback: Too slow\n\nThe plan is stored at: plan.md\nRevise the plan."
    assert typed(read_records(*gemini_call("exit_plan_mode", rejected))) == ["Too slow"]


def test_hermes_gives_answers_and_steering_in_tool_output(home):
    source = Source("hermes", *install_sample("hermes", home, Path(RECORDED_ROOT)))
    cursor = read(source).cursor
    steering = "\n\n[OUT-OF-BAND USER MESSAGE — from the user]\nSkip the docs\n[/OUT-OF-BAND USER MESSAGE]"
    rows = [
        ("tool", "clarify", json.dumps({"question": QUESTION, "user_response": ANSWER})),
        ("tool", "terminal", json.dumps({"output": "3 passed", "exit_code": 0}) + steering),
        ("user", None, "[Continuing toward your standing goal]\nGoal: pass the tests"),
    ]
    with closing(sqlite3.connect(source.path)) as database, database:
        query = "INSERT INTO messages (session_id, role, tool_name, content) VALUES ('task', ?, ?, ?)"
        database.executemany(query, rows)
    reading = read(source, cursor)
    assert typed(reading) == [ANSWER, "Skip the docs"]
    assert "3 passed" in [block.text for block in blocks(reading)]


def cursor_says(text):
    return [
        {"role": "user", "message": {"content": f"<timestamp>Dec 25, 2026, 9:34 AM (UTC)</timestamp>{text}"}}
    ]


def gemini_says(text):
    return [{"sessionId": "s", "projectHash": "h"}, {"id": "m", "type": "user", "content": [{"text": text}]}]


@pytest.mark.parametrize(
    ("records", "kept"),
    [
        (
            rollout(said_by("user", "<recommended_plugins>\n- Mail\n</recommended_plugins>", "Go on")),
            ["Go on"],
        ),
        (rollout(said_by("user", '<hook_prompt hook_run_id="1">Run the tests</hook_prompt>')), []),
        (rollout(said_by("user", "<tag_of_next_year>Hurry</tag_of_next_year>")), []),
        (rollout(said_by("user", "<div>Why is this red?</div>")), ["<div>Why is this red?</div>"]),
        (rollout(said_by("user", "<my_tag>a</my_tag> is wrong")), ["<my_tag>a</my_tag> is wrong"]),
        (cursor_says("<user_query>Briefly inform the user about the task result.</user_query>"), []),
        (cursor_says("<system_notification>Done</system_notification>"), []),
        (
            cursor_says("<system_notification>Done</system_notification><user_query>Stop</user_query>"),
            ["Stop"],
        ),
        (gemini_says("Please continue."), []),
        (gemini_says("Please continue. Use jitter."), ["Please continue. Use jitter."]),
        (gemini_says("[System: You previously returned an empty response.]"), []),
        (
            gemini_says("User steering update:\n<user_input>\nUse jitter\n</user_input>\nInternal: …"),
            ["Use jitter"],
        ),
        (gemini_says("Background execution update:\n<background_output>\nok\n</background_output>"), []),
        (
            gemini_says(
                "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\na"
            ),
            [],
        ),
    ],
)
def test_what_the_agent_sends_in_the_users_role(records, kept):
    assert typed(read_records(*records)) == kept


def test_older_codex_turns_keep_their_ids_after_one_that_is_injected():
    reading = read_records(
        *rollout(said_by("user", "<goal_context>Go</goal_context>"), said_by("assistant", "Yes"))
    )
    # As release 0.1.0 named them.
    assert (reading.transcripts[0].injected, list(turns(reading))) == (
        ("0555256468704a92cc8167ae",),
        ["af7caf2ee2f486b7c241c2cc"],
    )


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "sessionId": "s", "content": content}


@pytest.mark.parametrize("ahead", ['{"task_id":"b1","description":"Build"}', "/compact"])
def test_a_message_is_not_held_up_by_what_stays_in_the_queue(ahead):
    records = queue("enqueue", ahead), queue("enqueue", "Use jitter"), queue("remove"), queue("remove")
    assert typed(read_records(*records)) == ["Use jitter"]
