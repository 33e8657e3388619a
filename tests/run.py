"""Sets up .venv for the tests, then runs them: `python3 tests/run.py [--quick | --wine] [PYTEST ARGUMENTS]`.

What cannot be installed is left out, and the tests that need it are skipped. With CI=true they fail.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ENVIRONMENT = CHECKOUT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH = "torch==2.13.0"


def succeeds(*arguments, **options):
    return subprocess.run([PYTHON, *arguments], **options).returncode == 0


def pip(*arguments, **options):
    return succeeds("-m", "pip", "install", "--quiet", *arguments, **options)


def cpu_pytorch():
    """On Linux the usual build brings gigabytes of CUDA, so it is the CPU build or none."""
    if succeeds("-c", "import torch", capture_output=True):
        return True
    if sys.platform != "linux":
        return pip(TORCH)
    # pip has it if it was pointed at PyTorch's index or a copy. uv knows where that index is.
    with_uv = ["-m", "uv", "pip", "install", "--quiet", "--python", PYTHON, "--torch-backend=cpu", TORCH]
    return pip(f"{TORCH}+cpu", capture_output=True) or succeeds(*with_uv)


def install(extra):
    """Whether that extra of pyproject.toml is installed. It is done again when the file changes."""
    wanted = hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes()).hexdigest()
    installed = ENVIRONMENT / f"installed-{extra}"
    if installed.exists() and installed.read_text() == wanted:
        return True
    print(f"Installing .[{extra}] into {ENVIRONMENT.name}", flush=True)
    if (extra == "models" and not cpu_pytorch()) or not pip("--editable", f".[{extra}]"):
        return False
    installed.write_text(wanted)
    return True


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        return "The tests need Python 3.11 or newer."
    os.chdir(CHECKOUT)
    # Hundreds of child processes would each compile the same modules.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if os.name == "nt":
        # For the tests' own files. The commands that they start do not inherit it.
        os.environ["PYTHONUTF8"] = "1"
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if not install("test"):
        return "The tests' own packages could not be installed: pip says why above."
    if "--wine" in arguments:
        rest = [argument for argument in arguments if argument != "--wine"] or ["-q"]
        return int(not (install("dev") and succeeds("-m", "tests.support.wine", *rest)))
    for extra in () if "--quick" in arguments else ("dev", "cluster", "models"):
        install(extra)
    usual = [] if set(arguments) - {"--quick"} else ["-q", "-n", "auto", "--dist", "worksteal"]
    return subprocess.run([PYTHON, "-m", "pytest", *usual, *arguments]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
