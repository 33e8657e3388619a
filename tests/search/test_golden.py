import pytest

from locator.errors import LocatorError
from locator.search.golden import read_golden


@pytest.fixture
def read(tmp_path):
    def read(text):
        (file := tmp_path / "golden").write_text(text, encoding="utf-8")
        return [(row.query, row.targets) for row in read_golden(file)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "total, with tax\ta.js:1-4, b.py\n",
        "# By hand\n\nsemantic\ttotal, with tax\ta.js:1-4\tb.py\n",
        "query\tfiles\ntotal, with tax\ta.js:1-4,b.py\t\n",
        'Targets\tQuery\n"a.js:1-4, b.py"\t"total, with tax"\n',
        "query\ttargets\tRemarks\ntotal, with tax\ta.js:1-4, b.py\tchecked\n",
        "Our queries\t\t\n\t\t\n\tquestion\tanswers\n\ttotal, with tax\ta.js:1-4, b.py\n",
        'query,targets\r\n"total, with tax","a.js:1-4, b.py"\r\n,\r\n',
        "query;targets\ntotal, with tax;a.js:1-4, b.py",
        '{ "query": "total, with tax", "targets": ["a.js:1-4", "b.py"] }\n',
    ],
)
def test_queries_as_people_and_spreadsheets_save_them(read, text):
    assert read(text) == [("total, with tax", ("a.js:1-4", "b.py"))]


@pytest.mark.parametrize(
    ("cell", "query"),
    [('"not found" error', '"not found" error'), ('"a ""b""\nc"', 'a "b"\nc'), ('"open', '"open')],
)
def test_quotes_in_a_query(read, cell, query):
    assert read(f"{cell}\ta.py\nnext\tb.py\n") == [(query, ("a.py",)), ("next", ("b.py",))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one\ta.py\ntwo\n", "line 2: expected a query, a tab"),
        ('{"query": null, "targets": ["a.py"]}', 'line 1: expected {"query"'),
        ('{"query": "a", "targets": ["a.py"]}\n[1,', 'line 2: expected {"query"'),
        ('[\n  {\n    "query": "a", "targets": ["a.py"]\n  }\n]', "is one JSON array"),
        ("query\ttargets\n", "holds no queries"),
    ],
)
def test_a_bad_line_is_named(read, text, message):
    with pytest.raises(LocatorError, match=message):
        read(text)
