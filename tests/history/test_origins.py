"""From lines, symbols and files to commits, with no conversation involved."""

import pytest

from locator import Project
from tests.support.shop import SUBJECT, build_shop

PRICE = """\
def price(items, rate):
    subtotal = sum(item.cost * item.count for item in items)
    return round_to_cents(subtotal * (1 + rate), mode='bankers')
"""
LABEL = """\
def label(order):
    return "Order number " + str(order.number) + " for " + order.customer
"""


def parts(answer):
    return [(story.part, story.subject) for story in answer.commits]


@pytest.mark.parametrize(
    "later",
    [
        pytest.param(PRICE.replace("    ", "\t"), id="indented"),
        pytest.param(PRICE.replace("'", '"'), id="quotes"),
        pytest.param(PRICE.replace("\n", "\r\n"), id="line ends"),
        pytest.param(
            PRICE.replace("cents(", "cents(\n        ").replace("'bankers')", '"bankers",\n    )'),
            id="wrapped",
        ),
        pytest.param(
            PRICE.replace("'", '"').replace("item.count", "item.quantity"), id="beside a real change"
        ),
    ],
)
def test_looks_through_reformatting(commit, origin, later):
    first = commit("Add price", {"shop.py": PRICE})
    commit("Format", {"shop.py": later})
    assert origin("shop.py", "bankers").sha == first


@pytest.mark.parametrize(
    ("old", "new"), [("1 + rate", "1 - rate"), ("(1 + rate)", "1 + rate"), ("subtotal * ", "")]
)
def test_a_small_change_is_not_reformatting(commit, origin, old, new):
    commit("Add price", {"shop.py": PRICE})
    second = commit("Change it", {"shop.py": PRICE.replace(old, new)})
    assert origin("shop.py", "bankers").sha == second


def test_follows_moves_and_renames(repo, commit, origin, project):
    first = commit("Add price", {"shop.py": PRICE + "\n\n" + LABEL * 3})
    commit("Reorder", {"shop.py": LABEL * 3 + "\n\n" + PRICE})
    commit("Split", {"shop.py": LABEL * 3, "money.py": "import decimal\n\n\n" + PRICE})
    repo.git("mv", "money.py", 'pré "x" y.py')
    commit("Rename")
    assert origin('pré "x" y.py', "bankers").sha == first
    assert origin('pré "x" y.py', "decimal").subject == "Split"
    assert parts(project.why("price")) == [("introduced", "Add price")]
    assert parts(project.why('pré "x" y.py')) == [("introduced", "Add price"), ("changed", "Split")]


def test_a_copy_belongs_to_whoever_copied(commit, origin):
    commit("Add price", {"shop.py": PRICE})
    second = commit("Copy it", {"shop.py": PRICE + LABEL, "other.py": PRICE})
    assert origin("other.py", "bankers").sha == second


def test_ignored_revisions(repo, commit, origin, project):
    first = commit("Add price", {"shop.py": PRICE})
    sweep = commit("Rename a helper everywhere", {"shop.py": PRICE.replace("round_to_cents", "round_cents")})
    repo.write(".git-blame-ignore-revs", f"# sweeps\n{sweep}\n{'1' * 40}\n")
    assert origin("shop.py", "bankers").sha == first
    assert parts(project.why("price")) == [("introduced", "Add price")]
    repo.write(".git-blame-ignore-revs", "not a hash\n")
    answer = project.why("shop.py:3")
    assert answer.commits[-1].sha == sweep
    assert ".git-blame-ignore-revs was not used" in answer.notes[0]


@pytest.mark.parametrize("target", ["price", "shop.py:price", "shop.py:2-4", "shop.py"])
def test_story_tells_what_was_tried(repo, commit, clock, project, target):
    commit("Add price", {"shop.py": "import math\n" + PRICE})
    tried = commit("Round half up", {"shop.py": "import math\n" + PRICE.replace("bankers", "half_up")})
    repo.git("revert", "--no-edit", tried, when=clock.tick())
    commit("Use tabs", {"shop.py": "import math\n" + PRICE.replace("    ", "\t")})
    commit(
        "Count less",
        {
            "shop.py": "import math\n"
            + PRICE.replace("    ", "\t").replace("t.count", "x").replace("m.count", "m.n")
        },
    )
    answer = project.why(target)
    assert parts(answer) == [
        ("introduced", "Add price"),
        ("reverted", "Round half up"),
        ("changed", 'Revert "Round half up"'),
        ("changed", "Count less"),
    ]
    assert answer.commits[1].reverted_by == answer.commits[2].sha
    assert answer.spans[0].path == "shop.py"


def test_undoing_by_hand_counts_as_a_revert(commit, project):
    commit("Add price", {"shop.py": PRICE})
    commit("Round half up", {"shop.py": PRICE.replace("bankers", "half_up")})
    commit("Finance objects", {"shop.py": PRICE})
    assert parts(project.why("price"))[1] == ("reverted", "Round half up")


def test_a_long_story_keeps_its_ends(commit, project):
    for number in range(12):
        commit(f"Step {number}", {"shop.py": PRICE.replace("1 + rate", f"{number} + rate")})
    answer = project.why("price", limit=3)
    assert [story.subject for story in answer.commits] == ["Step 0", "Step 10", "Step 11"]
    assert answer.omitted == 9


