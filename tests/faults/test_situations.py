"""Situations that cut across the parts of the product."""

import json
import os
import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from locator import Project
from locator.search.embedders import OnnxEmbedder
from locator.search.models import cached_default_model
from locator.settings import user_file
from tests.faults.scenarios import LONG, NextRelease
from tests.faults.servers import mcp_server
from tests.support import shop
from tests.support.cli import LOCATOR, Cli
from tests.support.lsp import editing
from tests.support.machines import Machine, agree
from tests.support.repo import Repo
from tests.support.sample_code import FILES
from tests.support.samples import install_sample, sample_text
from tests.support.talk import Talk, files_holding
from tests.support.tools import conda_tool

LINE = f"client.py:{shop.JITTER_LINE}"
QUESTION = "checkout worker fixed delay"


def sessions_behind(project):
    return [session.id for session in project.why(LINE).commits[0].sessions]


async def test_forgotten_stays_gone_after_sync_rebuild_and_wiped_settings(repo, home, cli, tmp_path):
    transcripts = shop.build_shop(repo, home).transcripts
    remote, project = tmp_path / "remote", Project(repo.root)
    user_file().parent.mkdir(parents=True)
    user_file().write_text("[memory]\nfact_days = 30\n")
    project.sync(remote, conversations="all", approve=agree)
    teammate = Machine.cloning(repo, tmp_path / "teammate", "Other")
    teammate.push(remote, conversations="all")

    async with mcp_server(repo.root) as mcp, editing(repo.root) as editor:

        async def who_tells_it():
            answers = [
                cli("recall", QUESTION, code=None).stdout,
                cli("why", LINE).stdout,
                await mcp("recall", query=QUESTION),
                await mcp("why", target=LINE),
                json.dumps(await editor.ask("recall", query=QUESTION)),
                await editor.hover("client.py", "def back$0off_delay"),
            ]
            return [shop.REASON in " ".join(answer.split()) for answer in answers]

        assert await who_tells_it() == [True] * 6
        project.forget([session.id for session in project.sessions().sessions])
        teammate.push()
        project.sync(remote, approve=agree)
        shutil.rmtree(user_file().parent)
        for transcript in transcripts:
            os.utime(transcript)
        cli("index", "--rebuild", "--no-vectors")
        assert await who_tells_it() == [False] * 6
        assert shop.SUBJECT in await mcp("why", target=LINE)
    assert files_holding(shop.REASON, project.workspace.data_dir, repo.root, remote) == []
    assert files_holding(shop.REASON, home / ".claude")


def test_a_purged_transcript_is_found_after_sync_rebuild_and_upgrade(repo, home, tmp_path):
    shop.build_shop(repo, home)
    Project(repo.root).update_sessions()
    shutil.rmtree(home / ".claude")
    for release, step in [
        (Project, lambda project: project.sync(tmp_path / "remote", approve=agree)),
        (Project, lambda project: project.index(vectors=False, rebuild=True)),
        (NextRelease, lambda project: project.index(vectors=False)),
    ]:
        step(project := release(repo.root))
        assert shop.REASON in project.get(project.recall(QUESTION).results[0].id).text
        assert sessions_behind(project) == [shop.CLAUDE_SESSION]


async def test_two_projects_indexed_in_turn_are_both_found_by_new_processes(repo, cli, tmp_path, with_model):
    other = Repo.create(tmp_path / "books")
    repo.commit("Add", FILES)
    # Enough files to parse in parallel, which must work once LanceDB is loaded.
    other.commit("Add", {f"book{n}.py": f"def settle_{n}(ledger):\n    return {n}\n" for n in range(60)})
    for one in (repo, other):
        assert Project(one.root).index()["vectors"].complete
    assert cli.json("locate", "cartTotal")["results"][0]["path"] == "web/cart.js"
    assert Cli(other.root).json("locate", "settle_7")["results"][0]["path"] == "book7.py"
    assert cli.json("status")["code"]["files"] == len(FILES)
    async with mcp_server(repo.root) as mcp:
        assert (await mcp("locate", query="cartTotal")).startswith("web/cart.js")
        assert "book" not in await mcp("locate", query="settle_7 ledger")
        assert f"code: {len(FILES)} files" in await mcp("status")


