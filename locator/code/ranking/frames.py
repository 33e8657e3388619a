"""Reads the frames of stack traces, whichever runtime printed them."""

import re
from typing import NamedTuple


class Frame(NamedTuple):
    path: str
    """As the other machine had it, with forward slashes."""
    line: int
    """0 where none is given."""
    function: str
    """The bare name. Empty where none is given, or the function has none."""
    remark: str = ""
    """What else its line says, where the place is a part of a message or a sentence."""


_PATH = r"(?<![\w.@~$+/\\-])(?P<path>[\w.@~$+/\\-]+\.[A-Za-z]\w{0,5})"
_NAME = r"(?P<function>[\w.$<>#:]+[?!]?)"
_LINE = r"(?P<line>\d+)"
_PYTHON = rf'File "(?P<path>[^"]+)", line {_LINE}(?:, in {_NAME})?'
_PYTEST = rf"^\s*(?:File )?{_PATH}:{_LINE}(?:[,:] in {_NAME}|: \w*(?:Error|Exception)$|:$)"
_IPYTHON = rf"^\s*{_PATH} in {_NAME}\("
_JAVA = rf"\bat (?:\S*/)?(?P<package>(?:\w+\.)*)[\w$]+\.(?P<function>[\w$<>]+)\((?P<path>\w+\.\w+):{_LINE}\)"
_DOTNET = rf"\bat (?P<function>[^\s(\[]+)[^(]*\([^()]*\) in (?:.*[ :])?{_PATH}:line {_LINE}"
_DOTNET_RELEASE = r"^\s*at (?P<type>(?:\w+\.)+[A-Z]\w*)(?:`\d)?\.(?P<function>[A-Z]\w*)(?:\[\w+\])?\([^:]*\)$"
_RUBY = rf"{_PATH}:{_LINE}:in [`'](?:(?:block|rescue|ensure) (?:\(.*\) )?in )?{_NAME}"
_V8 = rf"\bat (?:async |new )?{_NAME} (?:\[as \w+\] )?\((?:.*[ :])?{_PATH}(?:\?\S*?)?:{_LINE}:\d+\)"
_FIREFOX = rf"^\s*(?P<function>[\w.$]+)@\w+:(?:.*:)?{_PATH}:{_LINE}"
_ANY_PLACE = rf"{_PATH}(?::|\(|#L| on line |, line ){_LINE}"  # Go, Rust, PHP, compilers, logs, links.
_OUTERMOST_FIRST = (_PYTHON, _PYTEST, _IPYTHON)
_INNERMOST_FIRST = (_JAVA, _DOTNET, _DOTNET_RELEASE, _RUBY, _V8, _FIREFOX, _ANY_PLACE)
_FORMS = [(re.compile(form), form in _OUTERMOST_FIRST) for form in _OUTERMOST_FIRST + _INNERMOST_FIRST]
_COULD_BE_ONE = re.compile(r"\.\w{1,6}(?:[:(?]\d|:line|\", l|#L| in | on line|, line)|\bat \S+ ?\(")
# Go and Rust name the function on the line above its place.
_CALL_ABOVE = re.compile(r"\s*\d+: +(?:0x\w+ - )?(.+?)(?:::h[0-9a-f]{16})?$|(\S+)\([^()]*\)$")
_UNNAMED = re.compile(r"func\d+|closure|anonymous|module|lambda|\w+comp|genexpr|\d+")
_WORDS = re.compile(r"[^\W\d]{3} +[^\W\d]{2}")
_NEW_TRACE = re.compile(r"\s*(?:Caused by: |Traceback \()")


def read_frames(lines: list[str]) -> dict[int, Frame]:
    """By the index of their line, the innermost first. A cause comes before what it caused."""
    traces: list[list[tuple[int, Frame]]] = [[]]
    for number, line in enumerate(lines):
        if _NEW_TRACE.match(line):
            traces.append([])
        if not _COULD_BE_ONE.search(line):
            continue
        for form, outermost_first in _FORMS:
            if found := form.search(line):
                frame = _frame(found.groupdict(""), lines[number - 1] if number else "")
                rest = f"{line[: found.start()]} {line[found.end() :]}".strip()
                if form.pattern == _ANY_PLACE and _WORDS.search(rest):
                    frame = frame._replace(remark=rest)
                traces[-1].insert(0 if outermost_first else len(traces[-1]), (number, frame))
                break
    return dict(entry for trace in reversed(traces) for entry in trace)


def _frame(parts: dict[str, str], above: str) -> Frame:
    # Java gives a package and a file, and C# without debug symbols only a type.
    folder = (parts.get("package") or parts.get("type", "")).replace(".", "/")
    function = parts.get("function")
    if function is None and (call := _CALL_ABOVE.match(above)):
        function = call[1] or call[2]
    names = [name for name in re.findall(r"\w+[?!]?", function or "") if not _UNNAMED.fullmatch(name)]
    path = folder + parts.get("path", "").replace("\\", "/")
    return Frame(path, int(parts.get("line", "0")[:9]), names[-1] if names else "")
