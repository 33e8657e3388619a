"""Removes credentials from text before it is stored.

Every query imports this for `VERSION`, so the rules are only loaded with the first text.
"""

import re
from typing import NamedTuple

VERSION = 2
"""Raised when the rules change, so that the caches are built again."""

REDACTED = "[REDACTED]"

_MARK = REDACTED.encode()
_LEAD = 40


class Secret(NamedTuple):
    text: str
    """What to forget: the value or, where it could be a word of any other text, its key and the value."""
    lead: str
    """The few words before it, free of secrets."""


def redact(text: str) -> str:
    """Replaces each credential with `[REDACTED]`. The lines keep their numbers."""
    from locator.privacy.scanning import other_secrets, own_secrets, replaced  # noqa: PLC0415

    original = data = _encoded(text)
    # Our own rules go first: most often they leave nothing to load the vendors' rules for.
    while found := own_secrets(data) or other_secrets(data):
        data = replaced(data, [span for _, span in found], _MARK)
    return text if data is original else data.decode("utf-8", "surrogatepass")


def find_secrets(text: str) -> list[str]:
    """The names of the rules that find a credential in the text. Empty for what `redact` returns."""
    return sorted({name for name, _ in _found(_encoded(text))})


def secrets_in(text: str) -> list[Secret]:
    """The credentials in a text that was stored with them."""
    from locator.privacy.scanning import replaced  # noqa: PLC0415
    from locator.privacy.values import Shape, shape  # noqa: PLC0415

    data, secrets = _encoded(text), []
    spans = sorted({span for _, span in _found(data)})
    for number, (start, end) in enumerate(spans):
        first = max(0, start - _LEAD)
        earlier = [
            (max(0, s - first), e - first) for s, e in spans[max(0, number - _LEAD) : number] if e > first
        ]
        lead = (
            replaced(data[first:start], earlier, _MARK)
            .replace(data[start:end], _MARK)
            .decode(errors="ignore")
        )
        if shape(data[start:end]) < Shape.MIXED and (key := re.search(rb"[\w-]+\W*\Z", data[first:start])):
            start = first + key.start()
        secrets.append(Secret(data[start:end].decode(errors="ignore"), re.sub(r"\s+", " ", lead).lstrip()))
    return secrets


def _found(data: bytes) -> list[tuple[str, tuple[int, int]]]:
    from locator.privacy.scanning import other_secrets, own_secrets  # noqa: PLC0415

    own, rest = own_secrets(data), bytearray(data)
    for _, (start, end) in own:
        rest[start:end] = b"*" * (end - start)
    return [*own, *other_secrets(bytes(rest))]


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
