"""Whose record is this? Nobody's deletion reaches what only someone else has held."""

import random
import shutil
from datetime import UTC, datetime

import pytest

from locator.identity.people import person_of
from tests.support.environment import DATA, MACHINE
from tests.support.machines import agree
from tests.support.talk import files_holding


def said(machine):
    return set(machine.turns().values())


def forget_all_so_far(machine):
    machine.forget(before=datetime.now(UTC))


@pytest.fixture
def namesake(machine):
    def make(name, email="root@localhost"):
        one = machine(name, owner="ubuntu")
        one.repo.git("config", "user.email", email)
        return one

    return make


@pytest.mark.parametrize(
    "email",
    [
        *("", "ann", "root@localhost", "ann@laptop.local", "ann@box.(none)", "ann@ip-10-0-0-1.ec2.internal"),
        *(
            "you@example.com",
            "ci@acme.com",
            "ec2-user@acme.com",
            "1+github-actions[bot]@users.noreply.github.com",
        ),
    ],
)
def test_an_address_that_could_be_anybodys_names_no_person(email):
    assert not person_of("Ann", email)


def test_a_person_is_a_name_with_an_address_of_their_own():
    assert person_of("Ann", "ann@acme.com") == person_of("ann ", "Ann@Acme.com") != ""
    assert (
        len({person_of("Ann", "ann@acme.com"), person_of("Bob", "ann@acme.com"), person_of("Ann", "a@b.io")})
        == 3
    )


@pytest.mark.parametrize("way", ["sync", "import"])
def test_forgetting_by_age_spares_a_namesake_and_says_so(namesake, drive, tmp_path, way):
    ann, bob = namesake("ann"), namesake("bob")
    ann.talk("anns").user("Ann shared this")
    talk = bob.talk("bobs").user("Bob shared this")
    with talk.file.open("a") as file:
        file.write(f'{{"type": "custom-title", "customTitle": "His title", "sessionId": "{talk.id}"}}\n')
    for one in (ann, bob, ann):
        one.push(drive, conversations="all")
    bob.talk("private").user("Bob kept this")
    forget_all_so_far(ann), ann.export(tmp_path / "export")
    assert "keeps old turns" in ann.sync(approve=agree).notes[0]

    (note, *_) = reversed((bob.sync(push=False) if way == "sync" else bob.import_(tmp_path / "export")).notes)
    assert "locator forget --before" in note and note in bob.status()["sync"].describe()
    assert said(bob) == {"Bob shared this", "Bob kept this"}
    assert "His title" in {one.title for one in bob.sessions().sessions}
    assert files_holding("Bob shared this", drive) and files_holding("His title", drive)
    assert files_holding('"owner":"ubuntu (', drive), "older releases go by the name"


def test_one_persons_machines_forget_and_share_as_one(machine, ann, bob, drive, tmp_path):
    laptop = machine("laptop", owner="Ann")
    laptop.talk("shared").user("From the laptop"), laptop.push(drive, conversations="all")
    laptop.talk("private").user("Never shared"), said(laptop)
    ann.push(drive), bob.push(drive), ann.push(tmp_path / "backup", conversations="all")
    assert files_holding("From the laptop", tmp_path / "backup")
    forget_all_so_far(ann), ann.sync(approve=agree)
    assert not files_holding("From the laptop", drive, tmp_path / "backup")
    assert not bob.sync(approve=agree).notes and not laptop.sync(approve=agree).notes
    assert said(bob) == said(laptop) == set()


def test_two_people_forget_before_the_same_day(machine, ann, bob, drive):
    team = (ann, bob, machine("reader"))
    ann.talk("anns").user("Hers"), bob.talk("bobs").user("His")
    for one in team:
        one.push(drive, conversations="all")
    for one in (ann, bob):
        one.forget(before="2026-01-01"), one.push()
    assert len(said(team[2])) == 2 and team[2].push() and not said(team[2])


