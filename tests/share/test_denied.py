"""A file that is denied after it was stored goes to no remote."""

import pytest

from locator.search.corpus import text_key
from tests.share.test_vectors import shared
from tests.support.environment import DATA
from tests.support.talk import Talk, files_holding

RATES = "def zebu_rates():\n    return {'okapi': 91000}\n"


def deny(machine):
    machine.repo.commit("Deny", {".locator.toml": '[privacy]\ndeny = ["/hr/pay/"]\n'})


def diff(path, line, count=1):
    return f"diff --git a/{path} b/{path}\n@@ -0,0 +1 @@\n" + f"+{line}\n" * count


def test_nothing_of_it_is_pushed_and_the_rest_is(ann, bob, drive):
    ann.repo.commit("Rates", {"hr/pay/rates.py": RATES})
    memory = ann.remember("decision", "Paid yearly", at=["zebu_rates", "client.py"]).memory
    ann.edit_memory(memory.id, why="The board said so")
    root, talk = ann.repo.root, ann.talk().user("Add the bonus table")
    talk.edit("hr/pay/bonus.py", "okapi = 1", "okapi = 2").edit("client.py", "old", "kept_edit")
    talk.call("Read", file_path=f"{root}/hr/pay/rates.py").result(RATES)
    talk.run("head hr/pay/rates.py", RATES).run(f"cat {root}/hr/pay/rates.py", RATES)
    talk.run(f"type {root}/hr/pay/rates.py".replace("/", "\\").upper(), RATES)
    talk.run("rg 9", ".\\hr\\pay\\rates.py:2: okapi\nC:\\shop\\.env:1: okapi")
    talk.run("cat > hr/pay/new.py <<EOF\nokapi = 3\nEOF")
    talk.run("grep -rn 9 .", "./hr/pay/rates.py:2: okapi\n./client.py:1: kept_match")
    talk.run("git diff", diff("hr/pay/rates.py", "okapi") + diff("client.py", "kept_diff"))
    talk.run("git show", diff("client.py", "long", 400) + diff("hr/pay/rates.py", "okapi", 400))
    ann.update_sessions()
    deny(ann)

    assert (
        "left denied files out of 15 records" in ann.cli("sync", drive, "--conversations=all", "--yes").stdout
    )
    assert not files_holding("okapi", drive) and not files_holding("zebu", drive)
    assert all(files_holding(word, drive) for word in ("kept_edit", "kept_match", "kept_diff", "+long"))
    assert not ann.push().pushed
    assert ann.recall("okapi").results, "the store itself is unchanged"

    bob.push(drive)
    (theirs,) = bob.memories().memories
    assert (theirs.why, [anchor.path for anchor in theirs.anchors]) == ("The board said so", ["client.py"])


@pytest.mark.parametrize("denied_first", [True, False])
def test_a_pattern_from_the_root_meets_a_whole_path(ann, drive, denied_first):
    if denied_first:
        deny(ann)
    root, talk = ann.repo.root, ann.talk().user("Look at the rates")
    talk.run(f"cat {root}/hr/pay/rates.py", RATES)
    talk.run(f"cat {root}/.claude/worktrees/raise/hr/pay/rates.py", RATES)
    talk.run(f"echo okapi > {root}/hr/pay/new.py")
    talk.run(f"curl file://{root}/hr/pay/rates.py", RATES)
    talk.run(f"rg 9 {root}", f"{root}/hr/pay/rates.py:2: okapi\n{root}/docs/hr/pay/a.md:1: kept_match")
    ann.update_sessions()
    assert bool(files_holding("okapi", ann.home / DATA)) != denied_first
    if not denied_first:
        deny(ann)
    ann.push(drive, conversations="all")
    assert not files_holding("okapi", drive) and files_holding("kept_match", drive)


def test_a_path_is_read_from_the_commands_own_folder(ann):
    deny(ann)
    ann.repo.write("hr/pay/rates.py", RATES)
    talk = Talk(ann.repo.root / "hr").user("Look at the rates").run("cat pay/rates.py", RATES)
    talk.run("cat ../client.py", "kept_output")
    ann.import_sessions(talk.file)
    store = ann.home / DATA
    assert not files_holding("okapi", store) and files_holding("kept_output", store)


def test_a_piece_that_is_written_again_goes_without_it(ann, drive):
    ann.talk().user("Add the bonus table").edit("hr/pay/bonus.py", "", "okapi = 2")
    other = ann.talk("other").user("Something to regret")
    ann.push(drive, conversations="all")
    assert files_holding("okapi", drive)
    deny(ann)
    ann.forget(other.id), ann.push()
    assert files_holding("bonus table", drive) and not files_holding("okapi", drive)


def test_its_vectors_stay_here(with_model, ann, drive, tmp_path):
    ann.repo.commit("Rates", {"hr/pay/rates.py": RATES})
    said = ann.remember("decision", "Paid yearly", at=["zebu_rates"]).memory.text
    ann.index()
    ann.push(tmp_path / "earlier")
    ann.unbind(str(tmp_path / "earlier"))
    deny(ann)
    ann.push(drive)
    assert shared(drive)["code"] < shared(tmp_path / "earlier")["code"]
    assert shared(drive)["memories"] == {text_key(said)}
