import inspect
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import lancedb
import numpy as np
import pytest

from locator import Project
from locator.code.indexing import passages
from locator.code.ranking.guesses import guess_meanings
from locator.search import ann, embedders, models, vectors
from locator.search.embedders import load_embedder
from locator.search.flat import FlatVectors, replace_rows
from locator.search.meaning import Meaning
from locator.search.table import VectorTable
from locator.search.tokenizer import TokenIds
from locator.store.files import disk_use
from tests.support.agents import eventually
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


@pytest.mark.slow
def test_without_a_model_keywords_work_and_index_does_not_claim_success(project, cli):
    assert "could not be downloaded" in cli("index", code=2).stderr
    run = cli("locate", "backoff")
    assert "backoff_delay" in run.stdout and "keyword only" in run.stderr
    assert "locator index" in cli("doctor", code=1).stdout


def test_after_a_failure_only_what_is_missing_is_embedded(project, with_model, monkeypatch):
    project.files()
    store, real, calls = code_store(project), load_embedder(code_store(project).model), []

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


def test_a_picked_model_gets_its_own_length_prompts_and_code(project, with_pytorch, tmp_path):
    from sentence_transformers import SentenceTransformer
    from tokenizers import ByteLevelBPETokenizer

    folder = tmp_path / "picked"
    picked = SentenceTransformer("sentence-transformers/all-MiniLM-L12-v2", prompts={"document": "code: "})
    picked.max_seq_length = 300
    picked.save(str(folder))
    os.environ["LOCATOR_EMBEDDING_MODEL"] = str(folder)
    code = passages.body_text(
        "Cart › total", "def cartTotal():\n" + "    add(price)\n" * 100 + "    return tax"
    )

    def embedded(**settings):
        os.environ.update({f"LOCATOR_EMBEDDING_{name.upper()}": value for name, value in settings.items()})
        return load_embedder(code_store(project).model).embed([code])[0]

    def expected(text):
        return pytest.approx(picked.encode(text, normalize_embeddings=True), abs=1e-5)

    assert embedded() == expected(f"code: {code}")
    assert embedded(text="code", document_prompt="passage: ") == expected(f"passage: {code.verbatim}")

    for sample, is_code in [("if a: b, or else not", False), (inspect.getsource(embedders), True)]:
        learnt = ByteLevelBPETokenizer()
        learnt.train_from_iterator([sample], show_progress=False)
        assert embedders._knows_indentation(learnt) == is_code


def test_vectors_of_another_text_have_another_name_and_the_releases_keep_theirs(project):
    def model_id(**settings):
        given = project.workspace.settings.embedding._replace(**settings)
        return models.chosen_model(given).id

    assert model_id() == model_id(text="words", max_tokens=128) == "all-minilm-l6-v2-72bd4eb6"
    other = "intfloat/e5-small-v2"
    assert (
        model_id(model=other, text="words", max_tokens=128, query_prompt="query: ") == "e5-small-v2-2858bdd4"
    )
    changes = [{}, {"text": "code"}, {"max_tokens": 256}, {"document_prompt": "passage: "}]
    ids = {model_id(model=name, **change) for name in ("", other) for change in changes}
    assert len(ids) == 8 and "e5-small-v2-2858bdd4" not in ids


def test_a_change_of_settings_during_a_run_mixes_nothing(project, with_model):
    def change(stage, done, total):
        if stage == "Embedding code":
            os.environ["LOCATOR_EMBEDDING_TEXT"] = "code"

    assert project.index(progress=change)["vectors"].added > 10
    assert [one.embedded for one in project.status()["vectors"].coverage.values() if one.total] == [0, 0]


def test_a_length_that_the_model_cannot_take_is_named(project, repo, with_model):
    repo.write("table.py", "def table():\n    return " + "q,z," * 400)
    os.environ |= {"LOCATOR_EMBEDDING_MAX_TOKENS": "2000"}
    assert "Lower embedding.max_tokens" in project.index()["vectors"].problem


