"""Pages for editors that can only open files. They hold private text, so each lasts only until it is read."""

import asyncio
import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_FOLDER = "pages"
_LIFE_SECONDS = 10


class PageFiles:
    def __init__(self) -> None:
        self._files: set[Path] = set()

    def write(self, data_dir: Path, title: str, markdown: str) -> Path:
        (data_dir / _FOLDER).mkdir(mode=0o700, exist_ok=True)
        name = re.sub(r"\W+", "-", title).strip("-")[:60] or "page"
        file = Path(tempfile.mkdtemp(dir=data_dir / _FOLDER)) / f"{name}.md"
        self._files.add(file)
        with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as out:
            out.write(markdown.encode(errors="replace"))
        asyncio.get_running_loop().call_later(_LIFE_SECONDS, self.remove, file)
        return file

    def remove(self, file: Path | None) -> None:
        """Does nothing unless `file` is one of ours."""
        if file in self._files:
            self._files.remove(file)
            shutil.rmtree(file.parent, ignore_errors=True)

    def clear(self) -> None:
        for file in list(self._files):
            self.remove(file)


def sweep(data_dir: Path) -> None:
    """Removes what a killed server left."""
    for folder in (data_dir / _FOLDER).glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _LIFE_SECONDS:
                shutil.rmtree(folder)