def test_what_was_removed(repo, commit, project):
    commit("Add both", {"shop.py": PRICE + LABEL, "old.txt": "note\n", "use.py": "price([], 0)\n"})
    commit("Drop price", {"shop.py": LABEL})
    (repo.root / "old.txt").unlink()
    commit("Drop the note and the last call", {"use.py": "pass\n"})
    assert parts(project.why("price")) == [("removed", "Drop price")]
    assert parts(project.why("old.txt"))[-1] == ("removed", "Drop the note and the last call")


def test_an_unsaved_buffer(commit, project):
    first = commit("Add price", {"shop.py": PRICE})
    text = "import math\n\n" + PRICE
    assert project.why("shop.py:5", text=text).commits[0].sha == first
    assert project.why("shop.py:1", text=text).commits[0].sha is None
    blocks = project.provenance("shop.py", text=text)
    assert [(b.start_line, b.end_line, b.commit and b.commit.sha) for b in blocks] == [
        (1, 2, None),
        (3, 5, first),
    ]
    assert [story.part for story in project.why("shop.py:1-5", text=text).commits] == [
        "introduced",
        "uncommitted",
    ]


def test_provenance_follows_new_commits(commit, project):
    commit("Add price", {"shop.py": PRICE})
    assert len(project.provenance("shop.py")) == 1
    commit("Add label", {"shop.py": PRICE + LABEL})
    assert [block.commit.subject for block in project.provenance("shop.py")] == ["Add price", "Add label"]


def test_without_a_conversation_the_message_speaks(commit, cli):
    message = "Round as banks do (#12)\n\nAuditors asked for it. Fixes PAY-7.\n\n"
    message += "Co-authored-by: C <noreply@anthropic.com>"
    commit(message + "\nClaude-Session: https://claude.ai/code/session_01AB", {"shop.py": PRICE})
    (story,) = cli.json("why", "shop.py:3")["commits"]
    assert (story["body"], story["references"]) == ("Auditors asked for it. Fixes PAY-7.", ["#12", "PAY-7"])
    assert (story["sessions"], story["assisted_by"]) == ([], ["Claude"])
    assert [(one["id"], one["url"]) for one in story["pointers"]] == [
        ("session_01AB", "https://claude.ai/code/session_01AB")
    ]
    assert "No conversation is known" in cli("why", "shop.py:3").stdout


def test_the_users_git_settings_change_nothing(repo, commit, project):
    commit("Add price", {"prix é.py": PRICE + "\n" + LABEL, ".gitattributes": "*.py diff=odd\n"})
    commit("Change it", {"prix é.py": PRICE.replace("1 +", "2 +").replace("'", '"') + "\n" + LABEL})
    targets = ("prix é.py:3", "prix é.py", "price", "HEAD", "HEAD~1..")
    before = [project.why(target) for target in targets]
    for setting in (
        *("diff.noprefix=true", "diff.external=false", "diff.odd.textconv=rev", "diff.odd.command=false"),
        *("core.quotePath=true", "blame.ignoreRevsFile=missing", "log.showSignature=true", "color.ui=always"),
        *("color.diff=always", "diff.context=9", "diff.interHunkContext=9", "format.pretty=oneline"),
        *("log.decorate=full", "diff.mnemonicPrefix=true", "core.abbrev=5", "blame.showEmail=true"),
        *("i18n.logOutputEncoding=UTF-16", "diff.orderFile=missing", "log.abbrevCommit=true"),
    ):
        repo.git("config", *setting.split("="))
    assert [project.why(target) for target in targets] == before


def test_unusual_index_and_hooks_are_left_alone(repo, commit, cli):
    first = commit("Add price", {"shop.py": PRICE, "other.py": LABEL, "hooks/pre-commit": "exit 0\n"})
    repo.git("update-index", "--index-version", "4")
    repo.git("update-index", "--skip-worktree", "other.py")
    repo.git("config", "core.hooksPath", "hooks")
    (repo.root / "shop.py").touch()
    (repo.root / ".git/index.lock").touch()  # As during the user's own commit.

    def state():
        files = (
            file
            for file in repo.root.rglob("*")
            if file.is_file() and "locator" not in file.relative_to(repo.root).parts
        )
        return {file: file.read_bytes() for file in files}

    before = state()
    assert cli.json("index", "--no-vectors")["history"]["commits"] == 1
    assert cli.json("why", "shop.py:3")["commits"][0]["sha"] == first
    assert state() == before


def test_a_symbol_is_not_introduced_by_what_stood_in_its_place(repo, home):
    build_shop(repo, home)
    project = Project(repo.root)
    assert [(c.part, c.subject) for c in project.why("backoff_delay").commits] == [("introduced", SUBJECT)]
    assert [c.part for c in project.why("fetch").commits] == ["introduced", "changed"]


@pytest.mark.parametrize(
    ("path", "shape"),
    [("shop.go", "func {}() int {{\n\treturn {}\n}}\n"), ("shop.rb", "def {}\n  {}\nend\n")],
)
def test_a_block_end_left_by_older_code_does_not_introduce_a_symbol(repo, path, shape):
    repo.commit("Start", {path: shape.format("legacyTotal", "sumOfRows")})
    repo.commit("Add discount", {path: shape.format("discount", "seasonalRate")})
    assert parts(Project(repo.root).why("discount")) == [("introduced", "Add discount")]
