"""Fits the code ranker's weights, and scores them leaving one repository out at a time.

usage: python -m tests.bench.fit_ranker CORPUS LABELS... [--write] [--leave-out]

CORPUS/<name>/ holds each repository. A LABELS folder holds repos.tsv and one <name>.tsv of golden queries
for each. Run it with a scratch home. --write replaces the tables in locator/code/weights.py.
"""

import argparse
import csv
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import torch

from locator import Project
from locator.code import evaluate, rank, weights
from locator.code.query import Filters, Query
from locator.code.signals import Evidence, measure
from locator.search.golden import Golden, read_golden
from locator.store.progress import no_progress

# Each weight keeps the sign that its meaning asks for, so that no quirk of the queries is learnt.
RISES = """meaning words coverage phrase symbol_words type_name definition definition_size mentioned defines
    function chunk_size file_meaning file_best_meaning file_top_meanings file_words file_coverage file_symbols
    file_best_words file_matches file_name file_name_whole file_name_words file_name_exact folder file_size
    file_symbol_count"""
FALLS = "test header"
SIGNS = dict.fromkeys(RISES.split(), 1) | dict.fromkeys(FALLS.split(), -1)
# Set by hand. No query has such a target, so a fit would put these files out of reach altogether.
FIXED = {"prose": -2.0, "data": -2.5, "legacy": -1.0, "vendored": -2.5, "example": -2.5, "history": 9.0}
# Nearly every target is a function, which says more about the queries than about what people seek.
MOST = {"function": 1.5}
SHARES = {"queries": 0.4}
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


def collect(corpus, folders, mode):
    cases = []
    for folder in folders:
        for row in csv.DictReader((folder / "repos.tsv").read_text().splitlines(), delimiter="\t"):
            project = Project(corpus / row["name"] / row["root"])
            project.index(vectors=mode == "hybrid")
            files = set(project.files())
            for golden in read_golden(folder / f"{row['name']}.tsv"):
                query = Query.parse(golden.query)
                found = project._with_candidates(query, Filters((), (), ()), mode, 10, [], no_progress, list)
                targets = [
                    evaluate.read_target(text, files, project.root.as_posix()) for text in golden.targets
                ]
                targets = [target or evaluate.Target("") for target in targets]
                cases.append(Case(folder.name, row["name"], golden, targets, found, measure(query, found)))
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
        for m, (one, row) in enumerate(zip(case.candidates, case.evidence.signals, strict=True)):
            signals[n, m] = [row.get(name, 0) for name in names]
            fixed[n, m] = sum(weight * row.get(name, 0) for name, weight in FIXED.items())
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


def by_group(cases, scores):
    groups = dict.fromkeys(case.group for case in cases)
    return {g: round(fmean(s for c, s in zip(cases, scores, strict=True) if c.group == g), 3) for g in groups}


def write(name, table):
    file = Path(weights.__file__)
    rows = "".join(f'    "{signal}": {pair},\n' for signal, pair in table.items())
    file.write_text(re.sub(rf"(?s)({name}: Table = {{\n).*?}}", rf"\g<1>{rows}}}", file.read_text()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--leave-out", action="store_true")
    args = parser.parse_args()
    for mode in ("hybrid", "keyword"):
        cases = collect(args.corpus, args.labels, mode)
        table = fit(cases, mode)
        tried = {pair: [ndcg(case, table | {"same_file": pair}) for case in cases] for pair in SAME_FILE}
        same_file = {"same_file": max(tried, key=lambda pair: fmean(tried[pair]))}
        print(mode, "fitted on all:", by_group(cases, tried[same_file["same_file"]]), flush=True)
        if args.write:
            write(mode.upper(), table | same_file)
        if args.leave_out:
            repos = {case.repo for case in cases}
            tables = {repo: fit([case for case in cases if case.repo != repo], mode) for repo in repos}
            scores = [ndcg(case, tables[case.repo] | same_file) for case in cases]
            print(mode, "one repository left out:", by_group(cases, scores), flush=True)


if __name__ == "__main__":
    main()
