"""Where credentials stand in a text. Patterns are RE2's, over bytes.

A pattern finds a place cheaply, and the rule's `pick` decides whether what stands there is a secret: from
the name (`names.py`), the program (`commands.py`) and the shape of the value (`values.py`).
"""

from typing import NamedTuple

from locator.privacy import commands, picks
from locator.privacy.names import OTHER_NAME, PASSWORD_NAME, Kind, Place
from locator.privacy.values import any_of


class Rule(NamedTuple):
    name: str
    pattern: str
    pick: picks.Pick
    trigger: str = ""
    """A simpler pattern to screen texts with, where the full one would be slow."""
    whole: bool = False
    """The last group is the whole value. Otherwise it starts one, and the search goes on from there."""


_WORD = r"[A-Za-z0-9_-]"
_BASE64 = r"[A-Za-z0-9+/=]"
_KEY_HEADER = r"-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}"

_BY_LOOK = (
    Rule(
        "private-key",
        # Gaps allow for line numbers, diff marks, quotes and escapes. Clipped output has no footer.
        rf"({_KEY_HEADER}(?s:.{{0,160}}?){_BASE64}{{32,}}(?:(?:[^-]|-[^-]){{1,40}}?{_BASE64}{{32,}})*"
        r"(?:(?s:.{0,120}?)-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5})?)",
        picks.whole,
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
        picks.unless_slug,
    ),
    Rule("jwt", rf"(eyJ{_WORD}{{8,}}\.{_WORD}{{8,}}\.{_WORD}*(?:\.{_WORD}+\.{_WORD}+)?)", picks.whole),
    Rule("webhook", rf"(?:/api/webhooks/\d+/|telegram\.org/bot\d+:)({_WORD}{{20,}})", picks.whole),
)

_PASSWORD = picks.exactly(Kind.PASSWORD, Place.DATA)
_UNUSUAL_PASSWORD = picks.exactly(Kind.PASSWORD, Place.OPEN)
_TOKEN = picks.exactly(Kind.TOKEN, Place.DATA)

