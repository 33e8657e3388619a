"""How the server behaves as a process: progress, cancellation, slow work and its streams."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcRequestCancelled

from locator import Project
from locator.store.files import locked
from locator_lsp import actions, indexing, requests
from locator_lsp.hover import STILL_READING
from tests.support.cli import LOCATOR
from tests.support.lsp import editing, until
from tests.support.shop import SUBJECT

NAME = "def $0backoff_delay"


@pytest.fixture
def slow_blame(tmp_path, monkeypatch):
    """While the first file exists `git blame` waits, and says so with the second."""
    gate, waiting, script = tmp_path / "gate", tmp_path / "waiting", tmp_path / "bin" / "git"
    script.parent.mkdir()
    script.write_text(
        f'#!/bin/sh\ncase " $* " in *" blame "*) while [ -e {gate} ]; do touch {waiting}; sleep 0.05; done;; '
        f'esac\nexec {shutil.which("git")} "$@"\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}{os.pathsep}{os.environ['PATH']}")
    yield gate, waiting
    gate.unlink(missing_ok=True)


def code_index_lock(repo):
    file = Project(repo.root).workspace.cache_dir / "code" / "main.lock"
    file.parent.mkdir(exist_ok=True)
    return locked(file)


async def test_it_does_not_compete_with_a_language_server(editor):
    offered = editor.capabilities
    assert offered.hover_provider and offered.workspace_symbol_provider and offered.code_lens_provider
    assert not (
        offered.definition_provider or offered.references_provider or offered.document_symbol_provider
    )


async def test_requests_are_answered_while_indexing_shows_progress(shop, repo):
    async with editing(ready=False) as editor:
        assert await editor.symbols("backoff") == []
        with code_index_lock(repo):
            event = lsp.WorkspaceFoldersChangeEvent([lsp.WorkspaceFolder(repo.root.as_uri(), "shop")], [])
            editor.client.workspace_did_change_workspace_folders(lsp.DidChangeWorkspaceFoldersParams(event))
            editor.root = repo.root
            early = await editor.ask("locate", query="backoff")
            assert (early["results"], early["indexing"]) == ([], True) and "being indexed" in early["notes"][
                0
            ]
            assert SUBJECT in await editor.hover("client.py", NAME)
        assert "2 files" in (await editor.ready())["message"]
        (steps,) = editor.client.progress_reports.values()
        assert re.fullmatch("begin(report)+end", "".join(step.kind for step in steps))
        assert not (await editor.ask("locate", query="backoff"))["indexing"]


async def test_indexing_can_be_cancelled(shop, repo):
    with ExitStack() as held:
        held.enter_context(code_index_lock(repo))
        async with editing(repo.root, ready=False) as editor:
            (token,) = await until(
                lambda: [t for t, steps in editor.client.progress_reports.items() if steps]
            )
            editor.client.window_work_done_progress_cancel(lsp.WorkDoneProgressCancelParams(token))
            await editor.symbols("")
            held.close()
            assert "stopped" in (await editor.ready())["message"]
            assert await editor.symbols("backoff")


async def test_a_slow_request_stalls_no_other_and_can_be_cancelled(shop, slow_blame):
    gate, waiting = slow_blame
    async with editing(shop.repo.root) as editor:
        gate.touch()
        try:
            params = lsp.HoverParams(*editor.at("client.py", NAME))
            send = editor.client.protocol.send_request
            stuck = [asyncio.wrap_future(send(lsp.TEXT_DOCUMENT_HOVER, params, msg_id=id)) for id in range(8)]
            await until(waiting.exists)
            assert await editor.symbols("backoff")
            assert (await editor.ask("recall", query="jitter"))["results"]
            for id in range(7):
                editor.client.protocol.notify(lsp.CANCEL_REQUEST, lsp.CancelParams(id))
                with pytest.raises(JsonRpcRequestCancelled):
                    await stuck[id]
            assert not stuck[-1].done()
        finally:
            gate.unlink()
        assert SUBJECT in (await stuck[-1]).contents.value


async def test_an_editor_that_waits_for_all_servers_is_not_held_up(shop, slow_blame):
    gate, _ = slow_blame
    async with editing(shop.repo.root, name="Neovim") as editor:
        gate.touch()
        assert await editor.hover("client.py", NAME) == STILL_READING
        assert await editor.hover("client.py", "return $0random") is None
        gate.unlink()
        while (hover := await editor.hover("client.py", NAME)) == STILL_READING:
            pass
        assert SUBJECT in hover


async def test_a_home_that_is_kept_in_git_is_not_indexed_unasked(home):
    subprocess.run(["git", "init", "-q", home], check=True)
    (home / "notes.py").write_text("def backoff():\n    pass\n")
    async with editing(home, ready=False) as editor:
        assert await editor.symbols("backoff") == []
    assert not (home / ".git" / "locator").exists()


async def test_a_broken_settings_file_is_reported_and_can_be_mended(shop, repo):
    settings = repo.write(".locator.toml", "[lsp")
    async with editing(repo.root) as editor:
        assert editor.statuses[-1]["state"] == "failed"
        assert await editor.hover("client.py", NAME) is None
        assert "not valid TOML" in editor.client.messages[0].message
        settings.unlink()
        assert await editor.symbols("backoff")
        await until(lambda: editor.statuses[-1]["state"] == "ready")


def test_libraries_and_children_cannot_reach_the_protocol_streams(repo):
    noisy = """
