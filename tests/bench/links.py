"""Whether the first conversation that `why` names for a commit is one that the commit came from."""

import json
import time

from tests.bench import entire
from tests.bench.bench import heading, row
from tests.support.cli import Cli


def score(bench):
    repo, preparing = entire.linked(bench)
    truth = json.loads((entire.conversations(bench) / "truth.json").read_text())
    if bench.small:
        present = repo.git("rev-list", "HEAD").split()
        truth = {sha: sessions for sha, sessions in truth.items() if sha in present}
    start = time.perf_counter()
    answers = Cli(repo.root)("why", "--stdin", "--json", input="\n".join(truth)).stdout.splitlines()
    took = preparing + time.perf_counter() - start

    right = wrong = invented = 0
    for sessions, answer in zip(truth.values(), answers, strict=True):
        for first in json.loads(answer)["commits"][0]["sessions"][:1]:
            right += first["id"] in sessions
            wrong += first["id"] not in sessions
            invented += not sessions
    answerable = sum(map(bool, truth.values()))
    heading(f"On {len(truth)} commits", "Measured")
    row("precision of the first conversation named", f"{right / max(right + wrong, 1):.3f}")
    row("recall", f"{right / max(answerable, 1):.3f}")
    row(f"conversations named for the {len(truth) - answerable} commits that have none", invented)
    row("the whole run", f"{took:.0f} s")
