"""Agent Trace (agent-trace.dev), an open format for which conversation wrote which lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from locator import __version__, values
from locator.history.commits.log import Commit
from locator.history.commits.repository import Repository
from locator.history.evidence.mentions import Mention, line_range
from locator.history.results import CommitStory, Why
from locator.values import mapping, parse_object, string

SPECIFICATION = "0.1.0"
_FOLDER = ".agent-trace"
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


def mentions(stored: dict[str, list[bytes]], commit: Commit) -> Iterator[Mention]:
    # The reference hook calls itself 1.0 and records HEAD at the time of the edit: the commit's parent.
    own = [one for one in map(parse_object, stored.get(commit.sha, ())) if one.get("version") != "1.0"]
    before = map(parse_object, stored.get(commit.parents[0], ()) if commit.parents else ())
    hooked = [one for one in before if one.get("version") == "1.0" and _time(one) <= commit.committed + 1]
    lines: dict[tuple[str, str], dict[str, list[range]]] = defaultdict(lambda: defaultdict(list))
    for record in own + hooked:
        metadata = mapping(record.get("metadata"))
        named = string(metadata.get("conversation_id")) or string(metadata.get("session_id"))
        for file in values.records(record.get("files")):
            for conversation in values.records(file.get("conversations")):
                url = string(conversation.get("url"))
                session = named or unquote(url.rstrip("/").rpartition("/")[2]).removesuffix(".jsonl")
                if session and (spans := _agents_ranges(conversation)):
                    address = url if url.startswith(("https://", "http://")) else ""
                    lines[session, address][string(file.get("path"))] += spans
    return (Mention("Agent Trace record", *key, lines=dict(paths)) for key, paths in lines.items())


def _agents_ranges(conversation: dict[str, Any]) -> Sequence[range]:
    return [
        line_range(span.get("start_line"), span.get("end_line"))
        for span in values.records(conversation.get("ranges"))
        if mapping(span.get("contributor") or conversation.get("contributor")).get("type") != "human"
    ]


def _time(record: dict[str, Any]) -> float:
    try:
        return datetime.fromisoformat(string(record.get("timestamp"))).timestamp()
    except ValueError:
        return 0.0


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
