import asyncio
import json
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from locator import Project
from locator.mcp.tools import READING, WRITING
from locator.viewer.access import TeamAccess
from locator.viewer.app import build_app
from locator.viewer.tokens import Tokens
from tests.support import shop
from tests.support.cli import LOCATOR
from tests.support.netns import loopback_only
from tests.support.talk import files_holding
from tests.support.web import DECISION, running

CLAIM = {"kind": "decision", "text": "Orders are kept for seven years"}


@pytest.fixture
def tokens(repo):
    return Tokens(Project(repo.root).workspace.data_dir)


@pytest.fixture
def team(repo, serve, tokens):
    def start(*names):
        return serve(build_app(Project(repo.root), TeamAccess(tokens, "127.0.0.1", names), for_programs=True))

    return start


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@asynccontextmanager
async def mcp_client(address, secret, **options):
    async with httpx2.AsyncClient(headers=bearer(secret), timeout=300, trust_env=False) as http:
        transport = streamable_http_client(f"{address}/mcp", http_client=http)
        async with Client(
            transport, client_info=Implementation(name="codex", version="1"), **options
        ) as client:
            yield client


def test_the_api_answers_as_the_commands_do(showcase, team, cli):
    client = team()

    def get(name, status=200, **arguments):
        answer = client.get(f"/api/v1/{name}", params=arguments)
        assert answer.status_code == status, answer.text
        return answer.json()

    assert get("why", target="client.py:7") == cli.json("why", "client.py:7")
    hits = get("locate", query="backoff delay", paths=["*.py", "!test_*"], k=1)["results"]
    assert [hit["symbol"] for hit in hits] == ["backoff_delay"]
    turn = get("recall", query="jitter fixed delay", kinds="turn")["results"][0]
    assert get("get", id=turn["id"])["session"] == shop.CLAUDE_SESSION
    assert [one["text"] for one in get("memories", kinds="decision")["memories"]] == [DECISION]
    assert DECISION in get("context", query="full jitter")["text"]
    assert get("status")["code"]["files"] == 2
    assert "It takes query, k" in get("locate", 400, query="x", repos="/")["error"]
    assert "k must be" in get("locate", 400, query="x", k=0)["error"]
    assert "target" in get("why", 400)["error"]
    assert "outside the project" in get("locate", 400, like="../x.py:1")["error"]
    assert get("forget", 404)["error"]
    assert "except OSError" in json.dumps(get("memories", stale=True))
    cli.cwd.joinpath(".locator.toml").write_text('[privacy]\ndeny = ["client.py"]\n')
    assert "except OSError" not in json.dumps(get("memories", stale=True))


def test_writes_are_attributed_and_gated(repo, team, tokens):
    reader, writer = tokens.add("reader")[1], tokens.add("writer", write=True)[1]
    client = team()

    def post(secret, status, **options):
        answer = client.post(
            "/api/v1/remember", headers=bearer(secret) | options.pop("headers", {}), **options
        )
        assert answer.status_code == status, answer.text
        return answer.json()

    post("wrong", 401, json=CLAIM)
    post(reader, 403, json=CLAIM)
    post(writer, 403, json=CLAIM, headers={"Origin": "http://127.0.0.1:1"})
    post(writer, 415, content=json.dumps(CLAIM))
    post(writer, 400, json=CLAIM | {"agent": ""})
    post(writer, 400, content=b"\xff{", headers={"Content-Type": "application/json"})
    assert not Project(repo.root).review().proposals
    saved = post(writer, 200, json=CLAIM)
    assert (saved["outcome"], saved["memory"]["owner"], saved["memory"]["source"]) == (
        "proposed",
        "writer",
        "agent:api",
    )

    origin = {"Origin": str(client.base_url).rstrip("/")}
    assert 'name="next" value="/review"' in client.get("/v/earlier-launch/review").text
    assert client.get("/", params={"token": writer}).status_code == 401
    page = client.post("/", data={"token": writer, "next": "/review"}, headers=origin, follow_redirects=True)
    assert CLAIM["text"] in page.text and "Accept" not in page.text
    base, id = page.url.path.removesuffix("/review"), saved["memory"]["id"]
    for action in (f"/memory/{id}/accept", f"/forget/{id}"):
        assert client.post(base + action, headers=origin).status_code == 403
    tokens.revoke("writer")
    assert client.get(base + "/review").status_code == 401


