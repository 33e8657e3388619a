"""Where credentials stand in a text. Patterns are RE2's, over bytes.

A pattern finds a place cheaply, and the rule's `pick` decides whether what stands there is a secret: from
the name (`names.py`), the program (`commands.py`) and the shape of the value (`values.py`). A pattern's last
group starts the value, and the search goes on from there.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from locator.privacy import commands
from locator.privacy.names import OTHER_NAME, PASSWORD_NAME, Kind, Place
from locator.privacy.reading import Match, Pick, Span, argument, assigned, exactly, named, spoken, unnamed
from locator.privacy.values import Shape, any_of, shape

_MANIFEST = 2000
"""How far from its data a Kubernetes manifest may name its kind."""
_SHORTEST_COOKIE = 10


class Rule(NamedTuple):
    name: str
    pattern: str
    pick: Pick
    trigger: str = ""
    """A simpler pattern to screen texts with, where the full one would be slow."""
    whole: bool = False
    """The last group is the whole value, so the search goes on after it."""


def _whole(match: Match) -> Iterator[Span]:
    yield match.span(1)


def _unless_slug(match: Match) -> Iterator[Span]:
    if not re.fullmatch(rb"[a-z]{1,16}\d{0,2}(?:[_-][a-z]{1,16}\d{0,2})+", match[1]):
        yield match.span(1)


def _unless_english(match: Match) -> Iterator[Span]:
    """Tells "the password is swordfish" from "the password is mandatory" by the word's ending."""
    ending = rb"(?:ed|ly|ble|ive|[aeo]ry|[ae]nt|al|ous|ic|less|text|ion|ure|ate|ete|ere|wn|en|ect|id|ng|ue|ar)$"
    if shape(match[1]) > Shape.STAND_IN and not re.search(ending, match[1]):
        yield match.span(1)


def _url_password(match: Match) -> Iterator[Span]:
    port_or_path = re.match(rb"\d*[/?#]|\w+/", match[1]) and (match[1][:1].isdigit() or shape(match[1]) < Shape.RANDOM)
    digest = match.string.startswith(b"@sha256:", match.end(1))
    if shape(match[1]) > Shape.STAND_IN and not (port_or_path or digest or match[1].startswith(b"/")):
        yield match.span(1)


def _cookies(match: Match) -> Iterator[Span]:
    for cookie in re.finditer(rb"(?:^|;) *([^\s;=]+)=([^\s;]+)", match[1]):
        attribute = cookie[1].lower() in (b"domain", b"path", b"expires")
        if not attribute and len(cookie[2]) >= _SHORTEST_COOKIE and shape(cookie[2]) >= Shape.MIXED:
            yield match.start(1) + cookie.start(2), match.start(1) + cookie.end(2)


def _manifest_data(match: Match) -> Iterator[Span]:
    data, (start, end) = match.string, match.span(1)
    before = data[max(0, start - _MANIFEST) : start].rpartition(b"\n---")[2]
    after = data[end : end + _MANIFEST].partition(b"---")[0]
    kinds = re.findall(rb"\bkind: *(\w+)", before)[-1:] or re.findall(rb"\bkind: *(\w+)", after)[:1]
    if kinds == [b"Secret"]:
        entry = rb"""(?m)^%b[\w.-]+: +["']?([^\s"']+)["']?\r?$""" % re.split(rb"\S", match[1], maxsplit=1)[0]
        for found in re.finditer(entry, re.split(rb"(?m)^ *(?:kind|metadata):", match[1], maxsplit=1)[0]):
            if shape(found[1]) > Shape.STAND_IN:
                yield start + found.start(1), start + found.end(1)


_WORD = r"[A-Za-z0-9_-]"
_BASE64 = r"[A-Za-z0-9+/=]"
_KEY_HEADER = r"-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}"

