"""A reason for code that no agent wrote: pull requests, changelogs, tests, releases and links."""

import json
import subprocess

import pytest

from locator import Project
from locator.history.commits import kept
from locator.history.evidence.forge import Forge
from locator.history.evidence.pull_requests import pull_request
from locator.history.results import AddedTests, ChangelogEntry
from locator.render.plain import to_json
from locator.render.why import render_why, render_why_hover, render_why_markdown, render_why_page

FETCH = "def fetch(url):\n    return session.get(url, timeout=5)\n"
PATIENT = FETCH.replace("timeout=5", "timeout=30")
CHANGES = "# Changes\n\n- First version.\n"
ENTRY = "Wait longer for slow warehouses."
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def merge(repo, clock):
    def merging(branch, message, into="main"):
        repo.git("checkout", "-q", into)
        repo.git("merge", "--no-ff", "-m", message, branch, when=clock.tick())

    return merging


@pytest.fixture
def merged(repo, commit, merge):
    """A change whose test and changelog entry came in other commits of its pull request."""
    repo.git("remote", "add", "origin", f"https://ana:{TOKEN}@github.com/acme/shop.git")
    commit("Start", {"net.py": FETCH, "CHANGELOG.md": CHANGES})
    repo.git("tag", "v1.0")
    repo.git("checkout", "-qb", "slow")
    commit("wip", {"net.py": PATIENT})
    test = "def test_slow_warehouse_is_awaited():\n    assert fetch(SLOW)\n"
    commit("More", {"CHANGELOG.md": f"{CHANGES}- {ENTRY} (#7)\n", "tests/test_net.py": test})
    merge(
        "slow",
        f"Merge pull request #12 from ana/slow\n\nOutlast a restart\n\nIt takes 20 s. Fixes #7. {TOKEN}",
    )
    for tag in ("deployed", "v1.1rc1", "v1.1", "v1.2"):
        commit(f"Towards {tag}", {"notes.txt": tag})
        repo.git("tag", "-am", tag, tag)


def test_a_line_comes_with_all_that_the_repository_says(merged, project):
    answer = project.why("net.py:2")
    (story,) = answer.commits
    assert (story.subject, story.release) == ("wip", "v1.1")
    assert story.changelog == ChangelogEntry("CHANGELOG.md", f"{ENTRY} (#7)")
    assert story.tests == (AddedTests("tests/test_net.py", ("test_slow_warehouse_is_awaited",)),)
    assert story.url == f"https://github.com/acme/shop/commit/{story.sha}"
    assert json.loads(to_json(answer))["commits"][0]["pull_request"]["title"] == "Outlast a restart"
    forms = [render_why(answer), render_why_markdown(answer), render_why_hover(answer)]
    for text in [*forms, render_why_page(answer, "net.py")[0], to_json(answer)]:
        words = " ".join(text.split())
        for part in ("Outlast a restart", "It takes 20 s", ENTRY, "v1.1", "shop/pull/12", "shop/issues/7"):
            assert part in words
        assert TOKEN not in text and "ana:" not in text


def test_denied_files_give_no_entry_and_no_test(merged, repo):
    repo.write(".locator.toml", '[privacy]\ndeny = ["CHANGELOG.md", "tests/"]\n')
    (story,) = Project(repo.root).why("net.py:2").commits
    assert (story.pull_request.reference, story.changelog, story.tests) == ("#12", None, ())


def test_a_commit_on_main_is_in_no_pull_request_that_merged_main(repo, commit, merge, origin):
    commit("Start", {"net.py": FETCH})
    repo.git("branch", "other")
    commit("Wait longer", {"net.py": PATIENT})
    repo.git("checkout", "-q", "other")
    commit("Add a note", {"notes.txt": "A note\n"})
    merge("main", "Merge pull request #1 from acme/main", into="other")
    merge("other", "Merge pull request #2 from ana/other\n\nNotes")
    assert origin("net.py", "timeout").pull_request is None
    assert origin("notes.txt", "note").pull_request.reference == "#2"


