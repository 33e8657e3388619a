"""What was forgotten, in a form that can be shared and holds none of it."""

from __future__ import annotations

import hashlib
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from locator.errors import LocatorError
from locator.store.journal import mark_changed

FORGOTTEN = "[FORGOTTEN]"
SHORTEST_TEXT = 4
_ROUNDS = 5_000
_HINT_BITS = 16
_MULTIPLIER = 0x9E3779B1
_WINDOW = 1 << 16
_TEXT_KEY = re.compile(r"[1-9]\d{0,4}:\d{1,5}:[0-9a-f]{32}:[0-9a-f]{64}")
_TIME_KEY = re.compile(r"\d{1,12}(\.\d+)?")


class Tombstone(NamedTuple):
    kind: str
    """ "session", "title", "turn", "before", "text", or another part's own."""
    key: str
    """AGENT:ID for the first two; a turn's id; seconds since the epoch; what `text_tombstone_key` gives."""
    time: float
    owner: str
    replica: str


def bury(db: sqlite3.Connection, stones: Iterable[Tombstone]) -> list[Tombstone]:
    """Stores tombstones and returns the new ones. Of two for one thing, the earlier stays."""
    new = []
    for stone in stones:
        shape = {"text": _TEXT_KEY, "before": _TIME_KEY}.get(stone.kind)
        if shape and not shape.fullmatch(stone.key):
            raise LocatorError(f"A tombstone of the kind {stone.kind!r} is malformed. Nothing was changed.")
        known = tombstone(db, stone.kind, stone.key)
        if known is None or stone < known:
            db.execute("INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?, ?, ?)", stone)
            mark_changed(db, "tombstone", [f"{stone.kind}:{stone.key}"])
        if known is None:
            new.append(stone)
    return new


def tombstone(db: sqlite3.Connection, kind: str, key: str) -> Tombstone | None:
    row = db.execute("SELECT * FROM tombstones WHERE kind = ? AND key = ?", (kind, key)).fetchone()
    return Tombstone(*row) if row else None


def tombstones(db: sqlite3.Connection, kind: str = "") -> list[Tombstone]:
    query = "SELECT * FROM tombstones" + (" WHERE kind = ?" if kind else "")
    return [Tombstone(*row) for row in db.execute(query, (kind,) if kind else ())]


def forgotten_before(stones: Iterable[Tombstone]) -> float:
    return max((float(stone.key) for stone in stones if stone.kind == "before"), default=0.0)


def text_tombstone_key(text: str) -> str:
    """A length and a short hint, which say where to look, and a slow salted hash, which confirms it."""
    data = text.encode()
    if not len(text.strip()) >= SHORTEST_TEXT or len(data) >= _WINDOW // 2:
        raise LocatorError(
            f"The text to forget must have {SHORTEST_TEXT} characters or more, and under 32 kB. "
            "To forget a long passage, give its turn's id."
        )
    if text in FORGOTTEN:
        raise LocatorError(f"That text is part of the mark {FORGOTTEN}, so it cannot be forgotten.")
    salt = os.urandom(16)
    return f"{len(data)}:{_hints(data, len(data))[0]}:{salt.hex()}:{_slow_hash(data, salt)}"


class ForgottenTexts:
    """Finds the strings that tombstones stand for, without knowing them."""

    def __init__(self, stones: Iterable[Tombstone]) -> None:
        keys = sorted(stone.key.split(":") for stone in stones if stone.kind == "text")
        self._wanted = [(int(size), int(hint), bytes.fromhex(salt), sum_) for size, hint, salt, sum_ in keys]
        self._verdicts: dict[tuple[bytes, bytes], str] = {}

    @classmethod
    def of(cls, db: sqlite3.Connection) -> ForgottenTexts:
        return cls(tombstones(db, "text"))

    def __bool__(self) -> bool:
        return bool(self._wanted)

    def mask(self, text: str) -> str:
        """The text with each forgotten string replaced by `[FORGOTTEN]`."""
        if not self._wanted or len(text) < SHORTEST_TEXT:
            return text
        data = text.encode(errors="replace")
        parts, position = [], 0
        for start, end in sorted(self._spans(data)):
            if start >= position:
                parts += [data[position:start], FORGOTTEN.encode()]
            position = max(position, end)
        return b"".join([*parts, data[position:]]).decode(errors="replace") if parts else text

    def _spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        for size, hint, salt, expected in self._wanted:
            for offset in range(0, len(data) - size + 1, max(1, _WINDOW - size)):
                for at in (_hints(data[offset : offset + _WINDOW], size) == hint).nonzero()[0].tolist():
                    found = data[offset + at : offset + at + size]
                    if (found, salt) not in self._verdicts:
                        self._verdicts[found, salt] = _slow_hash(found, salt)
                    if self._verdicts[found, salt] == expected:
                        yield offset + at, offset + at + size


def _slow_hash(data: bytes, salt: bytes) -> str:
    return hashlib.pbkdf2_hmac("sha256", data, salt, _ROUNDS).hex()


def _hints(data: bytes, size: int) -> Any:
    """The top bits of a rolling hash of each run of `size` bytes, in arithmetic modulo 2**32."""
    import numpy as np  # noqa: PLC0415

    powers, inverses = _powers()
    sums = np.zeros(len(data) + 1, np.uint32)
    np.cumsum(np.frombuffer(data, np.uint8) * powers[: len(data)], dtype=np.uint32, out=sums[1:])
    runs = sums[size:] - sums[:-size]
    return (runs * inverses[: len(runs)]) >> (32 - _HINT_BITS)


@cache
def _powers() -> tuple[Any, Any]:
    import numpy as np  # noqa: PLC0415

    powers = np.cumprod(np.full(_WINDOW, _MULTIPLIER, np.uint32), dtype=np.uint32)
    inverses = np.cumprod(np.full(_WINDOW, pow(_MULTIPLIER, -1, 1 << 32), np.uint32), dtype=np.uint32)
    return powers, inverses * np.uint32(_MULTIPLIER)
