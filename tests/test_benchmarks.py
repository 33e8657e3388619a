"""The benchmarks' command and their scoring. Their times are not tested."""

import re
import subprocess
import sys
from importlib import import_module

import pytest

from tests.bench import data, recall
from tests.bench.__main__ import BENCHMARKS
from tests.bench.bench import cost
from tests.support import needs
from tests.support.tools import CHECKOUT


def bench(*arguments):
    command = [sys.executable, "-m", "tests.bench", *arguments]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)


def test_each_table_of_figures_names_its_benchmark():
    page = (CHECKOUT / "docs/benchmarks.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`--only ([\w-]+)`", page)) == set(BENCHMARKS)
    measured = page[page.index("## Finding code") : page.index("### Ten million chunks")]
    assert [head for head in re.findall(r"(?m)^(\|.*)\n\|---", measured) if "`--only " not in head] == []


@pytest.mark.parametrize("name", sorted(BENCHMARKS.keys() - {"fit"}))  # That one imports PyTorch.
def test_each_benchmark_can_be_loaded(name):
    module, function = BENCHMARKS[name][0].split(":")
    if module in ("origins", "scale"):
        needs.posix("getrusage")
    assert callable(getattr(import_module(f"tests.bench.{module}"), function))


def test_what_has_its_data_runs_and_the_rest_says_how_to_get_it(tmp_path):
    (tmp_path / "repos/tokio-rs+tokio").mkdir(parents=True)
    run = bench("--data", tmp_path, "--small", "--only", "install", "race", "links")
    assert run.returncode == 1, run.stderr
    assert re.search(r"(?m)^\| lancedb \| \d+ MB \|$", run.stdout)
    assert re.search(r"Not run: race\..*semble==0\.7\.0", run.stdout)
    assert re.search(r"Not run: links\..*entireio/cli; do git clone", run.stdout)
    assert "tokio" not in run.stdout


def test_a_benchmark_that_breaks_fails_the_run(tmp_path):
    (tmp_path / "repos/snap-research+locomo").mkdir(parents=True)
    run = bench("--data", tmp_path, "--only", "recall")
    assert run.returncode == 1 and "Failed: recall." in run.stdout


def test_a_command_that_fails_is_not_timed(tmp_path):
    needs.posix("wait4")
    with pytest.raises(AssertionError, match="no index"):
        cost(tmp_path, sys.executable, "-c", "raise SystemExit('no index')")


def test_a_tree_is_written_as_it_was_committed(repo, tmp_path):
    files = {"lib/a b.py": b"x = 1\r\n", "lib/deep/empty.py": b"", "lib/.gitattributes": b"* export-ignore\n"}
    sha = repo.commit("Start", files | {"outside.py": b"y = 1\n"})
    repo.commit("Go on", {"lib/a b.py": "x = 2\n"})
    data.write_tree(repo, sha, "lib", tmp_path / "lib")
    written = [file for file in (tmp_path / "lib").rglob("*") if file.is_file()]
    assert {file.relative_to(tmp_path).as_posix(): file.read_bytes() for file in written} == files


def test_recall_is_scored_by_the_share_of_evidence_sessions(repo, with_model):
    said = {1: "I adopted a greyhound called Biscuit.", 2: "Our quarterly invoices are overdue."}
    sample = {
        "qa": [{"question": "greyhound", "evidence": cited} for cited in (["D1:1"], ["D1:1; D2:1"], [])]
    }
    for number, text in said.items():
        sample[f"session_{number}"] = [{"speaker": "Ann", "text": text}]
        sample[f"session_{number}_date_time"] = f"1:56 pm on {number} May, 2023"
    assert list(recall.shares_found(sample, repo.root, None)) == [[1, 1], [0.5, 0.5]]
