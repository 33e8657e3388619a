"""The credentials that are common enough to look for in every text. Patterns are RE2's, over bytes.

A pattern finds a place cheaply, and the rule's `pick` decides whether what stands there is a secret.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

Span = tuple[int, int]
Match = re.Match[bytes]

_LONGEST_MEAN_PIECE = 4.0
"""Random text changes between digits, lower and upper case every two characters or so. Words are longer."""
_LONGEST_MEAN_BASE62_PIECE = 2.6
_FEWEST_DISTINCT = 9
_SHORTEST_PASSWORD = 4
_SHORTEST_BARE_PASSWORD = 6
_LONGEST_NAME = 40
_LONGEST_JUDGED = 200
"""Only so much of a value is judged, which keeps the time linear."""

_PIECES = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_HASH_OR_UUID = re.compile(rb"(?:sha\d+[-:=].*|(?:0x)?[0-9a-f-]+)", re.I)
_TEMPLATE = re.compile(rb"^(?:[$%<\[]\w|\$[({]|\(\(|!\w+$)|\{[\w.{ ]*\}|\$\{|\{\{|%[s(v]|^[\W_xX]*$")
_STAND_IN = re.compile(
    rb"(?i:(?:(?:new|old|current|confirm|user|db|client|your|the)[_.-]?)?(?:pass|password|passwd|pwd|secret)"
    rb"|(?=.* )[a-z_ .,'-]*(?:password|passphrase|secret)[a-z_ .,:!?(')-]*"
    rb"|string|none|null|nil|true|false|undefined|required|optional|boolean|inherit|hidden|redacted)"
    rb"|[A-Z]+(?:_[A-Z0-9]+)+|[.~]{0,2}/[\w./-]+"
)
_CODE = re.compile(
    rb"[&*!]*[A-Za-z_@][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?:[?!]?[(\[<{].*|[?!]?[,;:)}\]]*)"
)
_NAME_START = re.compile(rb"[\w.-]*\Z")
_GRANTS_ACCESS = re.compile(
    rb"secret|token|auth|credential|(?:api|access|private|account|app|license|master|signing|encryption).?key",
    re.I,
)


class Rule(NamedTuple):
    name: str
    pattern: str
    pick: Callable[[Match], Span | None]
    trigger: str = ""
    """A simpler pattern to screen texts with, where the full one would be slow."""


def looks_random(value: bytes, longest_mean_piece: float = _LONGEST_MEAN_PIECE) -> bool:
    pieces = _PIECES.findall(value)
    return len(set(value)) >= _FEWEST_DISTINCT and sum(map(len, pieces)) < longest_mean_piece * len(pieces)


def looks_like_base62(value: bytes) -> bool:
    """Stricter, so that no identifier passes, not even `uint8ArrayToBase64url`."""
    return not value.islower() and looks_random(value, _LONGEST_MEAN_BASE62_PIECE)


def _has_letter_and_digit(value: bytes) -> bool:
    return value.lower() != value.upper() and re.search(rb"[0-9]", value) is not None


def _first_group(match: Match) -> Span:
    return match.span(1)


def _unless_template(match: Match) -> Span | None:
    return None if _TEMPLATE.search(match[1][:_LONGEST_JUDGED]) else match.span(1)


def _unless_words(match: Match) -> Span | None:
    return match.span(1) if _has_letter_and_digit(match[1]) or looks_random(match[1]) else None


def _unless_slug(match: Match) -> Span | None:
    return (
        None if re.fullmatch(rb"[a-z]{1,16}\d{0,2}(?:[_-][a-z]{1,16}\d{0,2})+", match[1]) else match.span(1)
    )


def _name(match: Match) -> tuple[bytes, bytes]:
    """The whole name whose end is the match's first group, and the character before it."""
    before = match.string[max(0, match.start(1) - _LONGEST_NAME) : match.start(1)]
    head = _NAME_START.sub(b"", before, count=1)
    return before[len(head) :] + match[1], head[-1:]


def _random_value(match: Match) -> Span | None:
    name, value = _name(match)[0].lower(), match[2]
    unbroken = (
        value.isalnum() and (value.islower() or value.isupper()) and len(set(value)) >= _FEWEST_DISTINCT
    )
    if b"public" in name or not (_has_letter_and_digit(value) and (unbroken or looks_random(value))):
        return None
    if match.string[match.end() : match.end() + 1] == b"(":
        return None
    # A plain "key" is as likely a cache's or a table's.
    if not _GRANTS_ACCESS.search(name) and (_HASH_OR_UUID.fullmatch(value) or not looks_like_base62(value)):
        return None
    return match.span(2)


def _password(match: Match) -> Span | None:
    name, before = _name(match)
    if match[1].lower().endswith(b"pass") and not (name.isupper() or b"db" in name.lower()):
        return None
    quoted = next((group for group in (3, 4, 5) if match[group] is not None), None)
    start, end = match.span(quoted or 6)
    value = match.string[start:end]
    if not quoted and before in (b"?", b"&", b";"):
        value = re.split(rb"[&;]", value, maxsplit=1)[0]
    end, value = start + len(value), value[:_LONGEST_JUDGED]
    if len(value) < _SHORTEST_PASSWORD or _TEMPLATE.search(value) or _STAND_IN.fullmatch(value):
        return None
    if quoted:
        # Quotes that close one string and open the next, as in `"password: " + name + "..."`.
        secret = value == value.strip() and not value.startswith((b"+", b",", b")"))
    else:
        setting = name.isupper() or name.startswith(b"--") or before in (b"?", b"&", b";")
        secret = _is_bare_password(value, match[2], setting, match.string[end : end + 1] in b"\r\n")
    return (start, end) if secret else None


