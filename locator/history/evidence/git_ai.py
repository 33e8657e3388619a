"""Reads git-ai's notes, which give a commit's lines to conversations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from locator.history.commits.log import Commit
from locator.history.commits.repository import Repository
from locator.history.evidence.mentions import Mention, line_range
from locator.sessions.model import Block, Role, Transcript, Turn
from locator.values import mapping, parse_object, records, string

REFS = ("refs/notes/ai", "refs/notes/ai-remote")
FETCH = "git fetch origin refs/notes/ai:refs/notes/ai"
_MAX_DEPTH = 3
_SPAN = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_ROLES: dict[str, Role] = {
    "user": "user",
    "assistant": "assistant",
    "thinking": "assistant",
    "plan": "assistant",
}


def mentions(repository: Repository, refs: Sequence[str], commit: Commit) -> Iterator[Mention]:
    sha = commit.sha
    # Git nests notes deeper as they grow in number.
    paths = ["/".join([*re.findall("..", sha[: 2 * n]), sha[2 * n :]]) for n in range(_MAX_DEPTH + 1)]
    names = [f"{ref}:{path}" for ref in refs if ref.startswith(REFS) for path in paths]
    note = next(filter(None, repository.blobs(names)), b"").decode(errors="replace")
    above, _, below = ("\n" + note).partition("\n---\n")
    about = parse_object(below)
    entries = mapping(about.get("prompts")) | mapping(about.get("sessions"))
    for key, lines in _attributions(above).items():
        record = mapping(entries.get(key))
        agent = mapping(record.get("agent_id"))
        if session := string(agent.get("id")):
            said = records(record.get("messages"))
            read = partial(_transcripts, string(agent.get("tool")), session, said, commit.authored)
            url = string(record.get("messages_url"))
            yield Mention(
                "git-ai note", session, url, "", dict(lines), read if said else None, f"{sha} {key}"
            )


def _attributions(text: str) -> dict[str, dict[str, list[range]]]:
    found: dict[str, dict[str, list[range]]] = defaultdict(lambda: defaultdict(list))
    path = ""
    for line in text.split("\n"):
        if line.startswith("  "):
            key, _, spans = line.strip().partition(" ")
            found[key.partition("::")[0]][path] += [
                line_range(int(start), int(end or start)) for start, end in _SPAN.findall(spans)
            ]
        elif line:
            path = line[1:-1] if line.startswith('"') else line
    return found


def _transcripts(tool: str, session: str, said: list[dict[str, Any]], time: float) -> list[Transcript]:
    """Early notes hold the conversation's words."""
    turns = []
    for number, message in enumerate(said):
        kind, text = string(message.get("type")), string(message.get("text"))
        if text and (role := _ROLES.get(kind)):
            block = Block("thinking" if kind == "thinking" else "text", role, text)
            turns.append(Turn(f"git-ai:{session}:{number}", role, time, (block,)))
    return [Transcript(tool or "unknown", session, "", tuple(turns))]
