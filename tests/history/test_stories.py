"""What a story must hold, and must not claim."""

import random

import pytest

from locator import Project
from locator.history.commits import blame
from locator.render.why import render_why

SAVE = "package store\n\nfunc Save(o Order) error {\n\terr := db.Put(o)\n\treturn flush()\n}\n"
CHECK = "\tif err != nil {\n\t\treturn err\n\t}\n"
SETTLE = [
    "def settle(invoice, ledger):\n",
    "    invoice.total = sum(row.amount for row in invoice.rows)\n",
    "    invoice.total -= invoice.discount_amount\n",
    "    ledger.record_payment(invoice.customer, invoice.total)\n",
    "    ledger.notify(invoice.customer)\n",
]


@pytest.mark.parametrize(
    ("above", "is_linked"), [("\terr := db.Put(o)\n", True), ("\trows, err := db.All()\n", False)]
)
def test_an_idiom_counts_only_in_its_surroundings(repo, commit, agent, origin, above, is_linked):
    commit("Start", {"store.go": SAVE})
    edit = {"file_path": str(repo.root / "store.go"), "old_string": above, "new_string": above + CHECK}
    agent().asked("Check for errors").calls("Edit", edit)
    commit("Check", {"store.go": SAVE.replace("\treturn flush", CHECK + "\treturn flush")})
    assert bool(origin("store.go", "!= nil").sessions) == is_linked


@pytest.mark.parametrize("dropped", [2, 4, None])
def test_a_move_is_told_if_it_drops_a_line(commit, project, dropped):
    commit("Start", {"shop.py": "import os\n\n" + "".join(SETTLE), "billing.py": "import decimal\n"})
    kept = "".join(line for at, line in enumerate(SETTLE) if at != dropped)
    commit("Move", {"shop.py": "import os\n", "billing.py": "import decimal\n\n" + kept})
    assert [story.subject for story in project.why("settle").commits] == ["Start"] + ["Move"] * bool(dropped)


def test_a_file_that_is_split_off_keeps_the_past_of_shared_lines(commit, origin):
    rest = "".join(f"RATE_{n} = decimal.Decimal({n})\n" for n in range(9))
    commit("Start", {"shop.py": "import decimal\n" + rest + "".join(SETTLE)})
    commit(
        "Split", {"shop.py": "import decimal\n" + rest, "billing.py": "import decimal\n" + "".join(SETTLE)}
    )
    assert origin("billing.py", "import").subject == "Start"


def test_a_cut_story_keeps_its_conversation(repo, commit, agent, project):
    commit("Start", {"limits.py": "first = limit_of(1)\n"})
    talk = agent().asked("Add an allowance").edits("limits.py", "(1)\n", "(1)\nallowance = fetch(region)\n")
    commit("Allow")
    for n in range(5):
        commit(f"Rate {n}", {"limits.py": (repo.root / "limits.py").read_text() + f"a{n} = 1\nb{n} = 2\n"})
    assert talk.id in [
        one.id for story in project.why("limits.py", limit=3).commits for one in story.sessions
    ]


def test_a_large_commit_is_counted_in_full(commit, project):
    commit("Add parts", {f"part{n}.txt": "" for n in range(205)})
    assert "and 200 more" in render_why(project.why("HEAD"))


def test_signatures_are_one_thing_with_their_body(commit, project):
    files = {
        "net.h": "/* Dials. */\nint dial(int port); // Blocks.\n",
        "net.c": "int dial(int port)\n{\n  return port;\n}\n",
        "a.py": "@t.overload\ndef twice(x: int) -> int: ...\ndef twice(x):\n    return x + x\n",
        "a.ts": "function pad(x: string): string;\nfunction pad(x: any) {\n  return x;\n}\n",
    }
    commit("Start", files)
    spans = [project.why(name).spans[0] for name in ("dial", "twice", "pad")]
    assert [(span.path, span.end_line) for span in spans] == [("net.c", 4), ("a.py", 4), ("a.ts", 4)]


@pytest.mark.parametrize("target", ["shop.py", "settle"])
def test_no_commit_removed_what_is_deleted_only_here(repo, commit, project, target):
    commit("Start", {"shop.py": "".join(SETTLE[:-1])})
    commit("Notify", {"shop.py": "".join(SETTLE)})
    (repo.root / "shop.py").unlink()
    answer = project.why(target)
    assert [story.part for story in answer.commits] == ["introduced", "changed"]
    assert "not committed" in answer.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16"])
def test_lines_in_any_encoding_have_their_commit(commit, project, encoding):
    text = "# Le café du marché\nname = 'crème brûlée à côté'\n"
    first = commit("Add the menu", {"menu.py": text.encode(encoding)})
    assert [block.commit.sha for block in project.provenance("menu.py")] == [first]
    assert project.why("menu.py:2", text=f"import os\n{text}").commits[0].sha == first


def test_one_pass_finds_what_blame_finds(repo, commit, clock, monkeypatch):
    chance, name = random.Random(3), "old.py"
    commit("Start", {name: "".join(f"setting_number_{n} = lookup('key', {n})\n" for n in range(120))})

    def change(step, low, high):
        rows = (repo.root / name).read_text().splitlines(keepends=True)
        at, to = chance.randrange(low, high), chance.randrange(low, high)
        rows[at] = rows[at].replace("'", '"')
        rows[to + 2 : to + 2 + step % 3] = [f"value_{step}_{n} = tuned('key')\n" for n in range(step % 4)]
        rows.insert(low, rows.pop(at + 1))
        commit(f"Step {step}", {name: "".join(rows)})

    for step in range(0, 9, 3):
        repo.git("checkout", "-qB", "side")
        change(step, 0, 30)
        repo.git("checkout", "-q", "main")
        change(step + 1, 60, 100)
        if step == 3:
            repo.git("mv", name, name := "new.py")
        change(step + 2, 60, 100)
        repo.git("merge", "-m", "Merge", "side", when=clock.tick())
    repo.write(name, "import os\n" + (repo.root / name).read_text())
    replayed = Project(repo.root).provenance(name)
    monkeypatch.setattr(blame, "_MANY_LINES", 10_000)
    assert replayed == Project(repo.root).provenance(name)
    assert len(replayed) > 10
