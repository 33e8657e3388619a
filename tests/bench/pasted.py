"""How often a message, as a program would print it, leads first to the line that has its string."""

import random
import re
from collections import Counter
from statistics import fmean

from locator import Project
from locator.code.indexing.roles import is_sideline
from tests.bench import data
from tests.bench.bench import heading, row
from tests.bench.locate import source_tree

TREES = [tree["name"] for tree in data.repositories(data.OWN_QUERIES[0])]
MESSAGES_A_TREE = 20
# A string of four words or more, which a call that fails or logs starts with.
MESSAGE = re.compile(
    r"""(?i)^[^#/*"']*(?:err|exception|panic|warn|log|raise)[^"']*"((?:[^"\\ ]+ ){3,}[^"\\]+)\""""
)
VALUE = re.compile(r"%[\d.]*l*[a-z]|[#$]?\{[^}]*\}")
VALUES = ["17", "eu-west", "/tmp/export.json", "Maria Lopez", "0x1f"]
FORMS = {
    "as printed": "{}",
    "within a log line": "2031-04-05 06:07:08 ERROR [main] {}",
    "within a log": "06:07:07 INFO the worker has started up\n06:07:08 ERROR {}\n"
    + "06:07:09 INFO stopping\n" * 3,
}


def messages(project):
    """Those that no other line has."""
    texts = {path: project.read_file(path) for path in project.files() if not is_sideline(path, "")}
    found = [
        (path, number, match[1])
        for path, text in sorted(texts.items())
        for number, line in enumerate(text.split("\n"), 1)
        if not path.endswith((".md", ".rst", ".txt")) and (match := MESSAGE.match(line))
    ]
    random.Random(0).shuffle(found)
    shapes, everything = Counter(VALUE.sub("", text) for *_, text in found), "\n".join(texts.values())
    return [one for one in found if shapes[VALUE.sub("", one[2])] == 1 and everything.count(one[2]) == 1]


def score(bench):
    bench.enter(bench.work, models=False)
    firsts, chance = {form: [] for form in FORMS}, random.Random(0)
    for name in bench.size(TREES, ["requests"]):
        project = Project(source_tree(bench, name))
        with project.watching():
            for path, line, text in messages(project)[:MESSAGES_A_TREE]:
                printed = VALUE.sub(lambda _: chance.choice(VALUES), text)
                for form, shape in FORMS.items():
                    hits = project.locate(shape.format(printed), k=1, mode="keyword").results
                    firsts[form].append(
                        any(h.path == path and h.start_line <= line <= h.end_line for h in hits)
                    )
    heading("A pasted message", "Messages", "Its line is first")
    for form, own in firsts.items():
        row(form, len(own), f"{fmean(own):.3f}")
