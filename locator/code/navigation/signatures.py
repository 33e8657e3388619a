"""Whether a call has a number of arguments that a function takes."""

import re
import sys

from locator.code.navigation.expressions import call_bracket, items, without_comments
from locator.code.navigation.marked import MarkedFile
from locator.code.navigation.scopes import FUNCTIONS, Declaration

_PARAMETERS = re.compile(rb"(?:<[^()]*>|\[[^()]*\])?[ \t]*(?:=\s*(?:async\s*)?(?:function\s*\w*)?)?\(")
_VARIADIC = re.compile(rb"^(?:\*|vararg |params )|\.\.\.|\w\*$")
_OPTIONAL = re.compile(rb"=(?!>)|^\w+\?|^&\w+$")
_RECEIVER = re.compile(rb"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b")
# Spreads hide a count, and lambdas and type arguments have commas of their own.
_UNCOUNTABLE = re.compile(rb"^(?:\*|\.\.\.|lambda |(?:move )?\|)|\.\.\.$|\w<[^>]*$")


def has_parameters(function: Declaration) -> bool:
    return bool(_PARAMETERS.match(function.file.text, function.at + len(function.name.encode())))


def takes_receiver(function: Declaration) -> bool:
    """Whether its first parameter is declared as `this`, which adds it to that type."""
    opening = _PARAMETERS.match(function.file.text, function.at + len(function.name.encode()))
    return opening is not None and function.file.text.startswith(b"this ", opening.end())


def is_called(file: MarkedFile, at: int) -> bool:
    return call_bracket(file, at) is not None or at in file.calls


def arity(function: Declaration) -> range | None:
    text = function.file.text
    opening = _PARAMETERS.match(text, function.at + len(function.name.encode()))
    if function.role not in FUNCTIONS or "loose-arity" in function.file.rules.traits or not opening:
        return None
    if (spans := items(text, opening.end() - 1, angles=True)) is None:
        return None
    listed = [without_comments(text[start:end]) for start, end in spans]
    parameters = [one for one in listed if one not in (b"", b"void", b"*", b"/")]
    needed = [one for one in parameters if not _VARIADIC.search(one) and not _OPTIONAL.search(one)]
    # The receiver may stand before the dot, or be passed.
    least = len(needed) - bool(needed and _RECEIVER.match(needed[0]))
    return range(least, sys.maxsize if any(map(_VARIADIC.search, parameters)) else len(parameters) + 1)


def fits(function: Declaration, file: MarkedFile, at: int) -> bool:
    """Whether the use at `at` could be of `function`. True where that cannot be told."""
    opening, taken = call_bracket(file, at), arity(function)
    if opening is None or taken is None or (spans := items(file.text, opening, angles=False)) is None:
        return True
    arguments = [one for start, end in spans if (one := without_comments(file.text[start:end]))]
    if any(map(_UNCOUNTABLE.search, arguments)):
        return True
    end = spans[-1].end + 1
    has_block = "trailing-blocks" in file.rules.traits and file.text[end : end + 2].lstrip().startswith(b"{")
    return len(arguments) in taken or (has_block and len(arguments) + 1 in taken)
