"""The packaged extension in a real VS Code: code-server on loopback, driven through Chromium."""

import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, browser_page, free_port
from tests.support.cli import LOCATOR
from tests.support.environment import MACHINE
from tests.support.tools import CHECKOUT, conda_tool, run_installer, tool

SOURCE = CHECKOUT / "plugins" / "vscode"
_STEP_MS = 10_000
_SETTINGS = {
    # VS Code takes its PATH from a login shell, which may drop the virtual environment.
    "locator.path": LOCATOR,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.settings.enableNaturalLanguageSearch": False,
    "chat.disableAIFeatures": True,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "git.enabled": False,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
}


def package(folder):
    """Checks the types and builds the .vsix, from a copy in `folder`."""
    path = {"PATH": os.pathsep.join([str(conda_tool("nodejs=24") / "bin"), MACHINE["PATH"]])}
    manifests = [SOURCE / "package.json", SOURCE / "package-lock.json"]

    def install(target):
        for manifest in manifests:
            shutil.copy(manifest, target)
        run_installer("npm", "ci", "--no-audit", "--no-fund", cwd=target, env=path)

    digest = hashlib.sha256(manifests[1].read_bytes()).hexdigest()[:12]
    modules = tool(f"vscode-extension-{digest}", install) / "node_modules"
    copy = shutil.copytree(SOURCE, folder / "vscode", ignore=shutil.ignore_patterns("node_modules", "dist"))
    (copy / "node_modules").symlink_to(modules)
    run_installer("npm", "run", "package", cwd=copy, env=path)
    return copy / "locator.vsix"


def install(vsix, extensions):
    command = [*_command(extensions.with_name("installer"), extensions), "--install-extension", vsix]
    run = subprocess.run(command, env=_environment(), capture_output=True, text=True, timeout=300)
    assert "successfully installed" in run.stdout, run.stdout + run.stderr


class Workbench:
    def __init__(self, page):
        self.page = page
        self.rows = page.locator(".quick-input-list .monaco-list-row")
        self.status = page.locator('[id="locator.locator.status"]')

    def command(self, title):
        """Runs it from the palette, which closes when an editor that was still opening takes the focus."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:
            try:
                self.page.keyboard.press("F1")
                self.page.locator(".quick-input-box input").fill(f">{title}", timeout=_STEP_MS)
                return self.rows.filter(has_text=title).first.click(timeout=_STEP_MS)
            except PlaywrightTimeout:
                if time.monotonic() > deadline:
                    raise

    def search(self, placeholder, query):
        self.page.get_by_placeholder(placeholder).wait_for()
        self.page.keyboard.type(query)

    def choose(self, text):
        """Clicks that row, and waits until keys reach the editor. A preview moves the cursor before that."""
        self.rows.filter(has_text=text).click()
        self.page.locator(".quick-input-widget").wait_for(state="hidden")
        self.page.locator(".editor-instance .monaco-editor.focused").wait_for()

    def editor(self, name):
        return self.page.locator(f'.editor-instance .monaco-editor[data-uri*="{name}"]')

    def has_line_note(self, text):
        """Waits for it at the end of a line, or with None for there to be none. VS Code draws it with CSS."""
        self.page.wait_for_function(
            """(text) => {
              const notes = [...document.querySelectorAll(".view-line span[class*='ced-']")]
                .map((span) => getComputedStyle(span, "::after").content)
                .filter((content) => content !== "none");
              return text === null ? notes.length === 0 : notes.length === 1 && notes[0].includes(text);
            }""",
            arg=text,
        )

    def sees(self, element, text):
        # Editors draw spaces as no-break ones, which Playwright treats as spaces.
        expect(element).to_contain_text(text, timeout=PATIENCE_MS)


@contextmanager
def workbench(folder, extensions, scratch, *, settings=None, trusted=True, **page_options):
    """VS Code with `folder` open."""
    (scratch / "User").mkdir(parents=True)
    (scratch / "User" / "settings.json").write_text(json.dumps(_SETTINGS | (settings or {})))
    port = free_port()
    command = [*_command(scratch, extensions), "--auth", "none", "--bind-addr", f"127.0.0.1:{port}"]
    command += [
        "--disable-proxy",
        "--disable-getting-started-override",
        *["--disable-workspace-trust"] * trusted,
    ]
    with (scratch / "log").open("w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        server = subprocess.Popen(command, env=_environment(), start_new_session=True, **streams)
    try:
        _wait_for(port, server, scratch / "log")
        with browser_page(**page_options) as page:
            page.goto(f"http://127.0.0.1:{port}/?folder={folder}")
            page.locator(".monaco-workbench .statusbar").wait_for()
            yield Workbench(page)
    finally:
        if server.returncode is None:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def _command(scratch, extensions):
    folders = ["--user-data-dir", scratch, "--extensions-dir", extensions]
    return [_home() / "bin" / "code-server", *folders, "--disable-telemetry", "--disable-update-check"]


def _home():
    return conda_tool("code-server=4.114")


def _environment():
    path = os.pathsep.join([str(_home() / "bin"), os.environ["PATH"]])
    return os.environ | {"PATH": path, "EXTENSIONS_GALLERY": "{}"}


def _wait_for(port, server, log):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert server.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)
