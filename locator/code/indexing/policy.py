"""The settings that decide whether a listed file is read."""

import hashlib
import os
import re
from collections.abc import Collection

from locator.code.indexing import source, walk
from locator.privacy.deny import DenyList
from locator.settings import Settings

_NOT_FILES = {walk.LINK: "symbolic link", walk.NESTED: "another repository (search it with --repo)"}
CONVERSATION = "a conversation (search it with recall)"
HISTORY_FILE = re.compile(r"(?:^|/)(?:\.specstory/history/|\.aider\.\w+\.history(?:\.md)?$)")
"""As code, it would keep what a conversation loses: private spans, denied files and what was forgotten."""


class Policy:
    def __init__(self, settings: Settings, templates: Collection[str] = ()) -> None:
        self._deny = DenyList(settings.privacy, templates)
        self.max_bytes = settings.code.max_file_bytes
        rules = f"{self._deny.stamp!a} {self.max_bytes} {HISTORY_FILE.pattern}"
        self.stamp = hashlib.sha256(rules.encode()).hexdigest()

    def refusal(self, path: str, stamp: str = "") -> str:
        """Why the file is not even opened, if it is not."""
        if self.stored_name(path) != path:
            return "name is not UTF-8"
        if HISTORY_FILE.search(path):
            return CONVERSATION
        return source.DENIED if self._deny.denies(path) else _NOT_FILES.get(stamp, "")

    @staticmethod
    def stored_name(path: str) -> str:
        return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")
