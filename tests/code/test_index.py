import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from locator import LocatorError, Project
from locator.agents import bundled
from locator.code.indexing import pool, watch
from locator.store.files import locked
from tests.support import needs
from tests.support.cli import KILLED, Cli
from tests.support.repo import Repo, remove_tree
from tests.support.sample_code import FILES


def found(project, query):
    return [(hit.path, hit.symbol) for hit in project.locate(query, mode="keyword").results]


def parsed(project):
    return project.index(vectors=False)["code"].parsed


def skipped(project):
    return {path: group.reason for group in project.status()["code"].skipped for path in group.examples}


def index_file(project):
    return project.workspace.cache_dir / "code" / "main.sqlite"


def cache_bytes(project):
    return b"".join(file.read_bytes() for file in project.workspace.cache_dir.rglob("*") if file.is_file())


def test_every_query_follows_edits_deletions_and_branches(project, repo):
    assert found(project, "wombat") == []
    repo.git("switch", "-c", "topic")
    repo.commit("Add", {"zoo.py": "def wombat():\n    pass\n"})
    assert found(project, "wombat") == [("zoo.py", "wombat")]
    repo.write("zoo.py", "def numbat():\n    pass\n")
    assert (found(project, "wombat"), found(project, "numbat")) == ([], [("zoo.py", "numbat")])
    repo.git("checkout", "-f", "main")
    assert found(project, "numbat") == []
    (repo.root / "web/cart.js").unlink()
    assert found(project, "thumbnail") == []


def test_an_edit_that_keeps_size_and_time_is_seen(project, repo):
    file = repo.write("zoo.py", "def wombat():\n    pass\n")
    os.utime(file, (1e9, 1e9))
    assert found(project, "wombat")
    file.write_text("def numbat():\n    pass\n")
    os.utime(file, (1e9, 1e9))
    assert found(project, "numbat")


def test_only_changed_content_is_parsed(project, repo):
    assert [parsed(project), parsed(project)] == [5, 0]
    os.utime(repo.root / "shop/auth.py")
    assert parsed(project) == 0
    repo.write("shop/auth.py", "x = 1\n")
    assert parsed(project) == 1


def test_a_cache_restored_at_another_path_redoes_only_what_changed(project, repo, tmp_path):
    os.environ["LOCATOR_CACHE_DIR"] = str(tmp_path / "cache")
    repo.git("remote", "add", "origin", "https://example.com/shop.git")
    assert parsed(Project(repo.root)) == 5
    clone = Project(shutil.copytree(repo.root, tmp_path / "clone", copy_function=shutil.copy))
    (clone.root / "shop/auth.py").write_text("x = 1\n")
    assert clone.code_changes().changed == ["shop/auth.py"]
    assert parsed(clone) == 1


def test_code_changes_creates_nothing(project):
    assert project.code_changes().missing
    assert not project.workspace.usual_cache_dir.exists()


SOURCE = "# Größe\n\ndef größe_berechnen(café):\n    return café"


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.encode("utf-16"),
        SOURCE.encode("utf-16-le"),
        SOURCE.encode("latin-1"),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        (SOURCE + "\n\n\ndef broken(:\n").encode(),
    ],
)
def test_files_as_people_save_them(repo, data):
    repo.write("maße.py", data)
    hit = Project(repo.root).locate("größe_berechnen").results[0]
    assert (hit.path, hit.symbol, hit.line, hit.end_line) == ("maße.py", "größe_berechnen", 3, 4)


def test_a_word_inside_a_chinese_comment_is_found(project, repo):
    repo.write("stock.py", "def reserve():\n    # 库存不足时自动重试请求\n    pass\n")
    assert found(project, "重试") == [("stock.py", "reserve")]


