"""The last look at a record on its way to a remote. The rules may have grown since it was stored."""

import sqlite3

from locator.memory.entries import VERSION
from locator.privacy.deny import DenyList
from locator.privacy.redact import find_secrets
from locator.sessions.storing.trimming import Trimmer
from locator.settings.privacy import PrivacySettings
from locator.share.formats import wire
from locator.share.formats.manifests import LARGEST_FILE
from locator.share.results import HeldBack

_LARGEST_RECORD = LARGEST_FILE // 2


class Screen:
    """What is stored never changes here. Only the copy that leaves does."""

    def __init__(self, db: sqlite3.Connection, privacy: PrivacySettings) -> None:
        self._deny = DenyList(privacy)
        self._trimmer = Trimmer(db, self._deny, extended=bool(privacy.deny))

    def passed(self, record: wire.Record) -> wire.Record | HeldBack:
        """As much of it as may go, or why none of it does."""
        record = self.trimmed(record)
        if reason := _objection(record):
            return HeldBack(record.get("memory") or record.get("id") or record["key"], record["type"], reason)
        return record

    def trimmed(self, record: wire.Record) -> wire.Record:
        """Without what it holds of denied files. An anchor goes whole: even its name is of the code."""
        if record["type"] == wire.TURN:
            return wire.from_turn(self._trimmer.turn(wire.to_turn(record)))
        if record["type"] == VERSION:
            return record | {"anchors": [a for a in record["anchors"] if not self._deny.denies(a["path"])]}
        return record


def _objection(record: wire.Record) -> str:
    if rules := {rule for text in wire.texts_of(record) for rule in find_secrets(text)}:
        return f"it seems to hold a secret ({', '.join(sorted(rules))})"
    line = wire.encode(record)
    try:
        # One record that the others refuse would stop them all from pulling.
        wire.checked(line, wire.SHARED)
    except wire.Malformed as error:
        return str(error)
    return f"it is over {_LARGEST_RECORD >> 20} MB" if len(line) > _LARGEST_RECORD else ""
