"""Start-up, latency, memory and idle CPU of `locator lsp`, at about 5,000 chunks. Linux only.

    python -m tests.bench.lsp [FOLDER]

It commits source files from FOLDER (by default Python's standard library) to a scratch repository.
"""

import asyncio
import os
import random
import shutil
import statistics
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from lsprotocol import types as lsp

from locator import Project
from locator.code.chunking import language_of, outline
from locator.text import decode
from tests.support.cli import Cli
from tests.support.environment import bare_environment
from tests.support.lsp import editing
from tests.support.repo import Repo

CHUNKS = 5000
IDLE_SECONDS = 30
QUERIES = """retry backoff, parse command line arguments, read a config file, close the connection on timeout,
encode bytes as text, compare two sequences, wake a waiting task, cancel a pending future, format a date,
flush the write buffer, spawn a child process, acquire a lock, split a path, decompress data, Queue"""


def fill(repo, source):
    chunks = 0
    for file in sorted(source.rglob("*")):
        path = file.relative_to(source).as_posix()
        wanted = file.is_file() and language_of(path) != "text" and "site-packages" not in path
        if chunks < CHUNKS and wanted and not path.startswith(".") and (text := decode(file.read_bytes())):
            repo.write(path, text)
            chunks += len(outline(path, text).chunks)
    repo.commit("Start")


def cpu_seconds(pid):
    return (
        sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


async def measure(name, pid, requests):
    times, before = [], cpu_seconds(pid)
    for request in requests:
        start = time.perf_counter()
        await request
        times.append(1000 * (time.perf_counter() - start))
    cpu = 1000 * (cpu_seconds(pid) - before) / len(times)
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"{name:26} p50 {statistics.median(times):6.1f} ms   p95 {p95:6.1f} ms   CPU {cpu:6.1f} ms each")


async def run(repo):
    start = time.perf_counter()
    async with editing(repo.root, ready=False) as editor:
        took, cpu = time.perf_counter() - start, cpu_seconds(editor.process.pid)
        print(f"{'initialize':26} {took:.2f} s   CPU {cpu:.2f} s")
        print(f"{'ready, from no index':26} {(await editor.ready())['message'].partition('.')[0]}", end="")
        print(f" in {time.perf_counter() - start:.1f} s, peak {peak_megabytes(editor.process.pid):.0f} MB")
    Cli(repo.root)("index")
    project, chance = Project(repo.root), random.Random(0)
    files = chance.sample([path for path in project.files() if project.symbols(path)], 20)
    async with editing(repo.root) as editor:
        pid, client = editor.process.pid, editor.client
        # As they are typed, so that no query comes twice.
        typed = [query.strip()[:end] for query in QUERIES.split(",") for end in range(3, len(query), 2)]
        await measure("symbol search", pid, (editor.symbols(query) for query in typed))
        places = []
        for path in files:
            editor.show(path)
            symbol = chance.choice(project.symbols(path))
            position = lsp.Position(symbol.name_line - 1, symbol.name_column)
            places.append(lsp.HoverParams(lsp.TextDocumentIdentifier(editor.uri(path)), position))
        await measure("first lenses of a file", pid, map(editor.lenses, files))
        await measure("first hover", pid, map(client.text_document_hover_async, places))
        await measure("repeated hover", pid, map(client.text_document_hover_async, places * 5))
        await measure("symbol search, 20 open", pid, (editor.symbols(query) for query in typed))
        before = cpu_seconds(pid)
        await asyncio.sleep(IDLE_SECONDS)
        print(
            f"{'idle, 20 files open':26} {1000 * (cpu_seconds(pid) - before):.1f} ms CPU in {IDLE_SECONDS} s"
        )
        print(f"{'peak memory':26} {peak_megabytes(pid):.0f} MB")


def main():
    source = Path(sys.argv[1] if sys.argv[1:] else sysconfig.get_path("stdlib")).resolve()
    scratch = Path(tempfile.mkdtemp())
    try:
        environment = bare_environment(scratch / "home", models=True)
        os.environ.clear()
        os.environ.update(environment)
        repo = Repo.create(scratch / "project")
        fill(repo, source)
        asyncio.run(run(repo))
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
