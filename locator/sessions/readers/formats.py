"""Tells formats apart by content, and hands each source to its reader."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from locator.sessions.readers import claude
from locator.sessions.readers.lines import HEAD_LINES, LineReader
from locator.sessions.readers.source import NOT_UNDERSTOOD, UNKNOWN, Reading, Source, Wanted
from locator.sessions.readers.values import mapping, parse

LOCATORS: dict[str, Callable[[Sequence[Path]], Iterator[Path]]] = {"claude": claude.locate}
_LINE_READERS: dict[str, type[LineReader]] = {"claude": claude.Reader}


def sources_in(path: Path) -> Iterator[Source]:
    for file in sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            yield Source(_line_format(stream), file)


def cwd_of(source: Source) -> str | None:
    if source.format not in _LINE_READERS:
        return None
    with source.path.open("rb") as stream:
        return _LINE_READERS[source.format](stream, source.path, 0).recorded_cwd()


def read_source(source: Source, cursor: str, wanted: Wanted) -> Reading:
    if source.format not in _LINE_READERS:
        return Reading(skipped=Counter({NOT_UNDERSTOOD: 1}))
    with source.path.open("rb") as stream:
        return _LINE_READERS[source.format](stream, source.path, os.fstat(stream.fileno()).st_mtime).read(
            cursor
        )


def read_data(data: bytes, path: Path, time: float) -> Reading:
    reader = _LINE_READERS.get(_line_format(BytesIO(data)))
    return (
        reader(BytesIO(data), path, time).read("")
        if reader
        else Reading(skipped=Counter({NOT_UNDERSTOOD: 1}))
    )


def _line_format(stream: BinaryIO) -> str:
    for line in islice(stream, HEAD_LINES):
        record = mapping(parse(line))
        for name, reader in _LINE_READERS.items():
            if reader.recognises(record):
                return name
    return UNKNOWN
