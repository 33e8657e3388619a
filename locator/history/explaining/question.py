"""Which of a target's commits answer a question about it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from locator.history.results import CommitStory, Conversation
from locator.search.rationale.signals import Source, Text, measure, score
from locator.search.rationale.wording import REASONS, telling_terms

_STILL_THERE = 0.4
"""Code that has been replaced leads only where this much more of the question was said about it."""
_ALSO_ANSWERS = 0.5
"""Another commit is told too if it comes within this of the best."""
_WEIGHTS = {"question": 0.6, "question_nearby": 0.4} | dict.fromkeys([*REASONS, "fault"], 0.05)


def answering(commits: Sequence[CommitStory], question: str) -> tuple[list[int], list[int]]:
    """Indexes, the best first: of all that have a word of the question, and of the good ones."""
    owners, sources = [], []
    for number, commit in enumerate(commits):
        for text in _words_of(commit):
            owners.append(number)
            sources.append(Source(Text(text)))
    best: dict[int, float] = {}
    for one in measure(sources, {"question": telling_terms(question)}):
        if one.signals.get("question_text"):
            number = owners[one.source]
            worth = score(one.signals, _WEIGHTS) + _STILL_THERE * bool(commits[number].spans)
            best[number] = max(worth, best.get(number, worth))
    ranked = sorted(best, key=best.__getitem__, reverse=True)
    return ranked, [number for number in ranked if best[number] >= best[ranked[0]] - _ALSO_ANSWERS]


def best_session_first(commit: CommitStory) -> CommitStory:
    def worth(session: Conversation) -> float:
        return max((quote.score for quote in session.turns), default=float("-inf"))

    return replace(commit, sessions=tuple(sorted(commit.sessions, key=worth, reverse=True)))


def _words_of(commit: CommitStory) -> Iterator[str]:
    yield f"{commit.subject}\n\n{commit.body}"
    if commit.pull_request:
        yield f"{commit.pull_request.title}\n\n{commit.pull_request.body}"
    if commit.changelog:
        yield commit.changelog.text
    yield from (quote.text for session in commit.sessions for quote in session.turns)
