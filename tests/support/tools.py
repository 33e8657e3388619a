"""Outside programs that tests need (agents, editors, servers), each installed once into its own folder."""

import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tests.support import needs
from tests.support.environment import MACHINE

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = Path(MACHINE.get("LOCATOR_TEST_TOOLS", CHECKOUT / ".tools"))
_failed = {}


def tool(name, install):
    """The folder for `name`, which holds its version. `install(folder)` fills it the first time."""
    needs.not_quick()
    folder, done, log = TOOLS / name, TOOLS / f"{name}.done", TOOLS / f"{name}.log"
    TOOLS.mkdir(parents=True, exist_ok=True)
    with FileLock(TOOLS / f"{name}.lock"):
        if not done.exists() and name not in _failed:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                install(folder)
                done.touch()
            except (AssertionError, OSError) as error:
                _failed[name] = error
                log.write_text(str(error), encoding="utf-8")
    if not done.exists():
        if needs.in_ci():
            raise _failed[name]
        needs.lacking(f"{name} (run again when it can be installed: see {log})")
    return folder


def run_installer(*command, cwd=None, env=None):
    """Runs a package manager with the machine's registry settings."""
    run = subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env=MACHINE | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, f"{command}: {run.returncode}\n{run.stdout[-2000:]}\n{run.stderr[-2000:]}"


def install_conda(folder, *packages, platform=""):
    needs.package("rattler")
    script = Path(__file__).with_name("conda.py")
    run_installer(sys.executable, "-I", script, folder, TOOLS / "conda-cache", platform, *packages)


def conda_tool(*packages):
    """A folder whose bin/ holds `packages` from conda-forge."""
    return tool("-".join(packages).replace("=", "-"), lambda folder: install_conda(folder, *packages))


def chromium():
    needs.not_quick()
    return needs.program("chromium", "chromium-browser", "google-chrome")
