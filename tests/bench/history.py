"""Times `why` against `git blame`, and the ingestion of a long history.

usage: python -m tests.bench.history [--commits N] [--repo DIR [--transcripts DIR]]

Without --repo it builds a history of N commits (50,000 by default) with `git fast-import`.
With it, the repository is cloned first, so nothing is written there.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.cli import LOCATOR
from tests.support.environment import bare_environment
from tests.support.repo import Repo

FILES, LINES, SAMPLES = 2000, 40, 20
WORDS = [
    f"{a}{b}{c}"
    for a in ("re", "un", "de", "pre", "co")
    for b in "bcdfgklmnprstv"
    for c in ("ack", "ine", "ort", "ump")
]
INGEST = "from locator import Project; Project()._update_history(lambda *_: None)"
REASONS = """
import sys, time
from locator import Project
from locator.search.words import query_terms
project, terms = Project(), query_terms(sys.argv[1])
import locator.code.results
start = time.perf_counter()
found = project._code_reasons(terms)
print(f"{(time.perf_counter() - start) * 1000:.0f} ms, {len(found)} spans")
"""


def build(root, commits):
    repo, chance = Repo.create(root), random.Random(0)
    paths = [f"part{n % 50}/module{n}.py" for n in range(FILES)]
    files = [[f"setting_{n}_{line} = {line}\n" for line in range(LINES)] for n in range(FILES)]
    importer = subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE, text=True)
    for number in range(commits):
        subject, body = (" ".join(chance.choices(WORDS, k=size)) for size in (6, 30))
        stream = [
            f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1_400_000_000 + 3600 * number} +0000\n"
        ]
        stream.append(f"data <<END\n{subject}\n\n{body}\nEND\n")
        for n in chance.sample(range(FILES), 3) if number else range(FILES):
            files[n][chance.randrange(LINES)] = f"{chance.choice(WORDS)}_value = {number}\n"
            if number % 100 == 99:
                stream.append(f"D {paths[n]}\n")
                paths[n] = f"part{n % 50}/module{n}_{number}.py"
            stream.append(f"M 644 inline {paths[n]}\ndata <<END\n{''.join(files[n])}END\n")
        importer.stdin.write("".join(stream))
    importer.stdin.close()
    assert importer.wait() == 0
    repo.git("reset", "-q", "--hard")


def timed(root, *command):
    """Seconds, CPU seconds with children, and the largest process's peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def sample_lines(repo):
    chance, found = random.Random(1), []
    paths = [path for path in repo.git("ls-files").split("\n") if path.endswith((".py", ".go", ".rs", ".ts"))]
    for path in chance.choices(paths, k=SAMPLES):
        if count := (repo.root / path).read_bytes().count(b"\n"):
            found.append((path, chance.randint(1, count)))
    return found


def measure(repo, transcripts):
    root, lines = repo.root, sample_lines(repo)
    print(f"{int(repo.git('rev-list', '--count', 'HEAD')):,} commits")
    print(f"first why      {timed(root, LOCATOR, 'why', '{}:{}'.format(*lines[0]))[0]:.2f} s")
    print(
        "ingestion      {:.1f} s ({:.1f} s CPU), {:.0f} MB".format(*timed(root, sys.executable, "-c", INGEST))
    )
    if transcripts:
        timed(root, LOCATOR, "sessions", "import", str(transcripts.resolve()))
        print(
            "linking        {:.1f} s ({:.1f} s CPU), {:.0f} MB".format(
                *timed(root, sys.executable, "-c", INGEST)
            )
        )
    whys = [timed(root, LOCATOR, "why", f"{path}:{line}") for path, line in lines]
    blames = [timed(root, "git", "blame", f"-L{line},{line}", "--", path) for path, line in lines]
    for column, clock in enumerate(("wall", "CPU")):
        extra = [why[column] - blame[column] for why, blame in zip(whys, blames, strict=True)]
        why, blame = (statistics.median(run[column] for run in runs) for runs in (whys, blames))
        print(
            f"warm why, {clock:4} median {why:.3f} s; git blame {blame:.3f} s; "
            f"more by {statistics.median(extra):.3f} s, at worst {max(extra):.3f} s"
        )
    for query in ("words that no commit has in it", repo.git("log", "-1", "--no-merges", "--format=%s")):
        run = subprocess.run([sys.executable, "-c", REASONS, query], cwd=root, capture_output=True, text=True)
        print(f"history signal {run.stdout.strip() or run.stderr} for {query!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--commits", type=int, default=50_000)
    parser.add_argument("--repo", type=Path)
    parser.add_argument("--transcripts", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "repo")
        os.environ.clear()
        os.environ.update(bare_environment(Path(scratch, "home")))
        if args.repo:
            subprocess.run(["git", "clone", "-q", args.repo, root], check=True)
        else:
            build(root, args.commits)
        measure(Repo(root), args.transcripts)


if __name__ == "__main__":
    main()
