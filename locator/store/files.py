"""File writes that a kill cannot tear, and locks that die with their holder."""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

OPEN_FILE_SECONDS = 30.0


def write_atomically(file: Path, data: bytes | bytearray, *, keep_mode: bool = False) -> None:
    """`keep_mode` is for a file that may hold keys: its draft is never open to more people than it is."""
    with replacing(file, stat.S_IMODE(file.stat().st_mode) if keep_mode and file.exists() else None) as out:
        out.write(data)


@contextmanager
def replacing(file: Path, mode: int | None) -> Iterator[BinaryIO]:
    """A draft, which takes the file's place once it is whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o666 if mode is None else mode)) as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
        if mode is not None:
            draft.chmod(mode)  # The umask may have narrowed it.
        _once_closed(file, partial(draft.replace, file))
    finally:
        draft.unlink(missing_ok=True)


def remove(file: Path) -> None:
    _once_closed(file, partial(file.unlink, missing_ok=True))


def _once_closed(file: Path, change: Callable[[], object]) -> None:
    """Windows neither deletes nor replaces a file that a query or a virus scanner has open, so this waits."""
    deadline = time.monotonic() + OPEN_FILE_SECONDS
    while True:
        try:
            change()
            return
        except PermissionError as error:
            if os.name != "nt" or not (file.is_file() and os.access(file, os.W_OK)):
                raise
            if time.monotonic() > deadline:
                error.strerror = "Another program has the file open, or it is protected"
                raise
        time.sleep(0.05)


@contextmanager
def locked(file: Path, *, wait: bool = True) -> Iterator[bool]:
    """Holds a lock against other processes and threads. Yields False if it is taken and `wait` is off."""
    from filelock import FileLock, Timeout  # noqa: PLC0415

    lock = FileLock(file)
    with suppress(Timeout):
        lock.acquire(timeout=-1 if wait else 0, poll_interval=0.02)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def clear_but_for_locks(folder: Path, keep: Collection[str] = ()) -> None:
    """Empties a folder that others may be using. Locks stay: a new file would have a second holder."""
    for entry in list(folder.iterdir()):
        if entry.is_dir() and not entry.is_symlink():
            with suppress(FileNotFoundError):
                clear_but_for_locks(entry)
            with suppress(OSError):  # It holds a lock, or something new.
                entry.rmdir()
        elif entry.name not in keep and entry.suffix != ".lock":
            remove(entry)


def disk_use(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total
