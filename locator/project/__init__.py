"""The public API. A method here is a signature and its documentation; a service does the work."""

from __future__ import annotations

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from locator.project.services import Services
from locator.project.stores import Stores
from locator.store.progress import Progress, no_progress
from locator.workspace import Workspace

if TYPE_CHECKING:
    import os
    from collections.abc import Callable, Iterator, Sequence
    from datetime import datetime

    from locator.code.chunking import Symbol
    from locator.code.evaluate import LocateScores
    from locator.code.navigation.results import References, Target
    from locator.code.results import Changes, Definition, Located, Outlined
    from locator.history.results import Block, ConversationBrief, LastVersion, Why
    from locator.identity.results import Moved, Projects
    from locator.memory.actor import Actor
    from locator.memory.results import Anchored, Context, Documents, Memories, MemoryView, Review, Saved
    from locator.project.reports import Check, Report
    from locator.sessions.evaluation import RecallScores
    from locator.sessions.results import Forgotten, Passage, Recalled, Sessions, SessionsReport, SessionView
    from locator.share.results import Checked, Outgoing, Remote, Synced, SyncStatus, Transferred
    from locator.share.stored_secrets import StoredSecret


class Project:
    """A repository, or a folder without git, with all that locator knows about it.

    `Project(path)` takes any folder inside it and needs no set-up: each query first picks up what has
    changed. One instance may be used from several threads. Failures raise `LocatorError`.
    Every `actor` is by default the agent whose shell this runs in, or else the person.
    """

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self.workspace = Workspace.find(Path(path))
        self._services = Services(Stores(self.workspace))

    @classmethod
    def _over(cls, services: Services) -> Project:
        project = cls.__new__(cls)
        project.workspace, project._services = services.stores.workspace, services
        return project

    @property
    def root(self) -> Path:
        """The top folder of the checkout. Paths in results start here."""
        return self.workspace.root

    @property
    def owner(self) -> str:
        """The name that records made here carry: git's user.name, or else the login name."""
        return self._services.stores.records.owner

    def confined(self) -> Project:
        """This project for others to use: without the machine-wide store, or any other project's data."""
        return Project._over(Services(Stores(self.workspace, confined=True)))

    def index(
        self,
        *,
        vectors: bool = True,
        rebuild: bool = False,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> dict[str, Report]:
        """Brings everything up to date, and waits for the vectors. Queries do not need it first.

        `ray` is the address of a Ray cluster to embed on. Where embedding fails, the report "vectors" says
        why and is not `complete`. `progress` is called with a stage's name, its steps done and its total.
        """
        if rebuild:
            self.remove_index()
        return self._services.maintenance.index(vectors, ray, progress or no_progress)

    def remove_index(self) -> None:
        """Deletes what can be rebuilt from the repository. Conversations and memories stay."""
        self._services.maintenance.remove_index()

    def status(self) -> dict[str, Report]:
        """What is indexed and stored, by section."""
        return self._services.maintenance.status()

    def doctor(self) -> list[Check]:
        """Tries each part for real. A failed check names its fix."""
        return self._services.maintenance.doctor()

    def projects(self) -> Projects:
        """Every store on this machine, with its checkouts, size and last use."""
        return self._services.maintenance.projects()

    def adopt_project(self, id: str) -> Moved:
        """Makes this checkout use the store whose id starts so. Nothing is merged or deleted."""
        return self._reopened(self._services.maintenance.adopt(id))

    def detach_project(self) -> Moved:
        """Gives this checkout a new store of its own. The one that it used stays as it is."""
        return self._reopened(self._services.maintenance.detach())

    def _reopened(self, moved: Moved) -> Moved:
        self.workspace = Workspace.find(self.root)
        self._services = Services(Stores(self.workspace))
        return moved

    def locate(
        self,
        query: str = "",
        *,
        k: int = 10,
        paths: Sequence[str] = (),
        langs: Sequence[str] = (),
        kinds: Sequence[str] = (),
        mode: str = "hybrid",
        like: str | None = None,
        repos: Sequence[str | os.PathLike[str]] = (),
        explain: bool = False,
        progress: Progress | None = None,
    ) -> Located:
        """The `k` pieces of code that best fit `query`, or that are most like the code at `like` (PATH:LINE).

        `paths` are gitignore patterns, and one that starts with `!` excludes. `mode` is "hybrid" or
        "keyword"; or "exact" or "regex", for the first `k` matching lines and a count of the rest.
        `repos` are other projects to search together with this one.
        """
        others = [Project(repo)._services.locate for repo in repos]
        return self._services.locate.locate(
            query, k, paths, langs, kinds, mode, like, others, explain, progress or no_progress
        )

    def outline(
        self, path: str = "", *, budget: int | None = None, query: str = "", progress: Progress | None = None
    ) -> Outlined:
        """A file's symbols with their signatures, or those that matter most in a folder or the project.

        As text it takes at most `budget` tokens: 2,000, or for a file 10,000. It leans towards `query`.
        """
        return self._services.navigation.outline(path, budget, query, progress or no_progress)

    def symbols(self, path: str, *, text: str | None = None) -> list[Symbol]:
        """The definitions in a file, or in `text` if that were its content."""
        return self._services.code.symbols(path, text)

    def definitions(self, name: str) -> list[Definition]:
        """Where `name`, `Class.name` or `path:name` is defined."""
        return self._services.code.definitions(name)

    def definitions_at(self, path: str, line: int, column: int) -> list[Target]:
        """What the name at that place refers to. Empty for a variable, a library's name or an unknown one."""
        return self._services.references.definitions_at(path, line, column)

    def refs(
        self, target: str, *, calls: bool = False, tests: bool = False, progress: Progress | None = None
    ) -> References:
        """The uses of a symbol, given by name or as PATH:LINE, and what a change to it would touch.

        `calls` gives what it uses instead, and `tests` the tests that reach it, directly or through a caller.
        """
        return self._services.references.refs(target, calls, tests, progress or no_progress)

    def files(self) -> list[str]:
        """Every indexed file."""
        return self._services.code.files()

    def read_file(self, path: str) -> str:
        """An indexed file's text, with secrets masked. Denied, ignored and outside files are refused."""
        return self._services.code.read_file(path)

    def code_changes(self) -> Changes:
        """How the files differ from the code index. It updates nothing."""
        return self._services.code.index.changes()

    def eval_locate(self, file: str | os.PathLike[str], *, mode: str = "hybrid") -> LocateScores:
        """Scores `locate` on a file of golden queries. Call `index` first, so that vectors are complete."""
        return self._services.locate.evaluate(Path(file), lambda query, k: self.locate(query, k=k, mode=mode))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """For servers. In a large project, file events then stand in for the scan before each query, and
        an approximate index for the scan of all vectors.
        """
        with self._services.code.watching():
            yield

    def recall(
        self,
        query: str,
        *,
        k: int = 10,
        kinds: Sequence[str] = (),
        agents: Sequence[str] = (),
        since: str | datetime | None = None,
        file: str | None = None,
        paths: Sequence[str] = (),
        counts_as_use: bool = True,
    ) -> Recalled:
        """The turns, commits and memories that best answer a question, verbatim. None if it is off topic.

        `since` is a date or an age such as "2w". `file` keeps to what concerns a file or a folder, and
        `paths`, as for `locate`, any file that matches. The first memories found count as used, which raises
        a lesson's confidence, unless `counts_as_use` is false.
        """
        return self._services.recall.recall(
            query, k, self._services.sessions.filters(kinds, agents, since, file, paths), counts_as_use
        )

    def get(self, id: str, *, around: int = 2) -> Passage:
        """A turn, commit, memory or section in full, by any unique start of its id.

        A turn comes with `around` spoken turns on each side, and a commit with its diff. What is no id may
        be a symbol, PATH, PATH:LINE-LINE, or PATH:LINE for the definition around that line.
        """
        return self._services.recall.get(id, around)

    def sessions(
        self,
        *,
        agents: Sequence[str] = (),
        since: str | datetime | None = None,
        file: str | None = None,
        offset: int = 0,
        limit: int | None = None,
        paths: Sequence[str] = (),
    ) -> Sessions:
        """The stored conversations, the latest first."""
        sessions = self._services.sessions
        return sessions.listed(sessions.filters((), agents, since, file, paths), offset, limit)

    def session(
        self, id: str, *, offset: int = 0, limit: int | None = None, file: str | None = None
    ) -> SessionView:
        """A conversation's digest and a page of its turns. With `file`, the turns that concern that file."""
        view = self._services.sessions.view(id, offset, limit, file)
        return replace(view, commits=self._services.commits.of_session(view.session))

    def session_brief(self, id: str) -> ConversationBrief:
        """What a conversation asked, decided and dropped, in its own words."""
        return self._services.why.briefs.of_session(id)

    def import_sessions(
        self, path: str | os.PathLike[str], *, progress: Progress | None = None
    ) -> SessionsReport:
        """Adopts the transcripts in a file or folder, in any known format, wherever they were recorded."""
        return self._services.transcripts.adopt(Path(path), progress or no_progress)

    def update_sessions(
        self, transcript: str | os.PathLike[str] | None = None, *, progress: Progress | None = None
    ) -> SessionsReport:
        """Stores what is new in the agents' own files. Queries do this themselves.

        `transcript` is one more file to look at. Runs that overlap take turns, and miss nothing.
        """
        return self._services.maintenance.update_sessions(
            Path(transcript) if transcript else None, progress or no_progress
        )

    def forget(
        self,
        ids: Sequence[str] = (),
        *,
        before: str | datetime | None = None,
        text: str | None = None,
        dry_run: bool = False,
    ) -> Forgotten:
        """Removes sessions, turns or memories by id, all turns before a time, or a string wherever it is.

        It is gone from the disk, backups included, and no later import brings it back.
        `dry_run` only says what would go.
        """
        return self._services.forget.forget(ids, before, text, dry_run)

    def stored_secrets(self) -> list[StoredSecret]:
        """Where conversations and memories hold a secret, stored before the rules knew its form."""
        return list(self._services.stored_secrets.find().values())

    def forget_secrets(self, *, dry_run: bool = False) -> Forgotten:
        """Forgets each of the `stored_secrets`, as `forget` does a text."""
        return self._services.stored_secrets.forget(dry_run)

    def eval_recall(self, file: str | os.PathLike[str]) -> RecallScores:
        """Scores `recall` on a file of golden questions, each with ids or words that a right hit has."""
        return self._services.recall.evaluate(Path(file), lambda question, k: self.recall(question, k=k))

    def why(
        self, target: str, question: str = "", *, text: str | None = None, limit: int | None = None
    ) -> Why:
        """The commits behind a target, each with the conversations that led to it.

        `target` is "PATH:LINE", "PATH:LINE-LINE", a path, a symbol, a commit or a range such as
        "main..HEAD". `text` stands in for the file's content, as an editor's unsaved buffer does.
        At most `limit` commits are told: by default 8 of a story and 100 of a range, which has a `brief` too.
        With a `question`, such as "why not a mutex?", the commits (by default up to 3) and quotes are those
        that answer it best, of all that are behind the target.
        """
        return self._services.why.explain(target, text, limit, question)

    def provenance(self, path: str, *, text: str | None = None) -> list[Block]:
        """Every line of a file, in blocks that share a commit and the edit of a conversation.

        Cheap to call again while `text`, the content of an unsaved buffer, changes.
        """
        return self._services.why.provenance(path, text)

    def last_version(self, path: str) -> LastVersion | None:
        """A file that was deleted or moved, as git last had it, with secrets masked and what became of it."""
        return self._services.why.last_version(path)

    def remember(
        self,
        kind: str,
        text: str,
        *,
        why: str = "",
        key: str = "",
        at: Sequence[str] = (),
        tags: Sequence[str] = (),
        triggers: Sequence[str] = (),
        pin: bool = False,
        scope: str = "project",
        ok: bool | None = None,
        actor: Actor | None = None,
        version: str | None = None,
    ) -> Saved:
        """Records a memory, or a new version of the one that has this `key` or says the same.

        `at` ties it to code: PATH:LINE, PATH:LINE-LINE, a path or a symbol. `scope` may be "global".
        `ok` tells how a run of a command ended. What an agent claims is only proposed.
        `version` is as for `edit_memory`.
        """
        return self._services.memory_writes.remember(
            kind, text, why, key, at, tags, triggers, pin, scope, ok, actor, version
        )

    def edit_memory(
        self,
        id: str,
        *,
        text: str | None = None,
        why: str | None = None,
        at: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
        triggers: Sequence[str] | None = None,
        pin: bool | None = None,
        actor: Actor | None = None,
        share: bool = False,
        version: str | None = None,
        verify: bool = False,
    ) -> Saved:
        """Makes a new version with what is given; an empty value clears it.

        A person who edits a proposal thereby accepts it. A new text ties it to the code as it is now, and
        with `verify` any edit does.
        `share` is as for `verify_memory`. With `version`, that of the `Memory` or `Proposal` that was shown,
        nothing is written if it has changed since, and the error says what has.
        """
        return self._services.memory_writes.edit(
            id, text, why, at, tags, triggers, pin, actor, share, version, verify
        )

    def verify_memory(
        self,
        id: str,
        *,
        actor: Actor | None = None,
        at: Sequence[str] = (),
        share: bool = False,
        version: str | None = None,
    ) -> Saved:
        """Says that it still holds: its age starts again, and its anchors take the code as it is now.

        `at` takes the place of anchors whose code is gone. With `share`, the memory is one in the folder that
        `sync.source` names, and the new version, alone, is written there to be committed.
        """
        return self._services.memory_writes.verify(id, actor, at, share, version)

    def finish_memory(
        self, id: str, *, actor: Actor | None = None, share: bool = False, version: str | None = None
    ) -> Saved:
        """Marks a task as done, or retires any other memory. Its versions stay.

        `share` is as for `verify_memory`.
        """
        return self._services.memory_writes.finish(id, actor, share, version)

    def promote_memory(self, id: str, *, actor: Actor | None = None) -> Saved:
        """Copies a memory to the machine-wide store, without its anchors."""
        return self._services.memory_writes.promote(id, actor)

    def use_global(self, enabled: bool = True, *, actor: Actor | None = None) -> None:
        """Whether this project sees the machine-wide store here. Only a person may turn it on."""
        self._services.memory_writes.use_global(enabled, actor)

    def review(self) -> Review:
        """What waits for a person: proposals, and edits that conflict."""
        return self._services.memory.review()

    def accept(self, id: str, *, actor: Actor | None = None, version: str | None = None) -> Saved:
        """Accepts a proposal. An agent may only pass on a person's answer, and is logged as doing so."""
        return self._services.memory_writes.decide(id, "accept", actor, version)

    def reject(self, id: str, *, actor: Actor | None = None, version: str | None = None) -> Saved:
        """Rejects a proposal. It stays among the memory's versions."""
        return self._services.memory_writes.decide(id, "reject", actor, version)

    def tidy(self) -> Review:
        """Proposes what the conversations decided, and merges and retirements. Returns what is new."""
        return self._services.memory_writes.tidy()

    def add_documents(
        self, paths: Sequence[str | os.PathLike[str]], *, actor: Actor | None = None
    ) -> Documents:
        """Makes Markdown files, or those in folders, searchable by section. Later edits are followed."""
        return self._services.memory_writes.add_documents(paths, actor)

    def documents(self) -> Documents:
        """The documents that were added or proposed."""
        return self._services.memory.documents()

    def remove_document(self, path: str | os.PathLike[str], *, actor: Actor | None = None) -> Saved:
        """Takes a document, by its path or id, out of memory. The file stays."""
        return self._services.memory_writes.remove_document(path, actor)

    def archive_messages(self, messages: Sequence[tuple[str, str]], *, conversation: str = "") -> None:
        """Keeps messages, each a role and a text, for `recall` to find for 30 days. They are not shared."""
        self._services.memory_writes.archive(messages, conversation)

    def memories(
        self,
        *,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        status: str = "accepted",
        stale: bool = False,
        scope: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Memories:
        """Memories that have one of `kinds` and all of `tags`, the latest first.

        `status` is "accepted", "proposed", "done", "retired", "rejected" or "all". `scope` is "project" or
        "global"; by default, whatever this project uses. `stale` keeps to those that are.
        """
        return self._services.memory.listed(kinds, tags, status, stale, scope, offset, limit)

    def memory(self, id: str) -> MemoryView:
        """A memory with all its versions, and the code, commits, sessions and memories that relate to it."""
        return self._services.memory.view(id)

    def memory_ledger(self) -> Memories:
        """Every version of the project's memories that is or once was accepted, the latest first."""
        return self._services.memory.ledger()

    def anchors(self, *, commit: str | None = None) -> Memories:
        """Every accepted memory that is tied to code, with the state of its anchors here or in a commit.

        It needs no index.
        """
        return self._services.memory.anchors(commit)

    def anchored(self, path: str, *, text: str | None = None) -> list[Anchored]:
        """The accepted memories on a file's lines. `text` stands in for its content, as an unsaved buffer."""
        path = self.workspace.relative(path)
        return self._services.anchors.in_files([path], text).get(path, [])

    def context(self, query: str = "", *, budget: int = 1000, session: str = "") -> Context:
        """What a session should know, in at most `budget` tokens: pinned memories, the project's profile,
        lessons, and digests of recent sessions other than `session`.

        With a query, only what is pinned or bears on it.
        """
        return self._services.context.pack(query, budget, session)

    def check(
        self,
        *,
        base: str | None = None,
        index: bool = True,
        explain: bool = False,
        committed_only: bool = False,
    ) -> Checked:
        """Whether the code index is fresh and every anchored memory still matches its code. Changes nothing.

        With `base`, only anchors that went stale since that commit count. `index=False` checks memories
        alone. The folder that `sync.source` names is read as well, and it is an error if that is missing.
        `explain` adds what a reviewer should know of the change. With `committed_only`, the answer quotes
        nothing but that folder as it is committed, and so can be shown to all who see the repository.
        """
        return self._services.share.check(base, index, explain, committed_only)

    def export(self, file: str | os.PathLike[str]) -> Transferred:
        """Writes all that cannot be rebuilt to a file of JSON Lines, which replaces any that is there."""
        return self._services.share.export(file)

    def import_(
        self,
        file: str | os.PathLike[str],
        *,
        any_project: bool = False,
        progress: Progress | None = None,
        mine: bool = False,
    ) -> Transferred:
        """Merges a file that `export` wrote. Twice is the same as once.

        What was forgotten there is forgotten here, but someone else's export deletes nothing of the user's.
        `mine` says that it is their own. Another project's file is refused without `any_project`.
        """
        return self._services.share.import_(file, any_project, mine, progress or no_progress)

    def sync(
        self,
        remote: str | os.PathLike[str] | None = None,
        *,
        name: str | None = None,
        conversations: str | None = None,
        vectors: bool | None = None,
        background: bool | None = None,
        push: bool = True,
        approve: Callable[[Outgoing], bool] | None = None,
        progress: Progress | None = None,
    ) -> Synced:
        """Pulls from and pushes to every remote, or to one: by its name, or by an address, which binds it.

        An address is a folder, "s3://BUCKET/PREFIX" or "hf://datasets/OWNER/NAME". `name`, `conversations`
        ("none", "cited" or "all"), `vectors` and `background` are kept with the remote. The first push, and
        the first after `conversations` is widened, happens only if `approve` returns true for what would go.
        """
        choices = name, conversations, vectors, background
        return self._services.share.sync(remote, choices, push, approve, progress or no_progress)

    def sync_status(self, remote: str | None = None) -> SyncStatus:
        """Whether this machine is in step with its remotes, ahead, behind, or both. Nothing is exchanged."""
        return self._services.share.status(remote)

    def sync_if_allowed(self) -> Synced:
        """For a hook's detached process: syncs with the remotes for which the user has allowed that.

        It asks nothing, so it only pulls from a remote to which the user has not agreed to push.
        """
        return self._services.share.sync_if_allowed()

    def remotes(self) -> list[Remote]:
        """Those that are bound on this machine, and the repository's own source."""
        return self._services.share.remotes()

    def unbind(self, remote: str) -> Remote:
        """Stops syncing with a remote. What it holds, and what was pulled from it, stays."""
        return self._services.share.unbind(remote)

    def remote(self, name: str, *, configured_only: bool = False) -> Project:
        """A read-only view whose `recall`, `get` and `why` answer from a published memory, unmerged.

        `name` is a remote's name or, without `configured_only`, any address. Each call brings a cached
        copy up to date; where the remote is out of reach, that copy answers and says so in its notes.
        """
        return Project._over(self._services.share.remote(name, configured_only))
