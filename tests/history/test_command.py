"""`locator why`, and what it makes of bad input."""

import json
import os
import shutil
import stat

import pytest

from locator import Project
from locator.errors import LocatorError
from tests.support import needs, shop
from tests.support.cli import Cli
from tests.support.repo import Repo


def test_a_line_for_people(repo, home, cli):
    shop.build_shop(repo, home)
    lines = cli("why", "client.py:7").stdout.split("\n")
    assert lines[:2] == [
        "a066885  Retry fetch with jittered backoff  (Dev, 25 Dec 2026)",
        "  Claude Code, session bf09dc9f, made this commit and wrote this line",
    ]
    assert lines[2].startswith("  you:    Add retry with backoff")
    assert shop.REASON in " ".join(cli("get", lines[-2].split()[-1]).stdout.split())


def test_stdin_answers_each_line_in_order(repo, home, cli):
    built = shop.build_shop(repo, home)
    asked = f"client.py:7\nclient.py:99\n\n{built.first}\n"
    answers = [json.loads(line) for line in cli("why", "--stdin", "--json", input=asked).stdout.splitlines()]
    assert [[one["sha"] for one in answer["commits"]] for answer in answers] == [
        [built.sha],
        [],
        [],
        [built.first],
    ]
    assert "has 18 lines" in answers[1]["error"]
    assert {"id", "role", "text"} <= answers[0]["commits"][0]["sessions"][0]["turns"][0].keys()
    assert answers[0]["memories"] == []


def test_a_reviewers_brief(repo, home, cli):
    built = shop.build_shop(repo, home)
    typed = repo.commit("Ping @team <img src=x> [a](http://b) \x1b[2J", {"notes.txt": "hello\n"})
    text = cli("why", f"{built.first}..HEAD").stdout
    assert "2 commits in" in text
    assert f"No known conversation:\n  {typed[:7]}" in text
    assert "\x1b" not in text
    known, unknown = cli("why", f"{built.first}...", "--format", "markdown").stdout.split(
        "### No known conversation"
    )
    assert shop.REQUEST in known
    assert "@\u2060team &lt;img src=x\\> \\[a\\](http:\u2060//b)" in unknown
    assert cli("why", "HEAD..HEAD", code=1).stdout == "No commits in HEAD..HEAD.\n"


def test_paths_start_where_the_user_stands(repo, commit):
    sha = commit("Add", {"src/deep/a.py": "x = 1\n"})
    for folder, target in [
        ("src", "deep/a.py:1"),
        ("src/deep", "../deep/a.py"),
        (".", "a.py:1:4"),
        ("src", "."),
    ]:
        assert Cli(repo.root / folder).json("why", target)["commits"][0]["sha"] == sha


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("a.py:3", "a.py has 2 lines, so there is no line 3"),
        ("a.py:0", "Lines count from 1"),
        ("a.py:-1", "Lines count from 1"),
        ("a.py:2-1", "Lines count from 1"),
        ("c.py:1", "There is no file c.py"),
        ("nothing_like_it", "There is no file, symbol or commit 'nothing_like_it'"),
        ("src/gone.py", "There is no file, symbol or commit 'src/gone.py'"),
        ("twice", r"ambiguous(.|\n)*a.py:1-2(.|\n)*sub/b.py:1-2"),
        ("main", r"ambiguous(.|\n)*sub/b.py:3-4(.|\n)*the commit"),
        ("main..nowhere", "There is no commit 'nowhere'"),
        ("", "empty"),
        ("a\0b", "one short line"),
        ("../outside.py:1", "outside the project"),
        (".env:1", "deny list"),
        (".env", "deny list"),
        (".git/config:1", "deny list"),
        ("image.png:1", "not a text file"),
        ("sub:1", "not a file"),
        ("--output=planted", "There is no file, symbol or commit"),
        ("--output=planted..HEAD", "There is no commit"),
        ("-L1,1:1", "There is no file"),
        ("x" * 300, "There is no file, symbol or commit"),
        ("bad\udcffname", "There is no file, symbol or commit"),
    ],
)
def test_bad_targets_name_their_cause(repo, commit, project, target, cause):
    twice = "def twice():\n    pass\n"
    files = {
        "a.py": twice,
        "sub/b.py": twice + "def main():\n    pass\n",
        ".env": "A=1\n",
        "image.png": b"\x89\0\1",
    }
    commit("Add", files)
    with pytest.raises(LocatorError, match=cause):
        project.why(target)
    assert not list(repo.root.glob("planted*"))


