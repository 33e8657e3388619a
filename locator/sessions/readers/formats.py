"""Tells formats apart by content, and hands each source to its reader."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from locator.sessions.readers import claude, codex, cursor, databases, gemini, generic, hermes, opencode, pi
from locator.sessions.readers.lines import HEAD_LINES, LineReader
from locator.sessions.readers.source import NOT_UNDERSTOOD, UNKNOWN, Reading, Source, Wanted
from locator.sessions.readers.values import Record, mapping, parse

LOCATORS: dict[str, Callable[[Sequence[Path]], Iterator[Source]]] = {
    "claude": claude.locate,
    "codex": codex.locate,
    "opencode": opencode.locate,
    "pi": pi.locate,
    "gemini": gemini.locate,
    "hermes": hermes.locate,
    "cursor": cursor.locate,
}
_LINE_READERS: dict[str, type[LineReader]] = {
    module.Reader.agent: module.Reader for module in (generic, claude, codex, pi, gemini, cursor)
}
_DATABASES = {"opencode": opencode, "hermes": hermes}

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".db", ".sqlite", ".zst", ".gz")
"""In a folder, only these are looked at. A file that is named by itself may have any name."""
_SIDE_FILES = (".meta.json", "projects.json", "logs.json", "sessions-index.json")
_SIDE_FOLDERS = (".git", "node_modules", "tool-results")
_LONGEST_HEAD_LINE = 1 << 26


def sources_in(path: Path) -> Iterator[Source]:
    if not path.is_dir():
        yield Source(_file_format(path), path)
        return
    for name, subfolders, files in os.walk(path):
        folder = Path(name)
        if opencode.is_storage(folder):
            subfolders.clear()
            yield Source("opencode", folder)
            continue
        subfolders[:] = sorted(set(subfolders).difference(_SIDE_FOLDERS))
        for file in sorted(files):
            if file.endswith(_SUFFIXES) and not file.endswith(_SIDE_FILES):
                yield Source(_file_format(folder / file), folder / file)


def cwd_of(source: Source) -> str | None:
    if source.cwd or source.format not in _LINE_READERS:
        return source.cwd or None
    with _opened(source.path) as stream:
        return _LINE_READERS[source.format](stream, source, 0).recorded_cwd()


def read_source(source: Source, position: str, wanted: Wanted) -> Reading:
    if source.format == UNKNOWN:
        return _not_understood()
    if source.format == "opencode" and source.path.is_dir():
        return opencode.read_storage(source.path, position, cache(wanted))
    with _opened(source.path) as stream:
        if source.format not in _DATABASES or stream.read(len(databases.MAGIC)) != databases.MAGIC:
            return _read_stream(stream, source, position, os.fstat(stream.fileno()).st_mtime)
    if _database_format(source.path) != source.format:
        return _not_understood()
    read = opencode.read_database if source.format == "opencode" else hermes.read_database
    return read(source.path, position, cache(wanted))


def read_data(data: bytes, name: str, time: float) -> Reading:
    stream = BytesIO(data)
    return _read_stream(stream, Source(_stream_format(stream), Path(name)), "", time)


def _read_stream(stream: BinaryIO, source: Source, position: str, modified: float) -> Reading:
    document = _document(stream) if source.format in ("opencode", "gemini") else {}
    if opencode.is_export(document):
        return opencode.read_export(document)
    if "messages" in document:
        return gemini.Reader(stream, source, modified).read_document(document)
    if source.format in _LINE_READERS:
        return _LINE_READERS[source.format](stream, source, modified).read(position)
    return _not_understood()


def _not_understood() -> Reading:
    return Reading(skipped=Counter({NOT_UNDERSTOOD: 1}))


def _opened(path: Path) -> BinaryIO:
    if not path.is_file():
        # Opening a pipe would wait for ever.
        raise FileNotFoundError(path)
    return path.open("rb")


def _file_format(path: Path) -> str:
    try:
        with _opened(path) as stream:
            if stream.read(len(databases.MAGIC)) != databases.MAGIC:
                return _stream_format(stream)
        return _database_format(path)
    except OSError:
        return UNKNOWN


def _database_format(path: Path) -> str:
    tables = databases.tables(path)
    return next((name for name, module in _DATABASES.items() if tables >= module.TABLES), UNKNOWN)


def _stream_format(stream: BinaryIO) -> str:
    document = _document(stream)
    if opencode.is_export(document):
        return "opencode"
    if gemini.Reader.recognises(document):
        return "gemini"
    stream.seek(0)
    for line in islice(iter(lambda: stream.readline(_LONGEST_HEAD_LINE), b""), HEAD_LINES):
        record = mapping(parse(line))
        for name, reader in _LINE_READERS.items():
            if reader.recognises(record):
                return name
    return UNKNOWN


def _document(stream: BinaryIO) -> Record:
    """The file as one JSON object, on one line or on many. Empty when it is a series of lines."""
    stream.seek(0)
    first = stream.readline(_LONGEST_HEAD_LINE)
    if first.strip() == b"{":
        return mapping(parse(first + stream.read()))
    return {} if stream.read(2).strip() else mapping(parse(first))
