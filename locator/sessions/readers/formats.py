"""Tells formats apart by content, and hands each source to its reader."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import import_module
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from locator.agent_table import AGENTS
from locator.sessions.readers import databases
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import HEAD_LINES
from locator.sessions.readers.source import NOT_UNDERSTOOD, UNKNOWN, Reading, Source, Wanted
from locator.values import Record, digest, parse_object

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".db", ".sqlite", ".zst", ".gz")
"""In a folder, only these are looked at. A file that is named by itself may have any name."""
_SIDE_FILES = (
    *(".meta.json", "projects.json", "logs.json", "sessions-index.json", ".settings.json", "workspace.json"),
    *("ui_messages.json", "task_metadata.json", "history_item.json", "taskHistory.json", ".compaction.json"),
)
_COMPRESSED = ".zst"
_SIDE_FOLDERS = (".git", "node_modules", "tool-results")
_LONGEST_HEAD_LINE = 1 << 26
_HEAD_BYTES = 1 << 20


@cache
def format_named(name: str) -> Format:
    """Loads that one reader."""
    if name != "generic" and name not in AGENTS:
        return Format()
    found: Format = import_module(f"{__package__}.{name.replace('-', '_')}").FORMAT
    return found


def _first_format(recognises: Callable[[Format], object]) -> str:
    """Where two would recognise a source, the earlier one has it."""
    return next((name for name in ("generic", *AGENTS) if recognises(format_named(name))), UNKNOWN)


def sources_in(path: Path) -> Iterator[Source]:
    if not path.is_dir():
        yield Source(_file_format(path), path)
        return
    for parent, subfolders, files in os.walk(path):
        folder = Path(parent)
        if (known := _folder_format(folder)) != UNKNOWN:
            subfolders.clear()
            yield Source(known, folder)
            continue
        subfolders[:] = sorted(set(subfolders).difference(_SIDE_FOLDERS))
        for file in sorted(files):
            if file.endswith(_SUFFIXES) and not file.endswith(_SIDE_FILES):
                yield Source(_file_format(folder / file), folder / file)
            elif file.endswith(".md") and (known := _file_format(folder / file)) != UNKNOWN:
                yield Source(known, folder / file)


def cwd_of(source: Source) -> str | None:
    shapes = format_named(source.format)
    if source.cwd or not shapes.lines:
        return source.cwd or (shapes.whole and shapes.whole.cwd(source.path)) or None
    with opened(source.path) as stream:
        return shapes.lines(stream, source, 0).recorded_cwd()


def read_source(source: Source, position: str, wanted: Wanted, limit: int | None = None) -> Reading:
    if source.format == UNKNOWN:
        return _not_understood()
    shapes = format_named(source.format)
    if shapes.folder and source.path.is_dir():
        return shapes.folder.read(source.path, position, cache(wanted))
    with opened(source.path) as stream:
        if source.path.suffix == _COMPRESSED:
            # Readers look back in a file, which in a compressed one means unpacking it again.
            stream = BytesIO(stream.read())
        if not shapes.database or stream.read(len(databases.MAGIC)) != databases.MAGIC:
            return _read_stream(stream, source, position, source.path.stat().st_mtime, limit)
    if _database_format(source.path) != source.format:
        return _not_understood()
    return shapes.database.read(source.path, position, cache(wanted))


def read_data(data: bytes, name: str, time: float) -> Reading:
    stream = BytesIO(data)
    return _read_stream(stream, Source(_stream_format(stream), Path(name)), "", time)


def _read_stream(
    stream: BinaryIO, source: Source, position: str, modified: float, limit: int | None = None
) -> Reading:
    shapes = format_named(source.format)
    if shapes.whole:
        stream.seek(0)
        if position == (content := digest(data := stream.read())):
            return Reading(cursor=content)
        placed = replace(source, cwd=source.cwd or shapes.whole.cwd(source.path))
        return replace(shapes.whole.read(data, placed, modified), cursor=content)
    if shapes.document and shapes.document.recognises(document := _document(stream)):
        return shapes.document.read(document, source, modified)
    if shapes.lines:
        return shapes.lines(stream, source, modified).read(position, limit)
    return _not_understood()


def _not_understood() -> Reading:
    return Reading(skipped=Counter({NOT_UNDERSTOOD: 1}))


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The file's content, unpacked. Any failure is an OSError."""
    if not path.is_file():
        # Opening a pipe would wait for ever.
        raise FileNotFoundError(path)
    if path.suffix != _COMPRESSED:
        with path.open("rb") as stream:
            yield stream
        return
    from locator.store.compression import zstd  # noqa: PLC0415

    try:
        with zstd.ZstdFile(path) as unpacked:
            yield cast(BinaryIO, unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(f"cannot unpack {path}: {error}") from error


def _file_format(path: Path) -> str:
    try:
        with opened(path) as stream:
            if stream.read(len(databases.MAGIC)) != databases.MAGIC:
                return _stream_format(stream)
        return _database_format(path)
    except OSError:
        return UNKNOWN


def _database_format(path: Path) -> str:
    tables = databases.tables(path)
    return _first_format(lambda one: one.database and one.database.recognises(tables))


def _folder_format(folder: Path) -> str:
    return _first_format(lambda one: one.folder and one.folder.recognises(folder))


def _stream_format(stream: BinaryIO) -> str:
    stream.seek(0)
    head = stream.read(_HEAD_BYTES)
    if (name := _first_format(lambda one: one.whole and one.whole.recognises(head))) != UNKNOWN:
        return name
    document = _document(stream)
    if (name := _first_format(lambda one: one.document and one.document.recognises(document))) != UNKNOWN:
        return name
    stream.seek(0)
    for line in islice(iter(lambda: stream.readline(_LONGEST_HEAD_LINE), b""), HEAD_LINES):
        if (name := _line_format(parse_object(line))) != UNKNOWN:
            return name
    return UNKNOWN


def _line_format(record: Record) -> str:
    return _first_format(lambda one: one.lines and one.lines.recognises(record))


def _document(stream: BinaryIO) -> Record:
    """The file as one JSON object, on one line or on many. Empty when it is a series of lines."""
    stream.seek(0)
    first = stream.readline(_LONGEST_HEAD_LINE)
    if first.strip() == b"{":
        return parse_object(first + stream.read())
    return {} if stream.read(2).strip() else parse_object(first)
