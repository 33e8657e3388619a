"""What `why` says of code that no agent wrote, beside `git blame` and `git log -L`, for a reader to judge."""

import random
import re
import resource
from statistics import median

from locator import Project
from locator.render.why import render_why
from tests.bench import data
from tests.bench.bench import cost, heading, row
from tests.support.cli import LOCATOR
from tests.support.repo import Repo

# The commit, and the files that lines are drawn from.
SAMPLES = {
    "pallets/flask": ("2ac89889", "src/*.py"),
    "tokio-rs/axum": ("3d78036d", "axum/src/*.rs"),
}
SEED = 15
_COMMITS_LOGGED = 4


def draw(repo, pattern, count):
    """Any line that holds a word, each as likely as another. Tests are left out."""
    paths = [path for path in repo.git("ls-files", pattern).split("\n") if "test" not in path]
    lines = [
        (path, number, text)
        for path in paths
        for number, text in enumerate((repo.root / path).read_text().split("\n"), 1)
        if re.search(r"\w\w", text)
    ]
    return random.Random(SEED).sample(lines, count)


def checked_out(bench, name, commit):
    root = bench.scratch / name.replace("/", "+")
    data.clone_of(bench.data, name).git("clone", "-q", "--shared", "--no-checkout", ".", str(root))
    repo = Repo(root)
    repo.git("checkout", "-q", commit)
    repo.git("remote", "set-url", "origin", f"https://github.com/{name}")
    return repo


def compare(bench):
    for name, (commit, pattern) in SAMPLES.items():
        repo = checked_out(bench, name, commit)
        project = Project(repo.root)
        for at, (path, number, text) in enumerate(draw(repo, pattern, bench.size(30, 2)), 1):
            blamed = repo.git("blame", "--porcelain", f"-L{number},{number}", "--", path).split()[0]
            log = repo.git("log", "--no-patch", "--format=%h %s", f"-L{number},{number}:{path}").split("\n")
            more = f" | and {len(log) - _COMMITS_LOGGED} more" * (len(log) > _COMMITS_LOGGED)
            print(f"\n{name} {at}. {path}:{number}: {text.strip()}")
            print("blame: ", repo.git("log", "-1", "--format=%h %s", blamed))
            print("log -L:", " | ".join(log[:_COMMITS_LOGGED]) + more)
            print(render_why(project.why(f"{path}:{number}")), flush=True)


def whole_file(bench):
    repo = checked_out(bench, "curl/curl", "5c61e16869")

    def cpu_seconds(*command):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        cost(repo.root, *command, "lib/url.c")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    runs = [(cpu_seconds(LOCATOR, "why"), cpu_seconds("git", "blame")) for _ in range(bench.size(3, 1))]
    ours, theirs = map(median, zip(*runs, strict=True))
    heading("", "Measured")
    row("`why` on curl's `lib/url.c`, in CPU time", f"{ours:.1f} s, {ours / theirs:.1f} times `git blame`")
