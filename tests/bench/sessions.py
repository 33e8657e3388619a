"""Times storing and searching a folder of transcripts.

usage: python -m tests.bench.sessions REPOSITORY TRANSCRIPTS [--vectors]

TRANSCRIPTS holds Claude Code transcripts of REPOSITORY. Both are only read: the run uses a scratch clone
and a scratch home.
"""

import argparse
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.environment import bare_environment

QUESTIONS = [
    "why do we use shadow branches",
    "what did we decide about the checkpoint id format",
    "how are concurrent sessions in one worktree handled",
    "which test was flaky",
    "what went wrong with the hooks",
    "why is telemetry opt-in",
    "how is the log level chosen",
    "what happens when the settings file is missing",
    "why was the lint rule disabled",
    "how do I bake sourdough bread",
]


def timed(work):
    """Seconds on the clock, and seconds of CPU time with the children's."""
    start, used = time.perf_counter(), sum(os.times()[2:4]) + time.process_time()
    work()
    return time.perf_counter() - start, sum(os.times()[2:4]) + time.process_time() - used


def show(name, times):
    clock, cpu = (statistics.median(column) * 1000 for column in zip(*times, strict=True))
    print(f"{name:44}{clock:10,.1f} ms{cpu:10,.1f} ms of CPU")


def locator(*args):
    subprocess.run(["locator", *map(str, args)], check=True, capture_output=True)


def in_place(transcripts, root, home):
    """Lays the transcripts out as if they had been recorded here, so that each run must look at them all."""
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
    folder.mkdir(parents=True)
    for file in transcripts.glob("*.jsonl"):
        (folder / file.name).write_bytes(
            re.sub(rb'"cwd":"[^"]*"', b'"cwd":"%s"' % bytes(root), file.read_bytes())
        )


def measure(transcripts, home, vectors):
    from locator import Project

    size = sum(file.stat().st_size for file in transcripts.rglob("*.jsonl"))
    show(f"import {size / 1e6:.0f} MB", [timed(lambda: locator("sessions", "import", transcripts))])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    project = Project()
    print(f"peak memory {peak:.0f} MB, store {project.status()['storage'].data_bytes / 1e6:.0f} MB")
    show("import again", [timed(lambda: locator("sessions", "import", transcripts)) for _ in range(5)])
    in_place(transcripts, project.root, home)
    project.index(vectors=False)
    show("sessions list, nothing new", [timed(lambda: locator("sessions", "list")) for _ in range(5)])
    if vectors:
        show("embed everything", [timed(project.index)])
    project.recall("a first query loads the model")
    show("recall in a running process", [timed(lambda q=q: project.recall(q)) for q in QUESTIONS])
    show("recall command", [timed(lambda: locator("recall", QUESTIONS[0])) for _ in range(5)])
    longest = max(project.sessions().sessions, key=lambda session: session.turns)
    pages = [
        timed(lambda: project.session(longest.id, offset=longest.turns - 50, limit=50)) for _ in range(5)
    ]
    show(f"last page of {longest.turns:,} turns", pages)
    show("forget a text", [timed(lambda: project.forget(text="shadow branch"))])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--vectors", action="store_true", help="embed everything before the queries")
    args = parser.parse_args()
    transcripts = args.transcripts.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        home, clone = Path(scratch).resolve() / "home", Path(scratch).resolve() / "clone"
        home.mkdir()
        subprocess.run(["git", "clone", "-q", args.repository, clone], check=True)
        os.environ.clear()
        os.environ.update(bare_environment(home, models=args.vectors))
        os.chdir(clone)
        measure(transcripts, home, args.vectors)


if __name__ == "__main__":
    main()
