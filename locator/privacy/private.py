"""Removes what people wrap in `<private>…</private>`."""

import re
from collections.abc import Iterator, Sequence

_TAG = re.compile(r"<(/?)(private)>", re.I)
_NO_TAG = re.compile(r"(?<=[A-Za-z0-9_:])<(?:Private|PRIVATE)>(?!\w)|(?<=`)<(?i:private)>`")
"""A type's argument, as in `Key<Private>`, or a mention of the tag in backticks."""


def strip_private(text: str) -> str:
    """Removes the spans. One that is never closed runs to the end."""
    return strip_private_across([text])[0]


def strip_private_across(parts: Sequence[str]) -> list[str]:
    """For the parts of one message: a span may open in one and close in another."""
    whole = "\n".join(parts)
    spans, kept, start = list(_spans(whole)), [], 0
    for part in parts:
        end, pieces = start + len(part), []
        for first, last in spans:
            if first < end and last > start:
                pieces.append(whole[start:first])
                start = last
        kept.append("".join(pieces) + whole[start:end])
        start = end + 1
    return kept


def _spans(text: str) -> Iterator[tuple[int, int]]:
    tags, start, depth = list(_TAG.finditer(text)), 0, 0
    for number, tag in enumerate(tags):
        if not tag[1]:
            closed = [after[0] for after in tags[number + 1 : number + 2]] == [f"</{tag[2]}>"]
            if closed or not _NO_TAG.match(text, tag.start()):
                start = start if depth else tag.start()
                depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth:
        yield start, len(text)
