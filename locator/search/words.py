"""Text as search terms: identifiers split, words stemmed, scripts without spaces cut into pairs."""

import re
import threading
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain

from locator.errors import LocatorError
from locator.text import storable, without_colours

VERSION = 1
"""Stored with every keyword index. Raise it when `terms` changes."""
FTS_TOKENIZER = "ascii"
"""For FTS5 tables filled with `terms`: it leaves them exactly as they are."""
MAX_QUERY_LENGTH = 10_000
MAX_QUERY_TERMS = 64
_MAX_WORD_LENGTH = 40
_CACHE_SIZE = 300_000

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_TOKEN = re.compile(r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]+")
_ASCII_GAPS = bytes(byte if _TOKEN.match(chr(byte)) else ord(" ") for byte in range(256))
_ASCII_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")

STOP_WORDS = frozenset(
    """a an and are as at be been being but by can could did do does for from had has have how i if in into
    is it its me my of on or our s should so t than that the their them then there these they this those
    to us was we were what when where which who why will with would you your""".split()  # noqa: SIM905
)

_local = threading.local()


@lru_cache(maxsize=1 << 16)
def split(token: str) -> tuple[str, ...]:
    """The lower-case words of one identifier: `parseHTTPHeader` gives parse, http, header."""
    if token.isascii():
        return tuple(map(str.lower, _ASCII_PART.findall(token)))
    token = unicodedata.normalize("NFKC", token)
    spaced = "".join(
        f" {b}" if a.islower() and b.isupper() else b for a, b in zip(f" {token}", token, strict=False)
    )
    return tuple(re.findall(f"[{_UNSPACED}]+|[^{_UNSPACED}_ ]+", spaced.casefold()))


def _tokens(text: str) -> list[str]:
    if text.isascii():  # Several times as fast.
        return text.encode().translate(_ASCII_GAPS).decode().split()
    return _TOKEN.findall(text)


def plain_words(text: str) -> list[str]:
    """The words of a text with its identifiers split, as a language model reads best."""
    return list(chain.from_iterable(map(split, _tokens(text))))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        import Stemmer  # noqa: PLC0415

        _local.stemmer = Stemmer.Stemmer("english", 0)  # Its own cache is slower than ours.
    if not word.isascii():
        # Only Latin accents go: in other scripts the marks are the vowels.
        letters = unicodedata.normalize("NFD", word)
        word = unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", letters))
    return str(_local.stemmer.stemWord(word))


class _Terms(dict[str, tuple[str, ...]]):
    """Each distinct token is worked out once."""

    def __missing__(self, token: str) -> tuple[str, ...]:
        if len(self) > _CACHE_SIZE:
            self.clear()
        words = split(token)
        found: list[str] = []
        for word in words:
            if not word.isascii() and re.match(f"[{_UNSPACED}]", word):
                found += [word[i : i + 2] for i in range(len(word) - 1)] or [word]
            elif len(word) <= _MAX_WORD_LENGTH:
                found.append(stem(word))
        # The whole identifier too, so that `websocket` meets `WebSocket` and an exact name counts more.
        if len(words) > 1 and len(whole := "".join(words)) <= _MAX_WORD_LENGTH:
            found.append(stem(whole))
        self[token] = result = tuple(found)
        return result


_TERMS = _Terms()


def terms(text: str) -> list[str]:
    """What a keyword index stores for a text, in order."""
    return list(chain.from_iterable(map(_TERMS.__getitem__, _tokens(text))))


def terms_by_line(lines: dict[int, str], wanted: Collection[str]) -> dict[int, set[str]]:
    """Which of the wanted terms each line has. Most have none, and are not even split."""
    # Stemming rewrites no more than the last two letters of what it leaves: `dying` gives die.
    starts = re.compile("|".join(re.escape(term[:-2] or term[0]) for term in wanted))
    return {
        number: set(terms(line)).intersection(wanted)
        if not line.isascii() or starts.search(line.lower().replace("_", ""))
        else set()
        for number, line in lines.items()
    }


def query_terms(query: str) -> list[str]:
    """A query's distinct terms. Stop words go, unless it has nothing else."""
    tokens = _TOKEN.findall(query)
    telling = [token for token in tokens if token.lower() not in STOP_WORDS] or tokens
    return list(dict.fromkeys(term for token in telling for term in _TERMS[token]))[:MAX_QUERY_TERMS]


def match_expression(wanted: Iterable[str], operator: str = "OR") -> str:
    """An FTS5 query in which no term can be taken for syntax."""
    return f" {operator} ".join('"' + term.replace('"', '""') + '"' for term in wanted)


def checked_query(query: str, limit: int = MAX_QUERY_LENGTH) -> str:
    """The query as it is searched, or a refusal."""
    if len(query) > limit:
        raise LocatorError(f"The query has {len(query):,} characters; the limit is {limit:,}. Shorten it.")
    if not (query := without_colours(storable(query)).replace("\0", " ").strip()):
        raise LocatorError("The query is empty. Give a few words, or a name.")
    return query
