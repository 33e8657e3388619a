"""Where a project is, and where its two stores live."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from locator import settings
from locator.errors import LocatorError
from locator.git import git, git_line

PLAIN_FOLDER = ".locator"
POINTER = "project"
_PROJECT_ID = re.compile(r"[0-9a-f]{16}")


def data_home() -> Path:
    """The user's data folder, which holds one folder a project."""
    chosen = os.environ.get("LOCATOR_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("locator", appauthor=False)


def normal_origin(url: str) -> str:
    """One spelling for a remote's SSH and HTTPS addresses, without credentials."""
    address = re.sub(r"^[a-z+]+://", "", url.strip(), flags=re.IGNORECASE)
    address = re.sub(r"^[^/]*@", "", address)
    address = re.sub(r"^([^/:]+):(?:\d+/)?", r"\1/", address)
    return address.rstrip("/").removesuffix(".git").lower()


def writable(folder: Path) -> bool:
    """Tried for real, since sandboxes refuse writes that permissions allow. Creates the folder."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / ".gitignore").open("a") as ignore:
            if ignore.tell() == 0:
                ignore.write("*\n")
    except OSError:
        return False
    return True


@dataclass(frozen=True)
class Workspace:
    """One checkout, or a folder without git. Folders are created when first asked for."""

    root: Path
    git_dir: Path | None = None
    common_dir: Path | None = None

    @classmethod
    def find(cls, start: Path) -> "Workspace":
        start = start.expanduser().resolve()
        if not start.is_dir():
            raise LocatorError(f"{start} is not a folder. Name a repository or a folder of source files.")
        above = [start, *start.parents]
        if any(_holds_repository(folder) for folder in above):
            answer = git(start, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
            root, git_dir, common = ((start / os.fsdecode(line)).resolve() for line in answer.splitlines())
            return cls(root, git_dir, common)
        home = Path.home().resolve()
        for folder in above:
            marked = (folder / settings.REPOSITORY_FILE).is_file() or (folder / PLAIN_FOLDER).is_dir()
            if marked and (folder == start or folder != home):
                return cls(folder)
        if start in (home, start.parent):
            raise LocatorError(
                f"{start} is not a project. Run locator inside one, or name it with `locator -C DIR`."
            )
        return cls(start)

    @property
    def has_git(self) -> bool:
        return self.git_dir is not None

    @property
    def settings(self) -> settings.Settings:
        """Read anew each time, so that a running server follows a tightened deny list."""
        return settings.load(self.root)

    @cached_property
    def origin(self) -> str:
        return normal_origin(git_line(self.root, "config", "remote.origin.url")) if self.has_git else ""

    def worktrees(self) -> list[Path]:
        """The root of every checkout of this repository, this one first."""
        listing = git_line(self.root, "worktree", "list", "--porcelain") if self.has_git else ""
        found = [Path(line[9:]) for line in listing.split("\n") if line.startswith("worktree ")]
        return list(dict.fromkeys([self.root, *found]))

    def relative(self, path: str | os.PathLike[str]) -> str:
        """A path, absolute or from the root, as results spell it. Refuses one that leads outside."""
        try:
            return (self.root / path).resolve().relative_to(self.root).as_posix()
        except (ValueError, OSError):
            raise LocatorError(f"{os.fspath(path)!r} is outside the project at {self.root}.") from None

    @cached_property
    def usual_cache_dir(self) -> Path:
        """Where the rebuildable store belongs. It may not exist, or be read-only."""
        chosen = os.environ.get("LOCATOR_CACHE_DIR")
        if not chosen:
            return self._own_dir
        # Not named after the path where there is an origin, so that CI can restore it anywhere.
        return Path(chosen).expanduser().resolve() / _digest(self.origin or self.common_dir or self.root)

    @property
    def cache_dir(self) -> Path:
        """The rebuildable store, shared by all worktrees: the usual place, or a writable stand-in.

        Where nothing at all can be written it is the usual place, which may still be read.
        """
        if writable(self.usual_cache_dir):
            return self.usual_cache_dir
        name = _digest(self.common_dir or self.root)
        if writable(stand_in := user_cache_path("locator", appauthor=False) / name):
            return stand_in
        return _private_temporary(name) or self.usual_cache_dir

    @property
    def readable_cache_dir(self) -> Path:
        """As `cache_dir`, but it creates nothing where the usual place could be created and is not there."""
        usual = self.usual_cache_dir
        nearest = next(folder for folder in (usual, *usual.parents) if folder.exists())
        return usual if nearest != usual and os.access(nearest, os.W_OK) else self.cache_dir

    @property
    def checkout_name(self) -> str:
        """Tells this worktree's part of the cache from the others'."""
        if self.git_dir == self.common_dir and "LOCATOR_CACHE_DIR" not in os.environ:
            return "main"
        return _digest(self.root)

    def known_project_id(self) -> str:
        """The id that this checkout has or would adopt. It writes nothing."""
        return next(filter(None, map(_read_id, self._pointers())), _digest(self.common_dir or self.root))

    @cached_property
    def project_id(self) -> str:
        """Shared by worktrees and by clones of one origin, and kept through a move or a late `git init`."""
        pointers = self._pointers()
        known = next(filter(None, map(_read_id, pointers)), None)
        if not writable(self._own_dir):
            return known or _digest(self.common_dir or self.root)
        project_id = _claim(pointers[0], known or os.urandom(8).hex())
        if self.origin and writable(pointers[-1].parent):
            _claim(pointers[-1], project_id)
        return project_id

    @property
    def data_dir(self) -> Path:
        """The private store, owner-only. It is missing where it cannot be created."""
        folder = data_home() / "projects" / self.project_id
        if not folder.is_dir():
            writable(folder)
        return folder

    def _pointers(self) -> list[Path]:
        by_origin = [data_home() / "origins" / _digest(self.origin)] if self.origin else []
        return [self._own_dir / POINTER, self.root / PLAIN_FOLDER / POINTER, *by_origin]

    @property
    def _own_dir(self) -> Path:
        folder = self.common_dir / "locator" if self.common_dir else self.root / PLAIN_FOLDER
        if folder.is_symlink() and not self.has_git:
            raise LocatorError(f"{folder} is a link. Remove it, or set LOCATOR_CACHE_DIR to move the index.")
        return folder


def _holds_repository(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.exists(folder / ".git" / "HEAD")


def _digest(name: object) -> str:
    return hashlib.sha256(os.fsencode(str(name))).hexdigest()[:16]


def _read_id(pointer: Path) -> str | None:
    try:
        text = pointer.read_text(errors="replace").strip()
    except OSError:
        return None
    return text if _PROJECT_ID.fullmatch(text) else None


def _claim(pointer: Path, project_id: str) -> str:
    """Points at `project_id` unless another process got there first, and returns the winner."""
    if known := _read_id(pointer):
        return known
    from filelock import FileLock

    with FileLock(pointer.with_suffix(".lock")):
        if known := _read_id(pointer):
            return known
        pointer.write_text(project_id + "\n")
    return project_id


def _private_temporary(name: str) -> Path | None:
    import tempfile

    user = os.getuid() if hasattr(os, "getuid") else None
    try:
        folder = Path(tempfile.gettempdir()) / f"locator-{user}-{name}"
        if not folder.is_symlink() and writable(folder) and user in (None, folder.stat().st_uid):
            return folder
    except OSError:
        pass
    return None
