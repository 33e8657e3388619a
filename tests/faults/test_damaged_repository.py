"""A missing git object, or an ignore file that is not text, costs only what depends on it."""

import random
from contextlib import contextmanager

import pytest

from locator import LocatorError, Project
from tests.support.cli import Cli
from tests.support.talk import Talk

FIRST = "def fetch(url):\n    attempts = 3\n    return get(url, attempts)\n"
SECOND = FIRST.replace("3", "5")
THIRD = SECOND + "\n\ndef close(pool):\n    pool.drain_connections()\n"
JUNK = b"\0\5\x16\7" + random.Random(1).randbytes(600)


@pytest.fixture
def history(repo):
    """Three commits, the last by an agent, and a branch beside them."""
    shas = [repo.commit("Fetch pages", {"net/client.py": FIRST, "old.py": "def legacy():\n    pass\n"})]
    (repo.root / "old.py").unlink()
    shas.append(repo.commit("Try harder", {"net/client.py": SECOND}, when="2025-03-02T09:00:00Z"))
    talk = Talk(repo.root).user("Sockets leak at shutdown, so drain the pool.")
    talk.edit("net/client.py", SECOND, THIRD).edit("pool.py", "", "LARGEST_POOL_SIZE = 8\n")
    files = {"net/client.py": THIRD, "pool.py": "LARGEST_POOL_SIZE = 8\n"}
    shas.append(repo.commit("Drain the pool", files, when="2025-03-03T09:05:00Z"))
    repo.git(
        "branch", "topic", repo.git("commit-tree", "-p", shas[2], "-m", "Muse on caching", "HEAD^{tree}")
    )
    repo.git("update-ref", "refs/remotes/origin/main", shas[2])
    return shas


@contextmanager
def lacking(repo, name, leaving=None):
    sha = repo.git("rev-parse", name)
    file = repo.root / ".git" / "objects" / sha[:2] / sha[2:]
    content = file.read_bytes()
    file.chmod(0o600)
    file.unlink() if leaving is None else file.write_bytes(leaving)
    yield sha
    file.write_bytes(content)


def subjects(project, target):
    return [commit.subject for commit in project.why(target).commits]


def test_no_one_missing_object_stops_a_run(repo, history, tmp_path):
    Project(repo.root).remember("decision", "Five attempts are enough", at=["fetch"])
    Project(repo.root).sync(str(tmp_path / "remote"), conversations="cited", approve=lambda outgoing: True)
    objects = [line[:40] for line in repo.git("rev-list", "--objects", "--all").splitlines()]
    assert len(objects) == 15
    targets = ("net/client.py:1", "fetch", "net/client.py", "net")
    whole = {target: subjects(Project(repo.root), target) for target in targets}
    for name in objects:
        with lacking(repo, name):
            project = Project(repo.root)
            project.remove_index()
            assert project.index(vectors=False)["code"].files == 2
            assert project.status()["memory"].memories == {"decision": 1}
            assert "Sockets leak" in project.recall("sockets leak").results[0].text
            assert project.sync().remotes
            for target in whole:
                answer = project.why(target)
                # It is the whole answer, or it says that it is not.
                told = [commit.subject for commit in answer.commits]
                assert told == whole[target] or name[:12] in answer.notes[0], (name, target, answer)


@pytest.mark.parametrize("leaving", [None, b""], ids=["gone", "empty"])
def test_a_missing_blob_costs_only_the_lines_that_lead_to_it(repo, history, leaving):
    project = Project(repo.root)
    with lacking(repo, f"{history[0]}:net/client.py", leaving) as sha:
        assert project.index(vectors=False)["history"].commits == 4
        assert "Sockets leak" in project.why("net/client.py:7").commits[0].sessions[0].turns[0].text
        unknown = project.why("net/client.py:1")
        assert unknown.commits == [] and sha[:12] in unknown.notes[0]
        with pytest.raises(LocatorError, match="git fsck"):
            project.why("legacy")
        with pytest.raises(LocatorError, match="git fsck"):
            project.provenance("net/client.py")


def test_history_ends_at_a_missing_commit_and_is_read_once_it_is_back(repo, history, cli):
    project = Project(repo.root)
    with lacking(repo, history[0]):
        assert f"cannot read the object {history[0][:12]}" in cli("index", "--no-vectors").stdout
        assert cli.json("status")["history"]["commits"] == 3
        assert project.recall("try harder").results[0].id.startswith(history[1][:7])
        assert subjects(project, "net/client.py") == ["Try harder", "Drain the pool"]
        assert "may be older" in cli("why", "net/client.py:1").stderr
    report = project.index(vectors=False)["history"]
    assert (report.commits, report.linked, report.missing) == (4, 1, ())


def test_a_files_story_goes_on_beyond_a_missing_tree(repo, history):
    repo.commit("Rename the pool", {"net/client.py": THIRD.replace("pool", "group")})
    with lacking(repo, f"{history[2]}:net"):
        for target in ("net/client.py", "net"):
            assert set(subjects(Project(repo.root), target)) == {"Fetch pages", "Try harder"}


def test_a_broken_branch_leaves_the_others(repo, history):
    repo.git("branch", "whole", repo.git("commit-tree", "-p", "HEAD", "-m", "Still here", "HEAD^{tree}"))
    with lacking(repo, "topic") as sha:
        report = Project(repo.root).index(vectors=False)["history"]
    assert (report.commits, report.missing) == (4, (sha,))


@pytest.mark.parametrize("with_git", [True, False])
def test_files_of_rules_that_are_not_text_stop_nothing(repo, tmp_path, with_git):
    root = repo.root if with_git else tmp_path / "plain"
    names = [".gitignore", ".locatorignore", ".gitattributes", ".mailmap", ".git-blame-ignore-revs"]
    files = {f"{folder}{name}": JUNK for name in names for folder in ("", "net/")}
    # As PowerShell leaves a file that it appends to.
    appended = "more.py\r\n".encode("utf-16-le")
    files |= {"app/.gitignore": b"built.py\n" + appended, "app/.locatorignore": b"hidden.py\n" + appended}
    files |= dict.fromkeys(["net/client.py", "app/built.py", "app/hidden.py"], FIRST.encode())
    repo.commit("Fetch pages", {"net/client.py": FIRST})
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    cli = Cli(root)
    cli("index", "--no-vectors")
    assert [hit["path"] for hit in cli.json("locate", "fetch")["results"]] == ["net/client.py"]
    if with_git:
        assert "Fetch pages" in cli("why", "net/client.py:2").stdout
