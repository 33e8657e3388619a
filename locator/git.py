"""Short questions to git on the query path, where importing GitPython would cost more than the answer."""

import os
import subprocess
import sys
from pathlib import Path

from locator.errors import LocatorError
from locator.programs import find_program, safe_search

# Set when we are called from a git hook; they would point every command at that hook's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitFailed(LocatorError):
    """Git ran and refused."""


def environment() -> dict[str, str]:
    """For every git child: it takes no lock that a commit could trip over, and asks nothing."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return inherited | safe_search() | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


def program() -> str:
    # Never a batch file, whose arguments the shell would read as commands.
    if found := find_program("git.exe" if sys.platform == "win32" else "git"):
        return found
    raise LocatorError("git is not on PATH. Install it: locator reads repositories through it.")


def git(folder: Path, *args: str, stdin: bytes = b"") -> bytes:
    """Git's output. The child never gets our own input, which may be a protocol stream."""
    run = subprocess.run(
        [program(), "-C", str(folder), *args], input=stdin, capture_output=True, env=environment()
    )
    if run.returncode != 0:
        raise GitFailed(f"git {args[0]} failed in {folder}: {run.stderr.decode(errors='replace').strip()}")
    return run.stdout


def git_line(folder: Path, *args: str) -> str:
    """Git's answer as text, or "" where it has none (an unset key, an unborn branch)."""
    try:
        return os.fsdecode(git(folder, *args)).strip()
    except GitFailed:
        return ""
