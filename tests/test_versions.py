"""The least git and SQLite: that they do, and what is said of older ones."""

import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from locator import Project, git
from locator.errors import LocatorError
from locator.store import sqlite
from tests.support.shop import JITTER_LINE, REASON, build_shop
from tests.support.tools import CHECKOUT, conda_tool

GIT, SQLITE = (".".join(map(str, part.LEAST_VERSION)) for part in (git, sqlite))


def test_the_readme_states_them():
    readme = " ".join((CHECKOUT / "README.md").read_text(encoding="utf-8").split())
    assert f"git {GIT}" in readme
    assert f"SQLite {SQLITE}" in readme


def test_an_older_one_is_named(repo, monkeypatch):
    repo.commit("Start")
    assert git.git_line(repo.root, "branch", "--from-the-future") == ""
    monkeypatch.setattr(git, "LEAST_VERSION", (99, 0))
    for command in ("branch", "log"):
        with pytest.raises(LocatorError, match=r"is git 2\.\d+, and locator needs 99\.0 or later"):
            git.git_line(repo.root, command, "--from-the-future")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(LocatorError, match=f"is too old. locator needs {SQLITE} or later"):
        Project(repo.root).locate("backoff")


@pytest.mark.skipif(sys.platform != "linux", reason="Linux")
def test_the_main_commands_work_with_them(repo, home, cli, tmp_path):
    old = conda_tool(f"git={GIT}", f"sqlite={SQLITE}")
    # Python's own comes second, for the functions that it links to and the old one lacks.
    own = re.search(r"/\S+/libsqlite3\S+", Path("/proc/self/maps").read_text())
    if not own:
        pytest.skip("a Python that loads SQLite as a library")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(old / "bin/git")
    env = {"LD_PRELOAD": f"{old}/lib/libsqlite3.so {own[0]}", "PATH": f"{tmp_path}/bin"}
    version = [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    assert subprocess.check_output(version, env=os.environ | env, text=True).startswith(SQLITE)
    build_shop(repo, home)
    expected = {
        ("locate", "backoff delay"): "backoff_delay",
        ("refs", "backoff_delay"): "test_client.py",
        ("why", f"client.py:{JITTER_LINE}"): "made this commit",
        ("recall", "fixed delay"): REASON,
        ("remember", "decision", "Retries use full jitter", "--at", "backoff_delay"): "",
        ("export", tmp_path / "backup.jsonl"): "",
        ("import", tmp_path / "backup.jsonl"): "",
        ("context",): "full jitter",
    }
    for args, words in expected.items():
        assert words in " ".join(cli(*args, env=env).stdout.split()), args
