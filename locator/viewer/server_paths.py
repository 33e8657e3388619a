"""Errors for a team's members, who need not learn where the server keeps its files."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from locator.errors import LocatorError
from locator.settings import user_file
from locator.workspace import Workspace, data_home


def without_paths(workspace: Workspace, message: str) -> str:
    folders = {
        Path(tempfile.gettempdir()): "<temp>",
        Path.home(): "<home>",
        user_file().parent: "<config>",
        data_home(): "<data>",
        workspace.common_dir or workspace.root: "<git>",
        workspace.root: "<checkout>",
    }
    with suppress(LocatorError, OSError):  # This may be the very error.
        folders[workspace.readable_cache_dir] = "<index>"
    for folder in sorted(folders, key=lambda one: -len(one.parts)):
        # An OSError quotes its file, which doubles backslashes.
        spellings = "|".join(
            map(re.escape, [os.fspath(folder), repr(os.fspath(folder))[1:-1], folder.as_posix()])
        )
        if folder != folder.parent:
            message = re.sub(rf"(?<![\w.>-])(?:{spellings})(?![\w-])", folders[folder], message)
    return message
