"""OpenCode's messages, in the shapes of its versions 1 and 2. Each part is a turn."""

from functools import partial

from locator.sessions.model import Block
from locator.sessions.readers import blocks
from locator.sessions.readers.collector import Collector, Draft
from locator.values import Record, digest, first_string, mapping, records, seconds, sequence, string, words

_OLD_PARTS = (
    *("text", "reasoning", "tool", "file", "agent", "subtask", "compaction", "patch", "retry", "snapshot"),
    *("step-start", "step-finish"),
)
_NEW_BOOKKEEPING = (
    *("synthetic", "system", "skill", "compaction", "idle"),
    *("agent-switched", "model-switched", "location-switched"),
)
_SUBAGENT_PREAMBLE = "You are a subagent spawned by another session.\n"
_FEEDBACK = "this specific tool call with the following feedback: "


def add_old(collector: Collector, draft: Draft, subagent: str, message: Record, parts: list[Record]) -> None:
    if message.get("summary") is True or not message:
        return
    created, by_user = mapping(message.get("time")).get("created"), message.get("role") == "user"
    cwd = string(mapping(message.get("path")).get("cwd"))
    for index, part in enumerate(parts):
        if part and part.get("type") not in _OLD_PARTS:
            collector.unknown(part.get("type"))
        if part.get("synthetic") or part.get("ignored"):
            continue
        started = mapping(part.get("time") or mapping(part.get("state")).get("time")).get("start")
        # A fork renews every id but keeps the times. An agent's text grows, so it cannot be in the id.
        mark = part.get("text") if by_user else part.get("callID") or started
        found = _prompt(part, subagent) if by_user else _written(part)
        time = seconds(started) or seconds(created)
        draft.add(digest(created, index, mark), time, found, cwd=cwd, subagent=subagent)


def add_new(collector: Collector, draft: Draft, subagent: str, message: Record, cwd: str = "") -> None:
    add = partial(draft.add, cwd=cwd, subagent=subagent)
    created, kind = mapping(message.get("time")).get("created"), message.get("type")
    text, time = string(message.get("text")), seconds(created)
    native_id = digest(kind, created, text)
    if kind == "assistant":
        for index, part in enumerate(records(message.get("content"))):
            time = max(time, seconds(mapping(part.get("time")).get("created")))
            add(digest(native_id, index, part.get("id")), time, _written(part))
    elif kind == "user":
        said = {"type": "text", "text": text.removeprefix(_SUBAGENT_PREAMBLE)}
        add(native_id, time, _prompt(said, subagent))
    elif kind == "shell":
        output = string(mapping(message.get("output")).get("output")) or string(message.get("output"))
        ok = message["exit"] == 0 if "exit" in message else None
        ran = blocks.user_command(string(message.get("command")), native_id)
        add(native_id, time, [*ran, *blocks.result(output, native_id, ok)])
    elif kind == "synthetic" and text.startswith("<shell "):
        # The output of a command that ran in the background.
        add(native_id, time, blocks.result(text, "", None, "shell"))
    elif kind not in _NEW_BOOKKEEPING:
        collector.unknown(kind)


def _prompt(part: Record, subagent: str) -> list[Block]:
    text = string(part.get("text")) if part.get("type") == "text" else ""
    # `opencode run` quotes an argument that has spaces.
    if " " in text and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text = text[1:-1].replace('\\"', '"')
    return blocks.prompt(text, by_agent=bool(subagent))


def _written(part: Record) -> list[Block]:
    kind, state = part.get("type"), mapping(part.get("state"))
    if kind == "text":
        return blocks.reply(string(part.get("text")))
    if kind == "reasoning":
        return blocks.thinking(string(part.get("text")))
    if kind != "tool" or state.get("status") in ("pending", "streaming"):
        return []
    tool, call_id = first_string(part, "tool", "name"), first_string(part, "callID", "id")
    if state.get("status") == "running":
        return blocks.call(tool, state.get("input"), call_id)
    details = mapping(state.get("metadata"))
    ok = state.get("status") == "completed" and not details.get("exit")
    error = string(mapping(state.get("error")).get("message")) or string(state.get("error"))
    output = string(state.get("output")) or words(state.get("content")) or error
    questions = records(mapping(state.get("input")).get("questions")) if tool == "question" else []
    answers = zip((one.get("question") for one in questions), sequence(details.get("answers")), strict=False)
    return [
        *blocks.call(tool, state.get("input"), call_id, ok),
        *blocks.result(output, call_id, ok, tool),
        *blocks.answers(answers),
        *blocks.prompt(error.partition(_FEEDBACK)[2]),
    ]