def test_names_that_look_like_options_or_patterns(commit, project):
    names = ("-p", "--all.py", "[ab].py", "a:1", "a..b")
    shas = [
        commit(f"Add {name}", {name: f"only_in_file = {name!r}\n", "a.py": f"{name}\n"}) for name in names
    ]
    for name, sha in zip(names, shas, strict=True):
        assert [[story.sha for story in project.why(t).commits] for t in (name, f"{name}:1")] == [
            [sha],
            [sha],
        ]


def test_binary_and_legacy_files(commit, project):
    sha = commit("Add", {"image.png": b"\x89\0\1", "old.py": "# café\nx = 1".encode("latin-1")})
    assert [project.why(target).commits[0].sha for target in ("image.png", "old.py:2", "old.py")] == [sha] * 3


def test_an_empty_repository(repo, cli):
    repo.write("a.py", "x = 1\n")
    run = cli("why", "a.py:1")
    assert "Not committed yet" in run.stdout
    assert "no commits yet" in run.stderr
    assert "no commits yet" in cli("why", "HEAD", code=2).stderr
    assert cli.json("index", "--no-vectors")["history"]["commits"] == 0


def test_a_folder_without_git(tmp_path, agent):
    folder = Repo(tmp_path.resolve() / "plain")
    one = agent(folder).asked("Write the greeting").writes("a.py", "GREETING = 'hello there'\n")
    project = Project(folder.root)
    answer = project.why("a.py:1")
    assert (answer.commits[0].sha, answer.commits[0].sessions[0].id) == (None, one.id)
    assert "not a git repository" in answer.notes[0]
    assert project.provenance("a.py")[0].sessions[0].id == one.id
    with pytest.raises(LocatorError, match="not a git repository"):
        project.why("main..HEAD")


def test_a_shallow_clone(repo, commit, tmp_path):
    commit("Old", {"a.py": "x = 1\n"})
    commit("New", {"b.py": "y = 1\n"})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    project = Project(tmp_path / "shallow")
    assert "git fetch --unshallow" in project.why("a.py:1").notes[0]
    assert project.index(vectors=False)["history"].commits == 1
    Repo(project.root).git("fetch", "-q", "--unshallow")
    assert project.why("a.py:1").commits[0].subject == "Old"
    assert project.index(vectors=False)["history"].commits == 2
    assert "a.py" not in project.get(repo.git("rev-parse", "HEAD")).text


def test_a_submodule(repo, commit, project, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    inner.commit("Inner", {"a.py": "x = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "lib")
    sha = commit("Add lib")
    with pytest.raises(LocatorError, match=r"locator -C lib why a\.py"):
        project.why("lib/a.py:1")
    assert [project.why(target).commits[0].sha for target in ("lib", "HEAD")] == [sha, sha]


def test_a_merge_and_its_resolution(repo, commit, origin, project):
    commit("Start", {"a.py": "LIMIT_OF_ITEMS = 1\n"})
    repo.git("checkout", "-qb", "topic")
    commit("Theirs", {"a.py": "LIMIT_OF_ITEMS = 2\n"})
    repo.git("checkout", "-q", "main")
    commit("Ours", {"a.py": "LIMIT_OF_ITEMS = 3\n"})
    repo.git("merge", "-s", "ours", "--no-commit", "topic")
    merge = commit("Merge pull request #9", {"a.py": "LIMIT_OF_ITEMS = 5\n"})
    assert origin("a.py", "LIMIT").sha == merge
    assert project.why(merge).commits[0].files == ("a.py",)


def test_git_never_gets_our_input(repo, commit, cli, tmp_path):
    needs.posix("shell scripts as programs")
    sha = commit("Add", {"a.py": "x = 1\n"})
    stand_in = tmp_path / "bin" / "git"
    stand_in.parent.mkdir()
    stand_in.write_text(
        f'#!/bin/sh\ngiven=$(cat; echo x)\nprintf %s "${{given%x}}" | {shutil.which("git")} "$@"\n'
    )
    stand_in.chmod(stat.S_IRWXU)
    path = {"PATH": f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}"}
    output = cli("why", "--stdin", input=("a.py:1" + " " * 40_000 + "\n") * 2, env=path).stdout
    assert [json.loads(line)["commits"][0]["sha"] for line in output.splitlines()] == [sha, sha]
