"""Agent Trace (agent-trace.dev), an open format for which conversation wrote which lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from locator import __version__, values
from locator.git import literal
from locator.history.commits.diffs import Diffs
from locator.history.commits.log import Commit
from locator.history.commits.repository import Repository
from locator.history.evidence.mentions import Mention, line_range, path_among
from locator.history.results import CommitStory, Why
from locator.values import Record, mapping, parse_object, seconds, string

SPECIFICATION = "0.1.0"
_FOLDER = ".agent-trace"
_MOST_ANCESTORS = 30
"""An edit may stay uncommitted while so many other commits are made."""
_AT_ONCE = 60
"""A record that is made by a commit's hook comes within so many seconds of it."""
_REVISION = re.compile(rb'"revision"\s*:\s*"([0-9a-f]{40,64})"')


def stored_records(repository: Repository) -> dict[str, list[bytes]]:
    """The checkout's records by revision, not yet parsed."""
    found = defaultdict(list)
    for file in sorted((repository.root / _FOLDER).glob("*.json*")):
        inside = file.resolve().parent == repository.root / _FOLDER and file.is_file()
        if inside and not repository.deny.denies(f"{_FOLDER}/{file.name}"):
            data = file.read_bytes()
            for record in data.split(b"\n") if file.suffix == ".jsonl" else [data]:
                if revision := _REVISION.search(record):
                    found[revision[1].decode()].append(record)
    return found


def mentions(
    repository: Repository, diffs: Diffs, stored: dict[str, list[bytes]], commit: Commit
) -> Iterator[Mention]:
    """A record names the commit that it describes, or HEAD at the time of an edit, without saying which."""
    if not stored:
        return
    changed = [file.path for file in diffs.files(commit.sha)]
    ancestors = repository.ask("rev-list", "--first-parent", f"-{_MOST_ANCESTORS + 1}", commit.sha).split()
    lines: dict[tuple[str, str], dict[str, list[range]]] = defaultdict(lambda: defaultdict(list))
    for revision in ancestors:
        for record in map(parse_object, stored.get(revision, ())):
            for session, url, path, spans in _attributions(record, changed):
                is_of_revision = _describes(repository, diffs, revision, record, path, spans)
                if revision == commit.sha:
                    belongs = is_of_revision
                else:
                    belongs = not is_of_revision and _taken_by(repository, commit, revision, record, path)
                if belongs:
                    lines[session, url][path] += spans
    yield from (Mention("Agent Trace record", *key, lines=dict(paths)) for key, paths in lines.items())


def _attributions(record: Record, changed: Sequence[str]) -> Iterator[tuple[str, str, str, Sequence[range]]]:
    """Session, web address, path and lines, for those of its files that are among the changed ones."""
    metadata = mapping(record.get("metadata"))
    named = string(metadata.get("conversation_id")) or string(metadata.get("session_id"))
    for file in values.records(record.get("files")):
        path = path_among(string(file.get("path")), changed)
        for conversation in values.records(file.get("conversations")) if path in changed else ():
            url = string(conversation.get("url"))
            last = unquote(url.replace("\\", "/").rstrip("/").rpartition("/")[2])
            if (session := named or last.removesuffix(".jsonl")) and (spans := _agents_ranges(conversation)):
                yield session, url if url.startswith(("https://", "http://")) else "", path, spans


def _describes(
    repository: Repository, diffs: Diffs, revision: str, record: Record, path: str, spans: Sequence[range]
) -> bool:
    """Whether the revision added such lines, and no later commit took the file after the record was made."""
    # The reference hook calls itself 1.0, and only ever records edits.
    if record.get("version") == "1.0":
        return False
    runs = [run for file in diffs.of(revision, [path]) if file.path == path for run in file.runs if run.added]
    if not any(
        span.start < run.new_start + len(run.added) and run.new_start < span.stop
        for run in runs
        for span in spans
    ):
        return False
    time = seconds(record.get("timestamp"))
    if time <= diffs.commit(revision).committed + _AT_ONCE:
        return True
    later = repository.ask("log", "--format=%ct", f"{revision}..HEAD", "--", literal(path)).split()
    return not later or int(later[-1]) + 1 < time


def _taken_by(repository: Repository, commit: Commit, revision: str, record: Record, path: str) -> bool:
    """Whether the commit is the first to change the file after the edit."""
    if seconds(record.get("timestamp")) > commit.committed + 1:
        return False
    return revision in commit.parents or not repository.ask(
        "rev-list", "-1", f"{revision}..{commit.sha}^", "--", literal(path)
    )


def _agents_ranges(conversation: dict[str, Any]) -> Sequence[range]:
    return [
        line_range(span.get("start_line"), span.get("end_line"))
        for span in values.records(conversation.get("ranges"))
        if mapping(span.get("contributor") or conversation.get("contributor")).get("type") != "human"
    ]


def records(answer: Why) -> list[dict[str, Any]]:
    """One record for each commit with lines from a known conversation. They hold none of its words."""
    return [record for commit in answer.commits if (record := _record(commit))["files"]]


def _record(commit: CommitStory) -> dict[str, Any]:
    import uuid  # noqa: PLC0415

    files: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for session in commit.sessions:
        for path in dict.fromkeys(span.path for span in session.spans):
            lines = [
                {"start_line": s.start_line, "end_line": s.end_line} for s in session.spans if s.path == path
            ]
            url = f"locator://sessions/{quote(session.agent, safe='')}/{quote(session.id, safe='')}"
            files[path].append({"url": url, "contributor": {"type": "ai"}, "ranges": lines})
    return {
        "version": SPECIFICATION,
        # The same links give the same id, so that a second export adds nothing new.
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, repr((commit.sha, dict(files))))),
        "timestamp": commit.date or datetime.now(UTC).isoformat(timespec="seconds"),
        **({"vcs": {"type": "git", "revision": commit.sha}} if commit.sha else {}),
        "tool": {"name": "locator", "version": __version__},
        "files": [{"path": path, "conversations": found} for path, found in files.items()],
        "metadata": {"dev.locator": {"evidence": {one.id: one.evidence for one in commit.sessions}}},
    }
