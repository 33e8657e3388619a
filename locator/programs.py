"""Finds programs on PATH, and never in the working folder, which may be a stranger's checkout.

Windows looks there first, and so does `shutil.which` on it. Other systems do for a relative or empty entry.
"""

import os
import sys


def find_program(name: str, folders: list[str] | None = None) -> str | None:
    """The program's full path. `folders` stand in for PATH."""
    endings = [""]
    if sys.platform == "win32" and not os.path.splitext(name)[1]:
        endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    for folder in folders or _absolute_folders():
        for ending in endings:
            file = os.path.join(folder, name + ending)
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
    return None


def safe_search() -> dict[str, str]:
    """The same rule as variables, for what a child or a library starts by name: a browser, an editor."""
    folders = _absolute_folders() or [os.path.dirname(sys.executable)]  # An empty PATH means this folder.
    return {"PATH": os.pathsep.join(folders), "NoDefaultCurrentDirectoryInExePath": "1"}


def _absolute_folders() -> list[str]:
    return list(filter(os.path.isabs, os.environ.get("PATH", os.defpath).split(os.pathsep)))
