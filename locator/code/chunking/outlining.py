"""Chooses how a file is cut."""

import re

from locator.code.chunking.captures import read_captures
from locator.code.chunking.cutting import cut
from locator.code.chunking.embedded import code_in
from locator.code.chunking.grammars import Budget, Grammar, load_grammar
from locator.code.chunking.languages import MARKDOWN, NOTEBOOK, RST, TEXT, language_of_text
from locator.code.chunking.markdown import sections
from locator.code.chunking.model import Chunk, Outline
from locator.code.chunking.notebooks import cells_as_code
from locator.code.chunking.regions import add_docs, nest, symbols_in
from locator.code.chunking.rst import rst_headings
from locator.code.chunking.splitting import Splitter

# Minified code has no lines to point at, so it is not worth a parse.
MINIFIED_MEAN_LINE_CHARS = 1000
# Some grammars keep their open blocks and strings in a buffer of fixed size, and crash when it overflows.
_OVERFLOWS = (re.compile(r"\n(?:[-?:]?[ \t]){240}"), re.compile(r"\$\{(?:[^}$]*+\$\{){100}"))


def outline(path: str, text: str, *, with_references: bool = False, with_docs: bool = True) -> Outline:
    """The symbols and chunks of a file whose lines end in "\\n". Any text has an outline. Thread-safe."""
    language = language_of_text(path, text)
    if language == NOTEBOOK and (cells := cells_as_code(text)) is not None:
        text = cells
    lines = text.split("\n")
    if language == TEXT:
        return Outline(language, [], _in_parts(Splitter(lines), "text"))
    if language == MARKDOWN:
        return Outline(language, [], sections(lines))
    if language == RST:
        return Outline(language, [], sections(lines, rst_headings(lines)))
    parsed_as, source = code_in(language, text)
    grammar = load_grammar(parsed_as, with_references=with_references)
    if isinstance(grammar, str):
        return Outline(language, [], _in_parts(Splitter(lines), "code"), grammar)
    if len(text) > MINIFIED_MEAN_LINE_CHARS * len(lines) or may_crash_a_grammar(text):
        return Outline(language, [], _in_parts(Splitter(lines), "code"))
    return _parsed(language, grammar, source, lines, with_docs)


def may_crash_a_grammar(text: str) -> bool:
    return any(risk.search("\n" + text) for risk in _OVERFLOWS)


def _parsed(language: str, grammar: Grammar, source: bytes, lines: list[str], with_docs: bool) -> Outline:
    budget = Budget()
    if grammar.query is None:
        splitter = Splitter(lines)
        if not splitter.is_one_part(0, len(lines) - 1):
            splitter.root = grammar.parse(source, budget)
        return Outline(language, [], _in_parts(splitter, "code"))
    source, comments = grammar.prepare(source)
    root = grammar.parse(source, budget)
    captures = read_captures(grammar, source, root, budget)
    captures.comments.update(comments)
    file = nest(captures, lines)
    if with_docs:
        add_docs(file, captures, sorted(captures.docstrings))
    chunks = cut(file, Splitter(lines, root, captures.comments | captures.prefixes))
    return Outline(language, symbols_in(file), chunks, references=captures.references)


def _in_parts(splitter: Splitter, kind: str) -> list[Chunk]:
    parts = splitter.parts(0, len(splitter.lines) - 1)
    return [Chunk(first + 1, last + 1, kind=kind) for first, last in parts]
