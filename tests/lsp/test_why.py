import asyncio
import json
import stat
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from markdown_it import MarkdownIt
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from locator import Project
from tests.support.lsp import capabilities, editing, until
from tests.support.shop import CLAUDE_SESSION, CLIENT, REASON, REQUEST, SUBJECT
from tests.support.talk import Talk

NAME = "def $0backoff_delay"
BODY = "return $0random.uniform"


def pages(repo):
    return list(Project(repo.root).workspace.data_dir.glob("pages/*/*"))


async def shown(editor, command):
    """The file that `command` makes the editor open, and its lines from the cursor on."""
    await editor.execute(command)
    request = editor.client.shown_documents.pop()
    file = Path(to_fs_path(request.uri))
    return file, file.read_text(encoding="utf-8").split("\n")[request.selection.start.line :]


async def test_hover_on_a_definition_tells_commit_request_and_reason(editor, shop):
    hover = await editor.hover("client.py", NAME)
    assert all(part in hover for part in (SUBJECT, shop.sha[:7], REQUEST, REASON, "Claude Code"))
    assert len(hover) < 800
    assert "Add inventory client" in await editor.hover("client.py", "def $0fetch")
    assert await editor.hover("client.py", BODY) is None


async def test_hover_follows_an_unsaved_buffer_and_is_quiet_on_new_code(editor):
    editor.show("client.py", ("def just_typed():\n    return 42\n\f\n\n" + CLIENT).replace("\n", "\r\n"))
    assert REASON in await editor.hover("client.py", NAME)
    assert await editor.hover("client.py", "def $0just_typed") is None


async def test_a_commit_made_outside_the_editor_shows_at_once(editor, repo):
    repo.write("new.py", "def fresh():\n    return 42\n")
    assert await editor.hover("new.py", "def $0fresh") is None
    repo.commit("Answer everything\n\nAsked for by the board.")
    assert "Asked for by the board." in await editor.hover("new.py", "def $0fresh")


async def test_settings_widen_or_silence_hover(shop, repo):
    async with editing(repo.root) as editor:
        repo.write(".locator.toml", '[lsp]\nhover = "lines"\n')
        assert REASON in await editor.hover("client.py", BODY)
        repo.write(".locator.toml", '[lsp]\nhover = "off"\nlenses = false\n')
        assert await editor.hover("client.py", NAME) is None
        assert await editor.lenses("client.py") == []
    async with editing(repo.root, options={"hover": "lines", "lenses": "maybe", "hoover": 1}) as editor:
        assert REASON in await editor.hover("client.py", BODY)
        first, second = (message.message for message in editor.client.messages)
        assert "option lenses must be true or false" in first and "no option 'hoover'" in second


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_a_cursor_after_two_emoji_finds_its_symbol(repo, encoding):
    repo.commit("Add two", {"two.js": "/* 😀😀 */ function aa() {} /* é😀😀 */ function bb() {}\n"})
    async with editing(repo.root, encoding=encoding) as editor:
        assert editor.capabilities.position_encoding == encoding
        for name in ("aa", "bb"):
            start, end = (editor.at("two.js", marked)[1] for marked in (f"$0{name}(", f"{name}$0("))
            for marked in (f"$0{name}(", f"{name[0]}$0{name[1]}("):
                hover = await editor.client.text_document_hover_async(
                    lsp.HoverParams(*editor.at("two.js", marked))
                )
                assert hover.range == lsp.Range(start, end)
            assert (await editor.symbols(name))[0].location.range == lsp.Range(start, end)


async def test_lenses_stand_over_symbols_with_a_conversation(editor, repo):
    editor.show("client.py", "def just_typed():\n    return 42\n\n\n" + CLIENT)
    lenses = await editor.lenses("client.py")
    assert [lens.range.start for lens in lenses] == [
        editor.at("client.py", m)[1] for m in ("$0def backoff_delay", "$0def fetch")
    ]
    assert {lens.command.title for lens in lenses} == {f"Claude Code: {SUBJECT}"}
    _, lines = await shown(editor, lenses[0].command)
    assert lines[0] == "# Why backoff_delay" and REASON in "\n".join(lines)


