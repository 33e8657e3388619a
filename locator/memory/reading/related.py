"""What a memory is related to."""

import json
import sqlite3

from locator.git import git_line
from locator.memory.entries import Version
from locator.memory.results import Link, Memory
from locator.memory.storing import ledger
from locator.memory.storing.state import History
from locator.sessions.storing.digest import shorten
from locator.workspace import Workspace

_LABEL_SIZE = 80
_MOST_MEMORIES = 8
_CALL_SECONDS = 600
_QUOTED = 40


def origin(db: sqlite3.Connection, past: History) -> tuple[str, str, str] | None:
    """The session, turn and words that it came from. They are looked up late: transcripts lag behind."""
    for version in reversed(past.versions.values()):
        if found := _origin(db, version):
            return found
    return None


def related(db: sqlite3.Connection, workspace: Workspace, past: History, memory: Memory) -> list[Link]:
    one = past.shown
    links = [
        Link("symbol" if a.symbol else "file", f"{a.path}:{a.start_line}", a.symbol or a.path)
        for a in memory.anchors
    ]
    if one.commit and workspace.has_git:
        subject = git_line(
            workspace.root, "log", "-1", "--no-show-signature", "--format=%s", one.commit, "--"
        )
        links += [Link("commit", one.commit, _label(subject))] if subject else []
    if memory.scope == "project" and (found := origin(db, past)):
        session, turn, said = found
        title = "SELECT iif(title != '', title, request) FROM sessions WHERE id = ? AND turns"
        links.append(Link("session", session, _label(db.execute(title, (session,)).fetchone()[0])))
        links.append(Link("turn", turn, _label(said)))
    others = ledger.histories(
        db,
        f"""status = 'accepted' AND id != ?1 AND (id = ?2 OR (session = ?3 AND session != '')
            OR id IN (SELECT b.memory FROM memory_anchors a JOIN memory_anchors b USING (path, name)
                WHERE a.memory = ?1)
            OR (tags != '[]' AND EXISTS (SELECT 1 FROM json_each(tags)
                WHERE value IN (SELECT value FROM json_each(?4)))))
        ORDER BY time DESC LIMIT {_MOST_MEMORIES}""",
        *(one.memory, one.merged_into, one.session, json.dumps(one.tags)),
    )
    return links + [Link("memory", other.shown.memory, _label(other.shown.text)) for other in others]


def _origin(db: sqlite3.Connection, version: Version) -> tuple[str, str, str] | None:
    joins = "FROM sessions s JOIN turns t ON t.session = s.n JOIN blocks b ON b.turn = t.n"
    select = f"SELECT s.id, t.id, b.text {joins}"
    if version.turn:
        return db.execute(f"{select} WHERE t.id = ?", (version.turn,)).fetchone()  # type: ignore[no-any-return]
    session, agent = version.session, version.source.partition("agent:")[2]
    if agent and not session:
        # An MCP server is not told the session, but the transcript holds the call.
        call = db.execute(
            f"""SELECT s.id {joins} WHERE s.agent = ?1 AND s.ended >= ?2 - {_CALL_SECONDS} AND b.kind = 'call'
            AND abs(t.time - ?2) < {_CALL_SECONDS}
            AND instr(b.tool || b.text, 'remember') AND instr(b.text, ?3)""",
            (agent, version.time, version.text.partition("\n")[0][:_QUOTED]),
        ).fetchone()
        session = call[0] if call else ""
    query = f"""{select} WHERE s.id = ? AND t.time <= ? AND b.kind = 'text' AND b.origin = 'user'
        AND t.subagent = '' ORDER BY t.time DESC, t.seq DESC LIMIT 1"""
    return db.execute(query, (session, version.time)).fetchone() if session else None


def _label(text: str) -> str:
    return shorten(" ".join(text.split()), _LABEL_SIZE)
