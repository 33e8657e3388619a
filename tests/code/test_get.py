"""`get` on code and commits."""

import base64
import random

import pytest

from locator import LocatorError, Project
from tests.support.cli import Cli

CLIENT = "import time\n\n\nclass Client:\n    def fetch(self):\n        return time.time()\n"


def test_a_symbol_a_range_a_line_and_a_file_are_read(repo):
    repo.commit("Add", {"web/client.py": CLIENT, "tests/test_web.py": "def fetch():\n    pass\n"})
    project = Project(repo.root)
    for target in ("Client.fetch", "fetch", "web/client.py:6", "web/client.py#L5-L99", "web/client.py:fetch"):
        code = project.get(target)
        assert (code.id, code.title) == ("web/client.py:5-6", "Client › fetch"), target
        assert code.text == "    def fetch(self):\n        return time.time()"
    assert project.get("fetch").notes == ["Also defined at tests/test_web.py:1-2."]
    assert project.get("web/client.py").text == CLIENT.rstrip()
    assert Cli(repo.root / "web")("get", "client.py:1-1").stdout == "web/client.py:1-1\n1  import time\n"


def test_what_is_not_indexed_or_not_one_thing_is_refused(repo):
    repo.commit("Add", {"a.py": CLIENT, "b.py": CLIENT, ".env": "A=1\n", ".gitignore": "out/\n"})
    repo.write("out/made.py", CLIENT)
    project = Project(repo.root)
    causes = {
        "fetch": r"2 places(.|\n)*b.py:5-6",
        ".env": "deny list",
        ".env:1-1": "deny list",
        "out/made.py:1-2": "not indexed",
        "../a.py:1": "outside",
        "a.py:70": "its last is 6",
        "a.py:3-1": "first comes first",
        "nowhere": "names no commit",
        ":/Add": "names no commit",
    }
    for target, cause in causes.items():
        with pytest.raises(LocatorError, match=cause):
            project.get(target)


def test_an_id_wins_over_a_symbol_and_only_ids_are_forgotten(repo):
    repo.commit("Add", {"client.py": CLIENT})
    project = Project(repo.root)
    project.remember("note", "Fetching is slow")
    id = project.memories().memories[0].id
    repo.write("hashes.tf", f'variable "{id[:8]}" {{}}\n')
    assert project.definitions(id[:8]) and project.get(id[:8]).kind == "note"
    with pytest.raises(LocatorError, match="has an id"):
        project.forget(["Client.fetch"])


def test_a_commits_diff_turns_its_parent_into_it(repo):
    rows = [f"row {n}" for n in range(60)]
    repo.commit("Add", {"a.txt": "\n".join(rows) + "\n", "gone.txt": "bye\n"})
    rows[59:], rows[40:42], rows[20:20], rows[17], rows[:1] = ["end", "more"], [], ["new"], "changed", []
    repo.git("rm", "gone.txt")
    repo.commit("Edit", {"a.txt": "\n".join(rows) + "\n", "new.txt": "something else\n"})
    commit = Project(repo.root).get("HEAD")
    repo.write("change.patch", commit.diff + "\n")
    repo.git("apply", "--check", "--reverse", "change.patch")
    ours = [line for line in commit.diff.split("\n") if line[0] in "+- "]
    gits = repo.git("show", "--format=", "HEAD").split("\n")
    assert ours == [line for line in gits if line.startswith(("+", "-", " "))]
    assert "+changed" in Cli(repo.root)("get", commit.id[:7]).stdout


def test_a_diff_has_no_denied_file_and_no_line_of_a_key(repo):
    body = [base64.b64encode(random.Random(n).randbytes(48)).decode() for n in range(21)]

    def settings(lines):
        return 'KEY = """-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----"""\n'.format(
            "\n".join(lines)
        )

    repo.commit("Add", {"settings.py": settings(body[:20]), ".env": "PLACE=attic\n"})
    body[10] = body.pop()
    repo.commit(
        "Rotate", {"settings.py": settings(body), ".env": "PLACE=cellar\n", "yarn.lock": "left-pad\n"}
    )
    commit = Project(repo.root).get("HEAD")
    shown = commit.text + commit.diff
    assert "+++ b/settings.py" in shown and "yarn.lock" in commit.notes[0]
    assert not any(hidden in shown for hidden in (*body, ".env", "cellar", "left-pad"))


def test_a_diff_has_no_file_that_moved_to_a_denied_path_or_lies_in_a_new_folder(repo):
    repo.commit("Add", {"pay.txt": "Ann earns most\n", "config": "plain\n"})
    repo.git("rm", "pay.txt", "config")
    repo.commit("Hide", {"Secrets/pay.txt": "Ann earns most\n", "config/secrets.json": "attic\n"})
    diff = Project(repo.root).get("HEAD").diff
    assert "-plain" in diff and "Ann" not in diff and "attic" not in diff


def test_others_read_the_history_but_no_stash_and_no_checkpoint(repo):
    repo.commit("Add", {"client.py": CLIENT})
    repo.git("checkout", "-b", "entire/checkpoints/v1")
    checkpoint = repo.commit("Checkpoint", {"full.jsonl": "{}\n"})
    repo.git("checkout", "main")
    repo.write("client.py", "draft = 1\n")
    repo.git("stash")
    own = Project(repo.root)
    assert "+draft" in own.get("stash").diff and "+import time" in own.confined().get("main").diff
    for name in ("stash", checkpoint):
        with pytest.raises(LocatorError, match="names no commit"):
            own.confined().get(name)


def test_a_conversation_that_lies_in_the_project_is_not_code(repo):
    histories = dict.fromkeys([".aider.chat.history.md", ".specstory/history/a.md"], "# The zebra plan\n")
    repo.commit("Add", {"plan.md": "# The zebra plan\n", **histories})
    project = Project(repo.root)
    assert [hit.path for hit in project.locate("zebra", mode="exact").results] == ["plan.md"]
    assert project.get("HEAD").diff.count("zebra") == 1
