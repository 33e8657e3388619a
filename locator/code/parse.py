"""One file, turned into the rows that the index stores. Runs in a child of `pool`."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from locator.code.chunking import outline
from locator.code.indexing import file_terms, packing, passages, source
from locator.code.indexing.rows import Job, Parsed
from locator.code.indexing.schema import MAX_CHUNKS, name_key
from locator.search.words import terms

GC_THRESHOLD = 1_000_000
"""Parsing makes many short-lived objects and hardly a cycle."""
_LONGEST_WAIT = 15
"""In multiples of the patience. It covers what is not the file's own work: compiling the secret rules."""
_REWIND_SECONDS = 0 if sys.platform == "win32" else 1
"""Winding that timer up starts a thread, too dear for each file. On Windows `_cpu_limit` stops it."""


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
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _fill(parsed: Parsed, text: str) -> None:
    found = outline(parsed.path, text, with_references=True, with_docs=False)
    if len(found.chunks) > MAX_CHUNKS:
        raise source.Unusable(f"over {MAX_CHUNKS:,} chunks")
    lines = text.split("\n")
    parsed.language, parsed.problem, parsed.lines = found.language, found.problem, len(lines)
    if not found.chunks:
        return
    parsed.text, parsed.references = packing.packed(text.encode()), found.references
    starts = [chunk.start_line for chunk in found.chunks]
    homes = [max(bisect_right(starts, symbol.name_line) - 1, 0) for symbol in found.symbols]
    name_lines = {(n, s.name): s.name_line for n, s in reversed(list(zip(homes, found.symbols, strict=True)))}
    words = []
    for number, chunk in enumerate(found.chunks):
        code = "\n".join(lines[chunk.start_line - 1 : chunk.end_line])
        words.append(terms(chunk.breadcrumb) + terms(code))
        owners = chunk.breadcrumb.removesuffix(chunk.symbol)
        place = (number, chunk.start_line, chunk.end_line, chunk.symbol, chunk.kind, owners)
        name_line = name_lines.get((number, chunk.symbol), chunk.start_line) if chunk.defines else 0
        parsed.chunks.append((*place, name_line, chunk.test, passages.body_key(chunk.breadcrumb, code)))
    names = []
    for number, (home, symbol) in enumerate(zip(homes, found.symbols, strict=True)):
        name, span = symbol.name, (symbol.start_line, symbol.end_line, symbol.name_line)
        owners = symbol.breadcrumb.removesuffix(name)
        parsed.symbols.append((home, number, name, name_key(name), symbol.kind, owners, *span))
        if not found.chunks[home].test:
            names.append(name)
    parsed.terms = file_terms.pack(words, terms(" ".join(names)))
    parsed.summary = passages.file_text(parsed.path, names)


def _serve(patience: float) -> None:
    gc.set_threshold(GC_THRESHOLD)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A grammar that prints must not write into the pipe.
    answers.write(b"\n")
    answers.flush()
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            due = 0.0
            for job in pickle.load(sys.stdin.buffer):
                if (now := time.monotonic()) >= due:
                    # Its timer is a native thread, so it also ends a call that never returns.
                    faulthandler.dump_traceback_later(patience * _LONGEST_WAIT, exit=True)
                    due = now + _REWIND_SECONDS
                pickle.dump(parse(job, patience), answers)
                answers.flush()
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
