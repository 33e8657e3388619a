"""The one way into the store, for this machine's transcripts and for other machines' records alike.

The same records give the same store, in any order and however often they come.
"""

import sqlite3
from collections.abc import Container, Iterable
from dataclasses import astuple, replace

from locator.sessions import queries
from locator.sessions.model import Block
from locator.sessions.schema import COPIER, REPOSITORY, SessionRecord, TurnRecord, session_key
from locator.sessions.storing import digest, passages
from locator.store.journal import mark_changed
from locator.store.tombstones import ForgottenTexts, Tombstone, forgotten_before, tombstone, tombstones


def masked(blocks: Iterable[Block], forgotten: ForgottenTexts) -> tuple[Block, ...]:
    mask = forgotten.mask
    return tuple(replace(b, text=mask(b.text), old_text=mask(b.old_text), path=mask(b.path)) for b in blocks)


class Writer:
    """Works inside the caller's transaction, and must `finish` before that ends."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.forgotten = ForgottenTexts.of(db)
        self._oldest = forgotten_before(tombstones(db, "before"))
        self._touched: set[int] = set()
        passages.make_current(db)

    def put_session(self, session: SessionRecord) -> None:
        if tombstone(self._db, "session", session.key):
            return
        known = queries.session_record(self._db, session.agent, session.id)
        if known is None or (session.version, session.replica) > (known.version, known.replica):
            self._write_session(self.masked_session(session))

    def put_turn(self, turn: TurnRecord) -> bool:
        db = self._db
        is_too_old = turn.time < self._oldest and turn.replica != REPOSITORY
        if not turn.blocks or is_too_old or tombstone(db, "turn", turn.id):
            return False
        if turn.agent == COPIER and self._has_original(turn.session):
            return False
        if tombstone(db, "session", session_key(turn.agent, turn.session)):
            return False
        known = db.execute(
            """SELECT t.n, -t.claim, s.id, t.version, t.replica
            FROM turns t JOIN sessions s ON s.n = t.session WHERE t.id = ?""",
            (turn.id,),
        ).fetchone()
        if known:
            if (-turn.claim, turn.session, turn.version, turn.replica) <= known[1:]:
                return False
            self._remove_turn(known[0])
        self._write_turn(self.masked_turn(turn))
        return True

    def erase(self, stones: Iterable[Tombstone]) -> tuple[int, set[str]]:
        """Applies tombstones that are stored. Gives the count of turns hit, and their sessions' keys."""
        db, count = self._db, 0
        stones = list(stones)
        for stone in stones:
            condition = {
                "turn": "id = ?",
                "before": f"time < CAST(? AS REAL) AND replica != '{REPOSITORY}'",
                "session": "session IN (SELECT n FROM sessions WHERE agent || ':' || id = ?)",
            }.get(stone.kind)
            if condition:
                for (turn,) in db.execute(f"SELECT n FROM turns WHERE {condition}", (stone.key,)).fetchall():
                    self._remove_turn(turn)
                    count += 1
        untitled = [(stone.key,) for stone in stones if stone.kind == "title"]
        db.executemany("UPDATE sessions SET title = '' WHERE agent || ':' || id = ?", untitled)
        if any(stone.kind == "text" for stone in stones):
            count += self.mask_stored()
        named = "SELECT agent || ':' || id FROM sessions WHERE n = ?"
        keys = {db.execute(named, (session,)).fetchone()[0] for session in self._touched}
        self.finish()
        gone = [(stone.key,) for stone in stones if stone.kind == "session"]
        db.executemany("DELETE FROM sessions WHERE agent || ':' || id = ?", gone)
        return count, keys

    def finish(self) -> None:
        self._remove_copies()
        for session in sorted(self._touched):
            digest.refresh(self._db, session)
            row = self._db.execute("SELECT agent, id FROM sessions WHERE n = ?", (session,)).fetchone()
            mark_changed(self._db, "session", [session_key(*row)])
        self._touched.clear()

    def masked_session(self, session: SessionRecord) -> SessionRecord:
        mask = self.forgotten.mask
        title = "" if tombstone(self._db, "title", session.key) else session.title
        return replace(session, title=mask(title), branch=mask(session.branch), root=mask(session.root))

    def masked_turn(self, turn: TurnRecord) -> TurnRecord:
        return replace(turn, blocks=masked(turn.blocks, self.forgotten)) if self.forgotten else turn

    def mask_stored(self, only: Container[str] | None = None) -> int:
        """Clears the forgotten texts out of all sessions and turns, or `only` those named."""
        count = 0
        for (cursor,) in self._db.execute("SELECT cursor FROM sources").fetchall():
            if self.forgotten.mask(cursor) != cursor:
                self._db.execute("UPDATE sources SET cursor = '' WHERE cursor = ?", (cursor,))
        for session in queries.session_records(self._db):
            if (only is None or session.key in only) and (clean := self.masked_session(session)) != session:
                self._write_session(clean)
            for turn in queries.session_turns(self._db, session.agent, session.id):
                if (only is None or turn.id in only) and (cleared := self.masked_turn(turn)) != turn:
                    (number,) = self._db.execute("SELECT n FROM turns WHERE id = ?", (turn.id,)).fetchone()
                    self._remove_turn(number)
                    self._write_turn(cleared)
                    count += 1
        return count

    def _has_original(self, copy: str) -> bool:
        """Or had it, until it was forgotten."""
        query = """SELECT 1 FROM sessions WHERE id = ?1 AND agent != ?2
            UNION ALL SELECT 1 FROM tombstones WHERE kind = 'session' AND substr(key, -length(?3)) = ?3"""
        return bool(self._db.execute(query, (copy, COPIER, f":{copy}")).fetchone())

    def _remove_copies(self) -> None:
        """Of sessions that have just come themselves."""
        query = """SELECT t.n FROM sessions original JOIN sessions copy ON copy.id = original.id
            JOIN turns t ON t.session = copy.n
            WHERE original.n = ?1 AND original.agent != ?2 AND copy.agent = ?2"""
        for session in list(self._touched):
            for (turn,) in self._db.execute(query, (session, COPIER)).fetchall():
                self._remove_turn(turn)

    def _write_session(self, session: SessionRecord) -> int:
        self._db.execute(
            """INSERT INTO sessions (agent, id, root, branch, title, forked_from, owner, replica, version)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id, agent) DO UPDATE
            SET (root, branch, title, forked_from, owner, replica, version) = (?3, ?4, ?5, ?6, ?7, ?8, ?9)""",
            astuple(session),
        )
        number = self._session_number(session.agent, session.id)
        self._touched.add(number)
        return number

    def _session_number(self, agent: str, session: str) -> int:
        row = self._db.execute(
            "SELECT n FROM sessions WHERE id = ? AND agent = ?", (session, agent)
        ).fetchone()
        return int(row[0]) if row else self._write_session(SessionRecord(agent, session))

    def _write_turn(self, turn: TurnRecord) -> None:
        db, session = self._db, self._session_number(turn.agent, turn.session)
        head = (turn.id, session, turn.role, turn.time, turn.seq, turn.subagent, turn.owner, turn.replica)
        number = db.execute(
            "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*head, turn.version, turn.claim)
        ).lastrowid
        for b in turn.blocks:
            row = (number, turn.time, b.kind, b.origin, b.tool, b.call_id, b.shell, b.path, b.ok)
            added = db.execute(
                "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, b.text, b.old_text),
            )
            passages.index_block(db, number or 0, added.lastrowid or 0, b)
        mark_changed(db, "turn", [turn.id])
        self._touched.add(session)

    def _remove_turn(self, number: int) -> None:
        db = self._db
        id, session = db.execute("SELECT id, session FROM turns WHERE n = ?", (number,)).fetchone()
        passages.unindex_turn(db, number)
        db.execute("DELETE FROM blocks WHERE turn = ?", (number,))
        db.execute("DELETE FROM turns WHERE n = ?", (number,))
        mark_changed(db, "turn", [id])
        self._touched.add(session)
