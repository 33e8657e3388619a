"""Speed and size at 2,000 and 20,000 real source files.

usage: python -m tests.bench.scale SOURCE_TREE WORK_DIR [--semble COMMAND] [--only STEP...]

SOURCE_TREE is a large C tree, such as Debian's linux-source. WORK_DIR keeps the two samples between runs.
The small one is really embedded; in the large one, vectors are the small one's with noise added.
"""

import argparse
import multiprocessing
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from tests.bench.mcp import served
from tests.support.cli import LOCATOR
from tests.support.environment import MACHINE, bare_environment
from tests.support.repo import Repo

SIZES = (2_000, 20_000)
QUERIES = """retry with exponential backoff|allocate a dma buffer|parse mount options|handle the interrupt
|read the temperature sensor|free pending requests|how is the checksum computed|suspend and resume a device
|set the clock rate|wait until the firmware is ready|convert a timestamp|write back dirty pages|kmalloc
|look up a route|mute the speaker|reset the controller after a timeout|validate user input|drop the packet
|where is the battery charge reported|rotate the encryption key"""
QUERIES = [query.strip() for query in QUERIES.split("|")]
ENDINGS = ("quickly", "for a device", "on error")
NOISE = 0.03


def lay_out(source, work):
    files = sorted(file for file in source.rglob("*.[ch]") if not file.is_symlink())
    chosen = sorted(random.Random(0).sample(files, SIZES[1]))
    for size in SIZES:
        if not (work / str(size)).exists():
            repo = Repo.create(work / str(size))
            for file in chosen[:: SIZES[1] // size]:
                repo.write(file.relative_to(source), file.read_bytes())
            repo.git("config", "core.compression", "0")
            repo.git("config", "gc.auto", "0")
            repo.commit("Add the sample")
    return [work / str(size) for size in SIZES]


def run(root, *command):
    """Seconds, and the peak memory in MB of the process and its children together."""
    start, peak = time.perf_counter(), 0
    child = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        long = time.perf_counter() - start > 2
        peak = max(peak, tree_memory(child.pid)) if long else peak
        time.sleep(0.1 if long else 0.002)
    child.returncode = ended[1]
    assert child.returncode == 0, command
    return time.perf_counter() - start, max(peak, ended[2].ru_maxrss) / 1024


def tree_memory(pid):
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:
        return 0
    return own + sum(map(tree_memory, children.split()))


def indexing(roots, args):
    for root in roots:
        shutil.rmtree(root / ".git/locator/code", ignore_errors=True)
        seconds, memory = run(root, LOCATOR, "locate", "--mode", "keyword", "device")
        size = sum(file.stat().st_size for file in (root / ".git/locator/code").iterdir()) / 1e6
        print(f"keyword index, {root.name} files: {seconds:.1f} s, {memory:.0f} MB, {size:.0f} MB on disk")
    took = {}
    for cores in ("0", "0,1"):
        shutil.rmtree(roots[0] / ".git/locator/code")
        query = (LOCATOR, "locate", "--mode", "keyword", "device")
        took[cores], _ = run(roots[0], "taskset", "-c", cores, *query)
    print(f"two cores against one: {took['0'] / took['0,1']:.2f} times as fast")


def code_store(root):
    from locator import Project

    project = Project(root)
    project.index(vectors=False)
    return project._vector_store(project._code_corpus())


def embedding(roots, args):
    import onnxruntime
    from tokenizers import Tokenizer

    from locator.search import models

    store = code_store(roots[0])
    shutil.rmtree(store.corpus.folder, ignore_errors=True)
    keys = list(dict.fromkeys(store.corpus.keys()))
    seconds, memory = run(roots[0], LOCATOR, "index")
    folder = models.download_default_model()
    tokenizer = Tokenizer.from_file(str(folder / models.TOKENIZER_FILE))
    tokenizer.enable_truncation(128)
    tokenizer.enable_padding()
    session = onnxruntime.InferenceSession(folder / models.ONNX_FILE)
    texts = sorted(store.corpus.texts(keys[::10]).values(), key=len)
    start = time.perf_counter()
    for first in range(0, len(texts), 16):
        batch = tokenizer.encode_batch(texts[first : first + 16])
        ids, mask = (np.array([getattr(one, name) for one in batch]) for name in ("ids", "attention_mask"))
        session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})
    ours, bare = len(keys) / seconds, len(texts) / (time.perf_counter() - start)
    print(f"{len(keys):,} vectors: {ours:.0f}/s, {memory:.0f} MB; bare loop {bare:.0f}/s; {ours / bare:.0%}")