def test_the_optimised_copy_gives_the_same_vectors_and_is_mended(project, with_model, home):
    def vector(**options):
        embedder = embedders.OnnxEmbedder(code_store(project).model, models.cached_default_model(), **options)
        return embedder.embed_query("retry with backoff").tolist()

    plain = vector(keep=False)
    assert vector() == plain
    (kept,) = home.rglob("*.ort")
    made, size = kept.stat().st_ino, kept.stat().st_size
    assert vector() == plain and kept.stat().st_ino == made
    os.truncate(kept, size // 2)
    assert vector() == plain and kept.stat().st_size > size * 0.9  # Two saves differ by a few bytes.
    shutil.rmtree(kept.parent)
    kept.parent.touch()  # Now none can be kept.
    assert vector() == plain


@pytest.mark.parametrize(
    "text",
    [
        "",
        "parseHTTPHeader(x) isn't [SEP]unaffable",
        "Ünïcödé 漢字を İß\x00no\u200bgap\u00a0🙂",
        "q" * 101 + ",zzyzx",
    ],
)
def test_a_first_text_gets_the_tokens_of_a_later_one(with_model, text):
    ids = TokenIds(models.cached_default_model() / models.TOKENIZER_FILE, 128)
    assert ids(text) == ids(text)


def test_what_a_query_touched_is_embedded_and_saved_first(project, repo, with_model):
    repo.write("tests/test_zoo.py", "def test_wombat():\n    pass\n\ndef test_emu():\n    pass\n")
    repo.write("README.md", "# Quokkas\n\nThey smile.\n")
    project.locate("wombat")
    store, batches, saved, notes = code_store(project), [], [], []
    real = load_embedder(store.model)

    def embed(texts):
        batches.append(" ".join(texts))
        if len(batches) == 3:
            saved.append(eventually(lambda: store.coverage()[0]))
            notes.extend(project.locate("quokkas smile", paths=["*.md"]).notes)
        return real.embed(texts)

    store.fill(embed, lambda *_: None, batch=2)
    assert "wombat" in batches[0] and saved == [2]
    assert "smile" in batches[3] and "emu" in batches[-1]
    assert f"About {2 / store.coverage()[1]:.0%} of the code has vectors" in notes[0]
    assert project.locate("wombat").notes == []


@dataclass(eq=False)
class Scored:
    words: float
    meaning: float | None
    file: "Scored | None" = None


def test_code_without_a_vector_is_guessed_from_its_words_once_enough_has_one():
    def guesses(known):
        chunks = [Scored(words, words / 100, Scored(1, 0.3)) for words in range(1, known + 1)]
        lacking = [Scored(words, None, Scored(1, None)) for words in (4, 30) * 20]
        guess_meanings(chunks + lacking)
        return [lacking[0].meaning, lacking[1].meaning, lacking[0].file.meaning]

    assert guesses(10) == pytest.approx([0.04, 0.3, 0.3])
    assert guesses(9) == [None] * 3


def test_only_a_picked_models_crowded_similarities_are_spread(tmp_path):
    def scaled(crowding, picked):
        rows = np.random.default_rng(0).normal(crowding, 1, (101, 64)).astype(np.float32)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        replace_rows(file := tmp_path / f"{crowding}{picked}", [(range(100), rows[1:])])
        meaning = Meaning(FlatVectors.open(file), rows[0], picked=picked)
        return [
            np.array([*way(range(100)).values()]) for way in (meaning.similarities, meaning.on_usual_scale)
        ]

    raw, spread = scaled(2, True)
    assert raw.std() < 0.04 and (spread.mean(), spread.std()) == pytest.approx((0.08, 0.09), abs=1e-4)
    assert np.array_equal(raw.argsort(), spread.argsort())
    assert np.array_equal(*scaled(2, False)) and np.array_equal(*scaled(0, True))


def test_a_model_folder_that_is_missing_is_named(project, cli, tmp_path):
    run = cli("index", code=2, env={"LOCATOR_EMBEDDING_MODEL": str(tmp_path / "gone")})
    assert "is not a folder" in run.stderr


def test_a_vector_does_not_depend_on_its_batch(project, with_model):
    embedder = load_embedder(code_store(project).model)
    together = embedder.embed(["retry with backoff", "a much longer text " * 20], threads=2)
    assert np.array_equal(together[0], embedder.embed(["retry with backoff"])[0])


def test_a_fast_embedder_never_has_more_than_so_many_vectors_waiting(project, monkeypatch):
    monkeypatch.setattr(vectors, "_MOST_WAITING", 4)
    project.index(vectors=False)
    store, waiting = code_store(project), []

    def progress(stage, done, total):
        waiting.append(done - store.coverage()[0])

    count = store.fill(lambda texts: np.ones((len(texts), 8), np.float32), progress, batch=2)
    assert count > 10 and max(waiting) <= 2 + 4  # And those that are being saved.
    assert store.coverage() == (count, count)
