"""How well `locate` ranks labelled queries, beside semble. The measure is that of `locator eval locate`."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from locator import Project
from locator.code import evaluate
from locator.search.golden import read_golden
from tests.bench import data
from tests.bench.bench import heading, row
from tests.bench.race import choose_semble_model

PEER = Path(__file__).with_name("peer.py")


def indexed_trees(bench):
    """Yields each repository as a project with its vectors, and its queries by the name of their set."""
    sets = [bench.data / "labels", *data.OWN_QUERIES]
    bench.enter(bench.work)
    for name in bench.size(data.TREES, ["requests", "express"]):
        project = Project(source_tree(bench, name))
        project.index()
        files = {folder.name: folder / f"{name}.tsv" for folder in sets}
        yield project, {group: read_golden(file) for group, file in files.items() if file.exists()}


def source_tree(bench, name):
    tree = data.TREES[name]
    clone, root = data.clone_of(bench.data, tree["repository"]), tree["root"]
    top = bench.shared(f"trees/{name}", lambda top: data.write_tree(clone, tree["commit"], root, top / root))
    return top / root


def targets_of(golden, files, root):
    """A target that is not indexed still counts, as one that is never found."""
    found = (evaluate.read_target(text, files, root.as_posix()) for text in golden.targets)
    return [target or evaluate.Target("") for target in found]


def ask_semble(bench, root, queries):
    choose_semble_model(bench)
    command = [bench.data / "semble/bin/python", "-I", PEER, "search", root]
    answers = subprocess.check_output(command, input=json.dumps(queries), text=True)
    return [[SimpleNamespace(**hit, symbol="") for hit in hits] for hits in json.loads(answers)]


def score(bench):
    scores = defaultdict(lambda: defaultdict(list))
    for project, groups in indexed_trees(bench):
        asked = [(group, golden) for group, rows in groups.items() for golden in rows]
        queries, files = [golden.query for _, golden in asked], set(project.files())
        answers = {
            mode: [project.locate(query, k=evaluate.DEPTH, mode=mode).results for query in queries]
            for mode in ("hybrid", "keyword")
        }
        if not data.missing(bench.data, "semble"):
            answers["semble"] = ask_semble(bench, project.root, queries)
        for tool, results in answers.items():
            for (group, golden), hits in zip(asked, results, strict=True):
                targets = targets_of(golden, files, project.root)
                scores[group][tool].append(evaluate.score(golden, targets, hits).ndcg)

    heading("NDCG@10", "Queries", "locator", "`--mode keyword`", "semble")
    for group, tools in scores.items():
        means = (
            f"{fmean(tools[tool]):.3f}" if tools[tool] else "" for tool in ("hybrid", "keyword", "semble")
        )
        row(f"`{group}`", len(tools["hybrid"]), *means)
    for piece in ("labels", "semble"):
        if data.missing(bench.data, piece):
            print(f"\nFor {piece}, in the folder of --data, {data.how(piece)}")
