"""Finds the command that made a commit, or an earlier version of it."""

import posixpath
import re
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from locator.history.commits import messages
from locator.history.commits.log import Commit
from locator.history.linking.writes import SessionKey
from locator.sessions.model import COMMIT_LINE

# A command may wait this long for the user's approval, or for a slow hook.
_BEFORE = 12 * 3600
_AFTER = 600
_SAME_MOMENT = 180
_LOGGING_DELAY = 45
"""Some agents time a command at its end. One that is later than this made no earlier version."""
_MIN_SUBJECT = 20
"""A shorter subject, such as "fix tests", names a commit only at the moment of its making."""
_MIN_DRAFTED_SUBJECT = 30
_WORDED, BY_MESSAGE, _REWRITTEN, _CERTAIN = range(4)
_MAKING = re.compile(r"\bgit\b[^\n|;&]*\s(?:commit|revert|ci)\b(?!-)")
_COPYING = re.compile(
    r"\bgit\b[^\n|;&]*\s(?:cherry-pick|rebase|am|log|show|reflog)\b|\b(?:cat|grep|tail|rg)\s"
)
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.M)
"""As a tool that reads files puts it before each line."""
_PULL_REQUEST = re.compile(r" \(#\d+\)$")
_COMMANDS = """SELECT s.agent, s.id, t.id, b.time, b.text, b.ok, u.id, r.time, r.text
    FROM blocks b CROSS JOIN turns t ON t.n = b.turn CROSS JOIN sessions s ON s.n = t.session
    LEFT JOIN blocks r ON r.call_id != '' AND r.call_id = b.call_id AND r.kind = 'result'
        AND r.time >= b.time AND (SELECT session FROM turns WHERE n = r.turn) = t.session
    LEFT JOIN turns u ON u.n = r.turn
    WHERE b.shell AND b.time BETWEEN :since AND :until
        AND (instr(b.text, 'git') OR b.time BETWEEN :moment - :near AND :moment + 1)
    ORDER BY b.time"""

_LATER_OUTPUT = """SELECT t.id, b.text FROM turns t CROSS JOIN blocks b ON b.turn = t.n
    WHERE t.session = (SELECT n FROM sessions WHERE agent = ? AND id = ?) AND t.time BETWEEN ? AND ?
        AND b.kind = 'result' AND instr(b.text, ?)"""

_SAYING = """SELECT s.agent, s.id, t.id, b.origin, b.text
    FROM sessions s CROSS JOIN turns t ON t.session = s.n CROSS JOIN blocks b ON b.turn = t.n
    WHERE s.started <= :until AND s.ended >= :since AND t.time BETWEEN :since AND :until
        AND instr(b.text, :subject)
    ORDER BY t.time, t.seq"""


class Claim(NamedTuple):
    session: SessionKey
    turns: tuple[str, ...]
    """The command, and its result where that is the evidence."""
    certainty: int
    """The higher, the surer."""
    evidence: str


def claims(db: sqlite3.Connection, commit: Commit) -> dict[SessionKey, Claim]:
    """The surest claim of each session that has one."""
    found: dict[SessionKey, Claim] = {}
    unfinished: dict[SessionKey, str] = {}
    # Amending, rebasing and cherry-picking keep the author date, so the first version was made then.
    for moment in dict.fromkeys((commit.authored, commit.committed)):
        window = {"since": moment - _BEFORE, "until": moment + _AFTER, "moment": moment, "near": _SAME_MOMENT}
        for agent, session, turn, time, command, ok, result, ended, output in db.execute(_COMMANDS, window):
            then = time - _SAME_MOMENT <= moment <= (ended or time) + _SAME_MOMENT
            later = time > moment + _LOGGING_DELAY
            if verdict := _judged(commit, command, output or "", ok, then, later):
                certainty, evidence, needs_result = verdict
                key = SessionKey(agent, session)
                if key not in found or certainty > found[key].certainty:
                    found[key] = Claim(key, (turn, result) if needs_result else (turn,), certainty, evidence)
            if ok != 0 and not later and _MAKING.search(command) and not COMMIT_LINE.search(output or ""):
                unfinished[SessionKey(agent, session)] = turn
    if all(claim.certainty != _CERTAIN for claim in found.values()):
        found |= {claim.session: claim for claim in _reported_later(db, commit, unfinished)}
    makers = {key: claim for key, claim in found.items() if claim.certainty == _CERTAIN}
    # A commit that was never rewritten had one maker. Others only used the same words.
    return makers if makers and commit.authored == commit.committed else found


