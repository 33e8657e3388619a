"""Asks Kingfisher, which maintains rules for hundreds of vendors, about tokens that our own patterns leave.

Its rules are slow to load, so it is only shown what looks like a vendor's token. It scans offline: its
calls that check a credential with the vendor are never used.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from locator.privacy.patterns import Rule
from locator.privacy.picks import Match
from locator.privacy.reading import Span
from locator.privacy.values import looks_like_base62, looks_random
from locator.regex import regex

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_CONTEXT = 100
"""Bytes shown on each side of a token, as many rules look for the vendor's name beside it."""
_LONGEST_TOKEN = 2000
_BASE64_WIDTHS = (64, 76)

_RUN = regex(rb"[A-Za-z0-9]{20,}")
_GLUED_PREFIX = regex(rb"(?:[A-Z]{3}|SK|dapi)\w{21}")
_NO_SECRET = regex(rb"(?:sha\d+|toolu|srvtoolu|call|msg|req|ses|prt|chatcmpl|agent_msg)[_-]")
# Git's pack files and ranges of commits, and the keys of CI caches.
_NAMED_BY_HASH = regex(
    rb"(?:pack-|[\w.-]*\bcache-(?:\w{1,16}-)*|[0-9a-f]{7,64}(?:~\d*)?\.\.\.?)"
    rb"[0-9a-f]{40}(?:[0-9a-f]{24})?(?:~\d*|\.[a-z]*)?"
)


def _candidate(match: Match) -> Iterator[Span]:
    """A random run behind a prefix, such as `lin_api_` or `dapi`."""
    token = match[1]
    if len(token) > _LONGEST_TOKEN or _NO_SECRET.match(token) or _NAMED_BY_HASH.fullmatch(token):
        return
    for run in _RUN.finditer(token):
        body = run[0]
        one_case = body.islower() or body.isupper()
        random = looks_like_base62(body) or (one_case and not body.isalpha() and looks_random(body))
        if random and (run.start() > 0 or _has_glued_prefix(body, match)):
            yield match.span(1)
            return


def _has_glued_prefix(body: bytes, match: Match) -> bool:
    # Base64 data is full of such runs too, and shows itself by its width or by what comes next.
    data = len(body) in _BASE64_WIDTHS or match.string[match.end() : match.end() + 1] in (b"/", b"+", b"=")
    return not data and _GLUED_PREFIX.match(body) is not None


CANDIDATE = Rule(
    "candidate",
    r"""(?:^|[\s"'`=:(,<>]|\\n)"""
    r"((?:[A-Za-z][A-Za-z0-9]{0,15}[_.~-][\w.~-]*?[A-Za-z0-9]{20}|(?:[A-Z]{3}|SK|dapi)[A-Za-z0-9]{21})[\w.~-]*)",
    _candidate,
    r"[_.~-][A-Za-z0-9]{20}|(?:[A-Z]{3}|SK|dapi)[A-Za-z0-9]{21}",
    whole=True,
)


def vendor_secrets(data: bytes, candidates: Iterable[Span]) -> Iterator[tuple[str, Span]]:
    """The rule and the span of each candidate that is a vendor's credential."""
    for start, end in candidates:
        offset = max(0, start - _CONTEXT)
        # Made ASCII, byte for byte, so that the scanner guesses no other encoding and offsets hold.
        window = re.sub(rb"[^\t\n -~]", b" ", data[offset : end + _CONTEXT])
        for finding in _scanner().scan(window):
            place = finding.location
            found_start, found_end = offset + place["start_offset"], offset + place["end_offset"]
            if finding.visible and found_start < end and start < found_end:
                yield finding.rule_id, (found_start, max(found_end, end))


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner  # noqa: PLC0415
    from platformdirs import user_cache_path  # noqa: PLC0415

    rules = Rules(cache_dir=user_cache_path("locator", appauthor=False) / "secret-rules")
    return Scanner(rules, base64=False)
