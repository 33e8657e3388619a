"""What sync saves: one machine indexes locator's own source with made-up conversations, and another pulls."""

import random
import shutil

from tests.bench.bench import heading, row
from tests.support.machines import Machine
from tests.support.repo import Repo
from tests.support.tools import CHECKOUT

SESSIONS, EXCHANGES = 50, 10


def traffic(bench):
    origin, drive = Repo.create(bench.scratch / "origin"), bench.scratch / "drive"
    source = CHECKOUT / bench.size("locator", "skills")
    shutil.copytree(source, origin.root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    origin.commit("Add the sources")
    ann, bob = (Machine.cloning(origin, bench.scratch / owner, owner) for owner in ("ann", "bob"))
    chance, words = random.Random(0), (CHECKOUT / "docs" / "sharing.md").read_text().split()
    for number in range(bench.size(SESSIONS, 1)):
        talk = ann.talk(str(number))
        for _ in range(EXCHANGES):
            talk.user(" ".join(chance.choices(words, k=15))).agent(" ".join(chance.choices(words, k=50)))

    ann.index()
    pushed = ann.push(drive, conversations="all").pushed
    bob.push(drive)
    heading(f"With {pushed.vectors:,} vectors and {pushed.turns:,} turns", "Measured")
    row("texts embedded by `index` in a fresh clone after a pull", bob.index()["vectors"].added)
    idle = bob.push()
    row("a sync with nothing new", f"reads {idle.bytes_read:,} bytes and writes {idle.bytes_written:,}")
