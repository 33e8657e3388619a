"""How agents differ on Windows, as far as other systems can show it."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from locator.agent_table import AGENTS
from locator.agents import headless
from locator.agents.events import Event
from locator.agents.launcher import shell_line, starts_locator
from locator.errors import LocatorError
from tests.support.netns import loopback_only
from tests.support.tools import conda_tool

FOLDERS = ["plain", "Ann Lee", "O'Brien", "R&D (x86)", "Zoë’s", "ann$", "a;b,c", "ANNLEE~1"]


@contextmanager
def as_on_windows():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        yield


def test_a_hooks_line_runs_in_powershell_and_in_bash(tmp_path):
    programs = [tmp_path / folder / "locator" for folder in FOLDERS]
    for program in programs:
        program.parent.mkdir()
        program.write_text('#!/bin/sh\necho "$0 $*"\n')
        program.chmod(0o755)
    with as_on_windows():
        lines = [shell_line([str(program).replace("/", "\\"), "hook", "gemini"]) for program in programs]
    assert all(starts_locator(shlex.split(line), "hook") for line in lines)
    pwsh = [conda_tool("powershell=7.6") / "bin/pwsh", "-NoProfile", "-Command"]
    os.environ["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"
    with loopback_only() as network:
        for shell in (["bash", "-c"], pwsh):
            run = network.run([*shell, "\n".join(lines)])
            assert run.stdout.splitlines() == [f"{program} hook gemini" for program in programs], run.stderr


def test_cursors_root_is_the_path_of_a_uri():
    with as_on_windows():
        assert Event({"workspace_roots": ["/c:/Users/ann/shop"]}).folder == "c:/Users/ann/shop"


def test_a_folder_that_cursor_did_not_expand_is_found(cli, repo, home):
    shop = home / "shop, old"
    subprocess.run(["git", "init", "-q", shop], check=True)

    def root(folder, listed=""):
        status = cli("-C", folder, "status", "--json", env={"WORKSPACE_FOLDER_PATHS": listed})
        return Path(json.loads(status.stdout)["storage"]["root"])

    assert root("${workspaceFolder}") == repo.root
    assert root("${workspaceFolder}", str(shop)) == root("~/shop, old") == shop
    cli.cwd = shop
    assert root("${workspaceFolder}", f"{repo.root},{shop}") == repo.root


def test_hermes_lives_in_the_local_application_data(home):
    os.environ["LOCALAPPDATA"] = str(home / "Local")
    with as_on_windows():
        assert (AGENTS["hermes"].home, AGENTS["codex"].home) == (home / "Local/hermes", home / ".codex")


def test_stored_text_never_passes_through_cmd(tmp_path, monkeypatch):
    batch = tmp_path / "agent.cmd"
    batch.write_text("@more\n" if os.name == "nt" else "#!/bin/sh\ncat\n")
    batch.chmod(0o755)
    monkeypatch.setattr(headless, "find_program", lambda name: str(batch))
    text = "why?\n& calc %PATH%"
    assert headless.complete(AGENTS["cursor"], text, model=None, timeout=60) == text
    with pytest.raises(LocatorError, match=r"is a batch file.*Put hermes\.exe before it"):
        headless.complete(AGENTS["hermes"], text, model=None, timeout=60)
