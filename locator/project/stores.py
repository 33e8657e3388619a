"""The databases that cannot be rebuilt: the project's own, and the machine-wide memory."""

import os
from functools import cached_property
from pathlib import Path

from locator.errors import LocatorError
from locator.memory.schema import MEMORY
from locator.sessions.tables import SESSIONS
from locator.share.schema import SHARE
from locator.store.records import FILE_NAME, Records
from locator.workspace import Workspace, data_home

PARTS = (SESSIONS, MEMORY, SHARE)
_USES_GLOBAL = "uses-global"
"""A file in a project's data folder. Not a setting, since a repository's own file must not turn it on."""


class Stores:
    own = True
    """False for the copy of a remote, which has no commits, no machine-wide memory and no vectors to add."""
    notes: tuple[str, ...] = ()
    """For the user, with every answer about conversations."""

    def __init__(self, workspace: Workspace, *, confined: bool = False) -> None:
        self.workspace = workspace
        self.confined = confined
        """Whether all is out of reach that is not this project's, as it is for a team server's tokens."""
        self._checkout = workspace.root if workspace.has_git else None

    @cached_property
    def records(self) -> Records:
        return Records(self.workspace.data_dir, *PARTS, checkout=self._checkout)

    @cached_property
    def global_records(self) -> Records:
        if self.confined:
            raise LocatorError("The machine-wide store cannot be reached from here. Use the project's own.")
        return Records(data_home() / "global", MEMORY, checkout=self._checkout)

    @property
    def file(self) -> Path:
        """Where `records` is, without creating it."""
        return data_home() / "projects" / self.workspace.project_id / FILE_NAME

    @property
    def uses_global(self) -> bool:
        return not self.confined and os.path.exists(self.workspace.data_dir / _USES_GLOBAL)

    def use_global(self, enabled: bool) -> None:
        self.records.require_writable()
        marker = self.workspace.data_dir / _USES_GLOBAL
        marker.touch() if enabled else marker.unlink(missing_ok=True)

    def of_scope(self, scope: str) -> Records:
        return self.global_records if scope == "global" else self.records

    def by_scope(self, *, asked: bool = False) -> dict[str, Records]:
        """The machine-wide one only where this project uses it, or it is `asked` for by id."""
        reachable = self.own and not self.confined
        shared = reachable and (asked or self.uses_global) and os.path.exists(self.global_records.file)
        return {"project": self.records} | ({"global": self.global_records} if shared else {})
