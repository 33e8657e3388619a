import re
import shutil
from dataclasses import replace

from mcp import Client
from mcp.types import Implementation

from locator import Project
from locator.mcp.callers import client_caller
from locator.mcp.server import build_server
from tests.support import shop
from tests.support.cli import Cli

DECISION = "Retries use full jitter, never a fixed delay."
CODEX = Implementation(name="codex-mcp-client", version="1")


async def test_a_decision_waits_for_a_person_and_no_tool_shows_it_until_then(connect, repo, cli):
    repo.commit("Add", {"client.py": shop.CLIENT})
    questions = {
        "recall": {"query": "full jitter retries"},
        "why": {"target": "backoff_delay"},
        "locate": {"query": "backoff_delay"},
        "context": {},
        "memory": {},
    }
    async with connect(client_info=CODEX) as session:
        await session(
            "remember", kind="decision", text=DECISION, why="Workers fail together.", at=["backoff_delay"]
        )
        for tool, arguments in questions.items():
            assert DECISION not in await session(tool, **arguments)
        assert DECISION in await session("memory", status="proposed")
        assert "proposals for `locator review`: 1" in await session("status")
        [proposal] = cli.json("review", "list")["proposals"]
        for action in ("accept", "verify"):
            await session("memory", action=action, id=proposal["id"], fails=True)

        assert cli.json("review", "accept", proposal["id"])["memory"]["source"] == "user+agent:codex"
        for tool, arguments in questions.items():
            assert DECISION in await session(tool, **arguments)
        assert "Workers fail together." in await session("memory", action="show", id=proposal["id"])
        await session("memory", action="done", id=proposal["id"])
        assert DECISION in await session("memory")


async def test_a_task_goes_straight_in_and_can_be_finished(connect):
    async with connect() as session:
        await session("remember", kind="task", text="Cap the retries.", tags=["client"])
        listed = await session("memory", kind="task", tag="client")
        await session("memory", action="done", id=re.search(r"(\w{8})  task", listed)[1])
        assert "Cap the retries." not in await session("memory", kind="task")
        assert "Cap the retries." in await session("memory", status="done")

        assert "The kinds are fact" in await session("remember", kind="idea", text="x", fails=True)
        assert "no_such" in await session("remember", kind="fact", text="x", at=["no_such"], fails=True)
        assert "outside" in await session("remember", kind="fact", text="x", at=["../a.py:1"], fails=True)
        assert "need one" in await session("memory", action="done", fails=True)


async def test_who_calls_and_whether_they_may_write_is_settled_at_each_call(repo):
    project, rights = Project(repo.root), iter([("Ana", True), ("Ben", False), ("Ben", False)])

    def caller(context):
        person, may_write = next(rights)
        return replace(client_caller(context), person=person, may_write=may_write)

    async with Client(build_server(lambda: project, caller), client_info=CODEX) as client:
        await client.call_tool("remember", {"kind": "task", "text": "Cap the retries."})
        [task] = project.memories().memories
        refused = [
            await client.call_tool("remember", {"kind": "note", "text": "Anything."}),
            await client.call_tool("memory", {"action": "done", "id": task.id}),
        ]
        assert not (await client.call_tool("memory", {})).is_error
    assert all(one.is_error and "may only read" in one.content[0].text for one in refused)
    assert [(one.owner, one.source) for one in project.memories().memories] == [("Ana", "agent:codex")]


async def test_a_remote_is_asked_only_if_the_user_has_bound_it(connect, repo, tmp_path):
    repo.commit("Add", {"client.py": shop.CLIENT})
    repo.git("clone", "-q", repo.root, tmp_path / "theirs")
    for root in (repo.root, tmp_path / "theirs"):
        repo.git("-C", root, "config", "remote.origin.url", "https://example.com/shop")
    theirs = Cli(tmp_path / "theirs")
    apart = {"LOCATOR_DATA_DIR": str(tmp_path / "their-data")}
    theirs("sync", tmp_path / "team", "--yes", env=apart)
    Cli(repo.root)("sync", tmp_path / "team", "--pull")
    saved = theirs.json("remember", "decision", DECISION, "--at", "backoff_delay", env=apart)
    theirs("sync", env=apart)

    async with connect() as session:
        assert DECISION not in await session("recall", query="full jitter")
        assert DECISION in await session("recall", query="full jitter", remote="team")
        assert DECISION in await session("why", target="client.py:7", remote="team")
        assert DECISION in await session("get", id=saved["memory"]["id"], remote="team")
        assert "team" in await session("status")
        unbound = shutil.copytree(tmp_path / "team", tmp_path / "unbound")
        refused = await session("recall", query="full jitter", remote=str(unbound), fails=True)
        assert DECISION not in refused
