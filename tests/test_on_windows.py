"""What only Windows, or Wine, can show."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys

import pytest

from locator import Project
from locator.agents.catalog import AGENTS
from locator.agents.installer import install
from locator.agents.layouts import layout_of
from tests.support.cli import LOCATOR

pytestmark = pytest.mark.skipif(os.name != "nt", reason="Windows")

# It waits to be put in the job.
STARTER = "import sys, locator.detach as d; input(); d.detach('timeit', '-n1', '-r1', sys.argv[1]); input()"
ECHO = "import socket; peer = socket.create_connection(('127.0.0.1', {})); peer.send(peer.recv(1))"


@pytest.mark.parametrize("may_leave", [True, False])
def test_the_worker_outlives_its_starters_job_or_at_least_starts(may_leave):
    import win32job

    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK * may_leave
    win32job.SetInformationJobObject(job, kind, limits)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        command = [sys.executable, "-c", STARTER, ECHO.format(server.getsockname()[1])]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as starter:
            win32job.AssignProcessToJobObject(job, int(starter._handle))
            starter.stdin.write(b"\n")
            with server.accept()[0] as worker:
                win32job.TerminateJobObject(job, 1)
                starter.wait()
                if may_leave:
                    worker.send(b"!")
                    assert worker.recv(1) == b"!"


@pytest.mark.parametrize("folder", ["plain", "Ann Lee", "Zoë O'Brien", "R&D (x86)"])
def test_an_installed_hook_runs_in_cmd(folder, repo, home, tmp_path):
    (tmp_path / folder).mkdir()
    program = shutil.copy(LOCATOR, tmp_path / folder)
    install(layout_of(AGENTS["codex"], None, [program]))
    hooks = json.loads((home / ".codex/hooks.json").read_bytes())["hooks"]
    line = hooks["SessionStart"][0]["hooks"][0]["command"]
    assert os.path.samefile(shlex.split(line)[0], program)
    os.environ["LOCATOR_AGENTS_HOOK_TIMEOUT"] = "60"
    Project(repo.root).remember("goal", "Keep the checkout alive.")
    event = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(repo.root)}
    run = subprocess.run(line, shell=True, input=json.dumps(event).encode(), capture_output=True)
    assert b"Keep the checkout alive." in run.stdout, run


def test_nul_is_no_terminal(repo):
    memory = Project(repo.root).remember("goal", "Keep the checkout alive.").memory
    command = [LOCATOR, "forget", memory.id]
    run = subprocess.run(command, cwd=repo.root, stdin=subprocess.DEVNULL, capture_output=True)
    assert b"add --yes" in run.stderr


def test_a_pipe_gets_plain_line_ends_and_its_reader_may_leave(repo):
    repo.commit("Start", {"a.py": "x = 1\n"})
    command = [LOCATOR, "get", "a.py"]
    assert subprocess.check_output(command, cwd=repo.root).endswith(b"x = 1\n")
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
