"""What a release stored opens whole, through the real command."""

import json
import tarfile

import httpx2
import pytest

from locator import Project
from tests.release.answers import stored_answers
from tests.release.compatible import differences
from tests.release.machine import ARCHIVE, FORGOTTEN, ORIGIN, unpack
from tests.support import needs
from tests.support.cli import Cli
from tests.support.repo import Repo
from tests.support.talk import files_holding
from tests.support.web import running


def records(cli, file):
    cli("export", file, "--yes")
    return lines_of(file)


def lines_of(export):
    """Its records, without the log of writes, which grows with use."""
    found = map(json.loads, export.read_text(encoding="utf-8").splitlines()[1:-1])
    return [record for record in found if record["type"] != "write"]


def remembered_words(*folders):
    return [word for word in FORGOTTEN.values() if files_holding(word, *folders)]


def anchors_are_fresh(cli):
    memories = [one for one in cli.json("memory", "list")["memories"] if one["anchors"]]
    return len(memories) == 3 and not any(one["stale"] for one in memories)


@pytest.fixture
def clone(release, tmp_path, monkeypatch):
    """The same person's fresh clone, on a machine without a store."""
    machine = unpack(release, tmp_path)
    monkeypatch.setenv("LOCATOR_DATA_DIR", str(tmp_path / "new-data"))
    Repo(machine.root).git("clone", "-q", ".", tmp_path / "clone")
    repo = Repo(tmp_path / "clone")
    repo.git("remote", "set-url", "origin", ORIGIN)
    repo.git("config", "user.name", "Dev")
    repo.git("config", "user.email", "dev@example.com")
    return Cli(repo.root)


def test_the_store_shows_all_that_it_showed(machine):
    stored = machine.frozen("stored.json")
    project = stored.pop("project")
    del stored["token"]
    assert list(differences(stored, stored_answers(machine.cli))) == []
    assert machine.cli.json("status")["storage"]["data_dir"].endswith(project)
    assert anchors_are_fresh(machine.cli)
    assert "a fixed delay keeps the clients in step" in machine.cli("why", "retry.py:6").stdout


def test_a_moved_checkout_keeps_its_store(release, tmp_path):
    machine = unpack(release, tmp_path)
    exported = records(machine.cli, tmp_path / "today.jsonl")
    assert list(differences(lines_of(tmp_path / "export.jsonl"), exported)) == []
    assert Project(machine.root).workspace.project_id == machine.frozen("stored.json")["project"]


def test_a_new_clone_of_the_origin_finds_the_store(clone, release, tmp_path, monkeypatch):
    monkeypatch.setenv("LOCATOR_DATA_DIR", str(tmp_path / "data"))
    assert anchors_are_fresh(clone)


def test_anchors_still_notice_a_change(machine):
    for path, old, new in [("retry.py", "2**", "3**"), ("accounts.py", "user.store", "user.discard")]:
        file = machine.root / path
        file.write_text(file.read_text().replace(old, new))
    stale = {one["text"] for one in machine.cli.json("memory", "list", "--stale")["memories"]}
    assert stale >= {"Retries use full jitter", "Logins are rehashed on first use"}


def test_what_was_forgotten_does_not_come_back(machine):
    needs.posix("the remote's path as the release stored it")
    older, transcripts = machine.folder / "older.jsonl", machine.folder / "transcripts"
    assert len(remembered_words(transcripts)) == 5 and FORGOTTEN["memory"] in older.read_text()
    machine.cli("sessions", "import", transcripts)
    machine.cli("import", older)
    machine.cli("sync", "--yes")
    machine.cli("index", "--rebuild", "--no-vectors")
    assert remembered_words(machine.folder / "data", machine.folder / "remote", machine.root) == []
    exported = records(machine.cli, machine.folder / "today.jsonl")
    assert {one["kind"] for one in exported if one["type"] == "tombstone"} == set(FORGOTTEN)


def by_tombstone(record):
    return (record["kind"], record["key"]) if record["type"] == "tombstone" else ()


@pytest.mark.parametrize("flags", [(), ("--mine",)])
def test_an_export_imports_whole(clone, tmp_path, flags):
    clone("import", tmp_path / "export.jsonl", *flags)
    clone("import", tmp_path / "older.jsonl")
    exported = records(clone, tmp_path / "today.jsonl")
    released = lines_of(tmp_path / "export.jsonl")
    if not flags:  # Nothing shows whose it is, so its "before" speaks for its author alone.
        released = [
            one | {"kind": "their-before"} if one.get("kind") == "before" else one for one in released
        ]
    assert list(differences(sorted(released, key=by_tombstone), sorted(exported, key=by_tombstone))) == []
    assert anchors_are_fresh(clone)
    assert remembered_words(tmp_path / "new-data") == []


def test_a_folder_remote_is_pulled_whole(clone, tmp_path):
    def spoken(found):
        return [record for record in found if record["type"] == "turn"]

    clone("sync", tmp_path / "remote", "--pull")
    # Read here, an old session would be this user's own, which another store's "before" does not reach.
    (old,) = files_holding(FORGOTTEN["before"], tmp_path / "transcripts")
    old.unlink()
    clone("sessions", "import", tmp_path / "transcripts")
    exported = records(clone, tmp_path / "today.jsonl")
    released = spoken(lines_of(tmp_path / "export.jsonl"))
    assert released and list(differences(released, spoken(exported))) == []
    assert anchors_are_fresh(clone)
    assert remembered_words(tmp_path / "new-data") == []


def test_a_token_still_opens_the_server(machine):
    bearer = {"Authorization": f"Bearer {machine.frozen('stored.json')['token']}"}
    with running(machine.root, "serve", "--port", 0) as address, httpx2.Client(timeout=120) as client:
        assert client.get(f"{address}/api/v1/memories").status_code == 401
        assert "Retries use full jitter" in client.get(f"{address}/api/v1/memories", headers=bearer).text
        note = {"kind": "note", "text": "This token only reads"}
        assert client.post(f"{address}/api/v1/remember", json=note, headers=bearer).status_code == 403


def test_the_fixtures_name_no_real_home(release):
    with tarfile.open(release / ARCHIVE) as archive:
        assert not any(entry.uname for entry in archive)
        contents = [archive.extractfile(entry).read() for entry in archive if entry.isfile()]
    contents += [file.read_bytes() for file in release.glob("*.json")]
    for home in (b"/root", b"/Users/", b"/home/"):
        assert not any(home in data.replace(b"/locator-release/home/", b"") for data in contents)
