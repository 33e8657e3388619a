"""Storing and searching real transcripts, by keyword."""

import re
from pathlib import Path
from statistics import median

from locator import Project
from tests.bench import entire
from tests.bench.bench import cost, heading, ms, row, seconds
from tests.support.cli import LOCATOR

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


def in_place(transcripts, root, home):
    """Lays the transcripts out as if they had been recorded here, so that each run must look at them all."""
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
    folder.mkdir(parents=True)
    for file in transcripts.glob("*.jsonl"):
        (folder / file.name).write_bytes(
            re.sub(rb'"cwd":"[^"]*"', b'"cwd":"%s"' % bytes(root), file.read_bytes())
        )


def speed(bench):
    transcripts = entire.conversations(bench) / "transcripts"
    root = entire.checkout(bench, bench.scratch).root
    size = sum(file.stat().st_size for file in transcripts.iterdir())
    heading(f"On {size / 1e6:.0f} MB of transcripts", "Measured")
    row("import, until searchable", cost(root, LOCATOR, "sessions", "import", transcripts))
    project = Project(root)
    row("the store on disk", f"{project.status()['storage'].data_bytes / 1e6:.0f} MB")

    in_place(transcripts, root, Path.home())
    project.update_sessions()
    runs = [cost(root, LOCATOR, "sessions", "list").seconds for _ in range(5)]
    row("a run with nothing new", f"{median(runs):.2f} s")
    project.recall("a first query reads the commits")
    row("`recall` in a running process, median", ms(median(seconds(project.recall, q) for q in QUESTIONS)))
