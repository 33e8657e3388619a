"""What a change does to anchored memories short of making them stale, for its reviewer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import get_args

from locator.errors import LocatorError
from locator.history.commits.repository import Repository
from locator.memory.entries import Version
from locator.memory.model import AnchorState, Memory
from locator.memory.reading.views import Viewer
from locator.memory.storing.state import History
from locator.share.committed.source import Committed
from locator.share.committed.tree import Tree, folder_at
from locator.share.results import Effect, Touched

Public = Mapping[str, History] | None
"""The memories that may be quoted. None for all."""


def is_quotable(version: Version, public: Public) -> bool:
    if public is None:
        return True
    known = public[version.memory].versions.values() if version.memory in public else ()
    return any((one.content, one.anchors) == (version.content, version.anchors) for one in known)


class Change:
    """From the commit `start` to the working tree."""

    def __init__(self, now: Viewer, before: Viewer, committed: Committed, start: str, public: Public) -> None:
        self._now, self._before, self._committed = now, before, committed
        self._start, self._public = start, public
        self._repository = repository = Repository(now.checkout.workspace)
        changed = repository.ask("diff", "-z", "--name-only", "--no-renames", start, "--")
        new = repository.ask("ls-files", "-z", "--others", "--exclude-standard")
        self._paths = set((changed + new).split("\0")[:-1])

    def to_code(self, past: History, memory: Memory) -> Touched | None:
        """For a memory that does not fail the check."""
        paths = [one.path for one in memory.anchors] + [one.path for one in past.shown.anchors]
        if self._paths.isdisjoint(paths):
            return None
        pairs = zip(self._before.anchors(past.shown), memory.anchors, strict=True)
        near = [(old, new) for old, new in pairs if self._paths & {old.path, new.path} and _is_there(new)]
        edited = [new for old, new in near if _code(self._before, old) != _code(self._now, new)]
        if not (anchors := tuple(edited or (new for _, new in near))):
            return None
        effect: Effect = "edited" if edited else "nearby"
        return Touched(memory.id, effect, memory.kind, memory.text, memory.why, anchors)

    def with_edits_of_memories(self, touched: Sequence[Touched]) -> list[Touched]:
        """Each memory once, under what is most pressing."""
        order = get_args(Effect)
        found: dict[str, Touched] = {}
        for one in sorted([*touched, *self._to_memories()], key=lambda one: order.index(one.effect)):
            found.setdefault(one.memory, one)
        return sorted(found.values(), key=lambda one: (order.index(one.effect), _place(one)))

    def _to_memories(self) -> Iterator[Touched]:
        """A change could otherwise pass by retiring or deleting what it breaks, and nobody would see."""
        folder = folder_at(self._repository, self._start)
        if folder == self._committed.folder and not any(p.startswith(f"{folder}/") for p in self._paths):
            return
        then: dict[str, History] = {}
        with suppress(LocatorError):  # The change may be the very one that mends the folder.
            if folder:
                tree = Tree(self._repository, self._start, folder)
                earlier = Committed(self._repository.workspace, None, storage=tree)
                then = earlier.less_forgotten(self._committed)
                for id, past in earlier.as_committed().items():
                    if id not in then and _holding(past):
                        yield Touched(id, "forgotten")
        now = self._committed.as_committed()
        for id in sorted({*then, *now}):
            old, new = _holding(then.get(id)), _holding(now.get(id))
            if new and is_quotable(new, self._public) and (not old or old.content != new.content):
                reworded = old and (old.text, old.why) != (new.text, new.why)
                effect: Effect = "reworded" if reworded else "verified" if old else "added"
                said = " Why: ".join(filter(None, (old.text, old.why))) if old and reworded else ""
                yield Touched(id, effect, new.kind, new.text, new.why, self._now.anchors(new), earlier=said)
            elif old and not new:
                # One that has only lost its anchors is checked no more either.
                effect = "retired" if id in now else "removed"
                yield Touched(id, effect, old.kind, old.text, old.why, self._before.anchors(old))


def _holding(past: History | None) -> Version | None:
    """The version that the check holds code to."""
    current = past.current if past else None
    return current if current and current.state == "active" and current.anchors else None


def _is_there(anchor: AnchorState) -> bool:
    return anchor.status not in ("gone", "unmerged")


def _code(viewer: Viewer, anchor: AnchorState) -> tuple[str, list[str]]:
    text = viewer.checkout.text(anchor.path) if _is_there(anchor) else None
    return anchor.path, (text or "").split("\n")[anchor.start_line - 1 : anchor.end_line]


def _place(one: Touched) -> list[tuple[str, int]]:
    return [(anchor.path, anchor.start_line) for anchor in one.anchors]