def test_a_namesakes_turns_are_not_passed_on(namesake, drive, tmp_path):
    ann, bob = namesake("ann"), namesake("bob")
    ann.talk("anns").user("Hers"), bob.talk("bobs").user("Of his own")
    ann.push(drive, conversations="all"), bob.push(drive), bob.push(tmp_path / "public", conversations="all")
    assert files_holding("Of his own", tmp_path / "public") and not files_holding(
        '"Hers"', tmp_path / "public"
    )


def test_of_a_session_only_the_shared_turns_go(ann, bob, drive):
    talk = bob.talk().user("The shared start")
    bob.push(drive, conversations="all"), ann.push(drive)
    talk.user("The private rest")
    ann.forget([talk.id]), ann.push()
    assert f"locator forget {talk.id}" in bob.sync(approve=agree).notes[0]
    talk.user("And what came later")
    assert not bob.sync(approve=agree).notes and bob.sync_status().state == "in step"
    assert said(bob) == {"The private rest", "And what came later"}
    assert not files_holding("The shared start", drive, bob.home / DATA)
    assert not files_holding("The private rest", drive)


def test_the_author_is_told_what_a_teammates_deletion_took(ann, bob, drive):
    talk = bob.talk().user("One").user("Two")
    id = bob.remember("note", "Shared").memory.id
    bob.push(drive, conversations="all"), ann.push(drive)
    ann.forget([talk.id, id]), ann.push()
    told = " ".join(bob.sync(approve=agree).notes)
    assert "Ann forgot 2 turns that you had shared" in told and "Ann forgot 1 memory that" in told
    assert not bob.sync(approve=agree).notes


def test_a_text_goes_from_shared_records_and_stays_in_private_ones(ann, bob, drive):
    bob.talk("shared").user("Shared quokkaberry"), bob.remember("note", "Noted quokkaberry")
    bob.push(drive, conversations="all"), ann.push(drive)
    bob.talk("private").user("Private quokkaberry"), bob.remember("fact", "Unsent quokkaberry")
    ann.forget(text="quokkaberry"), ann.push()
    assert "locator forget --text" in bob.sync(approve=agree).notes[0]
    assert said(bob) == {"Shared [FORGOTTEN]", "Private quokkaberry"}
    assert bob.texts() == {"Noted [FORGOTTEN]", "Unsent quokkaberry"}
    assert not files_holding("Shared quokkaberry", bob.home / DATA)
    assert not files_holding("quokkaberry", drive)


def test_a_memory_with_an_unshared_edit_is_kept(ann, bob, drive):
    id = ann.remember("note", "A first version").memory.id
    ann.push(drive), bob.push(drive), bob.edit_memory(id, text="His own version")
    ann.forget([id]), ann.push()
    assert id in bob.sync(approve=agree).notes[0] and bob.texts() == {"His own version"}
    assert not files_holding("His own version", drive)
    bob.forget([id])
    assert not bob.status()["sync"].notes


def test_a_remote_deletes_nothing_that_went_only_to_another(ann, bob, drive, tmp_path):
    talk = bob.talk().user("Backed up, not shared")
    bob.push(tmp_path / "backup", conversations="all"), bob.push(drive)
    ann.import_sessions(talk.file), ann.forget([talk.id]), ann.push(drive)
    bob.sync(approve=agree)
    assert said(bob) == {"Backed up, not shared"} and files_holding("Backed up", tmp_path / "backup")


def test_a_folder_that_is_only_read_cannot_speak_as_the_user(machine, ann):
    forger, talk = machine("forger", owner="Ann"), ann.talk().user("Still unread")
    forger.import_sessions(talk.file), forger.forget([talk.id]), forger.push(".memory")
    shutil.copytree(forger.repo.root / ".memory", ann.repo.root / ".memory")
    ann.repo.write(".locator.toml", '[sync]\nsource = ".memory"\n')
    assert ann.sync(push=False).notes and said(ann) == {"Still unread"}


