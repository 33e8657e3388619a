"""What a value looks like, whatever stands around it."""

import re
from enum import IntEnum

from locator.regex import regex

LONGEST_JUDGED = 200
"""Only so much of a value is judged, which keeps the time linear."""

_LONGEST_MEAN_PIECE = 4.0
"""Random text changes between digits, lower and upper case every two characters or so. Words are longer."""
_LONGEST_MEAN_BASE62_PIECE = 2.6
_FEWEST_DISTINCT = 9
_SHORTEST = 3
_SHORTEST_MIXED = 6
_SHORTEST_JUMBLE = 10
_SHORTEST_RANDOM = 16


class Shape(IntEnum):
    """From the least to the most like a secret."""

    STAND_IN = 0
    """A placeholder, a variable, a path or a sentence."""
    WORDS = 1
    """`swordfish`, `hashed_v2`, `base64-encoded`."""
    NUMBERED = 2
    """`prod-db-2024`, `123456`."""
    MIXED = 3
    """`hunter2`, `P@ssword!`."""
    HEX = 4
    """A key, but as likely a hash or a UUID."""
    RANDOM = 5


def any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


def _compiled(*patterns: str) -> re.Pattern[bytes]:
    return regex("|".join(patterns).encode(), re.S)


_SECRET_WORD = any_of("password passwd passphrase passcode pass pwd pw secret token key credentials?")
_WHOSE = any_of("new old current confirm user db client api access auth the")
_SMALL_WORD = any_of(
    """an? the this that its? is are was be been not no yes or and to of in on at by for from with without
    if when as must should can cannot will may has have do does you your our please too least new old de du
    la"""
)
_PLAIN_WORD = any_of(
    """none null nil true false undefined empty blank unset default auto off any unknown never str string
    text bytes int integer number bool boolean object value input data var char varchar required optional
    inherit hidden redacted masked omitted hashed hash encrypted encoded plain plaintext raw candidate
    provided given invalid missing incorrect wrong expired changed options? flags? arguments? parameters?
    name field prompt instead file stdin env basic bearer include example placeholder todo tbd passwort
    kennwort wachtwoord senha"""
)
_STAND_INS = _compiled(
    # A variable or a template.
    r"\$[A-Za-z_][\w:]*(?:[./\[-].*)?|\$\d\d?|%\w+%|%\(\w+\)s|[@:!]\w[A-Za-z_]*|__\w+__|@\w+@",
    r"<[\w /|.:'-]+>.*|<[A-Za-z_-]+|\[[A-Za-z_ -]+(?:[\](].*)?|\(\(.*",
    r".*(?:\$\{|\$\(|\{\{|#\{|<%|\[REDACTED\]|\[FORGOTTEN\]).*",
    r"(?:[\w .:/-]*(?:\{[\w.!:\[\]()]*\}|%[sdvqr]))+(?:[\w .:/-]|\\n)*",
    r"\{[A-Za-z_.]+[\[(]?|[A-Za-z_-]+\$[A-Z_]{3,}",
    # Masked, cut short, or left for the reader to fill in.
    r"[\W_xX]*|.*(?:\.\.\.|…|\*\*\*|(?i:xxxx)).*|\W*(?i:your|insert|replace|enter|put)[A-Za-z_. -]+\W*",
    rf"(?i:[a-z_-]*[_-]here|{_PLAIN_WORD}|{_SMALL_WORD})[.,:;!?]?",
    rf"(?i:(?:{_WHOSE}[_. -]?)?{_SECRET_WORD})[.,:;!?]?",
    # The name of a setting, a place or a version.
    r"[A-Z][A-Z0-9]*(?:_[A-Z]+(?:\d{1,3}[A-Z]?)?)+|--?[a-z][a-z-]*(?:=.*)?",
    r"(?:\.{1,2}|~)/.*|(?:/[\w.@-]{1,24})*/[a-z_.-]+\d?(?:/[\w.@-]{1,24})*/?",
    r"[A-Za-z]:\\.*|[a-z][a-z0-9+]*://.*",
    r"(?:arn|urn|env|file|vault):.*|(?:[a-z_.-]+\d?/)+",
    r"[\w./-]+\.(?:pem|key|crt|pub|p12|jks|json|ya?ml|toml|txt|md|py|[jt]sx?|go|rs)",
    r"[\^~>=<v]*\d+(?:\.[\dx*]+)+(?:-[\w.]+)?|\d{1,5}:\d{1,5}|#\d+|0x[0-9a-fA-F]{1,8}",
    # A regular expression.
    r"\^.*\$|\(\?[:=!].*|.*\[.*(?:0-9|a-z|A-Z|a-f).*",
    # A sentence or a label.
    rf"(?=.* )(?:(?:.* )?(?i:{_SMALL_WORD}|{_SECRET_WORD})(?:[ .,:!?].*)?)",
    r"(?=.* )(?:[A-Z][a-z]+ [a-z].*|\D*[.:?]|\W.*|.* )",
    r"(?![a-z]\S*$)[^0-9]*[^\x00-\x7f][^0-9]*",
)
_TERM = any_of(
    """base(?:16|32|36|58|62|64|85) b64 sha-?\\d{1,3} md[45] utf-?(?:8|16|32) latin-?1 u?int\\d{1,3}
    float\\d\\d aes-?\\d{3} rsa-?\\d{4} [ehpr]s(?:256|384|512) s256 (?:ed|x|curve)25519 x\\.?509
    pkcs#?\\d\\d? argon2 pbkdf2 blake[23] chacha20 poly1305 crc32 oauth[12] auth0 aws4 2fa ipv[46] http[23]
    i18n k8s 1password win32 log4j (?:rfc|iso|cve)-?[\\d-]+
    \\d+-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?|minutes?|seconds?)"""
)
_TERMS = regex(rf"(?i:{_TERM})|(?<![A-Za-z0-9])(?i:v\d\d?|s3|ec2)(?![A-Za-z0-9])|(?<=[a-z])V\d$".encode())
_ENGLISH = regex(
    rb"[a-z]+(?:ed|ly|ble|ive|[aeo]ry|[ae]nt|al|ous|ic|less|text|ion|ure|ate|ete|here|wn|en|ect|id|ng|que|ar)"
)
_PIECES = regex(rb"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_HEX = regex(rb"(?:sha\d+[-:=].*|(?:0x)?(?=.*\d)[0-9a-f-]{16,})", re.I)
_WORDS = regex(rb"[A-Za-z_ ./:'-]*")
_NUMBERED = regex(
    rb"[\d.:-]+|(?:[A-Za-z]+\d{0,2}|\d{1,8}[a-z]?)(?:[_./:-]+(?:[A-Za-z]+\d{0,2}|\d{1,8}[a-z]?))+"
)


def shape(value: bytes) -> Shape:
    value = value[:LONGEST_JUDGED]
    if len(value) < _SHORTEST or _STAND_INS.fullmatch(value):
        return Shape.STAND_IN
    if _HEX.fullmatch(value):
        return Shape.HEX
    if _WORDS.fullmatch(_TERMS.sub(b"", value)):
        return Shape.RANDOM if _is_jumble(value) else Shape.WORDS
    if len(value) < _SHORTEST_MIXED or (_NUMBERED.fullmatch(value) and not _is_jumble(value)):
        return Shape.NUMBERED
    return Shape.RANDOM if len(value) >= _SHORTEST_RANDOM and looks_like_base62(value) else Shape.MIXED


def looks_random(value: bytes, longest_mean_piece: float = _LONGEST_MEAN_PIECE) -> bool:
    pieces = _PIECES.findall(value)
    return len(set(value)) >= _FEWEST_DISTINCT and sum(map(len, pieces)) < longest_mean_piece * len(pieces)


def looks_like_base62(value: bytes) -> bool:
    """Stricter, so that no identifier passes, not even `uint8ArrayToBase64url`."""
    return not value.islower() and looks_random(value, _LONGEST_MEAN_BASE62_PIECE)


def looks_generated(value: bytes) -> bool:
    """A password manager's work: its brackets and dots are not those of code."""
    return re.search(rb"[\w(\[{][!@#$%^~][^\s.(]", value) is not None and looks_like_base62(value)


def looks_english(word: bytes) -> bool:
    """Tells "the password is mandatory" from "the password is swordfish", by the word's ending."""
    return _ENGLISH.fullmatch(word) is not None


def _is_jumble(value: bytes) -> bool:
    """Random, though it happens to have no digit where an identifier could not."""
    longest = max(re.findall(rb"[A-Za-z0-9]+", value), key=len, default=b"")
    vowels = len(re.findall(rb"[aeiouAEIOU]", longest))
    looks_varied = len(set(longest)) >= _FEWEST_DISTINCT
    if longest.isalpha() and (longest.islower() or longest.isupper()):
        return len(longest) >= _SHORTEST_RANDOM and vowels * 4 < len(longest) and looks_varied
    return len(longest) >= _SHORTEST_JUMBLE and vowels * 3 < len(longest) and looks_like_base62(longest)