def synthetic(roots, args):
    with code_store(roots[0]).writing() as table:
        real = np.concatenate([rows for _, rows in table.batches()])
    chance = np.random.default_rng(0)

    def embed(texts):
        rows = real[chance.integers(len(real), size=len(texts))]
        rows += NOISE * chance.standard_normal(rows.shape, np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    store = code_store(roots[1])
    store.corpus = replace(store.corpus, texts=lambda keys: dict.fromkeys(keys, ""))
    shutil.rmtree(store.corpus.folder, ignore_errors=True)
    start = time.perf_counter()
    added = store.fill(embed, lambda *_: None, batch=2_000)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{added:,} synthetic vectors stored: {time.perf_counter() - start:.0f} s, {memory:.0f} MB")


def one_shot(roots, args):
    for root in roots:
        run(root, LOCATOR, "index")
        for mode in ("hybrid", "keyword"):
            runs = [run(root, LOCATOR, "locate", "--mode", mode, query) for query in QUERIES[:9]]
            seconds, memory = median(r[0] for r in runs), max(r[1] for r in runs)
            print(f"one-shot {mode}, {root.name} files: {seconds:.3f} s, {memory:.0f} MB")
    file, extra = sorted(roots[1].glob("fs/*/*.c"))[0], []
    original = file.read_bytes()
    for n in range(5):
        file.write_bytes(original + f"int wombat_{n}(void) {{ return 0; }}\n".encode())
        time.sleep(0.1)
        first, second = (run(roots[1], LOCATOR, "locate", f"wombat_{n}")[0] for _ in range(2))
        extra.append(first - second)
    file.write_bytes(original)
    print(f"one edited file: {median(extra):.3f} s more than a plain query")


def semble(roots, args):
    if args.semble:
        first, memory = run(roots[1], args.semble, "search", QUERIES[0])
        warm = median(run(roots[1], args.semble, "search", query)[0] for query in QUERIES[:3])
        print(f"semble, {roots[1].name} files: first {first:.0f} s, {memory:.0f} MB; warm {warm:.2f} s")


def server(roots, args):
    with served(roots[1]) as mcp:
        for query in QUERIES:
            mcp.locate(query)
            time.sleep(0.2)
        took = []
        for query in [f"{query} {end}" for end in ENDINGS for query in QUERIES]:
            start = time.perf_counter()
            mcp.locate(query)
            took.append((time.perf_counter() - start) * 1000)
    print(f"running server: median {median(took):.0f} ms, p95 {quantiles(took, n=20)[-1]:.0f} ms")


def approximate(roots, args):
    """The approximate index against the exact scan. The small sample's vectors are real."""
    from locator.search import ann
    from locator.search.meaning import Meaning

    for root in roots:
        store = code_store(root)
        searcher = ann.searcher(store.corpus.folder, store.model.id)
        searcher.open()
        recalls, exact_ms, ann_ms = [], [], []
        for query in [f"{query} {end}" for end in ENDINGS for query in QUERIES]:
            meaning, start = Meaning.of(query, store, resident=True), time.perf_counter()
            exact = list(meaning.vectors.nearest(meaning.query, 120))[:10]
            exact_ms.append(((middle := time.perf_counter()) - start) * 1000)
            recalls.append(len(set(exact) & set(list(meaning.nearest(120))[:10])) / 10)
            ann_ms.append((time.perf_counter() - middle) * 1000)
        times = f"exact {median(exact_ms):.0f} ms, approximate {median(ann_ms):.0f} ms"
        print(f"{len(meaning.vectors):,} vectors: {times}, recall@10 {np.mean(recalls):.3f}")


def edits(roots, args):
    """On a small project, where leftovers weigh most."""
    from locator import Project
    from locator.store.files import disk_use

    shutil.rmtree(folder := roots[0].parent / "edits", ignore_errors=True)
    repo = Repo.create(folder)
    files = [
        repo.write(f"{n}_{f.name}", f.read_bytes())
        for n, f in enumerate(sorted(roots[0].glob("net/*/*.c"))[:40])
    ]
    project = Project(folder)
    for n in range(500):
        file = files[n % len(files)]
        file.write_bytes(file.read_bytes().replace(b"return", b"return ", 3))
        project.index()
    used = disk_use(project.workspace.cache_dir)
    project.index(rebuild=True)
    print(
        f"disk after 500 edit rounds: {used / disk_use(project.workspace.cache_dir):.2f} times a fresh build"
    )


STEPS = {
    step.__name__: step
    for step in (indexing, embedding, synthetic, one_shot, server, approximate, edits, semble)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--semble")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS)
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    (home := args.work.resolve() / "home").mkdir(parents=True, exist_ok=True)
    os.environ.clear()
    os.environ.update(bare_environment(home, models=True), OPENBLAS_NUM_THREADS="1")
    os.environ.update({name: value for name, value in MACHINE.items() if name.startswith("SEMBLE_")})
    roots = lay_out(args.source, args.work.resolve())
    # A process for each step, so that none counts the memory or the warm caches of another.
    for name in args.only:
        step = multiprocessing.get_context("fork").Process(target=STEPS[name], args=(roots, args))
        step.start()
        step.join()
        if step.exitcode:
            sys.exit(f"{name} failed")


if __name__ == "__main__":
    main()
