"""Fits the code ranker's weights. The benchmark `fit` scores each repository with weights fitted without it.

`python -m tests.bench.fit_ranker DATA` replaces the tables in locator/code/ranking/weights.py. DATA is the
benchmarks' folder of outside data.
"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import torch

from locator.code import evaluate
from locator.code.ranking import rank, weights
from locator.code.ranking.filters import Filters
from locator.code.ranking.query import Query
from locator.code.ranking.signals import Evidence, measure
from locator.search.golden import Golden
from locator.store.progress import no_progress
from tests.bench import data
from tests.bench.bench import Bench, heading, row
from tests.bench.locate import indexed_trees, targets_of
from tests.bench.weight_tables import write

# Each weight keeps the sign that its meaning asks for, so that no quirk of the queries is learnt.
RISES = """meaning words coverage phrase symbol_words type_name definition definition_size mentioned defines
    function chunk_size file_meaning file_best_meaning file_top_meanings file_words file_coverage file_symbols
    file_best_words file_matches file_name file_name_whole file_name_words file_name_exact folder file_size
    file_symbol_count"""
FALLS = "test header"
SIGNS = dict.fromkeys(RISES.split(), 1) | dict.fromkeys(FALLS.split(), -1)
# Not fitted. No query has such a target, so a fit would put these files out of reach altogether.
FIXED = {"prose": -2.0, "data": -2.5, "legacy": -1.0, "vendored": -2.5, "example": -2.5, "history": 9.0}
FIXED |= {"quoted": 16.0, "near_name": 5.0}
# Nearly every target is a function, which says more about the queries than about what people seek.
MOST = {"function": 1.5}
SHARES = {"queries": 0.4}
MODES = ("hybrid", "keyword")
STEPS, FLOOR, NEVER = 100, 0.01, -1e4
SHRINK, SMOOTH = 0.0004, 0.001
SIMILARITY_SCALE = 10
SAME_FILE = [(low, high) for low in (-0.25, -0.5, -1) for high in (-2, -3, -4)]


@dataclass
class Case:
    group: str
    repo: str
    golden: Golden
    targets: list
    candidates: list
    evidence: Evidence


def as_hit(one):
    return SimpleNamespace(
        path=one.file.path, start_line=one.start_line, end_line=one.end_line, symbol=one.symbol
    )


def _measured(query, candidates):
    """Signals read the files' lines, so they are taken while the index is open."""
    return [], (candidates, measure(query, candidates))


def collect(bench, mode):
    cases = []
    for project, groups in indexed_trees(bench):
        files, search = set(project.files()), project._services.locate.with_candidates
        for group, golden in ((group, golden) for group, rows in groups.items() for golden in rows):
            query = Query.parse(golden.query)
            _, measured = search(
                query, Filters((), (), ()), mode, 10, [], no_progress, partial(_measured, query)
            )
            targets = targets_of(golden, files, project.root)
            cases.append(Case(group, str(project.root), golden, targets, *measured))
    return cases


def tensors(cases, names):
    """Cases padded to one width, and for each target that was found: its case, its file and its chunks."""
    width = max(len(case.candidates) for case in cases)
    signals = np.zeros((len(cases), width, len(names)), np.float32)
    fixed = np.full((len(cases), width), NEVER, np.float32)
    file_of = np.full((len(cases), width), width - 1)
    wanted = []
    for n, case in enumerate(cases):
        files = {}
        for m, (one, measured) in enumerate(zip(case.candidates, case.evidence.signals, strict=True)):
            signals[n, m] = [measured.get(name, 0) for name in names]
            fixed[n, m] = sum(weight * measured.get(name, 0) for name, weight in FIXED.items())
            file_of[n, m] = files.setdefault(one.file, len(files))
        for target in case.targets:
            met = np.zeros(width, bool)
            met[: len(case.candidates)] = [target.is_met_by(as_hit(one)) for one in case.candidates]
            if met.any():
                share = SHARES.get(case.group, 1) / len(case.targets)
                wanted.append((n, file_of[n, met.argmax()], met, share))
    columns = (torch.tensor(np.array(column)) for column in zip(*wanted, strict=True))
    return torch.tensor(signals), torch.tensor(fixed), torch.tensor(file_of), *columns


