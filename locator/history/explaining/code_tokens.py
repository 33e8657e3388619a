"""Code as the tokens that carry its meaning. A parser would take longer to load than `why` has in all."""

import re
from keyword import iskeyword
from typing import NamedTuple

from locator.regex import regex

_HASH_COMMENTS = (".py", ".pyi", ".rb", ".sh", ".pl", ".ex", ".exs", ".toml", ".yml", ".yaml", ".r", ".jl")
_PROSE = (".md", ".rst", ".txt", ".adoc")
_TYPED = (".py", ".pyi", ".ts", ".tsx", ".mts")
_STRING = r"""(?:\bu)?(?P<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_REST = rf"{_STRING}|(?P<other>\w+|->|=>|[=!<>:]=+|\S)"
_WITH_HASH = regex(r'''#[^\n]*|"""(?:.*?"""|.*)|''' + r"'''(?:.*?'''|.*)|" + _REST, re.S)
_WITH_SLASHES = regex(r"(?<!:)//[^\n]*|/\*(?:.*?\*/|.*)|" + _REST, re.S)
_SAME = {"var": "let", "const": "let"}
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    text: str
    line: int


def code_tokens(path: str, text: str) -> list[Token]:
    """Without comments and docstrings, semicolons, last commas, and the kind of quotes."""
    if path.endswith(_PROSE):
        return []
    same = _SAME if path.endswith((".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx")) else {}
    tokens: list[Token] = []
    line, counted = 1, 0
    for match in (_WITH_HASH if path.endswith(_HASH_COMMENTS) else _WITH_SLASHES).finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        word = f'"{match["string"][1:-1]}"' if match["string"] else match["other"]
        if word in _CLOSING.values() and tokens and tokens[-1].text == "," and tokens[-1].line < line:
            tokens.pop()
        if not word and match[0][0] in "\"'" and tokens and tokens[-1].line == line:
            word = match[0]  # A long string that is a value, and no docstring.
        if word and word != ";":
            tokens.append(Token(same.get(word, word), line))
    return tokens


def without_types(path: str, tokens: list[Token]) -> list[Token]:
    """Without the annotations of Python and TypeScript, where they change nothing that runs."""
    if not path.endswith(_TYPED):
        return tokens
    is_python = path.endswith((".py", ".pyi"))
    kept: list[Token] = []
    brackets: list[str] = []
    at = 0
    while at < len(tokens):
        text = tokens[at].text
        if (text == "->" and is_python) or (text == ":" and _annotates(kept, brackets, is_python)):
            at = _end_of_type(tokens, at + 1, is_python)
            continue
        if text in _CLOSING:
            brackets.append(text)
        elif text in _CLOSING.values() and brackets:
            brackets.pop()
        kept.append(tokens[at])
        at += 1
    return kept


def _annotates(before: list[Token], brackets: list[str], is_python: bool) -> bool:
    """Whether a colon after these tokens begins a type."""
    line = [token.text for token in before[-40:] if token.line == before[-1].line]
    if len(before) < 2 or "lambda" in line or "case" in line:
        return False
    if brackets[-1:] == ["("]:
        return line[-1].isidentifier() and before[-2].text in ("(", ",", "*")
    if is_python:
        return (
            not brackets and not iskeyword(line[0]) and bool(re.fullmatch(r"\w+(?: \. \w+)*", " ".join(line)))
        )
    return before[-2].text == "let" or (line[-1] == ")" and "?" not in line)


def _end_of_type(tokens: list[Token], start: int, is_python: bool) -> int:
    depth = 0
    for at in range(start, len(tokens)):
        text = tokens[at].text
        ended = text in (",", ")", "=", "=>", ":") or text == "{" or tokens[at].line > tokens[at - 1].line
        if at > start and not depth and ended:
            return at
        depth += text in _CLOSING or (text == "<" and not is_python)
        depth -= text in _CLOSING.values() or (text == ">" and not is_python)
    return len(tokens)
