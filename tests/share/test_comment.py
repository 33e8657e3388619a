"""What a reviewer is told of a change."""

import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from locator.memory.model import AnchorState
from locator.render.check import render_annotations
from locator.render.comment import render_comment
from locator.share.results import Checked, Problem, Touched
from tests.support.mock_github import LONGEST_COMMENT
from tests.test_markdown import LIVE, PIECES, tokens

NAMES = ("stale", "edited", "moved", "nearby", "verified", "reworded", "retired", "forgotten", "removed")
LINKED = ["@team", "#12", "GH-12", "acme/shop#12", "https://example.com/a", "www.example.com"]
hostile = st.lists(st.sampled_from([*PIECES, *LINKED, "</details>", "::error::", "##[error]"]), max_size=8)


def function(name):
    return f"def {name}(order):\n    return settle_{name}(order.total, order.{name}_rate)\n"


@pytest.mark.slow
def test_each_way_in_which_a_change_touches_a_decision(ann):
    files = {f"{name}.py": function(name) for name in (*NAMES, "apart", "added", "deleted")}
    ann.repo.commit("Add code", files | {".locator.toml": '[sync]\nsource = ".memory"\n'})
    ids = {}

    def record(*names):
        before = set(ann.repo.root.glob(".memory/parts/*/*"))
        for name in names:
            saved = ann.remember("decision", f"Keep {name}", why=f"For {name}", key=name, at=[f"{name}.py:1"])
            ids[name] = saved.memory.id
        ann.push(".memory")
        return set(ann.repo.root.glob(".memory/parts/*/*")) - before

    record(*NAMES[:-1], "apart", "deleted")
    its_files = record("removed")
    base = ann.repo.commit("Share memory")
    ann.forget([ids["forgotten"]]), record("added")
    for file in its_files:
        file.unlink()
    for name in ("stale", "verified", "removed", "retired"):
        ann.repo.write(f"{name}.py", function(name).replace("order.total", "0"))
    ann.repo.write("edited.py", function("edited").replace("    return", "    # In cents.\n    return"))
    ann.repo.write("nearby.py", "LIMIT = 3\n\n\n" + function("nearby"))
    ann.repo.git("mv", "moved.py", "elsewhere.py"), ann.repo.git("rm", "-q", "deleted.py")
    ann.verify_memory(ids["verified"], share=True), ann.finish_memory(ids["retired"], share=True)
    ann.edit_memory(ids["reworded"], text="Do as you like", share=True)
    ann.repo.commit("Change it all")

    def effects(checked):
        return {next(name for name in ids if ids[name] == one.memory): one.effect for one in checked.touched}

    ci = replace(ann, home=ann.home.with_name("ci-home"))
    checked = ci.check(base=base, index=False, explain=True, committed_only=True)
    expected = {name: name for name in (*NAMES, "added")} | {"moved": "edited", "deleted": "stale"}
    assert effects(checked) == expected and len(checked.problems) == 2
    comment = render_comment(checked)
    assert comment.startswith("### locator: the code has changed under 2 recorded decisions")
    assert "It said: Keep reworded" in comment and "Keep forgotten" not in comment
    assert "For nearby" in comment and ids["nearby"][:8] not in comment, "there is nothing to confirm"
    for name in ("stale", "edited"):
        assert re.search(f"For {name}.*`locator memory verify {ids[name][:8]} --share`", comment, re.S)

    unchanged = ci.check(base="HEAD", index=False, explain=True, committed_only=True)
    assert render_comment(unchanged) == "### locator: this change touches no recorded decision"

    shutil.rmtree(ann.repo.root / ".memory"), (ann.repo.root / ".locator.toml").unlink()
    checked = ci.check(base=base, index=False, explain=True)
    assert checked.ok and set(effects(checked).values()) == {"removed"} and len(checked.touched) == 11


def checked_with(text, count=1):
    anchor = AnchorState(f"a{text}", 1, 2, text, "changed", True, text)
    one = Touched(
        "0" * 32, "stale", "decision", text, text, (anchor,) * 3, (f"Then `git add {text}`",) * 2, text
    )
    touched = [replace(one, effect=effect) for effect in ("stale", "reworded", "edited", "nearby")] * count
    problem = Problem("memory-stale", text[:200], text[:200], 1, 2, one.memory, text, text, ("Verify it",))
    return Checked(False, [problem] * count, count, touched=touched)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(hostile.map("".join))
def test_a_decision_stays_text(text):
    def live(found):
        return [(token.type, token.content) for token in found if token.type in LIVE]

    found = tokens(render_comment(checked_with(text)))
    assert live(found) == live(tokens(render_comment(checked_with("word" * bool(text)))))
    words = " ".join(token.content for token in found if token.type == "text")
    assert not re.search(r"@\w|#\d|\bGH-\d|://|\bwww\.", words)

    lines = render_annotations(checked_with(text, 11)).split("\n")
    assert sum(line.lstrip().startswith("::") or "##[" in line for line in lines) == 10


def test_it_keeps_within_githubs_limits():
    checked = checked_with(("😀*" * 200 + "\n") * 40, 500)
    comment = render_comment(checked)
    assert len(comment.encode()) < LONGEST_COMMENT and "more do not fit" in comment
    assert comment.count("<details>") == comment.count("</details>")
    first = render_annotations(checked).split("\n")[0].split("::")[2].replace("%0A", "\n")
    assert len(first) < 4096 and first.endswith("Verify it")
