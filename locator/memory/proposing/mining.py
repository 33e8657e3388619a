"""What the transcripts show: how commands fare, and which follow each other."""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from locator.memory.storing import ledger
from locator.store.cache import LISTED
from locator.store.sqlite import meta

SESSIONS_FOR_A_HABIT = 3
_STEPS = range(6, 1, -1)
_LONGEST_STEP = 200
_CHANGE_FOLDER = re.compile(r"^cd \S+ *(?:&&|;) *")
_TAIL = re.compile(r"\s+2>&1$")
_NO_STEP = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|wc|echo|pwd|which|tree|sed|awk|sleep|cd|nl|locator|mkdir|apply_patch"
    r"|git (?:-C \S+ )?(?:status|diff|log|show|branch|rev-parse|ls-\w+|add|grep|blame|commit))\b"
)
# Every agent formats, tests and pushes without being told how.
_EVERYDAY = re.compile(r"^(?:git|gh)\b|test|lint|check|fmt|format|build|vet|mypy|tsc|clippy")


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


def routines(db: sqlite3.Connection, replicas: Collection[str]) -> Iterator[tuple[tuple[str, ...], int]]:
    """The longest runs of commands that succeeded in that order in several sessions, and in how many."""
    query = f"""SELECT t.session, b.text FROM blocks b JOIN turns t ON t.n = b.turn
        WHERE b.shell AND b.kind = 'call' AND b.ok AND t.replica IN {LISTED}
        ORDER BY t.session, t.time, t.seq, b.n"""
    sessions: dict[int, list[str]] = defaultdict(list)
    for session, text in db.execute(query, [json.dumps(list(replicas))]):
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
                and not all(map(_EVERYDAY.search, run))
                and all(len(set(run) & old) < 2 for old in found)
            ):
                found.append(set(run))
                yield run, count


def _plain(command: str) -> str:
    return _TAIL.sub("", _CHANGE_FOLDER.sub("", " ".join(command.split())))
