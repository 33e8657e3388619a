"""The least git and SQLite: that they do, and what is said of older ones."""

import sqlite3

import pytest

from locator import Project, git
from locator.errors import LocatorError
from locator.store import sqlite
from tests.support.tools import CHECKOUT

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
