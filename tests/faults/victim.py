"""Runs a job in a child process that is killed at a chosen step, so that no kill is wasted on start-up.

A step is an SQL statement, a change to a file, or a write to LanceDB. Children are forked from one
interpreter, which has imported what is slow, but not LanceDB: that is unsafe to fork.
"""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
_FILE_EVENTS = ("os.rename", "os.remove", "os.truncate", "shutil.rmtree")
_WRITE = re.compile(
    r"(?:-- )?(COMMIT|VACUUM|(?:INSERT|REPLACE|UPDATE|DELETE|CREATE|DROP|ALTER)\b[^(=]{0,30})"
)
_VARYING = re.compile(r"[0-9a-f]{8,}|\d+|(?<=tmp)\w+")


@contextmanager
def victims():
    """Yields `run(job, machine, step=None, delay=0)`, where `step` is a label and its occurrence, from 1.

    It returns the child's `code` and, if that lived to tell, its `steps` and the `refusal` that it raised.
    """
    command = [sys.executable, "-m", "tests.faults.victim"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=CHECKOUT, **pipes) as server:

        def run(job, machine, step=None, delay=0):
            order = [job, str(machine.repo.root), dict(os.environ) | machine.env, step, delay]
            print(json.dumps(order), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        yield run


def _watch(step):
    """Calls `step` with a label before each change to the disk."""
    from locator.search.table import VectorTable

    def connect(file, *args, real=sqlite3.connect, **options):
        db, name = real(file, *args, **options), os.path.basename(file)
        db.set_trace_callback(
            lambda sql: (write := _WRITE.match(sql.lstrip())) and step(f"{name} {write[1]}")
        )
        return db

    def audit(event, args):
        opens_to_write = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        if (opens_to_write or event in _FILE_EVENTS) and not isinstance(args[0], int):
            name = os.path.basename(os.fsdecode(args[0]))
            if ".pyc" not in name and name not in ("null", ".gitignore") and not name.endswith(".lock"):
                step(f"{event} {name}")

    def add(*args, real=VectorTable.add):
        step("LanceDB add")
        return real(*args)

    sqlite3.connect, VectorTable.add = connect, add
    sys.addaudithook(audit)


def _work(job, root, environment, fatal, delay):
    from locator.errors import LocatorError
    from tests.faults.scenarios import SCENARIOS

    os.environ.clear()
    os.environ.update(environment)
    steps = Counter()

    def step(label):
        steps[label := _VARYING.sub("#", label)] += 1
        if [label, steps[label]] == fatal:
            # With a delay, the kill lands inside the step or between two.
            kill = threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL])
            kill.start() if delay else kill.run()

    _watch(step)
    try:
        SCENARIOS[job].work(Path(root))
    except (LocatorError, OSError, sqlite3.Error) as error:  # Those that the command explains.
        return {"steps": steps, "refusal": str(error)}
    return {"steps": steps, "refusal": ""}


def _preload():
    import importlib
    import pkgutil

    for name in ("code", "sessions", "history", "memory", "share", "search", "privacy"):
        package = importlib.import_module(f"locator.{name}")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    for name in ("tests.faults.scenarios", "filelock", "git", "pyarrow.dataset", "lance_namespace"):
        if importlib.util.find_spec(name):
            importlib.import_module(name)
    assert "lancedb" not in sys.modules


def _serve():
    _preload()
    for line in sys.stdin:
        reader, writer = os.pipe()
        if not (child := os.fork()):
            try:
                os.dup2(2, 1)
                os.write(writer, json.dumps(_work(*json.loads(line))).encode())
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        os.close(writer)
        with open(reader) as told:
            outcome = json.loads(told.read() or "{}")
        print(json.dumps(outcome | {"code": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}), flush=True)


if __name__ == "__main__":
    _serve()
