"""Prints the first proposals of `memory tidy` on real conversations, for a reader to judge.

For a checkout whose store may be written to: python -m tests.bench.mined FOLDER
"""

import sys

from locator import Project
from locator.render.memory import render_proposals
from tests.bench import answers
from tests.bench.bench import ms, seconds

FIRST = 20


def show(root):
    project, times = Project(root), []
    while len(project.review().proposals) < FIRST:
        waiting = len(project.review().proposals)
        times.append(seconds(project.tidy))
        if len(project.review().proposals) == waiting:
            break
    print(render_proposals(project.review().proposals[:FIRST]))
    print(f"\nRuns: {', '.join(map(ms, times))}. One with nothing new: {ms(seconds(project.tidy))}.")


def first_proposals(bench):
    show(answers.checkout(bench, vectors=False))


if __name__ == "__main__":
    show(sys.argv[1])
