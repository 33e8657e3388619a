"""Commits in `index`, `recall`, `get` and `locate`."""

import subprocess
import sys

from locator.search.words import query_terms
from tests.support import shop

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
POOL = "def open_pool():\n    return Pool(size=4, recycle_seconds=280)\n"
REASON = "the firewall cuts idle database connections"


def recalled(project, query, **filters):
    return [hit.id for hit in project.recall(query, kinds=["commit"], **filters).results]


def reasons(project, query):
    return project._services.locate.reasons(query_terms(query))


def test_recall_and_get(repo, commit, project):
    first = commit(f"Recycle early\n\nBecause {REASON}.", {"db/pool.py": POOL})
    repo.git("mv", "db/pool.py", "pool.py")
    second = commit("Move the pool")
    assert recalled(project, "firewall connections") == [first]
    assert recalled(project, "firewall connections", file="db") == [first]
    assert recalled(project, "firewall connections", file="pool.py") == []
    assert recalled(project, "firewall connections", since="2025-06-01") == []
    assert "R db/pool.py -> pool.py" in project.get(second[:8]).text


def test_recall_by_meaning(with_model, commit, project):
    sha = commit("Retry when the server is overloaded")
    commit("Correct a spelling mistake in the manual")
    assert project.index()["vectors"].coverage["commits"].embedded == 2
    assert recalled(project, "try again if a busy backend fails") == [sha]


def test_follows_rewritten_history(repo, commit, project):
    commit("Start")
    commit("Adopt the walrus operator")
    assert project.index(vectors=False)["history"].added == 2
    assert project.index(vectors=False)["history"].added == 0
    for prune, animal in ((False, "penguin"), (True, "heron")):
        repo.git("commit", "-q", "--amend", "--allow-empty", "-m", f"Adopt the {animal} operator")
        if prune:
            repo.git("reflog", "expire", "--expire=now", "--all")
            repo.git("gc", "-q", "--prune=now")
        assert recalled(project, "adopt operator") == [repo.git("rev-parse", "HEAD")]
    assert project.status()["history"].commits == 2


def test_the_cache_holds_nothing_private(repo, agent, commit, project):
    commit("Start")
    one = agent().asked("Recycle early, says the zebrafinch team").writes("pool.py", POOL)
    repo.write("secrets/walrus.txt", "hidden\n")
    repo.write("internal/heron.txt", "hidden\n")
    one.commits(f"Recycle early with token {KEY}")
    project.index(vectors=False)
    repo.write(".locator.toml", '[privacy]\ndeny = ["internal/"]\n')
    project.index(vectors=False)
    stored = b"".join(file.read_bytes() for file in project.workspace.cache_dir.glob("commits.sqlite*"))
    shown = repr(project.why("HEAD"))
    assert b"Recycle early" in stored
    for private in (KEY, "walrus", "heron"):
        assert private.encode() not in stored
        assert private not in shown
    assert b"zebrafinch" not in stored


def test_a_long_history_does_not_hold_up_a_query(repo, project, monkeypatch):
    stream = "".join(
        f"commit refs/heads/main\ncommitter Dev <d@e.f> {1_700_000_000 + n} +0000\n"
        f"data <<E\nRaise limit to n{n}\nE\n"
        f"M 644 inline a.py\ndata <<E\nLIMIT_OF_ITEMS = {n}\nE\n\n"
        for n in range(300)
    )
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, text=True, cwd=repo.root, check=True)
    repo.git("reset", "-q", "--hard")
    assert project.why("a.py:1").commits[0].subject == "Raise limit to n299"
    assert reasons(project, "raise limit n299") == []
    assert (project.status()["history"].commits, project.status()["history"].complete) == (0, False)
    monkeypatch.setenv("GIT_DIR", "/nowhere")  # As in a git hook.
    project._services.maintenance.catch_up()
    assert (project.status()["history"].commits, project.status()["history"].complete) == (300, True)
    assert "M a.py" in project.get(recalled(project, "n7")[0]).text


def test_a_damaged_cache_is_rebuilt(repo, home, project):
    built = shop.build_shop(repo, home)
    project.index(vectors=False)
    for file in (project.workspace.cache_dir / "commits.sqlite", project.workspace.data_dir / "links.sqlite"):
        file.write_bytes(b"damaged" * 1000)
    assert recalled(project, "jittered backoff") == [built.sha]
    assert reasons(project, shop.REQUEST)


def test_locate_finds_code_by_the_request_behind_it(repo, home, cli):
    shop.build_shop(repo, home)
    best = cli.json("locate", "inventory API drops requests under load", "--mode", "keyword", "--explain")[
        "results"
    ][0]
    assert best["path"] == "client.py"
    assert best["signals"]["history"] > 0


def test_reasons_give_present_lines(repo, commit, project):
    commit("Start", {"pool.py": "import db\n"})
    commit(f"Recycle early\n\nBecause {REASON}.", {"pool.py": "import db\n" + POOL})
    repo.git("mv", "pool.py", "storage.py")
    commit("Rename")
    repo.write("storage.py", "import db\n" + "\n" * 10 + POOL)
    (reason,) = reasons(project, REASON)
    assert (reason.path, reason.start_line, reason.end_line) == ("storage.py", 12, 13)
    assert reason.strength > 0.9
    assert reasons(project, "database schema migration order") == []
    assert reasons(project, "database") == []
    repo.write("storage.py", "import db\n")
    assert reasons(project, REASON) == []


def test_words_that_every_commit_has_explain_nothing(commit, project):
    for number in range(15):
        commit(f"Update the pool settings file, part {number}", {"pool.py": f"POOL_SIZE_LIMIT = {number}\n"})
    assert reasons(project, "update pool settings") == []


def test_first_and_sweeping_commits_explain_nothing(commit, project):
    commit(REASON, {"pool.py": POOL})
    commit(REASON, {f"pool{n}.py": POOL for n in range(20)})
    assert reasons(project, REASON) == []


def test_an_older_commit_is_marked_when_first_asked_for(commit, project, monkeypatch):
    monkeypatch.setattr("locator.history.commits.ingest._MARKED_AHEAD", 0)
    commit("Start")
    commit(REASON, {"pool.py": POOL})
    assert [reason.path for reason in reasons(project, REASON)] == ["pool.py"]


def test_a_session_that_goes_on_gains_commits(agent, commit, clock, project):
    commit("Start")
    one = agent().asked("Open a pool").writes("pool.py", POOL)
    first = one.commits("Open a pool")
    assert [c.sha for c in project.session(one.id).commits] == [first]
    one.asked("Recycle sooner").edits("pool.py", "280", "120")
    clock.tick(5 * 86_400)
    second = commit("Recycle sooner")
    assert [(c.sha, c.evidence) for c in project.session(one.id).commits] == [
        (first, "made this commit and wrote all 2 lines added"),
        (second, "wrote the line added"),
    ]


def test_warm_queries_stay_light(repo, home, project):
    shop.build_shop(repo, home)
    project.index(vectors=False)
    script = """
import sys
from locator import Project
assert Project()._services.locate.reasons(["inventori", "api", "drop", "request", "load"])
assert "locator.history.commits.repository" not in sys.modules
assert Project().why("client.py:7").commits[0].sessions
assert not {"git", "numpy", "tree_sitter", "filelock"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=repo.root, check=True)
