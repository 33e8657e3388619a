import json
import os
from dataclasses import replace

import pytest

from locator import LocatorError
from locator.memory.actor import Actor
from locator.share.results import Counts
from tests.support.machines import Machine
from tests.support.repo import Repo
from tests.support.samples import install_sample
from tests.support.talk import files_holding


@pytest.fixture
def backup(ann, tmp_path):
    for sample in ("claude", "codex", "opencode", "pi", "gemini"):
        install_sample(sample, ann.home, ann.repo.root)
    ann.talk("odd").user("重试 \u2028 emoji 🎉 and\r\nline ends").run("make", "failed", ok=False)
    id = ann.remember(
        "decision", "Cap the delay", why="Workers pile up", at=["backoff_delay"], tags=["net"]
    ).memory.id
    ann.edit_memory(id, text="Cap the delay at thirty seconds")
    ann.remember("lesson", "Run the tests before a commit", actor=Actor("codex"))
    ann.forget([ann.talk("gone").user("Words on quokkaberry").id], text="hunter-two")
    ann.push(tmp_path / "drive", background=True)
    ann.cli("export", tmp_path / "backup.jsonl")
    return tmp_path / "backup.jsonl"


def test_a_round_trip_is_exact_and_twice_is_once(ann, bob, backup, tmp_path):
    assert os.name == "nt" or backup.stat().st_mode & 0o077 == 0
    assert (
        not files_holding("quokkaberry", backup.parent / "drive")
        and b"quokkaberry" not in backup.read_bytes()
    )
    for first in (True, False):
        counts = json.loads(bob.cli("import", backup, "--json").stdout)["counts"]
        assert bool(Counts(**counts)) == first
        bob.export(tmp_path / "again.jsonl")
        # The first line names the checkout.
        assert (tmp_path / "again.jsonl").read_bytes().split(b"\n")[1:] == backup.read_bytes().split(b"\n")[
            1:
        ]
    assert bob.sessions().sessions == [replace(one, speaker="Ann") for one in ann.sessions().sessions]
    assert bob.memories(status="all").memories == ann.memories(status="all").memories
    assert len(bob.review().proposals) == 1 and bob.remotes() == []
    assert not ann.import_(backup).counts

    bob.talk("gone").user("Words on quokkaberry")
    assert not bob.recall("quokkaberry").results, "it stays forgotten"


def test_a_damaged_export_is_refused_whole(bob, backup, tmp_path):
    data = backup.read_bytes()
    lines = data.split(b"\n")
    for damaged, cause in [
        (data[: len(data) // 2], "is truncated"),
        (b"\n".join(lines[:-2]) + b"\n", "is truncated"),
        (b"\n".join(lines[:5] + lines[6:]), "checksum"),
        (data.replace(b"thirty", b"ninety"), "checksum"),
        (data + data, "checksum"),
        (b"\n".join([*lines[:5], b"[]", *lines[5:]]), "damaged at line 6"),
        (data.replace(b'"format":1', b'"format":2'), "newer format"),
        (b"", "not written by `locator export`"),
        (b"\x00\xff" * 100, "not written by `locator export`"),
    ]:
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(LocatorError, match=cause):
            bob.import_(tmp_path / "damaged")
    assert "Cannot read" in bob.cli("import", "missing.jsonl", code=2).stderr
    assert bob.export(tmp_path / "empty").counts == Counts()

    (tmp_path / "converted").write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert bob.import_(tmp_path / "converted").counts.memories == 2


def test_an_export_that_was_saved_again_is_the_same_export(ann, machine, tmp_path):
    ann.remember("fact", "The café’s staging is called quokka"), ann.export(file := tmp_path / "all.jsonl")
    text = file.read_text("utf-8")
    spaced = "\n \n".join(json.dumps(json.loads(line)) for line in text.splitlines())
    saved = [text.replace("\n", "\r\n").encode(codec) for codec in ("utf-16", "utf-16-be", "cp1252")]
    for number, data in enumerate([*saved, spaced.encode()]):
        file.write_bytes(data)
        (other := machine(f"other{number}")).import_(file)
        assert other.texts() == ann.texts()


def test_another_projects_export_needs_a_flag(ann, tmp_path):
    ann.remember("note", "The staging database is reset on Sundays"), ann.export(file := tmp_path / "backup")
    other = Machine.of(Repo.create(tmp_path / "other"), tmp_path / "other-home")
    assert "--any-project" in other.cli("import", file, code=2).stderr
    assert "1 memory" in other.cli("import", file, "--any-project").stdout


def test_export_asks_before_it_replaces_a_file(ann):
    before = (ann.repo.root / "client.py").read_bytes()
    assert "--yes" in ann.cli("export", "client.py", code=2).stderr
    assert (ann.repo.root / "client.py").read_bytes() == before
    with pytest.raises(LocatorError, match="a folder that exists"):
        ann.export(ann.repo.root / "missing" / "backup.jsonl")
