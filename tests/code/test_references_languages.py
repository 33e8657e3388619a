"""Every language's references, among namesakes.

A fixture holds files, each after a line `--- PATH`. «X» marks the line that defines X, «X call» a use of that
kind, and «X call?» one that cannot be certain. No other line may be listed.
"""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

from locator import Project
from locator.code.chunking import outline
from locator.code.chunking.grammars import QUERIES

FIXTURES = Path(__file__).parent / "fixtures" / "references"
LANGUAGES = sorted(file.stem for file in FIXTURES.glob("*.txt"))
MARK = re.compile(r" «(\w+)(?: (\w+)(\??))?»")


def files_of(language):
    _, *parts = re.split(
        r"^--- (.+)\n", (FIXTURES / f"{language}.txt").read_text(encoding="utf-8"), flags=re.M
    )
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("references")
    for language in LANGUAGES:
        for path, text in files_of(language).items():
            (file := root / language / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(MARK.sub("", text), encoding="utf-8")
    return root


@pytest.fixture(scope="module")
def project(root):
    return Project(root)


@pytest.mark.parametrize("language", LANGUAGES)
def test_uses_are_told_from_those_of_namesakes(project, language):
    definitions, expected = {}, defaultdict(set)
    for path, text in files_of(language).items():
        for number, line in enumerate(text.split("\n"), 1):
            for name, kind, doubt in MARK.findall(line):
                if kind:
                    expected[name].add(f"{language}/{path}:{number} {kind}{doubt}")
                else:
                    definitions[name] = f"{language}/{path}:{number}"
    found = {
        name: {
            f"{use.path}:{use.line} {use.kind}{'' if use.certain else '?'}"
            for use in project.refs(place).results
            if use.certain or use.path.startswith(f"{language}/")
        }
        for name, place in definitions.items()
    }
    assert found == expected


def test_every_language_with_references_has_a_fixture():
    with_references = {
        file.stem for file in QUERIES.glob("[a-z]*.scm") if "== References ==" in file.read_text()
    }
    assert with_references <= set(LANGUAGES)


def test_reference_patterns_change_no_symbol_or_chunk():
    for file in sorted((FIXTURES.parent / "languages").iterdir()):
        text = file.read_text(encoding="utf-8")
        assert replace(outline(file.name, text, with_references=True), references=b"") == outline(
            file.name, text
        )