def _reported_later(
    db: sqlite3.Connection, commit: Commit, commands: dict[SessionKey, str]
) -> Iterator[Claim]:
    """A command that runs long, or in the background, has its output in a later result or notice."""
    window = commit.committed - 1, commit.committed + _BEFORE
    for session, command in commands.items():
        for turn, output in db.execute(_LATER_OUTPUT, (*session, *window, commit.sha[:7])):
            if any(
                commit.sha.startswith(line[1]) for line in COMMIT_LINE.finditer(_LINE_NUMBER.sub("", output))
            ):
                yield Claim(session, (command, turn), _CERTAIN, "made this commit")
                break


def _judged(
    commit: Commit, command: str, output: str, ok: int | None, then: bool, later: bool
) -> tuple[int, str, bool] | None:
    making = bool(_MAKING.search(command))
    reported = [
        (line[1], line[0].partition(f"{line[1]}] ")[2].strip()) for line in COMMIT_LINE.finditer(output)
    ]
    # A script may commit too. What merely shows or copies a commit did not make it.
    if any(commit.sha.startswith(sha) for sha, _ in reported) and (
        making or (then and not _COPYING.search(command))
    ):
        return _CERTAIN, "made this commit", True
    if not making:
        return None
    for sha, subject in reported:
        picked = any(original.startswith(sha) for original in messages.picked_from(commit.message))
        if picked or (then and not later and subject == commit.subject):
            return _REWRITTEN, f"made this commit's earlier version {sha[:7]}", True
    # GitHub gives a squashed branch the subject of its only commit, and the number of the pull request.
    squashed = _PULL_REQUEST.sub("", commit.subject)
    if squashed != commit.subject and len(squashed) >= _MIN_SUBJECT and not later:
        for sha, subject in reported:
            if subject == squashed:
                return _REWRITTEN, f"made this commit's earlier version {sha[:7]}", True
    if reported or not commit.subject or commit.subject not in command.replace("\\", ""):
        return None
    if then and ok != 0:
        return BY_MESSAGE, "ran `git commit` with this commit's message", False
    if len(commit.subject) >= _MIN_SUBJECT:
        return _WORDED, "wrote this commit's message in a `git commit` command", False
    return None


def drafts(db: sqlite3.Connection, commit: Commit, paths: Iterable[str]) -> list[Claim]:
    """Conversations that worded the message beforehand, in a plan or a reply, for someone else to commit."""
    if len(commit.subject) < _MIN_DRAFTED_SUBJECT:
        return []
    names = {posixpath.basename(path) for path in paths}
    window = {"since": commit.authored - _BEFORE, "until": commit.authored, "subject": commit.subject}
    found: dict[SessionKey, Claim | None] = {}
    for agent, session, turn, origin, text in db.execute(_SAYING, window):
        key = SessionKey(agent, session)
        if origin == "tool":  # It read the words somewhere, so they are an older commit's.
            found.setdefault(key, None)
        elif origin == "assistant" and (
            re.search(rf"git commit\b[^\n]*{re.escape(commit.subject)}", text)
            or any(n in text for n in names)
        ):
            found.setdefault(
                key, Claim(key, (turn,), _WORDED, "drafted this commit's subject, word for word")
            )
    return [claim for claim in found.values() if claim]
