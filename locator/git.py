"""The one way to run git, such that the user's configuration cannot change the answer."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from locator.errors import LocatorError
from locator.programs import find_program, safe_search

LEAST_VERSION = (2, 24)
"""For `--end-of-options`. Before 2.29 a partial clone fetches what it lacks one file at a time."""
_BAD_USAGE = 129
# Set when we are called from a git hook; they would point every command at that hook's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_NEUTRAL = (
    *("core.quotePath=false", "core.fsmonitor=false", "color.ui=never", "i18n.logOutputEncoding=UTF-8"),
    *("log.showSignature=false", "log.follow=false", "log.showRoot=true", "log.diffMerges=separate"),
    *("diff.algorithm=myers", "diff.indentHeuristic=true", "diff.renameLimit=1000", "diff.renames=true"),
    *("diff.noprefix=false", "diff.mnemonicPrefix=false", "diff.suppressBlankEmpty=false"),
    *("diff.relative=false", f"diff.orderFile={os.devnull}", "diff.ignoreSubmodules=none"),
)
_OPTIONS = tuple(word for setting in _NEUTRAL for word in ("-c", setting))


class GitFailed(LocatorError):
    """Git ran and refused. `output` is what it had printed by then."""

    def __init__(self, message: str, output: bytes = b"") -> None:
        super().__init__(message)
        self.output = output


def environment() -> dict[str, str]:
    """For every git child: it takes no lock that a commit could trip over, and asks nothing."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return inherited | safe_search() | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


def command(*args: str) -> list[str]:
    # Never a batch file, whose arguments the shell would read as commands.
    if found := find_program("git.exe" if sys.platform == "win32" else "git"):
        return [found, *_OPTIONS, *args]
    raise LocatorError("git is not on PATH. Install it: locator reads repositories through it.")


def git(folder: Path, *args: str, stdin: bytes = b"") -> bytes:
    """Git's output. The child never gets our own input, which may be a protocol stream."""
    run = subprocess.run(
        command("-C", str(folder), *args), input=stdin, capture_output=True, env=environment()
    )
    if run.returncode != 0:
        complaint = run.stderr.decode(errors="replace").strip()
        if run.returncode == _BAD_USAGE or "unrecognized argument" in complaint:
            _require_version()
        raise GitFailed(f"git {args[0]} failed in {folder}: {complaint}", run.stdout)
    return run.stdout


def _require_version() -> None:
    """It costs a process, so it is asked only of a git that has refused an option."""
    answer = subprocess.run([command()[0], "version"], input=b"", capture_output=True).stdout.decode()
    found = re.search(r"(\d+)\.(\d+)", answer)
    if found and tuple(map(int, found.groups())) < LEAST_VERSION:
        least = ".".join(map(str, LEAST_VERSION))
        raise LocatorError(
            f"{command()[0]} is git {found[0]}, and locator needs {least} or later. Upgrade git."
        )


def git_line(folder: Path, *args: str, stdin: bytes = b"") -> str:
    """Git's answer as text, or "" where it has none (an unset key, an unborn branch)."""
    try:
        return os.fsdecode(git(folder, *args, stdin=stdin)).strip()
    except GitFailed:
        return ""


def commit_named(folder: Path, name: str) -> str:
    """The full hash, or "". The name goes on stdin, where git cannot take it for an option."""
    if "\n" in name or "\0" in name:
        return ""
    answer = git_line(folder, "cat-file", "--batch-check", stdin=as_input([name + "^{commit}"])).split()
    return answer[0] if answer[1:2] == ["commit"] and len(answer) == 3 else ""


def shallow_commits(common_dir: Path | None) -> frozenset[str]:
    """The commits at which a shallow clone's history is cut."""
    try:
        return frozenset((common_dir / "shallow").read_text().split() if common_dir else ())
    except OSError:
        return frozenset()


def literal(path: str) -> str:
    """A pathspec that means this path and no pattern."""
    return f":(literal){path}"


def as_input(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\n" for line in lines))
