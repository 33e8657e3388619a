"""Times the viewer's pages, and holds the team server under many clients at once. Search is by keyword."""

import asyncio
import html
import random
import re
import time
from collections import defaultdict
from statistics import median
from uuid import uuid4

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from locator import Project
from locator.viewer.tokens import Tokens
from tests.bench import entire
from tests.bench.bench import heading, ms, row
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


def time_pages(project, files, queries, made):
    times = defaultdict(list)
    with running(project.root, "view", "--no-browser") as link, httpx2.Client(timeout=600) as client:
        base = str(client.get(link, follow_redirects=True).url).rstrip("/")

        def get(name, page, /, **query):
            start = time.perf_counter()
            answer = client.get(base + page, params=query or None, follow_redirects=True).raise_for_status()
            times[name].append(time.perf_counter() - start)
            return answer.text

        client.get(base + "/", params={"q": "warm up"})
        for file, query in zip(files, queries, strict=True):
            for page in ("/", f"/code/{file.rpartition('/')[0]}", "/sessions", "/memory"):
                get("home, a folder, the timeline, memory", page)
            get("search", "/", q=query)
            start = time.perf_counter()
            code = get("a file's code, on the first visit", f"/code/{file}")
            if rest := re.search(r'data-complete="([^"]+)"', code):
                client.get(httpx2.URL(base).join(html.unescape(rest[1]))).raise_for_status()
            times["the same, until its gutter has loaded"].append(time.perf_counter() - start)
            get("a file again, with its gutter", f"/code/{file}", wait=1)
            version = re.search(r'data-version="(\w+)"', code)[1]
            get("why a line", f"/code/{file}", lines=1, panel=version)
            get("why a whole file", "/why", target=file)
            for turns, session in made.items():
                get(f"a replay of {turns:,} turns", f"/sessions/{session}")
            get("status", "/status")
    heading("Page", "Median", "Slowest")
    for label, each in times.items():
        row(label, ms(median(each)), ms(max(each)))


async def hold_clients(project, files, queries, clients):
    tokens, calls, errors = Tokens(project.workspace.data_dir), [], []
    run = uuid4().hex[:8]  # The store may hold an earlier run's tokens and proposals.
    secrets = [tokens.add(f"client-{run}-{number}", write=True)[1] for number in range(clients)]
    before = len(project.review().proposals)

    async def work(address, number):
        headers = {"Authorization": f"Bearer {secrets[number]}"}
        async with (
            httpx2.AsyncClient(base_url=address, headers=headers, timeout=600) as http,
            Client(streamable_http_client(f"{address}/mcp", http_client=http)) as mcp,
        ):
            for round in range(ROUNDS):
                query, file = queries[(number + round) % len(queries)], files[(number + round) % len(files)]
                key = f"{run}-{number}-{round}"
                arguments_of = {
                    "locate": {"query": query},
                    "recall": {"query": query},
                    "why": {"target": f"{file}:1"},
                    "remember": {"kind": "fact", "key": key, "text": f"{key} {query}"},
                }
                for tool, arguments in arguments_of.items():
                    calls.append(tool)
                    if number % 2:
                        result = await mcp.call_tool(tool, arguments)
                        errors.extend(result.content if result.is_error else [])
                    else:
                        how = ("POST", "json") if tool == "remember" else ("GET", "params")
                        answer = await http.request(how[0], f"/api/v1/{tool}", **{how[1]: arguments})
                        errors.extend([answer.text] if answer.is_error else [])

    with running(project.root, "serve", "--port", 0) as address:
        start = time.perf_counter()
        await asyncio.gather(*(work(address, number) for number in range(clients)))
        took = time.perf_counter() - start
    stored = len(project.review().proposals) - before
    heading(f"{clients} clients of `locator serve` at once", "Measured")
    row("errors", f"{len(errors)} in {len(calls)} calls", *errors[:3])
    row("writes stored", f"{stored} of {calls.count('remember')}")
    row("calls a second", f"{len(calls) / took:.0f}")


def speed(bench):
    (repo, _), samples = entire.linked(bench), bench.size(SAMPLES, 2)
    made = {turns: conversation(repo.root, turns) for turns in bench.size((SHORT, LONG), (SHORT,))}
    project, chance = Project(repo.root), random.Random(0)
    project.index(vectors=False)
    files = chance.sample([file for file in project.files() if project.read_file(file).strip()], samples)
    subjects = repo.git("log", "--no-merges", "--format=%s", "-500").splitlines()
    queries = chance.choices([subject for subject in subjects if subject.strip()], k=samples)
    time_pages(project, files, queries, made)
    print()
    asyncio.run(hold_clients(project, files, queries, bench.size(CLIENTS, 2)))
