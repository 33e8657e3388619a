"""How right `refs` is, against compilers' answers, and what references cost.

A row of reference_labels/NAME.tsv is: a definition, its name, the lines that refer to it, and the lines that
count neither way. docs/benchmarks.md says how they were made.
"""

import gc
import random
import re
import shutil
import time
from pathlib import Path
from statistics import fmean, median
from unittest import mock

from locator import Project
from locator.code import parse
from locator.code.chunking import outline
from locator.code.indexing import writer
from locator.code.indexing.pool import PATIENCE_SECONDS
from locator.search.golden import read_golden
from tests.bench import data
from tests.bench.bench import heading, ms, p95, row
from tests.bench.locate import source_tree

LABELS = Path(__file__).with_name("reference_labels")


def score(bench):
    heading(
        "`refs`", "Precision", "Recall", "F1", "Of the true uses, called certain", "F1 of whole-word grep"
    )
    everything = []
    for file in sorted(LABELS.glob("*.tsv"))[: bench.size(None, 1)]:
        project, root = Project(source_tree(bench, file.stem)), data.TREES[file.stem]["root"]
        scores = [
            score_one(project, line.replace(f"{root}/", "") if root != "." else line)
            for line in file.read_text().splitlines()
        ]
        row(file.stem, *(f"{fmean(column):.3f}" for column in zip(*scores, strict=True)))
        everything += scores
    row("all", *(f"{fmean(column):.3f}" for column in zip(*everything, strict=True)))
    print()
    heading(
        "References", "CPU time added to a first index", "Size added", "Warm `refs`", "Warm keyword `locate`"
    )
    for name in bench.size(["click", "gin", "zod"], ["click"]):
        root = shutil.copytree(
            source_tree(bench, name), bench.scratch / name, ignore=shutil.ignore_patterns(".locator")
        )
        queries = [golden.query for golden in read_golden(bench.data / "labels" / f"{name}.tsv")]
        row(name, *index_cost(root), *against_locate(root, queries, bench.size(50, 2)))


def score_one(project, labels):
    definition, name, true, *neither = labels.split("\t")
    true = set(true.split(","))
    certain = {f"{use.path}:{use.line}": use.certain for use in project.refs(definition).results}
    undecided = set(",".join(neither).split(","))
    found, grepped = certain.keys() - undecided, grep(project, name, definition) - undecided
    right = found & true
    f1 = 2 * len(right) / (len(found) + len(true))
    return (
        len(right) / (len(found) or 1),
        len(right) / len(true),
        f1,
        sum(map(certain.get, right)) / len(true),
        2 * len(grepped & true) / (len(grepped) + len(true)),
    )


def grep(project, name, definition):
    """Every other line that has the name as a word, in files of the definition's kind."""
    kind = Path(definition.partition(":")[0]).suffix
    hits = project.locate(rf"\b{re.escape(name)}\b", mode="regex", paths=[f"*{kind}"], k=1000).results
    return {f"{hit.path}:{hit.line}" for hit in hits} - {definition}


def cpu(action, *args, **options):
    start = time.process_time()
    action(*args, **options)
    return time.process_time() - start


def index_cost(root):
    """Each file is parsed with and without references in turn, so that load touches both alike."""
    spent = {True: 0.0, False: 0.0}

    def outline_twice(path, text, **options):
        answers = {}
        for wanted in (True, False) if len(text) % 2 else (False, True):
            start = time.process_time()
            answers[wanted] = outline(path, text, **options | {"with_references": wanted})
            spent[wanted] += time.process_time() - start
        return answers[True]

    def parse_here(jobs):
        yield from (parse.parse(job, PATIENCE_SECONDS) for job in jobs)

    project = Project(root)
    # Loading the grammars' library belongs to neither side.
    shared = cpu(outline, "a.json", "{}")
    gc.set_threshold(parse.GC_THRESHOLD)
    with (
        mock.patch.object(writer, "parse_all", parse_here),
        mock.patch.object(parse, "outline", outline_twice),
    ):
        whole = shared + cpu(project.files)
    query = """SELECT (SELECT total(length(refs)) FROM texts), page_count * page_size
        FROM pragma_page_count, pragma_page_size"""
    added, size = project._services.code.index.read(lambda db: db.execute(query).fetchone())
    return f"{(spent[True] - spent[False]) / (whole - spent[True]):.0%}", f"{added / (size - added):.1%}"


def against_locate(root, queries, count):
    """Warm, in one process, on symbols drawn at random: the median and the 95th percentile of each."""
    project = Project(root)
    query = """SELECT path || ':' || name_line FROM symbols JOIN files ON files.id = chunk >> 16
        WHERE kind IN ('function', 'method', 'class') ORDER BY 1"""
    places = [
        place for (place,) in project._services.code.index.read(lambda db: db.execute(query).fetchall())
    ]
    places = random.Random(0).sample(places, min(count, len(places)))
    project.refs(places[0]), project.locate(queries[0], mode="keyword")
    refs = [cpu(project.refs, place) for place in places]
    locate = [cpu(project.locate, query, mode="keyword") for query in queries]
    return [f"median {ms(median(took))}; p95 {ms(p95(took))}" for took in (refs, locate)]
