"""Where a remote's files are kept: a folder, an S3 bucket or a Hugging Face dataset."""

import os
import re
from pathlib import Path

from locator.errors import LocatorError
from locator.share.storage.base import Storage
from locator.share.storage.folder import Folder
from locator.workspace import Workspace

_KINDS = "A remote is a folder, s3://BUCKET/PREFIX or hf://datasets/OWNER/NAME."


def normal_url(workspace: Workspace, given: str) -> str:
    """One spelling for each remote. A folder in the checkout is named from its root, as in every worktree."""
    if not given.strip() or not given.isprintable():
        raise LocatorError(f"{given!r} is not a remote. {_KINDS}")
    if given.startswith(("s3://", "hf://")):
        return open_storage(workspace, given).url
    if re.match(r"[A-Za-z][\w+.-]+://|[\w.-]+@[\w.-]+:", given):
        raise LocatorError(f"locator cannot sync with that kind of address. {_KINDS}")
    named = Path(os.path.abspath(workspace.root / os.path.expanduser(given)))
    if named.is_relative_to(workspace.root):
        return inside(workspace, str(named))
    folder = named.resolve()
    return inside(workspace, str(folder)) if folder.is_relative_to(workspace.root) else str(folder)


def inside(workspace: Workspace, path: str) -> str:
    """Refuses a path that leads out of the checkout, by a link too."""
    relative = workspace.relative(path)
    if relative == "." or ".git" in relative.lower().split("/"):
        raise LocatorError(f"{path!r} cannot hold shared memory. Name a folder of its own, such as .memory")
    return f"./{relative}"


def is_inside(url: str) -> bool:
    return url.startswith("./")


def open_storage(workspace: Workspace, url: str) -> Storage:
    if url.startswith("s3://"):
        from locator.share.storage.s3 import Bucket  # noqa: PLC0415

        return Bucket(url)
    if url.startswith("hf://"):
        from locator.share.storage.hub import Dataset  # noqa: PLC0415

        return Dataset(url)
    if is_inside(url):
        # Asked again, since a checkout may have put a link in its place.
        return Folder(url, workspace.root / inside(workspace, url))
    return Folder(url, Path(url))