async def test_running_servers_follow_a_rebuild_of_the_vectors(repo, cli, with_model):
    repo.commit("Add", FILES)
    Project(repo.root).index()
    question = "make a picture smaller"
    async with mcp_server(repo.root) as mcp, editing(repo.root) as editor:
        for path in ("web/cart.js", "web/basket.js"):
            assert (await mcp("locate", query=question)).startswith(path)
            assert (await editor.symbols(question))[0].location.uri == editor.uri(path)
            if path == "web/cart.js":
                repo.git("mv", path, "web/basket.js")
                Project(repo.root).index(rebuild=True)


def test_commits_never_fail_while_the_repository_is_read(repo, home, tmp_path):
    shop.build_shop(repo, home)
    repo.commit("Add", FILES)
    Project(repo.root).sync(tmp_path / "remote", conversations="cited", background=True, approve=agree)
    index, done = repo.root / ".git" / "index", threading.Event()

    def read():
        project = Project(repo.root)
        project.index(vectors=False)
        project.tidy()
        assert project.sync_if_allowed().remotes
        project.why("client.py")
        project.check()

    def keep_reading():
        try:
            for _ in range(3):
                read()
        finally:
            done.set()

    # A file with a new time tempts git to refresh its index, and for that it takes the lock.
    os.utime(repo.root / "client.py", (1e9, 1e9))
    before = index.stat()
    read()
    assert (index.stat().st_ino, index.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    with ThreadPoolExecutor(1) as thread:
        reader, number = thread.submit(keep_reading), 0
        while not done.wait(0.02):
            repo.commit("Count", {"counter.py": f"count = {(number := number + 1)}\n"})
        reader.result()
    assert number


def test_reftable_refs(tmp_path, home):
    os.environ["PATH"] = os.pathsep.join([str(conda_tool("git=2.51") / "bin"), os.environ["PATH"]])
    os.environ["GIT_DEFAULT_REF_FORMAT"] = "reftable"
    repo = Repo.create(tmp_path / "shop")
    assert (repo.root / ".git" / "reftable").is_dir()
    sha, cli = shop.build_shop(repo, home).sha, Cli(repo.root)
    cli("index", "--no-vectors")
    (commit,) = cli.json("why", LINE)["commits"]
    assert (commit["sha"], commit["sessions"][0]["id"]) == (sha, shop.CLAUDE_SESSION)

    # No file named HEAD changes with this format, so a new commit must be noticed in another way.
    repo.git("switch", "-qc", "refunds")
    later = repo.commit("Book refunds as negative sales", {"books.py": "def book_refund():\n    pass\n"})
    assert cli.json("locate", "book_refund")["results"][0]["path"] == "books.py"
    assert cli.json("why", "books.py:1")["commits"][0]["sha"] == later
    assert later.startswith(cli.json("recall", "negative sales")["results"][0]["id"])


def test_sessions_in_a_row_leave_no_process_behind(repo):
    repo.commit("Add", FILES)
    start = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": start},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "why", "arguments": {"target": "cartTotal"}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    for _ in range(50 if LONG else 2):
        with subprocess.Popen([LOCATOR, "mcp"], cwd=repo.root, start_new_session=True, **pipes) as server:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                assert "id" not in message or "result" in json.loads(server.stdout.readline())
        with pytest.raises(ProcessLookupError):
            os.killpg(server.pid, 0)


def test_a_main_conversation_leads_hundreds_of_subagents(repo):
    main = Talk(repo.root).user("Why are refunds booked as negative sales?")
    main.agent("Refunds are booked as negative sales so that the daily total needs no second table.")
    for number in range(200):
        helper = Talk(repo.root, f"helper {number}", folder=main.file.with_suffix("") / "subagents")
        mark = {"isSidechain": True, "agentId": f"a{number}", "sessionId": main.id}
        helper.user("Look for refunds.", **mark).agent(f"Refunds: negative sales in {number}.", **mark)
    main.resumed("again").user("Go on.")
    hits = Project(repo.root).recall("refunds negative sales").results
    assert "booked as negative sales" in hits[0].text
    assert len({hit.text for hit in hits}) == len(hits)


def test_opencode_in_both_of_its_forms_is_stored_once(repo, home):
    (database,) = install_sample("opencode", home, repo.root)
    project, export = Project(repo.root), json.loads(sample_text("opencode", "export.json", repo.root))
    before = project.update_sessions()
    files = {f"session/project/{export['info']['id']}": export["info"]}
    for message in export["messages"]:
        files[f"message/{export['info']['id']}/{message['info']['id']}"] = message["info"]
        files |= {f"part/{message['info']['id']}/{part['id']}": part for part in message["parts"]}
    for name, record in files.items():
        Repo(database.parent).write(f"storage/{name}.json", json.dumps(record))
    after = project.update_sessions()
    assert after.sessions_read and (after.sessions, after.turns) == (before.sessions, before.turns)


@pytest.mark.parametrize(
    ("table", "commands"), [("said_words_data", ["status", "recall"]), ("passages", ["recall", "status"])]
)
def test_status_is_not_healthy_when_a_search_would_fail(repo, home, cli, table, commands):
    shop.build_shop(repo, home)
    project = Project(repo.root)
    project.update_sessions()
    file = project.workspace.data_dir / "memory.sqlite"
    with closing(sqlite3.connect(file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    sound = file.read_bytes()
    file.write_bytes(sound[: (page - 1) * 4096] + b"\xff" * 4096 + sound[page * 4096 :])
    for command in commands:
        assert "is damaged" in cli(command, *[QUESTION][: command == "recall"], code=2).stderr
    file.write_bytes(sound)
    assert project.status()["sessions"].sessions


def test_a_model_of_another_width_embeds_from_stored_text(repo, with_model, tmp_path, monkeypatch):
    talk = Talk(repo.root).user("Customers complain that the pictures load slowly.")
    project = Project(repo.root)
    project.remember("decision", "Money is stored as whole cents.")
    total = project.index()["vectors"].added
    talk.file.unlink()

    def narrower(self, text, whole=OnnxEmbedder._vector, **options):
        vector = whole(self, text, **options)[:256]
        return vector / (vector @ vector) ** 0.5

    monkeypatch.setattr(OnnxEmbedder, "_vector", narrower)
    os.environ["LOCATOR_EMBEDDING_MODEL"] = str(shutil.copytree(cached_default_model(), tmp_path / "narrow"))
    assert "pictures" in project.recall("pictures").results[0].text
    assert project.index()["vectors"].added == total
    assert "pictures" in project.recall("users unhappy about sluggish images").results[0].text
    assert "cents" in project.recall("how we keep currency amounts").results[0].text


def test_the_disk_stays_small_over_rounds_of_edits(repo, with_model):
    def module(number, edit=0):
        return "".join(
            f"def step_{number}_{n}(order):\n    return order.total * {edit + n}\n\n\n" for n in range(8)
        )

    repo.commit("Add", {f"part{number}.py": module(number) for number in range(10)})
    project = Project(repo.root)
    for edit in range(500 if LONG else 20):
        repo.write(f"part{edit % 10}.py", module(edit % 10, edit).replace(f"* {edit + 3}\n", "* 3\n"))
        project.index()
    worn = project.status()["storage"].cache_bytes
    project.index(rebuild=True)
    fresh = project.status()["storage"].cache_bytes
    assert worn < 4 * fresh
