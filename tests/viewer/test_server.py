import asyncio
import json
import os
import shutil
import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from locator import Project
from locator.mcp.tools import READING, WRITING
from locator.viewer.tokens import Tokens
from tests.support import shop
from tests.support.cli import LOCATOR
from tests.support.netns import loopback_only
from tests.support.repo import Repo
from tests.support.talk import files_holding
from tests.support.web import DECISION, running

CLAIM = {"kind": "decision", "text": "Orders are kept for seven years"}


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

    # The server does not know who reads, so it names the speaker.
    named = cli("why", "client.py:7", "--json").stdout.replace('"speaker": "you"', '"speaker": "Dev"')
    assert get("why", target="client.py:7") == json.loads(named)
    assert get("why", target="fetch", question="Why jitter?")["question"] == "Why jitter?"
    assert get("refs", target="backoff_delay", tests=True) == cli.json("refs", "backoff_delay", "--tests")
    hits = get("locate", query="backoff delay", paths=["*.py", "!test_*"], k=1)["results"]
    assert [hit["symbol"] for hit in hits] == ["backoff_delay"]
    assert get("outline", path="client.py") == cli.json("outline", "client.py")
    assert get("locate", query="def ", mode="exact", k=1) == cli.json(
        "locate", "--mode", "exact", "-k1", "def "
    )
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


def test_a_report_too_long_for_an_address_is_posted(showcase, team):
    client, report = team(), "backoff_delay waits too long\n" + "It stalls. " * 20_000
    hits = client.post("/api/v1/locate", json={"query": report[:200_000], "k": 1}).json()["results"]
    assert [hit["symbol"] for hit in hits] == ["backoff_delay"]
    assert "the limit is 200,000" in client.post("/api/v1/locate", json={"query": report}).json()["error"]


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


def test_a_server_that_has_had_a_token_stays_closed(cli, team, tokens, home):
    def answers(client):
        asked = [client.get("/api/v1/memories"), client.post("/api/v1/remember", json=CLAIM)]
        asked += [client.post("/mcp", json={}), client.get("/", follow_redirects=True)]
        return {answer.status_code for answer in asked}

    cli("serve", "token", "revoke", "nobody", code=2)
    unaware = team()
    assert unaware.get("/api/v1/memories").status_code == 200
    tokens.add("dev")
    assert "lets nobody in" in cli("serve", "token", "revoke", "dev").stderr
    assert answers(unaware) == answers(team()) == {401}
    next(home.rglob("tokens.json")).unlink()
    assert answers(team()) == {401}
    assert team().get("/api/v1/memories", headers=bearer(tokens.add("dev")[1])).status_code == 200


def test_a_checkout_stays_closed_in_another_store(repo, cli, tmp_path):
    assert not Tokens(tmp_path, repo.root).are_required()
    cli("serve", "token", "add", "dev")
    assert Tokens(tmp_path, repo.root).are_required()


def test_an_empty_file_of_tokens_tells_that_the_last_was_revoked(repo, team):
    (Project(repo.root).workspace.data_dir / "tokens.json").write_text('{"format": 1, "tokens": {}}')
    assert team().get("/api/v1/memories").status_code == 401


async def test_a_token_reaches_only_its_project(repo, team, tokens, tmp_path):
    repo.commit("Start", {"a.py": "x = 1\n"})
    diary = Repo.create(tmp_path / "diary")
    diary.commit("Begin", {"pay.py": "def salary():\n    return 'wombat'\n"})
    (repo.root / "link.py").symlink_to(diary.root / "pay.py")
    project, other = Project(repo.root), Project(diary.root)
    private = other.remember("task", "Ask the wombat team about salary", scope="global", pin=True).memory
    foreign = other.remember("task", "Salary talk with the wombat team").memory
    project.remember("fact", "Salary runs are on Fridays")
    project.use_global()
    # A remote of this project's, in whose place another's has been put.
    project.sync(tmp_path / "shared", name="team", approve=lambda outgoing: True)
    shutil.rmtree(tmp_path / "shared")
    other.sync(tmp_path / "shared", approve=lambda outgoing: True)
    assert "wombat" in project.context().text and "wombat" in project.remote("team").get(foreign.id).text

    secret, client = tokens.add("dev", write=True)[1], team()
    address, ids = str(client.base_url).rstrip("/"), [private.id, private.id[:4], foreign.id]
    outside = ["../diary/pay.py:2", f"{diary.root}/pay.py:2", "link.py:2"]
    asked = [("get", {"id": id}) for id in ids] + [("why", {"target": place}) for place in outside]
    asked += [("locate", {"like": place}) for place in outside]
    asked += [(name, {"query": "salary"}) for name in ("recall", "context", "locate")]
    asked += [("context", {}), ("status", {}), ("locate", {"query": "salary", "repos": str(diary.root)})]
    written = [{"kind": "note", "text": "Mine", "at": [place]} for place in outside]
    written += [{"kind": "note", "text": "Mine", "scope": "global"}]

    by_api = [*asked, ("memories", {}), ("memories", {"scope": "global"})]
    answers = [
        client.get(f"/api/v1/{name}", params=given, headers=bearer(secret)).text for name, given in by_api
    ]
    for given in written:
        assert client.post("/api/v1/remember", json=given, headers=bearer(secret)).status_code == 400
    base = client.post("/", data={"token": secret}, headers={"Origin": address}).headers["location"]
    pages = ["", "memory", "review", "status", "?q=salary", "code/link.py"]
    pages += [f"{page}/{id}" for page in ("memory", "get", "forget") for id in ids]
    answers += [client.get(base + page, follow_redirects=True).text for page in pages]
    assert "not on this machine" not in client.get(base + "status").text

    asked += [
        ("memory", {}),
        *(("memory", {"action": how, "id": id}) for how in ("show", "done") for id in ids),
    ]
    asked += [("recall", {"query": "salary", "remote": one}) for one in ("team", str(tmp_path / "shared"))]
    asked += [("get", {"id": foreign.id, "remote": "team"}), *(("remember", given) for given in written)]
    async with mcp_client(address, secret) as mcp:
        answers += [(await mcp.call_tool(name, given)).content[0].text for name, given in asked]

    assert sum("Fridays" in answer for answer in answers) >= 6
    assert not [answer for answer in answers if "wombat" in answer or "global memor" in answer]
    assert project.memory(private.id).versions == [private]
    assert [one.kind for one in project.memories(scope="project", status="all").memories] == ["fact"]


