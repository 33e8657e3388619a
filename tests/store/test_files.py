"""What Windows and shared drives do to the stores."""

import errno
import os
import sqlite3
import threading
from contextlib import closing

import pytest

from locator import Project
from locator.store import files
from locator.store.cache import CacheDatabase
from locator.store.sqlite import connect, open_read_only


def rows(db):
    return db.execute("SELECT * FROM notes").fetchall()


def test_a_database_is_discarded_and_a_file_replaced_while_a_query_has_them_open(tmp_path):
    database, file = CacheDatabase(tmp_path / "a.sqlite", "CREATE TABLE notes (text)", "1"), tmp_path / "flat"
    database.use(lambda db: db.execute("INSERT INTO notes VALUES ('old')").fetchall())
    reader = sqlite3.connect(database.file, check_same_thread=False)
    assert rows(reader) == [("old",)]
    (closer := threading.Timer(0.2, reader.close)).start()
    database.discard()
    closer.join()
    assert database.use(rows) == []

    (closer := threading.Timer(0.2, file.open("wb").close)).start()
    files.write_atomically(file, b"new")
    closer.join()
    assert file.read_bytes() == b"new"


@pytest.mark.skipif(os.name != "nt", reason="Windows")
def test_a_file_that_stays_open_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "OPEN_FILE_SECONDS", 0)
    with (tmp_path / "held").open("wb"), pytest.raises(PermissionError, match=r"has the file open.*held"):
        files.remove(tmp_path / "held")


def test_a_uri_keeps_every_character_of_a_path(tmp_path):
    file = tmp_path / "100% #é a.sqlite"
    connect(file, pragmas="CREATE TABLE notes (text)").close()
    # Both begin with two slashes, as a network share does.
    for name in (file, rf"\\?\{file}" if os.name == "nt" else f"/{file}"):
        with closing(open_read_only(name)) as db:
            assert rows(db) == []


def test_on_a_drive_without_hard_links_the_index_is_kept_in_the_users_cache(repo, home, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    repo.commit("Start", {"client.py": "def backoff_delay():\n    pass\n"})
    repo.write(".git/locator/hard.link", "copied here from a drive that has them")
    project = Project(repo.root)
    assert project.locate("backoff delay").results[0].path == "client.py"
    assert not list(repo.root.glob(".git/locator/**/*.sqlite"))
    assert project._services.code.corpus().folder.is_relative_to(home)


def test_a_folder_that_git_knows_in_other_letters_is_no_link(repo):
    repo.commit("Start", {"Src/Client.py": "def backoff_delay():\n    pass\n"})
    (repo.root / "Src/Client.py").rename(repo.root / "Src/client.py")
    (repo.root / "Src").rename(repo.root / "src")
    hits = Project(repo.root).locate("backoff delay").results
    assert [hit.path.lower() for hit in hits] == ["src/client.py"]
