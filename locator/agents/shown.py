"""What hooks know of one conversation: enough for most to return before they load settings or ask git."""

import json
import os
import time
from contextlib import suppress

from locator.agents.events import Event

_KEPT_SECONDS = 30 * 86_400
_LONGEST_NAME = 80


class Shown:
    """An empty file for each thing that it has been shown since its start or its last compaction."""

    def __init__(self, event: Event) -> None:
        self._folder = os.path.join(_home(), _file_name(event.session))
        self._prefix = os.path.join(self._folder, f"shown.{_file_name(event.subagent)}.")
        self._setup = os.path.join(self._folder, "setup.json")

    def __contains__(self, name: str) -> bool:
        return os.path.exists(self._prefix + _file_name(name))

    def claim(self, name: str) -> bool:
        """True for only one of the hooks that ask, even if they run at once."""
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        try:
            with open(self._prefix + _file_name(name), "x"):
                return True
        except FileExistsError:
            return False

    def clear(self) -> None:
        _remove(self._folder)

    def keep_setup(self, *, root: str, store: str, per_prompt: bool) -> None:
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        with open(self._setup, "w", encoding="utf-8") as file:
            json.dump([root, store, per_prompt], file)

    def setup(self) -> tuple[str, str, bool] | None:
        """The project's root, its memory file and whether prompts get context, as at the start."""
        with suppress(OSError, ValueError), open(self._setup, encoding="utf-8") as file:
            root, store, per_prompt = json.load(file)
            return root, store, per_prompt
        return None


def forget_old_conversations() -> None:
    with suppress(OSError):
        for folder in list(os.scandir(_home())):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                _remove(folder.path)


def _home() -> str:
    # Not asked of platformdirs, whose import would take as long as the rest of the hook.
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(os.path.join("~", ".cache"))
    return os.path.join(cache, "locator", "conversations")


def _file_name(name: str) -> str:
    return "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in name)[
        -_LONGEST_NAME:
    ]


def _remove(folder: str) -> None:
    with suppress(OSError):
        for name in os.listdir(folder):
            os.unlink(os.path.join(folder, name))
        os.rmdir(folder)
