"""Reads Entire's checkpoints, which hold the transcripts behind a commit."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from locator.history.commits import messages
from locator.history.commits.log import Commit
from locator.history.commits.repository import Repository
from locator.history.evidence.mentions import Mention
from locator.sessions.model import Transcript
from locator.sessions.readers import read_bytes
from locator.values import parse_object, records, string

BRANCH = "entire/checkpoints/v1"
REFS = (f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}")
OWN_REFS = "refs/entire/checkpoints"
"""Newer set-ups keep one ref for each checkpoint, under this."""
_SOURCE = "Entire checkpoint"
_FETCH = (
    "Try `git fetch origin 'refs/entire/*:refs/entire/*'`, "
    f"or `git fetch origin {BRANCH}:refs/remotes/origin/{BRANCH}`."
)
_DATE_PREFIX = re.compile(r"^\d{4}-\d\d-\d\d-")


def mentions(repository: Repository, refs: Sequence[str], commit: Commit) -> Iterator[Mention]:
    branches = [ref for ref in refs if ref.endswith(BRANCH)]
    for checkpoint in messages.checkpoints(commit.message):
        places = [(f"{OWN_REFS}/{checkpoint[-2:]}/{checkpoint}", "")] if OWN_REFS in refs else []
        places += [(branch, f"{checkpoint[:2]}/{checkpoint[2:]}/") for branch in branches]
        found = repository.blobs(f"{ref}:{folder}metadata.json" for ref, folder in places)
        held = [(place, data) for place, data in zip(places, found, strict=True) if data]
        if not held:
            yield Mention(f"{_SOURCE} trailer", checkpoint, hint=_FETCH)
            continue
        (ref, folder), summary = held[0]
        # The first checkpoints held one session, in the checkpoint's own folder.
        listed = records(parse_object(summary).get("sessions")) or [
            {"metadata": f"{folder}metadata.json", "transcript": f"{folder}full.jsonl"}
        ]
        about = repository.blobs(f"{ref}:{string(one.get('metadata')).lstrip('/')}" for one in listed)
        for one, data in reversed(list(zip(listed, about, strict=True))):
            if session := _DATE_PREFIX.sub("", string(parse_object(data).get("session_id"))):
                transcript = f"{ref}:{string(one.get('transcript')).lstrip('/')}"
                read = partial(_transcripts, repository, transcript, session, commit.authored)
                yield Mention(_SOURCE, session, transcripts=read, copy=f"{checkpoint} {session}")


def _transcripts(repository: Repository, name: str, session: str, time: float) -> Sequence[Transcript]:
    parts = []
    for number in count():
        if not (part := repository.blobs([f"{name}.{number:03}" if number else name])[0]):
            break
        parts.append(part.removesuffix(b"\n") + b"\n")
    return read_bytes(b"".join(parts), name=session, time=time).transcripts if parts else ()
