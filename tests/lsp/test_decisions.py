from lsprotocol import types as lsp

from locator import Project
from tests.support.lsp import editing, until
from tests.support.shop import CLIENT

NAME = "def $0backoff_delay"
DECISION = "Keep full jitter"
RATIONALE = "Workers must not retry in step"
CHANGED = CLIENT.replace("random.uniform(0, min(cap, base * 2**attempt))", "1")


def decide(cli, at="backoff_delay", **options):
    cli("remember", "decision", DECISION, "--why", RATIONALE, "--at", at, **options)


async def test_a_decision_shows_in_hover_and_lens_as_soon_as_it_is_made(editor, cli):
    assert DECISION not in await editor.hover("client.py", NAME)
    decide(cli)
    assert (await editor.hover("client.py", NAME)).startswith(f"**Decision:** {DECISION} — {RATIONALE}")
    assert DECISION not in await editor.hover("client.py", "def $0fetch")
    await until(lambda: editor.lens_refreshes)

    editor.show("client.py", "# moved\n\n" + CLIENT)
    (lens,) = [lens for lens in await editor.lenses("client.py") if DECISION in lens.command.title]
    assert lens.command.title == f"Decision: {DECISION}"
    assert lens.range.start == editor.at("client.py", "$0def backoff_delay")[1]
    assert RATIONALE in (await editor.ask("conversation", **lens.command.arguments[0]))["markdown"]


async def test_a_hint_follows_staleness_in_the_buffer_and_in_the_store(editor, repo, cli):
    def hints():
        return editor.client.diagnostics.get(editor.uri("client.py"))

    decide(cli)
    editor.show("client.py", CHANGED)
    (hint,) = await until(hints)
    assert (hint.severity, hint.range.start) == (lsp.DiagnosticSeverity.Hint, editor.at("client.py", NAME)[1])
    assert f"**Stale decision:** {DECISION}" in await editor.hover("client.py", NAME)
    editor.show("client.py", CLIENT)
    await until(lambda: not hints())

    repo.write("client.py", CHANGED)
    editor.show("client.py")
    (hint,) = await until(hints)
    cli(*hint.message.split("`")[1].split()[1:])
    await until(lambda: not hints())


async def test_a_proposal_is_not_shown(editor, repo, cli):
    decide(cli, env={"CLAUDECODE": "1"})
    assert Project(repo.root).memories(status="proposed").memories
    assert DECISION not in await editor.hover("client.py", NAME)
    assert not [lens for lens in await editor.lenses("client.py") if DECISION in lens.command.title]


async def test_a_decision_outside_any_symbol_shows_on_its_first_line(shop, cli):
    decide(cli, at="client.py:1-2")
    async with editing(shop.repo.root) as editor:
        assert DECISION in await editor.hover("client.py", "import $0random")
        assert await editor.hover("client.py", "import $0urllib") is None