def _is_bare_password(value: bytes, sign: bytes, setting: bool, ends_line: bool) -> bool:
    """Tells `password: hunter2` in a settings file from `password: String` and `password = form.value`."""
    if setting and sign == b"=" and value.isalnum():
        return True
    if not _CODE.fullmatch(value):
        return value[:1] not in b"([{&*|\\=>-:" and value.lower() != value.upper()
    if not re.fullmatch(rb"\w+!?", value) or re.search(
        rb"(?i)^(?:pass|password|pwd?|secret|u?int)\d$|array", value
    ):
        return False
    if _has_letter_and_digit(value):
        return len(value) >= _SHORTEST_BARE_PASSWORD
    yaml = sign.strip() == b":" and ends_line
    return yaml and value.isalpha() and value.islower() and len(value) >= _SHORTEST_BARE_PASSWORD


def _spoken_password(match: Match) -> Span | None:
    value = match[1].rstrip(b".,;)")
    return (match.start(1), match.start(1) + len(value)) if _has_letter_and_digit(value) else None


_WORD = r"[A-Za-z0-9_-]"
_BASE64 = r"[A-Za-z0-9+/=]"
_KEY_HEADER = r"-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_NAME_END = r"""(?:\\?["'])?\]?"""
_TYPE = r"(?:[ \t]*:[ \t]*&?(?:'static )?(?:str|[Ss]tring)|[ \t]+string)?"
_SIGN = r"[ \t]*(?::=|=>|=|:)[ \t]*"
_PASSWORD_IS = (
    rf"((?i:password|passwd|passphrase|pwd|[_.-]pass|secret|secret_key)){_NAME_END}{_TYPE}({_SIGN})"
)
_QUOTED = r'''[br]?"((?:[^"\\\n]|\\.)*)"|[br]?'([^'\n]*)'|\\"([^"\\\n]*)\\"'''

RULES = (
    Rule(
        "private-key",
        # Gaps allow for line numbers, diff marks, quotes and escapes. Clipped output has no footer.
        rf"({_KEY_HEADER}(?s:.{{0,160}}?){_BASE64}{{32,}}(?:(?:[^-]|-[^-]){{1,40}}?{_BASE64}{{32,}})*"
        r"(?:(?s:.{0,120}?)-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5})?)",
        _first_group,
        _KEY_HEADER,
    ),
    Rule(
        "vendor-token",
        # After `\n` in an escaped string there is no word boundary.
        r"(?:\b|\\[nrt])("
        + "|".join(
            (
                r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
                rf"AIza{_WORD}{{35,}}",
                r"gh[pousr]_[A-Za-z0-9]{30,}",
                rf"(?:github_pat_|glpat-|sk-ant-|sk-proj-|xox[abeprs]-|pypi-AgE){_WORD}{{20,}}(?:\.{_WORD}+)*",
                r"(?:sk-|hf_|npm_)[A-Za-z0-9]{30,}",
                r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
                # Artifactory's API keys, and its reference tokens, which are "reftkn:…" in base64.
                r"(?:AKCp[A-Za-z0-9]{60,}|cmVmdGtu[A-Za-z0-9]{50,})",
                r"hooks\.slack\.com/services/T[A-Za-z0-9/]{20,}",
            )
        )
        + ")",
        _unless_slug,
    ),
    Rule("jwt", rf"(eyJ{_WORD}{{8,}}\.{_WORD}{{8,}}\.{_WORD}*(?:\.{_WORD}+\.{_WORD}+)?)", _first_group),
    Rule("url-password", r"""://[^\s:/"'`]*:([^\s/"'`]+)@[\w\[$<{]""", _unless_template),
    Rule(
        "authorization",
        rf"""(?i:authorization{_NAME_END}[ \t]*[:=,][ \t]*(?:\\?["'`])?(?:basic|bearer|token|bot|apikey) +)"""
        r"([\w.~+/-]{8,}=*)",
        _unless_words,
    ),
    Rule("bearer-token", r"\bBearer +([\w.~+/-]{20,}=*)", _unless_words),
    Rule(
        "random-value",
        rf"((?i:key|token|secret|credentials?|auth|authorization|key_base)){_NAME_END}{_TYPE}{_SIGN}"
        r"""(?:[brf]?\\?["'`])?([\w+/][\w+/.~-]{15,}=*)""",
        _random_value,
    ),
    Rule("password", rf"""{_PASSWORD_IS}(?:{_QUOTED}|([^\s"'`]+))""", _password),
    # In a query or a connection string, where the next parameter may be a password too.
    Rule("password", rf"""[?&;][\w.-]*?{_PASSWORD_IS}(?:{_QUOTED}|([^\s"'`&;]+))""", _password),
    Rule(
        "password-argument", r"""--(?:password|passwd|pass) +["']?([^\s"'-][^\s"']{3,})""", _spoken_password
    ),
    Rule("curl-password", r"""\bcurl [^\n|]*?(?:-u|--user) +["']?[^\s:"']+:([^\s"']+)""", _unless_template),
    Rule("spoken-password", r"""(?i:password is):? +["'`]?([^\s"'`]{6,})""", _spoken_password),
)
