import os
import socket
import subprocess
import sys

import pytest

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
