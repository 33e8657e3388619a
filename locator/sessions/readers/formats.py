"""Tells formats apart by content, and hands each source to its reader."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from locator.agent_table import AGENTS
from locator.sessions.readers import databases
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import HEAD_LINES
from locator.sessions.readers.source import NOT_UNDERSTOOD, UNKNOWN, Reading, Source, Wanted
from locator.values import Record, parse_object

FORMATS: dict[str, Format] = {
    name: import_module(f"{__package__}.{name.replace('-', '_')}").FORMAT for name in ("generic", *AGENTS)
}
"""Where two would recognise a source, the earlier one has it."""
_LINES = {name: one.lines for name, one in FORMATS.items() if one.lines}
_DOCUMENTS = {name: one.document for name, one in FORMATS.items() if one.document}
_DATABASES = {name: one.database for name, one in FORMATS.items() if one.database}
_FOLDERS = {name: one.folder for name, one in FORMATS.items() if one.folder}

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".db", ".sqlite", ".zst", ".gz")
"""In a folder, only these are looked at. A file that is named by itself may have any name."""
_SIDE_FILES = (".meta.json", "projects.json", "logs.json", "sessions-index.json")
_SIDE_FOLDERS = (".git", "node_modules", "tool-results")
_LONGEST_HEAD_LINE = 1 << 26


def sources_in(path: Path) -> Iterator[Source]:
    if not path.is_dir():
        yield Source(_file_format(path), path)
        return
    for parent, subfolders, files in os.walk(path):
        folder = Path(parent)
        if known := next((name for name, one in _FOLDERS.items() if one.recognises(folder)), None):
            subfolders.clear()
            yield Source(known, folder)
            continue
        subfolders[:] = sorted(set(subfolders).difference(_SIDE_FOLDERS))
        for file in sorted(files):
            if file.endswith(_SUFFIXES) and not file.endswith(_SIDE_FILES):
                yield Source(_file_format(folder / file), folder / file)


def cwd_of(source: Source) -> str | None:
    if source.cwd or source.format not in _LINES:
        return source.cwd or None
    with _opened(source.path) as stream:
        return _LINES[source.format](stream, source, 0).recorded_cwd()


def read_source(source: Source, position: str, wanted: Wanted) -> Reading:
    if source.format == UNKNOWN:
        return _not_understood()
    if source.format in _FOLDERS and source.path.is_dir():
        return _FOLDERS[source.format].read(source.path, position, cache(wanted))
    with _opened(source.path) as stream:
        if source.format not in _DATABASES or stream.read(len(databases.MAGIC)) != databases.MAGIC:
            return _read_stream(stream, source, position, os.fstat(stream.fileno()).st_mtime)
    if _database_format(source.path) != source.format:
        return _not_understood()
    return _DATABASES[source.format].read(source.path, position, cache(wanted))


def read_data(data: bytes, name: str, time: float) -> Reading:
    stream = BytesIO(data)
    return _read_stream(stream, Source(_stream_format(stream), Path(name)), "", time)


def _read_stream(stream: BinaryIO, source: Source, position: str, modified: float) -> Reading:
    if (shape := _DOCUMENTS.get(source.format)) and shape.recognises(document := _document(stream)):
        return shape.read(document, source, modified)
    if source.format in _LINES:
        return _LINES[source.format](stream, source, modified).read(position)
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
    return next((name for name, one in _DATABASES.items() if tables >= one.tables), UNKNOWN)


def _stream_format(stream: BinaryIO) -> str:
    document = _document(stream)
    for name, shape in _DOCUMENTS.items():
        if shape.recognises(document):
            return name
    stream.seek(0)
    for line in islice(iter(lambda: stream.readline(_LONGEST_HEAD_LINE), b""), HEAD_LINES):
        record = parse_object(line)
        for name, reader in _LINES.items():
            if reader.recognises(record):
                return name
    return UNKNOWN


def _document(stream: BinaryIO) -> Record:
    """The file as one JSON object, on one line or on many. Empty when it is a series of lines."""
    stream.seek(0)
    first = stream.readline(_LONGEST_HEAD_LINE)
    if first.strip() == b"{":
        return parse_object(first + stream.read())
    return {} if stream.read(2).strip() else parse_object(first)
