"""Paths as the editors that are made from VS Code hand them to a hook or a server. Hooks import this."""

import os
import re
import sys

WORKSPACE_FOLDER = "${workspaceFolder}"


def native(path: str) -> str:
    """They give the path of a URI, which on Windows is `/c:/shop`."""
    return re.sub("^/(?=[A-Za-z]:)", "", path) if sys.platform == "win32" else path


def given_folder(text: str) -> str:
    """Cursor may leave its variable as it is, or shorten the home to `~`. Empty if it names no folder."""
    if text == WORKSPACE_FOLDER:
        # Its editor lists the window's folders here. Its command-line agent starts us in the project.
        listed = os.environ.get("WORKSPACE_FOLDER_PATHS", "")
        text = listed if os.path.isdir(native(listed)) else listed.partition(",")[0]
    return text if os.path.isdir(text) else os.path.expanduser(native(text))
