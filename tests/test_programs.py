"""A checkout may hold programs under the names of those that we start."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from locator.agents.catalog import AGENTS
from locator.agents.headless import program_of
from locator.programs import find_program, safe_search
from tests.support import needs
from tests.support.cli import LOCATOR

PLUGINS = Path(__file__).parents[1] / "plugins"


def script(file, text=""):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return str(file)


@pytest.fixture
def ran(repo, tmp_path, monkeypatch):
    """We are in a checkout with its own programs, which PATH names first. They make this file when run."""
    repo.commit("Add totals", {"a.py": "def total(prices):\n    return sum(prices)\n"})
    for name in ("git", "pi", "locator", "edit"):
        for folder in (repo.root, repo.root / "bin"):
            script(folder / name, f": > {tmp_path}/ran")
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv(
        "PATH", os.pathsep.join([".", "", "bin", str(tmp_path / "installed"), os.environ["PATH"]])
    )
    return tmp_path / "ran"


def test_the_api_never_runs_the_git_of_the_checkout(ran):
    # In a process of its own, since GitPython runs git once, as it is imported.
    program = "from locator import Project; p = Project('.'); p.index(); print(p.why('a.py:2'))"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "Add totals" in run.stdout
    assert not ran.exists()


def test_what_a_library_starts_for_a_command_is_not_from_the_checkout(ran, tmp_path, cli):
    needs.posix("shell scripts as programs")
    script(tmp_path / "installed" / "edit", 'echo "Prices are in euros." > "$1"; touch -t 203001010000 "$1"')
    memory = cli.json("remember", "fact", "Prices are in cents.")["memory"]["id"]
    os.environ["EDITOR"] = "edit"
    keyboard, terminal = os.openpty()
    with open(keyboard, "rb"), open(terminal, "rb"):
        subprocess.run([LOCATOR, "memory", "edit", memory], stdin=terminal, check=True)
    assert "euros" in cli("memory", "show", memory).stdout
    assert not ran.exists()


def test_an_agent_and_a_plugin_find_what_is_installed(ran, tmp_path):
    needs.posix("shell scripts as programs")
    pi, locator = (script(tmp_path / "installed" / name) for name in ("pi", "locator"))
    assert program_of(AGENTS["pi"]) == pi
    assert runpy.run_path(str(PLUGINS / "hermes" / "__init__.py"))["program"]() == locator


def test_a_path_of_relative_entries_alone_finds_nothing(ran):
    os.environ["PATH"] = ".::bin"
    assert find_program("git") is None
    assert os.path.isabs(safe_search()["PATH"])


def test_windows_endings_are_tried_on_path_only(ran, repo, tmp_path, monkeypatch):
    script(repo.root / "pi.exe")
    installed = script(tmp_path / "installed" / "pi.cmd")
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        found = find_program("pi"), find_program("pi.exe")
    assert found == (installed, None)
