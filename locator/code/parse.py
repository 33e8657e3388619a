"""One file, turned into the rows that the index stores. Runs in a child of `pool`."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from locator.code.chunking import outline
from locator.code.indexing import passages, postings, source
from locator.code.indexing.rows import Job, Parsed
from locator.code.indexing.schema import MAX_CHUNKS, name_key, term_line
from locator.search.words import terms

GC_THRESHOLD = 1_000_000
"""Parsing makes many short-lived objects and hardly a cycle."""
_LONGEST_WAIT = 15
"""In multiples of the patience. It covers what is not the file's own work: compiling the secret rules."""


def parse(job: Job, patience: float) -> Parsed:
    parsed = Parsed(job.path)
    try:
        data = source.read_bytes(job.root, job.path, job.max_bytes)
        parsed.digest = source.digest(data)
        parsed.unchanged = parsed.digest == job.known_digest
        if not parsed.unchanged:
            text = source.source_text(job.path, data)
            with _cpu_limit(patience):
                _fill(parsed, text)
    except source.Unusable as reason:
        parsed.skipped = str(reason)
    return parsed


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    """The system ends the process, even inside a grammar. Waiting on a busy machine does not count."""
    if sys.platform == "win32":
        # It has no such timer, so the clock on the wall stands in.
        faulthandler.dump_traceback_later(seconds, exit=True)
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _fill(parsed: Parsed, text: str) -> None:
    found = outline(parsed.path, text, with_references=True)
    if len(found.chunks) > MAX_CHUNKS:
        raise source.Unusable(f"over {MAX_CHUNKS:,} chunks")
    lines = text.split("\n")
    parsed.language, parsed.problem, parsed.lines = found.language, found.problem, len(lines)
    parsed.text, parsed.references = zlib.compress(text.encode(), 1), found.references
    starts = [chunk.start_line for chunk in found.chunks]
    homes = [max(bisect_right(starts, symbol.name_line) - 1, 0) for symbol in found.symbols]
    name_lines = {(n, s.name): s.name_line for n, s in reversed(list(zip(homes, found.symbols, strict=True)))}
    words = []
    for number, chunk in enumerate(found.chunks):
        code = "\n".join(lines[chunk.start_line - 1 : chunk.end_line])
        words.append(terms(f"{chunk.breadcrumb} {code}"))
        place = (number, chunk.start_line, chunk.end_line, chunk.symbol, chunk.kind, chunk.breadcrumb)
        name_line = name_lines.get((number, chunk.symbol), chunk.start_line) if chunk.defines else 0
        parsed.chunks.append((*place, name_line, chunk.test, passages.body_key(chunk.breadcrumb, code)))
    term_lines = list(map(term_line, words))
    parsed.words, parsed.starts = "\n".join(term_lines), postings.line_starts(term_lines)
    if not found.chunks:
        return
    names = []
    for number, symbol in zip(homes, found.symbols, strict=True):
        span = (symbol.start_line, symbol.end_line, symbol.name_line)
        parsed.symbols.append(
            (number, name_key(symbol.name), symbol.name, symbol.kind, symbol.breadcrumb, *span)
        )
        if not found.chunks[number].test:
            names.append(symbol.name)
    in_names = terms(" ".join(names))
    parsed.names, parsed.postings = term_line(in_names), postings.invert(words, set(in_names))
    parsed.summary = passages.file_text(parsed.path, names)


def _serve(patience: float) -> None:
    gc.set_threshold(GC_THRESHOLD)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A grammar that prints must not write into the pipe.
    answers.write(b"\n")
    answers.flush()
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            for job in pickle.load(sys.stdin.buffer):
                # Its timer is a native thread, so it also ends a call that never returns.
                faulthandler.dump_traceback_later(patience * _LONGEST_WAIT, exit=True)
                parsed = parse(job, patience)
                faulthandler.cancel_dump_traceback_later()
                pickle.dump(parsed, answers)
                answers.flush()


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
