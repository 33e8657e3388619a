"""A session at a glance, picked from its own words. It is worked out whenever the session changes."""

import json
import re
import sqlite3
from collections import Counter
from dataclasses import asdict

from locator.regex import regex
from locator.sessions.queries import IN_ORDER
from locator.sessions.results import CommandRun, Digest
from locator.sessions.titles import title_from

_TITLED = "titled"
_TEXT_SIZE = 600
_LINE_SIZE = 160
_MOST_FILES = 40
_MOST_COMMANDS = 12
_MOST_OPEN = 5
_SHORTEST_REQUEST = 12
_LOOKING = regex(
    r"(?:ls|cat|head|tail|grep|rg|find|wc|echo|pwd|which|tree|sed -n|sleep|locator"
    r"|git (?:-C \S+ )?(?:status|diff|log|show|branch|rev-parse|ls-\w+|add))\b"
)
_CHANGE_FOLDER = regex(r"^cd \S+ (?:&&|;) ")
_CHECK = regex(r"test|lint|check|build|mypy|tsc|vet|clippy|\bmake\b")
_OPEN = regex(
    r"\bTODO\b|\[ \]|(?i:\bnot yet\b|\bstill (?:needs?|fail\w*|to do|open|missing)\b|\bleft to do\b"
    r"|\b(?:could not|couldn't|did not|didn't|haven't|was unable to) \w+|\bnext step\b|\bfollow-up\b)"
)


def refresh(db: sqlite3.Connection, session: int) -> None:
    digest = _digest(db, session)
    db.execute(
        """UPDATE sessions SET (started, ended, turns, request, digest) = (
            SELECT coalesce(min(time), 0), coalesce(max(time), 0), count(*), ?2, ?3
            FROM turns WHERE session = ?1) WHERE n = ?1""",
        (session, made_title(db, session), json.dumps(asdict(digest) | {_TITLED: True}, ensure_ascii=False)),
    )


def lacks_title(db: sqlite3.Connection, session: int) -> bool:
    """Whether the bare first request stands in for it, as in a store that an earlier version wrote."""
    query = "SELECT 1 FROM sessions WHERE n = ? AND title = '' AND json_extract(digest, ?) IS NULL"
    return bool(db.execute(query, (session, f"$.{_TITLED}")).fetchone())


def made_title(db: sqlite3.Connection, session: int) -> str:
    blocks = "FROM turns t CROSS JOIN blocks b ON b.turn = t.n WHERE t.session = ?"
    asked = "b.kind = 'text' AND t.subagent = '' AND 'user' IN (b.origin, t.role)"
    requests = db.execute(f"SELECT b.text {blocks} AND {asked} {IN_ORDER}, b.n", (session,)).fetchall()
    committing = "b.shell AND b.ok IS NOT 0 AND instr(b.text, 'commit')"
    commands = db.execute(f"SELECT b.text {blocks} AND {committing} {IN_ORDER}, b.n", (session,)).fetchall()
    return _line(title_from([text for (text,) in requests], (text for (text,) in commands)))


def stored_digest(text: str) -> Digest:
    found = json.loads(text)
    commands = tuple(CommandRun(**run) for run in found["commands"])
    return Digest(
        found["request"], found["outcome"], tuple(found["files"]), commands, tuple(found["left_open"])
    )


def shorten(text: str, size: int) -> str:
    """Cut after a whole word."""
    text = text.strip()
    return text if len(text) <= size else (text[:size].rsplit(None, 1) or [""])[0] + " …"


def _line(text: str) -> str:
    return shorten(" ".join(text[: _LINE_SIZE * 4].split()), _LINE_SIZE)


def _digest(db: sqlite3.Connection, session: int) -> Digest:
    rows = db.execute(
        f"""SELECT b.kind, b.origin, t.role, t.subagent, b.path, b.ok, iif(b.kind = 'edit', '', b.text)
        FROM turns t CROSS JOIN blocks b ON b.turn = t.n
        WHERE t.session = ? AND (b.shell OR b.kind IN ('text', 'edit')) {IN_ORDER}, b.n""",
        (session,),
    )
    requests: list[str] = []
    outcome = unanswered = ""
    files: Counter[str] = Counter()
    runs: dict[str, CommandRun] = {}
    for kind, origin, role, subagent, path, ok, text in rows:
        if kind == "edit":
            unanswered = ""
            if ok != 0 and not re.match(r"/|~|\w:/", path):
                files[path] += 1
        elif kind == "call":
            command = _line(_CHANGE_FOLDER.sub("", text.strip()).partition("\n")[0])
            if not _LOOKING.match(command):
                last = runs.pop(command, CommandRun(command, 0, 0, None))
                ended = None if ok is None else bool(ok)
                runs[command] = CommandRun(command, last.runs + 1, last.failures + (ok == 0), ended)
        elif not subagent and "user" in (origin, role):
            requests.append(text)
            unanswered = text
        elif not subagent:
            outcome, unanswered = text, ""
    request = next((text for text in requests if len(text) >= _SHORTEST_REQUEST), "".join(requests[:1]))
    latest = list(runs.values())[-_MOST_COMMANDS:]
    return Digest(
        shorten(request, _TEXT_SIZE),
        shorten(outcome, _TEXT_SIZE),
        tuple(path for path, _ in files.most_common(_MOST_FILES)),
        tuple(latest),
        _left_open(unanswered, outcome, latest),
    )


def _left_open(unanswered: str, outcome: str, runs: list[CommandRun]) -> tuple[str, ...]:
    found = [f"Not answered: {_line(unanswered)}"] if unanswered else []
    checks = [run for run in runs if _CHECK.search(run.command)]
    if checks and checks[-1].ok is False:
        found.append(f"Failed when last run: {checks[-1].command}")
    sentences = [part.strip(" -*") for part in re.split(r"(?<=[.!?])\s+|\n", outcome.strip())]
    if not unanswered:
        found += [_line(s) for s in sentences if _OPEN.search(s) or (s is sentences[-1] and s.endswith("?"))]
    return tuple(found[:_MOST_OPEN])
