"""Sessions that began in a parent or sibling folder."""

import json
import sqlite3
from contextlib import closing

import pytest

from locator import Project
from locator.sessions import readers
from tests.support.repo import Repo
from tests.support.samples import FIXTURES, RECORDED_ROOT
from tests.support.talk import Talk, files_holding


@pytest.fixture
def blog(repo):
    other = Repo.create(repo.root.parent / "blog")
    other.write("post.md", "Hello\n")
    return other.root


def texts(project, session):
    return [block.text for turn in project.session(session).turns for block in turn.blocks]


@pytest.mark.parametrize("start", ["..", "../blog", "../.."])
def test_only_exchanges_that_edited_the_project_are_kept_less_their_other_calls(repo, blog, start):
    talk = (
        Talk((repo.root / start).resolve()).user("Draft the zebra post").edit(f"{blog}/post.md", "a", "zebra")
    )
    talk.user("What does the zebra shop sell?").call("Read", file_path=f"{repo.root}/a.py").result("x")
    talk.user("Try the zebra rename").edit(f"{repo.root}/a.py", "q", "r", ok=False)
    talk.user("Add retries").agent("With jitter.")
    talk.call("Read", file_path=f"{blog}/post.md").result("zebra").edit(f"{blog}/post.md", "b", "zebra")
    talk.call("Grep", pattern="zebra").result("zebra").run("git log", "zebra")
    talk.run(f"cd {repo.root} && diff a.py ../blog/post.md", "zebra").run(f"ls; cd {repo.root}", "zebra")
    talk.edit(f"{repo.root}/a.py", "x", "retry()").run(f"cd {repo.root} && pytest -q", "1 passed")
    talk.user("Now commit").run(
        f"git -C {repo.root} commit -m 'As in the blog'", "[main a066885] As in the blog"
    )
    talk.user("Back to the zebra post").agent("zebra")
    Talk(blog, "never here").user("A zebra for the shop").edit("post.md", "c", "zebra")

    project = Project(repo.root)
    (session,) = project.sessions().sessions
    assert texts(project, session.id) == [
        *("Add retries", "With jitter.", "retry()", "Done.", f"cd {repo.root} && pytest -q", "1 passed"),
        *("Now commit", f"git -C {repo.root} commit -m 'As in the blog'", "[main a066885] As in the blog"),
    ]
    assert [block.path for turn in project.session(talk.id).turns for block in turn.blocks if block.path] == [
        "a.py"
    ]
    assert files_holding("zebra", project.workspace.data_dir) == []


def test_an_exchange_is_kept_whole_however_it_is_read(repo):
    project, talk = Project(repo.root), Talk(repo.root.parent).user("Add retries").agent("With jitter.")
    assert not project.sessions().sessions
    talk.edit("shop/a.py", "x", "retry()")
    assert texts(project, talk.id) == ["Add retries", "With jitter.", "retry()", "Done."]
    talk.agent("All set.").user("Something else")
    assert texts(project, talk.id)[4:] == ["All set."]


@pytest.mark.parametrize("helper_starts", ["..", "."])
def test_the_request_that_a_subagent_carried_out(repo, helper_starts):
    talk = Talk(repo.root.parent).user("First the zebra").agent("Done.").user("Add retries").agent("Asking.")
    for name, path in (("ours", f"{repo.root}/a.py"), ("other", "/elsewhere/zebra.py")):
        folder = talk.file.with_suffix("") / "subagents"
        helper = Talk((repo.root / helper_starts).resolve(), name, folder=folder, start=talk.time)
        helper.user(f"Task {name}").edit(path, "x", "retry()")
        own = {"sessionId": talk.id, "isSidechain": True, "agentId": name}
        lines = helper.file.read_text().splitlines()
        helper.file.write_text("".join(json.dumps(json.loads(line) | own) + "\n" for line in lines))
    assert texts(Project(repo.root), talk.id) == ["Add retries", "Asking.", "Task ours", "retry()", "Done."]


def test_a_session_in_a_database_that_all_projects_share(repo, home):
    file = home / ".local/share/opencode/opencode.db"
    file.parent.mkdir(parents=True)
    script = (FIXTURES / "opencode-2/opencode.sql").read_text().replace(RECORDED_ROOT, str(repo.root.parent))
    project = Project(repo.root)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.executescript(script)
        assert not project.sessions().sessions
        database.execute(
            "UPDATE session_message SET data = replace(data, 'NOTES', 'shop/NOTES'),"
            " time_updated = 2000000000000 WHERE data LIKE '%NOTES%' OR seq = 50"
        )
    (session,) = project.sessions().sessions
    assert texts(project, session.id)[0] == "Now ask a helper"
    assert "Timeouts are jittered.\n" in texts(project, session.id)
    assert files_holding("spread the retries", project.workspace.data_dir) == []


def test_a_query_does_not_look_at_other_folders_until_something_changes(repo, blog, monkeypatch):
    project, searched, discover = Project(repo.root), [], readers.discover
    monkeypatch.setattr("locator.sessions.storing.neighbours._HOUR", 10**12)
    Talk(blog).user("Draft the post")
    project.update_sessions()
    monkeypatch.setattr(
        readers, "discover", lambda roots, agents: searched.append(roots) or discover(roots, agents)
    )
    project.sessions()
    assert searched == [[repo.root]]
    talk = Talk(blog, "new").user("Add retries").edit("../shop/a.py", "x", "y")
    assert [session.id for session in project.sessions().sessions] == [talk.id]


def test_a_command_that_leaves_the_project_again_is_not_kept(repo, blog):
    talk = Talk(repo.root.parent).user("Add retries").edit("shop/a.py", "x", "retry()")
    for command in (
        "(cd shop && git status); git -C blog log",
        "cd shop && ls && cd - && cat blog/post.md",
        "pushd shop; ls; popd; cat blog/post.md",
        'cd shop; cd "$BLOG"; git log',
        "cat shop/a.py */post.md",
    ):
        talk.run(command, "zebra")
    talk.run("(cd shop && echo $(date) && pytest)", "1 passed")
    kept = texts(Project(repo.root), talk.id)
    assert "1 passed" in kept and "zebra" not in kept


def test_forgetting_names_the_other_project_that_holds_the_session(repo, blog):
    talk = Talk(repo.root.parent).user("Rename zebracorn in both")
    talk.edit("shop/a.py", "x", "y").edit("blog/post.md", "x", "y")
    shop = Project(repo.root)
    prompt = Project(blog).session(talk.id).turns[0].id
    for asked, what in (
        ({"ids": [talk.id]}, talk.id),
        ({"ids": [prompt]}, prompt),
        ({"text": "zebracorn"}, "--text"),
    ):
        (copy,) = shop.forget(**asked, dry_run=True).copies
        assert copy.command == f"locator -C {blog} forget {what}"
        assert not shop.confined().forget(**asked, dry_run=True).copies
