"""Turns what a reader found into records, and stores them."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from locator.paths import inside
from locator.privacy.deny import DenyList
from locator.sessions import queries
from locator.sessions.model import Block, Transcript, Turn
from locator.sessions.schema import SessionRecord, TurnRecord, fingerprint, turn_id
from locator.sessions.storing.cleaning import Cleaner, clean_text, without_private_spans
from locator.sessions.storing.denied import DeniedFiles
from locator.sessions.storing.roots import Roots, normal
from locator.sessions.storing.writing import Writer
from locator.sessions.times import LATEST
from locator.store.tombstones import tombstone
from locator.text import storable

_FORK_PENALTY = 1e10
"""Added to a fork's claim on a turn, so that its parent holds what they share."""


def store_transcript(
    db: sqlite3.Connection, transcript: Transcript, roots: Roots, deny: DenyList, owner: str, replica: str
) -> int:
    """Returns how many turns are new or changed."""
    writer = Writer(db)
    agent, id = storable(transcript.agent), storable(transcript.session)
    known = queries.session_record(db, agent, id) or SessionRecord(agent, id)
    root = roots.recorded(transcript, known.root)
    session = replace(
        known,
        root=known.root or storable(root),
        branch=clean_text(transcript.branch) or known.branch,
        title=clean_text(transcript.title) or known.title,
        forked_from=storable(transcript.forked_from) or known.forked_from,
    )

    @cache
    def cleaner_in(cwd: str) -> Cleaner:
        folder = inside(normal(cwd), root) or ""
        return Cleaner(DeniedFiles(deny, root, folder), writer.forgotten.mask)

    recorder = _Recorder(db, session, cleaner_in, roots, root)
    for read in transcript.turns:
        recorder.add(read, read.cwd or transcript.cwd)
    claim = max((t.time for t in recorder.turns.values()), default=0) + _FORK_PENALTY * bool(
        session.forked_from
    )
    held = {turn.id: turn for turn in queries.turns_by_id(db, recorder.turns)}
    stored = 0
    for turn in recorder.turns.values():
        turn = replace(turn, owner=owner, replica=replica, claim=claim)
        if turn.id not in held and tombstone(db, "turn", fingerprint(writer.masked_turn(turn))):
            continue
        if (before := held.get(turn.id)) and before.session == id:
            if _same(before, writer.masked_turn(turn)):
                continue
            turn = replace(
                before, blocks=turn.blocks, role=turn.role, replica=replica, version=before.version + 1
            )
        stored += writer.put_turn(turn)
    for misread in queries.turns_by_id(db, (turn_id(agent, native) for native in transcript.injected)):
        if misread.session == id and all((b.kind, b.origin) == ("text", "user") for b in misread.blocks):
            # It keeps its id, which a memory may cite, and the new version reaches those who have the old.
            blocks = tuple(Block("result", "tool", block.text) for block in misread.blocks)
            stored += writer.put_turn(
                replace(misread, role="tool", blocks=blocks, replica=replica, version=misread.version + 1)
            )
    if (stored or known.version) and (writer.masked_session(session) != known or not known.version):
        writer.put_session(
            replace(session, owner=known.owner or owner, replica=replica, version=known.version + 1)
        )
    writer.finish()
    return stored


def _same(held: TurnRecord, read: TurnRecord) -> bool:
    """A turn that is read again may lack the outcome that a later one gave it."""
    return len(held.blocks) == len(read.blocks) and all(
        old == new or (new.ok is None and replace(new, ok=old.ok) == old)
        for old, new in zip(held.blocks, read.blocks, strict=True)
    )


class _Recorder:
    """Cleans turns in order, and joins each result to its call, which an earlier read may have stored."""

    def __init__(
        self,
        db: sqlite3.Connection,
        session: SessionRecord,
        cleaner_in: Callable[[str], Cleaner],
        roots: Roots,
        root: str,
    ) -> None:
        self._db, self._session, self._roots, self._root = db, session, roots, root
        self._cleaner_in = cleaner_in
        self.turns: dict[str, TurnRecord] = {}
        self._calls: dict[str, tuple[str, list[Block]]] = {}
        query = """SELECT coalesce(max(seq), 0) FROM turns
            WHERE session = (SELECT n FROM sessions WHERE id = ? AND agent = ?)"""
        self._seq = int(db.execute(query, (session.id, session.agent)).fetchone()[0])

    def add(self, turn: Turn, cwd: str) -> None:
        id = turn_id(self._session.agent, turn.native_id)
        blocks, results = [], []
        for block in without_private_spans(turn.blocks):
            calls: list[Block] = []
            if block.path:
                block = replace(block, path=self._roots.relative(block.path, cwd, self._root))
            if block.kind == "result":
                caller, calls = self._call(block.call_id)
                results.append((caller, block))
                calls = calls or [Block("call", "assistant", tool=block.tool)]
            elif block.call_id:
                caller, earlier = self._calls.get(block.call_id, ("", []))
                self._calls[block.call_id] = id, [*(earlier if caller == id else ()), block]
            cleaned = self._cleaner_in(cwd).block(block, calls)
            if cleaned.text.strip() or cleaned.kind not in ("text", "thinking"):
                blocks.append(cleaned)
        self._seq += 1
        time = float(turn.time) if 0 <= turn.time <= LATEST else 0.0
        agent, session, subagent = self._session.agent, self._session.id, storable(turn.subagent)
        self.turns[id] = TurnRecord(id, agent, session, turn.role, time, self._seq, tuple(blocks), subagent)
        for caller, result in results:
            if result.ok is not None and (asked := self.turns.get(caller)):
                self.turns[caller] = replace(asked, blocks=tuple(_settled(b, result) for b in asked.blocks))

    def _call(self, call_id: str) -> tuple[str, list[Block]]:
        if call_id and call_id not in self._calls:
            stored_id = storable(call_id)
            for turn in queries.callers(self._db, self._session.agent, self._session.id, stored_id)[-1:]:
                self.turns.setdefault(turn.id, turn)
                calls = [b for b in turn.blocks if b.call_id == stored_id and b.kind != "result"]
                self._calls[call_id] = turn.id, calls
        return self._calls.get(call_id, ("", []))


def _settled(block: Block, result: Block) -> Block:
    return replace(block, ok=result.ok) if block.call_id == result.call_id and block.ok is None else block
