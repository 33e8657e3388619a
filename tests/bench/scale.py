"""Speed and size on real C files, and how they grow with ten times the files, commits and sessions.

The usual sample is really embedded. In the large one, vectors are the usual one's with noise added.
"""

import multiprocessing
import random
import re
import resource
import shutil
import sys
import time
from itertools import cycle, islice
from statistics import fmean, median

from tests.bench import data, entire
from tests.bench.bench import Cost, cost, heading, ms, p95, row, seconds
from tests.bench.race import choose_semble_model
from tests.bench.references import against_locate
from tests.bench.why import generate_history
from tests.support.cli import LOCATOR
from tests.support.repo import Repo

FILES, COMMITS, SESSIONS = 2_000, 5_000, 200
QUERIES = """retry with exponential backoff|allocate a dma buffer|parse mount options|handle the interrupt
|read the temperature sensor|free pending requests|how is the checksum computed|suspend and resume a device
|set the clock rate|wait until the firmware is ready|convert a timestamp|write back dirty pages|kmalloc
|look up a route|mute the speaker|reset the controller after a timeout|validate user input|drop the packet
|where is the battery charge reported|rotate the encryption key"""
QUERIES = [query.strip() for query in QUERIES.split("|")]
ENDINGS = ("quickly", "for a device", "on error")
NOISE = 0.03
KEYWORD_QUERY = (LOCATOR, "locate", "--mode", "keyword", "device")
READ_COMMITS = "from locator import Project; Project()._services.commits.read(lambda *_: None)"
# The start of a UUID, or of the id of a message, request or tool call.
ID_START = re.compile(rb'(?<=")[0-9a-f]{4}(?=[0-9a-f]{4}-[0-9a-f]{4}-)|(?<="msg_)|(?<="req_)|(?<="toolu_)')


