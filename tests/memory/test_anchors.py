import subprocess
import sys

import pytest

from locator import LocatorError, Project
from locator.memory.anchors.checkout import Checkout
from locator.memory.anchors.prefilter import may_have_anchors
from locator.memory.reading.views import Viewer
from locator.memory.storing import ledger
from locator.workspace import data_home
from tests.support.memory import CLIENT
from tests.support.repo import Repo

FETCH = "client.py:13"
REFORMATTED = CLIENT.replace(
    "get(url, headers={'accept': 'text/json'})",
    "get(\n                url,  # the address\n"
    '                headers={"accept": "text/json"},\n            )',
)


def anchor(project, place):
    id = project.remember("decision", f"About {place}", at=[place]).memory.id
    return lambda: project.memory(id).memory.anchors[0]


@pytest.mark.parametrize(
    ("place", "new", "status", "line"),
    [
        ("backoff_delay", "# Licence\n\n" + CLIENT, "fresh", 6),
        ("backoff_delay", CLIENT.replace("How long to wait.", "Seconds."), "fresh", 4),
        ("backoff_delay", CLIENT.replace("    ", "\t").replace("\n", "\r\n"), "fresh", 4),
        (
            "backoff_delay",
            CLIENT.replace("return random.uniform(0, ceiling)", "return (\n random.uniform(0, ceiling)\n)"),
            "fresh",
            4,
        ),
        ("client.py:4", CLIENT.replace("backoff_delay", "pause"), "moved", 4),
        ("Inventory.fetch", REFORMATTED, "fresh", 11),
        ("Inventory.fetch", CLIENT.replace("Inventory", "Stock"), "fresh", 11),
        (FETCH, REFORMATTED, "fresh", 13),
        (FETCH, CLIENT.replace("range(5)", "range(6)"), "fresh", 13),
        (FETCH, CLIENT.replace("def fetch", "def load"), "fresh", 13),
        ("client.py", REFORMATTED, "fresh", 1),
        ("backoff_delay", CLIENT.replace("cap=30", "cap=60"), "changed", 4),
        ("backoff_delay", CLIENT.replace("base * 2**attempt", "(base * 2)**attempt"), "changed", 4),
        ("backoff_delay", CLIENT.replace("ceiling)\n", "ceiling)\n    print(1)\n"), "changed", 4),
        ("backoff_delay", CLIENT.replace("def backoff", "@cache\ndef backoff"), "changed", 4),
        ("backoff_delay", CLIENT.replace("backoff_delay", "pause").replace("30", "60"), "changed", 4),
        ("fetch", CLIENT.replace("        raise", "            raise"), "changed", 11),
        ("fetch", CLIENT.replace("text/json", "text/ json"), "changed", 11),
        (FETCH, CLIENT.replace("json'})", "json'}).raw"), "changed", 13),
        (FETCH, CLIENT.replace("response = self", "# response = self"), "changed", 13),
        ("client.py", CLIENT + "LIMIT = 1\n", "changed", 1),
        ("backoff_delay", CLIENT[CLIENT.index("class") :], "gone", 4),
    ],
)
def test_an_anchor_follows_form_and_goes_stale_with_meaning(project, repo, place, new, status, line):
    state = anchor(project, place)
    repo.write("client.py", new)
    assert (state().status, state().start_line) == (status, line)
    assert state().stale == bool(state().diff) == (status in ("changed", "gone"))
    repo.write("client.py", CLIENT)
    assert state().status == "fresh"


