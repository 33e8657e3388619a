"""Makes a block fit to store: no credentials, private spans, denied files or answers of our own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from locator.privacy.private import strip_private, strip_private_across
from locator.privacy.redact import redact
from locator.sessions.model import COMMIT_LINE, Block
from locator.sessions.storing.denied import WITHHELD, DeniedFiles
from locator.sessions.storing.tools import is_own_call
from locator.text import storable, without_colours

# A plan or a script may word a commit that someone else then makes.
_COMMIT_COMMAND = re.compile(r"^ *git commit\b[^\n]{0,200}", re.M)

OUTPUT_SIZE = 1_600
_FILE_SIZE = 300
"""Of a file that was only read, since the repository has it."""
_REPORT_SIZE = 12_000
"""Of a subagent's report, which is prose."""
_ARGUMENTS_SIZE = 2_000
_REPORTING_TOOLS = frozenset({"task", "agent", "taskoutput", "delegate_task", "askuserquestion", "question"})


def clean_text(text: str) -> str:
    return redact(strip_private(without_colours(storable(text)).replace("\0", "\ufffd"))) if text else text


def without_private_spans(blocks: Sequence[Block]) -> list[Block]:
    """Of one turn. A pasted image splits a prompt, and a span with it, into several blocks."""
    if len(blocks) < 2:
        return list(blocks)
    texts = iter(strip_private_across([block.text for block in blocks if block.kind == "text"]))
    return [replace(block, text=next(texts)) if block.kind == "text" else block for block in blocks]


class Cleaner:
    def __init__(self, denied: DeniedFiles, forget: Callable[[str], str]) -> None:
        self._denied = denied
        self._forget = forget

    def block(self, block: Block, calls: Sequence[Block]) -> Block:
        """`calls` are those that a result answers. Paths start at the repository's root already."""
        text, old_text = block.text, block.old_text
        if block.kind == "result":
            text = self._output(without_colours(text), calls)
        elif block.path and self._denied.denies(block.path):
            text = old_text = ""
        elif block.shell:
            text = clean_text(self._denied.command(text))
        elif block.kind == "call":
            text = self._clipped(clean_text(text), _ARGUMENTS_SIZE)
        else:
            text, old_text = clean_text(text), clean_text(old_text)
        tool, call_id, path = map(storable, (block.tool, block.call_id, block.path))
        return Block(block.kind, block.origin, text, tool, call_id, block.shell, path, old_text, block.ok)

    def _output(self, text: str, calls: Sequence[Block]) -> str:
        if any(map(is_own_call, calls)):
            return "\n".join(_commit_lines(text) if any("git commit" in c.text for c in calls) else ())
        if any(map(self._denied.named_by, calls)):
            return "\n".join([WITHHELD, *_commit_lines(text)])
        size = OUTPUT_SIZE
        if any(map(is_of_one_file, calls)):
            size = _FILE_SIZE
        elif any(call.tool.lower() in _REPORTING_TOOLS for call in calls):
            size = _REPORT_SIZE
        else:
            text = self._denied.output(text)
        return self._clipped(clean_text(text), size)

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


def is_of_one_file(call: Block) -> bool:
    return bool(call.path) and (call.kind == "edit" or "read" in call.tool.lower())


def _commit_lines(text: str) -> list[str]:
    return [clean_text(found[0]) for found in COMMIT_LINE.finditer(text)]
