import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from locator import Project
from locator.errors import LocatorError
from locator.sessions import queries
from locator.sessions.storing.denied import WITHHELD
from tests.support.repo import Repo
from tests.support.samples import FIXTURES, SAMPLES, install_sample
from tests.support.talk import Talk, files_holding


def stored(project, ask=queries.edits, *args, **options):
    project.update_sessions()
    with project._services.stores.records.reading() as db:
        return ask(db, *args, **options)


def commands(db):
    """Each shell command's output."""
    found = [block for turn in queries.turns_where(db, "1") for block in turn.blocks]
    outputs = {block.call_id: block.text for block in found if block.kind == "result"}
    return {block.text: outputs.get(block.call_id, "") for block in found if block.shell}


def blocks(project, talk):
    return [block for turn in project.session(talk.id).turns for block in turn.blocks]


@pytest.mark.parametrize("sample", SAMPLES)
def test_each_agents_sample_is_found_with_no_set_up(sample, home, repo):
    repo.commit("Start", {"client.py": "pass\n"})
    install_sample(sample, home, repo.root)
    project = Project(repo.root)
    hits = project.recall("why did we choose jitter", kinds=["turn"]).results
    assert any("every checkout worker would retry" in hit.text for hit in hits)
    assert {hit.agent for hit in hits} == {sample.partition("-")[0]}
    assert any("random.uniform" in edit.new_text for edit in stored(project, queries.edits, "client.py"))
    assert any(
        "git commit" in run and "] Retry fetch" in output for run, output in stored(project, commands).items()
    )
    assert project.update_sessions().new_turns == 0


def test_only_what_is_new_is_read_and_a_late_result_settles_its_edit(repo):
    project, talk = Project(repo.root), Talk(repo.root).user("Rename it.")
    talk.call("Edit", file_path=f"{repo.root}/a.py", old_string="x", new_string="y")
    assert len(stored(project)) == 1
    talk.result("String not found", ok=False).edit("a.py", "z", "y")
    assert [edit.old_text for edit in stored(project)] == ["z"]
    assert project.update_sessions().sessions_read == 0
    assert project.import_sessions(talk.file).new_turns == 0
    assert project.session(talk.id).total == 5


def test_a_conversation_outlives_its_transcript_and_a_rebuild(home, repo):
    project, talk = Project(repo.root), Talk(repo.root).user("Use a token bucket for throttling.")
    project.update_sessions()
    shutil.rmtree(home / ".claude")
    project.index(vectors=False, rebuild=True)
    assert Project(repo.root).recall("token bucket").results[0].session == talk.id


def test_subfolders_and_removed_worktrees_belong_but_other_projects_do_not(repo, tmp_path):
    repo.commit("Start", {"src/a.py": "x\n"})
    project = Project(repo.root)
    repo.git("worktree", "add", "-q", tmp_path / "side")
    project.update_sessions()
    ours = [
        Talk(repo.root / "src", "sub").edit("a.py", "x", "1"),
        Talk(tmp_path / "side", "side").edit("src/a.py", "x", "2"),
        Talk(repo.root / ".claude/worktrees/gone", "gone").edit("src/new.py", "", "3"),
    ]
    repo.git("worktree", "remove", tmp_path / "side")
    Talk(f"{repo.root}-old", "lookalike").user("Not ours.")
    Talk(Repo.create(repo.root / "vendor").root, "nested").user("Not ours.")
    assert {session.id for session in project.sessions().sessions} == {talk.id for talk in ours}
    assert {(e.new_text, e.path) for e in stored(project)} == {
        ("1", "src/a.py"),
        ("2", "src/a.py"),
        ("3", "src/new.py"),
    }


def test_a_worktree_that_appears_later_brings_its_sessions(repo):
    repo.commit("Start")
    project, talk = Project(repo.root), Talk(f"{repo.root}-side").user("Hello there.")
    assert project.sessions().total == 0
    repo.git("worktree", "add", "-q", talk.cwd)
    assert project.sessions().total == 1