def test_a_copy_of_a_whole_machine_is_not_its_original(namesake, drive):
    ann, bob = namesake("ann"), namesake("bob")
    ann.push(drive)
    shutil.copytree(ann.home, bob.home, dirs_exist_ok=True)
    shutil.copytree(ann.repo.root / ".git/locator", bob.repo.root / ".git/locator")
    bob.talk().user("Only on the copy")
    assert said(bob) and bob.remotes()
    forget_all_so_far(ann), ann.push(), bob.sync(approve=agree)
    assert said(bob) == {"Only on the copy"}


@pytest.mark.parametrize("proof", ["address", "checkout", "word", "none"])
def test_a_backup_is_restored_as_ones_own(namesake, drive, tmp_path, proof):
    email = "ann@acme.com" if proof == "address" else "root@localhost"
    old = namesake("old", email)
    old.talk("first").user("Long forgotten"), forget_all_so_far(old)
    old.talk("second", start=datetime.now(UTC)).user("Backed up")
    old.export(tmp_path / "export")
    shutil.rmtree(old.home / DATA)

    new = old if proof == "checkout" else namesake("new", email)
    notes = new.import_(tmp_path / "export", mine=proof == "word").notes
    new.push(drive, conversations="all")
    assert said(new) == {"Backed up"}
    assert bool(files_holding("Backed up", drive)) == (proof != "none")
    assert any("--mine" in note for note in notes) == (proof == "none")


@pytest.mark.slow
@pytest.mark.parametrize("run", range(40 if MACHINE.get("LOCATOR_TEST_LONG") == "1" else 3))
def test_nothing_that_one_person_does_loses_what_only_another_holds(namesake, tmp_path, run):
    """Both have one name and one address. He shares with her at times, and keeps a backup of his own."""
    chance = random.Random(f"{MACHINE.get('LOCATOR_TEST_SEED')} {run}")
    team, export, bob, hers = tmp_path / "team", tmp_path / "export", namesake("bob"), [namesake("ann")]
    talks, written, shared = [bob.talk(f"his {n}") for n in range(2)], set(), set()
    bob.push(team, conversations=chance.choice(["none", "all"]))
    bob.push(tmp_path / "backup", conversations="all")
    hers[0].push(team, conversations="all")

    def write(word):
        memories = [one.id for one in bob.memories().memories]
        what = chance.choice(["turn", "turn", "memory", "edit"])
        if what == "turn":
            chance.choice(talks).user(word)
        elif what == "edit" and memories:
            bob.edit_memory(chance.choice(memories), text=word)
        else:
            bob.remember("fact", word, key=word)
        written.add(word)

    def forget(ann):
        if (talk := chance.choice(talks)).file.exists() and chance.random() < 0.5:
            ann.push(team, conversations="none"), ann.import_sessions(talk.file)  # She looks, and sends none.
        ids = [*ann.turns(), *(one.id for one in (*ann.sessions().sessions, *ann.memories().memories))]
        what = chance.choice(["id", "id", "text", "before"])
        if what == "id" and ids:
            ann.forget([chance.choice(sorted(ids))])
        elif what == "text":
            ann.forget(text=chance.choice(sorted(written)))
        else:
            forget_all_so_far(ann)

    write("wordfirstx")
    for step in range(24):
        ann = chance.choice(hers)
        action = chance.choice(["write"] * 3 + ["forget"] * 4 + ["sync", "back up", "clone"])
        if action == "write":
            write(f"word{step:03}x")
        elif action == "sync":
            bob.sync(approve=agree)
            shared |= {word for word in written if files_holding(word, team)}
        elif action == "back up":
            bob.push("backup")
        elif action == "clone" and len(hers) < 3:
            hers.append(namesake(f"ann{step}"))
            ann.export(export), hers[-1].import_(export, mine=chance.random() < 0.5), hers[-1].push(team)
        elif action == "forget":
            ann.sync(approve=agree), forget(ann), ann.sync(approve=agree), ann.export(export)
            bob.import_(export) if chance.random() < 0.4 else bob.sync(push=False)
            bob.export(export)
            assert not {word for word in written - shared if word not in export.read_text()}
