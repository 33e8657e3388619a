"""Makes a block fit to store: no credentials, private spans, denied files or answers of our own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from locator.privacy.deny import DenyList
from locator.privacy.private import strip_private, strip_private_across
from locator.privacy.redact import redact
from locator.sessions.model import Block
from locator.sessions.tools import is_own_call, named_paths, without_heredocs
from locator.text import storable

WITHHELD = "[contents of a denied file]"
# A plan or a script may word a commit that someone else then makes.
_COMMIT_COMMAND = re.compile(r"^ *git commit\b[^\n]{0,200}", re.M)
COMMIT_LINE = re.compile(r"^\[[^\n\]]{1,200} ([0-9a-f]{7,64})\] [^\n]*", re.M)
"""How git reports a commit that it has just made."""

OUTPUT_SIZE = 1_600
_FILE_SIZE = 300
"""Of a file that was only read, since the repository has it."""
_REPORT_SIZE = 12_000
"""Of a subagent's report, which is prose."""
_ARGUMENTS_SIZE = 2_000
_REPORTING_TOOLS = frozenset({"task", "agent", "taskoutput", "delegate_task", "askuserquestion", "question"})
_COLOURS = re.compile(r"\x1b\[[0-9;:]*[mK]")
"""Their last letter would join the next word, and hide it from search, redaction and the deny list."""
_MATCH_LINE = re.compile(r"^([^\s:]{1,300}?)(?::|-\d+-).*$", re.M)
_DIFF_PART = re.compile(r"^diff --git a/.* b/(.*)\n(?:(?!diff --git |commit ).*\n?)*", re.M)
_WRITES = re.compile(r"<<|\b(?:echo|printf|sed|tee|Set-Content|Add-Content)\b")
_REDIRECT = re.compile(r"""(?:>\s*|\btee\s+(?:-a\s+)?|\bsed\s+-i.*\s|-Content\s+)["']?([^\s"';&|<>]+)""")


def clean_text(text: str) -> str:
    return redact(strip_private(_COLOURS.sub("", storable(text)).replace("\0", "\ufffd"))) if text else text


def without_private_spans(blocks: Sequence[Block]) -> list[Block]:
    """Of one turn. A pasted image splits a prompt, and a span with it, into several blocks."""
    if len(blocks) < 2:
        return list(blocks)
    texts = iter(strip_private_across([block.text for block in blocks if block.kind == "text"]))
    return [replace(block, text=next(texts)) if block.kind == "text" else block for block in blocks]


class Cleaner:
    def __init__(self, deny: DenyList, forget: Callable[[str], str]) -> None:
        self._denies = cache(lambda path: deny.denies(path.removeprefix("./")))
        self._forget = forget

    def block(self, block: Block, calls: Sequence[Block]) -> Block:
        """`calls` are those that a result answers. Paths start at the repository's root already."""
        text, old_text = block.text, block.old_text
        if block.kind == "result":
            text = self._output(_COLOURS.sub("", text), calls)
        elif block.path and self._denies(block.path):
            text = old_text = ""
        elif block.shell:
            text = clean_text(self._command(text))
        elif block.kind == "call":
            text = self._clipped(clean_text(text), _ARGUMENTS_SIZE)
        else:
            text, old_text = clean_text(text), clean_text(old_text)
        tool, call_id, path = map(storable, (block.tool, block.call_id, block.path))
        return Block(block.kind, block.origin, text, tool, call_id, block.shell, path, old_text, block.ok)

    def _command(self, command: str) -> str:
        """One that writes a denied file holds its contents."""
        if _WRITES.search(command):
            bare = without_heredocs(command)
            patched = re.findall(r"^\*\*\* \w+ File: (.*)$", command, re.M)
            if denied := [path for path in (*_REDIRECT.findall(bare), *patched) if self._denies(path)]:
                return f"{WITHHELD} > {denied[0]}"
        return command

    def _output(self, text: str, calls: Sequence[Block]) -> str:
        if any(map(is_own_call, calls)):
            return "\n".join(_commit_lines(text) if any("git commit" in c.text for c in calls) else ())
        if any(self._names_denied(call) for call in calls):
            return "\n".join([WITHHELD, *_commit_lines(text)])
        size = OUTPUT_SIZE
        if any(call.path and (call.kind == "edit" or "read" in call.tool.lower()) for call in calls):
            size = _FILE_SIZE
        elif any(call.tool.lower() in _REPORTING_TOOLS for call in calls):
            size = _REPORT_SIZE
        else:
            text = self._without_denied_parts(text)
        return self._clipped(clean_text(text), size)

    def _names_denied(self, call: Block) -> bool:
        # A bare word such as "secrets" is far more often a search term than a folder.
        paths = named_paths(replace(call, text=call.text.replace("\\", "/")))
        return any(self._denies(path) for path in paths if path == call.path or not path.isalpha())

    def _without_denied_parts(self, text: str) -> str:
        """A search or a diff over many files may have reached a denied one."""
        if "diff --git " in text:
            text = _DIFF_PART.sub(lambda m: f"{m[1]}: {WITHHELD}\n" if self._denies(m[1]) else m[0], text)
        return _MATCH_LINE.sub(
            lambda m: f"{m[1]}: {WITHHELD}" if not m[1].isalpha() and self._denies(m[1]) else m[0], text
        )

    def _clipped(self, text: str, size: int) -> str:
        if len(text) <= size:
            return text
        # First, since half of a forgotten string could not be recognised afterwards.
        text = self._forget(text)
        head, tail = text[: size * 2 // 3], text[-(size // 3) :]
        head = head.rpartition("\n")[0] or head.rpartition(" ")[0] or head
        tail = tail.partition("\n")[2] or tail.partition(" ")[2] or tail
        middle = text[len(head) : len(text) - len(tail)]
        kept = [found[0] for line in (COMMIT_LINE, _COMMIT_COMMAND) for found in line.finditer(middle)]
        return "\n".join([head, f"[… {len(middle):,} characters left out]", *kept, tail])


def _commit_lines(text: str) -> list[str]:
    return [clean_text(found[0]) for found in COMMIT_LINE.finditer(text)]
