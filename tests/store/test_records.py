import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from locator.errors import LocatorError
from locator.store import journal
from locator.store.records import Migration, Part, ReadOnlyStore, Records
from locator.store.tombstones import ForgottenTexts, Tombstone, bury, text_tombstone_key, tombstones
from tests.support import needs
from tests.support.talk import files_holding

FIRST = Migration("table", "CREATE TABLE notes (text); CREATE VIRTUAL TABLE note_words USING fts5 (text);")
SECOND = Migration("tags", "ALTER TABLE notes ADD tag DEFAULT 'a;b'")
OLD, NEW = Part("notes", (FIRST,)), Part("notes", (FIRST, SECOND))


@pytest.fixture
def folder(tmp_path):
    with Records(tmp_path / "store", OLD).writing() as db:
        db.execute("INSERT INTO notes VALUES ('kept')")
    return tmp_path / "store"


def notes(records):
    with records.reading() as db:
        return db.execute("SELECT * FROM notes").fetchall()


def test_only_the_owner_can_read_it(folder):
    needs.posix("permission bits")
    records = Records(folder, OLD)
    backup = records.backup("test")
    with records.writing() as db:
        db.execute("INSERT INTO notes VALUES ('more')")
        files = [folder, backup, *folder.glob("memory.sqlite*")]
        assert len(files) == 5
        assert [file for file in files if stat.S_IMODE(file.stat().st_mode) & 0o077] == []


def test_each_store_keeps_a_replica_id_of_its_own(folder, tmp_path):
    assert Records(folder).replica == Records(folder, NEW).replica != Records(tmp_path / "other").replica


def test_a_migration_keeps_the_data_and_a_backup(folder):
    assert notes(Records(folder, NEW)) == [("kept", "a;b")]
    (backup,) = (folder / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as db:
        assert db.execute("SELECT * FROM notes").fetchall() == [("kept",)]


def test_a_migration_killed_halfway_runs_again(folder):
    script = f"""
import os, pathlib
from locator.store.records import *
def die(db):
    db.execute("DELETE FROM notes")
    os._exit(9)
part = Part("notes", (Migration("table", ""), Migration("tags", die)))
with Records(pathlib.Path({str(folder)!r}), part).reading():
    pass"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert notes(Records(folder, NEW)) == [("kept", "a;b")]


def test_a_newer_store_is_refused_but_other_parts_are_no_concern(folder):
    notes(Records(folder, NEW))
    assert Records(folder).replica
    with pytest.raises(LocatorError, match="newer locator"):
        notes(Records(folder, OLD))
    with closing(sqlite3.connect(folder / "memory.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(LocatorError, match="newer locator"):
        notes(Records(folder, NEW))


def test_a_damaged_file_is_named_and_left_alone(folder):
    (folder / "memory.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(LocatorError, match=r"memory\.sqlite is damaged.*backups"):
        notes(Records(folder, OLD))
    assert (folder / "memory.sqlite").read_bytes() == b"not a database" * 100


def test_a_store_that_cannot_be_written_still_answers(folder, tmp_path):
    # Permissions do not bind root, so the folder is made to fail the trial write in another way.
    (folder / ".gitignore").unlink()
    (folder / ".gitignore").mkdir()
    before = (folder / "memory.sqlite").read_bytes()
    assert notes(Records(folder, OLD)) == [("kept",)]
    assert notes(Records(folder, NEW)) == [("kept", "a;b")]
    assert notes(Records(folder / "memory.sqlite" / "nowhere", NEW)) == []
    with pytest.raises(ReadOnlyStore, match="MCP"), Records(folder, OLD).writing():
        pass
    assert (folder / "memory.sqlite").read_bytes() == before


def test_twenty_writers_lose_nothing_from_a_cold_start(tmp_path):
    script = f"""
import pathlib, sys
from locator.store.journal import log_write
from locator.store.records import Records
for n in range(10):
    with Records(pathlib.Path({str(tmp_path / "new")!r})).writing() as db:
        log_write(db, sys.argv[1], "test", str(n))"""
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)]) for n in range(20)]
    assert [writer.wait() for writer in writers] == [0] * 20
    with Records(tmp_path / "new").reading() as db:
        assert len({(write.actor, write.subject) for write in journal.writes(db)}) == 200


def test_a_scrub_clears_the_log_the_index_and_the_backups(folder):
    records = Records(folder, OLD)
    with records.kept_open():
        for text in ("zanzibar", "other"):
            with records.writing() as db:
                db.execute("INSERT INTO note_words VALUES (?)", (text,))
        records.backup("test")
        with records.writing() as db:
            db.execute("DELETE FROM note_words WHERE text = 'zanzibar'")
        assert len(files_holding("zanzibar", folder)) >= 2
        records.scrub()
        assert files_holding("zanzibar", folder) == []
    assert notes(records) == [("kept",)]


def test_a_run_of_writes_is_folded_in_once_and_each_is_all_or_nothing(folder):
    records = Records(folder, OLD)
    size = records.file.stat().st_size
    with records.kept_open():
        for _ in range(3):
            with records.writing() as db:
                db.execute("INSERT INTO notes VALUES (zeroblob(2500000))")
        with pytest.raises(KeyError), records.writing() as db:
            db.execute("DELETE FROM notes")
            assert len(notes(records)) == 4
            raise KeyError
        assert (records.file.stat().st_size, len(notes(Records(folder, OLD)))) == (size, 4)
    assert records.file.stat().st_size > 7_500_000


def test_changes_are_listed_once_from_any_point(folder):
    with Records(folder).writing() as db:
        journal.mark_changed(db, "turn", ["a", "b"])
        seen = journal.last_change(db)
        journal.mark_changed(db, "turn", ["a"])
        journal.mark_changed(db, "session", ["s"])
        assert [change.id for change in journal.changes_since(db, 0)] == ["b", "a", "s"]
        assert [change.id for change in journal.changes_since(db, seen, "turn")] == ["a"]


@pytest.mark.parametrize(
    "secret", ["hunter2!", "пароль 密码", "two\nlines", "x" * 20 + os.linesep * 3000 + "y"]
)
@pytest.mark.parametrize("padding", [0, 65_530, 200_000])
def test_a_forgotten_text_is_found_from_its_tombstone_alone(secret, padding):
    key = text_tombstone_key(secret)
    forgotten = ForgottenTexts([Tombstone("text", key, 0, "", "")])
    filler = "." * padding
    assert secret not in key
    assert forgotten.mask(f"{filler}{secret} é{secret}") == f"{filler}[FORGOTTEN] é[FORGOTTEN]"
    assert forgotten.mask(secret[:-1]) == secret[:-1]


def test_the_earlier_of_two_tombstones_stays_and_a_malformed_one_is_refused(folder):
    early, late = Tombstone("turn", "a", 1, "Ann", "r1"), Tombstone("turn", "a", 2, "Bo", "r2")
    with Records(folder).writing() as db:
        assert bury(db, [late, early, late]) == [late]
        assert tombstones(db) == [early]
        for kind in ("text", "before"):
            with pytest.raises(LocatorError, match="malformed"):
                bury(db, [Tombstone(kind, "inf", 1, "", "")])