async def test_code_actions_open_private_pages(editor, repo):
    actions = await editor.actions("client.py", BODY)
    assert list(actions) == ["Why is this here?", "Find similar code", "Open the conversation"]
    assert await editor.actions("client.py", BODY, trigger_kind=lsp.CodeActionTriggerKind.Automatic) == {}
    assert "Open the conversation" not in await editor.actions("client.py", "import $0urllib")

    _, lines = await shown(editor, actions["Find similar code"])
    assert any("client.py:10  fetch" in line for line in lines)
    file, lines = await shown(editor, actions["Open the conversation"])
    assert lines[0] == "## You" and REQUEST in lines[2]
    assert REASON in "\n".join(lines) and "+def backoff_delay(attempt, base=0.5, cap=30.0):" in lines
    assert file in pages(repo)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    editor.show(file.as_uri(), "as read")
    await until(lambda: not file.exists())


@pytest.mark.parametrize("end", ["close stdin", "terminate"])
async def test_no_page_outlives_the_server(editor, repo, end):
    await editor.execute((await editor.actions("client.py", BODY))["Open the conversation"])
    assert pages(repo)
    editor.process.terminate() if end == "terminate" else editor.process.stdin.close()
    await asyncio.wait_for(editor.process.wait(), 30)
    assert pages(repo) == []


async def test_an_editor_that_cannot_open_pages_gets_a_message(shop, repo):
    client = capabilities("utf-16")
    client.window = None
    async with editing(repo.root, client=client) as editor:
        await editor.execute((await editor.actions("client.py", BODY))["Why is this here?"])
        assert SUBJECT in editor.client.messages[0].message
        assert pages(repo) == [] and editor.client.progress_reports == {}


async def test_helix_gets_pages_though_it_does_not_ask_for_them(shop, repo):
    async with editing(repo.root, client=lsp.ClientCapabilities(), name="helix") as editor:
        opener = (await editor.actions("client.py", BODY))["Open the conversation"]
        _, lines = await shown(editor, opener)
        assert lines[0] == "## You"


async def test_why_and_recall_lead_to_the_turn(editor, shop):
    why = await editor.ask("why", **editor.place("client.py", BODY))
    assert why["commits"][0]["sessions"][0]["id"] == CLAUDE_SESSION
    (link,) = why["conversations"]
    assert why["markdown"].split("\n")[link["line"]].startswith("**Claude Code**")
    assert (await editor.ask("why", target="HEAD"))["commits"][0]["sha"] == shop.sha
    with pytest.raises(JsonRpcException, match="no line 99"):
        await editor.ask("why", target="client.py:99")

    hits = (await editor.ask("recall", query="checkout worker retry same moment"))["results"]
    hit = next(hit for hit in hits if REASON in hit["text"])
    assert hit["label"] == "Claude Code · 25 Dec 2026"
    page = await editor.ask("conversation", **hit["conversation"])
    assert REASON in "\n".join(page["markdown"].split("\n")[page["line"] :][:8])


async def test_a_long_turn_opens_at_the_passage(editor, repo):
    steps = "".join(f"Step {number} of the report went as it was planned to go.\n\n" for number in range(90))
    Talk(repo.root, "long").user("Report").agent(f"{steps}The <zebra> cache_dir stays, as plugins read it.")
    hit = (await editor.ask("recall", query="zebra cache"))["results"][0]
    page = await editor.ask("conversation", **hit["conversation"])
    assert "zebra" in "\n".join(page["markdown"].split("\n")[page["line"] :][:30])


async def test_a_forgotten_session_is_gone_from_every_answer(editor, repo, cli):
    assert REASON in await editor.hover("client.py", NAME)
    opener = (await editor.actions("client.py", BODY))["Open the conversation"]
    sessions = [session["id"] for session in cli.json("sessions", "list")["sessions"]]
    await editor.execute(opener)
    cli("forget", *sessions, "--yes")
    hover = await editor.hover("client.py", NAME)
    assert SUBJECT in hover and REASON not in hover
    assert await editor.lenses("client.py") == []
    assert REQUEST not in json.dumps(await editor.ask("recall", query=REQUEST))
    with pytest.raises(JsonRpcException):
        await editor.ask("conversation", **opener.arguments[0])
    await until(lambda: editor.lens_refreshes and not pages(repo))


