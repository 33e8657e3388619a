"""The rules of cutting, and text that is out of the ordinary."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from locator.code.chunking import KINDS, grammars, outline
from locator.code.chunking.notebooks import cells_as_code
from locator.code.chunking.splitting import MAX_PART_CHARS, MAX_PART_LINES

SAMPLES = {
    path.name: path.read_text(encoding="utf-8")
    for path in sorted((Path(__file__).parent / "fixtures" / "languages").iterdir())
    if path.is_file() and path.suffix != ".golden"
}
PATHS = [*SAMPLES, "notes.txt", "a.yaml", "a.html", "a.json"]


def checked(path, text):
    """The outline, once it is known to hold each non-blank line exactly once and in order."""
    result = outline(path, text)
    cells = cells_as_code(text) if path.endswith(".ipynb") else None
    lines = (text if cells is None else cells).split("\n")
    covered = [line for chunk in result.chunks for line in range(chunk.start_line, chunk.end_line + 1)]
    assert covered == sorted(set(covered))
    assert {number for number, line in enumerate(lines, 1) if line.strip()} <= set(covered)
    for item in [*result.chunks, *result.symbols]:
        assert 1 <= item.start_line <= item.end_line <= len(lines)
        assert item.kind in KINDS
    return result


def texts(chunks, text):
    return ["\n".join(text.split("\n")[chunk.start_line - 1 : chunk.end_line]) for chunk in chunks]


@st.composite
def damaged_files(draw):
    path = draw(st.sampled_from(PATHS))
    text = SAMPLES.get(path, SAMPLES["python.py"]) * draw(st.integers(1, 4))
    noise = st.text(max_size=8) | st.sampled_from(["\n", "{", "}", '"', "/*", "\nx = 1" * 90, "\n\n", "\f\r"])
    for _ in range(draw(st.integers(0, 5))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(noise) + text[start + draw(st.integers(0, 60)) :]
    return path, text


@settings(max_examples=400, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(damaged_files() | st.tuples(st.sampled_from(PATHS), st.text()))
@pytest.mark.slow
def test_chunks_cover_any_file(file):
    checked(*file)


def test_long_function_is_split_between_statements():
    step = "    if ready:\n        send(\n            1,\n        )\n    # Then wait.\n    wait()\n"
    text = f'def run():\n    """Runs."""\n{step * 40}'
    chunks = checked("a.py", text).chunks
    assert [(chunk.defines, chunk.doc) for chunk in chunks] == [(True, "Runs.")] + [(False, "")] * (
        len(chunks) - 1
    )
    assert {(chunk.symbol, chunk.kind, chunk.breadcrumb) for chunk in chunks} == {("run", "function", "run")}
    assert max(chunk.end_line - chunk.start_line for chunk in chunks) < MAX_PART_LINES
    assert all(part.startswith(("    if ready", "    # Then")) for part in texts(chunks[1:], text))


def test_part_with_the_name_defines_a_function_with_a_long_doc_comment():
    text = "/// Words.\n" * 150 + "fn run() {\n    go();\n}\n"
    chunks = checked("a.rs", text).chunks
    assert [chunk.defines for chunk in chunks] == ["fn run" in part for part in texts(chunks, text)]
    assert {chunk.symbol for chunk in chunks} == {"run"}


@pytest.mark.parametrize(("count", "chunks"), [(2, 1), (40, 41)])
def test_nested_functions_are_cut_out_of_a_long_function_only(count, chunks):
    inner = "".join(f"  function step{number}() {{\n    go();\n  }}\n" for number in range(count))
    result = checked("a.js", f"function factory() {{\n{inner}}}\n")
    assert len(result.chunks) == chunks
    assert [symbol.breadcrumb for symbol in result.symbols[1:]] == [
        f"factory › step{n}" for n in range(count)
    ]


def test_other_grammars_are_cut_between_nodes():
    text = (".price {\n" + "color: red;\n\n" * 6 + "}\n") * 20
    chunks = checked("a.css", text).chunks
    assert len(chunks) > 1
    assert all(part.startswith(".price") for part in texts(chunks, text))


def test_text_is_cut_between_paragraphs_and_bounded_by_characters():
    text = ("First.\n" + ("word " * 60 + "\n") * 4 + "\n") * 20
    chunks = checked("notes.txt", text).chunks
    assert {chunk.kind for chunk in chunks} == {"text"}
    assert all(part.startswith("First.") and len(part) < MAX_PART_CHARS + 100 for part in texts(chunks, text))


def test_columns_count_characters_and_only_newline_ends_a_line():
    text = '// a\u2028b\fc\nconst é = "😀"; function größe() {}'
    symbol = checked("a.js", text).symbols[-1]
    assert (symbol.name, symbol.name_line) == ("größe", 2)
    assert symbol.name_column == text.split("\n")[1].index("größe")


def test_comment_marks_inside_a_rust_string_are_not_a_comment():
    text = 'const A: &str = "\n// one\n// two";\nfn run() {}\n'
    assert [(s.name, s.start_line) for s in checked("a.rs", text).symbols] == [("A", 1), ("run", 4)]


def test_syntax_error_spares_the_other_definitions():
    text = "def before():\n    pass\n\ndef broken(:\n    pass\n\ndef after():\n    pass\n"
    assert {"before", "after"} <= {symbol.name for symbol in checked("a.py", text).symbols}


DEEP = {
    "a.js": "function f() {\n" * 5000 + "}\n" * 5000,
    "a.rs": "m! { fn f() {}\n" * 5000 + "}\n" * 5000,
    "a.c": "int x =\n" + "(\n" * 5000 + "1" + ")\n" * 5000 + ";",
    "a.py": "".join(" " * depth + "def f():\n" for depth in range(1000)),
    "a.yaml": "".join(" " * depth + "a:\n" for depth in range(1000)),
    "b.yaml": "a: 1\n" * 100 + "- " * 5000 + "a\n",
    "a.kt": '"${\n' * 5000,
    "a.json": "[\n" * 5000 + "]\n" * 5000,
    "a.html": "<div>\n" * 5000,
    "a.md": "> " * 5000 + "a\n" + "[" * 5000,
}


@pytest.mark.parametrize("path", DEEP)
def test_deep_nesting(path):
    assert checked(path, DEEP[path]).chunks


def test_one_line_bundle_is_one_chunk_without_symbols():
    result = checked("a.js", "".join(f"function f{number}(){{return 1}}" for number in range(200_000)))
    assert (len(result.chunks), result.symbols) == (1, [])


def test_file_that_runs_out_of_time_is_still_covered(monkeypatch):
    monkeypatch.setattr(grammars, "PARSE_CPU_SECONDS", -1)
    result = checked("python.py", SAMPLES["python.py"])
    assert result.chunks and not result.symbols


def test_threads_get_the_same_outlines():
    files = list(SAMPLES.items()) * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda file: outline(*file), files)) == [outline(*file) for file in files]
