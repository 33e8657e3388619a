"""What `why` costs beyond `git blame`, and whether a long history holds up the first answer."""

import random
import subprocess
from statistics import median

from tests.bench import entire
from tests.bench.bench import cost, heading, row
from tests.support.cli import LOCATOR
from tests.support.repo import Repo

FILES, LINES = 2000, 40
WORDS = [
    f"{a}{b}{c}"
    for a in ("re", "un", "de", "pre", "co")
    for b in "bcdfgklmnprstv"
    for c in ("ack", "ine", "ort", "ump")
]


def generate_history(root, commits):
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
    return repo


def sample_lines(repo, count):
    chance = random.Random(1)
    paths = repo.git("ls-files", "*.py", "*.go").split("\n")
    lengths = {path: (repo.root / path).read_bytes().count(b"\n") for path in chance.sample(paths, count)}
    return [(path, chance.randint(1, length)) for path, length in lengths.items() if length]


def speed(bench):
    repo, _ = entire.linked(bench)
    extra = [
        cost(repo.root, LOCATOR, "why", f"{path}:{line}").seconds
        - cost(repo.root, "git", "blame", f"-L{line},{line}", "--", path).seconds
        for path, line in sample_lines(repo, bench.size(20, 2))
    ]
    heading("", "Measured")
    row("a warm `why` on a line, over `git blame`", f"{median(extra):.2f} s")

    commits = bench.size(50_000, 50)
    repo = generate_history(bench.enter(bench.scratch, models=False) / "long", commits)
    [(path, line)] = sample_lines(repo, 1)
    first = cost(repo.root, LOCATOR, "why", f"{path}:{line}")
    row(f"the first `why` in {commits:,} generated commits", f"{first.seconds:.2f} s")
