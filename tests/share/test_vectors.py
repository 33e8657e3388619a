"""Vectors travel with what is shared, and with nothing else."""

import json

import lancedb
import numpy as np
import pytest

from locator import LocatorError
from locator.search.corpus import text_key
from locator.share.formats import lance
from locator.share.formats.manifests import Manifest, Piece, new_stem

SAID = "Back off with jitter so that the workers do not stampede"


def plant(drive, vectors, corpus, model):
    """Another machine's push of those vectors, or of junk for None."""
    stem = new_stem("0" * 16)
    path = f"{stem}-0.lance"
    junk = [(f"{path}/data/a.lance", b"junk")]
    files = junk if vectors is None else lance.pack(path, lance.Rows([1], [0], vectors))
    marks = json.loads(min(drive.glob("parts/*/*.json")).read_bytes())["project"]
    manifest = Manifest(marks, "Eve", [Piece.of(path, 1, files, corpus, model)], [])
    for name, data in [*files, (f"{stem}.json", manifest.encode())]:
        (drive / name).parent.mkdir(parents=True, exist_ok=True)
        (drive / name).write_bytes(data)


def shared(drive):
    """By corpus, read as anyone would read a Lance dataset."""
    manifests = [
        Manifest.decode(f.relative_to(drive).as_posix(), f.read_bytes()) for f in drive.glob("parts/*/*.json")
    ]
    holds = {drive / piece.path: piece.holds for manifest in manifests for piece in manifest.adds}
    keys = {}
    for dataset in drive.glob("parts/*/*.lance"):
        rows = lancedb.connect(dataset.parent).open_table(dataset.stem).to_arrow()
        keys.setdefault(holds[dataset], set()).update(rows["key"].to_pylist())
    return keys


def test_after_a_pull_indexing_embeds_nothing(with_model, ann, bob, machine, drive):
    ann.talk().user(SAID).agent("The next release is called quokkaberry, as you asked")
    ann.remember("decision", "Invoices are kept for seven years")
    ann.index()
    ann.repo.write("draft.py", "def unfinished():\n    return 'not committed'\n")
    unfinished = ann.index()["vectors"].added
    ann.push(drive)
    assert set(shared(drive)) == {"code", "commits", "memories"}
    assert len(shared(drive)["code"]) == ann.status()["vectors"].coverage["code"].total - unfinished > 0
    assert not ann.push().pushed

    ann.push(conversations="all")
    assert (
        bob.remote(str(drive)).recall("avoid a thundering herd of retrying workers").results[0].text == SAID
    )
    for _ in ("at first", "and after the index is removed"):
        bob.push(drive)
        vectors = bob.index()["vectors"]
        assert vectors.complete and vectors.added == 0
        assert all(vectors.coverage[name].total for name in ("code", "commits", "conversations", "memories"))
        bob.remove_index()

    bob.forget(text="quokkaberry"), bob.push()
    assert shared(drive)["conversations"] == {text_key(SAID)}
    assert machine("late").push(drive).pulled.vectors


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [(np.full((1, 384), 9.0), "unit length"), (np.eye(1, 8), "wrong width"), (None, "not a dataset")],
)
def test_bad_vectors_are_refused(ann, bob, drive, vectors, cause):
    ann.remember("note", "The staging database is reset on Sundays"), ann.push(drive)
    with ann.project() as project:
        plant(drive, vectors, "code", project._services.vectors.model.id)
    with pytest.raises(LocatorError, match=cause):
        bob.push(drive)
    assert bob.texts() == set()


def test_vectors_that_a_pull_skipped_are_still_erased(ann, bob, drive):
    ann.remember("note", "The staging database is reset on Sundays"), ann.push(drive)
    plant(drive, np.eye(1, 8), "memories", "another-model")
    bob.sync(drive, push=False, vectors=False)
    assert shared(drive)
    bob.push()
    assert not list(drive.glob("parts/*/*.lance/data/*")), "no record there is their source"
