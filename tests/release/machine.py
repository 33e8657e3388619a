"""A user's machine as a release left it: a checkout, its stores, transcripts, a remote and two exports."""

import json
import os
import re
import sqlite3
import tarfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tests.support.cli import Cli

RELEASES = sorted((Path(__file__).parent / "fixtures").glob("[0-9]*"))
ARCHIVE = "machine.tar.xz"
WRITTEN_AT = Path("/tmp/locator-release")
ORIGIN = "https://example.com/team/shop.git"
# For each kind of tombstone, a word that only the forgotten thing held.
FORGOTTEN = {
    "session": "harpsichord",
    "turn": "zeppelin",
    "before": "gramophone",
    "title": "phonograph",
    "their-before": "theodolite",
    "text": "marmalade-sextant",
    "memory": "xylophone",
}


@dataclass
class Machine:
    release: Path
    folder: Path

    @property
    def root(self):
        return self.folder / "shop"

    @property
    def cli(self):
        return Cli(self.root)

    def moved(self, text):
        return text.replace(str(WRITTEN_AT), self.folder.as_posix())

    def frozen(self, name):
        return json.loads(self.moved((self.release / name).read_text(encoding="utf-8")))


def unpack(release, folder):
    """As if all had been carried to another path, without the agent's own files."""
    with tarfile.open(release / ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    os.environ["LOCATOR_DATA_DIR"] = str(folder / "data")
    return Machine(release, folder.resolve())


def restore(release, folder):
    """As if the release had been used in `folder`: the paths that it stored are made to lead there."""
    machine = unpack(release, folder)
    for store in folder.glob("data/projects/*/memory.sqlite"):
        with closing(sqlite3.connect(store)) as db, db:
            for table, column in [("sessions", "root"), ("checkouts", "root"), ("remotes", "url")]:
                change = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                db.execute(change, (str(WRITTEN_AT), machine.folder.as_posix()))
            # `status` counts only the writes of the last month.
            db.execute("UPDATE write_log SET time = ?", (time.time(),))
    own = Path.home() / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(machine.root))
    own.mkdir(parents=True)
    for transcript in (folder / "transcripts").iterdir():
        (own / transcript.name).write_text(machine.moved(transcript.read_text()))
    return machine
