import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import lancedb
import numpy as np
import pytest

from locator import Project
from locator.search import ann, models, vectors
from locator.search.embedders import OnnxEmbedder
from locator.search.table import VectorTable
from locator.store.files import disk_use
from tests.support.sample_code import FILES

BY_MEANING = {"shrink a picture": "resizeThumbnail", "add up what the basket costs": "cartTotal"}


@pytest.fixture
def project(repo):
    repo.commit("Add the shop", FILES)
    return Project(repo.root)


def code_store(project):
    return project._services.vectors.store(project._services.code.corpus())


def stored_keys(project):
    store = code_store(project)
    return lancedb.connect(store.corpus.folder).open_table(store.model.id).to_arrow()["key"].to_pylist()


def added(project):
    return project.index()["vectors"].added


def assert_finds_by_meaning(project):
    assert {query: project.locate(query).results[0].symbol for query in BY_MEANING} == BY_MEANING


def test_code_is_found_by_words_that_it_does_not_have(project, cli, with_model):
    assert project.locate("shrink picture", mode="keyword").results == []
    cli("index")
    assert_finds_by_meaning(project)
    assert project.locate("zeppelin mooring mast").results == []
    assert project.locate(like="shop/auth.py:8").results[0].symbol == "hash_password"
    log = cli("locate", "shrink a picture", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "onnxruntime" in log and "lancedb" not in log and "torch" not in log


def test_each_text_is_embedded_once(project, repo, with_model):
    assert added(project) > 10
    repo.git("switch", "-c", "topic")
    repo.commit("Edit", {"shop/auth.py": FILES["shop/auth.py"].replace("16384", "32768")})
    assert added(project) == 2  # The function, and the commit's message.
    repo.git("switch", "main")
    assert added(project) == 0
    repo.git("worktree", "add", "../linked", "topic")
    assert added(Project(repo.root.parent / "linked")) == 0
    repo.git("mv", "web/cart.js", "web/basket.js")
    assert added(project) == 1  # Only the file's own summary has its name.


def test_new_code_is_found_before_it_has_a_vector(project, repo, with_model):
    project.index()
    repo.write("zoo.py", "def feed_wombat():\n    pass\n")
    assert project.locate("feed the wombat").results[0].symbol == "feed_wombat"


def test_the_first_answer_starts_a_worker_that_finishes_and_exits(project, cli, with_model):
    run = cli("locate", "backoff", env={"LOCATOR_EMBEDDING_BACKGROUND": "true"})
    assert "in the background" in run.stderr
    deadline = time.monotonic() + 300
    while (project.workspace.cache_dir / "worker.started").exists():
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert project.status()["vectors"].complete
    assert_finds_by_meaning(project)


def test_without_a_model_keywords_work_and_index_does_not_claim_success(project, cli):
    assert "could not be downloaded" in cli("index", code=2).stderr
    run = cli("locate", "backoff")
    assert "backoff_delay" in run.stdout and "keyword only" in run.stderr
    assert "locator index" in cli("doctor", code=1).stdout


def test_after_a_failure_only_what_is_missing_is_embedded(project, with_model, monkeypatch):
    project.files()
    store, real, calls = code_store(project), OnnxEmbedder(models.cached_default_model()), []

    def embed(texts):
        calls.append(texts)
        if len(calls) == 3:
            raise RuntimeError("out of memory")
        return real.embed(texts)

    with pytest.raises(RuntimeError):
        store.fill(embed, lambda *_: None, batch=2)
    done, total = store.coverage()
    assert done == len(stored_keys(project)) == 4 and not store.is_complete()
    assert store.fill(real.embed, lambda *_: None) == total - 4
    assert store.is_complete()


def test_two_processes_store_each_vector_once(project, cli, with_model):
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: cli("index"), range(2)))
    assert sorted(stored_keys(project)) == sorted(set(code_store(project).corpus.keys()))


@pytest.mark.parametrize("damage", ["flat gone", "flat torn", "flat garbage", "table garbage"])
def test_damaged_vectors_are_repaired(project, with_model, damage):
    project.index()
    store = code_store(project)
    flat = store.corpus.folder / f"{store.model.id}.flat"
    data = flat.read_bytes()
    flat.unlink()
    if damage == "table garbage":
        for file in store.corpus.folder.rglob("*.manifest"):
            file.write_bytes(b"junk")
    elif damage != "flat gone":
        flat.write_bytes(data[:1000] if damage == "flat torn" else b"junk" * 99)
    assert project.locate("backoff").results and not store.is_complete()
    assert bool(added(project)) == (damage == "table garbage")
    assert_finds_by_meaning(project)