def test_a_squashed_commit_finds_an_entry_that_was_written_at_the_release(repo, commit, merge, origin):
    commit("Start", {"web/net.py": FETCH, "web/CHANGELOG.md": CHANGES, "core/a.py": "A = 1\n"})
    repo.git("tag", "web-v1.0")
    repo.git("checkout", "-qb", "develop")
    commit("Longer timeout (#12)", {"web/net.py": PATIENT})
    commit("Other work (#120)", {"core/a.py": "A = 2\n"})
    merge("develop", "Merge pull request #130 from acme/develop\n\nRelease")
    repo.git("tag", "core-v3.0")
    commit("Release", {"web/CHANGELOG.md": f"{CHANGES}- Other work (#120)\n- {ENTRY}\n  See #12.\n"})
    story = origin("web/net.py", "timeout")
    assert (story.pull_request.reference, story.release) == ("#12", "")
    assert story.changelog.text == f"{ENTRY} See #12."


def test_a_changelog_fragment_is_an_entry(commit, origin):
    commit("Start", {"net.py": FETCH})
    commit("Fix", {"net.py": PATIENT, ".changeset/red-fox.md": f'---\n"shop": patch\n---\n\n{ENTRY}\n'})
    assert origin("net.py", "timeout").changelog.text == ENTRY


@pytest.mark.parametrize(
    ("message", "reference"),
    [
        ("Merge pull request #5 from a/b\n\nTitle\n\nBody", "#5"),
        ("Title (#5)\n\nBody\n\nCo-authored-by: A <a@example.com>", "#5"),
        ("Merge branch 'b' into 'main'\n\nTitle\n\nBody\n\nSee merge request group/shop!5", "!5"),
        ("Merged in b (pull request #5)\n\nTitle\n\nBody\n\nApproved-by: A", "#5"),
        (
            "Pull request #5: Title\n\nBody\n\nMerge in SHOP/web from b to main\n\n* commit 'ab12':\n  wip",
            "#5",
        ),
        ("Merged PR 5: Title\n\nBody\n\nRelated work items: #9", "!5"),
        ("Merge pull request 'Title' (#5) from b into main\n\nBody", "#5"),
    ],
)
def test_each_forges_form_of_a_merge(message, reference):
    found = pull_request("sha", message)
    assert (found.reference, found.title, found.body) == (reference, "Title", "Body")


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com-work:acme/shop.git", "https://github.com/acme/shop/pull/5"),
        ("https://a:p@ss@github.com/acme/shop?token=x", "https://github.com/acme/shop/pull/5"),
        (
            "ssh://git@gitlab.example.com:2222/a/b/c.git",
            "https://gitlab.example.com/a/b/c/-/merge_requests/5",
        ),
        ("https://ana@bitbucket.org/acme/shop.git", "https://bitbucket.org/acme/shop/pull-requests/5"),
        (
            "https://git.example.com/scm/sh/web.git",
            "https://git.example.com/projects/sh/repos/web/pull-requests/5",
        ),
        ("git@ssh.dev.azure.com:v3/acme/shop/web", "https://dev.azure.com/acme/shop/_git/web/pullrequest/5"),
        (
            "https://x@dev.azure.com/acme/shop/_git/web",
            "https://dev.azure.com/acme/shop/_git/web/pullrequest/5",
        ),
        ("https://github.user:12/34@example.com/shop", ""),
        ("https://github.com/a/b)[x](javascript:x", ""),
        ("https://example.com/acme/shop", ""),
        ("../github.com/shop", ""),
    ],
)
def test_addresses_on_each_forge(remote, address):
    assert Forge({"remote.origin.url": remote}).pull_request("#5") == address


TOTAL = "def total(rows, rate=None):\n    amount = sum(rows)\n    return round(amount * rate, 2)\n"


