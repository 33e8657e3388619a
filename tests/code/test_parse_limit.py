"""Only a file's own time counts against it, and a failure is not held against it for good."""

import os

import pytest

from locator import Project
from locator.code.indexing import pool

WOMBAT = "def wombat():\n    pass\n"


@pytest.fixture
def in_the_child(tmp_path, monkeypatch):
    """Has a parsing child run a statement before each call of one of its functions."""

    def arrange(module, function, statement):
        program = (
            f"import os, sys, time, {module} as module\n"
            "if 'locator.code.parse' in sys.orig_argv:\n"
            f"    real = module.{function}\n"
            "    def wrapped(*args, **options):\n"
            f"        {statement}\n"
            "        return real(*args, **options)\n"
            f"    module.{function} = wrapped\n"
        )
        (tmp_path / "site").mkdir()
        (tmp_path / "site" / "sitecustomize.py").write_text(program)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    return arrange


def finds_wombat(project):
    return bool(project.definitions("wombat"))


@pytest.mark.parametrize(
    ("module", "function", "statement"),
    [
        ("locator.privacy.redact", "redact", "while time.process_time() < 2.5: pass"),
        ("locator.code.chunking", "outline", "time.sleep(2.5)"),
    ],
    ids=["compiling the secret rules", "waiting for a busy machine"],
)
def test_other_time_does_not_count(repo, in_the_child, monkeypatch, module, function, statement):
    repo.write("zoo.py", WOMBAT)
    in_the_child(module, function, statement)
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 2)
    assert finds_wombat(Project(repo.root))


@pytest.mark.parametrize("failures", [1, 2])
def test_a_failed_file_is_tried_by_the_next_query_and_then_by_index(
    repo, in_the_child, monkeypatch, failures
):
    repo.write("zoo.py", WOMBAT)
    in_the_child("locator.code.chunking", "outline", "os._exit(1)")
    os.utime(repo.root / "zoo.py", (1e9, 1e9))  # A file that was just written is parsed again in any case.
    project = Project(repo.root)
    assert not any(finds_wombat(project) for _ in range(failures))
    monkeypatch.delenv("PYTHONPATH")
    assert finds_wombat(project) == (failures == 1)
    project.index(vectors=False)
    assert finds_wombat(project)
