"""Applies today's deny list to turns that were stored under an earlier one."""

import re
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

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
        self._db, self._extended = db, extended

        @cache
        def denied_in(agent: str, id: str) -> DeniedFiles:
            session = queries.session_record(db, agent, id)
            return DeniedFiles(deny, session.root if session else "")

        self._denied_in = denied_in

    def turn(self, turn: TurnRecord) -> TurnRecord:
        return replace(turn, blocks=tuple(self._trimmed(block, turn) for block in turn.blocks))

    def _trimmed(self, block: Block, turn: TurnRecord) -> Block:
        denied = self._denied_in(turn.agent, turn.session)
        if block.kind == "result":
            return replace(block, text=self._result(block.text, self._calls(block, turn), denied))
        if block.path and denied.denies(block.path):
            return replace(block, text="", old_text="")
        return replace(block, text=denied.command(block.text)) if block.shell else block

    def _result(self, text: str, calls: Sequence[Block], denied: DeniedFiles) -> str:
        if any(map(denied.named_by, calls)):
            return "\n".join([WITHHELD, *(line[0] for line in COMMIT_LINE.finditer(text))])
        if any(map(is_of_one_file, calls)):
            return text
        if self._extended and "diff --git " in text:
            # Clipping may have taken the line that said which file the rest is of.
            text = _HEADLESS_DIFF.sub(r"\1", text)
        return denied.output(text)

    def _calls(self, result: Block, turn: TurnRecord) -> list[Block]:
        callers = queries.callers(self._db, turn.agent, turn.session, result.call_id)
        return [
            block
            for caller in callers
            for block in caller.blocks
            if block.call_id == result.call_id and block.kind != "result"
        ]
