"""What sync moves and what it saves: `python -m tests.bench.sync [SOURCE_FOLDER] [--sessions N]`.

One machine indexes the folder (by default locator's own package) with made-up conversations and pushes. A
fresh clone on another pulls and indexes.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from pathlib import Path

from tests.support.environment import bare_environment
from tests.support.machines import Machine
from tests.support.repo import Repo
from tests.support.tools import CHECKOUT

EXCHANGES = 10


def timed(label, work, describe):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label:34}{wall:7.2f} s {cpu:7.2f} s CPU   {describe(result)}", flush=True)
    return result


def moved(exchange):
    counts = exchange.pushed or exchange.pulled
    return (
        f"{counts.turns:,} turns, {counts.vectors:,} vectors; "
        f"{exchange.bytes_read:,} bytes read, {exchange.bytes_written:,} written"
    )


def embedded(reports):
    vectors = reports["vectors"]
    return f"{vectors.added:,} embedded, of {sum(part.total for part in vectors.coverage.values()):,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, default=CHECKOUT / "locator")
    parser.add_argument("--sessions", type=int, default=50)
    options = parser.parse_args()
    source = options.source.resolve()
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        environment = bare_environment(top / "home", models=True)
        os.environ.clear()
        os.environ.update(environment)
        origin, drive = Repo.create(top / "origin"), top / "drive"
        shutil.copytree(source, origin.root / "src", ignore=shutil.ignore_patterns(".git", "__pycache__"))
        origin.commit("Add the sources")
        ann, bob = (Machine.cloning(origin, top / owner, owner) for owner in ("ann", "bob"))
        chance, words = random.Random(0), (CHECKOUT / "docs" / "sharing.md").read_text().split()
        for number in range(options.sessions):
            talk = ann.talk(str(number))
            for _ in range(EXCHANGES):
                talk.user(" ".join(chance.choices(words, k=15))).agent(" ".join(chance.choices(words, k=50)))

        timed("index, first machine", ann.index, embedded)
        timed("first push", lambda: ann.push(drive, conversations="all"), moved)
        timed("pull into a fresh clone", lambda: bob.push(drive), moved)
        timed("index after the pull", bob.index, embedded)
        timed("sync with nothing new", bob.push, moved)
        ann.talk("more").user("One more question")
        timed("push of one turn", ann.push, moved)
        bob.forget([bob.sessions().sessions[0].id])
        timed("push after forgetting a session", bob.push, moved)
        timed("check", bob.check, lambda checked: f"ok: {checked.ok}")


if __name__ == "__main__":
    main()
