"""Records on their way in or out."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from locator.share.formats import wire


class Spool:
    """Lets everything be checked before anything is stored or sent, without holding it all in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = 0

    def add(self, record: wire.Record) -> None:
        self.size += self._file.write(wire.encode(record))

    def lines(self) -> Iterator[bytes]:
        """Nothing may be added after this."""
        self._file.seek(0)
        yield from iter(self._file.readline, b"")

    def records(self) -> Iterator[wire.Record]:
        return map(wire.decode, self.lines())


@contextmanager
def spooled(folder: Path) -> Iterator[Spool]:
    """In a file without a name, so that a kill leaves no text behind."""
    with tempfile.TemporaryFile(dir=folder) as file:
        yield Spool(file)
