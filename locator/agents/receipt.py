"""What one install did, so that a refresh spares the user's edits and `uninstall` leaves no trace."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from locator.store.files import write_atomically
from locator.text import shared_ends
from locator.workspace import data_home, writable

# Beyond this many characters a comparison is slow, and the difference is only in layout.
_LONGEST_COMPARISON = 20_000


@dataclass
class Receipt:
    command: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """The digest of each file of our own, as written."""
    folders: list[str] = field(default_factory=list)
    """Those that we created."""
    mends: dict[str, Any] = field(default_factory=dict)
    """For each settings file that was there before: what taking our entries out would not give back."""

    @classmethod
    def load(cls, folder: Path) -> "Receipt":
        """The receipt for an agent's folder. An empty one stands in for one that is lost."""
        try:
            stored = json.loads(_file(folder).read_bytes())
            return cls(
                list(stored["command"]), dict(stored["files"]), list(stored["folders"]), dict(stored["mends"])
            )
        except (OSError, ValueError, TypeError, KeyError):
            return cls()

    def save(self, folder: Path) -> None:
        if writable(data_home()):
            write_atomically(_file(folder), json.dumps({"version": 1, **asdict(self)}, indent=1).encode())

    @staticmethod
    def discard(folder: Path) -> None:
        _file(folder).unlink(missing_ok=True)

    def keep_difference(self, file: Path, undone: str, original: str) -> None:
        """Notes such things as an empty table or a missing last newline. The rest may be secret."""
        start, end = shared_ends(undone, original)
        old, new = undone[start : len(undone) - end], original[start : len(original) - end]
        steps = SequenceMatcher(None, old, new).get_opcodes() if len(new) < _LONGEST_COMPARISON else []
        edits = [(start + a, start + b, new[c:d]) for kind, a, b, c, d in steps if kind != "equal"]
        self.mends[str(file)] = {"digest": digest(undone), "edits": edits}

    def mended(self, file: Path, undone: str) -> str | None:
        """The text from before the install, if the file was there and has not changed since."""
        mend = self.mends.get(str(file))
        if not mend or mend["digest"] != digest(undone):
            return None
        for start, end, text in reversed(mend["edits"]):
            undone = undone[:start] + text + undone[end:]
        return undone


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def _file(folder: Path) -> Path:
    return data_home() / "agents" / f"{digest(str(folder))[:16]}.json"
