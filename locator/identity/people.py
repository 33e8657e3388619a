"""Whose record is this? Each names the store that made it, its replica. The owner's name proves nothing."""

import hashlib
import re
import sqlite3
from collections.abc import Mapping
from pathlib import Path

from locator.git import git_line

ME = "me"
"""In place of a person, for a replica that was restored here."""
PERSON = re.compile(r"[0-9a-f]{32}")
_PREFIX = "person of "
_OWN_ADDRESS = re.compile(r"([^@\s]+)@((?:[a-z0-9-]+\.)+[a-z]{2,})")
_MACHINE_DOMAIN = re.compile(r"(?:^|\.)(?:localhost|localdomain|local|internal|lan|home|invalid|none|arpa)$")
_SHARED_WORDS = frozenset(
    {
        # Logins that come with a machine.
        *("root", "admin", "administrator", "ubuntu", "debian", "centos", "fedora", "ec2", "azureuser"),
        *("vagrant", "pi", "docker", "vscode", "codespace", "gitpod", "coder", "jovyan", "node", "runner"),
        # Roles and programs.
        *("dev", "developer", "developers", "devops", "ops", "team", "eng", "engineering", "shared", "info"),
        *("git", "github", "gitlab", "ci", "build", "builder", "jenkins", "action", "actions", "bot"),
        *("agent", "deploy", "test", "tester", "noreply", "no", "reply"),
        # Placeholders.
        *("user", "guest", "default", "unknown", "nobody", "none", "anonymous", "you", "your", "yourname"),
        *("youremail", "name", "email", "example", "foo"),
    }
)


def person_at(checkout: Path) -> str:
    """A hash of git's user.name and user.email, or "" where the address could be anybody's."""
    name, email = (git_line(checkout, "config", f"user.{key}") for key in ("name", "email"))
    return person_of(name, email)


def person_of(name: str, email: str) -> str:
    name, email = " ".join(name.casefold().split()), email.strip().casefold()
    address = _OWN_ADDRESS.fullmatch(email)
    if not address or _MACHINE_DOMAIN.search(address[2]) or _is_anybody(address[1]):
        return ""
    return hashlib.sha256(f"{name}\0{email}".encode(errors="replace")).hexdigest()[:32]


def _is_anybody(text: str) -> bool:
    return all(word in _SHARED_WORDS or word.isdigit() for word in re.findall(r"[^\W_]+", text))


class People:
    """Which replicas are one person's, as far as their pushes and exports have said."""

    def __init__(self, db: sqlite3.Connection, replica: str, person: str) -> None:
        rows = db.execute("SELECT name, value FROM meta WHERE name LIKE ?", (f"{_PREFIX}%",))
        self.known: dict[str, str] = {name.removeprefix(_PREFIX): value for name, value in rows}
        self.mine = {replica} | {other for other, who in self.known.items() if who in (ME, person)}
        """This store, and those that are surely its user's."""

    def replicas_of(self, replica: str) -> set[str]:
        """All that belong to the person who has this one."""
        if replica in self.mine:
            return self.mine
        person = self.known.get(replica)
        return {other for other, who in self.known.items() if who == person} | ({replica} - {""})


def learn(db: sqlite3.Connection, people: Mapping[str, str]) -> None:
    """A replica's latest word counts, but never over the user's own."""
    query = "INSERT INTO meta VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = ?2 WHERE value != ?3"
    db.executemany(query, [(f"{_PREFIX}{replica}", person, ME) for replica, person in people.items()])