def test_odd_files_are_counted_with_a_reason_and_stop_nothing(project, repo, tmp_path):
    needs.linux("names that are not UTF-8")
    repo.write("image.py", b"\x89PNG\0\0\x01\x02" * 50)
    repo.write("bundle.js", "function backoff(){};" * 250_000)
    repo.write("small_bundle.js", "function backoff(){};" * 5000)
    repo.write("deep.js", "x = " + "[\n" * 5000 + "]\n" * 5000)
    repo.write("package-lock.json", "{}")
    repo.write(".claude/skills/why/SKILL.md", bundled.skills(["locator"])["why/SKILL.md"])
    repo.write(".claude/skills/deploy/SKILL.md", "Run the deployment.\n")
    repo.write(os.fsdecode(b"caf\xe9.py"), "x = 1\n")
    repo.write("notes.xyzzy", "plain words about a capybara\n")
    (tmp_path / "outside.py").write_text("def wombat(): pass\n")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    assert skipped(project) == {
        "image.py": "binary",
        "bundle.js": "over code.max_file_bytes (2,000,000)",
        "small_bundle.js": "minified",
        "package-lock.json": "lock file",
        ".claude/skills/why/SKILL.md": "installed by locator",
        "caf\\xe9.py": "name is not UTF-8",
        "link.py": "symbolic link",
    }
    assert project.status()["code"].text_extensions == {".xyzzy": 1}
    assert found(project, "backoff_delay")[0] == ("shop/client.py", "backoff_delay")
    assert (found(project, "wombat"), found(project, "capybara")) == ([], [("notes.xyzzy", "")])
    assert parsed(project) == 0


def test_a_tracked_folder_that_became_a_link_is_not_followed(project, repo, tmp_path):
    (repo.root / "web").rename(tmp_path / "outside")
    needs.link(repo.root / "web", tmp_path / "outside")
    assert found(project, "thumbnail") == []


@pytest.mark.slow
def test_a_file_that_stalls_its_grammar_is_skipped(project, repo, monkeypatch):
    parsed(project)
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 2)
    repo.write("a_stall.py", "/*\n" * 40_000)
    repo.write("zoo.py", "def wombat():\n    pass\n")
    assert found(project, "wombat") == [("zoo.py", "wombat")]
    assert skipped(project) == {"a_stall.py": pool.PARSER_FAILED}


def test_a_missing_grammar_is_named_and_its_files_are_parsed_once_it_is_back(project, cli, tmp_path):
    broken = tmp_path / "broken" / "tree_sitter_language_pack"
    broken.mkdir(parents=True)
    (broken / "__init__.py").write_text("raise ImportError('the pack is damaged')")
    env = {"PYTHONPATH": str(broken.parent)}
    assert (
        "the pack is damaged"
        in cli.json("index", "--no-vectors", env=env)["code"]["grammar_problems"]["python"]
    )
    assert "force-reinstall" in cli("doctor", code=1, env=env).stdout
    assert found(project, "backoff_delay")[0] == ("shop/client.py", "backoff_delay")


@pytest.mark.parametrize("with_git", [True, False])
def test_ignore_rules(tmp_path, with_git):
    repo = Repo.create(tmp_path / "tree")
    if not with_git:
        remove_tree(repo.root / ".git")
    for path in ("a.py", "build/b.py", "src/c.py", "src/gen.py", "gen.py", "src/d.snap", "src/keep.snap"):
        repo.write(path, "x = 1\n")
    repo.write(".gitignore", "build/\n")
    repo.write("src/.gitignore", "/gen.py\n")
    repo.write(".locatorignore", "*.snap\r\n!keep.snap\r\n".encode("utf-16"))
    project = Project(repo.root)
    assert [p for p in project.files() if "ignore" not in p] == [
        "a.py",
        "gen.py",
        "src/c.py",
        "src/keep.snap",
    ]
    assert Project(repo.root / "src").root == repo.root
    assert parsed(project) == 0


