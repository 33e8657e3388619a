import json
import shutil

import pytest

from locator import LocatorError
from locator.memory.actor import Actor
from tests.support.machines import files_in
from tests.support.shop import CLIENT

UNCAPPED = CLIENT.replace("min(cap, base * 2**attempt)", "base * 2**attempt")


def kinds(checked):
    return [(problem.kind, problem.path) for problem in checked.problems]


@pytest.mark.slow
def test_the_index_is_missing_then_fresh_then_stale(ann):
    before = files_in(ann.repo.root, ann.home)
    assert "There is no code index" in ann.cli("check", code=1).stdout
    assert files_in(ann.repo.root, ann.home) == before and not list(ann.home.iterdir())

    ann.index(vectors=False)
    assert ann.cli("check").stdout.startswith("OK")
    ann.repo.write("client.py", UNCAPPED), ann.repo.write("new.py", "a = 1\n")
    (ann.repo.root / "README.md").unlink()
    problems = json.loads(ann.cli("check", "--json", code=1).stdout)["problems"]
    assert {one["path"] for one in problems} == {"client.py", "new.py", "README.md"}
    ann.index(vectors=False)
    assert ann.check().ok


@pytest.mark.slow
def test_a_stale_memory_fails_it_and_nothing_changes(ann):
    id = ann.remember("decision", "Cap the delay: 100%\n::warning::of it", at=["backoff_delay"]).memory.id
    ann.remember("decision", "An agent's word alone", at=["backoff_delay"], actor=Actor("codex"))
    ann.repo.write("client.py", "# Moved down.\n\n" + CLIENT)
    assert ann.check(index=False).ok
    ann.repo.write("client.py", UNCAPPED), ann.index(vectors=False)

    def lasting():
        """SQLite makes its two side files even to read."""
        files = files_in(ann.repo.root, ann.home)
        return {f: data for f, data in files.items() if data and not f.name.endswith("-shm")}

    before = lasting()
    text = ann.cli("check", code=1).stdout
    assert f"client.py:6: backoff_delay has changed since decision {id[:8]}" in text
    assert f"locator memory verify {id[:8]}" in text
    annotation, summary = ann.cli("check", "--format", "github", code=1).stdout.splitlines()
    assert annotation.startswith("::error file=client.py,line=6,endLine=7,title=Stale memory::")
    assert "100%25" in annotation and summary.startswith("Failed, with 1 problem")
    assert lasting() == before

    ann.verify_memory(id)
    assert ann.check().ok


def test_with_a_base_only_this_changes_anchors_count(ann):
    ann.remember("decision", "Cap the delay", at=["backoff_delay"])
    ann.repo.commit("Drop the cap", {"client.py": UNCAPPED})
    fetch = ann.remember("decision", "Five attempts are enough", at=["fetch"]).memory.id
    ann.repo.git("checkout", "-q", "-b", "feature")
    ann.repo.commit("Add a helper", {"helper.py": "def helper():\n    return compute(1)\n"})
    helper = ann.remember("decision", "The helper computes one", at=["helper"]).memory.id
    checked = ann.check(base="main", index=False)
    assert (checked.ok, checked.already_stale, checked.anchored) == (True, 1, 3)
    assert not ann.check(index=False).ok

    ann.repo.write("helper.py", "def helper():\n    return compute(2)\n")
    ann.repo.commit("Try harder", {"client.py": UNCAPPED.replace("attempts=5", "attempts=9")})
    assert {one.memory for one in ann.check(base="main", index=False).problems} == {fetch, helper}


def test_an_unknown_base_is_an_error(ann, machine):
    for base in ("nowhere", "--all", ""):
        with pytest.raises(LocatorError, match="is not a commit here"):
            ann.check(base=base)
    assert "git fetch --depth=1" in machine("ci", "--depth=1").cli("check", "--base", "HEAD~1", code=2).stderr


def test_the_repositorys_source_is_read_and_must_be_there(ann, origin, machine):
    ann.repo.write(".locator.toml", '[sync]\nsource = ".memory"\n')
    ann.repo.git("checkout", "-q", "-b", "feature")
    ann.repo.commit("Work on a branch that is later squashed")
    ann.remember("decision", "Cap the delay", at=["backoff_delay"]), ann.push(".memory")
    ann.repo.commit("Share memory")
    origin.git("pull", "-q", "--squash", ann.repo.root, "feature"), origin.commit("Squashed")

    ci = machine("ci", "--depth=1")
    assert ci.check(index=False).anchored == 1
    ci.repo.write("client.py", UNCAPPED)
    assert kinds(ci.check(index=False)) == [("memory-stale", "client.py")]
    assert not list(ci.home.iterdir()) and not (ci.repo.root / ".git" / "locator").exists()

    next(ci.repo.root.rglob("*.jsonl")).unlink()
    assert "half copied" in ci.cli("check", code=2).stderr
    shutil.rmtree(ci.repo.root / ".memory")
    assert "holds no shared memory" in ci.cli("check", code=2).stderr
