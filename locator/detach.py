"""Background processes. Apart from `project`, whose import a hook cannot spare."""

import subprocess
import sys
import threading
from functools import partial


def detach(module: str, *args: str) -> None:
    """Starts `python -m module` so that it outlives us and holds none of our streams."""
    # -P and the neutral folder keep a repository's own files off the child's import path.
    start = partial(
        subprocess.Popen,
        [sys.executable, "-P", "-m", module, *args],
        cwd=sys.prefix,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    if sys.platform == "win32":
        # A hidden console of its own. With none at all, each git that it ran would open a window.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.IDLE_PRIORITY_CLASS
        try:
            # Agents run a command in a job object, and end all that is in it when the command is done.
            child = start(creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The job lets nobody out. A later worker goes on where this one is ended.
            child = start(creationflags=flags)
    else:
        child = start(start_new_session=True)
    threading.Thread(target=child.wait, daemon=True).start()  # A server must leave no zombies.
