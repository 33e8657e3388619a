"""Agent Trace (agent-trace.dev), an open format for which conversation wrote which lines."""

import uuid
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from locator import __version__
from locator.history.results import CommitStory, Why

SPECIFICATION = "0.1.0"


def records(answer: Why) -> list[dict[str, Any]]:
    """One record for each commit with lines from a known conversation. They hold none of its words."""
    return [record for commit in answer.commits if (record := _record(commit))["files"]]


def _record(commit: CommitStory) -> dict[str, Any]:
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
