"""Planted secrets reach no file that locator writes, and no answer."""

import gzip
import os
import random
import string
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.faults.scenarios import LONG
from tests.support.machines import Machine, files_in
from tests.support.repo import Repo

LETTERS = string.ascii_letters + string.digits
# Each has the length of its random part. They are put together here so that no scanner takes them for real.
SHAPES = [
    ("ghp" + "_{}", 36),
    ("sk-" + "ant-api03-{}", 93),
    ("AI" + "za{}", 35),
    ("postgres://shop:{}@db.example.com/shop", 16),
    ("Authorization: Bearer {}", 32),
    ('password = "{}"', 16),
    ("export API_TOKEN={}", 32),
    ("-----BEGIN PRIVATE" + " KEY-----\n{}\n-----END PRIVATE" + " KEY-----", 64),
]
PLACES = ("source", "subject", "body", "prompt", "reply", "command", "output", "edit", "memory", "why", "doc")
# The long ones put a secret where a text is clipped or cut into pieces.
BEFORE = ["", "Use ", "钥匙 é: ", "\t", "one\ntwo\n"] + ["ledger " * count for count in (9, 140, 283)]
AFTER = ["", " for now.", "\nnext line", "\n" + "entry\n" * 900]
PLANT = st.tuples(st.sampled_from(SHAPES), st.sampled_from(BEFORE), st.sampled_from(AFTER))


def plant(machine, texts):
    """Returns the files that hold the secrets by right."""
    source = f'def book_refund():\n    """Landmark.\n{texts["source"]}\n"""\n{texts["edit"]}\n'
    talk = machine.talk().user(f"Landmark: {texts['prompt']}").agent(f"Landmark: {texts['reply']}")
    talk.run(f"echo {texts['command']}", texts["output"]).edit("books.py", texts["edit"], source)
    message = f"Landmark {texts['subject']}\n\n{texts['body']}"
    files = {"books.py": source, "notes.md": f"# Landmark\n\n{texts['doc']}\n"}
    machine.repo.commit(message, files, when="2025-03-03T09:30:00Z")
    machine.remember(
        "decision", f"Landmark {texts['memory'][-1500:]}", why=texts["why"][-1500:], at=["books.py"]
    )
    machine.add_documents([machine.repo.root / "notes.md"])
    root = machine.repo.root
    return {talk.file, root / ".git/COMMIT_EDITMSG", *root.glob(".git/logs/**/*"), *(root / f for f in files)}


@settings(
    max_examples=60 if LONG else 3,
    deadline=None,
    database=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(st.fixed_dictionaries(dict.fromkeys(PLACES, PLANT)), st.integers(0, 2**32))
def test_planted_secrets_reach_no_file(tmp_path, plants, seed):
    chance, secrets, texts = random.Random(seed), {}, {}
    for place, ((shape, length), before, after) in plants.items():
        secrets[place] = "x7" + "".join(chance.choices(LETTERS, k=length - 2))
        texts[place] = (
            before + shape.format(secrets[place]) + (after[:20] if place in ("memory", "why") else after)
        )
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    machine = Machine.of(Repo.create(folder / "shop"), folder / "home")
    originals = plant(machine, texts)

    machine.index(vectors=False)
    machine.export(folder / "export.jsonl")
    machine.push(folder / "remote", conversations="all")
    with machine.project() as project:
        told = [
            project.locate("landmark"),
            project.why("books.py"),
            project.read_file("books.py"),
            project.context("landmark"),
            project.session(project.sessions().sessions[0].id),
            *(project.get(hit.id) for hit in project.recall("landmark", k=50).results),
        ]
    written = {file: data for file, data in files_in(folder).items() if file not in originals}
    written |= {file: gzip.decompress(data) for file, data in written.items() if data[:2] == b"\x1f\x8b"}
    written[folder / "answers"] = repr(told).encode()

    def holders(text):
        return [os.path.relpath(file, folder) for file, data in written.items() if text in data.lower()]

    assert {Path(file).parts[0] for file in holders(b"landmark")} == {
        *("shop", "home", "remote", "export.jsonl", "answers")
    }
    for place, secret in secrets.items():
        # Its ends alone, since clipping may leave half, and in lower case, as keyword indexes hold it.
        assert holders(secret[:10].lower().encode()) + holders(secret[-10:].lower().encode()) == [], place