def test_denied_files_are_never_read_and_secrets_elsewhere_are_masked(project, repo):
    token = "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"
    for path in (".env.local", "secrets/db.py", "deploy/id_rsa", "certs/site.PEM", ".aws/credentials"):
        repo.write(path, "wombat = 1\n")
    repo.write("settings.py", f'def github():\n    return "{token}"\n')
    assert found(project, "wombat") == []
    assert "[REDACTED]" in project.locate("github").results[0].snippet
    assert token[4:].lower().encode() not in cache_bytes(project).lower()
    with pytest.raises(LocatorError, match="deny list"):
        project.read_file(".env.local")


def test_a_file_that_becomes_denied_leaves_the_disk(project, repo):
    repo.write("payroll/rates.py", "def wombat():\n    pass\n")
    assert found(project, "wombat")
    repo.write(".locator.toml", '[privacy]\ndeny = ["payroll/"]\n')
    assert found(project, "wombat") == []
    assert b"wombat" not in cache_bytes(project)


@pytest.mark.parametrize("pattern", ["payroll/[a", "payroll\\rates", "./payroll", "!.env", "trailing\\"])
def test_an_invalid_deny_pattern_stops_the_run(project, repo, cli, pattern):
    repo.write(".locator.toml", f"[privacy]\ndeny = ['{pattern}']\n")
    run = cli("locate", "backoff", code=2)
    assert "privacy.deny" in run.stderr and run.stdout == ""


def test_an_invalid_ignore_pattern_stops_the_run(project, repo, cli):
    repo.write(".locatorignore", "payroll/[a\n")
    assert ".locatorignore" in cli("locate", "backoff", code=2).stderr


def test_a_worktree_inside_the_repository_is_searched_apart(project, repo):
    parsed(project)
    repo.git("worktree", "add", "trees/topic")
    linked = Project(repo.root / "trees/topic")
    (linked.root / "zoo.py").write_text("def wombat():\n    pass\n")
    assert parsed(linked) == 1
    assert [hit for hit in found(project, "cartTotal") if hit[1] == "cartTotal"] == [
        ("web/cart.js", "cartTotal")
    ]
    assert (found(project, "wombat"), found(linked, "wombat")) == ([], [("zoo.py", "wombat")])


def test_our_own_folders_inside_the_project_are_not_indexed(project, repo):
    os.environ |= {"LOCATOR_DATA_DIR": str(repo.root / "data"), "LOCATOR_CACHE_DIR": str(repo.root / "cache")}
    project = Project(repo.root)
    assert [parsed(project), parsed(project)] == [5, 0]
    assert project.files() == sorted(FILES) and skipped(project) == {}
    assert repo.git("status", "--porcelain") == ""


def test_newer_index_formats_of_git(project, repo):
    repo.git("update-index", "--index-version", "4")
    repo.git("update-index", "--skip-worktree", "web/cart.js")
    assert found(project, "thumbnail") == [("web/cart.js", "resizeThumbnail")]


@pytest.mark.parametrize("damage", ["garbage", "cut", "pages", "table", "version"])
def test_a_damaged_index_repairs_itself(project, damage):
    expected = found(project, "retry backoff")
    file = index_file(project)
    data = file.read_bytes()
    if damage in ("table", "version"):
        with sqlite3.connect(file) as db:
            db.execute("DROP TABLE chunks" if damage == "table" else "PRAGMA user_version = 7")
        db.close()
    else:
        file.write_bytes(
            {"garbage": b"junk" * 999, "cut": data[:9000], "pages": data[:8192].ljust(len(data), b"\xff")}[
                damage
            ]
        )
    assert found(project, "retry backoff") == expected


def test_a_killed_run_is_finished_by_the_next_query(project, repo):
    for n in range(30):
        repo.write(f"part_{n}.py", f"def wombat_{n}():\n    pass\n")
    script = """import os, locator, locator.code.indexing.writer as writer
writer._FILES_A_COMMIT = 10
locator.Project().index(progress=lambda stage, done, total: done == 25 and os.kill(os.getpid(), 9))"""
    assert subprocess.run([sys.executable, "-c", script], cwd=repo.root).returncode == KILLED
    assert parsed(project) == 15
    assert len(project.locate("wombat", k=50).results) == 30


