"""What a commit message says: its reasons, the issues it names, and the traces that agents leave in it."""

import re
from typing import NamedTuple

_TRAILER = re.compile(r"(?:[A-Za-z]+(?:-[A-Za-z0-9]+)+: .*|\(cherry picked from commit \w+\))$")
_BOILERPLATE = re.compile(r"\W*Generated with \[?[\w ]+\]?(?:\(\S+\))?$|https://claude\.ai/code/\S+$|-{5,}$")
_REFERENCE = re.compile(
    r"https?://[^\s<>()]+/(?:pull|pulls|issues?|merge_requests|pull-requests|browse)/[\w-]*\d"
    r"|(?<![\w/&])(?:[\w.-]+/[\w.-]+)?[#!]\d{1,7}\b"
    r"|(?:(?<=\[)|(?<=^)|(?<=[Ff]ixes )|(?<=[Cc]loses )|(?<=[Rr]efs )|(?<=[Rr]efs: ))"
    r"(?!UTF|SHA|ISO|RFC)[A-Z][A-Z0-9]{1,9}-\d+\b",
    re.M,
)
_SESSION_TRAILER = re.compile(
    r"^[ \t]*(?:(Claude-Session|Amp-Thread-ID|Amp-Thread|Agent-Logs-Url|Entire-Session): *(\S+)"
    r"|(https://claude\.ai/code/session_\w+))[ \t]*$",
    re.M | re.I,
)
_CHECKPOINT = re.compile(r"Entire-Checkpoint: *([0-9a-f]{12}|[0-9A-HJKMNP-TV-Z]{26})\b")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_PICKED = re.compile(r"cherry picked from commit ([0-9a-f]{7,64})")
_CREDIT = re.compile(r"^[ \t]*(co-authored-by|made-with|assisted-by): *(.+)$", re.M | re.I)
_ADDRESSES = {
    "<noreply@anthropic.com>": "Claude",
    "<noreply@openai.com>": "Codex",
    "<cursoragent@cursor.com>": "Cursor",
    "<noreply@opencode.ai>": "OpenCode",
    "<aider@aider.chat>": "Aider",
    "<amp@ampcode.com>": "Amp",
    "+copilot@users.noreply.github.com>": "Copilot",
    "+devin-ai-integration[bot]@users.noreply.github.com>": "Devin",
}


class NamedSession(NamedTuple):
    source: str
    id: str
    url: str


def body(message: str) -> str:
    """What follows the subject, without trailers and signatures."""
    lines = (line.rstrip() for line in message.split("\n")[1:])
    kept = (line for line in lines if not _TRAILER.match(line) and not _BOILERPLATE.match(line))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def said(message: str) -> str:
    """The subject and the body: what is searched."""
    return (message.partition("\n")[0] + "\n\n" + body(message)).strip()


def references(message: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_REFERENCE.findall(message)))


def named_sessions(message: str) -> list[NamedSession]:
    """From anywhere in the message: a squash leaves trailers in its middle."""
    found = {}
    for key, value, bare in _SESSION_TRAILER.findall(message):
        address = value or bare
        url = address if address.startswith(("https://", "http://")) else ""
        session = address.partition("?")[0].rstrip("/").rpartition("/")[2]
        found[session] = NamedSession(f"{key or 'Claude-Session'} trailer", session, url)
    return list(found.values())


def checkpoints(message: str) -> list[str]:
    """Entire's checkpoint ids, those nearest the end first, since Entire itself honours only those."""
    return list(dict.fromkeys(reversed(_CHECKPOINT.findall(message))))


def reverted(message: str) -> list[str]:
    return _REVERTS.findall(message)


def picked_from(message: str) -> list[str]:
    return _PICKED.findall(message)


def credited_agents(message: str) -> tuple[str, ...]:
    found = []
    for key, value in _CREDIT.findall(message):
        known = [name for address, name in _ADDRESSES.items() if address in value.lower()]
        # These trailers credit people too, who come with an address.
        found += known or ([] if key.lower() == "co-authored-by" or "@" in value else [value.strip()])
    return tuple(dict.fromkeys(found))
