"""Turns a link into what people read: its evidence in words, and the turns that explain it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from locator.history.commits.lines import ranges
from locator.history.commits.log import Commit
from locator.history.explaining.dialogue import Dialogue
from locator.history.explaining.remarks import Matter, Remarks
from locator.history.linking.linker import Linker
from locator.history.linking.links import Link, Wanted, asks_for_lines
from locator.history.linking.matching import FileMatch
from locator.history.linking.writes import SessionKey, Write
from locator.history.results import Conversation, Pointer, Quote, Span
from locator.search.rationale.wording import telling_terms

ROOM = 1200
"""In characters, for the quotes of the conversation that explains most."""
BRIEF_ROOM = 350
_MAX_QUOTED_SESSIONS = 3
_MAX_LINES_COMPARED = 60
_CONTEXT_LINES = 5
_MAX_EDIT_COMPARED = 4000
_SECOND_REQUEST_SHARE = 0.25
"""The talk around a second request counts as near if it led to this share of the lines."""


class Quoter:
    """For one question."""

    def __init__(self, linker: Linker, question: str = "") -> None:
        self.linker = linker
        self._question = telling_terms(question)
        self._dialogues = cache(lambda session, adoptions: Dialogue(linker.db, session))

    def dialogue(self, session: SessionKey) -> Dialogue:
        return self._dialogues(session, self.linker.adoptions)

    def committed(
        self, sha: str, wanted: Wanted, removed: range | None, room: int = ROOM
    ) -> tuple[tuple[Conversation, ...], tuple[Pointer, ...]]:
        links, matches, pointers = self.linker.links(sha, wanted, removed)
        return self._told(sha, links, matches, wanted, room), pointers

    def uncommitted(
        self, path: str, lines: Sequence[str], numbers: Iterable[int], room: int = ROOM
    ) -> tuple[Conversation, ...]:
        wanted = {path: set(numbers)}
        return self._told("", *self.linker.uncommitted_links(path, lines, wanted), wanted, room)

    def by_line(
        self, sha: str, path: str, numbers: Sequence[int], lines: Sequence[str] = ()
    ) -> dict[int, tuple[Conversation, ...]]:
        """The conversation that wrote each line, with the request that led to it and its own edit first."""
        if not numbers:
            return {}
        wanted = {path: set(numbers)}
        links, matches = (
            self.linker.links(sha, wanted)[:2] if sha else self.linker.uncommitted_links(path, lines, wanted)
        )
        found: dict[int, tuple[Conversation, ...]] = {}
        for link in links:
            groups: dict[int, dict[int, Write | None]] = defaultdict(dict)
            for number, write in link.lines.get(path, {}).items():
                groups[self.dialogue(link.session).request_for(write.turn) if write else -1][number] = write
            for group in groups.values():
                part = Link(link.session, link.claim, link.mentions, {path: group})
                [told] = self._told(sha, [part], matches, {path: set(group)}, BRIEF_ROOM, nearby=True)
                for written in _by_turn(group):
                    edit, own = replace(part, lines={path: written}), {path: set(written)}
                    found |= dict.fromkeys(written, (_conversation(edit, told.turns, matches, own),))
        return found

    def cited_turns(self, shas: Iterable[str]) -> list[str]:
        """With only these turns in its store, `why` finds the same links, with their requests and reasons."""
        commits = list(filter(None, map(self.linker.repository.commit_named, shas)))
        self.linker.diffs.load(commits)
        cited: list[str] = []
        for sha in commits:
            links, matches, _ = self.linker.links(sha, {})
            told = list(self._told(sha, links, matches, {}))
            for link in links:
                edits: dict[tuple[str, Write | None], set[int]] = defaultdict(set)
                for path, lines in link.lines.items():
                    for number, write in lines.items():
                        edits[path, write].add(number)
                for (path, write), numbers in edits.items():
                    part = Link(
                        link.session, link.claim, link.mentions, {path: dict.fromkeys(numbers, write)}
                    )
                    told += self._told(sha, [part], matches, {path: numbers})
            cited += [
                turn for one in told for turn in (*(quote.id for quote in one.turns), *one.evidence_turns)
            ]
        return list(dict.fromkeys(cited))

    def _told(
        self,
        sha: str,
        links: Sequence[Link],
        matches: Sequence[FileMatch],
        wanted: Wanted,
        room: int = ROOM,
        *,
        nearby: bool = False,
    ) -> tuple[Conversation, ...]:
        commit = self.linker.diffs.commit(sha) if sha else None
        told = []
        for rank, link in enumerate(links):
            quotes = []
            if rank < _MAX_QUOTED_SESSIONS or self._question:
                remarks = self.remarks(link, commit, matches, nearby)
                quotes = remarks.quotes(BRIEF_ROOM if rank and not self._question else room)
            told.append(_conversation(link, quotes, matches, wanted))
        return tuple(told)

    def remarks(
        self, link: Link, commit: Commit | None, matches: Sequence[FileMatch], nearby: bool
    ) -> Remarks:
        dialogue = self.dialogue(link.session)
        turns = _leading_turns(link, dialogue) or [_nearest_turn(link, dialogue, commit, matches)]
        edits = [(write, path) for path, lines in link.lines.items() for write in lines.values() if write]
        edit = next((one for one in edits if one[0].turn == turns[0]), None)
        texts = {
            "lines": _code(link, matches, turns, 0),
            "surroundings": _code(link, matches, turns, _CONTEXT_LINES),
            "subject": commit.subject if commit else "",
        }
        if edit and not nearby:
            write, path = edit
            texts["edit"] = write.new[:_MAX_EDIT_COMPARED]
            texts["file_name"] = PurePosixPath(path).stem
        topics = {name: telling_terms(text) for name, text in texts.items()} | {"question": self._question}
        return Remarks(dialogue, Matter(turns, topics, edit, nearby))


def _by_turn(lines: dict[int, Write | None]) -> Iterable[dict[int, Write | None]]:
    turns: dict[str, dict[int, Write | None]] = defaultdict(dict)
    for number, write in lines.items():
        turns[write.turn if write else ""][number] = write
    return turns.values()


def _conversation(
    link: Link, quotes: Sequence[Quote], matches: Sequence[FileMatch], wanted: Wanted
) -> Conversation:
    spans = (Span(path, *span) for path, lines in link.lines.items() for span in ranges(lines))
    writes = [write for lines in link.lines.values() for write in lines.values() if write]
    writes += [] if asks_for_lines(wanted) else link.evidence
    cited = dict.fromkeys([*(write.turn for write in writes), *(link.claim.turns if link.claim else ())])
    agent, session = link.session
    return Conversation(
        session, agent, in_words(link, matches, wanted), tuple(quotes), tuple(spans), tuple(cited)
    )


def in_words(link: Link, matches: Sequence[FileMatch], wanted: Wanted) -> str:
    """What a person can check: "made this commit and wrote these lines"."""
    facts = [link.claim.evidence] if link.claim else []
    if sources := list(dict.fromkeys(mention.source for mention in link.mentions)):
        facts.append(f"is named by the commit's {' and '.join(sources)}")
    texts = {match.path: match.texts for match in matches}

    def count(lines: Mapping[str, Iterable[int]]) -> int:
        return sum(
            bool(texts.get(path, {}).get(number, "?").strip()) for path in lines for number in lines[path]
        )

    wrote = count(link.lines)
    if asks_for_lines(wanted):
        total = count(wanted)
        these = "this line" if total <= 1 else "these lines"
        if not link.lines:
            return f"{' and '.join(facts)}, but none of its edits holds {these}"
        facts.append(f"wrote {these}" if wrote >= total else f"wrote {wrote:,} of these {total:,} lines")
    elif wrote:
        total = count(texts)
        whole = "the line" if total == 1 else f"all {total:,} lines"
        facts.append(f"wrote {whole if wrote >= total else f'{wrote:,} of the {total:,} lines'} added")
    elif link.evidence:
        facts.append(f"removed {link.evidence.total():,} of the lines")
    return " and ".join(filter(None, [", ".join(facts[:-1]), facts[-1]]))


def _leading_turns(link: Link, dialogue: Dialogue) -> list[str]:
    """Under each of the two requests that led to most of the lines, the turn that wrote most."""
    turns = Counter(write.turn for lines in link.lines.values() for write in lines.values() if write)
    turns = turns or Counter(write.turn for write in link.evidence.elements())
    by_request: dict[int, Counter[str]] = defaultdict(Counter)
    for turn, count in turns.items():
        by_request[dialogue.request_for(turn)][turn] = count
    leading = sorted(by_request.values(), key=Counter.total, reverse=True)
    leading[1:] = [one for one in leading[1:2] if one.total() >= _SECOND_REQUEST_SHARE * turns.total()]
    return [one.most_common(1)[0][0] for one in leading]


def _code(link: Link, matches: Sequence[FileMatch], turns: Sequence[str], around: int) -> str:
    texts = {match.path: match.texts for match in matches}
    lines = (
        texts[path].get(near, "")
        for path, written in link.lines.items()
        for number, write in written.items()
        if not write or write.turn in turns
        for near in range(number - around, number + around + 1)
    )
    return "\n".join(list(dict.fromkeys(lines))[:_MAX_LINES_COMPARED])


def _nearest_turn(link: Link, dialogue: Dialogue, commit: Commit | None, matches: Sequence[FileMatch]) -> str:
    """Where to look in a conversation that is named, though none of its text matches."""
    if edits := [write for match in matches for write in match.latest if write.session == link.session]:
        return max(edits, key=lambda write: write.time).turn
    if link.claim:
        return link.claim.turns[0]
    return dialogue.turn_before(commit.authored if commit else float("inf"))