def test_processes_that_index_at_once_store_each_chunk_once(project, cli):
    with ThreadPoolExecutor(4) as threads:
        reports = list(threads.map(lambda _: cli.json("index", "--no-vectors")["code"], range(4)))
    assert sum(report["parsed"] for report in reports) == 5
    assert {report["chunks"] for report in reports} == {
        project.index(vectors=False, rebuild=True)["code"].chunks
    }


def test_a_running_process_follows_a_rebuild_and_a_removal(project, cli):
    expected = found(project, "retry backoff")
    project_id = project.workspace.project_id
    for flags in (["--rebuild", "--no-vectors"], ["--remove"]):
        cli("index", *flags)
        assert found(project, "retry backoff") == expected
    assert Project(project.root).workspace.project_id == project_id


def test_the_watcher_spares_scans_and_misses_no_edit(project, repo, monkeypatch):
    monkeypatch.setattr(watch, "MIN_FILES", 1)
    monkeypatch.setattr(watch, "_PATIENCE_SECONDS", 30)
    for path in FILES:
        os.utime(repo.root / path, (1e9, 1e9))
    with project.watching():
        for _ in range(3):
            found(project, "wombat")
        assert project._services.code.index.watcher.scan() is project._services.code.index.watcher.scan()
        for n in range(5):
            os.utime(repo.write(f"new{n}/zoo.py", f"def wombat{n}():\n    pass\n"), (1e9, 1e9))
            assert found(project, f"wombat{n}")[0] == (f"new{n}/zoo.py", f"wombat{n}")


@pytest.mark.parametrize("writable_elsewhere", [True, False])
def test_a_read_only_checkout_still_answers(project, repo, tmp_path, with_mounts, writable_elsewhere):
    parsed(project)
    repo.write("zoo.py", "def wombat():\n    pass\n")
    folders = [repo.root] if writable_elsewhere else [tempfile.gettempdir(), "/var/tmp", "/usr/tmp"]
    frozen = "".join(
        f"mount --bind -o ro {folder} {folder} && " for folder in folders if os.path.isdir(folder)
    )
    command = ["unshare", "-rm", "sh", "-c", f"{frozen} cd {repo.root} && locator locate wombat --vimgrep"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.stdout.startswith("zoo.py:1:1:"), run.stderr
    assert project.code_changes().added == ["zoo.py"]


def test_the_home_folder_is_not_indexed_by_accident(home):
    assert "is not a project" in Cli(home)("locate", "anything", code=2).stderr


WORDS = st.sampled_from(["ledger", "total", "refund", "basket", "coupon"])
EDITS = st.tuples(
    st.sampled_from(["a.py", "b.py", "c/d.py"]), st.none() | st.lists(st.tuples(WORDS, WORDS), max_size=3)
)


@settings(max_examples=6, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(st.lists(EDITS, min_size=2, max_size=6))
def test_an_incremental_index_equals_a_fresh_one(tmp_path, edits):
    repo = Repo.create(Path(tempfile.mkdtemp(dir=tmp_path)) / "tree")
    project = Project(repo.root)
    for path, functions in edits:
        file = repo.write(
            path, "".join(f"def {name}():\n    return {value}\n" for name, value in functions or ())
        )
        if functions is None:
            file.unlink()
        project.files()

    def answers():
        return [
            project.locate(query, explain=True).results
            for query in ("ledger total", "refund", "coupon basket")
        ]

    incremental = answers()
    project.remove_index()
    assert answers() == incremental


def test_removing_the_index_leaves_the_lock_that_a_writer_holds(project):
    project.index(vectors=False)
    lock = project._services.code.index._database().file.with_suffix(".lock")
    with locked(lock):
        project.remove_index()
        assert not list(lock.parent.glob("*.sqlite"))
        with locked(lock, wait=False) as second_holder:
            assert not second_holder
