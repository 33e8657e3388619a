"""Where a project is, and where its two stores live."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from locator import settings
from locator.errors import LocatorError
from locator.git import git, git_line
from locator.identity import folders, marks
from locator.identity.marks import digest
from locator.identity.registry import PLAIN_FOLDER as PLAIN_FOLDER
from locator.identity.registry import Checkout, Registry, Site
from locator.paths import as_git_lists, inside


def data_home() -> Path:
    """The user's data folder, which holds one folder a project."""
    chosen = os.environ.get("LOCATOR_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("locator", appauthor=False)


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


@cache
def suits_databases(folder: Path) -> bool:
    """LanceDB commits by hard links, which exFAT and many shares lack. Nor does it take a UNC path."""
    if folder.drive.startswith("\\\\"):
        return False
    original, link = folder / ".gitignore", folder / "hard.link"
    try:
        # The link is left in place, so that later runs write nothing. A copy to another drive undoes it.
        if original.stat().st_nlink < 2:
            link.unlink(missing_ok=True)
            os.link(original, link)
    except OSError as error:
        return isinstance(error, FileExistsError | FileNotFoundError)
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
        if any(map(folders.holds_repository, (start, *start.parents))):
            answer = git(start, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
            root, git_dir, common = ((start / os.fsdecode(line)).resolve() for line in answer.splitlines())
            if not folders.is_beside_dotfiles(start, root):
                return cls(root, git_dir, common)
        if marked := folders.plain_root(start, Registry(data_home())):
            return cls(marked)
        if start in (Path.home().resolve(), start.parent):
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
        url = marks.origin_url(self.root) if self.has_git else ""
        return marks.origin_place(self.root) if marks.is_relative(url) else marks.normal_origin(url)

    def project_marks(self, project_id: str) -> list[str]:
        """What an export or a push says of this project."""
        return marks.project_marks(marks.root_commits(self.root, self.common_dir), self.origin, project_id)

    def worktrees(self) -> list[Path]:
        """The root of every checkout of this repository, this one first."""
        listing = git_line(self.root, "worktree", "list", "--porcelain") if self.has_git else ""
        found = [Path(line[9:]) for line in listing.split("\n") if line.startswith("worktree ")]
        return list(dict.fromkeys([self.root, *found]))

    def relative(self, path: str | os.PathLike[str]) -> str:
        """A path, absolute or from the root, as results spell it. Refuses one that leads outside."""
        try:
            found = inside((self.root / path).resolve().as_posix(), self.root.as_posix())
        except (ValueError, OSError):
            found = None
        if found is None:
            raise LocatorError(f"{os.fspath(path)!r} is outside the project at {self.root}.")
        return (as_git_lists(found) if self.has_git else found) or "."

    @cached_property
    def usual_cache_dir(self) -> Path:
        """Where the rebuildable store belongs. It may not exist, or be read-only."""
        chosen = os.environ.get("LOCATOR_CACHE_DIR")
        if not chosen:
            return self._own_dir
        # Not named after the path where there is an origin, so that CI can restore it anywhere.
        return Path(chosen).expanduser().resolve() / digest(self.origin or self.common_dir or self.root)

    @property
    def cache_dir(self) -> Path:
        """The rebuildable store, shared by all worktrees: the usual place, or else a stand-in that suits it.

        Where nothing at all can be written it is the usual place, which may still be read.
        """
        usual = self.usual_cache_dir
        if writable(usual) and ("LOCATOR_CACHE_DIR" in os.environ or suits_databases(usual)):
            return usual
        name = digest(self.common_dir or self.root)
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
        return digest(self.root)

    @property
    def site(self) -> Site:
        return Site(self.root, self.common_dir, self._own_dir)

    def known_project_id(self) -> str:
        """The id that this checkout has or would adopt. It changes no file."""
        registry = Registry(data_home())
        if store := registry.settled(self.site):
            return store
        from locator.identity.choosing import choose  # noqa: PLC0415

        return choose(registry, self.site).store or digest(self.common_dir or self.root)

    @cached_property
    def project_id(self) -> str:
        """Shared by worktrees and by clones of one origin, and kept through a move or a late `git init`."""
        registry = Registry(data_home())
        if store := registry.settled(self.site):
            return store
        if not self.can_keep_id():
            return self.known_project_id()
        from locator.identity.choosing import settle  # noqa: PLC0415

        return settle(registry, self.site)

    def can_keep_id(self) -> bool:
        return writable(Registry(data_home()).lock.parent) and writable(self._own_dir)

    @property
    def checkout(self) -> Checkout | None:
        """What its store has noted of it."""
        return Registry(data_home()).checkout(self.project_id, self.site.folder)

    @property
    def data_dir(self) -> Path:
        """The private store, owner-only. It is missing where it cannot be created."""
        folder = data_home() / "projects" / self.project_id
        if not folder.is_dir():
            writable(folder)
        return folder

    @property
    def _own_dir(self) -> Path:
        folder = self.common_dir / "locator" if self.common_dir else self.root / PLAIN_FOLDER
        if folder.is_symlink() and not self.has_git:
            raise LocatorError(f"{folder} is a link. Remove it, or set LOCATOR_CACHE_DIR to move the index.")
        return folder


def _private_temporary(name: str) -> Path | None:
    import tempfile  # noqa: PLC0415

    user = os.getuid() if hasattr(os, "getuid") else None
    try:
        folder = Path(tempfile.gettempdir()) / f"locator-{user}-{name}"
        if not folder.is_symlink() and writable(folder) and user in (None, folder.stat().st_uid):
            return folder
    except OSError:
        pass
    return None