import os, subprocess
from locator_lsp import lifecycle, main
add = lifecycle.Server.__init__
def noisy(server):
    print("from print", flush=True)
    os.write(1, b"from C")
    subprocess.run(["cat"])
    add(server)
lifecycle.Server.__init__ = noisy
main.serve()
"""
    body = b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'
    message = b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    run = subprocess.run([sys.executable, "-c", noisy], input=message, capture_output=True, timeout=120)
    head, _, answer = run.stdout.partition(b"\r\n\r\n")
    assert head.startswith(b"Content-Length: %d\r\n" % len(answer)) and b"hoverProvider" in answer
    assert b"from print" in run.stderr and b"from C" in run.stderr


async def test_closing_stdin_ends_a_server_that_is_stuck_in_work(shop, repo):
    with code_index_lock(repo):
        async with editing(repo.root, ready=False, command=(LOCATOR, "lsp", "--stdio")) as editor:
            assert (await editor.ask("locate", query="backoff"))["indexing"]
            editor.process.stdin.close()
            assert await asyncio.wait_for(editor.process.wait(), 60) == 1


async def test_the_manual_describes_every_request(editor):
    manual = (Path(__file__).parents[2] / "docs" / "editors.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"^### `(locator/\w+)`\n(.*?)(?=^#|\Z)", manual, re.MULTILINE | re.DOTALL))
    assert sections.keys() == {*requests.REQUESTS, indexing.STATUS}
    assert set(re.findall(r"`(locator\.lsp\.\w+)`", manual)) == actions.COMMANDS.keys()
    located, recalled = [await editor.ask(name, query="jitter backoff") for name in ("locate", "recall")]
    why, refs = await editor.ask("why", target="HEAD"), await editor.ask("refs", target="backoff_delay")
    page = await editor.ask("conversation", **recalled["results"][0]["conversation"])
    outline, project = await editor.ask("outline"), Project(editor.root)
    # The manual refers to `--json` for the fields that the commands print too.
    own = {
        "locator/locate": {
            *located,
            *located["results"][0].keys() - vars(project.locate("backoff").results[0]),
        },
        "locator/recall": {
            *recalled,
            *recalled["results"][0].keys() - vars(project.recall("jitter").results[0]),
        },
        "locator/why": why.keys() - vars(project.why("HEAD")),
        "locator/refs": refs["targets"][0].keys() - vars(project.refs("backoff_delay").targets[0]),
        "locator/reason": set(await editor.ask("reason", **editor.place("client.py", "import $0time"))),
        "locator/outline": {*outline, *outline["results"][0]},
        "locator/conversation": set(page),
        indexing.STATUS: set(editor.statuses[0]),
    }
    for method, text in sections.items():
        rows = re.findall(r"^\| (in|out) \| ([^|]+) \|", text, re.MULTILINE)
        named = {
            side: {n for s, cell in rows if s == side for n in re.findall(r"(\w+)`", cell)}
            for side in ("in", "out")
        }
        assert named == {"in": set(requests.REQUESTS.get(method, (None, ()))[1]), "out": own[method]}, method
