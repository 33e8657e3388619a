"""Whole commands of locator and semble on one source tree, taking turns so that both meet the same load."""

import os
from collections import defaultdict
from statistics import median

from tests.bench import data
from tests.bench.bench import cost, heading, row
from tests.support.cli import LOCATOR
from tests.support.repo import Repo

COMMIT = "ea91b33ca57ff0581b38e735cc108f831bccbdaa"
QUERIES = [
    "wake a sleeping task",
    "accept an incoming connection",
    "how a timer is cancelled",
    "copy from a reader to a writer",
    "steal work from another thread",
]


def choose_semble_model(bench):
    """The stand-in, if there is one. Returns semble's command."""
    if (stand_in := bench.data / "semble-model").is_dir():
        os.environ["SEMBLE_MODEL_NAME"] = str(stand_in)
    return bench.data / "semble/bin/semble"


def race(bench):
    clone, runs, rounds = data.clone_of(bench.data, data.TOKIO), defaultdict(list), bench.size(3, 1)
    for number in range(rounds):
        repo = Repo.create(bench.enter(bench.scratch / str(number)) / "tree")
        data.write_tree(clone, COMMIT, bench.size("tokio/src", "tokio/src/time"), repo.root)
        repo.commit("Add the sources")
        commands = {
            "semble": [choose_semble_model(bench), "search"],
            "hybrid": [LOCATOR, "locate"],
            "keyword": [LOCATOR, "locate", "--mode", "keyword"],
        }
        for name in ("semble", "hybrid"):
            runs["first", name].append(cost(repo.root, *commands[name], QUERIES[0]))
    embedding = cost(repo.root, LOCATOR, "index")
    for query in QUERIES[: bench.size(None, 1)] * rounds:
        for name, command in commands.items():
            runs["warm", name].append(cost(repo.root, *command, query))

    took = {key: median(one.seconds for one in costs) for key, costs in runs.items()}
    heading("Median", "locator", "semble", "Share")
    for label, state, mode in [
        ("first answer, unindexed", "first", "hybrid"),
        ("warm query", "warm", "hybrid"),
        ("warm keyword query", "warm", "keyword"),
    ]:
        ours, theirs = took[state, mode], took[state, "semble"]
        row(label, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}")
    ours, theirs = took["first", "hybrid"] + embedding.seconds, took["first", "semble"]
    row("until all vectors are ready", f"{ours:.0f} s", f"{theirs:.2f} s", f"{ours / theirs:.1f}")
    peaks = (max(one.megabytes for one in runs["warm", name]) for name in ("hybrid", "semble"))
    row("peak memory of a warm query", *(f"{peak:.0f} MB" for peak in peaks), "")
