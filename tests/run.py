"""Sets up .venv with all that the tests need, then runs them. Arguments go to pytest."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ENVIRONMENT = CHECKOUT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up():
    wanted = hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes()).hexdigest()
    installed = ENVIRONMENT / "installed-for-tests"
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if not installed.exists() or installed.read_text() != wanted:
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"], check=True)
        installed.write_text(wanted)


if __name__ == "__main__":
    os.chdir(CHECKOUT)
    set_up()
    sys.exit(subprocess.run([PYTHON, "-m", "pytest", *(sys.argv[1:] or ["-q", "-n", "auto"])]).returncode)