@pytest.mark.parametrize(
    ("later", "line", "subject", "change"),
    [
        (
            TOTAL.replace("rows, rate=None)", "rows: list[int], rate: A | None = None) -> A"),
            1,
            "x",
            "type hints",
        ),
        (
            TOTAL.replace("rows, rate=None", "\n    rows: dict[str, int],\n    rate: A = None,\n"),
            3,
            "x",
            "type hints",
        ),
        (TOTAL.replace("amount =", "amount: int ="), 2, "x", "type hints"),
        (TOTAL.replace("amount", "subtotal"), 3, "x", "a name"),
        (TOTAL.replace("2)", "2)  # noqa"), 3, "x", "a comment"),
        (TOTAL.replace("sum(rows)", "sum(iter(rows))"), 2, "Apply pyupgrade", "the style"),
        (TOTAL.replace("2)", "3)"), 3, "Fix lint", ""),
        (TOTAL.replace("round", "floor"), 3, "x", ""),
        (TOTAL.replace("rate=None", "rate: int = 1"), 1, "Add type hints", ""),
        (TOTAL.replace("amount * rate", "rate * rate"), 3, "x", ""),
        (TOTAL.replace(", rate=None", ""), 1, "x", ""),
    ],
)
def test_a_cosmetic_change_follows_the_commit_that_gave_the_meaning(
    commit, project, later, line, subject, change
):
    commit("Add total", {"shop.py": TOTAL})
    commit(subject, {"shop.py": later})
    told = [(story.subject, story.cosmetic) for story in project.why(f"shop.py:{line}").commits]
    assert told == [("Add total", "")] * bool(change) + [(subject, change)]


def test_a_wrapped_argument_is_followed_past_changes_to_its_neighbours(commit, project):
    commit("Add total", {"shop.py": TOTAL})
    commit("Add a mode", {"shop.py": TOTAL.replace("rows,", "rows, mode,")})
    commit(
        "Types",
        {"shop.py": TOTAL.replace("rows, rate=None", "\n    rows,\n    mode,\n    rate: A = None,\n")},
    )
    told = [story.cosmetic for story in project.why("shop.py:4").commits]
    assert told == ["", "the code beside it", "type hints"]


def test_a_value_in_a_dictionary_is_no_type(commit, origin):
    commit("Add", {"a.py": "LIMITS = {\n    gold: high,\n}\n"})
    commit("Lower", {"a.py": "LIMITS = {\n    gold: low,\n}\n"})
    assert origin("a.py", "gold").subject == "Lower"


@pytest.mark.parametrize("target", ["net.py:2", "net.py", "retired"])
def test_a_blobless_clone_fetches_in_bulk(repo, commit, tmp_path, target):
    commit("Start", {"old.py": FETCH + "\n\ndef retired():\n    pass\n"})
    commit("Wait longer", {"old.py": PATIENT})
    for number in range(24):
        if number == 12:
            repo.git("mv", "old.py", "net.py")
            commit("Rename")
        name = "net.py" if number >= 12 else "old.py"
        commit(f"Step {number}", {name: f"{PATIENT}STEP = {number}\n", f"part{number}.py": f"N = {number}\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), str(tmp_path / "clone"))
    packs = tmp_path / "clone/.git/objects/pack"
    before = len(list(packs.glob("*.pack")))
    told = Project(tmp_path / "clone").why(target).commits
    assert [one.sha for one in told] == [one.sha for one in Project(repo.root).why(target).commits]
    assert 0 < len(list(packs.glob("*.pack"))) - before <= 3


@pytest.mark.slow
def test_a_server_asks_git_once_and_follows_each_change(merged, repo, commit, project, monkeypatch):
    monkeypatch.setattr(kept, "_SETTLING_SECONDS", 0)
    targets = ("net.py:2", "net.py:1", "notes.txt:1", "net.py:2")
    changes = (
        lambda: repo.git("tag", "-d", "v1.1"),
        lambda: repo.git("remote", "set-url", "origin", "https://gitlab.com/acme/shop.git"),
        lambda: repo.write(".mailmap", f"Another Name <{repo.git('log', '-1', '--format=%ae')}>\n"),
        lambda: commit("Wait less", {"net.py": FETCH}),
    )
    with project.watching():
        before = [project.why(target) for target in targets]
        for change in changes:
            change()
            answers = [project.why(target) for target in targets]
            with monkeypatch.context() as patch:
                patch.setattr(kept, "_served", {})
                assert before != answers == [project.why(target) for target in targets]
            before = answers
        asked, run = [], subprocess.run
        monkeypatch.setattr(subprocess, "run", lambda words, **how: asked.extend(words) or run(words, **how))
        assert project.why(targets[0]) == before[0]
    assert "blame" in asked and not {"rev-list", "diff-tree", "for-each-ref", "config"} & set(asked)
