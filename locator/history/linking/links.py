"""The evidence that ties one conversation to one commit, and how much of it is enough."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from locator.history.evidence.mentions import Mention
from locator.history.linking.claims import BY_MESSAGE, Claim
from locator.history.linking.matching import FileMatch
from locator.history.linking.writes import SessionKey, Write

Wanted = Mapping[str, set[int]]
"""Lines by path. An empty set is the whole file, and an empty mapping the whole commit."""

_ENOUGH_OF_A_COMMIT = 0.35
"""Conversations must explain this share of a commit's telling lines, unless one is named exactly."""
_MANY_LINES = 5
_ENOUGH_WITH_MANY = 0.1
"""So many lines are no chance, but a sliver of a commit does not explain it."""
_ENOUGH_IF_FRESH = 3
"""Unless it was written just before: a person then finished what the conversation began."""
_CLAIM_WEIGHTS = (0.2, 0.5, 0.6, 0.7)
"""By certainty. They add to the share of the lines that a conversation explains."""
_MENTION_WEIGHT = 1.0


@dataclass
class Link:
    session: SessionKey
    claim: Claim | None = None
    mentions: list[Mention] = field(default_factory=list)
    lines: dict[str, dict[int, Write | None]] = field(default_factory=dict)
    """Of the wanted lines, those that it wrote, by path. None where only another tool's record says so."""
    evidence: Counter[Write] = field(default_factory=Counter)
    """How many telling lines, added or removed, each of its writes explains."""

    @property
    def written(self) -> int:
        return sum(map(len, self.lines.values()))

    @property
    def is_named(self) -> bool:
        return bool(self.mentions or (self.claim and self.claim.certainty >= BY_MESSAGE))


def asks_for_lines(wanted: Wanted) -> bool:
    return bool(wanted) and all(wanted.values())


def judge(named: Iterable[Link], matches: Sequence[FileMatch], wanted: Wanted) -> list[Link]:
    """The links that hold, likeliest first. `named` are those that a command or a record gives."""
    links = {link.session: link for link in named}
    for match in matches:
        _add_content(links, match, wanted.get(match.path))
    telling = max(1, sum(match.telling for match in matches))

    def likelihood(link: Link) -> float:
        exact = _MENTION_WEIGHT * bool(link.mentions) + (
            _CLAIM_WEIGHTS[link.claim.certainty] if link.claim else 0
        )
        return link.evidence.total() / telling + exact

    ranked = sorted(links.values(), key=likelihood, reverse=True)
    if asks_for_lines(wanted):
        if writers := [link for link in ranked if link.lines]:
            return sorted(writers, key=lambda link: link.written, reverse=True)
        # Whoever made the commit may have written them in a way that leaves no text, as with a generator.
        # But where its edits to the file are known and these lines are not among them, they are another's.
        unseen = [link for link in ranked if link.is_named and not link.evidence]
        return [link for link in unseen if all(mention.lines is None for mention in link.mentions)]
    shown = [link for link in ranked if link.evidence or link.is_named or (link.claim and not wanted)]
    explained = sum(link.evidence.total() for link in shown)
    many = sum(link.written for link in shown) >= _MANY_LINES
    enough = explained >= (_ENOUGH_WITH_MANY if many else _ENOUGH_OF_A_COMMIT) * telling
    if any(link.written for link in shown):
        enough = enough or sum(match.fresh for match in matches) >= _ENOUGH_IF_FRESH
    return shown if enough or any(link.claim or link.mentions for link in shown) else []


def _add_content(links: dict[SessionKey, Link], match: FileMatch, wanted: set[int] | None) -> None:
    believed = match.convincing | {link.session for link in links.values() if link.claim or link.mentions}
    for write, count in match.evidence.items():
        if write.session in believed:
            links.setdefault(write.session, Link(write.session)).evidence[write] += count
    recorded = [(link, m) for link in links.values() for m in link.mentions if match.path in (m.lines or ())]
    for number in wanted or match.texts:
        writer = match.writers.get(number)
        link = next((link for link, mention in recorded if mention.covers(match.path, number)), None)
        if link:
            link.lines.setdefault(match.path, {})[number] = (
                writer if writer and writer.session == link.session else None
            )
        elif writer and writer.session in believed:
            links[writer.session].lines.setdefault(match.path, {})[number] = writer
