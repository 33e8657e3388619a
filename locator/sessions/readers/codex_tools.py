"""Codex's tool calls and outputs, as the model saw them. In "code mode" a call is a script."""

import re
from collections.abc import Iterator, Sequence

from locator.sessions.model import Block
from locator.sessions.readers import blocks
from locator.sessions.readers.patches import Change, patch_changes
from locator.values import Record, mapping, parse_object, records, string, words

_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.M)
_FAILURES = ("apply_patch verification failed", "Script failed")
_LITERAL = re.compile(
    r"""(?P<command>["']?\b(?:cmd|command)["']?\s*:\s*)?(?P<raw>String\.raw)?"""
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)""",
    re.S,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_OTHER_TOOL = re.compile(r"\btools\.(?!apply_patch|exec_command|shell)")


def call(tool: str, arguments: object, call_id: str) -> list[Block]:
    if tool == "exec" and isinstance(arguments, str):
        return script(arguments, call_id)
    if (
        tool == "write_stdin"
        and (keys := string(mapping(arguments).get("chars"))).endswith("\n")
        and keys.strip()
    ):
        # A line typed into a shell that is still running.
        return [Block("call", "assistant", keys, tool, call_id, shell=True)]
    return blocks.call(tool, arguments, call_id)


def script(code: str, call_id: str, patches: Sequence[Record] = ()) -> list[Block]:
    """The commands and patches that it spells out. `patches` are those that Codex reports to have applied."""
    found: list[Block] = []

    def take(literal: re.Match[str]) -> str:
        text = literal["text"] if literal["raw"] else _ESCAPE.sub(_unescaped, literal["text"])
        if literal["command"] and ("tools.exec_command" in code or "tools.shell" in code):
            found.extend(blocks.call("exec_command", {"cmd": text}, call_id))
        elif text.lstrip().startswith("*** Begin Patch"):
            found.extend(blocks.edits("apply_patch", patch_changes(text), call_id, None))
        else:
            return literal[0]
        return f'{literal["command"] or ""}"…"'

    rest = _LITERAL.sub(take, code)
    if patches:
        found = [block for block in found if block.kind != "edit"]
        for patch in patches:
            found += blocks.edits("apply_patch", changes(patch), call_id, patch.get("success") is True)
    return found if found and not _OTHER_TOOL.search(rest) else [*blocks.call("exec", rest, call_id), *found]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPES.get(escape[1], escape[1])


def changes(patch: Record) -> Iterator[Change]:
    for path, value in mapping(patch.get("changes")).items():
        change = mapping(value)
        content = string(change.get("content"))
        if change.get("type") == "add":
            yield Change(path, "", content)
        elif change.get("type") == "delete":
            yield Change(path, content, "")
        else:
            yield from patch_changes(
                string(change.get("unified_diff")), string(change.get("move_path")) or path
            )


def output(content: object, call_id: str) -> list[Block]:
    # A script prints what its commands return, each as JSON.
    parts = [string(part.get("text")) for part in records(content)] or [words(content)]
    wrapped = [parse_object(part) if part.startswith("{") else {} for part in parts]
    if commands := [one for one in wrapped if isinstance(one.get("output"), str)]:
        code = mapping(commands[-1].get("metadata") or commands[-1]).get("exit_code")
        text = "\n".join(one["output"] for one in commands)
        return blocks.result(text, call_id, None if code is None else code == 0)
    head, _, body = (text := words(content)).partition("Output:\n")
    if exited := _EXIT_CODE.search(head):
        return blocks.result(body, call_id, exited[1] == "0")
    return blocks.result(text, call_id, False if text.startswith(_FAILURES) else None)


def answers(arguments: Record, reply: Record, call_id: str) -> list[Block]:
    """Without those that were asked for as secrets."""
    given = mapping(reply.get("answers"))
    return blocks.result("", call_id, bool(given)) + blocks.answers(
        (asked.get("question"), mapping(given.get(string(asked.get("id")))).get("answers"))
        for asked in records(arguments.get("questions"))
        if not asked.get("isSecret")
    )
