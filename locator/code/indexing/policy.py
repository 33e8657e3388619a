"""The settings that decide whether a listed file is read."""

import hashlib
import os
from collections.abc import Collection

from locator.code.indexing import source, walk
from locator.privacy.deny import DenyList
from locator.settings import Settings

_NOT_FILES = {walk.LINK: "symbolic link", walk.NESTED: "another repository (search it with --repo)"}


class Policy:
    def __init__(self, settings: Settings, templates: Collection[str] = ()) -> None:
        self._deny = DenyList(settings.privacy, templates)
        self.max_bytes = settings.code.max_file_bytes
        self.stamp = hashlib.sha256(f"{self._deny.stamp!a} {self.max_bytes}".encode()).hexdigest()

    def refusal(self, path: str, stamp: str = "") -> str:
        """Why the file is not even opened, if it is not."""
        if self.stored_name(path) != path:
            return "name is not UTF-8"
        return source.DENIED if self._deny.denies(path) else _NOT_FILES.get(stamp, "")

    @staticmethod
    def stored_name(path: str) -> str:
        return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")
