"""Start-up, latency, memory and idle CPU of `locator lsp`, on a part of Python's standard library."""

import asyncio
import random
import sysconfig
import time
from pathlib import Path

from lsprotocol import types as lsp

from locator import Project
from locator.code.chunking import language_of, outline
from locator.text import decode
from tests.bench.bench import heading, ms, p95, row
from tests.support.cli import Cli
from tests.support.lsp import editing
from tests.support.repo import Repo

CHUNKS = 5000
IDLE_SECONDS = 30
QUERIES = """retry backoff, parse command line arguments, read a config file, close the connection on timeout,
encode bytes as text, compare two sequences, wake a waiting task, cancel a pending future, format a date,
flush the write buffer, spawn a child process, acquire a lock, split a path, decompress data, Queue"""


def fill(repo, most):
    source, chunks = Path(sysconfig.get_path("stdlib")), 0
    for file in sorted(source.rglob("*")):
        if chunks >= most:
            break
        path = file.relative_to(source).as_posix()
        wanted = file.is_file() and language_of(path) != "text" and "site-packages" not in path
        if wanted and not path.startswith(".") and (text := decode(file.read_bytes())):
            repo.write(path, text)
            chunks += len(outline(path, text).chunks)
    repo.commit("Start")


def cpu_seconds(pid):
    return (
        sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


async def slowest(requests):
    times = []
    for request in requests:
        start = time.perf_counter()
        await request
        times.append(time.perf_counter() - start)
    return ms(p95(times))


async def run(repo, idle_seconds):
    start = time.perf_counter()
    async with editing(repo.root, ready=False) as editor:
        row("`initialize`", f"{time.perf_counter() - start:.2f} s")
        await editor.ready()
    Cli(repo.root)("index")
    project, chance = Project(repo.root), random.Random(0)
    files = [path for path in project.files() if project.symbols(path)]
    files = chance.sample(files, min(20, len(files)))
    async with editing(repo.root) as editor:
        pid, client = editor.process.pid, editor.client
        # As they are typed, so that no query comes twice.
        typed = [query.strip()[:end] for query in QUERIES.split(",") for end in range(3, len(query), 2)]
        row("symbol search, p95", await slowest(map(editor.symbols, typed)))
        places = []
        for path in files:
            editor.show(path)
            symbol = chance.choice(project.symbols(path))
            position = lsp.Position(symbol.name_line - 1, symbol.name_column)
            places.append(lsp.HoverParams(lsp.TextDocumentIdentifier(editor.uri(path)), position))
        for file, place in zip(files, places, strict=True):
            await editor.lenses(file)
            await client.text_document_hover_async(place)
        row("the same, with 20 files open", await slowest(map(editor.symbols, typed)))
        row("a repeated hover, p95", await slowest(map(client.text_document_hover_async, places * 5)))
        before = cpu_seconds(pid)
        await asyncio.sleep(idle_seconds)
        row("CPU when idle", f"{ms(cpu_seconds(pid) - before)} in {idle_seconds} s")
        row("peak memory", f"{peak_megabytes(pid):.0f} MB")


def speed(bench):
    repo, chunks = Repo.create(bench.scratch / "project"), bench.size(CHUNKS, 30)
    fill(repo, chunks)
    heading(f"At {chunks:,} chunks", "Measured")
    asyncio.run(run(repo, bench.size(IDLE_SECONDS, 1)))
