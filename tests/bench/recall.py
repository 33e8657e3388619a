"""`recall` on LoCoMo: the share of a question's evidence sessions among the first that it returns.

Each of LoCoMo's ten conversations becomes a project, and each of its dated sessions a transcript.
"""

import json
import os
import re
import subprocess
from datetime import UTC, datetime
from io import BytesIO
from statistics import fmean
from zipfile import ZipFile

from locator import Project
from tests.bench import data
from tests.bench.bench import heading, row
from tests.support.repo import Repo
from tests.support.talk import Talk

ARCHIVE = "e76cdff4:data/locomo10.zip"
HITS, DEPTHS = 30, (5, 10)


def write_sessions(conversation, root):
    """Returns the transcripts' ids, by the number under which evidence cites them."""
    ids = {}
    for number in re.findall(r"\bsession_(\d+)\b", " ".join(conversation)):
        start = datetime.strptime(conversation[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y")
        talk = Talk(root, f"{root.name} {number}", start=start.replace(tzinfo=UTC))
        for position, turn in enumerate(conversation[f"session_{number}"]):
            say = talk.agent if position % 2 else talk.user
            say(f"{turn['speaker']}: {turn.get('text') or turn['clean_text']}")
        ids[number] = talk.id
    return ids


def shares_found(sample, root, most):
    """Yields for each question with evidence its share at each of DEPTHS."""
    ids = write_sessions(sample.get("conversation", sample), root)
    project = Project(root)
    project.index()
    for asked in sample["qa"][:most]:
        cited = re.findall(r"D(\d+):", str(asked.get("evidence")))
        if evidence := {ids[number] for number in cited if number in ids}:
            hits = project.recall(asked["question"], k=HITS).results
            sessions = list(dict.fromkeys(hit.session for hit in hits))
            yield [len(evidence.intersection(sessions[:depth])) / len(evidence) for depth in DEPTHS]


def reranked(bench):
    os.environ["LOCATOR_SESSIONS_RERANKER"] = "cross-encoder/ms-marco-MiniLM-L6-v2"
    score(bench)


def score(bench):
    clone = data.clone_of(bench.data, data.LOCOMO)
    archive = ZipFile(BytesIO(subprocess.check_output(["git", "cat-file", "blob", ARCHIVE], cwd=clone.root)))
    files = list(enumerate(sorted(name for name in archive.namelist() if name.endswith(".json"))))
    halves = {"first half, used for tuning": files[:5], "second half": files[5:]}
    heading("LoCoMo", "Questions", "Session recall@5", "recall@10")
    for label, half in bench.size(halves, {"one conversation": files[:1]}).items():
        shares = []
        for number, name in half:
            root = Repo.create(bench.scratch / f"conversation{number}").root
            shares += shares_found(json.loads(archive.read(name)), root, bench.size(None, 20))
        row(label, len(shares), *(f"{fmean(column):.3f}" for column in zip(*shares, strict=True)))
