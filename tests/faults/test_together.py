import asyncio
import json
import random

from locator import Project
from locator.agents.worker import failure_file
from locator.store.files import locked
from tests.faults.scenarios import LONG, SEED, answers, assert_sound
from tests.faults.servers import mcp_server
from tests.support import shop
from tests.support.agents import eventually, stored_agents
from tests.support.lsp import editing
from tests.support.sample_code import FILES
from tests.support.talk import Talk

ROUNDS = 20 if LONG else 2


async def test_command_servers_and_hooks_at_work_together(repo, home, cli):
    shop.build_shop(repo, home)
    repo.commit("Add the shop", FILES)
    before = Project(repo.root).update_sessions().sessions
    chance, acknowledged = random.Random(SEED), set()

    async def at_the_terminal(number):
        await asyncio.to_thread(cli, "remember", "task", text := f"Audit refund {number}")
        acknowledged.add(text)
        await asyncio.to_thread(cli, "index", "--no-vectors", *["--rebuild"][: number % 2])

    async def as_an_agent(number):
        assert (await mcp("locate", query="cartTotal")).startswith("web/cart.js")
        await mcp("remember", kind="task", text=(text := f"Check ledger {number}"))
        acknowledged.add(text)
        assert shop.SUBJECT in await mcp("why", target=f"client.py:{shop.JITTER_LINE}")

    async def in_the_editor(number):
        code = {f"books/l{number}.py": f"def refund_{number}(ledger):\n    ledger.book(-{number})\n"}
        await asyncio.to_thread(repo.commit, f"Book refund {number}", code)
        assert (await editor.symbols(f"refund_{number}"))[0].name == f"refund_{number}"
        assert (await editor.ask("recall", query="checkout worker fixed delay"))["results"]

    async def by_a_hook(number):
        talk = Talk(repo.root, str(number)).user(f"Explain refund {number}.").agent("It is a negative sale.")
        event = {"hook_event_name": "Stop", "session_id": talk.id, "cwd": str(repo.root)}
        await asyncio.to_thread(cli, "hook", "claude", input=json.dumps(event))

    async def soon(work, number):
        await asyncio.sleep(chance.uniform(0, 0.3))
        await work(number)

    async def keep_asking():
        while not finished.done():
            assert (await mcp("locate", query="hash_password")).startswith("shop/auth.py")
            assert (await editor.symbols("cartTotal"))[0].name == "cartTotal"
            await asyncio.sleep(0.05)

    async with mcp_server(repo.root) as mcp, editing(repo.root) as editor:
        for number in range(ROUNDS):
            parties = (at_the_terminal, as_an_agent, in_the_editor, by_a_hook)
            finished = asyncio.gather(*(soon(work, number) for work in parties))
            await asyncio.gather(finished, keep_asking())

    project = Project(repo.root)
    eventually(lambda: stored_agents(repo.root) == {"claude": before + ROUNDS})
    eventually(lambda: not list(project.workspace.cache_dir.glob("hooks.*.wanted")))
    with locked(project.workspace.cache_dir / "hooks.running.lock"):
        assert not failure_file(project.workspace).exists()
    assert {memory.text for memory in project.memories(kinds=["task"]).memories} == acknowledged
    assert_sound(repo.root, home)
    project.index(vectors=False)
    found = answers(project)
    project.index(vectors=False, rebuild=True)
    assert answers(project) == found