_BY_LOOK = (
    Rule(
        "private-key",
        # Gaps allow for line numbers, diff marks, quotes and escapes. Clipped output has no footer.
        rf"({_KEY_HEADER}(?s:.{{0,160}}?){_BASE64}{{32,}}(?:(?:[^-]|-[^-]){{1,40}}?{_BASE64}{{32,}})*"
        r"(?:(?s:.{0,120}?)-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5})?)",
        _whole,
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
    Rule("jwt", rf"(eyJ{_WORD}{{8,}}\.{_WORD}{{8,}}\.{_WORD}*(?:\.{_WORD}+\.{_WORD}+)?)", _whole),
    Rule("webhook", rf"(?:/api/webhooks/\d+/|telegram\.org/bot\d+:)({_WORD}{{20,}})", _whole),
)

_PASSWORD = exactly(Kind.PASSWORD, Place.DATA)
_TOKEN = exactly(Kind.TOKEN, Place.DATA)
_STRING = r"""["']([^"'\n]+)["']"""
_ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|[\w.$]+), *"""
_SIGNING_IN = any_of(
    """basic_?auth digest_?auth credentials? PasswordAuthentication PasswordAuthenticationToken login log_in
    sign_?in authenticate getConnection WiFi\\.begin jwt\\.(?:sign|verify|encode|decode) createHmac"""
)
_PASSWORD_IS = r"(?i:(?:password|passphrase)(?: (?:for|of|on|to)(?: [\w@.-]+){1,3})? is:? )"
_SCHEME = r"(?:basic|bearer|token|bot|apikey|api-key|key|oauth|ssws|splunk|negotiate|ntlm)"

_BY_SYNTAX = (
    Rule("url-password", r"""://[^\s:/"'`]*:([^\s"'`/]+(?:/[^\s"'`/@:]*)?)@[\w\[$<{]""", _url_password),
    Rule("url-token", r"://([\w-]{20,})(?::(?:x-oauth-basic)?)?@\w", _TOKEN),
    Rule("url-password", r"""\w:([^\s:"'`]+)@(?:tcp|unix)\(""", _PASSWORD, r"@(?:tcp|unix)\("),
    Rule("url-password", r"""(?:\b(?:sqlplus|expdp|impdp|sqlldr)(?: -\w+)* |oracle:\w+:)\w+/([^\s@"']+)""", _PASSWORD),
    Rule("pgpass", r"""(?m)(?:^|["' ])[\w.*-]+:(?:\d{4,5}|\*):[A-Za-z_*][\w-]*:[A-Za-z_*][\w.@-]*:([^\s:"']+)(?:["']|\r?$)""", _PASSWORD, r":(?:\d{4,5}|\*):[A-Za-z_*][\w-]*:"),
    Rule("netrc", r"\b(?:machine\s+\S+|default)\s+login\s+\S+\s+password\s+(\S+)", _PASSWORD, r"login\s+\S+\s+password\s"),
    Rule("authorization", rf"""(?i:authorization\\?["']?\]?[ \t]*[:=,]?>?[ \t]*\\?["'`]?{_SCHEME} +)([\w.~+/:-]{{8,}}=*)""", _TOKEN),
    Rule("bearer-token", r"\b(?:[Bb]earer|Basic) +([\w.~+/-]{16,}=*)", _TOKEN),
    Rule("cookie", r"""(?:(?i:cookie)["']?\]? *[:=,]|--cookie| -b ) *["']?([\w.-]+=[^\n"']+)""", _cookies),
    Rule("kubernetes-secret", r"\b(?:data|stringData):\r?\n((?:[ \t]+[^\n]*\n?)+)", _manifest_data, r"kind: *Secret\b"),
    Rule("sql-password", rf"(?i:identified (?:with \w+ )?by|(?:with|encrypted|login|(?:user|role) \w+) password|password ?\() *{_STRING}", _PASSWORD),
    Rule("sql-password", r"""IDENTIFIED BY ([^\s"';]+)""", exactly(Kind.PASSWORD, Place.OPEN)),
    Rule("spoken", rf"(?m){_PASSWORD_IS}([a-z]{{8,}})[.,!]?(?:\r?$|[.,] )", _unless_english),
    Rule("call-password", rf"""\bauth *[=:] *[(\[]{_ARGUMENT}{_STRING}""", _PASSWORD),
    Rule("call-password", rf"(?i:(?:basic_?auth|networkcredential|getConnection))\((?:{_ARGUMENT})+{_STRING}\)", _PASSWORD),
    Rule("call-password", rf"(?i:{_SIGNING_IN})\((?:{_ARGUMENT})+{_STRING}", exactly(Kind.PASSWORD, Place.OPEN)),
    Rule("call-password", rf"(?:mysqli?_connect|new mysqli|new PDO)\({_ARGUMENT}{_ARGUMENT}{_STRING}", _PASSWORD),
    Rule("piped-password", rf"""\b(?:echo|printf) (?:-n )?["']?([^\s"'|]+)["']? *\| *{commands.READING_STDIN}""", _PASSWORD, r"sudo -k?S|-stdin|--with-token|secret (?:create|put|set)"),
    Rule("piped-password", r"""\w:([^\s"'|:]+)["']? *\| *(?:sudo )?(?:chpasswd|base64)""", _PASSWORD, r"\| *(?:sudo )?(?:chpasswd|base64)"),
    Rule("account", r"""(?i:\b(?:log ?in|sign ?in|creds|credentials?|user(?:name)? ?/ ?pass(?:word)?)(?: (?:is|are|with|as|using))?):? +`?[\w.@-]+(?::|`? ?/ ?`?)([^\s"'`]*[^\s"'`.,;)])""", exactly(Kind.PASSWORD, Place.OPEN)),
)

