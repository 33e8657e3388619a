"""The packaged extension, driven by keys and clicks."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from locator import __version__
from locator.settings.lsp import LspSettings
from tests.support import vscode
from tests.support.browser import PATIENCE_MS
from tests.support.cli import LOCATOR
from tests.support.shop import REASON, REQUEST, SUBJECT

LOCATE = "What does the code do?"


@pytest.fixture(scope="module")
def vsix(tmp_path_factory):
    return vscode.package(tmp_path_factory.mktemp("build"))


@pytest.fixture(scope="module")
def extensions(vsix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vscode") / "extensions"
    vscode.install(vsix, folder)
    return folder


def test_the_package_matches_the_server(vsix):
    with zipfile.ZipFile(vsix) as archive:
        assert {name for name in archive.namelist() if name.startswith("extension/")} == {
            f"extension/{name}" for name in ("package.json", "readme.md", "dist/extension.js")
        }
        manifest = json.loads(archive.read("extension/package.json"))
    assert manifest["version"] == __version__
    settings = manifest["contributes"]["configuration"]["properties"]
    assert settings.pop("locator.path")["scope"] == "machine"
    assert settings.pop("locator.lineReason")["default"] is True
    defaults = {name.removeprefix("locator.").lower(): one["default"] for name, one in settings.items()}
    expected = {name.replace("_", ""): one.default for name, one in LspSettings._field_defaults.items()}
    assert defaults == json.loads(json.dumps(expected))
    assert '"resolved"' not in (vscode.SOURCE / "package-lock.json").read_text()


def test_locate_hover_why_and_recall(shop, extensions, tmp_path, home):
    shop.repo.commit(
        "Add a cart", {"cart.py": "def lower(price, coupon):\n    return price - coupon.voucher\n"}
    )
    with vscode.workbench(shop.repo.root, extensions, tmp_path / "user") as code:
        page, keys = code.page, code.page.keyboard
        code.status.locator(".codicon-check").wait_for()

        # A match that shares no letters with its name is listed and previewed. Escape leaves no trace.
        code.command("Locator: Locate Code")
        code.search(LOCATE, "voucher")
        code.sees(code.rows.first, "lower")
        code.editor("cart.py").wait_for()
        keys.press("Escape")
        expect(page.locator(".tabs-container .tab")).to_have_count(0, timeout=PATIENCE_MS)

        keys.press("Control+k")
        keys.press("l")
        code.search(LOCATE, "retry backoff")
        code.sees(code.rows.first, "backoff_delay")
        keys.press("Enter")
        code.sees(page.locator('[id="status.editor.selection"]'), "Ln 6, Col 5")
        client = code.editor("client.py")
        lens = client.locator(".codelens-decoration a").first
        code.sees(lens, f"Claude Code: {SUBJECT}")
        client.locator(".view-line").get_by_text("backoff_delay").first.hover()
        for part in (SUBJECT, REQUEST, REASON):
            code.sees(page.locator(".monaco-hover:visible"), part)

        keys.press("Escape")
        lens.click()
        code.sees(code.editor("Why"), "# Why backoff_delay")
        code.editor("Why").locator(".codelens-decoration").get_by_text("Open the conversation").click()
        code.sees(page.locator('.editor-instance .monaco-editor[data-uri^="locator:"]'), "## You")

        client.locator(".view-line").get_by_text("uniform").click()
        code.command("Locator: Why Is This Here?")
        code.sees(code.editor("Why"), "# Why client.py:7")
        client.locator(".view-line").get_by_text("uniform").click()
        code.command("Locator: Find Similar Code")
        code.choose("client.py:10")
        code.sees(page.locator('[id="status.editor.selection"]'), "Ln 10, Col 5")

        code.command("Locator: Recall Conversations and Decisions")
        code.search("What was said or decided?", "checkout worker retry same moment")
        keys.press("Enter")
        code.sees(page.locator('.editor-instance .monaco-editor[data-uri^="locator:"]'), "With a fixed delay")
    assert not list(home.rglob("pages/*"))


def test_the_lines_reason_references_outlines_questions_and_the_brief(shop, extensions, tmp_path):
    with vscode.workbench(shop.repo.root, extensions, tmp_path / "user") as code:
        page, keys = code.page, code.page.keyboard
        code.status.locator(".codicon-check").wait_for()
        position, title = page.locator('[id="status.editor.selection"]'), page.locator(".quick-input-title")

        code.command("Locator: Outline of the Project")
        code.choose("client.py:6")
        code.sees(position, "Ln 6, Col 5")
        keys.press("ArrowDown")
        code.has_line_note(REASON)
        keys.press("Control+Home")
        keys.press("Enter")
        keys.press("ArrowDown")
        keys.press("ArrowDown")
        code.sees(position, "Ln 4, Col 1")
        code.has_line_note("Add inventory client")
        code.command("Locator: Toggle the Reason for the Current Line")
        code.has_line_note(None)
        code.command("Locator: Toggle the Reason for the Current Line")
        code.has_line_note("Add inventory client")

        code.command("Locator: Locate Code")
        code.search(LOCATE, "retry backoff")
        code.sees(code.rows.first, "backoff_delay")
        keys.press("Shift+F12")
        code.sees(title, "References to backoff_delay")
        code.choose("time.sleep")
        code.sees(position, "Ln 19, Col 24")

        code.command("Locator: Outline of This File")
        code.choose("client.py:7")
        code.sees(position, "Ln 7, Col 5")
        code.command("Locator: Find References")
        code.sees(title, "References to backoff_delay")
        code.choose("time.sleep")
        code.sees(position, "Ln 19, Col 24")

        keys.press("Shift+ArrowUp")
        code.command("Locator: Ask About This Code")
        code.search("What do you want to know?", "why not a fixed delay?\n")
        code.sees(code.editor("Why"), "# Why client.py:18-19")
        code.sees(code.editor("Why"), "*why not a fixed delay?*")

        code.command("Locator: Brief of a Range of Commits")
        code.sees(title, "Brief")
        keys.type("HEAD~1..HEAD\n")
        code.sees(code.editor("Why"), "1 with a known conversation")


def test_it_waits_for_trust_then_finds_locator_off_the_path(shop, extensions, tmp_path, home, monkeypatch):
    rest = [part for part in os.environ["PATH"].split(os.pathsep) if not Path(part, "locator").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(rest))
    settings = {"locator.path": "", "security.workspace.trust.startupPrompt": "never"}
    with vscode.workbench(
        shop.repo.root, extensions, tmp_path / "user", trusted=False, settings=settings
    ) as code:
        page = code.page
        page.locator('[id="status.workspaceTrust"]').click()
        code.sees(page.locator(".workspace-trust-editor"), "You are in Restricted Mode")
        assert code.status.count() == 0
        page.get_by_role("button", name="Trust", exact=True).click()
        code.command("View: Close All Editors")

        code.sees(code.status, "locator: not found")
        code.sees(page.locator(".notifications-toasts"), "The locator command is not installed")
        program = home / ".local" / "bin" / "locator"
        program.parent.mkdir(parents=True)
        program.symlink_to(shutil.which("false"))
        code.status.click()
        code.sees(page.locator(".notifications-toasts"), "could not start its language server")
        program.unlink()
        program.symlink_to(LOCATOR)
        code.status.click()
        code.status.locator(".codicon-check").wait_for()