def test_tokens_are_hashed_and_a_running_server_follows_them(repo, cli, team, home):
    client = team()
    assert client.get("/api/v1/memories").status_code == 200
    assert client.get("/", follow_redirects=True).status_code == 200
    assert "No lesson yet" in client.get("/v/earlier-launch/memory?kind=lesson", follow_redirects=True).text
    added = cli.json("serve", "token", "add", "dev", "--write")
    assert not files_holding(added["token"], home, repo.root)
    listed = cli("serve", "token", "list").stdout
    assert listed.split()[:2] == [added["id"], "write"] and added["token"] not in listed
    assert client.get("/api/v1/memories").status_code == 401
    assert client.post("/mcp", json={}).status_code == 401
    assert client.get("/api/v1/memories", headers=bearer(added["token"])).status_code == 200
    cli("serve", "token", "revoke", added["id"])
    for headers in (bearer(added["token"]), {}):
        assert client.get("/api/v1/memories", headers=headers).status_code == 401
    assert "no token or person" in cli("serve", "token", "revoke", "dev", code=2).stderr
    next(home.rglob("tokens.json")).write_text("[")
    assert client.get("/api/v1/memories").status_code == 500


def test_only_named_hosts_are_answered(team, tokens):
    headers = bearer(tokens.add("dev")[1])
    client = team("memory.example.com")
    for host, status in (("memory.example.com", 200), ("localhost:1", 200), ("other.example.com", 421)):
        assert client.get("/api/v1/memories", headers=headers | {"Host": host}).status_code == status
    assert (
        client.post("/mcp", json={}, headers=headers | {"Origin": "https://example.com"}).status_code == 403
    )


def test_other_addresses_need_tokens(repo, tokens):
    fetch = (
        "import httpx2, sys\n"
        "for token in ('', sys.argv[1]):\n"
        "    headers = {'Authorization': f'Bearer {token}'.strip(), 'Host': '192.0.2.1:7437'}\n"
        "    answer = httpx2.get('http://127.0.0.1:7437/api/v1/memories', headers=headers, timeout=60)\n"
        "    print(answer.status_code)"
    )
    with loopback_only() as net:
        for exposed in (["--host", "0.0.0.0"], ["--host", ""], ["--allow-host", "memory.example.com"]):
            refused = net.run([LOCATOR, "serve", *exposed], cwd=repo.root, code=2, timeout=60)
            assert "locator serve token add" in refused.stderr and not refused.stdout
        secret = tokens.add("dev")[1]
        net.start([LOCATOR, "serve", "--host", "0.0.0.0"], cwd=repo.root)
        net.wait_for_port(7437)
        assert net.run([sys.executable, "-c", fetch, secret]).stdout.split() == ["401", "200"]


async def test_twenty_mcp_clients_at_once(repo, showcase, tokens):
    reader = tokens.add("reader")[1]
    writers = {f"person{number}": tokens.add(f"person{number}", write=True)[1] for number in range(20)}

    async def work(address, person, mode):
        async with mcp_client(address, writers[person], mode=mode) as client:
            found = await client.call_tool("locate", {"query": "backoff delay"})
            assert "client.py:6" in found.content[0].text
            saved = await client.call_tool("remember", {"kind": "fact", "text": person, "key": person})
            assert not saved.is_error, saved.content

    with running(repo.root, "serve", "--port", 0) as address:
        async with mcp_client(address, reader) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == {*READING, *WRITING}
            assert (await client.call_tool("remember", CLAIM)).is_error
        await asyncio.gather(
            *(work(address, *pair) for pair in zip(writers, ["legacy", "auto"] * 10, strict=True))
        )
    proposed = [one.memory for one in showcase.project.review().proposals if one.id != showcase.proposal]
    assert {(one.text, one.owner, one.source) for one in proposed} == {(p, p, "agent:codex") for p in writers}
