"""Time and memory of reading 200 and 2,000 sessions, and 5,000 and 50,000 commits.

usage: python -m tests.bench.growth [REPOSITORY TRANSCRIPTS]

TRANSCRIPTS holds Claude Code transcripts of REPOSITORY. They are repeated under new ids to make up the
numbers. Without them only the commits are measured.
"""

import os
import re
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from tests.bench import history
from tests.bench.scale import run
from tests.support.cli import LOCATOR
from tests.support.environment import bare_environment

SESSIONS, COMMITS = (200, 2_000), (5_000, 50_000)
# The start of a UUID, or of the id of a message, request or tool call.
ID_START = re.compile(rb'(?<=")[0-9a-f]{4}(?=[0-9a-f]{4}-[0-9a-f]{4}-)|(?<="msg_)|(?<="req_)|(?<="toolu_)')


def write_copies(transcripts, folder, count):
    folder.mkdir()
    for number, file in enumerate(islice(cycle(sorted(transcripts.glob("*.jsonl"))), count)):
        text = ID_START.sub(b"%04x" % number, file.read_bytes())
        (folder / f"{number:04x}{file.name[4:]}").write_bytes(text)
    return sum(file.stat().st_size for file in folder.iterdir())


def show(name, seconds, memory):
    print(f"{name:44}{seconds:7.1f} s {memory:6.0f} MB", flush=True)


def sessions(scratch, repository, transcripts):
    for count in SESSIONS:
        root, copies = scratch / f"sessions-{count}", scratch / f"transcripts-{count}"
        subprocess.run(["git", "clone", "-q", repository, root], check=True)
        # Clones of one origin would share a store.
        subprocess.run(["git", "remote", "remove", "origin"], cwd=root, check=True)
        size = write_copies(transcripts, copies, count)
        show(
            f"import {count:,} sessions, {size / 1e6:,.0f} MB",
            *run(root, LOCATOR, "sessions", "import", copies),
        )
        show("  link them to commits", *run(root, LOCATOR, "index", "--no-vectors"))
        show("  recall", *run(root, LOCATOR, "recall", "why do we use shadow branches"))


def commits(scratch):
    for count in COMMITS:
        history.build(root := scratch / f"commits-{count}", count)
        show(f"read {count:,} commits", *run(root, sys.executable, "-c", history.INGEST))


def main():
    given = [Path(argument).resolve() for argument in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ.update(bare_environment(Path(scratch, "home")))
        commits(Path(scratch))
        if given:
            sessions(Path(scratch), *given)


if __name__ == "__main__":
    main()