@pytest.mark.parametrize(
    ("path", "old", "same", "other"),
    [
        (
            "a.py",
            "def wait(n):\n    a, b = n, (n,)\n",
            "def wait(n):\n    (\n        a,\n        b,\n    ) = (n, (n,),)\n",
            "def wait(n):\n    a, b = n, (n)\n",
        ),
        (
            "a.sh",
            'wait() {\n  sleep "$N"\n}\n',
            'wait() {\n\tsleep "$N" # s\n}\n',
            "wait() {\n  sleep '$N'\n}\n",
        ),
        (
            "a.ts",
            "function wait(n: number) {\n  return items.map(x => delay(x, 'ms', n))\n}\n",
            "function wait(n: number) {\n  // Why.\n"
            '  return items.map((x) =>\n    delay(x, "ms", n,),\n  );\n}\n',
            "function wait(n: number) {\n  return items.map(x => delay(x, 's', n))\n}\n",
        ),
        (
            "a.rs",
            "fn wait(n: u32) -> Delay { Delay { steps: n, cap: 30 } }\n",
            "/// Waits.\nfn wait(\n    n: u32,\n) -> Delay {\n"
            "    Delay {\n        steps: n,\n        cap: 30,\n    }\n}\n",
            "fn wait(n: u32) -> Delay { Delay { steps: n, cap: 30 }; }\n",
        ),
    ],
)
def test_formatters_of_other_languages_change_nothing(project, repo, path, old, same, other):
    repo.write(path, old)
    state = anchor(project, "wait")
    repo.write(path, same)
    assert not state().stale
    repo.write(path, other)
    assert state().stale


def test_lines_of_comments_and_plain_text_can_be_anchored(project, repo):
    repo.write("limits.conf", "workers = 4\ntimeout = 30\n")
    repo.write("b.py", "def f():\n    # Keep this slow.\n    return 1\n")
    setting, comment = anchor(project, "limits.conf:2"), anchor(project, "b.py:2")
    repo.write("limits.conf", "timeout=30\nworkers = 8\n")
    repo.write("b.py", "def f():\n    g()\n    # Keep this slow.\n    return 2\n")
    assert [(one.start_line, one.stale) for one in (setting(), comment())] == [(1, False), (3, False)]
    repo.write("limits.conf", "timeout = 300\n")
    assert setting().stale


@pytest.mark.parametrize("place", ["backoff_delay", "client.py:6-7"])
def test_an_anchor_follows_its_code_to_another_file(project, repo, place):
    state = anchor(project, place)
    start, end = CLIENT.index("def backoff"), CLIENT.index("class")
    repo.write("client.py", CLIENT[:start] + CLIENT[end:])
    repo.write("README.md", CLIENT)
    repo.write("net/retry.py", CLIENT[start:end])
    assert (state().status, state().path) == ("moved", "net/retry.py")
    assert project.anchored("client.py") == []
    assert [one.stale for one in project.anchored("net/retry.py")] == [False]
    assert len(project.why("net/retry.py:3").memories) == 1

    repo.write("net/retry.py", CLIENT[start:end].replace("min(cap", "max(cap"))
    assert (state().status, state().path) == ("changed", "net/retry.py")


def test_a_stale_anchor_shows_its_diff_everywhere_until_it_is_verified(project, repo):
    id = project.remember("decision", "Cap the wait", at=["backoff_delay"]).memory.id
    changed = CLIENT.replace("cap=30", "cap=60")
    assert [one.stale for one in project.anchored("client.py", text=changed)] == [True]
    repo.write("client.py", changed)
    assert "+def backoff_delay(attempt, base=0.5, cap=60):" in project.memory(id).memory.anchors[0].diff
    assert project.why("backoff_delay").memories[0].stale
    assert project.locate("backoff_delay").results[0].memories[0].stale
    assert project.why("client.py:13").memories == []
    assert "STALE" in project.context().text
    assert not project.verify_memory(id).memory.stale
    repo.write("client.py", "")
    with pytest.raises(LocatorError, match="is gone"):
        project.verify_memory(id)


