"""Whether the start of what `why` and `recall` print holds the reason, on real conversations.

The labels quote other people, so they lie with the outside data. `data.py` gives their format.
"""

import re
import subprocess
from statistics import fmean
from typing import NamedTuple

from tests.bench import entire
from tests.bench.bench import heading, row
from tests.support.cli import LOCATOR

# So many characters count, so that printing more cannot win.
WHY, FIRST_HIT, FIVE_HITS = 1500, 700, 3000


class Label(NamedTuple):
    target: str
    question: str
    session: str
    phrases: list[str]

    def is_in(self, text, limit=None):
        """Letter case, emphasis and line breaks aside."""
        start = "".join(_unmarked(text)[:limit].split())
        return any("".join(_unmarked(phrase).split()) in start for phrase in self.phrases)


def _unmarked(text):
    return " ".join(re.sub("[*`]", "", text.lower()).split())


def _table(file):
    return [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines() if line]


def why_labels(folder):
    rows = _table(folder / "why.tsv")
    return [Label(target, asked, session, phrases.split(" | ")) for target, session, phrases, asked in rows]


def recall_labels(folder):
    rows = _table(folder / "recall.tsv")
    return [Label("", asked, session, phrases.split(" | ")) for asked, session, phrases in rows]


def checkout(bench, *, vectors):
    """Enters a checkout with every transcript imported."""
    transcripts = entire.conversations(bench, hold_back=False) / "transcripts"

    def build(folder):
        root = entire.checkout(bench, folder).root
        subprocess.run(
            [LOCATOR, "sessions", "import", transcripts], cwd=root, check=True, capture_output=True
        )

    root = bench.enter(bench.shared("answers", build), models=vectors) / "repo"
    index = [LOCATOR, "index", *([] if vectors else ["--no-vectors"])]
    subprocess.run(index, cwd=root, check=True, capture_output=True)
    return root


def _printed(root, *arguments):
    return subprocess.run([LOCATOR, *arguments], cwd=root, capture_output=True, text=True).stdout


def _report(name, labels, outputs, limit):
    share = fmean(label.is_in(text, limit) for label, text in zip(labels, outputs, strict=True))
    row(name, f"{limit:,}", len(labels), f"{share:.3f}")


def score(bench):
    root, some = checkout(bench, vectors=not bench.small), bench.size(None, 2)
    heading("", "Characters read", "Questions", "Holds the reason")
    labels = why_labels(bench.data / "answers")[:some]
    _report("`why TARGET`", labels, [_printed(root, "why", one.target) for one in labels], WHY)
    asked = [_printed(root, "why", one.target, one.question) for one in labels]
    _report("`why TARGET QUESTION`", labels, asked, WHY)
    labels = recall_labels(bench.data / "answers")[:some]
    recalled = [_printed(root, "recall", one.question, "-k", "5") for one in labels]
    _report("`recall`, first hit", labels, recalled, FIRST_HIT)
    _report("`recall`, five hits", labels, recalled, FIVE_HITS)
