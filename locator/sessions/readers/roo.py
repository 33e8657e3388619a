"""Roo Code: one folder a task, in the editor's storage."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.readers import side_files, tasks
from locator.sessions.readers.contract import Format, Whole
from locator.sessions.readers.source import Reading, Source
from locator.values import Record, first_string, parse_object, string


def find(roots: Sequence[Path]) -> Iterator[Source]:
    for extension in AGENTS["roo"].places(roots):
        yield from (Source("roo", path) for path in tasks.conversations(extension))


def _recognises(head: bytes) -> bool:
    """Only Roo Code tells its model the slug of a mode."""
    return tasks.is_task(head) and b"# Current Mode\\n<slug>" in head


def _about(path: Path) -> Record:
    return parse_object(side_files.content(path.parent / "history_item.json"))


def _cwd(path: Path) -> str:
    return string(_about(path).get("workspace")) or tasks.told_cwd(path)


def _read(data: bytes, source: Source, modified: float) -> Reading:
    parent = first_string(_about(source.path), "rootTaskId", "parentTaskId")
    return tasks.read_task("roo", data, source.path, source.cwd, modified, parent)


FORMAT = Format(find, whole=Whole(_recognises, _read, _cwd))
