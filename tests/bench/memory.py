"""Memory at scale, and anchors on real code."""

import argparse
import random
import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from locator import Project
from locator.harness import count_tokens
from locator.memory.anchors import tracking
from locator.memory.anchors.checkout import Checkout
from locator.memory.entries import Version, new_id
from locator.memory.storing import ledger
from tests.bench.bench import cost, heading, ms, row
from tests.bench.locate import source_tree
from tests.support.cli import LOCATOR
from tests.support.environment import SCRIPTS
from tests.support.repo import Repo

KINDS = ("fact", "decision", "lesson", "procedure", "task", "note", "command")
FILES, ANCHORED, RUNS, SAMPLE = 100, 300, 7, 300
OTHER_STYLE = ("line-length=60", "format.quote-style='single'", "format.indent-style='tab'")


def scale(bench):
    repo = Repo.create(bench.enter(bench.scratch, models=False) / "shop")
    chance = random.Random(0)
    prose = Path(argparse.__file__).read_text()
    vocabulary = re.findall(r"\b[a-z]{2,}\b", prose)
    body = "def step_{0}_{1}(order):\n    return settle_{0}_{1}(order, limit={1})\n\n\n"
    code = {f"part{n}.py": "".join(body.format(n, m) for m in range(20)) for n in range(FILES)}
    repo.commit("Start", code | {"plain.py": "LIMIT = 1\n"})
    project = Project(repo.root)
    checkout, versions = Checkout(project.workspace), []
    for number in range(bench.size(10_000, 20)):
        id, text = new_id(), " ".join(chance.choices(vocabulary, k=18)).capitalize()
        place = f"part{number % FILES}.py:{1 + 4 * (number // FILES)}"
        tied = (tracking.capture(checkout, place, project.definitions),) if number < ANCHORED else ()
        when = time.time() - chance.uniform(0, 86_400 * (1 if tied else 60))
        where = {"branch": "main", "commit": checkout.head, "anchors": tied}
        versions.append(Version(id, id, KINDS[number % len(KINDS)], text, time=when, **where))
    with project._services.stores.records.writing() as db:
        ledger.put(db, versions)
    project.remember("goal", "Ship the first release")

    heading(f"At {len(versions):,} generated memories", "Measured")
    runs = [cost(repo.root, LOCATOR, "context").seconds for _ in range(RUNS)]
    row("`locator context`, the whole command", ms(median(runs)))
    everything = sum(count_tokens(one.text) for one in versions)
    row("its tokens, against loading everything", f"{project.context().tokens:,} against {everything:,}")


def on_real_code(bench):
    """No anchor should go stale when a formatter and a move rewrite every file; all should when edited."""
    repo = Repo.create(bench.scratch / "shop")
    shutil.copytree(source_tree(bench, "click"), repo.root / "old", ignore=shutil.ignore_patterns(".*"))
    repo.commit("Start")
    project, chance = Project(repo.root), random.Random(0)
    checkout = Checkout(project.workspace)
    sources = filter(None, (checkout.source(p) for p in repo.git("ls-files", "*.py").split("\n")))
    symbols = [
        (source, one) for source in sources for one in source.symbols if one.kind in ("function", "method")
    ]
    tied = []
    for source, one in chance.sample(symbols, min(bench.size(SAMPLE, 10), len(symbols))):
        tied.append(tracking.anchor_at(source, "symbol", one.start_line, one.end_line))
        returns = [
            n
            for n in range(one.name_line, one.end_line + 1)
            if source.lines[n - 1].lstrip().startswith("return ")
        ]
        tied += [tracking.anchor_at(source, "lines", n, n) for n in returns[:1]]

    def report(label, chosen):
        now, version = Checkout(project.workspace), Version("", "", "", "")
        row(label, f"{sum(tracking.state_of(now, version, one).stale for one in chosen)} of {len(chosen)}")

    style = [f"--config={setting}" for setting in OTHER_STYLE]
    formatter = [SCRIPTS / "ruff", "format", "-q", "--no-cache", "--isolated", *style, "old"]
    subprocess.run(formatter, cwd=repo.root, check=True)
    repo.git("mv", "old", "new")
    heading("On pallets/click", "Stale anchors")
    report("every file reformatted, and the folder moved", tied)
    repo.git("reset", "-q", "--hard")
    for file in repo.root.rglob("*.py"):
        file.write_bytes(re.sub(rb"(?m)^(\s*return )", rb"\1not ", file.read_bytes()))
    holding = [one for one in tied if re.search(r"(?m)^\s*return ", one.text)]
    report("each `return` negated, of the anchors that hold one", holding)