def fit(cases, mode):
    """A softmax over files, each scored by its best chunk, then one over the chunks of the right file."""
    names = [name for name in SIGNS if name not in FIXED and (mode == "hybrid" or "meaning" not in name)]
    signals, fixed, file_of, owners, files, met, shares = tensors(cases, names)
    slides = torch.tensor([weights.slide(case.evidence.coverage) for case in cases])[:, None]
    scale = torch.tensor([SIGNS[name] * (SIMILARITY_SCALE if "meaning" in name else 1.0) for name in names])
    most = torch.tensor([MOST.get(name, 100.0) for name in names])
    elsewhere = file_of[owners] != files[:, None]
    sizes = torch.full((2, len(names)), 0.3, requires_grad=True)
    # The order within a file does not depend on the weights' scale, so that softmax gets its own.
    sharpness = torch.zeros(2, requires_grad=True)
    optimiser = torch.optim.Adam([sizes, sharpness], lr=0.1, betas=(0.8, 0.99))
    for _ in range(STEPS):
        scores = torch.einsum("cmn,cn->cm", signals, torch.lerp(*(sizes * scale), slides)) + fixed
        by_file = torch.full_like(scores, NEVER).scatter_reduce(1, file_of, scores, "amax").log_softmax(1)
        within = (scores * torch.lerp(*sharpness, slides).exp())[owners].masked_fill(elsewhere, NEVER)
        likely = by_file[owners, files] + within.log_softmax(1).masked_fill(~met, NEVER).logsumexp(1)
        # The floor keeps a hopeless query from dragging the weights.
        loss = -(shares * torch.log(likely.exp() + FLOOR)).sum() / shares.sum()
        loss = loss + SHRINK * sizes.square().sum() + SMOOTH * (sizes[0] - sizes[1]).square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        sizes.data.clamp_(torch.zeros_like(most), most)
    pairs = (sizes * scale).T.tolist()
    table = {name: tuple(round(w, 2) + 0.0 for w in pair) for name, pair in zip(names, pairs, strict=True)}
    return table | {name: (weight, weight) for name, weight in FIXED.items()}


def ndcg(case, table):
    hits = [
        as_hit(hit.candidate) for hit in rank.order(case.candidates, case.evidence, table, evaluate.DEPTH)
    ]
    return evaluate.score(case.golden, case.targets, hits).ndcg


def best_same_file(cases, table):
    tables = [table | {"same_file": pair} for pair in SAME_FILE]
    return max(tables, key=lambda table: fmean(ndcg(case, table) for case in cases))


def leave_out(bench):
    scores = defaultdict(lambda: defaultdict(list))
    for mode in MODES:
        cases = collect(bench, mode)
        for repo in dict.fromkeys(case.repo for case in cases):
            table = fit([case for case in cases if case.repo != repo], mode)
            table["same_file"] = getattr(weights, mode.upper())["same_file"]
            for case in (case for case in cases if case.repo == repo):
                scores[case.group][mode].append(ndcg(case, table))
    heading("NDCG@10, repository left out", "locator", "`--mode keyword`")
    for group, modes in scores.items():
        row(f"`{group}`", *(f"{fmean(modes[mode]):.3f}" for mode in MODES))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data.resolve()
    for piece in ("trees", "labels"):
        if data.missing(folder, piece):
            parser.error(f"In {folder}, {data.how(piece, folder)}")
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(folder, Path(work).resolve(), small=False)
        for mode in MODES:
            cases = collect(bench, mode)
            write(mode.upper(), best_same_file(cases, fit(cases, mode)))


if __name__ == "__main__":
    main()
