"""What a test does about something that the machine lacks, and what `--quick` leaves out.

Whatever brings an outside program or a large package calls these, so that its tests need no marker.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache

import pytest

from tests.support.environment import MACHINE

LEFT_OUT = "agents, editors, browsers, models or much time (run without --quick)"
PACKAGES = {
    "playwright": "Playwright (pip install -e '.[dev]')",
    "rattler": "py-rattler (pip install -e '.[dev]')",
    "ray": "Ray (pip install -e '.[cluster]')",
    "sentence_transformers": "PyTorch (install its CPU build into .venv, then pip install -e '.[models]')",
}
quick = False


def in_ci():
    return MACHINE.get("CI") == "true"


def lacking(what):
    """Skips the test, or in CI fails it. `what` ends with how to get it, in brackets."""
    if in_ci():
        pytest.fail(f"CI skips nothing, and this needs {what}", pytrace=False)
    pytest.skip(what, allow_module_level=True)


def not_quick():
    if quick:
        pytest.skip(LEFT_OUT, allow_module_level=True)


def posix(what):
    """For a test of something that Windows does not have."""
    if os.name == "nt":
        pytest.skip(f"{what} (not on Windows)")


def linux(what):
    if sys.platform != "linux":
        pytest.skip(f"{what} (only on Linux)")


def not_wine(what):
    """For a test of something that Windows has and Wine lacks."""
    if os.name == "nt" and "WINEPREFIX" in MACHINE:
        pytest.skip(f"{what} (not under Wine)")


def link(path, target):
    """Makes a symbolic link. Windows needs a privilege for it, and Wine 8 only pretends to."""
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        lacking("symbolic links (on Windows, turn on Developer Mode)")


def terminal():
    """Both ends of a pseudo-terminal."""
    posix("a pseudo-terminal")
    return os.openpty()


def package(name):
    not_quick()
    if not importlib.util.find_spec(name):
        lacking(PACKAGES[name])


def program(*names):
    """The path of the first of these that is installed."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or lacking(f"{names[0]} (install it with the system's package manager)")


def namespace(*options):
    """Asks for a machine where `unshare OPTIONS` works."""
    if not (shutil.which("unshare") and shutil.which("nsenter") and _may_unshare(options)):
        lacking("unshare (use Linux with util-linux, and allow user namespaces)")


@cache
def _may_unshare(options):
    command = ["unshare", *options, sys.executable, "-I", "-S", "-c", ""]
    return subprocess.run(command, capture_output=True).returncode == 0
