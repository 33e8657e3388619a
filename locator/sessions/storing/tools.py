"""What a tool call does, as far as its name and arguments tell."""

import re
from collections.abc import Iterator

from locator.regex import regex
from locator.sessions.model import Block

_OWN_TOOL = regex(r"(?:^|[\W_])locator(?:[\W_]|$)", re.I)
_OWN_COMMAND = regex(
    r"""(?:^|[;&|(`]|\b(?:run|uvx|exec|time|nice|env|then|do|-m)\s|\s-m\s)\s*(?:\w+=\S*\s+)*
    ["']?(?:[^\s;&|]*[/\\])?locator(?:\.exe)?["']?\s+(?:-C\s*(?:"[^"]*"|'[^']*'|\S+)\s+)*
    (?:locate|why|recall|get|ask|sessions|memory|remember|review|context|doc|forget|export|eval|check)\b""",
    re.X | re.M,
)
_HEREDOC = regex(r"<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n(.*?)(?:^\s*\1\b|\Z)", re.S | re.M)
_MESSAGE = regex(r"""\s(?:-a?m|--message|--body|--title)[ =]*(?:"(?:[^"\\]|\\.)*"|'[^']*')""", re.S)
_WORD = regex(r"""[^\s"'`;&|<>()=,:\[\]{}]+""")
_PATH_ARGUMENT = regex(r"^\w*(?:path|file|glob|include)\w*: (.*)$", re.I | re.M)
_CODE_NOT_PATH = regex(r"(?:process|import\.meta|os|self|this|cmd|Deno|Bun|c)\.(?:env|key)\b", re.I)


def is_own_call(call: Block) -> bool:
    """Whether it asks locator. The answer is memory already, and storing it would echo for ever."""
    if call.shell:
        return "locator" in call.text and bool(_OWN_COMMAND.search(call.text))
    return bool(_OWN_TOOL.search(call.tool))


def named_paths(call: Block) -> Iterator[str]:
    """Whatever in a call may name a file. Some of it will not."""
    if call.path:
        yield call.path
    if call.kind == "call":
        text = without_prose(call.text) if call.shell else ""
        for word in _WORD.findall(text or " ".join(_PATH_ARGUMENT.findall(call.text))):
            if not word.startswith("-") and not _CODE_NOT_PATH.match(word):
                yield word


def without_prose(command: str) -> str:
    """A commit message or a script that speaks of a file does not read it."""
    return _MESSAGE.sub(" ", without_heredocs(command))


def without_heredocs(command: str) -> str:
    if "<<" not in command:
        return command
    return _HEREDOC.sub(lambda found: found[0].partition("\n")[0] + "\n", command)
