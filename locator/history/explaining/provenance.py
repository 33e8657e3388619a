"""A whole file's origins at once, cheap enough to ask for at each keystroke."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from itertools import groupby

from locator.errors import LocatorError
from locator.history.commits.blame import Tracer
from locator.history.commits.lines import aligned
from locator.history.explaining.explain import label
from locator.history.explaining.quotes import Quoter
from locator.history.explaining.story import surviving
from locator.history.explaining.targets import checked_path, file_lines
from locator.history.linking.linker import Linker
from locator.history.results import Block, CommitLabel, Conversation, missing_objects_note

_FILES_KEPT = 32
Source = tuple[CommitLabel | None, tuple[Conversation, ...]]


class Provenance:
    """Remembers each file as HEAD has it. What has been typed since is only aligned with that."""

    def __init__(self) -> None:
        self._known: OrderedDict[Hashable, tuple[list[str], dict[int, Source]]] = OrderedDict()
        self._lock = threading.Lock()

    def blocks(self, linker: Linker, name: str, text: str | None) -> list[Block]:
        repository, quoter = linker.repository, Quoter(linker)
        path = checked_path(repository, name)
        lines = file_lines(repository, path, text)
        old_path = repository.path_in_head(path)
        key = (repository.head, repository.shallow, repository.deny.stamp, path, old_path)
        version = linker.version(repository.head)
        with self._lock:
            known = self._known.pop((key, version), None)
        if known is None:
            # A file that HEAD lacks may still have a past, in a merge that is under way.
            base = repository.lines_at(repository.head, old_path) or lines
            known = base, _committed(quoter, path, base)
            version = linker.version(repository.head)  # Conversations may have been adopted meanwhile.
        with self._lock:
            self._known[key, version] = known
            if len(self._known) > _FILES_KEPT:
                self._known.popitem(last=False)
        base, committed = known
        sources = {new: committed[old] for new, old in aligned(base, lines).items() if old in committed}
        numbers = range(1, len(lines) + 1)
        fresh = quoter.by_line("", path, [number for number in numbers if number not in sources], lines)
        sources |= {number: (None, sessions) for number, sessions in fresh.items()}
        blocks = []
        for (commit, sessions), group in groupby(numbers, lambda number: sources.get(number, (None, ()))):
            members = list(group)
            blocks.append(Block(members[0], members[-1], commit, sessions))
        return blocks


def _committed(quoter: Quoter, path: str, lines: list[str]) -> dict[int, Source]:
    repository, diffs = quoter.linker.repository, quoter.linker.diffs
    text = "".join(f"{line}\n" for line in lines)
    origins = Tracer(repository, diffs).trace(path, range(1, len(lines) + 1), text)
    if len(origins) < len(lines):  # A block without a commit would say that they are not committed.
        raise LocatorError(missing_objects_note(repository.damage.missing))
    sources: dict[int, Source] = {}
    for sha, step in surviving(origins).items():
        if not sha:
            continue
        heading = label(diffs.commit(sha))
        found = {old: quoter.by_line(sha, old, sorted(numbers)) for old, numbers in step.lines.items()}
        for number in step.present:
            sources[number] = heading, found[origins[number].path].get(origins[number].line, ())
    return sources
