"""The remotes that the user has bound on this machine."""

import re
import sqlite3
from dataclasses import astuple, replace

from locator.errors import LocatorError
from locator.share.results import Remote
from locator.share.storage import inside, is_inside, normal_url
from locator.share.sync.remote_state import Known
from locator.workspace import Workspace

SOURCE = "repository"
"""The name of the folder that `sync.source` names."""
CONVERSATIONS = ("none", "cited", "all")
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)


def source_url(workspace: Workspace) -> str | None:
    if not (source := workspace.settings.sync.source):
        return None
    try:
        if "://" not in source and source.isprintable():
            return inside(workspace, source)
    except LocatorError:
        pass
    raise LocatorError(
        f"sync.source must be a folder inside the repository, not {source!r}. Bind any other remote with "
        "`locator sync REMOTE`."
    )


def bound(db: sqlite3.Connection) -> list[Remote]:
    rows = db.execute("SELECT * FROM remotes ORDER BY rowid")
    return [
        Remote(name, url, which, bool(a), bool(b), bool(c), why) for name, url, which, a, b, c, why in rows
    ]


def configured(db: sqlite3.Connection, workspace: Workspace) -> list[Remote]:
    remotes, source = bound(db), source_url(workspace)
    if source and all(one.url != source for one in remotes):
        remotes.append(Remote(SOURCE, source, read_only=True))
    return remotes


def named(remotes: list[Remote], name: str) -> Remote:
    if found := next((one for one in remotes if name in (one.name, one.url)), None):
        return found
    known = f"The remotes are {', '.join(one.name for one in remotes)}." if remotes else "None is bound."
    raise LocatorError(
        f"There is no remote {name!r}. {known} To bind a folder, give its path, as in ./memory"
    )


def find(remotes: list[Remote], workspace: Workspace, given: str) -> Remote:
    """A configured remote, by its name or by any spelling of its address."""
    return named(remotes, resolve(remotes, workspace, given).url)


def resolve(remotes: list[Remote], workspace: Workspace, given: str) -> Remote:
    """A configured remote by its name or address, or else a new one, which has no name yet."""
    if _NAME.fullmatch(given) and (
        any(one.name == given for one in remotes) or not (workspace.root / given).is_dir()
    ):
        return named(remotes, given)
    url = normal_url(workspace, given)
    known = next((one for one in remotes if one.url == url and not one.read_only), None)
    # Vectors would swell the repository's history for good.
    return known or Remote("", url, vectors=not is_inside(url))


def with_choices(
    remote: Remote,
    remotes: list[Remote],
    name: str | None,
    conversations: str | None,
    vectors: bool | None,
    background: bool | None,
) -> Remote:
    if remote.read_only and (name, conversations, vectors, background) != (None,) * 4:
        raise LocatorError(f"The repository's source is only read. To bind it: `locator sync {remote.url}`.")
    if conversations not in (None, *CONVERSATIONS):
        raise LocatorError(f"conversations takes {', '.join(CONVERSATIONS)}; not {conversations!r}.")
    taken = {SOURCE, *(one.name for one in remotes if one.url != remote.url)}
    if name is not None and (name in taken or not _NAME.fullmatch(name)):
        raise LocatorError(
            f"The name {name!r} is taken or not valid. Choose one of letters, digits, - and _."
        )
    conversations = conversations or remote.conversations
    widened = CONVERSATIONS.index(conversations) > CONVERSATIONS.index(remote.conversations)
    return replace(
        remote,
        name=name or remote.name or _free_name(remote.url, taken),
        conversations=conversations,
        vectors=remote.vectors if vectors is None else vectors,
        background=remote.background if background is None else background,
        agreed=remote.agreed and not widened,
    )


def save(db: sqlite3.Connection, remote: Remote) -> None:
    db.execute(
        """INSERT INTO remotes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (url) DO UPDATE
        SET (name, conversations, vectors, background, agreed, problem) = (?1, ?3, ?4, ?5, ?6, ?7)""",
        astuple(remote)[:7],
    )


def unbind(db: sqlite3.Connection, remote: Remote) -> None:
    if remote.read_only:
        raise LocatorError("That is the repository's source. Remove the setting sync.source instead.")
    Known(db, remote.url).clear()
    db.execute("DELETE FROM remotes WHERE url = ?", (remote.url,))


def _free_name(url: str, taken: set[str]) -> str:
    last = re.split(r"[/\\]", url.partition("?")[0])[-1]
    stem = re.sub(r"[^A-Za-z0-9]+", "-", last)[:32].strip("-") or "remote"
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
