"""Folders that lie above projects without being one: a home that is kept in git, and `~/code`."""

import os
from pathlib import Path

from locator.git import git_line
from locator.identity.registry import PLAIN_FOLDER, POINTER, Registry, read_pointer
from locator.settings import REPOSITORY_FILE

_MANIFESTS = frozenset(
    {
        *("pyproject.toml", "setup.py", "requirements.txt", "package.json", "Cargo.toml", "go.mod"),
        *("pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs"),
        *("Makefile", "CMakeLists.txt", REPOSITORY_FILE),
    }
)
_SOURCE_FOLDERS = frozenset({"src", "lib", "include", "tests", "test"})
_NOTES = (".md", ".txt", ".pdf", ".zip")


def holds_repository(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.exists(folder / ".git" / "HEAD")


def is_home(root: Path) -> bool:
    return root == Path.home().resolve()


def is_beside_dotfiles(start: Path, root: Path) -> bool:
    """A repository in the home has only the folders in which it tracks something."""
    return start != root and is_home(root) and not git_line(start, "ls-files")


def plain_root(start: Path, registry: Registry) -> Path | None:
    """The top of the project without git that holds `start`, if anything marks one."""
    home, below = Path.home().resolve(), list[Path]()
    for folder in (start, *start.parents):
        marked = (folder / REPOSITORY_FILE).is_file() or (folder / PLAIN_FOLDER).is_dir()
        if marked and folder == start:
            return folder
        if marked and folder != home:
            if not holds_projects(folder, registry):
                return folder
            return next((one for one in reversed(below) if _names(one) & _MANIFESTS), below[-1])
        below.append(folder)
    return None


def holds_projects(folder: Path, registry: Registry) -> bool:
    """Whether a folder without git only keeps projects together. One that has memories is a project."""
    names = _names(folder)
    if names & (_MANIFESTS | _SOURCE_FOLDERS):
        return False
    shown = [folder / name for name in names if not name.startswith(".")]
    inner = [path for path in shown if path.is_dir()]
    has_code = any(path.is_file() and not path.name.endswith(_NOTES) for path in shown)
    has_projects = any(holds_repository(path) or _names(path) & _MANIFESTS for path in inner)
    if not (has_projects or (len(inner) > 1 and not has_code)):
        return False
    store = read_pointer(folder / PLAIN_FOLDER / POINTER)
    return not (store and registry.memories(store))


def _names(folder: Path) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:
        return set()
