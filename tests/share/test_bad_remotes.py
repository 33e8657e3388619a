"""A remote is a stranger's input. Whatever is wrong with it is named, and local data stays as it was."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from locator import LocatorError
from locator.share.formats import wire
from locator.share.formats.manifests import LARGEST_FILE, Manifest, Piece
from tests.support import needs
from tests.support.cli import KILLED
from tests.support.machines import Machine, files_in
from tests.support.repo import Repo
from tests.support.talk import files_holding


@pytest.fixture
def pushed(ann, drive):
    """A sound push, and after it the manifest and the records of a second one, to be spoilt."""
    ann.remember("note", "The first push is sound"), ann.push(drive, conversations="all")
    before = set(files_in(drive))
    (
        ann.remember("decision", "Cap the delay", at=["backoff_delay"]),
        ann.talk().user("Hello there"),
        ann.push(),
    )
    new = {file.suffix: file for file in set(files_in(drive)) - before}
    return new[".json"], new[".jsonl"]


def rewrite(drive, pushed, change):
    """Alters records, and makes the checksums agree."""
    manifest, records = pushed
    data = b"".join(wire.encode(change(json.loads(line))) for line in records.read_bytes().splitlines())
    records.write_bytes(data)
    path = records.relative_to(drive).as_posix()
    edit_manifest(drive, manifest, adds=[Piece.of(path, 1, [(path, data)])])


def edit_manifest(drive, file, **changes):
    manifest = Manifest.decode(file.relative_to(drive).as_posix(), file.read_bytes())
    file.write_bytes(replace(manifest, **changes).encode())


def assert_refused(bob, drive, cause):
    bob.remember("task", "Bob's own task")
    before = files_in(drive)
    with pytest.raises(LocatorError, match=cause):
        bob.push(drive)
    assert (bob.texts(status="all"), bob.turns(), bob.remotes()) == ({"Bob's own task"}, {}, [])
    assert files_in(drive) == before


@pytest.mark.slow
def test_damaged_files(bob, drive, pushed, tmp_path):
    manifest, records = pushed
    marker = drive / "locator.json"
    for file, data, cause in [
        (records, None, "half copied: .*jsonl is missing"),
        (records, records.read_bytes()[:-20], "bad checksum"),
        (records, records.read_bytes().replace(b"Cap", b"Cut"), "bad checksum"),
        (manifest, manifest.read_bytes()[:-20], "not JSON"),
        (manifest, manifest.read_bytes().replace(b'"Ann"', b'"Eve"'), "checksum"),
        (manifest, b'{"format": 1, "adds": [7]}', "not a manifest"),
        (manifest, b'{"format": 2}', r"newer format \(2\). Upgrade"),
        (marker, b'{"format": 2}', r"newer format \(2\). Upgrade"),
        (marker, None, "half copied: locator.json is missing"),
    ]:
        sound = file.read_bytes()
        file.unlink() if data is None else file.write_bytes(data)
        assert_refused(bob, drive, cause)
        file.write_bytes(sound)

    records.rename(tmp_path / "outside"), needs.link(records, tmp_path / "outside")
    assert_refused(bob, drive, "is a link")
    records.unlink(), records.touch(), os.truncate(records, LARGEST_FILE + 1)
    assert_refused(bob, drive, "is over 64 MB")
    (tmp_path / "outside").replace(records)
    assert bob.push(drive).pulled.memories == 2


def test_paths_that_point_outside(bob, drive, pushed):
    manifest, records = pushed
    sound, path = manifest.read_bytes(), records.relative_to(drive).as_posix()
    dataset = path.replace(".jsonl", ".lance")
    for changes in [
        {"adds": [Piece("../x.jsonl", 1, {"../x.jsonl": ""})]},
        {"adds": [Piece(path, 1, {"/etc/hostname": ""})]},
        {"adds": [Piece(dataset, 1, {f"{dataset}/data/../../../../x": ""}, "code")]},
        {"adds": [Piece(other := path.replace(records.parent.name, "0" * 16), 1, {other: ""})]},
        {"removes": ["../../shop/client.py"]},
    ]:
        edit_manifest(drive, manifest, **changes)
        assert_refused(bob, drive, "outside its part")
        manifest.write_bytes(sound)


@pytest.mark.slow
def test_malformed_records(bob, drive, pushed):
    sound = {file: file.read_bytes() for file in pushed}
    stone = {"type": "tombstone", "time": 1, "owner": "Bob", "replica": ""}
    anchor = json.loads(sound[pushed[1]].splitlines()[0])["anchors"][0]
    for kind, change in [
        ("turn", {"time": "noon"}),
        ("turn", {"id": "../x"}),
        ("turn", {"blocks": [{"kind": "text", "origin": "root"}]}),
        ("turn", {"blocks": [{"kind": "text", "origin": "user", "text": 7}]}),
        ("session", {"version": 2**63}),
        ("session", {"background": True}),
        ("memory", {"anchors": [anchor | {"path": "../../.ssh/id_rsa"}]}),
        ("memory", {"type": "remote", "url": "/elsewhere"}),
        ("memory", {"type": "write"}),
        ("", stone | {"kind": "before", "key": "99999999999"}),
        ("", stone | {"kind": "text", "key": "nonsense"}),
    ]:
        rewrite(
            drive,
            pushed,
            lambda r, kind=kind, change=change: (r | change if r["type"] == kind else r) if kind else change,
        )
        assert_refused(bob, drive, r"line \d+ of .* is refused")
        for file, data in sound.items():
            file.write_bytes(data)


def test_secrets_and_denied_files_are_removed_on_the_way_in(bob, drive, pushed):
    token = "ghp_" + "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"
    blocks = [
        {"kind": "text", "origin": "user", "text": f"Use {token}"},
        {"kind": "edit", "origin": "assistant", "path": ".env", "text": "COLOUR=quokkaberry"},
    ]
    changes = {"turn": {"blocks": blocks}, "memory": {"text": f"Use {token}"}, "session": {"title": token}}
    rewrite(drive, pushed, lambda record: record | changes[record["type"]])
    assert bob.push(drive).pulled.turns == 1
    assert "Use [REDACTED]" in bob.texts()
    assert not files_holding(token, bob.home) and not files_holding("quokkaberry", bob.home)


def test_a_pulled_document_opens_no_file_outside_the_repository(bob, drive, pushed, tmp_path):
    (diary := tmp_path / "diary.md").write_text("# Diary\n\nThoughts on quokkaberry jam.\n")
    document = {"kind": "doc", "text": str(diary), "key": str(diary), "anchors": []}
    rewrite(drive, pushed, lambda record: record | document if record["type"] == "memory" else record)
    bob.push(drive)
    assert not bob.recall("quokkaberry jam").results and not files_holding("quokkaberry", bob.home)


def test_another_projects_memory(drive, pushed, tmp_path, machine):
    other = Machine.of(Repo.create(tmp_path / "other"), tmp_path / "other-home")
    other.repo.commit("Something else", {"a.py": "a = 1\n"})
    assert_refused(other, drive, "another project's memory")

    fork = machine("fork", "--depth=1")
    assert machine("shallow", "--depth=1").push(drive).pulled.memories == 2, "the origin is in common"
    url = fork.repo.git("remote", "get-url", "origin")
    fork.repo.git("remote", "set-url", "origin", "https://example.com/fork/shop.git")
    assert_refused(fork, drive, "git fetch --unshallow")
    fork.repo.git("fetch", "-q", "--unshallow", url)
    assert fork.push(drive).pulled.memories == 2, "the root commit is in common"


def test_a_machine_mends_its_own_part(ann, bob, drive, pushed):
    pushed[1].unlink()
    ann.push()
    assert bob.push(drive).pulled.memories == 2


KILLED_AT_THE_MANIFEST = """
import os, sys
from locator import Project

def kill(event, args):
    if event == "os.rename" and "parts" in str(args[1]) and str(args[1]).endswith(".json"):
        os.kill(os.getpid(), 9)

sys.addaudithook(kill)
Project(".").sync()
"""


def test_a_push_killed_halfway_is_invisible(ann, bob, drive):
    ann.push(drive, conversations="all")
    ann.remember("note", "A note on zeppelins"), ann.talk().user("Hello there")
    run = subprocess.run(
        [sys.executable, "-c", KILLED_AT_THE_MANIFEST], cwd=ann.repo.root, env=os.environ | ann.env
    )
    assert run.returncode == KILLED and files_holding("zeppelins", drive)
    assert not bob.push(drive).pulled and bob.sync_status().state == "in step"

    ann.push()
    assert len(files_holding("zeppelins", drive)) == 1, "the leftovers are cleared"
    assert not list(drive.rglob("*.tmp"))
    assert bob.push().pulled.memories == 1 and bob.turns() == ann.turns()
