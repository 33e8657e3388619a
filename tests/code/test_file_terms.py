import sqlite3
from contextlib import closing

import pytest

from locator import Project
from locator.code.indexing.file_terms import FileTerms, pack
from locator.code.ranking.filters import Filters
from locator.code.ranking.query import Query
from locator.search.words import terms
from locator.store.progress import no_progress

SOURCE = '''def größe_prüfen():
    """检查文件大小, naïvely."""


def retry_upload():
    """Retry, then retry again."""


def retry_download():
    """Fetch it once again."""
'''


@pytest.fixture
def project(repo):
    repo.commit("Start", {"files.py": SOURCE})
    return Project(repo.root)


def test_each_chunk_gets_its_own_terms_and_counts_after_text_that_is_not_ascii(project):
    query, anything = Query.parse("retry größe"), Filters((), (), ())
    search = project._services.locate.with_candidates
    _, candidates = search(query, anything, "keyword", 10, [], no_progress, lambda own: ([], own))
    found = {one.symbol: one for one in candidates}
    for symbol, code in zip(found, SOURCE.split("\n\n\n"), strict=True):
        assert found[symbol].file.terms.spell(found[symbol].codes) == terms(f"{symbol} {code}")
    assert found["retry_upload"].words > found["retry_download"].words > 0


def test_terms_and_phrases_are_counted_by_chunk_even_past_the_surrogates():
    many = [f"t{n}" for n in range(70_000)]
    chunks = [["ab", "b", "ab", "b", "ab"], [], ["b", "größe"], many, ["t69999", "t55300"]]
    packed, spelt = pack(chunks, ["ab", "named"])
    stored = FileTerms(*packed)
    assert stored.spelt() == spelt and spelt.chunk_counts["b"] == 2
    assert stored.counts(["ab"]) == {0: 3} and stored.counts(["b"]) == {0: 2, 2: 1}
    assert stored.counts(["ab", "b"]) == {0: 2}, "a phrase does not run on into the next chunk"
    assert stored.counts(["t69999", "t55300"]) == {4: 1} and stored.counts(["t55300"]) == {3: 1, 4: 1}
    assert not any(map(stored.counts, (["a"], ["named"], ["ab", "absent"], ["x" * 50])))
    assert [stored.is_in_names(term) for term in ("ab", "named", "b", "absent")] == [True, True, False, False]


def test_a_removed_file_leaves_none_of_its_terms(project, repo):
    project.index(vectors=False)
    repo.write("files.py", "quokka = 1\n")
    project.index(vectors=False)
    with closing(sqlite3.connect(project._services.code.index._database().file)) as db:
        db.execute("CREATE VIRTUAL TABLE temp.held USING fts5vocab(main, file_search, row)")
        assert {term for (term,) in db.execute("SELECT term FROM held")} == {"file", "quokka", "1"}
        assert dict(db.execute("SELECT * FROM terms")) == {"quokka": 1, "1": 1}


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE contents SET codes = x'ff'",
        "UPDATE contents SET sizes = x'010203'",
        "UPDATE contents SET sizes = x'00ff000000ff0100'",
        "UPDATE texts SET text = x'00'",
    ],
)
def test_damage_inside_a_blob_is_repaired_by_the_next_query(project, damage):
    project.index(vectors=False)
    sound = project.locate("retry upload", mode="keyword")
    with closing(sqlite3.connect(project._services.code.index._database().file)) as db, db:
        db.execute(damage)
    assert project.locate("retry upload", mode="keyword") == sound


def test_a_large_project_is_searched_by_its_rarer_words_and_still_ranked_by_all(project, repo, monkeypatch):
    monkeypatch.setattr("locator.code.ranking.lookup._MOST_MATCHING_CHUNKS", 5)
    for n in range(60):
        repo.write(f"step{n}.py", f"def step{n}():\n    return retry()\n")
    repo.write("other.py", "def send():\n    return upload()\n")
    assert project.locate("retry the upload", mode="keyword").results[0].symbol == "retry_upload"