_END = r"""(?:\\?["'`])?\]?"""
_TYPE = r"(?:[ \t]*:[ \t]*&?(?:'static )?(?:str|[Ss]tring|SecretStr)\??|[ \t]+string|\[\d*\])?"
_SIGN = r"\**[ \t]*(?::=|=>|<-|\?=|\|\|=|=|:|：|%3D)(?:\*\*)?[ \t]*(?:(?:\[\]byte|SecretStr|String::from|Some)\()?"
_ANY = r"[^\s=]"
_QUOTE = r"""[bN]?\\?["']"""
_UNUSUAL = r"""["'`]?[\w+/.~-]*(?:[0-9!@#$%^&*]|[A-Z][a-z]?[A-Z][a-z]{0,2}[A-Z][a-z]{0,2}[A-Z])"""
"""The start of a value that is more than words. It spares the picks most of a text."""
_NAME = f"({PASSWORD_NAME}|{OTHER_NAME})"
_VALUE_KEY = r"""["']?(?i:value|default|content)["']? *[:=] *"""
_SETTING = any_of("ENV ARG setx? setenv set.-[a-zA-Z]+").replace(".", " ")
_SAYS = r"(?: (?:is|was|are|be|to|as|ist|es|est)(?: now| still| just)?:?|:| -| =|是|为|は)"

_BY_NAME = (
    Rule("password", rf"({PASSWORD_NAME}){_END}{_TYPE}{_SIGN}({_ANY})", assigned),
    Rule("random-value", rf"({OTHER_NAME}){_END}{_TYPE}{_SIGN}([brf]?\\?{_UNUSUAL})", assigned),
    Rule("random-value", rf"((?i:password|secret|token|api_?key)_\w+){_END}{_SIGN}({_UNUSUAL})", assigned),
    Rule("option", rf"\s--?[\w-]*?{_NAME} ([^\s-])", named(Place.DATA)),
    Rule("setting", rf"(?:\b{_SETTING} [\w.]*?|#define \w*?|\b(?:require|auth_|store)){_NAME} +([^\s=])", named(Place.DATA)),
    Rule("element", rf"""{_NAME}(?:>|</key>\s*<string>)(?:<!\[CDATA\[)?([^\s<>]+)<""", named(Place.DATA)),
    Rule("named-value", rf"""{_NAME}["']?(?:,| \{{)?\s+(?:type *= *\S+\s+)?{_VALUE_KEY}(\S)""", named(Place.DATA)),
    Rule("block-value", rf"{_NAME}: *[|>]-?\r?\n[ \t]+(\S)", named(Place.LIKELY)),
    Rule("default-value", rf"""{_NAME}(?:["']?[\])]? *(?:\|\||\?\?|\?:|or|[=!]==?) *|:-)({_UNUSUAL})""", named(Place.OPEN)),
    Rule("argument", rf"""(?:define|set\w*|put|getenv|environ\.get|env)\( ?["'][\w.-]*?{_NAME}["'] ?, *({_QUOTE})""", named(Place.DATA)),
    Rule("argument", rf"""(?:\.|set|with)({PASSWORD_NAME})\(({_QUOTE})""", named(Place.DATA)),
    Rule("argument", rf"""{_NAME}(?:["']\)?, *|\(|["'\]]*\)\.\w+\()(["']{_UNUSUAL})""", argument),
    Rule("table-cell", rf"""{_NAME}(?:["']>|[*`]* *\| *)({_UNUSUAL})""", named(Place.OPEN)),
    Rule("spoken", rf"{_NAME}(?:[ \t]+|:\r?\n\s*)({_UNUSUAL})", spoken),
    Rule("spoken", rf"{_NAME}(?: [\w@.'()-]+){{0,6}}?{_SAYS} *({_UNUSUAL})", spoken, rf"{_NAME}(?: [\w@.'()-]+)*{_SAYS} *{_UNUSUAL}"),
    Rule("spoken", rf"""{_PASSWORD_IS}(["']|\d{{6}})""", unnamed(Kind.PASSWORD, Place.DATA)),
)

RULES = (
    *(rule._replace(whole=True) for rule in (*_BY_LOOK, *_BY_SYNTAX)),
    *_BY_NAME,
    *(
        Rule("command-password", pattern, unnamed(Kind.PASSWORD, Place.DATA), trigger)
        for pattern, trigger in commands.patterns()
    ),
)
