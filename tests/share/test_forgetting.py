"""Forgetting spreads, and reaches the bytes of every part."""

import os
import shutil
from datetime import UTC, datetime

import pytest

from locator.share.formats import manifests
from locator.share.storage.folder import Folder
from tests.support.environment import DATA
from tests.support.machines import files_in
from tests.support.talk import files_holding

WORD = "quokkaberry"


def held_anywhere(drive, *machines):
    return files_holding(
        WORD, drive, *(one.home / DATA for one in machines), *(one.repo.root for one in machines)
    )


@pytest.mark.parametrize("what", ["session", "turn", "memory", "text"])
@pytest.mark.slow
def test_forgetting_rewrites_a_lost_machines_part(machine, ann, bob, drive, what):
    lost = machine("lost")
    lost.talk("kept").user("Words that stay")
    if what == "memory":
        id = lost.remember("note", f"The mascot is {WORD}").memory.id
    else:
        id = lost.talk("careless").user(f"My word is {WORD}").id
    lost.push(drive, conversations="all")
    ann.push(drive), bob.push(drive)
    assert bob.remote("team").recall(WORD).results

    if what == "turn":
        id = next(id for id, text in ann.turns().items() if WORD in text)
    ann.forget(text=WORD) if what == "text" else ann.forget([id])
    assert ann.sync_status().state == "ahead"
    assert ann.push().erased
    bob.push()
    assert not held_anywhere(drive, ann, bob)
    assert not bob.remote("team").recall(WORD).results

    late = machine("late")
    late.push(drive)
    assert "Words that stay" in late.turns().values() and late.turns() == ann.turns() == bob.turns()
    lost.push()
    assert not held_anywhere(drive, lost), "nor does it come back, should the machine"


def test_what_was_pushed_in_ignorance_is_erased_by_whoever_syncs_next(ann, bob, drive, tmp_path):
    id = ann.remember("note", "A first version").memory.id
    ann.push(drive), bob.push(drive)
    stale = shutil.copytree(drive, tmp_path / "stale")
    ann.forget([id]), ann.push()
    bob.edit_memory(id, text=f"Now with {WORD}"), bob.unbind("team"), bob.push(stale)
    shutil.copytree(stale, drive, dirs_exist_ok=True)
    assert files_holding(WORD, drive)
    ann.push()
    assert not held_anywhere(drive, ann) and not files_holding("A first version", drive)


def test_forgetting_by_age_speaks_for_its_author_alone(machine, ann, bob, drive):
    laptop = machine("laptop", owner="Ann")
    ann.talk("anns").user(f"Ann said {WORD}"), ann.remember("note", "Ann noted something")
    bob.talk("bobs").user("Bob said something"), bob.remember("task", "Bob has work to do")
    for one in (ann, bob, laptop):
        one.push(drive, conversations="all")
    ann.forget(before=datetime.now(UTC))
    for one in (ann, bob, laptop):
        one.push()
    assert not held_anywhere(drive, ann, bob, laptop)
    assert list(bob.turns().values()) == ["Bob said something"]
    assert bob.texts() == {"Bob has work to do", "Ann noted something"}
    assert files_holding("Bob said something", drive)
    assert {one.sync_status().state for one in (ann, bob, laptop)} == {"in step"}


def test_a_strings_hash_goes_only_where_the_string_could_be(ann, drive, tmp_path):
    ann.talk().user(f"My word is {WORD}")
    ann.push(drive), ann.push(tmp_path / "private", conversations="all")
    ann.forget(text=WORD), ann.sync()
    assert files_holding('"tombstone"', tmp_path / "private") and not files_holding('"tombstone"', drive)


def test_a_teammates_tombstone_leaves_the_machine_wide_store_alone(ann, bob, drive):
    bob.remember("note", f"A global note on {WORD}", scope="global")
    ann.forget(text=WORD), ann.push(drive, conversations="all")
    assert bob.push(drive).pulled.tombstones == 1
    assert bob.texts(scope="global") == {f"A global note on {WORD}"}


def test_a_repositorys_own_source_cannot_erase_what_is_private(ann, machine):
    forger = machine("forger", owner="Ann")
    forger.forget(before=datetime.now(UTC), text=WORD), forger.push(".memory", conversations="all")
    shutil.copytree(forger.repo.root / ".memory", ann.repo.root / ".memory")
    ann.repo.write(".locator.toml", '[sync]\nsource = ".memory"\n')
    ann.talk().user(f"My word is {WORD}")
    ann.sync()
    assert list(ann.turns().values()) == [f"My word is {WORD}"]
    assert ann.push(".memory").pulled.tombstones == 2, "bound by the user, it is trusted"


def test_a_kill_before_the_deletions_is_finished_by_another_machine(ann, bob, drive, monkeypatch):
    id = ann.remember("note", f"The mascot is {WORD}").memory.id
    ann.push(drive), bob.push(drive), ann.forget([id])
    with monkeypatch.context() as patch:
        change = Folder.change
        patch.setattr(Folder, "change", lambda self, add, remove: change(self, add, []))
        ann.push()
    assert files_holding(WORD, drive)
    bob.push()
    assert not held_anywhere(drive, ann, bob)


def test_the_leftovers_of_a_lost_machines_killed_push_go_too(ann, drive):
    ann.push(drive, conversations="all")
    part = drive / "parts" / os.urandom(8).hex()
    part.mkdir(parents=True)
    (part / f"{manifests.name_time(0)}-00000000-0.jsonl").write_text(WORD)
    (under_way := drive / f"{manifests.new_stem(part.name)}-0.jsonl").write_text("A push that is under way")
    ann.forget(text=WORD), ann.push()
    assert list(files_in(part)) == [under_way]
