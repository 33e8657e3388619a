"""Outside programs that tests need (agents, editors, servers), each installed once into its own folder."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from tests.support.environment import MACHINE

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = Path(MACHINE.get("LOCATOR_TEST_TOOLS", CHECKOUT / ".tools"))


def tool(name, install):
    """The folder for `name`, which holds its version. `install(folder)` fills it the first time."""
    folder, done = TOOLS / name, TOOLS / f"{name}.done"
    TOOLS.mkdir(parents=True, exist_ok=True)
    with FileLock(TOOLS / f"{name}.lock"):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            done.touch()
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
    assert run.returncode == 0, f"{command} failed:\n{run.stdout[-2000:]}\n{run.stderr[-2000:]}"


def conda_tool(*packages):
    """A folder whose bin/ holds `packages` from conda-forge."""
    assert shutil.which("micromamba"), f"install micromamba: the tests take {packages[0]} from conda-forge"

    def install(folder):
        folder.rmdir()
        run_installer("micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", *packages)

    return tool("-".join(packages).replace("=", "-"), install)


def chromium():
    """The path of Chromium, installed from Debian's packages where it is missing."""
    TOOLS.mkdir(parents=True, exist_ok=True)
    with FileLock(TOOLS / "chromium.lock"):
        if not shutil.which("chromium"):
            run_installer("apt-get", "update")
            run_installer("apt-get", "install", "-y", "chromium", env={"DEBIAN_FRONTEND": "noninteractive"})
    return shutil.which("chromium")