async def test_errors_name_no_folder_of_the_server(repo, team, tokens, tmp_path):
    repo.commit("Start", {"a.py": "x = 1\n"})
    secret, client = tokens.add("dev")[1], team()
    address = str(client.base_url).rstrip("/")
    base = client.post("/", data={"token": secret}, headers={"Origin": address}).headers["location"]
    answers = [client.get("/api/v1/why?target=../b.py:1", headers=bearer(secret)).text]
    answers.append(client.get(base + "why?target=../b.py:1").text)
    async with mcp_client(address, secret) as mcp:
        answers.append((await mcp.call_tool("why", {"target": "../b.py:1"})).content[0].text)
    assert all("outside the project" in answer for answer in answers)
    (Project(repo.root).workspace.data_dir / "memory.sqlite").write_text("No database" * 100)
    answers.append(team().get("/api/v1/memories", headers=bearer(secret)).text)
    assert "memory.sqlite" in answers[-1]
    assert not [answer for answer in answers if str(tmp_path) in answer]


async def test_a_token_reads_its_projects_remote(repo, team, tokens, tmp_path):
    repo.commit("Start", {"a.py": "x = 1\n"})
    project = Project(repo.root)
    id = project.remember("fact", "Salary runs are on Fridays").memory.id
    project.sync(tmp_path / "shared", name="team", approve=lambda outgoing: True)
    async with mcp_client(str(team().base_url).rstrip("/"), tokens.add("dev")[1]) as mcp:
        assert "Fridays" in (await mcp.call_tool("get", {"id": id, "remote": "team"})).content[0].text


def test_a_write_may_name_the_version_that_it_read(team):
    client = team()

    def post(text, status=200, **more):
        answer = client.post("/api/v1/remember", json={"kind": "task", "key": "next", "text": text} | more)
        assert answer.status_code == status, answer.text
        return answer.json()

    first = post("Write the importer")["memory"]["version"]
    post("Test the importer", version=first)
    assert "text now: Test the importer" in post("Drop the importer", 409, version=first)["error"]
    assert "not a version" in post("Drop the importer", 400, version=first, key="other")["error"]
    assert [one["text"] for one in client.get("/api/v1/memories").json()["memories"]] == ["Test the importer"]
    assert post("Ship the importer")["outcome"] == "updated"


def test_the_pages_name_who_is_signed_in_until_they_sign_out(team, tokens):
    client = team()
    origin = {"Origin": str(client.base_url).rstrip("/")}
    page = client.get("/", follow_redirects=True)
    assert "No sign-in" in page.text and "Sign out" not in page.text
    base, secret = page.url.path, tokens.add("reader")[1]
    client.post("/", data={"token": secret}, headers=origin)
    cookie = client.cookies["locator"]
    assert secret not in cookie and ">reader</span><button>Sign out" in client.get(base).text
    # The browser sends no cookie to these, so they cannot know.
    for elsewhere in (client.get("/"), client.post("/", data={"token": "wrong"}, headers=origin)):
        assert "<h1>Sign in</h1>" in elsewhere.text and "signed in" not in elsewhere.text
    assert client.post(base + "sign-out", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    left = client.post(base + "sign-out", headers=origin).text
    assert "Signed out" in left and "reader" not in left and not client.cookies
    assert client.get(base, headers={"Cookie": f"locator={cookie}"}).status_code == 401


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
    # On a busy machine the first search may take longer than a client is kept waiting by default.
    os.environ["LOCATOR_AGENTS_ANSWER_TIMEOUT"] = "300"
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
