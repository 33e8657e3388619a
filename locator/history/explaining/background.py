"""What the repository itself says of commits, besides their messages."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from locator.history.commits import messages
from locator.history.commits.diffs import MAX_FILES, Diffs
from locator.history.commits.graph import Graph
from locator.history.commits.log import read_commits
from locator.history.commits.repository import Repository
from locator.history.evidence.added_tests import added_tests
from locator.history.evidence.changelogs import Change, Changelogs, added_entry
from locator.history.evidence.forge import Forge
from locator.history.evidence.pull_requests import pull_request
from locator.history.evidence.releases import first_release, releases
from locator.history.explaining.story import Step
from locator.history.results import CommitStory, PullRequest, Reference
from locator.privacy.redact import redact

_CLOCK_SKEW = 86_400
_MAX_LINES = 20
_MAX_FILES = 25
"""The tests of a larger change may be about any part of it."""


def with_background(
    repository: Repository,
    diffs: Diffs,
    stories: list[CommitStory],
    steps: Sequence[Step],
    lines: Sequence[str],
) -> list[CommitStory]:
    """There is one step for each story, oldest first. `lines` are those of the target's file."""
    if not (shas := [step.sha for step in steps if step.sha]):
        return stories
    background = _Background(repository, diffs, shas)
    return [
        background.added_to(
            story, step.lines, "\n".join(lines[n - 1] for n in step.present[:_MAX_LINES] if lines)
        )
        for story, step in zip(stories, steps, strict=True)
    ]


class _Background:
    def __init__(self, repository: Repository, diffs: Diffs, shas: Sequence[str]) -> None:
        self._repository = repository
        self._diffs = diffs
        self._forge = Forge(repository.remotes)
        self._releases = releases(repository)
        oldest = min(map(diffs.commit, shas), key=lambda commit: commit.committed)
        # An older tag cannot hold it, and would make git walk back to there.
        later = [one.sha for one in self._releases if one.time >= oldest.committed - _CLOCK_SKEW]
        if not (graph := repository.kept.graph) or not graph.covers(shas, later):
            graph = Graph(repository, oldest.sha, later)
            repository.kept.graph = None if repository.damage.missing else graph
        self._graph = graph
        self._changelogs = Changelogs(repository)

    def added_to(self, story: CommitStory, paths: Collection[str], code: str) -> CommitStory:
        """`paths` and `code` are what the question is about."""
        if not (sha := story.sha):
            return story
        paths = paths or [file.path for file in self._diffs.files(sha)[:_MAX_FILES]]
        holding = self._graph.holding(sha)
        request = self._pull_request(sha, holding)
        named = dict.fromkeys(story.references)
        if request:
            named |= dict.fromkeys(messages.references(f"{request.title}\n{request.body}"))
        urls = {text: self._forge.reference(text) for text in named}
        if request and request.reference in urls:
            urls[request.reference] = request.url
        story = replace(
            story,
            url=self._forge.commit(sha),
            links=tuple(Reference(text, url) for text, url in urls.items()),
            pull_request=request,
            release=redact(first_release(self._releases, holding, paths)),
        )
        return story if story.cosmetic else self._with_entry_and_tests(story, sha, paths, code)

    def _pull_request(self, sha: str, holding: set[str]) -> PullRequest | None:
        """A merge comes first: a subject that ends in (#12) may name an issue."""
        merges = read_commits(self._repository, self._graph.merges(sha, holding))
        # Beyond its own merge, a commit is only carried along, as from develop to main.
        own, commits = self._diffs.commit(sha), list(merges.values())
        for commit in [*commits[:1], own, *commits[1:]]:
            found = pull_request(commit.sha, redact(commit.message))
            if found and (commit is own or self._is_for(found, own.subject, commit.parents)):
                return replace(found, url=self._forge.pull_request(found.reference))
        return None

    def _is_for(self, request: PullRequest, subject: str, parents: Sequence[str]) -> bool:
        """A commit that names another pull request was squashed before, unless the merge is of it alone."""
        squashed = pull_request("", subject)
        return not squashed or self._diffs.commit(parents[-1]).subject == subject == request.title

    def _with_entry_and_tests(
        self, story: CommitStory, sha: str, paths: Collection[str], code: str
    ) -> CommitStory:
        request = story.pull_request
        numbers = {one.text[1:] for one in story.links} | {request.reference[1:] if request else ""}
        change = Change(f"{story.subject}\n{code}", numbers, paths)
        for source in dict.fromkeys([sha, request.sha if request else sha]):
            commit, size = self._diffs.commit(source), len(self._diffs.files(source))
            if not commit.parents or size > MAX_FILES:
                break
            diff, is_small = self._diffs.of(source), size <= _MAX_FILES
            is_own = is_small and sha in (source, commit.parents[-1])
            story = replace(
                story,
                changelog=story.changelog or added_entry(diff, change, is_own=is_own),
                tests=story.tests or added_tests(diff if is_small else ()),
            )
        if request and not story.changelog:
            story = replace(story, changelog=self._changelogs.naming(request.reference[1:], change))
        return story
