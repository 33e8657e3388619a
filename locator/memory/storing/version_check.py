"""Whether a memory is still as someone saw it, before they answer or change it."""

from dataclasses import dataclass

from locator.errors import LocatorError
from locator.memory.entries import Version
from locator.memory.results import OVER
from locator.memory.storing.state import History


@dataclass(frozen=True)
class Difference:
    field: str
    was: str
    now: str


class VersionChanged(LocatorError):
    """Nothing was written, since the memory has changed since it was shown."""

    def __init__(self, memory: str, successor: str, cause: str, differences: list[Difference]) -> None:
        self.memory, self.cause, self.differences = memory, cause, differences
        self.successor = successor
        """The version that stands in the place of the one that was shown."""
        lines = [f"Nothing was changed. {cause}"]
        for one in differences:
            lines += [
                f"  {one.field} was: {one.was or '(none)'}",
                f"  {one.field} now: {one.now or '(none)'}",
            ]
        super().__init__("\n".join(lines))


def unchanged(past: History, version: str) -> Version:
    """The version that was shown, if all is still as it was. Else raises `VersionChanged`.

    `version` is a `Memory.version`, or a `Proposal.version`, which also names what it would replace.
    """
    replaced, is_proposal, id = version.rpartition(OVER)
    if (shown := past.versions.get(id)) is None:
        raise LocatorError(
            f"{version!r} is not a version of this memory. Give the whole `version` that was read, or none."
        )
    if shown in past.waiting:
        if is_proposal and replaced != (past.current.id if past.current else ""):
            differences = _differences(past.versions.get(replaced), past.current)
            cause = "What this proposal would replace has changed since it was shown."
            raise VersionChanged(shown.memory, shown.id, cause, differences)
        return shown
    if shown is past.shown and not is_proposal:
        return shown
    if is_proposal and past.verdict(shown):
        now, cause = past.shown, _answered(past, shown)
    else:
        now = _revision(past, shown) or past.shown
        what = "proposal" if now in past.waiting else "memory"
        cause = f"This {what} has been changed since it was shown, by {now.source} ({now.owner})."
    raise VersionChanged(shown.memory, now.id, cause, _differences(shown, now))


def still_waiting(past: History, version: str) -> Version:
    """As `unchanged`, for a proposal that is to be answered."""
    shown = unchanged(past, version)
    if shown not in past.waiting:
        raise VersionChanged(shown.memory, shown.id, _answered(past, shown), [])
    return shown


def _answered(past: History, proposal: Version) -> str:
    return f"This proposal has been {past.verdict(proposal)}ed already."


def _revision(past: History, shown: Version) -> Version | None:
    """The proposal that an undecided one has become."""
    if past.verdict(shown):
        return None
    heirs = (
        one for one in past.proposals if shown.id in past.ancestors([one]) or one.content == shown.content
    )
    return next(heirs, None)


def _differences(before: Version | None, after: Version | None) -> list[Difference]:
    was, now = _fields(before), _fields(after)
    pairs = ((name, was.get(name, ""), now.get(name, "")) for name in was | now)
    return [Difference(name, old, new) for name, old, new in pairs if old != new]


def _fields(version: Version | None) -> dict[str, str]:
    if version is None:
        return {}
    places = (f"{a.path}:{a.start_line}-{a.end_line} {a.name}".strip() for a in version.anchors)
    return {
        "text": version.text,
        "why": version.why,
        "tags": ", ".join(version.tags),
        "triggers": ", ".join(version.triggers),
        "pinned": "yes" if version.pinned else "",
        "anchors": ", ".join(places),
        "state": version.state,
        "machine-wide": "yes" if version.promote else "",
    }
