"""What every benchmark is given, and how it times and reports."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

from tests.support.environment import bare_environment


@dataclass
class Bench:
    data: Path | None
    """The outside data."""
    work: Path
    """For what several benchmarks share."""
    small: bool
    scratch: Path | None = None
    """This benchmark's own folder, and its home at the start."""

    def size(self, full, small):
        return small if self.small else full

    def enter(self, folder, *, models=True):
        """Makes `folder`/home the home, in a bare environment. Without models, search is by keyword."""
        (folder / "home").mkdir(parents=True, exist_ok=True)
        os.environ.clear()
        os.environ.update(bare_environment(folder / "home", models=models))
        return folder

    def shared(self, name, build):
        """A folder that `build(folder)` fills for the first benchmark that asks."""
        folder, done = self.work / name, self.work / f"{name}.done"
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            build(folder)
            done.touch()
        return folder


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    row(*cells)
    print("|" + "---|" * len(cells), flush=True)


def seconds(action, *args, **options):
    start = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - start


def ms(seconds):
    return f"{1000 * seconds:,.0f} ms"


def p95(values):
    return quantiles(values, n=20, method="inclusive")[-1]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """At the peak, with the children. Never less than the caller's own, which Linux counts in."""

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def cost(root, *command):
    """Of a whole command, which must succeed."""
    ended, sizes = threading.Event(), []

    def watch():
        while not ended.wait(1 if len(sizes) < 2 else 0.1):
            sizes.append(_kilobytes(child.pid))

    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": errors}
        child = subprocess.Popen(command, cwd=root, **streams)
        threading.Thread(target=watch, daemon=True).start()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        took = time.perf_counter() - start
        ended.set()
        errors.seek(0)
        assert child.returncode == 0, f"{command} failed: {errors.read()[-2000:]}"
    return Cost(took, max([usage.ru_maxrss, *sizes]) / 1024)


def _kilobytes(pid):
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 1024
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:
        return 0
    return own + sum(map(_kilobytes, children.split()))
