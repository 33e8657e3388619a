"""Markdown files that were added to memory, kept in step with the disk by section."""

import os
import sqlite3
import time
from collections import Counter
from pathlib import Path

from locator.errors import LocatorError
from locator.memory.entries import Version, derived_id
from locator.memory.kinds import DOCUMENT
from locator.memory.results import Document
from locator.memory.storing import excerpts, ledger
from locator.memory.storing.excerpts import SECTION, Excerpt
from locator.privacy.deny import DenyList
from locator.store.records import Records
from locator.text import read_text, storable
from locator.workspace import Workspace

ENDINGS = (".md", ".markdown", ".mdx", ".mdc", ".txt")
MAX_BYTES = 2_000_000
MAX_FILES = 1_000
_ELSEWHERE = "was added on another machine; `locator doc add` reads it here"


def paths_in(workspace: Workspace, named: str | os.PathLike[str]) -> list[str]:
    """A file, or the Markdown files below a folder: from the root, or absolute for those outside."""
    place = workspace.root / Path(named).expanduser()
    files = [place]
    if os.path.isdir(place):
        deny, files = DenyList(workspace.settings.privacy), []
        for folder, folders, names in os.walk(place):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
            found = [Path(folder, name) for name in sorted(names) if name.lower().endswith(ENDINGS[:-1])]
            files += [
                file for file in found if not file.is_symlink() and not deny.denies(name_of(workspace, file))
            ]
            if len(files) > MAX_FILES:
                raise LocatorError(f"{place} holds over {MAX_FILES:,} Markdown files. Name a smaller folder.")
        if not files:
            raise LocatorError(f"{place} holds no Markdown files.")
    paths = [name_of(workspace, file) for file in files]
    for path in paths:
        if problem := _problem(workspace, path):
            raise LocatorError(f"{path} {problem}.")
        read_text(workspace.root / path)
    return paths


def name_of(workspace: Workspace, file: Path) -> str:
    file = Path(os.path.realpath(file))
    return (file.relative_to(workspace.root) if file.is_relative_to(workspace.root) else file).as_posix()


def allow(db: sqlite3.Connection, version: Version) -> None:
    """A record from another machine must not make us read a file outside the project. This does."""
    if version.kind == DOCUMENT and version.state == "active":
        db.execute("INSERT OR IGNORE INTO documents VALUES (?, '', '')", (version.memory,))


def listing(db: sqlite3.Connection) -> list[Document]:
    found = []
    for past in ledger.histories(db, "status IN ('accepted', 'proposed') AND kind = ?", DOCUMENT):
        one, status = past.shown, past.status(past.shown)
        (count,) = db.execute(
            "SELECT count(*) FROM excerpts WHERE kind = ? AND source = ?", (SECTION, one.memory)
        ).fetchone()
        row = db.execute("SELECT problem FROM documents WHERE memory = ?", (one.memory,)).fetchone()
        problem = row[0] if row else _ELSEWHERE if status == "accepted" and os.path.isabs(one.text) else ""
        found.append(Document(one.memory, one.text, status, count, problem))
    return sorted(found, key=lambda document: document.path)


def refresh(workspace: Workspace, records: Records) -> None:
    with records.reading() as db:
        held = [
            past.shown
            for past in ledger.histories(db, "status = 'accepted' AND pinned = 0 AND kind = ?", DOCUMENT)
        ]
        stamps = dict(db.execute("SELECT memory, stamp FROM documents"))
    followed = [
        one
        for one in held
        if one.memory in stamps or not (os.path.isabs(one.text) or ".." in Path(one.text).parts)
    ]
    changed = [
        (one, stamp) for one in followed if (stamp := _stamp(workspace, one.text)) != stamps.get(one.memory)
    ]
    if not changed or not records.can_write():
        return
    for one, stamp in changed:
        problem, sections = _problem(workspace, one.text), []
        try:
            sections = [] if problem else _sections(one, read_text(workspace.root / one.text))
        except LocatorError:
            problem = "cannot be read as text"
        with records.writing() as db:
            excerpts.remove(db, "kind = ? AND source = ?", SECTION, one.memory)
            excerpts.add(db, sections)
            db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (one.memory, stamp, problem))


def _problem(workspace: Workspace, path: str) -> str:
    file = workspace.root / path
    if storable(path) != path:
        return "has a name that is not UTF-8"
    if DenyList(workspace.settings.privacy).denies(path):
        return "is on the deny list"
    if not os.path.isfile(file):
        return "does not exist"
    if name_of(workspace, file) != path:
        return "has become a link"
    if not path.lower().endswith(ENDINGS):
        return f"is not Markdown ({', '.join(ENDINGS)})"
    return f"has over {MAX_BYTES:,} bytes" if file.stat().st_size > MAX_BYTES else ""


def _stamp(workspace: Workspace, path: str) -> str:
    try:
        status = os.stat(workspace.root / path)
    except OSError:
        return "missing"
    return derived_id(status.st_mtime_ns, status.st_ctime_ns, status.st_size, workspace.settings.privacy)


def _sections(document: Version, text: str) -> list[Excerpt]:
    from locator.code.chunking.markdown import sections  # noqa: PLC0415
    from locator.code.chunking.model import SEPARATOR  # noqa: PLC0415
    from locator.sessions.storing.cleaning import clean_text  # noqa: PLC0415

    lines, seen, found = clean_text(text).split("\n"), Counter[str](), []
    for chunk in sections(lines):
        body = "\n".join(lines[chunk.start_line - 1 : chunk.end_line]).strip()
        if "\n" in body or (body and not chunk.defines):
            seen[chunk.breadcrumb] += 1
            id = derived_id(document.memory, chunk.breadcrumb, seen[chunk.breadcrumb])
            title = SEPARATOR.join(filter(None, (document.text, chunk.breadcrumb)))
            found.append(Excerpt(id, SECTION, document.memory, title, body, time.time()))
    return found
