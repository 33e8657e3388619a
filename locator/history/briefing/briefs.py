"""The brief of a range of commits, and that of one conversation."""

import sqlite3
from collections.abc import Sequence

from locator.history.briefing.telling import LEAD_ROOM, ROOM, Teller
from locator.history.briefing.work import NetChange, Work
from locator.history.commits.diffs import FileDiff
from locator.history.linking.linker import Linker
from locator.history.linking.writes import SessionKey, Write
from locator.history.results import Brief, ConversationBrief, Unexplained
from locator.sessions.queries import Edit
from locator.sessions.recalling.answers import Fates
from locator.sessions.results import Fate, SessionCommit

_GONE = ("replaced", "reverted")


def range_brief(linker: Linker, shas: Sequence[str], diff: Sequence[FileDiff], fates: Fates) -> Brief:
    """`diff` is the net change of the commits."""
    net = NetChange(linker, shas, diff)
    total = sum(net.weights.values()) or 1.0
    paths = {file.path for sha in shas for file in linker.diffs.files(sha)}
    conversations: list[ConversationBrief] = []
    for session, work in sorted(net.works.items(), key=lambda one: -one[1].weight):
        teller = Teller(linker.db, session)
        until = max(linker.diffs.commit(sha).committed for sha in work.commits)
        lost = _left_nothing(teller, work, paths, until)
        # What a commit after the range replaced was not dropped by this change.
        given_up = [
            (edits, fate)
            for edits, fate in _given_up(teller, lost, fates(lost) if lost else [])
            if (fate.commit in shas if fate.commit else not _wrote(edits, work.committed))
        ]
        conversations.append(
            teller.brief(work, work.weight / total, ROOM if conversations else LEAD_ROOM, given_up)
        )
    known = {sha for work in net.works.values() for sha in work.commits}
    unexplained = [Unexplained(sha, round(net.weights[sha] / total, 3)) for sha in shas if sha not in known]
    runs = [run for file in diff for run in file.runs]
    return Brief(
        tuple(conversations),
        tuple(sorted(unexplained, key=lambda one: -one.share)),
        len(diff),
        sum(len(run.added) for run in runs),
        sum(len(run.removed) for run in runs),
    )


def session_brief(
    db: sqlite3.Connection, session: SessionKey, commits: Sequence[SessionCommit], fates: Fates
) -> ConversationBrief:
    teller, work = Teller(db, session), Work()
    own = {commit.sha for commit in commits}
    judged = _given_up(teller, teller.attempts, fates(teller.attempts))
    given_up = [(edits, fate) for edits, fate in judged if not fate.commit or fate.commit in own]
    # If nothing of it was ever committed, that is its work all the same.
    given_up = given_up if len(given_up) < len(teller.attempts) else []
    for edits in teller.attempts:
        for edit in edits if all(edits is not lost for lost, _ in given_up) else ():
            write = Write(session, edit.turn, edit.time, edit.old_text, edit.new_text)
            for line in set(edit.new_text.split("\n")) ^ set(edit.old_text.split("\n")):
                work.credit(edit.turn, edit.path, line).edit = write, edit.path
    for deed in work.deeds.values():
        deed.lines.sort()
    work = work if work.deeds else teller.talk()
    work.commits = [commit.sha for commit in commits]
    return teller.brief(work, 1.0, LEAD_ROOM, given_up)


def _left_nothing(teller: Teller, work: Work, paths: set[str], until: float) -> list[list[Edit]]:
    """Its attempts at this change of which no line stays. A long session may have served other branches."""
    ours = [at for at, edits in enumerate(teller.attempts) if _wrote(edits, work.committed)]
    return [
        edits
        for edits in teller.attempts[max(ours[0] - 1, 0) if ours else len(teller.attempts) :]
        if edits[0].time <= until
        and any(edit.path in paths for edit in edits)
        and not _wrote(edits, set(work.deeds))
    ]


def _given_up(
    teller: Teller, attempts: Sequence[list[Edit]], fates: Sequence[Fate | None]
) -> list[tuple[list[Edit], Fate]]:
    return [
        (edits, fate)
        for edits, fate in zip(attempts, fates, strict=True)
        if fate
        and (
            fate.state in _GONE or (fate.state == "never committed" and not teller.went_into_a_commit(edits))
        )
    ]


def _wrote(edits: Sequence[Edit], turns: set[str]) -> bool:
    return any(edit.turn in turns for edit in edits)
