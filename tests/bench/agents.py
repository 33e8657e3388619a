"""What locator costs an agent: time, and tokens read, counted as four bytes each."""

import json
import random
import re
import subprocess
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from statistics import median
from uuid import uuid4

from tests.bench.bench import heading, ms, row, seconds
from tests.bench.locate import indexed_trees, targets_of
from tests.support.cli import LOCATOR, Cli
from tests.support.repo import Repo
from tests.support.tools import conda_tool

FILES, FUNCTIONS = 500, 10
WORDS = re.findall(
    r"\w+",
    """account address balance basket batch buffer cache channel client config coupon cursor customer delay
    discount event export filter header import invoice ledger limit lock message order packet parser payment
    price queue receipt refund report request retry route schema session socket stock stream tax token""",
)
VERBS = ("build", "check", "close", "decode", "fetch", "flush", "load", "merge", "parse", "save", "send")
COMMON = re.compile(r"an?|and|are|as|at|by|does|for|from|how|in|into|is|it|of|on|or|that|the|to|with")
MOST_FILES = 10


class Server:
    """A bare client, so that the times are the server's."""

    def __init__(self, process):
        self.process = process

    def send(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())["result"]

    def locate(self, query, **more):
        result = self.send("tools/call", name="locate", arguments={"query": query, **more})
        assert not result["isError"], result
        return result["content"][0]["text"]


@contextmanager
def served(root):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([LOCATOR, "mcp"], cwd=root, encoding="utf-8", **pipes) as process:
        server, client = Server(process), {"name": "bench", "version": "1"}
        server.send("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin)
        server.send("tools/list")
        yield server


def speed(bench):
    pick, repo = random.Random(0), Repo.create(bench.scratch / "repo")
    for number in range(bench.size(FILES, 5)):
        functions = []
        for index in range(FUNCTIONS):
            verb, (a, b, c, d) = pick.choice(VERBS), pick.sample(WORDS, 4)
            steps = "".join(
                f"    {c} = {pick.choice(VERBS)}_{pick.choice(WORDS)}({c}, {d})\n" for _ in range(8)
            )
            head = f'def {verb}_{a}_{b}_{index}({c}, {d}):\n    """{verb} the {a} of a {b}."""\n'
            functions.append(f"{head}{steps}    return {c}\n")
        repo.write(f"{pick.choice(WORDS)}/{pick.choice(WORDS)}_{number}.py", "\n\n".join(functions))
    repo.commit("Add everything", {"plain.py": "x = 1\n", "anchored.py": "def keep(it):\n    return it\n"})

    handshakes = []
    for _ in range(bench.size(5, 1)):
        start = time.perf_counter()
        with served(repo.root):
            handshakes.append(time.perf_counter() - start)

    cli = Cli(repo.root)
    chunks = cli.json("index")["code"]["chunks"]
    count = bench.size(205, 10)
    queries = [f"{pick.choice(VERBS)} the {' of a '.join(pick.sample(WORDS, 2))}" for _ in range(count)]
    with served(repo.root) as server:
        calls = [seconds(server.locate, query) for query in queries]
    heading(f"At {chunks:,} generated chunks with vectors", "Median")
    row("handshake, unindexed", ms(median(handshakes)))
    row("a warm `locate` call", ms(median(calls[5:])))

    cli("remember", "decision", "Keep it as it is.", "--at", "keep")
    shell = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    plain = {"tool_name": "Read", "tool_input": {"file_path": "plain.py"}}
    anchored = {"tool_name": "Read", "tool_input": {"file_path": "anchored.py"}}
    start, prompt = (
        {"hook_event_name": "SessionStart"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"},
    )
    hooks = {
        "a hook that hands off a finished turn, or has nothing to add": [
            prompt,
            shell,
            plain,
            {"hook_event_name": "Stop"},
        ],
        "a hook that adds context: at a session's start, or on anchored code": [start, anchored],
    }
    for label, events in hooks.items():
        medians = [median(hook_seconds(cli, event) for _ in range(bench.size(11, 1))) for event in events]
        row(label, f"{min(medians) * 1000:.0f} to {ms(max(medians))}")


def hook_seconds(cli, event):
    """In a new session, since a hook tells a session nothing twice."""
    usual = {"hook_event_name": "PostToolUse", "session_id": str(uuid4()), "cwd": str(cli.cwd)}
    kind = event.get("hook_event_name")
    if kind != "SessionStart":
        cli("hook", "claude", input=json.dumps(usual | {"hook_event_name": "SessionStart"}))
    took = seconds(cli, "hook", "claude", input=json.dumps(usual | event))
    time.sleep(1 if kind == "Stop" else 0)  # Its worker is not the next one's cost.
    return took


def with_locate(server, root, query, targets, *, whole_files):
    """Reads the answer, then each hit in turn. It asks once for more if the first answer lacks the file."""
    size, seen = 0, set()
    for more in ({}, {"k": 20}):
        answer = server.locate(query, **more)
        size += len(answer.encode())
        for path, first, last in re.findall(r"^(\S.*?):(\d+)-(\d+)  ", answer, re.MULTILINE):
            if (key := path if whole_files else (path, first)) not in seen and len(seen) < MOST_FILES:
                seen.add(key)
                lines = (root / path).read_bytes().split(b"\n")
                size += len(b"\n".join(lines if whole_files else lines[int(first) - 1 : int(last)]))
                if path in targets:
                    return size, True
    return size, False


def with_ripgrep(rg, root, query, targets):
    """Lists the files that match the query's words, best first, and reads them in turn.

    This is kind to it: files are ranked for free, by distinct words and then matches, and only 20 are listed.
    """
    words, matches = Counter(), Counter()
    for word in {word for word in re.findall(r"\w+", query.lower()) if not COMMON.fullmatch(word)}:
        listing = subprocess.run([rg, "-ciF", word, "."], cwd=root, capture_output=True, text=True).stdout
        for path, _, count in (line.removeprefix("./").rpartition(":") for line in listing.splitlines()):
            words[path] += 1
            matches[path] += int(count)
    ranked = sorted(words, key=lambda path: (-words[path], -matches[path], path))
    size = len("\n".join(ranked[:20]))
    for path in ranked[:MOST_FILES]:
        size += (root / path).stat().st_size
        if path in targets:
            return size, True
    return size, False


def tokens(bench):
    rg, results = conda_tool("ripgrep") / "bin" / "rg", defaultdict(list)
    for project, groups in indexed_trees(bench):
        root, files = project.root, set(project.files())
        with served(root) as server:
            for golden in groups.get("labels", []):
                asked = root, golden.query, {target.path for target in targets_of(golden, files, root)}
                ways = {
                    "`locate`, then the lines that it names": with_locate(server, *asked, whole_files=False),
                    "`locate`, then whole files": with_locate(server, *asked, whole_files=True),
                    "ripgrep, then whole files": with_ripgrep(rg, *asked),
                }
                for label, result in ways.items():
                    results[label].append(result)
    heading("", "Median tokens", "Reached")
    for label, found in results.items():
        sizes, reached = zip(*found, strict=True)
        row(label, f"{median(sizes) / 4:,.0f}", f"{sum(reached)} of {len(reached)}")
