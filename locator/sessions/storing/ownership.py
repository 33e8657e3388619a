"""Which sessions are this project's. That one ran in its folder is not enough: folders are used again."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from locator.identity import folders
from locator.identity.registry import PLAIN_FOLDER, POINTER, Registry
from locator.paths import inside
from locator.sessions.model import Transcript
from locator.sessions.schema import session_key, turn_id
from locator.sessions.storing.roots import Roots, normal
from locator.sessions.storing.writing import masked
from locator.store.tombstones import ForgottenTexts, Tombstone, forgotten_before
from locator.workspace import Workspace, data_home


class Ownership:
    def __init__(self, workspace: Workspace, checkouts: list[str]) -> None:
        self._workspace, self._roots = workspace, Roots(workspace.root, checkouts)
        self._registry, self._note = Registry(data_home()), workspace.checkout
        self._is_taken = cache(self._has_later_owner)
        self.owns = cache(self._owns)
        self._read_before: set[str] = set()
        self._forgotten: set[tuple[str, str]] = set()
        if self._note:
            for store in self._note.replaces:
                self._read_before.update(self._registry.ask(store, "SELECT session FROM session_sources"))
            for store in (*self._note.left, *self._note.replaces):
                stones = self._registry.ask(store, "SELECT kind || ' ' || key FROM tombstones")
                self._forgotten.update(stone.partition(" ")[::2] for stone in stones)
        forgotten = [Tombstone(kind, key, 0, "", "") for kind, key in self._forgotten]
        self._oldest, self._texts = forgotten_before(forgotten), ForgottenTexts(forgotten)

    def own_part(self, transcript: Transcript, file: Path) -> Transcript | None:
        """Without what belongs to the folder's earlier project, or was forgotten in an earlier store."""
        if not (self._note and (self._note.left or self._note.replaces)):
            return transcript
        key = session_key(transcript.agent, transcript.session)
        arrived, is_log = self._note.arrived, file.suffix == ".jsonl"
        if is_log and arrived and os.path.exists(file) and os.path.getmtime(file) <= arrived:
            return None
        # A log that is new to every store began here. A database is written to by all sessions.
        start = self._note.since if key in self._read_before else 0.0 if is_log else arrived
        start = max(start, self._oldest)
        turns = tuple(
            replace(turn, blocks=masked(turn.blocks, self._texts))
            for turn in transcript.turns
            if (turn.time or self._note.since - 1) >= start
            and ("turn", turn_id(transcript.agent, turn.native_id)) not in self._forgotten
        )
        if ("session", key) in self._forgotten or (transcript.turns and not turns):
            return None
        is_whole = len(turns) == len(transcript.turns) and ("title", key) not in self._forgotten
        title, branch = map(self._texts.mask, (transcript.title * is_whole, transcript.branch))
        return replace(transcript, turns=turns, title=title, branch=branch)

    def _owns(self, cwd: str) -> bool:
        """Whether a session that ran there is this project's, and not that of a project inside it."""
        if not cwd or "\0" in cwd:
            return False
        for folder in (normal(cwd), normal(os.path.realpath(cwd))):
            if checkout := self._roots.checkout_of(folder):
                inner = PurePosixPath(inside(folder, checkout) or "")
                between = [Path(checkout, one) for one in (inner, *inner.parents) if one.name]
                return not (self._is_taken(checkout) or (between and self._is_inner_project(between)))
        return False

    def _is_inner_project(self, between: list[Path]) -> bool:
        """`between` leads from the session's folder up to just below the checkout."""
        root = self._workspace.root
        if any(os.path.isdir(folder / ".git") for folder in between):
            return True
        if self._workspace.has_git:
            return folders.is_beside_dotfiles(between[0], root)
        has_own_store = any(os.path.exists(folder / PLAIN_FOLDER / POINTER) for folder in between)
        return has_own_store or folders.holds_projects(root, self._registry)

    def _has_later_owner(self, checkout: str) -> bool:
        """Of a folder that this project has left, and another has had since."""
        if os.path.exists(f"{checkout}/.git") or checkout == normal(str(self._workspace.root)):
            return False
        registry, folder = self._registry, str(Path(checkout))
        notes = [note for store in registry.stores() if (note := registry.checkout(store, folder))]
        return bool(notes) and max(notes, key=registry.last_use).store != self._workspace.project_id
