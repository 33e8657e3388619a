"""The installed command, as a child process."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.environment import SCRIPTS

LOCATOR = str(SCRIPTS / ("locator.exe" if os.name == "nt" else "locator"))
KILLED = 9 if os.name == "nt" else -9
"""The exit code after `os.kill(pid, 9)`."""


@dataclass
class Cli:
    cwd: Path

    def __call__(self, *args, code=0, input="", env=None):
        """Runs `locator ARGS`, checks its exit code (None: any) and returns the finished process."""
        run = subprocess.run(
            [LOCATOR, *map(str, args)],
            cwd=self.cwd,
            env=os.environ | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert "Traceback" not in run.stderr, run.stderr
        assert code in (None, run.returncode), f"exit {run.returncode}\n{run.stdout}\n{run.stderr}"
        return run

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)
