"""Applies today's deny list to turns that were stored under an earlier one."""

import re
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from locator.privacy.deny import DenyList
from locator.sessions import queries
from locator.sessions.model import COMMIT_LINE, Block
from locator.sessions.schema import TurnRecord
from locator.sessions.storing.cleaning import is_of_one_file
from locator.sessions.storing.denied import WITHHELD, DeniedFiles

_HEADLESS_DIFF = re.compile(
    r"^(\[… [\d,]+ characters left out\]\n)(?:(?!diff --git |commit |\[).+\n?)+", re.M
)


class Trimmer:
    """Only takes denied files out. What is stored is clipped and redacted already."""

    def __init__(self, db: sqlite3.Connection, deny: DenyList, *, extended: bool) -> None:
        """`extended`: the list has more than the built-in names, which applied when the turn was stored."""
        self._denied = DeniedFiles(deny)
        self._db, self._extended = db, extended

    def turn(self, turn: TurnRecord) -> TurnRecord:
        return replace(turn, blocks=tuple(self._trimmed(block, turn) for block in turn.blocks))

    def _trimmed(self, block: Block, turn: TurnRecord) -> Block:
        if block.kind == "result":
            return replace(block, text=self._result(block.text, self._calls(block, turn)))
        if block.path and self._denied.denies(block.path):
            return replace(block, text="", old_text="")
        return replace(block, text=self._denied.command(block.text)) if block.shell else block

    def _result(self, text: str, calls: Sequence[Block]) -> str:
        if any(map(self._denied.named_by, calls)):
            return "\n".join([WITHHELD, *(line[0] for line in COMMIT_LINE.finditer(text))])
        if any(map(is_of_one_file, calls)):
            return text
        if self._extended and "diff --git " in text:
            # Clipping may have taken the line that said which file the rest is of.
            text = _HEADLESS_DIFF.sub(r"\1", text)
        return self._denied.output(text)

    def _calls(self, result: Block, turn: TurnRecord) -> list[Block]:
        callers = queries.callers(self._db, turn.agent, turn.session, result.call_id)
        session = queries.session_record(self._db, turn.agent, turn.session)
        # A command may name the file by its whole path, and a pattern may start at the root.
        root = session.root if session else ""
        return [
            replace(block, text=_without_root(block.text, root))
            for caller in callers
            for block in caller.blocks
            if block.call_id == result.call_id and block.kind != "result"
        ]


def _without_root(text: str, root: str) -> str:
    """Windows spells a folder with either slash, in any case, and in Git Bash as /c/shop."""
    if not root:
        return text
    names = [re.escape(name) for name in root.split("/")]
    if root[1:2] == ":":
        names[0] = f"(?:{names[0]}|/{re.escape(root[0])})"
    return re.sub(r"[/\\]+".join([*names, ""]), "", text, flags=re.I)
