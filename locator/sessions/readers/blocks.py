"""Makes blocks. Agents name their tools differently but shape the arguments alike, so one rule serves all."""

import re
import shlex
from collections.abc import Iterable

from locator.sessions.model import Block
from locator.sessions.readers.injected import clean_output, clean_prompt
from locator.sessions.readers.patches import Change, patch_changes
from locator.values import Record, dump, first_string, parse, records, string, words

_PATH = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "target_notebook")
_OLD = ("old_string", "oldString", "oldText", "old_str", "old_text")
_NEW = ("new_string", "newString", "newText", "new_str", "new_text", "new_source")
_WHOLE = ("content", "contents", "file_text")
_PATCH = ("patch", "patchText", "input", "diff")
_EDITING_WORDS = ("edit", "write", "replace", "patch", "create")
_SCRIPT_TOOLS = ("execute", "execute_code", "repl")
_CHANGES_FILES = re.compile(r"\bgit\b.*\bcommit\b|write_?(?:text|file|\()", re.I)
_SHELL_TOOLS = frozenset(
    {
        "bash",
        "exec_command",
        "execute",
        "execute_command",
        "local_shell",
        "powershell",
        "run_in_terminal",
        "run_shell_command",
        "run_terminal_cmd",
        "shell",
        "shell_command",
        "terminal",
    }
)


def prompt(text: str, *, by_agent: bool = False) -> list[Block]:
    """What the user typed, or what an agent asked of its subagent."""
    text = clean_prompt(text)
    return [Block("text", "assistant" if by_agent else "user", text)] if text else []


def answers(pairs: Iterable[tuple[object, object]]) -> list[Block]:
    """The agent's questions, each with what the user answered: a text, or a list of choices."""
    return [
        block
        for question, answer in pairs
        if (said := prompt(words(answer)))
        for block in (*reply(string(question)), *said)
    ]


def reply(text: str) -> list[Block]:
    text = clean_output(text).strip()
    return [Block("text", "assistant", text)] if text else []


def thinking(text: str) -> list[Block]:
    text = clean_output(text).strip()
    return [Block("thinking", "assistant", text)] if text else []


def result(text: str, call_id: str, ok: bool | None, tool: str = "") -> list[Block]:
    return [Block("result", "tool", clean_output(text), tool, call_id, ok=ok)]


def user_command(command: str, call_id: str) -> list[Block]:
    """A shell command that the user ran from the agent's prompt."""
    return [Block("call", "user", command, "shell", call_id, shell=True)]


def edits(tool: str, changes: Iterable[Change], call_id: str, ok: bool | None) -> list[Block]:
    return [
        Block("edit", "assistant", new, tool, call_id, path=path, old_text=old, ok=ok)
        for path, old, new in changes
    ]


def call(tool: str, arguments: object, call_id: str, ok: bool | None = None) -> list[Block]:
    """The edits that a tool call makes, or else the call itself."""
    if isinstance(arguments, str) and arguments.startswith("{"):
        arguments = parse(arguments) or arguments
    given: Record = arguments if isinstance(arguments, dict) else {"input": arguments}
    name = tool.lower()
    if name in _SHELL_TOOLS and (command := _command(given.get("command") or given.get("cmd"))):
        patched = patch_changes(command) if "*** Begin Patch" in command and "apply_patch" in command else []
        return [
            Block("call", "assistant", command, tool, call_id, shell=True),
            *edits(tool, patched, call_id, ok),
        ]
    if name in _SCRIPT_TOOLS and _CHANGES_FILES.search(code := string(given.get("code"))):
        # Like a command, it is kept whole and searched for the lines that it wrote.
        return [Block("call", "assistant", code, tool, call_id, shell=True)]
    path = first_string(given, *_PATH)
    if any(word in name for word in _EDITING_WORDS) and (changes := _changes(given, path)):
        return edits(tool, changes, call_id, ok)
    return [Block("call", "assistant", _described(given), tool, call_id, path=path)]


def _command(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    parts = [string(part) for part in command]
    if len(parts) >= 3 and parts[-2].lower() in ("-lc", "-c", "-command"):
        return parts[-1]
    return shlex.join(parts)


def _changes(given: Record, path: str) -> list[Change]:
    if patch := first_string(given, *_PATCH):
        return patch_changes(patch, path)
    if not path:
        return []
    return [
        Change(path, first_string(edit, *_OLD), first_string(edit, *_NEW, *_WHOLE))
        for edit in records(given.get("edits")) or [given]
        if any(isinstance(edit.get(name), str) for name in (*_NEW, *_WHOLE))
    ]


def _described(given: Record) -> str:
    """One `name: value` a line. JSON's escapes would glue words together and hide secrets from redaction."""
    return "\n".join(f"{name}: {_plain(value)}" for name, value in given.items() if value is not None)


def _plain(value: object) -> str:
    if isinstance(value, str):
        return value
    try:
        return dump(value)
    except TypeError:
        return "[nested too deeply]"