_STRING = r"""["']([^"'\n]+)["']"""
_ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|[\w.$]+), *"""
_SIGNS_IN = any_of(
    r"""basic_?auth digest_?auth credentials? PasswordAuthentication(?:Token)? log_?in sign_?in authenticate
    WiFi\.begin jwt\.(?:sign|verify|encode|decode) createHmac"""
)
_ORACLE = r"(?:\b(?:sqlplus|expdp|impdp|sqlldr)(?: -\w+)* |oracle:\w+:)"
_PG_PORT = r":(?:\d{4,5}|\*):[A-Za-z_*][\w-]*:"
_PGPASS = rf"""(?m)(?:^|["' ])[\w.*-]+{_PG_PORT}[A-Za-z_*][\w.@-]*:([^\s:"']+)(?:["']|\r?$)"""
_NETRC = r"login\s+\S+\s+password\s+(\S+)"
_AUTHORIZATION = r"""authorization\\?["']?\]?[ \t]*[:=,]?>?[ \t]*\\?["'`]?"""
_SCHEME = any_of("basic bearer token bot api-?key key oauth ssws splunk negotiate ntlm")
_COOKIE = r"""(?:(?i:cookie)["']?\]? *[:=,]|--cookie| -b ) *["']?"""
_YAML_DATA = r"\b(?:data|stringData):\r?\n((?:[ \t]+[^\n]*\n?)+)"
_SQL = r"(?i:identified (?:with \w+ )?by|(?:with|encrypted|login|(?:user|role) \w+) password|password ?\()"
_ECHO = r"""\b(?:echo|printf) (?:-n )?["']?"""
_INTO_STDIN = rf"\| *{commands.READING_STDIN}"
_INTO_PAIR = r"\| *(?:sudo )?(?:chpasswd|base64)"
_ACCOUNT = r"(?i:\b(?:log ?in|sign ?in|creds|credentials?|(?:id|user(?:name)?) ?/ ?(?:pw|pass(?:word)?)))"
_USER_AND = r"(?: (?:is|are|with|as|using))?(?: ?:)? +`?[\w.@-]+(?::|`? ?/ ?`?)"
_AS_THE = r" (?:is|as) (?:the|my|our|your) (?:\w+ )?"
_PASSWORD_IS = r"(?i:(?:password|passphrase)(?: (?:for|of|on|to)(?: [\w@.-]+){1,3})? is:? )"

_BY_SYNTAX = (
    # scheme://user:…@host, scheme://…@host, user:…@tcp(host), user/…@host
    Rule("url-password", r"""://[^\s:/"'`]*:([^\s"'`/]+(?:/[^\s"'`@:]*)?)@[\w\[$<{]""", picks.url_password),
    Rule("url-token", r"https?://([\w-]{20,})(?::(?:x-oauth-basic)?)?@\w", _TOKEN),
    Rule("url-password", r"""\w:([^\s:"'`]+)@(?:tcp|unix)\(""", _PASSWORD, r"@(?:tcp|unix)\("),
    Rule("url-password", rf"""{_ORACLE}\w+/([^\s@"']+)""", _PASSWORD),
    # Files of passwords
    Rule("pgpass", _PGPASS, _PASSWORD, _PG_PORT),
    Rule("netrc", rf"\b(?:machine\s+\S+|default)\s+{_NETRC}", _PASSWORD, _NETRC),
    Rule("kubernetes-secret", _YAML_DATA, picks.manifest_data, r"kind: *Secret\b"),
    # Headers
    Rule("authorization", rf"(?i:{_AUTHORIZATION}{_SCHEME} +)([\w.~+/:-]{{8,}}=*)", _TOKEN),
    Rule("bearer-token", r"\b(?:[Bb]earer|Basic) +([\w.~+/-]{16,}=*)", _TOKEN),
    Rule("cookie", rf"""{_COOKIE}(\w[\w.-]*=[^\n"']+)""", picks.cookies),
    # WITH PASSWORD '…', IDENTIFIED BY …
    Rule("sql-password", rf"{_SQL} *{_STRING}", _PASSWORD),
    Rule("sql-password", r"""IDENTIFIED BY ([^\s"';]+)""", _UNUSUAL_PASSWORD),
    # auth=(user, "…"), BasicAuth(user, "…"), new PDO(dsn, user, "…"), login(user, "…")
    Rule("call-password", rf"\bauth *[=:] *[(\[]{_ARGUMENT}{_STRING}", _PASSWORD),
    Rule(
        "call-password",
        rf"(?i:basic_?auth|NetworkCredential|getConnection)\((?:{_ARGUMENT})+{_STRING}\)",
        _PASSWORD,
    ),
    Rule(
        "call-password", rf"(?:mysqli?_connect|new mysqli|new PDO)\((?:{_ARGUMENT}){{2}}{_STRING}", _PASSWORD
    ),
    Rule("call-password", rf"(?i:{_SIGNS_IN})\((?:{_ARGUMENT})+{_STRING}", _UNUSUAL_PASSWORD),
    # echo … | sudo -S, echo user:… | chpasswd
    Rule(
        "piped-password",
        rf"""{_ECHO}([^\s"'|]+)["']? *{_INTO_STDIN}""",
        _PASSWORD,
        r"(?:echo|printf) [^\n|]*\|",
    ),
    Rule("piped-password", rf"""\w:([^\s"'|:]+)["']? *{_INTO_PAIR}""", _PASSWORD, _INTO_PAIR),
    # net user NAME …, a hook's address
    Rule("command-password", r"\bnet user \S+ ([^\s/]+)", _UNUSUAL_PASSWORD),
    Rule("webhook", r"""(?i:webhook(?:_?url)?)["']? *[:=] *["']?https://[^\s"']+/([\w-]{20,})""", _TOKEN),
    # … is my password
    Rule("spoken", rf"""["'`]?([^\s"'`]+)["'`]?{_AS_THE}password""", _UNUSUAL_PASSWORD, f"{_AS_THE}password"),
    Rule("spoken", rf"""([\w-]{{16,}})["'`]?{_AS_THE}(?:key|token)""", _TOKEN, f"{_AS_THE}(?:key|token)"),
    # log in as user / …; the password is ….
    Rule("spoken", rf"""{_ACCOUNT}{_USER_AND}([^\s"'`]*[^\s"'`.,;)])""", _UNUSUAL_PASSWORD),
    Rule(
        "spoken", rf"(?m){_PASSWORD_IS}([a-z]{{8,}})[.,!]?(?:\r?$|[.,] )", picks.unless_english, _PASSWORD_IS
    ),
)

_DATA, _LIKELY, _OPEN = (picks.named(place) for place in (Place.DATA, Place.LIKELY, Place.OPEN))

_NAME = f"({PASSWORD_NAME}|{OTHER_NAME})"
_OWNED_NAME = r"((?i:password|secret|token|api_?key)_\w+)"
_END = r"""(?:\\?["'`])?\]?"""
_TYPE = r"(?:[ \t]*:[ \t]*&?(?:'static )?(?:str|[Ss]tring|SecretStr)\??|[ \t]+string|\[\d*\])?"
_WRAPPER = r"(?:(?:\[\]byte|SecretStr|String::from|Some)\()?"
_SIGN = rf"\**[ \t]*(?::=|=>|<-|\?=|\|\|=|=|:|：|%3D)(?:\*\*)?[ \t]*{_WRAPPER}"
_QUOTE = r"""[bN]?\\?["']"""
_ODD = r"(?:[0-9!@#$%^&*]|[A-Z][a-z]?[A-Z][a-z]{0,2}[A-Z][a-z]{0,2}[A-Z])"
_UNUSUAL = rf"""(?:["'`][^\s"'`]*|[\w+/.~-]*){_ODD}"""
"""The start of a value that is more than words. It spares the picks most of a text."""
_DIRECTIVE = any_of("require auth_ store root bind")
_SETS = rf"(?:\b(?:ENV|ARG|setx|setenv|set -\w+) \w*?|(?:set \w*_|#define )\w*?|\b{_DIRECTIVE})"
_VALUE_KEY = r"""(?:(?:type *= *\S+\s+)?["']?(?i:value|default|content)["']? *[:=] *|--value[ =])"""
_TAG_END = r"""(?:(?: \w+="[^"\n]*")*>|</key>\s*<string>)(?:<!\[CDATA\[)?"""
_OTHERWISE = r"""["']?[\])]? *(?:\|\||\?\?|\?:| or |[=!]==?) *"""
_SETTER = r"""(?:define|set\w*|put|getenv|environ\.get|env)\( ?["'][\w.-]*?"""
_AND_WORD = r"(?: (?:[\w@.'()-]+|'[^\s']+'))"
_SAYS = r"(?: (?:is|was|are|be|to|as|ist|es|est)(?: now| still| just)?:?|:| -| =|是|为|は) *"

_BY_NAME = (
    # name = …, "name": …, in any language or format
    Rule("password", rf"({PASSWORD_NAME}){_END}{_TYPE}{_SIGN}([^\s=])", picks.assigned),
    Rule("random-value", rf"({OTHER_NAME}){_END}{_TYPE}{_SIGN}([brf]?\\?{_UNUSUAL})", picks.assigned),
    Rule("random-value", rf"{_OWNED_NAME}{_END}{_SIGN}({_UNUSUAL})", picks.assigned),
    # --name …, ENV NAME …
    Rule("option", rf"\s--?[\w-]*?{_NAME} ([^\s-])", picks.option),
    Rule("setting", rf"{_SETS}{_NAME} +([^\s=])", _DATA),
    # <name>…</name>, key="name" value="…", a YAML block
    Rule("element", rf"{_NAME}{_TAG_END}([^\s<>]+)(?:\]\]>)?</", _DATA),
    Rule("named-value", rf"""{_NAME}["']?(?:,| \{{)?\s+{_VALUE_KEY}(\S)""", _DATA),
    Rule("block-value", rf"{_NAME}: *[|>]-?\r?\n[ \t]+(\S)", _LIKELY),
    # name || "…", ${NAME:-…}, name == "…"
    Rule("default-value", rf"{_NAME}{_OTHERWISE}({_UNUSUAL})", _OPEN),
    Rule("default-value", rf"{_NAME}:-([^\s}}]+)\}}", _DATA),
    # define("NAME", "…"), setName("…"), fill("#name", "…")
    Rule("argument", rf"""{_SETTER}{_NAME}["'] ?, *({_QUOTE})""", _DATA),
    Rule("argument", rf"(?:\.|set|with)({PASSWORD_NAME})\(({_QUOTE})", _DATA),
    Rule("argument", rf"""{_NAME}(?:["']\)?, *|\(|["'\]]*\)\.\w+\()(["']{_UNUSUAL})""", picks.argument),
    # | name | … |, <entry key="name">…
    Rule("table-cell", rf"""{_NAME}(?:["']>|[*`]* *\| *)({_UNUSUAL})""", _OPEN),
    # name …; the name for staging is …
    Rule("spoken", rf"""{_NAME}(?:(?:"|'s)?[ \t]+|:\r?\n\s*)({_UNUSUAL})""", picks.spoken),
    Rule(
        "spoken",
        rf"{_NAME}{_AND_WORD}{{0,6}}?{_SAYS}({_UNUSUAL})",
        picks.spoken,
        rf"{_NAME}{_AND_WORD}*{_SAYS}{_UNUSUAL}",
    ),
    Rule(
        "spoken", rf"""{_PASSWORD_IS}(["']|\d{{6}})""", picks.unnamed(Kind.PASSWORD, Place.DATA), _PASSWORD_IS
    ),
)

_BY_COMMAND = (
    Rule("command-password", pattern, picks.unnamed(Kind.PASSWORD, Place.DATA), trigger)
    for pattern, trigger in commands.patterns()
)

RULES = (*(rule._replace(whole=True) for rule in (*_BY_LOOK, *_BY_SYNTAX)), *_BY_NAME, *_BY_COMMAND)
