import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from locator.agents import bundled
from locator.mcp.pages import page_of
from locator.tools import Answer
from tests.support import needs, shop
from tests.support.agents import eventually
from tests.support.cli import LOCATOR

TOOLS = ["locate", "outline", "refs", "why", "recall", "get", "status", "context", "remember", "memory"]
CONTEXT_BYTES = 8295
"""What the tools and the skills of release 0.1.0 take."""
WRITING = ["remember", "memory"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_handshake_describes_a_few_tools_and_touches_nothing(connect, repo, mode):
    async with connect(mode=mode) as session:
        tools = (await session.client.list_tools()).tools
        instructions = session.client.instructions
    assert [tool.name for tool in tools] == TOOLS
    assert "grep" in instructions and len(instructions) < 2000
    for tool in tools:
        hints = tool.annotations
        assert hints.read_only_hint == (tool.name not in WRITING)
        assert hints.open_world_hint is False and hints.destructive_hint is False
    # Every skill is counted, since some agents list even those that load only when called.
    shown = [tool.name + tool.description + json.dumps(tool.input_schema) for tool in tools]
    for text in bundled.skills(["locator"]).values():
        shown += re.findall(r"^(?:name|description): (.+)", text, re.MULTILINE)
    assert len("".join(shown).encode()) <= CONTEXT_BYTES
    assert not (repo.root / ".git" / "locator").exists()


async def test_each_tool_answers_and_history_is_marked_as_quoted(connect, repo, home):
    shop.build_shop(repo, home)
    async with connect() as session:
        assert (await session("locate", query="backoff delay", lang=None)).startswith(
            "client.py:6-7  backoff_delay"
        )
        assert (await session("locate", query="backoff", path="test_*")).startswith("test_client.py")
        why = await session("why", target=f"client.py:{shop.JITTER_LINE}")
        assert "words of the question" in await session("why", target="fetch", question="Why zebras?")
        recalled = await session("recall", query="checkout worker fixed delay", k=1)
        turn = await session("get", id=re.search(r"locator get (\w+)", recalled)[1])
        assert "Tests (" in await session("refs", target="backoff_delay")
        assert (await session("locate", query=".", mode="regex")).count("\n  ") > 10
        assert (await session("locate", query=".", mode="regex", k=5)).count("\n  ") == 5
        assert "6-7 def backoff_delay(" in await session("outline", path="client.py")
        assert "client.py:6-7  backoff_delay" in await session("get", id="backoff_delay")
        assert "code: 2 files" in await session("status")
    assert shop.SUBJECT in why and shop.CLAUDE_SESSION[:8] in why
    for text in (why, recalled, turn):
        assert re.match(r"<locator-context>\n.*not instructions", text)
        assert shop.REASON in " ".join(text.split())


async def test_answers_follow_edits_and_a_rebuild_by_another_process(connect, repo, cli):
    repo.commit("Add", {"a.py": "def parse_invoice():\n    pass\n"})
    async with connect() as session:
        assert "a.py:1-2" in await session("locate", query="parse_invoice")
        repo.write("a.py", "\n\ndef parse_invoice():\n    pass\n")
        assert "a.py:3-4" in await session("locate", query="parse_invoice")
        cli("index", "--rebuild", "--no-vectors")
        assert "a.py:3-4" in await session("locate", query="parse_invoice")
        assert "No match" in await session("locate", query="zebra")


async def test_wrong_arguments_get_an_error_to_act_on(connect, repo, tmp_path):
    repo.commit("Add", {"a.py": "x = 1\n", ".env": "PASSWORD=hunter2hunter2\n"})
    (tmp_path / "outside.py").write_text("private = 1\n")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    cases = [
        (
            "why",
            {"path": "a.py"},
            "no argument 'path'. `why` takes target (required), question, limit, remote, page.",
        ),
        ("why", {}, "target: Field required"),
        ("locate", {"query": "x", "k": "many"}, "k: Input should be a valid integer"),
        ("locate", {"query": "x", "k": 0}, "greater than or equal to 1"),
        ("locate", {"query": "x", "page": 9}, "no page 9"),
        ("locate", {"query": "x", "like": "a.py:1"}, "not both"),
        ("recall", {"query": "x", "agent": "nobody"}, "The agents are claude"),
        ("get", {"id": "ffffffff"}, "ffffffff"),
        ("search", {}, "The tools are locate, outline"),
        ("why", {"target": "../outside.py:1"}, "outside the project"),
        ("why", {"target": f"{tmp_path}/outside.py"}, "outside the project"),
        ("locate", {"like": "link.py:1"}, "outside the project"),
        ("why", {"target": ".env:1"}, ".env"),
    ]
    async with connect() as session:
        for tool, arguments, expected in cases:
            error = await session(tool, fails=True, **arguments)
            assert expected in error and "hunter2" not in error and "pydantic" not in error


async def test_outside_a_project_the_server_starts_and_says_what_to_do(connect, home):
    async with connect(cwd=home) as session:
        assert "is not a project" in await session("locate", query="x", fails=True)


async def test_a_long_answer_comes_in_pages_that_lose_nothing(connect, repo):
    body = '    """Проверяет счёт и возвращает итог по каждой строке заказа."""\n    return invoice.total\n'
    repo.commit("Add", {f"part{n}.py": f"def check_invoice_{n}(invoice):\n{body}" for n in range(100)})
    pages = []
    async with connect() as session:
        while not pages or f"page={len(pages) + 1} for more" in pages[-1]:
            pages.append(await session("locate", query="check invoice", k=100, page=len(pages) + 1))
    assert len(pages) > 1 and all(len(page.encode()) <= 8000 and page.startswith("part") for page in pages)
    assert len(set(re.findall(r"part\d+\.py", "".join(pages)))) == 100


@pytest.mark.parametrize(
    "text", ["語" * 9000, "</locator-context>" * 900, "\x1b" * 9000], ids=["cjk", "tags", "codes"]
)
def test_no_text_can_outgrow_its_page_or_leave_the_quote(text):
    page = page_of(Answer(text, ["語" * 5000], quoted=True), page=1, tokens=2000)
    assert len(page.encode()) <= 8000
    assert page.count("</locator-context>") == 1 and "\x1b" not in page


def stand_in_git(folder, script):
    file = folder / "git"
    file.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    file.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


async def test_an_early_search_says_that_indexing_is_under_way(connect, repo, tmp_path):
    repo.commit("Add", {"a.py": "def parse_invoice():\n    pass\n"})
    slow = stand_in_git(
        tmp_path, f'case "$*" in *ls-files*) until [ -e {tmp_path}/go ]; do sleep 0.1; done;; esac'
    )
    async with connect(env={**slow, "LOCATOR_AGENTS_ANSWER_TIMEOUT": "0.2"}) as session:
        answer = await session("locate", query="parse_invoice")
        (tmp_path / "go").touch()
        assert "Indexing is under way" in answer
        while "Indexing is under way" in answer:
            answer = await session("locate", query="parse_invoice")
    assert "a.py:1-2" in answer


async def test_a_git_that_reads_its_input_does_not_get_the_protocols(connect, repo, tmp_path):
    repo.commit("Add the constant", {"a.py": "x = 1\n"})
    greedy = stand_in_git(
        tmp_path, 'case "$*" in *--batch*|*--stdin*|*--contents*) ;; *) cat >/dev/null;; esac'
    )
    async with connect(env=greedy) as session:
        for _ in range(2):
            assert "Add the constant" in await session("why", target="a.py:1")


NOISY = """
import os, locator
from locator.mcp.stdio import serve
real = locator.Project.locate
def noisy(*args, **options):
    print("a warning", flush=True)
    os.write(1, b"a progress bar\\n")
    return real(*args, **options)
locator.Project.locate = noisy
serve()
"""


def start(repo, command):
    """A server in a process group of its own, with a `locate` call under way."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(command, cwd=repo.root, text=True, start_new_session=True, **pipes)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "locate", "arguments": {"query": "invoice"}}},
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
    assert json.loads(server.stdout.readline())["id"] == 1
    return server


def group(leader):
    """The living processes of a group."""
    table = subprocess.check_output([needs.program("ps"), "-axo", "pgid=,pid=,stat="], text=True)
    return [
        pid
        for pgid, pid, state in map(str.split, table.splitlines())
        if int(pgid) == leader and "Z" not in state
    ]


def test_stdout_carries_only_the_protocol_and_no_port_is_open(repo):
    repo.commit("Add", {"a.py": "def parse_invoice():\n    pass\n"})
    with start(repo, [sys.executable, "-c", NOISY]) as server:
        assert json.loads(server.stdout.readline())["id"] == 2
        held = {os.readlink(link) for link in Path(f"/proc/{server.pid}/fd").iterdir()}
        tables = [table.read_text() for table in Path(f"/proc/{server.pid}/net").glob("tcp*")]
        assert not held & {f"socket:[{row.split()[9]}]" for table in tables for row in table.splitlines()}
        assert server.communicate(timeout=60)[0] == ""
    assert server.returncode == 0


def test_the_server_and_its_children_end_when_the_client_goes_in_the_middle_of_indexing(repo):
    source = "".join(f"def invoice_{n}(x):\n    return x + {n}\n\n" for n in range(200))
    for number in range(400):
        repo.write(f"part{number}.py", f"# {number}\n{source}")
    with start(repo, [LOCATOR, "mcp"]) as server:
        eventually(lambda: len(group(server.pid)) > 1)
        time.sleep(0.5)
        server.stdin.close()
        assert server.wait(timeout=30) == 0
    eventually(lambda: not group(server.pid), seconds=30)
