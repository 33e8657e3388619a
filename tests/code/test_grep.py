"""The modes exact and regex."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from locator import LocatorError, Project
from locator.code.navigation import grep
from tests.support.cli import Cli
from tests.support.tools import conda_tool

KEY = "ghp_" + "Zk3q9XvB2mT7wLp4Rn8sYd1Hc6Jf0Ga5UeQi"
CLIENT = """import time


class Client:
    def send(self, größe):
        time.sleep(1)  # time.sleep twice on a line
        time.sleep(2)
"""
TEXTS = [" ", "  }", "cart", "Cart", "(", "*", "ñ", "\t", "--", '"', "=>", "größe)"]
PATTERNS = [
    *(
        r"^$",
        r"^",
        r"$",
        r"x*",
        r"^\s*$",
        r"\s$",
        r"^\S",
        r"[^a-z]$",
        r";\s*\}",
        r"(?i)cart|ORDER",
        r"a.{20}e",
    ),
    *(
        r"\bsend\b",
        r", \w+\)",
        r"[\w.]+e\):",
        r"\W\w\W$",
        r"\d{2,}",
        r"[[:upper:]]{4}",
        r"\p{Greek}",
        r"(?s)1.+2",
    ),
]


def lines(project, query, mode, **options):
    return [(hit.path, hit.line) for hit in project.locate(query, mode=mode, k=100_000, **options).results]


def test_they_find_what_ripgrep_finds(repo):
    rg = conda_tool("ripgrep") / "bin" / "rg"
    fixtures = Path(__file__).parent / "fixtures" / "languages"
    shutil.copytree(fixtures, repo.root / "all", ignore=shutil.ignore_patterns("*.golden", "*.ipynb"))
    repo.write("client.py", CLIENT)
    repo.write("notes.txt", "\nλ ٤٢\u00a0\n\nno end")
    project = Project(repo.root)
    for mode, flags, queries in (("exact", ["-F"], TEXTS), ("regex", [], PATTERNS)):
        for query in queries:
            run = subprocess.run(
                [rg, "--no-config", "-n", *flags, "-e", query, "."], cwd=repo.root, capture_output=True
            )
            rows = (row.decode().removeprefix("./").split(":") for row in run.stdout.splitlines())
            expected = sorted((path, int(number)) for path, number, *_ in rows)
            assert (run.returncode, lines(project, query, mode)) == (0, expected), query


def test_each_line_has_its_symbol_and_the_rest_is_counted(repo):
    repo.write("client.py", CLIENT)
    project = Project(repo.root)
    found = project.locate("time", mode="exact", k=2)
    places = [(hit.line, hit.column, hit.symbol, hit.breadcrumb, hit.kind) for hit in found.results]
    assert places == [(1, 8, "", "", "code"), (6, 9, "send", "Client › send", "method")]
    assert (found.left_out, "1 more matching line." in found.notes[0]) == (1, True)
    assert lines(project, "time", "exact", kinds=["method"]) == [("client.py", 6), ("client.py", 7)]
    assert lines(project, "time", "exact", paths=["!*.py"]) == lines(project, "TIME", "exact") == []


def test_any_stretch_of_a_line_is_found_though_files_are_chosen_by_their_words(repo):
    line = "größe_is_set(HTTPServers, IDs_of_URLs, a1_b2) the_Running " + "z" * 45 + " 日本_to_é x"
    repo.write("notes.txt", line)
    project, pick = Project(repo.root), random.Random(0)
    for _ in range(40):
        start, end = sorted(pick.sample(range(len(line) + 1), 2))
        assert lines(project, line[start:end], "exact") == [("notes.txt", 1)], line[start:end]


def test_counting_stops_and_says_so(repo, monkeypatch):
    monkeypatch.setattr(grep, "MAX_LEFT_OUT", 3)
    repo.write("client.py", CLIENT)
    assert "at least 3 more" in Project(repo.root).locate("^", mode="regex", k=1).notes[0]


def test_a_secret_can_be_neither_found_nor_guessed(repo):
    repo.commit("Add", {"settings.py": f'TOKEN = "{KEY}"\n', ".env": "PLACE=cellar\n"})
    project = Project(repo.root)
    for probe in (KEY, KEY[:8], KEY[-6:], "cellar", f'".{{{len(KEY)}}}"'):
        assert lines(project, probe, "exact") == lines(project, probe, "regex") == []
    assert project.locate("TOKEN", mode="exact").results[0].snippet == 'TOKEN = "[REDACTED]"'


def test_a_pattern_that_would_backtrack_for_ever_ends_and_a_long_line_shows_its_match(repo):
    repo.write("notes.txt", "a" * 50_000 + " needle " + "a" * 50_000 + "!\n")
    project = Project(repo.root)
    assert lines(project, r"^(a+)+$|(a|aa)*b", "regex") == []
    (hit,) = project.locate("needle", mode="regex").results
    assert "needle" in hit.snippet and len(hit.snippet) < 210 and hit.column == 50_002


@pytest.mark.parametrize(
    ("query", "cause"),
    [("(", "missing"), (r"(a)\1", "back-references"), (r"a\nb", "one line"), ("", "empty")],
)
def test_a_bad_pattern_is_refused_with_its_cause(repo, query, cause):
    with pytest.raises(LocatorError, match=cause):
        Project(repo.root).locate(query, mode="regex")


def test_the_command_gives_all_lines_under_their_symbols(repo):
    repo.write("client.py", CLIENT + "        time.sleep(3)\n" * 20)
    cli = Cli(repo.root)
    shown = cli("locate", "--mode", "exact", "sleep(").stdout.splitlines()
    assert (shown[0], len(shown)) == ("client.py:6-27  Client › send  method", 23)
    assert json.loads(cli("locate", "--mode", "regex", "-k", "10", "--json", r"p\(").stdout)["left_out"] == 12


def test_a_hit_on_part_of_a_function_gives_the_lines_of_the_whole(repo):
    repo.write(
        "report.py", "def build_report(rows):\n" + "    rows = step(rows)\n" * 150 + "def tiny():\n    pass\n"
    )
    project = Project(repo.root)
    assert project.locate("build_report", mode="keyword").results[0].part_of == (1, 151)
    assert project.locate("tiny", mode="keyword").results[0].part_of is None
    assert "part of function 1-151" in Cli(repo.root)("locate", "--mode", "keyword", "build_report").stdout


def test_a_last_word_that_names_a_folder_is_a_word_and_brings_a_hint(repo):
    repo.commit("Add", {"api/client.py": CLIENT, "web/client.py": CLIENT})
    project = Project(repo.root)
    for query in ("sleep web", "sleep ./web/"):
        found = project.locate(query, mode="keyword")
        assert len({hit.path for hit in found.results}) == 2 and "--path" in found.notes[0]
    for query in ("web", "web sleep", "sleep ../"):
        assert not any("--path" in note for note in project.locate(query, mode="keyword").notes)
