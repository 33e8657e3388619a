"""How soon meaning arrives: the score of `intent` with only the vectors that would be there by then.

Worked out from the order of embedding, each text's tokens and the measured rate.
"""

from itertools import accumulate, takewhile
from statistics import fmean
from unittest.mock import patch

from locator import Project
from locator.code import evaluate
from locator.search import models
from locator.search.embedders import load_embedder
from locator.search.flat import FlatVectors
from locator.search.golden import read_golden
from locator.search.tokenizer import TokenIds
from locator.search.vectors import VectorStore
from locator.store.cores import usable_cores
from tests.bench import data
from tests.bench.bench import heading, row, seconds
from tests.bench.locate import source_tree, targets_of

INTENT = next(folder for folder in data.OWN_QUERIES if folder.name == "intent")
SHARES = [step / 10 for step in range(1, 10)]
GOAL = 0.95


class Tree:
    def __init__(self, root, name):
        self.project, self.queries = Project(root), read_golden(INTENT / f"{name}.tsv")
        self.project.index()
        store = self.project._services.vectors.store(self.project._services.code.corpus())
        self.vectors, self.files = store.open(), set(self.project.files())
        texts = store.corpus.texts(list(dict.fromkeys(store.corpus.keys())))
        ids = TokenIds(models.cached_default_model() / models.TOKENIZER_FILE, models.PLAIN.max_tokens)
        self.tokens = {key: len(ids(text)) for key, text in texts.items()}
        sample, embedder = list(texts)[:: len(texts) // 100 + 1], load_embedder(store.model)
        took = seconds(embedder.embed, [texts[key] for key in sample], threads=usable_cores())
        self.seconds = took * sum(self.tokens.values()) / sum(map(self.tokens.get, sample))
        self.touched = {golden: self.ask(golden, [])[1] for golden in self.queries}

    def ask(self, golden, keys):
        """The score with only these vectors, and the keys that the query asks for."""
        rows = self.vectors._rows_of(keys)
        with (
            patch.object(VectorStore, "open", return_value=FlatVectors(rows) if keys else None),
            patch.object(VectorStore, "ask_for") as asked,
        ):
            hits = self.project.locate(golden.query, k=evaluate.DEPTH).results
        score = evaluate.score(golden, targets_of(golden, self.files, self.project.root), hits).ndcg
        return score, asked.call_args.args[0] if asked.called else []

    def scores(self, share, again):
        """After this share of the time. `again`: the query was also asked when embedding began."""
        for golden in self.queries:
            order = list(dict.fromkeys([*self.touched[golden] * again, *self.tokens]))
            most = share * sum(self.tokens.values())
            done = sum(1 for _ in takewhile(most.__ge__, accumulate(map(self.tokens.get, order))))
            yield self.ask(golden, order[:done])[0]


def arrival(bench):
    bench.enter(bench.work)
    names = bench.size([name for name in data.TREES if (INTENT / f"{name}.tsv").exists()], ["requests"])
    report([Tree(source_tree(bench, name), name) for name in names])


def report(trees):
    def score(share, again):
        return fmean(one for tree in trees for one in tree.scores(share, again))

    final, whole = score(1.0, False), fmean(tree.seconds for tree in trees)
    heading("`intent`", "Share of the time", "Seconds in the mean repository", "NDCG@10 after each tenth")
    for label, again in [("a new query", False), ("the query that started it, asked again", True)]:
        scores = []
        for share in SHARES:
            scores.append(score(share, again))
            if scores[-1] >= GOAL * final:
                break
        else:
            share = 1
        row(
            f"until {GOAL:.0%} of the final score: {label}",
            f"{share:.1f}",
            f"{share * whole:.1f}",
            ", ".join(f"{one:.2f}" for one in scores),
        )
    row("until all vectors are ready", "1", f"{whole:.1f}", f"{final:.2f}")
