"""Reads git-ai's notes, which give a commit's lines to conversations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from locator.history.commits.log import Commit
from locator.history.commits.repository import Repository
from locator.history.evidence.mentions import Mention, line_range, path_among
from locator.sessions.model import Block, Transcript
from locator.values import mapping, parse_object, records, string

REFS = ("refs/notes/ai", "refs/notes/ai-remote")
FETCH = "git fetch origin refs/notes/ai:refs/notes/ai"
_MAX_DEPTH = 3
_SPAN = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


def mentions(repository: Repository, refs: Sequence[str], commit: Commit) -> Iterator[Mention]:
    sha = commit.sha
    # Git nests notes deeper as they grow in number.
    paths = ["/".join([*re.findall("..", sha[: 2 * n]), sha[2 * n :]]) for n in range(_MAX_DEPTH + 1)]
    names = [f"{ref}:{path}" for ref in refs if ref.startswith(REFS) for path in paths]
    note = next(filter(None, repository.blobs(names)), b"").decode(errors="replace").replace("\r\n", "\n")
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
            path = path_among(line[1:-1] if line.startswith('"') else line, ())
    return found


def _transcripts(tool: str, session: str, said: list[dict[str, Any]], time: float) -> list[Transcript]:
    """Early notes hold the conversation's words. The earliest give tools' output the type `user`."""
    from locator.sessions.readers import blocks, claude, collector  # noqa: PLC0415

    kinds = [string(message.get("type")) for message in said]
    after_calls = [kind for before, kind in pairwise(kinds) if before == "tool_use"]
    has_outputs = after_calls.count("user") > after_calls.count("assistant")
    draft, unanswered = collector.Draft(tool or "unknown", session), 0
    for number, (kind, message) in enumerate(zip(kinds, said, strict=True)):
        text = string(message.get("text"))
        found: list[Block] = []
        if kind == "tool_use":
            unanswered += has_outputs
        elif kind == "user" and unanswered:
            # It is left out: without its call, nothing says whether it shows a denied file.
            unanswered -= 1
        elif kind == "user":
            found = claude.typed(text.strip())
        elif kind in ("assistant", "plan", "thinking"):
            found, unanswered = blocks.thinking(text) if kind == "thinking" else blocks.reply(text), 0
        draft.add(f"git-ai:{session}:{number}", time, found)
    return [draft.transcript()]
