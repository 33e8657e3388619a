"""`python -m tests.faults.full_disk FOLDER SCENARIO...`, in a mount namespace of its own."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from tests.faults.scenarios import LONG, SCENARIOS, SEED
from tests.faults.victim import victims

ROUNDS = 6 if LONG else 1
PAGE = 4096
MOST_PAGES = 512 if LONG else 96


def try_out(name, disk, spare, run):
    """Starts with room that may be enough, and takes less until the work has been refused often enough."""
    scenario = SCENARIOS[name](disk / name, spare)
    expected, chance = scenario.fresh(), random.Random(f"{SEED} {name}")
    refusals, most = 0, MOST_PAGES
    while refusals < ROUNDS:
        scenario.reset()
        pages = chance.randrange(most)
        with (disk / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - pages * PAGE)
        outcome = run(name, scenario.machine)
        (disk / "ballast").unlink()
        print(f"{name} with {pages} pages free: {outcome.get('refusal')!r}", flush=True)
        assert outcome["code"] == 0, outcome
        if outcome["refusal"]:
            refusals += 1
        else:
            assert pages, "The work wrote nothing."
            most = pages
        scenario.check_wreck()
        assert scenario.finish() == expected
    shutil.rmtree(disk / name)


def main(folder, *names):
    (disk := Path(folder, "disk")).mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk], check=True)
    with victims() as run:
        for name in names:
            try_out(name, disk, Path(folder, name), run)


if __name__ == "__main__":
    main(*sys.argv[1:])