def test_old_vectors_are_cleaned_up_unasked(project, repo, with_model, monkeypatch):
    monkeypatch.setattr(vectors, "_SPARE_LEAST", 4)
    project.index()
    live, folder = len(stored_keys(project)), code_store(project).corpus.folder
    fresh = disk_use(folder)
    for n in range(25):
        steps = "".join(f"def step_{m}():\n    return {n}\n\n" for m in range(4))
        repo.write("steps.py", steps)
        project.index()
    assert live < 45 and len(stored_keys(project)) <= 2 * (live + 5) + 4
    assert disk_use(folder) < 5 * fresh


def test_a_visit_to_a_nearly_empty_branch_costs_no_vectors(project, repo, with_model, monkeypatch):
    monkeypatch.setattr(vectors, "_SPARE_LEAST", 4)
    project.index()
    repo.git("switch", "--orphan", "pages")
    repo.commit("Publish", {"index.html": "<p>Welcome to the shop</p>\n"})
    project.index()
    repo.git("switch", "main")
    assert project.index()["vectors"].added == 0


def test_a_server_uses_the_approximate_index_and_outlives_its_files(project, repo, with_model, monkeypatch):
    monkeypatch.setattr(ann, "MIN_VECTORS", 300)
    repo.write("steps.py", "".join(f"def step_{n}():\n    return {n}\n\n" for n in range(300)))
    project.index()
    store = code_store(project)
    searcher = ann.searcher(store.corpus.folder, store.model.id)
    searcher.open()
    with project.watching():
        meaning, _ = project._services.vectors.meaning(store.corpus, "shrink a picture")
        # Only the best: the index is rotated at random, and the steps behind it are all but tied.
        (best,) = meaning.vectors.nearest(meaning.query, 1)
        found = searcher.nearest(meaning.query, 20, 300)
        assert best in found and len(found) == 20
        assert_finds_by_meaning(project)
        project.index(rebuild=True)
        assert_finds_by_meaning(project)


def test_a_failed_clean_up_shows_in_status(project, with_model, monkeypatch):
    def refuse(self):
        raise OSError("the file is in use")

    monkeypatch.setattr(VectorTable, "tidy", refuse)
    project.index()
    assert "the file is in use" in project.status()["vectors"].problem


def test_an_offline_install_from_a_folder(project, with_model, tmp_path):
    folder = shutil.copytree(models.cached_default_model(), tmp_path / "model")
    os.environ |= {
        "HF_HOME": str(tmp_path / "none"),
        "HF_HUB_OFFLINE": "1",
        "LOCATOR_EMBEDDING_MODEL": str(folder),
    }
    assert project.index()["vectors"].complete
    assert_finds_by_meaning(project)


def test_another_model_of_the_same_width_never_shares_vectors(project, with_pytorch):
    total = added(project)
    os.environ["LOCATOR_EMBEDDING_MODEL"] = "sentence-transformers/all-MiniLM-L12-v2"
    answer = project.locate("backoff")
    assert answer.results and "keyword only" in answer.notes[0]
    assert added(project) == total
    assert_finds_by_meaning(project)
    del os.environ["LOCATOR_EMBEDDING_MODEL"]
    assert added(project) == 0


def test_a_model_folder_that_is_missing_is_named(project, cli, tmp_path):
    run = cli("index", code=2, env={"LOCATOR_EMBEDDING_MODEL": str(tmp_path / "gone")})
    assert "is not a folder" in run.stderr


def test_a_vector_does_not_depend_on_its_batch(with_model):
    embedder = OnnxEmbedder(models.cached_default_model())
    together = embedder.embed(["retry with backoff", "a much longer text " * 20], threads=2)
    assert np.array_equal(together[0], embedder.embed(["retry with backoff"])[0])


def test_a_fast_embedder_never_has_more_than_so_many_vectors_waiting(project, monkeypatch):
    monkeypatch.setattr(vectors, "_MOST_WAITING", 4)
    project.index(vectors=False)
    store, waiting = code_store(project), []

    def progress(stage, done, total):
        waiting.append(done - store.coverage()[0])

    count = store.fill(lambda texts: np.ones((len(texts), 8), np.float32), progress, batch=2)
    assert count > 10 and max(waiting) == 2
    assert store.coverage() == (count, count)