def test_staleness_and_state_belong_to_the_checkout(project, repo, tmp_path):
    project.remember("decision", "Cap the wait", at=["backoff_delay"])
    project.remember("state", "Releasing 1.0")
    repo.git("worktree", "add", "-q", "-b", "feature", tmp_path / "feature")
    branch, feature = Repo(tmp_path / "feature"), Project(tmp_path / "feature")
    assert "Releasing 1.0" in feature.context().text
    branch.write("client.py", CLIENT.replace("30", "60") + "\n\ndef ping(host):\n    return host.alive\n")
    feature.remember("decision", "Ping first", at=["ping"])
    feature.remember("state", "Adding ping")
    branch.commit("Ping")

    def seen(one):
        return {m.text: (m.stale, m.unmerged) for m in one.anchors().memories}

    assert seen(project) == {"Cap the wait": (False, False), "Ping first": (False, True)}
    assert seen(feature) == {"Cap the wait": (True, False), "Ping first": (False, False)}
    here, there = project.context().text, feature.context().text
    assert "unmerged branch feature" in here and "Adding ping" not in here
    assert "Adding ping" in there and "Releasing" not in there
    repo.git("merge", "-q", "feature")
    assert seen(project) == seen(feature)


def test_anchors_work_in_a_shallow_clone_and_write_nothing(project, repo, tmp_path):
    id = project.remember("decision", "Cap the wait", at=["backoff_delay"]).memory.id
    repo.git("mv", "client.py", "net.py")
    repo.commit("Rename")
    repo.commit("Wait longer", {"net.py": CLIENT.replace("30", "60")})
    repo.git("remote", "add", "origin", url := repo.root.as_uri())
    assert Project(repo.root).memories().total == 1
    repo.git("clone", "-q", "--depth", "2", url, clone := tmp_path / "clone")

    def files():
        return {file: file.stat().st_mtime_ns for file in clone.rglob("*")}

    before, workspace = files(), Project(clone).workspace
    with project._services.stores.records.reading() as db:
        past = ledger.history(db, id)
    checkouts = (Checkout(workspace), Checkout.at(workspace, "HEAD"), Checkout.at(workspace, "HEAD~1"))
    states = [Viewer(checkout).memory(past).anchors[0] for checkout in checkouts]
    assert [(one.path, one.status) for one in states] == [("net.py", "changed")] * 2 + [("net.py", "moved")]
    assert files() == before
    assert Project(clone).anchors(commit="HEAD~1").memories[0].anchors == (states[2],)
    with pytest.raises(LocatorError, match="not a commit"):
        Project(clone).anchors(commit="HEAD~5")


@pytest.mark.parametrize(
    ("place", "named"),
    [
        ("client.py:99", "lines 1 to 16"),
        ("client.py:7-6", "lines 1 to 16"),
        ("client.py:2-3", "blank"),
        ("missing.py:1", "no such file"),
        ("nothing_here", "no file or symbol"),
        ("../outside.py:1", "outside the project"),
        (".env:1", "deny list"),
        (".git/config:1", "git's own"),
        ("fetch", "several symbols"),
        ("a\0b", "not a place"),
    ],
)
def test_a_bad_anchor_is_refused_by_name(project, repo, place, named):
    repo.write(".env", "A=1\n")
    repo.write("other.py", "def fetch():\n    pass\n")
    with pytest.raises(LocatorError, match=named):
        project.remember("decision", "Something", at=[place])


def test_locate_creates_no_store(project):
    assert project.locate("backoff").results and project.anchored("client.py") == []
    assert project.context().text == "" and project.anchors().total == 0
    assert list(data_home().rglob("memory.sqlite*")) == []


def test_a_hook_learns_cheaply_that_a_file_has_no_anchors(project, repo):
    project.remember("decision", "Cap the wait", at=["backoff_delay"])
    repo.write("caller.py", "from client import backoff_delay\n")
    asked = (str(project._services.stores.records.file), str(repo.root))
    assert may_have_anchors(*asked, "client.py") and not may_have_anchors(*asked, "caller.py")
    script = """import sys, locator.memory.anchors.prefilter
print(sorted(m for m in sys.modules if m.startswith('locator')))"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    ours = (
        "errors",
        "memory",
        "memory.anchors",
        "memory.anchors.prefilter",
        "paths",
        "store",
        "store.sqlite",
    )
    assert loaded == str(["locator", *(f"locator.{name}" for name in ours)])
