"""Each fixture's outline against its golden file. Run this file as a script to rewrite them."""

import subprocess
import sys
from pathlib import Path

import pytest

from locator.code.chunking import check_grammars, grammars, language_named, language_of, outline
from locator.code.chunking.notebooks import cells_as_code

FOLDER = Path(__file__).parent / "fixtures" / "languages"
FIXTURES = sorted(path for path in FOLDER.iterdir() if path.is_file() and path.suffix != ".golden")


def render(fixture):
    """The symbols with their first and last lines, then the source under a heading for each chunk."""
    text = fixture.read_text(encoding="utf-8")
    lines = ["", *(cells_as_code(text) or text).split("\n")]
    result = outline(fixture.name, text)
    out = []
    for symbol in result.symbols:
        first, last = lines[symbol.start_line].strip(), lines[symbol.end_line].strip()
        span = first if symbol.start_line == symbol.end_line else f"{first} … {last}"
        out.append(f"{symbol.kind:9}{symbol.breadcrumb:36} {span}")
    for chunk in result.chunks:
        notes = [chunk.defines and f"defines {chunk.symbol}", chunk.test and "test", chunk.doc]
        out += ["", " | ".join(filter(None, [f"━━ {chunk.kind} {chunk.breadcrumb}".strip(), *notes]))]
        out += lines[chunk.start_line : chunk.end_line + 1]
    return "\n".join(out) + "\n"


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_outline_matches_golden(fixture):
    assert render(fixture) == fixture.with_suffix(".golden").read_text(encoding="utf-8")


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_names_are_where_symbols_say(fixture):
    text = fixture.read_text(encoding="utf-8")
    result = outline(fixture.name, text)
    assert (result.language, result.problem) == (fixture.stem, "")
    text = cells_as_code(text) or text
    for symbol in result.symbols:
        assert text.split("\n")[symbol.name_line - 1][symbol.name_column :].startswith(symbol.name)
        assert symbol.start_line <= symbol.name_line <= symbol.end_line


def test_every_query_has_a_fixture():
    queries = {path.stem for path in grammars.QUERIES.glob("[!_]*.scm")}
    assert queries == {path.stem for path in FIXTURES} - {"markdown", "rst"}


def test_every_grammar_loads():
    assert check_grammars() == {}


def test_missing_grammar_is_named_and_the_file_is_cut_by_lines(monkeypatch):
    monkeypatch.setattr(grammars, "_loaded", {})
    monkeypatch.setitem(sys.modules, "tree_sitter_language_pack", None)
    result = outline("a.py", "def send():\n    pass\n")
    assert "tree_sitter_language_pack" in result.problem
    assert [(chunk.start_line, chunk.end_line) for chunk in result.chunks] == [(1, 2)]
    assert check_grammars()["python"] == result.problem


def test_import_leaves_the_parser_unloaded():
    code = "import sys, locator.code.chunking; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("path", "first_line", "language"),
    [
        ("src/App.TSX", "", "tsx"),
        ("lib/CMakeLists.txt", "", "cmake"),
        ("Dockerfile.dev", "", "dockerfile"),
        ("Gemfile", "", "ruby"),
        ("Gemfile.lock", "", "text"),
        ("bin/run", "#!/usr/bin/env -S python3.12 -u", "python"),
        ("bin/run", "#!/bin/sh", "bash"),
        ("bin/run", "#!/usr/bin/unheard-of", "text"),
        ("go", "", "text"),
        ("a.py/notes", "", "text"),
    ],
)
def test_language_of(path, first_line, language):
    assert language_of(path, first_line) == language


def test_language_named():
    names = {
        "c++": "cpp",
        "js": "javascript",
        ".py": "python",
        "C#": "csharp",
        "Rust": "rust",
        "klingon": None,
    }
    assert {name: language_named(name) for name in names} == names


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_header_is_read_as_the_language_that_it_holds(language):
    text = (FOLDER / f"{language}.{language}").read_text(encoding="utf-8")
    assert outline("shop.h", text) == outline(f"shop.{language}", text)


if __name__ == "__main__":
    for path in FIXTURES:
        path.with_suffix(".golden").write_text(render(path), encoding="utf-8")
