"""What locator costs an agent.

    python -m tests.bench.mcp speed                  the handshake, a warm `locate` call and the hooks
    python -m tests.bench.mcp tokens TREES LABELS    tokens read to reach the right file, beside ripgrep

TREES holds a folder for each repository and LABELS a NAME.tsv for each: category, query, targets.
A token is counted as four bytes.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from tests.support.cli import LOCATOR, Cli
from tests.support.environment import bare_environment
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


def report(name, seconds):
    ordered = sorted(1000 * one for one in seconds)
    median, slow = statistics.median(ordered), ordered[len(ordered) * 95 // 100]
    print(f"{name:48}{median:7.0f} ms median {slow:7.0f} ms p95")


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def speed(scratch):
    pick, repo = random.Random(0), Repo.create(scratch / "repo")
    for number in range(FILES):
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
    for _ in range(5):
        start = time.perf_counter()
        with served(repo.root):
            handshakes.append(time.perf_counter() - start)
    report("handshake and tool list, unindexed", handshakes)

    cli = Cli(repo.root)
    chunks = cli.json("index")["code"]["chunks"]
    queries = [f"{pick.choice(VERBS)} the {' of a '.join(pick.sample(WORDS, 2))}" for _ in range(205)]
    with served(repo.root) as server:
        calls = [timed(lambda query=query: server.locate(query)) for query in queries]
    report("first locate call", calls[:1])
    report(f"warm locate call, {chunks:,} chunks, with vectors", calls[5:])

    cli("remember", "decision", "Keep it as it is.", "--at", "keep")
    events = {
        "a prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"},
        "a shell command": {"tool_name": "Bash", "tool_input": {"command": "make"}},
        "a read": {"tool_name": "Read", "tool_input": {"file_path": "plain.py"}},
        "a read of anchored code": {"tool_name": "Read", "tool_input": {"file_path": "anchored.py"}},
        "session start": {"hook_event_name": "SessionStart"},
        "a finished turn": {"hook_event_name": "Stop"},
    }
    for name, event in events.items():
        seconds = []
        for number in range(15):
            usual = {"hook_event_name": "PostToolUse", "session_id": f"{name}{number}", "cwd": str(repo.root)}
            if name != "session start":
                cli("hook", "claude", input=json.dumps(usual | {"hook_event_name": "SessionStart"}))
            text = json.dumps(usual | event)
            seconds.append(timed(lambda text=text: cli("hook", "claude", input=text)))
            time.sleep(1 if name == "a finished turn" else 0)  # Its worker is not the next one's cost.
        report(f"hook on {name}", seconds)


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


def tokens(scratch, trees, labels, vectors):
    rg, results = conda_tool("ripgrep") / "bin" / "rg", {}
    for file in sorted(file for file in labels.glob("*.tsv") if (trees / file.stem).is_dir()):
        root = shutil.copytree(trees / file.stem, scratch / file.stem, symlinks=True)
        Cli(root)("index", *([] if vectors else ["--no-vectors"]))
        with served(root) as server:
            for _, query, wanted, *_ in (line.split("\t") for line in file.read_text().splitlines()):
                targets = {target.partition(":")[0] for target in wanted.split(",")}
                ways = {
                    "locate, then the lines that it names": with_locate(
                        server, root, query, targets, whole_files=False
                    ),
                    "locate, then whole files": with_locate(server, root, query, targets, whole_files=True),
                    "ripgrep, then whole files": with_ripgrep(rg, root, query, targets),
                }
                for name, result in ways.items():
                    results.setdefault(name, []).append(result)
        shutil.rmtree(root)
    for name, rows in results.items():
        counts, reached = [size / 4 for size, _ in rows], sum(found for _, found in rows)
        figures = f"{statistics.median(counts):8,.0f} median {statistics.fmean(counts):8,.0f} mean tokens"
        print(f"{name:38}{figures}; reached {reached} of {len(rows)} within {MOST_FILES} reads")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("speed")
    reading = commands.add_parser("tokens")
    reading.add_argument("trees", type=Path)
    reading.add_argument("labels", type=Path)
    reading.add_argument("--no-vectors", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(bare_environment(scratch / "home", models=True))
        if options.command == "speed":
            speed(scratch)
        else:
            tokens(scratch, options.trees, options.labels, not options.no_vectors)


if __name__ == "__main__":
    main()