async def test_stored_markup_stays_text(shop, repo):
    markup = "<img src=x onerror=alert(1)> ![a](https://example.com/a.png) [run](command:quit) <b>"
    for transcript in shop.transcripts:
        transcript.write_text(transcript.read_text().replace(REQUEST, markup).replace(REASON, markup))
    repo.git(
        "commit", "--amend", "-qm", f"{markup}\n\n{markup}", "--author", "[x](command:quit) <x@example.com>"
    )
    async with editing(repo.root) as editor:
        why = await editor.ask("why", **editor.place("client.py", NAME))
        link = why["conversations"][0]
        page = await editor.ask("conversation", root=link["root"], id=link["id"])
        brief = await editor.ask("why", target="HEAD~1..HEAD")
        pages = [one["markdown"] for one in (why, page, brief)]
        for markdown in (await editor.hover("client.py", NAME), *pages):
            html = MarkdownIt().render(markdown)
            assert html.count("[run](command:quit)") >= 2
            assert not any(tag in html for tag in ("<img", "<a ", "<b>", "<details"))


async def test_odd_documents_get_empty_answers(editor, repo, tmp_path):
    repo.commit("Add a secret", {"secrets/keys.py": CLIENT})
    (tmp_path / "outside.py").write_text(CLIENT)
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    root = repo.root.as_uri()
    odd = ["untitled:Untitled-1", "git:/client.py?ref", "file:", "file:///%00", f"{root}/../outside.py", root]
    odd += [f"{root}/{name}" for name in ("secrets/keys.py", "link.py", ".git/config", "x" * 5000, "%FF.py")]
    for uri in odd:
        editor.show(uri, CLIENT)
        assert await editor.hover(uri, NAME) is None, uri
        assert await editor.lenses(uri) == [], uri
    with pytest.raises(JsonRpcException, match="deny list"):
        await editor.ask("why", **editor.place("secrets/keys.py", NAME))
    for uri in ("file://[", editor.uri("missing.py"), editor.uri("client.py")):
        far = lsp.HoverParams(lsp.TextDocumentIdentifier(uri), lsp.Position(10**6, 10**6))
        assert await editor.client.text_document_hover_async(far) is None
    editor.show("client.py", CLIENT + "# \ud83d\n")
    assert REASON in await editor.hover("client.py", NAME)
    assert editor.client.messages == []


async def test_a_lines_reason_is_a_quote_or_a_decision_or_the_subject(editor, repo):
    async def reason(marked, path="client.py"):
        return tuple((await editor.ask("reason", **editor.place(path, marked))).values())

    editor.show("client.py", "typed = 1\n" + CLIENT)
    text, source = await reason(BODY)
    assert source == "quote" and REASON in text
    assert await reason("$0raise") == (SUBJECT, "commit")
    assert await reason("import $0urllib") == ("Add inventory client", "commit")
    Project(repo.root).remember("decision", "Only the\nstandard library.", at=["client.py:1-3"])
    assert await reason("import $0urllib") == ("Decision: Only the standard library.", "decision")
    editor.show("secrets/keys.py", CLIENT)
    for nothing in (["$0typed"], ["urllib.request\n$0\n"], [BODY, "secrets/keys.py"]):
        assert await reason(*nothing) == ("", None)


async def test_a_question_goes_with_a_target_or_a_place(editor):
    document, _ = editor.at("client.py", NAME)
    start = {"line": 6, "character": 0}
    place = {"textDocument": {"uri": document.uri}, "range": {"start": start, "end": start}}
    for about in ({"target": "backoff_delay"}, place):
        assert (await editor.ask("why", **about, question="Why jitter?"))["question"] == "Why jitter?"