@pytest.mark.parametrize(
    ("cwd", "path"),
    [
        ("/Users/ann/code/other-name", "/Users/ann/code/other-name/src/a.py"),
        ("/Users/ann/code/other-name/src", "/Users/ann/code/other-name/src/a.py"),
        ("/Users/ann/shop", "/Users/ann/shop/.worktrees/fix/src/a.py"),
        ("C:\\Users\\ann\\shop", "C:\\Users\\ann\\shop\\src\\a.py"),
    ],
)
def test_an_import_works_out_the_recorded_root(cwd, path, repo, tmp_path):
    repo.commit("Start", {"src/a.py": "x\n"})
    talk = Talk(cwd, folder=tmp_path / "logs").edit(path, "x", "y").edit("/etc/hosts", "a", "b")
    project = Project(repo.root)
    project.import_sessions(talk.file.parent)
    assert [edit.path for edit in stored(project)] == ["src/a.py", "/etc/hosts"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_resumed_session_shares_no_turn_with_its_parent(order, repo, tmp_path):
    parent = Talk(repo.root, folder=tmp_path / "logs").user("Shard the ledger by tenant.").agent("Done.")
    child = parent.resumed("child").user("Now add metrics.")
    project = Project(repo.root)
    for talk in [parent, child][::order]:
        project.import_sessions(talk.file)
    assert [hit.session for hit in project.recall("shard ledger").results] == [parent.id]
    assert {s.id: s.turns for s in project.sessions().sessions} == {parent.id: 2, child.id: 1}


def test_secrets_private_spans_and_denied_files_reach_no_file(repo):
    key, commit = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8", "3f786850e387550fdab836ed7e6dc881de23001b"
    talk = Talk(repo.root).user(f"Use {key} for {commit}. <private>quokka</private>")
    talk.run("psql postgres://app:wombat77x@db/shop", f"token {key}")
    talk.call("Read", file_path=f"{repo.root}/.env").result("A=quokka")
    talk.edit("config/prod.env", "quokka", "quokka2")
    for command in (
        "cat .env",
        "cd x && head -3 '../.env.local' | sort",
        "cat ~/.aws/credentials",
        "cat <.env",
    ):
        talk.run(command, "A=quokka")
    talk.run("cat > .env <<EOF\nA=quokka\nEOF").run("echo A=quokka >> .env")
    talk.run("grep -rn A= .", "./.env:1:A=quokka\n./app.py:3:A=visible")
    talk.run("git diff", "diff --git a/.env b/.env\n+A=quokka\ndiff --git a/b.py b/b.py\n+B=visible\n")
    talk.call("Grep", pattern="A", path=".env").result("A=quokka")
    talk.call("Bash", command="cat .env")
    project = Project(repo.root)
    project.update_sessions()
    talk.result("A=quokka").run('git commit -m "Ignore .env"', "[main abc1234] Ignore .env\n 1 file changed")
    talk.run("grep -rn process.env src", "src/a.js:1:C=visible")
    text = "\n".join(block.text for block in blocks(project, talk))
    assert all(
        kept in text for kept in (commit, WITHHELD, "A=visible", "B=visible", "C=visible", "1 file changed")
    )
    for secret in (key, "wombat77x", "quokka"):
        assert files_holding(secret, project.workspace.data_dir, project.workspace.cache_dir) == []


def test_our_own_answers_are_not_stored(repo):
    talk = Talk(repo.root).user("What did we decide? <locator-context>echidna</locator-context>")
    talk.call("mcp__plugin_locator_locator__recall", query="numbat").result("echidna")
    for command in (
        "locator recall numbat",
        "cd x && uv run locator -C .. why a.py:1",
        "/bin/locator get 1234",
    ):
        talk.run(command, "echidna")
    talk.run("ls locator", "visible.py")
    project = Project(repo.root)
    assert project.recall("numbat").results == []
    assert files_holding("echidna", project.workspace.data_dir) == []
    assert blocks(project, talk)[-1].text == "visible.py"


def test_long_output_is_clipped_but_commands_edits_and_commit_lines_are_whole(repo):
    noise, command = "checking a file\n" * 5_000, "git commit -m '" + "word " * 2_000 + "'"
    Talk(repo.root).run(command, f"{noise}[main 1a2b3c4] Fix\n{noise}").edit("a.py", noise, noise * 2)
    project = Project(repo.root)
    output, (edit,) = stored(project, commands)[command], stored(project)
    assert len(output) < 2_000
    assert "\n[main 1a2b3c4] Fix\n" in output
    assert (edit.old_text, edit.new_text) == (noise, noise * 2)


def test_bad_records_are_counted_and_odd_ones_are_stored(repo):
    talk = Talk(repo.root).user("half an emoji \ud83d, a \0 and then marmalade")
    with talk.file.open("a") as out:
        out.write("{broken\n")
    talk.user("from the far future", timestamp=1e300).edit("a\0b.py", "x", "y")
    project = Project(repo.root)
    assert project.update_sessions().skipped == {"broken record": 1}
    assert "marmalade" in project.recall("marmalade").results[0].text
    assert project.status()["sessions"].skipped == {"broken record": 1}
    assert project.session(talk.id).total == 4


@pytest.mark.slow
def test_import_names_what_it_cannot_read(cli, tmp_path):
    (tmp_path / "odd.jsonl").write_text('{"a": 1}\n')
    (tmp_path / "empty").mkdir()
    for _ in range(2):
        assert (
            "odd.jsonl was not understood" in cli("sessions", "import", tmp_path / "odd.jsonl", code=2).stderr
        )
        assert "3 sessions" in cli("sessions", "import", FIXTURES / "claude").stdout
    assert "holds no transcripts" in cli("sessions", "import", tmp_path / "empty", code=2).stderr
    assert "does not exist" in cli("sessions", "import", tmp_path / "gone", code=2).stderr


def test_settings_turn_discovery_off(repo, monkeypatch):
    project, talk = Project(repo.root), Talk(repo.root).user("Hello there.")
    monkeypatch.setenv("LOCATOR_SESSIONS_DISCOVER", "false")
    assert project.update_sessions(talk.file).sessions == 0
    monkeypatch.delenv("LOCATOR_SESSIONS_DISCOVER")
    monkeypatch.setenv("LOCATOR_SESSIONS_SKIP_AGENTS", "claude")
    assert project.update_sessions(talk.file).sessions == 0
    monkeypatch.setenv("LOCATOR_SESSIONS_SKIP_AGENTS", "codex")
    assert project.update_sessions().sessions == 1


def test_a_hint_is_read_only_if_it_is_this_projects(repo, tmp_path):
    ours = Talk(repo.root, folder=tmp_path / "logs").user("Ours.")
    other = Talk("/elsewhere", "other", folder=tmp_path / "logs").user("Theirs.")
    project = Project(repo.root)
    for hint in (ours.file, other.file, tmp_path / "gone", tmp_path):
        assert project.update_sessions(hint).sessions == 1


@pytest.mark.slow
def test_twenty_updates_at_once_store_each_session_once(repo):
    runs = []
    for number in range(20):
        Talk(repo.root, str(number)).user(f"Task {number}").agent("Done.")
        script = "import locator; print(locator.Project().update_sessions().new_turns)"
        runs.append(subprocess.Popen([sys.executable, "-c", script], cwd=repo.root, stdout=subprocess.PIPE))
    assert sum(int(run.communicate()[0]) for run in runs) == 40
    assert Project(repo.root).status()["sessions"].sessions == 20


def test_a_kill_in_the_middle_of_a_file_loses_and_repeats_nothing(repo):
    for name in "abc":
        Talk(repo.root, name).user(f"Task {name}").agent("Done.")
    script = """
import itertools, os, locator
from locator.sessions.storing import passages
calls, index = itertools.count(), passages.index_block
passages.index_block = lambda *args: os._exit(9) if next(calls) == 3 else index(*args)
locator.Project().update_sessions()"""
    assert subprocess.run([sys.executable, "-c", script], cwd=repo.root).returncode == 9
    report = Project(repo.root).update_sessions()
    assert (report.new_turns, report.turns) == (4, 6)


def test_a_read_only_store_answers_and_says_what_is_missing(repo):
    project, talk = Project(repo.root), Talk(repo.root).user("Use a token bucket.")
    project.update_sessions()
    trial = Path(project.workspace.data_dir, ".gitignore")
    trial.unlink()
    trial.mkdir()
    talk.agent("Done.")
    answer = Project(repo.root).recall("token bucket")
    assert len(answer.results) == 1
    assert "read-only" in answer.notes[0]
    with pytest.raises(LocatorError, match="MCP"):
        project.forget([talk.id])


def test_colour_codes_hide_no_word_secret_or_denied_file(repo):
    token = "ghp" + "_" + "aB3dE6gH9" * 4
    talk = Talk(repo.root).user(f"It printed \x1b[1;31mpelican\x1b[0m and \x1b[32m{token}\x1b[0m")
    talk.run("grep -r --color=always NAME .", "\x1b[35m\x1b[K./.env\x1b[m\x1b[K\x1b[36m:\x1b[mNAME=walrus")
    project = Project(repo.root)
    assert [hit.text for hit in project.recall("pelican").results] == ["It printed pelican and [REDACTED]"]
    assert files_holding("walrus", project.workspace.data_dir) == []


def test_a_generic_session_may_be_a_number_and_an_unread_time_is_told(cli, tmp_path):
    line = '{"agent": "mine", "session": 17, "role": "user", "time": "25/12/2026", "text": "Add retries."}'
    (tmp_path / "mine.jsonl").write_text(line)
    told = cli("sessions", "import", tmp_path / "mine.jsonl").stdout
    assert "skipped: time that is not ISO 8601 or a number 1" in told
    assert "Add retries." in cli("sessions", "show", "17").stdout
