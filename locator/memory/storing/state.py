"""What a memory says now: a pure function of its set of records, whatever order they came in."""

from collections import Counter
from collections.abc import Iterable

from locator.memory.entries import VERDICTS, Entry, Mark, Version
from locator.memory.model import Status
from locator.sessions.times import DAY

LESSON_START = 0.6
LESSON_GAIN = 0.2
"""Each use closes this share of the gap to full confidence."""
LESSON_HALF_LIFE = 90 * DAY
_STATUSES: dict[str, Status] = {"active": "accepted", "done": "done", "retired": "retired", "moved": "moved"}


class History:
    def __init__(self, entries: Iterable[Entry]) -> None:
        ordered = sorted(entries, key=lambda entry: (entry.time, entry.id))
        marks = [entry for entry in ordered if isinstance(entry, Mark)]
        self.versions = {entry.id: entry for entry in ordered if isinstance(entry, Version)}
        self.verdicts = {mark.version: mark for mark in marks if mark.action in VERDICTS}
        self.counts: Counter[str] = Counter()
        for mark in marks:
            self.counts[mark.action] += mark.count
        self.last_use = max((mark.time for mark in marks if mark.action in ("use", *VERDICTS)), default=0.0)

        accepted = [one for one in self.versions.values() if self.verdict(one) == "accept"]
        replaced = self.ancestors(accepted)
        # Only forged records form a circle, which would leave no head.
        self.heads = [one for one in accepted if one.id not in replaced] or accepted[-1:]
        self.current = self.heads[-1] if self.heads else None
        undecided = [one for one in self.versions.values() if not self.verdict(one)]
        replaced = self.ancestors(self.versions.values())
        self.proposals = _distinct(one for one in undecided if one.id not in replaced)
        self.conflicts = _distinct(self.heads)[:-1] if len(self.heads) > 1 else []
        """Accepted edits that knew nothing of the current one."""

    @property
    def shown(self) -> Version:
        return self.current or (self.proposals or list(self.versions.values()))[-1]

    @property
    def waiting(self) -> list[Version]:
        return [*self.proposals, *self.conflicts]

    @property
    def successes(self) -> int:
        return self.counts["success"] + self.counts["seen-success"]

    @property
    def failures(self) -> int:
        return self.counts["failure"] + self.counts["seen-failure"]

    def verdict(self, version: Version) -> str:
        if not version.proposed:
            return "accept"
        return self.verdicts[version.id].action if version.id in self.verdicts else ""

    def status(self, version: Version) -> Status:
        if version is self.current:
            return _STATUSES[version.state]
        if version in self.waiting:
            return "proposed"
        return "rejected" if self.verdict(version) == "reject" else "superseded"

    def source(self, version: Version) -> str:
        endorsed = version.proposed and self.verdict(version) == "accept"
        return (
            f"user+{version.source}" if endorsed and not version.source.startswith("user") else version.source
        )

    def confirmed(self, version: Version) -> float:
        """When it was written, or accepted."""
        verdict = self.verdicts.get(version.id)
        return max(version.time, verdict.time if verdict else 0.0)

    def confidence(self, now: float) -> float | None:
        version = self.shown
        if version.kind == "command":
            return (self.successes + 1) / (self.successes + self.failures + 2)
        if version.kind == "lesson":
            earned = 1 - (1 - LESSON_START) * (1 - LESSON_GAIN) ** self.counts["use"]
            idle = max(0.0, now - max(self.last_use, self.confirmed(version)))
            return float(earned * 0.5 ** (idle / LESSON_HALF_LIFE))
        return None

    def ancestors(self, versions: Iterable[Version]) -> set[str]:
        found: set[str] = set()
        todo = [parent for version in versions for parent in version.parents]
        while todo:
            if (id := todo.pop()) not in found:
                found.add(id)
                todo += self.versions[id].parents if id in self.versions else ()
        return found


def _distinct(versions: Iterable[Version]) -> list[Version]:
    """Of those that say the same, the latest."""
    latest = {(version.content, version.promote and version.proposed): version for version in versions}
    return sorted(latest.values(), key=lambda version: (version.time, version.id))
