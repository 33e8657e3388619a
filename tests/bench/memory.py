"""Memory at scale, and anchors on real code.

python -m tests.bench.memory scale [COUNT]
python -m tests.bench.memory anchors FOLDER_OF_PYTHON_CODE
"""

import argparse
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[2])

from locator import Project  # noqa: E402
from locator.memory import anchors, ledger  # noqa: E402
from locator.memory.checkout import Checkout  # noqa: E402
from locator.memory.entries import Version, new_id  # noqa: E402
from locator.memory.tokens import count_tokens  # noqa: E402
from tests.support.cli import LOCATOR  # noqa: E402
from tests.support.environment import SCRIPTS, bare_environment  # noqa: E402
from tests.support.repo import Repo  # noqa: E402

KINDS = ("fact", "decision", "lesson", "procedure", "task", "note", "command")
FILES, ANCHORED, RUNS, SAMPLE = 100, 300, 7, 300


def timed(name, command, folder):
    walls, cpus = [], []
    for _ in range(RUNS):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        walls.append(time.perf_counter() - start)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpus.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    print(
        f"{name:34} {statistics.median(walls) * 1000:6.0f} ms  ({statistics.median(cpus) * 1000:.0f} ms CPU)"
    )


def scale(repo, count="10000"):
    chance = random.Random(0)
    prose = Path(argparse.__file__).read_text()
    vocabulary = re.findall(r"\b[a-z]{2,}\b", prose)
    body = "def step_{0}_{1}(order):\n    return settle_{0}_{1}(order, limit={1})\n\n\n"
    code = {f"part{n}.py": "".join(body.format(n, m) for m in range(20)) for n in range(FILES)}
    repo.commit("Start", code | {"plain.py": "LIMIT = 1\n"})
    project = Project(repo.root)
    checkout, versions = Checkout(project.workspace), []
    for number in range(int(count)):
        id, text = new_id(), " ".join(chance.choices(vocabulary, k=18)).capitalize()
        place = f"part{number % FILES}.py:{1 + 4 * (number // FILES)}"
        tied = (anchors.capture(checkout, place, project.definitions),) if number < ANCHORED else ()
        when = time.time() - chance.uniform(0, 86_400 * (1 if tied else 60))
        where = {"branch": "main", "commit": checkout.head, "anchors": tied}
        versions.append(Version(id, id, KINDS[number % len(KINDS)], text, time=when, **where))
    with project._records.writing() as db:
        ledger.put(db, versions)
    project.remember("goal", "Ship the first release")

    print(f"{len(versions):,} memories, {ANCHORED} of them anchored. Medians of {RUNS} whole processes:")
    probe = (
        "from locator.memory.probes import may_have_anchors as f; assert not f(*__import__('sys').argv[1:])"
    )
    store = [str(project._records.file), str(repo.root), "plain.py"]
    timed("python alone", [sys.executable, "-c", ""], repo.root)
    timed("a file has no anchors", [sys.executable, "-c", probe, *store], repo.root)
    for arguments in (
        ["--version"],
        ["context"],
        ["context", "default value of an option"],
        ["recall", "default value of an option"],
        ["remember", "note", "The parser is generated"],
        ["memory", "list"],
    ):
        timed(" ".join(arguments)[:34], [LOCATOR, *arguments], repo.root)
    start = time.process_time()
    project.tidy()
    print(f"tidy: {time.process_time() - start:.1f} s CPU")
    packed, everything = project.context().tokens, sum(count_tokens(one.text) for one in versions)
    print(f"context: {packed:,} tokens, against {everything:,} for everything ({packed / everything:.2%})")


def on_real_code(repo, folder):
    """No anchor should go stale when a formatter and a move rewrite every file; all should when edited."""
    shutil.copytree(folder, repo.root / "old", ignore=shutil.ignore_patterns(".git", "*.toml"))
    repo.commit("Start")
    project, chance = Project(repo.root), random.Random(0)
    checkout = Checkout(project.workspace)
    sources = filter(None, (checkout.source(p) for p in repo.git("ls-files", "*.py").split("\n")))
    symbols = [
        (source, one) for source in sources for one in source.symbols if one.kind in ("function", "method")
    ]
    tied = []
    for source, one in chance.sample(symbols, min(SAMPLE, len(symbols))):
        tied.append(anchors.anchor_at(source, "symbol", one.start_line, one.end_line))
        returns = [
            n
            for n in range(one.name_line, one.end_line + 1)
            if source.lines[n - 1].lstrip().startswith("return ")
        ]
        tied += [anchors.anchor_at(source, "lines", n, n) for n in returns[:1]]

    def report(name, chosen):
        now, start = Checkout(project.workspace), time.process_time()
        stale = Counter(
            one.form for one in chosen if anchors.state_of(now, Version("", "", "", ""), one).stale
        )
        counts = ", ".join(
            f"{stale[form]} of {n} on {form}" for form, n in Counter(a.form for a in chosen).items()
        )
        each = (time.process_time() - start) / len(chosen) * 1000
        print(f"{name:28} stale: {counts}  ({each:.1f} ms CPU each)")

    report("untouched", tied)
    style = [
        "--config",
        "line-length=60",
        "--config",
        "format.quote-style='single'",
        "--config",
        "format.indent-style='tab'",
    ]
    subprocess.run(
        [SCRIPTS / "ruff", "format", "-q", "--no-cache", "--isolated", *style, "old"], cwd=repo.root
    )
    report("reformatted", tied)
    repo.git("mv", "old", "new")
    report("reformatted and moved", tied)
    repo.git("reset", "-q", "--hard")
    for file in repo.root.rglob("*.py"):
        file.write_bytes(re.sub(rb"(?m)^(\s*return )", rb"\1not ", file.read_bytes()))
    report("each return negated", [one for one in tied if re.search(r"(?m)^\s*return ", one.text)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bare = bare_environment(Path(scratch, "home"))
        os.environ.clear()
        os.environ.update(bare)
        {"scale": scale, "anchors": on_real_code}[sys.argv[1]](
            Repo.create(Path(scratch, "shop")), *sys.argv[2:]
        )
