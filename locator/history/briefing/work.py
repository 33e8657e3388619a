"""How much each conversation, and each of its turns, has in a change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from locator.history.commits.diffs import FileDiff
from locator.history.commits.lines import essence
from locator.history.fate import BESIDE_THE_CODE
from locator.history.linking.linker import Linker
from locator.history.linking.links import Link
from locator.history.linking.writes import SessionKey, Write

# What a line weighs, beside one that was added to the code itself.
_REMOVED = 0.5
_TEST_OR_MANUAL = 0.05
_GENERATED = re.compile(r"(?:[.-]lock(?:\.\w+)?|\.sum|\.snap|\.min\.\w+)$")
_WORDED = re.compile(r"\w")


@dataclass
class Deed:
    """What stays of one turn's edits."""

    weight: float = 0.0
    lines: list[str] = field(default_factory=list)
    subject: str = ""
    edit: tuple[Write, str] | None = None


@dataclass
class Work:
    """One conversation's part."""

    deeds: dict[str, Deed] = field(default_factory=lambda: defaultdict(Deed))
    """By turn."""
    committed: set[str] = field(default_factory=set)
    """The turns whose edits are in a commit, whether or not they stayed."""
    commits: list[str] = field(default_factory=list)
    files: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def weight(self) -> float:
        return sum(deed.weight for deed in self.deeds.values())

    def credit(self, turn: str, path: str, line: str, weight: float = 1.0) -> Deed:
        deed, weight = self.deeds[turn], weight * _worth(path)
        deed.weight += weight
        deed.lines.append(line)
        self.files[path] += weight
        return deed


class NetChange:
    """Each line of a range's net diff goes to the last commit that added or removed it, and to its writer."""

    def __init__(self, linker: Linker, shas: Sequence[str], diff: Sequence[FileDiff]) -> None:
        self._linker = linker
        self._added, self._removed = _balance(diff)
        self.works: dict[SessionKey, Work] = defaultdict(Work)
        self.weights: dict[str, float] = defaultdict(float)
        """By commit."""
        for sha in reversed(shas):
            self._share_out(sha)

    def _share_out(self, sha: str) -> None:
        links = self._linker.links(sha, {})[0]
        for link in links:
            work = self.works[link.session]
            work.commits.insert(0, sha)
            work.committed.update(write.turn for write in link.evidence)
        diff = self._linker.diffs.of(sha)
        gained, lost = _balance(diff)
        for file in diff:
            added = {n: line for run in file.runs for n, line in enumerate(run.added, run.new_start)}
            for number, line in added.items():
                if _take(gained, line) and _take(self._added, line):
                    writers = (link.lines.get(file.path, {}).get(number) for link in links)
                    self._credit(sha, links, next(filter(None, writers), None), file.path, line, 1.0)
            removed = [line for run in file.runs for line in run.removed if _take(lost, line)]
            removed = [line for line in removed if _take(self._removed, line)]
            gone = set(map(essence, removed))
            removers = {line: one for link in links for one in link.evidence for line in one.removes(gone)}
            for line in removed:
                self._credit(sha, links, removers.get(essence(line)), file.path, line, _REMOVED)

    def _credit(
        self, sha: str, links: Sequence[Link], write: Write | None, path: str, line: str, weight: float
    ) -> None:
        self.weights[sha] += weight * _worth(path)
        if write:
            deed = self.works[write.session].credit(write.turn, path, line, weight)
            deed.edit = deed.edit or (write, path)
        elif links and links[0].claim and not any(link.evidence for link in links):
            # It made the commit in a way that leaves no text, as with `rm` or a generator.
            deed = self.works[links[0].session].credit(links[0].claim.turns[0], path, line, weight)
        else:
            return
        deed.subject = deed.subject or self._linker.diffs.commit(sha).subject


def _balance(diff: Sequence[FileDiff]) -> tuple[Counter[str], Counter[str]]:
    """The lines that were gained and lost. One that only moved is no part of the idea."""
    added = Counter(_worded(line for file in diff for run in file.runs for line in run.added))
    removed = Counter(_worded(line for file in diff for run in file.runs for line in run.removed))
    return added - removed, removed - added


def _worded(lines: Iterable[str]) -> Iterable[str]:
    return map(essence, filter(_WORDED.search, lines))


def _take(left: Counter[str], line: str) -> bool:
    if found := left[essence(line)] > 0:
        left[essence(line)] -= 1
    return found


def _worth(path: str) -> float:
    return 0.01 if _GENERATED.search(path) else _TEST_OR_MANUAL if BESIDE_THE_CODE.search(path) else 1.0
