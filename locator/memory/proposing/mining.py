"""What the transcripts show: how commands fare, which follow each other, and where the user said no."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from locator.memory.storing import ledger
from locator.store.sqlite import meta

SESSIONS_FOR_A_HABIT = 3
_STEPS = range(6, 1, -1)
_LONGEST_STEP = 200
_LONGEST_CORRECTION = 400
_CHANGE_FOLDER = re.compile(r"^cd \S+ *(?:&&|;) *")
_TAIL = re.compile(r"\s+2>&1$")
_NO_STEP = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|wc|echo|pwd|which|tree|sed|awk|sleep|cd|nl|locator|mkdir|apply_patch"
    r"|git (?:-C \S+ )?(?:status|diff|log|show|branch|rev-parse|ls-\w+|add|grep|blame|commit))\b"
)
_OBJECTION = re.compile(
    r"(?:no|nope|wrong|stop|wait|actually|that'?s (?:wrong|not \w+)|not like that)\s*[,.!:;—–-]+\s*", re.I
)
_RULE = re.compile(
    r"(?:^|[,;:] |\b(?:please|we|you should|you must|and|but) )(?:always|never)\b(?! mind)"
    r"|\bfrom now on\b|\bin (?:the )?future,|\bi (?:already )?told you\b|^remember(?: that| to|[:,])"
    r"|\bwe (?:don'?t|do not) use\b",
    re.I,
)
_ADVICE = re.compile(r"\b(?:use|prefer|instead|rather than|don'?t|do not|should(?:n'?t)?|must)\b", re.I)
_ONE_OFF = re.compile(r"\b(?:for now|this time|just yet|yet|right now|that one|this one)\b|\?$|```", re.I)


class Correction(NamedTuple):
    text: str
    session: str
    turn: str


def count_runs(db: sqlite3.Connection) -> None:
    """Counts this machine's runs of each remembered command, so that a shared transcript counts once."""
    commands = {
        " ".join(p.shown.text.split()): p.shown.memory
        for p in ledger.histories(db, "status = 'accepted' AND kind = 'command'")
    }
    if not commands:
        return
    query = """SELECT b.text, b.ok FROM blocks b JOIN turns t ON t.n = b.turn
        WHERE b.shell AND b.kind = 'call' AND b.ok IS NOT NULL AND t.replica = ?"""
    counts: Counter[tuple[str, str]] = Counter()
    for text, ok in db.execute(query, (meta(db, "replica"),)):
        whole = _plain(text)
        # Each step of a chain that succeeded did. Of one that failed, we do not know which step it was.
        steps = whole.split(" && ") if ok and not re.search(r"[;|]", whole) else []
        for step in {whole, *steps} & commands.keys():
            counts[commands[step], "seen-success" if ok else "seen-failure"] += 1
    for (memory, action), total in counts.items():
        ledger.count(db, memory, action, total=total)


def routines(db: sqlite3.Connection) -> Iterator[tuple[tuple[str, ...], int]]:
    """The longest runs of commands that succeeded in that order in several sessions, and in how many."""
    query = """SELECT t.session, b.text FROM blocks b JOIN turns t ON t.n = b.turn
        WHERE b.shell AND b.kind = 'call' AND b.ok ORDER BY t.session, t.time, t.seq, b.n"""
    sessions: dict[int, list[str]] = defaultdict(list)
    for session, text in db.execute(query):
        step, steps = _plain(text), sessions[session]
        if (
            "\n" not in text.strip()
            and len(step) <= _LONGEST_STEP
            and not _NO_STEP.match(step)
            and [step] != steps[-1:]
        ):
            steps.append(step)
    found: list[set[str]] = []
    for size in _STEPS:
        counts = Counter(
            run
            for steps in sessions.values()
            for run in dict.fromkeys(tuple(steps[at : at + size]) for at in range(len(steps) - size + 1))
        )
        for run, count in counts.most_common():
            if (
                count >= SESSIONS_FOR_A_HABIT
                and len(set(run)) == size
                and all(len(set(run) & old) < 2 for old in found)
            ):
                found.append(set(run))
                yield run, count


def corrections(db: sqlite3.Connection, since: float) -> Iterator[Correction]:
    """The user's own words, where they object to what the agent did or lay down a rule. The latest first."""
    query = f"""SELECT b.text, s.id, t.id, EXISTS (SELECT 1 FROM turns e WHERE e.session = t.session
            AND e.role = 'assistant' AND (e.time, e.seq) < (t.time, t.seq))
        FROM turns t JOIN blocks b ON b.turn = t.n JOIN sessions s ON s.n = t.session
        WHERE t.role = 'user' AND b.origin = 'user' AND b.kind = 'text' AND t.subagent = '' AND t.time >= ?
        AND t.replica = ? AND length(b.text) <= {_LONGEST_CORRECTION} ORDER BY t.time DESC"""
    for said, session, turn, answers in db.execute(query, (since, meta(db, "replica"))).fetchall():
        objection = _OBJECTION.match(said := said.strip()) if answers else None
        sentences = re.split(r"(?<=[.!?])\s+|\n+", said[objection.end() :] if objection else said)
        kept = [
            s
            for s in sentences
            if (_RULE.search(s) or (objection and _ADVICE.search(s))) and not _ONE_OFF.search(s)
        ]
        if len((text := " ".join(kept)).split()) >= 4:
            yield Correction(text, session, turn)


def _plain(command: str) -> str:
    return _TAIL.sub("", _CHANGE_FOLDER.sub("", " ".join(command.split())))
