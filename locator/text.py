"""Bytes as people save them, turned into text."""

import codecs
import re
from os.path import commonprefix
from pathlib import Path
from typing import Any

from locator.errors import LocatorError

# The detector refuses some UTF-16 source files even with their mark, and all that are cut short.
# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
# Left to choose among all code pages, the detector takes short Western files for exotic ones.
_LEGACY = ["cp1252", "cp1251", "cp932", "gb18030", "big5", "cp949"]


def decode(data: bytes) -> str | None:
    """The text with "\\n" line ends, or None for binary data. Lines are numbered as git numbers them."""
    text = _characters(data)
    if text is None or "\r" not in text:
        return text
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def read_text(file: Path) -> str:
    """A file that the user named, decoded."""
    try:
        text = decode(file.read_bytes())
    except OSError as error:
        raise LocatorError(f"Cannot read {file}: {error.strerror}.") from None
    if text is None:
        raise LocatorError(f"{file} is not a text file. Save it as UTF-8.")
    return text


def storable(text: str) -> str:
    """Without the lone surrogates that undecodable arguments and cut JSON strings leave."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def without_colours(text: str) -> str:
    """A terminal's codes end in a letter, which would join the next word and hide it from any search."""
    return re.sub(r"\x1b\[[0-9;:]*[mK]", "", text) if "\x1b" in text else text


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shared_ends(one: str | list[str], other: str | list[str]) -> tuple[int, int]:
    """How many characters or lines two texts share at their start, and then at their end."""
    pair: list[Any] = [one, other]
    start = len(commonprefix(pair))  # noqa: RUF071
    return start, len(commonprefix([side[start:][::-1] for side in pair]))  # noqa: RUF071


def _characters(data: bytes) -> str | None:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return data.decode(encoding, "replace")
    if b"\0" in data[:8000]:
        return _unmarked_utf16(data)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes  # noqa: PLC0415

        guesses = from_bytes(data, cp_isolation=_LEGACY)
        best = guesses.best()
        # An accent here and there in ASCII text fits most code pages, and is nearly always Western.
        western = best is None or any("cp1252" in guess.could_be_from_charset for guess in guesses)
        return data.decode("cp1252", "replace") if western else str(best)


def _unmarked_utf16(data: bytes) -> str | None:
    for encoding in ("utf-16-le", "utf-16-be"):
        start = data[:200].decode(encoding, "replace")
        mostly_ascii = len(start.encode("ascii", "ignore")) > len(start) * 0.7
        if mostly_ascii and "".join(start.split()).isprintable():
            return data.decode(encoding, "replace")
    return None
