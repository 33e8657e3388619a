"""One place has many spellings: by letter case, composed or decomposed accents, and as a URI."""

import os
import re
import sys
from contextlib import suppress
from unicodedata import normalize

_ON_WINDOWS = re.compile(r"[A-Za-z]:|//")
_IN_A_URI = str.maketrans({"%": "%25", "?": "%3f", "#": "%23", os.sep: "/"})


def inside(path: str, folder: str) -> str | None:
    """The path from the folder, "" for the folder itself, or None. Both have forward slashes."""
    if not folder:
        return None if path else ""
    whole, start = f"{path}/", f"{folder.rstrip('/')}/"
    if whole.startswith(start):
        return path[len(start) :]
    if not _folded(whole).startswith(_folded(start)):
        return None
    *above, rest = whole.split("/", start.count("/"))
    return rest.removesuffix("/") if _are_one("/".join(above), folder) else None


def _folded(path: str) -> str:
    return normalize("NFC", path).lower()


def _are_one(folder: str, other: str) -> bool:
    """For names that differ only by case or accents. They may be two folders, so the disk decides."""
    if _ON_WINDOWS.match(folder):  # It minds the form of an accent, but not letter case.
        folder, other = folder.lower(), other.lower().rstrip("/")
        if folder == other:
            return True
    try:
        return os.path.samefile(folder, other)
    except (OSError, ValueError):
        # Agents compose the accents of the folder that they record, on any system.
        return normalize("NFC", folder) == normalize("NFC", other)


def as_git_lists(path: str) -> str:
    """On macOS git composes accents, which the Finder, and so a shell's completion, leave apart."""
    return normalize("NFC", path) if sys.platform == "darwin" else path


def is_direct(path: str) -> bool:
    """Whether no link is on the way. Windows answers in the disk's letter case, which git's may not be."""
    return os.path.normcase(os.path.realpath(path)) == os.path.normcase(os.path.normpath(path))


def seen_from(start: str, path: str) -> str:
    """From that folder, with forward slashes, which every shell and editor on Windows takes too."""
    if os.name != "nt":
        return os.path.relpath(path, start)
    with suppress(ValueError):  # On another drive.
        path = os.path.relpath(path, os.path.realpath(start))  # A mapped drive stands for another path.
    return path.replace(os.sep, "/")


def from_uri(uri: str) -> str:
    """The path of a `file:` URI of any system, with forward slashes. Other text is kept."""
    if not (found := re.match("file://([^/]*)(.*)", uri, re.I | re.S)):
        return uri
    from urllib.parse import unquote  # noqa: PLC0415

    host, path = map(unquote, found.groups())
    if host not in ("", "localhost"):
        return f"{host}{path}" if host.endswith(":") else f"//{host}{path}"
    return re.sub("^/(?=[A-Za-z]:)", "", path)


def sqlite_uri(file: str | os.PathLike[str], options: str) -> str:
    """SQLite refuses a host, so a network share's two slashes come after an empty one."""
    return f"file:///{os.path.abspath(file).translate(_IN_A_URI).removeprefix('/')}?{options}"
