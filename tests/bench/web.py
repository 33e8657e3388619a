"""Times the viewer's pages, and holds the team server under 20 clients at once.

    python -m tests.bench.web REPO [TRANSCRIPTS]

It works on a clone of REPO, with a scratch home, and searches by keyword unless --vectors is given.
"""

import argparse
import asyncio
import html
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from locator import Project
from locator.viewer.tokens import Tokens
from tests.support.environment import bare_environment
from tests.support.talk import Talk
from tests.support.web import running

SAMPLES = 20
CLIENTS = 20
ROUNDS = 5
SHORT, LONG = 120, 5000


def conversation(root, turns):
    talk = Talk(root, f"{turns} turns")
    for number in range(turns // 6):
        talk.user(f"Step {number}: rename the setting.").agent("I will **rename** it, and run the tests.")
        talk.edit("settings.py", f"limit = {number}\n", f"most = {number}\n").run(
            "pytest -q", "3 passed\n" * 20
        )
    while talk.count < turns:
        talk.agent("Done.")
    return talk.id


def report(times):
    print(f"{'':36}{'n':>5}{'median':>9}{'p95':>9}{'max':>9}   (ms)")
    for name, each in times.items():
        p95 = sorted(each)[min(len(each) - 1, int(0.95 * len(each)))]
        print(f"{name:36}{len(each):5}{statistics.median(each):9.0f}{p95:9.0f}{max(each):9.0f}")


def time_pages(project, files, queries, real, made):
    times = defaultdict(list)
    with running(project.root, "view", "--no-browser") as link, httpx2.Client(timeout=600) as client:
        base = str(client.get(link, follow_redirects=True).url).rstrip("/")

        def get(name, page, /, **query):
            start = time.perf_counter()
            answer = client.get(base + page, params=query or None, follow_redirects=True).raise_for_status()
            times[name].append(1000 * (time.perf_counter() - start))
            return answer.text

        client.get(base + "/", params={"q": "warm up"})
        for file, query, session in zip(files, queries, real * SAMPLES, strict=False):
            get("home", "/")
            get("search", "/", q=query)
            get("folder", f"/code/{file.rpartition('/')[0]}")
            start = time.perf_counter()
            if rest := re.search(r'data-complete="([^"]+)"', get("file, first visit: code", f"/code/{file}")):
                client.get(httpx2.URL(base).join(html.unescape(rest[1]))).raise_for_status()
            times["file, first visit: with its gutter"].append(1000 * (time.perf_counter() - start))
            get("file again, with its gutter", f"/code/{file}", wait=1)
            get("why a line", "/why", target=f"{file}:1", panel=1)
            get("why a whole file", "/why", target=file)
            get("timeline", "/sessions")
            get("replay", f"/sessions/{session}")
            get(f"replay of {SHORT} turns", f"/sessions/{made[SHORT]}")
            get(f"replay of {LONG:,} turns", f"/sessions/{made[LONG]}")
            get(f"replay of {LONG:,} turns, near its end", f"/sessions/{made[LONG]}", page=LONG // SHORT)
            get("memory", "/memory")
            get("status", "/status")
    report(times)


async def hold_clients(project, files, queries):
    tokens, times, errors = Tokens(project.workspace.data_dir), defaultdict(list), []
    secrets = [tokens.add(f"client{number}", write=True)[1] for number in range(CLIENTS)]
    before = len(project.review().proposals)

    async def work(address, number):
        headers = {"Authorization": f"Bearer {secrets[number]}"}
        async with (
            httpx2.AsyncClient(base_url=address, headers=headers, timeout=600) as http,
            Client(streamable_http_client(f"{address}/mcp", http_client=http)) as mcp,
        ):
            for round in range(ROUNDS):
                query, file = queries[(number + round) % len(queries)], files[(number + round) % len(files)]
                fact = {"kind": "fact", "key": f"{number}-{round}", "text": f"{number}-{round} {query}"}
                calls = {
                    "locate": {"query": query},
                    "recall": {"query": query},
                    "why": {"target": f"{file}:1"},
                }
                for tool, arguments in (calls | {"remember": fact}).items():
                    start = time.perf_counter()
                    if number % 2:
                        result = await mcp.call_tool(tool, arguments)
                        errors.extend(result.content if result.is_error else [])
                    else:
                        how = ("POST", "json") if tool == "remember" else ("GET", "params")
                        answer = await http.request(how[0], f"/api/v1/{tool}", **{how[1]: arguments})
                        errors.extend([answer.text] if answer.is_error else [])
                    times[f"{'MCP' if number % 2 else 'API'} {tool}"].append(
                        1000 * (time.perf_counter() - start)
                    )

    with running(project.root, "serve", "--port", 0) as address:
        start = time.perf_counter()
        await asyncio.gather(*(work(address, number) for number in range(CLIENTS)))
        took = time.perf_counter() - start
    calls, stored = sum(map(len, times.values())), len(project.review().proposals) - before
    print(f"\n{CLIENTS} clients: {calls} calls in {took:.1f} s, {len(errors)} errors", *errors[:3])
    print(f"{stored} of {CLIENTS * ROUNDS} writes stored")
    report(dict(sorted(times.items())))


def measure(root):
    made = {turns: conversation(root, turns) for turns in (SHORT, LONG)}
    project, chance = Project(root), random.Random(0)
    project.index(vectors=False)
    files = [file for file in project.files() if project.read_file(file).strip()]
    files = chance.sample(files, min(SAMPLES, len(files)))
    log = subprocess.check_output(["git", "log", "--no-merges", "--format=%s", "-500"], cwd=root, text=True)
    queries = chance.choices([line for line in log.splitlines() if line.strip()], k=SAMPLES)
    sessions = [one.id for one in project.sessions().sessions]
    chance.shuffle(sessions)
    time_pages(project, files, queries, sessions, made)
    asyncio.run(hold_clients(project, files, queries))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="?")
    parser.add_argument("--vectors", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "repo").resolve(), Path(scratch, "home")
        home.mkdir()
        environment = bare_environment(home, models=given.vectors)
        os.environ.clear()
        os.environ.update(environment)
        subprocess.run(["git", "clone", "-q", given.repo, root], check=True)
        if given.transcripts:
            Project(root).import_sessions(given.transcripts)
        Project(root).index(vectors=given.vectors)
        measure(root)


if __name__ == "__main__":
    main()
