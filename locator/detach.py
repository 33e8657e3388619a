"""Background processes. Apart from `project`, whose import a hook cannot spare."""

import subprocess
import sys
import threading


def detach(module: str, *args: str) -> None:
    """Starts `python -m module` so that it outlives us and holds none of our streams."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.IDLE_PRIORITY_CLASS
    # -P and the neutral folder keep a repository's own files off the child's import path.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *args],
        cwd=sys.prefix,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
    threading.Thread(target=child.wait, daemon=True).start()  # A server must leave no zombies.
