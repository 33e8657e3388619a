"""Cuts an answer into pages that fit the token budget."""

from collections.abc import Iterator

from locator.agents.quoting import QUOTED, wrapped
from locator.errors import LocatorError
from locator.render.plain import clip, inert
from locator.tokens import BYTES_PER_TOKEN
from locator.tools import Answer

_SMALLEST_PAGE = 200
_NOTES_LENGTH = 400
_FRAME_BYTES = 200
"""Room for the quoting tag and the line that names the next page."""


def page_of(answer: Answer, *, page: int, tokens: int) -> str:
    """Results come best first, so the weakest are the ones left for later pages."""
    note = inert(clip(" ".join(answer.notes), _NOTES_LENGTH))
    size = max(tokens * BYTES_PER_TOKEN - len(note.encode()) - _FRAME_BYTES, _SMALLEST_PAGE)
    pages = list(_pages(inert(answer.text), size))
    if page > max(len(pages), 1):
        raise LocatorError(f"There is no page {page}: this answer has {max(len(pages), 1)}.")
    if not pages:
        return note or "Nothing was found."
    body = wrapped(pages[page - 1], QUOTED) if answer.quoted else pages[page - 1]
    more = f"Page {page} of {len(pages)}. Repeat the call with page={page + 1} for more." * (
        page < len(pages)
    )
    return "\n".join(filter(None, [body, more, note]))


def _pages(text: str, size: int) -> Iterator[str]:
    data, start = text.strip("\n").encode(errors="replace"), 0
    while start < len(data):
        end = start + size
        if end < len(data):
            end = _cut(data, start + size // 2, end)
        yield data[start:end].decode().strip("\n")
        start = end


def _cut(data: bytes, earliest: int, latest: int) -> int:
    """Before a result if one starts in reach, else at a line's end, a space or a whole character."""
    position = latest
    while (position := data.rfind(b"\n", earliest, position)) >= 0:
        if not data[position + 1 : position + 2].isspace():
            return position + 1
    for gap in (b"\n", b" "):
        if (position := data.rfind(gap, earliest, latest)) >= 0:
            return position + 1
    while data[latest] & 0xC0 == 0x80:
        latest -= 1
    return latest