def sample(bench, count):
    """A repository of `count` files, spread evenly over the large sample."""
    source = bench.data / "linux"
    left_out = (source / "arch", source / "drivers/gpu")
    files = [file for file in source.rglob("*.[ch]") if not any(map(file.is_relative_to, left_out))]
    large = sorted(
        random.Random(0).sample(sorted(file for file in files if not file.is_symlink()), 10 * FILES)
    )
    repo = Repo.create(bench.scratch / f"{count}-files")
    for file in large[:: len(large) // count]:
        repo.write(file.relative_to(source), file.read_bytes())
    repo.git("config", "core.compression", "0")
    repo.git("config", "gc.auto", "0")
    repo.commit("Add the sample")
    return repo.root


def apart(step, *args):
    """In a process of its own. This one stays small, since a command's memory counts that of its starter."""
    child = multiprocessing.get_context("fork").Process(target=step, args=args)
    child.start()
    child.join()
    assert not child.exitcode, f"{step.__name__} failed"


def usual(bench):
    root = sample(bench, bench.size(FILES // 4, 10))
    heading("", "Measured")
    cost(root, *KEYWORD_QUERY)  # What is done once on a machine counts for neither.
    took = []
    for cores in ("0", "0,1"):
        shutil.rmtree(root / ".git/locator/code")
        took.append(cost(root, "taskset", "-c", cores, *KEYWORD_QUERY).seconds)
    row("keyword index, two cores against one", f"{took[0] / took[1]:.1f} times as fast")
    apart(embedding, sample(bench, bench.size(FILES // 10, 2)))
    edits(bench, sorted(root.rglob("*.c"))[: bench.size(40, 2)])


def ten_times(bench):
    roots = [sample(bench, times * bench.size(FILES, 2)) for times in (1, 10)]
    heading("", "Usual size", "Ten times", "Ratio")
    compare(f"{bench.size(FILES, 2):,} files, by keyword", [cost(root, *KEYWORD_QUERY) for root in roots])
    sizes = [sum(file.stat().st_size for file in (root / ".git/locator/code").iterdir()) for root in roots]
    row("their index on disk", *(f"{size / 1e6:,.0f} MB" for size in sizes), f"{sizes[1] / sizes[0]:.1f}")
    sources = [sum(file.stat().st_size for file in root.rglob("*.[ch]")) for root in roots]
    row("as a multiple of their source", *(f"{a / b:.1f}" for a, b in zip(sizes, sources, strict=True)), "")
    apart(warm_queries, roots, bench.size(100, 2))
    commits(bench, bench.size(COMMITS, 10))
    sessions(bench, bench.size(SESSIONS, 1))

    bench.enter(bench.scratch)
    cost(roots[0], LOCATOR, "index")
    apart(synthetic_vectors, *roots)
    one_shots = [one_shot(root, QUERIES[: bench.size(9, 1)]) for root in roots]
    compare("one-shot `locate`", one_shots)
    print()
    heading("At ten times the files", "Measured")
    row("one edited file, over a plain query", f"{after_an_edit(roots[1]):.2f} s")
    if not data.missing(bench.data, "semble"):
        semble = choose_semble_model(bench)
        row("semble's first answer", cost(roots[1], semble, "search", QUERIES[0]))
        warm = median(cost(roots[1], semble, "search", query).seconds for query in QUERIES[:3])
        row("one-shot `locate`, against semble", f"{one_shots[1].seconds / warm:.2f} of its {warm:.1f} s")
    apart(server, roots[1])
    if not bench.small:
        print()
        heading("Vectors", "Exact scan", "Approximate", "recall@10")
        apart(approximate, roots[0], "real")
        apart(approximate, roots[1], "synthetic")


def warm_queries(roots, count):
    refs, locate = zip(*(against_locate(root, QUERIES, count) for root in roots), strict=True)
    row("warm `refs`, CPU time", *refs, "")
    row("warm keyword `locate`, CPU time", *locate, "")


def compare(label, costs):
    row(label, *costs, f"{costs[1].seconds / costs[0].seconds:.1f}")


def commits(bench, count):
    repos = [generate_history(bench.scratch / f"{n}-commits", n) for n in (count, 10 * count)]
    compare(f"{count:,} commits", [cost(repo.root, sys.executable, "-c", READ_COMMITS) for repo in repos])


def sessions(bench, count):
    """The real transcripts, repeated under new ids."""
    transcripts, imports, links = sorted((entire.conversations(bench) / "transcripts").iterdir()), [], []
    for total in (count, 10 * count):
        folder = bench.scratch / f"{total}-sessions"
        root = entire.checkout(bench, folder).root
        for number, file in enumerate(islice(cycle(transcripts), total)):
            text = ID_START.sub(b"%04x" % number, file.read_bytes())
            Repo(folder).write(f"transcripts/{number:04x}{file.name[4:]}", text)
        imports.append(cost(root, LOCATOR, "sessions", "import", folder / "transcripts"))
        links.append(cost(root, LOCATOR, "index", "--no-vectors"))
        shutil.rmtree(folder)
    compare(f"importing {count:,} sessions", imports)
    compare("linking them", links)


def one_shot(root, queries):
    cost(root, LOCATOR, "index")
    runs = [cost(root, LOCATOR, "locate", query) for query in queries]
    return Cost(median(run.seconds for run in runs), max(run.megabytes for run in runs))


def after_an_edit(root):
    file, extra = min(root.rglob("*.c")), []
    original = file.read_bytes()
    for n in range(5):
        file.write_bytes(original + f"int wombat_{n}(void) {{ return 0; }}\n".encode())
        time.sleep(0.1)
        first, second = (cost(root, LOCATOR, "locate", f"wombat_{n}").seconds for _ in range(2))
        extra.append(first - second)
    file.write_bytes(original)
    return median(extra)


def code_store(root):
    from locator import Project

    project = Project(root)
    project.index(vectors=False)
    return project._services.vectors.store(project._services.code.corpus())


def embedding(root):
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    from locator.search import models

    store = code_store(root)
    keys = list(dict.fromkeys(store.corpus.keys()))
    took = cost(root, LOCATOR, "index").seconds
    folder = models.download_default_model()
    tokenizer = Tokenizer.from_file(str(folder / models.TOKENIZER_FILE))
    tokenizer.enable_truncation(128)
    tokenizer.enable_padding()
    session = onnxruntime.InferenceSession(folder / models.ONNX_FILE)
    texts = sorted(store.corpus.texts(keys[::4]).values(), key=len)
    start = time.perf_counter()
    for first in range(0, len(texts), 16):
        batch = tokenizer.encode_batch(texts[first : first + 16])
        ids, mask = (np.array([getattr(one, name) for one in batch]) for name in ("ids", "attention_mask"))
        session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})
    ours, bare = len(keys) / took, len(texts) / (time.perf_counter() - start)
    row("chunks embedded in a second", f"{ours:.0f}")
    row("against a bare onnxruntime loop over sorted batches", f"{ours / bare:.0%}")


def synthetic_vectors(usual, large):
    import numpy as np

    with code_store(usual).writing() as table:
        real = np.concatenate([rows for _, rows in table.batches()])
    chance = np.random.default_rng(0)

    def embed(texts):
        rows = real[chance.integers(len(real), size=len(texts))]
        rows += NOISE * chance.standard_normal(rows.shape, np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    store = code_store(large)
    store.corpus = store.corpus._replace(texts=lambda keys: dict.fromkeys(keys, ""))
    shutil.rmtree(store.corpus.folder, ignore_errors=True)
    start = time.perf_counter()
    added = store.fill(embed, lambda *_: None, batch=2_000)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    row(f"storing {added:,} vectors, with their index", "", Cost(time.perf_counter() - start, memory), "")


def server(root):
    from tests.bench.agents import served

    with served(root) as mcp:
        for query in QUERIES:
            mcp.locate(query)
            time.sleep(0.2)
        took = [seconds(mcp.locate, f"{query} {end}") for end in ENDINGS for query in QUERIES]
    row("`locate` over MCP, with the watcher", f"median {ms(median(took))}; p95 {ms(p95(took))}")


def approximate(root, kind):
    """The approximate index against the exact scan."""
    from locator.search import ann
    from locator.search.meaning import Meaning

    store = code_store(root)
    ann.searcher(store.corpus.folder, store.model.id).open()
    recalls, exact_times, times = [], [], []
    for query in [f"{query} {end}" for end in ENDINGS for query in QUERIES]:
        meaning, start = Meaning.of(query, store, resident=True), time.perf_counter()
        exact = list(meaning.vectors.nearest(meaning.query, 120))[:10]
        exact_times.append((middle := time.perf_counter()) - start)
        recalls.append(len(set(exact) & set(list(meaning.nearest(120))[:10])) / 10)
        times.append(time.perf_counter() - middle)
    row(
        f"{len(meaning.vectors):,}, {kind}",
        ms(median(exact_times)),
        ms(median(times)),
        f"{fmean(recalls):.3f}",
    )


def edits(bench, sources):
    """On a small project, where leftovers weigh most."""
    from locator import Project
    from locator.store.files import disk_use

    repo, rounds = Repo.create(bench.scratch / "edits"), bench.size(500, 3)
    files = [repo.write(f"{n}_{file.name}", file.read_bytes()) for n, file in enumerate(sources)]
    project = Project(repo.root)
    for file in islice(cycle(files), rounds):
        file.write_bytes(file.read_bytes().replace(b"return", b"return ", 3))
        project.index()
    used = disk_use(project.workspace.cache_dir)
    project.index(rebuild=True)
    fresh = disk_use(project.workspace.cache_dir)
    row(f"disk after {rounds} edit rounds, against a fresh build", f"{used / fresh:.1f}")
