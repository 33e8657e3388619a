"""What became of commits: the merges that brought them in, and the tags that hold them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from locator.git import as_input
from locator.history.commits.repository import Repository


class Graph:
    """The commits after `oldest`, up to HEAD and the `tagged` ones, read in one walk."""

    def __init__(self, repository: Repository, oldest: str, tagged: Collection[str]) -> None:
        self._head, self._oldest, self._tagged = repository.head, oldest, set(tagged)
        ends = as_input([self._head, *tagged, f"^{oldest}"])
        listing = repository.walk("rev-list", "--parents", "--stdin", stdin=ends)
        self._parents = {sha: parents for sha, *parents in map(str.split, listing.decode().splitlines())}
        self._children: dict[str, list[str]] = defaultdict(list)
        for sha, parents in self._parents.items():
            for parent in parents:
                self._children[parent].append(sha)

    def covers(self, shas: Iterable[str], tagged: Iterable[str]) -> bool:
        """Whether it has all that descends from these commits."""
        return self._tagged.issuperset(tagged) and all(s in self._parents or s == self._oldest for s in shas)

    def holding(self, sha: str) -> set[str]:
        """The commit and all that descend from it."""
        found, waiting = {sha}, [sha]
        while waiting:
            for child in self._children.get(waiting.pop(), ()):
                if child not in found:
                    found.add(child)
                    waiting.append(child)
        return found

    def merges(self, sha: str, holding: set[str]) -> list[str]:
        """Those by which it reached HEAD, the earliest first. A merge of main into a branch is not one."""
        found, at = [], self._head
        while at in holding and at != sha:
            first, *others = self._parents[at]
            if first not in holding:
                found.append(at)
                first = next(parent for parent in others if parent in holding)
            at = first
        return found[::-1]
