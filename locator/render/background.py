"""A commit's pull request, changelog entry, tests, release and links, as text and as Markdown."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from locator.render.plain import clip

if TYPE_CHECKING:
    from locator.history.results import AddedTests, CommitStory

_TITLE = 200
_ALONE = 500
_IN_A_LIST = 200
_LINKS = 4
_TEST_FILES = 2
_TEST_NAMES = 3


def background_text(commit: CommitStory, *, alone: bool) -> list[str]:
    """Paragraphs. `alone` is for the one commit that an answer is about, which has room for addresses."""
    addresses = alone and not commit.sessions

    def linked(text: str, url: str) -> str:
        return url if url and addresses else text

    return _background(commit, alone, str, linked)


def background_markdown(commit: CommitStory, escape: Callable[[str], str], *, alone: bool) -> list[str]:
    return _background(commit, alone, escape, lambda text, url: link(escape(text), url))


def link(markdown: str, url: str) -> str:
    """`url` is one that `Forge` made or checked, so it has nothing to escape."""
    return f"[{markdown}]({url})" if url else markdown


def _background(
    commit: CommitStory, alone: bool, escape: Callable[[str], str], linked: Callable[[str, str], str]
) -> list[str]:
    """Where a conversation gives the reason, one line."""
    request, room = commit.pull_request, _ALONE if alone else _IN_A_LIST
    told, facts = [], []
    if request:
        name = f"{'Merge' if '/merge_requests/' in request.url else 'Pull'} request"
        name += f" {linked(request.reference, request.url)}"
        is_news = request.sha != commit.sha and not commit.sessions
        words = [request.title] if request.title not in commit.subject else []
        words += [request.body] if request.body not in commit.body else []
        if is_news and words:
            told.append(f"{name} — {escape(clip(' — '.join(words), room))}")
        elif request.url or request.reference not in commit.subject:
            facts.append(name)
    if commit.changelog and not commit.sessions:
        told.append(f"{escape(commit.changelog.path)}: {escape(clip(commit.changelog.text, room))}")
    if commit.tests and alone and not commit.sessions:
        told.append(escape(f"Tests: {_listed([_tests(one) for one in commit.tests], _TEST_FILES, '; ')}"))
    others = [one for one in commit.links if not request or one.text != request.reference]
    if others:
        facts.append("See " + ", ".join(linked(one.text, one.url) for one in others[:_LINKS]))
    if commit.release:
        facts.append(f"First released in {escape(clip(commit.release, _TITLE))}")
    return [*told, " · ".join(facts)] if facts else told


def _tests(tests: AddedTests) -> str:
    names = _listed([clip(name, _TITLE) for name in tests.names], _TEST_NAMES, ", ")
    return f"{names} in {tests.path}" if names else tests.path


def _listed(items: list[str], most: int, separator: str) -> str:
    return separator.join(items[:most]) + f" and {len(items) - most} more" * (len(items) > most)
