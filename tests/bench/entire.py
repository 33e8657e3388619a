"""Real history with real conversations: entireio/cli keeps the transcripts behind its commits on a branch.

A commit's trailer names a checkpoint there, XX/REST/, with a numbered folder for each session that took part.
"""

import json
import subprocess
from collections import defaultdict
from zlib import crc32

from tests.bench import data
from tests.bench.bench import cost
from tests.support.cli import LOCATOR
from tests.support.repo import Repo

HEAD = "f446dcfc09fda981a5c373a5f47c54363761fa6e"
CHECKPOINTS = "394f81fab87f71aa8938d91ff7a067c524ff344b"
"""On the branch entire/checkpoints/v1."""
LARGEST = 4 * 2**20


def _read_checkpoints(clone):
    """The sessions of each checkpoint that has only usable ones, and each session's fullest transcript."""
    sizes = {}
    for line in clone.git("ls-tree", "-rl", CHECKPOINTS).splitlines():
        about, path = line.split("\t")
        if (size := about.split()[-1]).isdigit():
            sizes[path] = int(size)
    sessions, incomplete, copies = defaultdict(set), set(), defaultdict(list)
    for path in (path for path in sizes if path.endswith("/metadata.json")):
        transcript = path.replace("metadata.json", "full.jsonl")
        usable = sizes.get(transcript, LARGEST) < LARGEST
        about = json.loads(clone.git("show", f"{CHECKPOINTS}:{path}")) if usable else {}
        if about.get("agent") == "Claude Code":
            session = about["session_id"][-36:]  # Early ones start with a date.
            sessions[about["checkpoint_id"]].add(session)
            copies[session].append((sizes[transcript], transcript))
        elif path.count("/") == 3:
            incomplete.add("".join(path.split("/")[:2]))
    whole = {checkpoint: ids for checkpoint, ids in sessions.items() if checkpoint not in incomplete}
    return whole, {session: max(found)[1] for session, found in copies.items()}


def conversations(bench, *, hold_back=True):
    """A folder with transcripts/, less any fifth held back, and truth.json: each commit's sessions."""

    def build(folder):
        clone = data.clone_of(bench.data, data.ENTIRE)
        checkpoints, transcripts = _read_checkpoints(clone)
        shown = [session for session in sorted(transcripts) if not hold_back or crc32(session.encode()) % 5]
        shown = set(shown[: bench.size(None, 6)])
        for session in shown:
            command = ["git", "show", f"{CHECKPOINTS}:{transcripts[session]}"]
            Repo(folder).write(
                f"transcripts/{session}.jsonl", subprocess.check_output(command, cwd=clone.root)
            )
        form = "--format=%H %(trailers:key=Entire-Checkpoint,valueonly,separator=%x20)"
        truth = {}
        for sha, *named in map(str.split, clone.git("log", "--no-merges", form, HEAD).splitlines()):
            if named and set(named) <= checkpoints.keys():
                truth[sha] = sorted({one for checkpoint in named for one in checkpoints[checkpoint]} & shown)
        (folder / "truth.json").write_text(json.dumps(truth))

    return bench.shared("entire" if hold_back else "entire-whole", build)


def checkout(bench, folder):
    """Enters `folder`, without models, and returns a checkout that lacks the branch with the answers."""
    repo = Repo.create(bench.enter(folder, models=False) / "repo")
    source = data.clone_of(bench.data, data.ENTIRE).root
    repo.git("fetch", "-q", "--no-tags", *bench.size([], ["--depth=20"]), source, HEAD)
    repo.git("reset", "-q", "--hard", HEAD)
    return repo


def linked(bench):
    """Enters a checkout with the transcripts imported and linked. Returns it, and the seconds that took."""
    transcripts = conversations(bench) / "transcripts"

    def build(folder):
        root = checkout(bench, folder).root
        steps = [["sessions", "import", transcripts], ["index", "--no-vectors"]]
        (folder / "seconds").write_text(str(sum(cost(root, LOCATOR, *step).seconds for step in steps)))

    folder = bench.enter(bench.shared("linked", build), models=False)
    return Repo(folder / "repo"), float((folder / "seconds").read_text())
