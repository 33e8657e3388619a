"""What a key's name says of its value, and how much the value must then show by itself."""

import re
from enum import Enum, auto
from functools import lru_cache

from locator.privacy.values import Shape, any_of


class Kind(Enum):
    PASSWORD = auto()
    """People choose it, so it can be any word."""
    TOKEN = auto()
    """It grants access, but the same names hold a lexer's tokens and a method of signing in."""
    KEY = auto()
    """As likely a cache's or a table's."""


class Place(Enum):
    DATA = auto()
    """Nothing but the key's value can stand here: a string, a variable of the shell, an option."""
    LIKELY = auto()
    """A name or a label can stand here too."""
    OPEN = auto()
    """Code or prose can stand here too."""


LEAST_SHAPE = {
    Kind.PASSWORD: {Place.DATA: Shape.WORDS, Place.LIKELY: Shape.NUMBERED, Place.OPEN: Shape.MIXED},
    Kind.TOKEN: {Place.DATA: Shape.MIXED, Place.LIKELY: Shape.MIXED, Place.OPEN: Shape.MIXED},
    Kind.KEY: {Place.DATA: Shape.RANDOM, Place.LIKELY: Shape.RANDOM, Place.OPEN: Shape.RANDOM},
}
SHORTEST = {Kind.PASSWORD: 4, Kind.TOKEN: 8, Kind.KEY: 16}

_PASSWORD = any_of(
    """password passwd passwrd pswd passphrase passcode passwort kennwort wachtwoord senha contraseña
    mot.de.passe пароль Пароль 密码 パスワード 비밀번호 패스워드"""
)
_ENDING = any_of(
    """prod production live staging stage dev test local old new base data value string b64 base64 hex
    confirmation"""
)
_SUFFIX = rf"(?:[_.-]?{_ENDING}|_?[0-9])?"
PASSWORD_NAME = rf"(?i:(?:{_PASSWORD}|pass|pwd?|psk|secret|secret_?key|masterauth){_SUFFIX})"
_GRANT = any_of("token authtok auth authorization authentication credentials? creds bearer")
_MAYBE = any_of("key sig signature sid sess(?:ion)?_?id cookie [_.]pat [_.]login")
OTHER_NAME = rf"(?i:(?:{_GRANT}|{_MAYBE}){_SUFFIX})"
"""With `PASSWORD_NAME`, the ends of all the names that `kind_of` knows."""

_ACCOUNT = any_of(
    """db database sql mysql pg postgres mongo redis rabbitmq mq smtp imap mail email ftp sftp ssh ldap bind
    vpn wifi proxy admin root user login auth sudo become store key keystore require default"""
)
_ACCESS = any_of(
    """api access secret private account app application auth client consumer license licence master signing
    encryption crypto aes hmac jwt deploy service subscription shared preshared admin webhook session
    write"""
)
_NO_ACCESS = any_of(
    """public pub publishable cache primary foreign sort partition row object storage idempotency lookup map
    socket websocket progress index gpg pgp host site page next continuation cancel cancellation sync"""
)
_ABOUT = any_of(
    """forgot forgotten reset change show hide toggle enter invalid wrong incorrect missing weak error
    errors label labels message messages msg title hint placeholder route routes has is use need needs ask
    prompt no existing get read fetch find load validate check
    pull tls"""
)
_ATTRIBUTE = any_of(
    """ids? arn name names url uri endpoint file path dir hash hasher digest sha\\d* salt type format regex
    re pattern chars length len size count version algorithm alg encoding header field param prefix suffix
    expiry expires ttl address addr contract mint template policy ref"""
)
_KINDS = (
    # The first that fits the end of a name, written as lower-case words, decides.
    (rf"\b{_NO_ACCESS} (?:key|token|key token)", None),
    (rf"\b{_ABOUT} (?:\w+ )?(?:{_PASSWORD}|secret)", Kind.TOKEN),
    (rf"{_PASSWORD}|\b(?:pwd|psk|masterauth)|secret(?: ?key)?", Kind.PASSWORD),
    (rf"\b{_ACCOUNT} ?(?:pass|pw|pwd)|\w pw", Kind.PASSWORD),
    (
        rf"\b(?:pass|pw)|pwd|{_GRANT}|{_ACCESS} ?key",
        Kind.TOKEN,
    ),
    (r"\w (?:pat|login)|\b(?:amz|goog) signature|sessid|jsessionid", Kind.TOKEN),
    (r"key|\b(?:sig|signature|sid|cookie)", Kind.KEY),
    # What follows the word may say whose it is, as in API_KEY_GOOGLE, or that this is something else.
    (rf"\b{_ATTRIBUTE}(?: \w+)*", None),
    (r"\b(?:password|secret|token|api ?key)(?: \w+)+", Kind.TOKEN),
)
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_.-]+")


@lru_cache(maxsize=4096)
def kind_of(name: bytes) -> Kind | None:
    words = _WORD_BREAK.sub(" ", name.decode(errors="ignore")).lower().strip()
    words = re.sub(rf"(?: ?{_ENDING}| ?[0-9])$", "", words)
    kind = next((kind for ending, kind in _KINDS if re.search(f"(?:{ending})$", words)), None)
    # An environment variable or a constant, such as MAILGUN_KEY.
    return Kind.TOKEN if kind is Kind.KEY and name.isupper() and words.endswith(" key") else kind
