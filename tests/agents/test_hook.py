import json
import os
import sqlite3
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from locator import Project
from locator.agents import worker
from locator.agents.worker import failure_file
from locator.workspace import Workspace
from tests.support.agents import eventually, stored_agents
from tests.support.cli import LOCATOR
from tests.support.samples import install_sample, sample_text


def payload(event, folder, **more):
    return json.dumps({"hook_event_name": event, "session_id": "s1", "cwd": str(folder), **more})


@pytest.mark.parametrize(
    ("agent", "event"), [("claude", "Stop"), ("codex", "PreCompact"), ("gemini", "AfterAgent")]
)
def test_a_recorded_event_stores_the_conversation(cli, repo, home, agent, event):
    install_sample(agent, home, repo.root)
    lines = sample_text(agent, "hooks.jsonl", repo.root).splitlines()
    recorded = next(line for line in lines if json.loads(line)["hook_event_name"] == event)
    assert cli("hook", agent, input=recorded).stdout == ""
    eventually(lambda: agent in stored_agents(repo.root))


def test_cline_gets_its_start_and_its_anchors_with_its_first_tool_call(cli, repo):
    repo.commit("Add a client", {"client.py": "def fetch():\n    pass\n"})
    Project(repo.root).remember("goal", "Keep the checkout alive.")
    Project(repo.root).remember("note", "The gateway allows ten seconds.", at=["client.py:1-2"])
    read = sample_text("cline", "hooks.jsonl", repo.root).splitlines()[1]
    context = json.loads(cli("hook", "cline", input=read).stdout)["contextModification"]
    assert "Keep the checkout alive." in context and "recorded about this code" in context
    assert cli("hook", "cline", input=read).stdout == ""


def test_cursor_names_the_project_in_its_own_way(cli, repo, home):
    install_sample("pi", home, repo.root)
    event = {"hook_event_name": "stop", "conversation_id": "c1", "workspace_roots": [str(repo.root)]}
    cli("hook", "cursor", input=json.dumps(event))
    eventually(lambda: stored_agents(repo.root))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "garbage\0",
        "[]",
        '{"hook_event_name": 3, "cwd": []}',
        "[" * 100_000,
        payload("Stop", "/no/such/\0"),
    ],
    ids=["empty", "garbage", "list", "types", "deep", "folder"],
)
def test_bad_input_is_passed_over_in_silence(cli, text):
    run = cli("hook", "nobody", "--unknown", input=text)
    assert (run.stdout, run.stderr) == ("", "")


def test_input_that_never_ends_does_not_hold_the_hook():
    with subprocess.Popen([LOCATOR, "hook", "claude"], stdin=subprocess.PIPE) as hook:
        assert hook.wait(timeout=30) == 0


SPY = """
import os, sys
from locator.agents import hook
hook.hand_off = lambda folder, job: print(job, file=sys.stderr)
leave = os._exit
os._exit = lambda code: (print(*sys.modules, file=sys.stderr, flush=True), leave(code))
hook.main(["claude"])
"""


def spied(text):
    """The jobs that a hook hands off, and the modules that it loads."""
    run = subprocess.run([sys.executable, "-c", SPY], input=text, capture_output=True, text=True, check=True)
    *jobs, modules = run.stderr.splitlines()
    return jobs, set(modules.split())


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"])
def test_outside_a_project_a_hook_does_nothing(event, tmp_path, home):
    subprocess.run(["git", "init", "-q", home], check=True)
    (home / "Downloads").mkdir()
    for folder in (tmp_path, home / "Downloads"):
        jobs, modules = spied(payload(event, folder))
        assert jobs == [] and "locator.workspace" not in modules
    assert os.listdir(tmp_path) == [] and sorted(os.listdir(home)) == [".git", "Downloads"]


def test_handing_off_loads_nothing_slow(repo):
    jobs, modules = spied(payload("Stop", repo.root))
    assert jobs == ["turn"]
    assert not modules & {"click", "dataclasses", "sqlite3", "locator.project", "locator.workspace"}


def test_once_a_session_has_started_a_prompt_or_a_read_with_nothing_to_tell_loads_nothing_slow(repo):
    repo.commit("Add", {"plain.py": "x = 1\n", "anchored.py": "def keep(it):\n    return it\n"})
    Project(repo.root).remember("decision", "Keep it.", at=["keep"])
    spied(payload("SessionStart", repo.root))
    read = payload("PostToolUse", repo.root, tool_name="Read", tool_input={"file_path": "plain.py"})
    for text in (payload("UserPromptSubmit", repo.root, prompt="Go on"), read):
        assert not spied(text)[1] & {"dataclasses", "subprocess", "locator.settings"}
    assert "locator.project" in spied(read.replace("plain", "anchored"))[1]


@pytest.mark.slow
def test_a_locked_or_corrupt_store_does_not_fail_a_hook_and_doctor_tells_of_it(cli, repo, home):
    install_sample("claude", home, repo.root)
    project = Project(repo.root)
    project.update_sessions()
    store = project.workspace.data_dir / "memory.sqlite"
    with closing(sqlite3.connect(store, isolation_level=None)) as database:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
        hurried = {"LOCATOR_AGENTS_HOOK_TIMEOUT": "1"}
        assert cli("hook", "claude", input=payload("SessionStart", repo.root), env=hurried).stdout == ""
    store.write_bytes(b"not a database" * 1000)
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        run = cli("hook", "claude", input=payload(event, repo.root))
        assert (run.stdout, run.stderr) == ("", "")
    eventually(failure_file(project.workspace).exists)
    assert "FAIL  hooks: the last run failed" in cli("doctor", code=1).stdout


def test_twenty_hooks_at_once_miss_no_session(cli, repo, home):
    folder = install_sample("claude", home, repo.root)[0].parent
    before = Project(repo.root).update_sessions().sessions

    def finish_a_turn(number):
        session = str(uuid.uuid4())
        line = {"type": "user", "uuid": session, "sessionId": session, "cwd": str(repo.root)}
        line |= {
            "timestamp": "2026-01-01T00:00:00Z",
            "message": {"role": "user", "content": f"Task {number}"},
        }
        (folder / f"{session}.jsonl").write_text(json.dumps(line) + "\n")
        cli("hook", "claude", input=payload("Stop", repo.root))

    with ThreadPoolExecutor(20) as threads:
        list(threads.map(finish_a_turn, range(20)))
    eventually(lambda: stored_agents(repo.root) == {"claude": before + 20})


def test_one_worker_runs_while_one_waits_and_takes_over_the_jobs_of_the_rest(repo, monkeypatch):
    workspace, runs = Workspace.find(repo.root), []

    def run(root, jobs):
        runs.append(jobs)
        if len(runs) == 1:
            others = [threads.submit(worker.work, workspace, job) for job in ["turn"] * 9 + ["end"]]
            eventually(lambda: sum(other.done() for other in others) == 9)
            assert len(runs) == 1

    monkeypatch.setattr(worker, "_run", run)
    with ThreadPoolExecutor(10) as threads:
        worker.work(workspace, "index")
    assert runs == [{"index"}, {"turn", "end"}]
    assert not failure_file(workspace).exists()


def test_a_finished_turn_syncs_only_where_the_user_has_allowed_it(repo, tmp_path):
    project = Project(repo.root)
    for name, background in (("allowed", True), ("by-hand", False)):
        project.sync(tmp_path / name, background=background, approve=lambda outgoing: True)
    project.remember("fact", "The gateway allows ten seconds.")
    worker.work(project.workspace, "turn")
    assert project.remote("allowed").recall("gateway seconds").results
    assert not project.remote("by-hand").recall("gateway seconds").results
