"""Keeps a conversation within a share of the model's window."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from locator import Project
from locator.errors import LocatorError
from locator.harness.messages import Message, Parts, read, units
from locator.harness.tools import PREFIX
from locator.privacy.deny import DenyList
from locator.search.rationale.wording import wording
from locator.tokens import clip_tokens, count_tokens

RECENT_SHARE = 0.4
SUMMARY_SHARE = 0.2
"""Both of the limit, which leaves room to go on before the next compaction."""
_MESSAGE_TOKENS = 4
_MEDIA_TOKENS = 1_600
_LONGEST_SENTENCE = 80
_OPENING = "<locator-context>\nEarlier messages, in short. locator_recall finds them in full.\n"
_CLOSING = "\n</locator-context>"
_REASONS = frozenset(("cause", "choice", "fault", "rule"))
_STATE_OF_WORK = re.compile(r"\b(?:never|don't|do not|error|fixed|todo|next)\b", re.I)
_PATH = re.compile(r"[\w.~-]*[./][\w./~-]*\w")


@dataclass(frozen=True)
class Compacted:
    messages: list[Message]
    """To send in place of the old ones. Those that are kept are the same objects."""
    kept: tuple[int, ...]
    """Places in the old list, as are `summarised` and `dropped`."""
    summarised: tuple[int, ...]
    dropped: tuple[int, ...]
    tokens_before: int
    tokens_after: int
    fits: bool
    """False if what must be kept is over the limit by itself."""


class Compactor:
    """Acts once the messages take more than `share` of `window` tokens.

    `summarise` takes the messages to sum up and a number of tokens; by default sentences are picked from
    them. `count` counts a text's tokens. `conversation` names the removed messages in `recall`.
    """

    def __init__(
        self,
        project: Project,
        *,
        window: int,
        share: float = 0.5,
        summarise: Callable[[list[Message], int], str] | None = None,
        count: Callable[[str], int] = count_tokens,
        conversation: str = "",
    ) -> None:
        if window < 1 or not 0 < share <= 1:
            raise LocatorError(
                f"window must be 1 or more, and share above 0 and at most 1; not {window} and {share}."
            )
        self._project, self._limit, self._conversation = project, int(window * share), conversation
        self._summarise, self._count = summarise or _extract, count

    def compact(self, messages: Sequence[Message]) -> Compacted:
        """Keeps instructions, the first and the last request, and the latest messages. Of the others, what
        was said is summarised and tool traffic is dropped. Both can be recalled for 30 days."""
        parts = [read(message) for message in messages]
        sizes = [
            sum(map(self._count, one.texts)) + _MESSAGE_TOKENS + one.media * _MEDIA_TOKENS for one in parts
        ]
        before = sum(sizes)
        kept = self._kept(parts, sizes) if before > self._limit else list(range(len(parts)))
        removed = sorted(set(range(len(parts))).difference(kept))
        if not removed:
            return Compacted(list(messages), tuple(kept), (), (), before, before, before <= self._limit)
        summarised = [place for place in removed if any(map(str.strip, parts[place].said))]
        after = sum(sizes[place] for place in kept)
        summary = self._summary([messages[place] for place in summarised], self._limit - after)
        self._project.archive_messages(self._archived(parts, removed), conversation=self._conversation)
        result = [messages[place] for place in kept]
        if summary:
            result.insert(sum(place < removed[0] for place in kept), {"role": "user", "content": summary})
            after += self._count(summary) + _MESSAGE_TOKENS
        dropped = tuple(sorted(set(removed).difference(summarised)))
        return Compacted(result, tuple(kept), tuple(summarised), dropped, before, after, after <= self._limit)

    def _kept(self, parts: list[Parts], sizes: list[int]) -> list[int]:
        runs = units(parts)
        asked = [
            at for at, one in enumerate(parts) if one.role == "user" and one.said and not _is_summary(one)
        ]
        answered = {id for one in parts for id in one.results}
        needed = {*asked[:1], *asked[-1:], len(parts) - 1}
        needed |= {
            at
            for at, one in enumerate(parts)
            if one.role in ("system", "developer") or one.calls.keys() - answered
        }
        kept = {at for run in runs if needed.intersection(run) for at in run}
        spare = self._limit * (1 - SUMMARY_SHARE) - sum(sizes[at] for at in kept)
        room = min(spare, self._limit * RECENT_SHARE)
        for run in reversed(runs):
            if run[0] not in kept:
                room -= sum(sizes[at] for at in run)
                if room < 0 or _is_summary(parts[run[0]]):
                    break
                kept.update(run)
        return sorted(kept)

    def _summary(self, messages: list[Message], room: int) -> str:
        room = min(room, int(self._limit * SUMMARY_SHARE)) - _MESSAGE_TOKENS
        if (free := room - self._count(_OPENING + _CLOSING)) <= 0:
            return ""
        text = (
            self._summarise(messages, free).replace(_CLOSING.strip(), "") if messages else "(only tool calls)"
        )
        while text and self._count(_OPENING + text + _CLOSING) > room:
            text = text[: len(text) * 9 // 10]
        return _OPENING + text + _CLOSING

    def _archived(self, parts: list[Parts], removed: list[int]) -> list[tuple[str, str]]:
        """Without locator's own answers, and without calls that name a denied file."""
        deny = DenyList(self._project.workspace.settings.privacy)
        hidden = {
            id
            for one in parts
            for id, call in one.calls.items()
            if call.startswith(PREFIX) or any(map(deny.denies, _PATH.findall(call[:10_000])))
        }
        found = []
        for one in (parts[place] for place in removed if not _is_summary(parts[place])):
            found.append((one.role, "\n".join(one.said)))
            found += [
                ("tool", text) for id, text in (*one.calls.items(), *one.results.items()) if id not in hidden
            ]
        return [(role, text) for role, text in found if text.strip()]


def _is_summary(parts: Parts) -> bool:
    return bool(parts.said) and parts.said[0].startswith(_OPENING)


def _extract(messages: list[Message], budget: int) -> str:
    """The sentences that tell most, in their order: the user's, and those that decide or explain."""
    scored: list[tuple[float, str]] = []
    for place, parts in enumerate(map(read, messages)):
        text = "\n".join(parts.said)
        if _is_summary(parts):
            lines = text.removeprefix(_OPENING).removesuffix(_CLOSING).splitlines()
        else:
            sentences = re.split(
                r"(?<=[.!?])\s+|(?<=[。！？])|\n+", re.sub(r"```.*?```", " ", text, flags=re.S)
            )
            lines = [f"{parts.role}: {one.strip()}" for one in sentences if one.strip()]
        for number, line in enumerate(lines):
            telling = bool(wording(line) & _REASONS or _STATE_OF_WORK.search(line))
            score = line.startswith("user:") + 2 * telling + 0.5 * (not number)
            scored.append((score + 0.4 * place / len(messages), clip_tokens(line, _LONGEST_SENTENCE)))
    chosen: set[str] = set()
    for _, line in sorted(scored, key=lambda pair: -pair[0]):
        if line not in chosen and (size := count_tokens(line) + 1) <= budget:
            chosen.add(line)
            budget -= size
    return "\n".join(dict.fromkeys(line for _, line in scored if line in chosen))
